//! Reduce-scatter along a line, as two chains that run against each other.
//!
//! A PE adds its terms to the blocks for those before it as they stream past, then finishes its own block from both sides, then does
//! the same for those after it. All take the blocks in one order, so each core does one word a cycle and no words go round in a circle.
//!
//! Then the forward chain starts only once the backward one has arrived. With short blocks they run *at once* instead: the backward one on
//! a microthread, and each with its furthest block first. The forward chain then never waits for the other.

use waferc_fabric::isa::{Condition, Desc, Inst, LaneOp, Operand, Operation};

use super::reduce::Blocks;
use super::wiring::Ends;
use crate::asm::{Asm, Val, imm};

const THREAD: u8 = 0;

/// Each of at least two `nodes` has terms for the whole at `blocks.from`, and ends with its own block at `blocks.to`.
/// Every block has a node.
pub fn write(
    asm: &mut Asm,
    [back, ahead]: [Ends; 2],
    op: Operation,
    (position, nodes): (Val, usize),
    blocks: Blocks,
    at_once: bool,
) {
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

    let slice = asm.mul(outer, inner);
    // Each PE cuts the streams at another row, so a word must not straddle two.
    let packed = lane.bytes() == 2 && matches!(slice, Operand::Imm(elements) if elements % 2 == 0);
    // Opens so many rows of a tile, upwards from an edge between two or downwards from it, and some queues for as many.
    let open =
        |asm: &mut Asm, first: u8, (address, rows): (Val, Val), (edge, count, step): (Val, Val, i32), queues: &[_]| {
            let (skipped, row, length) = (asm.mul(edge, inner), asm.mul(rows, inner), asm.mul(count, slice));
            let (pitch, bytes) = (asm.mul(inner, imm(step)), lane.bytes() as i64);
            let address = if step < 0 { asm.offset(address, pitch, bytes) } else { address };
            let address = asm.offset(address, skipped, bytes);
            let memory = asm.open_merged(Desc(first), address, &[(inner, imm(1)), (outer, row), (count, pitch)]);
            let queues = (first + 1..).zip(queues).map(|(desc, &queue)| asm.open(Desc(desc), queue, length));
            Vec::from_iter([memory].into_iter().chain(queues))
        };
    let (source, result, last) = ((from, extent), (to, block), imm(nodes - 1));
    let leading = open(asm, 0, source, (imm(0), before, 1), &[back.arriving(packed), back.leaving(packed)]);
    let (step, [far, near, top]) = if at_once { (-1, [extent, beyond, own]) } else { (1, [beyond, before, imm(0)]) };
    let trailing = open(asm, 3, source, (far, after, step), &[ahead.arriving(packed), ahead.leaving(packed)]);
    let mine = open(asm, 6, source, (near, own, step), &[ahead.arriving(packed)]);
    let sums = open(asm, 8, result, (imm(0), own, 1), &[back.arriving(packed)]);
    let first_sums = if at_once { open(asm, 10, result, (top, own, step), &[])[0] } else { sums[0] };

    let (is_first, done, thread) = (asm.label(), asm.label(), at_once.then_some(THREAD));
    let wait = |asm: &mut Asm| thread.into_iter().for_each(|thread| asm.push(Inst::Wait { thread }));
    asm.branch(Condition::Eq, position, imm(0), is_first);
    asm.unless(Condition::Ne, position, last, |asm| {
        asm.copy_on(thread, lane, leading[2], leading[0]);
        asm.vector(op, first_sums, &[mine[1], mine[0]]);
        wait(asm);
        asm.jump(done);
    });
    asm.push(Inst::Vector { op, dst: leading[2], sources: [Some(leading[0]), Some(leading[1]), None], thread });
    if at_once {
        asm.vector(op, trailing[2], &[trailing[1], trailing[0]]);
        asm.vector(op, first_sums, &[mine[1], mine[0]]);
        wait(asm);
        asm.vector(op, sums[0], &[sums[0], sums[1]]);
    } else {
        asm.vector(op, sums[0], &[mine[0], sums[1]]);
        asm.vector(op, sums[0], &[mine[1], sums[0]]);
        asm.vector(op, trailing[2], &[trailing[1], trailing[0]]);
    }
    asm.jump(done);
    asm.place(is_first);
    if at_once {
        asm.copy(lane, trailing[2], trailing[0]);
        asm.copy(lane, first_sums, mine[0]);
        asm.vector(op, sums[0], &[sums[0], sums[1]]);
    } else {
        asm.vector(op, sums[0], &[mine[0], sums[1]]);
        asm.copy(lane, trailing[2], trailing[0]);
    }
    asm.place(done);
}
