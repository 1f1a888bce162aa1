//! The steps of every region with their cycles, whether predicted or simulated, and the ops that they make up.

use std::collections::HashMap;

use waferc_fabric::artifact::{Note, Origin, Region};
use waferc_sim::Cycles;

use super::path::Stretch;
use super::{Build, Op};
use crate::facts::Place;

/// Stands for the code before a region's first origin, and for a step that has no note.
static UNKNOWN: Origin = Origin {
    first: 0,
    step: String::new(),
    op: String::new(),
    file: String::new(),
    line: 0,
    within: Vec::new(),
    source: String::new(),
    note: None,
};

pub struct Step<'a> {
    pub origin: &'a Origin,
    pub region: usize,
    /// Its op's number, if it runs at all.
    pub op: Option<usize>,
    pub critical: u64,
    /// Of its region's mean PE.
    pub arithmetic: f64,
    pub communication: f64,
    pub stalls: f64,
    /// The share of its region's PEs that take part.
    pub share: f64,
}

pub struct Steps<'a> {
    /// By region and origin, and then one for code that has none.
    pub regions: Vec<Vec<Step<'a>>>,
    pub places: Vec<Place>,
}

pub fn pes(region: &Region) -> f64 {
    f64::from(region.width) * f64::from(region.height)
}

/// Whether a kind of step does nothing but move words between PEs.
pub fn only_moves(kind: &str) -> bool {
    let kinds = [
        "multicast",
        "collect",
        "reblock",
        "reduce",
        "shift",
        "rotate",
        "transpose",
        "exchange",
        "send",
        "receive",
        "fetch",
        "await",
    ];
    kinds.contains(&kind) || kind.starts_with("all-")
}

/// The cycles for which each of a step's PEs is predicted to compute, and to communicate.
pub fn predicted_work(origin: &Origin, note: &Note) -> [f64; 2] {
    let words = note.ramp.min(note.cycles) as f64;
    [if only_moves(&origin.step) { 0.0 } else { note.cycles as f64 - words }, words]
}

/// The columns and rows of a note that lie in the region.
pub fn cells(region: &Region, note: &Note) -> [[u32; 2]; 2] {
    [0, 1].map(|axis| note.cells[axis].map(|at| at.min([region.width, region.height][axis])))
}

pub fn area(cells: [[u32; 2]; 2]) -> f64 {
    cells.iter().map(|[first, end]| f64::from(end.saturating_sub(*first))).product()
}

impl<'a> Step<'a> {
    fn new((number, region): (usize, &Region), origin: &'a Origin, counted: Option<Cycles>) -> Self {
        let share = origin.note.as_ref().map_or(1.0, |note| area(cells(region, note)) / pes(region));
        let [arithmetic, communication, stalls] = match (counted, &origin.note) {
            (Some(cycles), _) => {
                let computing = if only_moves(&origin.step) { 0 } else { cycles.scalar + cycles.vector };
                [computing, cycles.busy() - computing, cycles.stalled()].map(|sum| sum as f64 / pes(region))
            }
            (None, Some(note)) => {
                let [computing, moving] = predicted_work(origin, note).map(|cycles| cycles * share);
                [computing, moving, (note.critical as f64 - computing - moving).max(0.0)]
            }
            (None, None) => [0.0; 3],
        };
        Self { origin, region: number, op: None, critical: 0, arithmetic, communication, stalls, share }
    }

    pub fn note(&self) -> Option<&'a Note> {
        self.origin.note.as_ref()
    }

    pub fn joins_stages(&self) -> bool {
        matches!(self.kind(), "send" | "receive")
    }

    pub fn kind(&self) -> &'a str {
        &self.origin.step
    }
}

impl<'a> Steps<'a> {
    pub fn list(build: &Build<'a>) -> Self {
        let (mut numbers, mut places, mut regions) = (HashMap::new(), Vec::new(), Vec::new());
        for (number, region) in build.artifact.regions.iter().enumerate() {
            let counters = build.run.map(|run| &run.counters.regions[number]);
            let mut steps = Vec::new();
            for (at, origin) in region.origins.iter().chain([&UNKNOWN]).enumerate() {
                let counted = counters.map(|it| it.steps.get(at).map_or_else(Cycles::default, |step| step.cycles));
                let runs = match counters {
                    Some(it) if at == region.origins.len() => it.visits.iter().any(|visit| visit.origin.is_none()),
                    Some(_) => counted.is_some_and(|cycles| cycles.busy() + cycles.stalled() > 0),
                    None => origin.note.is_some() || at == 0,
                };
                let op = runs.then(|| {
                    let place = Place::new(&origin.file, origin.line, &origin.source, &origin.op);
                    *numbers.entry(place.clone()).or_insert_with(|| {
                        places.push(place);
                        places.len() - 1
                    })
                });
                steps.push(Step { op, ..Step::new((number, region), origin, counted) });
            }
            regions.push(steps);
        }
        Self { regions, places }
    }

    pub fn charge(&mut self, build: &Build, path: &[Stretch]) {
        path.iter().for_each(|it| self.regions[it.region][it.step].critical += it.end - it.start);
        // A stage's wait for another stage is that one's time, and is counted there.
        for step in self.regions.iter_mut().flatten().filter(|step| build.run.is_some() && step.joins_stages()) {
            step.stalls = step.stalls.min(step.critical as f64);
        }
    }

    pub fn all(&self) -> impl Iterator<Item = &Step<'a>> {
        self.regions.iter().flatten().filter(|step| step.op.is_some())
    }

    pub fn ops(&self, build: &Build) -> Vec<Op> {
        let mut members = vec![Vec::new(); self.places.len()];
        self.all().for_each(|step| members[step.op.expect("it runs")].push(step));
        let op = |(place, steps): (&Place, Vec<&Step>)| {
            let notes = || steps.iter().filter_map(|step| step.note());
            let size = |step: &Step| pes(&build.artifact.regions[step.region]);
            let all: f64 = steps.chunk_by(|a, b| a.region == b.region).map(|own| size(own[0])).sum();
            let mean =
                |of: fn(&Step) -> f64| (steps.iter().map(|it| of(it) * size(it)).sum::<f64>() / all).round() as u64;
            let total = |of: fn(&Note) -> f64| (notes().map(of).sum::<f64>() * build.items() as f64) as u64;
            let mut algorithms = Vec::new();
            for step in steps.iter().filter(|step| step.note().is_some() || notes().next().is_none()) {
                let name = step.note().map(|note| &*note.algorithm).filter(|it| !it.is_empty()).unwrap_or(step.kind());
                algorithms.extend((!algorithms.contains(&name)).then_some(name));
            }
            Op {
                place: place.clone(),
                layout: notes().next_back().map(|note| note.layout.clone()).unwrap_or_default(),
                algorithm: algorithms.join("; "),
                critical_cycles: steps.iter().map(|step| step.critical).sum(),
                arithmetic_cycles: mean(|step| step.arithmetic),
                communication_cycles: mean(|step| step.communication),
                stall_cycles: mean(|step| step.stalls),
                flops: total(|note| note.flops as f64),
                predicted_hops: total(|note| note.hops[0] as f64 + note.hops[1] as f64),
            }
        };
        self.places.iter().zip(members).map(op).collect()
    }
}
