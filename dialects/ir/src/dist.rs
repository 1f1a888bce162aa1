//! What each operation demands of its operands' layouts, given its results'.
//!
//! The partitioner meets these demands, the verifier checks them, and the code generator relies on them. An op that
//! computes has a *space*: the layout of its factors, which says who handles which points.

mod agree;
mod lookup;
mod placed;
mod relay;
mod reshape;
mod segment;
mod shift;
mod take;

pub use agree::{layouts_agree, reduce_agrees, segment_agrees, shift_agrees};
pub use lookup::{Dispatch, Lookup, LookupSharding};
pub use placed::Placed;
pub use relay::Lines;
pub use reshape::reshaped;
pub use segment::Segment;
pub use shift::{shift_parts, sole_receiver, sole_sender};
pub use take::Picks;

use crate::{Affine, Axis, Layout, Order, Piece, Range, Ring, Spread};

/// Two layouts of a tensor of `shape`, cut so that they have the same digits.
#[inline]
pub fn aligned(a: Layout, b: Layout, shape: &[usize]) -> Option<[Layout; 2]> {
    if a.is_aligned_with(&b) { Some([a, b]) } else { Some([a.cut_like(&b, shape)?, b.cut_like(&a, shape)?]) }
}

/// Whether every PE that `need` gives a tile of a tensor of `shape` has that same tile under `have`.
#[inline]
pub fn covers(have: Layout, need: Layout, shape: &[usize]) -> bool {
    let serves = |(have, need): ((_, Spread), (_, Spread))| {
        have.1 == need.1 || matches!((have.1, need.1), (Spread::Replicated, Spread::Owner(_)))
    };
    have.order == need.order
        && aligned(have, need, shape).is_some_and(|[have, need]| have.digits().zip(need.digits()).all(serves))
}

/// Whether every PE that `need` gives a tile has those elements under `have`, perhaps inside a larger tile or in another order.
#[inline]
pub fn contains(have: Layout, need: Layout, shape: &[usize]) -> bool {
    let Some([have, need]) = aligned(have, need, shape) else { return false };
    have.digits().zip(need.digits()).all(|((_, own), (digit, wanted))| match (own, wanted) {
        _ if own == wanted => true,
        (Spread::Replicated, Spread::Partial { .. }) => false,
        // A digit's blocks count from the start of the block around them, so they mean something else without that.
        (Spread::Replicated, Spread::Split { dim, .. }) => {
            let mut inner = need.splits_of(dim).take_while(|split| split.0 != digit);
            inner.all(|split| !have.splits_of(dim).any(|own| own == split))
        }
        _ => own == Spread::Replicated,
    })
}

/// Whether the lowest digits of both axes split one dimension.
#[inline]
pub fn is_nested(layout: Layout) -> bool {
    matches!((layout.split(Axis::X), layout.split(Axis::Y)), (Some(x), Some(y)) if x.0 == y.0)
}

#[inline]
pub fn is_windowed(layout: Layout) -> bool {
    Axis::BOTH.iter().any(|&axis| matches!(layout.along(axis), Spread::Window { .. }))
}

#[inline]
pub fn is_partial(layout: Layout) -> bool {
    layout.has(|spread| matches!(spread, Spread::Partial { .. }))
}

/// Whether the blocks of each digit that splits `dim` divide those around them evenly, so that only the end has padding.
pub fn is_evenly_nested(layout: Layout, dim: usize) -> bool {
    layout.splits_of(dim).zip(layout.splits_of(dim).skip(1)).all(|(inner, outer)| outer.1.is_multiple_of(inner.1))
}

/// The layout with one owner wherever it had copies.
pub fn single(layout: Layout) -> Layout {
    layout.map(|spread| if spread == Spread::Replicated { Spread::Owner(0) } else { spread }).merged()
}

/// A kernel's space: a partial result stands for a split of the factor that is reduced.
pub fn kernel_space(result: Layout) -> Layout {
    result
        .map(|spread| match spread {
            Spread::Partial { over, block, .. } => Spread::Split { dim: over, block },
            other => other,
        })
        .in_order(Order::ROW_MAJOR)
}

/// The dimension of a tensor of `shape` that `read` walks in step with the whole of `factor`.
pub fn dim_along(read: &[Affine], shape: &[usize], factors: &[usize], factor: usize) -> Option<usize> {
    (0..shape.len()).find(|&dim| read[dim].as_factor() == Some(factor) && shape[dim] == factors[factor])
}

/// The smallest layout that gives each PE of `space` what it reads of a tensor of `shape`.
///
/// A window reaches as far as any read with that coefficient could, so that reads at all offsets share one.
pub fn read_layout(space: Layout, factors: &[usize], read: &[Affine], shape: &[usize]) -> Layout {
    let window = |is_lowest: bool, factor: usize, block: usize| {
        let is_alone = |index: &Affine| index.terms.iter().all(|term| term.0 == factor || !space.is_split(term.0));
        let dim = read.iter().position(|index| index.coefficient(factor) > 0 && is_alone(index))?;
        let pace = read[dim].coefficient(factor) as usize;
        let (extent, block) = (shape[dim].checked_sub(pace * factors[factor].checked_sub(block)?)?, pace * block);
        let spread = if extent > block { Spread::Window { dim, block, extent } } else { Spread::Split { dim, block } };
        (space.splits_of(factor).count() == 1 && extent < shape[dim] && (is_lowest || extent == block))
            .then_some(spread)
    };
    let layout = space.map_digits(|digit, spread| match spread {
        Spread::Split { dim: factor, block } => match dim_along(read, shape, factors, factor) {
            Some(dim) => Spread::Split { dim, block },
            None => window(digit.stride == 1, factor, block).unwrap_or(Spread::Replicated),
        },
        other => other,
    });
    layout.merged()
}

/// The dimension of an operand that can arrive in panels of `factor`: the only one that the factor walks.
pub fn swept_dim(read: &[Affine], shape: &[usize], factors: &[usize], factor: usize) -> Option<usize> {
    let walked = read.iter().filter(|index| index.coefficient(factor) != 0).count();
    dim_along(read, shape, factors, factor).filter(|_| walked == 1)
}

/// The axis along whose lowest digit panels of `dim` make up for what `have` lacks of `need`, if they do.
pub fn swept_axis(have: Placed<'_>, need: Layout, dim: usize) -> Option<Axis> {
    let [(digit, _)] = Vec::from_iter(have.layout.splits_of(dim))[..] else { return None };
    let gathered = have.layout.with(digit.axis, Spread::Replicated).in_order(need.order);
    (digit.stride == 1 && covers(gathered, need, have.shape)).then_some(digit.axis)
}

/// Whether a piece, from a tensor of shape `from` to one of shape `to`, leaves the whole of `dim` where it is.
pub fn keeps(piece: &Piece, from: &[usize], to: &[usize], dim: usize) -> bool {
    from[dim] == to[dim] && piece[dim] == Range::new(to[dim], 0, 0)
}

/// Whether a piece moves nothing between PEs, if its operand and result both have `layout`.
pub fn is_local(piece: &Piece, from: &[usize], to: &[usize], layout: Layout) -> bool {
    let mut splits = layout.digits().filter_map(|(_, spread)| spread.split());
    layout.order == Order::ROW_MAJOR && !is_windowed(layout) && splits.all(|(dim, _)| keeps(piece, from, to, dim))
}

// The rules from here on are for plain layouts, such as those of a [`Segment`].

/// Whether each PE along `axis` has a whole block of a ring's dimension, and passes its part to only one other.
pub fn can_rotate(shape: &[usize], layout: Layout, axis: Axis, ring: Ring) -> bool {
    let Some((dim, block)) = layout.split(axis).filter(|_| !is_nested(layout) && !is_windowed(layout)) else {
        return false;
    };
    let is_near = (1..=block as u64).contains(&ring.by.unsigned_abs()) && (block == 1 || !ring.interleaved);
    is_near && block < shape[dim] && shape[dim].is_multiple_of(block)
}

/// Whether the PEs of each line along `axis` can trade the split of one dimension for that of another.
pub fn can_all_to_all(shape: &[usize], from: Layout, to: Layout, axis: Axis) -> bool {
    let (Some((a, _)), Some((b, _))) = (from.split(axis), to.split(axis)) else { return false };
    let whole = from.with(axis, Spread::Replicated).tile(shape);
    // A descriptor has four dimensions, of which these two take one each.
    let others = || [0..a.min(b), a.min(b) + 1..a.max(b), a.max(b) + 1..whole.len()].map(|dims| &whole[dims]);
    a != b
        && from.along(axis.other()) == to.along(axis.other())
        && can_collect(from, axis)
        && can_collect(to, axis)
        && others().iter().any(|dims| dims.iter().all(|&extent| extent == 1))
}

/// Whether each tile can go to the PE across the diagonal.
pub fn can_transpose(from: Layout) -> bool {
    !is_nested(from) && from.digits().all(|(_, spread)| matches!(spread, Spread::Split { .. } | Spread::Owner(0)))
}

/// Whether a reduction of `count` terms along `axis` can leave its result split as `to` has it.
pub fn can_scatter(shape: &[usize], to: Layout, axis: Axis, count: usize) -> bool {
    can_collect(to, axis) && to.holders(axis, shape, count).end <= count
}

/// Whether `Collect` along `axis` can bring a tensor of this layout to its first PE.
#[inline]
pub fn can_collect(layout: Layout, axis: Axis) -> bool {
    layout.split(axis).is_some() && (axis == Axis::X || !is_nested(layout))
}

/// Whether the general exchange can read `from` and write `to`: a copy on every line needs a source on every line.
pub fn can_exchange(from: Layout, to: Layout) -> bool {
    let has_source = |axis| to.along(axis) != Spread::Replicated || from.along(axis) == Spread::Replicated;
    let is_even = |it: Layout| {
        it.is_plain() && !is_windowed(it) && it.split(Axis::X).is_none_or(|(dim, _)| is_evenly_nested(it, dim))
    };
    is_even(from) && is_even(to) && Axis::BOTH.into_iter().all(has_source)
}
