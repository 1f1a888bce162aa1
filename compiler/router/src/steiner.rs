//! Grows an approximate Steiner tree for a net, one sink at a time.
//!
//! The nearest sink is joined next, by a path that passes where it helps the remaining sinks most. For two sinks on
//! an empty mesh that gives the shortest tree. A net with waypoints first grows a trunk through them, and branches from its end.

use crate::Pe;
use crate::demand::{BoundingBox, Demand};
use crate::occupancy::Occupancy;
use crate::route_tree::{Node, RouteTree};
use crate::search::{Access, Branch, Objective, Search};

/// Choosing the nearest sink costs sinks times nodes. A net with more sinks takes them by distance from its source.
const FEW_SINKS: usize = 48;
/// A branch may leave from any node that is this many hops farther from its sink than the nearest is.
const START_SLACK: u32 = 6;

/// Returns a tree that meets the net's deadline, unless its cost passes `budget`. It joins `first_sink` first.
pub fn grow(
    search: &mut Search,
    occupancy: &Occupancy,
    demand: &Demand,
    first_sink: usize,
    access: Access,
    objective: Objective,
    budget: u64,
) -> Option<RouteTree> {
    // The shortest way to one waypoint may wall in the next, and then a way that leaves room is tried.
    let manners = if demand.net.waypoints.is_empty() { &[false][..] } else { &[false, true] };
    manners.iter().find_map(|&keeps_clear| {
        grow_once(search, occupancy, demand, (first_sink, keeps_clear), access, objective, budget)
    })
}

fn grow_once(
    search: &mut Search,
    occupancy: &Occupancy,
    demand: &Demand,
    (first_sink, keeps_clear): (usize, bool),
    access: Access,
    objective: Objective,
    budget: u64,
) -> Option<RouteTree> {
    let (mesh, source) = (occupancy.mesh, demand.net.source);
    // With any other objective a branch's cost counts the tree's own delay, and cannot be held against the budget.
    let mut budget = if objective == Objective::Cost { budget } else { u64::MAX };
    budget = budget.checked_sub(terminal_prices(occupancy, demand, access)?)?;
    let mut nodes = Vec::new();
    search.append(occupancy, &mut nodes, Node::root(source));
    let (max_cycles, load) = (demand.net.max_cycles.unwrap_or(u32::MAX), demand.load);
    let mut joined = BoundingBox::of([], source);
    for &sink in &demand.net.waypoints {
        let (trunk, avoided) = (nodes.len() - 1, Some(&demand.stations));
        let branch = Branch {
            trunk,
            avoided,
            keeps_clear,
            access,
            objective,
            load,
            max_cycles,
            sink,
            steiner_point: None,
            budget,
        };
        budget -= u64::from(search.extend(occupancy, &mut nodes, &[trunk], &branch)?);
        joined = joined.with(sink);
    }
    let (trunk, is_few) = (nodes.len() - 1, demand.sinks.len() <= FEW_SINKS);
    let source = nodes[trunk].at;
    // Each sink that is not yet joined, with the nearest place on the tree. The next is the last.
    let mut waiting: Vec<(Pe, Pe)> = demand.sinks.iter().rev().map(|&sink| (sink, source)).collect();
    waiting[demand.sinks.len() - 1 - first_sink..].rotate_left(1);
    let mut starts = Vec::new();
    while let Some((sink, nearest)) = waiting.pop() {
        joined = joined.with(sink);
        if search.place(occupancy, &nodes, sink).is_some() {
            continue;
        }
        starts.clear();
        if objective != Objective::Cost || trunk > 0 {
            starts.extend(trunk..nodes.len());
        } else if is_few {
            let reach = mesh.distance(sink, nearest) + START_SLACK * mesh.hop_cycles();
            starts.extend((0..nodes.len()).filter(|&node| mesh.distance(nodes[node].at, sink) <= reach));
        } else {
            nearest_nodes(search, occupancy, &nodes, sink, &mut starts);
        }
        let later = u64::from((demand.span - joined.span(mesh)) * occupancy.cycle);
        let branch = Branch {
            trunk,
            avoided: None,
            keeps_clear: false,
            access,
            objective,
            load,
            max_cycles,
            sink,
            steiner_point: if is_few { steiner_point(occupancy, nearest, sink, &waiting) } else { None },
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
    Some(RouteTree { nodes })
}

/// The price of evicting the holders of the net's fixed routers, if `access` allows that.
fn terminal_prices(occupancy: &Occupancy, demand: &Demand, access: Access) -> Option<u64> {
    let color = match access {
        Access::Any(_) => return Some(0),
        Access::Evicting(color) | Access::Free(color) => color,
    };
    let mut holders = Vec::new();
    for at in demand.fixed_routers() {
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

/// The Steiner point between `from` and `to` that most shortens the way to some waiting sink.
fn steiner_point(occupancy: &Occupancy, from: Pe, to: Pe, waiting: &[(Pe, Pe)]) -> Option<Pe> {
    let distance = |a, b| occupancy.mesh.distance(a, b);
    let gains = waiting.iter().map(|&(sink, nearest)| {
        let steiner_point = BoundingBox::of([to], from).clamp(sink);
        (distance(sink, nearest).min(distance(sink, to)).saturating_sub(distance(sink, steiner_point)), steiner_point)
    });
    gains.max().filter(|&(gain, _)| gain > 0).map(|(_, steiner_point)| steiner_point)
}

/// Finds the tree's nearest nodes to a sink, by searching rings of growing radius round it.
fn nearest_nodes(search: &mut Search, occupancy: &Occupancy, nodes: &[Node], [x, y]: Pe, found: &mut Vec<usize>) {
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
