//! Routines on complex numbers, in terms of their real and imaginary parts.
//!
//! Errors are small beside the result's magnitude. Branch cuts follow the signs of zeros.

mod functions;

use std::ops;

use functions::Functions;
use waferc_ir::Element::{C64, F32};
use waferc_ir::ScalarOp;

use crate::code::Val;
use crate::real::Precision;

#[derive(Clone, Copy)]
struct Complex<'a> {
    re: Val<'a>,
    im: Val<'a>,
}

pub fn routine<'a>(op: ScalarOp, a: Val<'a>, b: Val<'a>, precision: Precision) -> Option<Val<'a>> {
    use ScalarOp::*;
    let (z, w) = (self::Complex::of(a), self::Complex::of(b));
    let result = match op {
        Real => return Some(z.re),
        Imag => return Some(z.im),
        Abs => return Some(z.abs()),
        Eq => return Some(z.re.eq(w.re) & z.im.eq(w.im)),
        Ne => return Some(z.re.ne(w.re) | z.im.ne(w.im)),
        Lt | Le => return Some(z.precedes(op, w)),
        Min => z.when(z.precedes(Lt, w), w),
        Max => z.when(w.precedes(Lt, z), w),
        Add => z + w,
        Sub => z - w,
        Mul => z * w,
        Div => z / w,
        Neg => -z,
        Sign => z.when(z.is_zero(), z.direction()),
        Sqrt => z.sqrt(),
        Rsqrt => z.sqrt().reciprocal(),
        _ => Functions(precision).apply(op, z, w)?,
    };
    Some(a.code.apply(Complex, &[result.re, result.im], C64))
}

impl ops::Add for Complex<'_> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { re: self.re + other.re, im: self.im + other.im }
    }
}

impl ops::Sub for Complex<'_> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { re: self.re - other.re, im: self.im - other.im }
    }
}

impl ops::Neg for Complex<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        Self { re: -self.re, im: -self.im }
    }
}

impl ops::Mul for Complex<'_> {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self { re: self.re * other.re - self.im * other.im, im: self.re * other.im + self.im * other.re }
    }
}

impl ops::Div for Complex<'_> {
    type Output = Self;

    /// Smith's method, which squares nothing, and so overflows only where the quotient nearly does.
    fn div(self, by: Self) -> Self {
        let steep = by.re.abs().lt(by.im.abs());
        let (top, by) = (self.over_i().when(steep, self), by.over_i().when(steep, by));
        // A real divisor has no slope even if it is zero, and then the parts are infinite, as they are in C.
        let slope = (by.im / by.re).when(by.im.ne(0.0), 0.0);
        let length = by.re + by.im * slope;
        Self { re: (top.re + top.im * slope) / length, im: (top.im - top.re * slope) / length }
    }
}

impl<'a> Complex<'a> {
    fn of(value: Val<'a>) -> Self {
        let part = |op, shift| match value.known_bits() {
            Some(bits) => value.code.constant(bits >> shift, F32),
            None => value.code.apply(op, &[value], F32),
        };
        Self { re: part(ScalarOp::Real, 0), im: part(ScalarOp::Imag, 32) }
    }

    fn real(re: Val<'a>) -> Self {
        Self { re, im: re.like(0.0) }
    }

    fn when(self, condition: Val<'a>, other: Self) -> Self {
        Self { re: self.re.when(condition, other.re), im: self.im.when(condition, other.im) }
    }

    fn is_zero(self) -> Val<'a> {
        self.re.eq(0.0) & self.im.eq(0.0)
    }

    /// `op` is `Lt` or `Le`.
    fn precedes(self, op: ScalarOp, other: Self) -> Val<'a> {
        self.re.lt(other.re) | (self.re.eq(other.re) & self.im.binary(op, other.im))
    }

    fn scaled(self, by: Val<'a>) -> Self {
        Self { re: self.re * by, im: self.im * by }
    }

    fn plus(self, real: f64) -> Self {
        Self { re: self.re + real, ..self }
    }

    fn times_i(self) -> Self {
        Self { re: -self.im, im: self.re }
    }

    fn over_i(self) -> Self {
        Self { re: self.im, im: -self.re }
    }

    fn reciprocal(self) -> Self {
        Self::real(self.re.like(1.0)) / self
    }

    /// The larger magnitude of the two parts, and the square of the smaller's ratio to it.
    fn larger_and_slope(self) -> (Val<'a>, Val<'a>) {
        let (a, b) = (self.re.abs(), self.im.abs());
        let infinite = a.eq(f64::INFINITY) | b.eq(f64::INFINITY);
        let (less, more) = (a.min(b), a.max(b).unless(infinite, f64::INFINITY));
        let ratio = (less / more).when(less.gt(0.0) & !infinite, 0.0);
        (more, ratio * ratio)
    }

    fn abs(self) -> Val<'a> {
        let (larger, slope) = self.larger_and_slope();
        larger * (slope + 1.0).sqrt()
    }

    /// On the unit circle.
    fn direction(self) -> Self {
        let (larger, slope) = self.larger_and_slope();
        Self { re: self.re / larger, im: self.im / larger }.scaled(1.0 / (slope + 1.0).sqrt())
    }

    fn sqrt(self) -> Self {
        // The root of (|re| + |z|) / 2, with the larger part factored out so that nothing overflows or underflows.
        let (larger, slope) = self.larger_and_slope();
        let share = (self.re.abs() / larger).when(self.re.abs().lt(larger), 1.0);
        let major = larger.sqrt() * ((share + (slope + 1.0).sqrt()) * 0.5).sqrt();
        let rise = self.im.abs();
        let minor = (rise / (major + major)).when(major.ne(0.0), 0.0).unless(rise.eq(f64::INFINITY), rise);
        let left = self.re.lt(0.0);
        Self { re: minor.when(left, major), im: major.when(left, minor).times_sign_of(self.im) }
    }
}
