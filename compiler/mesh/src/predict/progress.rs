//! When a region of a program ends, given those that feed it.
//!
//! The first micro-batch passes every stage in turn, and the others follow at the pace of the slowest. A stage with no
//! micro-batches has all its cycles in the first.

use waferc_ir::Pace;

#[derive(Clone, Copy, Debug, Default)]
pub struct Progress {
    first: u64,
    others: u64,
}

impl Progress {
    /// That of a region of so many `cycles`, which this one feeds through a wire.
    #[must_use]
    pub fn then(self, [latency, stalls]: [u64; 2], cycles: u64, pace: Option<Pace>) -> Self {
        let Pace { trips, cycles: looped, transfers } = pace.unwrap_or(Pace { trips: 1, cycles: 0, transfers: 0 });
        let later = |cycles: u64| cycles - cycles / trips.max(1);
        let first = [latency, stalls - later(stalls), cycles.saturating_sub(later(looped))];
        // A stage is held up by the wires on both its sides, which are about as crowded.
        let busy = [looped, transfers, stalls, stalls].into_iter().fold(0, u64::saturating_add);
        Self { first: first.into_iter().fold(self.first, u64::saturating_add), others: self.others.max(later(busy)) }
    }

    pub fn end(&self) -> u64 {
        self.first.saturating_add(self.others)
    }
}
