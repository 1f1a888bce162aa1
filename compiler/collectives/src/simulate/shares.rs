//! Max-min fair rates: the link that can give its flows least fixes their rate, and the rest share what is left.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

pub struct Shares {
    capacities: Vec<f64>,
    /// By link: the capacity that is left, how many flows are still to get their rate, and all its flows.
    left: Vec<f64>,
    open: Vec<u32>,
    flows: Vec<Vec<u32>>,
}

impl Shares {
    pub fn new(capacities: Vec<f64>) -> Self {
        Self {
            left: capacities.clone(),
            open: vec![0; capacities.len()],
            flows: vec![Vec::new(); capacities.len()],
            capacities,
        }
    }

    /// Gives a rate to the flow on each route.
    pub fn divide(&mut self, routes: &[&[u32]], rates: &mut Vec<f64>) {
        let mut used = Vec::new();
        for (flow, link) in
            (0..).zip(routes).flat_map(|(flow, route)| route.iter().map(move |&link| (flow, link as usize)))
        {
            if self.open[link] == 0 {
                used.push(link);
                self.flows[link].clear();
                self.left[link] = self.capacities[link];
            }
            self.open[link] += 1;
            self.flows[link].push(flow);
        }
        rates.clear();
        rates.resize(routes.len(), 0.0);
        let Self { left, open, flows, .. } = self;
        let share =
            |left: &[f64], open: &[u32], link: usize| (left[link] / f64::from(open[link])).max(f64::MIN_POSITIVE);
        let mut tightest =
            BinaryHeap::from_iter(used.into_iter().map(|link| Reverse((share(left, open, link).to_bits(), link))));
        while let Some(Reverse((booked, link))) = tightest.pop() {
            if open[link] == 0 {
                continue;
            }
            // A link's fair share only grows, so a stale entry of the heap can only come too early.
            let rate = share(left, open, link);
            if rate > f64::from_bits(booked) * (1.0 + 1e-9) {
                tightest.push(Reverse((rate.to_bits(), link)));
                continue;
            }
            for flow in flows[link].iter().map(|&flow| flow as usize) {
                if rates[flow] == 0.0 {
                    rates[flow] = rate;
                    routes[flow]
                        .iter()
                        .map(|&it| it as usize)
                        .for_each(|it| (left[it], open[it]) = (left[it] - rate, open[it] - 1));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Shares;

    #[test]
    fn what_a_throttled_flow_leaves_goes_to_the_others() {
        let (mut shares, mut rates) = (Shares::new(vec![10.0, 2.0, 100.0]), Vec::new());
        for _ in 0..2 {
            shares.divide(&[&[0, 1], &[0, 2], &[0], &[2]], &mut rates);
            assert_eq!(rates, [2.0, 4.0, 4.0, 96.0]);
        }
    }
}
