//! The moves that a shift can make, between plain layouts such as those of a [`Segment`](super::Segment).
//!
//! Along each axis a piece *slides* between blocks that keep in step, or lies whole on the PEs that it is written to, or is
//! taken from the one PE that has it. A dimension that slides may also have edges, which come from anywhere on its line.

use super::{Placed, is_nested};
use crate::{Axis, Layout, Move, Range, Separable, Spread};

/// The parts in which a shift makes a move from the first `tensors` to the last, if it can. Each reads the next operand. If the
/// operands are one tensor, there may be one part for them all.
pub fn shift_parts(moved: &Move, is_one_source: bool, tensors: &[Placed<'_>]) -> Option<Vec<Separable>> {
    let to = tensors.last()?.layout;
    let whole = (is_one_source && moved.pieces.len() > 1).then(|| Separable::of(&moved.pieces)).flatten();
    let each =
        |(piece, from): (_, &Placed<'_>)| Some(Separable::from(piece)).filter(|it| can_shift(it, from.layout, to));
    match whole.filter(|whole| can_shift(whole, tensors[0].layout, to)) {
        Some(whole) => Some(vec![whole]),
        None => moved.pieces.iter().zip(tensors).map(each).collect(),
    }
}

/// The one PE along a line whose tile has any of the indices that a range writes, if there is just one.
pub fn sole_receiver(range: Range, block: usize, extent: usize) -> Option<usize> {
    Some((range.end() - 1) / block).filter(|&last| (range.to + 1).saturating_sub(extent).div_ceil(block) == last)
}

/// The one PE along a line whose block has all the indices that a range reads, if there is one.
pub fn sole_sender(range: Range, block: usize) -> Option<usize> {
    let [first, last] = range.sources().map(|index| index / block);
    (first == last).then_some(first)
}

fn can_shift(part: &Separable, from: Layout, to: Layout) -> bool {
    let is_divided =
        |layout: Layout, dim| Axis::BOTH.iter().any(|&axis| layout.blocks(axis).is_some_and(|it| it.0 == dim));
    let along = |axis: Axis| match (from.along(axis), to.blocks(axis)) {
        (Spread::Split { dim: own, block: given }, Some((dim, block, _))) => {
            own == dim && !is_nested(from) && slides(part, dim, [given, block])
        }
        (have, Some((dim, block, extent))) => {
            let [range @ Range { to_step: 1, .. }] = part.0[dim][..] else { return false };
            let is_there =
                have == Spread::Replicated || sole_receiver(range, block, extent).map(Spread::Owner) == Some(have);
            is_there && !is_divided(from, dim) && !is_nested(to)
        }
        (Spread::Split { dim, block }, None) => {
            let is_there = |&range: &Range| sole_sender(range, block).map(Spread::Owner) == Some(to.along(axis));
            part.0[dim].iter().all(is_there) && !is_divided(to, dim) && !is_nested(from)
        }
        (have, None) => have == to.along(axis) || have == Spread::Replicated,
    };
    part.is_gapless() && Axis::BOTH.into_iter().all(along)
}

/// Whether each PE has as many steps of a dimension's main range in its block of the source as in that of the result.
fn slides(part: &Separable, dim: usize, [given, block]: [usize; 2]) -> bool {
    let main = part.main(dim);
    // An edge is written where the main range would have read it, so it must not be the source of another.
    let overwrites = |edge: Range, [first, last]: [usize; 2]| {
        edge.to + main.from <= last + main.to && first + main.to < edge.end() + main.from
    };
    let is_sound = |edge: Range| {
        (main.from_step, edge.from_step.abs()) == (1, 1)
            && !part.edges(dim).any(|other| overwrites(edge, other.sources()))
    };
    block.is_multiple_of(main.to_step)
        && given as i64 == (block / main.to_step) as i64 * main.from_step
        && part.edges(dim).all(is_sound)
}
