//! The operands of tensor-core kernels, which are fetched 16 bytes at a time.

use waferc_ir::{Affine, Builder, Graph, Value};

use crate::product::strides;

/// The 16-bit elements of one fetch.
pub const VECTOR: usize = 8;

pub struct Operand {
    pub read: Vec<Affine>,
    /// An element is zero unless each of these indices lies from 0 up to its count.
    pub bounds: Vec<(Affine, usize)>,
}

/// Whether each run of [`VECTOR`] positions along a factor is one aligned fetch.
pub fn is_in_vectors(graph: &Graph, (value, read): (Value, &[Affine]), factors: &[usize], along: usize) -> bool {
    let (strides, offset) = strides(read, &graph[value].shape, factors.len());
    let others = (0..factors.len()).filter(|&factor| factor != along && factors[factor] > 1);
    let is_aligned = others.map(|factor| strides[factor]).chain([offset]).all(|it| it % VECTOR as i64 == 0);
    strides[along] == 1 && factors[along].is_multiple_of(VECTOR) && is_aligned
}

/// The tensor itself or, unless it lies in vectors along a factor, a copy that does. [`VECTOR`] divides that factor.
pub fn in_vectors(
    builder: &mut Builder,
    (value, read): (Value, &[Affine]),
    factors: &[usize],
    along: usize,
) -> (Value, Operand) {
    if is_in_vectors(&builder.graph, (value, read), factors, along) {
        return (value, Operand { read: read.to_vec(), bounds: Vec::new() });
    }
    let is_read = |&factor: &usize| factor != along && read.iter().any(|index| index.coefficient(factor) != 0);
    let dims = Vec::from_iter((0..factors.len()).filter(is_read).chain([along]));
    let place = |factor| dims.iter().position(|&dim| dim == factor).map(Affine::factor).unwrap_or_default();
    let places = Vec::from_iter((0..factors.len()).map(place));
    let shape = Vec::from_iter(dims.iter().map(|&dim| factors[dim]));
    let copy = builder.view(value, &shape, read.iter().map(|index| index.substitute(&places)).collect());
    (copy, Operand { read: dims.into_iter().map(Affine::factor).collect(), bounds: Vec::new() })
}
