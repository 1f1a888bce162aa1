//! Predicts a partitioned program's cycles, as the sum of its steps.

use waferc_fabric::artifact::Prediction;
use waferc_fabric::target::Target;
use waferc_ir::dist::{self, Lookup};
use waferc_ir::{Block, Body, Element, Graph, Node, Op, OpKind, Scalar, ScalarOp, Value};
use waferc_plan::{Costs, Placed};

use crate::codegen::compute::KernelCode;
use crate::costs::MeshCosts;

/// Stands in for the trips of a loop that depend on the data.
const UNKNOWN_TRIPS: f64 = 8.0;

#[derive(Clone, Copy, Default)]
struct Tally {
    cycles: f64,
    flops: f64,
    exchange_cycles: f64,
}

impl Tally {
    fn plus(self, times: f64, other: Self) -> Self {
        Self {
            cycles: self.cycles + times * other.cycles,
            flops: self.flops + times * other.flops,
            exchange_cycles: self.exchange_cycles + times * other.exchange_cycles,
        }
    }
}

struct Predictor<'a> {
    graph: &'a Graph,
    target: &'a Target,
    costs: MeshCosts<'a>,
    /// By value.
    makers: Vec<Option<&'a Op>>,
}

pub fn predict(graph: &Graph, size: [usize; 2], target: &Target) -> Prediction {
    let (mut makers, mut exchanges) = (vec![None; graph.tensors.len()], 0);
    graph.body.walk(&mut |op| {
        op.results.iter().for_each(|result| makers[result.0 as usize] = Some(op));
        exchanges += u64::from(matches!(op.kind, OpKind::Exchange(_)));
    });
    let tally = Predictor { graph, target, costs: MeshCosts::new(target, size), makers }.block(&graph.body);
    Prediction {
        cycles: tally.cycles as u64,
        flops: tally.flops as u64,
        exchanges,
        exchange_cycles: tally.exchange_cycles as u64,
    }
}

impl Predictor<'_> {
    fn block(&self, block: &Block) -> Tally {
        block.ops.iter().fold(Tally::default(), |tally, op| tally.plus(1.0, self.op(op)))
    }

    fn op(&self, op: &Op) -> Tally {
        let tensors = |values: &[Value]| values.iter().map(|&value| &self.graph[value]).collect::<Vec<_>>();
        let (operands, results, costs) = (tensors(&op.operands), tensors(&op.results), &self.costs);
        let moved = || results.iter().map(|&result| costs.copy(result.into())).sum::<f64>();
        let mut tally = Tally::default();
        tally.cycles = match &op.kind {
            OpKind::While { condition, body } => {
                let trip = self.block(condition).plus(1.0, self.block(body));
                return tally.plus(
                    self.trips(op, condition, body).unwrap_or(UNKNOWN_TRIPS),
                    Tally { cycles: trip.cycles + moved(), ..trip },
                );
            }
            OpKind::Case(branches) => {
                return branches
                    .iter()
                    .fold(tally, |tally, branch| tally.plus(1.0 / branches.len() as f64, self.block(branch)));
            }
            OpKind::Kernel(kernel) => {
                let combine = kernel.reduction.as_ref().map_or(0, |reduction| flops(&reduction.combine));
                tally.flops = kernel.factors.iter().map(|&size| size as f64).product::<f64>()
                    * (flops(&kernel.body) + combine) as f64;
                KernelCode::new(kernel, &operands, &results, self.target).plan.cycles
            }
            OpKind::Gather(addresses) => {
                let lookup = Lookup { addresses, factors: &results[0].shape, table: &operands[0].shape };
                let (space, table) = lookup.gather_layouts(results[0].spread());
                costs.lookup(lookup, &space.tile(lookup.factors), table)
            }
            OpKind::Scatter { addresses, .. } => {
                let lookup = Lookup { addresses, factors: &operands[results.len()].shape, table: &results[0].shape };
                let (space, table) = lookup.scatter_layouts(results[0].spread());
                costs.lookup(lookup, &space.tile(lookup.factors), table)
            }
            OpKind::Multicast(axis) => costs.multicast(operands[0].into(), *axis),
            OpKind::Collect(axis) => costs.collect(operands[0].into(), *axis),
            OpKind::Reduce { axis, combine, .. } => costs.reduce(operands[0].into(), *axis, combine),
            OpKind::Exchange(moved) => {
                let piece = |(at, &from)| {
                    costs.exchange(Placed::from(from), results[0].into(), moved.as_ref().map(|m| &m.pieces[at]))
                };
                tally.exchange_cycles = operands.iter().enumerate().map(piece).sum();
                tally.exchange_cycles
            }
            OpKind::Narrow if dist::covers(operands[0].spread(), results[0].spread()) => 0.0,
            OpKind::Narrow | OpKind::Move(_) | OpKind::Copy => moved(),
            OpKind::Constant(_) | OpKind::Reshape | OpKind::Collective(_) | OpKind::Send(_) | OpKind::Receive(_) => 0.0,
        };
        tally
    }

    /// The trips of a loop that counts from a constant, by a constant, up to a constant.
    fn trips(&self, op: &Op, condition: &Block, body: &Block) -> Option<f64> {
        let (counter, limit) = self.with_constant(condition.results[0], ScalarOp::Lt)?;
        let slot = condition.params.iter().position(|&param| param == counter)?;
        let (_, step) = self
            .with_constant(body.results[slot], ScalarOp::Add)
            .filter(|&(from, step)| from == body.params[slot] && step > 0)?;
        let (start, result) = self.definition(op.operands[slot])?;
        let &Node::Const(start) = start.1.node(result) else { return None };
        Some(((f64::from(limit) - f64::from(start as i32)) / f64::from(step)).ceil().max(0.0))
    }

    /// The operand and the constant, if `value` is just `operation` on them.
    fn with_constant(&self, value: Value, operation: ScalarOp) -> Option<(Value, i32)> {
        let ((op, body), result) = self.definition(value)?;
        let Node::Apply(applied, args) = body.node(result) else { return None };
        match (body.node(args[0]), body.node(*args.get(1)?)) {
            (&Node::Param(at), &Node::Const(bits)) if *applied == operation => Some((op.operands[at], bits as i32)),
            _ => None,
        }
    }

    fn definition(&self, value: Value) -> Option<((&Op, &Body), Scalar)> {
        let op = self.makers[value.0 as usize]?;
        let OpKind::Kernel(kernel) = &op.kind else { return None };
        Some(((op, &kernel.body), kernel.body.results[op.results.iter().position(|&result| result == value)?]))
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
