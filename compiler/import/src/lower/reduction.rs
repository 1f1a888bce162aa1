//! Reductions, whole and over windows, and sorting.

use waferc_ir::{Body, Element, Tensor, Value};

use super::table::{ANY, BOOL, Entry, FLOAT, INTEGER, with};
use super::{Lowered, Lowering, Site};
use crate::Result;
use crate::emit::{Padding, Window};

pub const OPERATIONS: &[Entry] = &[
    with("stablehlo.reduce", ANY, reduce).note("The initial value is applied once; f16 and bf16 accumulate in f32"),
    with("stablehlo.reduce_window", ANY, reduce_window).note("Cumulative windows become scans"),
    with("stablehlo.select_and_scatter", ANY, select_and_scatter).note("Padding is never selected"),
    with("stablehlo.sort", ANY, sort).note("Always stable. The comparator must be a strict weak order"),
    with("chlo.top_k", BOOL | INTEGER | FLOAT, top_k).note("Ties go to the lower index"),
];

/// From pairs of edges, and the dilation of the operand.
pub fn paddings(edges: &[i64], dilations: &[usize]) -> Vec<Padding> {
    let padding =
        |(edges, dilation): (&[i64], &usize)| Padding { low: edges[0], high: edges[1], interior: dilation - 1 };
    edges.chunks(2).zip(dilations).map(padding).collect()
}

pub fn padded_shape(shape: &[usize], windows: &[Window]) -> Vec<usize> {
    shape.iter().zip(windows).map(|(&size, window)| window.padding.padded(size).max(0) as usize).collect()
}

/// The windows over `shape`, which must number `counts`.
fn windows(site: &Site, shape: &[usize], counts: &[usize]) -> Result<Vec<Window>> {
    let rank = shape.len();
    let sizes = site.each_size("window_dimensions", rank, 1, None)?;
    let strides = site.each_size("window_strides", rank, 1, Some(1))?;
    let dilations = site.each_size("window_dilations", rank, 1, Some(1))?;
    let edges = site.each("padding", 2 * rank, i64::MIN, Some(0))?;
    let padding = paddings(&edges, &site.each_size("base_dilations", rank, 1, Some(1))?);
    let window = |dim: usize| Window {
        size: sizes[dim],
        stride: strides[dim],
        dilation: dilations[dim],
        reversed: false,
        padding: padding[dim],
    };
    let windows: Vec<_> = (0..rank).map(window).collect();
    site.admit(&padded_shape(shape, &windows))?;
    let found: Vec<_> = windows.iter().zip(shape).map(|(window, &size)| window.count(size)).collect();
    site.require(found == counts, &format!("has {found:?} windows where {counts:?} are declared"))?;
    Ok(windows)
}

/// The inputs, their initial values, and the operator.
fn reduced<'m, 's>(this: &mut Lowering<'m>, site: &'s Site<'m>) -> Result<(&'s [Value], &'s [Value], Body)> {
    let count = site.operands.len() / 2;
    site.common_shape(0..count)?;
    let paired = site.operands.len() == 2 * count && site.results.len() == count;
    site.require(paired && site.common_shape(count..2 * count)?.is_empty(), "needs one initial value for each input")?;
    let (inputs, starts) = site.operands.split_at(count);
    Ok((inputs, starts, this.operator(site, 0, count)?))
}

fn reduce<'m>(this: &mut Lowering<'m>, site: &Site<'m>) -> Lowered {
    let (inputs, starts, operator) = reduced(this, site)?;
    Ok(this.emit.reduce(inputs, starts, &operator, &site.dims("dimensions", site.inputs[0].shape.len())?))
}

fn reduce_window<'m>(this: &mut Lowering<'m>, site: &Site<'m>) -> Lowered {
    let (inputs, starts, operator) = reduced(this, site)?;
    let windows = windows(site, &site.inputs[0].shape, &site.results[0].shape)?;
    Ok(this.emit.reduce_windows(inputs, starts, &operator, &windows))
}

/// A scalar region that compares two values of each of these types, which it takes in pairs.
fn comparator<'m>(this: &mut Lowering<'m>, site: &Site<'m>, elements: &[Element]) -> Result<Body> {
    let body = this.scalar_region(site, 0)?;
    let fits = body.params().eq(elements.iter().flat_map(|&element| [element; 2]))
        && body.result_elements() == [Element::Bool];
    site.require(fits, "needs a body that compares two elements of each operand")?;
    Ok(body)
}

fn select_and_scatter<'m>(this: &mut Lowering<'m>, site: &Site<'m>) -> Lowered {
    let [operand, source, start] = site.operands()?;
    site.require(site.inputs[2].shape.is_empty(), "needs an initial value of rank 0")?;
    let windows = windows(site, &site.inputs[0].shape, &site.inputs[1].shape)?;
    site.require(
        windows.iter().all(|window| window.dilation == 1 && window.padding.interior == 0),
        "has no dilations",
    )?;
    let keeps = comparator(this, site, &[site.inputs[0].element])?;
    let combine = this.operator(site, 1, 1)?;
    Ok(vec![this.emit.select_and_scatter([operand, source, start], &windows, &keeps, &combine)])
}

fn sort<'m>(this: &mut Lowering<'m>, site: &Site<'m>) -> Lowered {
    let rank = site.common_shape(0..site.inputs.len())?.len() as i64;
    let dim = site.each("dimension", 1, -rank, Some(-1))?[0];
    site.require((-rank..rank).contains(&dim), "has a `dimension` that its operands lack")?;
    let less = comparator(this, site, &this.emit.elements(&site.operands))?;
    Ok(this.emit.sort(&site.operands, dim.rem_euclid(rank) as usize, &less))
}

pub fn top_k(this: &mut Lowering, site: &Site) -> Lowered {
    let ([operand], count) = (site.operands()?, site.size("k", 0, None)?);
    let shape = &site.inputs[0].shape;
    site.require(shape.last().is_some_and(|&size| count <= size), "asks for more elements than there are")?;
    Ok(this
        .emit
        .top(operand, shape.len() - 1, count, !site.attributes.contains_key("largest") || site.flag("largest"))
        .to_vec())
}

pub fn approximate_top_k(this: &mut Lowering, site: &Site) -> Lowered {
    let count = site.operands.len() / 2;
    let shape = site.common_shape(0..count)?;
    let dim = site.within("mhlo.backend_config").dim("reduction_dim", shape.len())?;
    let kept = site.results.first().and_then(|result| result.shape.get(dim)).filter(|&&kept| kept <= shape[dim]);
    let kept = *kept.ok_or_else(|| site.malformed("asks for more elements than there are"))?;
    let name = Site::called(site.attributes).ok_or_else(|| site.invalid("called_computations"))?;
    let params: Vec<_> =
        site.inputs[..count].iter().flat_map(|input| vec![Tensor::new(input.element, []); 2]).collect();
    let less = this.scalar_code(site, &params, |this, arguments| this.call(site, name, arguments))?;
    site.require(less.result_elements() == [Element::Bool], "needs a comparator")?;
    Ok(this.emit.sort_first(&site.operands[..count], dim, &less, kept))
}
