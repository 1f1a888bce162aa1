//! Lets a result take the place of the argument that is donated to it, so that an update costs only what it changes.

use std::collections::HashMap;

use waferc_ir::{Address, Affine, Body, Builder, Element, Graph, OpKind, Range, Start, replace_ops};

/// Marks every argument as a weight, which nothing overwrites, unless it is donated to a result with the same boxes.
pub fn protect_arguments(graph: &mut Graph) {
    for argument in &mut graph.arguments {
        let port = &mut argument.port;
        port.weight = !graph.results.iter().any(|it| port.becomes(&it.port) && port.shards == it.port.shards);
    }
}

/// Makes a scatter, which works in place, of each move that overwrites one box of a donated argument.
pub fn scatter_updates(graph: Graph) -> Graph {
    let donated = Vec::from_iter(graph.updates_in_place().into_iter().map(|(old, _)| old));
    replace_ops(graph, &mut |builder, op| {
        let (OpKind::Move(moved), &[table, update]) = (&op.kind, &op.operands[..]) else { return None };
        let (tensor, window) = (builder.graph[op.results[0]].clone(), &moved.pieces[1]);
        let keeps_table = moved.pieces[0].iter().zip(&tensor.shape).all(|(it, &size)| *it == Range::new(size, 0, 0));
        let takes_update = window.iter().zip(builder.shape(update)).all(|(it, size)| *it == Range::new(size, 0, it.to));
        (donated.contains(&table) && builder.graph[table] == tensor && keeps_table && takes_update).then_some(())?;
        let mut operands = vec![table, update];
        operands.extend(window.iter().filter(|it| it.to > 0).map(|it| builder.splat(Element::I32, &[], it.to as u64)));
        let start = |dim: usize| (window[dim].to > 0).then(|| Start { factors: Vec::new() });
        let addresses = (0..window.len()).map(|dim| Address { start: start(dim), factor: Some(dim) }).collect();
        let combine = Body::build(&[tensor.element; 2], |_, params| vec![params[1]]);
        Some(builder.op(OpKind::Scatter { addresses, combine }, &operands, vec![tensor])[0])
    })
}

/// Copies each result that is a donated argument's old value, since that memory will hold the new one.
pub fn preserve_old_values(graph: Graph) -> Graph {
    let mut roots = HashMap::new();
    for op in graph.body.ops.iter().filter(|op| op.kind == OpKind::Reshape) {
        roots.insert(op.results[0], *roots.get(&op.operands[0]).unwrap_or(&op.operands[0]));
    }
    let root = |value| *roots.get(&value).unwrap_or(&value);
    let mut changed = graph.updates_in_place();
    changed.retain(|&(old, new)| root(new) != old);
    let mut builder = Builder::new(graph);
    for at in 0..builder.graph.body.results.len() {
        let result = builder.graph.body.results[at];
        if changed.iter().any(|&(old, _)| old == root(result)) {
            let shape = builder.shape(result);
            builder.graph.body.results[at] = builder.view(result, &shape, Affine::identity(shape.len()));
        }
    }
    builder.graph
}
