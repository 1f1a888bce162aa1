//! Follows a loop of plain arithmetic once for all the PEs and trips that enter it alike.
//!
//! It is followed blind: every load gives data. If that leaves all its branches and addresses known, then what it does
//! depends only on the registers and descriptors that it read, and on the memory that it had to keep clear of.

use std::mem::take;
use std::ops::Range;

use rustc_hash::FxHashMap;
use waferc_fabric::isa::{Inst, Lane};

use super::branch::{descriptors, registers};
use super::stream::{Descriptor, Pattern};
use super::transfer::{End, RESULT};
use super::{Data, Next, Violation, Walker, violation};
use crate::memory::Memory;
use crate::program::Slots;
use crate::word::Word;

/// The most summaries that are kept of one loop.
const MAX_SUMMARIES: usize = 4096;
/// Looking a summary up is worth so many instructions.
const LOOKUP_WORK: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sight {
    Needless,
    Needed,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Entry {
    registers: Vec<Word>,
    descriptors: Vec<Descriptor>,
    /// What is in flight, and whether it is being written.
    guarded: Vec<(Pattern, bool)>,
    /// For each weight, whether this PE holds it.
    weights: Vec<bool>,
    /// In a routine, which buffers are live.
    stretch: Option<u32>,
}

struct Summary {
    exit: u32,
    written: Slots,
    registers: Vec<Word>,
    descriptors: Vec<Descriptor>,
    spoiled: Vec<Range<u32>>,
}

#[derive(Default)]
struct Loop {
    needs_sight: bool,
    /// All that it has been seen to read before writing.
    reads: Slots,
    summaries: FxHashMap<Entry, Summary>,
}

#[derive(Default)]
pub(super) struct Summaries {
    by_head: FxHashMap<u32, Loop>,
    scratch: Entry,
}

impl Walker<'_> {
    /// Passes the loop from here to `last`, unless it has to be followed instruction by instruction.
    pub(super) fn pass_loop(&mut self, last: u32) -> Result<bool, Violation> {
        if matches!(self.data, Data::Sample(_)) {
            return Ok(false);
        }
        let mut summaries = take(&mut self.lore.summaries);
        let passed = self.look_up(summaries.by_head.entry(self.core.pc).or_default(), &mut summaries.scratch, last);
        self.lore.summaries = summaries;
        passed
    }

    fn look_up(&mut self, known: &mut Loop, entry: &mut Entry, last: u32) -> Result<bool, Violation> {
        if known.needs_sight {
            return Ok(false);
        }
        self.describe(known.reads, entry);
        if let Some(summary) = known.summaries.get(entry) {
            self.apply(summary);
            return Ok(true);
        }
        let (head, registers, descriptors) = (self.core.pc, self.core.registers, self.core.descriptors.clone());
        let memory = take(&mut self.core.memory);
        self.blind = Some(Sight::Needless);
        let outcome = self.summarise(last, &memory)?;
        self.blind = None;
        (self.core.pc, self.core.registers, self.core.descriptors, self.core.memory) =
            (head, registers, descriptors, memory);
        let Some((reads, summary)) = outcome else {
            known.needs_sight = true;
            return Ok(self.ledger.is_spent());
        };
        if reads & !known.reads != 0 || known.summaries.len() >= MAX_SUMMARIES {
            known.reads |= reads;
            known.summaries.clear();
            self.describe(known.reads, entry);
        }
        self.apply(&summary);
        known.summaries.insert(entry.clone(), summary);
        Ok(true)
    }

    fn describe(&mut self, reads: Slots, entry: &mut Entry) {
        self.ledger.spend(LOOKUP_WORK + self.program.weights.len() / 16);
        entry.registers.clear();
        entry.registers.extend(registers(reads).map(|reg| self.get(reg)));
        entry.descriptors.clear();
        entry.descriptors.extend(descriptors(reads).map(|desc| *self.core.descriptor(desc)));
        entry.guarded.clear();
        for (at, end) in self.core.transfers.iter().flat_map(|transfer| transfer.ends.iter().enumerate()) {
            entry.guarded.extend(if let End::Memory(pattern) = end { Some((*pattern, at == RESULT)) } else { None });
        }
        entry.stretch = self.caller().map(|call| self.program.lifetimes.stretch(call));
        entry.weights.clear();
        entry.weights.extend(self.program.weights.iter().map(|&at| self.program.buffers[at].is_on(self.position())));
    }

    fn apply(&mut self, summary: &Summary) {
        self.ledger.spend(summary.spoiled.len());
        registers(summary.written).zip(&summary.registers).for_each(|(reg, &word)| self.set(reg, word));
        for (desc, &stream) in descriptors(summary.written).zip(&summary.descriptors) {
            *self.core.descriptor(desc) = stream;
        }
        summary.spoiled.iter().for_each(|bytes| self.core.memory.forget(bytes.clone()));
        self.core.pc = summary.exit;
    }

    /// Follows the loop on an empty memory, which so collects its writes. Returns what it read, too.
    fn summarise(&mut self, last: u32, memory: &Memory) -> Result<Option<(Slots, Summary)>, Violation> {
        let (head, mut reads, mut written) = (self.core.pc, 0, 0);
        // Brent's method: registers alone steer here, so a loop that meets them again never ends.
        let (mut trips, mut marked) = (0_u64, None);
        while (head..=last).contains(&self.core.pc) {
            if self.core.pc == head {
                if marked == Some(self.core.registers) {
                    return violation("starts a loop that never ends".into(), "change its counter in each trip");
                }
                trips += 1;
                marked = if trips.is_power_of_two() { Some(self.core.registers) } else { marked };
            }
            let inst = self.program.code[self.core.pc as usize];
            let (uses, sets) = inst.slots();
            (reads, written) = (reads | uses & !written, written | sets);
            if self.keeps_index(inst, memory) || self.ledger.is_spent() {
                return Ok(None);
            }
            match self.step()? {
                Next::At(next) if self.blind == Some(Sight::Needless) => self.core.pc = next,
                _ => return Ok(None),
            }
        }
        let summary = Summary {
            exit: self.core.pc,
            written,
            registers: registers(written).map(|reg| self.get(reg)).collect(),
            descriptors: descriptors(written).map(|desc| *self.core.descriptor(desc)).collect(),
            spoiled: self.core.memory.spoiled().to_vec(),
        };
        Ok(Some((reads, summary)))
    }

    /// Whether an instruction moves a known integer to or from memory, as a spill does. What follows may need it.
    fn keeps_index(&self, inst: Inst, memory: &Memory) -> bool {
        match inst {
            Inst::Store { lane: Lane::I32 | Lane::U32, src, .. } => self.get(src).is_known(),
            Inst::Load { lane: Lane::I32 | Lane::U32, base, offset, .. } => {
                let address = base.map_or(0, |base| self.get(base).bits).wrapping_add(offset as u32);
                memory.has_values(address..address.saturating_add(4))
            }
            _ => false,
        }
    }
}
