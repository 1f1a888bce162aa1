//! Constants, and operations that only rearrange elements.
//!
//! The `dynamic_` operations take as operands what others take as attributes. With static types, those are constants.

use waferc_ir::{Element, Range, Value};

use super::elementwise::{one_type, stretches};
use super::table::{ANY, Entry, identity, with};
use super::{Lowered, Lowering, Site};
use crate::emit::{Padding, bits_of, demoted};
use crate::syntax::Attribute;
use crate::{Result, limits};

const CONSTANT_SHAPE: &str = "Its sizes must follow from constants";

pub const OPERATIONS: &[Entry] = &[
    with("stablehlo.broadcast", ANY, broadcast),
    with("stablehlo.broadcast_in_dim", ANY, broadcast_in_dim),
    with("stablehlo.concatenate", ANY, concatenate),
    with("stablehlo.constant", ANY, constant),
    with("stablehlo.dynamic_broadcast_in_dim", ANY, broadcast_in_dim).note("The result's type must be static"),
    with("stablehlo.dynamic_iota", ANY, iota).note("The result's type must be static"),
    with("stablehlo.dynamic_pad", ANY, dynamic_pad).note(CONSTANT_SHAPE),
    with("stablehlo.dynamic_reshape", ANY, reshape).note("The result's type must be static"),
    with("stablehlo.get_dimension_size", ANY, dimension_size),
    with("stablehlo.iota", ANY, iota),
    with("stablehlo.optimization_barrier", ANY, identity).note("Has no effect"),
    with("stablehlo.pad", ANY, pad),
    with("stablehlo.reshape", ANY, reshape),
    with("stablehlo.reverse", ANY, reverse),
    with("stablehlo.slice", ANY, slice),
    with("stablehlo.transpose", ANY, transpose),
    with("arith.constant", ANY, constant),
    with("chlo.constant", ANY, constant),
    with("chlo.constant_like", ANY, constant_like),
    with("sdy.constant", ANY, constant),
];

fn constant(this: &mut Lowering, site: &Site) -> Lowered {
    let Some(Attribute::Dense(dense)) = site.attributes.get("value") else { return Err(site.invalid("value")) };
    let (array, result) = (dense.decode(site.resources, site.location)?, site.result()?);
    site.require(this.tensors_of(&dense.ty) == site.results, "has a value of another type than its result")?;
    this.spend_constants(site, array.bytes.len())?;
    let array = if this.demote_f64 { demoted(array) } else { array };
    let splat = array.bits().next().filter(|_| array.shape.is_empty());
    Ok(vec![match splat {
        Some(bits) => this.emit.splat(result.element, &result.shape, bits),
        None => this.emit.constant(array),
    }])
}

fn constant_like(this: &mut Lowering, site: &Site) -> Lowered {
    let result = site.result()?;
    let bits = match site.attributes.get("value") {
        Some(&Attribute::Float(value)) => bits_of(value, result.element),
        Some(&Attribute::Integer(value)) if result.element.is_integer() => {
            value as u64 & u64::MAX >> (64 - 8 * result.element.bytes())
        }
        Some(&Attribute::Bool(value)) => bits_of(value.into(), result.element),
        _ => return Err(site.invalid("value")),
    };
    Ok(vec![this.emit.splat(result.element, &result.shape, bits)])
}

fn iota(this: &mut Lowering, site: &Site) -> Lowered {
    let result = site.result()?;
    Ok(vec![this.emit.iota(result.element, &result.shape, site.dim("iota_dimension", result.shape.len())?)])
}

fn dimension_size(this: &mut Lowering, site: &Site) -> Lowered {
    let shape = this.emit.shape(site.operands::<1>()?[0]);
    Ok(vec![this.emit.splat(Element::I32, &[], shape[site.dim("dimension", shape.len())?] as u64)])
}

/// The operand that is rearranged. Only a dynamic operation has a second, which repeats the result's shape.
fn source(site: &Site) -> Result<Value> {
    Ok(if site.location.op.contains("dynamic") { site.operands::<2>()?[0] } else { site.operands::<1>()?[0] })
}

fn broadcast_as(this: &mut Lowering, site: &Site, dims: &[usize]) -> Lowered {
    let (operand, result) = (source(site)?, site.result()?);
    let fits = stretches(&site.inputs[0].shape, &result.shape, dims);
    site.require(fits, &format!("cannot make {result} from {} along {dims:?}", site.inputs[0]))?;
    Ok(vec![this.emit.broadcast(operand, &result.shape, dims)])
}

fn broadcast(this: &mut Lowering, site: &Site) -> Lowered {
    broadcast_as(this, site, &Vec::from_iter(site.sizes("broadcast_sizes")?.len()..site.result()?.shape.len()))
}

fn broadcast_in_dim(this: &mut Lowering, site: &Site) -> Lowered {
    broadcast_as(this, site, &site.sizes("broadcast_dimensions")?)
}

fn reshape(this: &mut Lowering, site: &Site) -> Lowered {
    let (operand, result) = (source(site)?, site.result()?);
    site.require(
        site.inputs[0].elements() == result.elements(),
        &format!("cannot make {result} from {}", site.inputs[0]),
    )?;
    Ok(vec![this.emit.reshape(operand, &result.shape)])
}

fn transpose(this: &mut Lowering, site: &Site) -> Lowered {
    let [operand] = site.operands()?;
    let order = site.dims("permutation", this.emit.rank(operand))?;
    site.require(order.len() == this.emit.rank(operand), "has a `permutation` that leaves out a dimension")?;
    Ok(vec![this.emit.transpose(operand, &order)])
}

fn reverse(this: &mut Lowering, site: &Site) -> Lowered {
    let [operand] = site.operands()?;
    Ok(vec![this.emit.reverse(operand, &site.dims("dimensions", this.emit.rank(operand))?)])
}

fn slice(this: &mut Lowering, site: &Site) -> Lowered {
    let [operand] = site.operands()?;
    let (shape, mut piece) = (&site.inputs[0].shape, Vec::new());
    let starts = site.each_size("start_indices", shape.len(), 0, None)?;
    let limits = site.each_size("limit_indices", shape.len(), 0, None)?;
    for (dim, stride) in site.each_size("strides", shape.len(), 1, None)?.into_iter().enumerate() {
        site.require(starts[dim] <= limits[dim] && limits[dim] <= shape[dim], "reaches outside its operand")?;
        let count = (limits[dim] - starts[dim]).div_ceil(stride);
        piece.push(Range { from_step: stride as i64, ..Range::new(count, starts[dim], 0) });
    }
    Ok(vec![this.emit.slice(operand, piece)])
}

fn concatenate(this: &mut Lowering, site: &Site) -> Lowered {
    let shape = &site.result()?.shape;
    let dim = site.dim("dimension", shape.len())?;
    let fits = |part: &[usize]| part.len() == shape.len() && crate::emit::with(part, dim, shape[dim]) == *shape;
    let joins = site.inputs.iter().all(|input| fits(&input.shape))
        && site.inputs.iter().map(|input| input.shape[dim]).sum::<usize>() == shape[dim];
    site.require(joins && !site.inputs.is_empty(), "has operands that do not make up its result")?;
    one_type(site, 0)?;
    Ok(vec![this.emit.concatenate(&site.operands, dim)])
}

fn pad_by(this: &mut Lowering, site: &Site, [low, high, interior]: [Vec<i64>; 3]) -> Lowered {
    let (input, fill, result) = (&site.inputs[0], &site.inputs[1], site.result()?);
    site.require(fill.shape.is_empty() && fill.element == input.element, "needs one element of its operand's type")?;
    let padding = |dim: usize| Padding { low: low[dim], high: high[dim], interior: interior[dim].max(0) as usize };
    let padding: Vec<_> = (0..input.shape.len()).map(padding).collect();
    let padded = padding.iter().zip(&input.shape).map(|(padding, &size)| padding.padded(size));
    site.require(
        padded.eq(result.shape.iter().map(|&size| size as i64)),
        &format!("does not make {result} of {input}"),
    )?;
    Ok(vec![this.emit.pad_with(site.operands[0], &padding, site.operands[1])])
}

fn pad(this: &mut Lowering, site: &Site) -> Lowered {
    let rank = this.emit.rank(site.operands::<2>()?[0]);
    let edge = |name| site.each(name, rank, i64::MIN, None);
    pad_by(
        this,
        site,
        [edge("edge_padding_low")?, edge("edge_padding_high")?, site.each("interior_padding", rank, 0, None)?],
    )
}

fn dynamic_pad(this: &mut Lowering, site: &Site) -> Lowered {
    let rank = this.emit.rank(site.operands::<5>()?[0]);
    let amounts = [
        constant_sizes(this, site, 2, rank)?,
        constant_sizes(this, site, 3, rank)?,
        constant_sizes(this, site, 4, rank)?,
    ];
    pad_by(this, site, amounts)
}

/// The `count` integers of an operand that stands for an attribute.
pub fn constant_sizes(this: &Lowering, site: &Site, operand: usize, count: usize) -> Result<Vec<i64>> {
    let known = if count == 0 { Some(Vec::new()) } else { this.emit.known_integers(site.operands[operand]) };
    let remedy = "export the program with every size fixed";
    let values = known.ok_or_else(|| site.refused("has dynamic sizes, which depend on data", remedy))?;
    let small = values.iter().all(|value| value.unsigned_abs() < limits::DIMENSION as u128);
    site.require(small && values.len() == count, "has invalid sizes")?;
    Ok(values.into_iter().map(|value| value as i64).collect())
}
