//! Repeated layers as loops over stacked weights: finding them, and streaming their weights.
//!
//! What follows plans, and writes code for, each distinct layer once.

mod indexing;
mod peak;
mod repeats;
mod reroll;
mod roll;
mod scan;
mod streaming;
mod strips;

pub use peak::flatten_peak;
pub use reroll::reroll;
pub use scan::{Scan, is_row};
pub use streaming::stream_weights;
pub use strips::Batch;
