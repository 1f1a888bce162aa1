//! Shorthand for scalar bodies, and the values that bits stand for.

use half::{bf16, f16};
use waferc_ir::{Array, Body, Element, Node, Scalar, ScalarOp};

use super::bits::{unsigned, width};

pub trait Scalars {
    fn of(&mut self, op: ScalarOp, left: Scalar, right: Scalar) -> Scalar;
    /// With a constant of the left operand's type on the right.
    fn with(&mut self, op: ScalarOp, left: Scalar, right: f64) -> Scalar;
    /// As [`with`](Self::with), for a constant given as its bits.
    fn with_bits(&mut self, op: ScalarOp, left: Scalar, right: u64) -> Scalar;
    fn not(&mut self, value: Scalar) -> Scalar;
    fn select(&mut self, condition: Scalar, if_true: Scalar, if_false: Scalar) -> Scalar;
    /// Selects by a comparison of two values.
    fn choose(&mut self, comparison: ScalarOp, sides: [Scalar; 2], if_true: Scalar, if_false: Scalar) -> Scalar;
    /// Of a real or a complex number.
    fn squared_magnitude(&mut self, value: Scalar) -> Scalar;
    /// `value` where the condition holds, and elsewhere the constant with these bits.
    fn mask(&mut self, condition: Scalar, value: Scalar, otherwise: u64) -> Scalar;
    /// Whether the position along a factor is this `I32`.
    fn is_at(&mut self, factor: usize, position: Scalar) -> Scalar;
    /// The upper half of the product of two integers.
    fn high_product(&mut self, left: Scalar, right: Scalar) -> Scalar;
    /// The nearest float with so many bits of exponent and mantissa; what would be subnormal there is zero.
    fn reduce_precision(&mut self, value: Scalar, exponent: usize, mantissa: usize) -> Scalar;
    /// The row-major position within some of a kernel's factors, given with their sizes, as an `element`.
    fn flat_index(&mut self, factors: &[(usize, usize)], element: Element) -> Scalar;
    /// A real number is its own conjugate.
    fn conjugate(&mut self, value: Scalar) -> Scalar;
    /// An integer that orders floats as IEEE 754's `totalOrder` does. Other types stay as they are.
    fn total_order(&mut self, value: Scalar) -> Scalar;
}

impl Scalars for Body {
    fn of(&mut self, op: ScalarOp, left: Scalar, right: Scalar) -> Scalar {
        self.apply(op, &[left, right])
    }

    fn with(&mut self, op: ScalarOp, left: Scalar, right: f64) -> Scalar {
        let right = self.number(right, self.element(left));
        self.apply(op, &[left, right])
    }

    fn with_bits(&mut self, op: ScalarOp, left: Scalar, right: u64) -> Scalar {
        let right = self.push(Node::Const(right), self.element(left));
        self.apply(op, &[left, right])
    }

    fn not(&mut self, value: Scalar) -> Scalar {
        self.apply(ScalarOp::Not, &[value])
    }

    fn select(&mut self, condition: Scalar, if_true: Scalar, if_false: Scalar) -> Scalar {
        self.apply(ScalarOp::Select, &[condition, if_true, if_false])
    }

    fn choose(&mut self, comparison: ScalarOp, sides: [Scalar; 2], if_true: Scalar, if_false: Scalar) -> Scalar {
        let condition = self.apply(comparison, &sides);
        self.select(condition, if_true, if_false)
    }

    fn squared_magnitude(&mut self, value: Scalar) -> Scalar {
        let conjugate = self.conjugate(value);
        let square = self.of(ScalarOp::Mul, value, conjugate);
        self.convert(square, Element::F32)
    }

    fn mask(&mut self, condition: Scalar, value: Scalar, otherwise: u64) -> Scalar {
        let otherwise = self.push(Node::Const(otherwise), self.element(value));
        self.select(condition, value, otherwise)
    }

    fn is_at(&mut self, factor: usize, position: Scalar) -> Scalar {
        let index = self.index(factor);
        self.of(ScalarOp::Eq, index, position)
    }

    fn high_product(&mut self, left: Scalar, right: Scalar) -> Scalar {
        use ScalarOp::{Add, And, Mul, ShiftRightArithmetic, ShiftRightLogical};
        let element = self.element(left);
        let half = width(element) as u64 / 2;
        let down = if element.is_signed() { ShiftRightArithmetic } else { ShiftRightLogical };
        let halves =
            |body: &mut Self, value| [body.with_bits(And, value, (1 << half) - 1), body.with_bits(down, value, half)];
        let ([a, b], [c, d]) = (halves(self, left), halves(self, right));
        let [lowest, first, second, highest] = [(a, c), (b, c), (a, d), (b, d)].map(|(x, y)| self.of(Mul, x, y));
        let carry = self.with_bits(ShiftRightLogical, lowest, half);
        let first = self.of(Add, first, carry);
        let [first_low, first_high] = halves(self, first);
        let second = self.of(Add, second, first_low);
        let second_high = self.with_bits(down, second, half);
        let carries = self.of(Add, first_high, second_high);
        self.of(Add, highest, carries)
    }

    fn reduce_precision(&mut self, value: Scalar, exponent: usize, mantissa: usize) -> Scalar {
        use ScalarOp::{Add, And, Eq, Le, Or, ShiftRightLogical};
        let element = self.element(value);
        let own_exponent = match element {
            Element::F16 => 5,
            Element::F64 => 11,
            _ => 8,
        };
        let (sign, own_mantissa) = (1u64 << (width(element) - 1), width(element) - 1 - own_exponent);
        let mut bits = self.bitcast(value, unsigned(element));
        if mantissa < own_mantissa {
            let dropped = (own_mantissa - mantissa) as u64;
            let shifted = self.with_bits(ShiftRightLogical, bits, dropped);
            let odd = self.with_bits(And, shifted, 1);
            let bias = self.with_bits(Add, odd, (1 << (dropped - 1)) - 1);
            let raised = self.of(Add, bits, bias);
            bits = self.with_bits(And, raised, sign | (sign - (1 << dropped)));
        }
        if exponent < own_exponent {
            let bias = |exponent: usize| (1u64 << (exponent - 1)) - 1;
            let infinity = sign - (1 << own_mantissa);
            let (magnitude, zero) = (self.with_bits(And, bits, infinity), self.with_bits(And, bits, sign));
            let finite = self.with_bits(Le, magnitude, (bias(own_exponent) + bias(exponent)) << own_mantissa);
            let tiny = self.with_bits(Le, magnitude, (bias(own_exponent) - bias(exponent)) << own_mantissa);
            let infinite = self.with_bits(Or, zero, infinity);
            bits = self.select(finite, bits, infinite);
            bits = self.select(tiny, zero, bits);
        }
        let (reduced, is_number) = (self.bitcast(bits, element), self.of(Eq, value, value));
        self.select(is_number, reduced, value)
    }

    fn flat_index(&mut self, factors: &[(usize, usize)], element: Element) -> Scalar {
        let mut position = None;
        for &(factor, size) in factors.iter().filter(|(_, size)| *size > 1) {
            let index = self.index(factor);
            let index = self.convert(index, element);
            position = Some(position.map_or(index, |outer| {
                let scaled = self.with(ScalarOp::Mul, outer, size as f64);
                self.apply(ScalarOp::Add, &[scaled, index])
            }));
        }
        position.unwrap_or_else(|| self.number(0.0, element))
    }

    fn conjugate(&mut self, value: Scalar) -> Scalar {
        if self.element(value) != Element::C64 {
            return value;
        }
        let (real, imaginary) = (self.apply(ScalarOp::Real, &[value]), self.apply(ScalarOp::Imag, &[value]));
        let negated = self.apply(ScalarOp::Neg, &[imaginary]);
        self.apply(ScalarOp::Complex, &[real, negated])
    }

    fn total_order(&mut self, value: Scalar) -> Scalar {
        let (signed, width) = match self.element(value) {
            Element::F16 | Element::BF16 => (Element::I16, 16),
            Element::F32 => (Element::I32, 32),
            Element::F64 => (Element::I64, 64),
            _ => return value,
        };
        // The magnitudes of negative floats run the wrong way, so their bits are flipped.
        let bits = self.bitcast(value, signed);
        let sign = self.with_bits(ScalarOp::ShiftRightArithmetic, bits, width - 1);
        let flip = self.with_bits(ScalarOp::ShiftRightLogical, sign, 1);
        self.apply(ScalarOp::Xor, &[bits, flip])
    }
}

/// The bits of the `element` nearest to `value`.
pub fn bits_of(value: f64, element: Element) -> u64 {
    let mut body = Body::default();
    let number = body.number(value, element);
    if let Node::Const(bits) = body.node(number) { *bits } else { 0 }
}

/// A constant as a demoted program computes with it: f64 becomes f32.
pub fn demoted(array: Array) -> Array {
    if array.element != Element::F64 {
        return array;
    }
    let narrow = array.bits().map(|bits| bits_of(f64::from_bits(bits), Element::F32));
    Array::from_bits(Element::F32, array.shape.clone(), narrow)
}

pub fn float_of(bits: u64, element: Element) -> Option<f64> {
    match element {
        Element::F16 => Some(f16::from_bits(bits as u16).to_f64()),
        Element::BF16 => Some(bf16::from_bits(bits as u16).to_f64()),
        Element::F32 => Some(f32::from_bits(bits as u32).into()),
        Element::F64 => Some(f64::from_bits(bits)),
        _ => None,
    }
}

pub fn integer_of(bits: u64, element: Element) -> i128 {
    let unused = 64 - 8 * element.bytes();
    if element.is_signed() { ((bits << unused) as i64 >> unused).into() } else { bits.into() }
}
