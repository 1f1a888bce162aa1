//! A barrier along a line: each PE reports to the first over a bus, and the first answers all.
//!
//! It borrows the two queues each way of an [all-to-all](super::all_to_all). No two queues may share a colour, so between
//! passes the idle ones wait on whichever of the barrier's colours their PE has no such use for.

use waferc_fabric::isa::{Condition, Desc, Inst, Lane, LaneOp, Operation, Place};
use waferc_fabric::routing::{Color, Flow};

use super::line::Line;
use super::multicast;
use super::wiring::{Ends, Wiring};
use crate::asm::{Asm, Val, imm};

pub const COLORS: usize = 2;

#[derive(Clone, Copy)]
pub struct Barrier {
    /// Reports take the first colour and the answer the next.
    pub first_color: usize,
    /// For words that travel backward, and forward. The first PE never has a use for the second input, so reports that
    /// come early wait there.
    pub ways: [Ends; 2],
    pub nodes: usize,
}

impl Barrier {
    pub fn lay(self, wiring: &mut Wiring, line: &Line) {
        let size = line.cells(0..line.nodes).map(|cells| cells.end);
        let strands = [line.bus(0, &Vec::from_iter(1..line.nodes)), multicast::strand(line.cells(0..1), size)];
        for (at, strand) in strands.iter().enumerate() {
            let color = Color((self.first_color + at) as u8);
            wiring.lay(strand, color);
            wiring.attach(Flow::Input, self.ways[1].input, &[(strand, color)]);
            wiring.attach(Flow::Output, self.ways[1 - at].output, &[(strand, color)]);
        }
    }

    /// Takes the queues back from a pass.
    pub fn park(self, asm: &mut Asm, position: Val) {
        let ([report, answer], [back, ahead]) = ([0, 1].map(|at| imm(self.first_color + at)), self.ways);
        let follows = asm.op(LaneOp::Min, position, imm(1));
        let color = asm.sub(answer, follows);
        asm.push(Inst::BindInput { queue: back.input, color });
        asm.unless(Condition::Eq, position, imm(0), |asm| {
            asm.push(Inst::BindInput { queue: ahead.input, color: answer })
        });
        asm.push(Inst::BindOutput { queue: back.output, color: answer });
        asm.push(Inst::BindOutput { queue: ahead.output, color: report });
    }

    pub fn write(self, asm: &mut Asm, position: Val) {
        let (token, done, [back, ahead]) = (asm.var(imm(0)), asm.label(), self.ways);
        asm.unless(Condition::Ne, position, imm(0), |asm| {
            let reports = asm.open(Desc(0), ahead.arriving(false), imm(self.nodes - 1));
            asm.vector(Operation::new(LaneOp::Or, Lane::U32), Place::Reg(token), &[Place::Reg(token), reports]);
            asm.push(Inst::Send { queue: back.output, src: token });
            asm.jump(done);
        });
        let queue = ahead.output;
        asm.push(Inst::Send { queue, src: token });
        asm.unless(Condition::Eq, position, imm(self.nodes - 1), |asm| asm.push(Inst::Advance { queue }));
        asm.unless(Condition::Ne, position, imm(self.nodes - 1), |asm| asm.push(Inst::Control { queue }));
        asm.push(Inst::Receive { dst: token, queue: ahead.input });
        asm.place(done);
    }
}
