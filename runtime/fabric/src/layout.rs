//! Where a tensor's elements lie on a region.
//!
//! A PE's coordinate along an axis is a number in mixed radix, and a layout gives each of its digits a role. Every PE
//! holds a tile of the same shape, in the same order, at the same address. Blocks divide with ceilings, so some tiles end
//! in padding, whose contents mean nothing.

mod digits;
mod order;
mod stored;
#[cfg(test)]
mod tests;

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use self::digits::Slot;
pub use self::digits::{Digit, MOST_DIGITS};
pub use self::order::Order;

/// An axis of a region: x grows east and y south.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Axis {
    X,
    Y,
}

impl Axis {
    pub const BOTH: [Self; 2] = [Self::X, Self::Y];

    #[inline]
    pub fn other(self) -> Self {
        if self == Self::X { Self::Y } else { Self::X }
    }
}

/// The role of one digit of a coordinate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Spread {
    /// Where the digit is `c`, a PE holds dimension `dim` from `c * block` on. Several digits may split one dimension:
    /// then each divides the blocks of the one with the next larger blocks.
    Split { dim: usize, block: usize },
    /// PEs that differ only in this digit hold the same elements.
    Replicated,
    /// Only the PEs whose digit has this value hold them.
    Owner(usize),
    /// The first `count` values each hold a term of a reduction: their `block` of what its producer calls `over`.
    Partial { over: usize, block: usize, count: usize },
    /// As `Split`, but each PE holds `extent` indices, which is more than a block: its own, and a halo. Only the lowest
    /// digit of an axis has this role, and no other digit splits its dimension.
    Window { dim: usize, block: usize, extent: usize },
}

impl Spread {
    /// The dimension and the block of a split.
    #[inline]
    pub fn split(self) -> Option<(usize, usize)> {
        if let Self::Split { dim, block } = self { Some((dim, block)) } else { None }
    }

    /// The dimension, block and extent of a split or a window.
    #[inline]
    pub fn blocks(self) -> Option<(usize, usize, usize)> {
        match self {
            Self::Split { dim, block } => Some((dim, block, block)),
            Self::Window { dim, block, extent } => Some((dim, block, extent)),
            _ => None,
        }
    }
}

/// The digits of x and of y, each with its role, and the order of a tile's dimensions in memory.
///
/// If the lowest digits of both axes split one dimension, x's divides y's blocks.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "stored::Layout", into = "stored::Layout")]
pub struct Layout {
    /// For each axis, the lowest digit first.
    slots: [[Slot; MOST_DIGITS]; 2],
    pub order: Order,
}

impl Layout {
    pub const REPLICATED: Self = Self { slots: [[Slot::REPLICATED; MOST_DIGITS]; 2], order: Order::ROW_MAJOR };

    /// The layout with one digit an axis, and row-major tiles.
    #[inline]
    pub fn new(x: Spread, y: Spread) -> Self {
        Self::REPLICATED.with(Axis::X, x).with(Axis::Y, y)
    }

    /// Whether it has one digit an axis, and row-major tiles.
    #[inline]
    pub fn is_plain(&self) -> bool {
        self.segment() == [None; 2] && self.order == Order::ROW_MAJOR
    }

    /// The role of the lowest digit of an axis.
    #[inline]
    pub fn along(&self, axis: Axis) -> Spread {
        self.slots[axis as usize][0].spread()
    }

    /// The layout with another role for the lowest digit of an axis.
    #[must_use]
    #[inline]
    pub fn with(mut self, axis: Axis, spread: Spread) -> Self {
        self.slots[axis as usize][0].set(spread);
        self
    }

    #[must_use]
    pub fn in_order(self, order: Order) -> Self {
        Self { order, ..self }
    }

    /// The dimension that the lowest digit of `axis` splits, and its block.
    #[inline]
    pub fn split(&self, axis: Axis) -> Option<(usize, usize)> {
        self.along(axis).split()
    }

    /// The dimension, block and extent of that split or window.
    #[inline]
    pub fn blocks(&self, axis: Axis) -> Option<(usize, usize, usize)> {
        self.along(axis).blocks()
    }

    /// Whether any digit has a role of which this holds.
    #[inline]
    pub fn has(&self, is_wanted: impl Fn(Spread) -> bool) -> bool {
        self.digits().any(|(_, spread)| is_wanted(spread))
    }

    #[inline]
    pub fn is_split(&self, dim: usize) -> bool {
        self.has(|spread| spread.split().is_some_and(|split| split.0 == dim))
    }

    /// The digits that split `dim`, with their blocks, from the smallest block to the largest.
    pub fn splits_of(&self, dim: usize) -> impl DoubleEndedIterator<Item = (Digit, usize)> + Clone + use<> {
        let (mut found, mut count) = ([(Digit::whole(Axis::X), 0); 2 * MOST_DIGITS], 0);
        for (digit, spread) in self.digits() {
            if let Some((_, block)) = spread.split().filter(|split| split.0 == dim) {
                (found[count], count) = ((digit, block), count + 1);
            }
        }
        found[..count].sort_by_key(|split| split.1);
        found.into_iter().take(count)
    }

    /// How much a tile has of a dimension of this `size`.
    #[inline]
    pub fn extent(&self, dim: usize, size: usize) -> usize {
        self.slots.iter().flat_map(Slot::used).filter_map(|slot| slot.extent(dim)).min().unwrap_or(size)
    }

    /// The shape of each PE's tile.
    pub fn tile(&self, shape: &[usize]) -> Vec<usize> {
        shape.iter().enumerate().map(|(dim, &size)| self.extent(dim, size)).collect()
    }

    /// The distance in a tile, in elements, between neighbours along each dimension.
    pub fn strides(&self, shape: &[usize]) -> Vec<usize> {
        let (mut strides, mut next) = (vec![0; shape.len()], 1_usize);
        for dim in self.order.dims(shape.len()).rev() {
            (strides[dim], next) = (next, next.saturating_mul(self.extent(dim, shape[dim])));
        }
        strides
    }

    /// The indices of a dimension of this `size` that the PE at `position` holds, if it holds anything. Its tile starts
    /// with them.
    pub fn span(&self, dim: usize, size: usize, position: [usize; 2]) -> Range<usize> {
        self.splits_of(dim).rev().fold(0..size, |outer, (digit, block)| {
            let start = outer.start + digit.of(position[digit.axis as usize]) * block;
            start..(start + block).min(outer.end).max(start)
        })
    }

    /// How many indices a digit that splits `dim` divides: the dimension's, or those of the block around it.
    pub fn divided(&self, digit: Digit, dim: usize, shape: &[usize]) -> usize {
        let outer = self.splits_of(dim).skip_while(|split| split.0 != digit).nth(1);
        outer.map_or(shape[dim], |(_, block)| block)
    }

    /// The values of a digit with this role at which PEs hold anything, on an axis `pes` long.
    pub fn values(&self, (digit, spread): (Digit, Spread), shape: &[usize], pes: usize) -> Range<usize> {
        match spread {
            Spread::Split { dim, block } => 0..self.divided(digit, dim, shape).div_ceil(block),
            Spread::Replicated => 0..digit.length(pes),
            Spread::Owner(at) => at..at + 1,
            Spread::Partial { count, .. } => 0..count,
            Spread::Window { dim, block, .. } => 0..shape[dim].div_ceil(block).min(digit.length(pes)),
        }
    }

    /// From the first to the last coordinate along `axis` that holds anything, on a region `pes` long. With several
    /// digits, some between may hold nothing.
    pub fn holders(&self, axis: Axis, shape: &[usize], pes: usize) -> Range<usize> {
        self.digits_along(axis).fold(0..1, |hull, role @ (digit, _)| {
            let values = self.values(role, shape, pes);
            hull.start + values.start * digit.stride..hull.end + (values.end.max(1) - 1) * digit.stride
        })
    }

    /// Whether the PE at `position` holds a tile, on a region of `size`.
    pub fn is_on(&self, position: [usize; 2], shape: &[usize], size: [usize; 2]) -> bool {
        self.digits().all(|role @ (digit, _)| {
            self.values(role, shape, size[digit.axis as usize]).contains(&digit.of(position[digit.axis as usize]))
        })
    }

    /// The PEs that a stack of so many shards gives each device: its splits of dimension 0, and copies elsewhere.
    #[must_use]
    pub fn devices(self, count: usize) -> Self {
        let is_kept = |spread| matches!(spread, Spread::Split { dim: 0, block } if block < count);
        self.map(|spread| if is_kept(spread) { spread } else { Spread::Replicated }).merged().in_order(Order::ROW_MAJOR)
    }

    /// Whether this describes a tensor of `shape` on a region of `size` (width, height).
    pub fn suits(&self, shape: &[usize], size: [usize; 2]) -> bool {
        let is_sound = |(digit, spread): (Digit, Spread)| {
            let pes = size[digit.axis as usize];
            let is_whole = pes.is_multiple_of(digit.stride) && (digit.stride == 1 || digit.stride < pes);
            is_whole
                && match spread {
                    Spread::Split { dim, block } => dim < shape.len() && block > 0,
                    Spread::Partial { block, count, .. } => block > 0 && count > 0,
                    Spread::Owner(_) | Spread::Replicated => true,
                    Spread::Window { dim, block, extent } => {
                        let others =
                            self.digits().filter(|other| other.0 != digit).filter_map(|other| other.1.blocks());
                        let is_alone = digit.stride == 1 && others.into_iter().all(|other| other.0 != dim);
                        let reach = block.saturating_mul(digit.length(pes).saturating_sub(1)).saturating_add(extent);
                        is_alone && (1..extent).contains(&block) && shape.get(dim).is_some_and(|&whole| whole <= reach)
                    }
                }
        };
        let is_nested_well = match (self.split(Axis::X), self.split(Axis::Y)) {
            (Some((a, inner)), Some((b, outer))) if a == b => inner <= outer,
            _ => true,
        };
        let is_inside = |role @ (digit, _): (Digit, Spread)| {
            let pes = size[digit.axis as usize];
            self.values(role, shape, pes).end <= digit.length(pes)
        };
        self.order.suits(shape.len()) && self.digits().all(is_sound) && is_nested_well && self.digits().all(is_inside)
    }
}

impl fmt::Display for Spread {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Split { dim, block } => write!(f, "split {dim} by {block}"),
            Self::Window { dim, block, extent } => {
                write!(f, "split {dim} by {block} + {} of halo", extent.saturating_sub(block))
            }
            Self::Replicated => f.write_str("replicated"),
            Self::Owner(at) => write!(f, "owner {at}"),
            Self::Partial { count, .. } => write!(f, "{count} partial sums"),
        }
    }
}

/// In the words of a plan: the highest digit first, and each lower one after its radix.
impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (axis, lead) in [(Axis::X, ""), (Axis::Y, ", ")] {
            write!(f, "{lead}{axis}:")?;
            for (digit, spread) in Vec::from_iter(self.digits_along(axis)).into_iter().rev() {
                digit.radix.map_or(Ok(()), |radix| write!(f, " then {radix}"))?;
                write!(f, " {spread}")?;
            }
        }
        self.order.listed().map_or(Ok(()), |dims| write!(f, ", order: {dims:?}"))
    }
}

impl fmt::Debug for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{self}`")
    }
}
