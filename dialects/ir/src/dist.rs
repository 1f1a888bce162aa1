//! What each operation demands of its operands' layouts, given its results'.
//!
//! The partitioner meets these demands, the verifier checks them, and the code generator relies on them. An op that
//! computes has a *space*: the layout of its factors, which says who handles which points.

use crate::{Address, Affine, Axis, Graph, Layout, Move, Op, OpKind, Piece, Range, Spread, Tensor, Value};

/// Whether every PE that `need` gives a tile has that same tile under `have`.
pub fn covers(have: Layout, need: Layout) -> bool {
    Axis::BOTH.into_iter().all(|axis| match (have.along(axis), need.along(axis)) {
        (Spread::Replicated, Spread::Owner(_)) => true,
        (have, need) => have == need,
    })
}

/// Whether every PE that `need` gives a tile has those elements under `have`, perhaps inside a larger tile.
pub fn contains(have: Layout, need: Layout) -> bool {
    let whole = |axis| have.along(axis) == Spread::Replicated && !matches!(need.along(axis), Spread::Partial { .. });
    let kept = Axis::BOTH.into_iter().all(|axis| whole(axis) || have.along(axis) == need.along(axis));
    // x's blocks count from the start of y's, so they mean something else without them.
    kept && (!is_nested(need) || whole(Axis::X) || !whole(Axis::Y))
}

/// Whether both axes split one dimension.
pub fn is_nested(layout: Layout) -> bool {
    matches!((layout.split(Axis::X), layout.split(Axis::Y)), (Some(x), Some(y)) if x.0 == y.0)
}

/// The layout with one owner wherever it had copies.
pub fn single(layout: Layout) -> Layout {
    layout.map(|spread| if spread == Spread::Replicated { Spread::Owner(0) } else { spread })
}

/// A kernel's space: a partial result stands for a split of the factor that is reduced.
pub fn kernel_space(result: Layout) -> Layout {
    result.map(|spread| match spread {
        Spread::Partial { over, block, .. } => Spread::Split { dim: over, block },
        other => other,
    })
}

/// The dimension of a tensor of `shape` that `read` walks in step with the whole of `factor`.
pub fn dim_along(read: &[Affine], shape: &[usize], factors: &[usize], factor: usize) -> Option<usize> {
    (0..shape.len()).find(|&dim| read[dim].as_factor() == Some(factor) && shape[dim] == factors[factor])
}

/// The smallest layout that gives each PE of `space` what it reads of a tensor of `shape`.
pub fn read_layout(space: Layout, factors: &[usize], read: &[Affine], shape: &[usize]) -> Layout {
    space.map(|spread| match spread {
        Spread::Split { dim: factor, block } => {
            dim_along(read, shape, factors, factor).map_or(Spread::Replicated, |dim| Spread::Split { dim, block })
        }
        other => other,
    })
}

/// A gather or scatter, seen as factors that address a table.
#[derive(Clone, Copy, Debug)]
pub struct Lookup<'a> {
    pub addresses: &'a [Address],
    pub factors: &'a [usize],
    pub table: &'a [usize],
}

impl Lookup<'_> {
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
    pub fn gather_layouts(&self, result: Layout) -> (Layout, Layout) {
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
    pub fn scatter_layouts(&self, result: Layout) -> (Layout, Layout) {
        let space = result.map(|spread| match spread {
            Spread::Split { dim, block } => {
                self.factor_along(dim).map_or(Spread::Replicated, |factor| Spread::Split { dim: factor, block })
            }
            Spread::Partial { over, block, .. } => Spread::Split { dim: over, block },
            other => other,
        });
        (space, result.map(|s| if matches!(s, Spread::Partial { .. }) { Spread::Owner(0) } else { s }))
    }
}

/// The layout under which a reshape from `from` to `to` leaves every tile as it is, if there is one.
pub fn reshaped(layout: Layout, from: &[usize], to: &[usize]) -> Option<Layout> {
    let product = |dims: &[usize]| dims.iter().product::<usize>();
    let carry = |spread| match spread {
        Spread::Split { dim, block } if from[dim] > 1 => {
            let twin = (0..to.len()).find(|&twin| to[twin] > 1 && product(&to[..twin]) == product(&from[..dim]))?;
            let (span, inner) = (block * product(&from[dim + 1..]), product(&to[twin + 1..]));
            (span % inner == 0).then_some(Spread::Split { dim: twin, block: span / inner })
        }
        Spread::Split { .. } | Spread::Partial { .. } => None,
        other => Some(other),
    };
    Some(Layout { x: carry(layout.x)?, y: carry(layout.y)? })
}

/// Whether a piece, from a tensor of shape `from` to one of shape `to`, leaves the whole of `dim` where it is.
pub fn keeps(piece: &Piece, from: &[usize], to: &[usize], dim: usize) -> bool {
    from[dim] == to[dim] && piece[dim] == Range::new(to[dim], 0, 0)
}

/// Whether a piece moves nothing between PEs, if its operand and result both have `layout`.
pub fn is_local(piece: &Piece, from: &[usize], to: &[usize], layout: Layout) -> bool {
    Axis::BOTH.into_iter().filter_map(|axis| layout.split(axis)).all(|(dim, _)| keeps(piece, from, to, dim))
}

/// Whether `Collect` along `axis` can bring a tensor of this layout to its first PE.
pub fn can_collect(layout: Layout, axis: Axis) -> bool {
    layout.split(axis).is_some() && (axis == Axis::X || !is_nested(layout))
}

/// Whether an exchange can read `from` and write `to`: a copy on every line needs a source on every line.
pub fn can_exchange(from: Layout, to: Layout) -> bool {
    Axis::BOTH.into_iter().all(|axis| to.along(axis) != Spread::Replicated || from.along(axis) == Spread::Replicated)
}

fn is_partial(layout: Layout) -> bool {
    Axis::BOTH.into_iter().any(|axis| matches!(layout.along(axis), Spread::Partial { .. }))
}

/// Whether each partial axis of `layout` has as many terms as `divided`, a layout of `shape`, has holders.
fn counts_agree(layout: Layout, divided: Layout, shape: &[usize], size: [usize; 2]) -> bool {
    divided.suits(shape, size)
        && Axis::BOTH.into_iter().all(|axis| match layout.along(axis) {
            Spread::Partial { count, .. } => count == divided.holders(axis, shape, size[axis as usize]).end,
            _ => true,
        })
}

fn partial_over(layout: Layout) -> impl Iterator<Item = usize> {
    [layout.x, layout.y]
        .into_iter()
        .filter_map(|s| if let Spread::Partial { over, .. } = s { Some(over) } else { None })
}

/// Whether an op that is otherwise valid finds its operands where its results' layouts need them.
pub fn layouts_agree(graph: &Graph, op: &Op, size: [usize; 2]) -> bool {
    let operands: Vec<&Tensor> = op.operands.iter().map(|&value| &graph[value]).collect();
    let same = |a: &[Value], b: &[Value]| a.iter().zip(b).all(|(&a, &b)| covers(graph[a].spread(), graph[b].spread()));
    let everywhere = |values: &[Value]| values.iter().all(|&value| graph[value].spread() == Layout::REPLICATED);
    match &op.kind {
        OpKind::While { condition, body } => {
            let state = |params| same(params, &op.results) && same(&op.results, params);
            let carried = same(&op.operands, &op.results) && same(&body.results, &op.results);
            carried && state(&condition.params) && state(&body.params) && everywhere(&condition.results)
        }
        OpKind::Case(blocks) => everywhere(&op.operands) && blocks.iter().all(|b| same(&b.results, &op.results)),
        OpKind::Send(transfer) => operands.iter().all(|operand| covers(operand.spread(), transfer.layout)),
        _ => op.results.first().is_some_and(|&first| {
            let result = &graph[first];
            op.results.iter().all(|&other| graph[other].layout == result.layout)
                && plain_op_agrees(&op.kind, &operands, result, size)
        }),
    }
}

fn plain_op_agrees(kind: &OpKind, operands: &[&Tensor], result: &Tensor, size: [usize; 2]) -> bool {
    let layout = result.spread();
    let all = |need| operands.iter().all(|operand| operand.spread() == need);
    let reads = |space, factors: &[usize], operands: &[&Tensor], reads: &mut dyn Iterator<Item = Vec<Affine>>| {
        operands.iter().zip(reads).all(|(o, read)| contains(o.spread(), read_layout(space, factors, &read, &o.shape)))
    };
    match kind {
        OpKind::Kernel(kernel) => {
            let space = kernel_space(layout);
            partial_over(layout).all(|over| over >= kernel.rank())
                && counts_agree(layout, space, &kernel.factors, size)
                && reads(space, &kernel.factors, operands, &mut kernel.reads.iter().cloned())
        }
        OpKind::Gather(addresses) => {
            let lookup = Lookup { addresses, factors: &result.shape, table: &operands[0].shape };
            let (space, table) = lookup.gather_layouts(layout);
            partial_over(layout).all(|over| addresses.get(over).is_some_and(|address| address.start.is_some()))
                && counts_agree(layout, table, lookup.table, size)
                && covers(operands[0].spread(), table)
                && reads(space, lookup.factors, &operands[1..], &mut lookup.start_reads())
        }
        OpKind::Scatter { addresses, combine } => {
            let tables = combine.results.len();
            let lookup = Lookup { addresses, factors: &operands[tables].shape, table: &result.shape };
            let (space, table) = lookup.scatter_layouts(layout);
            let updates = std::iter::repeat_n(Affine::identity(lookup.factors.len()), tables);
            let free = |over| combine.as_monoid().is_some() && addresses.iter().all(|a| a.factor != Some(over));
            partial_over(layout).all(free)
                && counts_agree(layout, space, lookup.factors, size)
                && operands[..tables].iter().all(|operand| covers(operand.spread(), table))
                && reads(space, lookup.factors, &operands[tables..], &mut updates.chain(lookup.start_reads()))
        }
        OpKind::Reduce { axis, .. } => {
            let terms = operands[0].spread();
            matches!(terms.along(*axis), Spread::Partial { .. })
                && all(terms)
                && layout == terms.with(*axis, Spread::Owner(0))
        }
        _ if is_partial(layout) || operands.iter().any(|operand| is_partial(operand.spread())) => false,
        OpKind::Constant(_) => true,
        OpKind::Reshape => reshaped(operands[0].spread(), &operands[0].shape, &result.shape) == Some(layout),
        OpKind::Move(Move { pieces, .. }) => operands.iter().zip(pieces).all(|(operand, piece)| {
            covers(operand.spread(), layout) && is_local(piece, &operand.shape, &result.shape, layout)
        }),
        OpKind::Multicast(axis) => {
            layout.along(*axis) == Spread::Replicated && all(layout.with(*axis, Spread::Owner(0)))
        }
        OpKind::Collect(axis) => {
            can_collect(operands[0].spread(), *axis) && layout == operands[0].spread().with(*axis, Spread::Owner(0))
        }
        OpKind::Narrow => contains(operands[0].spread(), layout),
        OpKind::Exchange(_) => operands.iter().all(|operand| can_exchange(operand.spread(), layout)),
        OpKind::Copy => all(layout),
        OpKind::Receive(transfer) => layout == transfer.layout,
        OpKind::Collective(_) | OpKind::While { .. } | OpKind::Case(_) | OpKind::Send(_) => false,
    }
}
