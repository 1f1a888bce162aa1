//! Reductions, scans and selections along axes.

use waferc_ir::{Body, Element, Scalar, ScalarOp, ScalarOp::*, Value, spliced};

use super::broadcast::zip;
use super::shapes::reshaped;
use super::table::{Entry, with};
use super::{Lowered, STATIC, Site};
use crate::Result;
use crate::classes::{BOOL, FLOAT, REAL, Types, working};
use crate::dims::{others, sizes_at};
use crate::emit::{self, Emitter, Padding, Scalars, identity};

type Reduce = fn(&mut Emitter, &Site) -> Lowered;

const fn reduction(name: &'static str, types: Types, lower: Reduce) -> Entry {
    with(name, types, lower).taking("axes keepdims noop_with_empty_axes").note(STATIC)
}

pub const OPERATORS: &[Entry] = &[
    with("ArgMax", REAL, |emit, site| extreme(emit, site, true)).taking("axis keepdims select_last_index"),
    with("ArgMin", REAL, |emit, site| extreme(emit, site, false)).taking("axis keepdims select_last_index"),
    with("CumProd", REAL, |emit, site| cumulative(emit, site, Mul)).taking("exclusive reverse").note(STATIC),
    with("CumSum", REAL, |emit, site| cumulative(emit, site, Add)).taking("exclusive reverse").note(STATIC),
    with("GlobalAveragePool", FLOAT, |emit, site| global(emit, site, mean)),
    with("GlobalLpPool", FLOAT, global_norm).taking("p"),
    with("GlobalMaxPool", FLOAT, |emit, site| global(emit, site, |emit, x, dims| combined(emit, Max, x, dims))),
    with("Hardmax", FLOAT, hardmax).taking("axis"),
    reduction("ReduceL1", REAL, |emit, site| reduce(emit, site, |emit, x, dims| Ok(norm(emit, x, dims, 1)))),
    reduction("ReduceL2", REAL, |emit, site| reduce(emit, site, |emit, x, dims| Ok(norm(emit, x, dims, 2)))),
    reduction("ReduceLogSum", FLOAT, |emit, site| reduce(emit, site, |emit, x, dims| Ok(log_sum(emit, x, dims)))),
    reduction("ReduceLogSumExp", FLOAT, |emit, site| {
        reduce(emit, site, |emit, x, dims| log_sum_exp(emit, site, x, dims))
    }),
    reduction("ReduceMax", BOOL | REAL, |emit, site| by(emit, site, Max)),
    reduction("ReduceMean", REAL, |emit, site| reduce(emit, site, |emit, x, dims| Ok(mean(emit, x, dims)))),
    reduction("ReduceMin", BOOL | REAL, |emit, site| by(emit, site, Min)),
    reduction("ReduceProd", REAL, |emit, site| by(emit, site, Mul)),
    reduction("ReduceSum", REAL, |emit, site| by(emit, site, Add)),
    reduction("ReduceSumSquare", REAL, |emit, site| reduce(emit, site, |emit, x, dims| Ok(squares(emit, x, dims)))),
    with("TopK", REAL, top).taking("axis largest sorted k").note(STATIC),
];

/// An operation that takes terms in any order, and the tensor of rank 0 that it starts from.
pub fn monoid(emit: &mut Emitter, op: ScalarOp, element: Element) -> (Body, Value) {
    let operator = Body::binary(op, element);
    let start = emit.splat(element, &[], if op == Add { 0 } else { identity(&operator).unwrap_or(0) });
    (operator, start)
}

/// Floats as f32 at least, in which a chain of ops is computed.
pub fn widened(emit: &mut Emitter, x: Value) -> Value {
    if emit.element(x).is_float() { emit.convert(x, working([emit.element(x)])) } else { x }
}

/// Combines over some dimensions, which stay with a size of 1.
pub fn combined(emit: &mut Emitter, op: ScalarOp, x: Value, dims: &[usize]) -> Value {
    let (operator, start) = monoid(emit, op, emit.element(x));
    let (result, mut shape) = (emit.reduce(&[x], &[start], &operator, dims)[0], emit.shape(x));
    dims.iter().for_each(|&dim| shape[dim] = 1);
    emit.broadcast(result, &shape, &others(shape.len(), dims))
}

pub fn mean(emit: &mut Emitter, x: Value, dims: &[usize]) -> Value {
    let (sum, count) = (combined(emit, Add, x, dims), sizes_at(&emit.shape(x), dims).iter().product::<usize>());
    emit.map(&[sum], |body, sum| body.with(Div, sum[0], count as f64))
}

fn squares(emit: &mut Emitter, x: Value, dims: &[usize]) -> Value {
    let squares = emit.map(&[x], |body, x| body.of(Mul, x[0], x[0]));
    combined(emit, Add, squares, dims)
}

/// The p-norm, with `sum` to add the powers up.
pub fn norm_by(emit: &mut Emitter, x: Value, p: usize, sum: impl FnOnce(&mut Emitter, Value) -> Value) -> Value {
    let x = if p > 1 { emit.convert(x, working([emit.element(x)])) } else { x };
    let powers = emit.map(&[x], |body, x| match (p, body.apply(Abs, x)) {
        (1, magnitude) => magnitude,
        (2, _) => body.of(Mul, x[0], x[0]),
        (_, magnitude) => body.with(Pow, magnitude, p as f64),
    });
    let sum = sum(emit, powers);
    emit.map(&[sum], |body, sum| match p {
        1 => sum[0],
        2 => body.apply(Sqrt, sum),
        _ => body.with(Pow, sum[0], 1.0 / p as f64),
    })
}

pub fn norm(emit: &mut Emitter, x: Value, dims: &[usize], p: usize) -> Value {
    norm_by(emit, x, p, |emit, powers| combined(emit, Add, powers, dims))
}

fn log_sum(emit: &mut Emitter, x: Value, dims: &[usize]) -> Value {
    let sum = combined(emit, Add, x, dims);
    emit.map(&[sum], |body, sum| body.apply(Log, sum))
}

/// The largest element, or 0 where that is not finite: what may be taken from each before `exp`.
pub fn finite_peak(emit: &mut Emitter, x: Value, dims: &[usize]) -> Value {
    let peak = combined(emit, Max, x, dims);
    emit.map(&[peak], |body, peak| {
        let magnitude = body.apply(Abs, peak);
        let finite = body.with(Lt, magnitude, f64::INFINITY);
        body.mask(finite, peak[0], 0)
    })
}

/// `exp(x - peak)`.
pub fn exponentials(emit: &mut Emitter, site: &Site, x: Value, peak: Value) -> Result<Value> {
    zip(emit, site, [x, peak], |body, [x, peak]| {
        let shifted = body.of(Sub, x, peak);
        body.apply(Exp, &[shifted])
    })
}

fn log_sum_exp(emit: &mut Emitter, site: &Site, x: Value, dims: &[usize]) -> Result<Value> {
    let peak = finite_peak(emit, x, dims);
    let terms = exponentials(emit, site, x, peak)?;
    let rest = log_sum(emit, terms, dims);
    Ok(emit.map(&[peak, rest], |body, parts| body.apply(Add, parts)))
}

fn reduce(
    emit: &mut Emitter,
    site: &Site,
    over: impl FnOnce(&mut Emitter, Value, &[usize]) -> Result<Value>,
) -> Lowered {
    let (ty, axes) = (site.ty(0)?, site.listed("axes", 1)?.unwrap_or_default());
    let rank = ty.shape.len();
    let is_all = axes.is_empty() && !site.flag("noop_with_empty_axes", false)?;
    let dims = if is_all { (0..rank).collect() } else { site.dims(&axes, rank)? };
    let x = widened(emit, site.input(0)?);
    let result = over(emit, x, &dims)?;
    let result = emit.convert(result, ty.element);
    let dropped = sizes_at(&ty.shape, &others(rank, &dims));
    Ok(vec![if site.flag("keepdims", true)? { result } else { reshaped(emit, result, &dropped) }])
}

fn by(emit: &mut Emitter, site: &Site, op: ScalarOp) -> Lowered {
    reduce(emit, site, |emit, x, dims| Ok(combined(emit, op, x, dims)))
}

fn global(emit: &mut Emitter, site: &Site, over: impl FnOnce(&mut Emitter, Value, &[usize]) -> Value) -> Lowered {
    let x = widened(emit, site.input(0)?);
    let result = over(emit, x, &Vec::from_iter(2..site.shape(0)?.len()));
    Ok(vec![emit.convert(result, site.ty(0)?.element)])
}

fn global_norm(emit: &mut Emitter, site: &Site) -> Lowered {
    let p = site.count("p", 2)?;
    global(emit, site, |emit, x, dims| norm(emit, x, dims, p))
}

/// An integer that orders an element by its value. The two zeros tie, and so do all NaNs, above or below every number.
fn numeric_order(body: &mut Body, x: Scalar, nan_is_largest: bool) -> Scalar {
    if !body.element(x).is_float() {
        return x;
    }
    let (key, nonzero, is_number) = (body.total_order(x), body.with(Ne, x, 0.0), body.of(Eq, x, x));
    let (key, least) = (body.mask(nonzero, key, 0), 1 << (emit::width(body.element(x)) - 1));
    body.mask(is_number, key, if nan_is_largest { least - 1 } else { least })
}

/// The position of the first largest or smallest element along a dimension, which stays with a size of 1. As in PyTorch
/// and NumPy, a NaN is both the largest and the smallest.
fn first_extreme(emit: &mut Emitter, site: &Site, x: Value, dim: usize, largest: bool) -> Result<Value> {
    site.fits(emit.shape(x)[dim] > 0)?;
    Ok(emit.top_by(x, dim, 1, largest, &|body, x| numeric_order(body, x, largest))[1])
}

fn extreme(emit: &mut Emitter, site: &Site, largest: bool) -> Lowered {
    let (shape, dim, from_end) = (site.shape(0)?, site.axis(0)?, site.flag("select_last_index", false)?);
    let x = if from_end { emit.reverse(site.input(0)?, &[dim]) } else { site.input(0)? };
    let found = first_extreme(emit, site, x, dim, largest)?;
    let position = emit.map(&[found], |body, found| {
        let last = body.number(shape[dim] as f64 - 1.0, Element::I32);
        let position = if from_end { body.of(Sub, last, found[0]) } else { found[0] };
        body.convert(position, Element::I64)
    });
    let dropped = spliced(shape, dim, &[]);
    Ok(vec![if site.flag("keepdims", true)? { position } else { reshaped(emit, position, &dropped) }])
}

/// The dimensions of a softmax and its kin. Before opset 13, they are all those from `axis` on.
pub fn softmax_dims(site: &Site) -> Result<Vec<usize>> {
    Ok(if site.opset < 13 { (site.axis(1)?..site.shape(0)?.len()).collect() } else { vec![site.axis(-1)?] })
}

fn hardmax(emit: &mut Emitter, site: &Site) -> Lowered {
    let (ty, dims) = (site.ty(0)?, softmax_dims(site)?);
    let (dim, after) = (dims[0], dims[0] + dims.len());
    let merged = [&ty.shape[..dim], &[ty.shape[dim..after].iter().product()], &ty.shape[after..]].concat();
    site.admit(&merged)?;
    let x = reshaped(emit, site.input(0)?, &merged);
    let found = first_extreme(emit, site, x, dim, true)?;
    let hot = zip(emit, site, [x, found], |body, [_, found]| {
        let hot = body.is_at(dim, found);
        body.convert(hot, ty.element)
    })?;
    Ok(vec![reshaped(emit, hot, &ty.shape)])
}

fn top(emit: &mut Emitter, site: &Site) -> Lowered {
    let count = if site.has("k") { vec![site.integer("k", None)?] } else { site.constant_integers(1)? };
    let (dim, count) = (site.axis(-1)?, site.single(site.sizes(&count)?)?);
    site.require(count <= site.shape(0)?[dim], "asks for more elements than there are")?;
    let largest = site.flag("largest", true)?;
    let [values, positions] = emit.top_by(site.input(0)?, dim, count, largest, &|body, x| numeric_order(body, x, true));
    Ok(vec![values, emit.convert(positions, Element::I64)])
}

fn cumulative(emit: &mut Emitter, site: &Site, op: ScalarOp) -> Lowered {
    let (mut x, ty, reversed) = (site.input(0)?, site.ty(0)?, site.flag("reverse", false)?);
    let dim = site.dim(site.single(site.constant_integers(1)?)?, ty.shape.len())?;
    let (operator, start) = monoid(emit, op, ty.element);
    if site.flag("exclusive", false)? {
        let shift = if reversed { Padding::edges(-1, 1) } else { Padding::edges(1, -1) };
        x = emit.pad_with(x, &emit::with(&vec![Padding::default(); ty.shape.len()], dim, shift), start);
    }
    let reducer = emit.reducer(&operator, &[start]);
    let terms = emit.lift(&reducer, &[x]);
    let scanned = emit.scan(&reducer, &terms, dim, reversed);
    Ok(emit.finish(&reducer, &scanned))
}
