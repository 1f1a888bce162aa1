//! Writes one op's step, on the tiles that `allocate` has placed.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use waferc_fabric::isa::Lane;
use waferc_ir::{Graph, Op};
use waferc_transform::{Row, Rows};

use super::Codegen;
use crate::asm::{Asm, Val, imm};
use crate::steps::{Step, Tiles};
use crate::tile::Tile;

/// For each operand and result, the first among them that is known to have its address.
fn sharers(graph: &Graph, rows: &Rows, op: &Op) -> Vec<usize> {
    let places = Vec::from_iter(op.operands.iter().chain(&op.results).map(|&it| (graph[it].address, rows.of(it))));
    places.iter().map(|place| places.iter().position(|other| other == place).expect("it is listed")).collect()
}

impl<'a> Codegen<'a> {
    pub(super) fn step(&mut self, op: &'a Op, step: &dyn Step, times: f64) {
        self.writer.current = (step.name(), &op.location);
        let (tensors, mut asm) =
            ([self.graph.placed(&op.operands), self.graph.placed(&op.results)].concat(), Asm::default());
        let addresses = self.addresses(&mut asm, op);
        let tiles = Vec::from_iter(tensors.iter().zip(&addresses).map(|(&tensor, &address)| Tile { tensor, address }));
        let (operands, results) = tiles.split_at(op.operands.len());
        step.write(&mut self.writer, &mut asm, Tiles { operands, results, scratch: addresses[tiles.len()] });
        self.writer.return_queues(&mut asm, &step.channels());
        let kind = FxBuildHasher.hash_one((&op.kind, &tensors));
        self.writer.linker.step_of_kind(step.name(), &op.location, asm, (kind, times));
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
