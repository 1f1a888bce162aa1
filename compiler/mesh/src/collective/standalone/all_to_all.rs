//! All-to-all along the rows and then the columns, with no core in any block's way.
//!
//! Each cut of a line, between two PEs or at an end, takes a colour: a bus from either side into the PE next to the
//! cut. A PE serves the nearest buses first, both ways at once, and a bus serves the nearest PEs first; so all wait
//! only for shorter journeys. Where colours are fewer than cuts, a pass takes every so-manyth cut, and routers are
//! rewritten between passes, with a barrier before and after.

use waferc_fabric::isa::{Condition, Desc, Field, Inst, Lane, LaneOp, Operation, Place, Queue, Stream};
use waferc_fabric::routing::{Color, Flow, Route};
use waferc_ir::Axis;

use super::builder::Builder;
use crate::asm::{Asm, Val, Var, imm};
use crate::collective::line::Line;
use crate::collective::multicast;
use crate::collective::wiring::{Ends, Lack, Wiring};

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
    first_color: usize,
    passes: usize,
}

impl Builder<'_> {
    /// The blocks start and end in the first of the pair, which changes places with the second at each step.
    pub fn all_to_all(&mut self, pair: &mut [Val; 2]) -> Result<(), Lack> {
        let (axes, [width, height], words) = (self.axes(), self.request.segment, self.request.words);
        let mut loose = |flow| Ok::<_, Lack>([self.wiring.loose_queue(flow)?, self.wiring.loose_queue(flow)?]);
        let (inputs, outputs) = (loose(Flow::Input)?, loose(Flow::Output)?);
        let cuts: usize = axes.iter().map(|&axis| self.line(axis).nodes + 1).sum();
        let mut barriers = None;
        if cuts > self.wiring.unused_colors().len() {
            barriers = Some([self.barrier(Axis::X)?, self.barrier(Axis::Y)?]);
        }
        let colors = Some(self.wiring.unused_colors()).filter(|colors| !colors.is_empty()).ok_or(Lack::Colors)?;
        let mut first_color = colors.start;
        for (at, &axis) in axes.iter().enumerate() {
            let (line, [from, to]) = (self.line(axis), *pair);
            let (outer, inner) = if axis == Axis::X { (height, words) } else { (1, width * words) };
            let (nodes, passes) = (line.nodes, (line.nodes + 1).div_ceil(colors.len()));
            let phase = Phase { line, outer, inner, from, to, inputs, outputs, first_color, passes };
            let mut asm = Asm::default();
            let position = self.position(&mut asm, axis);
            phase.keep_own(&mut asm, position);
            let mut cycles = phase.cycles();
            let mut rerouted = nodes + 1;
            if at == 0 || barriers.is_none() {
                phase.lay_first_pass(&mut self.wiring);
                rerouted -= rerouted.div_ceil(passes);
            }
            if let Some(barriers) = &barriers {
                let (barrier, routes) = (&barriers[axis as usize], self.reroutes.len());
                self.reroutes.extend(phase.routes());
                let (pass, ready, done) = (asm.var(imm(0)), asm.label(), asm.label());
                (at == 0).then(|| asm.jump(ready));
                let again = asm.here();
                phase.reroute(&mut asm, position, pass.into(), routes);
                barrier.write(&mut asm, position);
                asm.place(ready);
                phase.pass(&mut asm, position, pass.into());
                asm.update(pass, LaneOp::Add, imm(1));
                (at + 1 == axes.len()).then(|| asm.branch(Condition::Eq, pass, imm(passes), done));
                for (way, barrier) in barriers.iter().enumerate() {
                    let position = self.position(&mut asm, Axis::BOTH[way]);
                    barrier.park(&mut asm, position, inputs[way], outputs[way]);
                }
                barrier.write(&mut asm, position);
                asm.branch(Condition::Ne, pass, imm(passes), again);
                asm.place(done);
                cycles += rerouted as u64 * (u64::from(self.target.reroute_cycles) + ROUTE_CYCLES);
                cycles += (4 * passes as u64 - 2) * self.flight(nodes);
            } else {
                phase.pass(&mut asm, position, imm(0));
                first_color += nodes + 1;
            }
            self.step("all-to-all", axis, &asm, cycles);
            pair.swap(0, 1);
        }
        Ok(())
    }

    fn barrier(&mut self, axis: Axis) -> Result<Barrier, Lack> {
        let (line, wiring) = (self.line(axis), &mut self.wiring);
        let strands =
            [line.bus(0, &Vec::from_iter(1..line.nodes)), multicast::strand(line.cells(0..1), self.request.segment)];
        let colors = [wiring.color(&strands[0])?, wiring.color(&strands[1])?];
        let [arrive, leave] = [0, 1].map(|at| wiring.ends(&[(&strands[at], colors[at])]));
        self.step("barrier", axis, &Asm::default(), 0);
        Ok(Barrier { arrive: arrive?, leave: leave?, colors, nodes: line.nodes })
    }
}

impl Phase {
    /// The routes of a cut's colour: before the cut, next to it on each side, and after it.
    fn routes(&self) -> [Route; 4] {
        let flipped = self.line.flipped();
        [flipped.turn_taker(), flipped.sink(), self.line.sink(), self.line.turn_taker()]
    }

    fn lay_first_pass(&self, wiring: &mut Wiring) {
        let nodes = self.line.nodes;
        for (color, cut) in (self.first_color as u8..).zip((0..=nodes).step_by(self.passes)) {
            let bounds = [0, cut.max(1) - 1, cut, (cut + 1).min(nodes), nodes];
            let parts = bounds.windows(2).zip(self.routes()).filter(|(ends, _)| ends[0] < ends[1]);
            wiring.lay(&parts.map(|(ends, route)| (self.line.cells(ends[0]..ends[1]), route)).collect(), Color(color));
        }
    }

    /// Links limit the long journeys; in short ones, a core sends and receives two blocks at once.
    fn cycles(&self) -> u64 {
        let nodes = self.line.nodes;
        let blocks: usize = (1..nodes).map(|hops| hops.min(nodes - hops).max(2 * ((nodes - 1) / hops).min(2))).sum();
        // Each further pass leaves the middle link idle for about as long as one PE takes to send its blocks.
        ((blocks + (self.passes - 1) * nodes / 2) * self.outer * self.inner) as u64 + nodes as u64 * BLOCK_CYCLES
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
            asm.copy_on(2 + way as u8, Lane::U32, places, input);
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
                asm.copy_on(way as u8, Lane::U32, output, blocks);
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
        (2..4).for_each(|thread| asm.push(Inst::Wait { thread }));
    }
}

/// Each PE of a line reports to the first over a bus, and the first answers all.
struct Barrier {
    arrive: Ends,
    leave: Ends,
    colors: [Color; 2],
    nodes: usize,
}

impl Barrier {
    /// Two queues may not share a colour, so between passes these wait on one that this PE has no such use for.
    fn park(&self, asm: &mut Asm, position: Val, input: Queue, output: Queue) {
        let [arrive, leave] = self.colors.map(|color| i64::from(color.0));
        let follows = asm.op(LaneOp::Min, position, imm(1));
        let color = asm.offset(imm(leave), follows, arrive - leave);
        asm.push(Inst::BindInput { queue: input, color });
        let color = asm.offset(imm(arrive), follows, leave - arrive);
        asm.push(Inst::BindOutput { queue: output, color });
    }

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
