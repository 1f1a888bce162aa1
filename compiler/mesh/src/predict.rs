//! Predicts a partitioned program's cycles, by following its steps on a sample of the PEs.

mod clocks;

use std::collections::HashMap;

use waferc_fabric::artifact::Prediction;
use waferc_fabric::target::Target;
use waferc_ir::dist::{self, Lie, Lookup};
use waferc_ir::{Axis, Block, Body, Element, Graph, Mesh, Node, Op, OpKind, ScalarOp, Value};
use waferc_plan::{Costs, Hop, Placed, Rows, Trips};

pub use self::clocks::Clocks;
use self::clocks::{Cells, Wave};
use crate::allocate::is_inset;
use crate::codegen::interior::Overlaps;
use crate::codegen::shift::{self, Manner};
use crate::costs::MeshCosts;
use crate::route;

/// To test a loop's predicate and to go round.
const TRIP: f64 = 3.0;
/// To work out the address of a row that is read where it lies.
const ROW: f64 = 3.0;
/// What a PE spends before its first word of a wave, and after its last.
const ENDS: f64 = 12.0;
/// The share of a wave's latency that the next wave cannot hide, as cores on the way spend it. This one is fitted.
const SERIAL_SHARE: f64 = 0.4;
/// To fill the margin on one side of a tile.
const MARGIN: f64 = 6.0;
/// A loop is followed for so many trips, by how deep it lies, and then goes on at the pace of the last.
const FOLLOWED: [f64; 3] = [3.0, 2.0, 1.0];
/// The words that a queue and its ramp hold.
const BUFFERED_WORDS: f64 = 12.0;

pub struct Predictor<'a> {
    graph: &'a Graph,
    costs: MeshCosts<'a>,
    trips: Trips<'a>,
    /// Each op's own cycles, by its address.
    steps: HashMap<*const Op, f64>,
}

pub fn predict(graph: &Graph, mesh: &Mesh, target: &Target) -> Prediction {
    let predictor = Predictor::new(graph, mesh, target);
    let (mut all_flops, mut exchanges, mut exchange_cycles) = (0.0, 0, 0.0);
    predictor.trips.walk(&graph.body, 1.0, &mut |op, times| {
        let spent = times * predictor.own_cycles(op);
        match &op.kind {
            OpKind::Exchange(_) => (exchanges, exchange_cycles) = (exchanges + 1, exchange_cycles + spent),
            OpKind::Kernel(kernel) | OpKind::Sweep(kernel, _) => {
                let each =
                    flops(&kernel.body) + kernel.reduction.as_ref().map_or(0, |reduction| flops(&reduction.combine));
                all_flops += times * each as f64 * kernel.factors.iter().map(|&size| size as f64).product::<f64>();
            }
            OpKind::Spatial(kernel) => {
                all_flops += times * predictor.costs.spatial(kernel)[1] * (mesh.size[0] * mesh.size[1]) as f64
            }
            _ => {}
        }
    });
    let mut clocks = Clocks::new(mesh.size);
    predictor.block(&graph.body, &mut clocks, 0);
    let cycles = clocks.latest() as u64;
    Prediction { cycles, flops: all_flops as u64, exchanges, exchange_cycles: cycles.min(exchange_cycles as u64) }
}

impl<'a> Predictor<'a> {
    pub fn new(graph: &'a Graph, mesh: &'a Mesh, target: &'a Target) -> Self {
        let (costs, mut steps) = (MeshCosts::new(target, mesh.size).with_channels(&mesh.channels), HashMap::new());
        let (overlaps, rows, mut roots) =
            (Overlaps::find(graph, mesh.size, target), Rows::find(graph, mesh.size), [None; 2]);
        graph.body.walk(&mut |op| {
            let cycles = match op.kind {
                _ if rows.are_taken_by(op) => ROW,
                OpKind::Multicast(axis) => {
                    let from = Placed::from(&graph[op.operands[0]]);
                    let root = Some(from.layout.along(axis));
                    costs.multicast(from, axis, std::mem::replace(&mut roots[axis as usize], root) == root)
                }
                OpKind::AllGather(_) | OpKind::Sweep(..) => {
                    roots = [None; 2];
                    step(graph, op, &overlaps, &costs)
                }
                _ => step(graph, op, &overlaps, &costs),
            };
            steps.insert(std::ptr::from_ref(op), cycles);
        });
        Self { graph, costs, trips: Trips::new(graph), steps }
    }

    /// The cycles of one of the graph's ops, without those of the ops inside it.
    pub fn own_cycles(&self, op: &Op) -> f64 {
        self.steps[&std::ptr::from_ref(op)]
    }

    fn block(&self, block: &Block, clocks: &mut Clocks, depth: usize) {
        block.ops.iter().for_each(|op| self.advance(op, clocks, depth));
    }

    /// Follows one of the graph's ops, which lies in so many loops.
    pub fn advance(&self, op: &Op, clocks: &mut Clocks, depth: usize) {
        let (cycles, size) = (self.own_cycles(op), self.costs.region());
        match &op.kind {
            OpKind::While { condition, body } => {
                let (trips, mut earlier) = (self.trips.of(op), clocks.clone());
                let followed = trips.min(FOLLOWED[depth.min(FOLLOWED.len() - 1)]);
                for _ in 0..followed as usize {
                    earlier = clocks.clone();
                    [condition, body].into_iter().for_each(|block| self.block(block, clocks, depth + 1));
                    clocks.work(&size.map(|length| 0..length), cycles);
                }
                clocks.extend(&earlier, trips - followed);
            }
            OpKind::Case(branches) => {
                let mut outcomes = vec![clocks.clone(); branches.len()];
                branches.iter().zip(&mut outcomes).for_each(|(branch, clocks)| self.block(branch, clocks, depth));
                *clocks = Clocks::mean(&outcomes);
            }
            OpKind::Fetch(_) => {
                clocks.fetch(cycles);
                if crate::feed::thread(self.costs.target()).is_none() {
                    clocks.await_fetch();
                }
            }
            OpKind::Await => clocks.await_fetch(),
            _ if cycles > 0.0 => self.spend(op, cycles, clocks),
            _ => {}
        }
    }

    /// Charges a step's cycles, from its first PE's start to its last's end, to the PEs that it involves.
    fn spend(&self, op: &Op, cycles: f64, clocks: &mut Clocks) {
        let (graph, size) = (self.graph, self.costs.region());
        let holders = |value: Value| {
            Axis::BOTH.map(|axis| graph[value].spread().holders(axis, &graph[value].shape, size[axis as usize]))
        };
        let hull =
            |a: Cells, b: Cells| [0, 1].map(|axis| a[axis].start.min(b[axis].start)..a[axis].end.max(b[axis].end));
        let all = op
            .operands
            .iter()
            .chain(&op.results)
            .map(|&value| holders(value))
            .reduce(hull)
            .expect("a step has a tensor");
        let own = op.results.first().map_or(all.clone(), |&result| holders(result));
        let words = || graph[op.operands[0]].tile_bytes() as f64 / 4.0;
        let wave = |axis: Axis, ends: Value, inward, busy: f64| {
            let (root, is_long) = (holders(ends)[axis as usize].start, words() > BUFFERED_WORDS);
            let busy = busy + (cycles - busy).max(0.0) * SERIAL_SHARE;
            Wave { axis, root, inward, latency: (cycles - busy).max(0.0), busy: busy.min(cycles), is_long }
        };
        let (meetings, cells) = match &op.kind {
            OpKind::Multicast(axis) => return clocks.wave(&own, wave(*axis, op.operands[0], false, words() + ENDS)),
            OpKind::Reduce { axis, tree, .. } if !tree.is_empty() => {
                return clocks.wave(&all, wave(*axis, op.results[0], true, words() + 2.0 * ENDS));
            }
            OpKind::Collect(axis) => return clocks.wave(&all, wave(*axis, op.results[0], true, words() + 3.0 * ENDS)),
            OpKind::Reduce { axis, .. } | OpKind::AllGather(axis) | OpKind::AllToAll(axis) | OpKind::Reblock(axis) => {
                (vec![*axis], all)
            }
            OpKind::Sweep(..) | OpKind::Transpose | OpKind::Exchange(_) => (Axis::BOTH.to_vec(), all),
            OpKind::Spatial(_) => (Axis::BOTH.to_vec(), size.map(|length| 0..length)),
            _ => match lookup(graph, op).and_then(|(_, lie)| lie.dispatch) {
                Some(dispatch) => (vec![dispatch.axis], all),
                None => (Vec::new(), own),
            },
        };
        meetings.into_iter().for_each(|axis| clocks.meet(axis, &cells));
        clocks.work(&cells, cycles);
    }
}

fn lookup<'a>(graph: &'a Graph, op: &'a Op) -> Option<(Lookup<'a>, Lie)> {
    let (lookup, operands) = (Lookup::of(graph, op)?, graph.tensors_of(&op.operands));
    Some((lookup, lookup.lie(&operands, &graph[op.results[0]])))
}

/// The cycles of an op, or of one trip of a loop, without those of the ops inside it.
fn step(graph: &Graph, op: &Op, overlaps: &Overlaps, costs: &MeshCosts) -> f64 {
    let [operands, results] = [&op.operands, &op.results]
        .map(|values| Vec::from_iter(values.iter().map(|&value| Placed::from(&graph[value]))));
    let hop = |hop| costs.hop(hop, operands[0], results[0].layout);
    match &op.kind {
        OpKind::While { body, .. } => {
            let moved =
                body.results.iter().zip(&op.results).filter(|&(&from, &to)| graph[from].address != graph[to].address);
            TRIP + moved.map(|(&from, _)| costs.copy((&graph[from]).into())).sum::<f64>()
        }
        OpKind::Kernel(kernel) => match overlaps.ended_by(op) {
            Some(overlap) => {
                costs.overlapped(kernel, overlap, &graph.tensors_of(&op.operands), &graph.tensors_of(&op.results))
            }
            None => costs.planned(kernel, None, &operands, results[0].layout).cycles,
        },
        OpKind::Sweep(kernel, panels) => costs.planned(kernel, Some(*panels), &operands, results[0].layout).cycles,
        OpKind::Gather(_) | OpKind::Scatter { .. } => {
            lookup(graph, op).map_or(0.0, |(lookup, lie)| costs.lookup(lookup, lie, results[0].element))
        }
        OpKind::Multicast(axis) => hop(Hop::Multicast(*axis)),
        OpKind::Reblock(axis) => hop(Hop::Reblock(*axis)),
        OpKind::Collect(axis) => hop(Hop::Collect(*axis)),
        OpKind::AllGather(axis) => hop(Hop::AllGather(*axis)),
        OpKind::AllToAll(axis) => hop(Hop::AllToAll(*axis)),
        OpKind::Transpose => hop(Hop::Transpose),
        OpKind::Rotate(axis, ring) => costs.rotate(results[0], *axis, *ring),
        OpKind::Reduce { axis, combine, tree } if tree.is_empty() => {
            costs.reduce(operands[0], *axis, combine, results[0].layout.along(*axis))
        }
        OpKind::Reduce { axis, combine, tree } => {
            let count = operands[0].layout.holders(*axis, operands[0].shape, usize::MAX).end;
            costs.climb(&route::sides(tree, count, *axis, costs.region()), costs.pace(operands[0], combine))
        }
        OpKind::Shift { moved, .. } => {
            let hollow = shift::is_hollow(graph, op, costs.region()) || is_inset(graph, op, costs.region());
            let manner = Manner { hollow, left: overlaps.left_by(op) };
            moved
                .pieces
                .iter()
                .zip(&operands)
                .map(|(piece, &from)| costs.slide(from, results[0], piece, operands.len() == 1, manner).cycles)
                .sum()
        }
        OpKind::Exchange(moved) => {
            let piece = |at: usize| moved.as_ref().map(|moved| &moved.pieces[at]);
            (0..operands.len()).map(|at| costs.exchange(operands[at], results[0], piece(at))).sum()
        }
        OpKind::Narrow if dist::covers(operands[0].layout, results[0].layout) => 0.0,
        OpKind::Narrow => hop(Hop::Narrow),
        OpKind::Move(_) if is_inset(graph, op, costs.region()) => 2.0 * MARGIN,
        OpKind::Move(_) | OpKind::Copy => costs.copy(results[0]) + 8.0 * (operands.len() - 1) as f64,
        OpKind::Spatial(kernel) => costs.spatial(kernel)[0],
        OpKind::Send(transfer) => crate::codegen::transfer::cycles(transfer, operands[0]),
        OpKind::Receive(transfer) => crate::codegen::transfer::cycles(transfer, results[0]),
        OpKind::Fetch(_) => costs.fetch(results[0]),
        OpKind::Await => 0.0,
        OpKind::Constant(_) | OpKind::Reshape | OpKind::Collective(_) | OpKind::Shard(..) | OpKind::Case(_) => 0.0,
    }
}

/// The arithmetic on floats in a body, as a PE executes it.
fn flops(body: &Body) -> usize {
    use ScalarOp::{Add, Div, Max, Min, Mul, MulAdd, Sqrt, Sub};
    let count = |(node, element): &(Node, Element)| match node {
        Node::Apply(MulAdd, _) if element.is_float() => 2,
        Node::Apply(Add | Sub | Mul | Div | Sqrt | Min | Max, _) if element.is_float() => 1,
        _ => 0,
    };
    body.nodes.iter().map(count).sum()
}
