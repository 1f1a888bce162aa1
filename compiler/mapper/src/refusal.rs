//! Says why no plan fits, with a remedy that has been tried.

use waferc_fabric::defects::DefectMap;
use waferc_ir::{Diagnostic, Graph, Location};

use crate::bind::is_placeable;
use crate::search::{self, chosen_region};
use crate::trial::{Trial, search};
use crate::{Options, capacity, chain, replicas};

/// The share of SRAM that tensors usually get, beside code and working memory.
const USUAL_FILL: f64 = 0.6;
/// A program that needs more wafers is refused without a trial, which would take too long.
const MOST_WAFERS: usize = 64;

/// The refusal of a program whose `leanest` trial does not fit or, with none, whose arguments or results are more than a wafer holds.
pub fn of(graph: &Graph, leanest: Option<Trial>, options: &Options) -> Diagnostic {
    let Some(leanest) = leanest else {
        return Diagnostic::new(&graph.location, too_large(graph, options), ways_out(graph, options));
    };
    if !graph.kernels().is_empty() {
        return leanest.refusal(options.target);
    }
    let larger = |size| search(graph, options).first_fit(size, &|size| is_placeable(size, graph, options));
    let remedy = match chosen_region(graph, options).filter(|_| !leanest.is_hopeless(options.target)).and_then(larger) {
        Some(Trial { size: [width, height], .. }) => format!("it fits with --region {width}x{height}"),
        None if leanest.is_hopeless(options.target) => without_region(graph, options).unwrap_or_else(|| {
            "every PE of a region holds all its code, so write the program's repeats as a loop, or compile it in parts".into()
        }),
        None => without_region(graph, options)
            .unwrap_or_else(|| format!("no region of this wafer is enough: {}", ways_out(graph, options))),
    };
    Diagnostic { remedy, ..leanest.refusal(options.target) }
}

fn without_region(graph: &Graph, options: &Options) -> Option<String> {
    let free = Options { region: None, regions: None, ..*options };
    let plan =
        (options.region.is_some() || options.regions.is_some()).then(|| search::best(graph, &free))?.ok()?.ok()?;
    Some(format!("it fits on {} PEs if --region and --regions are left out", plan.pes))
}

fn too_large(graph: &Graph, options: &Options) -> String {
    let (count, sram) = (options.wafers.len(), f64::from(options.target.sram_bytes));
    let [needed, held] =
        [search(graph, options).fewest_pes(), options.pes(count) as f64].map(|pes| (pes * sram).round());
    let wafers = if count == 1 { "the wafer has".into() } else { format!("{count} wafers have") };
    let rest = if needed > held {
        ""
    } else {
        ", but need room for code and working memory too, and for wires round each stage"
    };
    format!(
        "the program does not fit: its arguments or results take {needed} bytes, and {wafers} {held} bytes of SRAM{rest}"
    )
}

/// What to do about a program that the wafers at hand do not hold.
fn ways_out(graph: &Graph, options: &Options) -> String {
    let (search, free) = (search(graph, options), Options { region: None, regions: None, ..*options });
    let enough = ((search.fewest_pes() / USUAL_FILL / options.pes(1).max(1) as f64).ceil() as usize)
        .max(options.wafers.len() + 1);
    let holds = |&count: &usize| {
        let wafers: Vec<&DefectMap> = options.wafers.iter().copied().cycle().take(count).collect();
        chain::best(graph, &Options { wafers: &wafers, ..free }).is_some()
    };
    if let Some(count) = [enough, 2 * enough].into_iter().filter(|&count| count <= MOST_WAFERS).find(holds) {
        return format!("it fits with --wafers {count}");
    }
    let mut weighted = graph.clone();
    let unnamed =
        weighted.arguments.iter_mut().map(|it| &mut it.port).filter(|port| !port.weight && port.donated.is_none());
    let is_streamed =
        unnamed.map(|port| port.weight = true).count() > 0 && capacity::streamed(&weighted, None, &free).is_some();
    let streams = if is_streamed {
        "it fits if its arguments are named as --weights, which the host then streams; or "
    } else {
        ""
    };
    format!("{streams}use smaller tensors or narrower types")
}

/// The refusal of a number of replicas.
pub fn of_replicas(graph: &Graph, (count, location): (usize, &Location), options: &Options) -> Diagnostic {
    let (cause, remedy) = match replicas::batch(graph).filter(|_| capacity::can_tile(graph, options)) {
        Some(batch) if !batch.size.is_multiple_of(count) => {
            (format!("{count} replicas do not divide the batch of {}", batch.size), "give a count that does")
        }
        Some(_) => (format!("{count} replicas do not fit this wafer"), "give fewer, or leave `replicas` out"),
        None => (
            "the program has no batch that replicas can share out".into(),
            "leave `replicas` out, or name as --weights every argument whose dimension 0 is not the batch",
        ),
    };
    Diagnostic::new(location, cause, remedy)
}

/// The refusal of a number of stages.
pub fn of_stages(graph: &Graph, count: usize, options: &Options) -> Diagnostic {
    if let Some((strips @ 2.., location)) = &options.constraints.micro_batches {
        let cause = format!("the program cannot run as {count} stages in a line that take {strips} micro-batches");
        let remedy =
            "give a count that divides its batch or, under a causal mask and with a stage for each layer, its tokens";
        return Diagnostic::new(location, cause, format!("{remedy}; or leave `micro_batches` out"));
    }
    let pins =
        if options.constraints.places.is_empty() && options.constraints.pins.is_empty() { "" } else { " as pinned" };
    let cause = format!("the program cannot be cut into {count} stages that fit, with their wires{pins}");
    let remedy = match search::best(graph, &Options { regions: None, ..*options }) {
        Ok(Ok(_)) => {
            "it fits if --regions is left out; each stage needs an op of its own, and only a loop over layers is cut"
                .into()
        }
        Ok(Err(leanest)) => of(graph, leanest.map(|it| *it), &Options { regions: None, ..*options }).remedy,
        Err(fault) => fault.remedy,
    };
    Diagnostic::new(&graph.location, cause, remedy)
}
