//! Gives each reduction a tree.
//!
//! A tree's buses take queues, so all reductions to one root share one generated tree, or run as chains. Trees are made
//! for a flawless wafer's latencies: the order of a sum, and so its bits, must not depend on the defects.

use std::collections::{BTreeMap, BTreeSet};

use waferc_ir::{Axis, Diagnostic, Graph, Layout, OpKind, Pattern, Spread};
use waferc_transform::Trips;

use crate::collectives::sides::{Side, chain, sides};
use crate::collectives::tree::Pace;
use crate::machine::Machine;
use crate::steps::reduce::pace;

/// So many payloads, the most frequent, each propose a tree. Rarer ones hardly move the total.
const PROPOSALS: usize = 4;

/// How many PEs have terms, and the root, unless the reduction ends in a split.
pub fn ends(terms: Layout, sums: Layout, axis: Axis) -> Option<(usize, usize)> {
    match (terms.along(axis), sums.along(axis)) {
        (Spread::Partial { count, .. }, Spread::Owner(root)) => Some((count.max(root + 1), root)),
        _ => None,
    }
}

pub fn choose(graph: &mut Graph, machine: &Machine<'_>) {
    // By axis and root: how often each pace and count occurs.
    let mut loads: BTreeMap<(Axis, usize), BTreeMap<(Pace, usize), f64>> = BTreeMap::new();
    Trips::new(graph).walk(&graph.body, 1.0, &mut |op, times| {
        let OpKind::Reduce { axis, combine, tree } = &op.kind else { return };
        let terms = &graph[op.operands[0]];
        if let Some((count, root)) =
            ends(terms.spread(), graph[op.results[0]].spread(), *axis).filter(|_| tree.is_empty())
        {
            let load = loads.entry((*axis, root)).or_default();
            *load.entry((pace(terms.into(), combine, machine.target), count)).or_default() += times;
        }
    });
    let cycles =
        |tree: &[usize], axis, (pace, count)| machine.tree_cycles(&sides(tree, count, axis, machine.size), pace);
    let mut shared = BTreeMap::new();
    for ((axis, root), load) in loads {
        let nodes = load.keys().map(|&(_, count)| count).max().expect("it was entered");
        let mut paces: Vec<_> = load.iter().collect();
        paces.sort_by(|a, b| b.1.total_cmp(a.1));
        let total = |tree: &Vec<usize>| {
            let best = |kind: (Pace, usize)| cycles(tree, axis, kind).min(cycles(&chain(kind.1, root), axis, kind));
            load.iter().map(|(&kind, times)| times * best(kind)).sum::<f64>()
        };
        let proposals = paces.iter().take(PROPOSALS).map(|&(&(pace, _), _)| machine.generate_tree(nodes, root, pace));
        shared.insert((axis, root), proposals.min_by(|a, b| total(a).total_cmp(&total(b))).expect("there is a pace"));
    }
    let Graph { tensors, body, .. } = graph;
    body.walk_mut(&mut |op| {
        let OpKind::Reduce { axis, combine, tree } = &mut op.kind else { return };
        let [terms, sums] = [op.operands[0], op.results[0]].map(|value| &tensors[value.0 as usize]);
        if let Some((count, root)) = ends(terms.spread(), sums.spread(), *axis).filter(|_| tree.is_empty()) {
            let time = |tree: &Vec<usize>| cycles(tree, *axis, (pace(terms.into(), combine, machine.target), count));
            let choices = [chain(count, root), shared[&(*axis, root)].clone()];
            *tree = choices.into_iter().min_by(|a, b| time(a).total_cmp(&time(b))).expect("there are two");
        }
    });
}

/// The tree of each bus.
pub fn buses(graph: &Graph, size: [usize; 2]) -> Result<BTreeMap<Pattern, Side>, Diagnostic> {
    let (mut buses, mut verdict) = (BTreeMap::new(), Ok(()));
    graph.body.walk(&mut |op| {
        let OpKind::Reduce { axis, tree, .. } = &op.kind else { return };
        for side in if tree.is_empty() { Vec::new() } else { sides(tree, tree.len(), *axis, size) } {
            if side.bus().is_some_and(|bus| buses.entry(bus).or_insert_with(|| side.clone()).tree != side.tree) {
                let cause = "an earlier reduction to the same root has another tree, and their buses would collide";
                verdict = Err(Diagnostic::new(&op.location, cause, "give both one tree, or make one a chain"));
            }
        }
    });
    verdict.map(|()| buses)
}

/// Makes a chain of each side of a tree whose bus has been spilled.
pub fn unbus(graph: &mut Graph, size: [usize; 2], spilled: &BTreeSet<Pattern>) {
    graph.body.walk_mut(&mut |op| {
        let OpKind::Reduce { axis, tree, .. } = &mut op.kind else { return };
        for side in if tree.is_empty() { Vec::new() } else { sides(tree, tree.len(), *axis, size) } {
            if side.bus().is_some_and(|bus| spilled.contains(&bus)) {
                (1..side.line.nodes).for_each(|node| tree[side.line.position(node)] = side.line.position(node - 1));
            }
        }
    });
}
