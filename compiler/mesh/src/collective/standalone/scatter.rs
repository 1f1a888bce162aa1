//! Reduce-scatter over a rectangle, one axis after the other.

use waferc_fabric::isa::{Desc, Lane, Stream};
use waferc_ir::Axis;

use super::builder::Builder;
use crate::asm::{Asm, Val, imm};
use crate::collective::climb::Blocks;
use crate::collective::scatter;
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
        let (from, position) = (base(self, &mut asm), self.position(&mut asm, axis));
        let own = to.unwrap_or_else(|| asm.offset(from, position, 4 * words as i64));
        if line.nodes > 1 {
            let (extent, one) = (imm(line.nodes), imm(1));
            let blocks = Blocks { lane: Lane::F32, from, to: own, extent, block: one, outer: one, inner: imm(words) };
            scatter::write(&mut asm, [back, ahead], op, (position, line.nodes), blocks);
        } else if to.is_some() {
            let [own, from] =
                [(0, own), (1, from)].map(|(desc, at)| asm.open(Desc(desc), Stream::Memory(at), imm(words)));
            asm.copy(Lane::F32, own, from);
        }
        if line.nodes > 1 || to.is_some() {
            let cycles = ((line.nodes + 1) * words) as u64 + 2 * (line.nodes as u64 - 1) * self.flight(1);
            self.step("reduce-scatter", axis, &asm, cycles);
        }
        Ok(())
    }
}
