//! NumPy's broadcasting: shapes are aligned at their ends, and a dimension of 1 stretches.

use waferc_ir::{Affine, Body, Element, Scalar, ScalarOp, Value};

use super::Site;
use crate::Result;
use crate::classes::working;
use crate::emit::{Emitter, with};

/// The shape that all these stretch to.
pub fn common_shape(site: &Site, shapes: &[Vec<usize>]) -> Result<Vec<usize>> {
    let mut common = vec![1; shapes.iter().map(Vec::len).max().unwrap_or(0)];
    for shape in shapes {
        for (common, &size) in common.iter_mut().rev().zip(shape.iter().rev()).filter(|(_, size)| **size != 1) {
            site.fits(*common == 1 || *common == size)?;
            *common = size;
        }
    }
    site.admit(&common)?;
    Ok(common)
}

/// The read of a tensor of shape `from` by a kernel over `shape`, to which it stretches.
pub fn stretched(from: &[usize], shape: &[usize]) -> Vec<Affine> {
    let index = |(&size, dim): (_, usize)| if size == shape[dim] { Affine::factor(dim) } else { Affine::constant(0) };
    from.iter().zip(shape.len() - from.len()..).map(index).collect()
}

/// Computes each element of a result from the operands' elements.
pub fn zip<const N: usize>(
    emit: &mut Emitter,
    site: &Site,
    operands: [Value; N],
    compute: impl FnOnce(&mut Body, [Scalar; N]) -> Scalar,
) -> Result<Value> {
    let shape = common_shape(site, &operands.map(|operand| emit.shape(operand)))?;
    let reads = operands.map(|operand| (operand, stretched(&emit.shape(operand), &shape)));
    Ok(emit.compute(&shape, &reads, |body, params| compute(body, std::array::from_fn(|at| params[at]))))
}

/// As [`zip`], but computed in f32, or in f64 if it has any, and rounded once, to `result`.
pub fn formula<const N: usize>(
    emit: &mut Emitter,
    site: &Site,
    (operands, result): ([Value; N], Element),
    compute: impl FnOnce(&mut Body, [Scalar; N]) -> Scalar,
) -> Result<Value> {
    let wide = working(emit.elements(&operands).into_iter().chain([result]));
    zip(emit, site, operands, |body, params| {
        let params = params.map(|param| body.convert(param, wide));
        let value = compute(body, params);
        body.convert(value, result)
    })
}

/// Applies an operation to a tensor and one that stretches to it, which first takes its type.
pub fn onto(emit: &mut Emitter, site: &Site, op: ScalarOp, whole: Value, other: Value) -> Result<Value> {
    let result = zip(emit, site, [whole, other], |body, [left, right]| {
        let right = body.convert(right, body.element(left));
        body.apply(op, &[left, right])
    })?;
    site.fits(emit.shape(result) == emit.shape(whole))?;
    Ok(result)
}

/// A vector, under the shape in which it stretches along one dimension of a tensor.
pub fn lying_along(emit: &mut Emitter, site: &Site, vector: Value, shape: &[usize], dim: usize) -> Result<Value> {
    site.fits(dim < shape.len() && emit.shape(vector) == [shape[dim]])?;
    Ok(emit.broadcast(vector, &with(&vec![1; shape.len() - dim], 0, shape[dim]), &[0]))
}
