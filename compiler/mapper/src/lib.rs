//! Searches for the mapping of a program onto wafers, and runs the passes in their order.
//!
//! Whether a plan fits, and how fast it is, is known only once its code exists. So the search lies above the passes, and
//! tries its candidates by running them on copies.

mod bind;
mod capacity;
mod chain;
mod digits;
mod objective;
mod options;
mod passes;
mod plan;
mod refusal;
mod region;
mod replicas;
mod schedule;
mod search;
mod stages;
mod trial;

pub use objective::Objective;
pub use options::{Constraints, Options, RegionPin, Rewrites};
pub use passes::advance;
