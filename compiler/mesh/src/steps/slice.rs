//! A slice at a place that is data, which all the PEs of a line want. All know the place, so its owners multicast it.

use waferc_fabric::isa::{Condition, Desc, Lane, Stream};
use waferc_ir::dist::{Picks, Placed};
use waferc_ir::{Axis, Pattern, Spread};

use super::all_gather::write_panel;
use super::multicast::{REROOT, line_channel, line_channels, store_and_forward, write_line};
use super::traffic::{Lines, Traffic};
use super::{CALL, Step, Tiles, Timing};
use crate::asm::{Asm, imm};
use crate::machine::Machine;
use crate::tile::{Tile, keep_to_holders, rows};
use crate::writer::Writer;

/// The instructions that find the owner of one row and copy it there, and those that do so for each owner of several.
const ROW: f64 = 16.0;
const TURN: f64 = 55.0;
/// The share of its flight that counts. The next slice mostly comes from the same owner, and follows closely.
const UNHIDDEN: f64 = 0.3;

pub struct Slice<'a> {
    machine: &'a Machine<'a>,
    table: Placed<'a>,
    axis: Axis,
    dim: usize,
    block: usize,
    /// The table's shape, with the count of the rows that are taken.
    shape: Vec<usize>,
}

impl<'a> Slice<'a> {
    /// There is none unless the layouts call for a multicast.
    pub fn new(machine: &'a Machine<'a>, picks: Picks, table: Placed<'a>, result: Placed<'_>) -> Option<Self> {
        let (axis, mut shape) = (picks.multicast_axis(table, result.layout)?, table.shape.to_vec());
        let (dim, block) = table.layout.split(axis)?;
        shape[dim] = if picks.factors == 0 { 1 } else { result.shape[dim] };
        Some(Self {
            machine,
            table: table.under(picks.whole_rows(result.layout).with(axis, Spread::Split { dim, block })),
            axis,
            dim,
            block,
            shape,
        })
    }

    fn result(&self) -> Placed<'_> {
        Placed { shape: &self.shape, ..self.table.under(self.table.layout.with(self.axis, Spread::Replicated)) }
    }

    fn length(&self) -> usize {
        self.machine.size[self.axis as usize]
    }

    /// The cycles for which each PE works. A loop that walks the rows in order changes the root once for each block.
    fn busy(&self) -> f64 {
        let (machine, count, words) = (self.machine, self.shape[self.dim] as f64, (self.result().bytes() / 4.0).ceil());
        let (turns, changes) = ((count / self.block as f64).ceil(), count / self.block as f64);
        let (_, _, inner) = rows(self.table, self.dim);
        let copied = machine.moving(words / turns, if inner as f64 * count > 1.0 { 4 } else { 1 });
        let finding = if count == 1.0 { ROW } else { turns * TURN + 2.0 * CALL };
        finding + copied + CALL + words + changes * (REROOT + machine.flight(1.0))
    }
}

impl Step for Slice<'_> {
    fn name(&self) -> &'static str {
        "gather"
    }

    fn algorithm(&self) -> String {
        format!("multicast by the owners along {}", self.axis)
    }

    fn channels(&self) -> Vec<Pattern> {
        line_channels(self.machine, self.axis, None)
    }

    fn code_bytes(&self) -> usize {
        160
    }

    fn cycles(&self) -> f64 {
        let reach = 0.75 * (self.length() - 1) as f64;
        match line_channel(self.machine, self.axis, None) {
            Some(_) => self.busy() + UNHIDDEN * self.machine.flight(reach),
            None => self.busy() + store_and_forward(self.machine, self.result().bytes() / 4.0, reach),
        }
    }

    fn timing(&self) -> Timing {
        Timing::Wave { axis: self.axis, root: self.length() / 2, inward: false, busy: self.busy() }
    }

    fn traffic(&self) -> Traffic {
        Traffic::along(&Lines::of(self.result(), self.axis, self.machine.size), (self.length() / 2) as f64)
    }

    fn write(&self, writer: &mut Writer<'_>, asm: &mut Asm, Tiles { operands, results, .. }: Tiles<'_>) {
        let (&Self { machine, axis, dim, block, .. }, done) = (self, asm.label());
        let (from, to) = (Tile { tensor: self.table, ..operands[0] }, Tile { tensor: self.result(), ..results[0] });
        keep_to_holders(asm, to.tensor, machine.size, done);
        let start = asm.load(Lane::I32, operands[1].address, 0).into();
        if self.shape[dim] > 1 {
            let end = asm.add(start, imm(self.shape[dim]));
            write_panel(writer, asm, (axis, 1), [from, to], [start, end], None);
            return asm.place(done);
        }
        let ((lane, outer, inner), root) = (rows(self.table, dim), asm.quotient(start, block, self.table.shape[dim]));
        asm.unless(Condition::Ne, asm.coordinate(axis), root, |asm| {
            let row = asm.offset(start, root, -(block as i64));
            let address = asm.offset(from.address, row, (inner * lane.bytes()) as i64);
            let row = asm.open_merged(Desc(1), address, &[(imm(inner), imm(1)), (imm(outer), imm(block * inner))]);
            let place = asm.open(Desc(0), Stream::Memory(to.address), imm(outer * inner));
            asm.copy(lane, place, row);
        });
        if self.length() > 1 {
            let memory = to.open(asm, 0);
            write_line(writer, asm, axis, root, (memory, imm(to.words()), Lane::U32), None);
        }
        asm.place(done);
    }
}
