//! Typed views and builders for the `prim`, `dist` and `fabric` dialects.
//!
//! Between passes a program is an MLIR module. A pass reads it into these dense arrays, computes, and writes ops.
//! This crate does not link MLIR, so the passes build and test in seconds.

mod affine;
mod builder;
mod diagnostic;
pub mod dist;
mod graph;
mod module;
mod moves;
mod replace;
mod ring;
mod scalar;
pub mod spatial;
mod tensor;
mod verify;

pub use affine::Affine;
pub use builder::Builder;
pub use diagnostic::{Diagnostic, Location};
pub use graph::ops::{Address, Collective, CollectiveKind, Kernel, OpKind, Reduction, Start};
pub use graph::ops::{Fetch, Panels, Sharding, Transfer};
pub use graph::{Block, Boundary, Extent, Graph, Op, Value};
pub use module::{Channel, ChannelKind, Mesh, Module, Pace, Pattern, Program, Stage, Step, System};
pub use moves::{Move, Piece, Range, Separable};
pub use replace::replace_ops;
pub use ring::Ring;
pub use scalar::{Body, Node, Scalar, ScalarOp};
pub use tensor::{Tensor, spliced};
pub use verify::{
    MAX_NESTING, Part, planes_at, verify, verify_graph, verify_kernel, verify_reads, verify_system, verify_target,
};
pub use waferc_fabric::array::{Array, Element, Port, Shards, row_major_strides, seat};
pub use waferc_fabric::layout::{Axis, Digit, Layout, MOST_DIGITS, Order, Spread};
pub use waferc_fabric::parts;
