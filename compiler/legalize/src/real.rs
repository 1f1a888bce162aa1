//! Routines on real floats. They compute in f32; a 16-bit float is widened first, and rounded once at the end.
//!
//! NaN takes no path of its own: the lanes' minimum and maximum hand it on, so it survives every clamp.

pub mod division;
pub mod exponential;
mod gamma;
pub mod logarithm;
pub mod power;
pub mod rounding;
mod special;
mod tables;
pub mod trigonometric;

use waferc_ir::Element::{BF16, F32, I32, U32};
use waferc_ir::ScalarOp;

use crate::code::Val;

pub const SIGN: i64 = 0x8000_0000;
pub const INFINITY_BITS: i64 = 0x7f80_0000;
const FRACTION: i64 = 0x7f_ffff;
const ONE_BITS: i64 = 0x3f80_0000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    /// About the last place of an f32.
    Full,
    /// About 16 bits: for `--fast-math`, and for results that are rounded to a 16-bit float.
    Reduced,
}

impl Precision {
    fn choose<T>(self, full: T, reduced: T) -> T {
        if self == Self::Full { full } else { reduced }
    }
}

/// A quotient of polynomials.
pub struct Rational {
    above: &'static [f32],
    below: &'static [f32],
}

impl<'a> Val<'a> {
    /// By Horner's rule, from coefficients that are lowest first.
    pub fn polynomial(self, coefficients: &[f32]) -> Self {
        let terms = coefficients.iter().rev().map(|&coefficient| self.like(f64::from(coefficient)));
        terms.reduce(|sum, coefficient| sum.fma(self, coefficient)).expect("a polynomial has a coefficient")
    }

    /// The numerator and the denominator.
    fn rational(self, function: &Rational) -> (Self, Self) {
        (self.polynomial(function.above), self.polynomial(function.below))
    }

    /// This f32, negated if the other's sign bit is set.
    pub fn times_sign_of(self, other: Self) -> Self {
        (self.bitcast(U32) ^ (other.bitcast(U32) & SIGN)).bitcast(F32)
    }

    /// This f32, made negative if the other's sign bit is set.
    fn or_sign_of(self, other: Self) -> Self {
        (self.bitcast(U32) | (other.bitcast(U32) & SIGN)).bitcast(F32)
    }

    /// The leading 12 bits of an f32, and the rest. The product of any two such parts is exact.
    fn split(self) -> (Self, Self) {
        let leading = (self.bitcast(U32) & !0xfff).bitcast(F32);
        (leading, self - leading)
    }

    /// NaN where the condition holds. It is cheaper than a selection, but turns -0 into 0.
    fn nan_if(self, condition: Self) -> Self {
        self + self.like(f64::NAN).when(condition, 0.0)
    }
}

/// The bits that a positive finite f32 would have if exponents went on below the least, as an `I32`.
pub fn normalised_bits(x: Val<'_>) -> Val<'_> {
    // One of the two terms is that of 1, and only the one below 1 is scaled, so nothing overflows.
    let scaled = x.min(1.0) * 2.0_f64.powi(23);
    scaled.bitcast(I32) + x.max(1.0).bitcast(I32) - (ONE_BITS + (23 << 23))
}

/// `None` if there is nothing to expand.
pub fn routine<'a>(op: ScalarOp, a: Val<'a>, b: Val<'a>, precision: Precision) -> Option<Val<'a>> {
    let element = a.element();
    match op {
        ScalarOp::Div => return by_reciprocal(a, b, precision),
        ScalarOp::NextAfter => return Some(rounding::next_after(a, b)),
        _ if op.is_core() => return None,
        _ => {}
    }
    let narrow = if element == F32 { precision } else { Precision::Reduced };
    // The short reduction of angles is enough for every f16, but a bf16 may be as large as any f32.
    let angles = if element == BF16 { precision } else { narrow };
    let is_angle = matches!(op, ScalarOp::Sin | ScalarOp::Cos | ScalarOp::Tan);
    Some(on_f32(op, a.convert(F32), b.convert(F32), if is_angle { angles } else { narrow })?.convert(element))
}

/// Division by a constant as a multiplication, which is eight times as fast, where that is exact or allowed.
fn by_reciprocal<'a>(a: Val<'a>, b: Val<'a>, precision: Precision) -> Option<Val<'a>> {
    let divisor = b.known_float()?;
    let reciprocal = a.like(divisor.recip());
    let error = (reciprocal.known_float()? * divisor - 1.0).abs();
    (error <= precision.choose(0.0, f64::from(f32::EPSILON))).then(|| a * reciprocal)
}

fn on_f32<'a>(op: ScalarOp, x: Val<'a>, y: Val<'a>, precision: Precision) -> Option<Val<'a>> {
    use ScalarOp::*;
    Some(match op {
        Rem => rounding::remainder(x, y),
        Sign => rounding::sign(x),
        RoundAway => rounding::round_away(x),
        Pow => power::pow(x, y, precision),
        Rsqrt => 1.0 / x.sqrt(),
        Cbrt => power::cbrt(x, precision),
        Exp => exponential::exp(x, precision),
        Expm1 => exponential::expm1(x),
        Logistic => exponential::logistic(x, precision),
        Sinh => exponential::sinh(x),
        Cosh => exponential::cosh(x),
        Tanh => exponential::tanh(x, precision),
        Log => logarithm::log(x, precision),
        Log1p => logarithm::log1p(x, precision),
        Asinh => logarithm::asinh(x, precision),
        Acosh => logarithm::acosh(x, precision),
        Atanh => logarithm::atanh(x, precision),
        Sin => trigonometric::Angle::of(x, precision).sin(),
        Cos => trigonometric::Angle::of(x, precision).cos(),
        Tan => trigonometric::Angle::of(x, precision).tan(),
        Asin => trigonometric::asin(x),
        Acos => trigonometric::acos(x),
        Atan => trigonometric::atan(x),
        Atan2 => trigonometric::atan2(x, y),
        Erf => special::erf(x, precision),
        Erfc => special::erfc(x),
        ErfInv => special::erf_inv(x, precision),
        BesselI1e => special::bessel_i1e(x),
        Lgamma => gamma::lgamma(x),
        Digamma => gamma::digamma(x),
        Polygamma => gamma::polygamma(x, y),
        Zeta => gamma::zeta(x, y),
        _ => return None,
    })
}
