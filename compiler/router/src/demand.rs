//! Checks the nets against the mesh, and sorts them into the order in which they are routed.
//!
//! The order of the nets, and of each net's sinks, depends only on their contents. So the result cannot depend on the
//! order in which they were given.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use waferc_fabric::routing::Direction;

use crate::route_tree::{Node, RouteTree};
use crate::{Congestion, Contested, Error, Mesh, Net, Pe, Stop};

/// The load of a link that carries a word in every cycle.
pub const FULL_LINK: u16 = 1024;
/// The load of a net that has no rate. It spreads such nets over the links, and all 32 colours together just fill one.
pub const LIGHT_LOAD: u16 = FULL_LINK / 32;

pub struct Demand<'a> {
    pub net: &'a Net,
    /// The net's index in the caller's list.
    pub given: usize,
    /// The sinks without duplicates, sorted by their distance from the source.
    pub sinks: Vec<Pe>,
    /// If it has waypoints: those, and the sinks that are not among them.
    pub stations: BTreeSet<Pe>,
    pub colors: u32,
    pub load: u16,
    pub pinned: Option<RouteTree>,
    /// The half-perimeter of the terminals' bounding box, in cycles. No tree is shorter.
    pub span: u32,
}

impl Demand<'_> {
    /// The routers that the net uses whatever the search chooses: its terminals and waypoints, or all of a pinned route.
    pub fn fixed_routers(&self) -> impl Iterator<Item = Pe> {
        let source = self.net.source;
        let sinks = self.sinks.iter().filter(|_| self.stations.is_empty());
        let terminals =
            [source].into_iter().chain(sinks.chain(&self.stations).copied().filter(move |&at| at != source));
        let pinned = self.pinned.iter().flat_map(|tree| &tree.nodes).map(|node| node.at);
        pinned.chain(terminals.filter(|_| self.pinned.is_none()))
    }

    pub fn fault(&self, cause: impl Into<String>, remedy: &'static str) -> Error {
        fault(self.net, cause, remedy)
    }
}

fn fault(net: &Net, cause: impl Into<String>, remedy: &'static str) -> Error {
    Error::Net { net: net.name.clone(), cause: cause.into(), remedy }
}

/// The hardest nets come first: those with the least freedom, then the busiest, then the longest.
pub fn gather<'a>(mesh: &Mesh, nets: &'a [Net]) -> Result<Vec<Demand<'a>>, Error> {
    let mut by_name: Vec<_> = nets.iter().enumerate().collect();
    by_name.sort_by_key(|(_, net)| &net.name);
    if let Some(pair) = by_name.windows(2).find(|pair| pair[0].1.name == pair[1].1.name) {
        return Err(fault(pair[0].1, "is listed twice", "give each net a name of its own"));
    }
    let mut demands = by_name.into_iter().map(|(given, net)| check(mesh, net, given)).collect::<Result<Vec<_>, _>>()?;
    check_capacity(mesh, &demands)?;
    demands.sort_by_key(|demand| {
        let freedom = (demand.pinned.is_none(), demand.colors.count_ones(), demand.net.max_cycles.is_none());
        (freedom, Reverse((demand.load, demand.span)), demand.net.source)
    });
    Ok(demands)
}

fn check<'a>(mesh: &Mesh, net: &'a Net, given: usize) -> Result<Demand<'a>, Error> {
    if net.sinks.is_empty() {
        return Err(fault(net, "has no sinks", "give it at least one, or leave it out"));
    }
    let mut sinks = net.sinks.clone();
    sinks.sort_unstable();
    sinks.dedup();
    check_place(mesh, net, "its source", net.source)?;
    sinks.iter().try_for_each(|&sink| check_place(mesh, net, "a sink", sink))?;
    sinks.sort_by_key(|&sink| mesh.distance(net.source, sink));
    let load = match net.rate {
        None => LIGHT_LOAD,
        Some(rate) if (0.0..=1.0).contains(&rate) => (rate * f64::from(FULL_LINK)) as u16,
        Some(rate) => return Err(fault(net, format!("has a rate of {rate}"), "give words per cycle, from 0 to 1")),
    };
    let pinned = net.pinned.as_ref().map(|stops| trace_pinned(mesh, net, stops)).transpose()?;
    let stations = stations(mesh, net)?;
    let span = BoundingBox::of(sinks.iter().chain(&net.waypoints).copied(), net.source).span(mesh);
    let mut demand = Demand { net, given, sinks, stations, colors: net.colors.0 & mesh.palette(), load, pinned, span };
    if demand.colors == 0 {
        let cause = format!("may take none of the mesh's colours, which are 0 to {}", mesh.colors() - 1);
        return Err(fault(net, cause, "pin it to one of those, or leave its colour free"));
    }
    let mut colors = demand.colors;
    for at @ [x, y] in demand.fixed_routers() {
        colors &= !mesh.reserved()[mesh.index(at)];
        if colors == 0 {
            let cause = format!("has no colour left at ({x}, {y}): all that it may take are reserved");
            return Err(fault(net, cause, "move the net, allow it another colour, or reserve fewer"));
        }
    }
    demand.colors = colors;
    Ok(demand)
}

/// Checks a net's waypoints. If it has any, returns them with its sinks.
fn stations(mesh: &Mesh, net: &Net) -> Result<BTreeSet<Pe>, Error> {
    let Some(last @ [x, y]) = net.waypoints.last() else { return Ok(BTreeSet::new()) };
    if net.pinned.is_some() {
        return Err(fault(net, "has both a pinned route and waypoints", "keep one of the two"));
    }
    let mut passed = BTreeSet::from([net.source]);
    for &at @ [x, y] in &net.waypoints {
        check_place(mesh, net, "a waypoint", at)?;
        if !passed.insert(at) {
            let remedy = "a route meets no router twice, that of its source included: take this waypoint out";
            return Err(fault(net, format!("comes back to ({x}, {y}) for a waypoint"), remedy));
        }
    }
    if !net.sinks.iter().any(|sink| sink == last || !passed.contains(sink)) {
        let cause = format!("has no sink at or beyond its last waypoint, ({x}, {y})");
        return Err(fault(net, cause, "take that waypoint out, or add a sink"));
    }
    passed.extend(&net.sinks);
    Ok(passed)
}

fn check_place(mesh: &Mesh, net: &Net, what: &str, at @ [x, y]: Pe) -> Result<(), Error> {
    let [width, height] = mesh.size();
    if !mesh.contains(at) {
        let cause = format!("has {what} at ({x}, {y}), which is off the {width}x{height} mesh");
        return Err(fault(net, cause, "coordinates count from 0: correct them, or the mesh's size"));
    }
    if !mesh.is_live(at) {
        return Err(fault(net, format!("has {what} at ({x}, {y}), which is in a hole"), "move it to a live PE"));
    }
    Ok(())
}

/// Checks a pinned route by tracing it from the source, and returns its tree.
fn trace_pinned(mesh: &Mesh, net: &Net, stops: &[Stop]) -> Result<RouteTree, Error> {
    let broken = |what: &str, [x, y]: Pe| {
        let remedy = "a pinned route is one tree from the source's ramp to the ramps of all sinks: correct or unpin it";
        fault(net, format!("has a pinned route that {what} ({x}, {y})"), remedy)
    };
    let mut unvisited = BTreeMap::new();
    for stop in stops {
        if unvisited.insert(stop.at, stop).is_some() {
            return Err(broken("has two entries for", stop.at));
        }
    }
    let mut unreached: BTreeMap<Pe, bool> = net.sinks.iter().map(|&sink| (sink, true)).collect();
    let mut nodes = vec![Node::root(net.source)];
    let mut next = 0;
    while let Some(&node) = nodes.get(next) {
        let input = node.heading.opposite();
        let stop = unvisited.remove(&node.at).filter(|stop| stop.input == input);
        let stop = stop.ok_or_else(|| broken(&format!("does not take its {input} input at"), node.at))?;
        if stop.outputs.iter().next().is_none() {
            return Err(broken("has no output at", node.at));
        }
        for heading in stop.outputs.iter() {
            if heading == Direction::Ramp {
                unreached.remove(&node.at).ok_or_else(|| broken("delivers where it has no sink, at", node.at))?;
                continue;
            }
            let (at, cycles) =
                mesh.wire(node.at, heading).ok_or_else(|| broken(&format!("finds no wire {heading} of"), node.at))?;
            nodes.push(Node { at, parent: next as u32, heading, delay: node.delay + cycles });
        }
        next += 1;
    }
    if let Some((&sink, _)) = unreached.first_key_value() {
        return Err(broken("misses the sink at", sink));
    }
    if let Some((&at, _)) = unvisited.first_key_value() {
        return Err(broken("never comes to its entry for", at));
    }
    Ok(RouteTree { nodes })
}

/// Fails if more nets must use some router than it has colours, because no rerouting can help then.
fn check_capacity(mesh: &Mesh, demands: &[Demand]) -> Result<(), Error> {
    let mut wants: Vec<_> =
        demands.iter().enumerate().flat_map(|(net, demand)| demand.fixed_routers().map(move |at| (at, net))).collect();
    wants.sort_unstable();
    let names = |wants: &[(Pe, usize)]| wants.iter().map(|&(_, net)| demands[net].net.name.clone()).collect();
    let mut routers = Vec::new();
    for wants in wants.chunk_by(|a, b| a.0 == b.0) {
        let at = wants[0].0;
        let colors = (mesh.palette() & !mesh.reserved()[mesh.index(at)]).count_ones();
        if let Some((holders, waiting @ [_, ..])) = wants.split_at_checked(colors as usize) {
            routers.push(Contested { at, colors, holders: names(holders), waiting: names(waiting) });
        }
    }
    if routers.is_empty() {
        return Ok(());
    }
    routers.sort_by_key(|router| Reverse(router.waiting.len()));
    let mut unrouted: Vec<_> = routers.iter().flat_map(|router| router.waiting.clone()).collect();
    unrouted.sort();
    unrouted.dedup();
    Err(Error::Congested(Congestion { unrouted, routers, is_proven: true }))
}

/// The bounding box of some PEs.
#[derive(Clone, Copy)]
pub struct BoundingBox([Pe; 2]);

impl BoundingBox {
    pub fn of(others: impl IntoIterator<Item = Pe>, first: Pe) -> Self {
        others.into_iter().fold(Self([first; 2]), Self::with)
    }

    pub fn with(self, [x, y]: Pe) -> Self {
        let [[left, top], [right, bottom]] = self.0;
        Self([[left.min(x), top.min(y)], [right.max(x), bottom.max(y)]])
    }

    /// The place in the box that is nearest to a PE.
    pub fn clamp(self, [x, y]: Pe) -> Pe {
        let [[left, top], [right, bottom]] = self.0;
        [x.clamp(left, right), y.clamp(top, bottom)]
    }

    pub fn span(self, mesh: &Mesh) -> u32 {
        mesh.distance(self.0[0], self.0[1])
    }
}
