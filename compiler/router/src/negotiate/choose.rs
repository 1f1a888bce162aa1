//! One net's turn: the cheapest tree over all its colours.
//!
//! Every choice meets the net's deadline and uses nothing that is barred. Searches come cheapest first, and each is
//! bounded by the best so far.

use super::{Choice, Negotiation};
use crate::occupancy::HOP;
use crate::search::{Access, Aim};
use crate::steiner::{Shape, grow};
use crate::{Colors, Error};

/// A net with at most this many sinks tries each as the first.
const MAX_LEADS: usize = 8;

/// The best choice so far.
struct Best {
    choice: Option<Choice>,
    cost: u64,
}

impl Negotiation<'_> {
    /// The net's choice; none if the work ran out first.
    pub(super) fn choose(&mut self, net: usize) -> Result<Option<Choice>, Error> {
        let demand = &self.demands[net];
        if self.standings[net].unhindered.nodes.is_empty() {
            let Some(shape) = self.unhindered(net)? else { return Ok(None) };
            self.standings[net].unhindered = shape;
        }
        let unhindered = self.standings[net].unhindered.clone();
        let colors = self.colors(net);
        let floor = self.occupancy.wiring_cost(&unhindered, demand.load);
        let mut best = Best { choice: None, cost: u64::MAX };
        let barred = unhindered.nodes.iter().fold(0, |barred, node| barred | self.occupancy.router(node.at).barred);
        for &color in colors.iter().filter(|&color| barred >> color & 1 == 0) {
            self.consider(&unhindered, color, floor, &mut best);
            if best.cost == floor {
                break;
            }
        }
        let is_overloaded = self.occupancy.overloads(&unhindered, demand.load);
        if demand.pinned.is_none() && (best.cost > floor || is_overloaded) {
            // A free tree that is about as short is the usual case, and far quicker to find than the cheapest.
            let enough = if is_overloaded { 0 } else { floor + floor / 32 + u64::from(HOP) };
            self.search_colors(net, &colors, Access::Free, enough, enough, &mut best);
            self.search_colors(net, &colors, Access::Evicting, u64::MAX, enough, &mut best);
        }
        if best.choice.is_none() && demand.pinned.is_none() && demand.net.max_cycles.is_some() {
            for &color in &colors {
                if let Some(shape) = self.grow(net, Access::Evicting(color), Aim::Fastest, u64::MAX) {
                    self.consider(&shape, color, self.occupancy.wiring_cost(&shape, demand.load), &mut best);
                }
            }
        }
        if best.choice.is_none() && !self.search.is_spent() {
            let in_time = demand.net.max_cycles.map_or(String::new(), |cycles| format!(" within {cycles} cycles"));
            let cause =
                format!("cannot reach its sinks{in_time}: each colour is reserved or pinned somewhere on the way");
            return Err(demand.fault(cause, "allow it another colour, or reserve and pin less"));
        }
        Ok(best.choice)
    }

    /// The lowest colour comes first, so that few are used. Later turns start elsewhere, so that ties do not cycle.
    fn colors(&self, net: usize) -> Vec<u8> {
        let mut colors: Vec<_> = Colors(self.demands[net].colors).iter().map(|color| color.0).collect();
        let scrambled =
            (u64::from(self.standings[net].turns - 1) * (net as u64 + 1)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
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
            let mut shape = self.grow(net, access(color), Aim::Cheap, budget);
            if shape.is_none() && demand.net.max_cycles.is_some() && demand.sinks.len() > 1 {
                shape = self.grow(net, access(color), Aim::Early, budget);
            }
            if let Some(shape) = shape {
                self.consider(&shape, color, self.occupancy.wiring_cost(&shape, demand.load), best);
            }
        }
    }

    fn consider(&mut self, shape: &Shape, color: u8, wiring: u64, best: &mut Best) {
        self.search.work += 1 + shape.nodes.len() as u64 / 8;
        let prices = self.occupancy.victims(shape, color).into_iter().map(|victim| self.occupancy.prices[victim]);
        let cost = wiring + prices.map(u64::from).sum::<u64>();
        if cost < best.cost {
            *best = Best { choice: Some(Choice { shape: shape.clone(), color }), cost };
        }
    }

    fn grow(&mut self, net: usize, access: Access, aim: Aim, budget: u64) -> Option<Shape> {
        grow(&mut self.search, &self.occupancy, &self.demands[net], self.standings[net].lead, access, aim, budget)
    }

    /// The net's best tree if it had the colours to itself. A net without one is at fault, unless the work ran out.
    fn unhindered(&mut self, net: usize) -> Result<Option<Shape>, Error> {
        let demand = &self.demands[net];
        let (access, max_cycles) = (Access::Any(demand.colors), demand.net.max_cycles.unwrap_or(u32::MAX));
        let aims = if max_cycles == u32::MAX { &[Aim::Cheap][..] } else { &[Aim::Cheap, Aim::Early, Aim::Fastest] };
        let shape =
            demand.pinned.clone().or_else(|| aims.iter().find_map(|&aim| self.grow(net, access, aim, u64::MAX)));
        if let Some(shape) = shape.filter(|shape| shape.cycles() <= max_cycles) {
            return Ok(Some(if demand.pinned.is_none() { self.try_leads(net, shape) } else { shape }));
        }
        self.explain(net).map_or(Ok(None), Err)
    }

    /// Joins each other sink first, and keeps the shortest tree and its lead.
    fn try_leads(&mut self, net: usize, mut shortest: Shape) -> Shape {
        let demand = &self.demands[net];
        let leads = if demand.sinks.len() <= MAX_LEADS { demand.sinks.len() } else { 1 };
        for lead in 1..leads {
            if shortest.length() <= u64::from(demand.span) {
                break;
            }
            let access = Access::Any(demand.colors);
            let shape = grow(&mut self.search, &self.occupancy, demand, lead, access, Aim::Cheap, u64::MAX);
            if let Some(shape) = shape.filter(|shape| shape.length() < shortest.length()) {
                (shortest, self.standings[net].lead) = (shape, lead);
            }
        }
        shortest
    }
}
