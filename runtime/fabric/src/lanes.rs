//! What each lane operation computes.
//!
//! Values are in register form: signed integers sign-extended to 32 bits, others zero-extended. Only a lane's own bits
//! of an operand are read. Arithmetic gives one NaN, the positive quiet one, so results are the same on every host.

use half::{bf16, f16};

use crate::isa::{Lane, LaneOp, Operation};

const NAN: u32 = 0x7fc0_0000;

impl Lane {
    #[inline(always)]
    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F16 | Self::BF16)
    }

    /// The register form of the lane's low bits of `bits`.
    #[inline(always)]
    pub fn extend(self, bits: u32) -> u32 {
        match self {
            Self::F32 | Self::I32 | Self::U32 => bits,
            Self::F16 | Self::BF16 | Self::U16 => bits & 0xffff,
            Self::I16 => bits as i16 as u32,
            Self::U8 => bits & 0xff,
            Self::I8 => bits as i8 as u32,
        }
    }

    /// The value of a float.
    #[inline(always)]
    pub fn float(self, bits: u32) -> f32 {
        match self {
            Self::F16 => f16::from_bits(bits as u16).to_f32(),
            Self::BF16 => f32::from_bits(bits << 16),
            _ => f32::from_bits(bits),
        }
    }

    /// The nearest float of this lane.
    #[inline(always)]
    pub fn round(self, value: f32) -> u32 {
        let bits = if value.is_nan() { NAN } else { value.to_bits() };
        match self {
            Self::F16 => f16::from_f32(f32::from_bits(bits)).to_bits().into(),
            Self::BF16 => bf16::from_f32(f32::from_bits(bits)).to_bits().into(),
            _ => bits,
        }
    }

    #[inline(always)]
    fn integer(self, bits: u32) -> i64 {
        if self == Self::U32 { bits.into() } else { (self.extend(bits) as i32).into() }
    }
}

impl Operation {
    /// Whether the machine has this operation.
    pub fn exists(self) -> bool {
        use LaneOp::*;
        match self.op {
            Eq | Ne | Lt | Le | Convert => true,
            MulAdd => self.to == self.lane || (self.lane.is_float() && self.to == Lane::F32),
            Sqrt | Floor | Ceil | Round => self.to == self.lane && self.lane.is_float(),
            _ => self.to == self.lane,
        }
    }

    /// The type of the source at this position.
    #[inline]
    pub fn source_lane(self, position: usize) -> Lane {
        if position == 2 { self.to } else { self.lane }
    }

    /// The result for operands `a`, `b` and `c`, of which only the first `arity` are read.
    ///
    /// Always inlined, so that a caller with a constant operation gets a loop that vectorises.
    #[inline(always)]
    pub fn apply(self, a: u32, b: u32, c: u32) -> u32 {
        let Self { op, lane, to } = self;
        let width = 8 * lane.bytes() as u32;
        let unsigned = |bits: u32| bits & u32::MAX >> (32 - width);
        to.extend(match op {
            LaneOp::Move => a,
            LaneOp::And => a & b,
            LaneOp::Or => a | b,
            LaneOp::Xor => a ^ b,
            LaneOp::Shl => a.checked_shl(unsigned(b)).unwrap_or(0),
            LaneOp::Shr if matches!(lane, Lane::I32 | Lane::I16 | Lane::I8) => {
                (lane.extend(a) as i32 >> unsigned(b).min(31)) as u32
            }
            LaneOp::Shr => unsigned(a).checked_shr(unsigned(b)).unwrap_or(0),
            LaneOp::Popcount => unsigned(a).count_ones(),
            LaneOp::Clz => unsigned(a).leading_zeros() - (32 - width),
            LaneOp::Abs if lane.is_float() => unsigned(a) & !(1 << (width - 1)),
            _ if lane.is_float() => on_floats(op, lane.float(a), lane.float(b), c, to),
            _ => on_integers(op, lane.integer(a), lane.integer(b), c, to),
        })
    }
}

#[inline(always)]
fn mask(holds: bool) -> u32 {
    u32::from(holds).wrapping_neg()
}

#[inline(always)]
fn on_floats(op: LaneOp, a: f32, b: f32, c: u32, to: Lane) -> u32 {
    // An f32 has over twice the digits of a 16-bit float, so rounding one operation twice does no harm.
    to.round(match op {
        LaneOp::Add => a + b,
        LaneOp::Sub => a - b,
        LaneOp::Mul => a * b,
        LaneOp::MulAdd if to == Lane::F32 => a.mul_add(b, f32::from_bits(c)),
        LaneOp::MulAdd => sum_to_odd(f64::from(a) * f64::from(b), to.float(c).into()),
        LaneOp::Div => a / b,
        LaneOp::Sqrt => a.sqrt(),
        LaneOp::Min | LaneOp::Max if a.is_nan() || b.is_nan() => f32::NAN,
        LaneOp::Min if a == b => f32::from_bits(a.to_bits() | b.to_bits()),
        LaneOp::Max if a == b => f32::from_bits(a.to_bits() & b.to_bits()),
        LaneOp::Min => a.min(b),
        LaneOp::Max => a.max(b),
        LaneOp::Floor => a.floor(),
        LaneOp::Ceil => a.ceil(),
        LaneOp::Round => a.round_ties_even(),
        LaneOp::Eq => return mask(a == b),
        LaneOp::Ne => return mask(a != b),
        LaneOp::Lt => return mask(a < b),
        LaneOp::Le => return mask(a <= b),
        _ => match to {
            Lane::F32 | Lane::F16 | Lane::BF16 => a,
            Lane::I32 => return a as i32 as u32,
            Lane::U32 => return a as u32,
            Lane::I16 => return a as i16 as u32,
            Lane::U16 => return (a as u16).into(),
            Lane::I8 => return a as i8 as u32,
            Lane::U8 => return (a as u8).into(),
        },
    })
}

#[inline(always)]
fn on_integers(op: LaneOp, a: i64, b: i64, c: u32, to: Lane) -> u32 {
    match op {
        LaneOp::Add => (a + b) as u32,
        LaneOp::Sub => (a - b) as u32,
        LaneOp::Mul => a.wrapping_mul(b) as u32,
        LaneOp::MulAdd => (a.wrapping_mul(b) as u32).wrapping_add(c),
        LaneOp::Div => a.checked_div(b).unwrap_or(-1) as u32,
        LaneOp::Min => a.min(b) as u32,
        LaneOp::Max => a.max(b) as u32,
        LaneOp::Abs => a.unsigned_abs() as u32,
        LaneOp::Eq => mask(a == b),
        LaneOp::Ne => mask(a != b),
        LaneOp::Lt => mask(a < b),
        LaneOp::Le => mask(a <= b),
        LaneOp::Convert if to == Lane::F32 => (a as f32).to_bits(),
        LaneOp::Convert if to.is_float() => to.round(sum_to_odd(a as f64, 0.0)),
        _ => a as u32,
    }
}

/// `a + b`, rounded to the f32 with an odd last digit if it is inexact. Rounding that to fewer digits gives what
/// rounding the exact sum would.
fn sum_to_odd(a: f64, b: f64) -> f32 {
    let sum = a + b;
    let nearest = sum as f32;
    let part_of_b = sum - a;
    let lost = (sum - f64::from(nearest)) + ((a - (sum - part_of_b)) + (b - part_of_b));
    if !nearest.is_finite() || lost == 0.0 || nearest.to_bits() & 1 == 1 {
        nearest
    } else if lost > 0.0 {
        nearest.next_up()
    } else {
        nearest.next_down()
    }
}
