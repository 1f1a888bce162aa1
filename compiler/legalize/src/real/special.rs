//! The error function with its kin, and a Bessel function, from rational approximations.

use super::exponential::{exp_of_sum, saturating};
use super::logarithm::log;
use super::{Precision, tables};
use crate::code::Val;

pub fn erf(x: Val<'_>, precision: Precision) -> Val<'_> {
    let full = (&tables::ERF, tables::ERF_REACHES_ONE);
    saturating(x, precision.choose(full, (&tables::ERF_FAST, tables::ERF_FAST_REACHES_ONE)))
}

pub fn erfc(x: Val<'_>) -> Val<'_> {
    let a = x.abs().min(10.1);
    // The square is held exactly, because the exponential magnifies its error a hundredfold.
    let (high, low) = a.split();
    let (square, cross) = (high * -high, low * -(high + a));
    let sum = square + cross;
    let (above, below) = a.rational(&tables::ERFC);
    let tail = exp_of_sum(sum, square - sum + cross) * (above / below);
    (2.0 - tail).when(x.lt(0.0), tail)
}

pub fn erf_inv(x: Val<'_>, precision: Precision) -> Val<'_> {
    // A core with no division has no fused product of two vectors either.
    let w = -log(if x.code.lacks_division { (1.0 - x) * (x + 1.0) } else { x.fma(-x, 1.0) }, precision);
    let (central, (near, far)) = (w.lt(6.0), (w.rational(&tables::ERF_INV), (w - 6.0).rational(&tables::ERF_INV_TAIL)));
    let ratio = near.0.when(central, far.0) / near.1.when(central, far.1);
    x * ratio.unless(w.eq(f64::INFINITY), w)
}

pub fn bessel_i1e(x: Val<'_>) -> Val<'_> {
    let a = x.abs();
    let (near, (above, below)) = (a.le(8.0), a.rational(&tables::BESSEL));
    let far = (1.0 / a).polynomial(tables::BESSEL_TAIL);
    ((a * above).when(near, far) / below.when(near, a.sqrt())).or_sign_of(x)
}
