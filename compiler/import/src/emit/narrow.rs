//! Floats of at most 8 bits, and integers of fewer. No machine computes with them.
//!
//! A tensor of such numbers is a `U8` tensor of their bits, which is widened, exactly, by the ops that need the values. The
//! rewriter moves that widening into the products that read it.

use waferc_ir::{Affine, Array, Body, Element, Element::*, Scalar, ScalarOp::*, Value};

use super::{Emitter, Scalars, along, with};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Narrow {
    /// As MLIR writes it.
    pub name: &'static str,
    pub bits: usize,
    kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Signed,
    Unsigned,
    Float(Format),
    /// An exponent alone, as the scale of a block has. All ones is NaN.
    PowerOfTwo,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Format {
    mantissa: u64,
    bias: u64,
    nan: Nan,
}

/// Which bits stand for NaN. Only the first kind has infinities.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Nan {
    Ieee,
    AllOnes,
    NegativeZero,
    None,
}

const fn float(name: &'static str, bits: usize, mantissa: u64, bias: u64, nan: Nan) -> Narrow {
    Narrow { name, bits, kind: Kind::Float(Format { mantissa, bias, nan }) }
}

const TYPES: [Narrow; 15] = [
    Narrow { name: "i2", bits: 2, kind: Kind::Signed },
    Narrow { name: "i4", bits: 4, kind: Kind::Signed },
    Narrow { name: "ui2", bits: 2, kind: Kind::Unsigned },
    Narrow { name: "ui4", bits: 4, kind: Kind::Unsigned },
    float("f4E2M1FN", 4, 1, 1, Nan::None),
    float("f6E2M3FN", 6, 3, 1, Nan::None),
    float("f6E3M2FN", 6, 2, 3, Nan::None),
    float("f8E3M4", 8, 4, 3, Nan::Ieee),
    float("f8E4M3", 8, 3, 7, Nan::Ieee),
    float("f8E4M3B11FNUZ", 8, 3, 11, Nan::NegativeZero),
    float("f8E4M3FN", 8, 3, 7, Nan::AllOnes),
    float("f8E4M3FNUZ", 8, 3, 8, Nan::NegativeZero),
    float("f8E5M2", 8, 2, 15, Nan::Ieee),
    float("f8E5M2FNUZ", 8, 2, 16, Nan::NegativeZero),
    Narrow { name: "f8E8M0FNU", bits: 8, kind: Kind::PowerOfTwo },
];

const INFINITY: u64 = 0x7f80_0000;
const NAN: u64 = 0x7fc0_0000;

fn chain(body: &mut Body, start: Scalar, steps: &[(waferc_ir::ScalarOp, u64)]) -> Scalar {
    steps.iter().fold(start, |value, &(op, bits)| body.with_bits(op, value, bits))
}

/// `value`, unless the condition holds, and then the constant with these bits.
fn unless(body: &mut Body, condition: Scalar, bits: u64, value: Scalar) -> Scalar {
    let otherwise = body.not(condition);
    body.mask(otherwise, value, bits)
}

impl Format {
    /// The bits of the largest finite number, given the sign's bit.
    fn largest(self, sign: u64) -> u64 {
        match self.nan {
            Nan::Ieee => sign - (1 << self.mantissa) - 1,
            Nan::AllOnes => sign - 2,
            Nan::NegativeZero | Nan::None => sign - 1,
        }
    }

    /// The bits are placed in those of a wider float, whose subnormals then match, and a product corrects the bias.
    fn decode(self, body: &mut Body, byte: Scalar, width: u64) -> Scalar {
        let (Self { mantissa, bias, nan }, sign) = (self, 1 << (width - 1));
        if (mantissa, nan) == (2, Nan::Ieee) {
            let wide = body.convert(byte, U16);
            let placed = body.with_bits(ShiftLeft, wide, 8);
            let half = body.bitcast(placed, F16);
            return body.convert(half, F32);
        } else if nan == Nan::AllOnes {
            let signed = body.bitcast(byte, I8);
            let extended = body.convert(signed, I16);
            let placed = chain(body, extended, &[(ShiftLeft, 7), (And, 0xbf80)]);
            // Only a magnitude of all ones carries into the exponent's top bit, which makes it a NaN.
            let carry = chain(body, placed, &[(Add, 0x80), (And, 0x4000)]);
            let marked = body.of(Or, placed, carry);
            let half = body.bitcast(marked, F16);
            let single = body.convert(half, F32);
            return body.with(Mul, single, 256.0);
        }
        let wide = body.convert(byte, U32);
        let magnitude = body.with_bits(And, wide, sign - 1);
        let placed = body.with_bits(ShiftLeft, magnitude, 23 - mantissa);
        let placed = match nan {
            Nan::Ieee => {
                let (finite, special) =
                    (body.with_bits(Le, magnitude, self.largest(sign)), body.with_bits(Or, placed, INFINITY));
                body.select(finite, placed, special)
            }
            Nan::NegativeZero => {
                let is_number = body.with_bits(Ne, wide, sign);
                body.mask(is_number, placed, NAN)
            }
            _ => placed,
        };
        let negative = chain(body, wide, &[(And, sign), (ShiftLeft, 32 - width)]);
        let bits = body.of(Or, placed, negative);
        let single = body.bitcast(bits, F32);
        body.with(Mul, single, 2f64.powi(127 - bias as i32))
    }

    /// Rounds to the nearest, and ties to even.
    fn encode(self, body: &mut Body, value: Scalar, width: u64, saturates: bool) -> Scalar {
        let (Self { mantissa, bias, nan }, sign) = (self, 1 << (width - 1));
        let (bits, dropped) = (body.bitcast(value, U32), 23 - mantissa);
        let magnitude = body.with_bits(And, bits, 0x7fff_ffff);
        let odd = chain(body, magnitude, &[(ShiftRightLogical, dropped), (And, 1)]);
        let raised = body.of(Add, magnitude, odd);
        let rounding = [(Add, (1 << (dropped - 1)) - 1), (ShiftRightLogical, dropped), (Sub, (127 - bias) << mantissa)];
        let normal = chain(body, raised, &rounding);
        // Added to a float whose last place is the least subnormal, a small number is rounded by the addition.
        let (absolute, anchor) = (body.bitcast(magnitude, F32), (128 - bias + dropped) << 23);
        let anchored = body.with_bits(Add, absolute, anchor);
        let anchored = body.bitcast(anchored, U32);
        let (subnormal, is_small) =
            (body.with_bits(Sub, anchored, anchor), body.with_bits(Lt, magnitude, (128 - bias) << 23));
        let code = body.select(is_small, subnormal, normal);
        // The bits after those of the largest number stand for an infinity or a NaN.
        let code = body.with_bits(Min, code, self.largest(sign) + u64::from(!saturates && nan != Nan::None));
        let is_number = body.with_bits(Le, magnitude, INFINITY);
        let code = body.mask(is_number, code, if nan == Nan::NegativeZero { sign } else { sign - 1 });
        let mut negative = chain(body, bits, &[(ShiftRightLogical, 32 - width), (And, sign)]);
        if nan == Nan::NegativeZero {
            let is_zero = body.with_bits(Eq, code, 0);
            negative = unless(body, is_zero, 0, negative);
        }
        body.of(Or, code, negative)
    }
}

impl Narrow {
    pub fn named(name: &str) -> Option<Self> {
        TYPES.into_iter().find(|ty| ty.name == name)
    }

    /// The type that holds each of its values exactly.
    pub fn wide(self) -> Element {
        match self.kind {
            Kind::Signed => I8,
            Kind::Unsigned => U8,
            Kind::Float(_) | Kind::PowerOfTwo => F32,
        }
    }

    /// How many of it fill a byte, where they are packed.
    pub fn per_byte(self) -> usize {
        8 / self.bits
    }

    /// The bits of a number that is written in decimal, if the type has it. A float may be written to a few places.
    pub fn bits_of(self, number: f64) -> Option<u64> {
        let sign = 1u64 << (self.bits - 1);
        let value = |bits: u64| match self.kind {
            Kind::Unsigned => bits as f64,
            Kind::Signed => (bits ^ sign) as f64 - sign as f64,
            Kind::PowerOfTwo => 2f64.powi(bits as i32 - 127),
            Kind::Float(format) if bits & (sign - 1) > format.largest(sign) => f64::NAN,
            Kind::Float(Format { mantissa, bias, .. }) => {
                let (exponent, fraction) = ((bits & (sign - 1)) >> mantissa, bits & ((1 << mantissa) - 1));
                let digits = (fraction + (exponent.min(1) << mantissa)) as f64;
                let magnitude = digits * 2f64.powi(exponent.max(1) as i32 - (bias + mantissa) as i32);
                if bits & sign == 0 { magnitude } else { -magnitude }
            }
        };
        let is_near =
            |own: f64| own.is_sign_negative() == number.is_sign_negative() && (own - number).abs() <= 1e-3 * own.abs();
        (0..2 * sign).find(|&bits| is_near(value(bits)))
    }

    fn decode(self, body: &mut Body, byte: Scalar) -> Scalar {
        let spare = 8 - self.bits as u64;
        match self.kind {
            Kind::Unsigned => byte,
            Kind::Signed => {
                let signed = body.bitcast(byte, I8);
                chain(body, signed, &[(ShiftLeft, spare), (ShiftRightArithmetic, spare)])
            }
            Kind::Float(format) => format.decode(body, byte, self.bits as u64),
            Kind::PowerOfTwo => {
                let wide = body.convert(byte, U32);
                let (placed, is_number) =
                    (chain(body, wide, &[(ShiftLeft, 23), (Max, 1 << 22)]), body.with_bits(Ne, wide, 255));
                let bits = body.mask(is_number, placed, NAN);
                body.bitcast(bits, F32)
            }
        }
    }

    fn encode(self, body: &mut Body, value: Scalar, saturates: bool) -> Scalar {
        let (value, ones) = (body.convert(value, self.wide()), (1u64 << self.bits) - 1);
        let bits = match self.kind {
            Kind::Signed | Kind::Unsigned => {
                let most = if self.kind == Kind::Signed { ones / 2 } else { ones };
                let least = if self.kind == Kind::Signed { 0xff - most } else { 0 };
                let value = if saturates { chain(body, value, &[(Min, most), (Max, least)]) } else { value };
                body.with_bits(And, value, ones)
            }
            Kind::Float(format) => format.encode(body, value, self.bits as u64, saturates),
            Kind::PowerOfTwo => {
                let (bits, zero) = (body.bitcast(value, U32), body.number(0.0, F32));
                let nearest =
                    chain(body, bits, &[(Add, 1 << 22), (ShiftRightLogical, 23), (Min, 255 - u64::from(saturates))]);
                let (is_least, is_positive) = (body.with_bits(Le, bits, 1 << 22), body.of(Lt, zero, value));
                let code = unless(body, is_least, 0, nearest);
                body.mask(is_positive, code, 255)
            }
        };
        body.convert(bits, U8)
    }
}

impl Emitter {
    /// The values, as [`Narrow::wide`], that these bits stand for.
    pub fn widen(&mut self, bits: Value, ty: Narrow) -> Value {
        if ty.kind == Kind::Unsigned { bits } else { self.map(&[bits], |body, byte| ty.decode(body, byte[0])) }
    }

    /// The bits of the nearest values. Unless it `saturates`, an integer wraps round and a float overflows.
    pub fn narrow(&mut self, values: Value, ty: Narrow, saturates: bool) -> Value {
        self.map(&[values], |body, value| ty.encode(body, value[0], saturates))
    }

    /// Gives each of the numbers in a byte a place along the last dimension. The first is in the lowest bits.
    pub fn unpack(&mut self, bytes: Value, ty: Narrow) -> Value {
        let (shape, count) = (self.shape(bytes), ty.per_byte());
        if count == 1 {
            return bytes;
        }
        let reads = [self.whole(bytes), self.shifts(ty, shape.len())];
        let parts = self.compute(&[&shape[..], &[count]].concat(), &reads, |body, params| {
            let low = body.apply(ShiftRightLogical, params);
            body.with_bits(And, low, (1 << ty.bits) - 1)
        });
        let Some(last) = shape.len().checked_sub(1) else { return parts };
        self.reshape(parts, &with(&shape, last, shape[last] * count))
    }

    /// Undoes [`unpack`](Self::unpack).
    pub fn pack(&mut self, numbers: Value, ty: Narrow) -> Value {
        let (mut shape, count) = (self.shape(numbers), ty.per_byte());
        let last = shape.len() - 1;
        shape[last] /= count;
        shape.push(count);
        let reads = [(self.reshape(numbers, &shape), Affine::identity(shape.len())), self.shifts(ty, last + 1)];
        self.fold((Or, U8), (&shape, 1), &reads, |body, params| body.apply(ShiftLeft, params))
    }

    fn shifts(&mut self, ty: Narrow, factor: usize) -> super::Read {
        let amounts = (0..ty.per_byte()).map(|at| (at * ty.bits) as u64);
        (self.constant(Array::from_bits(U8, vec![ty.per_byte()], amounts)), along([factor]))
    }
}
