//! Repeated layers as loops over stacked weights: finding them, and streaming their weights.
//!
//! What follows plans, and writes code for, each distinct layer once.

mod indexing;
mod recompute;
mod repeats;
mod reroll;
mod roll;
mod scan;
mod streaming;

pub use recompute::{Kept, kept_bytes, recompute_layers};
pub use reroll::reroll;
pub use scan::{Scan, counted_loop, is_row};
pub use streaming::stream_weights;
