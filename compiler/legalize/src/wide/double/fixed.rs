//! Signed fixed-point numbers of any precision, as sums of limbs that lie 14 bits apart.
//!
//! A PE gives only the low word of a product. Limbs this short have products that fit a word, with room to add a column of
//! them before anything is carried. Each limb has a bound that does not depend on the data, so carries are placed, and
//! products too small to matter left out, as the code is written. Limbs that no result needs are pruned with the body.

use std::collections::BTreeMap;

use waferc_ir::Element::{F32, I32, U32};

use crate::code::{Code, Val};

const LIMB: i32 = 14;
const MASK: i64 = (1 << LIMB) - 1;
/// The most that a limb may hold, which leaves room for a carry into it.
const FULL: f64 = ((1 << 31) - (1_i64 << 18)) as f64;
/// What an f32 holds of a number, after a few roundings.
const ROUGH_BITS: f64 = 22.5;
/// A remainder is at most this share of the divisor: a half, and the error of an estimate.
const REMAINDER: f64 = 0.6;

/// A constant, in units of 2^-98.
pub type Constant = i128;
const CONSTANT_PLACE: i32 = -7;
pub const ONE: Constant = 1 << (-LIMB * CONSTANT_PLACE);

fn value_of(constant: Constant) -> f64 {
    constant as f64 / ONE as f64
}

fn weight(place: i32) -> f64 {
    2.0_f64.powi(LIMB * place)
}

/// The lowest place whose limb can hold a number of this size in so many bits.
fn top_place(size: f64, bits: i32) -> i32 {
    (-64..).find(|&place| size <= weight(place) * 2.0_f64.powi(bits)).expect("the range is endless")
}

/// The highest place that has so many bits after the point.
fn last_place(bits: i32) -> i32 {
    (-bits).div_euclid(LIMB)
}

/// A `U32` that is read as signed, and the most that its magnitude can be.
#[derive(Clone, Copy)]
struct Limb<'a> {
    value: Val<'a>,
    most: f64,
}

/// The sum of its limbs, each times 2^(14 place). It is *carried* if all but the top one are from 0 to 2^14 - 1.
#[derive(Clone)]
pub struct Fixed<'a> {
    code: &'a Code,
    limbs: BTreeMap<i32, Limb<'a>>,
    /// The most that its magnitude can be.
    pub size: f64,
}

/// Making one, and taking it apart.
impl<'a> Fixed<'a> {
    fn zero(code: &'a Code, size: f64) -> Self {
        Self { code, limbs: BTreeMap::new(), size }
    }

    fn of_limb(value: Val<'a>, most: f64, place: i32) -> Self {
        Self { code: value.code, limbs: [(place, Limb { value, most })].into(), size: most * weight(place) }
    }

    /// A `U32` that is read as signed, times a power of two.
    pub fn of_integer(value: Val<'a>, most: f64, power: i32) -> Self {
        let by = power.rem_euclid(LIMB);
        Self::of_limb(value << i64::from(by), most * 2.0_f64.powi(by), power.div_euclid(LIMB))
    }

    /// The whole number of units at `place` that is nearest to an f32, which counts such units.
    fn of_units(units: Val<'a>, most: f64, place: i32) -> Self {
        Self::of_limb(units.round().convert(I32).bitcast(U32), most, place)
    }

    /// An f32 of at most this size, to so many bits after the point, or to as many as one limb holds.
    pub fn of_float(value: Val<'a>, size: f64, bits: i32) -> Self {
        let last = last_place(bits).min(top_place(size, 0));
        let place = top_place(size, 30);
        let high = Self::of_units(value * weight(-place), size / weight(place), place);
        if last >= place {
            return high;
        }
        let rest = (value * weight(-place) - (value * weight(-place)).round()) * weight(1);
        high.plus(&Self::of_units(rest, weight(1), place - 1)).within(size)
    }

    pub fn constant(code: &'a Code, value: Constant, bits: i32) -> Self {
        Self::constant_below(code, value, bits, top_place(value_of(value).abs(), LIMB + 1))
    }

    /// A constant whose top limb is at `top`.
    fn constant_below(code: &'a Code, value: Constant, bits: i32, top: i32) -> Self {
        let last = last_place(bits).max(CONSTANT_PLACE);
        let dropped = LIMB * (last - CONSTANT_PLACE);
        let (units, top) = ((value + (1 << dropped >> 1)) >> dropped, top.max(last));
        let limb = |place: i32| {
            let above = units >> (LIMB * (place - last));
            let digit = if place == top { above } else { above & i128::from(MASK) };
            (place, Limb { value: code.constant(digit as u64, U32), most: digit.abs() as f64 })
        };
        Self { code, limbs: (last..=top).map(limb).collect(), size: value_of(value).abs() }
    }

    /// Words, read as a fraction of 2^`top`, to so many bits after the point. The result is carried.
    pub fn of_words(words: &[Val<'a>], top: i32, size: f64, bits: i32) -> Self {
        let first = top_place(size, LIMB + 1);
        let limb = |place: i32| {
            let part = |(&word, at): (&Val<'a>, i32)| match top - 32 * at - LIMB * place {
                offset if offset >= LIMB && place < first => word.like(0),
                offset @ 0.. => word << i64::from(offset),
                offset => word >> i64::from(-offset),
            };
            let value = words.iter().zip(1..).map(part).fold(words[0].like(0), |sum, part| sum | part);
            let top = Limb { value, most: size / weight(place) };
            (place, if place == first { top } else { Limb { value: low_bits(value), most: MASK as f64 } })
        };
        let last = last_place(bits.min(32 * words.len() as i32 - top));
        Self { code: words[0].code, limbs: (last..=first).map(limb).collect(), size }
    }

    /// The least power of two that it stays under, even after the errors of truncation.
    pub fn top_bit(&self) -> i32 {
        (-256..).find(|&top| self.size * 1.001 < 2.0_f64.powi(top)).expect("the range is endless")
    }

    /// A carried number that is not negative, as words of a fraction of 2^[`top_bit`](Self::top_bit).
    pub fn words(&self, count: usize) -> Vec<Val<'a>> {
        let word = |at: i32| {
            let part = |(&place, limb): (&i32, &Limb<'a>)| match LIMB * place - (self.top_bit() - 32 * at) {
                offset @ 0.. => limb.value << i64::from(offset),
                offset => limb.value >> i64::from(-offset),
            };
            self.limbs.iter().map(part).fold(self.code.constant(0, U32), |sum, part| sum | part)
        };
        (1..=count as i32).map(word).collect()
    }

    /// 1 if a carried number has a bit set beyond so many after the point, and otherwise 0.
    pub fn sticky(&self, bits: i32) -> Val<'a> {
        let part = |(&place, limb): (&i32, &Limb<'a>)| match -bits - LIMB * place {
            ..=0 => limb.value.like(0),
            LIMB.. => limb.value,
            beyond => limb.value & ((1 << beyond) - 1),
        };
        self.limbs.iter().map(part).fold(self.code.constant(0, U32), |sum, part| sum | part).min(1)
    }

    /// An f32 that is within 2^-22 of its size, in units of the place that comes with it.
    fn in_units(&self) -> (Val<'a>, i32) {
        let this = self.collapsed(top_place(self.size, 29));
        let matters = |(place, limb): &(&i32, &Limb<'_>)| limb.most * weight(**place) > self.size * 2.0_f64.powi(-24);
        let mut limbs = this.limbs.iter().rev().filter(matters);
        let (&top, first) = limbs.next().expect("some limb holds the number");
        let float = |limb: &Limb<'a>| limb.value.bitcast(I32).convert(F32);
        (limbs.fold(float(first), |sum, (place, limb)| float(limb).fma(weight(place - top), sum)), top)
    }

    /// An f32 that is within 2^-22 of its size.
    pub fn roughly(&self) -> Val<'a> {
        let (units, place) = self.in_units();
        units * weight(place)
    }
}

fn low_bits(value: Val<'_>) -> Val<'_> {
    if value.most() <= MASK as u64 { value } else { value & MASK }
}

/// Sums, products and carries.
impl<'a> Fixed<'a> {
    /// The same number, which the caller knows to be no larger than this.
    pub fn within(self, size: f64) -> Self {
        Self { size, ..self }
    }

    /// The same number times 2^`power`, which is a whole number of limbs.
    pub fn scaled(&self, power: i32) -> Self {
        assert_eq!(power % LIMB, 0, "only whole limbs move for free");
        let limbs = self.limbs.iter().map(|(place, &limb)| (place + power / LIMB, limb)).collect();
        Self { code: self.code, limbs, size: self.size * 2.0_f64.powi(power) }
    }

    /// Adds or subtracts a limb. If the sum might not fit, the larger of the two is carried first.
    fn accumulate(&mut self, place: i32, mut term: Limb<'a>, subtracts: bool) {
        assert!(term.most <= FULL, "a limb of up to {:e} does not fit a word", term.most);
        let mut sum = self.limbs.get(&place).copied().unwrap_or(Limb { value: term.value.like(0), most: 0.0 });
        while sum.most + term.most > FULL {
            let (larger, subtracts) = if sum.most > term.most { (&mut sum, false) } else { (&mut term, subtracts) };
            let carry = Limb { value: larger.value.sar(i64::from(LIMB)), most: larger.most / weight(1) + 1.0 };
            *larger = Limb { value: low_bits(larger.value), most: MASK as f64 };
            self.accumulate(place + 1, carry, subtracts);
        }
        let value = if subtracts { sum.value - term.value } else { sum.value + term.value };
        self.limbs.insert(place, Limb { value, most: sum.most + term.most });
    }

    fn combined(&self, other: &Self, subtracts: bool) -> Self {
        let mut sum = self.clone().within(self.size + other.size);
        other.limbs.iter().for_each(|(&place, &limb)| sum.accumulate(place, limb, subtracts));
        sum
    }

    pub fn plus(&self, other: &Self) -> Self {
        self.combined(other, false)
    }

    pub fn minus(&self, other: &Self) -> Self {
        self.combined(other, true)
    }

    /// Leaves out the products of limbs that are under 2^-`bits`. The operands' limbs must be short, as carried ones are.
    pub fn times(&self, other: &Self, bits: i32) -> Self {
        let mut product = Self::zero(self.code, self.size * other.size);
        for (left_place, left) in &self.limbs {
            for (right_place, right) in &other.limbs {
                let (place, most) = (left_place + right_place, left.most * right.most);
                if most * weight(place) >= 2.0_f64.powi(-bits) {
                    product.accumulate(place, Limb { value: left.value * right.value, most }, false);
                }
            }
        }
        product
    }

    pub fn exactly_times(&self, other: &Self) -> Self {
        self.times(other, 1000)
    }

    pub fn negated_if(&self, condition: Val<'a>) -> Self {
        let unit = self.code.constant(u64::MAX, U32).when(condition, 1);
        let limbs = self.limbs.iter().map(|(&place, &limb)| (place, Limb { value: limb.value * unit, ..limb }));
        Self { limbs: limbs.collect(), ..*self }
    }

    /// This number where the condition holds, else the other.
    pub fn when(&self, condition: Val<'a>, other: &Self) -> Self {
        let zero = Limb { value: self.code.constant(0, U32), most: 0.0 };
        let limb = |&place: &i32| {
            let [own, other] = [self, other].map(|side| side.limbs.get(&place).copied().unwrap_or(zero));
            (place, Limb { value: own.value.when(condition, other.value), most: own.most.max(other.most) })
        };
        let limbs = self.limbs.keys().chain(other.limbs.keys()).map(limb).collect();
        Self { code: self.code, limbs, size: self.size.max(other.size) }
    }

    /// This number where the condition holds, else zero.
    pub fn only_if(&self, condition: Val<'a>) -> Self {
        self.when(condition, &Self::zero(self.code, 0.0))
    }

    /// Folds the limbs above `top` into that one, modulo 2^32. That loses nothing if the number's size lets it fit there.
    fn collapsed(&self, top: i32) -> Self {
        let mut limbs = self.limbs.clone();
        let above = limbs.split_off(&top);
        if !above.is_empty() {
            let below: f64 = limbs.iter().map(|(&place, limb)| limb.most * weight(place)).sum();
            let parts = above.iter().map(|(place, limb)| limb.value << i64::from(LIMB * (place - top)));
            let value = parts.fold(self.code.constant(0, U32), |sum, part| sum + part);
            limbs.insert(top, Limb { value, most: (self.size + below) / weight(top) });
        }
        Self { limbs, ..*self }
    }

    /// Carried, and rounded down to so many bits after the point, or up to 13 more.
    pub fn carried(&self, bits: i32) -> Self {
        self.carried_up_to(top_place(self.size, LIMB + 1), bits)
    }

    fn carried_up_to(&self, top: i32, bits: i32) -> Self {
        let (last, zero) = (last_place(bits), self.code.constant(0, U32));
        let top = top.max(last);
        let source = self.collapsed(top);
        let matters = |(place, limb): &(&i32, &Limb<'_>)| limb.most * weight(**place) >= 2.0_f64.powi(-bits - 1);
        let exact_or_large = |entry: &(&i32, &Limb<'_>)| *entry.0 >= last || matters(entry);
        let first = source.limbs.iter().find(exact_or_large).map_or(top, |(&place, _)| place);
        let (mut result, mut carry) = (Self::zero(self.code, self.size), zero);
        for place in first..=top {
            let value = source.limbs.get(&place).map_or(zero, |limb| limb.value) + carry;
            carry = value.sar(i64::from(LIMB));
            if place == top {
                result.limbs.insert(place, Limb { value, most: self.size / weight(place) + 1.0 });
            } else if place >= last {
                result.limbs.insert(place, Limb { value: low_bits(value), most: MASK as f64 });
            }
        }
        result
    }

    /// Whether a carried number is negative.
    pub fn is_negative(&self) -> Val<'a> {
        self.limbs.values().next_back().expect("a carried number has a limb").value.bitcast(I32).lt(0)
    }

    /// The magnitude, carried, and whether the number is negative.
    pub fn magnitude(&self, bits: i32) -> (Self, Val<'a>) {
        let carried = self.carried(bits);
        let negative = carried.is_negative();
        (carried.negated_if(negative).carried(bits), negative)
    }

    /// The low 18 bits of the whole part, and the fraction. Where `rounds` holds, the whole part is the nearest.
    pub fn whole_and_fraction(&self, rounds: Val<'a>, bits: i32) -> (Val<'a>, Self) {
        let mut fraction = self.carried_up_to(-1, bits).within(1.0);
        let half = self.code.constant(1 << (LIMB - 1), U32).when(rounds, 0);
        let raised = fraction.limbs[&-1].value + half;
        fraction.limbs.insert(-1, Limb { value: (raised & MASK) - half, most: weight(1) });
        (raised >> i64::from(LIMB), fraction)
    }
}

/// Polynomials, quotients and roots.
impl<'a> Fixed<'a> {
    /// By Horner's rule, from coefficients that are lowest first.
    pub fn polynomial(&self, coefficients: &[Constant], bits: i32) -> Self {
        self.either_polynomial(self.code.constant(1, waferc_ir::Element::Bool), [coefficients; 2], bits)
    }

    /// The first of two polynomials where the condition holds, else the second.
    ///
    /// Later steps of Horner's rule shrink the error of earlier ones. So these take fewer limbs, and the first just an f32.
    pub fn either_polynomial(&self, condition: Val<'a>, choices: [&[Constant]; 2], bits: i32) -> Self {
        let pair = |degree: usize| choices.map(|coefficients| coefficients.get(degree).copied().unwrap_or(0));
        let largest = |degree: usize| pair(degree).map(|it| value_of(it).abs()).into_iter().fold(0.0, f64::max);
        let count = choices[0].len().max(choices[1].len());
        let size = |from: usize| (from..count).rev().fold(0.0, |sum, degree| sum * self.size + largest(degree));
        let needed = |degree: usize| f64::from(bits) + degree as f64 * self.size.log2();
        let is_rough = |&degree: &usize| size(degree).log2() + needed(degree) <= ROUGH_BITS;
        let split = (1..count).find(is_rough).unwrap_or(count - 1);

        let x = self.roughly();
        let float = |degree| pair(degree).map(|it| x.like(value_of(it)));
        let terms = (split..count).rev().map(float).map(|[first, second]| first.when(condition, second));
        let tail = terms.reduce(|sum, term| sum.fma(x, term)).expect("the split is below the count");
        let needed = |degree: usize| needed(degree).ceil() as i32;
        let tail = Self::of_float(tail, size(split) * 1.001, needed(split)).carried(needed(split));
        (0..split).rev().fold(tail, |sum, degree| {
            let product = self.times(&sum, needed(degree));
            // With the product's own top limb, a constant takes one addition fewer.
            let top = product.limbs.keys().next_back().map_or(i32::MIN, |&top| top).max(top_place(largest(degree), 29));
            let [first, second] = pair(degree).map(|it| Self::constant_below(self.code, it, needed(degree), top));
            product.plus(&first.when(condition, &second)).carried(needed(degree))
        })
    }

    /// The quotient to so many bits after the point, and the exact remainder, which may have either sign.
    ///
    /// The divisor is carried, and no less than `least`. Each limb of the quotient is estimated in f32.
    pub fn divided(&self, divisor: &Self, least: f64, bits: i32) -> (Self, Self) {
        assert!(divisor.size <= 32.0 * least, "an estimate would be off by too much");
        let (units, divisor_place) = divisor.in_units();
        let (reciprocal, size) = (1.0 / units, self.size / least);
        let (mut quotient, mut rest, mut left) = (Self::zero(self.code, size), self.clone(), size);
        for place in (last_place(bits)..=top_place(size, LIMB + 1)).rev() {
            rest = rest.collapsed(top_place(rest.size, 29));
            let (units, own_place) = rest.in_units();
            let estimate = units * (reciprocal * weight(own_place - divisor_place - place));
            let digit = Self::of_units(estimate, left / weight(place) + 1.0, place);
            left = REMAINDER * weight(place);
            rest = rest.minus(&digit.exactly_times(divisor)).within(left * divisor.size);
            quotient = quotient.plus(&digit);
        }
        (quotient.within(size), rest)
    }

    /// The square root of a number from 1/4 to 1, within a unit of its last limb, and the exact remainder.
    pub fn root(&self, bits: i32) -> (Self, Self) {
        let rough = self.roughly().sqrt();
        let slope = 0.5 / rough;
        let (mut root, mut twice, mut rest) = (Self::zero(self.code, 0.0), Self::zero(self.code, 0.0), self.clone());
        for place in (last_place(bits)..0).rev() {
            rest = rest.collapsed(top_place(rest.size, 29));
            let (units, own_place) = rest.in_units();
            let estimate = if place == -1 { rough * weight(1) } else { units * (slope * weight(own_place - place)) };
            let digit = Self::of_units(estimate, weight(1), place);
            rest = rest.minus(&digit.exactly_times(&twice.plus(&digit))).within(2.0 * weight(place));
            (root, twice) = (root.plus(&digit), twice.plus(&digit.plus(&digit)));
        }
        (root.within(1.0), rest)
    }

    /// A quotient or a root of so many bits, moved a little the way of its remainder. It then rounds as the true one does.
    pub fn nudged(&self, rest: &Self, bits: i32) -> Self {
        let rest = rest.carried(4 * bits);
        let any = rest.limbs.values().fold(self.code.constant(0, U32), |any, limb| any | limb.value);
        let direction = any.bitcast(I32).clamp(-1, 1).bitcast(U32);
        self.plus(&Self::of_limb(direction, 1.0, last_place(bits) - 1)).within(self.size).carried(bits + LIMB)
    }
}
