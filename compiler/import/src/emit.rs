//! Builds `prim` from the operations that front ends share. Nothing here knows StableHLO, or checks its arguments.
//!
//! An empty tensor is a value that no op defines or uses: each method here gives its result without touching one.

mod bits;
mod control;
mod convolution;
mod devices;
mod flatten;
mod fourier;
mod indexing;
mod known;
mod linear;
mod moves;
mod narrow;
mod pooling;
mod ports;
mod ragged;
mod random;
mod reduce;
mod scalars;
mod scan;
mod seats;
mod shards;
mod sort;
mod sparse;
mod windows;

pub use bits::{unsigned, width};
pub use convolution::Convolution;
pub use fourier::Transform;
pub use indexing::{Access, Start};
pub use known::{SMALL, is_followed};
pub use linear::Triangle;
pub use moves::{Padding, in_place};
pub use narrow::Narrow;
pub use reduce::{Reducer, identity};
pub use scalars::{Scalars, bits_of, demoted, float_of, integer_of};
pub use shards::{groups_along, shard_shape};
pub use sort::along_dim;
pub use windows::{Sliding, Window};

use waferc_ir::{
    Affine, Array, Body, Builder, Element, Kernel, Node, OpKind, Reduction, Scalar, Tensor, Value, spliced,
};

use known::{Known, Line};

/// An operand of a kernel, and the index along each of its dimensions.
pub type Read = (Value, Vec<Affine>);

pub struct Emitter {
    pub builder: Builder,
    known: Known,
    divisions: Vec<shards::Division>,
    /// For each `shard_map`, the tensor of its devices' positions.
    positions: Vec<Value>,
    fast_math: bool,
    for_cluster: bool,
}

pub fn is_empty(shape: &[usize]) -> bool {
    shape.contains(&0)
}

/// The read of a tensor whose dimensions are these factors.
pub fn along(factors: impl IntoIterator<Item = usize>) -> Vec<Affine> {
    factors.into_iter().map(Affine::factor).collect()
}

/// A copy of `items` with one of them replaced.
pub fn with<T: Clone>(items: &[T], at: usize, item: T) -> Vec<T> {
    let mut items = items.to_vec();
    items[at] = item;
    items
}

impl Emitter {
    pub fn new(builder: Builder, &crate::Options { fast_math, for_cluster, .. }: &crate::Options) -> Self {
        Self { builder, known: Known::default(), divisions: Vec::new(), positions: Vec::new(), fast_math, for_cluster }
    }

    pub fn tensor(&self, value: Value) -> Tensor {
        self.builder.graph[value].clone()
    }

    pub fn tensors(&self, values: &[Value]) -> Vec<Tensor> {
        values.iter().map(|&value| self.tensor(value)).collect()
    }

    pub fn shape(&self, value: Value) -> Vec<usize> {
        self.builder.shape(value)
    }

    pub fn rank(&self, value: Value) -> usize {
        self.builder.graph[value].shape.len()
    }

    pub fn element(&self, value: Value) -> Element {
        self.builder.element(value)
    }

    pub fn elements(&self, values: &[Value]) -> Vec<Element> {
        values.iter().map(|&value| self.element(value)).collect()
    }

    pub fn is_empty(&self, value: Value) -> bool {
        is_empty(&self.builder.graph[value].shape)
    }

    /// The bits of each element, if the tensor is small and follows from constants alone.
    pub fn known(&self, value: Value) -> Option<&[u64]> {
        self.known.get(value)
    }

    /// The dimension along which a tensor of integers varies, if any; and its first element and its step, if those are even.
    fn progression(&self, value: Value) -> Option<(Option<usize>, [i128; 2])> {
        let (Line { dim, bits }, element) = (self.known.line(value, &self.shape(value))?, self.element(value));
        let values = Vec::from_iter(bits.into_iter().map(|bits| integer_of(bits, element)));
        let step = values.get(1).map_or(0, |second| second - values[0]);
        let is_even = element.is_integer() && values.windows(2).all(|pair| pair[1] - pair[0] == step);
        is_even.then_some((dim.filter(|_| step != 0), [values[0], step]))
    }

    /// The bits that all the elements of a tensor have, if they are known to be alike.
    pub fn uniform(&self, value: Value) -> Option<u64> {
        self.known.line(value, &self.shape(value)).filter(|line| line.dim.is_none()).map(|line| line.bits[0])
    }

    pub fn known_integers(&self, value: Value) -> Option<Vec<i128>> {
        let element = Some(self.element(value)).filter(|element| element.is_integer())?;
        Some(self.known(value)?.iter().map(|&bits| integer_of(bits, element)).collect())
    }

    /// The type in which sums and products of `element` are kept.
    pub fn accumulator(&self, element: Element) -> Element {
        if matches!(element, Element::F16 | Element::BF16) && !self.fast_math { Element::F32 } else { element }
    }

    /// A value that nothing defines yet.
    pub fn undefined(&mut self, tensor: Tensor) -> Value {
        self.builder.graph.add(tensor)
    }

    /// Appends an op whose results share one shape, unless that is empty.
    pub fn op(&mut self, kind: OpKind, operands: &[Value], results: Vec<Tensor>) -> Vec<Value> {
        if results.iter().all(|result| is_empty(&result.shape)) {
            return results.into_iter().map(|result| self.undefined(result)).collect();
        }
        let results = self.builder.op(kind, operands, results);
        self.known.record(&self.builder.graph);
        results
    }

    pub fn constant(&mut self, array: Array) -> Value {
        let (element, shape) = (array.element, array.shape.clone());
        let first = array.bits().next().unwrap_or(0);
        if array.bits().all(|bits| bits == first) {
            return self.splat(element, &shape, first);
        }
        self.op(OpKind::Constant(array), &[], vec![Tensor::new(element, shape)])[0]
    }

    pub fn splat(&mut self, element: Element, shape: &[usize], bits: u64) -> Value {
        self.compute(shape, &[], |body, _| body.push(Node::Const(bits), element))
    }

    pub fn zeros(&mut self, tensor: &Tensor) -> Value {
        self.splat(tensor.element, &tensor.shape, 0)
    }

    pub fn iota(&mut self, element: Element, shape: &[usize], dim: usize) -> Value {
        self.compute(shape, &[], |body, _| {
            let index = body.index(dim);
            body.convert(index, element)
        })
    }

    pub fn kernel(
        &mut self,
        factors: &[usize],
        reads: &[Read],
        reduction: Option<Reduction>,
        compute: impl FnOnce(&mut Body, &[Scalar]) -> Vec<Scalar>,
    ) -> Vec<Value> {
        let (operands, reads): (Vec<_>, Vec<_>) = reads.iter().cloned().unzip();
        let body = Body::build(&self.elements(&operands), compute);
        let kernel = Kernel { factors: factors.to_vec(), reads, body, reduction };
        let (shape, elements) = (&factors[..kernel.rank()], kernel.body.result_elements());
        if let Some(reduction) = kernel.reduction.as_ref().filter(|_| is_empty(factors)) {
            let identities = elements.iter().zip(&reduction.identities);
            return identities.map(|(&element, &bits)| self.splat(element, shape, bits)).collect();
        }
        let results = elements.into_iter().map(|element| Tensor::new(element, shape)).collect();
        self.op(OpKind::Kernel(kernel), &operands, results)
    }

    /// A kernel with one result and no reduction.
    pub fn compute(
        &mut self,
        shape: &[usize],
        reads: &[Read],
        compute: impl FnOnce(&mut Body, &[Scalar]) -> Scalar,
    ) -> Value {
        self.kernel(shape, reads, None, |body, params| vec![compute(body, params)])[0]
    }

    /// The read of a tensor whose dimensions are a kernel's first factors.
    pub fn whole(&self, value: Value) -> Read {
        (value, Affine::identity(self.rank(value)))
    }

    /// An elementwise kernel. The operands share one shape, but for those of rank 0.
    pub fn map_many(
        &mut self,
        operands: &[Value],
        compute: impl FnOnce(&mut Body, &[Scalar]) -> Vec<Scalar>,
    ) -> Vec<Value> {
        let shape = operands.iter().map(|&operand| self.shape(operand)).max_by_key(Vec::len).unwrap_or_default();
        let reads: Vec<_> = operands.iter().map(|&operand| self.whole(operand)).collect();
        self.kernel(&shape, &reads, None, compute)
    }

    pub fn map(&mut self, operands: &[Value], compute: impl FnOnce(&mut Body, &[Scalar]) -> Scalar) -> Value {
        self.map_many(operands, |body, params| vec![compute(body, params)])[0]
    }

    pub fn convert(&mut self, value: Value, to: Element) -> Value {
        if self.element(value) == to { value } else { self.map(&[value], |body, params| body.convert(params[0], to)) }
    }

    pub fn convert_each(&mut self, values: &[Value], to: &[Element]) -> Vec<Value> {
        values.iter().zip(to).map(|(&value, &element)| self.convert(value, element)).collect()
    }

    /// A kernel that only reads: a transpose, a broadcast, or both.
    pub fn view(&mut self, operand: Value, shape: &[usize], read: Vec<Affine>) -> Value {
        if self.shape(operand) == shape && read == Affine::identity(shape.len()) {
            return operand;
        }
        self.compute(shape, &[(operand, read)], |_, params| params[0])
    }

    /// Dimension `d` of the operand becomes dimension `dims[d]`, where it has that size or is stretched from 1.
    pub fn broadcast(&mut self, operand: Value, shape: &[usize], dims: &[usize]) -> Value {
        let index = |(&size, &dim): (&usize, &usize)| {
            if size == shape[dim] { Affine::factor(dim) } else { Affine::constant(0) }
        };
        self.view(operand, shape, self.shape(operand).iter().zip(dims).map(index).collect())
    }

    /// Dimension `d` of the result is dimension `order[d]` of the operand.
    pub fn transpose(&mut self, operand: Value, order: &[usize]) -> Value {
        let shape = self.shape(operand);
        let mut dims = vec![0; order.len()];
        order.iter().enumerate().for_each(|(to, &from)| dims[from] = to);
        self.broadcast(operand, &order.iter().map(|&dim| shape[dim]).collect::<Vec<_>>(), &dims)
    }

    /// The elements at one position along a short dimension, which is dropped.
    pub fn component(&mut self, operand: Value, dim: usize, position: usize) -> Value {
        let shape = spliced(&self.shape(operand), dim, &[]);
        let mut read = Affine::identity(shape.len());
        read.insert(dim, Affine::constant(position as i64));
        self.view(operand, &shape, read)
    }

    pub fn reshape(&mut self, operand: Value, shape: &[usize]) -> Value {
        if self.shape(operand) == shape {
            return operand;
        }
        self.op(OpKind::Reshape, &[operand], vec![Tensor::new(self.element(operand), shape)])[0]
    }
}
