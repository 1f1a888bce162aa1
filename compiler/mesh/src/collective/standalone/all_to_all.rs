//! All-to-all along the rows and then the columns, with no core in any block's way.
//!
//! Each cut of a line, between two PEs or at an end, takes a colour: a bus from either side into the PE next to the
//! cut. A PE serves the nearest buses first, both ways at once, and a bus serves the nearest PEs first; so all wait
//! only for shorter journeys. Where colours are fewer than cuts, a pass takes every so-manyth cut, and routers are
//! rewritten between passes, with a barrier before and after.

use waferc_fabric::isa::{Condition, Desc, Field, Inst, Lane, LaneOp, Operation, Place, Queue, Stream};
use waferc_fabric::routing::{Color, Flow, Route};
use waferc_ir::Axis;

use super::builder::{Builder, copy_on_thread};
use crate::asm::{Asm, Val, Var, imm};
use crate::collective::line::Line;
use crate::collective::multicast;
use crate::collective::wiring::{Ends, Lack};

/// Two queues may not share a colour, so between passes each waits on one that carries nothing.
const IDLE_COLORS: usize = 2;
/// The instructions to start a block each way, and to choose a route.
const BLOCK_CYCLES: u64 = 20;
const ROUTE_CYCLES: u64 = 6;

/// The exchange along one axis. Arrays of two are for the blocks that travel backward, and forward.
struct Phase {
    line: Line,
    /// A block is `outer` runs of `inner` words.
    outer: usize,
    inner: usize,
    from: Val,
    to: Val,
    inputs: [Queue; 2],
    outputs: [Queue; 2],
    idle_color: usize,
    first_color: usize,
    passes: usize,
}

impl Builder<'_> {
    /// The blocks start and end in the first of the pair, which changes places with the second at each step.
    pub fn all_to_all(&mut self, pair: &mut [Val; 2]) -> Result<(), Lack> {
        let (axes, [width, height], words) = (self.axes(), self.request.segment, self.request.words);
        let cuts: usize = axes.iter().map(|&axis| self.line(axis).nodes + 1).sum();
        let mut barriers = Vec::new();
        if cuts + IDLE_COLORS > self.wiring.unused_colors().len() {
            barriers = axes.iter().map(|&axis| self.barrier(axis)).collect::<Result<_, _>>()?;
        }
        let mut loose = |flow| Ok::<_, Lack>([self.wiring.loose_queue(flow)?, self.wiring.loose_queue(flow)?]);
        let (inputs, outputs) = (loose(Flow::Input)?, loose(Flow::Output)?);
        let colors = self.wiring.unused_colors();
        let slots = colors.len().checked_sub(IDLE_COLORS).filter(|&slots| slots > 0).ok_or(Lack::Colors)?;
        let (idle_color, mut first_color) = (colors.start, colors.start + IDLE_COLORS);
        for (at, &axis) in axes.iter().enumerate() {
            let (line, [from, to]) = (self.line(axis), *pair);
            let (outer, inner) = if axis == Axis::X { (height, words) } else { (1, width * words) };
            let (nodes, passes) = (line.nodes, (line.nodes + 1).div_ceil(slots));
            let phase = Phase { line, outer, inner, from, to, inputs, outputs, idle_color, first_color, passes };
            let mut asm = Asm::default();
            let position = self.position(&mut asm, axis);
            phase.keep_own(&mut asm, position);
            // Links limit long journeys; in short ones a core sends and receives two blocks at once.
            let blocks: usize = (1..nodes).map(|hops| hops.min(nodes - hops).max(2 * (nodes / hops).min(2))).sum();
            let mut cycles = (blocks * outer * inner) as u64 + nodes as u64 * BLOCK_CYCLES;
            if let Some(barrier) = barriers.get(at) {
                let routes = self.reroutes.len();
                self.reroutes.extend(phase.routes());
                asm.repeat(imm(passes), &[(imm(0), 1)], |asm, pass| {
                    phase.reroute(asm, position, pass[0], routes);
                    barrier.write(asm, position);
                    phase.pass(asm, position, pass[0]);
                    barrier.write(asm, position);
                });
                cycles += (nodes as u64 + 1) * (u64::from(self.target.reroute_cycles) + ROUTE_CYCLES);
                cycles += 4 * passes as u64 * self.flight(nodes);
            } else {
                for cut in 0..=nodes {
                    let bounds = [0, cut.max(1) - 1, cut, (cut + 1).min(nodes), nodes];
                    let parts = bounds.windows(2).zip(phase.routes()).filter(|(ends, _)| ends[0] < ends[1]);
                    let strand = parts.map(|(ends, route)| (phase.line.cells(ends[0]..ends[1]), route)).collect();
                    self.wiring.lay(&strand, Color((first_color + cut) as u8));
                }
                phase.pass(&mut asm, position, imm(0));
                first_color += nodes + 1;
            }
            self.step("all-to-all", axis, &asm, cycles);
            pair.swap(0, 1);
        }
        Ok(())
    }

    fn barrier(&mut self, axis: Axis) -> Result<Barrier, Lack> {
        let line = self.line(axis);
        let arrive = self.wiring.connect(&[line.bus(0, &Vec::from_iter(1..line.nodes))])?;
        let leave = self.wiring.connect(&[multicast::strand(line.cells(0..1), self.request.segment)])?;
        self.step("barrier", axis, &Asm::default(), 0);
        Ok(Barrier { arrive, leave, nodes: line.nodes })
    }
}

impl Phase {
    /// The routes of a cut's colour: before the cut, next to it on each side, and after it.
    fn routes(&self) -> [Route; 4] {
        let flipped = self.line.flipped();
        [flipped.turn_taker(), flipped.sink(), self.line.sink(), self.line.turn_taker()]
    }

    /// Opens `count` blocks from the one for `position` on, going by `step` positions.
    fn open(&self, asm: &mut Asm, desc: u8, (base, position): (Val, Val), (count, step): (Val, i64)) -> Place<Var> {
        let address = asm.offset(base, position, 4 * self.inner as i64);
        let rows = (imm(self.outer), imm(self.line.nodes * self.inner));
        asm.open_strided(
            Desc(desc),
            address,
            &[(imm(self.inner), imm(1)), rows, (count, imm(step * self.inner as i64))],
        )
    }

    fn keep_own(&self, asm: &mut Asm, position: Val) {
        let [to, from] =
            [(0, self.to), (1, self.from)].map(|(desc, base)| self.open(asm, desc, (base, position), (imm(1), 1)));
        asm.copy(Lane::U32, to, from);
    }

    fn reroute(&self, asm: &mut Asm, position: Val, pass: Val, first_route: usize) {
        let (cut, color) = (asm.var(pass), asm.var(imm(self.first_color)));
        let middle = asm.add(position, imm(first_route + 2));
        let again = asm.here();
        let route = asm.sub(middle, cut);
        let route = asm.op(LaneOp::Max, route, imm(first_route));
        let route = asm.op(LaneOp::Min, route, imm(first_route + 3));
        asm.push(Inst::Reroute { color: color.into(), route });
        asm.update(color, LaneOp::Add, imm(1));
        asm.update(cut, LaneOp::Add, imm(self.passes));
        asm.branch(Condition::Le, cut, imm(self.line.nodes), again);
    }

    /// Moves the blocks of the cuts that are `pass` beyond a multiple of the number of passes.
    fn pass(&self, asm: &mut Asm, position: Val, pass: Val) {
        let (nodes, passes, block) = (self.line.nodes, self.passes as i64, self.outer * self.inner);
        let mut ways = Vec::new();
        for (way, step) in [(0, -1), (1, 1)] {
            // Blocks that travel backward end after their cut, and those that travel forward before it.
            let own_cut = asm.add(position, imm(way));
            let (slot, own_pass) = asm.divide(own_cut, self.passes, nodes + 1);
            let color = asm.add(slot, imm(self.first_color));
            let senders = if step == 1 { position } else { asm.sub(imm(nodes - 1), position) };
            let (queue, idle) = (self.inputs[way], asm.label());
            asm.branch(Condition::Ne, own_pass, pass, idle);
            asm.branch(Condition::Eq, senders, imm(0), idle);
            asm.push(Inst::BindInput { queue, color });
            let (nearest, length) = (asm.sub(position, imm(step)), asm.mul(senders, imm(block)));
            let places = self.open(asm, 4 * way as u8, (self.to, nearest), (senders, -step));
            let input = asm.open(Desc(4 * way as u8 + 1), Stream::Input { queue, packed: false }, length);
            copy_on_thread(asm, 2 + way as u8, places, input);
            asm.place(idle);

            let start = asm.offset(pass, slot, passes);
            let start = asm.sub(start, imm(way));
            let (color, receiver) = (asm.var(color), asm.var(start));
            asm.unless(if step == 1 { Condition::Gt } else { Condition::Lt }, receiver, position, |asm| {
                asm.update(color, LaneOp::Add, imm(step));
                asm.update(receiver, LaneOp::Add, imm(step * passes));
            });
            let blocks = self.open(asm, 4 * way as u8 + 2, (self.from, receiver.into()), (imm(1), 1));
            asm.describe(Desc(4 * way as u8 + 2), Field::Step, imm(4 * step * passes * self.inner as i64));
            let output = Stream::Output { queue: self.outputs[way], packed: false };
            ways.push((way, step, color, receiver, blocks, asm.open(Desc(4 * way as u8 + 3), output, imm(block))));
        }

        let again = asm.here();
        for &(way, _, color, receiver, blocks, output) in &ways {
            asm.unless(Condition::NotBelow, receiver, imm(nodes), |asm| {
                asm.push(Inst::BindOutput { queue: self.outputs[way], color: color.into() });
                copy_on_thread(asm, way as u8, output, blocks);
            });
        }
        for &(way, step, color, receiver, ..) in &ways {
            asm.unless(Condition::NotBelow, receiver, imm(nodes), |asm| {
                asm.push(Inst::Wait { thread: way as u8 });
                asm.push(Inst::Advance { queue: self.outputs[way] });
                asm.update(color, LaneOp::Add, imm(step));
                asm.update(receiver, LaneOp::Add, imm(step * passes));
            });
        }
        ways.iter().for_each(|&(_, _, _, receiver, ..)| asm.branch(Condition::Below, receiver, imm(nodes), again));
        for way in 0..2 {
            let color = imm(self.idle_color + way);
            asm.push(Inst::Wait { thread: 2 + way as u8 });
            asm.push(Inst::BindInput { queue: self.inputs[way], color });
            asm.push(Inst::BindOutput { queue: self.outputs[way], color });
        }
    }
}

/// Each PE of a line reports to the first over a bus, and the first answers all.
struct Barrier {
    arrive: Ends,
    leave: Ends,
    nodes: usize,
}

impl Barrier {
    fn write(&self, asm: &mut Asm, position: Val) {
        let (token, done, queue) = (asm.var(imm(0)), asm.label(), self.arrive.output);
        asm.unless(Condition::Ne, position, imm(0), |asm| {
            let reports = asm.open(Desc(0), self.arrive.arriving(false), imm(self.nodes - 1));
            asm.vector(Operation::new(LaneOp::Or, Lane::U32), Place::Reg(token), &[Place::Reg(token), reports]);
            asm.push(Inst::Send { queue: self.leave.output, src: token });
            asm.jump(done);
        });
        asm.push(Inst::Send { queue, src: token });
        asm.unless(Condition::Eq, position, imm(self.nodes - 1), |asm| asm.push(Inst::Advance { queue }));
        asm.unless(Condition::Ne, position, imm(self.nodes - 1), |asm| asm.push(Inst::Control { queue }));
        asm.push(Inst::Receive { dst: token, queue: self.leave.input });
        asm.place(done);
    }
}
