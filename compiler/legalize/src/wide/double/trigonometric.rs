//! The circular functions and their inverses.

use waferc_ir::Element::{I32, U32};

use super::extended::{Extended, WORKING};
use super::fixed::{Fixed, ONE};
use super::logarithm::odd_series;
use super::tables;
use super::words::shifted_left;
use crate::code::Val;

/// No f64 comes nearer than 2^-62 to a whole number of quarter turns, so what is left of it needs twice the bits.
const REDUCTION_BITS: i32 = 2 * WORKING + 1;
/// The digits of 2/π that matter to one angle: so many words, of a fraction of 2^58.
const WINDOW: (usize, i32) = (6, 58);

/// An angle's magnitude as whole quarter turns, and the part of one that is left.
pub struct Angle<'a> {
    quarters: Val<'a>,
    rest: Extended<'a>,
    square: Fixed<'a>,
    negative: Val<'a>,
}

impl<'a> Angle<'a> {
    /// By Payne and Hanek's reduction, which holds for every f64. An angle under 1/2 is only scaled.
    pub fn of(x: &Extended<'a>) -> Self {
        let (exponent, (count, top)) = (x.exponent.clamp(0, 1024).bitcast(U32), WINDOW);
        let skipped = (exponent >> 5).min(31);
        let table = Vec::from_iter(tables::TWO_OVER_PI.iter().map(|&word| exponent.like(i64::from(word))));
        let words = [16, 8, 4, 2, 1].into_iter().fold(table, |words, step: usize| {
            let skips = (skipped & step as i64).ne(0);
            words[step..].iter().zip(&words).map(|(later, &word)| later.when(skips, word)).collect()
        });
        let window = shifted_left(&words, exponent - (skipped << 5), count);
        let window = Fixed::of_words(&window, top, 2.0_f64.powi(top), REDUCTION_BITS);
        let turns = x.digits.times(&window, REDUCTION_BITS);
        let (quarters, fraction) = turns.whole_and_fraction(x.exponent.ge(0), REDUCTION_BITS);
        let rest = Extended::of_fixed(&fraction.within(0.64), REDUCTION_BITS, x.exponent.min(0), WORKING);
        let square = rest.times(&rest).fixed(0).within(0.25).carried(WORKING);
        Self { quarters, rest, square, negative: x.negative }
    }

    /// The sine of the magnitude, after so many further quarter turns.
    fn sine(&self, further: i64) -> Extended<'a> {
        let quarters = self.quarters + further;
        let is_sine = (quarters & 1).eq(0);
        let ratio = self.square.either_polynomial(is_sine, [tables::SIN, tables::COS], WORKING - 1);
        let factor = self.rest.digits.when(is_sine, &Fixed::constant(quarters.code, ONE, 1));
        let digits = factor.times(&ratio, WORKING).within(1.58);
        Extended::new(&digits, 0.7, self.rest.exponent.when(is_sine, 0), WORKING)
            .signed((quarters & 2).ne(0) ^ (is_sine & self.rest.negative))
    }

    pub fn sin(&self) -> Extended<'a> {
        let sine = self.sine(0);
        sine.signed(sine.negative ^ self.negative)
    }

    pub fn cos(&self) -> Extended<'a> {
        self.sine(1)
    }

    pub fn tan(&self) -> Extended<'a> {
        self.sin().divided(&self.cos())
    }
}

/// The operands are normalised. The lesser over the greater is within 1/8 of a quarter, whose arctangent is in a table.
pub fn atan2<'a>(y: &Extended<'a>, x: &Extended<'a>) -> Extended<'a> {
    let (common, code) = (y.exponent.max(x.exponent), y.exponent.code);
    let (rise, run) = (y.over(common), x.over(common));
    let [rough_rise, rough_run] = [&rise, &run].map(Fixed::roughly);
    let steep = rough_run.lt(rough_rise);
    let (less, more) = (run.when(steep, &rise), rise.when(steep, &run));
    let k = (rough_rise.min(rough_run) / rough_rise.max(rough_run) * 4.0).round().convert(I32).bitcast(U32);
    let slope = Fixed::of_integer(k, 4.0, -2);
    // Only an angle to which nothing is added can be small, and needs an exponent of its own.
    let near = k.eq(0) & !steep & !x.negative;
    let numerator = y.digits.when(near, &less.minus(&slope.times(&more, WORKING)).within(0.26).carried(WORKING));
    let denominator = more.plus(&slope.times(&less, WORKING)).carried(WORKING);
    let (quotient, exponent) = (numerator.divided(&denominator, 0.5, WORKING).0, (y.exponent - common).when(near, 0));
    let rest = odd_series(&quotient.carried(WORKING), exponent, (tables::ATAN, 0.0157), WORKING).carried(WORKING);
    let angle = tables::ATAN_OF_QUARTERS
        .iter()
        .zip(1..)
        .fold(rest, |sum, (&angle, at): (_, i64)| sum.plus(&Fixed::constant(code, angle, WORKING).only_if(k.eq(at))));
    let quarters = k.like(1).when(steep, k.like(2).when(x.negative, 0));
    let turns = Fixed::of_integer(quarters, 2.0, 0).exactly_times(&Fixed::constant(code, tables::HALF_PI, WORKING));
    let sum = turns.plus(&angle.negated_if(steep ^ x.negative)).within(3.15);
    Extended::new(&sum, 0.12, exponent, WORKING).signed(y.negative)
}

/// The square root of `1 - x^2`, normalised.
pub fn complement<'a>(x: &Extended<'a>) -> Extended<'a> {
    let (a, one) = (x.abs(), x.power_of_two(0));
    one.minus(&a).times(&one.plus(&a)).sqrt().normalised()
}
