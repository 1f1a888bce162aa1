//! Division and the square root from products and sums, for a core that has no vector form of either.
//!
//! Each refines a guess by Newton's method, and then corrects it by its exact residual. So a result is within 0.6 units of the
//! last place, and exact where the true one is a float; below 2^-100 it may be a few least subnormals off. The routines work
//! on negated magnitudes, as a core has a maximum and no minimum.

use waferc_ir::Element::{F32, U32};
use waferc_ir::ScalarOp;

use super::{Precision, SIGN};
use crate::code::Val;

const MAX: f64 = f32::MAX as f64;
/// A float times that whose bits are this less its own lies from 0.70703 to 0.72849.
const RECIPROCAL_SEED: i64 = 0x7eb4_ffff;
/// The sum of those two bounds, and the slope of the line that is nearest to 1 / x between them.
const BOUNDS: f64 = 1.435_52;
const SLOPE: f64 = 1.941_288;
/// With half the complement of a negative float's bits, this gives the reciprocal root of its magnitude to 4%.
const ROOT_SEED: i64 = 0x1f38_0000;
const HIGH_HALF: i64 = 0xffff_0000;

impl Val<'_> {
    /// The quotient by a normal float below 2^125, to a few units of the last place.
    pub(super) fn over(self, divisor: Self) -> Self {
        if self.code.lacks_division { self * negated_reciprocal(divisor * -1.0) } else { self / divisor }
    }

    fn on_bits(self, change: impl FnOnce(Self) -> Self) -> Self {
        change(self.bitcast(U32)).bitcast(F32)
    }

    fn negative(self) -> Self {
        self.on_bits(|bits| bits | SIGN)
    }

    fn with_sign_of(self, other: Self) -> Self {
        self.on_bits(|bits| bits & !SIGN).or_sign_of(other)
    }
}

/// `-1 / x` for a normal `x`, which is infinite for zero.
fn negated_reciprocal(x: Val<'_>) -> Val<'_> {
    let seed = x.on_bits(|bits| !bits + (RECIPROCAL_SEED + 1));
    let near = seed * (x * seed - BOUNDS) * SLOPE;
    near + near * (x * near + 1.0)
}

/// The power of two whose square takes a negative normal float to between -1/2 and -1/8.
fn half_scale(below: Val<'_>) -> Val<'_> {
    below.on_bits(|bits| ((!bits >> 1) & 0x3f80_0000) + (62 << 23))
}

pub fn quotient<'a>(a: Val<'a>, b: Val<'a>, precision: Precision) -> Val<'a> {
    let below = b.negative();
    let finite = below.max(-MAX);
    let scale = half_scale(finite);
    let [dividend, divisor] = [a.negative(), finite].map(|value| value * scale * scale);
    let reciprocal = negated_reciprocal(divisor);
    let mut result = dividend * reciprocal;
    if precision == Precision::Full {
        // The product of 8 bits and 16 is exact.
        let leading = result.max(-MAX).on_bits(|bits| bits & HIGH_HALF);
        let high = divisor.on_bits(|bits| bits & !0xff);
        result = leading + (dividend + leading * high + leading * (divisor - high)) * reciprocal;
    }
    // This is 0 for an infinite divisor, and otherwise 1.
    let keeps = (below - finite + 1.0).max(0.0);
    (result * keeps).with_sign_of(a.times_sign_of(b))
}

/// The same where all quotients share their divisor, which may then be a factor of a multiply-add.
pub fn quotient_by_number<'a>(a: Val<'a>, b: Val<'a>) -> Val<'a> {
    let fused = |a: Val<'a>, number: Val<'a>, c: Val<'a>| a.code.apply(ScalarOp::MulAdd, &[a, number, c], F32);
    let scale = b.like(2.0_f64.powi(64)).when(b.abs().lt(2.0_f64.powi(-64)), 1.0);
    let (negated, divisor) = (a * -scale.times_sign_of(b), b.abs() * scale);
    let reciprocal = -1.0 / divisor;
    let near = negated * reciprocal;
    fused(fused(near.clamp(-MAX, MAX), divisor.min(MAX), negated), reciprocal, near)
}

pub fn root(x: Val<'_>) -> Val<'_> {
    let finite = x.negative().max(-MAX);
    let scale = half_scale(finite);
    let square = finite * scale * scale;
    let (half, seed) = (square * 0.5, square.on_bits(|bits| ((!bits >> 1) & HIGH_HALF) + ROOT_SEED));
    let reciprocal = (0..2).fold(seed, |y, _| y * (half * y * y + 1.5));
    let near = square * reciprocal;
    let (high, low) = near.split();
    let corrected = near + (square + high * high + low * (high + near)) * (reciprocal * 0.5);
    let result = corrected * scale.on_bits(|bits| (!bits & 0x7f80_0000) - (1 << 23));
    // This is NaN for a negative number, and otherwise minus infinity.
    let floor = x * -(2.0_f64.powi(100)) * 2.0_f64.powi(100) * 2.0_f64.powi(100) + f64::NEG_INFINITY;
    ((x - MAX).max(0.0) - result.max(floor)).with_sign_of(x)
}
