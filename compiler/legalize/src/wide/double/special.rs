//! The error function, its complement and its inverse.

use waferc_ir::Element::I32;

use super::exponential::exp;
use super::extended::{Extended, FINE, WORKING};
use super::fixed::{Fixed, ONE};
use super::tables;
use crate::code::Val;
use crate::real::{self, Precision};

/// `exp(-x^2)`
fn gaussian<'a>(x: &Extended<'a>) -> Extended<'a> {
    exp(&x.abs().with_bits(FINE).times(&x.abs()).negated())
}

/// `erfc(|x|)`, as `exp(-x^2) t P(t)` for `t = 4 / (4 + |x|)`. From 32 on, only the first factor matters.
fn tail<'a>(x: &Extended<'a>) -> Extended<'a> {
    let (code, bits) = (x.exponent.code, WORKING + 2);
    let four = Fixed::constant(code, 4 * ONE, 0);
    let t = four.divided(&x.fixed(5).plus(&four).carried(bits), 4.0, bits).0.carried(bits);
    let centred = t.minus(&Fixed::constant(code, ONE * 9 / 16, 4)).within(0.452).carried(bits);
    let scaled = t.times(&centred.polynomial(tables::ERFC, bits - 1), bits + 3).within(1.001);
    Extended::new(&scaled, 0.017, x.exponent.like(0), FINE).normalised().with_bits(WORKING).times(&gaussian(x))
}

/// Whether a normalised number is under 1/4, where `1 - erfc` would lose too many digits.
fn is_central<'a>(x: &Extended<'a>) -> Val<'a> {
    x.exponent.le(-2)
}

/// `erf(|x|)`, where `x` is central.
fn central<'a>(x: &Extended<'a>) -> Extended<'a> {
    let square = x.times(x).fixed(-4).carried(WORKING);
    x.abs().times(&Extended::new(&square.polynomial(tables::ERF, WORKING - 1), 1.1, x.exponent.like(0), WORKING))
}

pub fn erf<'a>(x: &Extended<'a>) -> Extended<'a> {
    let far = Fixed::constant(x.exponent.code, ONE, 1).minus(&tail(x).fixed(1)).within(1.0);
    central(x).when(is_central(x), &Extended::new(&far, 0.27, x.exponent.like(0), WORKING)).signed(x.negative)
}

pub fn erfc<'a>(x: &Extended<'a>) -> Extended<'a> {
    let tail = tail(x);
    let reflected = Fixed::constant(x.exponent.code, 2 * ONE, 1).minus(&tail.fixed(1)).within(2.0);
    Extended::new(&reflected, 0.99, x.exponent.like(0), WORKING).when(x.negative, &tail)
}

/// Of a magnitude under 1. One step of third order corrects an estimate in f32.
pub fn erf_inv<'a>(x: &Extended<'a>) -> Extended<'a> {
    let (a, one) = (x.abs(), x.power_of_two(0));
    let gap = one.minus(&a).abs();
    let w = -real::logarithm::log(gap.roughly() * (a.roughly() + 1.0), Precision::Full);
    let ratio = ((w + 4.0).sqrt().sqrt() - 2.0).polynomial(tables::ERF_INV);
    let estimate = ratio * a.digits.roughly();
    let y = Extended::of_fixed(&Fixed::of_float(estimate, 6.0, 28), 28, a.exponent, WORKING).abs();

    // The step is `d = (erf(y) - a) / erf'(y)`, and the root is `y - d + y d^2 - (4 y^2 + 1) d^3 / 3`.
    let near = is_central(&y);
    let excess = central(&y).when(near, &gap).minus(&a.when(near, &tail(&y)));
    let step = excess.divided(&gaussian(&y).times(&x.constant(tables::ERF[0])));
    let (rough_y, rough_step) = (y.roughly(), step.roughly().times_sign_of(w.like(-1.0).when(step.negative, 0.0)));
    let cubic = (rough_y * rough_y).fma(-4.0 / 3.0, -1.0 / 3.0) * rough_step;
    let shrinking = Fixed::of_float((rough_y + cubic) * rough_step, 2.0_f64.powi(-10), 42).carried(42);
    let factor = Fixed::constant(w.code, ONE, 1).minus(&shrinking);
    let root = y.minus(&step.times(&Extended::new(&factor, 0.99, w.code.constant(0, I32), WORKING)));
    root.signed(x.negative)
}
