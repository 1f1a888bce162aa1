//! Collectives on lines and rectangles of PEs: their trees, routes, colours and code.
//!
//! Every collective consumes all that it sends, and either leaves each switch as it found it or rewrites it before use.
//! Whatever waits, waits for a word that is earlier in one global order, so none can deadlock however small the buffers.
//!
//! These generators serve both `compile` and [`build`], which makes a program of one collective alone.

pub(crate) mod barrier;
pub(crate) mod climb;
pub(crate) mod gather;
pub(crate) mod line;
pub(crate) mod multicast;
pub(crate) mod ring;
pub(crate) mod roles;
pub(crate) mod scatter;
mod spans;
mod standalone;
pub(crate) mod trade;
pub(crate) mod tree;
pub(crate) mod wiring;

pub use standalone::{Algorithm, Bound, Kind, Limit, Operator, Refusal, Request, bound, build};
