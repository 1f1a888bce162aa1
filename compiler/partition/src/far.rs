//! Takes a move that goes far along several dimensions one dimension at a time.
//!
//! Each part then stays on its lines, where it is relayed with no headers. As one move it would need the general exchange.

use waferc_ir::{Graph, OpKind, Range, Separable, replace_ops};

/// Up to so many rows are shifted from neighbour to neighbour, and a dimension of up to twice as many is seldom split.
const NEAR: usize = 16;

pub fn with_far_moves_apart(graph: Graph) -> Graph {
    replace_ops(graph, &mut |out, op| {
        let (OpKind::Move(moved), true) = (&op.kind, op.has_one_source()) else { return None };
        let (mut rest, mut source, shape) = (Separable::of(&moved.pieces)?, op.operands[0], out.shape(op.results[0]));
        let is_far = |&dim: &usize| {
            let Range { from, from_step, to, to_step, .. } = rest.main(dim);
            let is_displaced =
                (from as i64 * to_step as i64 - to as i64 * from_step).unsigned_abs() as usize > NEAR * to_step;
            (is_displaced || from_step < 0) && out.graph[source].shape[dim].min(shape[dim]) > 2 * NEAR
        };
        let mut far = Vec::from_iter((0..shape.len()).filter(is_far));
        far.sort_by_key(|&dim| NEAR * shape[dim] / out.graph[source].shape[dim]);
        far.pop().filter(|_| !far.is_empty())?;
        let whole = |size: usize| vec![Range::new(size, 0, 0)];
        for dim in far {
            let mut sizes = out.shape(source);
            let mut own = Separable(sizes.iter().copied().map(whole).collect());
            (own.0[dim], sizes[dim]) = (std::mem::replace(&mut rest.0[dim], whole(shape[dim])), shape[dim]);
            source = out.assemble(&sizes, moved.fill, own.pieces().into_iter().map(|piece| (source, piece)).collect());
        }
        Some(out.assemble(&shape, moved.fill, rest.pieces().into_iter().map(|piece| (source, piece)).collect()))
    })
}
