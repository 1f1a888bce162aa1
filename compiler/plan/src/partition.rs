//! Chooses a layout for every tensor, and makes the communication between them explicit.
//!
//! Each op, argument and result is a node with some dozens of choices. A choice has a price of its own, and each tensor
//! between two nodes the price of its relayout. Prices are cycles, plus a charge for memory: the caller raises that until
//! the program fits. Computing a tensor on every PE is a choice like any other, so it is weighed against sending it.

mod choices;
mod emit;
mod grains;
mod model;
mod options;
mod pins;
mod relayout;
mod space;
#[cfg(test)]
mod tests;

use waferc_ir::{Diagnostic, Graph, Layout, dist};

use self::model::{Model, Way};
pub use self::options::LONG_LINE;
pub use self::pins::{Pin, Subject, Wish};
use self::relayout::Prices;
use crate::Costs;
use crate::solve::Solver;

/// More cycles than most steps of a small program take.
const NOISE: f64 = 5000.0;

/// The choices of a graph of core ops on one region.
pub struct Partitioner<'a> {
    model: Model<'a>,
    costs: &'a dyn Costs,
}

impl<'a> Partitioner<'a> {
    pub fn new(graph: &'a Graph, costs: &'a dyn Costs, pins: &[Pin]) -> Result<Self, Diagnostic> {
        let mut model = Model::survey(graph, costs);
        pins.iter().try_for_each(|pin| pin.apply(&mut model, costs.size()))?;
        model.shorten(costs.room() as f64);
        Ok(Self { model, costs })
    }

    /// Lays the graph out. `byte_price` is the cycles that a byte on each PE is worth.
    pub fn solve(&self, solver: Solver, byte_price: f64) -> Graph {
        let (nodes, prices) = (&self.model.nodes, Prices::new(self.costs, byte_price));
        let mut problem = self.model.problem(&prices);
        if let Solver::Shaken(seed) = solver {
            problem.shake(seed, NOISE);
        }
        let is_safe = |node: usize, choice: usize| !dist::is_windowed(nodes[node].choices[choice].layout);
        let mut picks = problem.greedy(|node| matches!(nodes[node].choices[0].way, Way::Load), is_safe);
        if solver != Solver::Greedy {
            picks = problem.optimise(picks);
        }
        emit::emit(&self.model, &picks, &prices)
    }
}

/// The layout with each element on one PE that has the smallest tiles, on a region of `size`.
pub fn leanest_layout(shape: &[usize], size: [usize; 2]) -> Layout {
    let layouts = options::layouts(shape, &Vec::from_iter(0..shape.len()), shape.len(), size, &[]);
    let elements = |layout: Layout| layout.tile(shape).iter().map(|&extent| extent as f64).product();
    lowest(layouts.into_iter().map(|layout| (elements(layout), dist::single(layout)))).expect("one owner will do").1
}

/// The first item with the lowest price.
fn lowest<T>(priced: impl IntoIterator<Item = (f64, T)>) -> Option<(f64, T)> {
    priced.into_iter().min_by(|a, b| a.0.total_cmp(&b.0))
}
