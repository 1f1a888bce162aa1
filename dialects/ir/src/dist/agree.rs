//! Whether an op finds its operands where its results' layouts need them.

use super::{Lines, Lookup, LookupSharding, Placed, Segment, aligned, contains, covers, is_partial, is_windowed};
use super::{Picks, can_all_to_all, can_collect, can_exchange, can_rotate, can_scatter, can_transpose, shift_parts};
use super::{is_local, kernel_space, read_layout, reshaped, swept_axis, swept_dim};
use crate::spatial::Role;
use crate::{Affine, Axis, Body, Graph, Kernel, Layout, Move, Op, OpKind, Order, Panels, Spread, Value};

/// Whether each partial digit of `layout` has as many terms as it has holders under `divided`, a layout of `shape`.
fn counts_agree(layout: Layout, divided: Layout, shape: &[usize], size: [usize; 2]) -> bool {
    divided.suits(shape, size)
        && layout.digits().zip(divided.digits()).all(|((digit, spread), role)| match spread {
            Spread::Partial { count, .. } => count == divided.values(role, shape, size[digit.axis as usize]).end,
            _ => true,
        })
}

fn is_partial_only_over(layout: Layout, is_allowed: impl Fn(usize) -> bool) -> bool {
    !layout.has(|spread| matches!(spread, Spread::Partial { over, .. } if !is_allowed(over)))
}

/// Whether an op that is otherwise valid finds its operands where its results' layouts need them.
pub fn layouts_agree(graph: &Graph, op: &Op, size: [usize; 2]) -> bool {
    let operands = graph.placed(&op.operands);
    let same =
        |a: &[Value], b: &[Value]| a.iter().zip(b).all(|(&a, &b)| Placed::from(&graph[a]).covers(graph[b].spread()));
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
                && operands.iter().zip(declared(Role::Input)).all(|(operand, need)| operand.covers(need))
                && op.results.iter().map(|&result| graph[result].spread()).eq(declared(Role::Output))
        }
        OpKind::Send(transfer) => operands.iter().all(|operand| operand.covers(transfer.layout)),
        OpKind::Shift { moved, .. } => {
            let tensors = [operands, graph.placed(&op.results)].concat();
            !tensors.iter().any(|it| is_partial(it.layout)) && shift_agrees(moved, op.has_one_source(), &tensors, size)
        }
        _ => op.results.first().is_some_and(|&first| {
            op.results.iter().all(|&other| graph[other].layout == graph[first].layout)
                && step_agrees(&op.kind, &operands, (&graph[first]).into(), size)
        }),
    }
}

fn kernel_agrees(
    kernel: &Kernel,
    panels: Option<Panels>,
    operands: &[Placed<'_>],
    layout: Layout,
    size: [usize; 2],
) -> bool {
    let (space, factors) = (kernel_space(layout), &kernel.factors);
    if !is_partial_only_over(layout, |over| over >= kernel.rank()) || !counts_agree(layout, space, factors, size) {
        return false;
    }
    let is_supplied = |(&operand, read): (&Placed<'_>, &Vec<Affine>)| {
        let need = read_layout(space, factors, read, operand.shape);
        let dim = panels.and_then(|panels| swept_dim(read, operand.shape, factors, panels.factor));
        contains(operand.layout, need, operand.shape) || dim.is_some_and(|dim| swept_axis(operand, need, dim).is_some())
    };
    panels.is_none_or(|panels| !space.is_split(panels.factor)) && operands.iter().zip(&kernel.reads).all(is_supplied)
}

fn lookup_agrees(lookup: Lookup<'_>, operands: &[Placed<'_>], result: Placed<'_>, size: [usize; 2]) -> bool {
    let (sharding @ LookupSharding { space, table, .. }, addresses) =
        (lookup.sharding(operands, result), lookup.addresses);
    let reads = |operands: &[Placed<'_>], reads: &mut dyn Iterator<Item = Vec<Affine>>| {
        operands
            .iter()
            .zip(reads)
            .all(|(it, read)| contains(it.layout, read_layout(space, lookup.factors, &read, it.shape), it.shape))
    };
    let Some(combine) = lookup.combine else {
        if lookup.as_slice().and_then(|picks| picks.multicast_axis(operands[0], result.layout)).is_some() {
            return reads(&operands[1..], &mut lookup.start_reads());
        }
        return is_partial_only_over(result.layout, |over| {
            addresses.get(over).is_some_and(|address| address.start.is_some())
        }) && counts_agree(result.layout, table, lookup.table, size)
            && lookup.can_test(table)
            && operands[0].covers(table)
            && reads(&operands[1..], &mut lookup.start_reads());
    };
    let (tables, rest) = operands.split_at(combine.results.len());
    let (updates, starts) = rest.split_at(tables.len());
    let is_free = |over| combine.as_monoid().is_some() && addresses.iter().all(|address| address.factor != Some(over));
    is_partial_only_over(result.layout, is_free)
        && counts_agree(result.layout, space, lookup.factors, size)
        && lookup.can_test(table)
        && tables.iter().all(|operand| operand.covers(table))
        && match sharding.dispatch {
            Some(_) => updates[0].covers(sharding.windows()),
            None => reads(updates, &mut std::iter::repeat(Affine::identity(lookup.factors.len()))),
        }
        && reads(starts, &mut lookup.start_reads())
}

/// A reduction takes the lowest digit of its axis if that is partial, and otherwise all the higher ones that are.
pub fn reduce_agrees(
    axis: Axis,
    combine: &Body,
    tree: &[usize],
    [terms, sums]: [Placed<'_>; 2],
    size: [usize; 2],
) -> bool {
    let commutes = combine.identity().is_some();
    let Spread::Partial { count, .. } = terms.layout.along(axis) else {
        let Some([from, to]) = aligned(terms.layout, sums.layout, sums.shape) else { return false };
        let ends_well = |((digit, old), (_, new)): ((crate::Digit, Spread), (_, Spread))| match (old, new) {
            (Spread::Partial { .. }, Spread::Split { dim, block }) if digit.axis == axis => block < terms.extent(dim),
            (Spread::Partial { .. }, _) if digit.axis == axis => matches!(new, Spread::Owner(_)),
            _ => old == new,
        };
        let is_relayed = from != to && from.order == to.order && Lines::of(terms, sums, None, axis).is_some();
        return commutes && tree.is_empty() && is_relayed && from.digits().zip(to.digits()).all(ends_well);
    };
    let Some(segment) = Segment::of(&[terms, sums]) else { return false };
    let [from, to] = [0, 1].map(|at| segment.tensors[at].spread());
    let ends_well = match to.along(axis) {
        Spread::Owner(root) => {
            let spans =
                (count..=segment.size(size)[axis as usize]).contains(&tree.len()) && tree.get(root) == Some(&root);
            (root == 0 || commutes && count > 1) && (tree.is_empty() || spans)
        }
        _ => commutes && tree.is_empty() && can_scatter(&segment.tensors[1].shape, to, axis, count),
    };
    ends_well && to.along(axis.other()) == from.along(axis.other())
}

fn step_agrees(kind: &OpKind, operands: &[Placed<'_>], result: Placed<'_>, size: [usize; 2]) -> bool {
    let layout = result.layout;
    let all = |need| operands.iter().all(|operand| operand.layout == need);
    match kind {
        OpKind::Kernel(kernel) => kernel_agrees(kernel, None, operands, layout, size),
        OpKind::Summa(kernel, panels) => kernel_agrees(kernel, Some(*panels), operands, layout, size),
        OpKind::Gather(_) | OpKind::Scatter { .. } => {
            Lookup::new(kind, operands, result).is_some_and(|lookup| lookup_agrees(lookup, operands, result, size))
        }
        OpKind::Reduce { axis, combine, tree } => {
            all(operands[0].layout) && reduce_agrees(*axis, combine, tree, [operands[0], result], size)
        }
        _ if is_partial(layout) || operands.iter().any(|operand| is_partial(operand.layout)) => false,
        OpKind::Constant(_) | OpKind::Fetch(_) => true,
        OpKind::Reshape => reshaped(operands[0].layout, operands[0].shape, result.shape) == Some(layout.merged()),
        OpKind::Move(Move { pieces, .. }) => operands
            .iter()
            .zip(pieces)
            .all(|(operand, piece)| is_local(piece, operand.shape, result.shape, layout) && operand.covers(layout)),
        &OpKind::Take { dim, ref rows } => Picks { dim, factors: rows.shape.len() }.can_take(operands[0], layout),
        OpKind::Reblock(axis) => Lines::of(operands[0], result, None, *axis).is_some(),
        OpKind::Narrow => contains(operands[0].layout, layout, result.shape),
        OpKind::Exchange(moved) => {
            let stays_on_lines = |(at, &from): (usize, &Placed<'_>)| {
                let piece = moved.as_ref().map(|moved| &moved.pieces[at]);
                Axis::BOTH.into_iter().any(|axis| Lines::of(from, result, piece, axis).is_some())
            };
            operands.iter().enumerate().all(|piece| can_exchange(piece.1.layout, layout) || stays_on_lines(piece))
        }
        OpKind::Copy | OpKind::Await => all(layout),
        OpKind::Receive(transfer) => layout == transfer.layout,
        OpKind::Collective(_) | OpKind::Shard(..) | OpKind::While { .. } | OpKind::Case(_) | OpKind::Send(_) => false,
        OpKind::Spatial(_) => false,
        _ => segment_agrees(kind, &[operands, &[result]].concat(), size),
    }
}

/// Whether a shift can make a move from these operands, which may be one tensor, to the last tensor.
pub fn shift_agrees(moved: &Move, is_one_source: bool, wholes: &[Placed<'_>], size: [usize; 2]) -> bool {
    let Some(segment) = Segment::of(wholes) else { return false };
    let tensors = segment.placed();
    tensors.iter().all(|tensor| tensor.layout.suits(tensor.shape, segment.size(size)))
        && segment.moved(moved, wholes).is_some_and(|moved| shift_parts(&moved, is_one_source, &tensors).is_some())
}

/// Whether a step that runs within each segment can take these operands to the last tensor.
pub fn segment_agrees(kind: &OpKind, wholes: &[Placed<'_>], size: [usize; 2]) -> bool {
    let Some(segment) = Segment::of(wholes) else { return false };
    let tensors = segment.placed();
    let (Placed { shape, layout: to, .. }, from) = (tensors[tensors.len() - 1], tensors[0].layout);
    tensors.iter().all(|tensor| tensor.layout.suits(tensor.shape, segment.size(size)))
        && match *kind {
            OpKind::Multicast(axis) => {
                let is_owned = |axis: Axis| matches!(from.along(axis), Spread::Owner(_));
                let is_broadcast = is_owned(axis.other()) && to == Layout::REPLICATED;
                is_owned(axis) && (is_broadcast || to == from.with(axis, Spread::Replicated))
            }
            OpKind::AllGather(axis) => can_collect(from, axis) && to == from.with(axis, Spread::Replicated),
            OpKind::Collect(axis) => can_collect(from, axis) && to == from.with(axis, Spread::Owner(0)),
            OpKind::AllToAll(axis) => can_all_to_all(shape, from, to, axis),
            OpKind::Transpose => can_transpose(to) && from == Layout::new(to.along(Axis::Y), to.along(Axis::X)),
            OpKind::Shift { ref moved, .. } => shift_agrees(moved, false, wholes, size),
            OpKind::Rotate(axis, ring) => {
                let is_whole = to.split(axis).is_some_and(|(dim, _)| !segment.fixed.is_split(dim));
                segment.fixed.order == Order::ROW_MAJOR
                    && is_whole
                    && covers(from, to, shape)
                    && can_rotate(shape, to, axis, ring)
            }
            _ => false,
        }
}
