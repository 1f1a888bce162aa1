//! Moves prices between edges and their ends, which changes no total, until the cheapest choices nearly agree.
//!
//! This is block ascent on the dual of the relaxed program. Afterwards no price is negative, and a total is the most by
//! which those picks can be worse than the best.

use super::{Problem, lowest};

/// Entries of edges to visit, and the most rounds.
const WORK: usize = 30_000_000;
const MOST_ROUNDS: usize = 40;

/// The same problem less a constant, and the best picks met on the way.
pub fn tighten(mut problem: Problem, start: &[usize]) -> (Problem, Vec<usize>) {
    let size: usize = problem.edges.values().map(Vec::len).sum();
    let mut best = start.to_vec();
    for round in 0..(WORK / size.max(1)).clamp(2, MOST_ROUNDS) {
        let Problem { prices, edges } = &mut problem;
        let mut order: Vec<_> = edges.iter_mut().collect();
        if round % 2 == 1 {
            order.reverse();
        }
        for (&ends, matrix) in order {
            let [rows, columns] = prices.get_disjoint_mut(ends).expect("an edge has two ends");
            share(rows, columns, matrix);
        }
        for prices in prices.iter_mut() {
            let least = lowest(prices.len(), |choice| prices[choice]).1;
            prices.iter_mut().for_each(|price| *price -= least);
        }
        let picks = decode(&problem, round % 2 == 1);
        if problem.total(&picks) < problem.total(&best) {
            best = picks;
        }
        if problem.total(&best) < super::ilp::NEGLIGIBLE {
            break;
        }
    }
    (problem, best)
}

/// Pools the prices of an edge and its ends, and gives each end as much as it can have.
fn share(rows: &mut [f64], columns: &mut [f64], matrix: &mut [f64]) {
    let (width, less) = (columns.len(), |a: f64, b: f64| if b < a { b } else { a });
    let mut least = vec![f64::INFINITY; width];
    for (entries, &own) in matrix.chunks_mut(width).zip(&*rows) {
        entries.iter_mut().zip(&*columns).for_each(|(entry, other)| *entry += own + other);
        let half = entries.iter().copied().fold(f64::INFINITY, less) / 2.0;
        least.iter_mut().zip(&*entries).for_each(|(least, entry)| *least = less(*least, entry - half));
    }
    columns.copy_from_slice(&least);
    for (entries, own) in matrix.chunks_mut(width).zip(rows) {
        entries.iter_mut().zip(&least).for_each(|(entry, other)| *entry -= other);
        *own = entries.iter().copied().fold(f64::INFINITY, less);
        entries.iter_mut().for_each(|entry| *entry -= *own);
    }
}

/// Each node in turn answers those before it, and then once more all its neighbours.
fn decode(problem: &Problem, backward: bool) -> Vec<usize> {
    let (links, mut picks) = (problem.links(), vec![None; problem.prices.len()]);
    let mut order = Vec::from_iter((0..picks.len()).chain(0..picks.len()));
    if backward {
        order.reverse();
    }
    for node in order {
        let edges = |own| links[node].iter().filter_map(|link| Some(link.price(own, picks[link.other]?))).sum::<f64>();
        picks[node] = Some(lowest(problem.prices[node].len(), |own| problem.prices[node][own] + edges(own)).0);
    }
    picks.into_iter().flatten().collect()
}
