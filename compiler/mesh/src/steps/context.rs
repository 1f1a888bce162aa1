//! Plans the step of each op of a graph, given what its neighbours allow.

use std::collections::{HashMap, HashSet};

use waferc_fabric::target::Target;
use waferc_ir::dist::Lookup;
use waferc_ir::{Graph, Op, OpKind, Value};
use waferc_partition::Reshard;
use waferc_transform::Rows;

use super::exchange::Exchange;
use super::inset::is_inset;
use super::local::{Compute, LocalMove, TileCopy};
use super::lookup::Indexed;
use super::multicast::Multicast;
use super::overlap::Overlaps;
use super::segments::Scope;
use super::shift::{HaloOptions, reads_margins_only};
use super::slice::Slice;
use super::sparse::{Entries, SparseProduct};
use super::spatial::KernelCall;
use super::summa::Summa;
use super::take::Take;
use super::transfer::{Await, Crossing, HostFetch};
use super::{Step, Unary, reduce, reshard, rotate, shift};
use crate::machine::Machine;

/// What steps need to know of the graph around them. The default knows nothing, which suffices to find channels.
#[derive(Default)]
pub struct Context {
    pub overlaps: Overlaps,
    pub rows: Rows,
    /// By the result of each product with a constant matrix that is mostly zeros.
    pub entries: HashMap<Value, Entries>,
    /// The results of multicasts whose root is that of the last multicast along their axis.
    rooted: HashSet<Value>,
    /// The results of shifts that need not copy their operand: only their margins are read, or it lies inside them.
    margins_only: HashSet<Value>,
}

impl Context {
    pub fn of(graph: &Graph, size: [usize; 2], target: &Target) -> Self {
        let (overlaps, rows) = (Overlaps::find(graph, size, target), Rows::find(graph, size));
        let (mut context, mut roots) =
            (Self { overlaps, rows, entries: Entries::find(graph), ..Self::default() }, [None; 2]);
        graph.body.walk(&mut |op| match op.kind {
            OpKind::Multicast(axis) => {
                let root = Some(graph[op.operands[0]].spread().along(axis));
                context
                    .rooted
                    .extend((std::mem::replace(&mut roots[axis as usize], root) == root).then_some(op.results[0]));
            }
            OpKind::AllGather(_) | OpKind::Summa(..) => roots = [None; 2],
            _ => context.margins_only.extend(reads_margins_only(graph, op, size).then(|| op.results[0])),
        });
        context
    }

    /// Plans an op's step and hands it to `ask`. Constants, loops, branches and rows that are read in place have none.
    pub fn step<T>(
        &self,
        graph: &Graph,
        op: &Op,
        machine: &Machine<'_>,
        ask: impl FnOnce(&dyn Step) -> T,
    ) -> Option<T> {
        // The machine's borrows are shortened to those of the tensors.
        let machine: &Machine<'_> = machine;
        let (operands, results) = (&graph.placed(&op.operands)[..], &graph.placed(&op.results)[..]);
        let on = || Unary { machine, from: operands[0], to: results[0] };
        Some(match &op.kind {
            OpKind::Constant(_) | OpKind::Call(_) | OpKind::While { .. } | OpKind::Case(_) => return None,
            OpKind::Collective(_) | OpKind::Shard(..) => unreachable!("`legalize` leaves none"),
            _ if self.rows.are_taken_by(op) => return None,
            OpKind::Kernel(kernel) => {
                let dense = Compute { machine, kernel, operands, results, overlap: self.overlaps.ended_by(op) };
                let sparse = self.entries.get(&op.results[0]).map(|entries| SparseProduct { dense, entries });
                if let Some(sparse) = sparse.filter(SparseProduct::is_faster) { ask(&sparse) } else { ask(&dense) }
            }
            &OpKind::Summa(ref kernel, panels) => ask(&Summa { machine, kernel, panels, operands, results }),
            OpKind::Gather(_) | OpKind::Scatter { .. } => {
                let lookup = Lookup::new(&op.kind, operands, results[0]).expect("it is one");
                let picks = lookup.as_slice().filter(|_| lookup.combine.is_none());
                if let Some(slice) = picks.and_then(|picks| Slice::new(machine, picks, operands[0], results[0])) {
                    return Some(ask(&slice));
                }
                let sharding = lookup.sharding(operands, results[0]);
                ask(&Indexed { machine, lookup, sharding, element: results[0].element, tensors: [operands, results] })
            }
            OpKind::Take { dim, rows } => ask(&Take::new(on(), *dim, rows)),
            OpKind::Move(moved) => {
                ask(&LocalMove { machine, moved, result: results[0], is_inset: is_inset(graph, op, machine.size) })
            }
            OpKind::Shift { moved, .. } => {
                let (margins_only, is_inset) =
                    (self.margins_only.contains(&op.results[0]), is_inset(graph, op, machine.size));
                let options = HaloOptions { margins_only, is_inset, unfinished: self.overlaps.left_by(op) };
                shift(machine, &[operands, results].concat(), (moved, op.has_one_source()), options, ask)
            }
            OpKind::Exchange(moved) => ask(&Exchange::new(machine, moved.as_ref(), operands, results[0])),
            &OpKind::Reduce { axis, ref combine, ref tree } => {
                reduce(machine, &[operands, results].concat(), (axis, combine, tree), ask)
            }
            &OpKind::Multicast(axis) => {
                let ends = [operands[0], results[0]];
                let scope = Scope::new(machine, &ends);
                scope.ask(&Multicast { on: scope.unary(), axis, is_rooted: self.rooted.contains(&op.results[0]) }, ask)
            }
            &OpKind::Rotate(axis, ring) => rotate(machine, results[0], axis, ring, ask),
            &OpKind::Collect(axis) => reshard(Reshard::Collect(axis), on(), ask),
            &OpKind::Reblock(axis) => reshard(Reshard::Reblock(axis), on(), ask),
            &OpKind::AllGather(axis) => reshard(Reshard::AllGather(axis), on(), ask),
            &OpKind::AllToAll(axis) => reshard(Reshard::AllToAll(axis), on(), ask),
            OpKind::Transpose => reshard(Reshard::Transpose, on(), ask),
            OpKind::Narrow => reshard(Reshard::Narrow, on(), ask),
            OpKind::Reshape => ask(&TileCopy { on: on(), is_alias: true }),
            OpKind::Copy => ask(&TileCopy { on: on(), is_alias: false }),
            OpKind::Send(transfer) => ask(&Crossing { machine, transfer, tensor: operands[0], sends: true }),
            OpKind::Receive(transfer) => ask(&Crossing { machine, transfer, tensor: results[0], sends: false }),
            OpKind::Fetch(_) => ask(&HostFetch { machine, tensor: results[0] }),
            OpKind::Await => ask(&Await),
            OpKind::Spatial(kernel) => ask(&KernelCall { machine, graph, kernel }),
        })
    }

    pub fn scratch_bytes(&self, graph: &Graph, op: &Op, machine: &Machine<'_>) -> usize {
        self.step(graph, op, machine, |step| step.scratch_bytes()).unwrap_or(0)
    }
}
