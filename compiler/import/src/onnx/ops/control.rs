//! Branches and loops, which stay so on the fabric. A branch on a known condition is replaced by the graph that it takes.

use waferc_ir::{Element, OpKind, ScalarOp::*, Tensor, Value};

use super::indexing::put;
use super::table::{Entry, nested};
use super::{Lowered, Lowering, Site};
use crate::Result;
use crate::emit::{Emitter, Scalars};

pub const OPERATORS: &[Entry] = &[
    nested("If", branch)
        .taking("then_branch else_branch")
        .note("Both branches give one shape, unless the condition is known"),
    nested("Loop", repeat)
        .taking("body")
        .note("The state keeps its shapes. With scan outputs, the trip count is known and the condition stays true"),
    nested("Scan", scan)
        .taking("body num_scan_inputs scan_input_axes scan_input_directions scan_output_axes scan_output_directions"),
];

/// A tensor of one element of this type, with rank 0.
fn single(emit: &mut Emitter, site: &Site, value: Value, element: Element) -> Result<Value> {
    site.fits(emit.element(value) == element && emit.tensor(value).elements() == 1)?;
    Ok(emit.reshape(value, &[]))
}

fn same_types(site: &Site, what: &str, one: &[Tensor], other: &[Tensor]) -> Result<()> {
    let list = |types: &[Tensor]| types.iter().map(Tensor::to_string).collect::<Vec<_>>().join(", ");
    let cause = format!("has {what} ({}) and ({})", list(one), list(other));
    if one == other { Ok(()) } else { Err(site.refused(cause, "shapes are static: pad them to one size")) }
}

fn branch<'m>(this: &mut Lowering<'m>, site: &Site<'m>) -> Lowered {
    let condition = single(&mut this.emit, site, site.input(0)?, Element::Bool)?;
    let graphs = [site.graph("else_branch")?, site.graph("then_branch")?];
    if let Some(&[known]) = site.known(0) {
        return this.graph(site, graphs[known as usize], &[]);
    }
    let (index, mut blocks, mut types) = (this.emit.convert(condition, Element::I32), Vec::new(), Vec::new());
    for graph in graphs {
        let (outer, _) = this.emit.open(&[]);
        let results = this.graph(site, graph, &[])?;
        types.push(this.emit.tensors(&results));
        blocks.push(this.emit.close(outer, &results));
    }
    same_types(site, "branches that give", &types[1], &types[0])?;
    Ok(this.emit.control(OpKind::Case(blocks), &[index], &types[0]))
}

/// What one trip of a loop gives: its next state, and a row for each stack with the dimension and index that it takes.
struct Trip {
    state: Vec<Value>,
    rows: Vec<(Value, usize, Value)>,
    /// The most trips of a loop that its condition may end sooner. With none, only the count of trips ends it.
    limit: Option<Value>,
}

/// A loop whose state opens with the trip's number and its condition. It gives the rest of the last state, and then
/// the stacks, each of `count` rows.
fn run<'m>(
    this: &mut Lowering<'m>,
    site: &Site<'m>,
    (mut state, count): (Vec<Value>, usize),
    trip: impl FnOnce(&mut Lowering<'m>, &[Value]) -> Result<Trip>,
) -> Lowered {
    let types = this.emit.tensors(&state);
    let (outer, params) = this.emit.open(&types);
    let Trip { state: mut next, rows, limit } = trip(this, &params)?;
    let emit = &mut this.emit;
    same_types(site, "a state that is by turns", &types[2..], &emit.tensors(&next[2..]))?;
    // The stacks' shapes are known only now, so they join the block's parameters late.
    let mut stacks = Vec::new();
    for (row, dim, index) in rows {
        let mut ty = emit.tensor(row);
        ty.shape.insert(dim, count);
        site.admit(&ty.shape)?;
        let stack = emit.undefined(ty.clone());
        let present = (!emit.is_empty(stack)).then_some(stack);
        emit.builder.graph.body.params.extend(present);
        next.push(put(emit, stack, dim, index, row));
        stacks.push(ty);
    }
    let body = emit.close(outer, &next);
    state.extend(stacks.iter().map(|stack| emit.zeros(stack)));
    let types = emit.tensors(&state);
    let (outer, params) = emit.open(&types);
    // The number is tested here, and not in the body, so that the cost model can count or bound the trips.
    let more = match limit {
        Some(limit) => emit.map(&[params[0], limit, params[1]], |body, params| {
            let within = body.of(Lt, params[0], params[1]);
            body.of(And, within, params[2])
        }),
        None => emit.map(&params[..1], |body, number| body.with(Lt, number[0], count as f64)),
    };
    let condition = emit.close(outer, &[more]);
    Ok(emit.control(OpKind::While { condition, body }, &state, &types).split_off(2))
}

fn successor(emit: &mut Emitter, number: Value) -> Value {
    emit.map(&[number], |body, number| body.with(Add, number[0], 1.0))
}

fn repeat<'m>(this: &mut Lowering<'m>, site: &Site<'m>) -> Lowered {
    let (body, carried, emit) = (site.graph("body")?, site.rest(2)?, &mut this.emit);
    site.require(site.optional(0).or(site.optional(1)).is_some(), "has neither a trip count nor a condition")?;
    site.require(body.outputs.len() > carried.len(), "has a body with too few outputs")?;
    let has_rows = body.outputs.len() > 1 + carried.len();
    let count = site.constant_integers(0).and_then(|count| Ok(site.sizes(&[site.single(count)?.max(0)])?[0]));
    let count = if has_rows { Some(count?) } else { count.ok() };
    let limit = site.optional(0).unwrap_or_else(|| emit.splat(Element::I64, &[], i64::MAX as u64));
    let limit = single(emit, site, limit, Element::I64)?;
    let limit = count.map_or(limit, |count| emit.splat(Element::I32, &[], count as u64));
    let zero = emit.splat(emit.element(limit), &[], 0);
    let truth = emit.splat(Element::Bool, &[], 1);
    let condition = single(emit, site, site.optional(1).unwrap_or(truth), Element::Bool)?;
    let state = [vec![zero, condition], carried].concat();
    let carried = state.len() - 2;
    run(this, site, (state, count.unwrap_or(0)), |this, params| {
        let number = this.emit.convert(params[0], Element::I64);
        let mut results = this.graph(site, body, &[&[number, truth], &params[2..]].concat())?;
        let emit = &mut this.emit;
        let stays = if site.optional(1).is_some() { single(emit, site, results[0], Element::Bool)? } else { truth };
        let is_counted = count.is_some() && [condition, stays].iter().all(|&holds| emit.known(holds) == Some(&[1]));
        if has_rows && !is_counted {
            let remedy = "shapes are static: give it a fixed trip count, and no condition";
            return Err(site.refused("has scan outputs whose length depends on its condition", remedy));
        }
        let rows = results.split_off(1 + carried).into_iter().map(|row| (row, 0, params[0])).collect();
        let number = successor(emit, params[0]);
        let more = if is_counted { params[1] } else { stays };
        Ok(Trip { state: [&[number, more], &results[1..]].concat(), rows, limit: (!is_counted).then_some(limit) })
    })
}

fn scan<'m>(this: &mut Lowering<'m>, site: &Site<'m>) -> Lowered {
    site.since(9)?;
    let (body, mut carried, emit) = (site.graph("body")?, site.rest(0)?, &mut this.emit);
    let first =
        carried.len().checked_sub(site.count("num_scan_inputs", None)?).filter(|&first| first <= body.outputs.len());
    let scanned = carried.split_off(first.ok_or_else(|| site.invalid("num_scan_inputs"))?);
    let listed = |name: &str, count| {
        let list = site.integers(name)?.map_or_else(|| vec![0; count], <[i64]>::to_vec);
        if list.len() == count { Ok(list) } else { Err(site.invalid(name)) }
    };
    let (kept, stacks) = (carried.len(), body.outputs.len() - carried.len());
    let (axes, directions) =
        (listed("scan_input_axes", scanned.len())?, listed("scan_input_directions", scanned.len())?);
    let (row_axes, row_directions) = (listed("scan_output_axes", stacks)?, listed("scan_output_directions", stacks)?);
    let dims: Vec<_> =
        scanned.iter().zip(axes).map(|(&x, axis)| site.dim(axis, emit.rank(x))).collect::<Result<_>>()?;
    let count = emit.shape(scanned[0])[dims[0]];
    site.fits(scanned.iter().zip(&dims).all(|(&x, &dim)| emit.shape(x)[dim] == count))?;
    let (zero, any) = (emit.splat(Element::I32, &[], 0), emit.splat(Element::Bool, &[], 1));
    run(this, site, ([vec![zero, any], carried].concat(), count), |this, params| {
        let emit = &mut this.emit;
        let indices = [params[0], from_end(emit, params[0], count)];
        let pick = |at: usize| emit.pick(scanned[at], dims[at], indices[usize::from(directions[at] != 0)]);
        let arguments: Vec<_> = params[2..].iter().copied().chain((0..scanned.len()).map(pick)).collect();
        let mut results = this.graph(site, body, &arguments)?;
        let emit = &mut this.emit;
        let place = |(at, row): (usize, Value)| {
            Ok((row, site.dim(row_axes[at], emit.rank(row) + 1)?, indices[usize::from(row_directions[at] != 0)]))
        };
        let rows = results.split_off(kept).into_iter().enumerate().map(place).collect::<Result<_>>()?;
        Ok(Trip { state: [vec![successor(emit, params[0]), params[1]], results].concat(), rows, limit: None })
    })
}

/// The index that is as far from the last of `count` as this `I32` is from the first.
pub fn from_end(emit: &mut Emitter, index: Value, count: usize) -> Value {
    emit.map(&[index], |body, index| {
        let last = body.number(count as f64 - 1.0, Element::I32);
        body.of(Sub, last, index[0])
    })
}
