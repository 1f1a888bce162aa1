//! Resizing, one dimension at a time. Where each result samples its input follows from the shapes, so the indices and the
//! weights of those samples are tables.
//!
//! Sizes and coordinates are computed in f32, in onnxruntime's order of operations. A scale such as 1/3 or 0.7 is stored
//! as an f32, and a wider type would keep its rounding error, and so land on the other side of a whole number.

use waferc_ir::{Array, Element, Value};

use super::broadcast::{lying_along, zip};
use super::indexing::take;
use super::shapes::repeated;
use super::slices::rearranged;
use super::table::{Entry, with};
use super::{Lowered, STATIC, Site};
use crate::classes::ANY;
use crate::emit::{self, Emitter, Scalars, along, bits_of};
use crate::{Result, limits};

pub const OPERATORS: &[Entry] = &[with("Resize", ANY, resize)
    .without_f64()
    .taking(
        "antialias axes coordinate_transformation_mode cubic_coeff_a exclude_outside extrapolation_value \
         keep_aspect_ratio_policy mode nearest_mode",
    )
    .note(STATIC)];

const CROP: &str = "tf_crop_and_resize";
/// A coordinate that is this close to halfway between two elements counts as a tie.
const TIE: f32 = 1e-6;
const TRANSFORMS: &[&str] = &[
    "half_pixel",
    "half_pixel_symmetric",
    "pytorch_half_pixel",
    "align_corners",
    "asymmetric",
    "tf_half_pixel_for_nn",
    CROP,
];

/// How one dimension is resized.
struct Stretch {
    dim: usize,
    from: usize,
    to: usize,
    scale: f32,
    /// The part that is kept, from 0 to 1.
    crop: [f32; 2],
}

impl Stretch {
    /// Where an index of the result lies in the input.
    fn source(&self, transform: &str, index: usize) -> f32 {
        let (x, from, to, [start, end]) = (index as f32, self.from as f32, self.to as f32, self.crop);
        let centred = (x + 0.5) / self.scale;
        match transform {
            CROP if self.to == 1 => (start + end) / 2.0 * (from - 1.0),
            CROP => start * (from - 1.0) + x * (end - start) * (from - 1.0) / (to - 1.0),
            _ if self.scale == 1.0 => x,
            "pytorch_half_pixel" | "align_corners" if self.to == 1 => 0.0,
            "half_pixel_symmetric" => {
                let offset = from / 2.0 * (1.0 - to / (from * self.scale));
                (f64::from(offset) + f64::from(x + 0.5) / f64::from(self.scale) - 0.5) as f32
            }
            "align_corners" => x * (from - 1.0) / (to - 1.0),
            "asymmetric" => x / self.scale,
            "tf_half_pixel_for_nn" => centred,
            _ => centred - 0.5,
        }
    }

    fn clamp(&self, index: f64) -> usize {
        (index as usize).min(self.from - 1)
    }
}

fn stretches(emit: &Emitter, site: &Site, transform: &str) -> Result<Vec<Stretch>> {
    let shape = site.shape(0)?;
    let dims = site.integers("axes")?.map_or(Ok((0..shape.len()).collect()), |axes| site.dims(axes, shape.len()))?;
    let list = |input, count| {
        let given = site.optional(input).filter(|&list| !emit.is_empty(list)).map(|_| site.constant_numbers(input));
        let given = given.transpose()?;
        site.fits(given.iter().all(|list| list.len() == count && list.iter().all(|x| x.is_finite()))).map(|()| given)
    };
    let crops = if transform == CROP { list(1, 2 * dims.len())? } else { None };
    let (scales, sizes) = (list(2, dims.len())?, list(3, dims.len())?);
    let ratios = sizes.iter().flatten().zip(&dims).map(|(size, &dim)| *size as f32 / shape[dim] as f32);
    let common = match site.choice("keep_aspect_ratio_policy", &["stretch", "not_larger", "not_smaller"])? {
        "not_larger" => ratios.reduce(f32::min),
        "not_smaller" => ratios.reduce(f32::max),
        _ => None,
    };
    let stretch = |(at, &dim): (usize, &usize)| {
        let (from, crop) = (shape[dim], crops.as_ref().map_or([0.0, 1.0], |crops| [crops[at], crops[dims.len() + at]]));
        let crop = crop.map(|edge| edge as f32);
        let (scale, to) = match (&scales, &sizes, common) {
            (None, Some(_), Some(scale)) => (scale, (scale * from as f32).round().into()),
            (None, Some(sizes), None) => (sizes[at] as f32 / from as f32, sizes[at]),
            (Some(scales), None, _) => (scales[at] as f32, (scales[at] as f32 * from as f32).floor().into()),
            _ => return Err(site.malformed("needs either scales or sizes")),
        };
        site.require(to == 0.0 || from > 0 && (1.0..=limits::TABLE as f64).contains(&to), "has sizes out of range")?;
        Ok(Stretch { dim, from, to: to as usize, scale, crop })
    };
    dims.iter().enumerate().map(stretch).collect()
}

fn nearest(emit: &mut Emitter, site: &Site, x: Value, stretch: &Stretch, sources: &[f32]) -> Result<Value> {
    let round = match site.choice("nearest_mode", &["round_prefer_floor", "round_prefer_ceil", "floor", "ceil"])? {
        "round_prefer_floor" => |x: f32| if x - x.floor() - 0.5 <= TIE { x.floor() } else { x.ceil() },
        "round_prefer_ceil" => |x: f32| if x - x.floor() - 0.5 < -TIE { x.floor() } else { x.ceil() },
        "floor" => f32::floor,
        _ => f32::ceil,
    };
    let (indices, times) =
        (Vec::from_iter(sources.iter().map(|&x| stretch.clamp(round(x).into()))), stretch.to / stretch.from);
    if times * stretch.from == stretch.to && indices.iter().enumerate().all(|(at, &index)| index == at / times) {
        return repeated(emit, site, x, (stretch.dim, times), false);
    }
    rearranged(emit, site, x, stretch.dim, &indices)
}

fn interpolated(
    emit: &mut Emitter,
    site: &Site,
    x: Value,
    stretch: &Stretch,
    sources: &[f32],
    cubic: bool,
) -> Result<Value> {
    let (a, excludes) = (site.float("cubic_coeff_a", -0.75)?, site.flag("exclude_outside", false)?);
    let filter = |x: f64| match cubic {
        false => (1.0 - x).max(0.0),
        true if x <= 1.0 => ((a + 2.0) * x - (a + 3.0)) * x * x + 1.0,
        true if x < 2.0 => a * (((x - 5.0) * x + 8.0) * x - 4.0),
        true => 0.0,
    };
    let narrowing: f64 = if site.flag("antialias", false)? { stretch.scale.min(1.0).into() } else { 1.0 };
    let reach = (if cubic { 2.0 } else { 1.0 } / narrowing).ceil();
    site.require((1.0..=limits::TABLE as f64).contains(&(reach * stretch.to as f64)), "has sizes out of range")?;
    let taps = 2 * reach as usize;
    let (mut indices, mut weights) = (Vec::new(), Vec::new());
    for source in sources.iter().map(|&source| f64::from(source)) {
        let places = (0..taps).map(|tap| source.floor() + 1.0 - reach + tap as f64);
        let counts = |place: f64| !excludes || (0.0..stretch.from as f64).contains(&place);
        let own =
            places.clone().map(|place| if counts(place) { filter((place - source).abs() * narrowing) } else { 0.0 });
        let sum: f64 = own.clone().sum();
        weights.extend(own.map(|weight| bits_of(weight / sum, Element::F32)));
        indices.extend(places.map(|place| stretch.clamp(place) as u64));
    }
    let indices = emit.constant(Array::from_bits(Element::I32, vec![stretch.to, taps], indices));
    let weights = emit.constant(Array::from_bits(Element::F32, vec![stretch.to, taps], weights));
    let (shape, dim) = (emit::with(&emit.shape(x), stretch.dim, stretch.to), stretch.dim);
    let samples =
        (take(emit, site, x, dim, indices)?, along((0..=dim).chain([shape.len()]).chain(dim + 1..shape.len())));
    Ok(emit.contract(&[&shape[..], &[taps]].concat(), 1, [samples, (weights, along([dim, shape.len()]))], Element::F32))
}

fn resize(emit: &mut Emitter, site: &Site) -> Lowered {
    site.since(11)?;
    let (mode, element) = (site.choice("mode", &["nearest", "linear", "cubic"])?, site.ty(0)?.element);
    let transform = site.choice("coordinate_transformation_mode", TRANSFORMS)?;
    let (mut x, mut insides) = (site.input(0)?, Vec::new());
    let stretches = stretches(emit, site, transform)?;
    // Even if its scale is not quite 1, onnxruntime copies a dimension that keeps its size: with `antialias`, or if all do.
    let keeps_size = |stretch: &Stretch| transform != CROP && stretch.from == stretch.to;
    let copies = site.flag("antialias", false)? || stretches.iter().all(keeps_size);
    for stretch in stretches.into_iter().filter(|stretch| !(copies && keeps_size(stretch))) {
        let sources: Vec<_> = (0..stretch.to).map(|index| stretch.source(transform, index)).collect();
        x = if stretch.to == 0 || sources.iter().copied().eq((0..stretch.from).map(|index| index as f32)) {
            emit.slice_dim(x, stretch.dim, 0, stretch.to)
        } else if mode == "nearest" {
            nearest(emit, site, x, &stretch, &sources)?
        } else {
            interpolated(emit, site, x, &stretch, &sources, mode == "cubic")?
        };
        let inside = sources.iter().map(|source| (0.0..=stretch.from as f32 - 1.0).contains(source).into());
        insides.extend(
            (transform == CROP).then(|| (stretch.dim, Array::from_bits(Element::Bool, vec![stretch.to], inside))),
        );
    }
    x = emit.convert(x, element);
    let outside = bits_of(site.float("extrapolation_value", 0.0)?, element);
    for (dim, inside) in insides {
        let inside = emit.constant(inside);
        let inside = lying_along(emit, site, inside, &emit.shape(x), dim)?;
        x = zip(emit, site, [inside, x], |body, [inside, x]| body.mask(inside, x, outside))?;
    }
    Ok(vec![x])
}
