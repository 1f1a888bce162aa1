//! Gathers along one dimension: a slice at a place that is data, and rows at places that are constants.

use super::{Lookup, Placed, covers, is_evenly_nested, is_partial, is_windowed};
use crate::{Axis, Layout, Order, Spread};

/// A gather that addresses one dimension of its table by one start, and walks all of the others in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Picks {
    pub dim: usize,
    /// So many dimensions of the result stand in its place.
    pub factors: usize,
}

impl Lookup<'_> {
    fn picks(&self) -> Option<(Picks, &[usize])> {
        let dim = self.addresses.iter().position(|address| address.start.is_some())?;
        let picks = Picks { dim, factors: (self.factors.len() + 1).checked_sub(self.table.len())? };
        let is_walked = |other: usize| other == dim || self.factor_along(other) == Some(picks.factor_of(other));
        (0..self.table.len()).all(is_walked).then_some((picks, &self.addresses[dim].start.as_ref()?.factors))
    }

    /// If it takes some consecutive rows, or one, from a start of rank 0.
    pub fn as_slice(&self) -> Option<Picks> {
        let (picks, selectors) = self.picks()?;
        let window = self.addresses[picks.dim].factor;
        (selectors.is_empty() && picks.factors == usize::from(window.is_some())).then_some(picks)
    }

    /// If it takes one row for each element of its start, in order.
    pub fn as_rows(&self) -> Option<Picks> {
        let (picks @ Picks { dim, factors }, selectors) = self.picks()?;
        (factors > 0 && selectors.iter().copied().eq(dim..dim + factors)).then_some(picks)
    }
}

impl Picks {
    /// The dimension of the result that one of the table's other dimensions becomes.
    pub fn factor_of(self, dim: usize) -> usize {
        if dim < self.dim { dim } else { dim + self.factors - 1 }
    }

    /// The layout of the table in which each PE has all the rows of its part of the result.
    pub fn whole_rows(self, result: Layout) -> Layout {
        result.map(|spread| match spread {
            Spread::Split { dim, block } if dim >= self.dim + self.factors => {
                Spread::Split { dim: dim + 1 - self.factors, block }
            }
            Spread::Split { dim, .. } if dim >= self.dim => Spread::Replicated,
            other => other,
        })
    }

    /// The axis along which the owners of a slice multicast it, if these layouts call for that.
    pub fn multicast_axis(self, table: Placed<'_>, result: Layout) -> Option<Axis> {
        let [(digit, _)] = Vec::from_iter(table.layout.splits_of(self.dim))[..] else { return None };
        let is_simple = |layout: Layout| layout.is_plain() && !is_partial(layout) && !is_windowed(layout);
        let is_whole = self.factors == 0 || !result.is_split(self.dim);
        let is_served =
            || covers(table.layout.with(digit.axis, Spread::Replicated), self.whole_rows(result), table.shape);
        let is_everywhere = result.along(digit.axis) == Spread::Replicated;
        (is_simple(table.layout) && is_simple(result) && is_whole && is_everywhere && is_served()).then_some(digit.axis)
    }

    /// Whether rows can be taken between these layouts. Along each axis both split the rows, or the table serves as it is.
    pub fn can_take(self, table: Placed<'_>, result: Layout) -> bool {
        let is_simple = |layout: Layout| {
            layout.is_plain()
                && layout.order == Order::ROW_MAJOR
                && !is_windowed(layout)
                && is_evenly_nested(layout, self.dim)
        };
        let divides = |layout: Layout, axis| layout.split(axis).is_some_and(|split| split.0 == self.dim);
        let gathered = table.layout.map(|spread| match spread {
            Spread::Split { dim, .. } if dim == self.dim => Spread::Replicated,
            other => other,
        });
        is_simple(table.layout)
            && is_simple(result)
            && Axis::BOTH.into_iter().all(|axis| divides(table.layout, axis) == divides(result, axis))
            && (self.dim + 1..self.dim + self.factors).all(|dim| !result.is_split(dim))
            && covers(gathered, self.whole_rows(result), table.shape)
    }
}
