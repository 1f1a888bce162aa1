//! When the PEs of a region were in each step, and which step held the region up.
//!
//! A PE begins a new lap whenever it goes back to an earlier step, so the PEs agree on what "this step, this time
//! round" is without hearing from each other. A routine counts as the step that called it.
//!
//! Every cycle is charged to the visit that is next to be left by its last PE: the oldest that is unfinished. So the
//! charges add up to the region's cycles, and work that other work hides is charged nothing.

use std::collections::{BTreeMap, HashMap};

use waferc_fabric::isa::Inst;

use crate::Cycles;
use crate::processor::Program;

/// So many laps are kept apart. Later ones are merged, into half as many groups each time that their number doubles.
const EXACT_LAPS: u64 = 1024;

/// One time that the PEs went through a step or, late in a long run, several.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Visit {
    /// An index into the region's origins, unless the code has none.
    pub origin: Option<u32>,
    /// When the first PE came, and when the last had left.
    pub start: u64,
    pub end: u64,
    /// That last PE, counted row by row. Of several, the first.
    pub last: u32,
    /// The cycles for which this was the region's oldest unfinished visit.
    pub critical: u64,
    /// Summed over the PEs. A microthread's count for the step that started it.
    pub cycles: Cycles,
}

/// The first lap of a group, and an origin.
type Key = (u64, Option<u32>);

#[derive(Clone, Copy, Default)]
struct Place {
    lap: u64,
    /// The calls that have not returned.
    depth: u32,
    visit: Option<u32>,
}

/// The visits of some rows of a region, while it runs.
#[derive(Clone)]
pub(crate) struct Timeline {
    first_pe: u32,
    places: Vec<Place>,
    /// For each thread of each PE, the visit that started it.
    starters: Vec<u32>,
    threads: usize,
    /// By instruction.
    origins: Vec<Option<u32>>,
    numbers: HashMap<Key, u32>,
    visits: Vec<Visit>,
}

impl Visit {
    fn leave(&mut self, pe: u32, time: u64) {
        if time > self.end || time == self.end && pe < self.last {
            (self.end, self.last) = (time, pe);
        }
    }
}

impl Timeline {
    pub fn new(program: &Program, first_pe: u32, pes: usize) -> Self {
        let origin = |at| (program.region.origins.partition_point(|origin| origin.first <= at) as u32).checked_sub(1);
        Self {
            first_pe,
            places: vec![Place::default(); pes],
            starters: vec![0; pes * program.threads],
            threads: program.threads,
            origins: (0..program.len() as u32).map(origin).collect(),
            numbers: HashMap::new(),
            visits: Vec::new(),
        }
    }

    /// A PE begins an instruction.
    pub fn begin(&mut self, pe: usize, index: u32, inst: Option<Inst>, time: u64) {
        let (place, origin) = (self.places[pe], self.origins.get(index as usize).copied().flatten());
        let present = place.visit.map(|visit| self.visits[visit as usize].origin);
        if place.depth == 0 && present != Some(origin) {
            self.leave(pe, time);
            let lap = place.lap + u64::from(present > Some(origin));
            let coarse = (lap / EXACT_LAPS).checked_ilog2().map_or(0, |power| power + 1);
            let visit = *self.numbers.entry((lap >> coarse << coarse, origin)).or_insert(self.visits.len() as u32);
            match self.visits.get_mut(visit as usize) {
                Some(known) => known.start = known.start.min(time),
                None => self.visits.push(Visit { origin, start: time, ..Visit::default() }),
            }
            self.places[pe] = Place { lap, depth: 0, visit: Some(visit) };
        }
        let Place { depth, visit, .. } = &mut self.places[pe];
        match inst {
            Some(Inst::Call { .. }) => *depth = depth.saturating_add(1),
            Some(Inst::Return { .. }) => *depth = depth.saturating_sub(1),
            Some(Inst::Halt) => *depth = 0,
            Some(Inst::Vector { thread: Some(thread), .. }) => {
                self.starters[pe * self.threads + usize::from(thread) + 1] = visit.unwrap_or(0);
            }
            _ => {}
        }
    }

    pub fn leave(&mut self, pe: usize, time: u64) {
        if let Some(visit) = self.places[pe].visit {
            self.visits[visit as usize].leave(self.first_pe + pe as u32, time);
        }
    }

    /// The main thread is number 0.
    pub fn spend(&mut self, pe: usize, thread: usize, cycles: &Cycles) {
        let visit = if thread == 0 { self.places[pe].visit } else { Some(self.starters[pe * self.threads + thread]) };
        visit.into_iter().for_each(|visit| self.visits[visit as usize].cycles.add(cycles));
    }

    /// The visits of a whole region, in the order of their ends.
    pub fn join<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Vec<Visit> {
        let mut joined = BTreeMap::<Key, Visit>::new();
        for part in parts {
            for (&key, &number) in &part.numbers {
                let own = part.visits[number as usize];
                let all = joined.entry(key).or_insert(Visit { cycles: Cycles::default(), ..own });
                all.start = all.start.min(own.start);
                all.leave(own.last, own.end);
                all.cycles.add(&own.cycles);
            }
        }
        let (mut visits, mut before) = (Vec::from_iter(joined), 0);
        let mut order = Vec::from_iter(0..visits.len());
        order.sort_by_key(|&at| visits[at].1.end);
        for &at in &order {
            let visit = &mut visits[at].1;
            visit.critical = visit.end - std::mem::replace(&mut before, visit.end);
        }
        visits.chunk_by_mut(|a, b| a.0.0 == b.0.0 && a.0.0 >= EXACT_LAPS).for_each(share);
        order.into_iter().map(|at| visits[at].1).collect()
    }
}

/// The visits of merged laps have lost their order, and share their cycles as their PEs spent them.
fn share(group: &mut [(Key, Visit)]) {
    let weight = |visit: &Visit| u128::from(visit.cycles.busy() + visit.cycles.stalled()).max(1);
    let mut left: u64 = group.iter().map(|(_, visit)| visit.critical).sum();
    let mut weights: u128 = group.iter().map(|(_, visit)| weight(visit)).sum();
    for (_, visit) in group {
        visit.critical = (u128::from(left) * weight(visit) / weights) as u64;
        (left, weights) = (left - visit.critical, weights - weight(visit));
    }
}
