//! Gathers and scatters. A negative index counts from the end.

use waferc_ir::{Body, Element, ScalarOp::*, Value, spliced};

use super::table::{Entry, with};
use super::{Lowered, Site};
use crate::Result;
use crate::classes::ANY;
use crate::emit::{Access, Emitter, Scalars, Start, along, along_dim};

const CLAMPED: &str = "An index out of range reads the nearest element";
const SKIPPED: &str = "An update out of range is skipped";

pub const OPERATORS: &[Entry] = &[
    with("Gather", ANY, gather).taking("axis").note(CLAMPED),
    with("GatherElements", ANY, gather_elements).taking("axis").note(CLAMPED),
    with("GatherND", ANY, gather_points).taking("batch_dims").note(CLAMPED),
    with("ReverseSequence", ANY, reverse_sequences).taking("batch_axis time_axis"),
    with("Scatter", ANY, scatter_elements).taking("axis").note(SKIPPED),
    with("ScatterElements", ANY, scatter_elements).taking("axis reduction").note(SKIPPED),
    with("ScatterND", ANY, scatter_points).taking("reduction").note(SKIPPED),
    with("TensorScatter", ANY, update_cache).taking("axis mode").note(SKIPPED),
];

/// Indices along a dimension of this size, as `I32` that count from its start. Those out of range stay so.
pub fn from_start(emit: &mut Emitter, site: &Site, indices: Value, size: usize) -> Result<Value> {
    site.fits(emit.element(indices).is_integer())?;
    let narrow = emit.clamp_indices(indices, -1 - size as i64, size);
    Ok(emit.map(&[narrow], |body, index| {
        let (negative, wrapped) = (body.with(Lt, index[0], 0.0), body.with(Add, index[0], size as f64));
        body.select(negative, wrapped, index[0])
    }))
}

pub fn plain(factor: usize) -> Access {
    Access { start: None, factor: Some(factor) }
}

pub fn indexed(indices: Value, factors: impl IntoIterator<Item = usize>) -> Access {
    Access { start: Some(Start { indices, factors: factors.into_iter().collect() }), factor: None }
}

/// Replaces a dimension of a table by those of `indices`, which count from its start.
pub fn take(emit: &mut Emitter, site: &Site, table: Value, dim: usize, indices: Value) -> Result<Value> {
    let (shape, rank) = (spliced(&emit.shape(table), dim, &emit.shape(indices)), emit.rank(indices));
    site.admit(&shape)?;
    let mut accesses: Vec<_> = (0..dim).chain(dim + rank..shape.len()).map(plain).collect();
    accesses.insert(dim, indexed(indices, dim..dim + rank));
    Ok(emit.gather(table, &shape, accesses))
}

pub fn replacing(element: Element) -> Body {
    Body::build(&[element; 2], |_, params| vec![params[1]])
}

/// A table with `row` at one index, of rank 0, along a dimension.
pub fn put(emit: &mut Emitter, table: Value, dim: usize, index: Value, row: Value) -> Value {
    let mut accesses: Vec<_> = (0..emit.rank(row)).map(plain).collect();
    accesses.insert(dim, indexed(index, []));
    emit.scatter(&[table], &[row], accesses, &replacing(emit.element(table)))[0]
}

fn gather(emit: &mut Emitter, site: &Site) -> Lowered {
    let dim = site.axis(0)?;
    let indices = from_start(emit, site, site.input(1)?, site.shape(0)?[dim])?;
    Ok(vec![take(emit, site, site.input(0)?, dim, indices)?])
}

/// The accesses of the first input, for each element of the second.
fn elements(emit: &mut Emitter, site: &Site) -> Result<Vec<Access>> {
    let (table, shape, dim) = (site.shape(0)?, site.shape(1)?, site.axis(0)?);
    site.fits(
        table.len() == shape.len() && (0..shape.len()).all(|other| other == dim || shape[other] <= table[other]),
    )?;
    Ok(along_dim(shape.len(), dim, from_start(emit, site, site.input(1)?, table[dim])?))
}

fn gather_elements(emit: &mut Emitter, site: &Site) -> Lowered {
    let accesses = elements(emit, site)?;
    Ok(vec![emit.gather(site.input(0)?, site.shape(1)?, accesses)])
}

/// The slices of the first input that start at the points of the second: their shape together, and their accesses.
fn points(emit: &mut Emitter, site: &Site, batch: usize) -> Result<(Vec<usize>, Vec<Access>)> {
    let table = site.shape(0)?;
    let (&depth, outer) = site.shape(1)?.split_last().ok_or_else(|| site.misfit())?;
    site.fits(batch <= outer.len() && batch + depth <= table.len() && table[..batch] == outer[..batch])?;
    let shape = [outer, &table[batch + depth..]].concat();
    site.admit(&shape)?;
    let mut accesses: Vec<_> = (0..batch).map(plain).collect();
    for position in 0..depth {
        let indices = emit.component(site.input(1)?, outer.len(), position);
        accesses.push(indexed(from_start(emit, site, indices, table[batch + position])?, 0..outer.len()));
    }
    accesses.extend((outer.len()..shape.len()).map(plain));
    Ok((shape, accesses))
}

fn gather_points(emit: &mut Emitter, site: &Site) -> Lowered {
    let (shape, accesses) = points(emit, site, site.sizes(&[site.integer("batch_dims", 0)?])?[0])?;
    Ok(vec![emit.gather(site.input(0)?, &shape, accesses)])
}

fn scatter(emit: &mut Emitter, site: &Site, shape: &[usize], accesses: Vec<Access>) -> Lowered {
    let element = site.ty(0)?.element;
    site.fits(site.ty(2)?.element == element && site.shape(2)? == shape)?;
    let combine = match site.choice("reduction", &["none", "add", "mul", "max", "min", "mean"])? {
        "mean" => return scatter_mean(emit, site, accesses),
        "add" => Body::binary(Add, element),
        "mul" => Body::binary(Mul, element),
        "max" => Body::binary(Max, element),
        "min" => Body::binary(Min, element),
        _ => replacing(element),
    };
    Ok(emit.scatter(&[site.input(0)?], &[site.input(2)?], accesses, &combine))
}

/// The mean of each element and its updates. One of integers is rounded down.
fn scatter_mean(emit: &mut Emitter, site: &Site, accesses: Vec<Access>) -> Lowered {
    let element = site.ty(0)?.element;
    site.fits(element.is_float() || element.is_integer())?;
    let wide = [(element.is_float(), site.working()), (element.is_signed(), Element::I64)];
    let wide = wide.into_iter().find(|choice| choice.0).map_or(Element::U64, |choice| choice.1);
    let terms = emit.convert_each(&[site.input(0)?, site.input(2)?], &[wide; 2]);
    let ones = terms.iter().map(|&term| emit.splat(Element::I32, &emit.shape(term), 1)).collect::<Vec<_>>();
    let sums = [terms, ones].map(|sides| {
        let add = Body::binary(Add, emit.element(sides[0]));
        emit.scatter(&sides[..1], &sides[1..], accesses.clone(), &add)[0]
    });
    Ok(vec![emit.map(&sums, |body, sums| {
        let (mut sum, count) = (sums[0], body.convert(sums[1], wide));
        if element.is_signed() {
            let (negative, slack) = (body.with(Lt, sum, 0.0), body.with(Sub, count, 1.0));
            let slack = body.mask(negative, slack, 0);
            sum = body.of(Sub, sum, slack);
        }
        let mean = body.of(Div, sum, count);
        body.convert(mean, element)
    })])
}

fn scatter_elements(emit: &mut Emitter, site: &Site) -> Lowered {
    let accesses = elements(emit, site)?;
    scatter(emit, site, site.shape(1)?, accesses)
}

fn scatter_points(emit: &mut Emitter, site: &Site) -> Lowered {
    let (shape, accesses) = points(emit, site, 0)?;
    scatter(emit, site, &shape, accesses)
}

fn update_cache(emit: &mut Emitter, site: &Site) -> Lowered {
    let (cache, shape, dim) = (site.shape(0)?, site.shape(1)?, site.axis(-2)?);
    site.one_type(0..2)?;
    site.fits(dim > 0 && shape.len() == cache.len() && spliced(shape, dim, &[]) == spliced(cache, dim, &[]))?;
    let starts = site.optional(2).unwrap_or_else(|| emit.splat(Element::I64, &shape[..1], 0));
    site.fits(emit.element(starts) == Element::I64 && emit.shape(starts) == shape[..1])?;
    let circular = site.choice("mode", &["linear", "circular"])? == "circular";
    let indices = emit.compute(&[shape[0], shape[dim]], &[(starts, along([0]))], |body, start| {
        let step = body.index(1);
        let step = body.convert(step, Element::I64);
        let index = body.of(Add, start[0], step);
        if circular { body.with(Rem, index, cache[dim] as f64) } else { index }
    });
    let accesses = spliced(&Vec::from_iter((0..shape.len()).map(plain)), dim, &[indexed(indices, [0, dim])]);
    Ok(emit.scatter(&[site.input(0)?], &[site.input(1)?], accesses, &replacing(site.ty(0)?.element)))
}

fn reverse_sequences(emit: &mut Emitter, site: &Site) -> Lowered {
    let shape = site.shape(0)?;
    let dims = site.dims(&[site.integer("batch_axis", 1)?, site.integer("time_axis", 0)?], shape.len().min(2))?;
    let (batch, time) = (dims[0], dims[1]);
    site.fits(site.ty(1)?.element.is_integer() && site.shape(1)? == [shape[batch]])?;
    let lengths = emit.clamp_indices(site.input(1)?, 0, shape[time]);
    let indices = emit.compute(&shape[..2], &[(lengths, along([batch]))], |body, length| {
        let (step, last) = (body.index(time), body.with(Sub, length[0], 1.0));
        let mirrored = body.of(Sub, last, step);
        body.choose(Le, [step, last], mirrored, step)
    });
    let accesses = spliced(&Vec::from_iter((0..shape.len()).map(plain)), time, &[indexed(indices, 0..2)]);
    Ok(vec![emit.gather(site.input(0)?, shape, accesses)])
}
