//! The layouts of a gather or scatter.

use super::{Placed, is_evenly_nested};
use crate::{Address, Affine, Axis, Body, Graph, Layout, Op, OpKind, Order, Spread};

/// A gather or scatter, seen as factors that address a table.
#[derive(Clone, Copy, Debug)]
pub struct Lookup<'a> {
    pub addresses: &'a [Address],
    pub factors: &'a [usize],
    pub table: &'a [usize],
    /// A scatter's; a gather has none.
    pub combine: Option<&'a Body>,
}

impl<'a> Lookup<'a> {
    pub fn new(kind: &'a OpKind, operands: &[Placed<'a>], result: Placed<'a>) -> Option<Self> {
        let (addresses, factors, table, combine) = match kind {
            OpKind::Gather(addresses) => (addresses, result, operands[0], None),
            OpKind::Scatter { addresses, combine } => {
                (addresses, operands[combine.results.len()], result, Some(combine))
            }
            _ => return None,
        };
        Some(Self { addresses, factors: factors.shape, table: table.shape, combine })
    }

    pub fn of(graph: &'a Graph, op: &'a Op) -> Option<Self> {
        let is_lookup = matches!(op.kind, OpKind::Gather(_) | OpKind::Scatter { .. });
        is_lookup.then(|| Self::new(&op.kind, &graph.placed(&op.operands), (&graph[op.results[0]]).into()))?
    }

    /// Whether windows must be taken in their order.
    pub fn is_ordered(&self) -> bool {
        self.combine.is_some_and(|combine| combine.as_monoid().is_none())
    }

    /// Its sharding if no window travels.
    pub fn at_rest(&self, result: Layout) -> LookupSharding {
        let (space, table) =
            if self.combine.is_some() { self.scatter_layouts(result) } else { self.gather_layouts(result) };
        let order = if self.combine.is_some() { result.order } else { self.table_order(result.order) };
        LookupSharding { space: space.in_order(Order::ROW_MAJOR), table: table.in_order(order), dispatch: None }
    }

    /// The order of a gather's table in which its windows lie as they do in the result.
    fn table_order(&self, result: Order) -> Order {
        let Some(factors) = result.listed() else { return result };
        let mut dims = Vec::from_iter(0..self.table.len());
        dims.sort_by_key(|&dim| {
            self.addresses[dim].factor.and_then(|factor| factors.iter().position(|&it| it == factor))
        });
        Order::new(&dims).unwrap_or_default()
    }

    /// Whether each PE can tell the positions of a table that are its own by their distance from the start of its tile.
    pub fn can_test(&self, table: Layout) -> bool {
        (0..self.table.len()).all(|dim| !self.is_tested(table, dim) || is_evenly_nested(table, dim))
    }

    /// Its sharding with these operands and this result.
    pub fn sharding(&self, operands: &[Placed<'_>], result: Placed<'_>) -> LookupSharding {
        let (windows, table) = if self.combine.is_some() { (operands[1], result) } else { (result, operands[0]) };
        let (sharding, table) = (self.at_rest(result.layout), table.layout);
        self.dispatch(windows.layout, table).map_or(sharding, |it| sharding.dispatched(it, table.along(it.axis)))
    }

    /// The read of each start.
    pub fn start_reads(&self) -> impl Iterator<Item = Vec<Affine>> {
        let starts = self.addresses.iter().filter_map(|address| address.start.as_ref());
        starts.map(|start| start.factors.iter().map(|&factor| Affine::factor(factor)).collect())
    }

    /// Whether any start depends on `factor`.
    pub fn selects(&self, factor: usize) -> bool {
        self.addresses.iter().filter_map(|address| address.start.as_ref()).any(|s| s.factors.contains(&factor))
    }

    /// The factor that walks the whole of a table's dimension, whatever the data.
    pub fn factor_along(&self, dim: usize) -> Option<usize> {
        let address = &self.addresses[dim];
        address.factor.filter(|&factor| address.start.is_none() && self.factors[factor] == self.table[dim])
    }

    /// A gather's space, and its table's layout. A partial result is the answers of those who own parts of the
    /// table's dimension `over`, with zeros for the rest.
    fn gather_layouts(&self, result: Layout) -> (Layout, Layout) {
        let space = result.map(|s| if matches!(s, Spread::Partial { .. }) { Spread::Replicated } else { s });
        let table = result.map(|spread| match spread {
            Spread::Split { dim: factor, block } => (0..self.table.len())
                .find(|&dim| self.factor_along(dim) == Some(factor))
                .map_or(Spread::Replicated, |dim| Spread::Split { dim, block }),
            Spread::Partial { over, block, .. } => Spread::Split { dim: over, block },
            other => other,
        });
        (space, table)
    }

    /// A scatter's space, and its tables' layout. In a partial result each PE has applied its part of the factor
    /// `over`: the first to the table, the others to identities.
    fn scatter_layouts(&self, result: Layout) -> (Layout, Layout) {
        let space = result.map(|spread| match spread {
            Spread::Split { dim, block } => {
                self.factor_along(dim).map_or(Spread::Replicated, |factor| Spread::Split { dim: factor, block })
            }
            Spread::Partial { over, block, .. } => Spread::Split { dim: over, block },
            other => other,
        });
        (space, result.map(|s| if matches!(s, Spread::Partial { .. }) { Spread::Owner(0) } else { s }))
    }

    /// Whether a PE must test each position along a table's dimension for being its own.
    pub fn is_tested(&self, table: Layout, dim: usize) -> bool {
        table.is_split(dim) && self.factor_along(dim).is_none()
    }

    /// Whether a factor needs a scalar loop, and cannot be part of a window's vector instructions.
    pub fn is_walked(&self, table: Layout, factor: usize) -> bool {
        let dim = self.addresses.iter().position(|address| address.factor == Some(factor));
        self.selects(factor) || dim.is_none_or(|dim| self.is_tested(table, dim))
    }

    /// How windows travel, if they do, between updates or results that lie as `windows` and one table that lies as `table`.
    pub fn dispatch(&self, windows: Layout, table: Layout) -> Option<Dispatch> {
        let along = |axis: Axis| {
            let ((factor, block), (dim, _)) = (windows.split(axis)?, table.split(axis)?);
            let is_alone = windows.splits_of(factor).count() == 1 && table.splits_of(dim).count() == 1;
            let is_line =
                [windows, table].iter().all(|it| it.segment()[axis as usize].is_none() && it.order == Order::ROW_MAJOR);
            let address = self.addresses.get(dim).filter(|_| is_alone && is_line)?;
            let leads = (0..self.factors.len()).find(|&factor| self.selects(factor)) == Some(factor);
            (leads && address.start.is_some() && address.factor.is_none()).then_some(Dispatch {
                axis,
                factor,
                block,
                dim,
            })
        };
        let dispatch = Axis::BOTH.into_iter().find_map(along)?;
        // A window must be one stretch of its tile.
        let long = (0..self.factors.len()).filter(|&factor| self.factors[factor] > 1);
        let is_whole = long.map(|factor| !self.is_walked(table, factor)).is_sorted();
        let is_single = self.combine.is_none_or(|combine| combine.results.len() == 1);
        (is_whole && is_single).then_some(dispatch)
    }
}

/// Along `axis`, windows are split by `factor` in blocks of `block`, and the table by `dim`, which a start addresses.
/// Each window then travels between its two PEs, as a token does to its expert.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dispatch {
    pub axis: Axis,
    pub factor: usize,
    pub block: usize,
    pub dim: usize,
}

/// How a gather or scatter lies on a region.
#[derive(Clone, Copy, Debug)]
pub struct LookupSharding {
    /// The windows that each PE looks at.
    pub space: Layout,
    pub table: Layout,
    pub dispatch: Option<Dispatch>,
}

impl LookupSharding {
    /// With the table spread as `table` along the axis of a dispatch.
    #[must_use]
    pub fn dispatched(self, dispatch: Dispatch, table: Spread) -> Self {
        let axis = dispatch.axis;
        Self {
            space: self.space.with(axis, Spread::Replicated),
            table: self.table.with(axis, table),
            dispatch: Some(dispatch),
        }
    }

    /// The layout of the updates, or of the results but for what they are partial over.
    pub fn windows(&self) -> Layout {
        self.dispatch
            .map_or(self.space, |it| self.space.with(it.axis, Spread::Split { dim: it.factor, block: it.block }))
    }
}
