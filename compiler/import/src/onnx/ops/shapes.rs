//! Operators that keep every element, under another shape or in another order.

use waferc_ir::{Affine, Tensor, Value, spliced};

use super::broadcast::{common_shape, stretched};
use super::table::{Entry, with};
use super::{Lowered, STATIC, Site};
use crate::Result;
use crate::classes::ANY;
use crate::dims::{others, sizes_at};
use crate::emit::{Emitter, is_empty};

pub const OPERATORS: &[Entry] = &[
    with("Concat", ANY, |emit, site| Ok(vec![concatenate(emit, site, &site.rest(0)?, site.axis(None)?)?]))
        .taking("axis"),
    with("DepthToSpace", ANY, depth_to_space).taking("blocksize mode"),
    with("Expand", ANY, expand).note(STATIC),
    with("Flatten", ANY, flatten).taking("axis"),
    with("Reshape", ANY, reshape).taking("allowzero").note(STATIC),
    with("SpaceToDepth", ANY, space_to_depth).taking("blocksize mode"),
    with("Squeeze", ANY, squeeze).taking("axes").note(STATIC),
    with("Tile", ANY, tile).note(STATIC),
    with("Transpose", ANY, transpose).taking("perm"),
    with("Unsqueeze", ANY, unsqueeze).taking("axes").note(STATIC),
];

/// The elements under another shape. If only dimensions of 1 come and go it is a view, which fuses with its readers.
pub fn reshaped(emit: &mut Emitter, operand: Value, shape: &[usize]) -> Value {
    let from = emit.shape(operand);
    let long = |shape: &[usize]| Vec::from_iter((0..shape.len()).filter(|&dim| shape[dim] != 1));
    let (before, after) = (long(&from), long(shape));
    if from == shape || is_empty(shape) || sizes_at(&from, &before) != sizes_at(shape, &after) {
        return emit.reshape(operand, shape);
    }
    let mut read = vec![Affine::constant(0); from.len()];
    before.into_iter().zip(after).for_each(|(dim, factor)| read[dim] = Affine::factor(factor));
    emit.view(operand, shape, read)
}

/// Reshapes to `divided`, transposes, and reshapes to `shape`.
pub fn shuffled(emit: &mut Emitter, operand: Value, divided: &[usize], order: &[usize], shape: &[usize]) -> Value {
    let divided = reshaped(emit, operand, divided);
    let ordered = emit.transpose(divided, order);
    reshaped(emit, ordered, shape)
}

pub fn concatenate(emit: &mut Emitter, site: &Site, parts: &[Value], dim: usize) -> Result<Value> {
    let types = emit.tensors(parts);
    let first = types.first().ok_or_else(|| site.misfit())?;
    let alike = |ty: &Tensor| ty.shape.len() == first.shape.len() && ty.element == first.element;
    let across = |shape| spliced(shape, dim, &[]);
    site.fits(types.iter().all(|ty| alike(ty) && across(&ty.shape) == across(&first.shape)))?;
    site.admit(&spliced(&first.shape, dim, &[types.iter().map(|ty| ty.shape[dim]).sum()]))?;
    Ok(emit.concatenate(parts, dim))
}

fn reshape(emit: &mut Emitter, site: &Site) -> Lowered {
    let (input, wanted, zero_is_size) = (site.ty(0)?, site.constant_integers(1)?, site.flag("allowzero", false)?);
    let impossible = || {
        let remedy = "check the sizes of the model's inputs: it may have been exported for others";
        site.refused(format!("cannot make the shape {wanted:?} of {input}"), remedy)
    };
    let size = |(dim, &size): (usize, &i64)| match size {
        0 if !zero_is_size => input.shape.get(dim).copied(),
        -1 => Some(1),
        _ => usize::try_from(size).ok(),
    };
    let mut shape: Vec<_> = wanted.iter().enumerate().map(size).collect::<Option<_>>().ok_or_else(impossible)?;
    site.admit(&shape)?;
    match Vec::from_iter((0..shape.len()).filter(|&dim| wanted[dim] == -1))[..] {
        [] => {}
        [free] => shape[free] = input.elements().checked_div(shape.iter().product()).ok_or_else(impossible)?,
        _ => return Err(impossible()),
    }
    if shape.iter().product::<usize>() != input.elements() {
        return Err(impossible());
    }
    Ok(vec![reshaped(emit, site.input(0)?, &shape)])
}

fn flatten(emit: &mut Emitter, site: &Site) -> Lowered {
    let (shape, axis) = (site.shape(0)?, site.integer("axis", 1)?);
    let (outer, inner) = shape.split_at(if axis == shape.len() as i64 { shape.len() } else { site.axis(1)? });
    Ok(vec![reshaped(emit, site.input(0)?, &[outer.iter().product(), inner.iter().product()])])
}

fn squeeze(emit: &mut Emitter, site: &Site) -> Lowered {
    let shape = site.shape(0)?;
    let dims = match site.listed("axes", 1)? {
        Some(axes) => site.dims(&axes, shape.len())?,
        None => (0..shape.len()).filter(|&dim| shape[dim] == 1).collect(),
    };
    site.fits(dims.iter().all(|&dim| shape[dim] == 1))?;
    Ok(vec![reshaped(emit, site.input(0)?, &sizes_at(shape, &others(shape.len(), &dims)))])
}

fn unsqueeze(emit: &mut Emitter, site: &Site) -> Lowered {
    let (given, axes) = (site.shape(0)?, site.listed("axes", 1)?.ok_or_else(|| site.invalid("axes"))?);
    let mut shape = vec![1; given.len() + axes.len()];
    site.admit(&shape)?;
    let kept = others(shape.len(), &site.dims(&axes, shape.len())?);
    kept.into_iter().zip(given).for_each(|(dim, &size)| shape[dim] = size);
    Ok(vec![reshaped(emit, site.input(0)?, &shape)])
}

fn transpose(emit: &mut Emitter, site: &Site) -> Lowered {
    let rank = site.shape(0)?.len();
    let order = site.integers("perm")?.map_or(Ok((0..rank).rev().collect()), |axes| site.dims(axes, rank))?;
    site.fits(order.len() == rank)?;
    Ok(vec![emit.transpose(site.input(0)?, &order)])
}

fn expand(emit: &mut Emitter, site: &Site) -> Lowered {
    let from = site.shape(0)?;
    let shape = common_shape(site, &[from.to_vec(), site.sizes(&site.constant_integers(1)?)?])?;
    Ok(vec![emit.view(site.input(0)?, &shape, stretched(from, &shape))])
}

/// Repeats a dimension: as a `whole`, or else each element in place.
pub fn repeated(
    emit: &mut Emitter,
    site: &Site,
    operand: Value,
    (dim, times): (usize, usize),
    whole: bool,
) -> Result<Value> {
    let shape = emit.shape(operand);
    if times == 1 {
        return Ok(operand);
    }
    let copies = spliced(&shape, dim, &if whole { [times, shape[dim]] } else { [shape[dim], times] });
    let result = spliced(&shape, dim, &[times * shape[dim]]);
    site.admit(&copies).and(site.admit(&result))?;
    let copies = emit.broadcast(operand, &copies, &others(copies.len(), &[dim + usize::from(!whole)]));
    Ok(reshaped(emit, copies, &result))
}

fn tile(emit: &mut Emitter, site: &Site) -> Lowered {
    let repeats = site.sizes(&site.constant_integers(1)?)?;
    site.fits(repeats.len() == site.shape(0)?.len())?;
    let repeat = |value, along| repeated(emit, site, value, along, true);
    Ok(vec![repeats.into_iter().enumerate().try_fold(site.input(0)?, repeat)?])
}

/// An image's shape, the side of a block, and whether a block's place is the outer part of a channel's number.
fn blocks(site: &Site) -> Result<([usize; 4], usize, bool)> {
    let shape = site.shape(0)?.try_into().map_err(|_| site.misfit())?;
    Ok((shape, site.count("blocksize", None)?, site.choice("mode", &["DCR", "CRD"])? == "DCR"))
}

fn depth_to_space(emit: &mut Emitter, site: &Site) -> Lowered {
    let ([batch, channels, height, width], side, block_first) = blocks(site)?;
    site.fits(channels % (side * side) == 0)?;
    let depth = channels / (side * side);
    let shape = [batch, depth, height * side, width * side];
    site.admit(&shape)?;
    let (divided, order) = match block_first {
        true => ([batch, side, side, depth, height, width], [0, 3, 4, 1, 5, 2]),
        false => ([batch, depth, side, side, height, width], [0, 1, 4, 2, 5, 3]),
    };
    Ok(vec![shuffled(emit, site.input(0)?, &divided, &order, &shape)])
}

fn space_to_depth(emit: &mut Emitter, site: &Site) -> Lowered {
    let ([batch, channels, height, width], side, block_first) = blocks(site)?;
    site.fits(height % side == 0 && width % side == 0)?;
    let shape = [batch, channels.saturating_mul(side * side), height / side, width / side];
    site.admit(&shape)?;
    let order = if block_first { [0, 3, 5, 1, 2, 4] } else { [0, 1, 3, 5, 2, 4] };
    Ok(vec![shuffled(emit, site.input(0)?, &[batch, channels, shape[2], side, shape[3], side], &order, &shape)])
}
