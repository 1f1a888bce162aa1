//! Grows a multicast tree, a sink at a time.
//!
//! The nearest sink is joined next, by a path that passes where it helps the remaining sinks most. For two sinks on
//! an empty mesh that gives the shortest tree.

use waferc_fabric::routing::{Color, Direction, Directions};

use crate::demand::{Bounds, Demand};
use crate::occupancy::Occupancy;
use crate::search::{Access, Aim, Branch, Search};
use crate::{Pe, Stop, Tree};

/// Choosing the nearest sink costs sinks times nodes. A net with more sinks takes them by distance from its source.
const FEW_SINKS: usize = 48;
/// A branch may leave from any node that is this many hops farther from its sink than the nearest is.
const START_SLACK: u32 = 6;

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
pub struct Shape {
    pub nodes: Vec<Node>,
}

impl Shape {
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

/// A tree that meets the net's deadline, unless its cost is seen to pass `budget`. Sink number `lead` comes first.
pub fn grow(
    search: &mut Search,
    occupancy: &Occupancy,
    demand: &Demand,
    lead: usize,
    access: Access,
    aim: Aim,
    budget: u64,
) -> Option<Shape> {
    let (mesh, source) = (occupancy.mesh, demand.net.source);
    // With any other aim a branch's cost counts the tree's own delay, and cannot be held against the budget.
    let mut budget = if aim == Aim::Cheap { budget } else { u64::MAX };
    budget = budget.checked_sub(terminal_prices(occupancy, demand, access)?)?;
    let mut nodes = Vec::new();
    search.append(occupancy, &mut nodes, Node::root(source));
    let is_few = demand.sinks.len() <= FEW_SINKS;
    // Each sink that is not yet joined, with the nearest place on the tree. The next is the last.
    let mut waiting: Vec<(Pe, Pe)> = demand.sinks.iter().rev().map(|&sink| (sink, source)).collect();
    waiting[demand.sinks.len() - 1 - lead..].rotate_left(1);
    let mut joined = Bounds::of([], source);
    let mut starts = Vec::new();
    while let Some((sink, nearest)) = waiting.pop() {
        joined = joined.with(sink);
        if search.place(occupancy, &nodes, sink).is_some() {
            continue;
        }
        starts.clear();
        if aim != Aim::Cheap {
            starts.extend(0..nodes.len());
        } else if is_few {
            let reach = mesh.distance(sink, nearest) + START_SLACK * mesh.hop_cycles();
            starts.extend((0..nodes.len()).filter(|&node| mesh.distance(nodes[node].at, sink) <= reach));
        } else {
            surroundings(search, occupancy, &nodes, sink, &mut starts);
        }
        let later = u64::from((demand.span - joined.span(mesh)) * occupancy.cycle);
        let branch = Branch {
            access,
            aim,
            load: demand.load,
            max_cycles: demand.net.max_cycles.unwrap_or(u32::MAX),
            sink,
            junction: if is_few { junction(occupancy, nearest, sink, &waiting) } else { None },
            budget: budget.checked_sub(later)?,
        };
        let first = nodes.len();
        budget -= u64::from(search.extend(occupancy, &mut nodes, &starts, &branch)?);
        if is_few {
            for (sink, nearest) in &mut waiting {
                let places = [*nearest].into_iter().chain(nodes[first..].iter().map(|node| node.at));
                *nearest = places.min_by_key(|&at| mesh.distance(at, *sink)).unwrap_or(source);
            }
            waiting.sort_by_key(|&(sink, nearest)| std::cmp::Reverse(mesh.distance(sink, nearest)));
        }
    }
    Some(Shape { nodes })
}

/// What the holders of the net's own routers ask, if they can be had.
fn terminal_prices(occupancy: &Occupancy, demand: &Demand, access: Access) -> Option<u64> {
    let color = match access {
        Access::Any(_) => return Some(0),
        Access::Evicting(color) | Access::Free(color) => color,
    };
    let mut holders = Vec::new();
    for at in demand.anchors() {
        if occupancy.router(at).barred >> color & 1 == 1 {
            return None;
        }
        holders.extend(occupancy.holder(at, color));
    }
    holders.sort_unstable();
    holders.dedup();
    (holders.is_empty() || access == Access::Evicting(color))
        .then(|| holders.iter().map(|&holder| u64::from(occupancy.prices[holder])).sum())
}

/// The place between `from` and `to` that shortens the way to some waiting sink most.
fn junction(occupancy: &Occupancy, from: Pe, to: Pe, waiting: &[(Pe, Pe)]) -> Option<Pe> {
    let distance = |a, b| occupancy.mesh.distance(a, b);
    let gains = waiting.iter().map(|&(sink, nearest)| {
        let junction = Bounds::of([to], from).clamp(sink);
        (distance(sink, nearest).min(distance(sink, to)).saturating_sub(distance(sink, junction)), junction)
    });
    gains.max().filter(|&(gain, _)| gain > 0).map(|(_, junction)| junction)
}

/// The nodes nearest to a sink, found in rings round it.
fn surroundings(search: &mut Search, occupancy: &Occupancy, nodes: &[Node], [x, y]: Pe, found: &mut Vec<usize>) {
    let mut radius = 0_i32;
    while found.is_empty() {
        radius += 1;
        if 2 * (radius * radius) as usize > nodes.len() {
            return found.extend(0..nodes.len());
        }
        search.work += radius as u64;
        for step in 0..radius {
            let rest = radius - step;
            for [right, down] in [[step, rest], [rest, -step], [-step, -rest], [-rest, step]] {
                let at = [x.wrapping_add_signed(right), y.wrapping_add_signed(down)];
                if occupancy.mesh.contains(at) {
                    found.extend(search.place(occupancy, nodes, at));
                }
            }
        }
    }
}
