//! When to give up. Only turns and steps of search are counted, so every machine gives up at the same point.

use crate::demand::Demand;
use crate::{Mesh, Options};

/// The steps of search allowed for each hop that the nets need at least.
const WORK_PER_HOP: u64 = 8;
/// So many turns, and so many more for each net, may pass in which the queue gets no shorter.
const PATIENCE: u64 = 5_000;
const PATIENCE_PER_NET: u64 = 50;
/// How often the queue is reviewed. It must shrink fast enough to be empty in time, unless it is this short.
const REVIEWS: u64 = 8;
const SHORT_QUEUE: usize = 16;

pub struct Budget {
    pub work: u64,
    patience: u64,
    /// The shortest that the queue has been, now and at the last review.
    shortest: usize,
    reviewed: usize,
    reviews: u64,
    idle_turns: u64,
}

impl Budget {
    pub fn new(mesh: &Mesh, demands: &[Demand], options: &Options) -> Self {
        let (effort, nets) = (u64::from(options.effort.max(1)), demands.len());
        let hops: u64 =
            demands.iter().map(|net| u64::from(net.span / mesh.hop_cycles()) + net.sinks.len() as u64).sum();
        let capacity = mesh.reserved().len() as u64 * u64::from(mesh.colors());
        let work = (options.steps + WORK_PER_HOP * hops.min(capacity)) * effort;
        let patience = (PATIENCE + PATIENCE_PER_NET * nets as u64).saturating_mul(effort);
        Self { work, patience, shortest: nets, reviewed: nets, reviews: 0, idle_turns: 0 }
    }

    /// Counts a turn that left `queued` nets waiting, with `spent` steps taken so far.
    pub fn allows_turn(&mut self, queued: usize, spent: u64) -> bool {
        self.idle_turns = if queued < self.shortest { 0 } else { self.idle_turns + 1 };
        self.shortest = self.shortest.min(queued);
        if spent >= self.work || self.idle_turns > self.patience {
            return false;
        }
        let reviews = spent / (self.work / REVIEWS);
        if reviews == self.reviews {
            return true;
        }
        let progress = (self.reviewed - self.shortest) as u64;
        (self.reviews, self.reviewed) = (reviews, self.shortest);
        self.shortest <= SHORT_QUEUE || progress * REVIEWS.saturating_sub(reviews) >= self.shortest as u64
    }
}
