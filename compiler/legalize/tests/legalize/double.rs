//! Measures each function of f64 against the host's, and holds it to its row in `docs/programs.md`.
//!
//! The host's are rounded too, so a difference is a whole number of ULP. With `WAFERC_DUMP` set to a folder, the arguments and
//! results are written there, for `fit/measure.py` to compare with exact values.

use std::f64::consts::FRAC_PI_2;
use std::fmt::Write;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use strum::IntoEnumIterator;
use waferc_ir::Element::{Bool, F64};
use waferc_ir::ScalarOp::{self, *};
use waferc_oracle::scalar::real_function;

use crate::accuracy::row;
use crate::routine::{Routine, samples};

const HEADING: &str = "f64";
const EDGES: [f64; 22] = [
    0.0,
    5e-324,
    f64::MIN_POSITIVE,
    1e-200,
    1e-17,
    0.25,
    0.5,
    1.0_f64.next_down(),
    1.0,
    1.0_f64.next_up(),
    2.0,
    3.0,
    27.2,
    709.78,
    710.4,
    745.1,
    9_007_199_254_740_991.0,
    // The f64 that comes nearest to a multiple of π/2.
    5.319_372_648_326_541e255,
    1e308,
    f64::MAX,
    f64::INFINITY,
    f64::NAN,
];

fn argument(rng: &mut ChaCha8Rng) -> f64 {
    let magnitude = match rng.random_range(0..9) {
        0 => f64::from_bits(rng.random()),
        1 | 2 => rng.random_range(0.0..1.0),
        3 => rng.random_range(0.0..4.0),
        4 => rng.random_range(0.0..30.0),
        5 => rng.random_range(0.0..760.0),
        6 => 2.0_f64.powf(rng.random_range(-64.0..64.0)),
        7 => 1.0 + rng.random_range(-1.0..1.0) * 0.5_f64.powi(rng.random_range(1..53)),
        _ => FRAC_PI_2 * f64::from(rng.random_range(1..100_000)),
    };
    if rng.random() { magnitude } else { -magnitude }
}

fn arguments(op: ScalarOp, rng: &mut ChaCha8Rng) -> [f64; 2] {
    let (a, b) = (argument(rng), argument(rng));
    match op {
        Pow if rng.random_bool(0.6) => [a.abs(), rng.random_range(-746.0..710.0) / a.abs().ln()],
        Pow if rng.random() => [a, b.round()],
        _ => [a, b],
    }
}

/// How many floats lie from one to the other. A wrong NaN, or a wrong sign, is infinitely far.
fn distance(found: f64, expected: f64) -> f64 {
    match (found.is_nan(), expected.is_nan()) {
        (true, true) => 0.0,
        (false, false) if found.is_sign_negative() == expected.is_sign_negative() => {
            found.to_bits().abs_diff(expected.to_bits()) as f64
        }
        _ => f64::INFINITY,
    }
}

/// How far the host's own result may be from the true one, in whole ULP.
fn host_error(op: ScalarOp) -> f64 {
    match op {
        ErfInv => 8.0,
        Erfc => 4.0,
        Logistic | Sinh | Tanh | Asinh | Acosh | Atanh => 2.0,
        _ => 1.0,
    }
}

fn differs(op: ScalarOp) -> bool {
    let (mut routine, mut rng) = (Routine::new(op, F64, F64, false), ChaCha8Rng::seed_from_u64(1));
    let edges = Vec::from_iter(EDGES.iter().flat_map(|&edge| [edge, -edge]));
    let pairs = edges.iter().flat_map(|&a| edges.iter().map(move |&b| [a, b]));
    let (mut worst, mut dump) = ((0.0, [0.0; 3]), String::new());
    for [a, b] in pairs.chain((0..samples()).map(|_| arguments(op, &mut rng))) {
        let found = f64::from_bits(routine.call(a.to_bits(), b.to_bits()));
        // The oracle's power loses digits where the exponent is over 2^31.
        let expected = if op == Pow { a.powf(b) } else { real_function(op, a, b).expect("defined") };
        // An infinity or a zero that an argument's own implies must be kept, not just come near.
        let implied = [a, b][..op.arity()].iter().any(|x| x.is_infinite() || *x == 0.0);
        let is_dropped = implied && (expected.is_infinite() || expected == 0.0) && found != expected;
        let error = if is_dropped { f64::INFINITY } else { distance(found, expected) };
        if error > worst.0 {
            worst = (error, [a, b, found]);
        }
        writeln!(dump, "{a:e} {b:e} {found:e}").expect("a string takes any text");
    }
    if let Some(folder) = std::env::var_os("WAFERC_DUMP") {
        std::fs::write(std::path::Path::new(&folder).join(op.to_string()), dump).expect("the folder exists");
    }
    let operations = routine.body.operations() as f64;
    println!("{op}: {operations} operations, {} ULP from the host's at {:?}", worst.0, worst.1);
    worst.0 > host_error(op) || row(HEADING, op).first() != Some(&operations)
}

#[test]
fn functions_agree_with_the_hosts() {
    let ops = Vec::from_iter(ScalarOp::iter().filter(|op| (Pow..=ErfInv).contains(op)));
    assert_eq!(ops.into_par_iter().filter(|&op| differs(op)).collect::<Vec<_>>(), []);
}

#[test]
fn the_manual_has_the_lengths_of_arithmetic() {
    let ops = [Add, Mul, Div, Sqrt, Rem, Lt, Max, Floor];
    let length =
        |op: ScalarOp| Routine::new(op, F64, if op == Lt { Bool } else { F64 }, false).body.operations() as f64;
    assert_eq!(ops.map(|op| (op, row(HEADING, op).first().copied())), ops.map(|op| (op, Some(length(op)))));
}

#[test]
fn powers_that_an_f64_holds_are_exact() {
    let mut general = Routine::new(Pow, F64, F64, false);
    for (base, exponent) in (-12..=12).flat_map(|base| (0..=14).map(move |exponent| (base, exponent))) {
        let [x, y] = [base, exponent].map(|number| f64::from(number).to_bits());
        let mut constant = Routine::with_constants(Pow, F64, F64, false, [None, Some(y)]);
        let exact = (i64::from(base).pow(exponent as u32) as f64).to_bits();
        assert_eq!([general.call(x, y), constant.call(x, y)], [exact; 2], "{base} to the {exponent}");
    }
}
