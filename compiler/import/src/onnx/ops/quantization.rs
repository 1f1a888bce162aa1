//! Linear quantisation, and products of quantised tensors, which are summed exactly in i32.

use waferc_ir::{Element, Element::*, ScalarOp::*, Value, spliced};

use super::broadcast::{formula, lying_along, onto};
use super::products::matmul;
use super::reduction::combined;
use super::shapes::{repeated, reshaped};
use super::table::{Entry, nested, with};
use super::windows::{CONVOLUTION, biased, convolved};
use super::{Lowered, Lowering, Site};
use crate::Result;
use crate::classes::{FLOAT, INTEGER, REAL};
use crate::emit::{Emitter, Scalars};

pub const OPERATORS: &[Entry] = &[
    with("ConvInteger", INTEGER, |emit, site| Ok(vec![convolution(emit, site, [0, 1], [2, 3])?])).taking(CONVOLUTION),
    with("DequantizeLinear", REAL, dequantize).taking("axis block_size output_dtype"),
    with("DynamicQuantizeLinear", FLOAT, dynamic).without_f64(),
    with("MatMulInteger", INTEGER, |emit, site| Ok(vec![product(emit, site, [0, 1], [2, 3])?])),
    with("QLinearConv", INTEGER, scaled_convolution).without_f64().taking(CONVOLUTION),
    with("QLinearMatMul", INTEGER, scaled_product).without_f64(),
    nested("QuantizeLinear", quantize).without_f64().taking("axis block_size output_dtype precision saturate"),
    with("com.microsoft.DequantizeLinear", REAL, dequantize).taking("axis"),
    nested("com.microsoft.QuantizeLinear", quantize).without_f64().taking("axis"),
];

/// A scale or a zero point, in the shape in which it stretches to `shape`. A vector lies along `axis`.
pub fn spread(emit: &mut Emitter, site: &Site, input: usize, shape: &[usize], axis: i64) -> Result<Value> {
    let (value, ty) = (site.input(input)?, site.ty(input)?);
    if ty.elements() == 1 {
        return Ok(reshaped(emit, value, &[]));
    }
    let dim = site.dim(axis, shape.len())?;
    if site.integer("block_size", 0)? == 0 {
        return if ty.shape.len() == 1 { lying_along(emit, site, value, shape, dim) } else { Ok(value) };
    }
    let block = site.count("block_size", None)?;
    site.fits(ty.shape.len() == shape.len() && ty.shape[dim] == shape[dim].div_ceil(block))?;
    let each = repeated(emit, site, value, (dim, block), false)?;
    Ok(emit.slice_dim(each, dim, 0, shape[dim]))
}

/// An input less its zero point, if it has one, as i32.
pub fn centred(emit: &mut Emitter, site: &Site, input: usize, zero: usize, axis: i64) -> Result<Value> {
    site.one_type([input, zero])?;
    let wide = emit.convert(site.input(input)?, I32);
    if site.optional(zero).is_none() {
        return Ok(wide);
    }
    let zero = spread(emit, site, zero, site.shape(input)?, axis)?;
    onto(emit, site, Sub, wide, zero)
}

/// Rounds, adds the zero point, and saturates.
pub fn rounded(emit: &mut Emitter, site: &Site, quotient: Value, zero: Value, element: Element) -> Result<Value> {
    site.fits(element.is_integer())?;
    formula(emit, site, ([quotient, zero], element), |body, [quotient, zero]| {
        let nearest = body.apply(RoundEven, &[quotient]);
        body.of(Add, nearest, zero)
    })
}

fn quantize<'m>(this: &mut Lowering<'m>, site: &Site<'m>) -> Lowered {
    let (shape, axis, narrow) =
        (site.shape(0)?, site.integer("axis", 1)?, this.narrow_result(site, "output_dtype", 2)?);
    let emit = &mut this.emit;
    let x = emit.convert(site.input(0)?, site.element("precision")?.unwrap_or(site.ty(1)?.element));
    site.fits(emit.element(x) != Bool)?;
    let scale = spread(emit, site, 1, shape, axis)?;
    let quotient = onto(emit, site, Div, x, scale)?;
    let zero = if site.optional(2).is_some() { spread(emit, site, 2, shape, axis)? } else { emit.splat(U8, &[], 0) };
    let Some(ty) = narrow else {
        return Ok(vec![rounded(
            emit,
            site,
            quotient,
            zero,
            site.element("output_dtype")?.unwrap_or(emit.element(zero)),
        )?]);
    };
    let wide = match ty.wide() {
        F32 if site.optional(2).is_none() => quotient,
        F32 => onto(emit, site, Add, quotient, zero)?,
        element => rounded(emit, site, quotient, zero, element)?,
    };
    Ok(vec![this.rounded(wide, ty, ty.wide().is_integer() || site.flag("saturate", true)?)])
}

/// `(numbers - zero) * scale`, as an `element`. Small integers are exact in f32, where a difference is one quick addition.
pub fn dequantized(
    emit: &mut Emitter,
    site: &Site,
    [numbers, scale]: [Value; 2],
    zero: Option<Value>,
    element: Element,
) -> Result<Value> {
    let exact = if emit.element(numbers).is_integer() && emit.element(numbers).bytes() >= 4 { I32 } else { F32 };
    let mut centred = emit.convert(numbers, exact);
    if let Some(zero) = zero.filter(|&zero| emit.uniform(zero) != Some(0)) {
        let negated = emit.map(&[zero], |body, zero| {
            let zero = body.convert(zero[0], exact);
            body.apply(Neg, &[zero])
        });
        centred = onto(emit, site, Add, centred, negated)?;
    }
    let values = formula(emit, site, ([centred, scale], element), |body, factors| body.apply(Mul, &factors))?;
    site.fits(emit.shape(values) == emit.shape(numbers))?;
    Ok(values)
}

/// The same, with a scale and a zero point for each block along a dimension. Blocks that divide it get a dimension of their own.
pub fn dequantized_blocks(
    emit: &mut Emitter,
    site: &Site,
    [numbers, scale]: [Value; 2],
    zero: Option<Value>,
    (dim, block, element): (usize, usize, Element),
) -> Result<Value> {
    let shape = emit.shape(numbers);
    let (blocks, is_even) = (spliced(&shape, dim, &[shape[dim].div_ceil(block)]), shape[dim].is_multiple_of(block));
    let mut stretched = |parameter: Value| {
        site.fits(emit.shape(parameter) == blocks)?;
        if is_even {
            return Ok(reshaped(emit, parameter, &spliced(&shape, dim, &[blocks[dim], 1])));
        }
        let each = repeated(emit, site, parameter, (dim, block), false)?;
        Ok(emit.slice_dim(each, dim, 0, shape[dim]))
    };
    let (scale, zero) = (stretched(scale)?, zero.map(stretched).transpose()?);
    let numbers = if is_even { reshaped(emit, numbers, &spliced(&shape, dim, &[blocks[dim], block])) } else { numbers };
    let values = dequantized(emit, site, [numbers, scale], zero, element)?;
    Ok(reshaped(emit, values, &shape))
}

fn dequantize(emit: &mut Emitter, site: &Site) -> Lowered {
    let (axis, element) = (site.integer("axis", 1)?, site.element("output_dtype")?.unwrap_or(site.ty(1)?.element));
    let shape = site.shape(0)?;
    site.one_type([0, 2])?;
    if site.integer("block_size", 0)? != 0 && site.ty(1)?.elements() > 1 {
        let blocks = (site.dim(axis, shape.len())?, site.count("block_size", None)?, element);
        return Ok(vec![dequantized_blocks(emit, site, site.first()?, site.optional(2), blocks)?]);
    }
    let zero = site.optional(2).map(|_| spread(emit, site, 2, shape, axis)).transpose()?;
    let operands = [site.input(0)?, spread(emit, site, 1, shape, axis)?];
    Ok(vec![dequantized(emit, site, operands, zero, element)?])
}

/// The first input as u8, with its scale and its zero point.
pub fn dynamic(emit: &mut Emitter, site: &Site) -> Lowered {
    let (x, dims) = (emit.convert(site.input(0)?, F32), Vec::from_iter(0..site.shape(0)?.len()));
    let bounds = [Min, Max].map(|op| {
        let bound = combined(emit, op, x, &dims);
        let bound = reshaped(emit, bound, &[]);
        emit.map(&[bound], |body, bound| body.with(op, bound[0], 0.0))
    });
    let found = emit.map_many(&bounds, |body, bounds| {
        let range = body.of(Sub, bounds[1], bounds[0]);
        let (is_empty, one, step) = (body.with(Eq, range, 0.0), body.number(1.0, F32), body.with(Div, range, 255.0));
        let scale = body.select(is_empty, one, step);
        let least = body.of(Div, bounds[0], scale);
        let zero = [Neg, RoundEven].into_iter().fold(least, |x, op| body.apply(op, &[x]));
        vec![scale, body.convert(zero, U8)]
    });
    let quotient = onto(emit, site, Div, x, found[0])?;
    Ok(vec![rounded(emit, site, quotient, found[1], U8)?, found[0], found[1]])
}

fn product(emit: &mut Emitter, site: &Site, inputs: [usize; 2], zeros: [usize; 2]) -> Result<Value> {
    let operands = [centred(emit, site, inputs[0], zeros[0], -2)?, centred(emit, site, inputs[1], zeros[1], -1)?];
    matmul(emit, site, operands, I32)
}

fn convolution(emit: &mut Emitter, site: &Site, inputs: [usize; 2], zeros: [usize; 2]) -> Result<Value> {
    let operands = [centred(emit, site, inputs[0], zeros[0], 1)?, centred(emit, site, inputs[1], zeros[1], 0)?];
    convolved(emit, site, operands, I32)
}

/// Quantises sums of products anew. The scales of the two factors lie along these axes of the sums.
fn requantized(emit: &mut Emitter, site: &Site, sums: Value, axes: [i64; 2]) -> Lowered {
    let shape = emit.shape(sums);
    let mut parameter = |input, axis| spread(emit, site, input, &shape, axis);
    let (scales, zero) =
        ([parameter(1, axes[0])?, parameter(4, axes[1])?, parameter(6, axes[0])?], parameter(7, axes[0])?);
    let ratio = formula(emit, site, (scales, F32), |body, [left, right, result]| {
        let both = body.of(Mul, left, right);
        body.of(Div, both, result)
    })?;
    let sums = emit.convert(sums, F32);
    let quotient = onto(emit, site, Mul, sums, ratio)?;
    Ok(vec![rounded(emit, site, quotient, zero, emit.element(zero))?])
}

fn scaled_product(emit: &mut Emitter, site: &Site) -> Lowered {
    let sums = product(emit, site, [0, 3], [2, 5])?;
    requantized(emit, site, sums, [-2, -1])
}

fn scaled_convolution(emit: &mut Emitter, site: &Site) -> Lowered {
    let sums = convolution(emit, site, [0, 3], [2, 5])?;
    let sums = biased(emit, site, sums, 8)?;
    requantized(emit, site, sums, [1, 1])
}
