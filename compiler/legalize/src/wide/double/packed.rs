//! An f64 as its two words, and the operations that need no more: tests, order and rounding to whole numbers.

use waferc_ir::Element::{I32, U32};
use waferc_ir::ScalarOp;

use super::words::shifted_right;
use crate::code::Val;
use crate::real::SIGN;
use crate::wide::Pair;

/// The high words of some numbers whose low words are zero.
pub const INFINITY: i64 = 0x7ff0_0000;
pub const UNIT: i64 = 0x3ff0_0000;
const HALF: i64 = 0x3fe0_0000;
const QUIET_NAN: i64 = 0x7ff8_0000;

#[derive(Clone, Copy)]
pub struct Double<'a>(pub Pair<'a>);

impl<'a> Double<'a> {
    /// `kept` digits under an exponent `field`, to which the leading digit adds one, rounded by the word that follows them.
    pub fn rounded(sign: Val<'a>, field: Val<'a>, kept: Pair<'a>, rest: Val<'a>, nan: Val<'a>) -> Self {
        let up = (rest | (kept.low & 1)).gt(SIGN).convert(U32);
        let Pair { low, high } = kept + Pair::extend(up);
        let high = high + (field << 20);
        Self(Pair { low: low.when(high.lt(INFINITY), 0), high: high.min(INFINITY) | sign }).nan_if(nan)
    }

    pub fn nan_if(self, nan: Val<'a>) -> Self {
        Self(Pair { low: self.0.low.when(!nan, 0), high: self.0.high.unless(nan, QUIET_NAN) })
    }

    pub fn known(self) -> Option<f64> {
        Some(f64::from_bits(self.0.high.known_bits()? << 32 | self.0.low.known_bits()?))
    }

    pub fn like(self, value: f64) -> Self {
        Self(self.0.constant(value.to_bits().cast_signed()))
    }

    pub fn when(self, condition: Val<'a>, other: Self) -> Self {
        Self(self.0.when(condition, other.0))
    }

    fn with_high(self, high: Val<'a>) -> Self {
        Self(Pair { high, ..self.0 })
    }

    pub fn abs(self) -> Self {
        self.with_high(self.0.high & !SIGN)
    }

    pub fn negated(self) -> Self {
        self.with_high(self.0.high ^ SIGN)
    }

    /// The exponent field, which counts as 1 for a subnormal, and the 53 digits that go with it.
    pub fn field_and_digits(self) -> (Val<'a>, Pair<'a>) {
        let magnitude = self.abs().0;
        let field = (magnitude.high >> 20).max(1);
        (field, Pair { high: magnitude.high - ((field - 1) << 20), ..magnitude })
    }

    /// The magnitude's high word, made odd if the low word is not zero. It compares exactly with an even high word.
    pub fn rank(self) -> Val<'a> {
        self.abs().0.high | self.0.low.min(1)
    }

    /// Whether the sign bit is set.
    pub fn is_negative(self) -> Val<'a> {
        self.0.high.bitcast(I32).lt(0)
    }

    /// Whether it is under zero, or a NaN whose sign bit is set.
    pub fn is_below_zero(self) -> Val<'a> {
        self.is_negative() & self.rank().ne(0)
    }

    pub fn is_zero(self) -> Val<'a> {
        self.rank().eq(0)
    }

    pub fn is_nan(self) -> Val<'a> {
        self.rank().gt(INFINITY)
    }

    /// Whether it is infinite or NaN.
    pub fn is_special(self) -> Val<'a> {
        self.abs().0.high.ge(INFINITY)
    }

    pub fn compare(self, op: ScalarOp, other: Self) -> Val<'a> {
        // As integers in two's complement, in which the two zeros are one.
        let [a, b] = [self, other].map(|side| side.abs().0.negated_by(side.0.sign()));
        let ordered = self.rank().max(other.rank()).le(INFINITY);
        match op {
            ScalarOp::Eq => ordered & a.low.eq(b.low) & a.high.eq(b.high),
            ScalarOp::Ne => !self.compare(ScalarOp::Eq, other),
            _ => ordered & a.precedes(op, b, true),
        }
    }

    /// `op` is `Min` or `Max`.
    pub fn extreme(self, op: ScalarOp, other: Self) -> Self {
        // Bits are in the order of the numbers, unless both are negative.
        let is_less = self.0.precedes(ScalarOp::Lt, other.0, true) ^ (self.is_negative() & other.is_negative());
        let chosen = if op == ScalarOp::Min { self.when(is_less, other) } else { other.when(is_less, self) };
        chosen.nan_if(self.rank().max(other.rank()).gt(INFINITY))
    }

    pub fn sign(self) -> Self {
        let high = (self.0.high & SIGN) | self.0.high.like(UNIT).when(self.rank().ne(0), 0);
        self.like(0.0).with_high(high).nan_if(self.is_nan())
    }

    /// `op` is `Floor`, `Ceil`, `RoundEven` or `RoundAway`.
    pub fn whole(self, op: ScalarOp) -> Self {
        let (bits, zero, magnitude) = (self.0, self.0.constant(0), self.abs().0.high);
        let mask = |high: i64| {
            let words = shifted_right(&[high, -1].map(|word| magnitude.like(word)), (magnitude >> 20) - 1023, 2);
            Pair { high: words[0], low: words[1] }
        };
        let (fraction, under_half) = (mask(0xf_ffff), mask(0x7_ffff));
        let half = Pair { low: fraction.low ^ under_half.low, high: fraction.high ^ under_half.high };
        let (increment, small_gives_one) = match op {
            ScalarOp::Floor => (fraction.when(self.is_negative(), zero), self.is_below_zero()),
            ScalarOp::Ceil => (fraction.when(!self.is_negative(), zero), self.negated().is_below_zero()),
            ScalarOp::RoundAway => (half, magnitude.ge(HALF)),
            _ => {
                let unit = half + half;
                let is_odd = ((bits.low & unit.low) | (bits.high & unit.high)).ne(0);
                (half.when(is_odd, under_half), self.rank().gt(HALF))
            }
        };
        let raised = bits + increment;
        let small = self.like(0.0).with_high((bits.high & SIGN) | magnitude.like(UNIT).when(small_gives_one, 0));
        Self(Pair { low: raised.low & !fraction.low, high: raised.high & !fraction.high })
            .when(magnitude.ge(UNIT), small)
    }

    pub fn next_after(self, toward: Self) -> Self {
        let shrinks = self.compare(ScalarOp::Lt, toward) ^ !self.is_negative();
        let stepped = self.0 + self.0.constant(-1).when(shrinks, self.0.constant(1));
        let least = Pair { low: self.0.low.like(1), high: toward.0.high & SIGN };
        let next = Self(least.when(self.is_zero(), stepped));
        toward.when(self.compare(ScalarOp::Eq, toward), next).nan_if(self.is_nan() | toward.is_nan())
    }
}
