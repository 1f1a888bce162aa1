//! Anneals the order of the blocks in rows, and the rows' ends and heights.
//!
//! A slicing keeps its line, which was ordered before any block had a size. Where connections skip ahead, as those round a residual
//! block do, it pays to know the widths. A row may be too long on the way, at a price.
//!
//! Taller blocks are narrower, and so lie closer. Where one row does not hold them all, the first blocks may still lead in at the
//! sheet's full height, with the rows to their east.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::cost::Costs;
use crate::rows::Line;
use crate::{Placement, Plan, Shape, order, overlap};

/// The first and the last temperature, as shares of what an average block's connections cost at the start.
const HEAT: [f64; 2] = [0.5, 0.01];
/// A step by which the rows are too long or too high costs as much as so many steps of an average connection.
const OVERFLOW: f64 = 12.0;
/// Most changes of the order stay within so many blocks, and most changes of a height within so many PEs.
const NEAR: usize = 6;
const NUDGE: u32 = 24;
/// So many lengths of the lead are tried for a start, from each end of the line.
const LEADS: usize = 6;

#[derive(Clone)]
struct State {
    order: Vec<usize>,
    /// Where each row ends in the order, and the most that it may be high. The first is the lead, and may be empty.
    ends: Vec<usize>,
    heights: Vec<u32>,
}

struct Layout<'a> {
    costs: &'a Costs<'a>,
    /// For each block and height, its narrowest shape within that.
    narrowest: Vec<Vec<Option<Shape>>>,
    placements: Vec<Placement>,
}

impl Layout<'_> {
    /// Each row starts where the one before has ended, as far as the sheet allows. Returns by how much they overflow it.
    fn lay(&mut self, State { order, ends, heights }: &State) -> Option<u32> {
        let ([width, height], [mut left, mut turn, mut top, mut overflow]) = (self.costs.problem.size, [0; 4]);
        for (row, (&end, &most)) in ends.iter().zip(heights).enumerate() {
            let blocks = &order[if row == 0 { 0 } else { ends[row - 1] }..end];
            let (mut length, mut tallest) = (0, 0);
            for &block in blocks {
                let shape = self.narrowest[block][most as usize]?;
                (self.placements[block].shape, length, tallest) =
                    (shape, length + shape.size[0], tallest.max(shape.size[1]));
            }
            let (is_eastward, room) = (row == 0 || row % 2 == 1, if row == 0 { height } else { tallest });
            let mut x =
                if is_eastward { turn.min(width.saturating_sub(length)).max(left) } else { turn.max(left + length) };
            for &block in blocks {
                let Placement { at, shape: Shape { size, .. }, .. } = &mut self.placements[block];
                let next = if is_eastward { x + size[0] } else { x - size[0] };
                (*at, x) = ([x.min(next), top + (room - size[1]) / 2], next);
            }
            (turn, overflow) = (x.min(width), overflow + (left + length).saturating_sub(width));
            if row == 0 { left = length } else { top += tallest }
        }
        Some(overflow + top.saturating_sub(height))
    }

    /// So many blocks as the lead, and the rest in the fewest rows beside them.
    fn start(&self, order: &[usize], lead: usize, offers: &[Vec<Shape>]) -> Option<State> {
        let [width, height] = self.costs.problem.size;
        let taken: Option<u32> =
            order[..lead].iter().map(|&it| Some(self.narrowest[it][height as usize]?.size[0])).sum();
        let size = [width.checked_sub(taken?)?, height];
        let rows = Line { size, order: &order[lead..], offers, holes: &[], ground: None }.in_rows()?;
        let starts = [0].into_iter().chain(rows.ends.iter().copied());
        let tallest =
            |(start, &end): (usize, &usize)| rows.placements[start..end].iter().map(|it| it.shape.size[1]).max();
        let heights = [Some(height)].into_iter().chain(starts.zip(&rows.ends).map(tallest)).collect::<Option<_>>()?;
        Some(State {
            order: order.to_vec(),
            ends: [&[0], &rows.ends[..]].concat().iter().map(|end| lead + end).collect(),
            heights,
        })
    }

    fn traffic(&self) -> f64 {
        let twice =
            |block: usize, axis: usize| 2 * self.placements[block].at[axis] + self.placements[block].shape.size[axis];
        let apart = |[a, b]: [usize; 2]| twice(a, 0).abs_diff(twice(b, 0)) + twice(a, 1).abs_diff(twice(b, 1));
        self.costs.problem.connections.iter().map(|it| it.weight * f64::from(apart(it.ends))).sum::<f64>() / 2.0
    }
}

/// The best plan in rows that is found from this order, if any fits. `placements` has those of the pinned blocks.
pub fn reordered_rows(
    costs: &Costs,
    order: &[usize],
    offers: &[Vec<Shape>],
    placements: Vec<Placement>,
    moves: usize,
) -> Option<Plan> {
    let (problem, rng) = (costs.problem, &mut ChaCha8Rng::seed_from_u64(moves as u64));
    let by_height = |shapes: &Vec<Shape>| {
        (0..=problem.size[1]).map(|most| shapes.get(shapes.partition_point(|it| it.size[1] > most)).copied()).collect()
    };
    let mut layout = Layout { costs, narrowest: offers.iter().map(by_height).collect(), placements };
    let plain = layout.start(order, 0, offers)?;
    let (reversed, leads) = (Vec::from_iter(order.iter().rev().copied()), if plain.ends.len() > 2 { LEADS } else { 0 });
    let lengths = (1..=leads).map(|step| order.len() * step / (LEADS + 2));
    let led = lengths.flat_map(|lead| [order, &reversed].map(|order| layout.start(order, lead, offers))).flatten();
    let starts = Vec::from_iter([plain].into_iter().chain(led));
    let weight = problem.connections.iter().map(|it| it.weight).sum::<f64>() / problem.connections.len().max(1) as f64;
    let mut price =
        |state: &State| layout.lay(state).map(|over| (layout.traffic() + OVERFLOW * weight * f64::from(over), over));
    let starts = starts.into_iter().filter_map(|state| Some((price(&state)?, state)));
    let ((mut current, over), mut state) = starts.min_by(|a, b| a.0.0.total_cmp(&b.0.0))?;
    let (scale, mut best) = (current / order.len() as f64, (over == 0).then(|| (current, state.clone())));
    for step in 0..if order.len() > 1 { moves } else { 0 } {
        let trial = changed(&state, problem.size[1], rng);
        let Some((next, over)) = price(&trial) else { continue };
        let heat = scale * HEAT[0] * (HEAT[1] / HEAT[0]).powf(step as f64 / moves as f64);
        if next - current <= -heat * rng.random::<f64>().ln() {
            (state, current) = (trial, next);
            if over == 0 && best.as_ref().is_none_or(|best| current < best.0) {
                best = Some((current, state.clone()));
            }
        }
    }
    layout.lay(&best?.1)?;
    let is_clear = |&block: &usize| !costs.holes.iter().any(|&hole| overlap(hole, layout.placements[block].rect()));
    order.iter().all(is_clear).then(|| Plan { cost: costs.total(&layout.placements), placements: layout.placements })
}

fn changed(state: &State, tallest: u32, rng: &mut ChaCha8Rng) -> State {
    let (mut new, count) = (state.clone(), state.ends.len());
    let (row, kind) = (rng.random_range(0..count), rng.random_range(0..16));
    if kind < 2 {
        let (nudge, other) = (rng.random_range(1..=NUDGE), rng.random_range(0..count));
        if kind == 0 || other != row {
            new.heights[row] = (new.heights[row] + nudge).min(tallest);
        }
        if kind == 1 || other != row {
            new.heights[other] = new.heights[other].saturating_sub(nudge);
        }
    } else {
        new.order = order::perturbed(&state.order, if kind == 2 { state.order.len() } else { NEAR }, rng);
    }
    if kind % 8 == 1 && row + 1 < count {
        let moved = (new.ends[row] + rng.random_range(0..3)).saturating_sub(1);
        new.ends[row] = moved.clamp(if row == 0 { 0 } else { new.ends[row - 1] }, new.ends[row + 1]);
    }
    new
}
