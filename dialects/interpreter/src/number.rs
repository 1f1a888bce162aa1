//! Between an element's bits and the number that they stand for. Every conversion here rounds once, to nearest even.

use half::{bf16, f16};
use num_complex::Complex64;
use waferc_ir::Element;

/// The value of a real floating-point element.
pub fn float(bits: u64, element: Element) -> f64 {
    match element {
        Element::F16 => f16::from_bits(bits as u16).to_f64(),
        Element::BF16 => bf16::from_bits(bits as u16).to_f64(),
        Element::F64 => f64::from_bits(bits),
        _ => f32::from_bits(bits as u32).into(),
    }
}

/// The bits of the real floating-point element nearest to `value`.
pub fn round(value: f64, element: Element) -> u64 {
    match element {
        Element::F16 => f16::from_f32(round_to_odd(value)).to_bits().into(),
        Element::BF16 => bf16::from_f32(round_to_odd(value)).to_bits().into(),
        Element::F64 => value.to_bits(),
        _ => (value as f32).to_bits().into(),
    }
}

/// An f32 whose last bit is set if it is inexact, so that rounding it again is the same as rounding once.
fn round_to_odd(value: f64) -> f32 {
    let nearest = value as f32;
    if f64::from(nearest) == value || value.is_nan() {
        return nearest;
    }
    let truncated = nearest.to_bits() - u32::from(f64::from(nearest).abs() > value.abs());
    f32::from_bits(truncated | 1)
}

/// The bits of the real floating-point element nearest to an integer of at most 64 bits.
pub fn round_integer(value: i128, element: Element) -> u64 {
    let magnitude = value.unsigned_abs();
    if element == Element::F64 || magnitude < 1 << 53 {
        return round(value as f64, element);
    }
    let sticky = (magnitude >> 11 | u128::from(magnitude & 0x7ff != 0)) << 11;
    round((sticky as f64).copysign(value as f64), element)
}

/// The value of an integer or `Bool` element.
pub fn integer(bits: u64, element: Element) -> i128 {
    let unused = 64 - width(element);
    if element.is_signed() { ((bits << unused) as i64 >> unused).into() } else { bits.into() }
}

/// The bits of an integer, wrapped to the element's width.
pub fn wrap(value: i128, element: Element) -> u64 {
    value as u64 & u64::MAX >> (64 - width(element))
}

pub fn width(element: Element) -> u32 {
    if element == Element::Bool { 1 } else { 8 * element.bytes() as u32 }
}

/// The least and greatest values of an integer element.
pub fn limits(element: Element) -> (i128, i128) {
    let count = 1i128 << width(element);
    if element.is_signed() { (-count / 2, count / 2 - 1) } else { (0, count - 1) }
}

pub fn complex(bits: u64) -> Complex64 {
    Complex64::new(float(bits, Element::F32), float(bits >> 32, Element::F32))
}

pub fn round_complex(value: Complex64) -> u64 {
    round(value.re, Element::F32) | round(value.im, Element::F32) << 32
}

/// The bits of a small whole number, as any element.
pub fn whole(value: i64, element: Element) -> u64 {
    match element {
        Element::Bool => u64::from(value != 0),
        _ if element.is_integer() => wrap(value.into(), element),
        _ => round(value as f64, element),
    }
}

/// The distance between neighbouring floats of this type, around `value`.
pub fn spacing(value: f64, element: Element) -> f64 {
    let (digits, least_exponent) = match element {
        Element::F16 => (11, -14),
        Element::BF16 => (8, -126),
        Element::F64 => (53, -1022),
        _ => (24, -126),
    };
    libm::ldexp(1.0, libm::ilogb(value).max(least_exponent) + 1 - digits)
}

/// How far a float is from an exact value, in units of the last place. Infinity counts as the float after the greatest,
/// and a wrong NaN, or a zero of the wrong sign, as infinitely far.
pub fn ulps(bits: u64, exact: f64, element: Element) -> f64 {
    let found = float(bits, element);
    if found.is_nan() || exact.is_nan() {
        return if found.is_nan() && exact.is_nan() { 0.0 } else { f64::INFINITY };
    }
    if exact == 0.0 && found == 0.0 && found.is_sign_negative() != exact.is_sign_negative() {
        return f64::INFINITY;
    }
    let greatest = float(round(f64::INFINITY, element) - 1, element);
    let beyond = greatest + spacing(greatest, element);
    (found.clamp(-beyond, beyond) - exact.clamp(-beyond, beyond)).abs() / spacing(exact.abs().min(greatest), element)
}
