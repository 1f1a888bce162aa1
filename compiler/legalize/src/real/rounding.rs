//! The operations on floats that are exact: sign, rounding away, the next float, and the remainder.

use waferc_ir::Element::{F32, I32, U16, U32};

use waferc_ir::ScalarOp;

use super::INFINITY_BITS;
use crate::code::{Val, width};

pub fn sign(x: Val<'_>) -> Val<'_> {
    // Scaling takes the least subnormal past 1, and leaves zeros and NaN as they are.
    (x * 2.0_f64.powi(100) * 2.0_f64.powi(100)).clamp(-1.0, 1.0)
}

/// `RoundEven`, `Floor` or `Ceil` by sums alone.
pub fn by_sums(op: ScalarOp, x: Val<'_>) -> Val<'_> {
    // From 2^23 on, every float is whole.
    let (whole, size) = (2.0_f64.powi(23), x.abs());
    let near = size.min(whole);
    let nearest = (size + (near + whole - whole - near)).or_sign_of(x);
    match op {
        ScalarOp::Floor => nearest - x.like(1.0).when(nearest.gt(x), 0.0),
        ScalarOp::Ceil => (nearest + x.like(1.0).when(nearest.lt(x), 0.0)).or_sign_of(x),
        _ => nearest,
    }
}

pub fn round_away(x: Val<'_>) -> Val<'_> {
    // With a whole half, the float just below 0.5 would be rounded up by the sum.
    (x.abs() + f64::from(0.5_f32.next_down())).floor().or_sign_of(x)
}

/// On floats of any width.
pub fn next_after<'a>(x: Val<'a>, toward: Val<'a>) -> Val<'a> {
    let element = x.element();
    let bits = if element == F32 { U32 } else { U16 };
    let least = (toward.bitcast(bits) & (1 << (width(element) - 1))) | 1;
    let step = least.like(-1).when(x.lt(toward) ^ x.gt(0.0), 1);
    let next = (x.bitcast(bits) + step).unless(x.eq(0.0), least).bitcast(element);
    // If neither is the lesser, they are equal or one is NaN.
    next.when(x.lt(toward) | x.gt(toward), toward.when(x.eq(x), x))
}

/// The digits of a float's magnitude as an integer, and the exponent field that goes with them.
fn digits(x: Val<'_>) -> (Val<'_>, Val<'_>) {
    let bits = x.abs().bitcast(U32);
    let exponent = (bits >> 23).max(1);
    (bits - ((exponent - 1) << 23), exponent)
}

/// The remainder of truncated division: `m 2^d` modulo `n`, in integers, with the power taken by squaring.
pub fn remainder<'a>(x: Val<'a>, y: Val<'a>) -> Val<'a> {
    let ((m, x_exponent), (n, y_exponent)) = (digits(x), digits(y));
    let reduce = |value: Val<'a>| value - value / n * n;
    let reciprocal = 1.0 / n.convert(F32);
    // The quotient in f32 is within 8 of the truth, so the wrapped difference is small, and 8 n makes it positive.
    let product = |a: Val<'a>, b: Val<'a>| {
        let quotient = (a.convert(F32) * b.convert(F32) * reciprocal).convert(U32);
        reduce(a * b - (quotient - 8) * n)
    };
    let distance = x_exponent - y_exponent;
    let power = (0..3).fold(reduce(m.like(1) << (distance >> 3)), |power, _| product(power, power));
    let rest = product(m, reduce(power << (distance & 7)));
    let scale = ((y_exponent << 23) & INFINITY_BITS).bitcast(F32);
    let magnitude = (rest.bitcast(I32).convert(F32) * 2.0_f64.powi(-23) * scale).unless(x.abs().lt(y.abs()), x.abs());
    magnitude.nan_if(!(x.abs().lt(f64::INFINITY) & y.abs().gt(0.0))).or_sign_of(x)
}
