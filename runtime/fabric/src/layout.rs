//! Where a tensor's elements lie on a region.
//!
//! Every PE holds a tile of the same shape, row-major, at the same address. Blocks divide with ceilings, so the
//! last tiles along an axis end in padding, whose contents mean nothing.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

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

/// What a tensor does along one axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Spread {
    /// The PE at coordinate `c` holds dimension `dim` from `c * block` on.
    Split { dim: usize, block: usize },
    /// Every PE along the axis holds the same elements.
    Replicated,
    /// Only the PE at this coordinate holds them.
    Owner(usize),
    /// The first `count` PEs each hold a term of a reduction: their `block` of what its producer calls `over`.
    Partial { over: usize, block: usize, count: usize },
    /// As `Split`, but each PE holds `extent` indices, which is more than a block: its own, and a halo.
    Window { dim: usize, block: usize, extent: usize },
}

/// A tensor's spread along x and y.
///
/// Both axes may split one dimension. Then y's block is a multiple of x's, and x divides it further.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Layout {
    pub x: Spread,
    pub y: Spread,
}

impl Layout {
    pub const REPLICATED: Self = Self { x: Spread::Replicated, y: Spread::Replicated };

    #[inline]
    pub fn along(&self, axis: Axis) -> Spread {
        if axis == Axis::X { self.x } else { self.y }
    }

    #[must_use]
    #[inline]
    pub fn with(self, axis: Axis, spread: Spread) -> Self {
        if axis == Axis::X { Self { x: spread, ..self } } else { Self { y: spread, ..self } }
    }

    #[must_use]
    pub fn map(self, mut change: impl FnMut(Spread) -> Spread) -> Self {
        Self { x: change(self.x), y: change(self.y) }
    }

    /// The dimension that `axis` splits, and its block.
    #[inline]
    pub fn split(&self, axis: Axis) -> Option<(usize, usize)> {
        match self.along(axis) {
            Spread::Split { dim, block } => Some((dim, block)),
            _ => None,
        }
    }

    /// The axes that split `dim`, with their blocks, x first.
    pub fn splits_of(&self, dim: usize) -> impl Iterator<Item = (Axis, usize)> + use<> {
        let layout = *self;
        Axis::BOTH.into_iter().filter_map(move |axis| layout.split(axis).filter(|s| s.0 == dim).map(|s| (axis, s.1)))
    }

    #[inline]
    pub fn is_split(&self, dim: usize) -> bool {
        self.splits_of(dim).next().is_some()
    }

    /// The dimension, block and extent of a split or a window.
    #[inline]
    pub fn blocks(&self, axis: Axis) -> Option<(usize, usize, usize)> {
        match self.along(axis) {
            Spread::Split { dim, block } => Some((dim, block, block)),
            Spread::Window { dim, block, extent } => Some((dim, block, extent)),
            _ => None,
        }
    }

    /// How much a tile has of a dimension of this `size`.
    #[inline]
    pub fn extent(&self, dim: usize, size: usize) -> usize {
        let along = |axis| self.blocks(axis).filter(|blocks| blocks.0 == dim);
        along(Axis::X).or(along(Axis::Y)).map_or(size, |blocks| blocks.2)
    }

    /// The PEs that a stack of so many shards gives each device: its splits of dimension 0, and copies elsewhere.
    #[must_use]
    pub fn devices(self, count: usize) -> Self {
        self.map(|spread| {
            if matches!(spread, Spread::Split { dim: 0, block } if block < count) { spread } else { Spread::Replicated }
        })
    }

    /// The shape of each PE's tile.
    pub fn tile(&self, shape: &[usize]) -> Vec<usize> {
        shape.iter().enumerate().map(|(dim, &size)| self.extent(dim, size)).collect()
    }

    /// The coordinates along `axis` that hold anything, on a region `pes` long.
    #[inline]
    pub fn holders(&self, axis: Axis, shape: &[usize], pes: usize) -> std::ops::Range<usize> {
        match self.along(axis) {
            Spread::Split { dim, block } => {
                let outer = self.split(Axis::Y).filter(|&(other, _)| axis == Axis::X && other == dim);
                0..outer.map_or(shape[dim], |(_, block)| block).div_ceil(block)
            }
            Spread::Replicated => 0..pes,
            Spread::Owner(at) => at..at + 1,
            Spread::Partial { count, .. } => 0..count,
            Spread::Window { dim, block, .. } => 0..shape[dim].div_ceil(block).min(pes),
        }
    }

    /// Whether this describes a tensor of `shape` on a region of `size` (width, height).
    pub fn suits(&self, shape: &[usize], size: [usize; 2]) -> bool {
        let sound = Axis::BOTH.iter().all(|&axis| match self.along(axis) {
            Spread::Split { dim, block } => dim < shape.len() && block > 0,
            Spread::Partial { block, count, .. } => block > 0 && count > 0,
            Spread::Owner(at) => at < size[axis as usize],
            Spread::Replicated => true,
            Spread::Window { dim, block, extent } => {
                let alone = self.blocks(axis.other()).is_none_or(|other| other.0 != dim);
                let reach = block.saturating_mul(size[axis as usize] - 1).saturating_add(extent);
                alone && (1..extent).contains(&block) && shape.get(dim).is_some_and(|&whole| whole <= reach)
            }
        });
        let nested = || match (self.split(Axis::X), self.split(Axis::Y)) {
            (Some((a, inner)), Some((b, outer))) if a == b => outer % inner == 0,
            _ => true,
        };
        let inside = |&axis: &Axis| self.holders(axis, shape, size[axis as usize]).end <= size[axis as usize];
        sound && nested() && Axis::BOTH.iter().all(inside)
    }
}
