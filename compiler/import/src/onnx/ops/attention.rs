//! Attention and rotary embeddings, written out as the products and maps that they stand for.

use waferc_ir::{Element, Element::F32, ScalarOp::*, Value};

use super::broadcast::{formula, onto};
use super::indexing::{from_start, take};
use super::products::matmul;
use super::reduction::{combined, exponentials, finite_peak};
use super::shapes::{concatenate, repeated, reshaped, shuffled};
use super::table::{Entry, with};
use super::{Lowered, Site};
use crate::Result;
use crate::classes::FLOAT;
use crate::emit::{self, Emitter, Scalars, along, bits_of};

pub const OPERATORS: &[Entry] = &[
    with("Attention", FLOAT, attention).without_f64().taking(
        "is_causal kv_num_heads q_num_heads qk_matmul_output_mode scale softcap softmax_precision \
         left_window_size right_window_size",
    ),
    with("RotaryEmbedding", FLOAT, rotary).taking("interleaved num_heads rotary_embedding_dim"),
];

/// An input by batch, head, position and feature. One of rank 3 has its heads, which `count` numbers, side by side.
fn by_head(emit: &mut Emitter, site: &Site, input: usize, count: &str) -> Result<Value> {
    let heads = if site.shape(input)?.len() == 3 { site.count(count, None)? } else { 1 };
    split_heads(emit, site, site.input(input)?, heads)
}

pub fn split_heads(emit: &mut Emitter, site: &Site, x: Value, heads: usize) -> Result<Value> {
    let [batch, length, width] = emit.shape(x)[..] else { return site.fits(emit.rank(x) == 4).and(Ok(x)) };
    site.fits(heads > 0 && width % heads == 0)?;
    let divided = reshaped(emit, x, &[batch, length, heads, width / heads]);
    Ok(emit.transpose(divided, &[0, 2, 1, 3]))
}

/// A result in the form of the first input.
pub fn as_given(emit: &mut Emitter, site: &Site, result: Value) -> Result<Value> {
    let shape = emit.shape(result);
    let merged = [shape[0], shape[2], shape[1] * shape[3]];
    Ok(if site.shape(0)?.len() == 3 { shuffled(emit, result, &shape, &[0, 2, 1, 3], &merged) } else { result })
}

/// Adds the mask to the scores. One that is too short hides the keys beyond it.
fn masked(emit: &mut Emitter, site: &Site, scores: Value) -> Result<Value> {
    let Some(mask) = site.optional(3) else { return Ok(scores) };
    let (hidden, keys, shape) = (bits_of(f64::NEG_INFINITY, F32), emit.shape(scores)[3], site.shape(3)?);
    let mut bias = emit.map(&[mask], |body, mask| match body.element(mask[0]) {
        Element::Bool => {
            let zero = body.number(0.0, F32);
            body.mask(mask[0], zero, hidden)
        }
        _ => body.convert(mask[0], F32),
    });
    if shape.last().is_some_and(|&given| given < keys) {
        bias = emit.pad_dim(bias, shape.len() - 1, keys, hidden);
    }
    onto(emit, site, Add, scores, bias)
}

/// Hides the keys that are too far from a query, and those that are padding. The first query is at position `past` or,
/// with a count of keys for each batch, the last is at the last key.
fn windowed(emit: &mut Emitter, site: &Site, scores: Value, past: usize) -> Result<Value> {
    let shape = emit.shape(scores);
    let reach = |name| site.integer(name, -1).map(|size| (size >= 0).then(|| size.min(i32::MAX.into()) as f64));
    let behind = reach("left_window_size")?;
    let ahead = if site.flag("is_causal", false)? { Some(0.0) } else { reach("right_window_size")? };
    let mut reads = vec![emit.whole(scores)];
    if let Some(counts) = site.optional(6) {
        site.fits(emit.element(counts).is_integer() && emit.shape(counts) == shape[..1] && site.optional(4).is_none())?;
        reads.push((emit.clamp_indices(counts, 0, i32::MAX as usize), along([0])));
    }
    Ok(emit.compute(&shape, &reads, |body, params| {
        let (query, key) = (body.index(2), body.index(3));
        let first = match params.get(1) {
            Some(&count) => body.with(Sub, count, shape[2] as f64),
            None => body.number(past as f64, Element::I32),
        };
        let position = body.of(Add, first, query);
        let mut conditions = Vec::from_iter(params.get(1).map(|&count| body.of(Lt, key, count)));
        for (limit, sides) in [(behind, [position, key]), (ahead, [key, position])] {
            let distance = body.apply(Sub, &sides);
            conditions.extend(limit.map(|limit| body.with(Le, distance, limit)));
        }
        conditions.into_iter().fold(params[0], |score, holds| body.mask(holds, score, bits_of(f64::NEG_INFINITY, F32)))
    }))
}

/// A softmax over the keys, which is zero where all are hidden.
pub fn shares(emit: &mut Emitter, site: &Site, scores: Value) -> Result<Value> {
    let peak = finite_peak(emit, scores, &[3]);
    let terms = exponentials(emit, site, scores, peak)?;
    let sum = combined(emit, Add, terms, &[3]);
    // Otherwise the largest term is 1.
    let sum = emit.map(&[sum], |body, sum| body.with(Max, sum[0], 1.0));
    onto(emit, site, Div, terms, sum)
}

fn attention(emit: &mut Emitter, site: &Site) -> Lowered {
    site.one_type([0, 1, 4]).and(site.one_type([2, 5]))?;
    let (element, queries) = (site.ty(0)?.element, by_head(emit, site, 0, "q_num_heads")?);
    let (shape, mut present, mut shared) = (emit.shape(queries), Vec::new(), Vec::new());
    for input in [1, 2] {
        let new = by_head(emit, site, input, "kv_num_heads")?;
        site.fits(site.optional(input + 3).is_none_or(|past| emit.rank(past) == 4))?;
        let all = concatenate(emit, site, &Vec::from_iter(site.optional(input + 3).into_iter().chain([new])), 2)?;
        let heads = emit.shape(all)[1];
        site.fits(heads > 0 && shape[1] % heads == 0 && emit.shape(all)[0] == shape[0])?;
        shared.push(repeated(emit, site, all, (1, shape[1] / heads), false)?);
        present.push(all);
    }
    let keys = emit.transpose(shared[0], &[0, 1, 3, 2]);
    let products = matmul(emit, site, [queries, keys], F32)?;
    let (scale, cap) = (site.float("scale", (shape[3] as f64).sqrt().recip())?, site.float("softcap", 0.0)?);
    let scaled = emit.map(&[products], |body, x| body.with(Mul, x[0], scale));
    let capped = emit.map(&[scaled], |body, x| {
        let reduced = body.with(Div, x[0], cap);
        let bent = body.apply(Tanh, &[reduced]);
        if cap > 0.0 { body.with(Mul, bent, cap) } else { x[0] }
    });
    let scores = masked(emit, site, capped)?;
    let scores = windowed(emit, site, scores, site.optional(4).map_or(0, |past| emit.shape(past)[2]))?;
    let weights = shares(emit, site, scores)?;
    let rounded = emit.convert(weights, element);
    let result = matmul(emit, site, [rounded, shared[1]], element)?;
    let shown = [scaled, capped, scores, weights].get(site.integer("qk_matmul_output_mode", 0)? as usize).copied();
    let shown = emit.convert(shown.ok_or_else(|| site.invalid("qk_matmul_output_mode"))?, element);
    Ok(vec![as_given(emit, site, result)?, present[0], present[1], shown])
}

fn rotary(emit: &mut Emitter, site: &Site) -> Lowered {
    site.one_type(0..3)?;
    let x = by_head(emit, site, 0, "num_heads")?;
    let shape = emit.shape(x);
    let given = site.sizes(&[site.integer("rotary_embedding_dim", 0)?])?[0];
    let turned = if given == 0 { shape[3] } else { given };
    site.fits(site.shape(1)?.last().is_some_and(|half| 2 * half == turned))?;
    let result =
        rotated(emit, site, x, ([site.input(1)?, site.input(2)?], site.optional(3)), site.flag("interleaved", false)?)?;
    Ok(vec![as_given(emit, site, result)?])
}

/// Turns the first pairs of each head's features. The cosines and sines are by batch and position, or are rows that `positions` pick.
pub fn rotated(
    emit: &mut Emitter,
    site: &Site,
    x: Value,
    (tables, positions): ([Value; 2], Option<Value>),
    is_interleaved: bool,
) -> Result<Value> {
    let (shape, element, turned) = (emit.shape(x), emit.element(x), 2 * emit.shape(tables[0]).last().unwrap_or(&0));
    site.fits(turned <= shape[3])?;
    let mut table = |mut angles: Value| {
        if let Some(positions) = positions {
            site.fits(emit.rank(angles) == 2)?;
            let positions = from_start(emit, site, positions, emit.shape(angles)[0])?;
            angles = take(emit, site, angles, 0, positions)?;
        }
        let [batch, length, half] = emit.shape(angles)[..] else { return Err(site.misfit()) };
        site.fits(half == turned / 2 && length == shape[2] && [1, shape[0]].contains(&batch))?;
        Ok(reshaped(emit, angles, &[batch, 1, length, half]))
    };
    let (cosines, sines) = (table(tables[0])?, table(tables[1])?);

    // The two of a pair lie along a dimension of their own.
    let (half, dim) = (turned / 2, 3 + usize::from(is_interleaved));
    let mut paired = emit::with(&shape, 3, half);
    paired.insert(dim, 2);
    let (pairs, rest) = (emit.slice_dim(x, 3, 0, turned), emit.slice_dim(x, 3, turned, shape[3] - turned));
    let pairs = reshaped(emit, pairs, &paired);
    let [first, second] = [0, 1].map(|at| emit.component(pairs, dim, at));
    let mut parts = Vec::new();
    for (op, own, other) in [(Sub, first, second), (Add, second, first)] {
        let part = formula(emit, site, ([own, cosines, other, sines], element), |body, [own, cos, other, sin]| {
            let terms = [body.of(Mul, own, cos), body.of(Mul, other, sin)];
            body.apply(op, &terms)
        })?;
        parts.push(reshaped(emit, part, &emit::with(&paired, dim, 1)));
    }
    let pairs = emit.concatenate(&parts, dim);
    let pairs = reshaped(emit, pairs, &emit::with(&shape, 3, turned));
    Ok(emit.concatenate(&[pairs, rest], 3))
}
