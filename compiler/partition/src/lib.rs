//! Chooses a layout for every tensor, and makes the communication between them explicit.
//!
//! Each op, argument and result is a node with some dozens of choices. A choice has a price of its own, and each tensor
//! between two nodes the price of its reshard. Prices are cycles, plus a charge for memory: the caller raises that until
//! the program fits. Computing a tensor on every PE is a choice like any other, so it is weighed against sending it.

//! The partitioner knows a machine only through [`Costs`].

mod choices;
mod costs;
mod emit;
mod layouts;
mod model;
mod pins;
mod propagate;
mod reshard;
mod solve;
mod space;
mod stages;
#[cfg(test)]
mod tests;

use waferc_ir::{Diagnostic, Graph, Layout, dist};

pub use self::costs::{Cost, Costs, Reshard};
pub use self::layouts::{LONG_LINE, leanest_layout};
pub use self::pins::{Pin, Subject, Wish};
pub use self::solve::Solver;
pub use self::stages::{Balance, Layers, Link, Load, Stages, anonymous, named_after, split};
use crate::choices::Strategy;
use crate::model::Model;
use crate::reshard::Prices;
use crate::solve::IMPOSSIBLE;

/// The noise of [`Solver::Shaken`]: more cycles than most steps of a small program take.
const NOISE: f64 = 5000.0;

/// The choices of a graph of core ops on one region.
pub struct Partitioner<'a> {
    model: Model<'a>,
    costs: &'a dyn Costs,
    /// The maps of devices that all the ports allow. One map serves them all, or the host would move shards for free.
    device_maps: Vec<Layout>,
}

impl<'a> Partitioner<'a> {
    pub fn new(graph: &'a Graph, costs: &'a dyn Costs, pins: &[Pin]) -> Result<Self, Diagnostic> {
        let mut model = Model::survey(graph, costs);
        pins.iter().try_for_each(|pin| pin.apply(&mut model, costs.size()))?;
        model.shorten(costs.room() as f64);
        let ports = model.device_maps();
        let mut device_maps = ports.first().map_or(vec![Layout::REPLICATED], |port| layouts::distinct(port.1.clone()));
        device_maps.retain(|map| ports.iter().all(|port| port.1.contains(map)));
        if device_maps.is_empty() {
            let location = pins.last().map_or(&graph.location, |pin| &pin.location);
            let remedy = "split dimension 0 of every argument and result along the same axes";
            return Err(Diagnostic::new(location, "these layouts give the devices different PEs", remedy));
        }
        Ok(Self { model, costs, device_maps })
    }

    /// Lays the graph out. `byte_price` is the cycles that a byte on each PE is worth.
    pub fn solve(&self, solver: Solver, byte_price: f64) -> Graph {
        let (nodes, prices) = (&self.model.nodes, Prices::new(self.costs, byte_price));
        let mut problem = self.model.problem(&prices);
        if let Solver::Shaken(seed) = solver {
            problem.shake(seed, NOISE);
        }
        let ports = self.model.device_maps();
        let solve = |map: &Layout| {
            let mut problem = problem.clone();
            for (node, maps) in &ports {
                problem.prices[*node]
                    .iter_mut()
                    .zip(maps)
                    .filter(|(_, own)| *own != map)
                    .for_each(|(price, _)| *price = 1e3 * IMPOSSIBLE);
            }
            let is_safe = |node: usize, choice: usize| !dist::is_windowed(nodes[node].choices[choice].layout);
            let mut picks = problem.greedy(|node| matches!(nodes[node].choices[0].strategy, Strategy::Load), is_safe);
            if solver != Solver::Greedy {
                picks = problem.optimise(picks);
            }
            (problem.total(&picks), picks)
        };
        let (_, picks) = layouts::cheapest(self.device_maps.iter().map(solve)).expect("there is a map");
        emit::emit(&self.model, &picks, &prices)
    }
}
