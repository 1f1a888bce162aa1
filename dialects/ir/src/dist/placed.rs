//! A tensor under a layout that it has, or might be given.

use std::ops::Range;

use crate::{Axis, Element, Graph, Layout, Tensor, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
    #[inline]
    pub fn under(self, layout: Layout) -> Self {
        Self { layout, ..self }
    }

    #[inline]
    pub fn extent(&self, dim: usize) -> usize {
        self.layout.extent(dim, self.shape[dim])
    }

    pub fn tile(&self) -> Vec<usize> {
        self.layout.tile(self.shape)
    }

    /// The distance in a tile, in elements, between neighbours along each dimension.
    pub fn strides(&self) -> Vec<usize> {
        self.layout.strides(self.shape)
    }

    /// Whether every PE that `need` gives a tile has that same tile.
    #[inline]
    pub fn covers(&self, need: Layout) -> bool {
        super::covers(self.layout, need, self.shape)
    }

    /// The elements of a tile, for estimates.
    #[inline]
    pub fn elements(&self) -> f64 {
        (0..self.shape.len()).map(|dim| self.extent(dim) as f64).product()
    }

    /// The bytes of a tile, for estimates.
    #[inline]
    pub fn bytes(&self) -> f64 {
        self.elements() * self.element.bytes() as f64
    }

    /// The bytes of a tile, in whole words.
    pub fn tile_bytes(&self) -> usize {
        ((0..self.shape.len()).map(|dim| self.extent(dim)).product::<usize>() * self.element.bytes())
            .next_multiple_of(4)
    }

    /// The coordinates along `axis` that hold anything, on a region of `size`.
    #[inline]
    pub fn holders(&self, axis: Axis, size: [usize; 2]) -> Range<usize> {
        self.layout.holders(axis, self.shape, size[axis as usize])
    }
}

impl<'a> From<&'a Tensor> for Placed<'a> {
    fn from(tensor: &'a Tensor) -> Self {
        Self::new(tensor, tensor.spread())
    }
}

impl Graph {
    /// These values, under the layouts that they have.
    pub fn placed(&self, values: &[Value]) -> Vec<Placed<'_>> {
        values.iter().map(|&value| (&self[value]).into()).collect()
    }
}
