//! The logarithm and what is built from it. Each takes `x = 2^e (1 + f)`, with `1 + f` within a factor √2 of 1.

use std::f64::consts::LN_2;

use waferc_ir::Element::{F32, I32};

use super::exponential::{LN_2_HIGH, LN_2_LOW};
use super::{FRACTION, ONE_BITS, Precision, normalised_bits, tables};
use crate::code::Val;

const HALF_SQRT_2_BITS: i64 = 0x3f35_04f3;
/// From here on, `x + 1` and `x * x + 1` are `x` and `x * x` in f32.
const LARGE: f64 = 1_073_741_824.0;

/// `e`, as an `I32`, and `f`, from the bits of a positive number.
fn reduce(bits: Val<'_>) -> (Val<'_>, Val<'_>) {
    let shifted = bits - HALF_SQRT_2_BITS;
    (shifted.sar(23), ((shifted & FRACTION) + HALF_SQRT_2_BITS).bitcast(F32) - 1.0)
}

/// `e`, but what the logarithm of `x` is where that is not finite.
fn or_special<'a>(e: Val<'a>, x: Val<'a>) -> Val<'a> {
    // The difference is positive only for infinity, and 0 only where `e` is greater.
    let e = e.convert(F32).max(x - f64::from(f32::MAX));
    (e + x.like(f64::NEG_INFINITY).when(x.eq(0.0), 0.0)).nan_if(x.lt(0.0))
}

fn assemble<'a>(e: Val<'a>, f: Val<'a>, precision: Precision) -> Val<'a> {
    match precision {
        Precision::Full => e.fma(LN_2_HIGH, e.fma(LN_2_LOW, f * f * f.polynomial(&tables::LOG[1..])) + f),
        Precision::Reduced => e.fma(LN_2, f * f.polynomial(tables::LOG_FAST)),
    }
}

pub fn log(x: Val<'_>, precision: Precision) -> Val<'_> {
    let (e, f) = reduce(normalised_bits(x));
    assemble(or_special(e, x), f, precision)
}

/// For `x` that is positive and finite. NaN is lost.
pub fn log_of_positive(x: Val<'_>) -> Val<'_> {
    let (e, f) = reduce(normalised_bits(x));
    assemble(e.convert(F32), f, Precision::Full)
}

/// The logarithm of a positive finite `x` to about 30 bits: its leading 12, and the rest.
pub fn log_extended(x: Val<'_>) -> (Val<'_>, Val<'_>) {
    let (e, f) = reduce(normalised_bits(x));
    let (e, reciprocal) = (e.convert(F32), 1.0 / (f + 2.0));
    // log(1 + f) = 2 atanh(s), with s = f / (2 + f) held as a leading part and what its exact residual gives.
    let ((s_high, _), (f_high, f_low)) = ((f * reciprocal).split(), f.split());
    let s_low = (s_high.fma(-2.0, f) - s_high * f_high - s_high * f_low) * reciprocal;
    let s = s_high + s_low;
    let square = s * s;
    let small = (s * square * square.polynomial(tables::ATANH) + s_low).fma(2.0, e * LN_2_LOW);
    let (leading, _) = (e.fma(LN_2_HIGH, s_high + s_high) + small).split();
    (leading, s_high.fma(2.0, e.fma(LN_2_HIGH, -leading)) + small)
}

/// But for the sign of zero.
fn log1p_unsigned(x: Val<'_>, precision: Precision) -> Val<'_> {
    let sum = x + 1.0;
    let (e, f) = reduce(sum.bitcast(I32));
    // What the sum rounded away goes back into f.
    let near = x.clamp(-1.0, LARGE);
    let lost = near - (near + 1.0 - 1.0);
    let scale = (ONE_BITS - (e.clamp(-30, 30) << 23)).bitcast(F32);
    assemble(or_special(e, sum), f + lost * scale, precision)
}

pub fn log1p(x: Val<'_>, precision: Precision) -> Val<'_> {
    log1p_unsigned(x, precision).or_sign_of(x)
}

/// `log1p(near)`, or for a large `x`, where that would overflow, `log(2 x)`.
fn log1p_or_doubled<'a>(x: Val<'a>, near: Val<'a>, precision: Precision) -> Val<'a> {
    let large = x.gt(LARGE);
    log1p_unsigned(x.when(large, near), precision) + x.like(LN_2).when(large, 0.0)
}

pub fn asinh(x: Val<'_>, precision: Precision) -> Val<'_> {
    let a = x.abs();
    log1p_or_doubled(a, a + a * a / (a.fma(a, 1.0).sqrt() + 1.0), precision).or_sign_of(x)
}

pub fn acosh(x: Val<'_>, precision: Precision) -> Val<'_> {
    let t = x - 1.0;
    log1p_or_doubled(x, t + (t * (t + 2.0)).sqrt(), precision).nan_if(t.lt(0.0))
}

pub fn atanh(x: Val<'_>, precision: Precision) -> Val<'_> {
    let a = x.abs();
    (log1p_unsigned((a + a) / (1.0 - a), precision) * 0.5).or_sign_of(x)
}
