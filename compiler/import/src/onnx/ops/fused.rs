//! What onnxruntime's optimiser makes of normalisations, activations and products, written out again.

use waferc_ir::{Element, ScalarOp::*, Value};

use super::activations::{self, gelu, hard_sigmoid};
use super::broadcast::{formula, onto};
use super::indexing::{from_start, take};
use super::normalization::mean_square;
use super::products::{gemm, matmul};
use super::reduction::{combined, mean};
use super::shapes::reshaped;
use super::table::{Entry, with};
use super::windows::convolution;
use super::{Lowered, Site};
use crate::Result;
use crate::classes::{FLOAT, INTEGER};
use crate::emit::{Emitter, Scalars};
use crate::onnx::proto::Kind;

pub const OPERATORS: &[Entry] = &[
    with("com.microsoft.BiasGelu", FLOAT, |emit, site| biased_gelu(emit, site, false)),
    with("com.microsoft.EmbedLayerNormalization", INTEGER, embed).taking("epsilon mask_index_type"),
    with("com.microsoft.FastGelu", FLOAT, |emit, site| biased_gelu(emit, site, true)),
    with("com.microsoft.FusedConv", FLOAT, fused_convolution)
        .taking("activation activation_params auto_pad dilations group kernel_shape pads strides"),
    with("com.microsoft.FusedGemm", FLOAT, fused_gemm)
        .taking("activation activation_alpha activation_beta alpha beta transA transB"),
    with("com.microsoft.FusedMatMul", FLOAT, fused_matmul).taking("alpha transA transB transBatchA transBatchB"),
    with("com.microsoft.Gelu", FLOAT, |emit, site| biased_gelu(emit, site, false)),
    with("com.microsoft.QuickGelu", FLOAT, quick_gelu).taking("alpha"),
    with("com.microsoft.SkipLayerNormalization", FLOAT, |emit, site| skip(emit, site, true)).taking("epsilon"),
    with("com.microsoft.SkipSimplifiedLayerNormalization", FLOAT, |emit, site| skip(emit, site, false))
        .taking("epsilon"),
];

/// Adds those of some inputs that are given.
pub fn plus(emit: &mut Emitter, site: &Site, x: Value, inputs: &[usize]) -> Result<Value> {
    inputs.iter().filter_map(|&at| site.optional(at)).try_fold(x, |sum, term| onto(emit, site, Add, sum, term))
}

fn biased_gelu(emit: &mut Emitter, site: &Site, by_tanh: bool) -> Lowered {
    let x = plus(emit, site, site.input(0)?, &[1])?;
    Ok(vec![formula(emit, site, ([x], site.ty(0)?.element), |body, [x]| gelu(body, x, by_tanh))?])
}

fn quick_gelu(emit: &mut Emitter, site: &Site) -> Lowered {
    let alpha = site.float("alpha", 1.702)?;
    Ok(vec![formula(emit, site, (site.first()?, site.ty(0)?.element), |body, [x]| {
        let scaled = if alpha == 1.0 { x } else { body.with(Mul, x, alpha) };
        let gate = body.apply(Logistic, &[scaled]);
        body.of(Mul, x, gate)
    })?])
}

/// The rows of `x` standardized and times an input; their means, if it `centres` them; and their inverse deviations.
fn normalized(emit: &mut Emitter, site: &Site, x: Value, scale: usize, centres: bool) -> Result<[Value; 3]> {
    let (last, epsilon) = ([site.dim(-1, emit.rank(x))?], site.float("epsilon", 1e-12)?);
    let x = emit.convert(x, site.working());
    let mean = mean(emit, x, &last);
    let centred = if centres { onto(emit, site, Sub, x, mean)? } else { x };
    let variance = mean_square(emit, centred, &last);
    let inverse = emit.map(&[variance], |body, variance| {
        let raised = body.with(Add, variance[0], epsilon);
        body.apply(Rsqrt, &[raised])
    });
    let standard = onto(emit, site, Mul, centred, inverse)?;
    Ok([onto(emit, site, Mul, standard, site.input(scale)?)?, mean, inverse])
}

fn skip(emit: &mut Emitter, site: &Site, centres: bool) -> Lowered {
    let sum = plus(emit, site, site.input(0)?, &[1, if centres { 4 } else { 3 }])?;
    let [scaled, mean, inverse] = normalized(emit, site, sum, 2, centres)?;
    let result = if centres { plus(emit, site, scaled, &[3])? } else { scaled };
    Ok(vec![emit.convert(result, site.ty(0)?.element), mean, inverse, sum])
}

fn embed(emit: &mut Emitter, site: &Site) -> Lowered {
    let &[batch, length] = site.shape(0)? else { return Err(site.misfit()) };
    let positions = site.optional(8).unwrap_or_else(|| emit.iota(Element::I32, &[length], 0));
    let mut sum = None;
    for (table, indices) in [(2, site.optional(0)), (3, Some(positions)), (4, site.optional(1))] {
        let Some(indices) = indices else { continue };
        let &[rows, _] = site.shape(table)? else { return Err(site.misfit()) };
        let indices = from_start(emit, site, indices, rows)?;
        let rows = take(emit, site, site.input(table)?, 0, indices)?;
        sum = Some(sum.map_or(Ok(rows), |sum| onto(emit, site, Add, sum, rows))?);
    }
    let sum = sum.ok_or_else(|| site.misfit())?;
    let [scaled, ..] = normalized(emit, site, sum, 5, true)?;
    let result = plus(emit, site, scaled, &[6])?;
    let mask = site.optional(7).unwrap_or_else(|| emit.splat(Element::I32, &[batch, length], 0));
    site.fits(emit.shape(mask) == [batch, length])?;
    let counts = combined(emit, Add, mask, &[1]);
    Ok(vec![emit.convert(result, site.ty(2)?.element), reshaped(emit, counts, &[batch]), sum])
}

/// Applies the function that `activation` names, with its parameters.
fn activated(emit: &mut Emitter, site: &Site, x: Value, parameters: [f64; 2]) -> Lowered {
    let (name, [first, second]) = (site.text("activation")?.ok_or_else(|| site.invalid("activation"))?, parameters);
    let mut fault = Ok(());
    let result = formula(emit, site, ([x], emit.element(x)), |body, [x]| match name {
        "Clip" => [(Max, first), (Min, second)].into_iter().fold(x, |x, (op, bound)| body.with(op, x, bound)),
        "HardSigmoid" => hard_sigmoid(body, x, first, second),
        "LeakyRelu" => {
            let (negative, leaked) = (body.with(Lt, x, 0.0), body.with(Mul, x, first));
            body.select(negative, leaked, x)
        }
        "HardSwish" | "Softplus" | "Softsign" => activations::apply(body, site, name, x).unwrap_or(x),
        "Relu" => body.with(Max, x, 0.0),
        "Sigmoid" => body.apply(Logistic, &[x]),
        "Tanh" => body.apply(Tanh, &[x]),
        _ => {
            fault = Err(site.unsupported(format!("the activation `{name}`")));
            x
        }
    })?;
    fault.and(Ok(vec![result]))
}

fn fused_convolution(emit: &mut Emitter, site: &Site) -> Lowered {
    let given = site.attribute("activation_params", Kind::Floats)?.map_or(&[][..], |list| &list.floats);
    let sums = convolution(emit, site)?[0];
    let sums = plus(emit, site, sums, &[3])?;
    activated(emit, site, sums, [0, 1].map(|at| given.get(at).map_or(0.0, |&it| it.into())))
}

fn fused_gemm(emit: &mut Emitter, site: &Site) -> Lowered {
    let alpha = if site.text("activation")? == Some("LeakyRelu") { 0.01 } else { 0.2 };
    let sums = gemm(emit, site)?[0];
    activated(emit, site, sums, [site.float("activation_alpha", alpha)?, site.float("activation_beta", 0.5)?])
}

fn fused_matmul(emit: &mut Emitter, site: &Site) -> Lowered {
    site.one_type(0..2)?;
    let (mut operands, element, alpha) = (site.first::<2>()?, site.ty(0)?.element, site.float("alpha", 1.0)?);
    for (operand, side) in operands.iter_mut().zip(["A", "B"]) {
        let mut order = Vec::from_iter(0..emit.rank(*operand));
        if site.flag(&format!("transBatch{side}"), false)? && order.len() > 2 {
            let last = order.len() - 1;
            order[..last].rotate_left(1);
        }
        *operand = emit.transpose(*operand, &order);
        *operand = emit.flipped(*operand, site.flag(&format!("trans{side}"), false)?);
    }
    let sums = matmul(emit, site, operands, emit.accumulator(element))?;
    Ok(vec![formula(
        emit,
        site,
        ([sums], element),
        |body, [x]| if alpha == 1.0 { x } else { body.with(Mul, x, alpha) },
    )?])
}
