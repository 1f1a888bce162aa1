//! Reduction trees over a line, and the generator that fits one to a payload and to the links' latencies.
//!
//! Trees are in pre-order: a node's subtree is the run of nodes that starts with it. A node takes its children
//! nearest first, so terms are always combined in the order of the line, and the operator need not commute.

use std::hash::Hash;

use waferc_fabric::target::Target;

/// Buses nest no deeper than this in a generated tree. Further levels cost a colour each, and gain under 1%.
pub const MOST_LEVELS: usize = 5;
/// A tree with another level of buses must be faster by one part in this many.
const WORTH_A_COLOR: u64 = 200;
/// To go round the loop over a node's children.
const LOOP_CYCLES: u64 = 2;

/// How long the nodes of a tree take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Pace {
    /// From the start of one child's terms to the start of the next's.
    pub absorb: u64,
    /// From the start of the last child's terms to the first sum sent.
    pub lag: u64,
    /// What a word pays to go through a core instead of past it.
    pub detour: u64,
}

impl Pace {
    /// For nodes that combine from the fabric to the fabric, a word a cycle.
    pub fn streamed(words: usize, target: &Target) -> Self {
        let absorb =
            words as u64 + u64::from(target.usual_issue_cycles() + target.core.branch_cycles[1] - 1) + LOOP_CYCLES;
        Self { absorb, lag: 0, detour: u64::from(2 * target.ramp_cycles + 1) }
    }

    /// For nodes that take a child's terms into memory, and have combined them after `cycles`.
    pub fn staged(cycles: u64, target: &Target) -> Self {
        Self { absorb: cycles + LOOP_CYCLES, lag: cycles, ..Self::streamed(0, target) }
    }
}

/// Each node's parent. A root is its own, and there may be several.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Tree {
    parents: Vec<usize>,
}

impl Tree {
    pub fn of(nodes: usize, parent: impl Fn(usize) -> usize) -> Self {
        Self { parents: (0..nodes).map(|node| if node == 0 { 0 } else { parent(node) }).collect() }
    }

    pub fn chain(nodes: usize) -> Self {
        Self::of(nodes, |node| node - 1)
    }

    /// A chain in each group.
    pub fn chains(nodes: usize, group: usize) -> Self {
        Self::of(nodes, |node| if node % group == 0 { node } else { node - 1 })
    }

    pub fn star(nodes: usize) -> Self {
        Self::of(nodes, |_| 0)
    }

    pub fn binary(nodes: usize) -> Self {
        Self::of(nodes, |node| node & (node - 1))
    }

    /// A chain in each group, then a chain of the groups' heads. A short group goes at the far end.
    pub fn two_phase(nodes: usize, group: usize) -> Self {
        Self::of(nodes, |node| if node % group == 0 { node - group } else { node - 1 })
    }

    /// This tree one place further along, as the only child of a new root.
    pub fn below_root(&self) -> Self {
        Self::of(self.nodes() + 1, |node| if node == 1 { 0 } else { self.parents[node - 1] + 1 })
    }

    /// The fastest tree found whose buses nest at most `levels` deep. `distances` are the cycles to each node from
    /// the root.
    pub fn generate(distances: &[u64], pace: Pace, levels: usize) -> Self {
        let mut best = Self::chain(distances.len());
        let mut least = best.cycles(distances, pace);
        for levels in 1..=levels {
            let (mut short, mut enough) = (0, least + pace.lag);
            while short + 1 < enough {
                let deadline = short.midpoint(enough);
                let grown = Self::grown(distances, pace, deadline, levels);
                if grown.nodes() == distances.len() { enough = deadline } else { short = deadline }
            }
            let tree = Self::grown(distances, pace, enough, levels);
            let cycles = tree.cycles(distances, pace);
            if tree.nodes() == distances.len() && cycles + cycles / WORTH_A_COLOR < least {
                (best, least) = (tree, cycles);
            }
        }
        best
    }

    /// The tree over as many nodes as can be reached, whose root has its first sum by `deadline`.
    fn grown(distances: &[u64], pace: Pace, deadline: u64, levels: usize) -> Self {
        let mut tree = Self { parents: vec![0] };
        tree.grow(distances, pace, deadline, levels);
        tree
    }

    /// Gives the newest node its children. Counting back from its deadline, it has a slot for one every
    /// `pace.absorb` cycles; each slot that the next node can make goes to the largest subtree that can.
    fn grow(&mut self, distances: &[u64], pace: Pace, deadline: u64, levels: usize) {
        let (mut node, mut deadline, mut free) = (self.nodes() - 1, deadline, 0);
        while let Some(distance) = distances.get(self.nodes()) {
            let travel = distance - distances[node] + pace.detour;
            let Some(spare) = deadline.checked_sub(pace.lag + travel.max(free)) else { return };
            let later_slots = if levels == 0 { 0 } else { spare / pace.absorb };
            let slot = deadline - pace.lag - later_slots * pace.absorb;
            self.parents.push(node);
            if later_slots == 0 {
                (node, deadline, free) = (self.nodes() - 1, slot - travel, 0);
            } else {
                self.grow(distances, pace, slot - travel, levels - 1);
                free = slot + pace.absorb;
            }
        }
    }

    /// The cycles until the root has combined the terms of as many nodes as there are `distances`.
    pub fn cycles(&self, distances: &[u64], pace: Pace) -> u64 {
        let children = self.children(distances.len());
        // When each node starts on its last child's terms.
        let mut starts: Vec<Option<u64>> = vec![None; children.len()];
        for node in (0..children.len()).rev() {
            for &child in &children[node] {
                let sent = starts[child].map_or(0, |start| start + pace.lag);
                let arrival = sent + distances[child] - distances[node] + pace.detour;
                starts[node] = Some(starts[node].map_or(arrival, |start| arrival.max(start + pace.absorb)));
            }
        }
        starts[0].map_or(0, |start| start + pace.absorb)
    }

    pub fn nodes(&self) -> usize {
        self.parents.len()
    }

    pub fn parents(&self) -> &[usize] {
        &self.parents
    }

    /// The children of each of the first `count` nodes, among those, nearest first.
    pub fn children(&self, count: usize) -> Vec<Vec<usize>> {
        let mut children = vec![Vec::new(); count.min(self.nodes())];
        for (node, &parent) in self.parents.iter().enumerate().take(count).filter(|&(node, &parent)| parent != node) {
            children[parent].push(node);
        }
        children
    }
}
