//! The layouts worth considering for a shape.

use waferc_ir::{Axis, Layout, Spread};

/// The dimensions that are tried, the largest ones; this keeps tensors of high rank from taking quadratic time.
const MOST_DIMS: usize = 6;

/// Each way to spread the dimensions in `splittable` evenly, or as some layout in `hints` does.
///
/// Those from `coarse_from` on also come in larger blocks, because fewer terms can make a reduction faster. Copies
/// come first, so that among equals the layout that serves most readers wins.
pub fn layouts(
    shape: &[usize],
    splittable: &[usize],
    coarse_from: usize,
    size: [usize; 2],
    hints: &[Layout],
) -> Vec<Layout> {
    let mut dims: Vec<_> = splittable.iter().copied().filter(|&dim| shape[dim] > 1).collect();
    dims.sort_by_key(|&dim| std::cmp::Reverse(shape[dim]));
    dims.truncate(MOST_DIMS);
    dims.sort_unstable();
    let usable = |spread: &Spread| match *spread {
        Spread::Split { dim, block } => splittable.contains(&dim) && block < shape[dim],
        Spread::Partial { .. } => false,
        _ => true,
    };
    let spreads = |axis: Axis| {
        let mut spreads = vec![Spread::Replicated, Spread::Owner(0)];
        for &dim in &dims {
            let even = shape[dim].div_ceil(size[axis as usize]);
            let scales: &[usize] = if dim >= coarse_from { &[1, 2, 4] } else { &[1] };
            spreads.extend(scales.iter().map(|scale| Spread::Split { dim, block: even * scale }));
        }
        spreads.extend(hints.iter().map(|hint| hint.along(axis)));
        distinct(spreads.into_iter().filter(usable))
    };
    let (xs, ys) = (spreads(Axis::X), spreads(Axis::Y));
    let pairs = ys.iter().flat_map(|&y| xs.iter().map(move |&x| Layout { x, y }));
    let nested = dims.iter().map(|&dim| over_both(dim, shape[dim], size)).filter(|l| usable(&l.x) && usable(&l.y));
    // With equal blocks on one dimension, x would divide nothing.
    let sound =
        |layout: &Layout| layout.suits(shape, size) && (layout.x != layout.y || layout.split(Axis::X).is_none());
    let mut found: Vec<_> = pairs.filter(sound).collect();
    let further: Vec<_> = nested.filter(|layout| sound(layout) && !found.contains(layout)).collect();
    found.extend(further);
    found
}

fn over_both(dim: usize, length: usize, [width, height]: [usize; 2]) -> Layout {
    let block = length.div_ceil(width * height);
    Layout { x: Spread::Split { dim, block }, y: Spread::Split { dim, block: block * width } }
}

/// The layouts that keep each device, dimension 0, on PEs of its own: a column, else a row, else single PEs, which
/// are shared only if there are too few. Along a free axis they do as one of `choices` does.
pub fn on_devices(shape: &[usize], size: [usize; 2], choices: &[Layout]) -> Vec<Layout> {
    let devices = shape[0];
    if devices == 1 {
        return choices.to_vec();
    }
    let Some(axis) = Axis::BOTH.into_iter().find(|&axis| devices <= size[axis as usize]) else {
        let both = over_both(0, devices, size);
        let lone = |axis: Axis| size[axis as usize] == 1 || both.split(axis).is_some_and(|(_, block)| block >= devices);
        return vec![Axis::BOTH.into_iter().filter(|&a| lone(a)).fold(both, |l, a| l.with(a, Spread::Owner(0)))];
    };
    let free = choices.iter().filter(|layout| layout.split(axis.other()).is_none_or(|(dim, _)| dim != 0));
    let pinned = free.map(|layout| layout.with(axis, Spread::Split { dim: 0, block: 1 }));
    distinct(pinned.filter(|layout| layout.suits(shape, size)))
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
