//! Chooses where to cut a program's list of ops: into even loads, at places that few bytes cross.

use std::collections::{BTreeSet, HashSet};

use waferc_ir::{Block, Graph, Op, OpKind, Value};
use waferc_transform::Trips;

use super::is_free;

/// The search is quadratic in the places that it weighs, so it takes the narrowest of each stretch of a long list.
const MOST_PLACES: usize = 256;
/// What the widest cut costs, where a stage of twice the even load costs 3 more than an even one.
const WIDEST_CUT: f64 = 0.3;
/// The instructions that any step takes, beside those of its body.
const STEP_CODE: usize = 12;
/// The bytes for each such instruction, with those of the steps that move its operands. It is the mean of transformers' layers.
const BYTES_OF_CODE: f64 = 8.0;

/// What the stages should have equal shares of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Balance {
    Time,
    Memory,
    Code,
}

/// What a whole stage has of memory and of work, in the units by which it was cut.
#[derive(Clone, Copy, Debug)]
pub struct Load {
    /// The bytes that it is sure to need, and those that its tensors take at their peak.
    pub bytes: f64,
    pub peak: f64,
    /// About the bytes of its code and tables on each PE.
    pub code: f64,
    pub work: f64,
}

impl Load {
    pub fn of(graph: &Graph) -> Self {
        let total = |values: &[Value]| values.iter().map(|&value| graph[value].bytes()).sum::<f64>();
        let mut largest: f64 = 0.0;
        let is_made = |op: &Op| op.blocks().is_empty() && !matches!(op.kind, OpKind::Scatter { .. } | OpKind::Reshape);
        graph.body.walk(&mut |op| largest = largest.max(if is_made(op) { total(&op.results) } else { 0.0 }));
        let resident = resident_bytes(graph, &graph.body.ops);
        // A result that takes an argument's place needs no room of its own.
        let inherited: f64 = graph.donations().into_iter().map(|(argument, _)| graph[argument].bytes()).sum();
        let bytes = resident + (total(&graph.body.results) - inherited).max(largest);
        let peak = bytes.max(resident + live_bytes(graph, &graph.body));
        let code = BYTES_OF_CODE * loads(graph, Balance::Code).into_iter().sum::<f64>();
        Self { bytes, peak, code, work: loads(graph, Balance::Time).into_iter().sum() }
    }
}

/// The most that the results of a block's ops take at once, in the order in which they stand. An op may overwrite what it reads last.
fn live_bytes(graph: &Graph, block: &Block) -> f64 {
    let made: HashSet<_> = block.ops.iter().filter(|op| !is_free(op)).flat_map(|op| &op.results).collect();
    let (mut live, mut peak) =
        (BTreeSet::from_iter(block.results.iter().copied().filter(|it| made.contains(it))), 0.0_f64);
    for op in block.ops.iter().rev() {
        let inner = op.blocks().into_iter().map(|inner| live_bytes(graph, inner)).fold(0.0, f64::max);
        peak = peak.max(inner + live.iter().map(|&value| graph[value].bytes()).sum::<f64>());
        live.retain(|value| !op.results.contains(value));
        live.extend(op.uses().into_iter().filter(|it| made.contains(it)));
    }
    peak
}

/// The bytes of the arguments and constants that some ops read.
pub fn resident_bytes(graph: &Graph, ops: &[Op]) -> f64 {
    let read: HashSet<_> = ops.iter().flat_map(Op::uses).collect();
    residents(graph).filter(|value| read.contains(value)).map(|value| graph[value].bytes()).sum()
}

fn residents(graph: &Graph) -> impl Iterator<Item = Value> {
    let constants = graph.body.ops.iter().filter(|op| matches!(op.kind, OpKind::Constant(_))).map(|op| op.results[0]);
    graph.body.params.iter().copied().chain(constants)
}

/// The stage of each op, counting up from 0, or none if there are fewer ops than stages.
pub fn assign(graph: &Graph, count: usize, balance: Balance) -> Option<Vec<usize>> {
    let ops = &graph.body.ops;
    let (widths, mut totals) = (widths(graph), vec![0.0]);
    loads(graph, balance).into_iter().for_each(|load| totals.push(totals[totals.len() - 1] + load));
    let widest = widths.iter().copied().fold(1.0, f64::max);

    // Each stage ends in an op that does something.
    let mut ends: Vec<_> = (1..=ops.len()).filter(|&end| !is_free(&ops[end - 1])).collect();
    ends.pop();
    let narrowest = |stretch: &[usize]| stretch.iter().copied().min_by(|&a, &b| widths[a].total_cmp(&widths[b]));
    let inner = ends.chunks(ends.len().div_ceil(MOST_PLACES).max(1)).filter_map(narrowest);
    let places: Vec<_> = [0].into_iter().chain(inner).chain([ops.len()]).collect();
    if places.len() <= count {
        return None;
    }

    let cost = |start: usize, end: usize| {
        let share = (totals[end] - totals[start]) / totals[ops.len()] * count as f64;
        share * share + WIDEST_CUT * widths[end] / widest
    };
    // For each place, the cheapest way to reach it in the stages so far: its cost, and its cuts.
    let mut best: Vec<_> = places.iter().map(|&place| (place == 0).then_some((0.0, Vec::new()))).collect();
    for _ in 0..count {
        let reach = |to: usize| {
            let ways = (0..to).filter_map(|from| Some((best[from].as_ref()?, cost(places[from], places[to]))));
            let ((so_far, cuts), last) = ways.min_by(|a, b| (a.0.0 + a.1).total_cmp(&(b.0.0 + b.1)))?;
            Some((so_far + last, [&cuts[..], &[places[to]]].concat()))
        };
        best = (0..places.len()).map(reach).collect();
    }
    let (_, cuts) = best.pop()??;
    Some((0..ops.len()).map(|at| cuts.partition_point(|&cut| cut <= at)).collect())
}

fn loads(graph: &Graph, balance: Balance) -> Vec<f64> {
    let mut resident: HashSet<Value> = residents(graph).collect();
    let trips = Trips::new(graph);
    let mut load = |op: &Op| match balance {
        _ if is_free(op) => 0.0,
        Balance::Time => work(graph, &trips, op),
        Balance::Code => code(op) as f64,
        // What is resident stays throughout, and what is computed only for a while.
        Balance::Memory => {
            let held: f64 = op.uses().into_iter().filter(|v| resident.remove(v)).map(|v| graph[v].bytes()).sum();
            held + op.results.iter().map(|&value| graph[value].bytes()).sum::<f64>() / 8.0
        }
    };
    graph.body.ops.iter().map(|op| load(op) + f64::MIN_POSITIVE).collect()
}

fn work(graph: &Graph, trips: &Trips<'_>, op: &Op) -> f64 {
    let inner: f64 = op.blocks().into_iter().flat_map(|block| &block.ops).map(|op| work(graph, trips, op)).sum();
    match &op.kind {
        OpKind::Kernel(kernel) => {
            kernel.factors.iter().map(|&size| size as f64).product::<f64>() * kernel.body.operations().max(1) as f64
        }
        OpKind::While { .. } => trips.of(op) * inner,
        _ => inner + op.results.iter().map(|&value| graph[value].bytes()).sum::<f64>(),
    }
}

fn code(op: &Op) -> usize {
    let own = if let OpKind::Kernel(kernel) = &op.kind { kernel.body.operations() } else { STEP_CODE };
    STEP_CODE + own + op.blocks().into_iter().flat_map(|block| &block.ops).map(code).sum::<usize>()
}

/// The bytes that would cross a cut before each op, and at the end.
fn widths(graph: &Graph) -> Vec<f64> {
    let ops = &graph.body.ops;
    let mut spans: Vec<Option<(usize, usize)>> = vec![None; graph.tensors.len()];
    let free: HashSet<_> = ops.iter().filter(|op| is_free(op)).flat_map(|op| &op.results).collect();
    for (at, op) in ops.iter().enumerate() {
        for value in op.uses().iter().chain(&op.results).filter(|value| !free.contains(value)) {
            spans[value.0 as usize].get_or_insert((at, at)).1 = at;
        }
    }
    let mut widths = vec![0.0; ops.len() + 1];
    for (value, span) in (0..).map(Value).zip(spans) {
        let Some((first, last)) = span else { continue };
        widths[first + 1] += graph[value].bytes();
        widths[last + 1] -= graph[value].bytes();
    }
    (1..widths.len()).for_each(|at| widths[at] += widths[at - 1]);
    widths
}
