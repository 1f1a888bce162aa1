//! Collectives on lines and rectangles of PEs: their trees, routes, colours and code.
//!
//! Every collective consumes all that it sends and leaves each switch as it found it. Whatever waits, waits for a
//! word that is earlier in one global order, so none can deadlock however small the buffers.
//!
//! `compile` and [`build`], which makes a program of one collective alone, share the trees, multicasts,
//! collection and reduce-scatter. The all-gather, all-to-all and shift of `standalone` serve [`build`] only.

pub(crate) mod climb;
pub(crate) mod line;
pub(crate) mod multicast;
pub(crate) mod roles;
pub(crate) mod scatter;
mod spans;
mod standalone;
pub(crate) mod tree;
pub(crate) mod wiring;

pub use standalone::{Algorithm, Bound, Kind, Limit, Operator, Refusal, Request, bound, build};
