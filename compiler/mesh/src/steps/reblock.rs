//! Changes the size of the blocks that an axis splits a dimension in.
//!
//! Indices keep their order along the line, so they all travel one way: back if blocks grow, and forward if they shrink.
//! Each PE sees one ascending stream of its own and those that pass, keeps its new block of it and sends the rest on.

use num_integer::gcd;
use waferc_fabric::isa::{Condition, Desc, Lane, LaneOp};
use waferc_fabric::routing::Direction;
use waferc_ir::{Axis, Pattern};

use super::traffic::{Lines, Traffic};
use super::{Step, Tiles, Timing, Unary};
use crate::asm::{Asm, Val, imm};
use crate::collectives::wiring::Ends;
use crate::patterns::{backward, forward, hop};
use crate::tile::{bits_lane, keep_to_lines};
use crate::writer::{Shared, Writer};

/// The instructions that work out which indices a PE passes on, and which it keeps.
const REBLOCK: f64 = 85.0;

/// The move in units of the most indices that no block divides. A tile is `outer` runs of units of `inner` lanes.
#[derive(Clone, Copy)]
pub struct Reblock<'a> {
    on: Unary<'a>,
    axis: Axis,
    toward: Direction,
    /// Before and after.
    blocks: [usize; 2],
    units: usize,
    lane: Lane,
    outer: usize,
    inner: usize,
}

impl<'a> Reblock<'a> {
    pub fn new(on @ Unary { from, to, .. }: Unary<'a>, axis: Axis) -> Self {
        let [(dim, old), (_, new)] =
            [from.layout, to.layout].map(|it| it.split(axis).expect("only a split has blocks"));
        let (tile, unit) = (from.layout.tile(from.shape), gcd(gcd(old, new), from.shape[dim]));
        let bytes = unit * tile[dim + 1..].iter().product::<usize>() * from.element.bytes();
        let (lane, toward) =
            (bits_lane(1 << bytes.trailing_zeros().min(2)), if new > old { backward(axis) } else { forward(axis) });
        let (outer, inner) = (tile[..dim].iter().product(), bytes / lane.bytes());
        Self { on, axis, toward, blocks: [old / unit, new / unit], units: from.shape[dim] / unit, lane, outer, inner }
    }

    /// The words that the busiest PE handles, and the links that the furthest crosses.
    fn load(&self) -> [f64; 2] {
        let [small, large] = [self.blocks[0].min(self.blocks[1]), self.blocks[0].max(self.blocks[1])];
        let passed = self.units - (self.units / large) * small;
        [
            (passed + small).min(self.units) * self.outer * self.inner,
            (self.units - 1) / small - (self.units - 1) / large,
        ]
        .map(|count| count as f64)
    }
}

impl Step for Reblock<'_> {
    fn name(&self) -> &'static str {
        "reblock"
    }

    fn algorithm(&self) -> String {
        format!("new blocks along {}", self.axis)
    }

    fn channels(&self) -> Vec<Pattern> {
        vec![hop(self.toward)]
    }

    fn cycles(&self) -> f64 {
        let (machine, [words, links]) = (self.on.machine, self.load());
        REBLOCK + machine.issues(3.0) + words + links * machine.flight(1.0)
    }

    fn timing(&self) -> Timing {
        Timing::Together(vec![self.axis])
    }

    fn traffic(&self) -> Traffic {
        let [words, links] = self.load();
        Traffic::of(
            &Lines { words, ..Lines::of(self.on.from, self.axis, self.on.machine.size) },
            [0.5, links / 2.0, 0.0],
            links,
        )
    }

    fn write(&self, writer: &mut Writer<'_>, asm: &mut Asm, Tiles { operands, results, .. }: Tiles<'_>) {
        let (Self { on, axis, toward, blocks: [old, new], units, lane, outer, inner }, done) = (*self, asm.label());
        keep_to_lines(asm, axis, on.from, on.machine.size, done);
        let ends = on.machine.needed(hop(toward));
        let routine = writer.shared(Shared::Reblock(toward, lane), 7, |_, asm, params| {
            write(asm, axis, (ends, lane), new > old, params)
        });
        asm.call(
            routine,
            &[operands[0].address, results[0].address, imm(old), imm(new), imm(units), imm(outer), imm(inner)],
        );
        asm.place(done);
    }
}

fn write(asm: &mut Asm, axis: Axis, (ends, lane): (Ends, Lane), grows: bool, params: &[Val]) {
    let &[from, to, old, new, units, outer, inner] = params else { unreachable!("it has seven") };
    let [[had, had_end], [has, has_end]] = [old, new].map(|block| {
        let first = asm.mul(asm.coordinate(axis), block);
        [first, asm.add(first, block)].map(|at| asm.op(LaneOp::Min, at, units))
    });
    // The units from the later of two firsts to the earlier of two ends, from its tile or the line, to its tile or the line.
    let mut pass = |firsts: [Val; 2], lasts: [Val; 2], [is_own, is_kept]: [bool; 2]| {
        let (first, last) = (asm.op(LaneOp::Max, firsts[0], firsts[1]), asm.op(LaneOp::Min, lasts[0], lasts[1]));
        asm.unless(Condition::Ge, first, last, |asm| {
            let count = asm.sub(last, first);
            let sides = [
                (0, is_own, (from, had, old), ends.arriving(false)),
                (1, is_kept, (to, has, new), ends.leaving(false)),
            ];
            let [source, sink] = sides.map(|(desc, is_tile, (address, origin, block), queue)| {
                if !is_tile {
                    let rows = asm.mul(count, outer);
                    let length = asm.mul(rows, inner);
                    return asm.open(Desc(desc), queue, length);
                }
                let rows = asm.sub(first, origin);
                let (skipped, pitch) = (asm.mul(rows, inner), asm.mul(block, inner));
                let address = asm.offset(address, skipped, lane.bytes() as i64);
                asm.open_strided(Desc(desc), address, &[(inner, imm(1)), (outer, pitch), (count, inner)])
            });
            asm.copy(lane, sink, source);
        });
    };
    if grows {
        pass([had, had], [had_end, has], [true, false]);
        pass([had_end, had_end], [has, has], [false, false]);
        pass([had_end, has], [has_end, has_end], [false, true]);
    } else {
        pass([has, has], [has_end, had], [false, true]);
        pass([has_end, has_end], [had, had], [false, false]);
        pass([had, has_end], [had_end, had_end], [true, false]);
    }
    pass([had, has], [had_end, has_end], [true, true]);
}
