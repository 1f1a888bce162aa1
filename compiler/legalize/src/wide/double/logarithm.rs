//! The logarithm, and the inverse hyperbolic functions.

use waferc_ir::Element::U32;

use super::extended::{Extended, INFINITE, WORKING};
use super::fixed::{Constant, Fixed, ONE};
use super::tables;
use crate::code::Val;

/// The leading word of the square root of 1/2.
const ROOT_HALF: i64 = 0xb504_f334;
/// Only zero and infinity have an exponent of this size.
const MOST_EXPONENT: i64 = 4000;

/// `q P(t^2)`, where `t` is `q` times 2^`exponent`, which is not positive, and `t^2` is at most `size`.
pub fn odd_series<'a>(q: &Fixed<'a>, exponent: Val<'a>, (series, size): (&[Constant], f64), bits: i32) -> Fixed<'a> {
    // A truncated square of a tiny negative number could be negative.
    let (magnitude, _) = q.magnitude(bits);
    let square = Extended::new(&magnitude.times(&magnitude, bits), 0.0, exponent + exponent, bits).fixed(0);
    q.times(&square.within(size).carried(bits).polynomial(series, bits - 1), bits)
}

/// For `x = m 2^e`, with `m` near 1, `e ln 2 + 2 atanh((m - 1) / (m + 1))`. The caller may know `x - 1` more exactly.
fn logarithm<'a>(x: &Extended<'a>, excess: Option<&Extended<'a>>) -> Extended<'a> {
    let (x, code, bits) = (x.normalised(), x.exponent.code, x.bits);
    let e = x.exponent - x.exponent.like(1).when(x.words[0].lt(ROOT_HALF), 0);
    let half = x.over(e + 1).within(0.71);
    let less_one = half.plus(&half).minus(&Fixed::constant(code, ONE, 1)).within(0.42).carried(bits);
    let excess = excess.cloned().unwrap_or_else(|| Extended::of_fixed(&less_one, WORKING, e.like(0), bits));
    // Only near 1 is the result small, so only there does the quotient need an exponent of its own.
    let near = e.eq(0);
    let (numerator, exponent) = (excess.digits.negated_if(excess.negative).when(near, &less_one), excess.exponent);
    let mean = half.plus(&Fixed::constant(code, ONE / 2, 1)).carried(bits);
    let quotient = numerator.divided(&mean, 0.85, bits).0.carried(bits);
    let series = if bits > WORKING { tables::LOG_FINE } else { tables::LOG };
    let rest = odd_series(&quotient, exponent.when(near, 0), (series, 0.118), bits);
    let limited = e.clamp(-MOST_EXPONENT, MOST_EXPONENT);
    let multiple = Fixed::of_integer(limited.bitcast(U32), MOST_EXPONENT as f64, 0);
    let sum = rest.plus(&multiple.times(&Fixed::constant(code, tables::LN_2, bits + 12), bits));
    Extended::of_fixed(&sum, bits, exponent.when(near, 0) + e.like(INFINITE / 2).when(limited.ne(e), 0), bits)
}

/// Of the magnitude.
pub fn log<'a>(x: &Extended<'a>) -> Extended<'a> {
    logarithm(x, None)
}

pub fn log1p<'a>(x: &Extended<'a>) -> Extended<'a> {
    logarithm(&x.plus(&x.power_of_two(0)), Some(&x.normalised())).signed(x.negative)
}

pub fn asinh<'a>(x: &Extended<'a>) -> Extended<'a> {
    let (a, one) = (x.abs(), x.power_of_two(0));
    let square = a.times(&a);
    log1p(&a.plus(&square.divided(&square.plus(&one).sqrt().plus(&one)).normalised())).signed(x.negative)
}

pub fn acosh<'a>(x: &Extended<'a>) -> Extended<'a> {
    let (a, one) = (x.abs(), x.power_of_two(0));
    let excess = a.minus(&one).abs();
    log1p(&excess.plus(&excess.times(&a.plus(&one)).sqrt()))
}

pub fn atanh<'a>(x: &Extended<'a>) -> Extended<'a> {
    let a = x.abs();
    log1p(&a.scaled(1).divided(&x.power_of_two(0).minus(&a).abs())).scaled(-1).signed(x.negative)
}
