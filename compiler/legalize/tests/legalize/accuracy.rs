//! Measures each routine that rounds, and holds it to its row in `docs/programs.md`.
//!
//! With `--nocapture` it prints what it measures. `WAFERC_SAMPLES` sets how many arguments each routine is tried on.

use std::f64::consts::{FRAC_PI_2, TAU};

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use strum::IntoEnumIterator;
use waferc_ir::Element::{self, BF16, C64, F16, F32};
use waferc_ir::ScalarOp::{self, *};
use waferc_oracle::number::{complex, float, round, spacing, ulps};
use waferc_oracle::scalar::{complex_function, real_function};

use crate::routine::{Routine, samples};

const MANUAL: &str = include_str!("../../../../docs/programs.md");
const EDGES: [f64; 14] =
    [0.0, 1.5e-45, 1e-39, 1e-20, 0.5, 1.0, 2.0, 3.0, 4.0, 88.72, 1e20, f32::MAX as f64, f64::INFINITY, f64::NAN];
/// The f32 that come nearest to multiples of π/2, where reduction cancels most.
const HARD_ANGLES: [f64; 3] = [252.898_208_618_164_06, 21_999_384_576.0, 7.729_178_919_452_605e28];

/// The numbers in the operation's row of the table under this heading.
pub fn row(heading: &str, op: ScalarOp) -> Vec<f64> {
    let section =
        MANUAL.split("\n### ").find(|section| section.starts_with(heading)).expect("the manual has the section");
    let row = section.lines().find(|line| line.starts_with(&format!("| `{op}`"))).unwrap_or_default();
    row.split('|').filter_map(|cell| cell.trim().replace(',', "").parse().ok()).collect()
}

/// The worst error, with its arguments.
#[derive(Clone, Copy, Default)]
struct Worst(f64, [f64; 2]);

impl Worst {
    fn of(errors: impl Iterator<Item = Self>) -> Self {
        errors.fold(Self::default(), |worst, next| if next.0 > worst.0 || next.0.is_nan() { next } else { worst })
    }
}

/// Prints a row as measured, and says whether the manual's has the same operation counts and no lower bounds.
fn agrees(heading: &str, op: ScalarOp, measured: &[(Option<usize>, Worst)]) -> bool {
    let mut stated = row(heading, op).into_iter();
    let (mut line, mut agrees) = (format!("{heading}: {op}"), true);
    for &(operations, Worst(error, [a, b])) in measured {
        if let Some(count) = operations {
            line += &format!(" | {count}");
            agrees &= stated.next() == Some(count as f64);
        }
        line += &format!(" | {error:.2} at {:e}, {:e}", a as f32, b as f32);
        agrees &= stated.next().is_some_and(|bound| error <= bound);
    }
    println!("{line}{}", if agrees { "" } else { "  <- differs from the manual" });
    agrees
}

fn argument(rng: &mut ChaCha8Rng) -> f64 {
    let magnitude = match rng.random_range(0..8) {
        0 | 1 => f32::from_bits(rng.random()).into(),
        2 => rng.random_range(0.0..1.0),
        3 => rng.random_range(0.0..10.0),
        4 => rng.random_range(0.0..110.0),
        5 => 2.0_f64.powf(rng.random_range(-26.0..34.0)),
        6 => f64::from(rng.random_range(1..9)) + rng.random_range(-1.0..1.0) * 0.5_f64.powi(rng.random_range(1..24)),
        _ => FRAC_PI_2 * f64::from(rng.random_range(1..100_000)),
    };
    if rng.random() { magnitude } else { -magnitude }
}

fn arguments(op: ScalarOp, rng: &mut ChaCha8Rng) -> [f64; 2] {
    let (a, b) = (argument(rng), argument(rng));
    let moderate = rng.random_range(-10.0..30.0);
    match op {
        Pow if rng.random_bool(0.6) => [a.abs(), rng.random_range(-104.0..89.0) / f64::from(a.abs() as f32).ln()],
        Pow if rng.random() => [a, b.round()],
        Zeta if moderate > 0.0 => [rng.random_range(1.0..12.0), moderate],
        Zeta => [rng.random_range(2..12).into(), moderate],
        Polygamma => [rng.random_range(1..11).into(), moderate],
        _ => [a, b],
    }
}

/// Where a routine subtracts nearly equal terms, its error is counted in the last place of this, if that is larger.
fn least_scale(op: ScalarOp, [a, b]: [f64; 2], fast_math: bool) -> f64 {
    match op {
        Lgamma if a < 0.0 => 8.0,
        Digamma if a < 0.0 => (1.0 - a).ln().max(1.0),
        Zeta | Polygamma if b < 0.0 => real_function(op, a, b - b.floor()).expect("defined").abs(),
        Sin | Cos if fast_math => a.abs() * 2.0_f64.powi(-24),
        _ => 0.0,
    }
}

fn measure(op: ScalarOp, element: Element, fast_math: bool) -> (usize, Worst) {
    let (mut routine, mut rng) = (Routine::new(op, element, element, fast_math), ChaCha8Rng::seed_from_u64(1));
    let operations = routine.body.operations();
    let edges: Vec<_> = EDGES.iter().chain(&HARD_ANGLES).flat_map(|&edge| [edge, -edge]).collect();
    let pairs = edges.iter().flat_map(|&a| edges.iter().map(move |&b| [a, b]));
    let pairs = pairs
        .filter(|pair| !matches!(op, Zeta | Polygamma) || pair.iter().all(|x| x.abs() <= 4.0 && x.abs() != 1.5e-45));
    let every = element != F32 && op.arity() == 1;
    let all = (0..if every { 1 << 16 } else { 0 }).map(|bits| [float(bits, element), 0.0]);
    let random = (0..if every { 0 } else { samples() }).map(|_| arguments(op, &mut rng));
    let error = |pair: [f64; 2]| {
        let bits = pair.map(|value| round(value, element));
        let pair @ [a, b] = bits.map(|bits| float(bits, element));
        let (found, exact) = (routine.call(bits[0], bits[1]), real_function(op, a, b).expect("defined"));
        let (error, scale) = (ulps(found, exact, element), least_scale(op, pair, fast_math));
        let forgiven = exact.is_finite() && scale.is_finite() && scale > exact.abs();
        let error = if forgiven { error * spacing(exact, element) / spacing(scale, element) } else { error };
        // An infinity or a zero that an argument's own implies must be kept, not just come near.
        let implied = [a, b][..op.arity()].iter().any(|x| x.is_infinite() || *x == 0.0);
        let dropped = implied && (exact.is_infinite() || exact == 0.0) && error > 0.0;
        let beyond = op == Tan && fast_math && a.abs() > 1000.0 && a.is_finite();
        Worst(
            if dropped {
                f64::INFINITY
            } else if beyond {
                0.0
            } else {
                error
            },
            pair,
        )
    };
    (operations, Worst::of(pairs.chain(all).chain(random).map(error)))
}

#[test]
fn real_routines_keep_their_bounds() {
    let ops: Vec<_> = ScalarOp::iter().filter(|op| (Pow..=BesselI1e).contains(op)).collect();
    let differs = |&op: &ScalarOp| {
        let [full, fast] = [false, true].map(|fast_math| measure(op, F32, fast_math));
        let narrow = Worst::of([F16, BF16].into_iter().map(|element| measure(op, element, false).1));
        !agrees("Real", op, &[(Some(full.0), full.1), (Some(fast.0), fast.1), (None, narrow)])
    };
    assert_eq!(ops.into_par_iter().filter(differs).collect::<Vec<_>>(), []);
}

#[test]
fn constant_exponents_keep_the_bound_of_pow() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for exponent in [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, -1.0, -2.0, 0.5, -0.5, 0.75, f64::INFINITY, f64::NAN] {
        let mut routine = Routine::with_constants(Pow, F32, F32, false, [None, Some(round(exponent, F32))]);
        for base in EDGES.iter().flat_map(|&edge| [edge, -edge]).chain((0..2000).map(|_| argument(&mut rng))) {
            let bits = round(base, F32);
            let error = ulps(routine.call(bits, 0), real_function(Pow, float(bits, F32), exponent).unwrap(), F32);
            assert!(error <= row("Real", Pow)[1], "{base} to the {exponent} is off by {error}");
        }
    }
}

fn measure_complex(op: ScalarOp) -> (Option<usize>, Worst) {
    let to = if op == Abs { F32 } else { C64 };
    let (mut routine, mut rng) = (Routine::new(op, C64, to, false), ChaCha8Rng::seed_from_u64(1));
    // The algebraic operations must not overflow on the way; for the others the oracle itself limits the range.
    let (least, most) = match op {
        Abs | Sign | Sqrt | Rsqrt | Log => (-126.0, 127.0),
        Mul | Div => (-60.0, 60.0),
        Pow | Atan2 | Logistic => (-4.0, 1.0),
        _ => (-12.0, 6.0),
    };
    let mut number = || {
        let (length, angle) = (2.0_f64.powf(rng.random_range(least..most)), rng.random_range(0.0..TAU));
        round(length * angle.cos(), F32) | round(length * angle.sin(), F32) << 32
    };
    let operations = routine.body.operations();
    let error = |_| {
        let (a, b) = (number(), number());
        let exact =
            if op == Abs { complex(a).norm().into() } else { complex_function(op, complex(a), complex(b)).unwrap() };
        let scale = if matches!(op, Log | Atan2) { exact.norm().max(1.0) } else { exact.norm() };
        Worst((complex(routine.call(a, b)) - exact).norm() / spacing(scale, F32), [complex(a).re, complex(a).im])
    };
    (Some(operations), Worst::of((0..samples() / 4).map(error)))
}

#[test]
fn complex_routines_keep_their_bounds() {
    let ops: Vec<_> = [Mul, Div, Abs, Sign, Sqrt]
        .into_iter()
        .chain(ScalarOp::iter().filter(|op| (Pow..=Atanh).contains(op)))
        .collect();
    assert_eq!(
        ops.into_par_iter().filter(|&op| !agrees("Complex", op, &[measure_complex(op)])).collect::<Vec<_>>(),
        []
    );
}

/// Values from annex G of the C standard, and the two sides of each branch cut.
#[test]
fn complex_routines_keep_infinities_and_branch_cuts() {
    use std::f64::consts::PI;
    let (inf, nan, cut) = (f64::INFINITY, f64::NAN, 2.0_f64.acosh());
    let cases = [
        (Sqrt, [-4.0, 0.0], [0.0, 2.0]),
        (Sqrt, [-4.0, -0.0], [0.0, -2.0]),
        (Sqrt, [0.0, -0.0], [0.0, -0.0]),
        (Sqrt, [nan, inf], [inf, inf]),
        (Sqrt, [-inf, 1.0], [0.0, inf]),
        (Log, [-1.0, -0.0], [0.0, -PI]),
        (Log, [0.0, 0.0], [-inf, 0.0]),
        (Log, [inf, inf], [inf, PI / 4.0]),
        (Log1p, [-1.0, 0.0], [-inf, 0.0]),
        (Exp, [inf, 0.0], [inf, 0.0]),
        (Exp, [-inf, 1.0], [0.0, 0.0]),
        (Exp, [89.0, 0.8], [89.0_f64.exp() * 0.8_f64.cos(), 89.0_f64.exp() * 0.8_f64.sin()]),
        (Sinh, [inf, 0.0], [inf, 0.0]),
        (Cosh, [inf, 0.0], [inf, 0.0]),
        (Tanh, [1e30, 0.0], [1.0, 0.0]),
        (Asin, [2.0, 0.0], [FRAC_PI_2, cut]),
        (Asin, [2.0, -0.0], [FRAC_PI_2, -cut]),
        (Acos, [-2.0, 0.0], [PI, -cut]),
        (Acosh, [-2.0, -0.0], [cut, -PI]),
        (Asinh, [1e30, 0.0], [2e30_f64.ln(), 0.0]),
        (Atanh, [1.0, 0.0], [inf, 0.0]),
        (Atanh, [2.0, -0.0], [0.5_f64.atanh(), -FRAC_PI_2]),
        (Atanh, [1e30, 0.0], [1e-30, FRAC_PI_2]),
    ];
    for (op, [re, im], expected) in cases {
        let found = Routine::new(op, C64, C64, false).call(round(re, F32) | round(im, F32) << 32, 0);
        let errors = [ulps(found & 0xffff_ffff, expected[0], F32), ulps(found >> 32, expected[1], F32)];
        assert!(errors.iter().all(|&error| error <= 4.0), "{op}({re}, {im}) is {}, not {expected:?}", complex(found));
    }
}
