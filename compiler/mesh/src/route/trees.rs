//! Gives each reduction a tree.
//!
//! A tree's buses take queues, so all reductions to one root share one generated tree, or run as chains. Trees are made
//! for a flawless wafer's latencies: the order of a sum, and so its bits, must not depend on the defects.

use std::collections::{BTreeMap, BTreeSet};

use waferc_ir::dist::{Placed, Segment};
use waferc_ir::{Axis, Body, Diagnostic, Graph, Op, OpKind, Pattern, Spread, Tensor};
use waferc_transform::Trips;

use crate::collectives::sides::{Side, chain, sides};
use crate::collectives::tree::Pace;
use crate::machine::Machine;
use crate::steps::reduce::pace;

/// So many payloads, the most frequent, each propose a tree. Rarer ones hardly move the total.
const PROPOSALS: usize = 4;

/// A reduction into one owner of each line, or of each segment.
pub struct Rooted {
    axis: Axis,
    period: Option<usize>,
    /// How many PEs take part.
    pub count: usize,
    pub root: usize,
    terms: Tensor,
    combine: Body,
}

impl Rooted {
    fn of(tensors: &[Tensor], op: &Op) -> Option<Self> {
        let OpKind::Reduce { axis, ref combine, .. } = op.kind else { return None };
        let mut segment =
            Segment::of(&[op.operands[0], op.results[0]].map(|value| Placed::from(&tensors[value.0 as usize])))?;
        let [Spread::Partial { count, .. }, Spread::Owner(root)] =
            [0, 1].map(|at| segment.tensors[at].spread().along(axis))
        else {
            return None;
        };
        let (period, terms) = (segment.periods[axis as usize], segment.tensors.swap_remove(0));
        Some(Self { axis, period, count: count.max(root + 1), root, terms, combine: combine.clone() })
    }

    /// Reductions that agree in this share their buses.
    fn key(&self) -> (Axis, Option<usize>, usize) {
        (self.axis, self.period, self.root)
    }

    fn load(&self, machine: &Machine<'_>) -> (Pace, usize) {
        (pace((&self.terms).into(), &self.combine, machine.target), self.count)
    }

    /// The sides of its tree that have a bus, each with its pattern.
    fn buses(&self, tree: &[usize], size: [usize; 2]) -> Vec<(Pattern, Side)> {
        let sides = if tree.is_empty() { Vec::new() } else { sides(tree, tree.len(), self.axis, size) };
        sides.into_iter().filter_map(|side| Some((Pattern { period: self.period, ..side.bus()? }, side))).collect()
    }
}

/// Visits the tree of each rooted reduction.
pub fn change(Graph { tensors, body, .. }: &mut Graph, mut visit: impl FnMut(&Rooted, &mut Vec<usize>)) {
    body.walk_mut(&mut |op| {
        if let (Some(reduction), OpKind::Reduce { tree, .. }) = (Rooted::of(tensors, op), &mut op.kind) {
            visit(&reduction, tree);
        }
    });
}

pub fn choose(graph: &mut Graph, machine: &Machine<'_>) {
    // How often each pace and count occurs.
    let mut loads = BTreeMap::<_, BTreeMap<(Pace, usize), f64>>::new();
    Trips::new(graph).walk(&graph.body, 1.0, &mut |op, times| {
        if let (Some(reduction), OpKind::Reduce { tree, .. }) = (Rooted::of(&graph.tensors, op), &op.kind)
            && tree.is_empty()
        {
            *loads.entry(reduction.key()).or_default().entry(reduction.load(machine)).or_default() += times;
        }
    });
    let cycles =
        |tree: &[usize], axis, (pace, count)| machine.tree_cycles(&sides(tree, count, axis, machine.size), pace);
    let mut shared = BTreeMap::new();
    for (key @ (axis, _, root), load) in loads {
        let nodes = load.keys().map(|&(_, count)| count).max().expect("it was entered");
        let mut paces: Vec<_> = load.iter().collect();
        paces.sort_by(|a, b| b.1.total_cmp(a.1));
        let total = |tree: &Vec<usize>| {
            let best = |kind: (Pace, usize)| cycles(tree, axis, kind).min(cycles(&chain(kind.1, root), axis, kind));
            load.iter().map(|(&kind, times)| times * best(kind)).sum::<f64>()
        };
        let proposals = paces.iter().take(PROPOSALS).map(|&(&(pace, _), _)| machine.generate_tree(nodes, root, pace));
        shared.insert(key, proposals.min_by(|a, b| total(a).total_cmp(&total(b))).expect("there is a pace"));
    }
    change(graph, |reduction, tree| {
        if tree.is_empty() {
            let time = |tree: &Vec<usize>| cycles(tree, reduction.axis, reduction.load(machine));
            let choices = [chain(reduction.count, reduction.root), shared[&reduction.key()].clone()];
            *tree = choices.into_iter().min_by(|a, b| time(a).total_cmp(&time(b))).expect("there are two");
        }
    });
}

/// The tree of each bus.
pub fn buses(graph: &Graph, size: [usize; 2]) -> Result<BTreeMap<Pattern, Side>, Diagnostic> {
    let (mut buses, mut verdict) = (BTreeMap::new(), Ok(()));
    graph.body.walk(&mut |op| {
        let (Some(reduction), OpKind::Reduce { tree, .. }) = (Rooted::of(&graph.tensors, op), &op.kind) else { return };
        for (bus, side) in reduction.buses(tree, size) {
            if buses.entry(bus).or_insert_with(|| side.clone()).tree != side.tree {
                let cause = "an earlier reduction to the same root has another tree, and their buses would collide";
                verdict = Err(Diagnostic::new(&op.location, cause, "give both one tree, or make one a chain"));
            }
        }
    });
    verdict.map(|()| buses)
}

/// Makes a chain of each side of a tree whose bus has been spilled.
pub fn unbus(graph: &mut Graph, size: [usize; 2], spilled: &BTreeSet<Pattern>) {
    change(graph, |reduction, tree| {
        for (_, Side { line, .. }) in reduction.buses(tree, size).into_iter().filter(|(bus, _)| spilled.contains(bus)) {
            (1..line.nodes).for_each(|node| tree[line.position(node)] = line.position(node - 1));
        }
    });
}
