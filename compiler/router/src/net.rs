//! The router's input, which is nets, and its output, which is trees.

use waferc_fabric::routing::{Color, Direction, Directions};

use crate::{Colors, Pe};

/// A stream from one core to some others.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Net {
    /// It must be unique among the nets.
    pub name: String,
    pub source: Pe,
    /// Their order and duplicates do not matter, and the source may be among them.
    pub sinks: Vec<Pe>,
    /// The colours that it may take. A single one pins it.
    pub colors: Colors,
    /// The whole of its tree, in any order, if that is pinned.
    pub pinned: Option<Vec<Stop>>,
    /// Routers that its words pass in this order, before its tree branches. A sink among them takes its words there.
    pub waypoints: Vec<Pe>,
    /// The words that it sends in a cycle, up to 1. Nets are kept off links that cannot carry them all.
    pub rate: Option<f64>,
    /// The most cycles that a word may spend on links, on its way to any sink.
    pub max_cycles: Option<u32>,
}

impl Net {
    /// A net that may take any colour and any tree.
    pub fn new(name: impl Into<String>, source: Pe, sinks: impl IntoIterator<Item = Pe>) -> Self {
        let (name, sinks) = (name.into(), sinks.into_iter().collect());
        Self {
            name,
            source,
            sinks,
            colors: Colors::ALL,
            pinned: None,
            waypoints: Vec::new(),
            rate: None,
            max_cycles: None,
        }
    }
}

/// What one router does with a net's colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stop {
    pub at: Pe,
    pub input: Direction,
    pub outputs: Directions,
}

/// The route of one net.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tree {
    pub color: Color,
    /// The source comes first, and every other router after the one that feeds it.
    pub stops: Vec<Stop>,
    /// The cycles on links to the farthest sink, when no word waits.
    pub cycles: u32,
}

impl Tree {
    /// The routers that it uses. For a net with one sink that is its path, from the source on.
    pub fn routers(&self) -> impl Iterator<Item = Pe> {
        self.stops.iter().map(|stop| stop.at)
    }
}

/// The routes of all nets.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Routing {
    /// A tree for each net, in the order in which the nets were given.
    pub trees: Vec<Tree>,
    /// The links that the nets take when colours are no constraint.
    pub unhindered_hops: u64,
    /// The greatest sum of stated rates on one link. Above 1, those nets slow each other.
    pub peak_load: f64,
    /// How often a net was ripped up for another.
    pub evictions: u64,
    /// The steps that all searches took together.
    pub work: u64,
}

impl Routing {
    /// The links of all trees together.
    pub fn hops(&self) -> u64 {
        self.trees.iter().map(|tree| tree.stops.len() as u64 - 1).sum()
    }

    /// The colours that some net has.
    pub fn colors(&self) -> Colors {
        self.trees.iter().map(|tree| tree.color).collect()
    }
}
