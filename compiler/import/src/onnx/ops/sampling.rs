//! Images that are read at places that are data, or written back from their windows.

use waferc_ir::{Affine, Body, Element::F32, Element::I32, Scalar, ScalarOp::*, Tensor};

use super::indexing::{indexed, plain, replacing};
use super::shapes::reshaped;
use super::table::{Entry, with};
use super::windows::stated;
use super::{Lowered, STATIC, Site};
use crate::classes::{FLOAT, REAL};
use crate::emit::{Emitter, Scalars, along};

pub const OPERATORS: &[Entry] = &[
    with("AffineGrid", FLOAT, affine_grid).without_f64().taking("align_corners").note(STATIC),
    with("Col2Im", REAL, fold_columns).taking("dilations pads strides").note(STATIC),
    with("GridSample", FLOAT, grid_sample).without_f64().taking("align_corners mode padding_mode"),
    with("MaxUnpool", FLOAT, unpool).taking("kernel_shape pads strides").note(STATIC),
];

/// `x * slope + offset`.
fn line(body: &mut Body, x: Scalar, slope: f64, offset: f64) -> Scalar {
    let scaled = body.with(Mul, x, slope);
    body.with(Add, scaled, offset)
}

/// The pixels between -1 and 1: those are the centres of the outermost if `aligned`, and else their edges.
fn extent(size: usize, aligned: bool) -> f64 {
    size as f64 - f64::from(aligned)
}

fn affine_grid(emit: &mut Emitter, site: &Site) -> Lowered {
    let (sizes, aligned) = (site.sizes(&site.constant_integers(1)?)?, site.flag("align_corners", false)?);
    let [batch, _, ref image @ ..] = sizes[..] else { return Err(site.misfit()) };
    let (rank, theta, element) = (image.len(), site.input(0)?, site.ty(0)?.element);
    site.fits(site.shape(0)? == [batch, rank, rank + 1])?;
    let shape = [&[batch], image, &[rank]].concat();
    site.admit(&shape)?;
    let column = |at: usize| (theta, vec![Affine::factor(0), Affine::factor(rank + 1), Affine::constant(at as i64)]);
    Ok(vec![emit.compute(&shape, &Vec::from_iter((0..=rank).map(column)), |body, row| {
        let mut sum = body.convert(row[rank], F32);
        // The first coordinate is along the last dimension.
        for (dim, &coefficient) in (0..rank).rev().zip(row) {
            let [index, coefficient] = [body.index(1 + dim), coefficient].map(|value| body.convert(value, F32));
            let step = 2.0 / extent(image[dim], aligned).max(1.0);
            let coordinate = line(body, index, step, if aligned { -1.0 } else { step / 2.0 - 1.0 });
            let term = body.of(Mul, coefficient, coordinate);
            sum = body.of(Add, sum, term);
        }
        body.convert(sum, element)
    })])
}

/// A place, mirrored at the image's borders until it lies between them.
fn reflected(body: &mut Body, x: Scalar, size: usize, aligned: bool) -> Scalar {
    let (span, border) = (extent(size, aligned).max(1.0), if aligned { 0.0 } else { -0.5 });
    let from_border = body.with(Sub, x, border);
    let distance = body.apply(Abs, &[from_border]);
    let turned = body.with(Rem, distance, 2.0 * span);
    let past = body.with(Sub, turned, span);
    let from_far_border = body.apply(Abs, &[past]);
    line(body, from_far_border, -1.0, span + border)
}

/// The weight of a pixel at a distance under 2, with a coefficient of -0.75.
fn cubic(body: &mut Body, distance: Scalar) -> Scalar {
    let [near, far] = [[1.25, -2.25, 0.0, 1.0], [-0.75, 3.75, -6.0, 3.0]].map(|coefficients| {
        let leading = body.number(coefficients[0], F32);
        coefficients[1..].iter().fold(leading, |sum, &coefficient| {
            let product = body.of(Mul, sum, distance);
            body.with(Add, product, coefficient)
        })
    });
    let is_near = body.with(Le, distance, 1.0);
    body.select(is_near, near, far)
}

fn grid_sample(emit: &mut Emitter, site: &Site) -> Lowered {
    let ([batch, channels, image @ ..], [count, places @ .., rank]) = (site.shape(0)?, site.shape(1)?) else {
        return Err(site.misfit());
    };
    let (rank, aligned) = (*rank, site.flag("align_corners", false)?);
    site.fits(batch == count && image.len() == rank && places.len() == rank && site.ty(1)?.element.is_float())?;
    let padding = site.choice("padding_mode", &["zeros", "border", "reflection"])?;
    let taps = match site.choice("mode", &["linear", "bilinear", "nearest", "cubic", "bicubic"])? {
        "nearest" => 1,
        "linear" | "bilinear" => 2,
        _ => 4,
    };
    // The factors are the result's dimensions, and then a tap along each dimension of the image.
    let factors = [&[*batch, *channels], places, &vec![taps; rank]].concat();
    site.admit(&factors)?;
    let (mut accesses, mut reads) = (vec![plain(0), plain(1)], Vec::new());
    for (dim, &size) in image.iter().enumerate() {
        let coordinates = emit.component(site.input(1)?, rank + 1, rank - 1 - dim);
        let shape = [&[*batch], places, &[taps]].concat();
        let found = emit.kernel(&shape, &[emit.whole(coordinates)], None, |body, coordinate| {
            let [x, tap] = [coordinate[0], body.index(rank + 1)].map(|value| body.convert(value, F32));
            let fold = |body: &mut Body, x| if padding == "reflection" { reflected(body, x, size, aligned) } else { x };
            let x = line(body, x, extent(size, aligned) / 2.0, (size as f64 - 1.0) / 2.0);
            let x = fold(body, x);
            let base = body.apply(if taps == 1 { RoundEven } else { Floor }, &[x]);
            let offset = body.with(Sub, tap, f64::from(taps == 4));
            let pixel = body.of(Add, base, offset);
            let apart = body.of(Sub, pixel, x);
            let distance = body.apply(Abs, &[apart]);
            let weight = match taps {
                1 => body.number(1.0, F32),
                2 => line(body, distance, -1.0, 1.0),
                _ => cubic(body, distance),
            };
            let pixel = fold(body, pixel);
            let index = body.convert(pixel, I32);
            let (before, within) = (body.with(Lt, index, 0.0), body.with(Lt, index, size as f64));
            let inside = body.of(Xor, before, within);
            vec![index, if padding == "zeros" { body.mask(inside, weight, 0) } else { weight }]
        });
        let own: Vec<_> = [0].into_iter().chain(2..2 + rank).chain([2 + rank + dim]).collect();
        accesses.push(indexed(found[0], own.clone()));
        reads.push((found[1], along(own)));
    }
    let pixels = emit.gather(site.input(0)?, &factors, accesses);
    reads.push(emit.whole(pixels));
    let sums = emit.fold((Add, F32), (&factors, rank), &reads, |body, params| {
        let pixel = body.convert(params[rank], F32);
        params[..rank].iter().fold(pixel, |product, &weight| body.of(Mul, product, weight))
    });
    Ok(vec![emit.convert(sums, site.ty(0)?.element)])
}

/// Adds each window's elements to the pixels that they came from.
fn fold_columns(emit: &mut Emitter, site: &Site) -> Lowered {
    let (image, block) = (site.sizes(&site.constant_integers(1)?)?, site.sizes(&site.constant_integers(2)?)?);
    let (windows, rank, element) = (stated(site, &block, image.len())?, image.len(), site.ty(0)?.element);
    let counts: Vec<_> = windows.iter().zip(&image).map(|(window, &size)| window.count(size)).collect();
    site.admit(&block).and(site.admit(&counts))?;
    let (&[batch, rows, columns], each) = (site.shape(0)?, block.iter().product::<usize>()) else {
        return Err(site.misfit());
    };
    site.fits(rows % each == 0 && columns == counts.iter().product::<usize>())?;
    let (shape, factors) =
        ([&[batch, rows / each], &image[..]].concat(), [&[batch, rows / each], &block[..], &counts].concat());
    site.admit(&shape).and(site.admit(&factors))?;
    let mut accesses = vec![plain(0), plain(1)];
    for (dim, window) in windows.iter().enumerate() {
        let pixel = Affine::sum([(0, window.dilation as i64), (1, window.stride as i64)], -window.padding.low);
        let pixels = emit.compute(&[block[dim], counts[dim]], &[], |body, _| body.position(&pixel));
        accesses.push(indexed(pixels, [2 + dim, 2 + rank + dim]));
    }
    let (blank, updates) = (emit.zeros(&Tensor::new(element, shape)), reshaped(emit, site.input(0)?, &factors));
    Ok(emit.scatter(&[blank], &[updates], accesses, &Body::binary(Add, element)))
}

fn unpool(emit: &mut Emitter, site: &Site) -> Lowered {
    let (ty, sizes) = (site.ty(0)?, site.sizes(site.integers("kernel_shape")?.unwrap_or_default())?);
    site.fits(ty.shape.len() == 2 + sizes.len() && site.shape(1)? == ty.shape && site.ty(1)?.element.is_integer())?;
    let mut shape = Vec::from_iter(ty.shape.iter().map(|&size| size as i64));
    for (size, window) in shape[2..].iter_mut().zip(stated(site, &sizes, sizes.len())?) {
        *size = (*size - 1) * window.stride as i64 + window.size as i64 - window.padding.low - window.padding.high;
    }
    let shape = site.sizes(&site.listed("output_shape", 2)?.unwrap_or(shape))?;
    site.admit(&shape)?;
    let flat = Tensor::new(ty.element, [shape.iter().product()]);
    site.admit(&flat.shape)?;
    let (blank, accesses) = (emit.zeros(&flat), vec![indexed(site.input(1)?, 0..ty.shape.len())]);
    let filled = emit.scatter(&[blank], &[site.input(0)?], accesses, &replacing(ty.element))[0];
    Ok(vec![reshaped(emit, filled, &shape)])
}
