//! The exponential, and the functions that follow from it.

use std::f64::consts::LOG2_E;

use waferc_ir::Element::{I32, U32};

use super::extended::{Extended, WORKING, ZERO};
use super::fixed::{Fixed, ONE};
use super::tables;
use crate::code::Val;

/// Arguments stop at 2^12, where every result has long overflowed or vanished.
const MOST_EXPONENT: i32 = 12;

/// For `x = k ln 2 + r`: `k`, `r` and `expm1(r) / r`.
fn reduced<'a>(x: &Extended<'a>) -> (Val<'a>, Fixed<'a>, Fixed<'a>) {
    let whole = x.with_bits(WORKING).fixed(MOST_EXPONENT).negated_if(x.negative);
    let k = (whole.roughly() * LOG2_E).round().convert(I32);
    let ln_2 = Fixed::constant(k.code, tables::LN_2, WORKING + MOST_EXPONENT);
    let multiple = Fixed::of_integer(k.bitcast(U32), whole.size * LOG2_E + 1.0, 0).times(&ln_2, WORKING);
    let rest = whole.minus(&multiple).within(0.35).carried(WORKING);
    let ratio = rest.polynomial(tables::EXPM1, WORKING - 2);
    (k, rest, ratio)
}

pub fn exp<'a>(x: &Extended<'a>) -> Extended<'a> {
    let (k, rest, ratio) = reduced(x);
    Extended::new(&rest.times(&ratio, WORKING).plus(&Fixed::constant(k.code, ONE, 1)), 0.7, k, WORKING)
}

/// `x` is normalised.
pub fn expm1<'a>(x: &Extended<'a>) -> Extended<'a> {
    let (k, rest, ratio) = reduced(x);
    // Near zero the result is `x` times the ratio, and no 1 is added or taken away.
    let near = k.eq(0);
    let product = x.digits.when(near, &rest).times(&ratio, WORKING);
    let digits = product.plus(&Fixed::constant(k.code, ONE, 1).only_if(!near)).within(1.43);
    let power = Extended::new(&digits, 0.41, x.exponent.when(near, k), WORKING);
    power.minus(&x.power_of_two(0).scaled(k.like(ZERO).when(near, 0))).signed(x.negative)
}

pub fn logistic<'a>(x: &Extended<'a>) -> Extended<'a> {
    let one = x.power_of_two(0);
    one.divided(&exp(&x.negated()).plus(&one))
}

pub fn sinh<'a>(x: &Extended<'a>) -> Extended<'a> {
    let grown = expm1(&x.abs());
    grown.plus(&grown.divided(&grown.plus(&x.power_of_two(0)))).scaled(-1).signed(x.negative)
}

pub fn cosh<'a>(x: &Extended<'a>) -> Extended<'a> {
    let power = exp(&x.abs());
    power.plus(&x.power_of_two(0).divided(&power)).scaled(-1)
}

pub fn tanh<'a>(x: &Extended<'a>) -> Extended<'a> {
    let grown = expm1(&x.abs().scaled(1));
    grown.divided(&grown.plus(&x.power_of_two(1))).signed(x.negative)
}
