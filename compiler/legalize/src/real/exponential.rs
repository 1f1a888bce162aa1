//! The exponential and what is built from it. Each takes `x = k ln 2 + r` and a polynomial in the small `r`.

use std::f64::consts::{LN_2, LOG2_E};

use waferc_ir::Element::{F32, U32};

use super::{FRACTION, ONE_BITS, Precision, Rational, tables};
use crate::code::Val;

/// Its product with any exponent of an f32 is exact.
pub const LN_2_HIGH: f64 = 0.693_145_751_953_125;
pub const LN_2_LOW: f64 = LN_2 - LN_2_HIGH;
/// Adding this rounds a small f32 to an integer, and leaves that in the low bits.
const ROUNDER: f64 = 12_582_912.0;
/// Beyond these, the exponential is zero or infinite, even when halved.
const RANGE: (f64, f64) = (-105.0, 90.0);

/// `r`, and bits whose lowest are `k + bias`.
fn reduce(x: Val<'_>, bias: f64) -> (Val<'_>, Val<'_>) {
    let rounded = x.fma(LOG2_E, ROUNDER + bias);
    let k = rounded - (ROUNDER + bias);
    (k.fma(-LN_2_LOW, k.fma(-LN_2_HIGH, x)), rounded.bitcast(U32))
}

/// `exp(x + tail) * 2^power`, for `x` in range and a tiny tail.
fn scaled<'a>(x: Val<'a>, tail: Option<Val<'a>>, power: f64) -> Val<'a> {
    let (r, k) = reduce(x, power);
    let r = tail.map_or(r, |tail| r + tail);
    // 2^k may not be a normal float, but its two halves are. One is added to the exponent, which is faster than a
    // product and leaves a NaN alone, because the low bits of the lanes' NaN are zero. The other rounds the result.
    let half = k << 22;
    let (down, up) = (half & !FRACTION, (half + (ONE_BITS + (1 << 22))) & !FRACTION);
    (r.polynomial(tables::EXP).bitcast(U32) + down).bitcast(F32) * up.bitcast(F32)
}

/// `exp(x + tail)`, where the tail holds what an f32 has no room for.
pub fn exp_of_sum<'a>(x: Val<'a>, tail: Val<'a>) -> Val<'a> {
    scaled(x.clamp(RANGE.0, RANGE.1), Some(tail), 0.0)
}

/// `exp(x)` for `x` in range.
fn exp_within(x: Val<'_>, precision: Precision) -> Val<'_> {
    if precision == Precision::Full {
        return scaled(x, None, 0.0);
    }
    // The square root of the result is always a normal float, so one scale is enough.
    let rounded = x.fma(LOG2_E / 2.0, ROUNDER + 127.0);
    let r = (rounded - (ROUNDER + 127.0)).fma(-2.0 * LN_2, x);
    let root = r.polynomial(tables::EXP_HALF_FAST) * (rounded.bitcast(U32) << 23).bitcast(F32);
    root * root
}

pub fn exp(x: Val<'_>, precision: Precision) -> Val<'_> {
    exp_within(x.clamp(RANGE.0, RANGE.1), precision)
}

pub fn expm1(x: Val<'_>) -> Val<'_> {
    let (r, k) = reduce(x.clamp(-20.0, 89.0), 127.0);
    let small = r * r * r.polynomial(tables::EXPM1) + r;
    // 2^128 is infinite, so there the last doubling is done apart.
    let power = (k << 23).bitcast(F32);
    let scale = power.min(2.0_f64.powi(127));
    let doubling = x.like(2.0).when(power.gt(scale), 1.0);
    ((scale * small + (scale - 1.0)) * doubling).or_sign_of(x)
}

pub fn logistic(x: Val<'_>, precision: Precision) -> Val<'_> {
    // This form keeps the subnormal results, which `1 / (1 + exp(-x))` loses to overflow.
    let power = exp_within(x.clamp(RANGE.0, 20.0), precision);
    let ratio = power.over(power + 1.0);
    if x.code.lacks_division { ratio.min(1.0) } else { ratio }
}

/// `exp(|x|) / 2` and `exp(-|x|) / 2`.
fn halves(x: Val<'_>) -> (Val<'_>, Val<'_>) {
    let large = scaled(x.abs().min(RANGE.1), None, -1.0);
    (large, 0.25 / large)
}

pub fn sinh(x: Val<'_>) -> Val<'_> {
    let ((large, small), square) = (halves(x), x * x);
    (x * square * square.polynomial(tables::SINH) + x).when(square.lt(1.0), (large - small).or_sign_of(x))
}

pub fn cosh(x: Val<'_>) -> Val<'_> {
    let (large, small) = halves(x);
    large + small
}

/// An odd function `x P(x^2) / Q(x^2)`, which is 1 from `reaches_one` on.
pub fn saturating<'a>(x: Val<'a>, (function, reaches_one): (&Rational, f32)) -> Val<'a> {
    let x = x.clamp(-f64::from(reaches_one), f64::from(reaches_one));
    let (above, below) = (x * x).rational(function);
    let ratio = (x * above).over(below);
    if x.code.lacks_division { ratio.clamp(-1.0, 1.0) } else { ratio }
}

pub fn tanh(x: Val<'_>, precision: Precision) -> Val<'_> {
    let full = (&tables::TANH, tables::TANH_REACHES_ONE);
    saturating(x, precision.choose(full, (&tables::TANH_FAST, tables::TANH_FAST_REACHES_ONE)))
}
