//! Operations on each element alone.

use waferc_ir::{Body, Element, Scalar, ScalarOp, ScalarOp::*, Value};

use super::table::{ANY, BITS, COMPLEX, Entry, FLOAT, INEXACT, INTEGER, NUMBER, scalar as op, with};
use super::{Lowered, Lowering, Site};
use crate::Result;
use crate::dims::distinct;
use crate::emit::Scalars;
use crate::syntax::Type;

pub const OPERATIONS: &[Entry] = &[
    op("stablehlo.abs", NUMBER, Abs),
    op("stablehlo.add", ANY, Add),
    op("stablehlo.and", BITS, And),
    op("stablehlo.atan2", INEXACT, Atan2),
    with("stablehlo.bitcast_convert", ANY, bitcast),
    op("stablehlo.cbrt", INEXACT, Cbrt),
    op("stablehlo.ceil", FLOAT, Ceil),
    with("stablehlo.clamp", ANY, clamp),
    with("stablehlo.compare", ANY, compare),
    with("stablehlo.complex", FLOAT, complex),
    with("stablehlo.convert", ANY, convert).note("Floats become integers by truncating and saturating; NaN gives 0"),
    op("stablehlo.cosine", INEXACT, Cos),
    op("stablehlo.count_leading_zeros", INTEGER, Clz),
    op("stablehlo.divide", NUMBER, Div).note("An integer divided by zero is all ones"),
    op("stablehlo.exponential", INEXACT, Exp),
    op("stablehlo.exponential_minus_one", INEXACT, Expm1),
    op("stablehlo.floor", FLOAT, Floor),
    op("stablehlo.imag", INEXACT, Imag),
    with("stablehlo.is_finite", FLOAT, |this, site| test(this, site, Lt, true, f64::INFINITY)),
    op("stablehlo.log", INEXACT, Log),
    op("stablehlo.log_plus_one", INEXACT, Log1p),
    op("stablehlo.logistic", INEXACT, Logistic),
    with("stablehlo.map", ANY, map),
    op("stablehlo.maximum", ANY, Max),
    op("stablehlo.minimum", ANY, Min),
    op("stablehlo.multiply", ANY, Mul),
    op("stablehlo.negate", NUMBER, Neg),
    op("stablehlo.not", BITS, Not),
    op("stablehlo.or", BITS, Or),
    op("stablehlo.popcnt", INTEGER, Popcount),
    op("stablehlo.power", NUMBER, Pow),
    op("stablehlo.real", INEXACT, Real),
    with("stablehlo.reduce_precision", FLOAT, reduce_precision),
    op("stablehlo.remainder", INTEGER | FLOAT, Rem).note("An integer's remainder by zero is that integer"),
    op("stablehlo.round_nearest_afz", FLOAT, RoundAway),
    op("stablehlo.round_nearest_even", FLOAT, RoundEven),
    op("stablehlo.rsqrt", INEXACT, Rsqrt),
    with("stablehlo.select", ANY, select),
    op("stablehlo.shift_left", INTEGER, ShiftLeft),
    op("stablehlo.shift_right_arithmetic", INTEGER, ShiftRightArithmetic),
    op("stablehlo.shift_right_logical", INTEGER, ShiftRightLogical),
    op("stablehlo.sign", NUMBER, Sign),
    op("stablehlo.sine", INEXACT, Sin),
    op("stablehlo.sqrt", INEXACT, Sqrt),
    op("stablehlo.subtract", NUMBER, Sub),
    op("stablehlo.tan", INEXACT, Tan),
    op("stablehlo.tanh", INEXACT, Tanh),
    op("stablehlo.xor", BITS, Xor),
    op("chlo.acos", INEXACT, Acos),
    op("chlo.acosh", INEXACT, Acosh),
    op("chlo.asin", INEXACT, Asin),
    op("chlo.asinh", INEXACT, Asinh),
    op("chlo.atan", INEXACT, Atan),
    op("chlo.atanh", INEXACT, Atanh),
    op("chlo.bessel_i1e", FLOAT, BesselI1e),
    with("chlo.conj", FLOAT | COMPLEX, |this, site| each(this, site, |body, [x]| body.conjugate(x))),
    op("chlo.cosh", INEXACT, Cosh),
    op("chlo.digamma", FLOAT, Digamma),
    op("chlo.erf", FLOAT, Erf),
    op("chlo.erf_inv", FLOAT, ErfInv),
    op("chlo.erfc", FLOAT, Erfc),
    with("chlo.is_inf", FLOAT, |this, site| test(this, site, Eq, true, f64::INFINITY)),
    with("chlo.is_neg_inf", FLOAT, |this, site| test(this, site, Eq, false, f64::NEG_INFINITY)),
    with("chlo.is_pos_inf", FLOAT, |this, site| test(this, site, Eq, false, f64::INFINITY)),
    op("chlo.lgamma", FLOAT, Lgamma),
    with("chlo.mulhi", INTEGER, |this, site| each(this, site, |body, [a, b]| body.high_product(a, b))),
    op("chlo.next_after", FLOAT, NextAfter),
    op("chlo.polygamma", FLOAT, Polygamma),
    op("chlo.sinh", INEXACT, Sinh),
    with("chlo.square", NUMBER, |this, site| each(this, site, |body, [x]| body.of(Mul, x, x))),
    op("chlo.tan", INEXACT, Tan),
    op("chlo.zeta", FLOAT, Zeta),
    op("chlo.broadcast_add", ANY, Add),
    op("chlo.broadcast_and", BITS, And),
    op("chlo.broadcast_atan2", INEXACT, Atan2),
    with("chlo.broadcast_compare", ANY, compare),
    with("chlo.broadcast_complex", FLOAT, complex),
    op("chlo.broadcast_divide", NUMBER, Div),
    op("chlo.broadcast_maximum", ANY, Max),
    op("chlo.broadcast_minimum", ANY, Min),
    op("chlo.broadcast_multiply", ANY, Mul),
    op("chlo.broadcast_next_after", FLOAT, NextAfter),
    op("chlo.broadcast_or", BITS, Or),
    op("chlo.broadcast_polygamma", FLOAT, Polygamma),
    op("chlo.broadcast_power", NUMBER, Pow),
    op("chlo.broadcast_remainder", INTEGER | FLOAT, Rem),
    with("chlo.broadcast_select", ANY, select),
    op("chlo.broadcast_shift_left", INTEGER, ShiftLeft),
    op("chlo.broadcast_shift_right_arithmetic", INTEGER, ShiftRightArithmetic),
    op("chlo.broadcast_shift_right_logical", INTEGER, ShiftRightLogical),
    op("chlo.broadcast_subtract", NUMBER, Sub),
    op("chlo.broadcast_xor", BITS, Xor),
    op("chlo.broadcast_zeta", FLOAT, Zeta),
];

/// The operands, under the result's shape. Those in `may_be_scalar` may also have rank 0.
fn aligned<const N: usize>(this: &mut Lowering, site: &Site, may_be_scalar: &[usize]) -> Result<[Value; N]> {
    let (mut operands, shape) = (site.operands::<N>()?, &site.result()?.shape);
    for (at, (operand, input)) in operands.iter_mut().zip(&site.inputs).enumerate() {
        if input.shape == *shape || input.shape.is_empty() && may_be_scalar.contains(&at) {
            continue;
        }
        let mut dims = site.sizes("broadcast_dimensions")?;
        if dims.len() != input.shape.len() {
            dims = (shape.len().saturating_sub(input.shape.len())..shape.len()).collect();
        }
        let fits = site.location.op.starts_with("chlo.broadcast_") && stretches(&input.shape, shape, &dims);
        site.require(fits, &format!("has an operand {input} for a result {}", site.results[0]))?;
        *operand = this.emit.broadcast(*operand, shape, &dims);
    }
    Ok(operands)
}

/// Whether a tensor can be broadcast to `shape`, with its dimensions becoming `dims`.
pub fn stretches(from: &[usize], shape: &[usize], dims: &[usize]) -> bool {
    let fits = |(&size, &dim): (&usize, &usize)| size == 1 || size == shape[dim];
    dims.len() == from.len() && distinct(dims, shape.len()) && from.iter().zip(dims).all(fits)
}

/// Checks that the operands from `first` on share an element type.
pub fn one_type(site: &Site, first: usize) -> Result<()> {
    let same = site.inputs[first..].windows(2).all(|pair| pair[0].element == pair[1].element);
    site.require(same, "has operands of different types")
}

/// Maps operands of one type.
fn each<const N: usize>(
    this: &mut Lowering,
    site: &Site,
    compute: impl FnOnce(&mut Body, [Scalar; N]) -> Scalar,
) -> Lowered {
    let operands = aligned::<N>(this, site, &[])?;
    one_type(site, 0)?;
    Ok(vec![this.emit.map(&operands, |body, params| compute(body, std::array::from_fn(|at| params[at])))])
}

pub fn scalar(this: &mut Lowering, site: &Site, op: ScalarOp) -> Lowered {
    if op.arity() == 2 {
        return each(this, site, |body, [left, right]| body.of(op, left, right));
    }
    each(this, site, |body, [x]| match (op, body.element(x)) {
        (Real, element) if element.is_float() => x,
        (Imag, element) if element.is_float() => body.number(0.0, element),
        _ => body.apply(op, &[x]),
    })
}

/// Compares each element, or its `magnitude`, with a bound.
fn test(this: &mut Lowering, site: &Site, op: ScalarOp, magnitude: bool, bound: f64) -> Lowered {
    each(this, site, |body, [x]| {
        let x = if magnitude { body.apply(Abs, &[x]) } else { x };
        body.with(op, x, bound)
    })
}

fn complex(this: &mut Lowering, site: &Site) -> Lowered {
    site.require(site.inputs.iter().all(|input| input.element == Element::F32), "takes only f32 or f64")?;
    scalar(this, site, Complex)
}

fn compare(this: &mut Lowering, site: &Site) -> Lowered {
    let (op, swapped) = match site.text("comparison_direction")? {
        "EQ" => (Eq, false),
        "NE" => (Ne, false),
        "LT" => (Lt, false),
        "LE" => (Le, false),
        "GT" => (Lt, true),
        "GE" => (Le, true),
        _ => return Err(site.invalid("comparison_direction")),
    };
    let total = match site.text("compare_type").unwrap_or("NOTYPE") {
        "TOTALORDER" => true,
        "NOTYPE" | "FLOAT" | "SIGNED" | "UNSIGNED" => false,
        _ => return Err(site.invalid("compare_type")),
    };
    each(this, site, |body, sides: [Scalar; 2]| {
        let [left, right] = sides.map(|side| if total { body.total_order(side) } else { side });
        if swapped { body.of(op, right, left) } else { body.of(op, left, right) }
    })
}

fn select(this: &mut Lowering, site: &Site) -> Lowered {
    let operands = aligned::<3>(this, site, &[0])?;
    site.require(site.inputs[0].element == Element::Bool, "needs a predicate of type i1")?;
    one_type(site, 1)?;
    Ok(vec![this.emit.map(&operands, |body, params| body.apply(Select, params))])
}

fn clamp(this: &mut Lowering, site: &Site) -> Lowered {
    let operands = aligned::<3>(this, site, &[0, 2])?;
    one_type(site, 0)?;
    Ok(vec![this.emit.map(&operands, |body, params| {
        let raised = body.of(Max, params[1], params[0]);
        body.of(Min, raised, params[2])
    })])
}

fn convert(this: &mut Lowering, site: &Site) -> Lowered {
    let [operand] = site.operands()?;
    Ok(vec![this.emit.convert(operand, site.result()?.element)])
}

fn bitcast(this: &mut Lowering, site: &Site) -> Lowered {
    let ([operand], result) = (site.operands()?, site.result()?);
    let types =
        site.operation.operands.iter().chain(&site.operation.results).map(|&value| &this.function.values[value]);
    let is_double = |ty: &Type| matches!(ty, Type::Tensor(ty) if ty.element == Element::F64 || ty.double_complex);
    if this.demote_f64 && types.flat_map(Type::leaves).any(is_double) {
        return Err(site.refused("reads or writes the bits of f64, which demoting loses", "leave --demote-f64 out"));
    }
    let (from, to) = (crate::emit::width(site.inputs[0].element), crate::emit::width(result.element));
    site.require(from >= to || site.inputs[0].shape.last() == Some(&(to / from)), "has the wrong last dimension")?;
    Ok(vec![this.emit.bitcast(operand, result.element)])
}

fn reduce_precision(this: &mut Lowering, site: &Site) -> Lowered {
    let (exponent, mantissa) = (site.size("exponent_bits", 1, None)?, site.size("mantissa_bits", 0, None)?);
    each(this, site, |body, [x]| body.reduce_precision(x, exponent, mantissa))
}

fn map<'m>(this: &mut Lowering<'m>, site: &Site<'m>) -> Lowered {
    site.common_shape(0..site.inputs.len())?;
    let function = this.scalar_region(site, 0)?;
    let fits = function.params().eq(site.inputs.iter().map(|input| input.element)) && function.results.len() == 1;
    site.require(fits, "needs a body that takes an element of each operand and gives one value")?;
    Ok(this.emit.map_many(&site.operands, |body, params| body.inline(&function, params)))
}
