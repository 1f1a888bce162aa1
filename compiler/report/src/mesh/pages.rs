//! The facts of a mesh as a document, and the data of its figures.

use serde_json::json;

use super::facts::{Bound, Candidate, Cause, Color, Limit, Loss, LowerBound, Peak, Region, Trials};
use super::steps::only_moves;
use super::{Atlas, Mesh, Op, Slice};
use crate::document::{Cell, Change, Document, Headline, Section, Subject, Table, count, counted, duration, percent};
use crate::facts::Basis::{Exact, Predicted};
use crate::facts::{Basis, Head, Total};
use crate::html::Figure;

pub fn document(head: &Head, mesh: &Mesh) -> Document {
    let basis = head.basis;
    let shape = match &mesh.regions[..] {
        [Region { size: [width, height], .. }] => format!("{width}x{height}"),
        regions => counted(regions.len(), "region"),
    };
    let stream = if mesh.items > 1 { format!(", on a stream of {} items", mesh.items) } else { String::new() };
    let changes = head.advice.iter().map(|it| {
        let (what, whole) = if it.of == Total::IoCycles { (" of I/O", mesh.io_cycles) } else { ("", mesh.cycles) };
        let subject = mesh.ops.iter().position(|op| op.place == it.place).map(Subject::Op);
        Change { subject, ..Change::new(it, &format!("{} cycles{what}", count(it.saves_up_to as u64)), whole as f64) }
    });
    let map = "A click on an op, a change, a slice or a region marks it here, in the timeline and in the tables.";
    Document {
        title: format!("{} on {}", head.name, mesh.target),
        subtitle: format!("{} in {shape}{stream}", counted(mesh.pes as usize, "PE")),
        headlines: headlines(mesh, basis),
        changes: changes.collect(),
        trials: trials(mesh.trials.as_ref()),
        sections: [Section { id: "map", title: "Wafer", text: map.into(), tables: Vec::new() }, timeline(mesh, basis)]
            .into_iter()
            .chain(gap(mesh, basis))
            .chain([ops(mesh, basis), traffic(mesh, basis), bounds(mesh), defects(mesh, basis)])
            .chain(trade(mesh))
            .collect(),
    }
}

fn headlines(mesh: &Mesh, basis: Basis) -> Vec<Headline> {
    let other = if mesh.items > 1 { " for one item" } else { "" };
    let beside =
        if basis == Predicted { String::new() } else { format!("; {} predicted{other}", count(mesh.predicted_cycles)) };
    let share = if mesh.share_of_peak < 0.01 {
        format!("{:.3}%", 100.0 * mesh.share_of_peak)
    } else {
        percent(mesh.share_of_peak)
    };
    let peak = mesh.peak.as_ref().map_or(String::new(), |Peak { flops_per_cycle, of }| {
        format!("; these PEs can do {} a cycle in {of}", count(*flops_per_cycle))
    });
    let io = duration(mesh.io_cycles as f64 / f64::from(mesh.clock_mhz));
    let time = format!("at {} MHz; host I/O adds {io} predicted", mesh.clock_mhz);
    let flops_basis = if mesh.depends_on_data { Predicted } else { basis };
    let explained = if mesh.lower_bound.is_some() { "gap" } else { "bounds" };
    let mut headlines = vec![
        Headline::new("Cycles", count(mesh.cycles), format!("with arguments resident{beside}"), basis, "ops"),
        Headline::new("Time", duration(mesh.time_us), time, basis, "timeline"),
        Headline::new("Share of peak", share, format!("for {} flops{peak}", count(mesh.flops)), flops_basis, explained),
    ];
    if let Some(LowerBound { cycles, gap }) = &mesh.lower_bound {
        let worst = gap.iter().filter(|loss| loss.cycles > 0).max_by_key(|loss| loss.cycles);
        let cause = worst.map_or(String::new(), |it| format!("; it loses most to {}", it.cause));
        let unused = gap.iter().filter(|loss| loss.cause == Cause::UnusedPes).map(|loss| loss.cycles).sum::<u64>();
        let wafers = if mesh.regions.iter().any(|it| it.wafer > 0) { "its wafers" } else { "a whole wafer" };
        let here = cycles.saturating_add(unused);
        let ratio = format!("takes {:.2} times", mesh.cycles as f64 / here as f64);
        let detail = match (here, unused) {
            (0, _) => format!("as it has no arithmetic on floats{cause}"),
            (_, 0) => format!("cycles on {wafers}, and the program {ratio} that{cause}"),
            _ => format!("cycles on {wafers}{cause}, and {ratio} the {} that its own PEs need", count(here)),
        };
        headlines.push(Headline::new("Lower bound", count(*cycles), detail, Predicted, "gap"));
    }
    if let Some((number, region)) = mesh.bottleneck_region.and_then(|at| Some((at, mesh.regions.get(at)?))) {
        let share = percent(region.critical_cycles as f64 / mesh.cycles as f64);
        let sets = if mesh.items > 1 { "sets the pace of the stream" } else { "would set the pace of a stream" };
        let detail = format!("has {share} of the critical path, and {sets}");
        let headline = Headline::new("Slowest stage", format!("region {number}"), detail, basis, "timeline");
        headlines.push(Headline { subject: Some(Subject::Region(number)), ..headline });
    }
    headlines
}

fn trials(trials: Option<&Trials>) -> String {
    let Some(Trials { compiled, untried }) = trials else {
        return "No option was tried. For that, give waferc the model itself, or compile it with --keep-trials.".into();
    };
    let tried = match compiled {
        0 => "No other build was compiled.".into(),
        _ => format!("Options were tried in {}, and one is shown only if it wins.", counted(*compiled, "other build")),
    };
    match untried.len() {
        0 => tried,
        left => format!(
            "{tried} The budget left {left} untried. To try all, add --trials {}.",
            compiled.saturating_add(left)
        ),
    }
}

fn gap(mesh: &Mesh, basis: Basis) -> Option<Section> {
    let LowerBound { cycles, gap } = mesh.lower_bound.as_ref()?;
    let row = |name: String, cycles: u64, basis: Basis, op: Option<usize>, meaning: &str| {
        let op = op.and_then(|at| Some((at, &mesh.ops.get(at)?.place)));
        let op = op.map(|(at, it)| Cell::code(format!("{it} {}", it.short_op())).about(Subject::Op(at)));
        let share = Cell::share(cycles as f64 / mesh.cycles as f64);
        vec![
            Cell::prose(name),
            Cell::count(cycles),
            share,
            Cell::mark(basis),
            op.unwrap_or_default(),
            Cell::prose(meaning),
        ]
    };
    let loss = |&Loss { cause, cycles, op }: &Loss| {
        let meaning = match cause {
            Cause::UnusedPes => "The same arithmetic takes longer on the PEs in use",
            Cause::IdlePes => "The PE has no part in a kernel, waits for another stage, or has ended",
            Cause::ShortVectors => {
                "It computes below the full rate: loops, addresses, copies and work that others repeat"
            }
            Cause::Communication => "It sends or receives words",
            Cause::Waiting => "It stalls for words in flight, for room, or for streamed weights",
        };
        row(cause.to_string(), cycles, basis, op, meaning)
    };
    let least = "All the arithmetic, shared evenly by every PE of the machine at the full rate for its type";
    let rows = [row("lower bound".into(), *cycles, Predicted, None, least)].into_iter().chain(gap.iter().map(loss));
    let columns = ["Part", "Cycles", "Share", "Basis", "Most in", "Meaning"].map(|name| (name, None));
    let guess =
        if mesh.depends_on_data { " The data decides a loop or a branch, so the bound rests on a guess." } else { "" };
    let text = format!(
        "The cycles of the mean PE in use, which add up to the whole. The bound depends only on the program and the \
         machine.{guess}"
    );
    Some(Section { id: "gap", title: "Gap to the bound", text, tables: vec![Table::new(&columns, rows)] })
}

fn ops(mesh: &Mesh, basis: Basis) -> Section {
    let takes_time = |(_, op): &(usize, &Op)| {
        op.critical_cycles > 0 || op.arithmetic_cycles > 0 || op.communication_cycles > 0 || op.stall_cycles > 0
    };
    let mut ops = Vec::from_iter(mesh.ops.iter().enumerate().filter(takes_time));
    ops.sort_by_key(|(_, op)| std::cmp::Reverse(op.critical_cycles));
    let most = ops.first().map_or(1, |(_, op)| op.critical_cycles) as f64;
    let row = |(number, op): (usize, &Op)| {
        let share = op.critical_cycles as f64 / mesh.cycles.max(1) as f64;
        let first = [
            Cell::place(&op.place).about(Subject::Op(number)),
            Cell::code(op.place.short_op()),
            Cell::count(op.critical_cycles).on_bar(op.critical_cycles as f64 / most),
            Cell::number(share, percent(share)),
        ];
        let means =
            [op.arithmetic_cycles, op.communication_cycles, op.stall_cycles, op.predicted_hops].map(Cell::count);
        [&first[..], &means, &[Cell::code(&op.layout), Cell::prose(&op.algorithm)]].concat()
    };
    let figures = ["Critical", "Share", "Arithmetic", "Communication", "Stalls"].map(|name| (name, Some(basis)));
    let last = [("Hops", Some(Predicted)), ("Layout", None), ("Algorithm", None)];
    let table =
        Table::new(&[&[("Source", None), ("Op", None)][..], &figures, &last].concat(), ops.into_iter().map(row));
    let text = "Critical cycles add up to the whole. Arithmetic, communication and stalls are the cycles of the mean \
                PE of the regions that the op runs in. An op includes those that were fused into it.";
    Section { id: "ops", title: "Ops", text: text.into(), tables: vec![table] }
}

fn timeline(mesh: &Mesh, basis: Basis) -> Section {
    let mut kinds = Vec::<(&str, u64)>::new();
    for Slice { step, start, end, .. } in &mesh.critical_path {
        let at = kinds.iter().position(|kind| kind.0 == step).unwrap_or(kinds.len());
        kinds.extend((at == kinds.len()).then_some((&**step, 0)));
        kinds[at].1 = kinds[at].1.saturating_add(end.saturating_sub(*start));
    }
    kinds.sort_by_key(|kind| std::cmp::Reverse(kind.1));
    let row = |(kind, cycles): (&str, u64)| {
        vec![Cell::prose(kind), Cell::count(cycles), Cell::share(cycles as f64 / mesh.cycles as f64)]
    };
    let columns = [("Steps on the critical path", None), ("Cycles", Some(basis)), ("Share", Some(basis))];
    let remark = match (basis, mesh.merged) {
        (Predicted, _) => " A step in a loop is shown once, with all its trips.",
        (_, true) => " Nearby visits of one step are merged.",
        _ => "",
    };
    let text = format!(
        "The critical path is, at each cycle, the oldest step that some PE has not finished, in the stage for which the others wait.{remark}"
    );
    Section { id: "timeline", title: "Timeline", text, tables: vec![Table::new(&columns, kinds.into_iter().map(row))] }
}

fn bounds(mesh: &Mesh) -> Section {
    let row = |&Bound { limit, cycles }: &Bound| {
        let meaning = match limit {
            Limit::Arithmetic => "Every flop, shared by all the PEs of its region, at the full rate for its type",
            Limit::Ramp => "The words that pass between one PE and its router, at one a cycle",
            Limit::Bisection => "The words that cross the middle of a region, on all the links there",
            Limit::Distance => "The flights of the longest chain of collectives that depend on each other",
            Limit::Io => {
                "Arguments, results and streamed weights, at the rate of the host's channels. Only the last are within \
                 the cycles"
            }
        };
        let most = mesh.bounds[0].cycles.max(mesh.cycles) as f64;
        vec![Cell::prose(limit.to_string()), Cell::count(cycles).on_bar(cycles as f64 / most), Cell::prose(meaning)]
    };
    let table =
        Table::new(&[("Limit", None), ("Cycles", Some(Predicted)), ("Meaning", None)], mesh.bounds.iter().map(row));
    let text = "No schedule beats these in the layouts that were chosen, but other layouts may. A loop whose trips depend on data counts as 8, and a branch as the \
                mean of its arms.";
    Section { id: "bounds", title: "Limits of the layouts", text: text.into(), tables: vec![table] }
}

fn traffic(mesh: &Mesh, basis: Basis) -> Section {
    let (traffic, [x, y]) = (&mesh.traffic, mesh.traffic.hops.map(count));
    let outside = traffic.outside_hops.filter(|&hops| hops > 0);
    let outside = outside.map_or(String::new(), |hops| format!(", {} outside the regions", count(hops)));
    let mut figures = vec![
        ("Wavelet hops", format!("{}: {x} along x, {y} along y{outside}", count(traffic.wavelet_hops)), basis),
        ("Hops of each step's furthest word, added up", count(traffic.serial_hops), Predicted),
    ];
    figures.extend(traffic.busiest_link.iter().map(|link| {
        let ([x, y], load) = (link.pe, percent(link.words as f64 / mesh.cycles as f64));
        let place = format!("{} from PE {x},{y} of region {}", link.toward, link.region);
        ("Busiest link", format!("{place}: {} words, {load} of its cycles", count(link.words)), basis)
    }));
    let region = |(number, it): (usize, &Region)| {
        let ([width, height], [x, y]) = (it.size, it.at);
        let wafer =
            if mesh.regions.iter().any(|it| it.wafer > 0) { format!(" of wafer {}", it.wafer) } else { String::new() };
        let counts = [it.sram_bytes, it.code_bytes, it.colors as u64, it.critical_cycles].map(Cell::count);
        let place = [
            Cell::count(number as u64).about(Subject::Region(number)),
            Cell::prose(format!("{width}x{height} at ({x}, {y}){wafer}")),
        ];
        let words = Cell::count(it.bisection_words[0].saturating_add(it.bisection_words[1]));
        [&place[..], &counts, &[words], &it.bisection_load.map(Cell::share)].concat()
    };
    let exact = ["SRAM", "Code", "Colours"].map(|name| (name, Some(Exact)));
    let timed = ["Critical", "Words across", "Bisection load, x", "Bisection load, y"].map(|name| (name, Some(basis)));
    let columns = [&[("Region", None), ("PEs", None)][..], &exact, &timed].concat();
    let mut tables =
        vec![Table::of_figures(figures), Table::new(&columns, mesh.regions.iter().enumerate().map(region))];

    let color = |it: &Color| {
        let each = it.hops as f64 / it.deliveries.max(1) as f64;
        let hops = Cell::count(it.hops).on_bar(it.hops as f64 / traffic.wavelet_hops as f64);
        let words = [
            Cell::count(it.color.into()),
            Cell::prose(&it.carries),
            hops,
            Cell::count(it.deliveries),
            Cell::number(each, format!("{each:.1}")),
        ];
        [&words[..], &[it.contended_cycles, it.blocked_cycles].map(Cell::count)].concat()
    };
    let timed = ["Hops", "Words delivered", "Hops a word", "Contended", "Blocked"].map(|name| (name, Some(basis)));
    let colors =
        Table::new(&[&[("Colour", None), ("Carries", None)][..], &timed].concat(), traffic.colors.iter().map(color));
    tables.extend((!traffic.colors.is_empty()).then_some(colors));
    let text = "Bisection load is the share of their cycles in which the links across a region's middle carry a word.";
    Section { id: "traffic", title: "Traffic", text: text.into(), tables }
}

fn defects(Mesh { defects, cycles, .. }: &Mesh, basis: Basis) -> Section {
    let cost = defects.cost_cycles;
    let sign = if cost < 0 { "-" } else { "" };
    let [row, column] = defects.detour_cycles.map(count);
    let mut figures = vec![
        (
            if defects.relays > 0 { "Cycles that spare wires and relays cost" } else { "Cycles that spare wires cost" },
            format!("{sign}{} ({})", count(cost.unsigned_abs()), percent(cost as f64 / *cycles as f64)),
            basis,
        ),
        ("Links on spare wires", count(defects.spare_links), Exact),
        ("PEs that rows pass over", count(defects.skipped_pes), Exact),
        ("Extra cycles from end to end", format!("{row} along the worst row, {column} down the worst column"), Exact),
    ];
    figures.extend((defects.relays > 0).then(|| ("PEs that relay round holes", count(defects.relays), Exact)));
    figures.extend(defects.dead_pes.map(|dead| ("Dead PEs", count(dead), Exact)));
    figures.extend(defects.dead_links.map(|dead| ("Dead links", count(dead), Exact)));
    let how = match basis {
        Predicted => "The cost is that of each step's furthest word on the worst row and column.",
        _ if defects.relays > 0 => {
            "The cost is against a second run: on a flawless wafer if there is one region, and else with spare wires as fast as direct ones."
        }
        _ => "The cost is against a second run, with spare wires as fast as direct ones.",
    };
    let text = format!("{how}{}", if defects.dead_pes.is_none() { " No defect map was given." } else { "" });
    Section { id: "defects", title: "Defects", text, tables: vec![Table::of_figures(figures)] }
}

fn trade(Mesh { trade, pes, .. }: &Mesh) -> Option<Section> {
    let slowest = trade.first()?.cycles.max(1) as f64;
    let row = |it: &Candidate| {
        let cycles = Cell::count(it.cycles).on_bar(it.cycles as f64 / slowest);
        vec![Cell::count(it.pes), cycles, Cell::prose(if it.pes == *pes { "this plan" } else { "" })]
    };
    let table =
        Table::new(&[("PEs", Some(Exact)), ("Cycles", Some(Predicted)), ("Chosen", None)], trade.iter().map(row));
    let text = "The plans that the search weighed, before their steps were scheduled. It refines only those near the best, so the \
                others may do better than this. --objective and --region choose among them.";
    Some(Section { id: "trade", title: "PEs and cycles", text: text.into(), tables: vec![table] })
}

pub fn figures(mesh: &Mesh, atlas: Option<&Atlas>) -> Vec<Figure> {
    let slice = |it: &Slice| {
        let class = if only_moves(&it.step) {
            1
        } else {
            2 * u8::from(matches!(&*it.step, "start" | "halt" | "control" | "copy"))
        };
        json!([it.op, it.region, it.step, it.start, it.end, it.pe, class])
    };
    let timeline = json!({
        "cycles": mesh.cycles,
        "basis": if mesh.critical_path.iter().any(|it| it.pe.is_some()) { Basis::Simulated } else { Predicted },
        "regions": mesh.regions.len(),
        "slowest": mesh.bottleneck_region,
        "ops": Vec::from_iter(mesh.ops.iter().map(|op| (op.place.short_op(), op.place.to_string(), op.critical_cycles, op.place.line))),
        "path": Vec::from_iter(mesh.critical_path.iter().map(slice)),
        "spans": Vec::from_iter(mesh.timeline.iter().map(slice)),
    });
    atlas.map(|atlas| Figure::new("map", atlas)).into_iter().chain([Figure::new("timeline", &timeline)]).collect()
}
