//! Powers and the cube root.

use waferc_ir::Element::{F32, I32, U32};

use super::extended::{Extended, FINE, WORKING};
use super::fixed::Fixed;
use super::packed::UNIT;
use super::words::shifted_left;
use super::{Double, arithmetic, exponential, logarithm};
use crate::real::{self, Precision};

pub fn pow<'a>(a: Double<'a>, b: Double<'a>) -> Double<'a> {
    match b.known() {
        Some(1.0) => return a,
        Some(2.0) => return arithmetic::multiply(a, a),
        Some(-1.0) => return arithmetic::divide(a.like(1.0), a),
        _ => {}
    }
    let [x, y] = [a, b].map(|operand| Extended::unpack(operand, FINE));
    // The exponent's digits from its units on. Under 1 it has none, and is whole only if it is zero.
    let (has_units, units) = (y.exponent.gt(0), shifted_left(&y.words, (y.exponent - 1).bitcast(U32), 2));
    let is_whole = ((units[0] << 1) | units[1]).eq(0).when(has_units, b.is_zero());
    let is_odd = is_whole & has_units & units[0].bitcast(I32).lt(0);
    let is_one = (a.rank().eq(UNIT) & !x.negative) | b.is_zero();
    let nan = ((a.is_nan() | b.is_nan()) & !is_one) | (a.is_below_zero() & !a.is_special() & !is_whole);
    exponential::exp(&logarithm::log(&x).times(&y)).signed(x.negative & is_odd).pack(nan)
}

/// `x` is normalised. Each of two steps of Newton's method, with a slope in f32, adds 21 bits to a root in f32.
pub fn cbrt<'a>(x: &Extended<'a>) -> Extended<'a> {
    let third = ((x.exponent.convert(F32) + 2.5) * (1.0 / 3.0)).floor().convert(I32);
    let cube = x.over(third * 3);
    let rough = real::power::cbrt(cube.roughly(), Precision::Full);
    let slope = (1.0 / 3.0) / (rough * rough);
    let root =
        [(21, 46), (40, WORKING + 2)].into_iter().fold(Fixed::of_float(rough, 1.001, 28), |root, (right, bits)| {
            let (root, error) = (root.within(1.001).carried(bits), 2.0_f64.powi(1 - right));
            let excess = cube.minus(&root.times(&root, bits).carried(bits).times(&root, bits)).within(3.0 * error);
            root.plus(&Fixed::of_float(excess.roughly() * slope, error, bits))
        });
    Extended::new(&root, 0.499, third, WORKING).signed(x.negative)
}
