//! Routines on f64, as two words. They compute with integers, and keep subnormals, infinities and signed zeros.
//!
//! Arithmetic is rounded as IEEE 754 has it. A function is computed in an [`Extended`] float, and rounded once.

mod arithmetic;
pub mod convert;
mod exponential;
mod extended;
mod fixed;
mod logarithm;
mod packed;
mod power;
mod special;
mod tables;
mod trigonometric;
mod words;

use extended::{Extended, WORKING, ZERO};
pub use packed::Double;
use packed::{INFINITY, UNIT};
use trigonometric::{Angle, atan2, complement};
use waferc_ir::ScalarOp;

use crate::code::Val;

/// The planes of the result, if there is a routine for `op`. One of a single operand ignores `b`.
pub fn routine<'a>(op: ScalarOp, a: Double<'a>, b: Double<'a>) -> Option<Vec<Val<'a>>> {
    use ScalarOp::*;
    let result = match op {
        Eq | Ne | Lt | Le => return Some(vec![a.compare(op, b)]),
        Add => arithmetic::add(a, b),
        Sub => arithmetic::add(a, b.negated()),
        Mul => arithmetic::multiply(a, b),
        Div => arithmetic::divide(a, b),
        Sqrt => arithmetic::sqrt(a),
        Rem => arithmetic::remainder(a, b),
        Min | Max => a.extreme(op, b),
        Abs => a.abs(),
        Neg => a.negated(),
        Sign => a.sign(),
        Floor | Ceil | RoundEven | RoundAway => a.whole(op),
        NextAfter => a.next_after(b),
        Pow => power::pow(a, b),
        _ => function(op, a, b)?,
    };
    Some(result.0.planes())
}

fn function<'a>(op: ScalarOp, a: Double<'a>, b: Double<'a>) -> Option<Double<'a>> {
    use ScalarOp::*;
    let x = Extended::unpack(a, WORKING);
    let result = match op {
        Rsqrt => x.power_of_two(0).divided(&x.sqrt()).signed(x.negative),
        Cbrt => power::cbrt(&x),
        Exp => exponential::exp(&x),
        Expm1 => exponential::expm1(&x),
        Logistic => exponential::logistic(&x),
        Sinh => exponential::sinh(&x),
        Cosh => exponential::cosh(&x),
        Tanh => exponential::tanh(&x),
        Log => logarithm::log(&x),
        Log1p => logarithm::log1p(&x),
        Asinh => logarithm::asinh(&x),
        Acosh => logarithm::acosh(&x),
        Atanh => logarithm::atanh(&x),
        Sin => Angle::of(&x).sin(),
        Cos => Angle::of(&x).cos(),
        Tan => Angle::of(&x).tan(),
        Asin => atan2(&x, &complement(&x)),
        Acos => atan2(&complement(&x).abs(), &x),
        Atan => atan2(&x, &x.power_of_two(0)),
        // Of two zeros, the first is the lesser.
        Atan2 => atan2(&x.scaled(x.exponent.like(ZERO).when(a.is_zero(), 0)), &Extended::unpack(b, WORKING)),
        Erf => special::erf(&x),
        Erfc => special::erfc(&x),
        ErfInv => special::erf_inv(&x).when(a.rank().lt(UNIT), &x.scaled(extended::INFINITE)),
        _ => return None,
    };
    let nan = match op {
        Rsqrt | Log => a.is_nan() | a.is_below_zero(),
        Log1p => a.is_nan() | (x.negative & a.rank().gt(UNIT)),
        Acosh => a.is_nan() | x.negative | a.rank().lt(UNIT),
        Asin | Acos | Atanh | ErfInv => a.rank().gt(UNIT),
        Sin | Cos | Tan => a.is_special(),
        Atan2 => a.rank().max(b.rank()).gt(INFINITY),
        _ => a.is_nan(),
    };
    Some(result.pack(nan))
}
