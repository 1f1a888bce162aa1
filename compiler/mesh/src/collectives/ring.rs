//! Passes words round a ring of PEs. Each sends on a microthread while it receives, so no buffer has to hold them.

use waferc_fabric::isa::{Condition, Desc, Inst, Lane, LaneOp, Place};
use waferc_ir::Ring;

use super::line::{Line, Strand};
use super::wiring::Ends;
use crate::asm::{Asm, Val, Var, imm};

/// A route from each node to the next, in order along the line, so that they need only three colours.
pub fn strands(line: &Line, ring: Ring) -> Vec<Strand> {
    let (flipped, last) = (line.flipped(), line.nodes - 1);
    let targets = Ring { by: ring.by.signum(), ..ring }.targets(line.nodes);
    let mut steps = Vec::from_iter(targets.into_iter().enumerate());
    steps.sort_by_key(|&(from, to)| from.min(to));
    let strand = |(from, to)| if to < from { line.bus(to, &[from]) } else { flipped.bus(last - to, &[last - from]) };
    steps.into_iter().map(strand).collect()
}

/// What a node passes on, and where it keeps what it is passed: two open streams, on descriptors 0 and 1.
#[derive(Clone, Copy)]
pub struct RingPass {
    pub lane: Lane,
    pub length: Val,
    pub sent: Place<Var>,
    pub kept: Place<Var>,
}

impl RingPass {
    fn open(self, asm: &mut Asm, ends: Ends) -> [Place<Var>; 2] {
        let packed = self.lane.bytes() == 2;
        [(2, ends.leaving(packed)), (3, ends.arriving(packed))].map(|(desc, it)| asm.open(Desc(desc), it, self.length))
    }

    /// Over the ring's own [`strands`].
    pub fn pass(self, asm: &mut Asm, ends: Ends) {
        let [output, input] = self.open(asm, ends);
        asm.copy_on(0, self.lane, output, self.sent);
        asm.copy(self.lane, self.kept, input);
        asm.push(Inst::Wait { thread: 0 });
    }

    /// Over the hops forward, and then those backward. The steps that go one way join the ends of the line, and each
    /// node between is either a stop on that path or forwards what goes past it.
    pub fn relay(self, asm: &mut Asm, hops: [Ends; 2], ring: Ring, (position, nodes): (Val, usize)) {
        for (ends, [first, last], step) in [(hops[0], [0, nodes - 1], 1), (hops[1], [nodes - 1, 0], -1)] {
            let ([output, input], stop, done) = (self.open(asm, ends), asm.label(), asm.label());
            let is_ahead = ring.by.signum() == step;
            if ring.interleaved || !is_ahead {
                [first, last].into_iter().for_each(|end| asm.branch(Condition::Eq, position, imm(end), stop));
                if ring.interleaved {
                    let parity = asm.op(LaneOp::And, position, imm(1));
                    asm.branch(Condition::Eq, parity, imm(u8::from(!is_ahead)), stop);
                }
                asm.copy(self.lane, output, input);
                asm.jump(done);
            }
            asm.place(stop);
            asm.unless(Condition::Eq, position, imm(last), |asm| asm.copy_on(0, self.lane, output, self.sent));
            asm.unless(Condition::Eq, position, imm(first), |asm| asm.copy(self.lane, self.kept, input));
            asm.push(Inst::Wait { thread: 0 });
            asm.place(done);
        }
    }
}
