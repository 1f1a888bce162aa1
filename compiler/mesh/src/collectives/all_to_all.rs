//! All-to-all along a line, with no core in any block's way.
//!
//! Each cut of a line, between two PEs or at an end, takes a colour: a bus from either side into the PE next to the
//! cut. A PE serves the nearest buses first, both ways at once, and a bus serves the nearest PEs first; so all wait
//! only for shorter journeys. Where colours are fewer than cuts, a pass takes every so-manyth cut, and routers are
//! rewritten between passes, with a barrier before and after. A pass leaves its switches advanced, so they
//! are rewritten before the first pass too. For the same reason all the all-to-alls of a program can share their colours.

use std::ops::Range;

use waferc_fabric::isa::{Condition, Desc, Field, Inst, Lane, LaneOp, Place, Stream};
use waferc_fabric::routing::{Color, Route};
use waferc_fabric::target::Target;

use super::barrier::Barrier;
use super::line::Line;
use super::wiring::{Ends, Wiring};
use crate::asm::{Asm, Val, Var, imm};

/// One sends and one receives, each way.
pub const THREADS: u32 = 4;
/// The buses need so many colours at least. With fewer, the barriers between passes cost more than the buses save.
pub const FEWEST_COLORS: usize = 4;
/// The instructions to start a block each way, and to choose a route.
const BLOCK_CYCLES: u64 = 20;
const ROUTE_CYCLES: u64 = 6;

/// The buses of a line.
pub struct Cuts {
    pub line: Line,
    /// The queues for blocks that travel backward, and forward. Code binds them as it runs.
    pub ways: [Ends; 2],
    pub colors: Range<usize>,
}

impl Cuts {
    pub fn passes(&self) -> usize {
        (self.line.nodes + 1).div_ceil(self.colors.len())
    }

    /// The routes of a cut's colour: before the cut, next to it on each side, and after it.
    pub fn routes(&self) -> [Route; 4] {
        let flipped = self.line.flipped();
        [flipped.turn_taker(), flipped.sink(), self.line.sink(), self.line.turn_taker()]
    }

    /// Routes the first pass.
    pub fn lay(&self, wiring: &mut Wiring) {
        let nodes = self.line.nodes;
        for (color, cut) in (self.colors.start as u8..).zip((0..=nodes).step_by(self.passes())) {
            let bounds = [0, cut.max(1) - 1, cut, (cut + 1).min(nodes), nodes];
            let parts = bounds.windows(2).zip(self.routes()).filter(|(ends, _)| ends[0] < ends[1]);
            wiring.lay(&parts.map(|(ends, route)| (self.line.cells(ends[0]..ends[1]), route)).collect(), Color(color));
        }
    }
}

/// A block for each node, as `outer` runs of `inner` elements. The blocks' first runs lie end to end, then their second.
#[derive(Clone, Copy)]
pub struct Runs {
    pub address: Val,
    pub outer: usize,
    pub inner: usize,
}

/// Each node sends every other its block, and keeps the one that comes back in that node's place.
pub struct BusAllToAll {
    pub cuts: Cuts,
    pub lane: Lane,
    pub from: Runs,
    pub to: Runs,
}

impl BusAllToAll {
    /// For blocks of so many words. Links limit the long journeys; in short ones, a core sends and receives two at once.
    pub fn cycles(nodes: usize, passes: usize, words: usize) -> u64 {
        let blocks: usize = (1..nodes).map(|hops| hops.min(nodes - hops).max(2 * ((nodes - 1) / hops).min(2))).sum();
        // Each further pass leaves the middle link idle for about as long as one PE takes to send its blocks.
        ((blocks + (passes - 1) * nodes / 2) * words) as u64 + nodes as u64 * BLOCK_CYCLES
    }

    /// The cycles to rewrite the routes of so many cuts.
    pub fn rerouting(cuts: usize, target: &Target) -> u64 {
        cuts as u64 * (u64::from(target.reroute_cycles) + ROUTE_CYCLES)
    }

    /// [`Cuts::routes`] lie at `first_route` among the region's.
    pub fn write(&self, asm: &mut Asm, position: Val, barrier: Barrier, first_route: usize) {
        self.keep_own(asm, position);
        let (pass, again) = (asm.var(imm(0)), asm.here());
        self.reroute(asm, position, pass.into(), first_route);
        barrier.write(asm, position);
        self.pass(asm, position, pass.into());
        asm.update(pass, LaneOp::Add, imm(1));
        barrier.park(asm, position);
        barrier.write(asm, position);
        asm.branch(Condition::Ne, pass, imm(self.cuts.passes()), again);
    }

    /// Opens `count` blocks from the one for `position` on, going by `step` positions.
    fn open(&self, asm: &mut Asm, desc: u8, (runs, position): (Runs, Val), (count, step): (Val, i64)) -> Place<Var> {
        let Runs { address, outer, inner } = runs;
        let address = asm.offset(address, position, (inner * self.lane.bytes()) as i64);
        let rows = (imm(outer), imm(self.cuts.line.nodes * inner));
        asm.open_strided(Desc(desc), address, &[(imm(inner), imm(1)), rows, (count, imm(step * inner as i64))])
    }

    fn keep_own(&self, asm: &mut Asm, position: Val) {
        let [to, from] =
            [(0, self.to), (1, self.from)].map(|(desc, runs)| self.open(asm, desc, (runs, position), (imm(1), 1)));
        asm.copy(self.lane, to, from);
    }

    fn reroute(&self, asm: &mut Asm, position: Val, pass: Val, first_route: usize) {
        let (cut, color) = (asm.var(pass), asm.var(imm(self.cuts.colors.start)));
        let middle = asm.add(position, imm(first_route + 2));
        let again = asm.here();
        let route = asm.sub(middle, cut);
        let route = asm.op(LaneOp::Max, route, imm(first_route));
        let route = asm.op(LaneOp::Min, route, imm(first_route + 3));
        asm.push(Inst::Reroute { color: color.into(), route });
        asm.update(color, LaneOp::Add, imm(1));
        asm.update(cut, LaneOp::Add, imm(self.cuts.passes()));
        asm.branch(Condition::Le, cut, imm(self.cuts.line.nodes), again);
    }

    /// Moves the blocks of the cuts that are `pass` beyond a multiple of the number of passes.
    fn pass(&self, asm: &mut Asm, position: Val, pass: Val) {
        let (nodes, passes, block) =
            (self.cuts.line.nodes, self.cuts.passes() as i64, self.from.outer * self.from.inner);
        let mut ways = Vec::new();
        for (way, step) in [(0, -1), (1, 1)] {
            // Blocks that travel backward end after their cut, and those that travel forward before it.
            let own_cut = asm.add(position, imm(way));
            let (slot, own_pass) = asm.divide(own_cut, self.cuts.passes(), nodes + 1);
            let color = asm.add(slot, imm(self.cuts.colors.start));
            let senders = if step == 1 { position } else { asm.sub(imm(nodes - 1), position) };
            let (queue, idle) = (self.cuts.ways[way].input, asm.label());
            asm.branch(Condition::Ne, own_pass, pass, idle);
            asm.branch(Condition::Eq, senders, imm(0), idle);
            asm.push(Inst::BindInput { queue, color });
            let (nearest, length) = (asm.sub(position, imm(step)), asm.mul(senders, imm(block)));
            let places = self.open(asm, 4 * way as u8, (self.to, nearest), (senders, -step));
            let input = asm.open(Desc(4 * way as u8 + 1), Stream::Input { queue, packed: false }, length);
            asm.copy_on(2 + way as u8, self.lane, places, input);
            asm.place(idle);

            let start = asm.offset(pass, slot, passes);
            let start = asm.sub(start, imm(way));
            let (color, receiver) = (asm.var(color), asm.var(start));
            asm.unless(if step == 1 { Condition::Gt } else { Condition::Lt }, receiver, position, |asm| {
                asm.update(color, LaneOp::Add, imm(step));
                asm.update(receiver, LaneOp::Add, imm(step * passes));
            });
            let blocks = self.open(asm, 4 * way as u8 + 2, (self.from, receiver.into()), (imm(1), 1));
            asm.describe(
                Desc(4 * way as u8 + 2),
                Field::Step,
                imm(step * passes * (self.from.inner * self.lane.bytes()) as i64),
            );
            let output = Stream::Output { queue: self.cuts.ways[way].output, packed: false };
            ways.push((way, step, color, receiver, blocks, asm.open(Desc(4 * way as u8 + 3), output, imm(block))));
        }

        let again = asm.here();
        for &(way, _, color, receiver, blocks, output) in &ways {
            asm.unless(Condition::NotBelow, receiver, imm(nodes), |asm| {
                asm.push(Inst::BindOutput { queue: self.cuts.ways[way].output, color: color.into() });
                asm.copy_on(way as u8, self.lane, output, blocks);
            });
        }
        for &(way, step, color, receiver, ..) in &ways {
            asm.unless(Condition::NotBelow, receiver, imm(nodes), |asm| {
                asm.push(Inst::Wait { thread: way as u8 });
                asm.push(Inst::Advance { queue: self.cuts.ways[way].output });
                asm.update(color, LaneOp::Add, imm(step));
                asm.update(receiver, LaneOp::Add, imm(step * passes));
            });
        }
        ways.iter().for_each(|&(_, _, _, receiver, ..)| asm.branch(Condition::Below, receiver, imm(nodes), again));
        (2..4).for_each(|thread| asm.push(Inst::Wait { thread }));
    }
}
