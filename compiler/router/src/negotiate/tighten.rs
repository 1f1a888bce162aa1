//! Takes back detours that the negotiation left, and moves nets off overloaded links.
//!
//! A net may evict others for a better tree, and those may evict in turn. The chain is undone unless it ends soon with
//! every net routed and the wiring no dearer. So the routing is legal between chains, wherever the work runs out.

use std::collections::VecDeque;

use super::{Choice, Negotiation};
use crate::occupancy::HOP;

const PASSES: u32 = 12;
const LONGEST_CHAIN: usize = 8;
/// A net that has moved in this chain is not evicted again for anything less.
const SETTLED_PRICE: u32 = 8 * HOP;

impl Negotiation<'_> {
    pub(super) fn tighten(&mut self) {
        self.occupancy.routers.iter_mut().for_each(|router| router.history = 0);
        self.search.work_limit = self.search.work + self.budget.work / 8;
        for pass in 0..PASSES {
            // The cheaper an eviction, the bolder the chains; a change of price gets them out of ruts.
            let price = HOP / 2 * (1 + (pass + 2) % 3);
            self.occupancy.prices.fill(price);
            for net in 0..self.demands.len() {
                if self.is_improvable(net) && !self.search.is_spent() {
                    self.try_chain(net, price);
                }
            }
        }
    }

    fn is_improvable(&self, net: usize) -> bool {
        let standing = &self.standings[net];
        let shape = &standing.choice.shape;
        self.demands[net].pinned.is_none()
            && (shape.length() > standing.unhindered.length() || self.occupancy.overloads(shape, 0))
    }

    fn try_chain(&mut self, first: usize, price: u32) {
        let mut before: Vec<(usize, Choice)> = Vec::new();
        let mut queue = VecDeque::new();
        // What the chain has saved, if each waiting net gets a tree as short as it can be.
        let mut saving = self.unseat(first, &mut before, &mut queue);
        for _ in 0..LONGEST_CHAIN {
            let Some(&net) = queue.front().filter(|_| saving >= 0) else { break };
            let Ok(Some(choice)) = self.take_turn(net) else { break };
            queue.pop_front();
            for victim in self.occupancy.victims(&choice.shape, choice.color) {
                saving += self.unseat(victim, &mut before, &mut queue);
            }
            self.standings[net].choice = choice;
            saving -= self.excess(net);
            self.lay(net);
            self.occupancy.prices[net] = SETTLED_PRICE;
        }
        before.iter().for_each(|&(net, _)| self.occupancy.prices[net] = price);
        if !queue.is_empty() || saving < 0 {
            before.iter().filter(|(net, _)| !queue.contains(net)).for_each(|&(net, _)| self.lift(net));
            for (net, choice) in before {
                self.standings[net].choice = choice;
                self.lay(net);
            }
        }
    }

    /// Lifts a net into the queue, and returns what it might save.
    fn unseat(&mut self, net: usize, before: &mut Vec<(usize, Choice)>, queue: &mut VecDeque<usize>) -> i64 {
        if before.iter().all(|&(known, _)| known != net) {
            before.push((net, self.standings[net].choice.clone()));
        }
        self.lift(net);
        queue.push_back(net);
        self.excess(net)
    }

    /// What the tree of a lifted net costs in detours and overloads.
    fn excess(&self, net: usize) -> i64 {
        let (standing, load) = (&self.standings[net], self.demands[net].load);
        let detour = standing.choice.shape.length() as i64 - standing.unhindered.length() as i64;
        detour * i64::from(self.occupancy.cycle) + self.occupancy.overload_cost(&standing.choice.shape, load) as i64
    }
}
