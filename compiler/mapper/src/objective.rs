//! What the search makes best.

use strum::{Display, EnumString};

/// The figure that matters less is weighed by this power. So four times the PEs must be 15% faster, and the reverse.
const LESSER: f64 = 0.1;

/// What the compiler makes best, by its predictions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[non_exhaustive]
pub enum Objective {
    /// The cycles of one call.
    #[default]
    Latency,
    /// The cycles from one item of a stream to the next.
    Throughput,
    /// The PEs that it takes.
    Pes,
}

impl Objective {
    /// This ranks all plans, and less is better. The `interval` is that between the items of a stream.
    pub(crate) fn rank(self, cycles: f64, interval: f64, pes: usize) -> f64 {
        match self {
            Self::Latency => cycles * (pes as f64).powf(LESSER),
            Self::Throughput => interval * (pes as f64).powf(LESSER),
            Self::Pes => pes as f64 * cycles.max(1.0).powf(LESSER),
        }
    }
}
