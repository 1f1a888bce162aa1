//! Reduce-scatter along a line, as two chains that run against each other.
//!
//! A PE adds its terms to the blocks for those before it as they stream past, then finishes its own block from both
//! sides, then does the same for those after it. All take the blocks in one order, so each core does one word a
//! cycle and no words go round in a circle.

use waferc_fabric::isa::{Condition, Desc, LaneOp, Operand, Operation};

use super::reduce::Blocks;
use super::wiring::Ends;
use crate::asm::{Asm, Val, imm};

/// Each of at least two `nodes` has terms for the whole at `blocks.from`, and ends with its own block at `blocks.to`.
/// Every block has a node.
pub fn write(asm: &mut Asm, [back, ahead]: [Ends; 2], op: Operation, (position, nodes): (Val, usize), blocks: Blocks) {
    let Blocks { lane, from, to, extent, block, outer, inner } = blocks;
    let mut before = asm.mul(position, block);
    let mut own = block;
    if asm.mul(block, imm(nodes)) != extent {
        before = asm.op(LaneOp::Min, before, extent);
        let left = asm.sub(extent, before);
        own = asm.op(LaneOp::Min, left, block);
    }
    let beyond = asm.add(before, own);
    let after = asm.sub(extent, beyond);

    // Everything is opened first, so that a PE goes from one stream to the next without a pause.
    let slice = asm.mul(outer, inner);
    // Each PE cuts the streams at another row, so a word must not straddle two.
    let packed = lane.bytes() == 2 && matches!(slice, Operand::Imm(elements) if elements % 2 == 0);
    let mut open = |first: u8, (address, rows): (Val, Val), (start, count): (Val, Val), queues: &[_]| {
        let (skipped, row, length) = (asm.mul(start, inner), asm.mul(rows, inner), asm.mul(count, slice));
        let address = asm.offset(address, skipped, lane.bytes() as i64);
        let memory = asm.open_merged(Desc(first), address, &[(inner, imm(1)), (outer, row), (count, inner)]);
        let queues = (first + 1..).zip(queues).map(|(desc, &queue)| asm.open(Desc(desc), queue, length));
        Vec::from_iter([memory].into_iter().chain(queues))
    };
    let leading = open(0, (from, extent), (imm(0), before), &[back.arriving(packed), back.leaving(packed)]);
    let trailing = open(3, (from, extent), (beyond, after), &[ahead.arriving(packed), ahead.leaving(packed)]);
    let mine = open(6, (from, extent), (before, own), &[back.arriving(packed), ahead.arriving(packed)]);
    let (result, done) = (open(9, (to, block), (imm(0), own), &[])[0], asm.label());

    asm.unless(Condition::Ne, position, imm(nodes - 1), |asm| {
        asm.copy(lane, leading[2], leading[0]);
        asm.vector(op, result, &[mine[2], mine[0]]);
        asm.jump(done);
    });
    asm.unless(Condition::Ne, position, imm(0), |asm| {
        asm.vector(op, result, &[mine[0], mine[1]]);
        asm.copy(lane, trailing[2], trailing[0]);
        asm.jump(done);
    });
    asm.vector(op, leading[2], &[leading[0], leading[1]]);
    asm.vector(op, result, &[mine[0], mine[1]]);
    asm.vector(op, result, &[mine[2], result]);
    asm.vector(op, trailing[2], &[trailing[1], trailing[0]]);
    asm.place(done);
}
