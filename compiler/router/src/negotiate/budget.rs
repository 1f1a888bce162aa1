//! Decides when to give up. Only attempts and steps of search are counted, so every machine gives up at the same point.

use crate::demand::Demand;
use crate::{Mesh, Options};

/// The steps of search allowed for each hop that the nets need at least.
const WORK_PER_HOP: u64 = 8;
/// The router gives up after so many attempts, and so many more for each net, that do not shorten the queue.
const PATIENCE: u64 = 5_000;
const PATIENCE_PER_NET: u64 = 50;
/// Progress is reviewed so many times. The queue must shrink fast enough to be empty before the work runs out, unless it
/// is already short.
const REVIEWS: u64 = 8;
const SHORT_QUEUE: usize = 16;

pub struct Budget {
    pub work: u64,
    patience: u64,
    /// The shortest that the queue has been, now and at the last review.
    shortest: usize,
    reviewed: usize,
    reviews: u64,
    idle_attempts: u64,
}

impl Budget {
    pub fn new(mesh: &Mesh, demands: &[Demand], options: &Options) -> Self {
        let (effort, nets) = (u64::from(options.effort.max(1)), demands.len());
        let hops: u64 =
            demands.iter().map(|net| u64::from(net.span / mesh.hop_cycles()) + net.sinks.len() as u64).sum();
        let capacity = mesh.reserved().len() as u64 * u64::from(mesh.colors());
        let work = (options.steps + WORK_PER_HOP * hops.min(capacity)) * effort;
        let patience = (PATIENCE + PATIENCE_PER_NET * nets as u64).saturating_mul(effort);
        Self { work, patience, shortest: nets, reviewed: nets, reviews: 0, idle_attempts: 0 }
    }

    /// Records an attempt that left `queued` nets waiting after `spent` steps, and says whether to go on.
    pub fn allows_attempt(&mut self, queued: usize, spent: u64) -> bool {
        self.idle_attempts = if queued < self.shortest { 0 } else { self.idle_attempts + 1 };
        self.shortest = self.shortest.min(queued);
        if spent >= self.work || self.idle_attempts > self.patience {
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
