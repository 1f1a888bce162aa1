//! Tensors that follow from attributes, shapes and positions.

use waferc_ir::{Array, Element, ScalarOp::*, Value};

use super::indexing::from_start;
use super::table::{Entry, nested, with};
use super::{Lowered, Lowering, STATIC, Site};
use crate::classes::{ANY, REAL};
use crate::emit::{Emitter, Scalars, along};
use crate::onnx::proto::Kind;
use crate::{Result, limits};

pub const OPERATORS: &[Entry] = &[
    nested("Constant", constant).taking("value value_float value_floats value_int value_ints"),
    nested("ConstantOfShape", filled).taking("value").note(STATIC),
    with("EyeLike", ANY, eye).taking("dtype k"),
    with("OneHot", REAL, one_hot).taking("axis").note(STATIC),
    with("Range", REAL, range).taking("stash_type").note(STATIC),
    with("Shape", ANY, shape).taking("start end"),
    with("Size", ANY, |emit, site| Ok(vec![emit.splat(Element::I64, &[], site.ty(0)?.elements() as u64)])),
    with("Trilu", ANY, triangle).taking("upper"),
];

fn stored<'m>(this: &mut Lowering<'m>, site: &Site<'m>) -> Result<Option<Value>> {
    let tensor = site.attribute("value", Kind::Tensor)?.and_then(|attribute| attribute.tensor.as_deref());
    tensor
        .map(|tensor| this.constant_of(site, site.node.outputs.first().map_or("", String::as_str), tensor))
        .transpose()
}

fn constant<'m>(this: &mut Lowering<'m>, site: &Site<'m>) -> Lowered {
    let floats =
        |shape, values: &[f32]| Array::from_bits(Element::F32, shape, values.iter().map(|x| x.to_bits().into()));
    let integers = |shape, values: &[i64]| Array::from_bits(Element::I64, shape, values.iter().map(|&x| x as u64));
    let array = if let Some(one) = site.attribute("value_float", Kind::Float)? {
        floats(vec![], &[one.float])
    } else if let Some(list) = site.attribute("value_floats", Kind::Floats)? {
        floats(vec![list.floats.len()], &list.floats)
    } else if let Some(one) = site.attribute("value_int", Kind::Integer)? {
        integers(vec![], &[one.integer])
    } else if let Some(list) = site.integers("value_ints")? {
        integers(vec![list.len()], list)
    } else {
        return Ok(vec![stored(this, site)?.ok_or_else(|| site.invalid("value"))?]);
    };
    Ok(vec![this.emit.constant(array)])
}

fn filled<'m>(this: &mut Lowering<'m>, site: &Site<'m>) -> Lowered {
    let shape = site.sizes(&site.constant_integers(0)?)?;
    site.admit(&shape)?;
    let (element, bits) = match stored(this, site)?.map(|value| (this.emit.element(value), this.emit.known(value))) {
        None => (Element::F32, 0),
        Some((element, Some(&[bits]))) => (element, bits),
        Some(_) => return Err(site.invalid("value")),
    };
    Ok(vec![this.emit.splat(element, &shape, bits)])
}

fn shape(emit: &mut Emitter, site: &Site) -> Lowered {
    let shape = site.shape(0)?;
    let rank = shape.len() as i64;
    let bound = |at: i64| (if at < 0 { at + rank } else { at }).clamp(0, rank) as usize;
    let sizes = shape.get(bound(site.integer("start", 0)?)..bound(site.integer("end", rank)?)).unwrap_or_default();
    Ok(vec![emit.constant(Array::from_bits(Element::I64, vec![sizes.len()], sizes.iter().map(|&size| size as u64)))])
}

fn range(emit: &mut Emitter, site: &Site) -> Lowered {
    site.one_type(0..3)?;
    let element = site.ty(0)?.element;
    let number = |at| site.single(site.constant_numbers(at)?);
    let count = ((number(1)? - number(0)?) / number(2)?).ceil();
    site.require(count < limits::DIMENSION as f64, "has a `delta` of 0, or 2^31 elements or more")?;
    let reads = [site.input(0)?, site.input(2)?].map(|input| (emit.reshape(input, &[]), Vec::new()));
    let wide = if element.is_float() { site.working() } else { element };
    Ok(vec![emit.compute(&[count as usize], &reads, |body, params| {
        let [index, start, delta] = [body.index(0), params[0], params[1]].map(|value| body.convert(value, wide));
        let advance = body.of(Mul, index, delta);
        let value = body.of(Add, start, advance);
        body.convert(value, element)
    })])
}

fn eye(emit: &mut Emitter, site: &Site) -> Lowered {
    let (input, diagonal) = (site.ty(0)?, site.integer("k", 0)?.clamp(i32::MIN.into(), i32::MAX.into()));
    site.fits(input.shape.len() == 2)?;
    let element = site.element("dtype")?.unwrap_or(input.element);
    Ok(vec![emit.compute(&input.shape, &[], |body, _| {
        let (row, column) = (body.index(0), body.index(1));
        let offset = body.of(Sub, column, row);
        let on = body.with(Eq, offset, diagonal as f64);
        body.convert(on, element)
    })])
}

fn triangle(emit: &mut Emitter, site: &Site) -> Lowered {
    let (shape, upper) = (site.shape(0)?, site.flag("upper", true)?);
    let diagonal = site.optional(1).unwrap_or_else(|| emit.splat(Element::I64, &[], 0));
    site.fits(shape.len() >= 2 && emit.tensor(diagonal).elements() == 1 && emit.element(diagonal) == Element::I64)?;
    let diagonal = emit.reshape(diagonal, &[]);
    let diagonal = emit.clamp_indices(diagonal, i32::MIN.into(), i32::MAX as usize);
    Ok(vec![emit.map(&[site.input(0)?, diagonal], |body, params| {
        let (row, column) = (body.index(shape.len() - 2), body.index(shape.len() - 1));
        let offset = body.of(Sub, column, row);
        let kept = if upper { body.of(Le, params[1], offset) } else { body.of(Le, offset, params[1]) };
        body.mask(kept, params[0], 0)
    })])
}

fn one_hot(emit: &mut Emitter, site: &Site) -> Lowered {
    let (given, values) = (site.shape(0)?, site.input(2)?);
    let depth = site.sizes(&[site.single(site.constant_numbers(1)?)? as i64])?[0];
    let dim = site.dim(site.integer("axis", -1)?, given.len() + 1)?;
    let shape = &[&given[..dim], &[depth], &given[dim..]].concat();
    site.admit(shape)?;
    site.fits(site.shape(2)? == [2])?;
    let is_integer = site.ty(0)?.element.is_integer();
    let indices = if is_integer { site.input(0)? } else { emit.convert(site.input(0)?, Element::I32) };
    let indices = from_start(emit, site, indices, depth)?;
    let [off, on] = [0, 1].map(|at| (emit.component(values, 0, at), Vec::new()));
    let reads = [(indices, along((0..shape.len()).filter(|&factor| factor != dim))), on, off];
    Ok(vec![emit.compute(shape, &reads, |body, params| {
        let hot = body.is_at(dim, params[0]);
        body.select(hot, params[1], params[2])
    })])
}
