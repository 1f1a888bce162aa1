//! MLIR text to a syntax tree.
//!
//! The pretty and the generic form of a module give the same tree: attributes carry their generic names, every
//! operand is defined before its use, and nesting is bounded, so the tree can be walked by recursion.

mod attributes;
mod cursor;
mod dense;
mod gspmd;
mod parser;
mod pretty;
mod sharding;
mod sources;
mod tree;
mod types;

pub use gspmd::gspmd_shardings;
pub use parser::parse;
pub use tree::{Attribute, Attributes, Function, Mesh, MeshName, Module, Operation, Region, Sharding};
pub use tree::{TensorType, Type, ValueId};
