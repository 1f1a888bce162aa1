//! Reduce-scatter, as two chains that run against each other.
//!
//! A PE adds its terms to the blocks for those before it as they stream past, then finishes its own block from both
//! sides, then does the same for those after it. All take the blocks in one order, so each core does one word a
//! cycle and no words go round in a circle.

use waferc_fabric::isa::{Condition, Desc, Lane, Stream};
use waferc_ir::Axis;

use super::builder::Builder;
use crate::asm::{Asm, Val, imm};
use crate::collective::wiring::Lack;

impl Builder<'_> {
    /// Along the columns first, where a block is all that is bound for one row.
    pub fn reduce_scatter(&mut self, all: Val, block: Val, words: usize) -> Result<(), Lack> {
        let row = words * self.request.segment[0];
        self.scatter_lines(Axis::Y, row, |_, _| all, None)?;
        let own_row = |this: &Self, asm: &mut Asm| {
            let y = this.position(asm, Axis::Y);
            asm.offset(all, y, 4 * row as i64)
        };
        self.scatter_lines(Axis::X, words, own_row, Some(block))
    }

    /// Each PE has a block of `words` for each position, from `base` on. Its own ends at `to`, or in its place.
    pub fn scatter_lines(
        &mut self,
        axis: Axis,
        words: usize,
        base: impl FnOnce(&Self, &mut Asm) -> Val,
        to: Option<Val>,
    ) -> Result<(), Lack> {
        let (line, op, mut asm) = (self.line(axis), self.request.operator.operation(), Asm::default());
        let (back, ahead) = (self.wiring.connect(&line.hops())?, self.wiring.connect(&line.flipped().hops())?);
        let (base, position, last) = (base(self, &mut asm), self.position(&mut asm, axis), imm(line.nodes - 1));
        let before = asm.mul(position, imm(words));
        let after = asm.sub(imm((line.nodes - 1) * words), before);
        let own = asm.offset(base, before, 4);
        let rest = asm.add(own, imm(4 * words));
        // Everything is opened first, so that a PE goes from one stream to the next without a pause.
        let mut descriptors = (0..).map(Desc);
        let mut open = |stream, length| asm.open(descriptors.next().expect("an endless range"), stream, length);
        let [leading, trailing] = [(base, before, back), (rest, after, ahead)].map(|(address, length, ends)| {
            [Stream::Memory(address), ends.arriving(false), ends.leaving(false)].map(|stream| open(stream, length))
        });
        let [mine, from_after, from_before] =
            [Stream::Memory(own), back.arriving(false), ahead.arriving(false)].map(|stream| open(stream, imm(words)));
        let result = to.map_or(mine, |to| open(Stream::Memory(to), imm(words)));

        let done = asm.label();
        if line.nodes == 1 {
            to.into_iter().for_each(|_| asm.copy(Lane::F32, result, mine));
        } else {
            asm.unless(Condition::Ne, position, last, |asm| {
                asm.copy(Lane::F32, leading[2], leading[0]);
                asm.vector(op, result, &[from_before, mine]);
                asm.jump(done);
            });
            asm.unless(Condition::Ne, position, imm(0), |asm| {
                asm.vector(op, result, &[mine, from_after]);
                asm.copy(Lane::F32, trailing[2], trailing[0]);
                asm.jump(done);
            });
            asm.vector(op, leading[2], &[leading[0], leading[1]]);
            asm.vector(op, mine, &[mine, from_after]);
            asm.vector(op, result, &[from_before, mine]);
            asm.vector(op, trailing[2], &[trailing[1], trailing[0]]);
        }
        asm.place(done);
        if line.nodes > 1 || to.is_some() {
            let cycles = ((line.nodes + 1) * words) as u64 + 2 * (line.nodes as u64 - 1) * self.flight(1);
            self.step("reduce-scatter", axis, &asm, cycles);
        }
        Ok(())
    }
}
