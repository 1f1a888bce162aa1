//! Arithmetic, logic and casts, on each element alone.

use waferc_ir::{Body, Element, Scalar, ScalarOp, ScalarOp::*};

use super::broadcast::zip;
use super::table::{Entry, nested, scalar as op, with};
use super::{Lowered, Lowering, Site};
use crate::classes::{ANY, BOOL, FLOAT, INTEGER, REAL};
use crate::emit::{Emitter, Scalars, width};

const CASTS: &str = "Floats become integers by truncating and saturating; NaN gives 0";

pub const OPERATORS: &[Entry] = &[
    op("Abs", REAL, Abs),
    op("Acos", FLOAT, Acos),
    op("Acosh", FLOAT, Acosh),
    op("Add", REAL, Add),
    op("And", BOOL, And),
    op("Asin", FLOAT, Asin),
    op("Asinh", FLOAT, Asinh),
    op("Atan", FLOAT, Atan),
    op("Atanh", FLOAT, Atanh),
    with("BitCast", ANY, bitcast).taking("to"),
    with("BitShift", INTEGER, shift).taking("direction"),
    op("BitwiseAnd", INTEGER, And),
    op("BitwiseNot", INTEGER, Not),
    op("BitwiseOr", INTEGER, Or),
    op("BitwiseXor", INTEGER, Xor),
    nested("Cast", cast).taking("to saturate round_mode").note(CASTS),
    nested("CastLike", cast).taking("saturate round_mode").note(CASTS),
    op("Ceil", FLOAT, Ceil),
    with("Clip", REAL, clip).taking("min max"),
    op("Cos", FLOAT, Cos),
    op("Cosh", FLOAT, Cosh),
    op("Div", REAL, Div),
    with("Dropout", FLOAT, dropout).taking("ratio seed").note("Not in training mode, unless the ratio is 0"),
    with("Equal", ANY, |emit, site| each(emit, site, |body, [a, b]| body.of(Eq, a, b))),
    op("Erf", FLOAT, Erf),
    op("Exp", FLOAT, Exp),
    op("Expm1", FLOAT, Expm1),
    op("Floor", FLOAT, Floor),
    with("Greater", REAL, |emit, site| each(emit, site, |body, [a, b]| body.of(Lt, b, a))),
    with("GreaterOrEqual", REAL, |emit, site| each(emit, site, |body, [a, b]| body.of(Le, b, a))),
    with("Identity", ANY, |_, site| Ok(vec![site.input(0)?])),
    with("IsInf", FLOAT, is_infinite).taking("detect_negative detect_positive"),
    with("IsNaN", FLOAT, |emit, site| each(emit, site, |body, [x]| body.of(Ne, x, x))),
    with("Less", REAL, |emit, site| each(emit, site, |body, [a, b]| body.of(Lt, a, b))),
    with("LessOrEqual", REAL, |emit, site| each(emit, site, |body, [a, b]| body.of(Le, a, b))),
    op("Log", FLOAT, Log),
    op("Log1p", FLOAT, Log1p),
    with("Max", REAL, |emit, site| variadic(emit, site, Max)),
    with("Mean", FLOAT, mean),
    with("Min", REAL, |emit, site| variadic(emit, site, Min)),
    with("Mod", REAL, modulo).taking("fmod"),
    op("Mul", REAL, Mul),
    op("Neg", REAL, Neg),
    op("Not", BOOL, Not),
    op("Or", BOOL, Or),
    with("Reciprocal", FLOAT, |emit, site| each(emit, site, |body, [x]| reciprocal(body, x))),
    op("Round", FLOAT, RoundEven),
    op("Sigmoid", FLOAT, Logistic),
    op("Sign", REAL, Sign),
    op("Sin", FLOAT, Sin),
    op("Sinh", FLOAT, Sinh),
    op("Sqrt", FLOAT, Sqrt),
    op("Sub", REAL, Sub),
    with("Sum", FLOAT, |emit, site| variadic(emit, site, Add)),
    op("Tan", FLOAT, Tan),
    op("Tanh", FLOAT, Tanh),
    with("Where", BOOL, choose),
    op("Xor", BOOL, Xor),
];

/// Maps exactly N inputs of one type.
fn each<const N: usize>(
    emit: &mut Emitter,
    site: &Site,
    compute: impl FnOnce(&mut Body, [Scalar; N]) -> Scalar,
) -> Lowered {
    site.fits(site.inputs.len() == N)?;
    site.one_type(0..N)?;
    Ok(vec![zip(emit, site, site.first()?, compute)?])
}

pub fn scalar(emit: &mut Emitter, site: &Site, op: ScalarOp) -> Lowered {
    match op.arity() {
        1 => each(emit, site, |body, [x]| body.apply(op, &[x])),
        _ => each(emit, site, |body, [left, right]| body.of(op, left, right)),
    }
}

fn variadic(emit: &mut Emitter, site: &Site, op: ScalarOp) -> Lowered {
    site.one_type(0..site.inputs.len())?;
    let combine = |so_far, next| zip(emit, site, [so_far, next], |body, [left, right]| body.of(op, left, right));
    Ok(vec![site.rest(1)?.into_iter().try_fold(site.input(0)?, combine)?])
}

fn mean(emit: &mut Emitter, site: &Site) -> Lowered {
    let sum = variadic(emit, site, Add)?;
    Ok(vec![emit.map(&sum, |body, sum| body.with(Div, sum[0], site.inputs.len() as f64))])
}

pub fn reciprocal(body: &mut Body, x: Scalar) -> Scalar {
    let one = body.number(1.0, body.element(x));
    body.of(Div, one, x)
}

fn cast<'m>(this: &mut Lowering<'m>, site: &Site<'m>) -> Lowered {
    if let Some(ty) = this.narrow_result(site, "to", 1)? {
        if ty.name == "f8E8M0FNU" && site.text("round_mode")? != Some("nearest") {
            return Err(site.refused("rounds to a power of two only to the nearest", "set `round_mode` to `nearest`"));
        }
        return Ok(vec![this.rounded(site.input(0)?, ty, ty.wide().is_float() && site.flag("saturate", true)?)]);
    }
    let to = site.element("to")?.or(site.ty(1).ok().map(|like| like.element)).ok_or_else(|| site.invalid("to"))?;
    Ok(vec![this.emit.convert(site.input(0)?, to)])
}

fn bitcast(emit: &mut Emitter, site: &Site) -> Lowered {
    let (from, to) = (site.ty(0)?.element, site.element("to")?.ok_or_else(|| site.invalid("to"))?);
    if from.bytes() != to.bytes() {
        return Err(site.refused(
            format!("cannot make {to} of the bits of {from}"),
            "use types of one width, and no --demote-f64",
        ));
    }
    // A bool is a byte of 0 or 1.
    let cast = if width(from) == width(to) { Emitter::bitcast } else { Emitter::convert };
    Ok(vec![cast(emit, site.input(0)?, to)])
}

fn shift(emit: &mut Emitter, site: &Site) -> Lowered {
    let op = match site.text("direction")? {
        Some("LEFT") => ShiftLeft,
        Some("RIGHT") if site.ty(0)?.element.is_signed() => ShiftRightArithmetic,
        Some("RIGHT") => ShiftRightLogical,
        _ => return Err(site.invalid("direction")),
    };
    scalar(emit, site, op)
}

fn clip(emit: &mut Emitter, site: &Site) -> Lowered {
    site.one_type(0..3)?;
    let mut value = site.input(0)?;
    for (op, name, at) in [(Max, "min", 1), (Min, "max", 2)] {
        if let Some(bound) = site.optional(at) {
            value = zip(emit, site, [value, bound], |body, [x, bound]| body.of(op, x, bound))?;
        } else if site.has(name) {
            let bound = site.float(name, 0.0)?;
            value = emit.map(&[value], |body, x| body.with(op, x[0], bound));
        }
    }
    Ok(vec![value])
}

fn dropout(emit: &mut Emitter, site: &Site) -> Lowered {
    let is_zero = |at| site.constant_numbers(at).map(|values| values == [0.0]);
    if site.optional(2).is_some() && !is_zero(2)? && !(site.optional(1).is_some() && is_zero(1)?) {
        return Err(site.refused("draws random numbers in training mode", "export the model after `model.eval()`"));
    }
    Ok(vec![site.input(0)?, emit.splat(Element::Bool, site.shape(0)?, 1)])
}

fn is_infinite(emit: &mut Emitter, site: &Site) -> Lowered {
    let detected = (site.flag("detect_negative", true)?, site.flag("detect_positive", true)?);
    each(emit, site, |body, [x]| match detected {
        (true, true) => {
            let magnitude = body.apply(Abs, &[x]);
            body.with(Eq, magnitude, f64::INFINITY)
        }
        (true, false) => body.with(Eq, x, f64::NEG_INFINITY),
        (false, true) => body.with(Eq, x, f64::INFINITY),
        (false, false) => body.number(0.0, Element::Bool),
    })
}

fn modulo(emit: &mut Emitter, site: &Site) -> Lowered {
    if site.flag("fmod", false)? || site.ty(0)?.element.is_unsigned() {
        return scalar(emit, site, Rem);
    }
    // The result has the divisor's sign, even as a zero.
    each(emit, site, |body, [dividend, divisor]| {
        let rest = body.of(Rem, dividend, divisor);
        let [rest_negative, negative] = [rest, divisor].map(|value| body.with(Lt, value, 0.0));
        let (opposed, moved) = (body.of(Xor, rest_negative, negative), body.of(Add, rest, divisor));
        let (floored, is_zero) = (body.select(opposed, moved, rest), body.with(Eq, rest, 0.0));
        let [below, above] = [-0.0, 0.0].map(|zero| body.number(zero, body.element(rest)));
        let zero = body.select(negative, below, above);
        body.select(is_zero, zero, floored)
    })
}

fn choose(emit: &mut Emitter, site: &Site) -> Lowered {
    site.one_type(1..3)?;
    Ok(vec![zip(emit, site, site.first::<3>()?, |body, params| body.apply(Select, &params))?])
}
