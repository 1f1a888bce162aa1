//! Follows a loop once for all the cores and times that enter it alike, if it leaves the fabric alone.
//!
//! If the memory that it touches holds nothing known, before or after, then what it does and how long it takes depend only
//! on the registers and descriptors that it reads.

use std::ops::Range;

use rustc_hash::FxHashMap;
use waferc_fabric::isa::{Inst, Reg, Slots, Stream};
use waferc_fabric::target::MAX_REGISTERS;

use super::Processor;
use super::known::Known;
use crate::processor::{Debt, Descriptor, Program};

/// The most summaries that are kept of one loop, and the most instructions that are followed for one.
const MAX_SUMMARIES: usize = 4096;
const MAX_STEPS: u32 = 1 << 22;
/// A loop is no longer recorded when that has been of no use so many more times than it has been of use.
const PATIENCE: i64 = 1024;
/// Ranges of memory that lie this close count as one.
const GAP: u32 = 16;

/// For the head of each loop with nothing but arithmetic in it, its last instruction.
pub(super) fn ends(program: &Program) -> Vec<Option<u32>> {
    let (mut ends, mut first) = (vec![None; program.len()], 0);
    for (index, decoded) in (0..).zip(&program.code) {
        match decoded.inst {
            Inst::Branch { target, .. } | Inst::Jump { target } if (first..=index).contains(&target) => {
                ends[target as usize] = Some(index)
            }
            Inst::Branch { .. }
            | Inst::Jump { .. }
            | Inst::Set { .. }
            | Inst::Scalar { .. }
            | Inst::Load { .. }
            | Inst::Store { .. } => {}
            Inst::Open { stream: Stream::Memory(_), .. }
            | Inst::Describe { .. }
            | Inst::Vector { thread: None, .. } => {}
            _ => first = index + 1,
        }
    }
    ends
}

#[derive(Clone)]
struct Summary {
    exit: u32,
    debt: Debt,
    touched: Vec<Range<u32>>,
    written: Slots,
    registers: Vec<Option<u32>>,
    /// Each with its two flags of vagueness.
    descriptors: Vec<(Descriptor, [u64; 2])>,
}

#[derive(Clone, Default)]
struct Loop {
    /// All that it has been seen to read before writing.
    reads: Slots,
    /// How much more often it has been recorded than found.
    misses: i64,
    summaries: FxHashMap<Vec<u32>, Summary>,
}

#[derive(Clone)]
struct Recording {
    code: Range<u32>,
    steps: u32,
    /// What the core owed and held when it came to the loop.
    debt: Debt,
    entry: Vec<u32>,
    reads: Slots,
    written: Slots,
    touched: Vec<Range<u32>>,
}

#[derive(Clone, Default)]
pub(crate) struct Loops {
    by_head: FxHashMap<u32, Loop>,
    recording: Option<Recording>,
    entry: Vec<u32>,
}

impl Loops {
    #[inline(always)]
    pub(super) fn is_recording(&self) -> bool {
        self.recording.is_some()
    }

    #[inline(always)]
    pub(super) fn abandon(&mut self) {
        if self.is_recording() {
            self.recording = None;
        }
    }

    /// Some bytes are about to be accessed.
    #[inline(always)]
    pub(super) fn touch(&mut self, memory: &Known, bytes: Range<u32>) {
        if self.is_recording() {
            self.note(memory, bytes);
        }
    }

    #[inline(never)]
    fn note(&mut self, memory: &Known, bytes: Range<u32>) {
        self.recording.take_if(|_| memory.has_any(bytes.clone()));
        let Some(Recording { touched, .. }) = &mut self.recording else { return };
        let near = touched.partition_point(|it| it.end + GAP < bytes.start)
            ..touched.partition_point(|it| it.start <= bytes.end + GAP);
        let merged = touched[near.clone()].iter().fold(bytes, |all, it| all.start.min(it.start)..all.end.max(it.end));
        touched.splice(near, [merged]);
    }
}

fn registers(slots: Slots) -> impl Iterator<Item = Reg> {
    crate::bits(u32::from(slots as u16)).map(|reg| Reg(reg as u8))
}

fn descriptors(slots: Slots) -> impl Iterator<Item = usize> {
    let all = slots >> MAX_REGISTERS;
    crate::bits(all as u32).chain(crate::bits((all >> 32) as u32).map(|desc| desc + 32))
}

impl Processor<'_> {
    /// At the head of a loop: passes it if it is known, and says so. Otherwise it may start to record it.
    #[inline(never)]
    pub(super) fn pass_loop(&mut self, last: u32, first: Inst, debt: &mut Debt) -> bool {
        let (Loops { by_head, entry, recording }, shadow) = (&mut *self.loops, &mut *self.shadow);
        let known = by_head.entry(shadow.state.pc).or_default();
        if known.misses > PATIENCE {
            return false;
        }
        entry.clear();
        entry.push(u32::from(shadow.known & known.reads as u16));
        entry.extend(registers(known.reads).map(|reg| shadow.state.get(reg)));
        for desc in descriptors(known.reads) {
            entry.extend(self.descriptors[desc].words());
            entry.push((shadow.vague[0] >> desc & 1 | (shadow.vague[1] >> desc & 1) << 1) as u32);
        }
        let Some(summary) =
            known.summaries.get(entry).filter(|it| !it.touched.iter().any(|it| shadow.memory.has_any(it.clone())))
        else {
            let ((reads, written), code) = (first.slots(), shadow.state.pc..last + 1);
            *recording = Some(Recording {
                code,
                steps: 0,
                debt: *debt,
                entry: entry.clone(),
                reads,
                written,
                touched: Vec::new(),
            });
            known.misses += 1;
            return false;
        };
        registers(summary.written).zip(&summary.registers).for_each(|(reg, &value)| shadow.set(reg, value));
        for (desc, (stream, vague)) in descriptors(summary.written).zip(&summary.descriptors) {
            (self.descriptors[desc], shadow.vague) =
                (*stream, [0, 1].map(|at| shadow.vague[at] & !(1 << desc) | vague[at]));
        }
        (debt.cycles, debt.vector) = (debt.cycles + summary.debt.cycles, debt.vector + summary.debt.vector);
        (shadow.state.pc, known.misses) = (summary.exit, known.misses - 4);
        true
    }

    /// Notes the next instruction, or keeps the summary if that lies outside the loop.
    #[inline(never)]
    pub(super) fn record(&mut self, pc: u32, inst: Inst, debt: &Debt) {
        if let Some(it) = self.loops.recording.as_mut().filter(|it| it.code.contains(&pc) && it.steps < MAX_STEPS) {
            let (reads, writes) = inst.slots();
            return (it.reads, it.written, it.steps) =
                (it.reads | reads & !it.written, it.written | writes, it.steps + 1);
        }
        let Some(Recording { code, debt: before, entry, reads, written, touched, .. }) = self.loops.recording.take()
        else {
            return;
        };
        let (known, shadow) = (self.loops.by_head.entry(code.start).or_default(), &*self.shadow);
        if code.contains(&pc) {
            known.misses += PATIENCE / 2;
        } else if reads & !known.reads != 0 || known.summaries.len() >= MAX_SUMMARIES {
            // The entry left out something that it read.
            known.reads |= reads;
            known.summaries.clear();
        } else {
            let debt = Debt { cycles: debt.cycles - before.cycles, vector: debt.vector - before.vector };
            let registers = registers(written).map(|reg| shadow.get(reg)).collect();
            let descriptors =
                descriptors(written).map(|it| (self.descriptors[it], shadow.vague.map(|all| all & 1 << it))).collect();
            known.summaries.insert(entry, Summary { exit: pc, debt, touched, written, registers, descriptors });
        }
    }
}
