//! Any move that stays on the lines along one axis, and sums over strided groups, on the hops alone.
//!
//! The compiler lists the transfers of a line ([`blocks`]), puts them in one order, and gives each PE its part as a table
//! ([`table`]). One routine follows any table. Words have no headers and go straight from tile to tile: a PE between
//! passes them from one queue to the next. All PEs keep to the one order, so none can wait in a cycle.

mod blocks;
mod table;

use waferc_fabric::isa::{Desc, Operation};
use waferc_ir::dist::Placed;
use waferc_ir::{Axis, ChannelKind, Pattern, Piece};

use self::blocks::{Blocks, Way};
use super::traffic::Traffic;
use super::{Step, Tiles, Timing, Unary};
use crate::asm::{Asm, imm};
use crate::patterns::both_ways;
use crate::tile::keep_to_lines;
use crate::writer::{Shared, Writer};

/// The instructions that call the routine, turn round and end.
const START: f64 = 48.0;
/// Those of one row of the table, and those that each length which differs among blocks adds.
const ROW: f64 = 13.0;
const LENGTH: f64 = 3.0;
/// What a transfer's start and end cost the PEs that only pass it on, as they wait. It is fitted to transformers and ResNets on 64x64 PEs.
const GAP: f64 = 8.0;

pub struct Relay<'a> {
    on: Unary<'a>,
    axis: Axis,
    /// What combines partial results.
    op: Option<Operation>,
    blocks: Blocks,
    load: Load,
}

/// What the transfers of one line add up to.
#[derive(Default)]
struct Load {
    cycles: f64,
    /// Of the longest table.
    rows: usize,
    hops: f64,
    reach: usize,
}

impl<'a> Relay<'a> {
    /// The plan for a piece or, with none, for a reshape. There is none if an element leaves its line, or the blocks are too many.
    pub fn new(on: Unary<'a>, piece: Option<&Piece>, axis: Axis, op: Option<Operation>) -> Option<Self> {
        let blocks = Blocks::new(on, piece, axis, op.map(|op| op.lane))?;
        Some(Self { on, axis, op, load: Load::of(&blocks, on), blocks })
    }
}

impl Load {
    /// Each way takes as long as its busiest core, since the order lets transfers that share no core run side by side.
    fn of(blocks: &Blocks, Unary { machine, .. }: Unary<'_>) -> Self {
        let row = ROW
            + machine.issues(1.0)
            + if blocks.varying() > 0 { LENGTH * f64::from(1 + blocks.varying().count_ones()) } else { 0.0 };
        // For each way and PE, by how much its cycles exceed those of the PE before it.
        let (mut steps, mut rows) = (vec![[0.0; 3]; blocks.length + 1], vec![2; blocks.length]);
        let (mut load, mut delays) = (Self::default(), [0.0_f64; 3]);
        blocks.transfers(&mut |transfer| {
            let (way, words, stops) = (transfer.way as usize, transfer.words as f64, transfer.stops);
            let (low, high) = (stops[0].min(stops[stops.len() - 1]), stops[0].max(stops[stops.len() - 1]));
            // A PE that keeps a copy stores it before it sends it on, and holds up the line meanwhile.
            let keepers = if blocks.is_sum { 0 } else { stops.len().saturating_sub(2) };
            let each = match transfer.way {
                Way::Local => row + if blocks.is_dense() { machine.moving(words, blocks.lane.bytes()) } else { words },
                _ => GAP + words * if keepers > 0 { 2.0 } else { 1.0 },
            };
            steps[low][way] += each;
            steps[high + 1][way] -= each;
            for &stop in stops {
                steps[stop][way] += row;
                steps[stop + 1][way] -= row;
                rows[stop] += 1 + usize::from(transfer.way == Way::Local);
            }
            delays[way] =
                delays[way].max((high - low) as f64 * machine.flight(1.0) + keepers.saturating_sub(1) as f64 * words);
            (load.hops, load.reach) = (load.hops + words * (high - low) as f64, load.reach.max(high - low));
        });
        let busiest = |way: usize| {
            steps.iter().scan(0.0, |sum, step| Some(*sum + step[way]).inspect(|next| *sum = *next)).fold(0.0, f64::max)
        };
        let cycles = START + (0..3).map(|way| busiest(way) + delays[way]).sum::<f64>();
        Self { cycles, rows: rows.into_iter().max().unwrap_or(0), ..load }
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
