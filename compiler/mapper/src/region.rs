//! Searches for the size and the shape of one region.

use rayon::prelude::*;
use waferc_ir::Diagnostic;
use waferc_partition::Load;

use crate::digits::trimmed;
use crate::trial::{BUDGET, Search, Trial};

/// After this many larger regions that rank no better, the search turns to the shape.
const PATIENCE: usize = 2;
/// The rung below the best gets digits too if it is within this factor without them.
const RIVAL: f64 = 1.5;
/// A region of twice the side that leaves this share of the bytes has brought nothing.
const STUCK: f64 = 0.97;
/// The search starts on the largest region that leaves each PE so many points to compute. It is all but sure to gain from growing there.
const BUSY: f64 = 3e6;
/// The search for a shape ends when its trials have planned so many ops in all, or after so many trials. That holds it to
/// about a second. An op counts once more for each `LONG_SIDES` PEs of width and height, as long lines are slower to plan.
const SHAPING_WORK: usize = 1500;
const MOST_SHAPES: usize = 24;
const LONG_SIDES: usize = 400;

/// No program needs more than so many times the PEs that its arguments fill, unless it has points to compute on them.
const ROOM: f64 = 64.0;

pub type Placeable<'a> = &'a (dyn Fn([usize; 2]) -> bool + Sync);

/// The best trial so far, and the sizes that were offered, each with its trial if it has one. A chosen region has no others.
#[derive(Clone)]
pub struct Ladder {
    pub best: Trial,
    rungs: Vec<([usize; 2], Option<Trial>)>,
}

impl Ladder {
    /// The PEs and the cycles of each trial that fits.
    pub fn figures(&self) -> impl Iterator<Item = [u64; 2]> {
        self.rungs.iter().flat_map(|rung| &rung.1).filter(|it| it.fits).map(|it| [it.pes() as u64, it.cycles])
    }
}

fn best_of(trials: impl IntoIterator<Item = Trial>) -> Trial {
    trials.into_iter().min_by_key(Trial::rank).expect("there is a trial")
}

impl Search<'_> {
    /// Lays the graph out on `region` or, with none, on the best that `placeable` admits. It may not fit.
    pub fn partition(self, region: Option<[usize; 2]>, placeable: Placeable<'_>) -> Result<Trial, Diagnostic> {
        Ok(self.improved(self.survey(region, placeable)?, placeable))
    }

    /// Ranks sizes with one digit an axis, which is quick.
    pub fn survey(self, region: Option<[usize; 2]>, placeable: Placeable<'_>) -> Result<Ladder, Diagnostic> {
        if let Some(size) = region {
            return Ok(Ladder { best: self.on(size)?, rungs: Vec::new() });
        }
        let mut sizes = self.ladder([1, 1], placeable);
        let too_small = sizes.partition_point(|size| ((size[0] * size[1]) as f64) < self.fewest_pes());
        sizes.drain(..too_small.min(sizes.len() - 1));
        let (rung, known) = self.climb(&sizes)?;
        Ok(Ladder { best: known[rung].clone().expect("it is the best"), rungs: sizes.into_iter().zip(known).collect() })
    }

    /// Tries other shapes, and more digits. Those make more PEs useful, so with them the region grows on for as long as that gains.
    pub fn improved(self, Ladder { best: square, rungs }: Ladder, placeable: Placeable<'_>) -> Trial {
        let mut budget = square.budget();
        if rungs.is_empty() {
            return self.with_digits(square, &mut budget);
        }
        let (shaped, effort, mut best) = (self.shaped(&square, placeable), square.effort, None::<Trial>);
        let smaller = rungs.iter().take_while(|rung| rung.0 != square.size).last().and_then(|rung| rung.1.clone());
        for (size, known) in rungs.into_iter().skip_while(|rung| rung.0 != square.size) {
            let is_owed = best.as_ref().map_or(!square.fits, |best| !best.fits);
            let anew = || (is_owed || 2 * effort <= budget).then(|| self.on(trimmed(size)).ok()).flatten();
            let Some(plain) = known.filter(|_| trimmed(size) == size).or_else(anew) else { break };
            budget = budget.saturating_sub(if trimmed(size) == size { 0 } else { plain.effort });
            let trial = self.with_digits(plain, &mut budget);
            if best.as_ref().is_some_and(|best| best.rank() <= trial.rank()) {
                break;
            }
            best = Some(trial);
        }
        // Digits gain most where the sides are powers of two, which those of the largest region are not.
        let is_rival = |it: &Trial| {
            it.fits
                && trimmed(square.size) != square.size
                && it.weighed(it.cycles as f64) < RIVAL * square.weighed(square.cycles as f64)
        };
        let rival =
            smaller.filter(|it| is_rival(it) && 2 * effort <= budget).map(|it| self.with_digits(it, &mut budget));
        let best = best_of([square].into_iter().chain(best).chain(rival));
        shaped.filter(|shaped| shaped.rank() < best.rank()).map_or(best, |shaped| self.with_digits(shaped, &mut budget))
    }

    /// The first of the ever larger regions beyond this one that the graph fits, with one digit an axis.
    pub fn first_fit(self, size: [usize; 2], placeable: Placeable<'_>) -> Option<Trial> {
        let is_larger = |rung: &[usize; 2]| *rung != size && (rung[0] * rung[1]) as f64 >= self.fewest_pes();
        let (rungs, mut bytes) = (self.ladder(size, placeable).into_iter().filter(is_larger), f64::INFINITY);
        let is_nearer = |trial: &Trial| {
            trial.fits || (trial.bytes as f64) < STUCK * std::mem::replace(&mut bytes, trial.bytes as f64)
        };
        rungs.filter_map(|rung| self.on(rung).ok()).take_while(is_nearer).find(|trial| trial.fits)
    }

    /// Tries the rungs of a ladder until some in a row bring nothing. Returns the best that fits or, if none does, the leanest; and
    /// the trial of each that has been tried.
    fn climb(self, sizes: &[[usize; 2]]) -> Result<(usize, Vec<Option<Trial>>), Diagnostic> {
        let work = Load::of(self.graph).work;
        let first = sizes.partition_point(|size| work / (size[0] * size[1]) as f64 >= BUSY).saturating_sub(1);
        let (mut known, mut fault) = (vec![None::<Trial>; sizes.len()], None);
        let best = |known: &[Option<Trial>]| {
            known.iter().enumerate().filter_map(|(at, it)| Some((it.as_ref()?.rank(), at))).min().map(|it| it.1)
        };
        // Two are tried at once, and the second may be for nothing.
        let mut trials =
            sizes[first..].chunks(2).flat_map(|pair| Vec::from_par_iter(pair.par_iter().map(|&size| self.on(size))));
        let mut stalls = 0;
        for at in first..sizes.len() {
            let leader = best(&known).and_then(|best| Some((best, known[best].as_ref()?)));
            // Where trials take long, the ladder ends as soon as four times the PEs do not halve the cycles.
            let is_spent = |best: usize, it: &Trial| {
                let below = best.checked_sub(1).and_then(|below| known[below].as_ref());
                (it.effort > BUDGET / 2 || it.is_long())
                    && (at > best + 1 || below.is_some_and(|below| below.fits && below.cycles < 2 * it.cycles))
            };
            if leader.is_some_and(|(best, it)| {
                it.is_hopeless(self.target)
                    || it.is_crowded(self.target)
                    || it.fits && (at > best + PATIENCE || is_spent(best, it))
            }) || stalls == PATIENCE
            {
                break;
            }
            // A pin may rule a region out.
            let trial = trials.next().expect("there is one for each").map_err(|it| fault = Some(it)).ok();
            // Tiles stop shrinking once the region is larger than the tensors' dimensions.
            if let Some((trial, (_, leader))) = trial.as_ref().zip(leader) {
                let is_stuck = !leader.fits && !trial.fits && trial.bytes as f64 > STUCK * leader.bytes as f64;
                stalls = if is_stuck { stalls + 1 } else { 0 };
            }
            known[at] = trial;
        }
        // A long program on small tensors is fastest on few PEs.
        for at in (0..first).rev() {
            if best(&known).is_some_and(|best| best > at + 1) {
                break;
            }
            known[at] = self.on(sizes[at]).ok();
        }
        best(&known).ok_or_else(|| fault.expect("a ladder has a rung")).map(|best| (best, known))
    }

    /// A better trial on a region that is longer or shorter along one axis, if there is one.
    fn shaped(self, square: &Trial, placeable: Placeable<'_>) -> Option<Trial> {
        let (mut best, mut ops) = (square.clone(), 0);
        self.graph.body.walk(&mut |_| ops += 1);
        let work = ops.max(1) * (1 + (best.size[0] + best.size[1]) / LONG_SIDES);
        let (mut tried, budget) = (
            vec![best.size],
            (SHAPING_WORK / work).min(MOST_SHAPES).min(square.budget().min(BUDGET / 4) / best.effort.max(1)),
        );
        for [more, less] in [[2, 1], [2, 1], [3, 2], [4, 3], [4, 3]] {
            let scaled = |axis: usize, [by, over]: [usize; 2]| {
                let mut size = best.size;
                size[axis] = (size[axis] * by).div_ceil(over).min(self.target.logical[axis] as usize);
                size
            };
            let near = [0, 1].into_iter().flat_map(|axis| [scaled(axis, [less, more]), scaled(axis, [more, less])]);
            let near: Vec<_> = near.filter(|size| !tried.contains(size) && placeable(*size)).collect();
            if !best.fits || tried.len() + near.len() > budget {
                break;
            }
            tried.extend(&near);
            best = best_of(
                [best]
                    .into_iter()
                    .chain(Vec::from_par_iter(near.into_par_iter().filter_map(|size| self.on(size).ok()))),
            );
        }
        Some(best).filter(|best| best.size != square.size)
    }

    /// Regions that can be placed, each side double the last; then the largest square, and the largest region of any shape.
    fn ladder(self, least: [usize; 2], placeable: Placeable<'_>) -> Vec<[usize; 2]> {
        let (target, area) = (self.target, |size: &[usize; 2]| (size[0] * size[1]) as f64);
        let sized = |side: usize| [0, 1].map(|axis| side.max(least[axis]).min(target.logical[axis] as usize));
        let longest = target.logical[0].max(target.logical[1]) as usize;
        let sides = (0..).map(|power| 1 << power).take_while(|&side| side < 2 * longest);
        let mut sizes: Vec<_> = sides.map(sized).take_while(|&size| placeable(size)).collect();
        // Where nothing can be placed, it is for `place` to say why.
        let Some(&last) = sizes.last() else { return vec![least] };
        // Fitting a large region round defects takes a while, and a program with a point for each PE has no use for more.
        if last == sized(longest) || area(&last) > Load::of(self.graph).work.max(ROOM * self.fewest_pes()) {
            sizes.dedup();
            return sizes;
        }
        let widest = |sizes: Vec<[usize; 2]>| sizes[..sizes.partition_point(|&size| placeable(size))].last().copied();
        let side = last[0].max(last[1]);
        let square = widest((side + 1..(2 * side).min(longest + 1)).map(sized).collect()).unwrap_or(last);
        let largest = waferc_place::largest_within(target.logical, self.options.defects(), target);
        let largest = largest.map(|size| size.map(|side| side as usize)).filter(|&size| placeable(size));
        // A pin, or the way to the host, may rule that out where one side can still go on.
        let stretched = |axis: usize| {
            let longer = |side: usize| if axis == 0 { [side, square[1]] } else { [square[0], side] };
            widest((square[axis]..=target.logical[axis] as usize).map(longer).collect())
        };
        let largest = largest.or_else(|| (0..2).filter_map(stretched).max_by_key(|size| size[0] * size[1]));
        sizes.push(square);
        sizes.extend(largest.filter(|size| area(size) > area(&square) && size[0] >= least[0] && size[1] >= least[1]));
        sizes.dedup();
        sizes
    }
}
