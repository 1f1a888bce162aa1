//! Finds the nodes that do the same in like surroundings, as those of repeated layers do.
//!
//! Twins are planned once and make one pick. So compile time follows the distinct layers, and their steps share their code,
//! also where no loop can stand for them: in a training step, say.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use waferc_ir::{Op, Port};

use super::{Kind, Model};

/// Nodes are alike if their neighbours are, to this distance. With less, unlike parts of one layer would be tied together, and
/// with more, fewer ops of the first and the last layer would have twins.
const DISTANCE: usize = 3;
/// A program with fewer nodes is planned node by node.
const FEWEST_NODES: usize = 96;

/// For each item, the place of the first that equals it.
fn firsts<T: Hash + Eq>(items: impl Iterator<Item = T>) -> Vec<usize> {
    let mut known = FxHashMap::default();
    items.enumerate().map(|(at, item)| *known.entry(item).or_insert(at)).collect()
}

impl Model<'_> {
    pub fn find_twins(&mut self) {
        if self.nodes.len() < FEWEST_NODES {
            return;
        }
        let (graph, mut readers) = (self.graph, vec![Vec::new(); self.nodes.len()]);
        for (number, node) in self.nodes.iter().enumerate() {
            node.inputs
                .iter()
                .enumerate()
                .filter_map(|(at, input)| Some((at, self.home(input.0)?)))
                .for_each(|(at, home)| readers[home].push((number, at)));
        }
        let own = self.nodes.iter().enumerate().map(|(number, node)| {
            let op = if let Kind::Op(Op { kind, .. }) = node.kind { Some(kind) } else { None };
            let is_plain = |port: &Port| port.shards.is_none() && port.part == waferc_ir::parts::Part::Whole;
            let is_alone = matches!(node.kind, Kind::Fixed | Kind::State(_)) || !self.port(number).is_none_or(is_plain);
            let inputs = Vec::from_iter(node.inputs.iter().map(|input| {
                (
                    &graph[input.0],
                    node.inputs.iter().position(|other| other == input),
                    self.homes[input.0.0 as usize].map(|home| home.1.to_bits()),
                )
            }));
            let results = Vec::from_iter(
                node.op
                    .filter(|_| op.is_some())
                    .map_or(node.value().as_slice(), |op| &op.results)
                    .iter()
                    .map(|&value| &graph[value]),
            );
            (
                std::mem::discriminant(&node.kind),
                op,
                inputs,
                results,
                self.port(number).map(|port| port.weight),
                node.times.to_bits(),
                is_alone.then_some(number),
            )
        });
        let mut twins = firsts(own);
        for _ in 0..DISTANCE {
            let around = self.nodes.iter().zip(&readers).zip(&twins).map(|((node, readers), own)| {
                let mut readers = Vec::from_iter(readers.iter().map(|&(reader, at)| (twins[reader], at)));
                readers.sort_unstable();
                (
                    *own,
                    Vec::from_iter(node.inputs.iter().map(|input| self.home(input.0).map(|home| twins[home]))),
                    readers,
                )
            });
            twins = firsts(around);
        }
        self.twins = twins;
    }
}
