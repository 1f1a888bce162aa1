//! Refines a legal routing: it shortens the detours that the negotiation left, and moves nets off overloaded links.
//!
//! A net may evict others for a better tree, and those may evict in turn. Such an ejection chain is undone unless it
//! ends soon, with every net routed and the wiring cost no higher. So the routing is legal whenever the work runs out.

use std::collections::VecDeque;

use super::{Negotiation, Route};
use crate::occupancy::HOP;

const PASSES: u32 = 12;
const LONGEST_CHAIN: usize = 8;
/// The price of evicting a net that has already moved in this chain. It is high, so that chains do not loop.
const SETTLED_PRICE: u32 = 8 * HOP;

impl Negotiation<'_> {
    pub(super) fn refine(&mut self) {
        self.occupancy.routers.iter_mut().for_each(|router| router.history = 0);
        self.search.work_limit = self.search.work + self.budget.work / 8;
        for pass in 0..PASSES {
            // A lower price gives longer chains. Varying it between passes escapes local minima.
            let price = HOP / 2 * (1 + (pass + 2) % 3);
            self.occupancy.prices.fill(price);
            for net in 0..self.demands.len() {
                if self.is_improvable(net) && !self.search.is_out_of_work() {
                    self.try_chain(net, price);
                }
            }
        }
    }

    fn is_improvable(&self, net: usize) -> bool {
        let state = &self.states[net];
        let tree = &state.route.tree;
        self.demands[net].pinned.is_none()
            && (tree.length() > state.ideal.length() || self.occupancy.overloads(tree, 0))
    }

    fn try_chain(&mut self, first: usize, price: u32) {
        let mut before: Vec<(usize, Route)> = Vec::new();
        let mut queue = VecDeque::new();
        // What the chain has saved, if each waiting net gets a tree as short as it can be.
        let mut saving = self.rip_up_into_chain(first, &mut before, &mut queue);
        for _ in 0..LONGEST_CHAIN {
            let Some(&net) = queue.front().filter(|_| saving >= 0) else { break };
            let Ok(Some(route)) = self.reroute(net) else { break };
            queue.pop_front();
            for victim in self.occupancy.victims(&route.tree, route.color) {
                saving += self.rip_up_into_chain(victim, &mut before, &mut queue);
            }
            self.states[net].route = route;
            saving -= self.excess(net);
            self.occupy(net);
            self.occupancy.prices[net] = SETTLED_PRICE;
        }
        before.iter().for_each(|&(net, _)| self.occupancy.prices[net] = price);
        if !queue.is_empty() || saving < 0 {
            before.iter().filter(|(net, _)| !queue.contains(net)).for_each(|&(net, _)| self.rip_up(net));
            for (net, route) in before {
                self.states[net].route = route;
                self.occupy(net);
            }
        }
    }

    /// Rips up a net and queues it. Returns the most that rerouting it could save.
    fn rip_up_into_chain(&mut self, net: usize, before: &mut Vec<(usize, Route)>, queue: &mut VecDeque<usize>) -> i64 {
        if before.iter().all(|&(known, _)| known != net) {
            before.push((net, self.states[net].route.clone()));
        }
        self.rip_up(net);
        queue.push_back(net);
        self.excess(net)
    }

    /// The cost of the detours and overloads in the last tree of a net that has been ripped up.
    fn excess(&self, net: usize) -> i64 {
        let (state, load) = (&self.states[net], self.demands[net].load);
        let detour = state.route.tree.length() as i64 - state.ideal.length() as i64;
        detour * i64::from(self.occupancy.cycle) + self.occupancy.overload_cost(&state.route.tree, load) as i64
    }
}
