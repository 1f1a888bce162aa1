//! What onnxruntime's quantisers write beside ONNX's own operators.

use waferc_ir::{Element, Element::*, ScalarOp, ScalarOp::*, Value};

use super::broadcast::{onto, zip};
use super::fused::plus;
use super::indexing::{from_start, take};
use super::products::matmul;
use super::quantization::{centred, dequantized, dequantized_blocks, dynamic, rounded, spread};
use super::reduction::mean;
use super::shapes::reshaped;
use super::table::{Entry, nested, with};
use super::{Lowered, Lowering, Site};
use crate::Result;
use crate::classes::{FLOAT, INTEGER};
use crate::emit::{Emitter, Narrow, Scalars};

pub const OPERATORS: &[Entry] = &[
    with("com.microsoft.DynamicQuantizeMatMul", FLOAT, dynamic_product).without_f64(),
    nested("com.microsoft.GatherBlockQuantized", gather_blocks).taking("bits block_size gather_axis quantize_axis"),
    with("com.microsoft.MatMulIntegerToFloat", INTEGER, integer_product),
    with("com.microsoft.MatMulNBits", FLOAT, block_product)
        .taking("K N accuracy_level bits block_size")
        .note("The activations are never quantised, whatever the `accuracy_level`"),
    with("com.microsoft.QGemm", INTEGER, gemm).taking("alpha transA transB"),
    with("com.microsoft.QLinearAdd", INTEGER, |emit, site| binary(emit, site, Add)),
    with("com.microsoft.QLinearGlobalAveragePool", INTEGER, pool).taking("channels_last"),
    with("com.microsoft.QLinearMul", INTEGER, |emit, site| binary(emit, site, Mul)),
];

/// Unsigned numbers of `bits` that share bytes, each in a place of its own, with rows of this length.
fn unpacked(emit: &mut Emitter, site: &Site, bytes: Value, length: usize) -> Result<Value> {
    let numbers = match site.integer("bits", 4)? {
        8 => bytes,
        bits => emit.unpack(bytes, Narrow::named(&format!("ui{bits}")).ok_or_else(|| site.invalid("bits"))?),
    };
    site.fits(emit.element(bytes) == U8 && emit.shape(numbers).last() >= Some(&length))?;
    Ok(emit.slice_dim(numbers, emit.rank(numbers) - 1, 0, length))
}

/// Without a zero point, unsigned numbers are centred on the middle of their range.
fn middle(emit: &mut Emitter, site: &Site, shape: &[usize]) -> Result<Value> {
    Ok(emit.splat(U8, shape, 1 << (site.integer("bits", 4)?.clamp(1, 8) - 1)))
}

fn block_product(emit: &mut Emitter, site: &Site) -> Lowered {
    if site.optional(4).is_some() {
        return Err(site.unsupported("`g_idx`"));
    }
    let [depth, width, block] = [site.count("K", None)?, site.count("N", None)?, site.count("block_size", None)?];
    let (blocks, element) = (depth.div_ceil(block), site.ty(0)?.element);
    let mut rows = |input: usize| {
        site.fits(site.ty(input)?.elements().is_multiple_of(width))?;
        Ok(reshaped(emit, site.input(input)?, &[width, site.ty(input)?.elements() / width]))
    };
    let (bytes, scales, zeros) = (rows(1)?, rows(2)?, site.optional(3).map(|_| rows(3)).transpose()?);
    let zeros = match zeros {
        Some(zeros) if emit.element(zeros) == U8 => unpacked(emit, site, zeros, blocks)?,
        Some(zeros) => zeros,
        None => middle(emit, site, &[width, blocks])?,
    };
    let numbers = unpacked(emit, site, bytes, blocks * block)?;
    let weights = dequantized_blocks(emit, site, [numbers, scales], Some(zeros), (1, block, element))?;
    let weights = emit.slice_dim(weights, 1, 0, depth);
    let operands = [site.input(0)?, emit.flipped(weights, true)];
    let sums = matmul(emit, site, operands, element)?;
    Ok(vec![plus(emit, site, sums, &[5])?])
}

/// Only the rows that are picked are widened.
fn gather_blocks<'m>(this: &mut Lowering<'m>, site: &Site<'m>) -> Lowered {
    let (is_packed, emit) = (site.ty(0)?.element == U8 && this.narrow_input(site, 0).is_none(), &mut this.emit);
    let (shape, block) = (site.shape(0)?, site.count("block_size", 128)?);
    let (dim, blocked) = (
        site.dim(site.integer("gather_axis", 0)?, shape.len())?,
        site.dim(site.integer("quantize_axis", 1)?, shape.len())?,
    );
    if dim == blocked {
        return Err(site.unsupported("blocks along the axis that it gathers"));
    }
    site.fits(site.shape(2)?.len() == shape.len())?;
    let indices = from_start(emit, site, site.input(1)?, shape[dim])?;
    let mut rows = |input| {
        site.fits(site.shape(input)?.len() == shape.len())
            .and_then(|()| take(emit, site, site.input(input)?, dim, indices))
    };
    let (mut numbers, scales, mut zeros) = (rows(0)?, rows(2)?, site.optional(3).map(|_| rows(3)).transpose()?);
    if is_packed {
        let (per_byte, blocks) = (8 / site.count("bits", 4)?.min(8), emit.shape(scales));
        numbers = unpacked(emit, site, numbers, shape[shape.len() - 1] * per_byte)?;
        zeros = Some(match zeros {
            Some(zeros) => unpacked(emit, site, zeros, blocks[blocks.len() - 1])?,
            None => middle(emit, site, &blocks)?,
        });
    }
    let blocked = if blocked > dim { blocked + emit.rank(indices) - 1 } else { blocked };
    Ok(vec![dequantized_blocks(emit, site, [numbers, scales], zeros, (blocked, block, site.ty(2)?.element))?])
}

/// Exact sums of products as floats, times some scales, which stretch to them.
fn scaled(emit: &mut Emitter, site: &Site, sums: Value, scales: [Value; 2], element: Element) -> Result<Value> {
    let sums = emit.convert(sums, F32);
    let values = scales.into_iter().try_fold(sums, |values, scale| onto(emit, site, Mul, values, scale))?;
    Ok(emit.convert(values, element))
}

fn integer_product(emit: &mut Emitter, site: &Site) -> Lowered {
    let operands = [centred(emit, site, 0, 4, -2)?, centred(emit, site, 1, 5, -1)?];
    let sums = matmul(emit, site, operands, I32)?;
    let values = scaled(emit, site, sums, [site.input(2)?, site.input(3)?], site.ty(2)?.element)?;
    Ok(vec![plus(emit, site, values, &[6])?])
}

fn dynamic_product(emit: &mut Emitter, site: &Site) -> Lowered {
    let own = dynamic(emit, site)?;
    let wide = emit.convert(own[0], I32);
    let operands = [onto(emit, site, Sub, wide, own[2])?, centred(emit, site, 1, 3, -1)?];
    let sums = matmul(emit, site, operands, I32)?;
    let values = scaled(emit, site, sums, [own[1], site.input(2)?], site.ty(0)?.element)?;
    Ok(vec![plus(emit, site, values, &[4])?])
}

/// The values of an input that its scale and its zero point follow.
fn values(emit: &mut Emitter, site: &Site, input: usize) -> Result<Value> {
    dequantized(emit, site, [site.input(input)?, site.input(input + 1)?], site.optional(input + 2), F32)
}

/// Quantises with the scale at an input, and the zero point after it.
fn quantized(emit: &mut Emitter, site: &Site, values: Value, scale: usize) -> Lowered {
    let quotient = onto(emit, site, Div, values, site.input(scale)?)?;
    let zero = site.optional(scale + 1).unwrap_or_else(|| emit.splat(site.ty(0).map_or(U8, |ty| ty.element), &[], 0));
    Ok(vec![rounded(emit, site, quotient, zero, emit.element(zero))?])
}

fn binary(emit: &mut Emitter, site: &Site, op: ScalarOp) -> Lowered {
    let operands = [values(emit, site, 0)?, values(emit, site, 3)?];
    let result = zip(emit, site, operands, |body, operands| body.apply(op, &operands))?;
    quantized(emit, site, result, 6)
}

fn pool(emit: &mut Emitter, site: &Site) -> Lowered {
    let (x, first) = (values(emit, site, 0)?, if site.flag("channels_last", false)? { 1 } else { 2 });
    let means = mean(emit, x, &Vec::from_iter(first..(emit.rank(x) + first).saturating_sub(2)));
    quantized(emit, site, means, 3)
}

fn gemm(emit: &mut Emitter, site: &Site) -> Lowered {
    let (flips, alpha) = ([site.flag("transA", false)?, site.flag("transB", false)?], site.float("alpha", 1.0)?);
    let operands = [centred(emit, site, 0, 2, 0)?, centred(emit, site, 3, 5, if flips[1] { 0 } else { 1 })?];
    let operands = [0, 1].map(|side| emit.flipped(operands[side], flips[side]));
    let sums = matmul(emit, site, operands, I32)?;
    let sums = plus(emit, site, sums, &[6])?;
    let scales = [
        emit.map(&[site.input(1)?], |body, scale| body.with(Mul, scale[0], alpha)),
        spread(emit, site, 4, &emit.shape(sums), -1)?,
    ];
    let values = scaled(emit, site, sums, scales, F32)?;
    if site.optional(7).is_some() { quantized(emit, site, values, 7) } else { Ok(vec![values]) }
}
