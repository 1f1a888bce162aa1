//! Says why a negotiation failed, in terms of nets and routers.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::Negotiation;
use crate::route_tree::Node;
use crate::search::{Access, Branch, Objective};
use crate::{Colors, Congestion, Contested, Error, Pe};

/// The most routers that a report lists.
const MAX_ROUTERS: usize = 100;

impl Negotiation<'_> {
    /// Explains why a net has no tree even on an empty mesh. It returns nothing if the work ran out first.
    pub(super) fn explain(&mut self, net: usize) -> Option<Error> {
        let demand = &self.demands[net];
        let max_cycles = demand.net.max_cycles.unwrap_or(u32::MAX);
        if let Some(tree) = &demand.pinned {
            let cause = format!("has a pinned route of {} cycles, over its limit of {max_cycles}", tree.cycles());
            return Some(demand.fault(cause, "raise `max_cycles`, or unpin the route"));
        }
        for &sink in demand.sinks.iter().rev() {
            let [x, y] = sink;
            let Some(cycles) = self.least_cycles(net, sink, demand.colors) else {
                if self.search.is_out_of_work() {
                    return None;
                }
                let cause = format!("cannot reach its sink at ({x}, {y}): holes or barred colours cut it off");
                return Some(demand.fault(cause, "move the sink or the source, or reserve and pin less"));
            };
            if cycles > max_cycles {
                let cause = format!("needs {cycles} cycles to its sink at ({x}, {y}), over its limit of {max_cycles}");
                return Some(demand.fault(cause, "raise `max_cycles`, or move the sink nearer to the source"));
            }
        }
        let in_time = demand.net.max_cycles.map_or(String::new(), |cycles| format!(" within {cycles} cycles"));
        let cause = format!("finds no way through its waypoints{in_time} that meets no router twice");
        let remedy = "check their order, or add waypoints that lead it round its own earlier part";
        (!demand.net.waypoints.is_empty() && !self.search.is_out_of_work()).then(|| demand.fault(cause, remedy))
    }

    fn least_cycles(&mut self, net: usize, sink: Pe, colors: u32) -> Option<u32> {
        let mut nodes = Vec::new();
        self.search.append(&self.occupancy, &mut nodes, Node::root(self.demands[net].net.source));
        let (access, objective) = (Access::Any(colors), Objective::Delay);
        let branch = Branch {
            trunk: 0,
            avoided: None,
            keeps_clear: false,
            access,
            objective,
            load: 0,
            max_cycles: u32::MAX,
            sink,
            steiner_point: None,
            budget: u64::MAX,
        };
        self.search.extend(&self.occupancy, &mut nodes, &[0], &branch)?;
        nodes.last().map(|node| node.delay)
    }

    /// Lists the unrouted nets, and the routers on their last trees that are full or that another net took.
    pub(super) fn congestion(&self) -> Congestion {
        let mesh = self.occupancy.mesh;
        let colors = |at| mesh.palette() & !mesh.reserved()[mesh.index(at)];
        let free = |at| (colors(at) & !self.occupancy.router(at).held).count_ones();
        let unrouted = || self.states.iter().enumerate().filter(|(_, state)| !state.is_routed);
        let mut wanted: BTreeMap<Pe, Vec<usize>> = BTreeMap::new();
        for (net, state) in unrouted() {
            for at in state.route.tree.nodes.iter().map(|node| node.at) {
                if free(at) == 0 || self.occupancy.holder(at, state.route.color).is_some() {
                    wanted.entry(at).or_default().push(net);
                }
            }
        }
        let mut wanted: Vec<_> = wanted.into_iter().collect();
        wanted.sort_by_key(|(at, nets)| (free(*at), Reverse((nets.len(), self.occupancy.router(*at).history))));
        // If any router is full, only full ones are listed: the places of the last conflicts would only distract.
        let full = wanted.partition_point(|(at, _)| free(*at) == 0);
        wanted.truncate(if full == 0 { MAX_ROUTERS } else { full.min(MAX_ROUTERS) });
        let routers = wanted.into_iter().map(|(at, waiting)| Contested {
            at,
            colors: colors(at).count_ones(),
            holders: self.names(Colors(colors(at)).iter().filter_map(|color| self.occupancy.holder(at, color.0))),
            waiting: self.names(waiting),
        });
        Congestion {
            unrouted: self.names(unrouted().map(|(net, _)| net)),
            routers: routers.collect(),
            is_proven: false,
        }
    }

    fn names(&self, nets: impl IntoIterator<Item = usize>) -> Vec<String> {
        let mut names: Vec<_> = nets.into_iter().map(|net| self.demands[net].net.name.clone()).collect();
        names.sort();
        names
    }
}
