//! A place-and-route compiler for wafer-scale meshes, with a cycle-accurate runtime.
//!
//! A [`Model`] is compiled under a [`Mapping`] to an [`Artifact`], which runs on [`Arrays`]. For GPUs it is compiled to a
//! [`CudaProject`]. A [`graph::Graph`] builds a model op by op, and a [`spatial::Kernel`] builds one as a PE program.
//!
//! ```
//! use waferc::{Array, Arrays, Mapping, Model, RunOptions};
//!
//! let text = "func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
//!     %0 = stablehlo.multiply %x, %x : tensor<4xf32>
//!     return %0 : tensor<4xf32>
//! }";
//! let mut mapping = Mapping::default();
//! mapping.region = Some([2, 2]);
//! let artifact = Model::new(text, "square.mlir").compile(&mapping)?;
//!
//! let mut inputs = Arrays::default();
//! inputs.insert("arg0", Array::from_f32(&[4], &[1.0, 2.0, 3.0, 4.0]).unwrap());
//! let run = artifact.run(&inputs, &RunOptions::default())?;
//! assert_eq!(run.outputs.get("out0").and_then(Array::to_f32).unwrap(), [1.0, 4.0, 9.0, 16.0]);
//! println!("{} cycles", run.cycles);
//! # Ok::<(), waferc::Error>(())
//! ```

mod arrays;
mod artifact;
mod budget;
pub mod check;
pub mod cluster;
pub mod collective;
mod compile_options;
mod cuda;
mod defects;
mod divergence;
mod error;
mod export;
mod files;
mod folder;
pub mod graph;
mod listing;
mod mapping;
mod model;
mod pipeline;
mod plan;
mod remap;
mod report;
mod route;
mod run;
mod session;
mod source;
pub mod spatial;
mod study;
mod syntax;
mod target;
mod topology;
mod weights;

pub use arrays::{Array, Arrays, Comparison, Tolerance, Weights};
pub use artifact::{Artifact, Pe, Port, Summary};
pub use budget::Budget;
pub use compile_options::CompileOptions;
pub use cuda::{CudaOptions, CudaProject, CudaStep, CudaSummary, Devices};
pub use defects::{Census, DefectMap, DefectModel, Survey};
pub use divergence::{Divergence, Mismatch};
pub use error::{Diagnostic, Error};
pub use export::run::{CslProgram, CslRun};
pub use files::{read_text, write_atomically};
pub use mapping::Mapping;
pub use model::{Model, Program};
pub use pipeline::Pass;
pub use plan::Plan;
pub use remap::Remapped;
pub use report::{Difference, Report, Threshold};
pub use route::{Netlist, Routes};
pub use run::{Peers, Run, RunMode, RunOptions};
pub use session::Session;
pub use study::{Study, StudyOptions};
pub use target::Target;
pub use waferc_fabric::array::Element;
pub use waferc_mapper::Objective;

/// The manual's Rust runs with the doctests.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/library.md")]
struct Manual;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/scale.md")]
struct WholeModels;
