//! Operations with one right result give it, on every type: at the edges, at random, and with constant operands.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use strum::IntoEnumIterator;
use waferc_ir::Array;
use waferc_ir::Element::{self, *};
use waferc_ir::ScalarOp::{self, *};
use waferc_oracle::difference;
use waferc_oracle::number::{round, width, wrap};
use waferc_oracle::scalar::apply;

use crate::routine::{Routine, samples};

fn edges(element: Element) -> Vec<u64> {
    let mut edges: Vec<_> = match element {
        C64 => {
            let parts = [0.0, -0.0, 1.0, -2.5, f64::INFINITY, f64::NAN].map(|part| round(part, F32));
            parts.iter().flat_map(|re| parts.map(|im| re | im << 32)).collect()
        }
        F64 => {
            let powers =
                [-1074, -1023, -1022, -537, -150, -149, -126, -53, -25, -1, 0, 1, 7, 15, 31, 32, 52, 53, 63, 64];
            let powers = powers.into_iter().chain([128, 512, 1023]).map(|power| 2.0_f64.powf(power.into()));
            let values = powers.chain([0.0, 1.5, 2.5, 3.0, 0.1, 65_520.0, f64::INFINITY]);
            let near = |value: f64| [value, -value, value.next_down(), -value.next_up()].map(f64::to_bits);
            values.flat_map(near).chain([f64::NAN.to_bits(), u64::MAX, 0x7ff0_0000_0000_0001]).collect()
        }
        _ if element.is_float() => {
            let powers = [-150, -149, -126, -25, -1, 0, 1, 23, 31, 32, 63, 64, 128].map(|power| 2.0_f64.powi(power));
            let values = [&powers[..], &[0.0, 1.5, 2.5, 3.0, f32::MAX.into(), f64::INFINITY]].concat();
            let near = |value: f64| [round(value, element), round(-value, element), round(value, element).max(1) - 1];
            values.into_iter().flat_map(near).chain([round(f64::NAN, element)]).collect()
        }
        _ => {
            let powers = [0, 1, 2, 3, 5, 6, 7, 15, 24, 31, 32, 63].map(|power| 1_i128 << power);
            powers.iter().flat_map(|&power| [power - 1, power, power + 1, -power]).map(|v| wrap(v, element)).collect()
        }
    };
    edges.sort_unstable();
    edges.dedup();
    edges
}

/// Of any length, and often with a run of equal bits at the low end, as ties have.
fn random(rng: &mut ChaCha8Rng, element: Element) -> u64 {
    let width = width(element);
    let mut bits = rng.random::<u64>() >> (64 - width);
    if element == F64 {
        // Exponents that are close make sums cancel; those at the ends make results subnormal or infinite.
        let fields = [1021..1025, 1021..1025, 990..1090, 860..1160, 0..2048, 0..3, 0..60, 2040..2047];
        let fields = fields[rng.random_range(0..fields.len())].clone();
        bits = bits & 0x800f_ffff_ffff_ffff | rng.random_range(fields) << 52;
        if rng.random_bool(0.2) {
            bits &= !(0xf_ffff_ffff_ffff >> rng.random_range(0..52) ^ 0xf_ffff_ffff_ffff);
        }
    } else if element.is_integer() {
        bits >>= rng.random_range(0..width);
    }
    if rng.random_bool(0.3) {
        bits &= u64::MAX << rng.random_range(0..width);
    }
    if rng.random_bool(0.2) { wrap(i128::from(!bits), element) } else { bits }
}

fn hold(op: ScalarOp, from: Element, to: Element) {
    let check = |routine: &mut Routine, a: u64, b: u64| {
        let (found, expected) = (routine.call(a, b), apply(op, [a, b, 0], from, to).expect("defined"));
        let array = |bits| [Array::from_bits(to, Vec::new(), [bits])];
        let agree = found == expected || difference(&array(found), &array(expected), &[false]).is_none();
        assert!(agree, "{op} of {from} {a:#x}, {b:#x} gives {to} {found:#x}, not {expected:#x}");
    };
    let (edges, mut rng) = (edges(from), ChaCha8Rng::seed_from_u64(1));
    let mut general = Routine::new(op, from, to, false);
    for _ in 0..samples() {
        check(&mut general, random(&mut rng, from), random(&mut rng, from));
    }
    for &edge in &edges {
        let [mut left, mut right] =
            [[Some(edge), None], [None, Some(edge)]].map(|known| Routine::with_constants(op, from, to, false, known));
        let both = edges[rng.random_range(0..edges.len())];
        check(&mut Routine::with_constants(op, from, to, false, [Some(edge), Some(both)]), edge, both);
        for other in edges.iter().copied().chain((0..40).map(|_| random(&mut rng, from))) {
            check(&mut general, edge, other);
            check(&mut left, edge, other);
            check(&mut right, other, edge);
        }
    }
}

fn hold_all(ops: &[ScalarOp], elements: &[Element]) {
    let result = |op: ScalarOp, element| if op.is_comparison() { Bool } else { element };
    ops.par_iter().for_each(|&op| elements.iter().for_each(|&element| hold(op, element, result(op, element))));
}

#[test]
fn integers_wrap_and_survive_zero_divisors_and_wide_shifts() {
    let integers = [I8, I16, I32, I64, U8, U16, U32, U64];
    hold_all(&[Add, Sub, Mul, Div, Rem, Pow, Min, Max, Abs, Neg, Sign, Eq, Ne, Lt, Le], &integers);
    hold_all(&[And, Or, Xor, Not, ShiftLeft, ShiftRightLogical, ShiftRightArithmetic, Popcount, Clz], &integers);
}

#[test]
fn booleans_are_ordered_and_add_as_or() {
    hold_all(&[Add, Mul, Min, Max, And, Or, Xor, Not, Eq, Ne, Lt, Le], &[Bool]);
}

#[test]
fn floats_keep_nan_signed_zero_and_subnormals() {
    hold_all(&[Add, Sub, Mul, Div, Sqrt, Min, Max, Abs, Neg, Floor, Ceil, Eq, Ne, Lt, Le], &[F16, BF16, F32]);
    hold_all(&[Rem, Sign, RoundEven, RoundAway, NextAfter], &[F16, BF16, F32]);
}

#[test]
fn f64_is_rounded_as_the_host_rounds_it() {
    hold_all(&[Add, Sub, Mul, Div, Sqrt, Min, Max, Abs, Neg, Floor, Ceil, Eq, Ne, Lt, Le], &[F64]);
    hold_all(&[Rem, Sign, RoundEven, RoundAway, NextAfter], &[F64]);
}

#[test]
fn complex_numbers_add_and_compare_by_parts() {
    hold_all(&[Add, Sub, Neg, Min, Max, Eq, Ne, Lt, Le], &[C64]);
    [(Real, C64, F32), (Imag, C64, F32), (Complex, F32, C64)].into_iter().for_each(|(op, from, to)| hold(op, from, to));
}

#[test]
fn conversions_round_once_and_saturate() {
    let elements: Vec<_> = Element::iter().collect();
    elements.par_iter().for_each(|&from| elements.iter().for_each(|&to| hold(Convert, from, to)));
    let bitcasts = [(I64, C64), (C64, U64), (I64, U64), (F64, I64), (U64, F64)];
    bitcasts.into_iter().for_each(|(from, to)| hold(Bitcast, from, to));
}
