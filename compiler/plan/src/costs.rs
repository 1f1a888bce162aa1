//! What the partitioner asks of a machine.

use waferc_ir::dist::Lookup;
use waferc_ir::{Axis, Body, Element, Kernel, Layout, Piece, Tensor};

/// A tensor under a layout that it has, or might be given.
#[derive(Clone, Copy, Debug)]
pub struct Placed<'a> {
    pub element: Element,
    pub shape: &'a [usize],
    pub layout: Layout,
}

impl<'a> Placed<'a> {
    pub fn new(tensor: &'a Tensor, layout: Layout) -> Self {
        Self { element: tensor.element, shape: &tensor.shape, layout }
    }

    #[must_use]
    pub fn under(self, layout: Layout) -> Self {
        Self { layout, ..self }
    }

    pub fn extent(&self, dim: usize) -> usize {
        self.layout.splits_of(dim).next().map_or(self.shape[dim], |(_, block)| block)
    }

    /// The elements of a tile.
    pub fn elements(&self) -> f64 {
        (0..self.shape.len()).map(|dim| self.extent(dim) as f64).product()
    }

    /// The bytes of a tile.
    pub fn bytes(&self) -> f64 {
        self.elements() * self.element.bytes() as f64
    }
}

impl<'a> From<&'a Tensor> for Placed<'a> {
    fn from(tensor: &'a Tensor) -> Self {
        Self::new(tensor, tensor.spread())
    }
}

/// Predicted cycles of each kind of step, on one region.
pub trait Costs {
    /// The region's width and height.
    fn size(&self) -> [usize; 2];
    /// The bytes that one step's tiles can hope to have on a PE.
    fn room(&self) -> usize;

    /// A kernel on `tile` of its factors.
    fn kernel(&self, kernel: &Kernel, tile: &[usize]) -> f64;
    /// A gather or scatter on `tile` of its factors, in a table of layout `table`.
    fn lookup(&self, lookup: Lookup<'_>, tile: &[usize], table: Layout) -> f64;
    /// Writing a tile from the same PE's memory.
    fn copy(&self, tensor: Placed<'_>) -> f64;

    fn multicast(&self, tensor: Placed<'_>, axis: Axis) -> f64;
    fn collect(&self, tensor: Placed<'_>, axis: Axis) -> f64;
    fn reduce(&self, terms: Placed<'_>, axis: Axis, combine: &Body) -> f64;
    /// The general exchange of a piece or, with none, of the whole.
    fn exchange(&self, from: Placed<'_>, to: Placed<'_>, piece: Option<&Piece>) -> f64;
}
