//! Takes out each node with at most two neighbours: its best answer to every pair of their choices becomes an edge.

use std::collections::BTreeSet;

use super::{Problem, lowest};

/// The nodes that are gone, in order.
pub struct Eliminated(Vec<Gone>);

struct Gone {
    node: usize,
    prices: Vec<f64>,
    /// Each neighbour, with a row of prices for each of its choices.
    edges: Vec<(usize, Vec<f64>)>,
}

/// Returns a problem in which those nodes have no edge and no price.
pub fn eliminate(mut problem: Problem) -> (Problem, Eliminated) {
    let mut neighbours = vec![BTreeSet::new(); problem.prices.len()];
    for &[a, b] in problem.edges.keys() {
        neighbours[a].insert(b);
        neighbours[b].insert(a);
    }
    // Leaves go first, as they are the cheapest.
    let mut waiting: BTreeSet<_> = neighbours.iter().map(BTreeSet::len).zip(0..).collect();
    let mut gone = Vec::new();
    while let Some((0..=2, node)) = waiting.pop_first() {
        let count = problem.prices[node].len();
        let prices = std::mem::replace(&mut problem.prices[node], vec![0.0; count]);
        let take = |other: usize| {
            let matrix = problem.edges.remove(&[node.min(other), node.max(other)]).expect("they are neighbours");
            let rows = matrix.len() / count;
            let turned = |at: usize| matrix[at % count * rows + at / count];
            (other, if other < node { matrix } else { (0..rows * count).map(turned).collect() })
        };
        let edges: Vec<(usize, Vec<f64>)> = std::mem::take(&mut neighbours[node]).into_iter().map(take).collect();
        let least = |a: &[f64], b: &[f64]| {
            a.iter().zip(b).fold(f64::INFINITY, |least, (a, b)| if a + b < least { a + b } else { least })
        };
        match &edges[..] {
            [(a, rows)] => problem.join(*a, *a, |choice, _| least(&rows[choice * count..][..count], &prices)),
            [(a, first), (b, second)] => {
                let first: Vec<_> = first.iter().zip(prices.iter().cycle()).map(|(edge, own)| edge + own).collect();
                problem.join(*a, *b, |i, j| least(&first[i * count..][..count], &second[j * count..][..count]));
            }
            _ => {}
        }
        for &(other, _) in &edges {
            waiting.remove(&(neighbours[other].len(), other));
            neighbours[other].remove(&node);
            neighbours[other].extend(edges.iter().map(|edge| edge.0).filter(|&third| third != other));
            waiting.insert((neighbours[other].len(), other));
        }
        gone.push(Gone { node, prices, edges });
    }
    (problem, Eliminated(gone))
}

impl Eliminated {
    /// Gives each node that is gone its best answer to the others' picks.
    pub fn restore(self, picks: &mut [usize]) {
        for Gone { node, prices, edges } in self.0.into_iter().rev() {
            let edge =
                |own: usize| edges.iter().map(|(other, rows)| rows[picks[*other] * prices.len() + own]).sum::<f64>();
            picks[node] = lowest(prices.len(), |own| prices[own] + edge(own)).0;
        }
    }
}
