//! Finds a factor that runs through the kernels round a program's largest temporary, as the heads do through attention.

use std::collections::{BTreeMap, BTreeSet};

use waferc_ir::{Block, Graph, Kernel, Op, OpKind, Value};

use super::Tiling;
use super::follow::operand_dims;

/// A tensor with this share of the largest one's bytes is kept inside the loop.
const LARGE: f64 = 0.25;
/// More strips than this save little more.
const ENOUGH_STRIPS: usize = 4;

impl Tiling {
    /// The shortest dimension that has strips enough, as a long one is better split among PEs; and the count of its strips.
    pub fn of_peak(graph: &Graph) -> Option<(Self, usize)> {
        let (mut blocks, mut peak) = (vec![&graph.body], None::<(&Block, Value)>);
        graph.body.walk(&mut |op| blocks.extend(op.blocks()));
        for block in blocks {
            let own = block.ops.iter().filter_map(|op| Some((block, *kernel(op).and(op.results.first())?)));
            peak = own.chain(peak).max_by(|a, b| graph[a.1].bytes().total_cmp(&graph[b.1].bytes()));
        }
        let (block, peak) = peak?;
        let (members, shape) = (members(graph, block, peak)?, &graph[peak].shape);
        let ops = Vec::from_iter(members.into_iter().map(|at| &block.ops[at]));
        let mut dims = Vec::from_iter(0..shape.len());
        dims.sort_by_key(|&dim| (ENOUGH_STRIPS.saturating_sub(shape[dim]), shape[dim]));
        dims.into_iter().find_map(|dim| {
            let tiling = Self::new(graph, spread(graph, &ops, (peak, dim))?, BTreeSet::new(), Some(peak));
            let count = tiling.counts().find(|&count| count >= ENOUGH_STRIPS).or(tiling.counts().next_back())?;
            Some((tiling, count))
        })
    }
}

fn kernel(op: &Op) -> Option<&Kernel> {
    if let OpKind::Kernel(kernel) = &op.kind { Some(kernel) } else { None }
}

/// The places of the ops that are joined to `peak` by large tensors, and of those among them that need what they give.
fn members(graph: &Graph, block: &Block, peak: Value) -> Option<BTreeSet<usize>> {
    let born = BTreeSet::from_iter(block.ops.iter().filter(|op| kernel(op).is_some()).flat_map(|op| &op.results));
    let is_large = |value: &Value| born.contains(value) && graph[*value].bytes() >= LARGE * graph[peak].bytes();
    let touched = Vec::from_iter(block.ops.iter().map(|op| [op.uses(), op.results.clone()].concat()));
    let (mut members, mut large) = (BTreeSet::new(), vec![peak]);
    while let Some(value) = large.pop() {
        (!block.results.contains(&value)).then_some(())?;
        for at in (0..block.ops.len()).filter(|&at| touched[at].contains(&value)) {
            large.extend(members.insert(at).then_some(&touched[at]).into_iter().flatten().copied().filter(is_large));
        }
    }
    let mut given = Vec::new();
    for (at, touched) in touched.iter().enumerate().take(members.last()? + 1) {
        if members.contains(&at) || touched.iter().any(|value| given.contains(value)) {
            members.insert(at);
            given.extend(&block.ops[at].results);
        }
    }
    Some(members)
}

/// The dimension of each result of these ops that stands for a dimension of one of them, if its indices never meet.
fn spread(graph: &Graph, ops: &[&Op], seed: (Value, usize)) -> Option<BTreeMap<Value, usize>> {
    let maker = |value: Value| ops.iter().copied().find(|op| op.results.contains(&value));
    let (mut dims, mut open) = (BTreeMap::new(), vec![(maker(seed.0)?, seed.1)]);
    while let Some((op, dim)) = open.pop() {
        if let Some(&known) = dims.get(op.results.first()?) {
            (known == dim).then_some(())?;
            continue;
        }
        dims.extend(op.results.iter().map(|&result| (result, dim)));
        for (&operand, need) in op.operands.iter().zip(operand_dims(graph, op, dim)?) {
            if let Some(maker) = maker(operand) {
                open.push((maker, need?));
            }
        }
        for &reader in ops {
            for (at, _) in reader.operands.iter().enumerate().filter(|(_, it)| op.results.contains(it)) {
                let carries =
                    |&own: &usize| operand_dims(graph, reader, own).is_some_and(|needs| needs[at] == Some(dim));
                open.push((reader, (0..graph[*reader.results.first()?].shape.len()).find(carries)?));
            }
        }
    }
    ops.iter().all(|op| op.results.iter().any(|result| dims.contains_key(result))).then_some(dims)
}
