//! Normalisations and softmax. Each is computed in f32 or f64, and rounded at the end.

use waferc_ir::{Element::F32, ScalarOp::*, Value, spliced};

use super::broadcast::{formula, lying_along, onto, zip};
use super::reduction::{combined, exponentials, mean, monoid, norm, softmax_dims};
use super::shapes::reshaped;
use super::table::{Entry, with};
use super::{Lowered, Site};
use crate::Result;
use crate::classes::FLOAT;
use crate::dims::others;
use crate::emit::{self, Emitter, Padding, Scalars, Window};

pub const OPERATORS: &[Entry] = &[
    with("BatchNormalization", FLOAT, batch).taking("epsilon momentum training_mode"),
    with("GroupNormalization", FLOAT, group).taking("epsilon num_groups stash_type"),
    with("InstanceNormalization", FLOAT, instance).taking("epsilon"),
    with("LRN", FLOAT, local_response).taking("alpha beta bias size"),
    with("LayerNormalization", FLOAT, layer).taking("axis epsilon stash_type"),
    with("LogSoftmax", FLOAT, |emit, site| softened(emit, site, log_softmax)).taking("axis"),
    with("LpNormalization", FLOAT, unit_length).taking("axis p"),
    with("MeanVarianceNormalization", FLOAT, mean_variance).taking("axes epsilon"),
    with("RMSNormalization", FLOAT, root_mean_square).taking("axis epsilon stash_type"),
    with("SimplifiedLayerNormalization", FLOAT, root_mean_square).taking("axis epsilon stash_type"),
    with("Softmax", FLOAT, |emit, site| softened(emit, site, softmax)).taking("axis"),
];

fn wide_input(emit: &mut Emitter, site: &Site) -> Result<Value> {
    Ok(emit.convert(site.input(0)?, site.working()))
}

/// A result in the type of the first input.
fn rounded(emit: &mut Emitter, site: &Site, result: Value) -> Lowered {
    Ok(vec![emit.convert(result, site.ty(0)?.element)])
}

pub fn softmax(emit: &mut Emitter, site: &Site, x: Value, dims: &[usize]) -> Result<Value> {
    let peak = combined(emit, Max, x, dims);
    let terms = exponentials(emit, site, x, peak)?;
    let sum = combined(emit, Add, terms, dims);
    onto(emit, site, Div, terms, sum)
}

pub fn log_softmax(emit: &mut Emitter, site: &Site, x: Value, dims: &[usize]) -> Result<Value> {
    let peak = combined(emit, Max, x, dims);
    let (terms, shifted) = (exponentials(emit, site, x, peak)?, onto(emit, site, Sub, x, peak)?);
    // The terms of 1 are summed apart from the rest, which they would round away where one class is nearly certain.
    let parts = emit.map_many(&[terms], |body, term| {
        let (is_whole, zero) = (body.with(Eq, term[0], 1.0), body.number(0.0, site.working()));
        vec![body.convert(is_whole, site.working()), body.select(is_whole, zero, term[0])]
    });
    let sums = [parts[0], parts[1]].map(|part| combined(emit, Add, part, dims));
    let logarithm = emit.map(&sums, |body, sums| {
        let others = body.with(Sub, sums[0], 1.0);
        let excess = body.of(Add, others, sums[1]);
        body.apply(Log1p, &[excess])
    });
    onto(emit, site, Sub, shifted, logarithm)
}

fn softened(emit: &mut Emitter, site: &Site, by: fn(&mut Emitter, &Site, Value, &[usize]) -> Result<Value>) -> Lowered {
    let x = wide_input(emit, site)?;
    let result = by(emit, site, x, &softmax_dims(site)?)?;
    rounded(emit, site, result)
}

struct Moments {
    mean: Value,
    centred: Value,
    variance: Value,
}

pub fn mean_square(emit: &mut Emitter, x: Value, dims: &[usize]) -> Value {
    let squares = emit.map(&[x], |body, x| body.of(Mul, x[0], x[0]));
    mean(emit, squares, dims)
}

fn moments(emit: &mut Emitter, site: &Site, x: Value, dims: &[usize]) -> Result<Moments> {
    let mean = mean(emit, x, dims);
    let centred = onto(emit, site, Sub, x, mean)?;
    Ok(Moments { mean, centred, variance: mean_square(emit, centred, dims) })
}

/// `1 / sqrt(variance + epsilon)`.
fn inverse_deviation(emit: &mut Emitter, site: &Site, variance: Value) -> Result<Value> {
    let epsilon = site.float("epsilon", 1e-5)?;
    formula(emit, site, ([variance], site.working()), |body, [variance]| {
        let raised = body.with(Add, variance, epsilon);
        body.apply(Rsqrt, &[raised])
    })
}

fn standardized(emit: &mut Emitter, site: &Site, centred: Value, variance: Value) -> Result<Value> {
    let inverse = inverse_deviation(emit, site, variance)?;
    onto(emit, site, Mul, centred, inverse)
}

/// Applies the second and third inputs, a scale and a bias for each index along dimension 1.
fn by_channel(emit: &mut Emitter, site: &Site, mut x: Value) -> Result<Value> {
    for (op, at) in [(Mul, 1), (Add, 2)] {
        let vector = lying_along(emit, site, site.input(at)?, &emit.shape(x), 1)?;
        x = onto(emit, site, op, x, vector)?;
    }
    Ok(x)
}

fn trailing_dims(site: &Site) -> Result<Vec<usize>> {
    Ok((site.axis(-1)?..site.shape(0)?.len()).collect())
}

fn layer(emit: &mut Emitter, site: &Site) -> Lowered {
    let x = wide_input(emit, site)?;
    let Moments { mean, centred, variance } = moments(emit, site, x, &trailing_dims(site)?)?;
    let inverse = inverse_deviation(emit, site, variance)?;
    let standard = onto(emit, site, Mul, centred, inverse)?;
    let scaled = onto(emit, site, Mul, standard, site.input(1)?)?;
    let result = site.optional(2).map_or(Ok(scaled), |bias| onto(emit, site, Add, scaled, bias))?;
    let stashed = site.element("stash_type")?.unwrap_or(F32);
    Ok(emit.convert_each(&[result, mean, inverse], &[site.ty(0)?.element, stashed, stashed]))
}

fn root_mean_square(emit: &mut Emitter, site: &Site) -> Lowered {
    let x = wide_input(emit, site)?;
    let power = mean_square(emit, x, &trailing_dims(site)?);
    let standard = standardized(emit, site, x, power)?;
    let scaled = onto(emit, site, Mul, standard, site.input(1)?)?;
    Ok(vec![emit.convert(scaled, site.ty(1)?.element)])
}

fn batch(emit: &mut Emitter, site: &Site) -> Lowered {
    let (x, given) = (wide_input(emit, site)?, site.shape(0)?);
    // A vector is a batch of one channel.
    let shape = if given.len() == 1 { vec![given[0], 1] } else { given.to_vec() };
    let x = reshaped(emit, x, &shape);
    let running = [site.input(3)?, site.input(4)?];
    let (mean, variance) =
        (lying_along(emit, site, running[0], &shape, 1)?, lying_along(emit, site, running[1], &shape, 1)?);
    let mut updated = Vec::new();
    let (centred, variance) = if site.flag("training_mode", false)? {
        let (own, momentum) = (moments(emit, site, x, &others(shape.len(), &[1]))?, site.float("momentum", 0.9)?);
        for (old, new) in running.into_iter().zip([own.mean, own.variance]) {
            let operands = ([old, reshaped(emit, new, &shape[1..2])], emit.element(old));
            updated.push(formula(emit, site, operands, |body, [old, new]| {
                let parts = [body.with(Mul, old, momentum), body.with(Mul, new, 1.0 - momentum)];
                body.apply(Add, &parts)
            })?);
        }
        (own.centred, own.variance)
    } else {
        (onto(emit, site, Sub, x, mean)?, variance)
    };
    let standard = standardized(emit, site, centred, variance)?;
    let result = by_channel(emit, site, standard)?;
    let result = reshaped(emit, result, given);
    Ok([rounded(emit, site, result)?, updated].concat())
}

/// Standardizes each index of the first two dimensions.
fn each_standardized(emit: &mut Emitter, site: &Site, x: Value) -> Result<Value> {
    let Moments { centred, variance, .. } = moments(emit, site, x, &Vec::from_iter(2..emit.rank(x)))?;
    standardized(emit, site, centred, variance)
}

fn instance(emit: &mut Emitter, site: &Site) -> Lowered {
    let x = wide_input(emit, site)?;
    let standard = each_standardized(emit, site, x)?;
    let result = by_channel(emit, site, standard)?;
    rounded(emit, site, result)
}

fn group(emit: &mut Emitter, site: &Site) -> Lowered {
    let (x, shape, groups) = (wide_input(emit, site)?, site.shape(0)?, site.count("num_groups", None)?);
    site.fits(shape.len() >= 2 && shape[1] % groups == 0)?;
    let divided = spliced(shape, 1, &[groups, shape[1] / groups]);
    site.admit(&divided)?;
    let x = reshaped(emit, x, &divided);
    let mut result = each_standardized(emit, site, x)?;
    // Before opset 21, scale and bias are for each group.
    if site.opset >= 21 {
        result = reshaped(emit, result, shape);
    }
    let result = by_channel(emit, site, result)?;
    let result = reshaped(emit, result, shape);
    rounded(emit, site, result)
}

fn mean_variance(emit: &mut Emitter, site: &Site) -> Lowered {
    let (x, rank, epsilon) = (wide_input(emit, site)?, site.shape(0)?.len(), site.float("epsilon", 1e-9)?);
    let axes = site.integers("axes")?.unwrap_or(&[0, 2, 3]);
    let dims = if axes.is_empty() { (0..rank).collect() } else { site.dims(axes, rank)? };
    let Moments { centred, variance, .. } = moments(emit, site, x, &dims)?;
    let divisor = emit.map(&[variance], |body, variance| {
        let deviation = body.apply(Sqrt, variance);
        body.with(Add, deviation, epsilon)
    });
    let result = onto(emit, site, Div, centred, divisor)?;
    rounded(emit, site, result)
}

fn unit_length(emit: &mut Emitter, site: &Site) -> Lowered {
    let x = wide_input(emit, site)?;
    let length = norm(emit, x, &[site.axis(-1)?], site.count("p", 2)?);
    let result = zip(emit, site, [x, length], |body, [x, length]| {
        let (nonzero, quotient) = (body.with(Ne, length, 0.0), body.of(Div, x, length));
        body.mask(nonzero, quotient, 0)
    })?;
    rounded(emit, site, result)
}

fn local_response(emit: &mut Emitter, site: &Site) -> Lowered {
    let (x, shape, size) = (wide_input(emit, site)?, site.shape(0)?, site.count("size", None)?);
    site.fits(shape.len() >= 2)?;
    site.admit(&emit::with(shape, 1, shape[1] + size))?;
    let window = Window { size, padding: Padding::edges((size as i64 - 1) / 2, size as i64 / 2), ..Window::UNIT };
    let (squares, (add, zero)) =
        (emit.map(&[x], |body, x| body.of(Mul, x[0], x[0])), monoid(emit, Add, site.working()));
    let sums = emit.reduce_windows(&[squares], &[zero], &add, &emit::with(&vec![Window::UNIT; shape.len()], 1, window));
    let scale = site.float("alpha", 1e-4)? / size as f64;
    let steps = [(Mul, scale), (Add, site.float("bias", 1.0)?), (Pow, site.float("beta", 0.75)?)];
    let divisor = emit.map(&sums, |body, sum| steps.into_iter().fold(sum[0], |x, (op, by)| body.with(op, x, by)));
    let result = onto(emit, site, Div, x, divisor)?;
    rounded(emit, site, result)
}
