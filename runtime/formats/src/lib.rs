//! Readers of the files that people type: text, JSON and TOML in general, and targets and defect maps in particular.
//!
//! They live apart from the machine's crate, so that the simulator and the checker need no parser.

pub mod defects;
pub mod document;
pub mod target;
pub mod text;
