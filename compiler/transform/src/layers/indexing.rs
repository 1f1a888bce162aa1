//! Makes operands of the indices at which layers read and write one stack, such as a KV cache, so that their ops are alike.

use std::collections::{HashMap, HashSet};

use waferc_ir::{Address, Array, Body, Builder, Element, Graph, Move, Node, Op, OpKind, Start, Value};

use super::scan::row_addresses;
use crate::stacks::{row_piece, with_rows};

/// Fewer ops on stacks of one shape are left as they are.
const FEWEST: usize = 3;

/// The stack and the row of it that an op slices out, if it does.
pub fn sliced_row(graph: &Graph, op: &Op) -> Option<(Value, usize)> {
    let (OpKind::Move(moved), &[stack]) = (&op.kind, &op.operands[..]) else { return None };
    let (shape, row) = (&graph[stack].shape, moved.pieces[0].first()?.from);
    let is_row = moved.pieces[0] == row_piece(shape, row, 1) && graph[op.results[0]].shape == with_rows(shape, 1);
    (is_row && shape[0] > 1).then_some((stack, row))
}

/// The row of its first operand that an op replaces with its second, if it does.
fn replaced_row(graph: &Graph, op: &Op) -> Option<usize> {
    let (OpKind::Move(Move { pieces, .. }), &[stack, row]) = (&op.kind, &op.operands[..]) else { return None };
    let (shape, mut piece) = (&graph[stack].shape, pieces[1].clone());
    let at = std::mem::take(&mut piece.first_mut()?.to);
    let is_row = graph[row].shape == with_rows(shape, 1) && piece == row_piece(shape, 0, 1);
    (is_row && graph[op.results[0]].shape == *shape && pieces[0] == row_piece(shape, 0, shape[0])).then_some(at)
}

/// Whether a scatter writes into the first row of its table for want of a start.
fn lacks_start(graph: &Graph, op: &Op) -> bool {
    let OpKind::Scatter { addresses, combine } = &op.kind else { return false };
    let updates = &graph[op.operands[combine.results.len()]].shape;
    let is_single = |first: &Address| first.start.is_none() && first.factor.is_none_or(|factor| updates[factor] == 1);
    addresses.first().is_some_and(is_single) && graph[op.operands[0]].shape[0] > 1
}

pub fn expose_indices(graph: &mut Graph) {
    let (mut slices, mut writes, mut read) = (HashMap::<_, usize>::new(), HashMap::<_, usize>::new(), HashSet::new());
    for op in &graph.body.ops {
        sliced_row(graph, op).into_iter().for_each(|(stack, _)| *slices.entry(stack).or_default() += 1);
        if replaced_row(graph, op).is_some() || matches!(op.kind, OpKind::Scatter { .. }) {
            *writes.entry(graph[op.results[0]].clone()).or_default() += 1;
        }
        read.extend(op.operands.iter().copied().filter(|_| !matches!(op.kind, OpKind::Kernel(_))));
    }
    let (ops, mut out) = (std::mem::take(&mut graph.body.ops), Builder::new(std::mem::take(graph)));
    for mut op in ops {
        out.location = op.location.clone();
        let is_updated =
            |out: &Builder, stack: Value| writes.get(&out.graph[stack]).is_some_and(|&count| count >= FEWEST);
        let index =
            |out: &mut Builder, row: usize| out.constant(Array::from_bits(Element::I32, Vec::new(), [row as u64]));
        let addresses =
            |out: &Builder, stack, row| row_addresses(&out.shape(stack), &out.shape(row)).expect("it is a row");
        if let Some((stack, row)) =
            sliced_row(&out.graph, &op).filter(|it| slices[&it.0] < FEWEST && is_updated(&out, it.0))
        {
            (op.kind, op.operands) =
                (OpKind::Gather(addresses(&out, stack, op.results[0])), vec![stack, index(&mut out, row)]);
        } else if let Some(row) = replaced_row(&out.graph, &op).filter(|_| is_updated(&out, op.results[0])) {
            let combine = Body::build(&[out.element(op.results[0]); 2], |_, params| vec![params[1]]);
            op.kind = OpKind::Scatter { addresses: addresses(&out, op.operands[0], op.operands[1]), combine };
            op.operands.push(index(&mut out, row));
        } else if lacks_start(&out.graph, &op) && is_updated(&out, op.results[0]) {
            op.operands.insert(2 * op.results.len(), index(&mut out, 0));
            if let OpKind::Scatter { addresses, .. } = &mut op.kind {
                addresses[0].start = Some(Start { factors: Vec::new() });
            }
        } else if let (OpKind::Kernel(kernel), [], &[result]) = (&op.kind, &op.operands[..], &op.results[..])
            && let &Node::Const(bits) = kernel.body.node(kernel.body.results[0])
            && (out.element(result), out.graph[result].elements(), &kernel.reduction) == (Element::I32, 1, &None)
            && read.contains(&result)
            && writes.values().any(|&count| count >= FEWEST)
        {
            op.kind = OpKind::Constant(Array::from_bits(Element::I32, out.shape(result), [bits]));
        }
        out.graph.body.ops.push(op);
    }
    *graph = out.graph;
}
