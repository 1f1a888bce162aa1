//! Whether an op finds its operands where its results' layouts need them.

use super::{
    Lookup, LookupSharding, can_all_to_all, can_collect, can_exchange, can_scatter, can_shift, can_transpose, contains,
    covers,
};
use super::{can_rotate, is_local, is_windowed, kernel_space, read_layout, reshaped, swept_axis};
use crate::spatial::Role;
use crate::{Affine, Axis, Graph, Kernel, Layout, Move, Op, OpKind, Panels, Spread, Tensor, Value};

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
    let operands = graph.tensors_of(&op.operands);
    let same = |a: &[Value], b: &[Value]| a.iter().zip(b).all(|(&a, &b)| covers(graph[a].spread(), graph[b].spread()));
    let everywhere = |values: &[Value]| values.iter().all(|&value| graph[value].spread() == Layout::REPLICATED);
    // Only a shift makes windows, and only kernels read them.
    let has_windows = |values: &[Value]| values.iter().any(|&value| is_windowed(graph[value].spread()));
    if has_windows(&op.results) && !matches!(op.kind, OpKind::Shift { .. })
        || has_windows(&op.operands) && !matches!(op.kind, OpKind::Kernel(_) | OpKind::Summa(..))
    {
        return false;
    }
    match &op.kind {
        OpKind::While { condition, body } => {
            let state = |params| same(params, &op.results) && same(&op.results, params);
            let carried = same(&op.operands, &op.results) && same(&body.results, &op.results);
            carried && state(&condition.params) && state(&body.params) && everywhere(&condition.results)
        }
        OpKind::Case(blocks) => everywhere(&op.operands) && blocks.iter().all(|b| same(&b.results, &op.results)),
        OpKind::Spatial(kernel) => {
            let declared = |role| kernel.ports(role).map(|port| port.tensor.spread());
            kernel.size == size
                && operands.iter().zip(declared(Role::Input)).all(|(operand, need)| covers(operand.spread(), need))
                && op.results.iter().map(|&result| graph[result].spread()).eq(declared(Role::Output))
        }
        OpKind::Send(transfer) => operands.iter().all(|operand| covers(operand.spread(), transfer.layout)),
        _ => op.results.first().is_some_and(|&first| {
            let result = &graph[first];
            op.results.iter().all(|&other| graph[other].layout == result.layout)
                && plain_op_agrees(&op.kind, &operands, result, size)
        }),
    }
}

fn kernel_agrees(
    kernel: &Kernel,
    panels: Option<Panels>,
    operands: &[&Tensor],
    layout: Layout,
    size: [usize; 2],
) -> bool {
    let (space, factors) = (kernel_space(layout), &kernel.factors);
    if !partial_over(layout).all(|over| over >= kernel.rank()) || !counts_agree(layout, space, factors, size) {
        return false;
    }
    let is_supplied = |(operand, read): (&&Tensor, &Vec<Affine>)| {
        let (have, need) = (operand.spread(), read_layout(space, factors, read, &operand.shape));
        let dim = panels.and_then(|panels| super::swept_dim(read, &operand.shape, factors, panels.factor));
        contains(have, need) || dim.is_some_and(|dim| swept_axis(have, need, dim).is_some())
    };
    panels.is_none_or(|panels| !space.is_split(panels.factor)) && operands.iter().zip(&kernel.reads).all(is_supplied)
}

fn plain_op_agrees(kind: &OpKind, operands: &[&Tensor], result: &Tensor, size: [usize; 2]) -> bool {
    let (layout, placed) =
        (result.spread(), Vec::from_iter(operands.iter().map(|&operand| super::Placed::from(operand))));
    let all = |need| operands.iter().all(|operand| operand.spread() == need);
    let reads = |space, factors: &[usize], operands: &[&Tensor], reads: &mut dyn Iterator<Item = Vec<Affine>>| {
        operands.iter().zip(reads).all(|(o, read)| contains(o.spread(), read_layout(space, factors, &read, &o.shape)))
    };
    match kind {
        OpKind::Kernel(kernel) => kernel_agrees(kernel, None, operands, layout, size),
        OpKind::Summa(kernel, panels) => kernel_agrees(kernel, Some(*panels), operands, layout, size),
        OpKind::Gather(addresses) => {
            let Some(lookup) = Lookup::new(kind, &placed, result.into()) else { return false };
            let LookupSharding { space, table, .. } = lookup.sharding(&placed, result.into());
            partial_over(layout).all(|over| addresses.get(over).is_some_and(|address| address.start.is_some()))
                && counts_agree(layout, table, lookup.table, size)
                && covers(operands[0].spread(), table)
                && reads(space, lookup.factors, &operands[1..], &mut lookup.start_reads())
        }
        OpKind::Scatter { addresses, combine } => {
            let tables = combine.results.len();
            let Some(lookup) = Lookup::new(kind, &placed, result.into()) else { return false };
            let sharding @ LookupSharding { space, table, .. } = lookup.sharding(&placed, result.into());
            let (updates, starts) = operands[tables..].split_at(tables);
            let free = |over| combine.as_monoid().is_some() && addresses.iter().all(|a| a.factor != Some(over));
            partial_over(layout).all(free)
                && counts_agree(layout, space, lookup.factors, size)
                && operands[..tables].iter().all(|operand| covers(operand.spread(), table))
                && match sharding.dispatch {
                    Some(_) => covers(updates[0].spread(), sharding.windows()),
                    None => reads(
                        space,
                        lookup.factors,
                        updates,
                        &mut std::iter::repeat(Affine::identity(lookup.factors.len())),
                    ),
                }
                && reads(space, lookup.factors, starts, &mut lookup.start_reads())
        }
        OpKind::Reduce { axis, combine, tree } => {
            let terms = operands[0].spread();
            let Spread::Partial { count, .. } = terms.along(*axis) else { return false };
            let commutes = combine.as_monoid().is_some();
            let ends_well = match layout.along(*axis) {
                Spread::Owner(root) => {
                    let spans = (count..=size[*axis as usize]).contains(&tree.len()) && tree.get(root) == Some(&root);
                    (root == 0 || commutes && count > 1) && (tree.is_empty() || spans)
                }
                _ => commutes && tree.is_empty() && can_scatter(&result.shape, layout, *axis, count),
            };
            all(terms) && ends_well && layout.along(axis.other()) == terms.along(axis.other())
        }
        _ if is_partial(layout) || operands.iter().any(|operand| is_partial(operand.spread())) => false,
        OpKind::Constant(_) | OpKind::Fetch(_) => true,
        OpKind::Reshape => reshaped(operands[0].spread(), &operands[0].shape, &result.shape) == Some(layout),
        OpKind::Move(Move { pieces, .. }) => operands.iter().zip(pieces).all(|(operand, piece)| {
            covers(operand.spread(), layout) && is_local(piece, &operand.shape, &result.shape, layout)
        }),
        OpKind::Multicast(axis) => {
            let source = operands[0].spread();
            let is_owned = |axis: Axis| matches!(source.along(axis), Spread::Owner(_));
            let is_broadcast = is_owned(axis.other()) && layout == Layout::REPLICATED;
            is_owned(*axis) && (is_broadcast || layout == source.with(*axis, Spread::Replicated))
        }
        OpKind::AllGather(axis) => {
            can_collect(operands[0].spread(), *axis) && layout == operands[0].spread().with(*axis, Spread::Replicated)
        }
        OpKind::AllToAll(axis) => can_all_to_all(&result.shape, operands[0].spread(), layout, *axis),
        OpKind::Transpose => can_transpose(layout) && all(Layout { x: layout.y, y: layout.x }),
        OpKind::Shift { moved: Move { pieces, .. }, .. } => {
            operands.iter().zip(pieces).all(|(operand, piece)| can_shift(piece, operand.spread(), layout))
        }
        OpKind::Rotate(axis, ring) => {
            covers(operands[0].spread(), layout) && can_rotate(&result.shape, layout, *axis, *ring)
        }
        OpKind::Reblock(axis) => super::can_reblock(operands[0].spread(), layout, *axis),
        OpKind::Collect(axis) => {
            can_collect(operands[0].spread(), *axis) && layout == operands[0].spread().with(*axis, Spread::Owner(0))
        }
        OpKind::Narrow => contains(operands[0].spread(), layout),
        OpKind::Exchange(_) => operands.iter().all(|operand| can_exchange(operand.spread(), layout)),
        OpKind::Copy | OpKind::Await => all(layout),
        OpKind::Receive(transfer) => layout == transfer.layout,
        OpKind::Collective(_) | OpKind::Shard(..) | OpKind::While { .. } | OpKind::Case(_) | OpKind::Send(_) => false,
        OpKind::Spatial(_) => false,
    }
}
