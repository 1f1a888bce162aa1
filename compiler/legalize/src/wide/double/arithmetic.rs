//! The operations that IEEE 754 rounds correctly, and the remainder, which is exact.

use waferc_ir::Element::{I32, U32};

use super::Double;
use super::extended::{EXACT, Extended};
use super::fixed::Fixed;
use super::packed::INFINITY;
use super::words::{leading_zeros, shifted_left, shifted_right};
use crate::real::SIGN;
use crate::wide::Pair;

/// The bits that a sum keeps below its operands' digits. With them the leading digit is bit 61, and a carry bit 62.
const GUARD: i64 = 9;

pub fn add<'a>(a: Double<'a>, b: Double<'a>) -> Double<'a> {
    let (left, right, differing) = (a.abs().0, b.abs().0, a.0.high ^ b.0.high);
    let swaps = left.high.lt(right.high + left.low.lt(right.low).convert(U32));
    let exchange = (left.low ^ right.low).when(swaps, 0);
    let larger = Double(Pair { low: left.low ^ exchange, high: left.high.max(right.high) });
    let smaller = Double(Pair { low: right.low ^ exchange, high: left.high.min(right.high) });
    let [(field, x), (lesser_field, y)] = [larger, smaller].map(|operand| {
        let (field, Pair { low, high }) = operand.field_and_digits();
        (field, Pair { low: low << GUARD, high: (high << GUARD) | (low >> (32 - GUARD)) })
    });

    let distance = (field - lesser_field).min(63);
    let aligned = shifted_right(&[y.high, y.low], distance, 2);
    let sticky = ((y.low << (32 - distance.min(32))) | (y.high << (64 - distance))).min(1);
    // A difference is the complement of the sum with the first operand's complement.
    let subtracts = differing.sar(31);
    let flipped = |pair: Pair<'a>| Pair { low: pair.low ^ subtracts, high: pair.high ^ subtracts };
    let sum = flipped(flipped(x) + Pair { high: aligned[0], low: aligned[1] | sticky });

    let zeros = leading_zeros(&[sum.high, sum.low]);
    let shift = (zeros - 1).min(field);
    let words = shifted_left(&[sum.high, sum.low], shift, 2);
    let kept = Pair { high: words[0] >> (GUARD + 1), low: (words[1] >> (GUARD + 1)) | (words[0] << (31 - GUARD)) };
    let (is_left, is_special) = (zeros.ne(64), larger.0.high.ge(INFINITY));
    let field = (field - shift).when(is_left, 0) | field.when(is_special, 0);
    // What cancels is +0.
    let sign = (a.0.high ^ differing.when(swaps, 0)).when(is_left, a.0.high & b.0.high) & SIGN;
    Double::rounded(sign, field, kept, words[1] << (31 - GUARD), larger.is_nan() | (is_special & !is_left))
}

pub fn multiply<'a>(a: Double<'a>, b: Double<'a>) -> Double<'a> {
    let (larger, smaller) = (a.rank().max(b.rank()), a.rank().min(b.rank()));
    let nan = (larger + smaller.eq(0).convert(U32)).gt(INFINITY);
    Extended::unpack(a, 2 * EXACT).times(&Extended::unpack(b, EXACT)).pack(nan)
}

pub fn divide<'a>(a: Double<'a>, b: Double<'a>) -> Double<'a> {
    let is_power_of_two = |value: &f64| value.is_normal() && value.to_bits() << 12 == 0;
    if let Some(divisor) = b.known().filter(is_power_of_two) {
        return multiply(a, b.like(divisor.recip()));
    }
    let (larger, smaller) = (a.rank().max(b.rank()), a.rank().min(b.rank()));
    let nan = larger.gt(INFINITY) | smaller.eq(INFINITY) | larger.eq(0);
    Extended::unpack(a, EXACT).divided(&Extended::unpack(b, EXACT)).pack(nan)
}

pub fn sqrt(x: Double<'_>) -> Double<'_> {
    Extended::unpack(x, EXACT).sqrt().signed(x.is_negative()).pack(x.is_nan() | x.is_below_zero())
}

/// The remainder of truncated division: `m 2^d` modulo `n`, in integers, with the power taken by squaring.
pub fn remainder<'a>(a: Double<'a>, b: Double<'a>) -> Double<'a> {
    /// With so many, the power that they start from is at most 2^32.
    const SQUARINGS: i64 = 6;
    let [x, y] = [a, b].map(|operand| Extended::unpack(operand, EXACT));
    let [m, n] = [&x, &y].map(|operand| operand.digits.scaled(EXACT));
    let product = |left: &Fixed<'a>, right: &Fixed<'a>| {
        left.exactly_times(right).carried(0).divided(&n, n.size / 2.0, 0).1.carried(0)
    };
    let distance = (x.exponent - y.exponent).bitcast(U32);
    let first = shifted_left(&[distance.like(0), distance.like(1)], distance >> SQUARINGS, 2);
    let power = (0..SQUARINGS).rev().fold(Fixed::of_words(&first, 64, 0.6 * n.size, 0), |power, bit| {
        let factor = Fixed::of_integer(((distance >> bit) & 1) + 1, 2.0, 0);
        product(&power, &power.exactly_times(&factor))
    });
    let rest = product(&m, &power);
    let rest = rest.plus(&n.only_if(rest.is_negative())).within(n.size).carried(0).scaled(-EXACT);
    let exponent = y.exponent + i64::from(rest.top_bit());
    let never = x.negative.like(0);
    let result = Extended::of_words(&rest.words(2), exponent, EXACT).signed(x.negative).pack(never);
    a.when(distance.bitcast(I32).lt(0), result).nan_if(a.is_special() | b.is_nan() | b.is_zero())
}
