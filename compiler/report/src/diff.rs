//! What changed from one build to another, in all and op by op.

use std::collections::{HashMap, VecDeque};

use serde::Serialize;

use crate::document::{Cell, Document, Section, Table, count, percent};
use crate::facts::{Basis, Place};
use crate::mesh::{Limit, Mesh, Op};
use crate::report::Subject;
use crate::{Report, VERSION, html, plain};

/// Pairs are before, then after.
#[derive(Clone, Debug, Serialize)]
pub struct Difference {
    version: u32,
    builds: [String; 2],
    basis: Basis,
    figures: Vec<Figure>,
    /// Those that differ, the greatest change first.
    ops: Vec<Change>,
}

#[derive(Clone, Debug, Serialize)]
struct Figure {
    name: &'static str,
    #[serde(skip)]
    label: &'static str,
    #[serde(skip)]
    basis: Basis,
    before: u64,
    after: u64,
}

#[derive(Clone, Debug, Serialize)]
struct Change {
    /// In the later build, unless the op is gone.
    #[serde(flatten)]
    place: Place,
    critical_cycles: [Option<u64>; 2],
    layout: [Option<String>; 2],
    algorithm: [Option<String>; 2],
}

impl Difference {
    /// Each report comes with the name of its build.
    pub fn new(builds: [(&str, &Report); 2]) -> Result<Self, &'static str> {
        let [before, after] = builds.map(|build| &build.1.facts);
        let (Subject::Mesh(old), Subject::Mesh(new)) = (&before.subject, &after.subject) else {
            return Err("only builds for a mesh can be compared");
        };
        if before.basis != after.basis {
            return Err("one of these is simulated and the other predicted");
        }
        let figure =
            |name, label, basis, of: fn(&Mesh) -> u64| Figure { name, label, basis, before: of(old), after: of(new) };
        let (own, exact, predicted) = (before.basis, Basis::Exact, Basis::Predicted);
        let mut figures = vec![
            figure("cycles", "Cycles", own, |it| it.cycles),
            figure("bound_cycles", "Limit of the layouts", predicted, |it| {
                it.bounds.iter().find(|bound| bound.limit != Limit::Io).map_or(0, |bound| bound.cycles)
            }),
            figure("io_cycles", "Cycles of host I/O", predicted, |it| it.io_cycles),
            figure("wavelet_hops", "Wavelet hops", own, |it| it.traffic.wavelet_hops),
            figure("flops", "Flops", predicted, |it| it.flops),
            figure("pes", "PEs", exact, |it| it.pes),
            figure("regions", "Regions", exact, |it| it.regions.len() as u64),
            figure("peak_sram_bytes", "Bytes of SRAM", exact, |it| {
                it.regions.iter().map(|it| it.sram_bytes).max().unwrap_or(0)
            }),
            figure("code_bytes", "Bytes of code", exact, |it| {
                it.regions.iter().map(|it| it.code_bytes).max().unwrap_or(0)
            }),
            figure("colors", "Colours", exact, |it| it.regions.iter().map(|it| it.colors as u64).max().unwrap_or(0)),
            figure("spare_links", "Links on spare wires", exact, |it| it.defects.spare_links),
        ];
        if let (Some(old), Some(new)) = (&old.lower_bound, &new.lower_bound) {
            let (name, label) = ("lower_bound_cycles", "Lower bound");
            figures.push(Figure { name, label, basis: predicted, before: old.cycles, after: new.cycles });
        }
        let mut ops = Vec::from_iter(pair(&old.ops, &new.ops).into_iter().filter_map(Change::new));
        ops.sort_by_key(|op| std::cmp::Reverse(op.cycles()[0].abs_diff(op.cycles()[1])));
        Ok(Self { version: VERSION, builds: builds.map(|build| build.0.into()), basis: own, figures, ops })
    }

    /// The name of each figure, as in the JSON, with its value before and after.
    pub fn figures(&self) -> impl Iterator<Item = (&'static str, [u64; 2])> {
        self.figures.iter().map(|it| (it.name, [it.before, it.after]))
    }

    pub fn builds(&self) -> &[String; 2] {
        &self.builds
    }

    pub fn json(&self) -> String {
        serde_json::to_string(self).expect("it is plain data") + "\n"
    }

    pub fn html(&self) -> String {
        html::page(&self.document(), &[])
    }

    pub fn markdown(&self) -> String {
        plain::markdown(&self.document())
    }

    pub fn text(&self) -> String {
        plain::text(&self.document())
    }

    fn document(&self) -> Document {
        let figure = |it: &Figure| {
            let [before, after] = [it.before, it.after].map(Cell::count);
            vec![Cell::prose(it.label), before, after, change([it.before, it.after]), Cell::mark(it.basis)]
        };
        let columns = ["Figure", "Before", "After", "Change", "Basis"].map(|name| (name, None));
        let whole = Table::new(&columns, self.figures.iter().map(figure));
        let op = |it: &Change| {
            let [before, after] = it.critical_cycles.map(|cycles| Cell::maybe(cycles, Cell::count));
            vec![
                Cell::place(&it.place),
                Cell::code(it.place.short_op()),
                before,
                after,
                change(it.cycles()),
                Cell::prose(it.remark()),
            ]
        };
        let columns = [
            ("Source", None),
            ("Op", None),
            ("Before", None),
            ("After", None),
            ("Change", Some(self.basis)),
            ("Now", None),
        ];
        let ops = (!self.ops.is_empty()).then(|| Table::new(&columns, self.ops.iter().map(op)));
        let same = if ops.is_none() { ": no op differs" } else { "" };
        let text = format!("The {} cycles of each on the critical path.", self.basis);
        Document {
            title: format!("From {} to {}{same}", self.builds[0], self.builds[1]),
            sections: vec![
                Section { id: "whole", title: "In all", text: String::new(), tables: vec![whole] },
                Section { id: "ops", title: "Ops that differ", text, tables: Vec::from_iter(ops) },
            ],
            ..Document::default()
        }
    }
}

fn change([before, after]: [u64; 2]) -> Cell {
    let (sign, by) = (if after < before { '-' } else { '+' }, after.abs_diff(before));
    let text = match (by, before) {
        (0, _) => "0".into(),
        (_, 0) => format!("{sign}{}", count(by)),
        _ => format!("{sign}{} ({})", count(by), percent(by as f64 / before as f64)),
    };
    Cell::number(after as f64 - before as f64, text)
}

impl Change {
    fn new(ops: [Option<&Op>; 2]) -> Option<Self> {
        let change = Self {
            place: ops[1].or(ops[0])?.place.clone(),
            critical_cycles: ops.map(|op| Some(op?.critical_cycles)),
            layout: ops.map(|op| Some(op?.layout.clone())),
            algorithm: ops.map(|op| Some(op?.algorithm.clone())),
        };
        let is_same =
            change.cycles()[0] == change.cycles()[1] && (change.cycles()[0] == 0 || change.remark().is_empty());
        (!is_same).then_some(change)
    }

    fn cycles(&self) -> [u64; 2] {
        self.critical_cycles.map(Option::unwrap_or_default)
    }

    /// What the later build does differently.
    fn remark(&self) -> String {
        let news = [&self.layout, &self.algorithm].into_iter().filter(|[old, new]| old != new);
        let news = Vec::from_iter(news.filter_map(|[_, new]| new.as_deref()).filter(|new| !new.is_empty())).join("; ");
        match self.critical_cycles {
            [_, None] => "gone, or fused into another".into(),
            [None, _] => format!("new: {news}"),
            _ => news,
        }
    }
}

/// Matches ops by their line, name and type. Where an edit has moved lines, it takes those of one name and type in order,
/// and then those of one name on one line.
fn pair<'a>(old: &'a [Op], new: &'a [Op]) -> Vec<[Option<&'a Op>; 2]> {
    let tensor = |op: &'a Op| op.layout.split(' ').next();
    let keys: [&dyn Fn(&'a Op) -> _; 3] =
        [&|op| (Some(op.place.line), &op.place.op, tensor(op)), &|op| (None, &op.place.op, tensor(op)), &|op| {
            (Some(op.place.line), &op.place.op, None)
        }];
    let by_line = |ops: &'a [Op]| {
        let mut ops = Vec::from_iter(ops);
        ops.sort_by_key(|op| op.place.line);
        ops
    };
    let (mut pairs, mut left) = (Vec::from_iter(by_line(new).into_iter().map(|op| [None, Some(op)])), by_line(old));
    for key in keys {
        let mut waiting = HashMap::<_, VecDeque<usize>>::new();
        for (at, pair) in pairs.iter().enumerate().filter(|(_, pair)| pair[0].is_none()) {
            pair[1].into_iter().for_each(|op| waiting.entry(key(op)).or_default().push_back(at));
        }
        left.retain(|&op| {
            waiting.get_mut(&key(op)).and_then(VecDeque::pop_front).map(|at| pairs[at][0] = Some(op)).is_none()
        });
    }
    pairs.extend(left.into_iter().map(|op| [Some(op), None]));
    pairs
}
