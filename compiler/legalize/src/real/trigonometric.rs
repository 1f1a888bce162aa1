//! The circular functions and their inverses.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2, PI};

use waferc_ir::Element::{F32, I32, U32};

use super::{FRACTION, Precision, SIGN, tables};
use crate::code::Val;

const HALF_PI_HIGH: f64 = FRAC_PI_2 as f32 as f64;
const HALF_PI_LOW: f64 = FRAC_PI_2 - HALF_PI_HIGH;

/// An angle as whole quarter turns, and the sine and cosine of what is left.
#[derive(Clone, Copy)]
pub struct Angle<'a> {
    /// A `U32` whose two highest bits count the quarter turns.
    quarters: Val<'a>,
    sine: Val<'a>,
    cosine: Val<'a>,
    /// The angle itself, for its sign: the others are of its magnitude.
    signed: Val<'a>,
}

impl<'a> Angle<'a> {
    pub fn of(x: Val<'a>, precision: Precision) -> Self {
        let a = x.abs();
        let (quarters, rest) = if precision == Precision::Full { reduce_exactly(a) } else { reduce_quickly(a) };
        let square = rest * rest;
        let sine = rest * square * square.polynomial(&tables::SIN[1..]) + rest;
        Self { quarters, sine, cosine: square.polynomial(tables::COS), signed: x }
    }

    fn is_odd(self) -> Val<'a> {
        (self.quarters & (1 << 30)).ne(0)
    }

    pub fn sin(self) -> Val<'a> {
        let sign = self.quarters ^ self.signed.bitcast(U32);
        self.cosine.when(self.is_odd(), self.sine).times_sign_of(sign)
    }

    pub fn cos(self) -> Val<'a> {
        self.sine.when(self.is_odd(), self.cosine).times_sign_of(self.quarters + (1 << 30))
    }

    pub fn tan(self) -> Val<'a> {
        let odd = self.is_odd();
        let sign = (self.quarters << 1) ^ self.signed.bitcast(U32);
        (self.cosine.when(odd, self.sine) / self.sine.when(odd, self.cosine)).times_sign_of(sign)
    }
}

/// Payne and Hanek's reduction, which holds for every f32: the angle's digits times just those of 2/π that matter.
fn reduce_exactly(a: Val<'_>) -> (Val<'_>, Val<'_>) {
    let bits = a.bitcast(U32);
    let (digits, exponent) = ((bits & FRACTION) | (FRACTION + 1), (bits >> 23) - 127);
    let word = |at: usize| {
        let table = |skipped: usize| i64::from(tables::TWO_OVER_PI[at + skipped]);
        let step = |sum, skipped| {
            sum + bits.like(table(skipped) - table(skipped - 1)).when(exponent.ge(32 * skipped as i64), 0)
        };
        (1..4).fold(bits.like(table(0)), step)
    };
    let by = exponent & 31;
    let [first, second, third] = [0, 1, 2].map(|at| (word(at) << by) | (word(at + 1) >> (32 - by)));
    // Each product is the low word of the digits times a window of 2/π, to within 3: what carries in is estimated.
    let scaled = digits.convert(F32) * 2.0_f64.powi(-32);
    let coarse = digits * first + (scaled * second.convert(F32)).convert(U32);
    let shifted = (second << 28) | (third >> 4);
    let fine = digits * ((first << 28) | (second >> 4)) + (scaled * shifted.convert(F32)).convert(U32);
    // The two products overlap by four bits, so the fine one also mends the error of the coarse one.
    let quarters = (coarse + (1 << 29)) & (3 << 30);
    let leading = (coarse - quarters).bitcast(I32);
    let trailing = (fine - (coarse << 28)).bitcast(I32);
    let (high, unit) = (leading.convert(F32), 2.0_f64.powi(-30));
    let low = trailing.convert(F32).fma(2.0_f64.powi(-28), (leading - high.convert(I32)).convert(F32));
    let rest = high.fma(HALF_PI_HIGH * unit, high.fma(HALF_PI_LOW * unit, low * (FRAC_PI_2 * unit)));
    let reduced = a.ge(1.0);
    (quarters.when(reduced, 0), a.fma(0.0, rest).when(reduced, a))
}

/// Reduction in floats, with an absolute error of about `a / 2^48` beside that of rounding.
fn reduce_quickly(a: Val<'_>) -> (Val<'_>, Val<'_>) {
    let high = f64::from((FRAC_2_PI / 4.0) as f32);
    let turns = a.fma(FRAC_2_PI / 4.0 - high, a.fma(high, -(a * high).round()));
    let quarters = (turns * 4.0).round();
    // Whole turns go first, and the quarters are then taken off before anything is rounded.
    let whole = (a * high).round().fma(-4.0, -quarters);
    let exact = a.fma(FRAC_2_PI - 4.0 * high, a.fma(4.0 * high, whole));
    let rest = exact.when(a.lt(4_194_304.0), turns.fma(4.0, -quarters)) * FRAC_PI_2;
    (quarters.convert(I32).bitcast(U32) << 30, rest.when(a.ge(0.75), a))
}

/// `asin(s)` for whichever of `|x|` and `sqrt((1 - |x|) / 2)` is at most a half, and whether that is the second.
fn small_asin(x: Val<'_>) -> (Val<'_>, Val<'_>) {
    let a = x.abs();
    let (square, far) = ((a * a).min((1.0 - a) * 0.5), a.gt(0.5));
    let s = square.sqrt().when(far, a);
    (s * square * square.polynomial(&tables::ASIN[1..]) + s, far)
}

pub fn asin(x: Val<'_>) -> Val<'_> {
    let (angle, far) = small_asin(x);
    (angle.fma(-2.0, HALF_PI_LOW) + HALF_PI_HIGH).when(far, angle).or_sign_of(x)
}

pub fn acos(x: Val<'_>) -> Val<'_> {
    let (angle, far) = small_asin(x);
    let signed = angle.or_sign_of(x);
    signed.fma(2.0, x.like(PI).when(x.lt(0.0), 0.0)).when(far, HALF_PI_LOW - signed + HALF_PI_HIGH)
}

/// `atan(t)`, or where it is steep `atan(1 / t)`, for `t` from 0 to 1.
fn first_quadrant<'a>(t: Val<'a>, steep: Val<'a>) -> Val<'a> {
    let square = t * t;
    let angle = t * square * square.polynomial(&tables::ATAN[1..]) + t;
    (HALF_PI_LOW - angle + HALF_PI_HIGH).when(steep, angle)
}

pub fn atan(x: Val<'_>) -> Val<'_> {
    let a = x.abs();
    first_quadrant(a.min(1.0) / a.max(1.0), a.gt(1.0)).or_sign_of(x)
}

pub fn atan2<'a>(y: Val<'a>, x: Val<'a>) -> Val<'a> {
    let (rise, run) = (y.abs(), x.abs());
    let (less, more) = (rise.min(run), rise.max(run).max(f64::from(f32::from_bits(1))));
    let angle = first_quadrant((less / more).unless(less.eq(f64::INFINITY), 1.0), rise.gt(run));
    (PI - angle).when(x.bitcast(U32).ge(SIGN), angle).or_sign_of(y)
}
