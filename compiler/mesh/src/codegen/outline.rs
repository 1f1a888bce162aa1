//! Writes each step's code, as a call to a shared routine where equal steps recur.

use std::collections::HashMap;
use std::hash::Hash;

use waferc_fabric::isa::Lane;
use waferc_ir::dist::Placed;
use waferc_ir::{Graph, Op, OpKind};
use waferc_transform::{Row, Rows};

use super::Codegen;
use crate::asm::{Asm, MOST_ARGUMENTS, Val, imm};
use crate::steps::{Step, Tiles};
use crate::tile::Tile;
use crate::writer::{Shared, Writer};

/// A step with fewer instructions than this is written out each time: a call would save too little.
const SHORTEST_SHARED: usize = 24;

/// All that a step's code depends on, but addresses.
#[derive(PartialEq, Eq, Hash)]
struct OutlineKey<'a> {
    op: &'a OpKind,
    /// Each tensor, and the first among them that has its address.
    tensors: Vec<(Placed<'a>, usize)>,
}

/// The kinds of step in a program, each with its number and how often it occurs.
pub struct Repeats<'a>(HashMap<OutlineKey<'a>, (usize, usize)>);

impl<'a> Repeats<'a> {
    pub fn find(graph: &'a Graph, rows: &Rows) -> Self {
        let mut kinds = HashMap::new();
        graph.body.walk(&mut |op| {
            if let Some(key) = Self::key(graph, rows, op) {
                let next = kinds.len();
                kinds.entry(key).or_insert((next, 0)).1 += 1;
            }
        });
        Self(kinds)
    }

    fn key(graph: &'a Graph, rows: &Rows, op: &'a Op) -> Option<OutlineKey<'a>> {
        let long = matches!(
            op.kind,
            OpKind::Kernel(_)
                | OpKind::Gather(_)
                | OpKind::Scatter { .. }
                | OpKind::Exchange(_)
                | OpKind::Reduce { .. }
                | OpKind::Summa(..)
                | OpKind::AllToAll(_)
                | OpKind::Transpose
        );
        let all = [graph.placed(&op.operands), graph.placed(&op.results)].concat();
        let tensors = Vec::from_iter(all.into_iter().zip(sharers(graph, rows, op)));
        (long && tensors.len() < MOST_ARGUMENTS).then_some(OutlineKey { op: &op.kind, tensors })
    }
}

/// For each operand and result, the first among them that is known to have its address.
fn sharers(graph: &Graph, rows: &Rows, op: &Op) -> Vec<usize> {
    let places = Vec::from_iter(op.operands.iter().chain(&op.results).map(|&it| (graph[it].address, rows.of(it))));
    places.iter().map(|place| places.iter().position(|other| other == place).expect("it is listed")).collect()
}

impl<'a> Codegen<'a> {
    pub(super) fn step(&mut self, op: &'a Op, step: &dyn Step) {
        self.writer.current = (step.name(), &op.location);
        let tensors = [self.graph.placed(&op.operands), self.graph.placed(&op.results)].concat();
        let write = |writer: &mut Writer<'_>, asm: &mut Asm, addresses: &[Val]| {
            let tiles =
                Vec::from_iter(tensors.iter().zip(addresses).map(|(&tensor, &address)| Tile { tensor, address }));
            let (operands, results) = tiles.split_at(op.operands.len());
            step.write(writer, asm, Tiles { operands, results, scratch: addresses[tiles.len()] });
        };
        let mut asm = Asm::default();
        let addresses = self.addresses(&mut asm, op);
        write(&mut self.writer, &mut asm, &addresses);

        let is_shared = asm.len() >= SHORTEST_SHARED && self.context.overlaps.ended_by(op).is_none();
        let key = Repeats::key(self.graph, &self.context.rows, op).filter(|_| is_shared);
        if let Some(&(kind, 2..)) = key.and_then(|key| self.repeats.0.get(&key)) {
            // Tiles that share an address share a parameter, so that the routine knows them to be the same.
            let first =
                |at: usize| (0..at).find(|&other| addresses[other] == addresses[at] && at + 1 < addresses.len());
            let distinct: Vec<_> = (0..addresses.len()).filter(|&at| first(at).is_none()).collect();
            let routine = self.writer.shared(Shared::Step(kind), distinct.len(), |writer, asm, params| {
                let kept: Vec<Val> = params.iter().map(|&param| asm.var(param).into()).collect();
                let param = |at| kept[distinct.partition_point(|&other| other < first(at).unwrap_or(at))];
                write(writer, asm, &Vec::from_iter((0..addresses.len()).map(param)));
            });
            asm = Asm::default();
            let addresses = self.addresses(&mut asm, op);
            asm.call(routine, &Vec::from_iter(distinct.iter().map(|&at| addresses[at])));
        }
        self.writer.linker.step(step.name(), &op.location, &asm);
    }

    /// The addresses of the operands, the results and the scratch.
    fn addresses(&self, asm: &mut Asm, op: &Op) -> Vec<Val> {
        let (values, mut addresses) = (op.operands.iter().chain(&op.results), Vec::new());
        for (&value, first) in values.zip(sharers(self.graph, &self.context.rows, op)) {
            let address = match (addresses.get(first), self.context.rows.of(value)) {
                (Some(&shared), _) => shared,
                (None, Some(Row { table, index })) => {
                    let (row, tensor) = (asm.load(Lane::I32, self.tile(index).address, 0), &self.graph[value]);
                    let bytes = tensor.tile().iter().product::<usize>() * tensor.element.bytes();
                    asm.offset(self.tile(table).address, row, bytes as i64)
                }
                (None, None) => self.tile(value).address,
            };
            addresses.push(address);
        }
        addresses.push(imm(op.scratch.map_or(0, |scratch| scratch.address)));
        addresses
    }
}
