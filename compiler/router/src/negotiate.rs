//! The negotiation: nets take the cheapest tree in any colour, and evict those in their way.
//!
//! Congestion has a present, the price of whoever holds a router's colour, and a history: a net's price rises each
//! time that it is evicted, and a router's with each fight over it. So nets with other ways come to take them. The
//! history is kept on nets as well as routers because two nets that must cross can do so at any of many routers.

mod budget;
mod choose;
mod report;
mod tighten;

use std::collections::VecDeque;

use self::budget::Budget;
use crate::demand::{Demand, FULL_LINK};
use crate::occupancy::{HOP, Occupancy};
use crate::search::Search;
use crate::steiner::Shape;
use crate::{Error, Mesh, Options, Routing};

/// What a fight adds to the cost of a router, and the most that fights may add.
const HISTORY_STEP: u32 = HOP / 16;
const MAX_HISTORY: u32 = 64 * HOP;
/// A long net is harder to place again, so it is dearer from the start. Each eviction adds half of that first price.
const FIRST_PRICE: u64 = 4 * HOP as u64;
const PRICE_PER_ROUTER: u64 = HOP as u64 / 4;
const MAX_PRICE: u64 = 1 << 24;

/// A tree, in a colour.
#[derive(Clone, Default)]
struct Choice {
    shape: Shape,
    color: u8,
}

/// Where one net stands.
#[derive(Default)]
struct Standing {
    /// The tree that it holds, or last held.
    choice: Choice,
    is_routed: bool,
    /// Its best tree if colours were no constraint, once it has had a turn.
    unhindered: Shape,
    /// The sink that was joined first in that tree.
    lead: usize,
    turns: u32,
    evictions: u32,
}

pub struct Negotiation<'a> {
    demands: &'a [Demand<'a>],
    standings: Vec<Standing>,
    occupancy: Occupancy<'a>,
    search: Search,
    budget: Budget,
}

impl<'a> Negotiation<'a> {
    pub fn new(mesh: &'a Mesh, demands: &'a [Demand<'a>], options: &Options) -> Result<Self, Error> {
        let budget = Budget::new(mesh, demands, options);
        let occupancy = Occupancy::new(mesh, demands.len());
        let search = Search::new(occupancy.routers.len(), budget.work);
        let standings = demands.iter().map(|_| Standing::default()).collect();
        let mut negotiation = Self { demands, standings, occupancy, search, budget };
        for net in 0..demands.len() {
            negotiation.check_pins(net)?;
            negotiation.toggle_pins(net);
        }
        Ok(negotiation)
    }

    pub fn run(mut self) -> Result<Routing, Error> {
        let mut queue: VecDeque<_> = (0..self.demands.len()).collect();
        while let Some(net) = queue.pop_front() {
            let Some(choice) = self.take_turn(net)? else { return Err(Error::Congested(self.congestion())) };
            queue.extend(self.seize(net, choice));
            if !queue.is_empty() && !self.budget.allows_turn(queue.len(), self.search.work) {
                return Err(Error::Congested(self.congestion()));
            }
        }
        self.tighten();
        Ok(self.routing())
    }

    fn take_turn(&mut self, net: usize) -> Result<Option<Choice>, Error> {
        self.standings[net].turns += 1;
        self.toggle_pins(net);
        let choice = self.choose(net);
        self.toggle_pins(net);
        choice
    }

    /// A net with one colour has it for good at the routers that it must use. They are open only in its own turn.
    fn toggle_pins(&mut self, net: usize) {
        let demand = &self.demands[net];
        if demand.colors.is_power_of_two() {
            demand.anchors().for_each(|at| self.occupancy.router_mut(at).barred ^= demand.colors);
        }
    }

    fn check_pins(&self, net: usize) -> Result<(), Error> {
        let demand = &self.demands[net];
        let is_taken =
            |&at: &_| demand.colors.is_power_of_two() && self.occupancy.router(at).barred & demand.colors != 0;
        let Some(at) = demand.anchors().find(is_taken) else { return Ok(()) };
        let is_rival = |other: &&Demand| other.colors == demand.colors && other.anchors().any(|place| place == at);
        let rival = self.demands.iter().find(is_rival).unwrap_or(demand);
        let nets = [rival, demand].map(|demand| demand.net.name.clone());
        Err(Error::Clash { nets, color: demand.colors.trailing_zeros() as u8, at })
    }

    /// Gives a net its choice, and returns the nets that lose their trees to it.
    fn seize(&mut self, net: usize, choice: Choice) -> Vec<usize> {
        let victims = self.occupancy.victims(&choice.shape, choice.color);
        for node in &choice.shape.nodes {
            if self.occupancy.holder(node.at, choice.color).is_some() {
                let history = &mut self.occupancy.router_mut(node.at).history;
                *history = (*history + HISTORY_STEP).min(MAX_HISTORY);
            }
        }
        for &victim in &victims {
            self.lift(victim);
            self.standings[victim].evictions += 1;
        }
        self.standings[net].choice = choice;
        self.lay(net);
        let standing = &self.standings[net];
        let first = FIRST_PRICE + PRICE_PER_ROUTER * standing.unhindered.nodes.len() as u64;
        let price = first.saturating_mul(2 + u64::from(standing.evictions)) / 2;
        self.occupancy.prices[net] = price.min(MAX_PRICE) as u32;
        victims
    }

    fn lay(&mut self, net: usize) {
        let standing = &mut self.standings[net];
        self.occupancy.take(net, &standing.choice.shape, standing.choice.color, self.demands[net].load);
        standing.is_routed = true;
    }

    fn lift(&mut self, net: usize) {
        let standing = &mut self.standings[net];
        self.occupancy.release(&standing.choice.shape, standing.choice.color, self.demands[net].load);
        standing.is_routed = false;
    }

    fn routing(mut self) -> Routing {
        let nets = || self.demands.iter().zip(&self.standings);
        // Nets without a rate count a little while routes are chosen, and nothing in the result.
        for (demand, Standing { choice, .. }) in nets().filter(|(demand, _)| demand.net.rate.is_none()) {
            self.occupancy.release(&choice.shape, choice.color, demand.load);
        }
        let peak = self.occupancy.routers.iter().flat_map(|router| router.loads).max().unwrap_or(0);
        let mut trees: Vec<_> = nets()
            .map(|(demand, Standing { choice, .. })| (demand.given, choice.shape.to_tree(choice.color, &demand.sinks)))
            .collect();
        trees.sort_by_key(|&(given, _)| given);
        let hops = |net: &Standing| net.unhindered.nodes.len().min(net.choice.shape.nodes.len()) as u64 - 1;
        Routing {
            trees: trees.into_iter().map(|(_, tree)| tree).collect(),
            unhindered_hops: self.standings.iter().map(hops).sum(),
            peak_load: f64::from(peak) / f64::from(FULL_LINK),
            evictions: self.standings.iter().map(|standing| u64::from(standing.evictions)).sum(),
            work: self.search.work,
        }
    }
}
