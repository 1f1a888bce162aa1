//! Cycles that no program can beat, under the rules of the fabric.

use strum::Display;
use waferc_fabric::target::Target;

use super::{Kind, Request};

/// What sets a lower bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Limit {
    /// A vector must travel so far, a word behind another.
    Distance,
    /// So many words must pass one PE's ramp.
    Ramp,
    /// So many words must pass each link across the middle.
    Bisection,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Bound {
    pub cycles: u64,
    pub limit: Limit,
}

/// The greatest of the three bounds.
pub fn bound(request: &Request, target: &Target) -> Bound {
    let ([width, height], words) = (request.segment.map(|side| side as u64), request.words as u64);
    let (pes, [x, y]) = (width * height, request.root.map(|at| at as u64));
    let hops = match request.kind {
        Kind::Broadcast | Kind::Reduce => x.max(width - 1 - x) + y.max(height - 1 - y),
        Kind::Shift => (width - 1).min(2) + (height - 1).min(2),
        _ => width - 1 + height - 1,
    };
    let ramp = match request.kind {
        // Before all know a sum, its words have been received 2 (P - 1) times.
        Kind::AllReduce => (2 * (pes - 1) * words).div_ceil(pes),
        Kind::AllGather | Kind::ReduceScatter | Kind::AllToAll => (pes - 1) * words,
        Kind::Broadcast | Kind::Reduce | Kind::Shift => 0,
    };
    let crossing = |length: u64, lines: u64| length / 2 * length.div_ceil(2) * lines * words;
    let bisection =
        if request.kind == Kind::AllToAll { crossing(width, height).max(crossing(height, width)) } else { 0 };
    let distance = if hops == 0 { 0 } else { hops * u64::from(target.hop_cycles) + words };
    let bounds = [(bisection, Limit::Bisection), (ramp, Limit::Ramp), (distance, Limit::Distance)];
    let (cycles, limit) = bounds.into_iter().max_by_key(|bound| bound.0).expect("there are three");
    Bound { cycles, limit }
}
