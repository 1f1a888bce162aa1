//! The machine: targets, instruction set, defect maps and the artifact format.
//!
//! This crate knows nothing of graphs, of MLIR, of text files or of how programs are simulated.

pub mod array;
pub mod artifact;
pub mod assembly;
pub mod binding;
pub mod defects;
pub mod encoding;
pub mod feed;
pub mod isa;
mod lanes;
pub mod layout;
pub mod parts;
pub mod routing;
pub mod site;
pub mod target;
pub mod wire;
