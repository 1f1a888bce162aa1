//! Fourier transforms. ONNX has a complex number's parts along a last dimension, which is 1 for a real one.

use waferc_ir::{Array, Element, Element::F32, ScalarOp::*, Value};

use super::broadcast::onto;
use super::indexing::take;
use super::shapes::reshaped;
use super::table::{Entry, with};
use super::{Lowered, STATIC, Site};
use crate::classes::FLOAT;
use crate::dims::others;
use crate::emit::{Emitter, Transform};
use crate::{Result, limits};

pub const OPERATORS: &[Entry] = &[
    with("DFT", FLOAT, dft).without_f64().taking("axis inverse onesided").note(STATIC),
    with("STFT", FLOAT, short_time).without_f64().taking("onesided").note(STATIC),
];

/// The first input as f32 or as complex numbers.
fn numbers(emit: &mut Emitter, site: &Site) -> Result<Value> {
    let (x, shape) = (emit.convert(site.input(0)?, F32), site.shape(0)?);
    site.fits(shape.len() >= 2 && matches!(shape.last(), Some(1 | 2)) && !shape.contains(&0))?;
    let last = shape.len() - 1;
    let parts = Vec::from_iter((0..shape[last]).map(|part| emit.component(x, last, part)));
    Ok(if parts.len() == 1 { parts[0] } else { emit.map(&parts, |body, parts| body.apply(Complex, parts)) })
}

/// Transforms a dimension, which is cut or padded to suit a signal of this length.
fn transformed(emit: &mut Emitter, site: &Site, x: Value, (dim, length): (usize, usize), how: Transform) -> Lowered {
    site.require((1..=limits::TRANSFORM).contains(&length), &format!("needs from 1 to {} points", limits::TRANSFORM))?;
    site.fits(!how.real || how.inverse || emit.element(x) == F32)?;
    let (shape, wanted) = (emit.shape(x), if how.real && how.inverse { length / 2 + 1 } else { length });
    site.admit(&crate::emit::with(&shape, dim, length))?;
    let x = if shape[dim] < wanted { emit.pad_dim(x, dim, wanted, 0) } else { emit.slice_dim(x, dim, 0, wanted) };
    let x = if how.inverse { emit.convert(x, Element::C64) } else { x };
    let order = [others(shape.len(), &[dim]), vec![dim]].concat();
    let rows = emit.transpose(x, &order);
    let spectra = emit.fourier(rows, &[length], how);
    let back = Vec::from_iter((0..shape.len()).filter_map(|own| order.iter().position(|&other| other == own)));
    let result = emit.transpose(spectra, &back);
    let parts = match emit.element(result) {
        F32 => vec![result],
        _ => Vec::from([Real, Imag].map(|part| emit.map(&[result], |body, x| body.apply(part, x)))),
    };
    let column = [emit.shape(result), vec![1]].concat();
    let parts = Vec::from_iter(parts.into_iter().map(|part| reshaped(emit, part, &column)));
    let joined = emit.concatenate(&parts, shape.len());
    Ok(vec![emit.convert(joined, site.ty(0)?.element)])
}

fn size(site: &Site, input: usize) -> Result<Option<usize>> {
    site.optional(input).map(|_| site.single(site.sizes(&site.constant_integers(input)?)?)).transpose()
}

fn dft(emit: &mut Emitter, site: &Site) -> Lowered {
    let (x, shape) = (numbers(emit, site)?, site.shape(0)?);
    let given = site.optional(2).map(|_| site.single(site.constant_integers(2)?)).transpose()?;
    let dim = site.dim(given.unwrap_or(site.integer("axis", if site.opset < 20 { 1 } else { -2 })?), shape.len())?;
    site.require(dim + 1 < shape.len(), "names the axis of the parts")?;
    let how = Transform { inverse: site.flag("inverse", false)?, real: site.flag("onesided", false)? };
    let length = size(site, 1)?.unwrap_or(if how.real && how.inverse { 2 * (shape[dim] - 1) } else { shape[dim] });
    transformed(emit, site, x, (dim, length), how)
}

fn short_time(emit: &mut Emitter, site: &Site) -> Lowered {
    let signal = if site.shape(0)?.len() == 2 { emit.convert(site.input(0)?, F32) } else { numbers(emit, site)? };
    let [batch, total] = emit.shape(signal)[..] else { return Err(site.misfit()) };
    let window = site.optional(2);
    let length = size(site, 3)?.or(window.map(|window| emit.tensor(window).elements())).unwrap_or(total);
    let step = size(site, 1)?.filter(|&step| step > 0 && length <= total && batch > 0).ok_or_else(|| site.misfit())?;
    let count = 1 + (total - length) / step;
    site.require(count * length <= limits::CONSTANT_BYTES / 64, "has too many frames")?;
    let places = (0..count).flat_map(|frame| (0..length).map(move |at| (frame * step + at) as u64));
    let places = emit.constant(Array::from_bits(Element::I32, vec![count, length], places));
    let frames = take(emit, site, signal, 1, places)?;
    let frames = window.map_or(Ok(frames), |window| onto(emit, site, Mul, frames, window))?;
    transformed(emit, site, frames, (2, length), Transform { inverse: false, real: site.flag("onesided", true)? })
}
