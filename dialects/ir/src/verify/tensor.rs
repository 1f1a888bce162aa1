//! Sizes, arrays and ports. A shape that passes can be multiplied out, in bytes, without overflow.

use super::Check;
use crate::{Array, Element, Layout, Port, Spread, Tensor};

pub const MAX_DIMENSION: usize = i32::MAX as usize;
const MAX_RANK: usize = 64;
const MAX_ELEMENTS: usize = 1 << 48;
/// Of the points of a kernel.
const MAX_POINTS: usize = 1 << 60;

fn extents(sizes: &[usize], most: usize) -> Check {
    ensure!(sizes.len() <= MAX_RANK, "{} dimensions are more than the limit of {MAX_RANK}", sizes.len());
    ensure!(sizes.iter().all(|size| (1..=MAX_DIMENSION).contains(size)), "each of {sizes:?} must be 1 to 2^31 - 1");
    let product = sizes.iter().try_fold(1_usize, |product, &size| product.checked_mul(size));
    ensure!(product.is_some_and(|product| product <= most), "{sizes:?} spans more than 2^{} elements", most.ilog2());
    Ok(())
}

pub fn shape(shape: &[usize]) -> Check {
    extents(shape, MAX_ELEMENTS)
}

pub fn factors(factors: &[usize]) -> Check {
    extents(factors, MAX_POINTS)
}

pub fn bits(bits: u64, element: Element) -> Check {
    let width = if element == Element::Bool { 1 } else { 8 * element.bytes() as u32 };
    ensure!(bits.checked_shr(width).unwrap_or(0) == 0, "{bits:#x} has too many bits for {element}");
    Ok(())
}

pub fn array(array: &Array) -> Check {
    shape(&array.shape)?;
    let needed = array.shape.iter().product::<usize>() * array.element.bytes();
    ensure!(array.bytes.len() == needed, "a constant has {} bytes, but its type needs {needed}", array.bytes.len());
    ensure!(array.element != Element::Bool || array.bytes.iter().all(|&byte| byte <= 1), "a bool is neither 0 nor 1");
    Ok(())
}

/// Whether two tensors agree in all but where they lie.
pub fn alike(a: &Tensor, b: &Tensor) -> bool {
    a.element == b.element && a.shape == b.shape
}

/// Checks that `found` are, one by one, like `expected`.
pub fn all_alike(what: &str, found: &[&Tensor], expected: &[&Tensor]) -> Check {
    ensure!(found.len() == expected.len(), "expected {} {what}, but found {}", expected.len(), found.len());
    for (at, (found, expected)) in found.iter().zip(expected).enumerate() {
        ensure!(alike(found, expected), "number {at} of the {what} is {found}, but should be {expected}");
    }
    Ok(())
}

/// Checks that a tensor of a sound shape has a layout for a region of `size`, and a tile of a sound shape.
pub fn layout(tensor: &Tensor, layout: Layout, size: [usize; 2]) -> Check {
    let bounded = layout.digits().all(|(_, spread)| match spread {
        Spread::Split { block, .. } | Spread::Window { extent: block, .. } => block <= MAX_DIMENSION,
        Spread::Partial { over, block, .. } => over < MAX_RANK && block <= MAX_DIMENSION,
        Spread::Owner(_) | Spread::Replicated => true,
    });
    let [width, height] = size;
    ensure!(bounded && layout.suits(&tensor.shape, size), "{layout:?} cannot hold {tensor} on {width}x{height} PEs");
    shape(&layout.tile(&tensor.shape))
}

/// Checks that a tensor of a sound layout lies at an aligned address, and ends by `end`.
pub fn address(tensor: &Tensor, address: u32, end: u32) -> Check {
    let (start, bytes) = (address as usize, tensor.tile_bytes());
    ensure!(start.is_multiple_of(tensor.element.bytes()), "{tensor} is not aligned at address {address}");
    ensure!(start + bytes <= end as usize, "the {bytes} bytes of {tensor} at address {address} reach past {end}");
    Ok(())
}

pub fn port(port: &Port) -> Check {
    let filled: Vec<_> = port.shape.iter().map(|&size| size.max(1)).collect();
    shape(&filled)?;
    let name = &port.name;
    ensure!(port.is_sound_part(), "`{name}` is no part of what it names");
    ensure!(!port.streamed || port.weight && port.element.bytes() <= 4, "`{name}` cannot be streamed");
    let Some(shards) = &port.shards else { return Ok(()) };
    shape(&shards.mesh)?;
    ensure!(shards.dims.len() == port.shape.len(), "the shards of `{name}` must list axes for each dimension");
    ensure!(
        distinct_below(shards.dims.iter().flatten().copied(), shards.mesh.len()),
        "the shards of `{name}` must name axes of their mesh, each at most once"
    );
    let is_seated = shards.interleaved.is_none_or(|axis| axis < shards.mesh.len());
    ensure!(is_seated, "the shards of `{name}` are interleaved along no axis of their mesh");
    for (size, axes) in port.shape.iter().zip(&shards.dims) {
        let pieces: usize = axes.iter().map(|&axis| shards.mesh[axis]).product();
        ensure!(size.is_multiple_of(pieces), "a dimension of `{name}` of size {size} does not divide among {pieces}");
    }
    if port.shape.contains(&0) { Ok(()) } else { shape(&port.resident_shape()) }
}

/// How many planes hold a port, once 8-byte elements have been `halved` or before.
pub fn planes(port: &Port, halved: bool) -> usize {
    match () {
        () if port.shape.contains(&0) || port.streamed => 0,
        () if halved && port.element.bytes() == 8 => 2,
        () => 1,
    }
}

pub fn distinct_below(numbers: impl IntoIterator<Item = usize>, end: usize) -> bool {
    let mut seen = std::collections::BTreeSet::new();
    numbers.into_iter().all(|number| number < end && seen.insert(number))
}
