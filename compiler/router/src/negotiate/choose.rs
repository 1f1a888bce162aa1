//! Finds the cheapest route for one net, over all its colours.
//!
//! Every candidate meets the net's deadline and uses no barred colour. The quickest searches run first, and each is
//! pruned by the cost of the best candidate so far.

use super::{Negotiation, Route};
use crate::occupancy::HOP;
use crate::route_tree::RouteTree;
use crate::search::{Access, Objective};
use crate::steiner::grow;
use crate::{Colors, Error};

/// A net with at most this many sinks tries each of them as the first sink of its tree.
const MAX_FIRST_SINKS: usize = 8;

/// The best candidate so far.
struct Best {
    route: Option<Route>,
    cost: u64,
}

impl Negotiation<'_> {
    /// Returns the net's cheapest route, or nothing if the work ran out first.
    pub(super) fn choose(&mut self, net: usize) -> Result<Option<Route>, Error> {
        let demand = &self.demands[net];
        if self.states[net].ideal.nodes.is_empty() {
            let Some(tree) = self.ideal(net)? else { return Ok(None) };
            self.states[net].ideal = tree;
        }
        let ideal = self.states[net].ideal.clone();
        let colors = self.colors(net);
        let floor = self.occupancy.wiring_cost(&ideal, demand.load);
        let mut best = Best { route: None, cost: u64::MAX };
        let barred = ideal.nodes.iter().fold(0, |barred, node| barred | self.occupancy.router(node.at).barred);
        for &color in colors.iter().filter(|&color| barred >> color & 1 == 0) {
            self.consider(&ideal, color, floor, &mut best);
            if best.cost == floor {
                break;
            }
        }
        let is_overloaded = self.occupancy.overloads(&ideal, demand.load);
        if demand.pinned.is_none() && (best.cost > floor || is_overloaded) {
            // A free tree that is about as short is the usual case, and far quicker to find than the cheapest.
            let enough = if is_overloaded { 0 } else { floor + floor / 32 + u64::from(HOP) };
            self.search_colors(net, &colors, Access::Free, enough, enough, &mut best);
            self.search_colors(net, &colors, Access::Evicting, u64::MAX, enough, &mut best);
        }
        if best.route.is_none() && demand.pinned.is_none() && demand.net.max_cycles.is_some() {
            for &color in &colors {
                if let Some(tree) = self.grow(net, Access::Evicting(color), Objective::Delay, u64::MAX) {
                    self.consider(&tree, color, self.occupancy.wiring_cost(&tree, demand.load), &mut best);
                }
            }
        }
        if best.route.is_none() && !self.search.is_out_of_work() {
            let in_time = demand.net.max_cycles.map_or(String::new(), |cycles| format!(" within {cycles} cycles"));
            let cause =
                format!("cannot reach its sinks{in_time}: each colour is reserved or pinned somewhere on the way");
            return Err(demand.fault(cause, "allow it another colour, or reserve and pin less"));
        }
        Ok(best.route)
    }

    /// The lowest colour comes first, so that few are used. Later attempts start at another, so that ties cannot loop.
    fn colors(&self, net: usize) -> Vec<u8> {
        let mut colors: Vec<_> = Colors(self.demands[net].colors).iter().map(|color| color.0).collect();
        let scrambled =
            (u64::from(self.states[net].attempts - 1) * (net as u64 + 1)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let first = (scrambled >> 32) as usize % colors.len();
        colors.rotate_left(first);
        colors
    }

    /// Searches each colour for a tree within `budget`, until one is good `enough`.
    fn search_colors(
        &mut self,
        net: usize,
        colors: &[u8],
        access: fn(u8) -> Access,
        budget: u64,
        enough: u64,
        best: &mut Best,
    ) {
        let demand = &self.demands[net];
        for &color in colors {
            if best.cost <= enough {
                return;
            }
            let budget = budget.min(best.cost);
            let mut tree = self.grow(net, access(color), Objective::Cost, budget);
            if tree.is_none() && demand.net.max_cycles.is_some() && demand.sinks.len() > 1 {
                tree = self.grow(net, access(color), Objective::CostAndDelay, budget);
            }
            if let Some(tree) = tree {
                self.consider(&tree, color, self.occupancy.wiring_cost(&tree, demand.load), best);
            }
        }
    }

    fn consider(&mut self, tree: &RouteTree, color: u8, wiring: u64, best: &mut Best) {
        self.search.work += 1 + tree.nodes.len() as u64 / 8;
        let prices = self.occupancy.victims(tree, color).into_iter().map(|victim| self.occupancy.prices[victim]);
        let cost = wiring + prices.map(u64::from).sum::<u64>();
        if cost < best.cost {
            *best = Best { route: Some(Route { tree: tree.clone(), color }), cost };
        }
    }

    fn grow(&mut self, net: usize, access: Access, objective: Objective, budget: u64) -> Option<RouteTree> {
        grow(
            &mut self.search,
            &self.occupancy,
            &self.demands[net],
            self.states[net].first_sink,
            access,
            objective,
            budget,
        )
    }

    /// Returns the net's best tree if no other net were there. Having none is an error, unless the work ran out.
    fn ideal(&mut self, net: usize) -> Result<Option<RouteTree>, Error> {
        let demand = &self.demands[net];
        let (access, max_cycles) = (Access::Any(demand.colors), demand.net.max_cycles.unwrap_or(u32::MAX));
        let objectives = if max_cycles == u32::MAX {
            &[Objective::Cost][..]
        } else {
            &[Objective::Cost, Objective::CostAndDelay, Objective::Delay]
        };
        let tree = demand
            .pinned
            .clone()
            .or_else(|| objectives.iter().find_map(|&objective| self.grow(net, access, objective, u64::MAX)));
        if let Some(tree) = tree.filter(|tree| tree.cycles() <= max_cycles) {
            return Ok(Some(if demand.pinned.is_none() { self.try_first_sinks(net, tree) } else { tree }));
        }
        self.explain(net).map_or(Ok(None), Err)
    }

    /// Grows a tree from each other sink in turn, and keeps the shortest one and its first sink.
    fn try_first_sinks(&mut self, net: usize, mut shortest: RouteTree) -> RouteTree {
        let demand = &self.demands[net];
        let candidates = if demand.sinks.len() <= MAX_FIRST_SINKS { demand.sinks.len() } else { 1 };
        for first_sink in 1..candidates {
            if shortest.length() <= u64::from(demand.span) {
                break;
            }
            let access = Access::Any(demand.colors);
            let tree = grow(&mut self.search, &self.occupancy, demand, first_sink, access, Objective::Cost, u64::MAX);
            if let Some(tree) = tree.filter(|tree| tree.length() < shortest.length()) {
                (shortest, self.states[net].first_sink) = (tree, first_sink);
            }
        }
        shortest
    }
}
