//! The price of a step, with what its memory is worth.

use crate::costs::{Cost, RESIDENT_FACTOR};
use crate::solve::IMPOSSIBLE;

/// The cycles that a byte on each PE is worth to one node.
#[derive(Clone, Copy)]
pub struct Rent {
    /// While it runs, while the loops around it run, and throughout the program.
    pub working: f64,
    pub looped: f64,
    pub lasting: f64,
    /// The share of its steps' lasting bytes that it pays for. Twins have their code and tables in common.
    pub share: f64,
    /// The pressures up to its own, and up to that of its last reader.
    pub elapsed: f64,
    pub until: f64,
    /// The bytes that one step can hope for.
    pub room: f64,
}

impl Rent {
    /// One price for all temporaries.
    pub fn flat(byte: f64, room: usize) -> Self {
        let lasting = RESIDENT_FACTOR * byte;
        Self { working: byte, looped: lasting, lasting, share: 1.0, elapsed: 0.0, until: 0.0, room: room as f64 }
    }

    /// That of twins, as they run.
    pub fn mean<'a>(mut rents: impl ExactSizeIterator<Item = &'a Self>) -> Self {
        let (count, first) = (rents.len() as f64, *rents.next().expect("there is a node"));
        let [working, looped] =
            rents.fold([first.working, first.looped], |sums, it| [sums[0] + it.working, sums[1] + it.looped]);
        Self { working: working / count, looped: looped / count, ..first }
    }

    /// For the node's results, from after this `step` until their last reader.
    pub fn after(&self, step: &Self) -> f64 {
        (self.until - step.elapsed).max(0.0)
    }

    /// What cannot fit is dear at any rent.
    pub fn overflow(&self, bytes: f64) -> f64 {
        ((bytes - self.room).max(0.0) * 1e3 * (1.0 + self.lasting / RESIDENT_FACTOR)).min(IMPOSSIBLE / 1e4)
    }

    /// The price of a step that runs so many `times`.
    pub fn price(&self, step: Cost, times: f64) -> f64 {
        times * step.cycles + self.working * step.bytes + self.share * self.lasting * step.lasting
    }

    /// The price of a reshard for a reader that runs so many `times`, of a tensor that is `born` so often; and whether it
    /// is better done once for each birth, outside the reader's loop.
    pub fn reshard(&self, step: Cost, times: f64, born: f64) -> (f64, bool) {
        let inside = self.price(step, times) + self.overflow(step.bytes);
        let outside = Self { working: self.looped, ..*self }.price(step, born) + self.overflow(step.bytes);
        (inside.min(outside), outside < inside)
    }
}
