//! Arithmetic on 64-bit integers, as two `U32`. It leans on the lanes' shifts, which give 0 from 32 bits on.

use std::ops;

use waferc_ir::Element::{self, F32, I32, U32};
use waferc_ir::ScalarOp;

use crate::code::Val;

const WORD: f64 = 4_294_967_296.0;
const WORD_MOST: u64 = u32::MAX as u64;

#[derive(Clone, Copy)]
pub struct Pair<'a> {
    pub low: Val<'a>,
    pub high: Val<'a>,
}

impl ops::Add for Pair<'_> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let (low, high) = (self.low + other.low, self.high + other.high);
        let may_carry = self.low.most() + other.low.most() > WORD_MOST;
        Self { low, high: if may_carry { high + low.lt(self.low).convert(U32) } else { high } }
    }
}

impl ops::Sub for Pair<'_> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { low: self.low - other.low, high: self.high - other.high - self.low.lt(other.low).convert(U32) }
    }
}

impl ops::Mul for Pair<'_> {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let crossed = self.low * other.high + self.high * other.low;
        Self { low: self.low * other.low, high: high_product(self.low, other.low) + crossed }
    }
}

/// The high word of the product of two words, from products of their halves.
fn high_product<'a>(a: Val<'a>, b: Val<'a>) -> Val<'a> {
    if a.most() * b.most() <= WORD_MOST {
        return a.like(0);
    }
    let (a_low, a_high, b_low, b_high) = (a & 0xffff, a >> 16, b & 0xffff, b >> 16);
    let first = a_high * b_low + ((a_low * b_low) >> 16);
    let second = a_low * b_high + (first & 0xffff);
    a_high * b_high + (first >> 16) + (second >> 16)
}

impl<'a> Pair<'a> {
    pub fn of(planes: &[Val<'a>]) -> Self {
        Self { low: planes[0], high: planes[1] }
    }

    pub fn planes(self) -> Vec<Val<'a>> {
        vec![self.low, self.high]
    }

    pub fn extend(low: Val<'a>) -> Self {
        Self { low, high: low.like(0) }
    }

    pub fn constant(self, value: i64) -> Self {
        Self { low: self.low.like(value), high: self.low.like(value >> 32) }
    }

    pub fn when(self, condition: Val<'a>, other: Self) -> Self {
        Self { low: self.low.when(condition, other.low), high: self.high.when(condition, other.high) }
    }

    /// All ones if it is negative.
    pub fn sign(self) -> Val<'a> {
        self.high.sar(31)
    }

    /// Negated where the mask is all ones.
    pub fn negated_by(self, mask: Val<'a>) -> Self {
        Self { low: self.low ^ mask, high: self.high ^ mask } - Self { low: mask, high: mask }
    }

    /// `op` is `Lt` or `Le`.
    pub fn precedes(self, op: ScalarOp, other: Self, signed: bool) -> Val<'a> {
        let high = |pair: Self| pair.high.bitcast(if signed { I32 } else { U32 });
        high(self).lt(high(other)) | (self.high.eq(other.high) & self.low.binary(op, other.low))
    }

    pub fn shift(self, op: ScalarOp, by: Self) -> Self {
        let by = by.low.min(64).when(by.high.eq(0), 64);
        // One of these two is negative, and so shifts every bit out; or both are 0, and give the same.
        let (back, beyond) = (32 - by, by - 32);
        match op {
            ScalarOp::ShiftLeft => {
                Self { low: self.low << by, high: (self.high << by) | (self.low >> back) | (self.low << beyond) }
            }
            ScalarOp::ShiftRightLogical => {
                Self { low: (self.low >> by) | (self.high << back) | (self.high >> beyond), high: self.high >> by }
            }
            _ => {
                let near = (self.low >> by) | (self.high << back);
                Self { low: near.when(by.lt(32), self.high.sar(beyond)), high: self.high.sar(by) }
            }
        }
    }

    /// Unsigned division, 20 bits at a time, by estimates in f32 that are always a little too small.
    pub fn quotient(self, divisor: Self) -> Self {
        if self.high.known_bits() == Some(0) && divisor.high.known_bits() == Some(0) {
            return Self { low: self.low / divisor.low, high: self.low.like(-1).when(divisor.low.eq(0), 0) };
        }
        let roughly = |pair: Self| pair.high.convert(F32).fma(WORD, pair.low.convert(F32));
        let reciprocal = (1.0 - 2.0_f64.powi(-21)) / roughly(divisor);
        let (mut quotient, mut rest) = (self.constant(0), self);
        for step in 0..4 {
            let estimate = roughly(rest) * reciprocal;
            let part = if step < 2 { Self::truncate(estimate) } else { Self::extend(estimate.convert(U32)) };
            (quotient, rest) = (quotient + part, rest - part * divisor);
        }
        let quotient = quotient + Self::extend(divisor.precedes(ScalarOp::Le, rest, false).convert(U32));
        let by_zero = self.low.like(-1).when((divisor.low | divisor.high).eq(0), 0);
        Self { low: quotient.low | by_zero, high: quotient.high | by_zero }
    }

    pub fn signed_quotient(self, divisor: Self) -> Self {
        let magnitude = self.negated_by(self.sign()).quotient(divisor.negated_by(divisor.sign()));
        magnitude.negated_by((self.sign() ^ divisor.sign()).when((divisor.low | divisor.high).ne(0), 0))
    }

    /// Of an f32 below 2^64. A negative one, or NaN, gives 0.
    fn truncate(value: Val<'a>) -> Self {
        let high = (value * WORD.recip()).convert(U32);
        Self { low: high.convert(F32).fma(-WORD, value).convert(U32), high }
    }

    /// Truncates and saturates an f32.
    pub fn from_float(value: Val<'a>, signed: bool) -> Self {
        if !signed {
            let whole = Self::truncate(value);
            return Self { low: whole.low.unless(value.ge(WORD * WORD), -1), ..whole };
        }
        let limit = WORD * WORD / 2.0;
        let whole = Self::truncate(value.abs().min(limit)).negated_by(value.bitcast(U32).sar(31));
        whole.constant(i64::MAX).when(value.ge(limit), whole)
    }

    /// The nearest float, rounded once.
    pub fn to_float(self, signed: bool, to: Element) -> Val<'a> {
        let sign = if signed { self.sign() } else { self.low.like(0) };
        let Self { low, high } = self.negated_by(sign);
        if high.known_bits() == Some(0) && sign.known_bits() == Some(0) {
            return low.convert(to);
        }
        let zeros = high.clz();
        // The last bit says whether any later one is set, which is all that rounding needs to know of them.
        let leading = (high << zeros) | (low >> (32 - zeros)) | (low << zeros).min(1);
        let scale = (((127 + 32 - zeros) << 23) | (sign << 31)).bitcast(F32);
        let rounded = if to == Element::BF16 { leading.convert(to) } else { leading };
        (rounded.convert(F32) * scale).convert(to)
    }
}
