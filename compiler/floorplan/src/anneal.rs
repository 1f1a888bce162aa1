//! Anneals the cuts of a slicing. Each cut leaves both sides room enough, so only a hole can leave a block with no place.

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::cost::Costs;
use crate::slicing::Slicings;
use crate::{Placement, Plan, Rect, Shape};

/// The first and the last temperature, as shares of what an average block's connections cost at the start.
const HEAT: [f64; 2] = [0.25, 0.004];

/// How a run of the line is cut in two.
#[derive(Clone, Copy)]
struct Cut {
    run: [usize; 2],
    cell: Rect,
    at: usize,
    axis: usize,
    flipped: bool,
    /// The share of the spare room that the first side gets.
    share: f64,
}

#[derive(Clone)]
struct State {
    /// In pre-order, so that those inside a run follow its own.
    cuts: Vec<Option<Cut>>,
    placements: Vec<Placement>,
    /// By place in the line.
    cells: Vec<Rect>,
    homeless: Vec<bool>,
}

pub struct Annealer<'a> {
    pub costs: &'a Costs<'a>,
    pub order: &'a [usize],
    pub offers: &'a [Vec<Shape>],
    pub slicings: &'a Slicings,
    /// The ends of the rows to start from, if any.
    pub rows: &'a [usize],
}

impl Annealer<'_> {
    /// `placements` has those of the pinned blocks. The line must fit.
    pub fn run(&self, placements: Vec<Placement>, moves: usize, seed: u64) -> Option<Plan> {
        let (count, [width, height], rng) =
            (self.order.len(), self.costs.problem.size, &mut ChaCha8Rng::seed_from_u64(seed));
        let mut state = State {
            cuts: vec![None; count.max(1) - 1],
            placements,
            cells: vec![[0; 4]; count],
            homeless: vec![false; count],
        };
        state.cuts.iter_mut().zip(self.cuts_of_rows()).for_each(|(cut, start)| *cut = Some(start));
        if count > 0 {
            self.relay(&mut state, 0, [0, count], [0, 0, width, height], rng);
        }
        let cost =
            |state: &State| (state.homeless.iter().filter(|&&it| it).count(), self.costs.total(&state.placements));
        let slowest = state.placements.iter().map(|placement| placement.shape.time).fold(0.0, f64::max);
        let mut current = cost(&state);
        let (scale, mut best) = (
            (current.1 - self.costs.problem.time_weight * slowest) / count as f64,
            (current, state.placements.clone()),
        );
        let mut trial = state.clone();
        for step in 0..if count > 1 { moves } else { 0 } {
            trial.cuts.clone_from(&state.cuts);
            trial.placements.clone_from(&state.placements);
            trial.cells.clone_from(&state.cells);
            trial.homeless.clone_from(&state.homeless);
            let node = rng.random_range(0..count - 1);
            let Cut { run, cell, .. } = state.cuts[node].expect("every run has been cut");
            self.change(&mut trial.cuts[node..][..run[1] - run[0] - 1], rng);
            self.relay(&mut trial, node, run, cell, rng);
            let (next, heat) = (cost(&trial), scale * HEAT[0] * (HEAT[1] / HEAT[0]).powf(step as f64 / moves as f64));
            // While a block has no place, any change that leaves no more so is a step of the search for one.
            if next.0 < current.0
                || next.0 == current.0 && (next.0 > 0 || next.1 - current.1 <= -heat * rng.random::<f64>().ln())
            {
                std::mem::swap(&mut state, &mut trial);
                current = next;
                if current < best.0 {
                    best = (current, state.placements.clone());
                }
            }
        }
        (best.0.0 == 0).then_some(Plan { placements: best.1, cost: best.0.1 })
    }

    /// Each row is cut from the rest, and then in halves. Every other one runs backward.
    fn cuts_of_rows(&self) -> Vec<Cut> {
        let cut = |run, at, axis, flipped| Cut { run, cell: [0; 4], at, axis, flipped, share: 0.5 };
        let (mut cuts, mut start, count) = (Vec::new(), 0, self.order.len());
        for (row, &end) in self.rows.iter().enumerate() {
            cuts.extend((end < count).then(|| cut([start, count], end, 1, false)));
            let mut runs = vec![[std::mem::replace(&mut start, end), end]];
            while let Some(run @ [first, last]) = runs.pop() {
                if last > first + 1 {
                    cuts.push(cut(run, first.midpoint(last), 0, row % 2 == 1));
                    runs.extend([[first, first.midpoint(last)], [first.midpoint(last), last]]);
                }
            }
        }
        cuts
    }

    /// Changes the first of some cuts, which the others lie inside.
    fn change(&self, cuts: &mut [Option<Cut>], rng: &mut ChaCha8Rng) {
        let (kind, axis) = (rng.random_range(0..8), rng.random_range(0..2));
        match (kind, cuts[0].as_mut()) {
            (0, Some(cut)) => cut.flipped ^= true,
            (1, Some(cut)) => cut.share = share(rng),
            (2, Some(cut)) => cut.share = (cut.share + rng.random_range(-0.1..0.1)).clamp(0.0, 1.0),
            (3 | 4, _) => cuts.iter_mut().flatten().filter(|cut| cut.axis == axis).for_each(|cut| cut.flipped ^= true),
            (5, _) => cuts.fill(None),
            _ => cuts[0] = None,
        }
    }

    fn relay(&self, state: &mut State, node: usize, run: [usize; 2], cell: Rect, rng: &mut ChaCha8Rng) {
        let old: Vec<_> = state.cuts[node..][..run[1] - run[0] - 1].iter().flatten().copied().collect();
        self.slice(state, &old, node, (run, cell), rng);
        // The cells' own centres stand in for the blocks that have yet to settle.
        for place in run[0]..run[1] {
            let [x, y, width, height] = state.cells[place];
            let own = &mut state.placements[self.order[place]];
            *own = Placement { fit: None, sheet: 0, at: [x, y], shape: Shape { size: [width, height], ..own.shape } };
        }
        // Its neighbours in the line may be able to follow.
        for place in (run[0]..run[1]).chain(run[0].checked_sub(1)).chain((run[1] < self.order.len()).then_some(run[1]))
        {
            let block = self.order[place];
            let found = self.costs.settle(block, state.cells[place], &self.offers[block], &state.placements);
            state.homeless[place] = found.is_none();
            state.placements[block] = found.unwrap_or(state.placements[block]);
        }
    }

    /// Cuts a run as it was cut before if that still fits, and otherwise at random.
    fn slice(
        &self,
        state: &mut State,
        old: &[Cut],
        node: usize,
        (run, cell): ([usize; 2], Rect),
        rng: &mut ChaCha8Rng,
    ) {
        let [start, end] = run;
        if end == start + 1 {
            return state.cells[start] = cell;
        }
        let least = |at: usize, axis: usize| {
            [[start, at], [at, end]].map(|part| self.slicings.extent(axis, part, cell[3 - axis]))
        };
        let fits = |&(at, axis): &(usize, usize)| least(at, axis).iter().sum::<u32>() <= cell[2 + axis];
        let known = old.iter().find(|cut| cut.run == run && fits(&(cut.at, cut.axis)));
        let cut = known.map_or_else(
            || {
                let ways: Vec<_> = (start + 1..end).flat_map(|at| [(at, 0), (at, 1)]).filter(fits).collect();
                let &(at, axis) = ways.choose(rng).expect("the table says that the run fits");
                Cut { run, cell, at, axis, flipped: rng.random(), share: share(rng) }
            },
            |&cut| Cut { cell, ..cut },
        );
        let (Cut { at, axis, .. }, [first, second]) = (cut, least(cut.at, cut.axis));
        let (whole, mut cells) = (cell[2 + axis], [cell; 2]);
        let mut extent = first + (f64::from(whole - first - second) * cut.share) as u32;
        // A cut is drawn to the edge of a hole nearby.
        let edges = self
            .costs
            .holes
            .iter()
            .filter(|&&hole| crate::overlap(hole, cell))
            .flat_map(|hole| [hole[axis], hole[axis] + hole[axis + 2]]);
        let extents = edges.filter_map(|edge| {
            if cut.flipped { (cell[axis] + whole).checked_sub(edge) } else { edge.checked_sub(cell[axis]) }
        });
        let near =
            extents.filter(|edge| (first..=whole - second).contains(edge) && edge.abs_diff(extent) <= whole / 16);
        extent = near.min_by_key(|edge| edge.abs_diff(extent)).unwrap_or(extent);
        (cells[0][2 + axis], cells[1][2 + axis]) = (extent, whole - extent);
        cells[usize::from(!cut.flipped)][axis] += cells[usize::from(cut.flipped)][2 + axis];
        state.cuts[node] = Some(cut);
        self.slice(state, old, node + 1, ([start, at], cells[0]), rng);
        self.slice(state, old, node + at - start, ([at, end], cells[1]), rng);
    }
}

/// Blocks lie closest if one side is packed tight.
fn share(rng: &mut ChaCha8Rng) -> f64 {
    rng.random_range(-1.0..2.0_f64).clamp(0.0, 1.0)
}
