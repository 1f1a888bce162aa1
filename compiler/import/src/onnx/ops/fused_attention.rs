//! onnxruntime's attention operators. Tensors are by batch, head, position and feature, and scores are f32.

use waferc_ir::{Element::F32, Element::I32, ScalarOp::*, Value};

use super::attention::{as_given, rotated, shares, split_heads};
use super::broadcast::onto;
use super::fused::plus;
use super::indexing::{plain, replacing};
use super::products::matmul;
use super::shapes::{concatenate, repeated, reshaped};
use super::table::{Entry, with};
use super::{Lowered, Site};
use crate::Result;
use crate::classes::FLOAT;
use crate::emit::{self, Access, Emitter, Scalars, Start, along, bits_of};

pub const OPERATORS: &[Entry] = &[
    with("com.microsoft.Attention", FLOAT, projected).without_f64().taking(
        "do_rotary mask_filter_value num_heads past_present_share_buffer qkv_hidden_sizes scale unidirectional",
    ),
    with("com.microsoft.GroupQueryAttention", FLOAT, grouped)
        .without_f64()
        .taking("do_rotary kv_num_heads local_window_size num_heads rotary_interleaved scale smooth_softmax softcap")
        .note("The total length must follow from constants and shapes"),
    with("com.microsoft.MultiHeadAttention", FLOAT, multi_head)
        .without_f64()
        .taking("mask_filter_value num_heads scale unidirectional"),
    with("com.microsoft.RotaryEmbedding", FLOAT, rotary)
        .taking("interleaved is_packed_batching num_heads rotary_embedding_dim scale"),
];

/// Keys or values with a head for each of the queries'.
fn for_each_head(emit: &mut Emitter, site: &Site, x: Value, queries: Value) -> Result<Value> {
    let (own, wanted) = (emit.shape(x), emit.shape(queries));
    site.fits(own[0] == wanted[0] && own[1] > 0 && wanted[1].is_multiple_of(own[1]))?;
    repeated(emit, site, x, (1, wanted[1] / own[1]), false)
}

fn scores(emit: &mut Emitter, site: &Site, queries: Value, keys: Value) -> Result<Value> {
    let (given, cap) = (site.float("scale", 0.0)?, site.float("softcap", 0.0)?);
    let scale = if given == 0.0 { (emit.shape(queries)[3] as f64).sqrt().recip() } else { given };
    let keys = for_each_head(emit, site, keys, queries)?;
    let keys = emit.flipped(keys, true);
    let products = matmul(emit, site, [queries, keys], F32)?;
    Ok(emit.map(&[products], |body, x| {
        let scaled = body.with(Mul, x[0], if cap > 0.0 { scale / cap } else { scale });
        let bent = body.apply(Tanh, &[scaled]);
        if cap > 0.0 { body.with(Mul, bent, cap) } else { scaled }
    }))
}

/// Hides the keys after each query, and those a `window` or more before it. `firsts` has the position of each batch's first query.
fn causal(emit: &mut Emitter, scores: Value, firsts: Value, window: i64) -> Value {
    emit.compute(&emit.shape(scores), &[emit.whole(scores), (firsts, along([0]))], |body, params| {
        let (query, key) = (body.index(2), body.index(3));
        let position = body.of(Add, params[1], query);
        let mut is_seen = body.of(Le, key, position);
        if window > 0 {
            let distance = body.of(Sub, position, key);
            let is_near = body.with(Lt, distance, window.min(i32::MAX.into()) as f64);
            is_seen = body.of(And, is_seen, is_near);
        }
        body.mask(is_seen, params[0], bits_of(f64::NEG_INFINITY, F32))
    })
}

/// Lowers the scores of padding, which a mask marks with zeros, or gives as each batch's end and then perhaps its start.
fn without_padding(emit: &mut Emitter, site: &Site, scores: Value, mask: usize) -> Result<Value> {
    let Some(given) = site.optional(mask) else { return Ok(scores) };
    site.fits(emit.element(given) == I32)?;
    let (shape, filter) = (emit.shape(scores), site.float("mask_filter_value", -10_000.0)?);
    let [batch, queries, keys] = [shape[0], shape[2], shape[3]];
    let is_kept = match *site.shape(mask)? {
        [count] if count == batch || count == 2 * batch => {
            let starts =
                if count == batch { emit.splat(I32, &[batch], 0) } else { emit.slice_dim(given, 0, batch, batch) };
            let reads = [(starts, along([0])), (emit.slice_dim(given, 0, 0, batch), along([0]))];
            emit.compute(&[batch, 1, 1, keys], &reads, |body, bounds| {
                let key = body.index(3);
                let sides = [body.of(Le, bounds[0], key), body.of(Lt, key, bounds[1])];
                let is_inside = body.apply(And, &sides);
                body.convert(is_inside, I32)
            })
        }
        [own, width] => reshaped(emit, given, &[own, 1, 1, width]),
        [own, height, width] if height == queries => reshaped(emit, given, &[own, 1, height, width]),
        _ => return Err(site.misfit()),
    };
    let bias = emit.map(&[is_kept], |body, flag| {
        let (is_padding, filter) = (body.with(Le, flag[0], 0.0), body.number(filter, F32));
        body.mask(is_padding, filter, 0)
    });
    onto(emit, site, Add, scores, bias)
}

/// The mean of the values under the scores, with its heads side by side.
fn weighed(emit: &mut Emitter, site: &Site, scores: Value, values: Value) -> Result<Value> {
    let (shares, element) = (shares(emit, site, scores)?, site.ty(0)?.element);
    let operands = [emit.convert(shares, element), for_each_head(emit, site, values, scores)?];
    let result = matmul(emit, site, operands, element)?;
    as_given(emit, site, result)
}

/// Attends to the keys and values after any of the `past`. Returns the result, and all of those.
fn attend(
    emit: &mut Emitter,
    site: &Site,
    parts: [Value; 3],
    past: [Option<Value>; 2],
    [mask, bias]: [usize; 2],
) -> Lowered {
    let heads = site.count("num_heads", None)?;
    site.fits(site.shape(0)?.len() == 3 && past.iter().flatten().all(|&past| emit.rank(past) == 4))?;
    let mut present = Vec::new();
    for (new, past) in parts.into_iter().zip([None, past[0], past[1]]) {
        let new = split_heads(emit, site, new, heads)?;
        present.push(concatenate(emit, site, &Vec::from_iter(past.into_iter().chain([new])), 2)?);
    }
    let scores = scores(emit, site, present[0], present[1])?;
    let scores = without_padding(emit, site, scores, mask)?;
    let mut scores = plus(emit, site, scores, &[bias])?;
    if site.flag("unidirectional", false)? {
        let firsts = emit.splat(I32, &emit.shape(scores)[..1], past[0].map_or(0, |past| emit.shape(past)[2] as u64));
        scores = causal(emit, scores, firsts, 0);
    }
    present[0] = weighed(emit, site, scores, present[2])?;
    Ok(present)
}

/// The three parts, of these widths, of a tensor's last dimension.
fn thirds(emit: &mut Emitter, site: &Site, x: Value, widths: [usize; 3]) -> Result<[Value; 3]> {
    site.fits(emit.shape(x).last() == Some(&widths.iter().sum()))?;
    Ok([0, 1, 2].map(|at| emit.slice_dim(x, emit.rank(x) - 1, widths[..at].iter().sum(), widths[at])))
}

fn projected(emit: &mut Emitter, site: &Site) -> Lowered {
    site.no_flags(&["do_rotary", "past_present_share_buffer"])
        .and(site.no_inputs_from(6))
        .and(site.one_type([0, 1, 4]))?;
    let &[_, total] = site.shape(1)? else { return Err(site.misfit()) };
    let widths = if site.has("qkv_hidden_sizes") { site.each("qkv_hidden_sizes", 3, 1)? } else { vec![total / 3; 3] };
    let all = matmul(emit, site, site.first()?, site.ty(0)?.element)?;
    let all = plus(emit, site, all, &[2])?;
    let parts = thirds(emit, site, all, [widths[0], widths[1], widths[2]])?;
    site.fits(site.optional(4).is_none() || site.shape(4)?.first() == Some(&2))?;
    let past = [0, 1].map(|at| site.optional(4).map(|past| emit.component(past, 0, at)));
    let results = attend(emit, site, parts, past, [3, 5])?;
    if !site.wants(1) {
        return Ok(vec![results[0]]);
    }
    let stacked = [1, 2].map(|at| reshaped(emit, results[at], &[vec![1], emit.shape(results[at])].concat()));
    Ok(vec![results[0], concatenate(emit, site, &stacked, 0)?])
}

fn multi_head(emit: &mut Emitter, site: &Site) -> Lowered {
    site.no_inputs_from(8).and(site.one_type([0, 1, 2, 6, 7]))?;
    let mut parts = site.first::<3>()?;
    if let Some(bias) = site.optional(3) {
        let heads = site.count("num_heads", None)?;
        let width =
            |part| emit.shape(part).last().map_or(0, |last| last * if emit.rank(part) == 4 { heads } else { 1 });
        let biases = thirds(emit, site, bias, parts.map(width))?;
        // Keys and values that come by head have had their bias.
        for (part, bias) in parts.iter_mut().zip(biases) {
            *part = if emit.rank(*part) == 3 { onto(emit, site, Add, *part, bias)? } else { *part };
        }
    }
    attend(emit, site, parts, [site.optional(6), site.optional(7)], [4, 5])
}

/// For each batch, the positions from its first on.
fn counted_from(emit: &mut Emitter, firsts: Value, length: usize) -> Value {
    emit.compute(&[emit.shape(firsts)[0], length], &[(firsts, along([0]))], |body, first| {
        let (first, step) = (body.convert(first[0], I32), body.index(1));
        body.of(Add, first, step)
    })
}

/// The cache keeps its size if the new keys and values fit it. They go after those that each batch has.
fn grouped(emit: &mut Emitter, site: &Site) -> Lowered {
    site.no_inputs_from(11).and(site.one_type(0..5))?;
    if site.integer("smooth_softmax", 0)? > 0 {
        return Err(site.unsupported("`smooth_softmax`"));
    }
    let (heads, shared) = (site.count("num_heads", None)?, site.count("kv_num_heads", None)?);
    let (&[batch, length, width], counts) = (site.shape(0)?, [heads, shared, shared]) else {
        return Err(site.misfit());
    };
    let mut parts = match site.optional(1) {
        Some(_) => site.first::<3>()?,
        None => thirds(emit, site, site.input(0)?, counts.map(|count| count * (width / (heads + 2 * shared))))?,
    };
    for (part, count) in parts.iter_mut().zip(counts) {
        site.fits(emit.rank(*part) == 3 && emit.shape(*part)[..2] == [batch, length])?;
        *part = split_heads(emit, site, *part, count)?;
    }
    let total = site.single(site.sizes(&site.constant_integers(6)?)?)?;
    site.fits(site.ty(5)?.elements() == batch && site.ty(5)?.element == I32 && length <= total)?;
    let lasts = reshaped(emit, site.input(5)?, &[batch]);
    let firsts = match total == length {
        true => emit.splat(I32, &[batch], 0),
        false => emit.map(&[lasts], |body, last| body.with(Sub, last[0], length as f64 - 1.0)),
    };
    if site.flag("do_rotary", false)? {
        let positions = site.optional(9).unwrap_or_else(|| counted_from(emit, firsts, length));
        let angles = ([site.input(7)?, site.input(8)?], Some(positions));
        for part in &mut parts[..2] {
            *part = rotated(emit, site, *part, angles, site.flag("rotary_interleaved", false)?)?;
        }
    }
    for (part, input) in parts[1..].iter_mut().zip([3, 4]) {
        let new = emit.tensor(*part);
        let past = site.optional(input).unwrap_or_else(|| emit.splat(new.element, &emit::with(&new.shape, 2, 0), 0));
        site.fits(emit.rank(past) == 4 && emit::with(&emit.shape(past), 2, length) == new.shape)?;
        site.admit(&emit::with(&new.shape, 2, total))?;
        let cache = emit.pad_dim(past, 2, total.max(emit.shape(past)[2]), 0);
        let at = Access { start: Some(Start { indices: firsts, factors: vec![0] }), factor: Some(2) };
        *part = emit.scatter(&[cache], &[*part], vec![plain(0), plain(1), at, plain(3)], &replacing(new.element))[0];
    }
    let scores = scores(emit, site, parts[0], parts[1])?;
    let scores = plus(emit, site, scores, &[10])?;
    let scores = causal(emit, scores, firsts, site.integer("local_window_size", -1)?);
    Ok(vec![weighed(emit, site, scores, parts[2])?, parts[1], parts[2]])
}

fn rotary(emit: &mut Emitter, site: &Site) -> Lowered {
    site.no_flags(&["is_packed_batching"]).and(site.one_type([0, 2, 3]))?;
    if site.float("scale", 1.0)? != 1.0 {
        return Err(site.unsupported("a `scale`"));
    }
    let (&[_, half @ 1..=usize::MAX], &[.., width]) = (site.shape(2)?, site.shape(0)?) else {
        return Err(site.misfit());
    };
    let turned = site.sizes(&[site.integer("rotary_embedding_dim", 0)?])?[0];
    site.fits(turned <= 2 * half)?;
    let heads =
        if turned == 0 || site.shape(0)?.len() == 4 { width / (2 * half) } else { site.count("num_heads", None)? };
    let (x, mut positions) = (split_heads(emit, site, site.input(0)?, heads)?, site.input(1)?);
    if emit.rank(positions) < 2 {
        site.fits(site.ty(1)?.elements() == 1 && site.ty(1)?.element.is_integer())?;
        let first = reshaped(emit, positions, &[1]);
        positions = counted_from(emit, first, emit.shape(x)[2]);
    }
    site.fits(site.shape(2)? == site.shape(3)?)?;
    let tables = [site.input(2)?, site.input(3)?]
        .map(|it| emit.slice_dim(it, 1, 0, if turned == 0 { half } else { turned / 2 }));
    let result = rotated(emit, site, x, (tables, Some(positions)), site.flag("interleaved", false)?)?;
    Ok(vec![as_given(emit, site, result)?])
}
