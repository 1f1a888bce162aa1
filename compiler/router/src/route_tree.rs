//! The tree of routers that carries a net, before it has a colour.

use waferc_fabric::routing::{Color, Direction, Directions};

use crate::{Pe, Stop, Tree};

#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub at: Pe,
    pub parent: u32,
    /// The port by which words leave the parent.
    pub heading: Direction,
    /// The cycles from the source.
    pub delay: u32,
}

impl Node {
    pub fn root(at: Pe) -> Self {
        Self { at, parent: 0, heading: Direction::Ramp, delay: 0 }
    }
}

/// A tree without a colour. Parents come before their children, and every leaf is a sink.
#[derive(Clone, Debug, Default)]
pub struct RouteTree {
    pub nodes: Vec<Node>,
}

impl RouteTree {
    pub fn links(&self) -> impl Iterator<Item = (&Node, &Node)> {
        self.nodes.iter().skip(1).map(|node| (&self.nodes[node.parent as usize], node))
    }

    /// The latencies of all links together.
    pub fn length(&self) -> u64 {
        self.links().map(|(from, to)| u64::from(to.delay - from.delay)).sum()
    }

    pub fn cycles(&self) -> u32 {
        self.nodes.iter().map(|node| node.delay).max().unwrap_or(0)
    }

    pub fn to_tree(&self, color: u8, sinks: &[Pe]) -> Tree {
        let mut sinks = sinks.to_vec();
        sinks.sort_unstable();
        let stop = |node: &Node| {
            let outputs: Directions = sinks.binary_search(&node.at).ok().map(|_| Direction::Ramp).into_iter().collect();
            Stop { at: node.at, input: node.heading.opposite(), outputs }
        };
        let mut stops: Vec<_> = self.nodes.iter().map(stop).collect();
        for (_, node) in self.links() {
            stops[node.parent as usize].outputs.0 |= 1 << node.heading as u8;
        }
        Tree { color: Color(color), stops, cycles: self.cycles() }
    }
}
