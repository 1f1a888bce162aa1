//! Joins gathers from one table, such as those of an interpolation, so that the table is brought to their PEs once.

use std::collections::HashSet;

use waferc_ir::dist::Lookup;
use waferc_ir::{Address, Affine, Block, Builder, Graph, Op, OpKind, Range, Start, Tensor, Value};

/// A table with fewer elements is quick to bring again.
const WORTH_JOINING: usize = 1024;

pub fn join(graph: &mut Graph) {
    let (constants, mut body) = (graph.body.constants(), std::mem::take(&mut graph.body));
    let mut out = Builder::new(std::mem::take(graph));
    join_in(&mut out, &mut body, &constants);
    *graph = Graph { body, ..out.graph };
}

fn join_in(out: &mut Builder, block: &mut Block, constants: &HashSet<Value>) {
    // Like gathers wait here until something needs one of their results.
    let mut waiting: Vec<Vec<Op>> = Vec::new();
    for mut op in std::mem::take(&mut block.ops) {
        op.blocks_mut().into_iter().for_each(|inner| join_in(out, inner, constants));
        let used = if waiting.is_empty() { Vec::new() } else { op.uses() };
        for group in waiting.extract_if(.., |group| group.iter().any(|it| used.contains(&it.results[0]))) {
            block.ops.extend(joined(out, group));
        }
        let picks_elements = |lookup: Lookup<'_>| {
            lookup.combine.is_none()
                && (0..lookup.factors.len()).all(|factor| lookup.factors[factor] == 1 || lookup.selects(factor))
        };
        let is_large =
            |op: &Op| [op.operands[0], op.results[0]].iter().all(|&it| out.graph[it].elements() >= WORTH_JOINING);
        if !Lookup::of(&out.graph, &op).is_some_and(picks_elements)
            || !is_large(&op)
            || op.operands[1..].iter().any(|it| constants.contains(it))
        {
            block.ops.push(op);
            continue;
        }
        let is_like = |other: &Op| {
            (&other.kind, other.operands[0], &out.graph[other.results[0]])
                == (&op.kind, op.operands[0], &out.graph[op.results[0]])
        };
        match waiting.iter_mut().find(|group| is_like(&group[0])) {
            Some(group) => group.push(op),
            None => waiting.push(vec![op]),
        }
    }
    block.ops.extend(waiting.into_iter().flat_map(|group| joined(out, group)));
}

/// The ops of one gather with a further, first factor, which counts those of the group.
fn joined(out: &mut Builder, group: Vec<Op>) -> Vec<Op> {
    let ([first, _, ..], OpKind::Gather(addresses)) = (&group[..], &group[0].kind) else { return group };
    out.location = first.location.clone();
    let stacked = |shape: &[usize]| [&[group.len()], shape].concat();
    let mut stack = |operand: usize| {
        let shape = out.shape(first.operands[operand]);
        let mut piece = |(at, op): (usize, &Op)| {
            let row = out.view(
                op.operands[operand],
                &[&[1], &shape[..]].concat(),
                (1..=shape.len()).map(Affine::factor).collect(),
            );
            (row, [Range::new(1, 0, at)].into_iter().chain(shape.iter().map(|&size| Range::new(size, 0, 0))).collect())
        };
        let pieces = group.iter().enumerate().map(&mut piece).collect();
        out.assemble(&stacked(&shape), None, pieces)
    };
    let operands = Vec::from_iter([first.operands[0]].into_iter().chain((1..first.operands.len()).map(&mut stack)));
    let later = |Address { start, factor }: &Address| Address {
        start: start
            .as_ref()
            .map(|start| Start { factors: [0].into_iter().chain(start.factors.iter().map(|it| it + 1)).collect() }),
        factor: factor.map(|factor| factor + 1),
    };
    let Tensor { element, shape, .. } = out.graph[first.results[0]].clone();
    let all = out.op(
        OpKind::Gather(addresses.iter().map(later).collect()),
        &operands,
        vec![Tensor::new(element, stacked(&shape))],
    )[0];
    for (at, op) in group.iter().enumerate() {
        out.view(all, &shape, [vec![Affine::constant(at as i64)], Affine::identity(shape.len())].concat());
        out.graph.body.ops.last_mut().expect("it is the view").results.clone_from(&op.results);
    }
    std::mem::take(&mut out.graph.body.ops)
}
