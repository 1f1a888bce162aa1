//! Floats with more digits than an f64 and a whole word of exponent, in which a function is computed before its one rounding.
//!
//! There are no special values. Zero is a number far too small for an f64, and infinity one far too large, so they come out
//! right from most formulas. Zero is the further from 1, so that it wins a product. Each routine says where it gives NaN.

use waferc_ir::Element::{Bool, F32, I32, U32};

use super::Double;
use super::fixed::{Constant, Fixed};
use super::words::{leading_zeros, shifted_left, shifted_right};
use crate::code::Val;
use crate::real::SIGN;
use crate::wide::Pair;

/// What is added to the exponents of zero and of infinity.
pub const ZERO: i64 = -(1 << 21);
pub const INFINITE: i64 = 1 << 20;

/// The bits that hold an f64's digits, in whole limbs.
pub const EXACT: i32 = 56;
/// The bits that keep a function's own errors to a small part of its rounding.
pub const WORKING: i32 = 61;
/// The bits for an operand of `exp`, which magnifies a relative error up to 745 times.
pub const FINE: i32 = 69;

/// `digits` times 2^`exponent`, with a sign.
#[derive(Clone)]
pub struct Extended<'a> {
    pub negative: Val<'a>,
    /// An `I32`.
    pub exponent: Val<'a>,
    /// Carried, and no less than `least`. The number is *normalised* if they are from 1/2 to 1.
    pub digits: Fixed<'a>,
    least: f64,
    /// The digits again, as a fraction of 2^`top`.
    pub words: Vec<Val<'a>>,
    top: i32,
    /// How many bits after the point the digits of a result keep.
    pub bits: i32,
}

fn words_for(bits: i32) -> usize {
    (bits as usize).div_ceil(32)
}

impl<'a> Extended<'a> {
    /// A positive number.
    pub fn new(digits: &Fixed<'a>, least: f64, exponent: Val<'a>, bits: i32) -> Self {
        let (digits, negative) = (digits.carried(bits), exponent.code.constant(0, Bool));
        let top = digits.top_bit();
        Self { negative, exponent, words: digits.words(words_for(top + bits.min(FINE))), digits, least, top, bits }
    }

    /// Words, read as a fraction of 2^`exponent`. The result is normalised.
    pub fn of_words(words: &[Val<'a>], exponent: Val<'a>, bits: i32) -> Self {
        let zeros = leading_zeros(words);
        let is_zero = zeros.eq(32 * words.len() as i64);
        let exponent = exponent - zeros.bitcast(I32) + exponent.like(ZERO).when(is_zero, 0);
        let mut words = shifted_left(words, zeros, words_for(bits).min(words.len()));
        words[0] = words[0] | SIGN;
        let (digits, negative) = (Fixed::of_words(&words, 0, 1.0, bits), exponent.code.constant(0, Bool));
        Self { negative, exponent, digits, least: 0.5, words, top: 0, bits }
    }

    /// A number of either sign times 2^`exponent`, of which `depth` bits after the point count. The result is normalised.
    pub fn of_fixed(number: &Fixed<'a>, depth: i32, exponent: Val<'a>, bits: i32) -> Self {
        let (magnitude, negative) = number.magnitude(depth);
        let top = magnitude.top_bit();
        Self::of_words(&magnitude.words(words_for(top + depth)), exponent + i64::from(top), bits).signed(negative)
    }

    /// The result is normalised. NaN counts as infinity.
    pub fn unpack(x: Double<'a>, bits: i32) -> Self {
        let (field, digits) = x.field_and_digits();
        let field = field.bitcast(I32);
        let exponent = field - 1011 + field.like(INFINITE).when(field.eq(0x7ff), 0);
        Self { bits, ..Self::of_words(&[digits.high, digits.low], exponent, EXACT).signed(x.is_negative()) }
    }

    /// The nearest f64, or NaN where `nan` holds.
    pub fn pack(&self, nan: Val<'a>) -> Double<'a> {
        assert!(self.least >= 2.0_f64.powi(self.top - 10), "the sticky bit must lie below the one that rounds");
        let (high, low) = (self.words[0], self.words[1] | self.digits.sticky(64 - self.top));
        let zeros = if self.is_normalised() { high.like(0) } else { high.clz() }.bitcast(I32);
        // The exponent field less one, since the leading digit adds that.
        let field = self.exponent + i64::from(self.top + 1021) - zeros;
        let dropped = (11 - zeros - field.min(0)).bitcast(U32);
        let kept = shifted_right(&[high, low], dropped, 2);
        let rest = (low << (32 - dropped)) | (high << (64 - dropped)) | low.min(1).when(dropped.gt(32), 0);
        let (sign, field) = (high.like(SIGN).when(self.negative, 0), field.clamp(0, 2046).bitcast(U32));
        Double::rounded(sign, field, Pair { high: kept[0], low: kept[1] }, rest, nan)
    }

    /// A positive constant from 1/2 to 2.
    pub fn constant(&self, value: Constant) -> Self {
        let digits = Fixed::constant(self.exponent.code, value, self.bits);
        Self::new(&digits, digits.size, self.exponent.like(0), self.bits)
    }

    /// 2^`power`, normalised.
    pub fn power_of_two(&self, power: i64) -> Self {
        let half = [SIGN, 0].map(|word| self.words[0].like(word));
        Self { bits: self.bits, ..Self::of_words(&half, self.exponent.like(power + 1), 1) }
    }

    pub fn with_bits(&self, bits: i32) -> Self {
        Self { bits, ..self.clone() }
    }

    pub fn signed(&self, negative: Val<'a>) -> Self {
        Self { negative, ..self.clone() }
    }

    pub fn abs(&self) -> Self {
        self.signed(self.negative.like(0))
    }

    pub fn negated(&self) -> Self {
        self.signed(!self.negative)
    }

    /// This number times 2^`power`.
    pub fn scaled(&self, power: impl crate::code::Operand<'a>) -> Self {
        Self { exponent: self.exponent + power, ..self.clone() }
    }

    /// This number where the condition holds, else the other.
    pub fn when(&self, condition: Val<'a>, other: &Self) -> Self {
        let size = self.digits.size.max(other.digits.size);
        let [own, others] = [self, other].map(|side| side.digits.clone().within(size).carried(self.bits));
        let exponent = self.exponent.when(condition, other.exponent);
        Self::new(&own.when(condition, &others), self.least.min(other.least), exponent, self.bits)
            .signed(self.negative.when(condition, other.negative))
    }

    fn is_normalised(&self) -> bool {
        self.top == 0 && self.least >= 0.5
    }

    pub fn normalised(&self) -> Self {
        if self.is_normalised() {
            return self.clone();
        }
        Self::of_words(&self.words, self.exponent + i64::from(self.top), self.bits).signed(self.negative)
    }

    /// The magnitude over 2^`exponent`, which is no less than its own.
    pub fn over(&self, exponent: Val<'a>) -> Fixed<'a> {
        self.shifted((exponent - self.exponent).bitcast(U32), 0)
    }

    /// The magnitude in fixed point. An exponent above `most` counts as that.
    pub fn fixed(&self, most: i32) -> Fixed<'a> {
        self.shifted((i64::from(most) - self.exponent).max(0).bitcast(U32), most)
    }

    /// The digits times 2^(`up` - `down`).
    fn shifted(&self, down: Val<'a>, up: i32) -> Fixed<'a> {
        let words = shifted_right(&self.words, down, words_for(self.top + up + self.bits));
        Fixed::of_words(&words, self.top + up, self.digits.size * 2.0_f64.powi(up), self.bits)
    }

    /// The magnitude as an f32, to 22 bits. It stays between 2^-120 and 2^120.
    pub fn roughly(&self) -> Val<'a> {
        self.digits.roughly() * ((self.exponent.clamp(-120, 120) + 127) << 23).bitcast(F32)
    }

    pub fn plus(&self, other: &Self) -> Self {
        let exponent = self.exponent.max(other.exponent);
        let [left, right] = [self, other].map(|side| side.over(exponent).negated_if(side.negative));
        if [self, other].iter().all(|side| side.negative.known_bits() == Some(0)) {
            return Self::new(&left.plus(&right), self.least.min(other.least), exponent, self.bits);
        }
        Self::of_fixed(&left.plus(&right), self.bits, exponent, self.bits)
    }

    pub fn minus(&self, other: &Self) -> Self {
        self.plus(&other.negated())
    }

    pub fn times(&self, other: &Self) -> Self {
        let product = self.digits.times(&other.digits, self.bits);
        Self::new(&product, self.least * other.least, self.exponent + other.exponent, self.bits)
            .signed(self.negative ^ other.negative)
    }

    /// With [`EXACT`] bits, the result rounds as the true quotient does.
    pub fn divided(&self, divisor: &Self) -> Self {
        let (quotient, rest) = self.digits.divided(&divisor.digits, divisor.least, self.bits);
        let (digits, bits) = self.finished(quotient, &rest);
        Self::new(&digits, self.least / divisor.digits.size, self.exponent - divisor.exponent, bits)
            .signed(self.negative ^ divisor.negative)
    }

    /// The root of the magnitude. With [`EXACT`] bits, it rounds as the true root does.
    pub fn sqrt(&self) -> Self {
        let this = self.normalised();
        let even = (this.exponent + 1) & !1;
        let (root, rest) = this.over(even).root(self.bits);
        let (digits, bits) = self.finished(root, &rest);
        Self::new(&digits, 0.499, even.sar(1), bits)
    }

    fn finished(&self, digits: Fixed<'a>, rest: &Fixed<'a>) -> (Fixed<'a>, i32) {
        if self.bits == EXACT { (digits.nudged(rest, EXACT), EXACT + 1) } else { (digits, self.bits) }
    }
}
