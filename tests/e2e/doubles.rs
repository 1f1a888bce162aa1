//! Programs in f64 keep its digits, on a wafer and on GPUs. What cannot is refused by name.

use std::fmt::Write;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use waferc::{Array, Arrays, Element};

use crate::support::Folder;

const SIDE: usize = 24;
const TARGETS: [&str; 2] = ["--region 4x3", "--target cuda --emulate"];

/// Seeded numbers from 1/2 to 2, with all their digits.
fn matrix(seed: u64) -> Vec<f64> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    (0..SIDE * SIDE).map(|_| rng.random_range(0.5..2.0)).collect()
}

/// A folder with a program of two matrices, `%a` and `%b`, and its inputs. `!M` is their type, and `!S` a scalar's.
fn prepared(body: &str, results: &[(&str, &str)]) -> Folder {
    let (names, types): (Vec<_>, Vec<_>) = results.iter().copied().unzip();
    let (names, types) = (names.join(", "), types.join(", "));
    let text = format!("func.func @main(%a: !M, %b: !M) -> ({types}) {{{body}\n  return {names} : {types}\n}}\n");
    let (folder, mut inputs) = (Folder::new(), Arrays::default());
    folder.write("m.mlir", text.replace("!M", &format!("tensor<{SIDE}x{SIDE}xf64>")).replace("!S", "tensor<f64>"));
    for at in 0..2 {
        let bytes = matrix(at).into_iter().flat_map(f64::to_le_bytes).collect();
        inputs.insert(format!("arg{at}"), Array::new(Element::F64, &[SIDE, SIDE], bytes).unwrap());
    }
    inputs.save(folder.path("in.npz")).unwrap();
    folder
}

/// The largest relative error of each result.
fn errors(folder: &Folder, options: &str, expected: &[Vec<f64>]) -> Vec<f64> {
    folder.succeed(&format!("run m.mlir {options} --inputs in.npz --outputs out.npz"));
    let outputs = Arrays::open(folder.path("out.npz")).unwrap();
    let error = |(at, expected): (usize, &Vec<f64>)| {
        let (found, _) = outputs.get(&format!("out{at}")).unwrap().bytes().as_chunks();
        assert_eq!(found.len(), expected.len());
        let each =
            found.iter().zip(expected).map(|(&found, expected)| (f64::from_le_bytes(found) / expected - 1.0).abs());
        each.max_by(f64::total_cmp).unwrap()
    };
    expected.iter().enumerate().map(error).collect()
}

fn each(formula: impl Fn(f64, f64) -> f64) -> Vec<f64> {
    matrix(0).into_iter().zip(matrix(1)).map(|(a, b)| formula(a, b)).collect()
}

#[test]
fn arithmetic_gives_the_hosts_bits_unless_it_is_demoted() {
    let body = "
  %tenth = stablehlo.constant dense<0.1> : !M
  %0 = stablehlo.multiply %a, %tenth : !M
  %1 = stablehlo.add %0, %b : !M
  %2 = stablehlo.divide %1, %a : !M
  %3 = stablehlo.sqrt %2 : !M";
    let (folder, expected) = (prepared(body, &[("%3", "!M")]), [each(|a, b| ((a * 0.1 + b) / a).sqrt())]);
    for target in TARGETS {
        assert_eq!(errors(&folder, target, &expected), [0.0], "{target}");
    }
    let demoted = errors(&folder, "--region 4x3 --demote-f64", &expected)[0];
    assert!((1e-9..1e-6).contains(&demoted), "{demoted}");
}

#[test]
fn functions_sums_products_and_sorts_keep_their_digits() {
    let body = "
  %zero = stablehlo.constant dense<0.0> : !S
  %sine = stablehlo.sine %a : !M
  %power = stablehlo.power %a, %b : !M
  %sum = stablehlo.reduce(%a init: %zero) applies stablehlo.add across dimensions = [0, 1] : (!M, !S) -> !S
  %most = stablehlo.reduce(%b init: %zero) applies stablehlo.maximum across dimensions = [0, 1] : (!M, !S) -> !S
  %product = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (!M, !M) -> !M
  %sorted = \"stablehlo.sort\"(%a) <{dimension = 1 : i64}> ({
  ^bb0(%x: !S, %y: !S):
    %less = stablehlo.compare LT, %x, %y, TOTALORDER : (!S, !S) -> tensor<i1>
    stablehlo.return %less : tensor<i1>
  }) : (!M) -> !M";
    let results =
        [("%sine", "!M"), ("%power", "!M"), ("%sum", "!S"), ("%most", "!S"), ("%product", "!M"), ("%sorted", "!M")];
    let (a, b, mut sorted) = (matrix(0), matrix(1), matrix(0));
    sorted.chunks_mut(SIDE).for_each(|row| row.sort_by(f64::total_cmp));
    let dot = |at: usize| (0..SIDE).map(|k| a[at / SIDE * SIDE + k] * b[k * SIDE + at % SIDE]).sum();
    let (sum, most) = (vec![a.iter().sum()], vec![b.iter().copied().fold(0.0, f64::max)]);
    let expected = [each(|a, _| a.sin()), each(f64::powf), sum, most, (0..SIDE * SIDE).map(dot).collect(), sorted];
    let folder = prepared(body, &results);
    for target in TARGETS {
        let errors = errors(&folder, target, &expected);
        assert!(errors.iter().all(|&error| error < 1e-14), "{errors:?} with {target}");
    }
}

#[test]
fn a_factor_and_its_substitution_keep_their_digits() {
    let body = r#"
  %g = stablehlo.dot_general %a, %a, contracting_dims = [1] x [1] : (!M, !M) -> !M
  %l = stablehlo.cholesky %g, lower = true : !M
  %again = stablehlo.dot_general %l, %l, contracting_dims = [1] x [1] : (!M, !M) -> !M
  %sides = stablehlo.dot_general %l, %b, contracting_dims = [1] x [0] : (!M, !M) -> !M
  %x = "stablehlo.triangular_solve"(%l, %sides) <{left_side = true, lower = true, unit_diagonal = false,
    transpose_a = #stablehlo<transpose NO_TRANSPOSE>}> : (!M, !M) -> !M"#;
    let (a, folder) = (matrix(0), prepared(body, &[("%again", "!M"), ("%x", "!M")]));
    let dot = |at: usize| (0..SIDE).map(|k| a[at / SIDE * SIDE + k] * a[at % SIDE * SIDE + k]).sum();
    for target in TARGETS {
        let errors = errors(&folder, target, &[(0..SIDE * SIDE).map(dot).collect(), matrix(1)]);
        assert!(errors[0] < 1e-14 && errors[1] < 1e-11, "{errors:?} with {target}");
    }
}

#[test]
fn gpus_multiply_by_cublas_and_reduce_by_nccl() {
    let text = r#"module { sdy.mesh @mesh = <["d"=2]>
    func.func @main(%x: tensor<64x128xf64> {sdy.sharding = #sdy.sharding<@mesh, [{}, {"d"}]>},
                    %w: tensor<128x64xf64> {sdy.sharding = #sdy.sharding<@mesh, [{"d"}, {}]>}) -> (tensor<64x64xf64>, tensor<64xf64>) {
      %0 = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0] : (tensor<64x128xf64>, tensor<128x64xf64>) -> tensor<64x64xf64>
      %least = stablehlo.constant dense<0xFFF0000000000000> : tensor<f64>
      %1 = stablehlo.reduce(%x init: %least) applies stablehlo.maximum across dimensions = [1] : (tensor<64x128xf64>, tensor<f64>) -> tensor<64xf64>
      return %0, %1 : tensor<64x64xf64>, tensor<64xf64>
    } }"#;
    let (folder, mut inputs, mut rng) = (Folder::new(), Arrays::default(), ChaCha8Rng::seed_from_u64(4));
    let [x, w] = [(); 2].map(|()| Vec::from_iter((0..64 * 128).map(|_| rng.random_range(-2.0..-0.5_f64))));
    for (name, shape, values) in [("arg0", [64, 128], &x), ("arg1", [128, 64], &w)] {
        inputs.insert(
            name,
            Array::new(Element::F64, &shape, values.iter().flat_map(|it| it.to_le_bytes()).collect()).unwrap(),
        );
    }
    inputs.save(folder.path("in.npz")).unwrap();
    folder.write("m.mlir", text);
    let summary = folder.json("compile m.mlir --target cuda -o project");
    assert_eq!([&summary["cublas_calls"], &summary["collectives"]], [1, 2]);
    let dot = |at: usize| (0..128).map(|k| x[at / 64 * 128 + k] * w[k * 64 + at % 64]).sum();
    let most = x.chunks(128).map(|row| row.iter().copied().fold(f64::MIN, f64::max)).collect();
    let errors = errors(&folder, TARGETS[1], &[(0..64 * 64).map(dot).collect(), most]);
    assert!(errors[0] < 1e-14 && errors[1] == 0.0, "{errors:?}");
}

#[test]
fn a_long_formula_fits_because_its_steps_share_routines() {
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    let steps = Vec::from_iter((0..200).map(|_| (rng.random_range(0..3), rng.random_range(0..2))));
    let mut body = "\n  %0 = stablehlo.add %a, %b : !M".to_string();
    for (at, &(op, operand)) in steps.iter().enumerate() {
        let (op, operand) = (["add", "multiply", "divide"][op], ["%a", "%b"][operand]);
        write!(body, "\n  %{} = stablehlo.{op} %{at}, {operand} : !M", at + 1).unwrap();
    }
    let step = |x: f64, op: usize, y: f64| [x + y, x * y, x / y][op];
    let expected = [each(|a, b| steps.iter().fold(a + b, |x, &(op, operand)| step(x, op, [a, b][operand])))];
    assert_eq!(errors(&prepared(&body, &[("%200", "!M")]), "--region 8x8", &expected), [0.0]);
}

#[test]
fn a_long_polynomial_fits_because_its_coefficients_lie_in_memory() {
    let coefficients = &matrix(3)[..80];
    let mut body = "\n  %sum0 = stablehlo.add %a, %b : !M".to_string();
    for (at, coefficient) in coefficients.iter().enumerate() {
        write!(body, "\n  %c{at} = stablehlo.constant dense<{coefficient:?}> : !M").unwrap();
        write!(body, "\n  %p{at} = stablehlo.multiply %sum{at}, %a : !M").unwrap();
        write!(body, "\n  %sum{} = stablehlo.add %p{at}, %c{at} : !M", at + 1).unwrap();
    }
    let expected = [each(|a, b| coefficients.iter().fold(a + b, |sum, coefficient| sum * a + coefficient))];
    assert_eq!(errors(&prepared(&body, &[("%sum80", "!M")]), "--region 8x8", &expected), [0.0]);
}

#[test]
fn what_has_no_f64_is_refused_by_name_unless_it_is_demoted() {
    let complex = "%z = stablehlo.complex %a, %b : tensor<24x24xcomplex<f64>>
  %0 = stablehlo.abs %z : (tensor<24x24xcomplex<f64>>) -> !M";
    let cases = [("%0 = chlo.digamma %a : !M -> !M", "digamma"), (complex, "complex128")];
    for (body, name) in cases {
        let folder = prepared(&format!("\n  {body}"), &[("%0", "!M")]);
        for target in TARGETS {
            folder.refuse(&format!("run m.mlir {target}"), 1, &["m.mlir:2", name, "--demote-f64"]);
        }
        folder.succeed("run m.mlir --region 4x3 --demote-f64");
    }
}
