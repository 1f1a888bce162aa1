//! Turns a partitioned graph into the program that every PE of a region runs.
//!
//! The modules form layers, and each imports only those before it:
//!
//! 1. `asm` and `patterns`: PE code, and the names of channels.
//! 2. `collectives`, `machine`, `tile`, `compute`, `feed` and `writer`: generators of routes and code.
//! 3. `steps`: one plan for each kind of op, which gives its channels, scratch, cycles and code.
//! 4. `arithmetic`, `costs`, `links`, `route`, `allocate`, `predict` and `notes`: whole programs, by asking their steps.
//! 5. `emit`, `codegen`, `schedule` and `standalone`.

pub mod allocate;
mod arithmetic;
mod asm;
pub mod codegen;
mod collectives;
mod compute;
mod costs;
pub mod emit;
pub mod feed;
pub mod links;
mod machine;
mod notes;
mod patterns;
pub mod predict;
pub mod route;
pub mod schedule;
pub mod standalone;
mod steps;
mod tile;
mod writer;

pub use arithmetic::work;
pub use compute::expand::legalize_options;
pub use costs::MeshCosts;
