//! Finds the ops whose predicted cycles rest on a guess about the data, and how much more each may take.

use std::collections::HashMap;

use waferc_fabric::artifact::Guess;
use waferc_ir::{Block, Op, OpKind};

use super::Survey;
use crate::steps::spatial::timing::estimate;

impl Survey<'_> {
    /// Adds the guesses in a block that runs at most so many `times`. Returns the expected cycles of one run of the block,
    /// as if no two steps overlapped, so that a margin errs on the safe side.
    pub(super) fn guesses(&self, block: &Block, times: f64, found: &mut HashMap<*const Op, Guess>) -> f64 {
        let margin = |cycles: f64| Guess::Bounded { margin: (times * cycles).ceil() as u64 };
        let mut total = 0.0;
        for op in &block.ops {
            let (own, trips, most) = (self.predictor.own_cycles(op), self.trips.of(op), self.trips.at_most(op));
            let inner = op.blocks().into_iter().map(|inner| self.guesses(inner, times * most.unwrap_or(1.0), found));
            let inner = Vec::from_iter(inner);
            let sum: f64 = inner.iter().sum();
            let guess = match &op.kind {
                OpKind::While { .. } if self.trips.exactly(op).is_none() => {
                    Some(most.map_or(Guess::Unbounded, |most| margin((most - trips) * (own + sum))))
                }
                OpKind::Case(_) => Some(margin(inner.iter().copied().fold(0.0, f64::max) - trips * sum)),
                OpKind::Spatial(kernel) if estimate(kernel, self.target).is_guess => Some(Guess::Unbounded),
                _ => None,
            };
            found.extend(guess.map(|guess| (std::ptr::from_ref(op), guess)));
            total += trips * (own + sum);
        }
        total
    }
}
