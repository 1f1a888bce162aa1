//! Fuses kernels and gives each tensor a layout. It knows a machine only through [`Costs`].

mod costs;
mod fuse;
mod partition;
mod stages;
mod tidy;

pub use costs::{Costs, Placed};
pub use fuse::fuse;
pub use partition::{leanest_layout, partition};
pub use stages::{Balance, Link, Stages, split};
