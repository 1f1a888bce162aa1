//! The layouts with several digits an axis that are worth considering for a shape.

use waferc_ir::dist::{self, Placed};
use waferc_ir::{Axis, Digit, Element, Layout, MOST_DIGITS, Spread};

use crate::layouts::{distinct, without_halos};

/// The largest dimensions share the digits. With a further one, the assignments would double.
const MOST_DIMS: usize = 5;

/// A region, and the segments in which its collectives run. A side that is the region's leaves that axis one digit.
#[derive(Clone, Copy)]
pub struct Tiling {
    pub size: [usize; 2],
    pub segment: [usize; 2],
}

/// The layout in which a digit that splits nothing divides a tile's `dim` evenly.
pub fn divided(layout: Layout, digit: Digit, dim: usize, shape: &[usize], size: [usize; 2]) -> Option<Layout> {
    let extent = layout.extent(dim, shape[dim]).min(shape[dim]);
    let block = extent.div_ceil(digit.length(size[digit.axis as usize]));
    (block < extent).then(|| layout.with_role(digit, Spread::Split { dim, block }))
}

/// The layout with each block grown until it divides its dimension. That leaves PEs idle, and lets the blocks pass a reshape.
pub fn rounded(layout: Layout, shape: &[usize]) -> Layout {
    layout.map(|spread| match spread {
        Spread::Split { dim, block } if layout.splits_of(dim).count() == 1 => Spread::Split {
            dim,
            block: (block..2 * block).find(|&it| shape[dim].is_multiple_of(it) && it < shape[dim]).unwrap_or(block),
        },
        other => other,
    })
}

fn is_free(spread: Spread) -> bool {
    matches!(spread, Spread::Replicated | Spread::Owner(_))
}

impl Tiling {
    /// Each way to give the digits that `layout` leaves free to some of `dims`, or to leave them as they are.
    pub fn completions(self, layout: Layout, shape: &[usize], dims: &[usize]) -> Vec<Layout> {
        let mut dims = Vec::from_iter(dims.iter().copied().filter(|&dim| layout.extent(dim, shape[dim]) > 1));
        dims.sort_by_key(|&dim| std::cmp::Reverse(layout.extent(dim, shape[dim])));
        dims.truncate(MOST_DIMS);
        let cut = |layout: Layout, axis: Axis| {
            let period = self.segment[axis as usize];
            let is_wanted = period < self.size[axis as usize]
                && layout.segment()[axis as usize].is_none()
                && is_free(layout.along(axis));
            layout.cut(axis, period, shape).filter(|_| is_wanted)
        };
        let mut starts = vec![layout];
        Axis::BOTH
            .into_iter()
            .for_each(|axis| starts.extend(starts.clone().into_iter().filter_map(|start| cut(start, axis))));
        let mut found = Vec::new();
        for start in starts {
            // Higher digits take the larger blocks, and y's before x's.
            let mut free = Vec::from_iter(start.digits().filter(|role| is_free(role.1)).map(|role| role.0));
            free.sort_by_key(|digit| (digit.stride == 1, digit.axis == Axis::X));
            let assign = |layouts: Vec<Layout>, digit: Digit| {
                let choices = |layout: Layout| {
                    dims.iter().filter_map(move |&dim| divided(layout, digit, dim, shape, self.size)).chain([layout])
                };
                Vec::from_iter(layouts.into_iter().flat_map(choices))
            };
            // Two digits of an axis that split one dimension do no better than the whole axis.
            let is_plainer = |layout: &Layout, axis: Axis| {
                let mut splits = layout
                    .digits_along(axis)
                    .filter(|role| free.contains(&role.0))
                    .map(|role| role.1.split().map(|it| it.0));
                splits.next().zip(splits.next()).is_some_and(|(low, high)| low == high)
            };
            let all = free.iter().copied().fold(vec![start], assign).into_iter();
            found.extend(
                all.filter(|layout| !Axis::BOTH.iter().any(|&axis| is_plainer(layout, axis))).map(Layout::merged),
            );
        }
        found.retain(|layout| layout.suits(shape, self.size));
        found
    }

    /// Those completions whose tiles have at most `slack` times the fewest elements, the smallest first.
    pub fn lean_completions(self, layout: Layout, shape: &[usize], dims: &[usize], slack: f64) -> Vec<Layout> {
        let mut sized =
            Vec::from_iter(self.completions(layout, shape, dims).into_iter().map(|it| (elements(it, shape), it)));
        sized.sort_by(|a, b| a.0.total_cmp(&b.0));
        let most = sized.first().map_or(0.0, |least| slack * least.0);
        sized.into_iter().take_while(|entry| entry.0 <= most).map(|entry| entry.1).collect()
    }

    /// The layouts from which a `need` is cheap to meet: its own blocks, and those with some of its copies spread out.
    pub fn sources(self, need: Layout, shape: &[usize]) -> Vec<Layout> {
        let blocks = without_halos(need).merged();
        let mut sources = vec![blocks];
        for axis in [Axis::Y, Axis::X] {
            let spread = |layout: Layout| {
                let mut dims = Vec::from_iter(0..shape.len());
                dims.sort_by_key(|&dim| std::cmp::Reverse(layout.extent(dim, shape[dim])));
                let segmented = layout
                    .cut(axis, self.segment[axis as usize], shape)
                    .filter(|_| self.segment[axis as usize] < self.size[axis as usize]);
                let free = move |layout: Layout| {
                    Vec::from_iter(
                        layout
                            .digits_along(axis)
                            .filter(|role| role.1 == Spread::Replicated)
                            .map(|role| (layout, role.0)),
                    )
                };
                // Copies are cheapest to make along a whole line, or within a segment.
                let digits = free(layout)
                    .into_iter()
                    .chain(segmented.map(free).into_iter().flatten().filter(|it| it.1.stride == 1));
                let each = |(layout, digit): (Layout, Digit)| {
                    dims.iter().take(2).filter_map(move |&dim| divided(layout, digit, dim, shape, self.size))
                };
                Vec::from_iter(digits.flat_map(each).map(Layout::merged))
            };
            sources.extend(Vec::from_iter(sources.iter().copied().flat_map(spread)));
        }
        distinct(sources.into_iter().filter(|layout| layout.suits(shape, self.size)))
    }

    /// The same digits on the same dimensions, with even blocks for those whose size differs `from` the one to the other.
    pub fn resized(self, layout: Layout, from: &[usize], to: &[usize]) -> Layout {
        (0..to.len())
            .filter(|&dim| from[dim] != to[dim])
            .fold(layout, |resized, dim| {
                let cleared = layout
                    .splits_of(dim)
                    .fold(resized, |cleared, (digit, _)| cleared.with_role(digit, Spread::Owner(0)));
                layout
                    .splits_of(dim)
                    .rev()
                    .fold(cleared, |layout, (digit, _)| divided(layout, digit, dim, to, self.size).unwrap_or(layout))
            })
            .merged()
    }
}

fn elements(layout: Layout, shape: &[usize]) -> f64 {
    Placed { element: Element::U8, shape, layout }.elements()
}

/// A layout with each element on one PE that takes as many digits as it needs to fill a region, whatever the rank.
pub fn filling(shape: &[usize], size: [usize; 2]) -> Layout {
    let mut layout = dist::single(Layout::REPLICATED);
    for axis in [Axis::Y, Axis::X] {
        // From the highest digit down, each takes the dimension and the radix that shrink the tile most.
        let mut left = size[axis as usize];
        for count in 1..=MOST_DIGITS {
            let strides =
                (1..left).filter(|&stride| left.is_multiple_of(stride) && (count < MOST_DIGITS || stride == 1));
            let choices = |stride: usize| {
                let cut = layout
                    .cut(axis, stride, shape)
                    .and_then(|cut| Some((cut, cut.digits_along(axis).find(|role| role.0.stride == stride)?.0)));
                cut.into_iter().flat_map(move |(cut, digit)| {
                    (0..shape.len()).filter_map(move |dim| Some((stride, divided(cut, digit, dim, shape, size)?)))
                })
            };
            // What a digit wastes on padding counts against it.
            let worth = |(stride, next): &(usize, Layout)| {
                (elements(layout, shape) / elements(*next, shape)).powi(3) * (*stride as f64).powi(2)
            };
            let sound = strides.flat_map(choices).filter(|choice| choice.1.suits(shape, size));
            let Some(best) = sound.max_by(|a, b| worth(a).total_cmp(&worth(b))) else { break };
            (left, layout) = best;
        }
    }
    layout.merged()
}
