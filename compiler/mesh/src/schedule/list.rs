//! List scheduling: of the steps that are ready, the next is the one for which the PEs would wait least.
//!
//! No barrier lies between steps. So arithmetic fills the time in which another step's words are on their way, and waves
//! that run the same way follow each other closely.

use std::collections::HashMap;

use waferc_fabric::target::Target;
use waferc_ir::{Block, Graph, Mesh, Op};

use super::{is_fixed, rearrange};
use crate::machine::Machine;
use crate::predict::Predictor;
use crate::predict::clocks::Clocks;

/// A step moves ahead by so many places at most, which bounds what is alive at once, and the work of choosing.
const LOOKAHEAD: usize = 32;

pub fn overlapped(graph: &Graph, mesh: &Mesh, target: &Target) -> Graph {
    fn visit(block: &Block, twin: &mut Block, predictor: &Predictor<'_>, size: [usize; 2]) {
        let inner = block.ops.iter().flat_map(Op::blocks).zip(twin.ops.iter_mut().flat_map(Op::blocks_mut));
        inner.for_each(|(block, twin)| visit(block, twin, predictor, size));
        if !is_fixed(block) {
            rearrange(twin, &order(block, predictor, size));
        }
    }
    let mut twin = graph.clone();
    visit(&graph.body, &mut twin.body, &Predictor::new(graph, Machine::of(mesh, target)), mesh.size);
    twin
}

fn order(block: &Block, predictor: &Predictor<'_>, size: [usize; 2]) -> Vec<usize> {
    let makers: HashMap<_, _> =
        block.ops.iter().enumerate().flat_map(|(at, op)| op.results.iter().map(move |&value| (value, at))).collect();
    let sources = |op: &Op| Vec::from_iter(op.uses().iter().filter_map(|value| makers.get(value).copied()));
    let sources: Vec<_> = block.ops.iter().map(sources).collect();
    let (mut clocks, mut order, mut done) = (Clocks::new(size), Vec::new(), vec![false; sources.len()]);
    while let Some(first) = done.iter().position(|done| !done) {
        let near = first..sources.len().min(first + LOOKAHEAD);
        let ready = near.filter(|&at| !done[at] && sources[at].iter().all(|&source| done[source]));
        let mut best: Option<(usize, Clocks)> = None;
        // A loop or a branch keeps its place.
        for at in ready.filter(|&at| at == first || block.ops[at].blocks().is_empty()) {
            let mut after = clocks.clone();
            predictor.advance(&block.ops[at], &mut after, 0);
            if best.as_ref().is_none_or(|(_, best)| after.waited < best.waited) {
                best = Some((at, after));
            }
            if best.as_ref().is_some_and(|(_, best)| best.waited == clocks.waited) {
                break;
            }
        }
        let (at, after) = best.expect("the first step that is left is ready");
        (done[at], clocks) = (true, after);
        order.push(at);
    }
    order
}
