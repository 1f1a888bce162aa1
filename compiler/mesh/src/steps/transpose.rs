//! Sends each tile to the PE across the diagonal.
//!
//! Tiles run along their row to the diagonal and then along its column, the nearest first. Those east of the diagonal
//! go before those west of it, so that no core has two streams at once. A row with many in one half has few in the
//! other, so the halves together take no longer than one.

use Direction::{East, North, South, West};
use waferc_fabric::isa::{Condition, Desc, Lane, LaneOp, Stream};
use waferc_fabric::routing::Direction;
use waferc_ir::{Axis, Pattern};

use super::traffic::Traffic;
use super::{Step, TRANSFER, Tiles, Timing, Unary};
use crate::asm::{Asm, Val, Var, imm};
use crate::patterns::hop;
use crate::writer::Writer;

pub struct Transpose<'a>(pub Unary<'a>);

impl Transpose<'_> {
    /// The columns and the rows that hold a tile.
    fn holders(&self) -> [usize; 2] {
        Axis::BOTH.map(|axis| self.0.from.holders(axis, self.0.machine.size).end)
    }
}

impl Step for Transpose<'_> {
    fn code_bytes(&self) -> usize {
        200
    }

    fn name(&self) -> &'static str {
        "transpose"
    }

    fn algorithm(&self) -> String {
        "transpose across the diagonal".into()
    }

    fn channels(&self) -> Vec<Pattern> {
        let ways =
            [[Direction::West, Direction::South], [Direction::East, Direction::North]].into_iter().zip(self.holders());
        ways.filter(|way| way.1 > 1).flat_map(|way| way.0).map(hop).collect()
    }

    fn cycles(&self) -> f64 {
        let (Unary { machine, from, .. }, [columns, rows]) = (self.0, self.holders().map(|count| count as f64));
        let (tiles, words) = (if rows > 1.0 { columns } else { (columns - 1.0).max(1.0) }, (from.bytes() / 4.0).ceil());
        4.0 * TRANSFER + machine.issues(4.0) + tiles * words + 2.0 * (columns.max(rows) - 1.0) * machine.flight(1.0)
    }

    fn timing(&self) -> Timing {
        Timing::Together(Axis::BOTH.to_vec())
    }

    fn traffic(&self) -> Traffic {
        Traffic::shuffle(self.0.from, self.0.machine.size)
    }

    fn write(&self, _: &mut Writer<'_>, asm: &mut Asm, tiles: Tiles<'_>) {
        let (from, to) = (tiles.operands[0], tiles.results[0]);
        let ([columns, rows], [x, y]) = (self.holders(), Axis::BOTH.map(|axis| asm.coordinate(axis)));
        let (words, lane) = (imm(from.words()), Lane::U32);
        for (is_east, along, down, is_used) in [(true, West, South, columns > 1), (false, East, North, rows > 1)] {
            if !is_used {
                continue;
            }
            let ([row, column], done) = ([along, down].map(|way| self.0.machine.needed(hop(way))), asm.label());
            let pass = |asm: &mut Asm, streams: [Stream<Var>; 2], length: Val| {
                let [sink, source] = [0, 1].map(|at| asm.open(Desc(at as u8), streams[at], length));
                asm.copy(lane, sink, source);
            };
            // A PE at `place` on `line` serves itself, if it has a tile there, and then those further from the diagonal.
            let serve = |asm: &mut Asm, [line, place]: [Var; 2], own: Option<[Stream<Var>; 2]>, onward| {
                asm.branch(Condition::Ge, line, imm(rows), done);
                own.into_iter()
                    .for_each(|own| asm.unless(Condition::Ge, place, imm(columns), |asm| pass(asm, own, words)));
                let left =
                    if is_east { asm.sub(imm(columns - 1), place) } else { asm.op(LaneOp::Min, place, imm(columns)) };
                asm.branch(Condition::Le, left, imm(0), done);
                let length = asm.mul(left, words);
                pass(asm, onward, length);
                asm.jump(done);
            };
            let (sent, kept) = (
                [row.leaving(false), Stream::Memory(from.address)],
                [Stream::Memory(to.address), column.arriving(false)],
            );
            asm.unless(Condition::Ne, x, y, |asm| {
                serve(asm, [y, x], None, [column.leaving(false), row.arriving(false)])
            });
            asm.unless(if is_east { Condition::Lt } else { Condition::Gt }, x, y, |asm| {
                serve(asm, [y, x], Some(sent), [row.leaving(false), row.arriving(false)]);
            });
            serve(asm, [x, y], Some(kept), [column.leaving(false), column.arriving(false)]);
            asm.place(done);
        }
        asm.unless(Condition::Ne, x, y, |asm| to.copy_from(asm, from));
    }
}
