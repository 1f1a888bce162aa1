//! A vector instruction whose elements are computed only while they may be known.

use waferc_fabric::isa::{Lane, LaneOp, Operation, Reg};

use super::known::{Known, Word};
use crate::processor::stream::Pattern;

#[derive(Clone, Copy)]
pub(super) enum End {
    /// Absent, or memory whose place is not known.
    Nothing,
    Register,
    Memory(Pattern),
    /// A source by its place among the inputs, or the output.
    Queue(usize),
}

pub(super) const RESULT: usize = 3;

#[derive(Clone)]
#[repr(C)]
pub(crate) struct Transfer {
    /// The elements that no run has been started on.
    pub left: u32,
    pub step_cycles: u32,
    /// Queues, each with whether it is packed.
    pub inputs: [Option<(u8, bool)>; 2],
    pub output: Option<(u8, bool)>,
    /// Whether a step does two elements.
    pub paired: bool,
    /// Whether known words would give known results, and whether its steps are being computed.
    pub(super) is_clear: bool,
    pub is_followed: bool,
    pub(super) accumulator: Option<Reg>,
    /// The instruction's index.
    pub(super) index: u32,
    pub(super) elements: u32,
    /// The next element to compute.
    pub(super) cursor: u32,
    pub(super) op: Operation,
    pub(super) register: Option<u32>,
    /// For each input and for the output, the packed word that it is in the middle of.
    pub(super) halves: [Word; 3],
    /// The three sources, then the result. They are set only if it is clear.
    pub(super) ends: [End; 4],
}

impl Transfer {
    pub fn idle() -> Self {
        let (inputs, output, [paired, is_clear, is_followed], accumulator, register, halves) = Default::default();
        let (op, ends, [left, index, elements, cursor]) =
            (Operation::new(LaneOp::Move, Lane::I32), [End::Nothing; 4], [0; 4]);
        Self {
            left,
            step_cycles: 1,
            inputs,
            output,
            paired,
            is_clear,
            is_followed,
            accumulator,
            index,
            elements,
            cursor,
            op,
            register,
            halves,
            ends,
        }
    }

    /// By flow, a bit for each of its queues.
    #[inline(always)]
    pub(super) fn queues(&self) -> [u8; 2] {
        let bit = |queue: Option<(u8, bool)>| queue.map_or(0, |(queue, _)| 1 << queue);
        [bit(self.inputs[0]) | bit(self.inputs[1]), bit(self.output)]
    }

    /// The register that it accumulates into, and its value once the transfer has ended.
    #[inline(always)]
    pub(super) fn accumulated(&self) -> Option<(Reg, Option<u32>)> {
        Some((self.accumulator?, self.register.filter(|_| self.cursor == self.elements)))
    }

    /// Takes the next steps that are alike, up to an even number. An element that fills half a word is a run of its own.
    #[inline(always)]
    pub fn next_run(&mut self, most: u32) -> u32 {
        let ends_alone = !self.paired && self.output.is_some_and(|it| it.1) && self.left > 1;
        let steps = if self.paired { self.left.div_ceil(2) } else { self.left & !u32::from(ends_alone) }.min(most);
        self.left = self.left.saturating_sub(steps << u32::from(self.paired));
        steps
    }

    /// Starts to compute, with so many steps of its run to go. Says whether that is of use.
    pub fn follow(&mut self, steps: u32) -> bool {
        let width = 1 + u32::from(self.paired);
        self.cursor = ((self.elements - self.left).div_ceil(width) - steps) * width;
        self.register = self.register.filter(|_| self.accumulator.is_none() || self.cursor == 0);
        self.is_followed = self.is_clear;
        self.cursor = if self.is_clear { self.cursor } else { 0 };
        self.is_clear
    }

    /// Computes a step on the words that it takes, and returns the one that it gives, if it gives one.
    pub fn step(&mut self, memory: &mut Known, words: [Word; 2]) -> Word {
        let word = self.element(memory, words);
        if self.paired && self.cursor < self.elements { self.element(memory, words) } else { word }
    }

    pub(super) fn element(&mut self, memory: &mut Known, words: [Word; 2]) -> Word {
        let (index, op) = (self.cursor, self.op);
        self.cursor += 1;
        let sources = [0, 1, 2].map(|at| match self.ends[at] {
            End::Nothing => Word::of(Some(0).filter(|_| at >= op.op.arity())),
            End::Register => Word::of(self.register),
            End::Memory(pattern) => memory.read(pattern.address(index), pattern.width as usize),
            End::Queue(input) if index % 2 == 1 && self.inputs[input].is_some_and(|it| it.1) => {
                self.halves[input].high_half()
            }
            End::Queue(input) => words[input],
        });
        if index % 2 == 0 {
            self.halves[..2].copy_from_slice(&words);
        }
        let [a, b, c] = [0, 1, 2].map(|at| sources[at].element(op.source_lane(at)));
        // A word may hold an index beside data, and a move keeps the two apart.
        let is_copy = op.op == LaneOp::Move
            && a.is_none()
            && (op.lane.bytes() == 4 || !matches!(self.ends[RESULT], End::Queue(_) | End::Register));
        let word = if is_copy { sources[0] } else { Word::of(a.zip(b).zip(c).map(|((a, b), c)| op.apply(a, b, c))) };
        match self.ends[RESULT] {
            End::Nothing => {}
            End::Register => self.register = word.whole(),
            End::Memory(pattern) => memory.store(pattern.address(index), pattern.width as usize, word),
            End::Queue(_) if self.output.is_some_and(|it| !it.1) => return word,
            End::Queue(_) if index % 2 == 1 => return self.halves[2].pack(word),
            End::Queue(_) if self.cursor == self.elements => return word.pack(Word::of(word.has_value().then_some(0))),
            End::Queue(_) => self.halves[2] = word,
        }
        Word::default()
    }
}
