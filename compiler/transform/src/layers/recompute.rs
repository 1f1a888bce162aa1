//! Has a loop compute again what an earlier loop kept for it, as the way back through a training step may.
//!
//! The earlier loop then keeps only the tensors from which the rest follow. The same ops run on the same values, so no result changes but
//! by the order of a sum's terms.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use waferc_ir::{Block, Builder, Graph, Op, OpKind, Tensor, Value};

use super::scan::{Scan, is_row, row_addresses};
use crate::{Renaming, Trips};

/// A product is computed again all the same if it has so many times the elements of its operands, as attention's scores do.
const EXPANSION: usize = 4;

/// What a layer keeps for the way back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kept {
    /// What it was given, and the results of its products.
    Products,
    /// Only what it was given.
    Inputs,
}

/// A loop, and the later one that alone reads some of its stacks, a row in each trip.
struct Pair {
    /// Their places in the graph's body.
    places: [usize; 2],
    scan: Scan,
    /// The value of the later loop's body that numbers the row.
    index: Value,
    /// By stack: its row in the scan's body.
    rows: BTreeMap<Value, Value>,
}

/// The bytes of the stacks that loops keep for later ones.
pub fn kept_bytes(graph: &Graph) -> f64 {
    pairs(graph).iter().flat_map(|pair| pair.rows.keys()).map(|&stack| graph[stack].bytes()).sum()
}

/// The graph whose loops keep only so much, if that is less than they do.
pub fn recompute_layers(graph: &Graph, kept: Kept) -> Option<Graph> {
    let mut leaner = graph.clone();
    let bytes =
        |graph: &Graph, values: &mut dyn Iterator<Item = &Value>| values.map(|&it| graph[it].bytes()).sum::<f64>();
    let saving = |graph: &Graph| {
        let cuts = pairs(graph).into_iter().map(|pair| (pair.cut(graph, kept), pair));
        cuts.into_iter().find(|(cut, pair)| bytes(graph, &mut cut.iter()) < bytes(graph, &mut pair.rows.values()))
    };
    while let Some((cut, pair)) = saving(&leaner) {
        pair.apply(&mut leaner, &cut);
        crate::fuse(&mut leaner);
    }
    Some(leaner).filter(|leaner| leaner.body != graph.body)
}

/// The stack of which an op takes a whole row, and the index of that.
fn row_read(graph: &Graph, op: &Op) -> Option<[Value; 2]> {
    let (OpKind::Gather(addresses), &[stack, index]) = (&op.kind, &op.operands[..]) else { return None };
    is_row(addresses, &graph[stack].shape, &graph[op.results[0]].shape).then_some([stack, index])
}

fn pairs(graph: &Graph) -> Vec<Pair> {
    let (trips, ops, mut uses) = (Trips::new(graph), &graph.body.ops, HashMap::<Value, usize>::new());
    graph.body.uses().into_iter().for_each(|value| *uses.entry(value).or_default() += 1);
    let pair = |first: usize, scan: &Scan, later: usize| {
        let OpKind::While { body, .. } = &ops[later].kind else { return None };
        let reads = Vec::from_iter(body.ops.iter().filter_map(|op| row_read(graph, op)));
        let index = reads.iter().find(|read| scan.outputs.contains(&read[0]))?[1];
        let is_its_own =
            |stack: Value| uses.get(&stack) == Some(&reads.iter().filter(|&&it| it == [stack, index]).count());
        let rows = scan.outputs.iter().copied().zip(scan.body.results[scan.starts.len()..].iter().copied());
        let rows = BTreeMap::from_iter(rows.filter(|row| is_its_own(row.0)));
        Some(Pair { places: [first, later], scan: scan.clone(), index, rows }).filter(|pair| !pair.rows.is_empty())
    };
    // A loop that overwrites its inputs leaves nothing to compute from.
    let scans = ops.iter().enumerate().filter_map(|(at, op)| Some((at, Scan::of(graph, &trips, op)?)));
    let scans = scans.filter(|(_, scan)| scan.trips > 1 && scan.heirs(graph).iter().all(Option::is_none));
    scans.filter_map(|(first, scan)| (first + 1..ops.len()).find_map(|later| pair(first, &scan, later))).collect()
}

impl Pair {
    /// The values of the scan's body to keep.
    fn cut(&self, graph: &Graph, kept: Kept) -> BTreeSet<Value> {
        let (body, bytes) =
            (&self.scan.body, |values: &[Value]| values.iter().map(|&it| graph[it].bytes()).sum::<f64>());
        let is_dear = |op: &Op| {
            let read: usize = op.operands.iter().map(|&it| graph[it].elements()).sum();
            let is_product = matches!(&op.kind, OpKind::Kernel(it) if it.reduction.is_some() && op.operands.len() > 1);
            !op.blocks().is_empty()
                || kept == Kept::Products && is_product && graph[op.results[0]].elements() < EXPANSION * read
        };
        let mut cut = BTreeSet::from_iter(body.params[..self.scan.starts.len()].iter().copied());
        // What only passes into tensors that are no larger is kept as those.
        for op in &body.ops {
            let is_new = is_dear(op);
            cut.extend(op.results.iter().filter(|_| is_new));
        }
        for value in body.ops.iter().flat_map(|op| &op.results) {
            let readers = Vec::from_iter(body.ops.iter().filter(|op| op.uses().contains(value)));
            let next = Vec::from_iter(readers.iter().flat_map(|op| op.results.iter().copied()));
            let is_passed = !body.results.contains(value) && !readers.iter().any(|op| is_dear(op));
            if is_passed && bytes(&next) <= bytes(&[*value]) && cut.remove(value) {
                cut.extend(next);
            }
        }
        let mut needed = BTreeSet::from_iter(self.rows.values().copied());
        for op in body.ops.iter().rev() {
            if op.results.iter().any(|result| needed.contains(result) && !cut.contains(result)) {
                needed.extend(op.uses());
            }
        }
        &cut & &needed
    }

    fn apply(&self, graph: &mut Graph, cut: &BTreeSet<Value>) {
        let (mut scan, [first, later], carried) = (self.scan.clone(), self.places, self.scan.starts.len());
        let mut stacks = HashMap::from_iter(scan.body.params[carried..].iter().copied().zip(scan.inputs.clone()));
        for &row in cut {
            let stack = graph.add(Tensor::new(graph[row].element, [&[scan.trips], &graph[row].shape[..]].concat()));
            scan.body.results.push(row);
            scan.outputs.push(stack);
            stacks.insert(row, stack);
        }
        let old = std::mem::take(&mut graph.body.ops[later].blocks_mut()[1].ops);
        let mut replay = Replay { pair: self, stacks, known: HashMap::new(), waiting: HashMap::new() };
        let (results, mut out) =
            (graph.body.ops[later].blocks()[1].results.clone(), Builder::new(std::mem::take(graph)));
        let outer = out.open(Vec::new());
        for op in old {
            match row_read(&out.graph, &op).and_then(|[stack, _]| self.rows.get(&stack)) {
                Some(&row) => _ = replay.waiting.insert(op.results[0], row),
                None => {
                    replay.supply(&mut out, &op.uses());
                    out.graph.body.ops.push(op);
                }
            }
        }
        replay.supply(&mut out, &results);
        let Block { ops, .. } = out.close(outer, Vec::new());
        *graph = out.graph;
        graph.body.ops[later].blocks_mut()[1].ops = ops;
        Scan::splice(graph, first..first + 1, |out| scan.build(out));
        crate::remove_dead(&mut graph.body);
    }
}

/// Writes a layer's ops into the later loop, each just before it is first needed.
struct Replay<'a> {
    pair: &'a Pair,
    /// By value of the scan's body: the stack that has it as a row, and its copy in the later loop.
    stacks: HashMap<Value, Value>,
    known: HashMap<Value, Value>,
    /// The rows that the later loop read, and that nothing has needed yet.
    waiting: HashMap<Value, Value>,
}

impl Replay<'_> {
    fn supply(&mut self, out: &mut Builder, needed: &[Value]) {
        for &value in needed {
            if let Some(row) = self.waiting.remove(&value) {
                let copy = self.copy(out, row);
                out.define(value, copy);
            }
        }
    }

    fn copy(&mut self, out: &mut Builder, value: Value) -> Value {
        if let Some(&known) = self.known.get(&value) {
            return known;
        } else if let Some(&stack) = self.stacks.get(&value) {
            let row = out.graph[value].clone();
            let addresses = row_addresses(&out.shape(stack), &row.shape).expect("it is a row of its stack");
            let copy = out.op(OpKind::Gather(addresses), &[stack, self.pair.index], vec![row])[0];
            return *self.known.entry(value).or_insert(copy);
        }
        let Some(op) = self.pair.scan.body.ops.iter().find(|op| op.results.contains(&value)) else { return value };
        out.location = op.location.clone();
        let operands = Vec::from_iter(op.uses().into_iter().map(|operand| (operand, self.copy(out, operand))));
        let copy = Renaming::new(operands).op(op, &mut out.graph.tensors);
        op.results.iter().zip(&copy.results).for_each(|(&old, &new)| _ = self.known.entry(old).or_insert(new));
        out.graph.body.ops.push(copy);
        self.known[&value]
    }
}
