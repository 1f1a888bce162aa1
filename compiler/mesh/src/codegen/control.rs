//! Code for loops and branches. Every PE holds the predicate, so all follow one order of steps.

use waferc_fabric::isa::{Condition, Lane, LaneOp, Operation};
use waferc_ir::{Block, Location, Op, Value};
use waferc_transform::memory::{Handover, hand_over};

use super::Codegen;
use crate::asm::{Asm, imm};

impl<'a> Codegen<'a> {
    pub(super) fn while_loop(&mut self, op: &Op, condition: &'a Block, body: &'a Block) {
        let (top, end) = (self.writer.linker.symbol(), self.writer.linker.symbol());
        self.control(&op.location, |this, asm| this.assign(asm, &condition.params, &op.operands));
        self.writer.linker.define(top);
        self.block(condition);
        self.control(&op.location, |this, asm| {
            let proceed = asm.load(Lane::U8, this.tile(condition.results[0]).address, 0);
            asm.branch(Condition::Eq, proceed, imm(0), end);
            this.assign(asm, &body.params, &condition.params);
        });
        self.block(body);
        self.control(&op.location, |this, asm| {
            this.assign(asm, &condition.params, &body.results);
            asm.jump(top);
        });
        self.writer.linker.define(end);
        self.control(&op.location, |this, asm| this.assign(asm, &op.results, &condition.params));
    }

    pub(super) fn case(&mut self, op: &Op, branches: &'a [Block]) {
        let starts: Vec<_> = branches.iter().map(|_| self.writer.linker.symbol()).collect();
        let (end, last) = (self.writer.linker.symbol(), branches.len() - 1);
        self.control(&op.location, |this, asm| {
            let index = asm.load(Lane::I32, this.tile(op.operands[0]).address, 0);
            (0..last).for_each(|at| asm.branch(Condition::Eq, index, imm(at), starts[at]));
        });
        // The last branch also serves any other index, so it is the one that follows the tests.
        for at in (0..branches.len()).rev() {
            self.writer.linker.define(starts[at]);
            self.block(&branches[at]);
            self.control(&op.location, |this, asm| {
                this.assign(asm, &op.results, &branches[at].results);
                if at > 0 {
                    asm.jump(end);
                }
            });
        }
        self.writer.linker.define(end);
    }

    pub(super) fn control(&mut self, location: &Location, write: impl FnOnce(&Self, &mut Asm)) {
        let mut asm = Asm::default();
        write(self, &mut asm);
        self.writer.linker.step("control", location, asm);
    }

    pub(super) fn assign(&self, asm: &mut Asm, targets: &[Value], sources: &[Value]) {
        let moves = targets.iter().zip(sources).map(|(&to, &from)| (self.tile(to), self.tile(from))).collect();
        for step in hand_over(moves, |tile| tile.address) {
            match step {
                Handover::Copy(to, from) => to.copy_from(asm, from),
                // Three exclusive ors need no room to spare.
                Handover::Swap(to, from) => {
                    let (a, b) = (to.open(asm, 0), from.open(asm, 1));
                    for dst in [a, b, a] {
                        asm.vector(Operation::new(LaneOp::Xor, Lane::U32), dst, &[a, b]);
                    }
                }
            }
        }
    }
}
