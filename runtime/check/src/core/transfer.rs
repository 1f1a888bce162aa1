//! A vector instruction that has been issued. On data it costs the same for any number of elements.

use waferc_fabric::isa::{LaneOp, Operation, Reg};
use waferc_fabric::routing::Flow;

use super::stream::Pattern;
use crate::ledger::Ledger;
use crate::memory::Memory;
use crate::word::Word;

/// An operand, as it was at issue.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum End {
    /// Absent, or memory at an address that is not known.
    Nothing,
    Register(Reg),
    Memory(Pattern),
    Queue {
        queue: u8,
        packed: bool,
    },
}

pub(crate) const RESULT: usize = 3;

pub(crate) struct Transfer {
    /// The instruction's index.
    pub index: u32,
    pub thread: Option<u8>,
    pub left: u32,
    pub(super) done: u32,
    pub(super) op: Operation,
    /// The three sources, then the result.
    pub(super) ends: [End; 4],
    pub(super) register: Word,
    /// Whether its results are data, whatever arrives.
    pub(super) opaque: bool,
    /// Whether it has stored values, which blank words that follow must not wipe out.
    pub(super) has_stored: bool,
    /// For each end, the packed word that it is in the middle of.
    pub(super) halves: [Word; 4],
}

impl Transfer {
    pub(super) fn new(index: u32, op: Operation, ends: [End; 4], left: u32) -> Self {
        let (register, halves) = (Word::BLANK, [Word::BLANK; 4]);
        Self { index, thread: None, left, done: 0, op, ends, register, opaque: false, has_stored: false, halves }
    }

    fn queue_at(&self, position: usize) -> Option<(u8, bool)> {
        if let End::Queue { queue, packed } = self.ends[position] { Some((queue, packed)) } else { None }
    }

    /// Each input queue once, and whether it is packed.
    pub fn inputs(&self) -> impl Iterator<Item = (u8, bool)> {
        (0..RESULT).filter_map(|at| self.queue_at(at).filter(|_| !self.ends[..at].contains(&self.ends[at])))
    }

    pub fn output(&self) -> Option<(u8, bool)> {
        self.queue_at(RESULT)
    }

    pub fn uses(&self, flow: Flow, queue: u8) -> bool {
        let positions = if flow == Flow::Input { 0..RESULT } else { RESULT..RESULT + 1 };
        positions.filter_map(|at| self.queue_at(at)).any(|(used, _)| used == queue)
    }

    /// The elements to a word, if that is the same for all its queues.
    pub fn pace(&self) -> Option<u32> {
        let mut packings = (0..=RESULT).filter_map(|at| self.queue_at(at)).map(|(_, packed)| packed);
        let first = packings.next()?;
        packings.all(|packed| packed == first).then_some(1 + u32::from(first))
    }

    /// The words that the next `count` elements take from a queue or give to one.
    pub fn words(&self, count: u32, flow: Flow, packed: bool) -> u32 {
        match flow {
            _ if !packed => count,
            Flow::Input => (self.done + count).div_ceil(2) - self.done.div_ceil(2),
            Flow::Output => (self.done + count + u32::from(count == self.left)) / 2 - self.done / 2,
        }
    }

    /// Does `count` elements, given the words of each of its inputs, or none for data. Returns the same for its output.
    pub fn advance(
        &mut self,
        count: u32,
        inputs: [Option<&[Word]>; 2],
        memory: &mut Memory,
        ledger: &mut Ledger,
    ) -> Option<Vec<Word>> {
        let (first, mut given) = (self.done, Vec::new());
        (self.done, self.left) = (first + count, self.left - count);
        let is_fed = inputs.iter().take(self.inputs().count()).all(Option::is_some);
        let is_data = self.opaque || !is_fed && !self.has_stored;
        ledger.spend(if is_data { 0 } else { count as usize * memory.write_work() });
        if is_data || ledger.is_spent() {
            match self.ends[RESULT] {
                End::Memory(pattern) => memory.forget(pattern.hull()),
                End::Register(_) => self.register = Word::BLANK,
                _ => {}
            }
            self.halves = [Word::BLANK; 4];
            return None;
        }
        let feed =
            |at| self.inputs().position(|input| Some(input) == self.queue_at(at)).and_then(|place| inputs[place]);
        let mut feeds = [0, 1, 2].map(|at| feed(at).unwrap_or_default().iter());
        for element in first..self.done {
            let mut words = [Word::known(0); RESULT];
            for (at, word) in words.iter_mut().enumerate().take(self.op.op.arity()) {
                let lane = self.op.source_lane(at);
                *word = match &self.ends[at] {
                    End::Nothing => Word::BLANK,
                    End::Register(_) => self.register,
                    End::Memory(pattern) => memory.read(pattern.address(element), lane),
                    End::Queue { packed: true, .. } if element % 2 == 1 => self.halves[at].element(2, lane),
                    End::Queue { .. } => {
                        self.halves[at] = feeds[at].next().copied().unwrap_or(Word::BLANK);
                        self.halves[at].element(0, lane)
                    }
                };
            }
            let word = match self.op.op {
                LaneOp::Move => words[0].element(0, self.op.to),
                _ if words.iter().all(|word| word.is_known()) => {
                    Word::known(self.op.apply(words[0].bits, words[1].bits, words[2].bits))
                }
                _ => Word::BLANK,
            };
            match &self.ends[RESULT] {
                End::Nothing => {}
                End::Register(_) => self.register = word,
                End::Memory(pattern) => {
                    memory.write(pattern.address(element), pattern.width, word);
                    self.has_stored |= word.has_value();
                }
                End::Queue { packed: false, .. } => given.push(word),
                End::Queue { .. } if element % 2 == 1 => given.push(self.halves[RESULT].with(2, 2, word)),
                End::Queue { .. } => {
                    self.halves[RESULT] = Word::known(0).with(0, 2, word);
                    given.extend((self.left == 0 && element + 1 == self.done).then_some(self.halves[RESULT]));
                }
            }
        }
        Some(given).filter(|words| words.iter().any(|word| word.has_value()))
    }
}
