//! Any move that stays on the lines along one axis, and sums over strided groups, on the hops alone.
//!
//! The compiler lists the transfers of a line ([`blocks`]), puts them in one order, and gives each PE its part as a table
//! ([`table`]). One routine follows any table. Words have no headers and go straight from tile to tile: a PE between
//! passes them from one queue to the next. All PEs keep to the one order, so none can wait in a cycle.

mod blocks;
mod load;
mod table;

use waferc_fabric::isa::{Desc, Operation};
use waferc_ir::dist::Placed;
use waferc_ir::{Axis, ChannelKind, Pattern, Piece};

use self::blocks::Blocks;
use self::load::Load;
use super::traffic::Traffic;
use super::{Step, Tiles, Timing, Unary};
use crate::asm::{Asm, imm};
use crate::patterns::both_ways;
use crate::tile::keep_to_lines;
use crate::writer::{Shared, Writer};

pub struct Relay<'a> {
    on: Unary<'a>,
    axis: Axis,
    /// What combines partial results.
    op: Option<Operation>,
    blocks: Blocks,
    load: Load,
}

impl<'a> Relay<'a> {
    /// The plan for a piece or, with none, for a reshape. There is none if an element leaves its line, or the blocks are too many.
    pub fn new(on: Unary<'a>, piece: Option<&Piece>, axis: Axis, op: Option<Operation>) -> Option<Self> {
        let blocks = Blocks::new(on, piece, axis, op.map(|op| op.lane))?;
        Some(Self { on, axis, op, load: Load::of(&blocks, on.machine), blocks })
    }
}

impl Step for Relay<'_> {
    fn name(&self) -> &'static str {
        if self.op.is_some() { "reduce" } else { "reblock" }
    }

    fn algorithm(&self) -> String {
        format!("{} along {}", if self.op.is_some() { "strided chains" } else { "blocks relayed" }, self.axis)
    }

    fn channels(&self) -> Vec<Pattern> {
        both_ways(ChannelKind::Hop, self.axis).into_iter().filter(|_| self.blocks.length > 1).collect()
    }

    fn code_bytes(&self) -> usize {
        100
    }

    fn table_bytes(&self) -> usize {
        2 * self.load.rows * table::fields(self.blocks.varying())
    }

    fn cycles(&self) -> f64 {
        self.load.cycles
    }

    fn timing(&self) -> Timing {
        Timing::Together(vec![self.axis])
    }

    fn traffic(&self) -> Traffic {
        let (Placed { shape, layout, .. }, other) = (self.on.to, self.axis.other());
        let lines: usize = layout
            .digits_along(other)
            .map(|role| layout.values(role, shape, self.on.machine.size[other as usize]).len())
            .product();
        let along = |figure: f64| Axis::BOTH.map(|axis| if axis == self.axis { figure } else { 0.0 });
        Traffic {
            hops: along(self.load.hops * lines as f64),
            reach: along(self.load.reach as f64),
            ..Traffic::default()
        }
    }

    fn write(&self, writer: &mut Writer<'_>, asm: &mut Asm, Tiles { operands, results, .. }: Tiles<'_>) {
        let (&Self { on, axis, op, ref blocks, .. }, done) = (self, asm.label());
        let (rows, field) = table::build(blocks);
        let (rows, lane, varying) = (writer.row(axis, rows), blocks.lane, blocks.varying());
        let hops = (blocks.length > 1).then(|| both_ways(ChannelKind::Hop, axis).map(|hop| on.machine.needed(hop)));
        let routine = writer.shared(Shared::Relay { axis, lane, op, varying, field }, 4, |_, asm, params| {
            table::Follower { hops, lane, op, varying, field }.write(asm, params);
        });
        keep_to_lines(asm, axis, on.to, on.machine.size, done);
        let addresses = [operands[0].address, results[0].address];
        for (side, address) in addresses.into_iter().enumerate() {
            let dims = Vec::from_iter(blocks.spanned().map(|dim| (imm(dim.longest()), imm(dim.strides[side]))));
            asm.open_strided(Desc(side as u8), address, &dims);
        }
        let words = blocks.spanned().map(blocks::Dim::longest).product::<usize>();
        asm.call(routine, &[rows, addresses[0], addresses[1], imm(words)]);
        asm.place(done);
    }
}
