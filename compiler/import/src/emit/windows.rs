//! Sliding windows, as convolution and pooling read them.
//!
//! A PE holds the whole of a dimension that is read by a sum of factors. Where that would be too much, the windows
//! along it are laid side by side, so that their positions can be split among PEs.

use waferc_ir::{Affine, Range, Value, spliced};

use super::{Emitter, Padding, Read, in_place, with};

/// The most elements that windows may make each PE hold.
const HELD_WHOLE: usize = 4096;
/// Overlapping windows are laid side by side only up to this size, for each element is then stored many times.
const WIDEST_UNFOLDED: usize = 16;

/// The windows along one dimension.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    pub size: usize,
    pub stride: usize,
    pub dilation: usize,
    pub reversed: bool,
    pub padding: Padding,
}

impl Window {
    /// Each element is its own window.
    pub const UNIT: Self =
        Self { size: 1, stride: 1, dilation: 1, reversed: false, padding: Padding { low: 0, high: 0, interior: 0 } };

    pub fn span(self) -> usize {
        if self.size == 0 { 0 } else { (self.size - 1) * self.dilation + 1 }
    }

    /// How many windows fit along a dimension of this size.
    pub fn count(self, size: usize) -> usize {
        let padded = self.padding.padded(size).max(0) as usize;
        if padded == 0 || padded < self.span() { 0 } else { (padded - self.span()) / self.stride + 1 }
    }

    /// The index of an element, from the factors for its window and for its place in it.
    fn index(self, count: usize, window: usize, place: Option<usize>) -> Affine {
        let step = if self.reversed { -(self.dilation as i64) } else { self.dilation as i64 };
        let place = place.filter(|_| self.size > 1).map(|place| (place, step));
        let window = (count > 1 || place.is_none()).then_some((window, if count > 1 { self.stride as i64 } else { 1 }));
        Affine::sum(window.into_iter().chain(place), if self.reversed { self.span() as i64 - 1 } else { 0 })
    }
}

/// The windows along a dimension of an operand, and the factors that read them.
#[derive(Clone, Copy)]
pub struct Sliding {
    pub window: Window,
    /// Counts the windows.
    pub factor: usize,
    /// Counts the places in a window; a window of size 1 needs none.
    pub place: Option<usize>,
}

impl Sliding {
    /// A dimension that one factor reads plainly.
    pub fn plain(factor: usize) -> Self {
        Self { window: Window::UNIT, factor, place: None }
    }
}

impl Emitter {
    /// Pads an operand with `fill`, and gives the read of its windows.
    pub fn windows(&mut self, operand: Value, dims: &[Sliding], fill: u64) -> Read {
        let (mut counts, mut padding, mut read) = (Vec::new(), Vec::new(), Vec::new());
        for (&size, &Sliding { window, factor, place }) in self.shape(operand).iter().zip(dims) {
            let count = window.count(size);
            let index = window.index(count, factor, place);
            // A dimension that one factor reads must have that factor's size.
            let exact = count == 1 && index.as_factor().is_some();
            let unread = if exact { window.padding.padded(size) - window.span() as i64 } else { 0 };
            padding.push(Padding { high: window.padding.high - unread, ..window.padding });
            counts.push(count);
            read.push(index);
        }
        let mut operand = self.pad(operand, &padding, fill);
        if self.is_empty(operand) {
            return (operand, read);
        }

        // Where windows of one element skip others, those that are read come together first.
        let skips = |dim: usize| dims[dim].window.size == 1 && dims[dim].window.stride > 1 && counts[dim] > 1;
        if (0..dims.len()).any(skips) {
            let mut piece = in_place(&self.shape(operand));
            for dim in (0..dims.len()).filter(|&dim| skips(dim)) {
                piece[dim] = Range { from_step: dims[dim].window.stride as i64, ..Range::new(counts[dim], 0, 0) };
                read[dim] = Affine::factor(dims[dim].factor);
            }
            operand =
                self.assemble(&Vec::from_iter(piece.iter().map(|range| range.count)), None, vec![(operand, piece)]);
        }

        let shape = self.shape(operand);
        let mut held: Vec<_> = (0..dims.len()).filter(|&dim| read[dim].as_factor().is_none()).collect();
        let mut elements = held.iter().fold(1usize, |product, &dim| product.saturating_mul(shape[dim]));
        held.retain(|&dim| (1..=WIDEST_UNFOLDED).contains(&dims[dim].window.size) && counts[dim] > 0);
        held.sort_by_key(|&dim| shape[dim]);
        let mut unfolded = Vec::new();
        while let Some(dim) = held.pop().filter(|_| elements > HELD_WHOLE) {
            elements /= shape[dim];
            unfolded.push(dim);
        }
        unfolded.sort_unstable();
        for &dim in unfolded.iter().rev() {
            operand = self.unfold(operand, dim, dims[dim].window, counts[dim]);
            let place = dims[dim].place.map_or(Affine::constant(0), Affine::factor);
            read = spliced(&read, dim, &[place, Affine::factor(dims[dim].factor)]);
        }
        (operand, read)
    }

    /// Replaces a dimension by two: the place in a window, and the window.
    fn unfold(&mut self, operand: Value, dim: usize, window: Window, count: usize) -> Value {
        let shape = self.shape(operand);
        let source_shape = spliced(&shape, dim, &[1, shape[dim]]);
        let source = self.reshape(operand, &source_shape);
        let piece = |place: usize| {
            let from = if window.reversed { window.size - 1 - place } else { place } * window.dilation;
            let windows = Range { from_step: window.stride as i64, ..Range::new(count, from, 0) };
            (source, with(&with(&in_place(&source_shape), dim, Range::new(1, 0, place)), dim + 1, windows))
        };
        self.assemble(&spliced(&shape, dim, &[window.size, count]), None, (0..window.size).map(piece).collect())
    }
}
