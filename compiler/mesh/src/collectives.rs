//! Generators of collectives along lines of PEs: their trees, routes, colours and code.
//!
//! Every collective consumes all that it sends, and either leaves each switch as it found it or rewrites it before use.
//! Whatever waits, waits for a word that is earlier in one global order, so none can deadlock however small the buffers.

pub mod all_to_all;
pub mod barrier;
pub mod gather;
pub mod line;
pub mod multicast;
pub mod reduce;
pub mod ring;
pub mod roles;
pub mod scatter;
pub mod sides;
pub mod spans;
pub mod tree;
pub mod wiring;
