//! Takes two trips of a short loop at a time. Its state can then go back and forth between two buffers, where one trip
//! would have to copy it home.

use waferc_ir::{Block, Graph, Op, OpKind, Tensor, Value};
use waferc_transform::{Renaming, Trips};

const MOST_OPS: usize = 48;
const FEWEST_TRIPS: f64 = 4.0;

pub fn in_pairs(graph: &Graph) -> Graph {
    let (mut twin, trips) = (graph.clone(), Trips::new(graph));
    visit(&graph.body, &mut twin.body, &mut twin.tensors, &trips);
    twin
}

fn visit(block: &Block, twin: &mut Block, tensors: &mut Vec<Tensor>, trips: &Trips<'_>) {
    for (original, mut op) in block.ops.iter().zip(std::mem::take(&mut twin.ops)) {
        original.blocks().into_iter().zip(op.blocks_mut()).for_each(|(block, twin)| visit(block, twin, tensors, trips));
        let is_short = |body: &Block| body.ops.len() <= MOST_OPS && body.ops.iter().all(|op| op.blocks().is_empty());
        if let (Some(count @ FEWEST_TRIPS..), OpKind::While { body, .. }) = (trips.exactly(original), &mut op.kind)
            && is_short(body)
            && !original.has_transfers()
        {
            let once = body.clone();
            body.results = trip(&once, &once.results, &mut body.ops, tensors);
            if count % 2.0 == 1.0 {
                op.operands = trip(&once, &op.operands, &mut twin.ops, tensors);
            }
        }
        twin.ops.push(op);
    }
}

/// Appends a copy of a body that starts from `state`, and returns the next state.
fn trip(body: &Block, state: &[Value], ops: &mut Vec<Op>, tensors: &mut Vec<Tensor>) -> Vec<Value> {
    // A state may come with more copies than the body expects.
    let narrow = |(&param, &value): (&Value, &Value)| {
        let (operands, results, location) = (vec![value], vec![param], body.ops[0].location.clone());
        Renaming::default().op(&Op { kind: OpKind::Narrow, operands, results, location, scratch: None }, tensors)
    };
    let narrows = Vec::from_iter(body.params.iter().zip(state).map(narrow));
    let mut renaming = Renaming::new(body.params.iter().copied().zip(narrows.iter().map(|op| op.results[0])));
    ops.extend(narrows.into_iter().chain(body.ops.iter().map(|op| renaming.op(op, tensors))));
    renaming.values(&body.results)
}
