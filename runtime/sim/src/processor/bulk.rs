//! Does many elements of a transfer at once, where nobody counts its steps.
//!
//! Its operands are copied side by side, so that the kernel for memory serves.

use bytemuck::{cast_slice, cast_slice_mut};
use waferc_fabric::isa::LaneOp;

use super::kernels::{Row, Run};
use super::stream::{Kind, Walk, load, store};
use super::transfer::{End, Transfer};

/// The elements in one go. Each of the two sources and the result has a word for each.
const BLOCK: usize = 512;

impl Transfer {
    /// The queues that it reads, and the one that it writes.
    pub fn queues(&self) -> ([Option<u8>; 2], Option<u8>) {
        let queue = |end: &End, kind| (end.kind == kind).then_some(end.queue);
        (self.sources.each_ref().map(|end| queue(end, Kind::Input)), queue(&self.result, Kind::Output))
    }

    /// Does some elements on the first of some words, for each source, and adds those that it gives to a list. Returns how
    /// many it has taken, unless they are too few for a step.
    pub fn stream(
        &mut self,
        memory: &mut [u8],
        words: [&[u32]; 2],
        given: &mut Vec<u32>,
        scratch: &mut Vec<u32>,
    ) -> Option<[usize; 2]> {
        let inputs = self.sources.iter().zip(words).filter(|(end, _)| end.kind == Kind::Input);
        let count = inputs
            .fold(BLOCK.min(self.left as usize), |count, (end, words)| count.min(words.len() << u8::from(end.packed)));
        let is_packed = self.sources.iter().chain([&self.result]).any(|end| end.packed);
        let count = if is_packed && count < self.left as usize { count & !1 } else { count };
        if count < 2 || is_packed && self.odd || self.feeds_itself() {
            let needs = self.needs();
            let taken = [0, 1].map(|at| usize::from(needs.inputs[at].is_some()));
            let word = |at: usize| if taken[at] == 0 { Some(0) } else { words[at].first().copied() };
            let word = self.step(memory, [word(0)?, word(1)?]);
            given.extend(needs.output.map(|_| word));
            return Some(taken);
        }
        scratch.resize(3 * BLOCK, 0);
        let (mut runs, mut taken) = ([Run::REGISTER; 3], [0; 2]);
        for (at, end) in self.sources.iter_mut().enumerate().filter(|(_, end)| end.kind != Kind::Closed) {
            let (own, stride) = (&mut scratch[at * BLOCK..][..BLOCK], end.pitch());
            if end.kind == Kind::Memory {
                end.walk.copy(count, memory, cast_slice_mut(own), false);
            } else {
                taken[at] = (count * stride).div_ceil(4);
                own.iter_mut().zip(&words[at][..taken[at]]).for_each(|(own, word)| *own = word.to_le());
            }
            runs[at + 1] = Run { address: (4 * at * BLOCK) as u32, stride: stride as i32 };
        }
        let [a, b, c] = self.operands.map(|place| runs[usize::from(place)]);
        let (stride, width) = (self.result.pitch(), self.operation.to.bytes());
        let mut result = if self.result.kind == Kind::Closed {
            Run::REGISTER
        } else {
            Run { address: 8 * BLOCK as u32, stride: stride as i32 }
        };
        if self.operation.op == LaneOp::Move && a.stride == result.stride && result != Run::REGISTER {
            result = a;
        } else {
            let row = Row { runs: [a, b, c, result], count: count as u32, register: self.register };
            self.register = (self.kernel.row)(self.operation, cast_slice_mut(scratch), &row);
        }
        if self.result.kind != Kind::Closed {
            let own = &mut scratch[result.address as usize / 4..][..(count * stride).div_ceil(4)];
            match self.result.kind {
                Kind::Memory => self.result.walk.copy(count, memory, cast_slice_mut(own), true),
                _ if self.result.packed => {
                    cast_slice_mut(own)[2 * count..].fill(0_u8);
                    given.extend(own.iter().map(|&word| u32::from_le(word)));
                }
                _ if width == 4 => given.extend(own.iter().map(|&word| u32::from_le(word))),
                _ => given.extend((0..count).map(|at| self.operation.to.extend(load(cast_slice(own), 4 * at, width)))),
            }
        }
        (self.left, self.odd) = (self.left - count as u32, self.odd ^ (count % 2 == 1));
        Some(taken)
    }

    /// Whether an element may read what an earlier one has written.
    fn feeds_itself(&self) -> bool {
        let result = &self.result.walk.pattern;
        self.sources
            .iter()
            .map(|end| &end.walk.pattern)
            .any(|it| it.may_meet(result) && (it != result || it.may_repeat()))
    }
}

impl End {
    /// The bytes from one element to the next, when they lie side by side.
    fn pitch(&self) -> usize {
        match self.kind {
            Kind::Memory => self.walk.pattern.width as usize,
            _ if self.packed => 2,
            _ => 4,
        }
    }
}

impl Walk {
    /// Copies its next elements from memory to where they lie side by side, or back.
    fn copy(&mut self, count: usize, memory: &mut [u8], dense: &mut [u8], is_written: bool) {
        let (width, stride, mut done) = (self.pattern.width as usize, self.pattern.strides[0] as isize, 0);
        while done < count {
            let run = (self.run as usize).min(count - done);
            let (first, own) = (self.take(run as u32) as usize, &mut dense[done * width..][..run * width]);
            let places = (0..run).map(|at| (first.wrapping_add_signed(at as isize * stride), at * width));
            match (self.pattern.is_unit_stride() && run > 1, is_written) {
                (true, true) => memory[first..][..own.len()].copy_from_slice(own),
                (true, false) => own.copy_from_slice(&memory[first..][..own.len()]),
                (false, true) => places.for_each(|(address, at)| store(memory, address, width, load(own, at, width))),
                (false, false) => places.for_each(|(address, at)| store(own, at, width, load(memory, address, width))),
            }
            done += run;
        }
    }
}
