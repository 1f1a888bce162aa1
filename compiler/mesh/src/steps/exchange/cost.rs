//! Predicts the general exchange, by following the records of a sample of the PEs through a sample of the rounds.
//!
//! No formula would do. A round takes as long as its busiest core, and in many moves all the PEs send to the same few at once.

use std::collections::BTreeMap;
use std::ops::Range;

use waferc_ir::dist::Placed;
use waferc_ir::{Axis, Piece, Spread, row_major_strides};

use super::Footprint;
use super::transport::HEADER_WORDS;
use crate::machine::Machine;
use crate::steps::{CALL, Unary};

// The instructions that address a record, and one dimension of the result for it; that post it for the PE itself, and for another.
const ADDRESS: f64 = 18.0;
const SPLIT: f64 = 14.0;
const POST: [f64; 2] = [12.0, 35.0];
// Those that forward a record, keep it, and stack it at its turn.
const FORWARD: f64 = 17.0;
const KEEP: f64 = 17.0;
const TURN: f64 = 26.0;
// Those that start and end a round, start a sweep, and pass END on.
const ROUND: f64 = 24.0;
const SWEEP: f64 = 10.0;
const PASS_END: f64 = 3.0;
/// END travels while records do, so only this share of the shorter of the two counts. It and `STAGGER` are fitted to some 200 random
/// reshapes, slices, reversals and pads between pinned layouts, on regions from 4x3 to 48x40.
const UNHIDDEN: f64 = 0.4;
const STAGGER: f64 = 0.7;

/// The cycles of the records that the queues between two PEs hold.
const BUFFERED: f64 = 60.0;
const SERIAL: f64 = 0.9;

/// The columns, the rows and the rounds that are followed, and the records of one PE in a round.
#[derive(Clone, Copy)]
pub struct Sample([usize; 4]);

impl Sample {
    /// The partitioner prices thousands of exchanges, and a program has a few to predict.
    pub const QUICK: Self = Self([3, 2, 1, 6]);
    pub const THOROUGH: Self = Self([96, 64, 6, 32]);
}

/// A move of one piece, as its senders walk it.
struct Walk<'a> {
    from: Placed<'a>,
    to: Placed<'a>,
    piece: Piece,
    /// Of the whole result or, for a reshape, of the source.
    strides: Vec<usize>,
    /// For each dimension of the result that is split, the innermost first: its elements, and those of one of its indices.
    splits: Vec<(usize, usize, usize)>,
    outbox: usize,
}

/// What one PE does in one round.
#[derive(Default)]
struct Release {
    elements: f64,
    /// Of the records that stay on it, and of those that leave.
    cycles: [f64; 2],
    /// The share of its outbox that it fills. What is left of it is too little for another record.
    filled: f64,
    records: Vec<([usize; 2], f64)>,
}

impl Walk<'_> {
    /// For each dimension, the steps of the piece that a PE holds.
    fn steps(&self, pe: [usize; 2]) -> Vec<Range<usize>> {
        let own = |(dim, range): (usize, &waferc_ir::Range)| {
            let (span, pace) =
                (self.from.layout.span(dim, self.from.shape[dim], pe), range.from_step.unsigned_abs().max(1) as usize);
            let distances = match range.from_step < 0 {
                true => [span.end, span.start].map(|edge| (range.from + 1).saturating_sub(edge)),
                false => [span.start, span.end].map(|edge| edge.saturating_sub(range.from)),
            };
            let [first, end] = distances.map(|distance| distance.div_ceil(pace).min(range.count));
            first..end
        };
        self.piece.iter().enumerate().map(own).collect()
    }

    /// How many of a PE's elements in a row follow each other in the result.
    fn run(&self, steps: &[Range<usize>]) -> usize {
        let mut run = 1;
        for (dim, range) in self.piece.iter().enumerate().rev() {
            if range.count > 1 && (range.to_step * self.strides[dim] != run || range.from_step != 1 && run > 1) {
                break;
            }
            run *= steps[dim].len();
            let is_skipped = range.count == 1 && run == 1;
            if self.from.layout.is_split(dim)
                || !is_skipped && (range.count, range.from_step) != (self.from.shape[dim], 1)
            {
                break;
            }
        }
        run
    }

    /// The PE of an element of the result, and how many from there on lie together.
    fn land(&self, index: usize, sender: [usize; 2]) -> ([usize; 2], usize) {
        let fixed =
            |axis: Axis| if let Spread::Owner(at) = self.to.layout.along(axis) { at } else { sender[axis as usize] };
        let (mut pe, mut room) = (Axis::BOTH.map(fixed), None);
        for &(dim, row, inner) in &self.splits {
            let (mut within, mut span) = (index % row, row);
            for axis in [Axis::Y, Axis::X] {
                if let Some((_, block)) = self.to.layout.split(axis).filter(|split| split.0 == dim) {
                    let value = within / (block * inner);
                    (pe[axis as usize], within, span) =
                        (value, within % (block * inner), (span - value * block * inner).min(block * inner));
                }
            }
            room = room.or(Some(span - within));
        }
        (pe, room.unwrap_or(usize::MAX))
    }

    /// Follows a PE from one of its elements until its outbox is full, or for so many records.
    fn release(&self, pe: [usize; 2], steps: &[Range<usize>], first: usize, most: usize) -> Release {
        let (elements, run) = (steps.iter().map(Range::len).product::<usize>(), self.run(steps));
        let (mut release, mut at, mut allowance) = (Release::default(), first, self.outbox);
        for _ in 0..most {
            let index = |(index, rest): (usize, usize), dim: usize| {
                let (range, step) = (self.piece[dim], steps[dim].start + rest % steps[dim].len());
                (index + (range.to + step * range.to_step) * self.strides[dim], rest / steps[dim].len())
            };
            let (sink, room) = self.land((0..steps.len()).rev().fold((0, at % elements), index).0, pe);
            let length = room.min(run - at % run).min(self.outbox - HEADER_WORDS);
            // Where every PE of a line has the source, each serves itself.
            let is_anothers = |axis: Axis| {
                self.from.layout.along(axis) == Spread::Replicated && sink[axis as usize] != pe[axis as usize]
            };
            if !Axis::BOTH.into_iter().any(is_anothers) {
                if sink != pe {
                    let Some(left) = allowance.checked_sub(HEADER_WORDS + length) else {
                        allowance = 0;
                        break;
                    };
                    allowance = left;
                    release.records.push((sink, length as f64));
                }
                release.cycles[usize::from(sink != pe)] +=
                    POST[usize::from(sink != pe)] + length as f64 * if sink == pe { 0.25 } else { 1.0 };
            }
            release.cycles[usize::from(sink != pe)] += ADDRESS + SPLIT * self.splits.len() as f64;
            at += length;
            if at >= first + elements {
                break;
            }
        }
        Release { elements: (at - first) as f64, filled: 1.0 - allowance as f64 / self.outbox as f64, ..release }
    }
}

/// Records along one line: where they start and end, which sampled sender they stand for, and what they cost a PE on the way and the last.
struct Journey {
    ends: [usize; 2],
    sender: usize,
    cycles: [f64; 2],
}

/// The cycles of the busiest cores of the two sweeps along a line, if each sender stands for `weight`.
fn busiest(journeys: &[Journey], weight: f64, length: usize) -> f64 {
    let sweep = |is_forward: bool| {
        let (mut changes, [mut senders, mut far], mut area) =
            (Vec::new(), [(); 2].map(|()| BTreeMap::<usize, f64>::new()), 0.0);
        for &Journey { ends: [from, to], sender, cycles: [passing, ending] } in
            journeys.iter().filter(|it| (it.ends[0] < it.ends[1]) == is_forward)
        {
            let [from, to] = [from, to].map(|at| if is_forward { at as i64 } else { -(at as i64) });
            changes.extend([(from + 1, passing), (to, ending - passing), (to + 1, -ending)]);
            *senders.entry(sender).or_default() += passing;
            *far.entry(sender).or_insert(-BUFFERED) += if to - from > 1 { passing } else { 0.0 };
            area += passing * (to - from) as f64;
        }
        changes.sort_by_key(|change| change.0);
        let levels = changes.chunk_by(|a, b| a.0 == b.0).scan(0.0, |level, here| {
            *level += here.iter().map(|change| change.1).sum::<f64>();
            Some(*level)
        });
        // What one sender does alone, the PEs that it stands for do elsewhere.
        let (peak, alone) = (levels.fold(0.0, f64::max), senders.into_values().fold(0.0, f64::max));
        let busiest = (peak + (peak - alone).max(0.0) * (weight - 1.0)).max(weight * area / length as f64);
        // A PE forwards nothing until its own records have left, so those that pass a neighbour leave one PE after another.
        busiest.max(SERIAL * weight * far.into_values().map(|cycles| cycles.max(0.0)).sum::<f64>())
    };
    sweep(true) + sweep(false)
}

/// Up to so many positions, evenly spread, but with no period that a layout could share.
fn spread(range: Range<usize>, most: usize, salt: usize) -> impl Iterator<Item = usize> + Clone {
    let (length, count) = (range.len(), range.len().min(most));
    (0..count).map(move |at| {
        let [first, end] = [at, at + 1].map(|at| at * length / count);
        range.start + first + (7 * at + 5 * salt + 3) * 2_654_435_761 / 4096 % (end - first)
    })
}

pub fn cycles(
    Unary { machine, from, to }: Unary<'_>,
    piece: Option<&Piece>,
    footprint: Footprint,
    Sample(sample): Sample,
) -> f64 {
    let (inners, whole) =
        (row_major_strides(to.shape), || from.shape.iter().map(|&size| waferc_ir::Range::new(size, 0, 0)).collect());
    let splits = (0..to.shape.len()).rev().filter(|&dim| to.layout.is_split(dim));
    let walk = Walk {
        from,
        to,
        strides: if piece.is_some() { inners.clone() } else { row_major_strides(from.shape) },
        piece: piece.cloned().unwrap_or_else(whole),
        splits: splits.map(|dim| (dim, to.shape[dim] * inners[dim], inners[dim])).collect(),
        outbox: if footprint.travels == [false; 2] { usize::MAX } else { footprint.outbox_words },
    };
    let [columns, rows] = Axis::BOTH.map(|axis| {
        // Where every PE of a line has the source, only those that hold the result send.
        let holders = if from.layout.along(axis) == Spread::Replicated { to } else { from }.holders(axis, machine.size);
        let Some((dim, block)) =
            from.layout.split(axis).filter(|_| axis == Axis::Y || !waferc_ir::dist::is_nested(from.layout))
        else {
            return holders.start..holders.end.min(footprint.extent[axis as usize]).max(holders.start + 1);
        };
        let range = walk.piece[dim];
        let ends = [range.from, (range.from as i64 + (range.count as i64 - 1) * range.from_step) as usize];
        ends[0].min(ends[1]) / block..ends[0].max(ends[1]) / block + 1
    });
    // For each sampled PE: its rounds, and what it releases in each sampled one.
    let (mut senders, mut posting, mut copying) = (Vec::new(), 0.0_f64, 0.0_f64);
    for y in spread(rows.clone(), sample[1], 0) {
        for x in spread(columns.clone(), sample[0], y) {
            let steps = walk.steps([x, y]);
            let elements @ 1.. = steps.iter().map(Range::len).product::<usize>() else { continue };
            let releases = Vec::from_iter((0..sample[2]).map(|phase| {
                let first = (phase as f64 * 0.618_034).fract() * elements as f64;
                walk.release(
                    [x, y],
                    &steps,
                    first as usize - first as usize % walk.run(&steps).min(walk.outbox),
                    sample[3],
                )
            }));
            let share = elements as f64 / releases.iter().map(|release| release.elements).sum::<f64>();
            let [own, others] = [0, 1].map(|at| share * releases.iter().map(|release| release.cycles[at]).sum::<f64>());
            (posting, copying) = (posting.max(own + others), copying.max(own));
            senders.push(([x, y], share * releases.iter().map(|release| release.filled).sum::<f64>(), share, releases));
        }
    }
    let rounds = senders.iter().map(|sender| (sender.1 - 1e-6).ceil()).fold(1.0, f64::max);
    let weights = [(&columns, sample[0]), (&rows, sample[1])]
        .map(|(range, most)| range.len() as f64 / range.len().min(most) as f64);
    let mut loads = 0.0;
    for phase in 0..sample[2] {
        let mut lines = [(); 2].map(|()| BTreeMap::<usize, Vec<Journey>>::new());
        for &([x, y], _, share, ref releases) in &senders {
            for &([column, row], words) in &releases[phase].records {
                let cycles = |ending: f64| [FORWARD, ending].map(|fixed| share * (fixed * machine.pace() + words));
                let along_x =
                    Journey { ends: [x, column], sender: x, cycles: cycles(if row == y { KEEP } else { TURN }) };
                lines[0].entry(y).or_default().extend((column != x).then_some(along_x));
                let along_y = Journey { ends: [y, row], sender: y, cycles: cycles(KEEP) };
                lines[1].entry(column).or_default().extend((row != y).then_some(along_y));
            }
        }
        let longest = |axis: usize| {
            lines[axis]
                .values()
                .map(|journeys| busiest(journeys, weights[axis], footprint.extent[axis]))
                .fold(0.0, f64::max)
        };
        // A column gets records from the PEs that were not sampled too, in so far as those that were send to the same.
        let gathering = (columns.len() as f64 / lines[1].len().max(1) as f64 / weights[0] - 1.0).clamp(0.0, 1.0);
        let crowd = (columns.len() as f64 / machine.holders(to, Axis::X)).clamp(1.0, weights[0]);
        loads += longest(0) + longest(1) * crowd.max(1.0 + gathering * (weights[0] - 1.0));
    }
    // The others wait at the end of a round for a PE that is copying to itself, and PEs do that at different times.
    let (copying, latency) = (if rounds > 1.0 { STAGGER * copying } else { 0.0 }, rounds * round(machine, footprint));
    3.0 * CALL + (posting + copying) * machine.pace() + loads.max(latency) + UNHIDDEN * loads.min(latency)
}

/// Those of one round, in which one record is posted.
pub fn least(machine: &Machine<'_>, footprint: Footprint) -> f64 {
    3.0 * CALL + ADDRESS + POST[0] + round(machine, footprint)
}

/// The cycles of a round with no records.
pub fn round(machine: &Machine<'_>, footprint: Footprint) -> f64 {
    let [sweep, pass_end] = [SWEEP, PASS_END].map(|instructions| instructions * machine.pace());
    let sweeps = |axis: usize| 2.0 * (sweep + (footprint.extent[axis] - 1) as f64 * (pass_end + machine.flight(1.0)));
    (0..2).filter(|&axis| footprint.travels[axis]).map(sweeps).reduce(|x, y| x + y).map_or(0.0, |sweeps| ROUND + sweeps)
}
