//! The main loop: each net in the queue takes its cheapest tree in any colour, and rips up the nets in its way.
//!
//! The present cost of a router's colour is the price of evicting the net that holds it. The history cost of a router
//! rises with each conflict there, and a net's price rises each time that it is evicted. So nets that have an alternative
//! move to it. Nets keep a history too, because two nets that must cross can do so at any of many routers.

mod budget;
mod choose;
mod refine;
mod report;

use std::collections::VecDeque;

use self::budget::Budget;
use crate::demand::{Demand, FULL_LINK};
use crate::occupancy::{HOP, Occupancy};
use crate::route_tree::RouteTree;
use crate::search::Search;
use crate::{Error, Mesh, Options, Routing};

/// What one conflict adds to a router's history cost, and the most that conflicts may add. A larger step ends conflicts
/// sooner, and leaves longer detours.
const HISTORY_STEP: u32 = HOP / 16;
const MAX_HISTORY: u32 = 64 * HOP;
/// The first price of evicting a net grows with its length, because a long net is harder to reroute. Each eviction adds
/// half of that price.
const FIRST_PRICE: u64 = 4 * HOP as u64;
const PRICE_PER_ROUTER: u64 = HOP as u64 / 4;
const MAX_PRICE: u64 = 1 << 24;

/// A route for a net: a tree and its colour.
#[derive(Clone, Default)]
struct Route {
    tree: RouteTree,
    color: u8,
}

/// The state of one net during the negotiation.
#[derive(Default)]
struct NetState {
    /// The route that the net holds, or held before it was ripped up.
    route: Route,
    is_routed: bool,
    /// The net's best tree if no other net were there. It is empty until the first attempt.
    ideal: RouteTree,
    /// The sink that was joined first in that tree.
    first_sink: usize,
    attempts: u32,
    evictions: u32,
}

pub struct Negotiation<'a> {
    demands: &'a [Demand<'a>],
    states: Vec<NetState>,
    occupancy: Occupancy<'a>,
    search: Search,
    budget: Budget,
}

impl<'a> Negotiation<'a> {
    pub fn new(mesh: &'a Mesh, demands: &'a [Demand<'a>], options: &Options) -> Result<Self, Error> {
        let budget = Budget::new(mesh, demands, options);
        let occupancy = Occupancy::new(mesh, demands.len());
        let search = Search::new(occupancy.routers.len(), budget.work);
        let states = demands.iter().map(|_| NetState::default()).collect();
        let mut negotiation = Self { demands, states, occupancy, search, budget };
        for net in 0..demands.len() {
            negotiation.check_pins(net)?;
            negotiation.toggle_bars(net);
        }
        Ok(negotiation)
    }

    pub fn run(mut self) -> Result<Routing, Error> {
        let mut queue: VecDeque<_> = (0..self.demands.len()).collect();
        while let Some(net) = queue.pop_front() {
            let Some(route) = self.reroute(net)? else { return Err(Error::Congested(self.congestion())) };
            queue.extend(self.commit(net, route));
            if !queue.is_empty() && !self.budget.allows_attempt(queue.len(), self.search.work) {
                return Err(Error::Congested(self.congestion()));
            }
        }
        self.refine();
        Ok(self.routing())
    }

    fn reroute(&mut self, net: usize) -> Result<Option<Route>, Error> {
        self.states[net].attempts += 1;
        self.toggle_bars(net);
        let route = self.choose(net);
        self.toggle_bars(net);
        route
    }

    /// If a net may take only one colour, that colour is barred to others at its fixed routers. This lifts or restores the bar.
    fn toggle_bars(&mut self, net: usize) {
        let demand = &self.demands[net];
        if demand.colors.is_power_of_two() {
            demand.fixed_routers().for_each(|at| self.occupancy.router_mut(at).barred ^= demand.colors);
        }
    }

    fn check_pins(&self, net: usize) -> Result<(), Error> {
        let demand = &self.demands[net];
        let is_taken =
            |&at: &_| demand.colors.is_power_of_two() && self.occupancy.router(at).barred & demand.colors != 0;
        let Some(at) = demand.fixed_routers().find(is_taken) else { return Ok(()) };
        let is_rival =
            |other: &&Demand| other.colors == demand.colors && other.fixed_routers().any(|place| place == at);
        let rival = self.demands.iter().find(is_rival).unwrap_or(demand);
        let nets = [rival, demand].map(|demand| demand.net.name.clone());
        Err(Error::Clash { nets, color: demand.colors.trailing_zeros() as u8, at })
    }

    /// Gives a net its route, and returns the nets that were ripped up for it.
    fn commit(&mut self, net: usize, route: Route) -> Vec<usize> {
        let victims = self.occupancy.victims(&route.tree, route.color);
        for node in &route.tree.nodes {
            if self.occupancy.holder(node.at, route.color).is_some() {
                let history = &mut self.occupancy.router_mut(node.at).history;
                *history = (*history + HISTORY_STEP).min(MAX_HISTORY);
            }
        }
        for &victim in &victims {
            self.rip_up(victim);
            self.states[victim].evictions += 1;
        }
        self.states[net].route = route;
        self.occupy(net);
        let state = &self.states[net];
        let first = FIRST_PRICE + PRICE_PER_ROUTER * state.ideal.nodes.len() as u64;
        let price = first.saturating_mul(2 + u64::from(state.evictions)) / 2;
        self.occupancy.prices[net] = price.min(MAX_PRICE) as u32;
        victims
    }

    fn occupy(&mut self, net: usize) {
        let state = &mut self.states[net];
        self.occupancy.take(net, &state.route.tree, state.route.color, self.demands[net].load);
        state.is_routed = true;
    }

    fn rip_up(&mut self, net: usize) {
        let state = &mut self.states[net];
        self.occupancy.release(&state.route.tree, state.route.color, self.demands[net].load);
        state.is_routed = false;
    }

    fn routing(mut self) -> Routing {
        let nets = || self.demands.iter().zip(&self.states);
        // Nets without a rate count a little while routes are chosen, and nothing in the result.
        for (demand, NetState { route, .. }) in nets().filter(|(demand, _)| demand.net.rate.is_none()) {
            self.occupancy.release(&route.tree, route.color, demand.load);
        }
        let peak = self.occupancy.routers.iter().flat_map(|router| router.loads).max().unwrap_or(0);
        let mut trees: Vec<_> = nets()
            .map(|(demand, NetState { route, .. })| (demand.given, route.tree.to_tree(route.color, &demand.sinks)))
            .collect();
        trees.sort_by_key(|&(given, _)| given);
        let hops = |net: &NetState| net.ideal.nodes.len().min(net.route.tree.nodes.len()) as u64 - 1;
        Routing {
            trees: trees.into_iter().map(|(_, tree)| tree).collect(),
            unhindered_hops: self.states.iter().map(hops).sum(),
            peak_load: f64::from(peak) / f64::from(FULL_LINK),
            evictions: self.states.iter().map(|state| u64::from(state.evictions)).sum(),
            work: self.search.work,
        }
    }
}
