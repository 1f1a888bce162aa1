//! Puts blocks in a line in which connected ones lie close.

use rand::Rng;
use rand_chacha::ChaCha8Rng;

use crate::Problem;

/// The pairs of places that the search may compare.
const WORK: usize = 20_000_000;

/// Each connection's weight times the root of its span: a run of the line fills an area.
fn length(problem: &Problem, order: &[usize]) -> f64 {
    let mut places = vec![None; problem.blocks.len()];
    order.iter().enumerate().for_each(|(place, &block)| places[block] = Some(place));
    let span = |[a, b]: [usize; 2]| Some((places[a]?.abs_diff(places[b]?) as f64).sqrt());
    problem.connections.iter().filter_map(|connection| Some(connection.weight * span(connection.ends)?)).sum()
}

/// Follows the connections from their sources, and then keeps each change that shortens the line. Pinned blocks stay out.
pub fn line(problem: &Problem, rng: &mut ChaCha8Rng) -> Vec<usize> {
    let mut inputs = vec![0; problem.blocks.len()];
    problem.connections.iter().for_each(|connection| inputs[connection.ends[1]] += 1);
    let (mut order, mut ready) =
        (Vec::new(), Vec::from_iter((0..inputs.len()).rev().filter(|&block| inputs[block] == 0)));
    while let Some(block) = ready.pop().or_else(|| (0..inputs.len()).find(|block| !order.contains(block))) {
        order.push(block);
        for [_, next] in problem.connections.iter().map(|connection| connection.ends).filter(|ends| ends[0] == block) {
            inputs[next] -= 1;
            ready.extend((inputs[next] == 0 && !order.contains(&next)).then_some(next));
        }
    }
    order.retain(|&block| problem.blocks[block].pin.is_none());
    let (mut least, count) = (length(problem, &order), order.len());
    for _ in 0..(4 * count * count).min(WORK / (count + problem.connections.len()).max(1)) {
        let changed = perturbed(&order, count, rng);
        if length(problem, &changed) < least {
            (least, order) = (length(problem, &changed), changed);
        }
    }
    order
}

/// The line with a run of at most `reach` blocks reversed or rotated.
pub fn perturbed(order: &[usize], reach: usize, rng: &mut ChaCha8Rng) -> Vec<usize> {
    let (mut changed, span) = (order.to_vec(), rng.random_range(1..=reach.min(order.len())));
    let run = &mut changed[rng.random_range(0..=order.len() - span)..][..span];
    if rng.random() {
        run.reverse()
    } else {
        run.rotate_left(rng.random_range(0..span))
    }
    changed
}
