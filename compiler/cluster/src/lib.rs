//! Compiles `prim` for GPUs: one program that every rank runs, as a project of CUDA and NCCL.
//!
//! `spmd` gives each rank its share and inserts collectives. `plan`'s rewrites and fusion follow, as for a wafer, and
//! `tune` then reshapes what a GPU would do badly. `overlap` orders the steps, `network` proves that messages match,
//! and `cuda` writes the text.

mod cuda;
mod memory;
mod network;
mod overlap;
mod product;
mod spmd;
mod tune;

use waferc_ir::{Diagnostic, Graph};

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Allows TF32, cheaper division and roots, and multiply-adds wherever nvcc finds them.
    pub fast_math: bool,
    /// Leaves out the rewrites that change rounding.
    pub exact: bool,
}

/// The files that are a program's own, beside [`waferc_cuda::FILES`].
#[derive(Clone, Debug)]
pub struct Project {
    pub files: Vec<(&'static str, Vec<u8>)>,
    pub census: Census,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Census {
    pub ranks: usize,
    pub kernels: usize,
    pub products: usize,
    pub communications: usize,
    pub device_loops: usize,
    /// On each GPU.
    pub bytes: usize,
}

impl Project {
    /// Every file, with its path.
    pub fn all_files(&self) -> impl Iterator<Item = (&'static str, &[u8])> {
        let shared = waferc_cuda::FILES.iter().map(|&(path, text)| (path, text.as_bytes()));
        self.files.iter().map(|(path, bytes)| (*path, &bytes[..])).chain(shared)
    }
}

/// Compiles a verified graph that has not been legalized.
pub fn compile(graph: Graph, options: &Options) -> Result<Project, Diagnostic> {
    let grid = spmd::Grid::of(&graph)?;
    let graph = spmd::partition(&waferc_legalize::for_cluster(graph, grid.ranks()), &grid);
    let mut graph = tune::before_fusion(graph);
    waferc_plan::rewrite(&mut graph, options.exact);
    waferc_plan::fuse(&mut graph);
    graph = tune::after_fusion(graph);
    overlap::order(&mut graph.body);
    cuda::write(&graph, grid.ranks(), options)
}
