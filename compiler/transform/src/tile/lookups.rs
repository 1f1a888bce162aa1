//! Takes large gathers and scatters a part at a time, so that their memory is bounded whatever their sizes.
//!
//! A table that no PE holds whole may pass by all of them in panels, and each looks up its own windows. Otherwise every PE that owns a
//! part of the table must see every start, which it does a strip of windows at a time.

use waferc_ir::dist::Lookup;
use waferc_ir::{
    Address, Affine, Body, Builder, Element, Graph, Kernel, Op, OpKind, Range, ScalarOp, Start, Tensor, Value,
    replace_ops, spliced,
};

use crate::layers::counted_loop;

/// The graph with each gather or scatter that has more than so many windows in a loop, if it has any such.
pub fn lookups_in_strips(graph: &Graph, windows: usize) -> Option<Graph> {
    let tiled = replace_ops(graph.clone(), &mut |out, op| in_strips(out, op, windows));
    (tiled.body != graph.body).then_some(tiled)
}

/// The graph with each gather in a loop over panels whose table has more than `whole` bytes and fewer rows than it has windows, if it
/// has any such. A panel has half as many bytes.
pub fn gathers_in_panels(graph: &Graph, whole: usize) -> Option<Graph> {
    let constants = graph.body.constants();
    let is_by_data = |op: &Op| op.operands.len() == 2 && !constants.contains(&op.operands[1]);
    let tiled = replace_ops(graph.clone(), &mut |out, op| is_by_data(op).then(|| in_panels(out, op, whole)).flatten());
    (tiled.body != graph.body).then_some(tiled)
}

fn in_panels(out: &mut Builder, op: &Op, whole: usize) -> Option<Value> {
    let (OpKind::Gather(addresses), &[table, starts]) = (&op.kind, &op.operands[..]) else { return None };
    let (all, result) = (out.graph[table].clone(), out.graph[op.results[0]].clone());
    let dim = addresses.iter().position(|it| it.start.is_some())?;
    let (rows, is_point) = (all.shape[dim], addresses[dim].factor.is_none_or(|factor| result.shape[factor] == 1));
    (is_point && all.bytes() > whole as f64 && all.elements() < out.graph[starts].elements()).then_some(())?;
    let length = rows.div_ceil((2 * all.bytes() as usize).div_ceil(whole));
    let read = Vec::from_iter(addresses[dim].start.iter().flat_map(|it| &it.factors).copied().map(Affine::factor));
    let (blank, found) = (out.splat(result.element, &result.shape, 0), out.graph.add(result.clone()));
    let with_number = |body: &mut Body, op, value, number: usize| {
        let number = body.number(number as f64, Element::I32);
        body.apply(op, &[value, number])
    };
    counted_loop(out, rows.div_ceil(length), (vec![blank], vec![found]), |out, state, index| {
        out.location = op.location.clone();
        let first = out.map(&[], &[index], |body, params| {
            let first = with_number(body, ScalarOp::Mul, params[0], length);
            vec![with_number(body, ScalarOp::Min, first, rows - length)]
        })[0];
        let walk = |at: usize| Address { start: (at == dim).then(|| Start { factors: Vec::new() }), factor: Some(at) };
        let (window, shape) = ((0..all.shape.len()).map(walk).collect(), spliced(&all.shape, dim, &[length]));
        let panel = out.op(OpKind::Gather(window), &[table, first], vec![Tensor::new(all.element, shape)])[0];
        let within = out.map(&out.shape(starts), &[starts, first], |body, params| {
            let place = body.apply(ScalarOp::Sub, params);
            let place = with_number(body, ScalarOp::Max, place, 0);
            vec![with_number(body, ScalarOp::Min, place, length - 1)]
        })[0];
        // A start beyond this panel is answered again by a later one.
        let part = out.op(op.kind.clone(), &[panel, within], vec![result.clone()])[0];
        let body = Body::build(&[Element::I32, Element::I32, result.element, result.element], |body, params| {
            let is_reached = body.apply(ScalarOp::Le, &params[..2]);
            vec![body.apply(ScalarOp::Select, &[is_reached, params[2], params[3]])]
        });
        let reads = vec![Vec::new(), read, Affine::identity(result.shape.len()), Affine::identity(result.shape.len())];
        out.kernel(
            Kernel { factors: result.shape.clone(), reads, body, reduction: None },
            &[first, starts, part, state[0]],
        )
    });
    Some(found)
}

/// The addresses of one strip of a tensor of this rank, whose dimension `dim` counts them.
fn strip_of(rank: usize, dim: usize) -> Vec<Address> {
    let mut addresses = Vec::from_iter((0..rank - 1).map(|factor| Address { start: None, factor: Some(factor) }));
    addresses.insert(dim, Address { start: Some(Start { factors: Vec::new() }), factor: None });
    addresses
}

/// The first rows of a tensor along a dimension, or all of them and a fill.
fn resized(out: &mut Builder, value: Value, dim: usize, size: usize, fill: u64) -> Value {
    let (from, to) = (out.shape(value), spliced(&out.shape(value), dim, &[size]));
    let piece = from.iter().zip(&to).map(|(&from, &to)| Range::new(from.min(to), 0, 0)).collect();
    if from == to { value } else { out.assemble(&to, (size > from[dim]).then_some(fill), vec![(value, piece)]) }
}

fn in_strips(out: &mut Builder, op: &Op, most: usize) -> Option<Value> {
    let lookup = Lookup::of(&out.graph, op).filter(|_| op.results.len() == 1)?;
    let (factors, is_scatter) = (lookup.factors.to_vec(), lookup.combine.is_some());
    let selected = Vec::from_iter((0..factors.len()).filter(|&factor| lookup.selects(factor) && factors[factor] > 1));
    let windows: usize = selected.iter().map(|&factor| factors[factor]).product();
    // Windows that must keep their order are cut along the first factor that picks them.
    let can_cut = |&factor: &usize| {
        lookup.addresses.iter().all(|it| it.factor != Some(factor)) && (!lookup.is_ordered() || factor == selected[0])
    };
    let factor =
        selected.iter().copied().filter(can_cut).max_by_key(|&factor| factors[factor]).filter(|_| windows > most)?;
    let longest = (most * factors[factor] / windows).max(1);
    let length = (longest / 4 + 1..=longest).rfind(|&it| factors[factor].is_multiple_of(it)).unwrap_or(longest);
    let count = factors[factor].div_ceil(length);

    // A scatter skips the windows that pad it, and a gather's are dropped.
    let starts = lookup
        .addresses
        .iter()
        .filter_map(|it| it.start.as_ref())
        .map(|it| it.factors.iter().position(|&own| own == factor));
    let dims = Vec::from_iter(is_scatter.then_some(Some(factor)).into_iter().chain(starts));
    let fill =
        |out: &Builder, value| if is_scatter && out.element(value) == Element::I32 { u32::MAX.into() } else { 0 };
    let mut stacked = |(&value, dim): (&Value, &Option<usize>)| {
        let Some(dim) = *dim else { return value };
        let padded = resized(out, value, dim, count * length, fill(out, value));
        out.reshape(padded, &spliced(&out.shape(value), dim, &[count, length]))
    };
    let stacks = Vec::from_iter(op.operands[1..].iter().zip(&dims).map(&mut stacked));
    let element = out.element(op.results[0]);
    let state =
        if is_scatter { op.operands[0] } else { out.splat(element, &spliced(&factors, factor, &[count, length]), 0) };
    let (whole, location) = (out.graph.add(out.graph[state].clone()), op.location.clone());
    counted_loop(out, count, (vec![state], vec![whole]), |out, state, index| {
        out.location = location;
        let mut strip = |(&stack, dim): (&Value, &Option<usize>)| {
            let (Some(dim), Tensor { element, shape, .. }) = (*dim, out.graph[stack].clone()) else { return stack };
            out.op(
                OpKind::Gather(strip_of(shape.len(), dim)),
                &[stack, index],
                vec![Tensor::new(element, spliced(&shape, dim, &[]))],
            )[0]
        };
        let table = if is_scatter { state[0] } else { op.operands[0] };
        let operands = Vec::from_iter([table].into_iter().chain(stacks.iter().zip(&dims).map(&mut strip)));
        let all = out.graph[state[0]].clone();
        if is_scatter {
            return out.op(op.kind.clone(), &operands, vec![all]);
        }
        let part =
            out.op(op.kind.clone(), &operands, vec![Tensor::new(element, spliced(&factors, factor, &[length]))])[0];
        let (addresses, combine) =
            (strip_of(all.shape.len(), factor), Body::build(&[element; 2], |_, params| vec![params[1]]));
        out.op(OpKind::Scatter { addresses, combine }, &[state[0], part, index], vec![all])
    });
    if is_scatter {
        return Some(whole);
    }
    let joined = out.reshape(whole, &spliced(&factors, factor, &[count * length]));
    Some(resized(out, joined, factor, factors[factor], 0))
}
