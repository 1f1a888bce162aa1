//! Analyses and transformations of graphs. They know no machine and choose no layout.

mod fuse;
mod layers;
pub mod memory;
mod narrow;
pub mod renaming;
mod rewrite;
mod rows;
mod siblings;
pub mod stacks;
mod tidy;
mod tile;
mod trips;

pub use fuse::{fuse, is_view, recompute};
pub use layers::{Kept, Scan, kept_bytes, recompute_layers, reroll, stream_weights};
pub use narrow::widen_late;
pub use renaming::Renaming;
pub use rewrite::{Rounding, rewrite};
pub use rows::{Row, Rows};
pub use siblings::batch_siblings;
pub use tidy::remove_dead;
pub use tile::{Tiling, gathers_in_panels, lookups_in_strips};
pub use trips::Trips;
