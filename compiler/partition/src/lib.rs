//! Chooses a layout for every tensor, and makes the communication between them explicit.
//!
//! Each op, argument and result is a node with some dozens of choices. A choice has a price of its own, and each tensor
//! between two nodes the price of its reshard. Prices are cycles, plus [rents](Rents) for memory, which the caller raises until
//! the program fits. Computing a tensor on every PE is a choice like any other, so it is weighed against sending it.
//!
//! The partitioner knows a machine only through [`Costs`].

mod beam;
mod choices;
mod costs;
mod digits;
mod emit;
mod far;
mod layouts;
mod model;
mod pins;
mod propagate;
mod rent;
mod rents;
mod reshard;
mod shared;
mod solve;
mod space;
mod stages;
#[cfg(test)]
mod tests;

use std::cell::OnceCell;
use std::rc::Rc;

use waferc_ir::{Diagnostic, Graph, Layout, dist};

pub use self::costs::{Cost, Costs, Reshard};
pub use self::far::with_far_moves_apart;
pub use self::layouts::{LONG_LINE, cheapest_layout, leanest_layout};
pub use self::pins::{Pin, Subject, Wish};
pub use self::rents::{Rents, Usage};
pub use self::shared::with_shared_reads;
pub use self::solve::Solver;
pub use self::stages::{Balance, Cut, Layers, Link, Load, Stages, anonymous, named_after, split};
use crate::beam::Beam;
use crate::choices::{Choice, Chooser, Strategy};
use crate::digits::Tiling;
use crate::model::{Edges, Model};
use crate::rent::Rent;
use crate::reshard::{Prices, Steps};
use crate::solve::{IMPOSSIBLE, Problem};

/// The noise of [`Solver::Shaken`]: more cycles than most steps of a small program take.
const NOISE: f64 = 5000.0;

/// Reshards are found at two flat rents: one for programs with room, and one for those in which a lasting byte is worth more.
const PATH_RENTS: [f64; 2] = [0.01, 50.0];

/// The choices of a graph of core ops on one region.
pub struct Partitioner<'a> {
    model: Model<'a>,
    chooser: Chooser<'a>,
    pins: &'a [Pin],
    /// For each of [`PATH_RENTS`].
    reshards: [(Prices<'a>, OnceCell<Edges>); 2],
    /// Whether the first choices of all the nodes are known to go together.
    has_start: bool,
}

/// A graph that has been laid out.
#[derive(Clone)]
pub struct Solution {
    pub graph: Graph,
    /// The sum of its prices, and that of its steps' cycles.
    pub price: f64,
    pub cycles: f64,
    picks: Vec<Choice>,
    /// For each tensor, the node that it was made for.
    owners: Vec<usize>,
}

impl Solution {
    /// The usage of each node, given that of the step which makes each tensor.
    pub fn by_node(&self, usages: &[Option<Usage>]) -> Vec<Option<Usage>> {
        let mut nodes = vec![None::<Usage>; self.picks.len()];
        for (&node, usage) in self.owners.iter().zip(usages).filter_map(|(node, usage)| Some((node, (*usage)?))) {
            let known = nodes[node].unwrap_or(usage);
            nodes[node] = Some(Usage { time: known.time.max(usage.time), bytes: known.bytes.max(usage.bytes) });
        }
        nodes
    }
}

impl<'a> Partitioner<'a> {
    fn without_choices(graph: &'a Graph, costs: &'a dyn Costs, pins: &'a [Pin]) -> Self {
        let (mut model, steps) = (Model::new(graph), Rc::new(Steps::new(costs)));
        // A pin names one node, which must then be free of its twins.
        if pins.is_empty() {
            model.find_twins();
        }
        let chooser = Chooser::new(graph, costs);
        let reshards = PATH_RENTS.map(|rent| (Prices::new(steps.clone(), rent), OnceCell::new()));
        Self { model, chooser, pins, reshards, has_start: false }
    }

    /// The choices with one digit an axis, and row-major tiles.
    pub fn new(graph: &'a Graph, costs: &'a dyn Costs, pins: &'a [Pin]) -> Result<Self, Diagnostic> {
        let mut this = Self::without_choices(graph, costs, pins);
        this.model.offer_plain_choices(&this.chooser);
        this.pin()?;
        this.model.shorten(costs.room() as f64);
        Ok(this)
    }

    /// Only the picks of earlier solutions of the graph, on a region of the same size. It starts from the first.
    pub fn from(earlier: &[&Solution], graph: &'a Graph, costs: &'a dyn Costs, pins: &'a [Pin]) -> Self {
        let mut this = Self { has_start: true, ..Self::without_choices(graph, costs, pins) };
        for (at, node) in this.model.nodes.iter_mut().enumerate() {
            node.choices =
                layouts::distinct(earlier.iter().map(|solution| &solution.picks[at])).into_iter().cloned().collect();
        }
        this
    }

    /// Adds the best choices that are found at these rents with more digits, or other orders. Their collectives run along whole
    /// lines, or in segments of this size. Each op hands `width` layouts on to the next.
    pub fn widen(&mut self, segment: [usize; 2], width: usize, rents: &Rents) -> Result<(), Diagnostic> {
        let (Self { model, chooser, .. }, prices) = (&*self, &self.reshards(rents).0);
        let (tiling, rents) =
            (Tiling { size: prices.costs.size(), segment }, &rents.by_node(model, prices.costs.room()));
        let mut found = Beam { model, chooser, prices, rents, tiling, width }.search();
        for ends in model.donations().into_iter().map(|ends| ends.map(|end| model.twins[end])) {
            let layouts = layouts::distinct(ends.iter().flat_map(|&end| &found[end]).map(|choice| choice.layout));
            ends.into_iter().for_each(|end| {
                found[end] = layouts.iter().flat_map(|&layout| model.choices_in(end, layout, chooser)).collect()
            });
        }
        for node in 0..found.len() {
            if self.model.port(node).is_none_or(|port| port.shards.is_none()) {
                let (choices, found) = (&mut self.model.nodes[node].choices, &found[self.model.twins[node]]);
                found.iter().for_each(|new| choices.extend((!choices.contains(new)).then(|| new.clone())));
            }
        }
        self.reshards.iter_mut().for_each(|(_, edges)| *edges = OnceCell::new());
        self.pin()
    }

    fn pin(&mut self) -> Result<(), Diagnostic> {
        self.pins.iter().try_for_each(|pin| pin.apply(&mut self.model, &self.chooser))?;
        if self.device_maps().is_empty() {
            let location = self.pins.last().map_or(&self.model.graph.location, |pin| &pin.location);
            let remedy = "split dimension 0 of every argument and result along the same axes";
            return Err(Diagnostic::new(location, "these layouts give the devices different PEs", remedy));
        }
        Ok(())
    }

    /// The maps of devices that all the ports allow. One map serves them all, or the host would move shards for free.
    fn device_maps(&self) -> Vec<Layout> {
        let ports = self.model.device_maps();
        let mut maps = ports.first().map_or(vec![Layout::REPLICATED], |port| layouts::distinct(port.1.clone()));
        maps.retain(|map| ports.iter().all(|port| port.1.contains(map)));
        maps
    }

    /// The work that it has done so far, in about the microseconds of one core. Steps take longer to plan on long lines.
    pub fn effort(&self) -> usize {
        let [[steps, cheap], [_, dear]] = self.reshards.each_ref().map(|it| it.0.effort());
        (steps + cheap + dear) * (4 + self.chooser.costs.size().iter().sum::<usize>() / 300)
    }

    fn reshards(&self, rents: &Rents) -> &(Prices<'a>, OnceCell<Edges>) {
        &self.reshards[usize::from(rents.lasting() > PATH_RENTS[1])]
    }

    fn problem(&self, rents: &Rents) -> (Problem, Vec<Rent>) {
        let ((prices, edges), rents) = (self.reshards(rents), rents.by_node(&self.model, self.chooser.costs.room()));
        (self.model.problem(edges.get_or_init(|| self.model.edges(prices)), &rents), rents)
    }

    /// Lays the graph out. Only pins can make that impossible.
    pub fn solve(&self, solver: Solver, rents: &Rents) -> Result<Solution, Diagnostic> {
        let (Model { nodes, twins, .. }, (mut problem, by_node)) = (&self.model, self.problem(rents));
        if let Solver::Shaken(seed) = solver {
            problem.shake(seed, NOISE);
        }
        let ports = self.model.device_maps();
        let solve = |map: Layout| {
            let mut problem = problem.clone();
            for (node, maps) in &ports {
                let others = problem.prices[*node].iter_mut().zip(maps).filter(|(_, own)| **own != map);
                others.for_each(|(price, _)| *price = 1e3 * IMPOSSIBLE);
            }
            // The general exchange can take a tensor from any of these layouts, and to any.
            let is_safe = |node: usize, choice: usize| {
                let is_safe = |choice: &Choice| dist::can_exchange(choice.layout, choice.layout);
                is_safe(&nodes[node].choices[choice])
                    || !self.pins.is_empty() && !nodes[node].choices.iter().any(is_safe)
            };
            let greedy = || problem.greedy(|node| matches!(nodes[node].choices[0].strategy, Strategy::Load), is_safe);
            let mut picks = if self.has_start { vec![0; nodes.len()] } else { greedy() };
            if solver != Solver::Greedy {
                picks = problem.optimise(picks);
            }
            (problem.total(&picks), picks)
        };
        let (price, picks) = layouts::cheapest(self.device_maps().into_iter().map(solve)).expect("there is a map");
        let picks = Vec::from_iter(twins.iter().map(|&twin| picks[twin]));
        let (prices, edges) = self.reshards(rents);
        let cycles = edges.get().and_then(|edges| self.model.cycles(edges, &picks)).ok_or_else(|| {
            let location = self.pins.last().map_or(&self.model.graph.location, |pin| &pin.location);
            Diagnostic::new(
                location,
                "no steps lead from these layouts to those that their readers need",
                "pin fewer digits",
            )
        })?;
        let (graph, owners) = emit::emit(&self.model, &picks, prices, &by_node);
        let picks = nodes.iter().zip(picks).map(|(node, pick)| node.choices[pick].clone()).collect();
        Ok(Solution { graph, price, cycles, picks, owners })
    }
}
