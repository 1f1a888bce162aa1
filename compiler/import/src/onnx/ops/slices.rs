//! Operators that crop or pad, and the sequences that a split may give.

use waferc_ir::{Array, Element, Range, Value, spliced};

use super::indexing::take;
use super::shapes::{concatenate, reshaped};
use super::table::{Entry, with};
use super::{Lowered, STATIC, Site};
use crate::classes::ANY;
use crate::emit::{self, Emitter, Padding, bits_of, in_place};
use crate::{Result, limits};

const SEQUENCES: &str = "Positions must follow from constants, and no sequence may enter or leave a graph";

pub const OPERATORS: &[Entry] = &[
    with("CenterCropPad", ANY, centre).taking("axes").note(STATIC),
    with("Pad", ANY, pad).taking("mode pads value").note(STATIC),
    with("Slice", ANY, slice).taking("starts ends axes").note(STATIC),
    with("Split", ANY, split).taking("axis split num_outputs").note(STATIC),
    with("ConcatFromSequence", ANY, join).taking("axis new_axis").note(SEQUENCES),
    with("SequenceAt", ANY, |_, site| Ok(vec![site.sequence(0)?[position(site, 1, 0)?]])).note(SEQUENCES),
    with("SequenceConstruct", ANY, |_, site| site.rest(0)).giving_sequence().note(SEQUENCES),
    with("SequenceEmpty", ANY, |_, _| Ok(Vec::new())).taking("dtype").giving_sequence().note(SEQUENCES),
    with("SequenceErase", ANY, |_, site| Ok(spliced(site.sequence(0)?, position(site, 1, 0)?, &[])))
        .giving_sequence()
        .note(SEQUENCES),
    with("SequenceInsert", ANY, insert).giving_sequence().note(SEQUENCES),
    with("SequenceLength", ANY, |emit, site| Ok(vec![emit.splat(Element::I64, &[], site.sequence(0)?.len() as u64)]))
        .note(SEQUENCES),
    with("SplitToSequence", ANY, split_to_sequence).taking("axis keepdims").giving_sequence().note(SEQUENCES),
];

/// A move of more pieces than this is a gather instead.
const MOST_RUNS: usize = 16;

/// The dimensions of the first input that `axes` names, or else all of them.
fn named_dims(site: &Site, axes: Option<Vec<i64>>) -> Result<Vec<usize>> {
    let rank = site.shape(0)?.len();
    axes.map_or(Ok((0..rank).collect()), |axes| site.dims(&axes, rank))
}

fn slice(emit: &mut Emitter, site: &Site) -> Lowered {
    let shape = site.shape(0)?;
    let required = |name, at| site.listed(name, at)?.ok_or_else(|| site.invalid(name));
    let (starts, ends) = (required("starts", 1)?, required("ends", 2)?);
    let axes = site.listed("axes", 3)?.unwrap_or_else(|| (0..starts.len() as i64).collect());
    let steps = site.listed("steps", 4)?.unwrap_or_else(|| vec![1; starts.len()]);
    site.fits([&ends, &axes, &steps].iter().all(|list| list.len() == starts.len()))?;
    site.require(!steps.contains(&0), "has a step of 0")?;
    let mut piece = in_place(shape);
    for (at, dim) in site.dims(&axes, shape.len())?.into_iter().enumerate().filter(|&(_, dim)| shape[dim] > 0) {
        let size = shape[dim] as i64;
        let [start, end] = [starts[at], ends[at]].map(|index| if index < 0 { index + size } else { index });
        let step = steps[at].clamp(-size, size);
        let (start, end) = if step > 0 {
            (start.clamp(0, size), end.clamp(0, size))
        } else {
            (start.clamp(0, size - 1), end.clamp(-1, size - 1))
        };
        let count = ((end - start) * step.signum()).max(0).unsigned_abs().div_ceil(step.unsigned_abs());
        piece[dim] = Range { from_step: step, ..Range::new(count as usize, start as usize, 0) };
    }
    Ok(vec![emit.slice(site.input(0)?, piece)])
}

fn cut(emit: &mut Emitter, site: &Site, dim: usize, sizes: &[usize]) -> Lowered {
    site.fits(sizes.iter().sum::<usize>() == site.shape(0)?[dim])?;
    let (operand, mut end) = (site.input(0)?, 0);
    let part = |&size: &usize| {
        end += size;
        emit.slice_dim(operand, dim, end - size, size)
    };
    Ok(sizes.iter().map(part).collect())
}

/// The sizes of `count` parts that are each `size` long, as far as the whole reaches.
fn parts(whole: usize, size: usize, count: usize) -> Vec<usize> {
    (0..count).map(|part| size.min(whole.saturating_sub(part * size))).collect()
}

fn split(emit: &mut Emitter, site: &Site) -> Lowered {
    let (dim, count) = (site.axis(0)?, site.node.outputs.len());
    let whole = site.shape(0)?[dim];
    site.require(site.count("num_outputs", count as i64)? == count, "does not have `num_outputs` outputs")?;
    let even = || Ok(parts(whole, whole.div_ceil(count), count));
    cut(emit, site, dim, &site.listed("split", 1)?.map_or_else(even, |sizes| site.sizes(&sizes))?)
}

fn split_to_sequence(emit: &mut Emitter, site: &Site) -> Lowered {
    let (dim, shape) = (site.axis(0)?, site.shape(0)?);
    let given = site.listed("split", 1)?.map(|sizes| site.sizes(&sizes)).transpose()?;
    let sizes = match &given {
        Some(sizes) if !site.shape(1)?.is_empty() => sizes.clone(),
        _ => {
            let size = given.as_ref().map_or(1, |size| size[0]);
            site.fits(size > 0 && shape[dim] / size < limits::OPERATIONS)?;
            parts(shape[dim], size, shape[dim].div_ceil(size))
        }
    };
    let items = cut(emit, site, dim, &sizes)?;
    let keeps = given.is_some() || site.flag("keepdims", true)?;
    Ok(if keeps {
        items
    } else {
        items.into_iter().map(|item| reshaped(emit, item, &spliced(shape, dim, &[]))).collect()
    })
}

/// A position in the first input, or up to `beyond` after its last item. The default is the last that there is.
fn position(site: &Site, input: usize, beyond: i64) -> Result<usize> {
    let length = site.sequence(0)?.len() as i64;
    let given = site.listed("position", input)?.map_or(Ok(length + beyond - 1), |list| site.single(list))?;
    let inside = (-length..length + beyond).contains(&given);
    site.require(inside, &format!("names the position {given} of a sequence of {length}"))?;
    Ok(if given < 0 { given + length } else { given } as usize)
}

fn insert(_: &mut Emitter, site: &Site) -> Lowered {
    let mut items = site.sequence(0)?.to_vec();
    items.insert(position(site, 2, 1)?, site.input(1)?);
    Ok(items)
}

fn join(emit: &mut Emitter, site: &Site) -> Lowered {
    let (mut items, stacks) = (site.sequence(0)?.to_vec(), site.flag("new_axis", false)?);
    let first = emit.shape(*items.first().ok_or_else(|| site.malformed("has an empty sequence"))?);
    let dim = site.dim(site.integer("axis", None)?, first.len() + usize::from(stacks))?;
    for item in items.iter_mut().filter(|_| stacks) {
        site.require(emit.shape(*item) == first, "stacks tensors of different shapes")?;
        *item = reshaped(emit, *item, &[&first[..dim], &[1], &first[dim..]].concat());
    }
    Ok(vec![concatenate(emit, site, &items, dim)?])
}

/// The elements at these indices along a dimension, all of which are in range.
pub fn rearranged(emit: &mut Emitter, site: &Site, operand: Value, dim: usize, indices: &[usize]) -> Result<Value> {
    let shape = emit.shape(operand);
    let result = emit::with(&shape, dim, indices.len());
    site.admit(&result)?;
    let mut runs: Vec<Range> = Vec::new();
    for (to, &from) in indices.iter().enumerate() {
        let step = |run: &Range| from as i64 - indices[run.to + run.count - 1] as i64;
        match runs.last_mut() {
            Some(run) if step(run) != 0 && (run.count == 1 || run.from_step == step(run)) => {
                (run.from_step, run.count) = (step(run), run.count + 1);
            }
            _ => runs.push(Range::new(1, from, to)),
        }
    }
    if (1..=MOST_RUNS).contains(&runs.len()) {
        let pieces = runs.into_iter().map(|run| (operand, emit::with(&in_place(&shape), dim, run)));
        return Ok(emit.assemble(&result, None, pieces.collect()));
    }
    let indices =
        emit.constant(Array::from_bits(Element::I32, vec![indices.len()], indices.iter().map(|&at| at as u64)));
    take(emit, site, operand, dim, indices)
}

fn pad(emit: &mut Emitter, site: &Site) -> Lowered {
    let (mut value, ty) = (site.input(0)?, site.ty(0)?);
    let (dims, edges) = (named_dims(site, site.listed("axes", 3)?)?, site.listed("pads", 1)?.unwrap_or_default());
    let is_small = |edge: &i64| edge.unsigned_abs() < limits::DIMENSION as u64;
    site.require(edges.len() == 2 * dims.len() && edges.iter().all(is_small), "lacks valid `pads`")?;
    let mut padding = vec![Padding::default(); ty.shape.len()];
    dims.iter().enumerate().for_each(|(at, &dim)| padding[dim] = Padding::edges(edges[at], edges[dims.len() + at]));
    let shape = site.sizes(&Vec::from_iter(padding.iter().zip(&ty.shape).map(|(edges, &size)| edges.padded(size))))?;
    site.admit(&shape)?;

    let mode = site.choice("mode", &["constant", "edge", "reflect", "wrap"])?;
    if mode == "constant" {
        let Some(fill) = site.optional(2).filter(|&fill| !emit.is_empty(fill)) else {
            return Ok(vec![emit.pad(value, &padding, bits_of(site.float("value", 0.0)?, ty.element))]);
        };
        site.fits(site.ty(2)?.element == ty.element && site.ty(2)?.elements() == 1)?;
        let fill = emit.reshape(fill, &[]);
        return Ok(vec![emit.pad_with(value, &padding, fill)]);
    }
    for dim in (0..shape.len()).filter(|&dim| padding[dim] != Padding::default()) {
        // What is cropped is gone before the rest is repeated.
        let Padding { low, high, .. } = padding[dim];
        let (first, size) = (-low.min(0), ty.shape[dim] as i64 + low.min(0) + high.min(0));
        site.fits(shape[dim] <= limits::TABLE && (size > 0 || shape[dim] == 0))?;
        let source = |index: i64| match mode {
            "edge" => index.clamp(0, size - 1),
            "wrap" => index.rem_euclid(size),
            _ => size - 1 - (index.rem_euclid((2 * size - 2).max(1)) - (size - 1)).abs(),
        };
        let indices: Vec<_> = (0..shape[dim] as i64).map(|at| (first + source(at - low.max(0))) as usize).collect();
        value = rearranged(emit, site, value, dim, &indices)?;
    }
    Ok(vec![value])
}

fn centre(emit: &mut Emitter, site: &Site) -> Lowered {
    let (mut shape, sizes) = (site.shape(0)?.to_vec(), site.sizes(&site.constant_integers(1)?)?);
    let dims = named_dims(site, site.integers("axes")?.map(<[i64]>::to_vec))?;
    site.fits(dims.len() == sizes.len())?;
    let mut padding = vec![Padding::default(); shape.len()];
    for (dim, size) in dims.into_iter().zip(sizes) {
        let added = size as i64 - std::mem::replace(&mut shape[dim], size) as i64;
        padding[dim] = Padding::edges(added / 2, added - added / 2);
    }
    site.admit(&shape)?;
    Ok(vec![emit.pad(site.input(0)?, &padding, 0)])
}
