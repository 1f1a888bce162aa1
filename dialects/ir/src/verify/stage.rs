//! What the passes up to a stage must have done to a sound graph, and what later ones must not have.

use super::{Check, at, presence, scalar, tensor};
use crate::{Diagnostic, Graph, Mesh, Op, OpKind, Stage, Tensor, dist};

pub fn check(graph: &Graph, stage: Stage, mesh: Option<&Mesh>) -> Result<(), Diagnostic> {
    at(&graph.location, ports(graph, stage))?;
    at(&graph.location, graph.body.params.iter().try_for_each(|&param| value(&graph[param], stage, mesh)))?;
    let mut ends = graph.body.params.iter().chain(&graph.body.results);
    if ends.any(|&value| dist::is_windowed(graph[value].spread())) {
        return at(&graph.location, Err("an argument or a result cannot lie in windows".into()));
    }
    let mut ops = Vec::new();
    graph.body.walk(&mut |op| ops.push(op));
    for &op in &ops {
        at(&op.location, operation(graph, op, stage))?;
        let mut defined = op.blocks().into_iter().flat_map(|block| &block.params).chain(&op.results);
        at(&op.location, defined.try_for_each(|&result| value(&graph[result], stage, mesh)))?;
    }
    super::fetches::order(&graph.body)?;
    // Only now is every layout known to be sound, those inside an op's blocks too.
    mesh.map_or(Ok(()), |mesh| ops.iter().try_for_each(|op| at(&op.location, layouts(graph, op, mesh))))
}

fn layouts(graph: &Graph, op: &Op, mesh: &Mesh) -> Check {
    let agree = dist::layouts_agree(graph, op, mesh.size);
    ensure!(agree, "the layouts of its operands are not those that this operation needs for its results");
    Ok(())
}

fn ports(graph: &Graph, stage: Stage) -> Check {
    for boundary in graph.arguments.iter().chain(&graph.results) {
        let planes = tensor::planes(&boundary.port, stage >= Stage::Legalize);
        ensure!(boundary.planes == planes, "after `{stage}`, `{}` must lie in {planes} planes", boundary.port.name);
    }
    ensure!(graph.results.iter().all(|result| !result.port.weight), "a result cannot be a weight");
    for (value, port) in graph.argument_planes().chain(graph.result_planes()) {
        let is_plain = port.admits(graph[value].spread());
        ensure!(is_plain, "`{}` has its rows split, or lies neither in blocks nor cyclically", port.name);
    }
    Ok(())
}

fn value(value: &Tensor, stage: Stage, mesh: Option<&Mesh>) -> Check {
    ensure!(stage < Stage::Legalize || value.element.bytes() <= 4, "{value} is too wide to be left after `legalize`");
    presence("a layout", value.layout.is_some(), stage >= Stage::Partition, stage)?;
    presence("an address", value.address.is_some(), stage >= Stage::Allocate, stage)?;
    if let (Some(layout), Some(mesh)) = (value.layout, mesh) {
        tensor::layout(value, layout, mesh.size)?;
    }
    value.address.map_or(Ok(()), |address| tensor::address(value, address, i32::MAX as u32))
}

fn operation(graph: &Graph, op: &Op, stage: Stage) -> Check {
    if let Some(scratch) = op.scratch {
        presence("scratch memory", true, stage >= Stage::Allocate, stage)?;
        let end = u64::from(scratch.address) + u64::from(scratch.bytes);
        ensure!(scratch.address.is_multiple_of(4), "scratch memory is not aligned at address {}", scratch.address);
        ensure!(end <= i32::MAX as u64, "scratch memory reaches to address {end}");
    }
    let distributed = || presence("an operation of `dist`", true, stage >= Stage::Partition, stage);
    let core = |body| if stage >= Stage::Legalize { scalar::core(body) } else { Ok(()) };
    match &op.kind {
        OpKind::Kernel(kernel) | OpKind::Summa(kernel, _) => {
            if matches!(op.kind, OpKind::Summa(..)) {
                distributed()?;
            }
            core(&kernel.body)?;
            kernel.reduction.as_ref().map_or(Ok(()), |reduction| core(&reduction.combine))
        }
        OpKind::Scatter { combine, .. } => core(combine),
        OpKind::Collective(_) => presence("a collective", true, stage < Stage::Legalize, stage),
        OpKind::Shard(..) => presence("a sharding", true, stage < Stage::Legalize, stage),
        OpKind::Reduce { axis, combine, tree } => {
            distributed()?;
            let segment = crate::dist::Segment::of(&graph.placed(&[op.operands[0], op.results[0]]));
            let roles = segment.map(|segment| [0, 1].map(|at| segment.tensors[at].spread().along(*axis)));
            let is_rooted = matches!(roles, Some([crate::Spread::Partial { .. }, crate::Spread::Owner(_)]));
            ensure!(stage < Stage::Route || !is_rooted || !tree.is_empty(), "a reduction needs a tree after `{stage}`");
            core(combine)
        }
        OpKind::Multicast(_) | OpKind::Collect(_) | OpKind::Narrow | OpKind::Exchange(_) | OpKind::Copy => {
            distributed()
        }
        OpKind::AllGather(_) | OpKind::AllToAll(_) | OpKind::Reblock(_) | OpKind::Transpose => distributed(),
        OpKind::Shift { .. } | OpKind::Rotate(..) | OpKind::Take { .. } => distributed(),
        OpKind::Send(_) | OpKind::Receive(_) | OpKind::Fetch(_) | OpKind::Await => distributed(),
        OpKind::Constant(_) | OpKind::Reshape | OpKind::Move(_) | OpKind::Gather(_) => Ok(()),
        OpKind::While { .. } | OpKind::Case(_) | OpKind::Spatial(_) | OpKind::Call(_) => Ok(()),
    }
}
