//! Sparse initializers, which become dense ones as a model is decoded. The rewriter finds a constant's zeros again.

use std::path::Path;

use waferc_ir::{Diagnostic, Element, Location};

use super::EXPORT_AGAIN;
use super::proto::{Graph, SparseTensor, Tensor};
use super::tensors::{self, Stored};
use crate::{Result, limits};

/// Does so in a graph and those inside it. `room` is the bytes that they may still take.
pub fn densify(graph: &mut Graph, path: Option<&Path>, location: &Location, room: &mut usize) -> Result<()> {
    for sparse in std::mem::take(&mut graph.sparse_initializers) {
        graph.initializers.push(dense(sparse, path, location, room)?);
    }
    let mut inner = graph.nodes.iter_mut().flat_map(|node| &mut node.attributes).flat_map(|it| &mut it.graph);
    inner.try_for_each(|graph| densify(graph, path, location, room))
}

fn dense(sparse: SparseTensor, path: Option<&Path>, location: &Location, room: &mut usize) -> Result<Tensor> {
    let (values, indices) = (sparse.values.unwrap_or_default(), sparse.indices.unwrap_or_default());
    let name = &values.name;
    let stored = |tensor| Stored { name, tensor, path, location };
    let fault = |cause: &str, remedy| Diagnostic::new(location, format!("the sparse tensor `{name}` {cause}"), remedy);
    let whole = Tensor { name: name.clone(), element: values.element, shape: sparse.shape, ..Tensor::default() };
    let (ty, values, indices) = (stored(&whole).ty()?, stored(&values).read()?, stored(&indices).read()?);
    let (count, width) = (values.bits().len(), ty.element.bytes());
    let is_packed = tensors::narrow(whole.element.into()).is_some_and(|ty| ty.bits < 8);
    let extents = match indices.shape[..] {
        [listed] if listed == count => vec![ty.elements()],
        [listed, rank] if listed == count && rank == ty.shape.len() => ty.shape.clone(),
        _ => Vec::new(),
    };
    if extents.is_empty() || indices.element != Element::I64 || is_packed {
        return Err(fault("needs an int64 index for each value, and values of whole bytes", EXPORT_AGAIN));
    }
    let too_large =
        || fault(&format!("takes the model over {} bytes", limits::CONSTANT_BYTES), "store it as a dense tensor");
    *room = room.checked_sub(tensors::bytes(&ty)).ok_or_else(too_large)?;
    let (mut raw, indices) = (vec![0; tensors::bytes(&ty)], Vec::from_iter(indices.bits()));
    for (value, index) in values.bytes.chunks(width).zip(indices.chunks(extents.len())) {
        let step = |at: usize, (&own, &size): (&u64, &usize)| (own < size as u64).then(|| at * size + own as usize);
        let at = index
            .iter()
            .zip(&extents)
            .try_fold(0, step)
            .ok_or_else(|| fault("has an index outside it", EXPORT_AGAIN))?;
        raw[at * width..][..width].copy_from_slice(value);
    }
    Ok(Tensor { raw: raw.into(), ..whole.clone() })
}
