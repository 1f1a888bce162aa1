//! The type of a tensor, with the layout and the address that later passes give it.

use crate::{Element, Layout};

/// No tensor is empty, and none has 2^31 elements along a dimension.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Tensor {
    pub element: Element,
    pub shape: Vec<usize>,
    /// Set by `partition`.
    pub layout: Option<Layout>,
    /// Of its tile in SRAM; set by `allocate`.
    pub address: Option<u32>,
}

impl Tensor {
    pub fn new(element: Element, shape: impl Into<Vec<usize>>) -> Self {
        Self { element, shape: shape.into(), layout: None, address: None }
    }

    pub fn elements(&self) -> usize {
        self.shape.iter().product()
    }

    /// The bytes of the whole tensor. They are a float, as they only ever enter estimates.
    pub fn bytes(&self) -> f64 {
        self.elements() as f64 * self.element.bytes() as f64
    }

    /// The layout; before `partition`, every PE counts as holding the whole.
    pub fn spread(&self) -> Layout {
        self.layout.unwrap_or(Layout::REPLICATED)
    }

    pub fn tile(&self) -> Vec<usize> {
        self.spread().tile(&self.shape)
    }

    /// The bytes of a tile, in whole words.
    pub fn tile_bytes(&self) -> usize {
        (self.tile().iter().product::<usize>() * self.element.bytes()).next_multiple_of(4)
    }
}

impl std::fmt::Display for Tensor {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let dims: Vec<_> = self.shape.iter().map(usize::to_string).collect();
        write!(f, "{}[{}]", self.element, dims.join(","))
    }
}

/// A copy of `items`, such as a shape, with one of them replaced by any number of others.
pub fn spliced<T: Clone>(items: &[T], at: usize, others: &[T]) -> Vec<T> {
    [&items[..at], others, &items[at + 1..]].concat()
}
