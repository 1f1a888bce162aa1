//! Improves a trial with layouts of several digits an axis.
//!
//! A region has queues for the multicasts of its whole lines, and of one size of segment. So sizes of segment are tried in
//! turn. Each adds its choices to the picks of the best trial so far, and the solver mixes the two.

use std::collections::BTreeMap;

use rayon::prelude::*;
use waferc_ir::{Graph, OpKind};
use waferc_mesh::MeshCosts;
use waferc_partition::{Partitioner, Rents, Solver};
use waferc_place::Floor;
use waferc_transform::Trips;

use crate::trial::{BUDGET, CHEAP, Search, Trial};

/// A shorter program gets a unit of effort for so many cycles on one PE, and at least a part of the budget: a second is not worth a few
/// per cent of a microsecond.
const CYCLES_A_UNIT: f64 = 25.0;
const LEAST_BUDGET: usize = BUDGET / 8;
/// The check of so many PEs takes about a second, which leaves the search time for twice the budget.
const QUICKLY_CHECKED: usize = 1 << 14;
/// Segments along both axes take about so many times the effort of those along one.
const BOTH_AXES: usize = 3;
/// A region's sides are cut to multiples of a power of two up to `GRAIN`, and lose at most one part in `TRIMMED`.
const TRIMMED: usize = 8;
const GRAIN: usize = 32;
/// The odd factors that a round side may have, and the share of the PEs that round sides must keep. Transformers on sides of 120 and
/// 176 take 1.3 times the cycles, for each PE, of those on 128 and 192.
const ROUND: [usize; 4] = [1, 3, 5, 9];
const KEPT: [f64; 2] = [0.8, 0.97];
/// Segments are tried two at a time, until so many pairs in a row gain less than this share.
const PATIENCE: usize = 2;
const GAIN: f64 = 0.02;
/// The widths of the beam that seeks candidates. The second takes twice as long and gains networks some 3%. It is used once the first
/// gains no more, if the program runs for long.
const BEAMS: [usize; 2] = [8, 14];
/// So many of the trials that lost lend their picks to the next. One may have lost in the whole and won in a part.
const RIVALS: usize = 2;
/// While candidates are sought, all of a PE's memory is worth this share of the cycles. With less, transformers and
/// ResNets on 64x64 PEs get too few lean candidates to fit, and with more too few that copy their weights.
const WORTH_OF_MEMORY: f64 = 0.03;
/// It is so many times that for a program which does not fit yet.
const CRAMPED: f64 = 10.0;

/// How much likelier a size of segment is if it gives each index of a batched product a segment, and how much more if all the work is such.
const BATCHED: [f64; 2] = [1.0, 3.0];

/// The counts of independent products that a graph's kernels have, as heads and experts do, each with its share of the work.
fn batches(graph: &Graph) -> BTreeMap<usize, f64> {
    let mut batches = BTreeMap::new();
    Trips::new(graph).walk(&graph.body, 1.0, &mut |op, times| match &op.kind {
        OpKind::Kernel(kernel) if kernel.reduction.is_some() && kernel.reads.len() > 1 => {
            let is_shared =
                |&factor: &usize| kernel.reads.iter().all(|read| read.iter().any(|it| it.coefficient(factor) != 0));
            let count: usize = (0..kernel.rank()).filter(is_shared).map(|factor| kernel.factors[factor]).product();
            let points = kernel.factors.iter().fold(times, |points, &size| points * size as f64);
            *batches.entry(count).or_default() += points;
        }
        _ => {}
    });
    let work: f64 = batches.values().sum();
    batches.into_iter().map(|(count, points)| (count, points / work)).collect()
}

/// A region that is nearly as large, and whose sides many radices divide.
pub fn trimmed(size: [usize; 2]) -> [usize; 2] {
    size.map(|side| side - side % (1 << (side / TRIMMED).clamp(1, GRAIN).ilog2()))
}

/// Sizes that fill the wafers in these proportions, and that suit digits. A side with a large odd factor suits them badly, as it
/// divides no tensor's dimensions evenly. So rounder sizes are taken if they keep most of the PEs or, where memory is full, nearly all.
pub fn filling(floor: &Floor, shares: &[f64], wired: bool, is_full: bool) -> Option<Vec<[usize; 2]>> {
    let is_round = |side: &usize| *side < 2 * TRIMMED || ROUND.contains(&(side >> side.trailing_zeros()));
    let rounded = |size: [usize; 2]| trimmed(size).map(|side| (1..=side).rfind(is_round).unwrap_or(side));
    let pes = |sizes: &[[usize; 2]]| sizes.iter().map(|size| (size[0] * size[1]) as f64).sum::<f64>();
    let sizes = floor.fill(shares, wired, &trimmed)?;
    let is_settled = sizes[sizes.len() / 2].iter().all(is_round);
    let rounder = (!is_settled).then(|| floor.fill(shares, wired, &rounded)).flatten();
    Some(rounder.filter(|rounder| pes(rounder) >= KEPT[usize::from(is_full)] * pes(&sizes)).unwrap_or(sizes))
}

/// The sizes of segment, the likeliest first. A side that is the region's leaves that axis whole.
fn segments(graph: &Graph, size @ [width, height]: [usize; 2]) -> Vec<[usize; 2]> {
    let batches = batches(graph);
    let [xs, ys] = size.map(|length| {
        let mut periods = Vec::from_iter((2..length).filter(|&period| length.is_multiple_of(period)));
        // Tensors' dimensions are mostly multiples of a power of two, and two digits do most if they are about as long.
        let distance = |period: usize| (period as f64 * period as f64 / (1.1 * length as f64)).ln().abs();
        let penalty = |period: usize| {
            [period, length / period].iter().position(|it| it.is_power_of_two()).map_or(2.0, |at| at as f64)
        };
        let bonus =
            |period: usize| batches.get(&(length / period)).map_or(0.0, |share| BATCHED[0] + BATCHED[1] * share);
        let doubt = |period: usize| distance(period) + penalty(period) - bonus(period);
        periods.sort_by(|&a, &b| doubt(a).total_cmp(&doubt(b)));
        periods
    });
    let mut segments = Vec::new();
    for at in 0..xs.len().max(ys.len()) {
        let [x, y] = [&xs, &ys].map(|periods| periods.get(at).copied());
        segments.extend(y.map(|y| [width, y]).or(x.map(|x| [x, height])));
        segments.extend(x.zip(y).map(<[_; 2]>::from));
        segments.extend(x.filter(|_| y.is_some() && width != height).map(|x| [x, height]));
    }
    // Other orders in memory, and the digits that reshapes cut, need no segments.
    if segments.is_empty() { vec![size] } else { segments }
}

impl Trial {
    /// The effort that is worth spending on its improvement.
    pub fn budget(&self) -> usize {
        let most = if self.fits && self.pes() <= QUICKLY_CHECKED { 2 * BUDGET } else { BUDGET };
        let unit = if self.is_long() { 4.0 * CYCLES_A_UNIT } else { CYCLES_A_UNIT };
        ((self.cycles as f64 * self.pes() as f64 / unit) as usize).clamp(LEAST_BUDGET, most)
    }
}

impl Search<'_> {
    /// The best trial that is found on the region of this one.
    pub fn with_digits(self, plain: Trial, budget: &mut usize) -> Trial {
        let (size, solver) = (plain.size, self.options.constraints.solver);
        let mut segments = segments(self.graph, size);
        match solver {
            _ if !self.graph.kernels().is_empty() || plain.is_hopeless(self.target) => return plain,
            Solver::Greedy => return plain,
            Solver::Shaken(seed) => {
                let shaken = self.widened(&plain, &[], segments[seed as usize / 7 % segments.len()], BEAMS[0]);
                return shaken.filter(|shaken| shaken.fits).unwrap_or(plain);
            }
            Solver::Ilp => {}
        }
        let weight = |segment: &[usize; 2]| if segment[0] < size[0] && segment[1] < size[1] { BOTH_AXES } else { 1 };
        let (mut each, mut best, mut misses) = (plain.effort, plain, 0);
        // What does not fit yet gets one attempt, whatever that takes.
        let (mut is_owed, mut rivals) = (!best.fits, Vec::<Trial>::new());
        let mut beam = BEAMS[0];
        while misses < PATIENCE {
            segments.retain(|segment| each * weight(segment) <= *budget || is_owed && weight(segment) == 1);
            let pair = Vec::from_iter(segments.drain(..segments.len().min(2)));
            let trials = Vec::from_par_iter(
                pair.par_iter().filter_map(|it| Some((self.widened(&best, &rivals, *it, beam)?, weight(it)))),
            );
            *budget = budget.saturating_sub(trials.iter().map(|(trial, _)| trial.effort).max().unwrap_or(0));
            each = trials.iter().map(|(trial, weight)| trial.effort / weight).max().unwrap_or(each);
            let before = best.rank();
            rivals.extend([best].into_iter().chain(trials.into_iter().map(|it| it.0)));
            rivals.sort_by_key(Trial::rank);
            best = rivals.remove(0);
            rivals.truncate(RIVALS);
            let has_gained = best.rank() < (before.0, ((1.0 - GAIN) * before.1 as f64) as u64);
            // What has served once may serve again, from where it has led.
            if let Some(&segment) = best.segments.last().filter(|_| has_gained) {
                segments.insert(segments.len().min(1), segment);
            }
            misses = if has_gained { 0 } else { misses + 1 };
            is_owed = false;
            if misses > 0 && beam < BEAMS[1] && best.fits && best.budget() > BUDGET / 2 {
                segments.retain(|segment| !best.segments.contains(segment));
                segments.splice(..0, best.segments.last().copied());
                (beam, each, misses) = (BEAMS[1], 2 * each, 0);
            }
        }
        best
    }

    /// The same with just these segments, which have served a like graph on a region of this size.
    pub fn with_segments(self, plain: Trial, segments: &[[usize; 2]]) -> Trial {
        segments.iter().fold(plain, |best, &segment| {
            self.widened(&best, &[], segment, BEAMS[0]).filter(|it| it.rank() < best.rank()).unwrap_or(best)
        })
    }

    /// There is none if the target lacks the colours for it.
    fn widened(self, start: &Trial, rivals: &[Trial], segment: [usize; 2], beam: usize) -> Option<Trial> {
        let costs = MeshCosts::new(self.graph, self.target, start.size, segment);
        let earlier = Vec::from_iter([start].into_iter().chain(rivals).map(|trial| &trial.solution));
        let mut partitioner = Partitioner::from(&earlier, self.graph, &costs, &self.options.constraints.pins);
        let flat = (WORTH_OF_MEMORY * start.unhindered / f64::from(self.target.sram_bytes)).max(CHEAP);
        let rents = if start.fits { start.rents.pressures_only(1.0).over(flat) } else { Rents::flat(CRAMPED * flat) };
        partitioner.widen(segment, beam, &rents).ok()?;
        let mut trial = self.fit(&partitioner, start.size, Some(start)).ok()?;
        // The candidates were sought at too low a rent. Those that are found at the true one mix with them.
        if trial.fits && trial.is_hindered() {
            partitioner.widen(segment, beam, &trial.rents.pressures_only(1.0).over(flat)).ok()?;
            trial = self
                .fit(&partitioner, start.size, Some(&trial))
                .ok()
                .filter(|it| it.rank() < trial.rank())
                .unwrap_or(trial);
        }
        (trial.effort, trial.segments) = (partitioner.effort(), [&start.segments[..], &[segment]].concat());
        Some(trial)
    }
}
