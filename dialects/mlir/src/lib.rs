//! The `prim`, `dist` and `fabric` dialects in MLIR, and the passage between them and the views of `waferc_ir`.
//!
//! An [`Ir`] is always verified twice over: by MLIR against the definitions in `waferc_ods`, and by `waferc_ir` against the
//! rules of its stage. Reading what was written gives the same view, but that tensors are numbered afresh in the
//! order of their definitions. So what a pass does depends on the module alone, and a dump resumes exactly.

mod context;
mod expand;
mod ir;
mod location;
mod parse;
mod read;
mod screen;
mod sys;
mod text;
mod write;

pub use context::Context;
pub use expand::{Sizes, parameters};
pub use ir::{Ir, Upstream};
pub use text::{is_dump, is_kernel, without_locations};

/// Of the dialects' syntax and meaning. A module states it, and one of another version is refused.
const VERSION: usize = 1;
/// The function that holds a graph. Every other function is a scalar body.
const ENTRY: &str = "main";
/// The type of whatever is no number in a kernel, and the remedy for a kernel that does not parse.
const HANDLE: &str = "!fabric.handle";
const LANGUAGE: &str = "docs/spatial.md lists the ops of a kernel, and how each is written";
