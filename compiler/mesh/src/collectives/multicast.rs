//! Sends words from one PE to all the others of a line or a rectangle. Routers copy them, so it takes one colour.

use std::ops::Range;

use waferc_fabric::isa::{Condition, Desc, Inst, Lane, LaneOp, Place};
use waferc_fabric::routing::{Direction, Route};
use waferc_ir::Axis;

use super::line::{Cells, Strand};
use super::wiring::Ends;
use crate::asm::{Asm, Val, Var, imm};
use crate::patterns::{backward, forward};

/// A stretch of an axis on which routes are alike: where words come from, and where they go on to.
type Stretch = (Range<usize>, Option<Direction>, Vec<Direction>);

/// The stretches of an axis, for words that start on `source`.
fn stretches(axis: Axis, source: Range<usize>, length: usize) -> Vec<Stretch> {
    let (ahead, back) = (forward(axis), backward(axis));
    let both = [(back, source.start > 0), (ahead, source.end < length)];
    let mut stretches = vec![(source.clone(), None, both.iter().filter(|way| way.1).map(|way| way.0).collect())];
    if source.start > 0 {
        stretches.extend([(0..1, Some(ahead), vec![]), (1..source.start, Some(ahead), vec![back])]);
    }
    if source.end < length {
        stretches.extend([(source.end..length - 1, Some(back), vec![ahead]), (length - 1..length, Some(back), vec![])]);
    }
    stretches.retain(|(positions, ..)| !positions.is_empty());
    stretches
}

/// Routes from `sources` along their rows, and from those along the columns, to the edges of a rectangle of `size`.
/// Along each axis the sources are one PE or, for lines that are each on their own, all.
pub fn strand(sources: Cells, size: [usize; 2]) -> Strand {
    let [columns, rows] = Axis::BOTH.map(|axis| stretches(axis, sources[axis as usize].clone(), size[axis as usize]));
    let mut strand = Vec::new();
    for (xs, along_row, row_outputs) in &columns {
        for (ys, along_column, column_outputs) in &rows {
            let input = along_column.or(*along_row);
            let sideways = row_outputs.iter().filter(|_| along_column.is_none());
            let outputs = column_outputs.iter().chain(sideways).copied().chain(input.map(|_| Direction::Ramp));
            strand.push(([xs.clone(), ys.clone()], Route::fixed(input.unwrap_or(Direction::Ramp), outputs)));
        }
    }
    strand
}

/// PEs whose positions are all as `source` pairs them send a stream of memory, and the others store it there. With a
/// `thread` the transfer is only started.
pub fn transfer(
    asm: &mut Asm,
    ends: Ends,
    source: &[(Val, Val)],
    (memory, length, lane): (Place<Var>, Val, Lane),
    thread: Option<u8>,
) {
    let (others, done, packed) = (asm.label(), asm.label(), lane.bytes() == 2);
    source.iter().for_each(|&(position, wanted)| asm.branch(Condition::Ne, position, wanted, others));
    let output = asm.open(Desc(2), ends.leaving(packed), length);
    asm.copy_on(thread, lane, output, memory);
    asm.jump(done);
    asm.place(others);
    let input = asm.open(Desc(1), ends.arriving(packed), length);
    asm.copy_on(thread, lane, memory, input);
    asm.place(done);
}

/// A multicast along lines whose root changes. It starts at the first PE.
///
/// Only the PEs from the last root to the new one rewrite their routes, and only when they must. No word can be in their
/// way then: the next to come from the side that they turn from is sent after this multicast has passed them.
#[derive(Clone, Copy)]
pub struct Rerootable {
    pub axis: Axis,
    pub nodes: usize,
    pub color: u8,
    /// Where [`Self::routes`] lie among the region's.
    pub first_route: usize,
    /// The address of the last root.
    pub root: Val,
}

impl Rerootable {
    /// For the first PE, one in the middle and the last: its route before the root, as the root, and after it.
    pub fn routes(axis: Axis) -> Vec<Route> {
        let (ahead, back) = (forward(axis), backward(axis));
        let neighbours: [&[Direction]; 3] = [&[ahead], &[ahead, back], &[back]];
        let route = |ways: &[Direction], input: Direction| {
            Route::fixed(input, ways.iter().copied().chain([Direction::Ramp]).filter(|&way| way != input))
        };
        neighbours.into_iter().flat_map(|ways| [ahead, Direction::Ramp, back].map(|input| route(ways, input))).collect()
    }

    pub fn reroot(self, asm: &mut Asm, root: Val) {
        let (position, old, done) = (asm.coordinate(self.axis), asm.load(Lane::I32, self.root, 0), asm.label());
        asm.branch(Condition::Eq, old, root, done);
        asm.store(Lane::I32, root, self.root, 0);
        let side = if root == imm(0) {
            asm.branch(Condition::Gt, position, old, done);
            asm.op(LaneOp::Min, position, imm(1))
        } else {
            let (past_old, past_new) = (asm.sub(position, old), asm.sub(position, root));
            let same_side = asm.mul(past_old, past_new);
            asm.branch(Condition::Gt, same_side, imm(0), done);
            let side = asm.op(LaneOp::Min, past_new, imm(1));
            asm.op(LaneOp::Max, side, imm(-1))
        };
        let route = self.route(asm, side);
        asm.push(Inst::Reroute { color: imm(self.color), route });
        asm.place(done);
    }

    /// The PE's route when it lies on this `side` of the root: -1 before it, 0 at it, or 1 after it.
    pub fn route(self, asm: &mut Asm, side: Val) -> Val {
        let route = asm.add(side, imm(self.first_route + 4));
        let (route, position) = (asm.reg(route), asm.coordinate(self.axis));
        for (edge, shift) in [(0, -3), (self.nodes - 1, 3)] {
            asm.unless(Condition::Ne, position, imm(edge), |asm| asm.update(route, LaneOp::Add, imm(shift)));
        }
        route.into()
    }
}
