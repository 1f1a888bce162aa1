//! Operations on fp8, int4 and their like, whose tensors hold bits.
//!
//! An operation that only moves elements, or leaves their meaning to its regions, takes the bits as they are. Any other takes
//! the values, and its results are rounded.

use waferc_ir::{Element, Tensor};

use super::table::{self, Entry};
use super::{Lowered, Lowering, Site};
use crate::emit::Narrow;
use crate::syntax::{Type, ValueId};

/// In a wider type these would give other results.
const BY_WIDTH: [&str; 5] = ["count_leading_zeros", "mulhi", "next_after", "popcnt", "shift_right_logical"];

/// The narrow type, if any, of each tensor of some values.
fn types(this: &Lowering, values: &[ValueId]) -> Vec<Option<Narrow>> {
    let leaves = values.iter().flat_map(|&value| this.function.values[value].leaves());
    leaves.filter_map(|leaf| if let Type::Tensor(ty) = leaf { Some(ty.narrow) } else { None }).collect()
}

/// Lowers an operation of any types.
pub fn lower<'m>(this: &mut Lowering<'m>, entry: &Entry, site: &Site<'m>) -> Lowered {
    let (takes, gives) = (types(this, &site.operation.operands), types(this, &site.operation.results));
    let Some(narrow) = takes.iter().chain(&gives).flatten().next() else { return entry.lower(this, site) };
    if let ("stablehlo.bitcast_convert", &[from], &[to]) = (entry.name, &takes[..], &gives[..]) {
        return bitcast(this, site, [from, to].map(|ty| ty.filter(|ty| ty.bits < 8)), entry);
    } else if table::only_moves(entry) {
        return entry.lower(this, site);
    } else if BY_WIDTH.iter().any(|name| entry.name.ends_with(name)) {
        return Err(site.refused(format!("is not supported on {}", narrow.name), "convert to a wider type first"));
    }
    let widen = |(&operand, ty): (_, &Option<_>)| ty.map_or(operand, |ty| this.emit.widen(operand, ty));
    let operands = Vec::from_iter(site.operands.iter().zip(&takes).map(widen));
    let wide = |(result, ty): (&Tensor, &Option<Narrow>)| {
        Tensor::new(ty.map_or(result.element, Narrow::wide), &result.shape[..])
    };
    let (inputs, results) = (this.emit.tensors(&operands), site.results.iter().zip(&gives).map(wide).collect());
    let from_float = inputs.iter().any(|input| input.element.is_float());
    let results = entry.lower(this, &Site { operands, inputs, results, ..site.clone() })?;
    let round = |(result, ty): (_, Option<Narrow>)| {
        ty.map_or(result, |ty| this.emit.narrow(result, ty, from_float && ty.wide().is_integer()))
    };
    Ok(results.into_iter().zip(gives).map(round).collect())
}

/// `parts` are the operand's type and the result's, if they have under 8 bits.
fn bitcast<'m>(this: &mut Lowering<'m>, site: &Site<'m>, parts: [Option<Narrow>; 2], entry: &Entry) -> Lowered {
    let ([operand], result) = (site.operands()?, site.result()?);
    let bits = |ty: Option<Narrow>, tensor: &Tensor| ty.map_or(crate::emit::width(tensor.element), |ty| ty.bits);
    let (from, to) = (bits(parts[0], &site.inputs[0]), bits(parts[1], result));
    if from == to || parts == [None; 2] {
        return entry.lower(this, site);
    }
    let (many, few) = if from < to { (&site.inputs[0], result) } else { (result, &site.inputs[0]) };
    let fits = many.shape == [&few.shape[..], &[from.max(to) / from.min(to)]].concat();
    site.require(fits && from.max(to) >= 8 && [2, 4].contains(&from.min(to)), "has types whose bits do not match")?;
    Ok(vec![match parts {
        [Some(ty), _] => {
            let bytes = this.emit.pack(operand, ty);
            let whole = this.emit.bitcast(bytes, result.element);
            this.emit.reshape(whole, &result.shape)
        }
        [None, ty] => {
            let bytes = this.emit.bitcast(operand, Element::U8);
            let numbers = this.emit.unpack(bytes, ty.expect("one of the two is narrow"));
            this.emit.reshape(numbers, &result.shape)
        }
    }])
}
