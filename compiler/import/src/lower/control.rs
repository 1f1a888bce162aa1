//! Loops, branches, calls and tuples.

use waferc_ir::{Block, Element, OpKind, Tensor, Value};

use super::table::{self, ANY, BOOL, Entry, INTEGER, identity, with};
use super::{Lowered, Lowering, Site, list, tensor_count};
use crate::Result;
use crate::emit::Scalars;
use crate::syntax::Type;

pub const OPERATIONS: &[Entry] = &[
    with("func.call", ANY, |this, site| this.call(site, site.text("callee")?, &site.operands))
        .note("Inlined; no recursion"),
    with("stablehlo.after_all", ANY, identity).note("Tokens carry nothing, and are no arguments or results"),
    with("stablehlo.case", INTEGER, case),
    with("stablehlo.composite", ANY, composite).note("By its decomposition, unless it wraps a `chlo` function"),
    with("stablehlo.create_token", ANY, identity),
    with("stablehlo.get_tuple_element", ANY, tuple_element),
    with("stablehlo.if", BOOL, branch),
    with("stablehlo.tuple", ANY, identity).note("Each tensor of a tuple is an argument or a result of its own"),
    with("stablehlo.while", ANY, while_loop).note("Stays a loop, whether or not the trip count is data"),
];

fn composite<'m>(this: &mut Lowering<'m>, site: &Site<'m>) -> Lowered {
    match table::composite(site.text("name")?) {
        Some(entry) => super::narrow::lower(this, entry, &site.within("composite_attributes")),
        None => this.call(site, site.text("decomposition")?, &site.operands),
    }
}

fn tuple_element(this: &mut Lowering, site: &Site) -> Lowered {
    let types: Vec<_> = site.operation.operands.iter().map(|&value| &this.function.values[value]).collect();
    let [Type::Tuple(parts)] = types[..] else { return Err(site.malformed("takes one tuple")) };
    let index = site.dim("index", parts.len())?;
    let before: usize = parts[..index].iter().map(tensor_count).sum();
    Ok(site.operands[before..][..tensor_count(&parts[index])].to_vec())
}

/// A region as a block of its own, which must take and give these types.
fn block<'m>(
    this: &mut Lowering<'m>,
    site: &Site<'m>,
    number: usize,
    params: &[Tensor],
    expected: &[Tensor],
) -> Result<Block> {
    let (outer, arguments) = this.emit.open(params);
    let results = this.region(site, site.region(number)?, &arguments)?;
    let actual = this.emit.tensors(&results);
    site.require(actual == expected, &format!("has a body that gives {}, not {}", list(&actual), list(expected)))?;
    Ok(this.emit.close(outer, &results))
}

fn while_loop<'m>(this: &mut Lowering<'m>, site: &Site<'m>) -> Lowered {
    let condition = block(this, site, 0, &site.inputs, &[Tensor::new(Element::Bool, [])])?;
    let body = block(this, site, 1, &site.inputs, &site.inputs)?;
    Ok(this.emit.control(OpKind::While { condition, body }, &site.operands, &site.inputs))
}

fn choose<'m>(this: &mut Lowering<'m>, site: &Site<'m>, index: Value) -> Lowered {
    site.require(this.emit.tensor(index) == Tensor::new(Element::I32, []), "must choose by one i32 or i1")?;
    let last = site.operation.regions.len().saturating_sub(1);
    if let Some(&[known]) = this.emit.known(index).or((last == 0).then_some(&[0])) {
        return this.region(site, site.region(last.min(known as usize))?, &[]);
    }
    let blocks = (0..=last).map(|number| block(this, site, number, &[], &site.results)).collect::<Result<_>>()?;
    Ok(this.emit.control(OpKind::Case(blocks), &[index], &site.results))
}

fn case<'m>(this: &mut Lowering<'m>, site: &Site<'m>) -> Lowered {
    choose(this, site, site.operands::<1>()?[0])
}

fn branch<'m>(this: &mut Lowering<'m>, site: &Site<'m>) -> Lowered {
    site.require(site.operation.regions.len() == 2, "needs two branches")?;
    let index = this.emit.map(&site.operands::<1>()?, |body, params| {
        let otherwise = body.not(params[0]);
        body.convert(otherwise, Element::I32)
    });
    choose(this, site, index)
}
