//! The layouts worth considering for a shape.

use waferc_ir::{Axis, Layout, Spread, dist};

/// The dimensions that are split evenly, the largest ones; this keeps tensors of high rank from taking quadratic time.
const MOST_DIMS: usize = 4;
/// From this length on, an owner in the middle of a line saves enough to be worth weighing.
pub const LONG_LINE: usize = 48;

/// The PEs that may own a tensor along an axis of this length.
pub fn owners(length: usize) -> impl Iterator<Item = usize> {
    [0].into_iter().chain((length >= LONG_LINE).then_some(length / 2))
}

/// Each way to spread the dimensions in `splittable` evenly, or as one of `shardings` does.
///
/// Those from `coarse_from` on also come in larger blocks, because fewer terms can make a reduction faster. Copies
/// come first, so that among equals the layout that serves most readers wins.
pub fn layouts(
    shape: &[usize],
    splittable: &[usize],
    coarse_from: usize,
    size: [usize; 2],
    shardings: &[Layout],
) -> Vec<Layout> {
    let mut dims: Vec<_> = splittable.iter().copied().filter(|&dim| shape[dim] > 1).collect();
    dims.sort_by_key(|&dim| std::cmp::Reverse(shape[dim]));
    dims.truncate(MOST_DIMS);
    dims.sort_unstable();
    let usable = |spread: &Spread| match *spread {
        Spread::Split { dim, block } | Spread::Window { dim, block, .. } => {
            splittable.contains(&dim) && block < shape[dim]
        }
        _ => true,
    };
    let (nested, plain): (Vec<Layout>, Vec<_>) = shardings.iter().partition(|&&sharding| dist::is_nested(sharding));
    let spreads = |axis: Axis| {
        let length = size[axis as usize];
        // Along an axis of one PE all layouts are alike, and this one suits a port.
        let mut spreads = Vec::from_iter((length > 1).then_some(Spread::Replicated));
        spreads.extend(owners(length).map(Spread::Owner));
        spreads.extend((length == 1).then_some(Spread::Replicated));
        for &dim in &dims {
            let scales: &[usize] = if dim >= coarse_from { &[1, 2, 4] } else { &[1] };
            spreads
                .extend(scales.iter().map(|scale| Spread::Split { dim, block: shape[dim].div_ceil(length) * scale }));
        }
        spreads.extend(plain.iter().map(|sharding| sharding.along(axis)));
        distinct(spreads.into_iter().filter(usable))
    };
    let (xs, ys) = (spreads(Axis::X), spreads(Axis::Y));
    let pairs =
        ys.iter().flat_map(|&y| xs.iter().map(move |&x| Layout::new(x, y))).filter(|&pair| !dist::is_nested(pair));
    let nested = distinct(dims.iter().map(|&dim| over_both(dim, shape[dim], size)).chain(nested));
    // With equal blocks on one dimension, x would divide nothing.
    let nested = nested
        .into_iter()
        .filter(|layout| !layout.has(|spread| !usable(&spread)) && layout.along(Axis::X) != layout.along(Axis::Y));
    pairs.chain(nested).filter(|layout| layout.suits(shape, size)).collect()
}

pub fn over_both(dim: usize, length: usize, [width, height]: [usize; 2]) -> Layout {
    let block = length.div_ceil(width * height);
    Layout::new(Spread::Split { dim, block }, Spread::Split { dim, block: block * width })
}

/// Those of `layouts` that keep each device, dimension 0, on PEs of its own: a column, a row or a single PE. Only if there
/// are too few do devices share them.
pub fn on_devices(shape: &[usize], size: [usize; 2], mut layouts: Vec<Layout>) -> Vec<Layout> {
    layouts.retain(|layout| layout.extent(0, shape[0]) == 1);
    // Every port is offered this one, so that all have a map in common.
    let both = over_both(0, shape[0], size);
    let lone = |axis: Axis| size[axis as usize] == 1 || both.split(axis).is_some_and(|(_, block)| block >= shape[0]);
    layouts.push(Axis::BOTH.into_iter().filter(|&a| lone(a)).fold(both, |l, a| l.with(a, Spread::Owner(0))));
    distinct(layouts)
}

/// The layout with blocks where this one has windows.
pub fn without_halos(layout: Layout) -> Layout {
    layout.map(
        |spread| if let Spread::Window { dim, block, .. } = spread { Spread::Split { dim, block } } else { spread },
    )
}

/// The layout with copies where this one has windows.
pub fn whole_windows(layout: Layout) -> Layout {
    layout.map(|spread| if let Spread::Window { .. } = spread { Spread::Replicated } else { spread })
}

pub fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    kept
}

/// The layout with each element on one PE that has the smallest tiles, on a region of `size`.
pub fn leanest_layout(shape: &[usize], size: [usize; 2]) -> Layout {
    cheapest_layout(shape, size, |layout| layout.tile(shape).iter().map(|&extent| extent as f64).product())
}

/// The layout with each element on one PE that has the lowest price.
pub fn cheapest_layout(shape: &[usize], size: [usize; 2], price: impl Fn(Layout) -> f64) -> Layout {
    let layouts = layouts(shape, &Vec::from_iter(0..shape.len()), shape.len(), size, &[]).into_iter().map(dist::single);
    cheapest(layouts.map(|layout| (price(layout), layout))).expect("one owner will do").1
}

/// Where a splat is made for an exchange into `layout`.
pub fn for_exchange(layout: Layout, shape: &[usize], size: [usize; 2]) -> Layout {
    if layout.suits(shape, size) { layout } else { leanest_layout(shape, size) }
}

/// The first item with the lowest price.
pub fn cheapest<T>(priced: impl IntoIterator<Item = (f64, T)>) -> Option<(f64, T)> {
    priced.into_iter().min_by(|a, b| a.0.total_cmp(&b.0))
}
