//! Code for a gather or scatter whose windows travel only between the two PEs that they concern.
//!
//! Along one axis, a window's *home* holds its update or result, and its *owner* holds its place in the table. Every PE
//! of the line has all the starts, so each knows both, and no word needs a header. One pass takes the windows whose
//! owner lies beyond their home, and a second those whose owner lies before it. All PEs take them in one order, and so
//! none can wait in a cycle.

use waferc_fabric::isa::{Condition, Desc, Lane, LaneOp, Stream};
use waferc_ir::ChannelKind;
use waferc_ir::dist::Dispatch;

use super::{Frame, LookupCode};
use crate::asm::{Asm, Val, imm};
use crate::collectives::wiring::Ends;
use crate::patterns::both_ways;
use crate::tile;
use crate::tile::bits_lane;

/// A stretch of windows, as one PE sees it.
#[derive(Clone, Copy)]
struct Leg {
    /// Whether owners lie at higher coordinates than homes.
    ahead: bool,
    /// Whether this PE is their home.
    own: bool,
    ends: Ends,
}

impl LookupCode<'_> {
    /// The elements of a window.
    fn window_elements(&self) -> usize {
        let tile = self.space.tile(self.lookup.factors);
        (0..tile.len()).filter(|factor| !self.walked.contains(factor)).map(|factor| tile[factor]).product()
    }

    /// An owner keeps a window here while it applies it, or before it sends it.
    pub(super) fn staging_bytes(&self) -> usize {
        self.dispatch.map_or(0, |_| (self.window_elements() * self.reaches[0].bytes as usize).next_multiple_of(4))
    }

    pub(super) fn dispatch(&self, asm: &mut Asm, dispatch: Dispatch, frame: &Frame<'_>, cursors: &[Val]) {
        let Dispatch { axis, factor, block, .. } = dispatch;
        let (done, rows) = (asm.label(), imm(self.lookup.factors[factor]));
        let nodes = [0, 1].map(|at| frame.tiles[at].tensor).map(|it| it.holders(axis, frame.machine.size).end);
        tile::keep_to(asm, axis, 0..nodes[0].max(nodes[1]), frame.machine.size, done);
        let home = asm.mul(asm.coordinate(axis), imm(block));
        let [first, end] = [home, asm.add(home, imm(block))].map(|row| asm.op(LaneOp::Min, row, rows));
        let mut cursors = cursors.to_vec();
        cursors[1] = asm.offset(cursors[1], home, -self.reaches[1].strides[factor] * self.reaches[1].bytes);

        // Where order does not matter, the PEs take turns window by window, and all links are busy at once.
        let turns = if self.lookup.is_ordered() { 1 } else { block };
        let [forward, backward] = both_ways(ChannelKind::Hop, axis).map(|hop| frame.machine.needed(hop));
        for ahead in [true, false] {
            let ends = if ahead == self.lookup.combine.is_some() { forward } else { backward };
            let stretches = match ahead {
                true => [(false, imm(0), first), (true, first, end)],
                false => [(true, first, end), (false, end, rows)],
            };
            asm.repeat(imm(turns), &[(imm(0), 1)], |asm, turn| {
                for (own, first, end) in stretches {
                    let first = asm.add(first, turn[0]);
                    self.rows(asm, (factor, [first, end], turns), frame, &cursors, &mut |asm, cursors| {
                        self.handle(asm, dispatch.dim, Leg { ahead, own, ends }, frame, cursors);
                    });
                }
            });
        }
        asm.place(done);
    }

    /// Visits the windows of every `pace`th position of a factor, within a range that may be empty.
    fn rows(
        &self,
        asm: &mut Asm,
        (factor, [first, end], pace): (usize, [Val; 2], usize),
        frame: &Frame<'_>,
        cursors: &[Val],
        visit: &mut dyn FnMut(&mut Asm, &[Val]),
    ) {
        let (past, row, steps) = (asm.label(), asm.var(first), self.steps(factor));
        asm.branch(Condition::Ge, row, end, past);
        let top = asm.here();
        let at: Vec<_> = cursors.iter().zip(steps).map(|(&cursor, step)| asm.offset(cursor, row, step)).collect();
        self.walk(asm, &self.walked[1..], frame.counts, &at, visit);
        asm.update(row, LaneOp::Add, imm(pace));
        asm.branch(Condition::Lt, row, end, top);
        asm.place(past);
    }

    fn handle(&self, asm: &mut Asm, dim: usize, leg: Leg, frame: &Frame<'_>, cursors: &[Val]) {
        let (next, beyond, scatters) = (asm.label(), asm.label(), self.lookup.combine.is_some());
        let positions = self.positions(asm, frame, cursors, Some(dim), next);
        let (position, extent) = (positions[dim], imm(frame.tiles[0].tensor.tile()[dim]));
        let (lane, length) = (bits_lane(self.reaches[0].bytes as usize), self.window_elements());
        let packed = lane.bytes() == 2;
        let cross = |asm: &mut Asm, address: Val, sends: bool| {
            let memory = asm.open(Desc(0), Stream::Memory(address), imm(length));
            let queue = if sends { leg.ends.leaving(packed) } else { leg.ends.arriving(packed) };
            let queue = asm.open(Desc(1), queue, imm(length));
            if sends { asm.copy(lane, queue, memory) } else { asm.copy(lane, memory, queue) }
        };

        let (east, west) = if leg.ahead { (beyond, next) } else { (next, beyond) };
        asm.branch(Condition::Lt, position, imm(0), west);
        asm.branch(Condition::Ge, position, extent, east);
        if !leg.own {
            let staged = asm.add(frame.scratch, imm(self.window.scratch_bytes()));
            let bases = [self.bases(asm, frame, cursors, &positions)[0], staged];
            if scatters {
                cross(asm, staged, false);
            }
            self.apply(asm, frame, &bases);
            if !scatters {
                cross(asm, staged, true);
            }
        } else if leg.ahead {
            let bases = self.bases(asm, frame, cursors, &positions);
            self.apply(asm, frame, &bases);
        }
        asm.jump(next);

        asm.place(beyond);
        if leg.own {
            cross(asm, cursors[1], scatters);
        } else {
            let words = imm(if packed { length.div_ceil(2) } else { length });
            let (from, to) =
                (asm.open(Desc(0), leg.ends.arriving(false), words), asm.open(Desc(1), leg.ends.leaving(false), words));
            asm.copy(Lane::U32, to, from);
        }
        asm.place(next);
    }
}
