//! A step's algorithm and layout, in words.

use waferc_ir::dist::Lookup;
use waferc_ir::{Axis, Graph, Op, OpKind, Spread};
use waferc_plan::Trips;

use super::guesses::has_uncounted_loop;

/// Its spreads are named as a plan names them.
pub fn layout(graph: &Graph, op: &Op) -> String {
    let Some(&value) = op.results.first().or(op.operands.first()).filter(|_| op.blocks().is_empty()) else {
        return String::new();
    };
    let [x, y] = Axis::BOTH.map(|axis| match graph[value].spread().along(axis) {
        Spread::Split { dim, block } => format!("split {dim} by {block}"),
        Spread::Window { dim, block, extent } => format!("split {dim} by {block} + {} of halo", extent - block),
        Spread::Replicated => "replicated".into(),
        Spread::Owner(at) => format!("owner {at}"),
        Spread::Partial { count, .. } => format!("{count} partial sums"),
    });
    format!("{} x: {x}, y: {y}", graph[value])
}

/// Empty where the step's own name says it all.
pub fn algorithm(graph: &Graph, op: &Op, trips: &Trips<'_>) -> String {
    match &op.kind {
        OpKind::Kernel(kernel) if kernel.reduction.is_some() => "local reduction".into(),
        OpKind::Kernel(_) => "elementwise".into(),
        OpKind::Sweep(_, panels) => {
            format!("multicast panels of {}{}", panels.size, if panels.ahead { ", double-buffered" } else { "" })
        }
        OpKind::Multicast(axis) => format!("multicast along {axis}"),
        OpKind::Reblock(axis) => format!("new blocks along {axis}"),
        OpKind::Collect(axis) => format!("collect along {axis}"),
        OpKind::AllGather(axis) => format!("all-gather along {axis}"),
        OpKind::AllToAll(axis) => format!("all-to-all along {axis}"),
        OpKind::Rotate(axis, _) => format!("ring along {axis}"),
        OpKind::Reduce { axis, tree, .. } if tree.is_empty() => format!("reduce-scatter along {axis}"),
        OpKind::Reduce { axis, tree, .. } => {
            let ancestors = |pe| std::iter::successors(Some(pe), |&pe: &usize| Some(tree[pe]).filter(|&up| up != pe));
            let depth = (0..tree.len()).map(|pe| ancestors(pe).count() - 1).max().unwrap_or(0);
            match tree.iter().enumerate().all(|(pe, &parent)| pe.abs_diff(parent) <= 1) {
                true => format!("reduce along {axis}, chain of {}", tree.len()),
                false => format!("reduce along {axis}, tree of {} with depth {depth}", tree.len()),
            }
        }
        OpKind::Fetch(_) => "stream from the host".into(),
        OpKind::Await => "wait for the host's stream".into(),
        OpKind::Transpose => "transpose across the diagonal".into(),
        OpKind::Shift { early: true, .. } => "neighbour shift, overlapped".into(),
        OpKind::Shift { .. } => "neighbour shift".into(),
        OpKind::Exchange(_) => "general exchange".into(),
        OpKind::Gather(_) | OpKind::Scatter { .. } => {
            let lie = |lookup: Lookup| lookup.lie(&graph.tensors_of(&op.operands), &graph[op.results[0]]);
            let dispatch = Lookup::of(graph, op).and_then(|lookup| lie(lookup).dispatch);
            dispatch.map_or("lookup by the owners".into(), |it| format!("dispatch along {}", it.axis))
        }
        OpKind::While { .. } => match (trips.exactly(op), trips.at_most(op)) {
            (Some(count), _) => format!("loop of {count} trips"),
            (None, Some(most)) => format!("loop, predicted for {} trips of at most {most}", trips.of(op)),
            (None, None) => format!("loop, predicted for {} trips", trips.of(op)),
        },
        OpKind::Case(arms) => format!("branch of {} arms", arms.len()),
        OpKind::Spatial(kernel) if has_uncounted_loop(kernel) => {
            "hand-written, with a loop predicted for 1 trip".into()
        }
        OpKind::Spatial(_) => "hand-written".into(),
        _ => String::new(),
    }
}
