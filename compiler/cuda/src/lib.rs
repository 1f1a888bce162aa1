//! Compiles `prim` for GPUs: one program that every rank runs, as a project of CUDA and NCCL.
//!
//! `spmd` gives each rank its share and inserts collectives. `plan`'s rewrites and fusion follow, as for a wafer, and
//! `tune` then reshapes what a GPU would do badly, and hands groups of ops to `routines`.
//! `overlap` orders the steps, `network` proves that messages match,
//! `cuda` writes the text, and `predict` gives each launch a time.
//! Given a cluster, a collective follows a schedule of `waferc_collectives` where that wins.

mod cuda;
mod donation;
mod lanes;
mod memory;
mod network;
mod overlap;
mod predict;
mod product;
mod ranking;
mod routines;
mod spmd;
mod tune;

use std::sync::Arc;

use waferc_collectives::{Job, Network, Outcome, Rules, Topology};
use waferc_ir::{Diagnostic, Graph, Location};

pub use self::cuda::collective_project;
pub use self::predict::{Cost, Step};

#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// Allows TF32, cheaper division and roots, and multiply-adds wherever nvcc finds them.
    pub fast_math: bool,
    /// How far rewrites may change rounding.
    pub rounding: waferc_transform::Rounding,
    /// A temporary with more bytes than this is computed in strips.
    pub largest_temporary: usize,
}

/// The cluster that a program runs on. The program takes its first GPUs.
#[derive(Clone, Copy, Debug)]
pub struct Cluster<'t> {
    pub topology: &'t Topology,
    pub rail_only: bool,
}

/// The files that are a program's own, beside [`waferc_cuda_runtime::FILES`].
#[derive(Clone, Debug)]
pub struct Project {
    pub files: Vec<(&'static str, Vec<u8>)>,
    pub statistics: Statistics,
    /// None for a project that is one collective.
    pub prediction: Option<Prediction>,
    /// The planned collectives, if the program was compiled for a cluster.
    pub planned: Option<Planned>,
}

/// Times on an H100 SXM.
#[derive(Clone, Debug)]
pub struct Prediction {
    pub steps: Vec<Step>,
    pub predicted_us: f64,
    pub roofline_us: f64,
}

/// A program's collectives, on the part of the cluster that it takes.
#[derive(Clone, Debug)]
pub struct Planned {
    pub topology: Topology,
    pub calls: Vec<Call>,
}

#[derive(Clone, Debug)]
pub struct Call {
    pub location: Location,
    /// How often it is expected to run.
    pub times: f64,
    /// A ragged all-to-all has no plan here, because it is planned as it runs.
    pub plan: Option<Arc<(Job, Outcome)>>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Statistics {
    pub ranks: usize,
    pub kernels: usize,
    pub products: usize,
    pub communications: usize,
    /// The communications that follow a synthesised schedule.
    pub planned: usize,
    pub device_loops: usize,
    /// The memory that each GPU needs.
    pub bytes: usize,
}

impl Project {
    /// Every file, with its path.
    pub fn all_files(&self) -> impl Iterator<Item = (&'static str, &[u8])> {
        let shared = waferc_cuda_runtime::FILES.iter().map(|&(path, text)| (path, text.as_bytes()));
        self.files.iter().map(|(path, bytes)| (*path, &bytes[..])).chain(shared)
    }
}

/// Compiles a verified graph that has not been legalized.
pub fn compile(graph: Graph, options: &Options, cluster: Option<Cluster<'_>>) -> Result<Project, Diagnostic> {
    let grid = spmd::Grid::of(&graph)?;
    let topology = cluster
        .map(|cluster| cluster.topology.first(grid.ranks(), cluster.rail_only))
        .transpose()
        .map_err(refusal(&graph.location))?;
    let rules = Rules { rail_only: cluster.is_some_and(|cluster| cluster.rail_only), line_rate: false };
    let network = topology.as_ref().map(|it| Network::new(it, rules)).transpose().map_err(refusal(&graph.location))?;
    let graph = spmd::partition(&waferc_legalize::for_cluster(graph, grid.ranks()), &grid, options.rounding);
    let mut routines = routines::Routines::default();
    let mut graph = tune::before_fusion(graph, &mut routines);
    waferc_transform::rewrite(&mut graph, options.rounding);
    waferc_transform::fuse(&mut graph);
    graph = donation::scatter_updates(graph);
    // Tuning repeats arithmetic and adds copies, which are no part of the roofline.
    let roofline_us = predict::roofline_us(&graph, options.fast_math);
    let Options { fast_math, rounding, largest_temporary } = *options;
    let choices = tune::Choices { exact: rounding == waferc_transform::Rounding::Exact, fast_math, largest_temporary };
    graph = donation::preserve_old_values(tune::after_fusion(graph, &mut routines, &choices));
    overlap::order(&mut graph.body);
    cuda::write((&graph, &routines), grid.ranks(), options, network.as_ref(), roofline_us)
}

fn refusal(location: &Location) -> impl FnOnce(waferc_collectives::Fault) -> Diagnostic {
    move |fault| Diagnostic::new(location, fault.cause, fault.remedy)
}
