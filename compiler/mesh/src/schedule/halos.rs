//! Chooses the shifts that end early, and leave their margins to travel while a kernel computes its interior.

use std::collections::HashSet;

use waferc_fabric::target::Target;
use waferc_ir::{Block, Graph, Mesh, Op, OpKind, Value};

use crate::machine::Machine;
use crate::predict::Predictor;

/// Overlaps every kernel for which the wait that is saved outweighs the shorter strips.
pub fn overlapped(graph: &Graph, mesh: &Mesh, target: &Target) -> Graph {
    let eager = overlap_all(graph);
    if eager == *graph {
        return eager;
    }
    let mut plain = eager.clone();
    plain.body.walk_mut(&mut |op| set_early(op, false));
    let mut worthy = HashSet::new();
    let predictors = [&eager, &plain].map(|graph| Predictor::new(graph, Machine::of(mesh, target)));
    let mut blocks = vec![[&eager.body, &plain.body]];
    while let Some([early, late]) = blocks.pop() {
        let (mut shifts, mut saved) = (Vec::new(), 0.0);
        for (early, late) in early.ops.iter().zip(&late.ops) {
            blocks.extend(early.blocks().into_iter().zip(late.blocks()).map(<[_; 2]>::from));
            saved += predictors[1].own_cycles(late) - predictors[0].own_cycles(early);
            if matches!(early.kind, OpKind::Shift { early: true, .. }) {
                shifts.push(early.results[0]);
            } else {
                worthy.extend(shifts.drain(..).filter(|_| saved > 0.0));
                saved = 0.0;
            }
        }
    }
    let mut twin = graph.clone();
    bring_together(&mut twin.body, &|window| worthy.contains(&window));
    twin
}

/// Overlaps wherever it can, whatever that costs.
pub fn overlap_all(graph: &Graph) -> Graph {
    let mut twin = graph.clone();
    bring_together(&mut twin.body, &|window| waferc_ir::dist::is_windowed(graph[window].spread()));
    twin
}

fn set_early(op: &mut Op, to: bool) {
    if let OpKind::Shift { early, .. } = &mut op.kind {
        *early = to;
    }
}

/// Puts each chosen shift just before its first reader, if that is a kernel, and has it end early.
fn bring_together(block: &mut Block, is_chosen: &dyn Fn(Value) -> bool) {
    block.ops.iter_mut().flat_map(Op::blocks_mut).for_each(|inner| bring_together(inner, is_chosen));
    let mut held: Vec<Op> = Vec::new();
    for op in std::mem::take(&mut block.ops) {
        if matches!(op.kind, OpKind::Shift { .. }) && is_chosen(op.results[0]) {
            held.push(op);
            continue;
        }
        let used = if held.is_empty() { Vec::new() } else { op.uses() };
        for mut shift in held.extract_if(.., |shift| used.contains(&shift.results[0])) {
            set_early(&mut shift, matches!(op.kind, OpKind::Kernel(_)));
            block.ops.push(shift);
        }
        block.ops.push(op);
    }
    block.ops.extend(held);
}
