//! The reference interpreter of `prim`, and random programs to hold against it.
//!
//! The interpreter is the oracle, and never a back end. It shares no arithmetic with the compiler or the simulator.

mod collective;
mod compare;
mod interpreter;
mod listing;
pub mod number;
mod ports;
pub mod random;
pub mod scalar;
mod space;

pub use compare::difference;
pub use interpreter::interpret;
pub use listing::listing;
use waferc_ir::{Element, Location, ScalarOp};

/// Why a graph has no results.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Input(String),
    #[error("{0} is not defined on {1}")]
    Undefined(ScalarOp, Element),
    #[error("{0}: an index is out of range, or a move leaves an element unset")]
    OutOfRange(Location),
    #[error("{0}: the loop is still going after {trips} trips", trips = interpreter::MOST_TRIPS)]
    Endless(Location),
    #[error("{0}: not an operation of prim")]
    NotPrim(Location),
}

/// The seeds that `WAFERC_SEEDS` names, as `FIRST..END` or as one number, or else the usual ones.
pub fn seeds(usual: &str) -> std::ops::Range<u64> {
    let text = std::env::var("WAFERC_SEEDS").unwrap_or_else(|_| usual.into());
    let number = |text: &str| text.parse::<u64>().expect("a whole number");
    text.split_once("..").map_or_else(|| number(&text)..number(&text) + 1, |(first, end)| number(first)..number(end))
}
