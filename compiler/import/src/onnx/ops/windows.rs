//! Convolution and pooling. The first two dimensions are the batch and the channels, and windows slide along the rest.

use waferc_ir::{Body, Element, ScalarOp::*, Tensor, Value, spliced};

use super::broadcast::{lying_along, onto};
use super::reduction::{monoid, norm_by};
use super::shapes::shuffled;
use super::table::{Entry, with};
use super::{Lowered, Site};
use crate::Result;
use crate::classes::{FLOAT, REAL};
use crate::emit::{Convolution, Emitter, Padding, Scalars, Window};

pub const CONVOLUTION: &str = "auto_pad dilations group kernel_shape pads strides";

pub const OPERATORS: &[Entry] = &[
    with("AveragePool", FLOAT, average)
        .taking("auto_pad ceil_mode count_include_pad dilations kernel_shape pads strides"),
    with("Conv", FLOAT, convolution).taking(CONVOLUTION),
    with("ConvTranspose", FLOAT, transposed)
        .taking("auto_pad dilations group kernel_shape output_padding output_shape pads strides"),
    with("LpPool", FLOAT, norm).taking("auto_pad ceil_mode dilations kernel_shape p pads strides"),
    with("MaxPool", REAL, maximum).taking("auto_pad ceil_mode dilations kernel_shape pads storage_order strides"),
];

fn spatial<'s>(site: &'s Site) -> Result<&'s [usize]> {
    site.shape(0)?.get(2..).ok_or_else(|| site.misfit())
}

fn auto_pad(site: &Site) -> Result<&'static str> {
    site.choice("auto_pad", &["NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"])
}

/// Shares padding between two edges. An odd element goes to the end if `upper`.
fn shared(total: i64, upper: bool) -> Padding {
    let less = total.div_euclid(2);
    if upper { Padding::edges(less, total - less) } else { Padding::edges(total - less, less) }
}

/// Windows of these sizes along `count` dimensions, with the strides, dilations and pads that the attributes state.
pub fn stated(site: &Site, sizes: &[usize], count: usize) -> Result<Vec<Window>> {
    site.fits(sizes.len() == count && !sizes.contains(&0))?;
    let (strides, dilations) = (site.each("strides", count, 1)?, site.each("dilations", count, 1)?);
    let pads = site.each("pads", 2 * count, 0)?;
    let window = |at: usize| Window {
        size: sizes[at],
        stride: strides[at],
        dilation: dilations[at],
        reversed: false,
        padding: Padding::edges(pads[at] as i64, pads[count + at] as i64),
    };
    let windows: Vec<_> = (0..count).map(window).collect();
    site.admit(&Vec::from_iter(windows.iter().map(|window| window.span())))?;
    Ok(windows)
}

fn windows(site: &Site, sizes: &[usize]) -> Result<Vec<Window>> {
    let (mut windows, mode) = (stated(site, sizes, spatial(site)?.len())?, auto_pad(site)?);
    for (window, &size) in windows.iter_mut().zip(spatial(site)?).filter(|_| mode.starts_with("SAME")) {
        let reach = size.div_ceil(window.stride).saturating_sub(1) * window.stride + window.span();
        window.padding = shared(reach.saturating_sub(size) as i64, mode == "SAME_UPPER");
    }
    Ok(windows)
}

/// How many windows there are along each dimension.
fn counts(site: &Site, windows: &[Window]) -> Result<Vec<usize>> {
    let sizes = spatial(site)?.iter().zip(windows);
    let padded = sizes.clone().map(|(&size, window)| window.padding.padded(size).max(0) as usize);
    site.admit(&site.shape(0)?[..2].iter().copied().chain(padded).collect::<Vec<_>>())?;
    Ok(sizes.map(|(&size, window)| window.count(size)).collect())
}

fn convolve(
    emit: &mut Emitter,
    site: &Site,
    operands: [Value; 2],
    windows: Vec<Window>,
    element: Element,
) -> Result<Value> {
    let ([input, kernel], groups) = (operands.map(|operand| emit.shape(operand)), site.count("group", 1)?);
    site.fits(input[1] == kernel[1] * groups && kernel[0] % groups == 0)?;
    let result = Tensor::new(element, [vec![input[0], kernel[0]], counts(site, &windows)?].concat());
    site.admit(&result.shape)?;
    let in_order: Vec<_> = (0..input.len()).collect();
    let kernel_dims = [&[1, 0], &in_order[2..]].concat();
    let dims = [in_order.clone(), kernel_dims, in_order];
    Ok(emit.convolve(operands, &Convolution { dims, windows, groups, divides_batch: false }, &result))
}

/// The convolution that the attributes describe, of operands with the shapes of the node's own.
pub fn convolved(emit: &mut Emitter, site: &Site, operands: [Value; 2], element: Element) -> Result<Value> {
    let windows = windows(site, emit.shape(operands[1]).get(2..).ok_or_else(|| site.misfit())?)?;
    convolve(emit, site, operands, windows, element)
}

pub fn biased(emit: &mut Emitter, site: &Site, sums: Value, input: usize) -> Result<Value> {
    let Some(bias) = site.optional(input) else { return Ok(sums) };
    let bias = lying_along(emit, site, bias, &emit.shape(sums), 1)?;
    onto(emit, site, Add, sums, bias)
}

pub fn convolution(emit: &mut Emitter, site: &Site) -> Lowered {
    site.one_type(0..3)?;
    let element = site.ty(0)?.element;
    let sums = convolved(emit, site, site.first()?, emit.accumulator(element))?;
    let result = biased(emit, site, sums, 2)?;
    Ok(vec![emit.convert(result, element)])
}

/// A convolution of the input with gaps between its elements, by the mirrored kernel.
fn transposed(emit: &mut Emitter, site: &Site) -> Lowered {
    site.one_type(0..3)?;
    let (element, kernel, groups) = (site.ty(0)?.element, site.shape(1)?, site.count("group", 1)?);
    site.fits(kernel.len() >= 2 && kernel[0] % groups == 0)?;
    let (mut windows, sizes, mode) =
        (stated(site, &kernel[2..], spatial(site)?.len())?, spatial(site)?, auto_pad(site)?);
    let extra = site.each("output_padding", sizes.len(), 0)?;
    let wanted = site.has("output_shape").then(|| site.each("output_shape", sizes.len(), 0)).transpose()?;
    for (at, window) in windows.iter_mut().enumerate() {
        let (reach, stride) = (window.span() as i64 - 1, window.stride);
        let full = (sizes[at].saturating_sub(1) * stride + extra[at]) as i64 + reach + 1;
        let same = mode.starts_with("SAME").then(|| full.min((sizes[at] * stride) as i64));
        let cropped = match wanted.as_ref().map(|wanted| wanted[at] as i64).or(same) {
            // A result that is larger than the windows' reach grows at its end, as it does by `output_padding`.
            Some(wanted) if wanted > full => Padding::edges(0, full - wanted),
            Some(wanted) => shared(full - wanted, mode == "SAME_UPPER"),
            None => window.padding,
        };
        site.fits(cropped.low.unsigned_abs() < 1 << 32)?;
        let padding =
            Padding { low: reach - cropped.low, high: reach - cropped.high + extra[at] as i64, interior: stride - 1 };
        *window = Window { stride: 1, reversed: true, padding, ..*window };
    }
    let divided = spliced(kernel, 0, &[groups, kernel[0] / groups]);
    let order: Vec<_> = [0, 2, 1].into_iter().chain(3..divided.len()).collect();
    let shape = [&[groups * kernel[1], kernel[0] / groups], &kernel[2..]].concat();
    site.admit(&divided).and(site.admit(&shape))?;
    let kernel = shuffled(emit, site.input(1)?, &divided, &order, &shape);
    let sums = convolve(emit, site, [site.input(0)?, kernel], windows, emit.accumulator(element))?;
    let result = biased(emit, site, sums, 2)?;
    Ok(vec![emit.convert(result, element)])
}

/// A pool's windows along every dimension, and the padding that it has before `ceil_mode` adds a last window.
fn pooling(site: &Site) -> Result<(Vec<Window>, Vec<Padding>)> {
    let sizes = site.sizes(site.integers("kernel_shape")?.ok_or_else(|| site.invalid("kernel_shape"))?)?;
    let mut windows = windows(site, &sizes)?;
    let own = windows.iter().map(|window| window.padding).collect();
    let rounds_up = site.flag("ceil_mode", false)? && !auto_pad(site)?.starts_with("SAME");
    for (window, &size) in windows.iter_mut().zip(spatial(site)?).filter(|_| rounds_up) {
        // It must start before the padding at the end.
        let (count, padded) = (window.count(size), window.padding.padded(size));
        let start = (count * window.stride) as i64;
        let end = start + window.span() as i64;
        if start < size as i64 + window.padding.low && end - padded < window.stride as i64 {
            window.padding.high += end - padded;
        }
    }
    counts(site, &windows)?;
    Ok(([vec![Window::UNIT; 2], windows].concat(), own))
}

fn sums(emit: &mut Emitter, x: Value, windows: &[Window]) -> Value {
    let (add, zero) = monoid(emit, Add, emit.element(x));
    emit.reduce_windows(&[x], &[zero], &add, windows)[0]
}

fn average(emit: &mut Emitter, site: &Site) -> Lowered {
    let ((windows, own), x) = (pooling(site)?, emit.convert(site.input(0)?, site.working()));
    let total = sums(emit, x, &windows);
    // The divisor is the same pool of ones.
    let (mut counted, mut shape) = (windows[2..].to_vec(), spatial(site)?.to_vec());
    if site.flag("count_include_pad", false)? {
        for ((window, size), own) in counted.iter_mut().zip(&mut shape).zip(own) {
            (*size, window.padding) = (own.padded(*size) as usize, Padding::edges(0, window.padding.high - own.high));
        }
    }
    let is_uniform = counted.iter().all(|window| window.padding == Padding::default());
    let each = if is_uniform { counted.iter().map(|window| window.size as f64).product() } else { 1.0 };
    let ones = emit.compute(if is_uniform { &[] } else { &shape }, &[], |body, _| body.number(each, site.working()));
    let divisor = if is_uniform { ones } else { sums(emit, ones, &counted) };
    let result = onto(emit, site, Div, total, divisor)?;
    Ok(vec![emit.convert(result, site.ty(0)?.element)])
}

fn norm(emit: &mut Emitter, site: &Site) -> Lowered {
    let ((windows, _), x) = (pooling(site)?, emit.convert(site.input(0)?, site.working()));
    let result = norm_by(emit, x, site.count("p", 2)?, |emit, powers| sums(emit, powers, &windows));
    Ok(vec![emit.convert(result, site.ty(0)?.element)])
}

fn maximum(emit: &mut Emitter, site: &Site) -> Lowered {
    let ((windows, _), x, ty) = (pooling(site)?, site.input(0)?, site.ty(0)?);
    let (max, least) = monoid(emit, Max, ty.element);
    if !site.wants(1) {
        return Ok(emit.reduce_windows(&[x], &[least], &max, &windows));
    }
    site.admit(&[ty.elements()])?;
    let mut order: Vec<_> = ty.shape.iter().copied().enumerate().collect();
    if site.flag("storage_order", false)? {
        order[2..].reverse();
    }
    let positions = emit.compute(&ty.shape, &[], |body, _| body.flat_index(&order, Element::I32));
    // Padding is at position -1, and loses to anything. A NaN wins, as it does where no positions are wanted.
    let first_largest = Body::build(&[ty.element, Element::I32].repeat(2), |body, params| {
        let (earlier, later) = params.split_at(2);
        let (larger, unopposed) = (body.of(Lt, earlier[0], later[0]), body.with(Lt, earlier[1], 0.0));
        let (wins, is_nan) = (body.of(Or, larger, unopposed), body.of(Ne, later[0], later[0]));
        let wins = body.of(Or, wins, is_nan);
        earlier.iter().zip(later).map(|(&earlier, &later)| body.select(wins, later, earlier)).collect()
    });
    let nowhere = emit.splat(Element::I32, &[], u32::MAX.into());
    let found = emit.reduce_windows(&[x, positions], &[least, nowhere], &first_largest, &windows);
    Ok(vec![found[0], emit.convert(found[1], Element::I64)])
}
