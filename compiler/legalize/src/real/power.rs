//! Powers and the cube root, with the special cases of IEEE 754.

use waferc_ir::Element::{F32, I32};

use super::exponential::{exp, exp_of_sum};
use super::logarithm::{log_extended, log_of_positive};
use super::{Precision, normalised_bits};
use crate::code::Val;

/// From this exponent on, every base but 1 gives zero or infinity.
const HUGE: f64 = 1_099_511_627_776.0;

pub fn pow<'a>(x: Val<'a>, y: Val<'a>, precision: Precision) -> Val<'a> {
    if let Some(power) = y.known_float().and_then(|y| constant_power(x, y)) {
        return power;
    }
    let (a, bounded) = (x.abs(), y.clamp(-HUGE, HUGE));
    let magnitude = match precision {
        Precision::Reduced => exp(bounded * log_of_positive(a), precision),
        Precision::Full => {
            let ((log_high, log_low), (y_high, y_low)) = (log_extended(a), bounded.split());
            let (high, low) = (y_high * log_high, y_low * log_high + bounded * log_low);
            let sum = high + low;
            // The tail is large only where the sum is far out of range.
            exp_of_sum(sum, (high - sum + low).clamp(-0.001, 0.001))
        }
    };
    let ordinary = a.gt(0.0) & a.lt(f64::INFINITY);
    let extreme = a.like(f64::INFINITY).when(a.gt(1.0) ^ y.lt(0.0), 0.0) + (a.min(0.0) + bounded * 0.0);
    let fractional = y.floor().ne(y);
    let magnitude = magnitude.when(ordinary, extreme).nan_if(x.lt(0.0) & ordinary & fractional);
    let odd = !fractional & (y * 0.5).floor().ne(y * 0.5);
    magnitude.or_sign_of(x.when(odd, 0.0)).unless(y.eq(0.0) | x.eq(1.0), 1.0)
}

/// The powers that a few operations give.
fn constant_power(x: Val<'_>, y: f64) -> Option<Val<'_>> {
    // Unlike a square root, a power is positive at -0 and at -infinity.
    let root = || (x + 0.0).unless(x.eq(f64::NEG_INFINITY), f64::INFINITY).sqrt();
    Some(match y {
        0.0 => x.like(1.0),
        1.0 => x,
        2.0 => x * x,
        3.0 => x * x * x,
        4.0 => (x * x) * (x * x),
        -1.0 => 1.0 / x,
        0.5 => root(),
        -0.5 => 1.0 / root(),
        _ => return None,
    })
}

pub fn cbrt(x: Val<'_>, precision: Precision) -> Val<'_> {
    // A third of the bits is the root to 3%, and each of Newton's steps squares the error.
    const BIAS: f64 = 709_958_130.0;
    let a = x.abs();
    let guess = normalised_bits(a).convert(F32).fma(1.0 / 3.0, BIAS).convert(I32).bitcast(F32);
    let root = (0..precision.choose(3, 2)).fold(guess, |y, _| (a / (y * y) - y).fma(1.0 / 3.0, y));
    root.when(a.gt(0.0) & a.lt(f64::INFINITY), a).or_sign_of(x)
}
