//! Finds the tiles that can lie inside their own padded or updated copies, so that making those copies nothing.

use waferc_ir::{Graph, Op, OpKind, Range, Separable, dist, row_major_strides};

use super::shift::{Buffer, ShiftPlan, reads_margins_only};

/// How many bytes into its result's tile an op puts its operand's, if that arrives there in one piece.
pub fn inset(graph: &Graph, op: &Op, size: [usize; 2]) -> Option<usize> {
    let (OpKind::Move(moved) | OpKind::Shift { moved, .. }, &[source]) = (&op.kind, &op.operands[..]) else {
        return None;
    };
    let (from, to, piece) = (&graph[source], &graph[op.results[0]], &moved.pieces[0]);
    (from.spread().is_plain() && to.spread().is_plain()).then_some(())?;
    let (inner, outer) = (from.tile(), to.tile());
    let dim = (0..inner.len()).find(|&dim| outer[dim] > 1)?;
    let is_whole =
        piece.iter().zip(&from.shape).all(|(it, &count)| (it.count, it.from_step, it.to_step) == (count, 1, 1));
    let is_direct = match op.kind {
        OpKind::Shift { .. } => {
            let plan = ShiftPlan::new(piece.into(), true, from.into(), to.into(), size);
            plan.buffer == Buffer::Result && !reads_margins_only(graph, op, size)
        }
        _ => true,
    };
    let is_padded = |other: usize| to.shape[other] > from.shape[other] || outer[other] > inner[other];
    let only_there = (0..inner.len()).all(|other| is_padded(other) == (other == dim));
    let bytes = piece[dim].to * row_major_strides(&outer)[dim] * to.element.bytes();
    // Tiles are copied in whole words.
    let is_aligned =
        bytes.is_multiple_of(4) && (inner.iter().product::<usize>() * to.element.bytes()).is_multiple_of(4);
    (is_whole && is_direct && only_there && is_aligned && inner[dim] < outer[dim]).then_some(bytes)
}

/// If a move can write over its first operand, how many of its operands are that tensor. It then reads no element that it changes.
pub fn overwrites(graph: &Graph, op: &Op) -> Option<usize> {
    let (OpKind::Move(moved) | OpKind::Shift { moved, .. } | OpKind::Exchange(Some(moved))) = &op.kind else {
        return None;
    };
    let (from, to) = (&graph[op.operands[0]], &graph[op.results[0]]);
    (from.shape == to.shape && from.spread() == to.spread() && moved.fill.is_none() && moved.pieces.len() > 1)
        .then_some(())?;
    if (0..to.shape.len()).all(|dim| dist::keeps(&moved.pieces[0], &from.shape, &to.shape, dim)) {
        return Some(1);
    }
    let whole =
        Separable::of(&moved.pieces).filter(|_| op.has_one_source() && !matches!(op.kind, OpKind::Exchange(_)))?;
    let stays = |dim: usize| {
        let Range { count, from, from_step, to, to_step } = whole.main(dim);
        let is_inside = |edge: Range| edge.sources().iter().all(|index| (from..from + count).contains(index));
        (from, from_step, to_step) == (to, 1, 1) && whole.edges(dim).all(is_inside)
    };
    (0..to.shape.len()).all(stays).then_some(op.operands.len())
}

/// Whether an op of an allocated graph finds its first operand already there.
pub fn is_inset(graph: &Graph, op: &Op, size: [usize; 2]) -> bool {
    let address = |values: &[_]| graph[*values.first()?].address.map(|address| address as usize);
    let distance = address(&op.operands).zip(address(&op.results)).and_then(|(from, to)| from.checked_sub(to));
    distance.is_some() && distance == inset(graph, op, size).or_else(|| overwrites(graph, op).map(|_| 0))
}
