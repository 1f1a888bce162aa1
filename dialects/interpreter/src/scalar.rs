//! What each scalar operation means, on bits.
//!
//! Floats are computed in f64 and rounded. For add, subtract, multiply, divide and square root that is the correctly
//! rounded result, because f64 has more than twice the digits of f32. An f64 is what the host gives.

use std::f64::consts::{PI, SQRT_2};

use num_complex::Complex64;
use spec_math::cephes64 as cephes;
use waferc_ir::{Body, Element, Node, ScalarOp};

use crate::Error;
use crate::number::{complex, float, integer, limits, round, round_complex, round_integer, width, wrap};

/// Leaves the bits of each node of `body` in `nodes`.
pub fn evaluate(body: &Body, params: &[u64], point: &[usize], nodes: &mut Vec<u64>) -> Result<(), Error> {
    nodes.clear();
    for (node, element) in &body.nodes {
        nodes.push(match node {
            Node::Param(at) => params[*at],
            Node::Index(factor) => point[*factor] as u64,
            Node::Const(bits) => *bits,
            Node::Apply(op, args) => {
                let mut operands = [0; 3];
                for (operand, arg) in operands.iter_mut().zip(args) {
                    *operand = nodes[arg.0 as usize];
                }
                let from = body.element(args[args.len() - 1]);
                apply(*op, operands, from, *element).ok_or(Error::Undefined(*op, from))?
            }
        });
    }
    Ok(())
}

/// The result of `op` on operands of type `from`, if it is defined on that type. Unused operands are ignored.
pub fn apply(op: ScalarOp, [a, b, c]: [u64; 3], from: Element, to: Element) -> Option<u64> {
    match (op, from) {
        (ScalarOp::Select, _) => Some(if a != 0 { b } else { c }),
        (ScalarOp::Bitcast, _) => Some(a),
        (ScalarOp::Convert, _) => Some(convert(a, from, to)),
        (_, Element::Bool) => on_bools(op, a != 0, b != 0).map(u64::from),
        (_, Element::C64) => on_complex(op, a, b),
        _ if from.is_integer() => on_integers(op, a, b, from),
        _ => on_floats(op, [a, b, c], from),
    }
}

fn convert(bits: u64, from: Element, to: Element) -> u64 {
    if from == to {
        bits
    } else if from.is_float() || from == Element::C64 {
        let value = float(bits, from);
        match to {
            Element::Bool => u64::from(value != 0.0),
            _ if to.is_integer() => wrap((value as i128).clamp(limits(to).0, limits(to).1), to),
            _ => round(value, to),
        }
    } else {
        let value = integer(bits, from);
        match to {
            Element::Bool => u64::from(value != 0),
            _ if to.is_integer() => wrap(value, to),
            _ => round_integer(value, to),
        }
    }
}

fn compare<T: PartialOrd>(op: ScalarOp, a: T, b: T) -> Option<bool> {
    match op {
        ScalarOp::Eq => Some(a == b),
        ScalarOp::Ne => Some(a != b),
        ScalarOp::Lt => Some(a < b),
        ScalarOp::Le => Some(a <= b),
        _ => None,
    }
}

fn on_bools(op: ScalarOp, a: bool, b: bool) -> Option<bool> {
    use ScalarOp::*;
    match op {
        Add | Max | Or => Some(a | b),
        Mul | Min | And => Some(a & b),
        Xor => Some(a ^ b),
        Not => Some(!a),
        _ => compare(op, a, b),
    }
}

fn on_integers(op: ScalarOp, a_bits: u64, b_bits: u64, element: Element) -> Option<u64> {
    use ScalarOp::*;
    let (a, b, width) = (integer(a_bits, element), integer(b_bits, element), width(element));
    let amount = b_bits.min(width.into()) as u32;
    let value = match op {
        Add => a + b,
        Sub => a - b,
        Mul => a.wrapping_mul(b),
        Div => a.checked_div(b).unwrap_or(-1),
        Rem => a.checked_rem(b).unwrap_or(a),
        Min => a.min(b),
        Max => a.max(b),
        Abs => a.abs(),
        Neg => -a,
        Sign => a.signum(),
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        Not => !a,
        ShiftLeft => a << amount,
        ShiftRightLogical => i128::from(a_bits) >> amount,
        ShiftRightArithmetic => i128::from(a_bits) << (128 - width) >> (128 - width) >> amount,
        Popcount => a_bits.count_ones().into(),
        Clz => (a_bits.leading_zeros() - (64 - width)).into(),
        Pow if b < 0 && a.abs() != 1 => 0,
        Pow => {
            // Rust's exponent has 32 bits, so the high half acts on a to the power of 2^32.
            let (base, exponent) = (a as u64, b.unsigned_abs());
            let high = base.wrapping_pow(1 << 16).wrapping_pow(1 << 16).wrapping_pow((exponent >> 32) as u32);
            high.wrapping_mul(base.wrapping_pow(exponent as u32)).into()
        }
        _ => return compare(op, a, b).map(u64::from),
    };
    Some(wrap(value, element))
}

fn on_floats(op: ScalarOp, bits: [u64; 3], element: Element) -> Option<u64> {
    use ScalarOp::*;
    let (a, b) = (float(bits[0], element), float(bits[1], element));
    let sign = 1 << (width(element) - 1);
    match op {
        Abs => Some(bits[0] & !sign),
        Neg => Some(bits[0] ^ sign),
        Eq | Ne | Lt | Le => compare(op, a, b).map(u64::from),
        Complex if element == Element::F32 => Some(bits[0] | bits[1] << 32),
        MulAdd if element == Element::F32 => {
            Some((a as f32).mul_add(b as f32, f32::from_bits(bits[2] as u32)).to_bits().into())
        }
        NextAfter if a.is_nan() || b.is_nan() => Some(round(f64::NAN, element)),
        NextAfter if a == b => Some(bits[1]),
        NextAfter if a == 0.0 => Some(bits[1] & sign | 1),
        NextAfter => Some(if (a < b) == (a > 0.0) { bits[0] + 1 } else { bits[0] - 1 }),
        _ => real_function(op, a, b).map(|value| round(value, element)),
    }
}

/// An operation on real numbers, before rounding. One of a single operand ignores `b`.
pub fn real_function(op: ScalarOp, a: f64, b: f64) -> Option<f64> {
    use ScalarOp::*;
    Some(match op {
        Add => a + b,
        Sub => a - b,
        Mul => a * b,
        Div => a / b,
        Sqrt => a.sqrt(),
        Min | Max if a.is_nan() || b.is_nan() => f64::NAN,
        Min => std::cmp::min_by(a, b, f64::total_cmp),
        Max => std::cmp::max_by(a, b, f64::total_cmp),
        Floor => a.floor(),
        Ceil => a.ceil(),
        RoundEven => a.round_ties_even(),
        RoundAway => a.round(),
        Rem => libm::fmod(a, b),
        Sign if a == 0.0 => a,
        Sign => a.signum(),
        Real => a,
        Imag => 0.0,
        Pow => libm::pow(a, b),
        Rsqrt => 1.0 / a.sqrt(),
        Cbrt => libm::cbrt(a),
        Exp => libm::exp(a),
        Expm1 => libm::expm1(a),
        Log => libm::log(a),
        Log1p => libm::log1p(a),
        Logistic => libm::exp(a.min(0.0)) / (1.0 + libm::exp(-a.abs())),
        Sin => libm::sin(a),
        Cos => libm::cos(a),
        Tan => libm::tan(a),
        Asin => libm::asin(a),
        Acos => libm::acos(a),
        Atan => libm::atan(a),
        Atan2 => libm::atan2(a, b),
        Sinh => libm::sinh(a),
        Cosh => libm::cosh(a),
        Tanh => libm::tanh(a),
        Asinh => libm::asinh(a),
        Acosh if a < 1.0 => f64::NAN,
        Acosh => libm::acosh(a),
        Atanh => libm::atanh(a),
        Erf => libm::erf(a),
        Erfc => libm::erfc(a),
        ErfInv => erf_inv(a),
        Lgamma => libm::lgamma(a),
        Digamma => digamma(a),
        Polygamma if a == 0.0 => digamma(b),
        Polygamma if a < 0.0 || a.fract() != 0.0 => f64::NAN,
        Polygamma => -libm::pow(-1.0, a) * libm::tgamma(a + 1.0) * zeta(a + 1.0, b),
        Zeta => zeta(a, b),
        BesselI1e if a.is_nan() => a,
        BesselI1e => cephes::i1e(a.abs()).copysign(a),
        _ => return None,
    })
}

fn erf_inv(x: f64) -> f64 {
    if x.is_nan() || x.abs() > 1.0 {
        return f64::NAN;
    }
    let estimate = cephes::ndtri((1.0 - x.abs()) / 2.0).abs() / SQRT_2;
    // Near zero, `1 - x` has lost the digits of x. A Newton step brings them back.
    let step = (libm::erf(estimate) - x.abs()) * PI.sqrt() / 2.0 * libm::exp(estimate * estimate);
    (if x.abs() < 0.5 { estimate - step } else { estimate }).copysign(x)
}

/// As `chlo` has it: NaN at every pole.
fn digamma(x: f64) -> f64 {
    if x == 0.0 { f64::NAN } else { cephes::psi(x) }
}

/// As `chlo` has it: at a pole, infinite only where both sides agree.
fn zeta(s: f64, q: f64) -> f64 {
    let pole = q <= 0.0 && q == q.floor();
    let undefined = s != 1.0 && (s.is_nan() || q.is_nan() || pole && s % 2.0 != 0.0);
    if undefined { f64::NAN } else { cephes::zeta(s, q) }
}

fn on_complex(op: ScalarOp, a_bits: u64, b_bits: u64) -> Option<u64> {
    use ScalarOp::*;
    let (a, b) = (complex(a_bits), complex(b_bits));
    let ordered = |z: Complex64| (z.re, z.im);
    match op {
        Real => Some(a_bits & 0xffff_ffff),
        Imag => Some(a_bits >> 32),
        Abs => Some(round(a.norm(), Element::F32)),
        Min => Some(if ordered(a) < ordered(b) { a_bits } else { b_bits }),
        Max => Some(if ordered(b) < ordered(a) { a_bits } else { b_bits }),
        Eq | Ne | Lt | Le => compare(op, ordered(a), ordered(b)).map(u64::from),
        _ => complex_function(op, a, b).map(round_complex),
    }
}

/// An operation from complex numbers to a complex number, before rounding.
pub fn complex_function(op: ScalarOp, a: Complex64, b: Complex64) -> Option<Complex64> {
    use ScalarOp::*;
    let i = Complex64::I;
    // The library's inverse sines cancel in one half of the plane, so they are taken from the other.
    let asinh = |z: Complex64| if z.re.is_sign_negative() { -(-z).asinh() } else { z.asinh() };
    let asin = |z: Complex64| {
        let turned = asinh(Complex64::new(-z.im, z.re));
        Complex64::new(turned.im, -turned.re)
    };
    Some(match op {
        Add => a + b,
        Sub => a - b,
        Mul => a * b,
        Div => a / b,
        Neg => -a,
        Sign if a == Complex64::ZERO => a,
        Sign => a / a.norm(),
        Sqrt => a.sqrt(),
        Rsqrt => a.sqrt().inv(),
        Cbrt => a.cbrt(),
        Pow if b == Complex64::ZERO => Complex64::ONE,
        Pow if a == Complex64::ZERO && b.re > 0.0 => Complex64::ZERO,
        Pow => a.powc(b),
        Exp => a.exp(),
        Expm1 => a.exp() - 1.0,
        Log => a.ln(),
        Log1p => (a + 1.0).ln(),
        Logistic => ((-a).exp() + 1.0).inv(),
        Sin => a.sin(),
        Cos => a.cos(),
        Tan => a.tan(),
        Asin => asin(a),
        Acos => Complex64::new(PI / 2.0 - asin(a).re, -asin(a).im),
        Atan => a.atan(),
        Atan2 => -i * ((b + i * a) / (a * a + b * b).sqrt()).ln(),
        Sinh => a.sinh(),
        Cosh => a.cosh(),
        Tanh => a.tanh(),
        Asinh => asinh(a),
        Acosh => a.acosh(),
        Atanh => a.atanh(),
        _ => return None,
    })
}
