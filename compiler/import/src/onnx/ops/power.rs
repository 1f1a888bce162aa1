//! `Pow`, whose base and exponent may differ in type. The result has the base's type.
//!
//! An f32 has too few digits for the power of an integer, so that is computed with integers alone.

use waferc_ir::Element::{F32, I64, U64};
use waferc_ir::{Array, Body, Scalar, ScalarOp::*, Value};

use super::broadcast::{formula, zip};
use super::table::{Entry, with};
use super::{Lowered, Site};
use crate::Result;
use crate::classes::{REAL, working};
use crate::emit::{Access, Emitter, Scalars, Start};

pub const OPERATORS: &[Entry] = &[with("Pow", REAL, power)
    .note("An integer's whole power is exact, and wraps round. Any other power of it is truncated, from 48 good bits")];

/// The bits after the point in a logarithm to base 2, and in an exponent. Both are less than 64.
const FRACTION_BITS: usize = 58;
/// The terms of the series of `2^x` after which the rest is under 2^-60, for `x` from 0 to 1.
const TERMS: usize = 17;

fn power(emit: &mut Emitter, site: &Site) -> Lowered {
    let (operands, base, exponent) = (site.first()?, site.ty(0)?.element, site.ty(1)?.element);
    let known = site.constant_numbers(1).ok();
    let result = match known.as_deref() {
        // Exporters write squares and cubes as powers, which would take a logarithm and an exponential.
        Some(&[times @ (1.0 | 2.0 | 3.0)]) => {
            let product =
                |body: &mut Body, [x, _]: [Scalar; 2]| (1..times as usize).fold(x, |so_far, _| body.of(Mul, so_far, x));
            if base.is_integer() {
                zip(emit, site, operands, product)
            } else {
                formula(emit, site, (operands, base), product)
            }
        }
        _ if base.is_float() => zip(emit, site, operands, of_float),
        _ if exponent.is_integer() => zip(emit, site, operands, whole),
        Some(values) if values.iter().all(|value| value.fract() == 0.0) => zip(emit, site, operands, whole),
        _ => fractional(emit, site, operands),
    };
    Ok(vec![result?])
}

fn of_float(body: &mut Body, [base, exponent]: [Scalar; 2]) -> Scalar {
    let wide = working([base, exponent].map(|operand| body.element(operand)));
    let [x, y] = [base, exponent].map(|operand| body.convert(operand, wide));
    let mut power = body.of(Pow, x, y);
    if body.element(exponent).is_integer() {
        // A large odd exponent becomes even as a float, so the sign is taken from the integer.
        let (last_bit, negative) = (body.with_bits(And, exponent, 1), body.with(Lt, x, 0.0));
        let (odd, magnitude) = (body.with(Ne, last_bit, 0.0), body.apply(Abs, &[power]));
        let (flips, negated) = (body.of(And, odd, negative), body.apply(Neg, &[magnitude]));
        power = body.select(flips, negated, power);
    }
    body.convert(power, body.element(base))
}

/// An integer to a power that is a whole number of any type.
fn whole(body: &mut Body, [base, mut exponent]: [Scalar; 2]) -> Scalar {
    let element = body.element(base);
    if body.element(exponent) == element {
        return body.of(Pow, base, exponent);
    } else if body.element(exponent).is_float() {
        // Every large float is even, but the integer that it would saturate to is odd.
        let widened = body.convert(exponent, working([body.element(exponent)]));
        exponent = body.with(Min, widened, 2_f64.powi(62));
    }
    let wide = [base, exponent].map(|operand| body.convert(operand, I64));
    let power = body.apply(Pow, &wide);
    body.convert(power, element)
}

/// An integer to a power that may have a fraction.
fn fractional(emit: &mut Emitter, site: &Site, operands @ [base, exponent]: [Value; 2]) -> Result<Value> {
    site.no_f64()?;
    let logarithm = log2(emit, base);
    let product = zip(emit, site, [logarithm, exponent], |body, [logarithm, exponent]| {
        let exponent = body.convert(exponent, F32);
        let scaled = body.with(Mul, exponent, 2_f64.powi(FRACTION_BITS as i32));
        let fixed = body.convert(scaled, U64);
        let product = body.high_product(logarithm, fixed);
        // Every step truncates. This outweighs their errors, so that a power that is whole is not cut to the one below.
        body.with_bits(Add, product, 6)
    })?;
    let (root, exact) = (exp2(emit, product), zip(emit, site, operands, whole)?);
    zip(emit, site, [base, exponent, root, exact], |body, [base, exponent, root, exact]| {
        let [x, y] = [base, exponent].map(|operand| body.convert(operand, F32));
        let (rough, floor) = (body.of(Pow, x, y), body.apply(Floor, &[y]));
        let element = body.element(base);
        let limit = 2_f64.powi(8 * element.bytes() as i32 - i32::from(element.is_signed()));
        // An f32 is enough for a base under 2, and for a power that saturates or is not a number.
        let (two, fits) = (body.number(2.0, F32), body.with(Lt, rough, limit));
        let (is_large, is_negative) = (body.of(Le, two, x), body.with(Lt, y, 0.0));
        let [rough, root] = [rough, root].map(|power| body.convert(power, element));
        let (precise, is_positive) = (body.of(And, is_large, fits), body.not(is_negative));
        let root = body.mask(is_positive, root, 0);
        let inexact = body.select(precise, root, rough);
        body.choose(Eq, [floor, y], exact, inexact)
    })
}

/// The logarithms of positive integers, with [`FRACTION_BITS`] after the point. Each squaring gives one more bit.
fn log2(emit: &mut Emitter, x: Value) -> Value {
    let state = emit.map_many(&[x], |body, x| {
        let (x, top) = (body.convert(x[0], U64), body.number(63.0, U64));
        let zeros = body.apply(Clz, &[x]);
        vec![body.of(Sub, top, zeros), body.of(ShiftLeft, x, zeros)]
    });
    emit.repeat(0..FRACTION_BITS, &state, |emit, _, state| {
        emit.map_many(state, |body, state| {
            let (doubled, square) = (body.with_bits(ShiftLeft, state[0], 1), body.high_product(state[1], state[1]));
            let bit = body.with_bits(ShiftRightLogical, square, 63);
            let shift = body.with_bits(Xor, bit, 1);
            vec![body.of(Or, doubled, bit), body.of(ShiftLeft, square, shift)]
        })
    })[0]
}

/// The whole part of `2^x`, where `x` is the high half of a product of two numbers with [`FRACTION_BITS`].
fn exp2(emit: &mut Emitter, x: Value) -> Value {
    let point = 2 * FRACTION_BITS as u64 - 64;
    // The coefficients `ln(2)^k / k!`, last first, with 63 bits after the point.
    const LN_2: u128 = 0xb172_17f7_d1cf_79ab;
    let next = |term: &mut u128, k: u128| Some(std::mem::replace(term, ((*term * LN_2) >> 64) / k) as u64);
    let terms = Vec::from_iter((1..=TERMS as u128).scan(1 << 63, next));
    let terms = emit.constant(Array::from_bits(U64, vec![TERMS], terms.into_iter().rev()));
    let zeros = emit.splat(U64, &emit.shape(x), 0);
    let series = emit.repeat(0..TERMS, &[zeros], |emit, step, state| {
        let access = Access { start: Some(Start { indices: step, factors: Vec::new() }), factor: None };
        let term = emit.gather(terms, &[], vec![access]);
        vec![emit.map(&[state[0], x, term], |body, params| {
            let fraction = body.with_bits(ShiftLeft, params[1], 64 - point);
            let product = body.high_product(params[0], fraction);
            body.of(Add, product, params[2])
        })]
    });
    emit.map(&[series[0], x], |body, params| {
        let (whole, top) = (body.with_bits(ShiftRightLogical, params[1], point), body.number(63.0, U64));
        let shift = body.of(Sub, top, whole);
        body.of(ShiftRightLogical, params[0], shift)
    })
}
