//! Holds a result against what was expected, as `numpy.isclose` does with `equal_nan`. Integers must be equal.

use std::fmt;

use half::{bf16, f16};
use waferc_fabric::array::{Array, Element, row_major_strides};

/// A float passes if it is within `absolute + relative * |expected|`.
///
/// `relative` defaults by type: 1e-4, or four units of rounding for f16 (4e-3) and bf16 (3e-2). `absolute` defaults to that
/// figure times the root mean square of the expected array, or times 1 if that is less.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Tolerance {
    pub relative: Option<f64>,
    pub absolute: Option<f64>,
}

/// How one result compares.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Comparison {
    pub name: String,
    pub elements: usize,
    /// How many are outside the tolerance.
    pub differing: usize,
    /// The largest absolute difference; infinite if a NaN or an infinity is unmatched.
    pub largest_error: f64,
    /// The first element that differs, in words.
    first: Option<String>,
}

impl Comparison {
    /// The arrays have one type and shape.
    pub(crate) fn new(name: &str, actual: &Array, expected: &Array, tolerance: Tolerance) -> Self {
        let element = actual.element;
        let default = match element {
            Element::F16 => 4e-3,
            Element::BF16 => 3e-2,
            _ => 1e-4,
        };
        let relative = tolerance.relative.unwrap_or(default);
        let absolute = tolerance.absolute.unwrap_or_else(|| default * scale(expected));
        let elements = actual.bits().len();
        let mut comparison = Self { name: name.to_owned(), elements, differing: 0, largest_error: 0.0, first: None };
        for (index, (got, wanted)) in actual.bits().zip(expected.bits()).enumerate().filter(|(_, (a, b))| a != b) {
            let (got, wanted) = (Number::new(element, got), Number::new(element, wanted));
            let error = got.distance(wanted);
            comparison.largest_error = comparison.largest_error.max(error);
            let allowed = wanted.magnitude().map_or(0.0, |magnitude| absolute + relative * magnitude);
            if error > allowed || error.is_infinite() {
                comparison.differing += 1;
                comparison.first.get_or_insert_with(|| {
                    let strides = row_major_strides(&actual.shape);
                    let at: Vec<_> =
                        strides.iter().zip(&actual.shape).map(|(stride, size)| index / stride % size).collect();
                    format!("{name}{at:?} is {got}, not {wanted}")
                });
            }
        }
        comparison
    }
}

/// The root mean square of an array's finite elements. It is capped at 1, so that a few huge elements, such as those of a
/// mask, cannot hide errors in the others.
fn scale(array: &Array) -> f64 {
    let magnitudes = array.bits().filter_map(|bits| Number::new(array.element, bits).magnitude());
    let finite = magnitudes.filter(|magnitude| magnitude.is_finite());
    let (count, squares) = finite.fold((0.0_f64, 0.0), |(count, squares), it| (count + 1.0, squares + it * it));
    (squares / count.max(1.0)).sqrt().min(1.0)
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, elements, differing, largest_error, first } = self;
        match first {
            None => write!(f, "{name} matches (largest error {largest_error:.1e})"),
            Some(first) => {
                write!(f, "{name} differs in {differing} of {elements} elements, by up to {largest_error:.1e}: {first}")
            }
        }
    }
}

#[derive(Clone, Copy)]
enum Number {
    Integer(i128),
    /// The real and the imaginary part.
    Float(f64, f64),
}

impl Number {
    fn new(element: Element, bits: u64) -> Self {
        let single = |bits: u64| f64::from(f32::from_bits(bits as u32));
        let unused = 64 - 8 * element.bytes();
        match element {
            Element::F16 => Self::Float(f16::from_bits(bits as u16).into(), 0.0),
            Element::BF16 => Self::Float(bf16::from_bits(bits as u16).into(), 0.0),
            Element::F32 => Self::Float(single(bits), 0.0),
            Element::F64 => Self::Float(f64::from_bits(bits), 0.0),
            Element::C64 => Self::Float(single(bits), single(bits >> 32)),
            _ if element.is_signed() => Self::Integer(((bits << unused).cast_signed() >> unused).into()),
            _ => Self::Integer(bits.into()),
        }
    }

    fn magnitude(self) -> Option<f64> {
        if let Self::Float(real, imaginary) = self { Some(real.hypot(imaginary)) } else { None }
    }

    fn distance(self, other: Self) -> f64 {
        let apart = |a: f64, b: f64| if a == b { 0.0 } else { a - b };
        match (self, other) {
            (Self::Integer(a), Self::Integer(b)) => a.abs_diff(b) as f64,
            (Self::Float(a, b), Self::Float(c, d)) => match (a.is_nan() || b.is_nan(), c.is_nan() || d.is_nan()) {
                (false, false) => apart(a, c).hypot(apart(b, d)),
                (true, true) => 0.0,
                _ => f64::INFINITY,
            },
            _ => f64::INFINITY,
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Integer(value) => write!(f, "{value}"),
            Self::Float(real, 0.0) => write!(f, "{real:.7e}"),
            Self::Float(real, imaginary) => write!(f, "{real:.7e}{imaginary:+.7e}j"),
        }
    }
}
