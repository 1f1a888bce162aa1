//! Fixes the one order in which every PE runs the steps.
//!
//! Each block starts from the leaner of two orders: the program's own, and the one that computes nothing before it is
//! wanted. The [`alternatives`] to that take more memory for fewer cycles; the mapper keeps those that fit and win.

mod halos;
mod list;
mod prefetch;
mod unroll;

use std::collections::{HashMap, HashSet};

use waferc_fabric::target::Target;
use waferc_ir::{Block, Graph, Mesh, Op, OpKind, Tensor, Value};

pub use self::halos::overlap_all;
use crate::allocate::is_alias;

pub type Alternative = fn(&Graph, &Mesh, &Target) -> Graph;

/// The changes to a lean schedule that are worth trying, in order.
pub fn alternatives(graph: &Graph) -> Vec<Alternative> {
    match graph.is_fed() {
        // The others would reorder fetches, repeat them, or take their microthread.
        true => vec![|graph, _, _| prefetch::within_blocks(graph), |graph, _, _| prefetch::across_trips(graph)],
        false => vec![list::overlapped, |graph, _, _| unroll::in_pairs(graph), halos::overlapped],
    }
}

/// Orders the steps for the least memory.
pub fn lean(graph: &mut Graph) {
    separate_results(graph);
    let Graph { tensors, body, .. } = graph;
    order(tensors, body);
}

/// Copies each result that would share its storage with another, a weight or a constant.
fn separate_results(graph: &mut Graph) {
    let mut roots: HashMap<Value, Value> = HashMap::new();
    let mut taken: HashSet<_> =
        graph.argument_planes().filter(|(_, port)| port.weight).map(|(value, _)| value).collect();
    let updates = graph.updates_in_place();
    taken.extend(updates.iter().filter(|(old, new)| old != new).map(|update| update.0));
    for op in &graph.body.ops {
        if matches!(op.kind, OpKind::Constant(_)) {
            taken.insert(op.results[0]);
        } else if is_alias(&graph.tensors, op) {
            roots.insert(op.results[0], *roots.get(&op.operands[0]).unwrap_or(&op.operands[0]));
        }
    }
    for at in 0..graph.body.results.len() {
        let result = graph.body.results[at];
        if !taken.insert(*roots.get(&result).unwrap_or(&result)) {
            let (copy, location) = (graph.add(graph[result].clone()), graph.location.clone());
            graph.body.ops.push(Op {
                kind: OpKind::Copy,
                operands: vec![result],
                results: vec![copy],
                location,
                scratch: None,
            });
            graph.body.results[at] = copy;
        }
    }
}

fn order(tensors: &[Tensor], block: &mut Block) {
    block.ops.iter_mut().flat_map(Op::blocks_mut).for_each(|inner| order(tensors, inner));
    if is_fixed(block) {
        return;
    }
    let uses: Vec<_> = block.ops.iter().map(Op::uses).collect();
    let lazy = on_demand(block, &uses);
    let mut written = lazy.clone();
    written.sort_unstable();
    let leaner = [written, lazy].into_iter().min_by_key(|order| peak(tensors, block, &uses, order));
    rearrange(block, &leaner.unwrap_or_default());
}

/// Other regions rely on the order of transfers, and it has been chosen so that they wait least.
fn is_fixed(block: &Block) -> bool {
    block.ops.iter().any(Op::has_transfers)
}

fn rearrange(block: &mut Block, order: &[usize]) {
    let mut ops: Vec<_> = std::mem::take(&mut block.ops).into_iter().map(Some).collect();
    block.ops = order.iter().filter_map(|&at| ops[at].take()).collect();
}

/// The ops that the results need, depth first, the longest chain of each op's inputs before the others.
fn on_demand(block: &Block, uses: &[Vec<Value>]) -> Vec<usize> {
    let makers: HashMap<_, _> =
        block.ops.iter().enumerate().flat_map(|(at, op)| op.results.iter().map(move |&v| (v, at))).collect();
    let sources = |values: &[Value]| values.iter().filter_map(|value| makers.get(value).copied()).collect::<Vec<_>>();
    let mut depths = Vec::with_capacity(uses.len());
    for used in uses {
        depths.push(sources(used).into_iter().map(|at| depths[at] + 1).max().unwrap_or(0));
    }
    let (mut order, mut seen) = (Vec::new(), vec![false; uses.len()]);
    let mut stack: Vec<_> = sources(&block.results).into_iter().rev().map(|at| (at, false)).collect();
    while let Some((at, ready)) = stack.pop() {
        if ready {
            order.push(at);
        } else if !std::mem::replace(&mut seen[at], true) {
            let mut inputs = sources(&uses[at]);
            inputs.sort_by_key(|&input| depths[input]);
            stack.push((at, true));
            stack.extend(inputs.into_iter().map(|input| (input, false)));
        }
    }
    order
}

/// The most bytes that the block's own values take at once.
fn peak(tensors: &[Tensor], block: &Block, uses: &[Vec<Value>], order: &[usize]) -> usize {
    let bytes = |value: &Value| tensors[value.0 as usize].tile_bytes();
    let mut alive: HashSet<_> = block.results.iter().copied().collect();
    let mut held: usize = alive.iter().map(bytes).sum();
    let mut peak = held;
    for &at in order.iter().rev() {
        held += uses[at].iter().filter(|&&value| alive.insert(value)).map(bytes).sum::<usize>();
        peak = peak.max(held);
        held -= block.ops[at].results.iter().filter(|value| alive.remove(value)).map(bytes).sum::<usize>();
    }
    peak
}
