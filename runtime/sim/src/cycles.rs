//! How a core's cycles divide between work and stalls.

use serde::Serialize;

/// Cycles of a datapath. An idle one is put down to what the main thread was waiting for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Cycles {
    /// Busy with scalar instructions, and with issuing vector ones.
    pub scalar: u64,
    /// Busy with vector instructions on memory alone.
    pub vector: u64,
    /// Busy with vector instructions on queues.
    pub transfer: u64,
    /// Stalled on an empty input queue.
    pub starved: u64,
    /// Stalled on a full output queue.
    pub blocked: u64,
    /// Stalled until a microthread ended, or a queue or colour drained.
    pub waiting: u64,
}

impl Cycles {
    pub fn busy(&self) -> u64 {
        self.scalar + self.vector + self.transfer
    }

    pub fn stalled(&self) -> u64 {
        self.starved + self.blocked + self.waiting
    }

    pub fn add(&mut self, other: &Self) {
        self.scalar += other.scalar;
        self.vector += other.vector;
        self.transfer += other.transfer;
        self.starved += other.starved;
        self.blocked += other.blocked;
        self.waiting += other.waiting;
    }
}
