//! Chooses among the orders of a region's steps.

use waferc_ir::{Graph, Mesh};
use waferc_mesh::{allocate, codegen, schedule};
use waferc_partition::Solver;

use crate::Options;

/// The share of the cycles that another schedule must get below, to be worth the memory that it takes.
const WORTHWHILE: f64 = 0.995;

/// Orders the steps for the least memory, and then takes each alternative that fits and is predicted to be faster.
pub fn schedule(graph: &mut Graph, mesh: &Mesh, options: &Options) {
    let (target, is_shaken) = (options.target, matches!(options.constraints.solver, Solver::Shaken(_)));
    let cycles = |mut graph: Graph| {
        allocate::allocate(&mut graph, mesh, target).ok()?;
        Some(codegen::codegen(&graph, mesh, target).ok()?.prediction.cycles as f64)
    };
    schedule::lean(graph);
    for alternative in schedule::alternatives(graph) {
        let other = alternative(graph, mesh, target);
        if other != *graph
            && cycles(other.clone()).zip(cycles(graph.clone())).is_some_and(|(new, old)| new < WORTHWHILE * old)
        {
            *graph = other;
        }
    }
    // Tests reach overlapped halos by this, also where those do not pay.
    if let Some(eager) = is_shaken
        .then(|| schedule::overlap_all(graph))
        .filter(|eager| !graph.is_fed() && cycles(eager.clone()).is_some())
    {
        *graph = eager;
    }
}
