//! Leaves weights with the host, which sends each just before it is read: a stack row by row, and any other whole.

use waferc_ir::{Fetch, Graph, Location, Op, OpKind, Tensor, Value};

use super::scan::{Scan, before_use};
use crate::stacks::sole_port;
use crate::trips::Trips;

/// The graph with its largest weights streamed, until the arguments that stay take at most `resident` bytes. There is
/// none if it has no weight to stream.
pub fn stream_weights(graph: &Graph, resident: f64) -> Option<Graph> {
    let can_stream = |&(value, port): &(Value, &waferc_ir::Port)| {
        let is_plain = port.weight && sole_port(&graph.arguments, &graph.body.params, value).is_some();
        is_plain && !graph.body.results.contains(&value)
    };
    let mut weights = Vec::from_iter(graph.argument_planes().filter(can_stream).map(|(value, _)| value));
    weights.sort_by(|&a, &b| graph[b].bytes().total_cmp(&graph[a].bytes()));
    let mut left: f64 = graph.body.params.iter().map(|&param| graph[param].bytes()).sum();
    weights.retain(|&weight| {
        let is_needed = left > resident;
        left -= graph[weight].bytes();
        is_needed
    });
    weights.first()?;

    let (mut streamed, trips) = (graph.clone(), Trips::new(graph));
    let scans = graph.body.ops.iter().filter_map(|op| Some((Scan::of(graph, &trips, op)?, op.results.clone())));
    // In a loop that is built anew, a gather by the last of its state takes the trip's row.
    let mut counters = Vec::new();
    for (scan, results) in
        scans.filter(|(scan, _)| !scan.is_reversed && scan.inputs.iter().any(|stack| weights.contains(stack)))
    {
        let is_it = |op: &Op| op.results.iter().any(|result| results.contains(result));
        let at = streamed.body.ops.iter().position(is_it).expect("the loop is still there");
        Scan::splice(&mut streamed, at..at + 1, |out| {
            scan.build(out);
            counters.extend(out.graph.body.ops.last().and_then(|op| op.blocks().last()?.params.last().copied()));
        });
    }
    crate::remove_dead(&mut streamed.body);
    for weight in weights {
        let (argument, at) = sole_port(&streamed.arguments, &streamed.body.params, weight).expect("it has a port");
        let Graph { tensors, body, arguments, .. } = &mut streamed;
        (arguments[argument].port.streamed, arguments[argument].planes) = (true, 0);
        body.params.remove(at);
        let takes_row = |op: &Op| matches!((&op.kind, &op.operands[..]), (OpKind::Gather(_), &[stack, index]) if stack == weight && counters.contains(&index));
        let fetch = |row, value, location: &Location| Op {
            kind: OpKind::Fetch(Fetch { argument, row }),
            operands: Vec::new(),
            results: vec![value],
            location: location.clone(),
            scratch: None,
        };
        let mut rows = 0;
        body.walk(&mut |op| rows += usize::from(takes_row(op)));
        if body.uses().iter().filter(|&&used| used == weight).count() > rows {
            let reader =
                body.ops.iter().find(|op| op.uses().contains(&weight)).map_or(&graph.location, |op| &op.location);
            before_use(body, vec![fetch(None, weight, &reader.clone())]);
            continue;
        }
        let Tensor { element, shape, .. } = tensors[weight.0 as usize].clone();
        for block in body.ops.iter_mut().flat_map(Op::blocks_mut) {
            while let Some(at) = block.ops.iter().position(takes_row) {
                tensors.push(Tensor::new(element, &shape[1..]));
                let (row, gather) = (Value(tensors.len() as u32 - 1), block.ops.remove(at));
                let fetch = fetch(Some(0), row, &gather.location);
                before_use(block, vec![fetch, Op { kind: OpKind::Reshape, operands: vec![row], ..gather }]);
            }
        }
    }
    Some(streamed)
}
