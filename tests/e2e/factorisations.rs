//! Factorisations and solvers keep their accuracy at every scale of f32.
//!
//! The program is given a batch that holds one matrix times several powers of two. Every result must then be that of the
//! unscaled matrix, times the power that its units call for.

use waferc::{Array, Arrays, Element};

use crate::support::Folder;

/// The first leaves the matrix unscaled.
const EXPONENTS: [i32; 6] = [0, -120, -80, -64, 66, 122];
/// Symmetric and positive definite.
const REAL: [f32; 9] = [4.0, 1.0, 2.0, 1.0, 3.0, -0.5, 2.0, -0.5, 5.0];
/// With `REAL`, it makes a Hermitian matrix.
const IMAGINARY: [f32; 9] = [0.0, 0.5, -1.0, -0.5, 0.0, 0.25, 1.0, -0.25, 0.0];

/// `!M` is a batch of matrices, `!V` of vectors, `!P` of pivots, and `!I` of integers. `%p` stands for LAPACK's prefix.
const COMMON: &str = "
  %row = stablehlo.slice %a [0:6, 0:1, 0:3] : (!M) -> tensor<6x1x3x!E>
  %v = stablehlo.reshape %row : (tensor<6x1x3x!E>) -> !V
  %qr:2 = stablehlo.custom_call @lapack_%pgeqrf_ffi(%a) : (!M) -> (!M, !V)
  %lu:3 = stablehlo.custom_call @lapack_%pgetrf_ffi(%a) : (!M) -> (!M, !P, !I)
  %cholesky = stablehlo.cholesky %a, lower = true : !M
  %solved = stablehlo.custom_call @lapack_%ptrsm_ffi(%a, %a) {mhlo.backend_config =
      {diag = 78 : ui8, side = 76 : ui8, trans_x = 78 : ui8, uplo = 76 : ui8}} : (!M, !M) -> !M
  %banded:5 = stablehlo.custom_call @lapack_%pgtsv_ffi(%v, %v, %v, %a) : (!V, !V, !V, !M) -> (!V, !V, !V, !M, !I)";
const REAL_ONLY: &str = "
  %svd:5 = stablehlo.custom_call @lapack_sgesdd_ffi(%a) {mhlo.backend_config = {mode = 83 : ui8}} : (!M) -> (!M, !V, !M, !M, !I)
  %eigh:3 = stablehlo.custom_call @lapack_ssyevd_ffi(%a) {mhlo.backend_config = {uplo = 76 : ui8}} : (!M) -> (!M, !V, !I)";

/// Each result's name and type, and its power of the scale on and above the diagonal, and below it. The last five are real.
const RESULTS: [(&str, &str, [f64; 2]); 11] = [
    ("%qr#0", "!M", [1.0, 0.0]),
    ("%qr#1", "!V", [0.0; 2]),
    ("%lu#0", "!M", [1.0, 0.0]),
    ("%cholesky", "!M", [0.5; 2]),
    ("%solved", "!M", [0.0; 2]),
    ("%banded#3", "!M", [0.0; 2]),
    ("%svd#1", "!V", [1.0; 2]),
    ("%svd#2", "!M", [0.0; 2]),
    ("%svd#3", "!M", [0.0; 2]),
    ("%eigh#0", "!M", [0.0; 2]),
    ("%eigh#1", "!V", [1.0; 2]),
];

fn program(is_complex: bool, results: &[(&str, &str, [f64; 2])]) -> String {
    let (names, types): (Vec<_>, Vec<_>) = results.iter().map(|result| (result.0, result.1)).unzip();
    let (names, types, more) = (names.join(", "), types.join(", "), if is_complex { "" } else { REAL_ONLY });
    let (prefix, element) = if is_complex { ("c", "complex<f32>") } else { ("s", "f32") };
    let text = format!("func.func @main(%a: !M) -> ({types}) {{{COMMON}{more}\n  return {names} : {types}\n}}\n");
    let words = [
        ("!M", "tensor<6x3x3x!E>"),
        ("!V", "tensor<6x3x!E>"),
        ("!P", "tensor<6x3xi32>"),
        ("!I", "tensor<6xi32>"),
        ("!E", element),
        ("%p", prefix),
    ];
    words.into_iter().fold(text, |text, (word, meaning)| text.replace(word, meaning))
}

fn holds_at_every_scale(is_complex: bool, target: &str) {
    let (element, parts, results) =
        if is_complex { (Element::C64, 2, &RESULTS[..6]) } else { (Element::F32, 1, &RESULTS[..]) };
    let matrix = Vec::from_iter(REAL.into_iter().zip(IMAGINARY).flat_map(|(re, im)| [re, im].into_iter().take(parts)));
    let scaled = EXPONENTS.iter().flat_map(|&exponent| matrix.iter().map(move |x| x * 2_f32.powi(exponent)));
    let (folder, mut inputs) = (Folder::new(), Arrays::default());
    inputs.insert("arg0", Array::new(element, &[6, 3, 3], scaled.flat_map(f32::to_le_bytes).collect()).unwrap());
    inputs.save(folder.path("in.npz")).unwrap();
    folder.write("m.mlir", program(is_complex, results));
    folder.succeed(&format!("run m.mlir {target} --inputs in.npz --outputs out.npz"));

    let outputs = Arrays::open(folder.path("out.npz")).unwrap();
    for (at, (name, _, powers)) in results.iter().enumerate() {
        let (words, _) = outputs.get(&format!("out{at}")).unwrap().bytes().as_chunks();
        let values = Vec::from_iter(words.iter().map(|&word| f64::from(f32::from_le_bytes(word))));
        assert!(values[..values.len() / 6].iter().any(|&value| value != 0.0), "{name}");
        for (found, exponent) in values.chunks(values.len() / 6).zip(EXPONENTS) {
            for (at, (found, unscaled)) in found.iter().zip(&values).enumerate() {
                let (row, column) = (at / parts / 3, at / parts % 3);
                let found = found / (f64::from(exponent) * powers[usize::from(row > column)]).exp2();
                assert!((found - unscaled).abs() < 1e-4, "{name} at 2^{exponent}: {found}, not {unscaled}, {target}");
            }
        }
    }
}

#[test]
fn real_matrices_may_have_any_scale() {
    holds_at_every_scale(false, "--region 3x2");
    holds_at_every_scale(false, "--target cuda --emulate");
}

#[test]
fn complex_matrices_may_have_any_scale() {
    holds_at_every_scale(true, "--region 3x2");
}
