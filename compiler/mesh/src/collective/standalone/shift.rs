//! Shifts round rings that are interleaved: out over the even positions and back over the odd, so that no step is
//! longer than two hops. Each PE sends on a microthread while it receives, so no buffer has to hold the vector.

use waferc_fabric::isa::{Desc, Inst, Lane, Stream};

use super::builder::Builder;
use crate::asm::{Asm, Val, imm};
use crate::collective::wiring::Lack;

impl Builder<'_> {
    /// The vector starts and ends in the first of the pair, which changes places with the second at each step.
    pub fn shift(&mut self, pair: &mut [Val; 2]) -> Result<(), Lack> {
        let words = self.request.words;
        for axis in self.axes() {
            let (line, flipped) = (self.line(axis), self.line(axis).flipped());
            let last = line.nodes - 1;
            let ring: Vec<_> = (0..=last).step_by(2).chain((1..line.nodes).step_by(2).rev()).chain([0]).collect();
            let strand = |step: &[usize]| match *step {
                [from, to] if to < from => line.bus(to, &[from]),
                _ => flipped.bus(last - step[1], &[last - step[0]]),
            };
            let ends = self.wiring.connect(&Vec::from_iter(ring.windows(2).map(strand)))?;

            let mut asm = Asm::default();
            let streams = [Stream::Memory(pair[0]), ends.leaving(false), Stream::Memory(pair[1]), ends.arriving(false)];
            let [old, output, new, input] = [0, 1, 2, 3].map(|at| asm.open(Desc(at as u8), streams[at], imm(words)));
            asm.copy_on(0, Lane::U32, output, old);
            asm.copy(Lane::U32, new, input);
            asm.push(Inst::Wait { thread: 0 });
            self.step("shift", axis, &asm, 2 * words as u64 + self.flight(2));
            pair.swap(0, 1);
        }
        Ok(())
    }
}
