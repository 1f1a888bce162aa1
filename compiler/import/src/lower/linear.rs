//! Linear algebra: StableHLO's two operations, and the library calls that JAX exports in their place.

use waferc_ir::{Element, ScalarOp, Tensor, Value};

use super::elementwise::one_type;
use super::table::{COMPLEX, Entry, FLOAT, INEXACT, INTEGER, with};
use super::{Lowered, Lowering, Site};
use crate::Result;
use crate::emit::{Scalars, Triangle, bits_of};

pub const OPERATIONS: &[Entry] = &[
    with("stablehlo.cholesky", INEXACT, cholesky)
        .note("The other triangle is zero; all is NaN unless the matrix is positive definite"),
    with("stablehlo.triangular_solve", INEXACT, triangular_solve),
];

const SIGNS: &str = "By Jacobi's method, so vectors may differ from LAPACK's in sign";
const SOLUTION: &str = "Gives the solution and `info`; the diagonals come back unchanged";

/// LAPACK's routines for f64 and complex128 are listed as those for f32 and complex64.
pub const TARGETS: &[Entry] = &[
    with("ProductOfElementaryHouseholderReflectors", INEXACT, orgqr),
    with("Qr", INEXACT, geqrf),
    with("lapack_cgeqrf_ffi", COMPLEX, geqrf),
    with("lapack_cgetrf_ffi", COMPLEX, getrf),
    with("lapack_cgtsv_ffi", COMPLEX, gtsv).note(SOLUTION),
    with("lapack_cpotrf_ffi", COMPLEX, potrf).note("The other triangle is zero"),
    with("lapack_ctrsm_ffi", COMPLEX, trsm),
    with("lapack_cungqr_ffi", COMPLEX, orgqr),
    with("lapack_sgeqrf_ffi", FLOAT, geqrf),
    with("lapack_sgesdd_ffi", FLOAT, gesdd).note(SIGNS),
    with("lapack_sgesvd_ffi", FLOAT, gesdd).note(SIGNS),
    with("lapack_sgetrf_ffi", FLOAT, getrf),
    with("lapack_sgtsv_ffi", FLOAT, gtsv).note(SOLUTION),
    with("lapack_sorgqr_ffi", FLOAT, orgqr),
    with("lapack_spotrf_ffi", FLOAT, potrf).note("The other triangle is zero"),
    with("lapack_ssyevd_ffi", FLOAT, syevd).note(SIGNS),
    with("lapack_strsm_ffi", FLOAT, trsm),
];

/// What JAX calls when it lowers for CUDA.
pub const CUDA_TARGETS: &[Entry] = &[
    with("cu_lu_pivots_to_permutation", INTEGER, permutation),
    with("cusolver_geqrf_ffi", INEXACT, geqrf),
    with("cusolver_gesvd_ffi", FLOAT, |this, site| gesvd(this, site, false)).note(SIGNS),
    with("cusolver_gesvdj_ffi", FLOAT, |this, site| gesvd(this, site, true)).note(SIGNS),
    with("cusolver_gesvdp_ffi", FLOAT, |this, site| gesvd(this, site, true)).note(SIGNS),
    with("cusolver_getrf_ffi", INEXACT, getrf),
    with("cusolver_orgqr_ffi", INEXACT, orgqr),
    with("cusolver_potrf_ffi", INEXACT, potrf).note("The other triangle is zero"),
    with("cusolver_syevd_ffi", FLOAT, syevd).note(SIGNS),
    with("cusparse_gtsv2_ffi", INEXACT, gtsv2),
];

/// The batch, the height and the width of an operand.
fn matrix<'s>(site: &'s Site, operand: usize) -> Result<(&'s [usize], usize, usize)> {
    match site.common_shape(operand..operand + 1)? {
        [batch @ .., height, width] => Ok((batch, *height, *width)),
        _ => Err(site.malformed("needs a matrix")),
    }
}

fn square(site: &Site) -> Result<usize> {
    let (_, height, width) = matrix(site, 0)?;
    site.require(height == width, "needs a square matrix")?;
    Ok(height)
}

/// As [`solve_any`], for a solver that is written for f32 and complex64 alone.
fn solve<const N: usize>(
    this: &mut Lowering,
    site: &Site,
    solver: impl FnOnce(&mut Lowering, [Value; N]) -> Vec<Value>,
) -> Lowered {
    site.no_f64()?;
    solve_any(this, site, solver)
}

/// Solves in f32 at least. With an empty first result there is nothing to solve, and any `info` is 0.
fn solve_any<const N: usize>(
    this: &mut Lowering,
    site: &Site,
    solver: impl FnOnce(&mut Lowering, [Value; N]) -> Vec<Value>,
) -> Lowered {
    let operands = site.operands::<N>()?;
    one_type(site, 0)?;
    if this.emit.is_empty(operands[0]) {
        return Ok(site.results.iter().map(|result| this.emit.zeros(result)).collect());
    }
    let element = site.inputs[0].element;
    let working = if matches!(element, Element::C64 | Element::F64) { element } else { Element::F32 };
    let operands = operands.map(|operand| this.emit.convert(operand, working));
    let results = solver(this, operands);
    let narrowed =
        |result| if this.emit.element(result) == working { this.emit.convert(result, element) } else { result };
    Ok(results.into_iter().map(narrowed).collect())
}

/// One of LAPACK's options, which is one of these letters.
fn letter(site: &Site, name: &str, letters: &str) -> Result<char> {
    let options = site.within("mhlo.backend_config");
    let code = options.size(name, 0, None)?;
    letters.chars().find(|&letter| letter as usize == code).ok_or_else(|| options.invalid(name))
}

/// Whether a routine of LAPACK or of cuSOLVER reads the lower triangle.
fn is_lower(site: &Site) -> Result<bool> {
    let options = site.within("mhlo.backend_config");
    if options.attributes.contains_key("lower") {
        Ok(options.flag("lower"))
    } else {
        Ok(letter(site, "uplo", "LU")? == 'L')
    }
}

fn cholesky(this: &mut Lowering, site: &Site) -> Lowered {
    square(site)?;
    solve_any(this, site, |this, [matrix]| {
        let [factor, info] = this.emit.cholesky(matrix, site.flag("lower"));
        let reads = [this.emit.whole(factor), this.emit.whole(info)];
        vec![this.emit.compute(&site.inputs[0].shape, &reads, |body, params| {
            let definite = body.with(ScalarOp::Eq, params[1], 0.0);
            body.mask(definite, params[0], bits_of(f64::NAN, body.element(params[0])))
        })]
    })
}

fn potrf(this: &mut Lowering, site: &Site) -> Lowered {
    let (_, lower) = (square(site)?, is_lower(site)?);
    solve_any(this, site, |this, [matrix]| this.emit.cholesky(matrix, lower).to_vec())
}

fn substitute(this: &mut Lowering, site: &Site, triangle: Triangle) -> Lowered {
    let (batch, height, width) = matrix(site, 1)?;
    let fits = matrix(site, 0)?.0 == batch && square(site)? == if triangle.left { height } else { width };
    site.require(fits, "has a matrix and right-hand sides that do not match")?;
    solve_any(this, site, |this, [matrix, sides]| vec![this.emit.solve_triangular(matrix, sides, triangle)])
}

fn triangular_solve(this: &mut Lowering, site: &Site) -> Lowered {
    let (transposed, conjugated) = match site.text("transpose_a")? {
        "NO_TRANSPOSE" => (false, false),
        "TRANSPOSE" => (true, false),
        "ADJOINT" => (true, true),
        _ => return Err(site.invalid("transpose_a")),
    };
    let [left, lower, unit_diagonal] = ["left_side", "lower", "unit_diagonal"].map(|name| site.flag(name));
    substitute(this, site, Triangle { left, lower, unit_diagonal, transposed, conjugated })
}

fn trsm(this: &mut Lowering, site: &Site) -> Lowered {
    let transposition = letter(site, "trans_x", "NTC")?;
    let triangle = Triangle {
        left: letter(site, "side", "LR")? == 'L',
        lower: letter(site, "uplo", "LU")? == 'L',
        unit_diagonal: letter(site, "diag", "UN")? == 'U',
        transposed: transposition != 'N',
        conjugated: transposition == 'C',
    };
    if site.operands.len() != 3 {
        return substitute(this, site, triangle);
    }
    // Earlier releases of JAX pass a scale for the right-hand sides.
    site.require(site.inputs[2] == Tensor::new(site.inputs[1].element, []), "needs one number as its scale")?;
    let sides = this.emit.map(&site.operands[1..], |body, params| body.apply(ScalarOp::Mul, params));
    substitute(
        this,
        &Site { operands: vec![site.operands[0], sides], inputs: site.inputs[..2].to_vec(), ..site.clone() },
        triangle,
    )
}

fn getrf(this: &mut Lowering, site: &Site) -> Lowered {
    matrix(site, 0)?;
    solve_any(this, site, |this, [matrix]| this.emit.lu(matrix))
}

fn geqrf(this: &mut Lowering, site: &Site) -> Lowered {
    matrix(site, 0)?;
    solve(this, site, |this, [matrix]| this.emit.qr(matrix))
}

fn orgqr(this: &mut Lowering, site: &Site) -> Lowered {
    let (batch, height, width) = matrix(site, 0)?;
    let fits = matches!(site.common_shape(1..2)?.split_last(), Some((&count, rest)) if rest == batch && count <= width);
    site.require(fits && width <= height, "has scales that do not match its reflectors")?;
    solve(this, site, |this, [reflectors, scales]| vec![this.emit.reflector_product(reflectors, scales)])
}

fn gtsv(this: &mut Lowering, site: &Site) -> Lowered {
    let (batch, size, _) = matrix(site, 3)?;
    site.require(
        site.common_shape(0..3)? == [batch, &[size]].concat(),
        "needs diagonals as long as its right-hand sides",
    )?;
    solve_any(this, site, |this, [below, middle, above, sides]| {
        [&[below, middle, above][..], &this.emit.solve_tridiagonal([below, middle, above], sides)].concat()
    })
}

fn gtsv2(this: &mut Lowering, site: &Site) -> Lowered {
    let results = gtsv(this, site)?;
    Ok(results.get(3).map_or_else(|| results.clone(), |&solution| vec![solution]))
}

/// Swaps each position with its pivot, in order.
fn permutation(this: &mut Lowering, site: &Site) -> Lowered {
    let ([pivots], result) = (site.operands()?, site.result()?);
    let (&count, batch) = site.inputs[0].shape.split_last().ok_or_else(|| site.malformed("needs a list of pivots"))?;
    let fits = result.shape.split_last().is_some_and(|(&size, own)| own == batch && count <= size);
    site.require(
        fits && [site.inputs[0].element, result.element] == [Element::I32; 2],
        "has pivots that do not match",
    )?;
    let (last, shape) = (batch.len(), &result.shape);
    let unmoved = this.emit.iota(Element::I32, shape, last);
    // From the last swap to the first, each position follows where its element came from.
    Ok(this.emit.repeat(0..count, &[unmoved], |emit, trip, sources| {
        let step = emit.map(&[trip], |body, trip| {
            let end = body.number(count as f64 - 1.0, Element::I32);
            body.of(ScalarOp::Sub, end, trip[0])
        });
        let pivot = emit.pick(pivots, last, step);
        let reads = [sources[0], step, pivot].map(|value| emit.whole(value));
        vec![emit.compute(shape, &reads, |body, params| {
            let [source, step, pivot] = [0, 1, 2].map(|at| params[at]);
            let otherwise = body.choose(ScalarOp::Eq, [source, pivot], step, source);
            body.choose(ScalarOp::Eq, [source, step], pivot, otherwise)
        })]
    }))
}

/// cuSOLVER's, of which some give V and not its transpose. One that is `transposed` has U and that swapped.
fn gesvd(this: &mut Lowering, site: &Site, gives_v: bool) -> Lowered {
    let (batch, options) = (matrix(site, 0)?.0, site.within("mhlo.backend_config"));
    site.require(site.results.len() == 5, "must have five results")?;
    solve(this, site, |this, [matrix]| {
        let [values, left, right] = this.emit.singular_values(matrix, options.flag("full_matrices"));
        let mut vectors = [left, this.emit.flipped(right, gives_v)];
        if !options.flag("compute_uv") {
            vectors = [2, 3].map(|at| this.emit.zeros(&site.results[at]));
        } else if options.flag("transposed") {
            vectors.reverse();
        }
        vec![matrix, values, vectors[0], vectors[1], this.emit.splat(Element::I32, batch, 0)]
    })
}

fn syevd(this: &mut Lowering, site: &Site) -> Lowered {
    let (_, lower, batch) = (square(site)?, is_lower(site)?, matrix(site, 0)?.0);
    solve(this, site, |this, [matrix]| {
        [&this.emit.eigen(matrix, lower)[..], &[this.emit.splat(Element::I32, batch, 0)]].concat()
    })
}

fn gesdd(this: &mut Lowering, site: &Site) -> Lowered {
    let (batch, mode) = (matrix(site, 0)?.0, letter(site, "mode", "ASN")?);
    site.require(site.results.len() == 5, "must have five results")?;
    solve(this, site, |this, [matrix]| {
        let [values, mut left, mut right] = this.emit.singular_values(matrix, mode == 'A');
        if mode == 'N' {
            (left, right) = (this.emit.zeros(&site.results[2]), this.emit.zeros(&site.results[3]));
        }
        vec![matrix, values, left, right, this.emit.splat(Element::I32, batch, 0)]
    })
}
