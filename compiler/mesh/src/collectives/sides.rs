//! A reduction tree whose root lies anywhere on its line is two trees, one on each side of the root.

use waferc_ir::{Axis, ChannelKind, Pattern};

use super::line::Line;
use super::tree::Tree;

/// The part of a tree on one side of its root. Only the first `count` nodes have terms.
#[derive(Clone, Debug)]
pub struct Side {
    pub line: Line,
    pub tree: Tree,
    pub count: usize,
}

impl Side {
    /// The pattern of its buses. A chain has none.
    pub fn bus(&self) -> Option<Pattern> {
        let skips = self.tree.parents().iter().enumerate().any(|(node, parent)| parent + 1 < node);
        skips.then_some(Pattern::new(ChannelKind::Bus, self.line.inward(), self.line.origin))
    }
}

/// The sides of a verified tree that have terms to send, in the order in which its root takes them. If the root lies beyond
/// the terms, the PEs up to it send identities.
pub fn sides(parents: &[usize], count: usize, axis: Axis, size: [usize; 2]) -> Vec<Side> {
    let root = (0..parents.len()).find(|&node| parents[node] == node).expect("a tree has a root");
    let count = count.max(root + 1);
    let side = |(nodes, count, reversed)| {
        let line = Line { origin: root, nodes, reversed, ..Line::whole(axis, size) };
        Side { tree: Tree::of(nodes, |node| parents[line.position(node)].abs_diff(root)), line, count }
    };
    let both = [(parents.len() - root, count - root, false), (root + 1, root + 1, true)];
    both.into_iter().filter(|side| side.1 > 1).map(side).collect()
}

/// Each node's parent, given a tree for any run of positions. The root heads the side after it, and then takes the sum
/// of the side before it.
pub fn rooted(nodes: usize, root: usize, tree: impl Fn(&[usize]) -> Tree) -> Vec<usize> {
    let before = if root > 0 { tree(&Vec::from_iter((0..root).rev())).below_root() } else { Tree::chain(1) };
    let (before, after) = (before.parents().iter().rev(), tree(&Vec::from_iter(root..nodes)));
    before.map(|parent| root - parent).chain(after.parents()[1..].iter().map(|parent| root + parent)).collect()
}

pub fn chain(nodes: usize, root: usize) -> Vec<usize> {
    rooted(nodes, root, |side| Tree::chain(side.len()))
}
