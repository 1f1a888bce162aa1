//! Conversions between f32 and the bits of an f64, which is all that a demoted program does with one.

use waferc_ir::Element::{F32, I32, U32};

use super::Pair;
use crate::code::Val;
use crate::real::{INFINITY_BITS, SIGN, normalised_bits};

const INFINITY_HIGH: i64 = 0x7ff0_0000;
const REBIAS: i64 = 1023 - 127;

/// Rounds to nearest, ties to even.
pub fn to_f32(Pair { low, high }: Pair<'_>) -> Val<'_> {
    let magnitude = high & !SIGN;
    let above_subnormal = (magnitude >> 20).bitcast(I32) - (REBIAS + 1);
    let digits = ((high & 0xf_ffff) << 10) | (low >> 22) | (low << 10).min(1) | (1 << 30);
    let dropped = (7 - above_subnormal).clamp(7, 32).bitcast(U32);
    let kept = digits >> dropped;
    let up = ((digits << (32 - dropped)) | (kept & 1)).gt(SIGN).convert(U32);
    let bits = ((above_subnormal.clamp(0, 254).bitcast(U32) << 23) + kept + up).min(INFINITY_BITS);
    let quiet = low.like(0x40_0000).when((magnitude | low.min(1)).gt(INFINITY_HIGH), 0);
    (bits | quiet | (high & SIGN)).bitcast(F32)
}

pub fn from_f32(value: Val<'_>) -> Pair<'_> {
    let (bits, magnitude) = (value.bitcast(U32), value.abs());
    let finite = magnitude.lt(f64::INFINITY);
    let normal = normalised_bits(magnitude).bitcast(U32).when(finite, magnitude.bitcast(U32)).when(value.ne(0.0), 0);
    let rebias = bits.like(REBIAS << 20).when(finite, INFINITY_HIGH - (INFINITY_BITS >> 3)).when(value.ne(0.0), 0);
    Pair { low: normal << 29, high: (normal.sar(3) + rebias) | (bits & SIGN) }
}
