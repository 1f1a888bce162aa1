//! Follows a dimension through one op. A strip is an equal, contiguous part of each dimension that it passes.

use waferc_ir::dist::{Lookup, keeps};
use waferc_ir::{Affine, Graph, Op, OpKind};

/// For each operand, the dimension of which a strip of the results along `dim` needs only that strip; or none, where it needs
/// the whole. There is no answer if the op cannot make its results in such strips.
pub fn operand_dims(graph: &Graph, op: &Op, dim: usize) -> Option<Vec<Option<usize>>> {
    let to = &graph[*op.results.first()?].shape;
    let shapes = || op.operands.iter().map(|&operand| &graph[operand].shape);
    let in_starts = |lookup: Lookup<'_>, factor: usize| {
        let starts = lookup.addresses.iter().filter_map(|address| address.start.as_ref());
        Vec::from_iter(starts.map(|start| start.factors.iter().position(|&it| it == factor)))
    };
    to.get(dim).filter(|&&size| size > 1)?;
    match &op.kind {
        OpKind::Kernel(kernel) => {
            kernel.reads.iter().zip(shapes()).map(|(read, shape)| follower(read, shape, dim, to[dim])).collect()
        }
        OpKind::Move(moved) => moved
            .pieces
            .iter()
            .zip(shapes())
            .map(|(piece, from)| keeps(piece, from, to, dim).then_some(Some(dim)))
            .collect(),
        OpKind::Reshape => {
            let (from, before) =
                (shapes().next()?, |shape: &[usize], dim: usize| shape[..dim].iter().product::<usize>());
            let twin = (0..from.len()).find(|&twin| from[twin] > 1 && before(from, twin) == before(to, dim))?;
            Some(vec![Some(twin)])
        }
        OpKind::Gather(addresses) => {
            let (lookup, walked) = (Lookup::of(graph, op)?, addresses.iter().position(|it| it.factor == Some(dim)));
            let is_whole = walked.is_none_or(|walked| lookup.factor_along(walked).is_some());
            is_whole.then(|| [vec![walked], in_starts(lookup, dim)].concat())
        }
        OpKind::Scatter { .. } => {
            let (lookup, tables) = (Lookup::of(graph, op)?, op.results.len());
            let factor = lookup.factor_along(dim)?;
            Some([vec![Some(dim); tables], vec![Some(factor); tables], in_starts(lookup, factor)].concat())
        }
        OpKind::Receive(_) => Some(Vec::new()),
        _ => None,
    }
}

/// The dimension of an operand that moves in step with a factor of this size, if any does. There is no answer if they are tangled.
pub fn follower(read: &[Affine], shape: &[usize], factor: usize, size: usize) -> Option<Option<usize>> {
    match Vec::from_iter((0..read.len()).filter(|&dim| read[dim].coefficient(factor) != 0))[..] {
        [] => Some(None),
        [dim] if read[dim].as_factor() == Some(factor) && shape[dim] == size => Some(Some(dim)),
        _ => None,
    }
}
