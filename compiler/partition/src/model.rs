//! A graph as nodes with choices, and the problem of picking among them.

mod problem;
mod survey;
mod twins;

use std::ops::Range;

use waferc_ir::dist::{self, Placed};
use waferc_ir::{Graph, Layout, Op, Port, Value};

pub use self::problem::Edges;
use crate::choices::{Choice, Chooser, Strategy};
use crate::costs::{Cost, RESIDENT_FACTOR};
use crate::rent::Rent;
use crate::reshard::{Fit, Need};
use crate::solve::IMPOSSIBLE;

/// An op keeps its cheapest choices, up to so many. An edge's table grows with the square of this.
const MOST_CHOICES: usize = 72;
/// If all of those take more than one part in `LEAN` of the room, up to `MOST_LEAN` leaner ones are kept too, so that a high
/// price of memory has something to choose.
const LEAN: f64 = 16.0;
const MOST_LEAN: usize = 12;
/// A constant of so few bytes is given to every PE: the code to multicast it would take more.
const SMALL_CONSTANT: f64 = 64.0;

#[derive(Clone, Copy)]
pub enum Kind<'a> {
    /// An argument or, with no port, a constant.
    Load(Value, Option<&'a Port>),
    Result(Value, &'a Port),
    Op(&'a Op),
    /// One result of a loop or a branch.
    State(Value),
    /// It has one choice: a predicate, say, or a port of a hand-written kernel.
    Fixed,
}

pub struct Node<'a> {
    pub kind: Kind<'a>,
    /// The op that it stands for, or is a part of.
    pub op: Option<&'a Op>,
    /// Each with how often it is read.
    pub inputs: Vec<(Value, f64)>,
    pub times: f64,
    pub choices: Vec<Choice>,
}

impl Node<'_> {
    /// The tensor whose layout it chooses, or the first of them.
    pub fn value(&self) -> Option<Value> {
        match self.kind {
            Kind::Load(value, _) | Kind::Result(value, _) | Kind::State(value) => Some(value),
            Kind::Op(op) => Some(op.results[0]),
            Kind::Fixed => None,
        }
    }

    pub fn price(&self, choice: &Choice, rent: &Rent) -> f64 {
        let memory = rent.after(rent) * choice.kept + rent.overflow(choice.peak);
        (rent.price(choice.cost, self.times) + memory).min(IMPOSSIBLE / 1e3)
    }
}

pub struct Model<'a> {
    pub graph: &'a Graph,
    pub nodes: Vec<Node<'a>>,
    /// By value: the node that gives it, and how often it is made. A splat has none, as each reader makes its own.
    pub homes: Vec<Option<(usize, f64)>>,
    /// The node of each result of the graph.
    pub results: Vec<usize>,
    /// The nodes of each loop.
    pub loops: Vec<Range<usize>>,
    /// For each node, the first that does the same in like surroundings. They have the same choices, and make the same pick.
    pub twins: Vec<usize>,
}

impl<'a> Model<'a> {
    pub fn home(&self, value: Value) -> Option<usize> {
        self.homes[value.0 as usize].map(|home| home.0)
    }

    /// A node's choices in which its tensor has this layout, or the nearest that it may have.
    pub fn choices_in(&self, node: usize, layout: Layout, chooser: &Chooser<'_>) -> Vec<Choice> {
        let Node { kind, inputs, .. } = &self.nodes[node];
        let held = |value: Value, layout: Layout| Placed::new(&self.graph[value], layout).bytes();
        let choice = match *kind {
            Kind::Op(op) => return chooser.choices_in(op, layout),
            _ if dist::is_windowed(layout) => return Vec::new(),
            Kind::Load(value, port) => {
                let layout = match port {
                    Some(port) if !port.weight || port.shards.is_some() => dist::single(layout),
                    None if Placed::from(&self.graph[value]).bytes() <= SMALL_CONSTANT => Layout::REPLICATED,
                    _ => layout,
                };
                let peak = held(value, layout);
                let (cost, kept) = match port.is_none_or(|port| port.weight || port.donated.is_some()) {
                    true => (Cost { lasting: peak, ..Cost::default() }, 0.0),
                    false => (Cost { bytes: RESIDENT_FACTOR * peak, ..Cost::default() }, peak),
                };
                Choice { strategy: Strategy::Load, cost, kept, peak, ..Choice::passive(layout, Vec::new()) }
            }
            Kind::Result(..) => {
                Choice::passive(dist::single(layout), vec![Need::new(dist::single(layout), Fit::Exact)])
            }
            Kind::State(value) => {
                // Counters and flags are wanted everywhere.
                let layout = if self.graph[value].elements() == 1 { Layout::REPLICATED } else { layout };
                let bytes = held(value, layout);
                Choice {
                    cost: Cost { bytes, ..Cost::default() },
                    kept: bytes,
                    peak: bytes,
                    ..Choice::passive(layout, vec![Need::new(layout, Fit::Covering); inputs.len()])
                }
            }
            Kind::Fixed => return Vec::new(),
        };
        Vec::from_iter(Some(choice).filter(|choice| self.port(node).is_none_or(|port| port.admits(choice.layout))))
    }

    pub fn port(&self, node: usize) -> Option<&'a Port> {
        match self.nodes[node].kind {
            Kind::Load(_, port) => port,
            Kind::Result(_, port) => Some(port),
            _ => None,
        }
    }

    /// The nodes of the ports that span devices, each with the map of devices that each of its choices has.
    pub fn device_maps(&self) -> Vec<(usize, Vec<Layout>)> {
        let maps = |node: usize| {
            let count = self.port(node)?.shards.as_ref()?.devices();
            Some((node, Vec::from_iter(self.nodes[node].choices.iter().map(|choice| choice.layout.devices(count)))))
        };
        (0..self.nodes.len()).filter_map(maps).collect()
    }

    /// The nodes of each donated argument and of its result.
    pub fn donations(&self) -> Vec<[usize; 2]> {
        let nodes =
            |(param, result): (Value, usize)| [self.home(param).expect("an argument has a node"), self.results[result]];
        self.graph.donations().into_iter().map(nodes).collect()
    }

    /// Drops the choices that cannot fit, and the dearest of too many. Those that split nothing serve the most readers.
    pub fn shorten(&mut self, room: f64) {
        // All the ports that span devices must keep a map in common.
        let spanning = Vec::from_iter(self.device_maps().into_iter().map(|(node, _)| node));
        for (_, Node { choices, .. }) in self.nodes.iter_mut().enumerate().filter(|(node, _)| !spanning.contains(node))
        {
            let is_safe = |choice: &Choice| !dist::is_windowed(choice.layout);
            let is_possible = |choice: &Choice| choice.peak <= 2.0 * room && choice.cost.cycles < IMPOSSIBLE;
            if choices.iter().any(|choice| is_possible(choice) && is_safe(choice)) {
                choices.retain(is_possible);
            }
            if choices.len() > MOST_CHOICES && choices[0].strategy != Strategy::Load {
                let is_whole = |layout| layout == Layout::REPLICATED || layout == dist::single(Layout::REPLICATED);
                let price = |choice: &Choice| {
                    if is_whole(choice.layout) { 0.0 } else { choice.cost.cycles + choice.peak / 4.0 }
                };
                choices.sort_by(|a, b| price(a).total_cmp(&price(b)));
                let mut dear = choices.split_off(MOST_CHOICES.max(1 + choices.iter().position(is_safe).unwrap_or(0)));
                let leanest = choices.iter().map(|choice| choice.peak).fold(f64::INFINITY, f64::min);
                dear.retain(|choice| choice.peak < leanest && leanest > room / LEAN);
                dear.sort_by(|a, b| a.peak.total_cmp(&b.peak));
                choices.extend(dear.into_iter().take(MOST_LEAN));
            }
        }
    }
}
