//! The transcendental functions of a complex number. The inverse ones follow Kahan's formulas for branch cuts.

use std::f64::consts::FRAC_PI_2;

use waferc_ir::ScalarOp;

use super::Complex;
use crate::real::Precision;
use crate::real::exponential::{cosh, exp, expm1, sinh};
use crate::real::logarithm::{asinh, log, log1p};
use crate::real::trigonometric::{Angle, atan2};

#[derive(Clone, Copy)]
pub struct Functions(pub Precision);

impl Functions {
    pub(super) fn apply<'a>(self, op: ScalarOp, z: Complex<'a>, w: Complex<'a>) -> Option<Complex<'a>> {
        use ScalarOp::*;
        Some(match op {
            Exp => self.exp(z),
            Expm1 => self.expm1(z),
            Log => self.log(z),
            Log1p => self.log1p(z),
            Logistic => self.logistic(z),
            Pow => self.pow(z, w),
            Cbrt => self.exp(self.log(z).scaled(z.re.like(1.0 / 3.0))),
            Sinh => self.sinh(z),
            Cosh => self.cosh(z),
            Tanh => self.tanh(z),
            Sin => self.sinh(z.times_i()).over_i(),
            Cos => self.cosh(z.times_i()),
            Tan => self.tanh(z.times_i()).over_i(),
            Asin => self.asin(z),
            Acos => self.acos(z),
            Atan => self.atanh(z.times_i()).over_i(),
            Asinh => self.asin(z.times_i()).over_i(),
            Acosh => self.acosh(z),
            Atanh => self.atanh(z),
            Atan2 => self.log((w + z.times_i()) / (z * z + w * w).sqrt()).over_i(),
            _ => return None,
        })
    }

    fn exp(self, z: Complex<'_>) -> Complex<'_> {
        // The length is applied in two halves: it may overflow where its product with a sine does not.
        let (root, angle) = (exp(z.re * 0.5, self.0), Angle::of(z.im, self.0));
        let im = (root * angle.sin() * root).when(z.im.ne(0.0), z.im);
        Complex { re: root * angle.cos() * root, im }
    }

    fn expm1(self, z: Complex<'_>) -> Complex<'_> {
        let (whole, angle) = (self.exp(z), Angle::of(z.im, self.0));
        let (sine, cosine) = (angle.sin(), angle.cos());
        let versine = (sine * sine / (cosine + 1.0)).when(cosine.gt(0.0), 1.0 - cosine);
        Complex { re: (expm1(z.re) * cosine - versine).when(z.re.lt(1.0), whole.re - 1.0), ..whole }
    }

    fn log(self, z: Complex<'_>) -> Complex<'_> {
        let (larger, slope) = z.larger_and_slope();
        Complex { re: log1p(slope, self.0).fma(0.5, log(larger, self.0)), im: atan2(z.im, z.re) }
    }

    fn log1p(self, z: Complex<'_>) -> Complex<'_> {
        // Near 0 the sum 1 + z would lose z's digits, so |1 + z|^2 - 1 is formed without it.
        let (sum, near) = (z.plus(1.0), z.re.abs().max(z.im.abs()).lt(0.5));
        let (larger, slope) = sum.larger_and_slope();
        let excess = (z.re * (z.re + 2.0) + z.im * z.im).when(near, slope);
        Complex { re: log1p(excess, self.0).fma(0.5, log(larger, self.0).when(!near, 0.0)), im: atan2(z.im, sum.re) }
    }

    fn logistic(self, z: Complex<'_>) -> Complex<'_> {
        let left = z.re.lt(0.0);
        let small = self.exp(z.when(left, -z));
        small.when(left, Complex::real(z.re.like(1.0))) / small.plus(1.0)
    }

    fn pow<'a>(self, z: Complex<'a>, w: Complex<'a>) -> Complex<'a> {
        let constant = |value: f64| Complex::real(z.re.like(value));
        let power = constant(0.0).when(z.is_zero() & w.re.gt(0.0), self.exp(w * self.log(z)));
        constant(1.0).when(w.is_zero(), power)
    }

    fn sinh(self, z: Complex<'_>) -> Complex<'_> {
        let angle = Angle::of(z.im, self.0);
        Complex { re: sinh(z.re) * angle.cos(), im: (cosh(z.re) * angle.sin()).when(z.im.ne(0.0), z.im) }
    }

    fn cosh(self, z: Complex<'_>) -> Complex<'_> {
        let angle = Angle::of(z.im, self.0);
        Complex { re: cosh(z.re) * angle.cos(), im: (sinh(z.re) * angle.sin()).when(z.im.ne(0.0), 0.0) }
    }

    fn tanh(self, z: Complex<'_>) -> Complex<'_> {
        // Beyond the clamp the result is ±1 in f32, and within it the squares are finite.
        let (x, angle) = (z.re.clamp(-40.0, 40.0), Angle::of(z.im, self.0));
        let below = sinh(x) * sinh(x) + angle.cos() * angle.cos();
        Complex { re: sinh(x) * cosh(x) / below, im: angle.sin() * angle.cos() / below }
    }

    /// The square roots of `1 - z` and `1 + z`.
    fn roots(z: Complex<'_>) -> (Complex<'_>, Complex<'_>) {
        ((-z).plus(1.0).sqrt(), z.plus(1.0).sqrt())
    }

    fn asin(self, z: Complex<'_>) -> Complex<'_> {
        let (a, b) = Self::roots(z);
        Complex { re: atan2(z.re, a.re * b.re - a.im * b.im), im: asinh(a.re * b.im - a.im * b.re, self.0) }
    }

    fn acos(self, z: Complex<'_>) -> Complex<'_> {
        let (a, b) = Self::roots(z);
        Complex { re: atan2(a.re, b.re) * 2.0, im: asinh(b.re * a.im - b.im * a.re, self.0) }
    }

    fn acosh(self, z: Complex<'_>) -> Complex<'_> {
        let (a, b) = (z.plus(-1.0).sqrt(), z.plus(1.0).sqrt());
        Complex { re: asinh(a.re * b.re + a.im * b.im, self.0), im: atan2(a.im, b.re) * 2.0 }
    }

    fn atanh(self, z: Complex<'_>) -> Complex<'_> {
        let (x, y) = (z.re.abs(), z.im);
        let (gap, rise) = (1.0 - x, y * y);
        let re = log1p(x * 4.0 / (gap * gap + rise), self.0) * 0.25;
        let im = atan2(y + y, gap * (x + 1.0) - rise) * 0.5;
        // Far out, where the squares would overflow, it is 1 / z plus a quarter turn.
        let far = Complex { re: Complex { re: x, im: y }.reciprocal().re, im: y.like(FRAC_PI_2).times_sign_of(y) };
        let Complex { re, im } = far.when(x.max(y.abs()).gt(1e15), Complex { re, im });
        Complex { re: re.times_sign_of(z.re), im }
    }
}
