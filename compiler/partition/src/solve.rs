//! Picks one choice for each node of a graph, for the least sum of the prices of nodes and edges.
//!
//! That is an integer program, with a variable for each choice and for each pair on an edge. It is too large to hand over
//! as it is, so it is first made small: nodes with at most two neighbours are eliminated exactly, and message passing
//! bounds what is left and ranks its choices. All three steps are bounded by work, and never by the clock.

mod eliminate;
mod ilp;
mod messages;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

/// The price of what cannot be done. It is finite, so that differences of prices are.
pub const IMPOSSIBLE: f64 = 1e13;

/// How layouts are chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Solver {
    /// All together.
    #[default]
    Ilp,
    /// Each op in turn takes what is cheapest for itself.
    Greedy,
    /// As `Ilp`, with seeded noise on every price. Tests reach unusual layouts by it.
    Shaken(u64),
}

#[derive(Clone, Debug, Default)]
pub struct Problem {
    pub prices: Vec<Vec<f64>>,
    /// From a node to a later one: a row for each choice of the first.
    edges: BTreeMap<[usize; 2], Vec<f64>>,
}

/// An edge, as one of its ends sees it.
#[derive(Clone, Copy)]
struct Link<'a> {
    other: usize,
    prices: &'a [f64],
    /// For this end's choice, and for the other's.
    strides: [usize; 2],
}

impl Link<'_> {
    fn price(&self, own: usize, other: usize) -> f64 {
        self.prices[own * self.strides[0] + other * self.strides[1]]
    }
}

impl Problem {
    pub fn new(prices: Vec<Vec<f64>>) -> Self {
        Self { prices, edges: BTreeMap::new() }
    }

    /// Adds a price for each pair of choices of two nodes, which may be the same.
    pub fn join(&mut self, a: usize, b: usize, price: impl Fn(usize, usize) -> f64) {
        if a == b {
            return self.prices[a].iter_mut().enumerate().for_each(|(choice, own)| *own += price(choice, choice));
        }
        let [rows, columns] = [a.min(b), a.max(b)].map(|node| self.prices[node].len());
        let matrix = self.edges.entry([a.min(b), a.max(b)]).or_insert_with(|| vec![0.0; rows * columns]);
        for (row, entries) in matrix.chunks_mut(columns).enumerate() {
            for (column, entry) in entries.iter_mut().enumerate() {
                *entry += if a < b { price(row, column) } else { price(column, row) };
            }
        }
    }

    /// Adds to each choice up to so many cycles.
    pub fn shake(&mut self, seed: u64, most: f64) {
        let mut state = seed;
        for price in self.prices.iter_mut().flatten() {
            state = state.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(1);
            *price += most * (state >> 40) as f64 / f64::from(1 << 24);
        }
    }

    pub fn total(&self, picks: &[usize]) -> f64 {
        let edges = self.edges.iter().map(|(&[a, b], matrix)| matrix[picks[a] * self.prices[b].len() + picks[b]]);
        self.prices.iter().zip(picks).map(|(prices, &pick)| prices[pick]).chain(edges).sum()
    }

    fn links(&self) -> Vec<Vec<Link<'_>>> {
        let mut links = vec![Vec::new(); self.prices.len()];
        for (&[a, b], prices) in &self.edges {
            let columns = self.prices[b].len();
            links[a].push(Link { other: b, prices, strides: [columns, 1] });
            links[b].push(Link { other: a, prices, strides: [1, columns] });
        }
        links
    }

    /// Takes the nodes in order. One that `waits` is settled by its first neighbour. Only `safe` choices are taken,
    /// which must leave every neighbour a possible one.
    pub fn greedy(&self, waits: impl Fn(usize) -> bool, safe: impl Fn(usize, usize) -> bool) -> Vec<usize> {
        let (links, mut picks) = (self.links(), vec![None; self.prices.len()]);
        let serve = |link: &Link, own| {
            lowest(self.prices[link.other].len(), |at| self.prices[link.other][at] + link.price(own, at))
        };
        let (eager, lazy): (Vec<_>, Vec<_>) = (0..picks.len()).partition(|&node| !waits(node));
        for node in eager.into_iter().chain(lazy) {
            let price = |own: usize| {
                let edge = |link: &Link| match picks[link.other] {
                    Some(other) => link.price(own, other),
                    None if waits(link.other) => serve(link, own).1,
                    None => 0.0,
                };
                if safe(node, own) {
                    self.prices[node][own] + links[node].iter().map(edge).sum::<f64>()
                } else {
                    f64::INFINITY
                }
            };
            let own = picks[node].unwrap_or_else(|| lowest(self.prices[node].len(), price).0);
            picks[node] = Some(own);
            for link in links[node].iter().filter(|link| waits(link.other)) {
                picks[link.other].get_or_insert_with(|| serve(link, own).0);
            }
        }
        picks.into_iter().flatten().collect()
    }

    /// Picks that are no dearer than `start`. They are the cheapest there are, if what cannot be eliminated is small.
    pub fn optimise(&self, start: Vec<usize>) -> Vec<usize> {
        let (core, eliminated) = eliminate::eliminate(self.clone());
        let (reduced, found) = messages::tighten(core, &start);
        let mut picks = ilp::improve(&reduced, found);
        eliminated.restore(&mut picks);
        if self.total(&picks) < self.total(&start) { picks } else { start }
    }
}

/// The first of `count` choices with the lowest price, and that price.
fn lowest(count: usize, price: impl Fn(usize) -> f64) -> (usize, f64) {
    (0..count).map(|choice| (choice, price(choice))).min_by(|a, b| a.1.total_cmp(&b.1)).expect("a node has a choice")
}
