//! The logarithm of the gamma function, its derivatives, and Hurwitz's zeta function.
//!
//! Negative arguments are reflected. That subtracts, so near a root there the error is small absolutely, not relatively.

use std::f64::consts::{PI, TAU};

use super::exponential::exp;
use super::logarithm::{log, log_of_positive};
use super::{Precision, tables};
use crate::code::Val;

/// From here on, asymptotic series take over from the fitted functions.
const FAR: f64 = 8.0;

/// `sin(π d) / π`, for `d` within a half of 0.
fn sin_pi(d: Val<'_>) -> Val<'_> {
    d * (d * d).polynomial(tables::SIN_PI)
}

pub fn lgamma(x: Val<'_>) -> Val<'_> {
    let (a, negative) = (x.abs(), x.lt(0.0));
    let (small, log_a) = (a.lt(1.0), log(a, Precision::Full));
    // Below 1 this is lgamma(1 + a), and elsewhere lgamma(a).
    let u = a.when(small, a - 1.0);
    let (above, below) = u.rational(&tables::LGAMMA);
    let near = u * (u - 1.0) * (above / below) + 0.0;
    let t = 1.0 / a;
    let series = t.fma((t * t).polynomial(&[1.0 / 12.0, -1.0 / 360.0, 1.0 / 1260.0]), (TAU.ln() - 1.0) / 2.0);
    let shifted = near.when(a.le(FAR), (a - 0.5) * (log_a - 1.0) + series);

    let sine = sin_pi((a - a.round()).abs());
    let reflected = -log(sine * a.max(1.0), Precision::Full) - shifted;
    let infinite = a.eq(f64::INFINITY) | (negative & sine.eq(0.0));
    reflected.when(negative, shifted - log_a.when(small, 0.0)).unless(infinite, f64::INFINITY)
}

pub fn digamma(x: Val<'_>) -> Val<'_> {
    // The value at 1 + u, where that is x, or 1 + x below 1, or 1 - x below 0.
    let shifted = x.lt(1.0);
    let u = x.abs().when(shifted, x - 1.0);
    let (above, below) = u.rational(&tables::DIGAMMA);
    let root = f64::from((tables::DIGAMMA_ROOT - 1.0) as f32);
    let near = (u - root - (tables::DIGAMMA_ROOT - 1.0 - root)) * (above / below);
    let t = 1.0 / u;
    let series = t * t.fma((t * t).polynomial(&[-1.0 / 12.0, 1.0 / 120.0, -1.0 / 252.0]), 0.5);
    let value = near.when(u.le(FAR - 1.0), log(u, Precision::Full) + series);

    let (negative, d) = (x.lt(0.0), x - x.round());
    let correction = (sin_pi(0.5 - d.abs()) * PI).when(negative, 1.0) / sin_pi(d).when(negative, x);
    (value - correction.when(shifted, 0.0)).nan_if(x.le(0.0) & d.eq(0.0))
}

/// The terms that are added one by one, before the Euler-Maclaurin formula estimates the rest.
const DIRECT_TERMS: u8 = 3;
/// The Bernoulli numbers of even order, each over the factorial of its order.
const BERNOULLI: [f64; 6] =
    [1.0 / 12.0, -1.0 / 720.0, 1.0 / 30240.0, -1.0 / 1209600.0, 1.0 / 47900160.0, -691.0 / 1307674368000.0];

/// For `s` above 1, and `q` positive and finite.
fn zeta_of_positive<'a>(s: Val<'a>, q: Val<'a>) -> Val<'a> {
    let bounded = -s.min(1e30);
    let power = |base| exp(bounded * log_of_positive(base), Precision::Full);
    let direct = (1..DIRECT_TERMS).fold(power(q), |sum, k| sum + power(q + f64::from(k)));
    let w = q + f64::from(DIRECT_TERMS);
    // With an order beyond this, the power that multiplies the series is zero.
    let (order, t) = (s.min(200.0), 1.0 / w);
    let series = (1..BERNOULLI.len()).rev().fold(s.like(BERNOULLI[BERNOULLI.len() - 1]), |sum, k| {
        let rise = (order + (2 * k - 1) as f64) * (order + (2 * k) as f64);
        sum.fma(rise * (t * t), BERNOULLI[k - 1])
    });
    let integral = exp((bounded + 1.0) * log_of_positive(w), Precision::Full);
    direct + integral * (1.0 / (s - 1.0) + t * series.fma(order * t, 0.5))
}

pub fn zeta<'a>(s: Val<'a>, q: Val<'a>) -> Val<'a> {
    // For a negative q the terms below zero are, but for their sign, the difference of two more sums.
    let (negative, fraction) = (q.le(0.0), q - q.floor());
    let (whole, odd) = (s.floor().eq(s), (s * 0.5).floor().ne(s * 0.5));
    let nearest_below = (-q) - (-q).floor();
    let below_zero = zeta_of_positive(s, nearest_below) - zeta_of_positive(s, 1.0 - q);
    let below_zero = (-below_zero).when(odd, below_zero).when(negative, 0.0);
    let sum = (zeta_of_positive(s, fraction.when(negative, q)) + below_zero).when(q.ne(f64::INFINITY), 0.0);
    let pole = negative & q.floor().eq(q);
    let undefined = !s.ge(1.0) | q.ne(q) | (negative & !whole) | (pole & odd);
    sum.unless(pole, f64::INFINITY).nan_if(undefined).unless(s.eq(1.0), f64::INFINITY)
}

pub fn polygamma<'a>(order: Val<'a>, x: Val<'a>) -> Val<'a> {
    let factorial = exp(lgamma(order + 1.0), Precision::Full).round();
    let even = (order * 0.5).floor().eq(order * 0.5);
    let value = (-factorial).when(even, factorial) * zeta(order + 1.0, x);
    digamma(x).when(order.eq(0.0), value).nan_if(order.lt(0.0) | order.floor().ne(order))
}
