//! Conversions between f64 and the other types. Each rounds once.

use waferc_ir::Element::{self, Bool, F32, I32, U32};

use super::Double;
use super::extended::{Extended, WORKING};
use super::packed::INFINITY;
use super::words::shifted_right;
use crate::code::{Val, ones};
use crate::real::{INFINITY_BITS, SIGN, normalised_bits};
use crate::wide::Pair;

const REBIAS: i64 = 1023 - 127;

/// Rounds to nearest, ties to even.
pub fn to_float(x: Double<'_>, to: Element) -> Val<'_> {
    let Pair { low, high } = x.0;
    let above_subnormal = (x.abs().0.high >> 20).bitcast(I32) - (REBIAS + 1);
    let digits = ((high & 0xf_ffff) << 10) | (low >> 22) | (low << 10).min(1) | (1 << 30);
    let dropped = (7 - above_subnormal).clamp(7, 32).bitcast(U32);
    let (kept, rest) = (digits >> dropped, digits << (32 - dropped));
    // An f32 that is odd if it is inexact rounds to a narrower float as the f64 does.
    let rounded = if to == F32 { kept + (rest | (kept & 1)).gt(SIGN).convert(U32) } else { kept | rest.min(1) };
    let bits = ((above_subnormal.clamp(0, 254).bitcast(U32) << 23) + rounded).min(INFINITY_BITS);
    (bits | low.like(0x40_0000).when(x.is_nan(), 0) | (high & SIGN)).bitcast(F32).convert(to)
}

pub fn from_f32(value: Val<'_>) -> Double<'_> {
    let (bits, magnitude) = (value.bitcast(U32), value.abs());
    let finite = magnitude.lt(f64::INFINITY);
    let normal = normalised_bits(magnitude).bitcast(U32).when(finite, magnitude.bitcast(U32)).when(value.ne(0.0), 0);
    let rebias = bits.like(REBIAS << 20).when(finite, INFINITY - (INFINITY_BITS >> 3)).when(value.ne(0.0), 0);
    Double(Pair { low: normal << 29, high: (normal.sar(3) + rebias) | (bits & SIGN) })
}

/// Truncates, and saturates to the range of an integer type. NaN gives 0.
pub fn to_integer(x: Double<'_>, to: Element) -> Pair<'_> {
    let (field, Pair { low, high }) = x.field_and_digits();
    let words = shifted_right(&[(high << 11) | (low >> 21), low << 11], 1086 - field, 2);
    let most = ones(to) >> u32::from(to.is_signed());
    let (whole, limit) = (Pair { high: words[0], low: words[1] }, x.0.constant(most.cast_signed()));
    let fits = field.lt(1023 + i64::from(most.count_ones()));
    if !to.is_signed() {
        return whole.when(fits, limit).when(!(x.is_nan() | x.is_negative()), x.0.constant(0));
    }
    let limit = Pair { low: limit.low ^ x.0.sign(), high: limit.high ^ x.0.sign() };
    whole.negated_by(x.0.sign()).when(fits, limit).when(!x.is_nan(), x.0.constant(0))
}

/// Of an integer of at most 32 bits, or a `Bool`.
pub fn from_word(value: Val<'_>) -> Double<'_> {
    let (magnitude, sign) = match value.is_natural() {
        true => (value.convert(U32), value.code.constant(0, U32)),
        false => (value.convert(I32).abs().bitcast(U32), value.convert(I32).bitcast(U32) & SIGN),
    };
    let zeros = magnitude.clz();
    let (digits, field) = (magnitude << zeros, (1053 - zeros).when(magnitude.ne(0), 0));
    Double(Pair { low: digits << 21, high: ((digits >> 11) + (field << 20)) | sign })
}

pub fn from_pair(value: Pair<'_>, signed: bool) -> Double<'_> {
    if value.high.known_bits() == Some(0) {
        return from_word(value.low);
    }
    let sign = if signed { value.sign() } else { value.low.like(0) };
    let (Pair { low, high }, code) = (value.negated_by(sign), sign.code);
    Extended::of_words(&[high, low], code.constant(64, I32), WORKING).signed(sign.ne(0)).pack(code.constant(0, Bool))
}
