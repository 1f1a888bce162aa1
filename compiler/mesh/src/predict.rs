//! Predicts a partitioned program's cycles, as the sum of its steps.

use waferc_fabric::artifact::Prediction;
use waferc_fabric::target::Target;
use waferc_ir::dist::{self, Lookup};
use waferc_ir::{Body, Element, Graph, Mesh, Node, Op, OpKind, ScalarOp};
use waferc_plan::{Costs, Hop, Placed, Trips};

use crate::codegen::shift;
use crate::costs::MeshCosts;
use crate::route;

/// To test a loop's predicate and to go round.
const TRIP: f64 = 3.0;

pub fn predict(graph: &Graph, mesh: &Mesh, target: &Target) -> Prediction {
    let (costs, trips) = (MeshCosts::new(target, mesh.size).with_channels(&mesh.channels), Trips::new(graph));
    let (mut cycles, mut all_flops, mut exchanges, mut exchange_cycles) = (0.0, 0.0, 0, 0.0);
    trips.walk(&graph.body, 1.0, &mut |op, times| {
        let spent = times * step(graph, op, &costs, trips.of(op));
        cycles += spent;
        match &op.kind {
            OpKind::Exchange(_) => (exchanges, exchange_cycles) = (exchanges + 1, exchange_cycles + spent),
            OpKind::Kernel(kernel) | OpKind::Sweep(kernel, _) => {
                let each = flops(&kernel.body) + kernel.reduction.as_ref().map_or(0, |reduction| flops(&reduction.combine));
                all_flops += times * each as f64 * kernel.factors.iter().map(|&size| size as f64).product::<f64>();
            }
            _ => {}
        }
    });
    Prediction { cycles: cycles as u64, flops: all_flops as u64, exchanges, exchange_cycles: exchange_cycles as u64 }
}

/// The cycles of an op, without those of the ops inside it.
pub fn step(graph: &Graph, op: &Op, costs: &MeshCosts, trips: f64) -> f64 {
    let [operands, results] = [&op.operands, &op.results].map(|values| Vec::from_iter(values.iter().map(|&value| Placed::from(&graph[value]))));
    let hop = |hop| costs.hop(hop, operands[0], results[0].layout);
    match &op.kind {
        OpKind::While { body, .. } => {
            let moved = body.results.iter().zip(&op.results).filter(|&(&from, &to)| graph[from].address != graph[to].address);
            trips * (TRIP + moved.map(|(&from, _)| costs.copy((&graph[from]).into())).sum::<f64>())
        }
        OpKind::Kernel(kernel) => costs.planned(kernel, None, &operands, results[0].layout).cycles,
        OpKind::Sweep(kernel, panels) => costs.planned(kernel, Some(*panels), &operands, results[0].layout).cycles,
        OpKind::Gather(addresses) => {
            let lookup = Lookup { addresses, factors: results[0].shape, table: operands[0].shape };
            let (space, table) = lookup.gather_layouts(results[0].layout);
            costs.lookup(lookup, &space.tile(lookup.factors), table)
        }
        OpKind::Scatter { addresses, .. } => {
            let lookup = Lookup { addresses, factors: operands[results.len()].shape, table: results[0].shape };
            let (space, table) = lookup.scatter_layouts(results[0].layout);
            costs.lookup(lookup, &space.tile(lookup.factors), table)
        }
        OpKind::Multicast(axis) => hop(Hop::Multicast(*axis)),
        OpKind::Collect(axis) => hop(Hop::Collect(*axis)),
        OpKind::AllGather(axis) => hop(Hop::AllGather(*axis)),
        OpKind::AllToAll(axis) => hop(Hop::AllToAll(*axis)),
        OpKind::Transpose => hop(Hop::Transpose),
        OpKind::Reduce { axis, combine, tree } if tree.is_empty() => costs.reduce(operands[0], *axis, combine, results[0].layout.along(*axis)),
        OpKind::Reduce { axis, combine, tree } => {
            let count = operands[0].layout.holders(*axis, operands[0].shape, usize::MAX).end;
            costs.climb(&route::sides(tree, count, *axis, costs.region()), costs.pace(operands[0], combine))
        }
        OpKind::Shift(moved) => {
            let hollow = shift::is_hollow(graph, op, costs.region());
            moved.pieces.iter().zip(&operands).map(|(piece, &from)| costs.slide(from, results[0], piece, operands.len() == 1, hollow).cycles).sum()
        }
        OpKind::Exchange(moved) => {
            let piece = |at: usize| moved.as_ref().map(|moved| &moved.pieces[at]);
            (0..operands.len()).map(|at| costs.exchange(operands[at], results[0], piece(at))).sum()
        }
        OpKind::Narrow if dist::covers(operands[0].layout, results[0].layout) => 0.0,
        OpKind::Narrow => hop(Hop::Narrow),
        OpKind::Move(_) | OpKind::Copy => costs.copy(results[0]) + 8.0 * (operands.len() - 1) as f64,
        OpKind::Send(transfer) => crate::codegen::transfer::cycles(transfer, operands[0]),
        OpKind::Receive(transfer) => crate::codegen::transfer::cycles(transfer, results[0]),
        OpKind::Constant(_) | OpKind::Reshape | OpKind::Collective(_) | OpKind::Case(_) => 0.0,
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
