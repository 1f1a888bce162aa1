//! Searches for the limit on time, and for the order, whose slicing is cheapest.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use crate::anneal::Annealer;
use crate::cost::Costs;
use crate::reorder::reordered_rows;
use crate::rows::{Line, Rows};
use crate::slicing::{Slicings, offers};
use crate::{Ground, Placement, Plan, Problem, Rect, Shape, Sheet, order, overlap};

/// Limits closer than this ratio count as one.
const PRECISION: f64 = 1.0005;
/// The limits that get a short trial, and the trials that are then repeated at length.
const MOST_LIMITS: usize = 14;
const FINALISTS: usize = 8;
/// Rows are reordered at so many limits, within each of these factors of the best plan's in turn. All of them together may make
/// so many times the moves of the slicings, as each move takes a fraction of the time.
const NEAR_LIMITS: usize = 16;
const SPREADS: [f64; 2] = [1.12, 1.02];
const ROW_MOVES: usize = 4;
/// A move of annealing takes about as long as so many entries of a table.
const ENTRIES_A_MOVE: usize = 20_000;

#[derive(Clone)]
struct Candidate {
    order: Vec<usize>,
    limit: f64,
    /// Whether it starts as rows.
    in_rows: bool,
}

/// There is no plan if none is found; where holes crowd the blocks, one may yet exist.
pub fn floorplan(problem: &Problem) -> Option<Plan> {
    let (holes, placements) = pins(problem)?;
    let costs = Costs::new(problem, holes);
    if problem.effort == 0 { in_rows(&costs, placements) } else { annealed(&costs, placements) }
}

/// The blocks in rows, under the least limit on time at which they fit. `placements` has those of the pinned blocks.
fn in_rows(costs: &Costs, mut placements: Vec<Placement>) -> Option<Plan> {
    let Problem { blocks, size, .. } = costs.problem;
    let even =
        Ground { sheets: vec![Sheet { size: *size, capacity: 0 }], room: Box::new(|site| Some(site.taken_evenly())) };
    let order = &Vec::from_iter((0..blocks.len()).filter(|&block| blocks[block].pin.is_none()));
    let mut limits = Vec::from_iter(blocks.iter().flat_map(|it| (it.shapes)(f64::INFINITY)).map(|shape| shape.time));
    limits.sort_by(f64::total_cmp);
    limits.dedup();
    let (ground, mut best) = (Some(costs.problem.ground.as_ref().unwrap_or(&even)), None);
    let _ = limits.partition_point(|&limit| {
        let offers = &offers(costs.problem, limit);
        let rows = Line { size: *size, order, offers, holes: &costs.holes, ground }.in_rows();
        rows.map(|rows| best = Some(rows)).is_none()
    });
    order.iter().zip(best?.placements).for_each(|(&block, placement)| placements[block] = placement);
    Some(Plan { cost: costs.total(&placements), placements })
}

fn annealed(costs: &Costs, placements: Vec<Placement>) -> Option<Plan> {
    let (problem, line) = (costs.problem, order::line(costs.problem, &mut ChaCha8Rng::seed_from_u64(0)));
    let times = line.iter().flat_map(|&block| (problem.blocks[block].shapes)(f64::INFINITY)).map(|shape| shape.time);
    let slowest = times.fold(0.0, f64::max);
    let trial = |candidate @ Candidate { order, limit, in_rows }: &Candidate, moves: usize, seed: usize| {
        let offers = &offers(problem, *limit);
        let slicings = &Slicings::new(problem.size, order, offers);
        let rows = &if *in_rows { candidate.rows(problem, offers)?.ends } else { Vec::new() };
        Annealer { costs, order, offers, slicings, rows }.run(placements.clone(), moves, seed as u64)
    };
    let try_all = |candidates: Vec<Candidate>| -> Vec<_> {
        let moves = problem.effort / (9 * MOST_LIMITS);
        candidates.into_par_iter().filter_map(|candidate| Some((trial(&candidate, moves, 0)?, candidate))).collect()
    };
    let explore = |in_rows: bool| {
        let start = tightest(problem, Candidate { order: line.clone(), limit: slowest, in_rows })?;
        let mut plans = try_all(reordered(problem, &start));
        // Slower blocks are smaller, and so lie closer. No limit can win whose time alone costs more than a known plan.
        let known = plans.iter().map(|it| it.0.cost).fold(f64::INFINITY, f64::min);
        let span = ((known / problem.time_weight).min(slowest) / start.limit).max(1.0);
        let limit = |rung: usize| start.limit * PRECISION * span.powf((rung as f64 / MOST_LIMITS as f64).powi(2));
        plans
            .extend(try_all((1..=MOST_LIMITS).map(|rung| Candidate { limit: limit(rung), ..start.clone() }).collect()));
        Some(plans)
    };
    let mut plans: Vec<_> = [false, true].into_par_iter().filter_map(explore).flatten().collect();
    plans.sort_by(|a, b| a.0.cost.total_cmp(&b.0.cost));

    let finalists: Vec<_> = plans.iter().take(FINALISTS / 2).cycle().take(FINALISTS).enumerate().collect();
    let moves = 2 * problem.effort / (3 * FINALISTS);
    let polished: Vec<_> =
        finalists.into_par_iter().filter_map(|(seed, (_, candidate))| trial(candidate, moves, seed + 1)).collect();
    let cheapest = |plans: &mut dyn Iterator<Item = Plan>| plans.min_by(|a, b| a.cost.total_cmp(&b.cost));
    let best = cheapest(&mut plans.into_iter().map(|it| it.0).chain(polished))?;

    SPREADS.into_iter().try_fold(best, |best, spread| {
        let time = best.placements.iter().map(|placement| placement.shape.time).fold(0.0, f64::max);
        let in_rows = |rung: usize| {
            let limit = time * spread.powf(2.0 * rung as f64 / NEAR_LIMITS as f64 - 1.0);
            let moves = ROW_MOVES * problem.effort / (SPREADS.len() * NEAR_LIMITS) + rung;
            reordered_rows(costs, &line, &offers(problem, limit), placements.clone(), moves)
        };
        let rivals: Vec<_> = (0..NEAR_LIMITS).into_par_iter().filter_map(in_rows).collect();
        cheapest(&mut [best].into_iter().chain(rivals))
    })
}

/// The holes with the pinned blocks among them, and a first placement for every block.
fn pins(problem: &Problem) -> Option<(Vec<Rect>, Vec<Placement>)> {
    let (mut holes, mut placements) = (problem.holes.clone(), Vec::new());
    for block in &problem.blocks {
        let Some(at) = block.pin else {
            placements.push(Placement {
                fit: None,
                sheet: 0,
                at: [0; 2],
                shape: Shape { size: [1; 2], time: 0.0, tag: 0 },
            });
            continue;
        };
        let is_clear = |it: &Placement| {
            (0..2).all(|axis| at[axis].saturating_add(it.shape.size[axis]) <= problem.size[axis])
                && !holes.iter().any(|&hole| overlap(hole, it.rect()))
        };
        let choices =
            (block.shapes)(f64::INFINITY).into_iter().map(|shape| Placement { fit: None, sheet: 0, at, shape });
        placements.push(choices.filter(is_clear).min_by(|a, b| a.shape.time.total_cmp(&b.shape.time))?);
        holes.push(placements[placements.len() - 1].rect());
    }
    Some((holes, placements))
}

impl Candidate {
    /// Holes aside.
    fn rows(&self, problem: &Problem, offers: &[Vec<Shape>]) -> Option<Rows> {
        Line { size: problem.size, order: &self.order, offers, holes: &[], ground: None }.in_rows()
    }

    /// By how much it is too large, with these shapes.
    fn excess(&self, problem: &Problem, offers: &[Vec<Shape>]) -> u32 {
        match self.in_rows {
            true => self.rows(problem, offers).map_or(u32::MAX, |rows| rows.excess(problem.size)),
            false => Slicings::new(problem.size, &self.order, offers).excess(problem.size),
        }
    }
}

/// The same at the least limit at which it fits, if it does at its own.
fn tightest(problem: &Problem, loose: Candidate) -> Option<Candidate> {
    let fits = |limit| loose.excess(problem, &offers(problem, limit)) == 0;
    let (mut low, mut high) = (loose.limit * 1e-12, Some(loose.limit).filter(|&limit| fits(limit))?);
    while high > low * PRECISION {
        let middle = (low * high).sqrt();
        if fits(middle) { high = middle } else { low = middle }
    }
    Some(Candidate { limit: high, ..loose })
}

/// A candidate, and changes to its order that fit under lower limits.
fn reordered(problem: &Problem, start: &Candidate) -> Vec<Candidate> {
    let (count, rng) = (start.order.len(), &mut ChaCha8Rng::seed_from_u64(0));
    let entries = (count.pow(3) / 3 + 16 * count.pow(2)) * problem.size[0].max(problem.size[1]) as usize;
    let (mut found, mut current, mut shapes, mut over) = (Vec::new(), start.clone(), Vec::new(), 0);
    for _ in 0..=(problem.effort * ENTRIES_A_MOVE / (4 * entries).max(1)).min(8 * count.pow(2)) {
        if over == 0 {
            found.push(current.clone());
            current.limit /= PRECISION.powi(10);
            shapes = offers(problem, current.limit);
            over = current.excess(problem, &shapes);
        } else if current.order.iter().any(|&block| shapes[block].is_empty()) {
            break;
        } else {
            let changed = Candidate { order: order::perturbed(&current.order, 5, rng), ..current.clone() };
            let now = changed.excess(problem, &shapes);
            if now < over {
                (current, over) = (changed, now);
            }
        }
    }
    let skipped = found.len().div_ceil(MOST_LIMITS / 2);
    found.into_iter().rev().step_by(skipped).collect()
}
