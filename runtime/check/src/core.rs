//! Follows one core's code, with its coordinates and constants known and its data not.
//!
//! A value that is marked as known is the one that the machine would have, for any arguments. A core goes on until it
//! needs something of the fabric that is not there, and tries that instruction again when it is woken.

mod branch;
mod fabric;
mod loops;
mod script;
mod sharing;
mod stream;
mod transfer;
mod vector;

use rustc_hash::{FxHashMap, FxHashSet};
use waferc_fabric::isa::{Inst, Lane, LaneOp, Operand, Operation, Reg};
use waferc_fabric::target::{MAX_QUEUES, MAX_REGISTERS};

pub(crate) use self::branch::{Trips, descriptors, guess_branch, registers};
pub(crate) use self::fabric::{Change, Port, Wavelet};
use self::loops::Summaries;
pub(crate) use self::script::{Cue, Script, Traffic};
pub(crate) use self::sharing::{Sharing, Touched};
pub(crate) use self::stream::{Descriptor, Kind, MAX_ELEMENTS, Pattern};
pub(crate) use self::transfer::{RESULT, Transfer};
use crate::ledger::Ledger;
use crate::memory::Memory;
use crate::nets::Nets;
use crate::program::{Fork, Program};
use crate::report::{Property, Reason};
use crate::word::{Trust, Word};

/// A broken rule, which reads on from the name of the instruction, a remedy, and what it breaks.
pub(crate) type Violation = Box<(String, &'static str, Property)>;

#[cold]
fn violation<T>(problem: String, remedy: &'static str) -> Result<T, Violation> {
    Err(Box::new((problem, remedy, Property::Instructions)))
}

/// What stands for data.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Data {
    /// Nothing does. Where a value must be had, it is this guess.
    Unknown(u32),
    /// Every element of every argument has this value, and all is computed.
    Sample(u32),
}

#[derive(Default)]
pub(crate) struct Core {
    pub pc: u32,
    pub halted: bool,
    registers: [Word; MAX_REGISTERS],
    descriptors: Vec<Descriptor>,
    pub memory: Memory,
    /// That of the main thread, and of each microthread that has not been waited for.
    pub transfers: Vec<Transfer>,
    /// What all its queues hold, the oldest first.
    wavelets: Vec<(Port, Wavelet)>,
    /// For each output queue, the instruction that has used it last.
    pub last_sends: [u32; MAX_QUEUES],
    /// How many calls it is in, and the outermost.
    calls: (u32, u32),
    /// The loops that it is in on a guess.
    trips: Vec<Trips>,
}

impl Core {
    /// One that has got so far, with nothing in flight.
    pub fn resumed(
        pc: u32,
        calls: (u32, u32),
        registers: [Word; MAX_REGISTERS],
        descriptors: Vec<Descriptor>,
        memory: Memory,
    ) -> Self {
        Self { pc, calls, registers, descriptors, memory, ..Self::default() }
    }

    pub fn ended() -> Self {
        Self { halted: true, ..Self::default() }
    }

    /// Whether it stands at an instruction, outside any routine.
    pub fn is_at(&self, index: u32) -> bool {
        self.pc == index && self.calls.0 == 0 && !self.halted
    }

    pub fn register(&self, reg: Reg) -> Word {
        self.registers[usize::from(reg.0)]
    }
}

/// The result of a scalar operation.
#[inline(always)]
pub(crate) fn scalar(op: Operation, words: [Word; 3]) -> Word {
    let trust = words[..op.op.arity()].iter().fold(Trust::Known, |trust, word| trust.max(word.trust()));
    // A guess is of use for indices. Comparing guesses would fix a predicate, and hide one of its ways.
    let counts = || !op.lane.is_float() && !matches!(op.op, LaneOp::Eq | LaneOp::Ne | LaneOp::Lt | LaneOp::Le);
    match trust == Trust::Known || counts() {
        true => Word::new(op.apply(words[0].bits, words[1].bits, words[2].bits), trust.min(Trust::Guessed)),
        false => Word::BLANK,
    }
}

/// What one region's cores have found out, and need not again.
#[derive(Default)]
pub(crate) struct Lore {
    forks: FxHashMap<u32, Fork>,
    apart: FxHashSet<[Pattern; 2]>,
    summaries: Summaries,
    /// An instruction at which they go no further.
    pub stop: Option<u32>,
    /// What they have accessed, if that is wanted.
    pub touched: Option<Touched>,
}

/// A core, with all that it works with.
pub(crate) struct Walker<'a> {
    pub core: &'a mut Core,
    pub pe: u32,
    pub program: &'a Program<'a>,
    pub nets: &'a Nets,
    pub lore: &'a mut Lore,
    pub ledger: &'a mut Ledger,
    pub data: Data,
    /// The wavelets that each output queue holds.
    pub room: &'a [u32],
    /// Set while a loop is summarised: memory is not looked at, and nothing may be assumed.
    pub blind: Option<loops::Sight>,
    /// The probes of forks that it is in.
    pub probes: u32,
}

/// What follows an instruction.
pub(crate) enum Next {
    At(u32),
    Blocked,
    Change(Change),
}

impl Walker<'_> {
    /// Goes on until the core halts or waits, the work is spent, or a route or a queue is to change.
    pub fn run(&mut self) -> Result<Option<Change>, Violation> {
        if self.core.halted || !self.finish(None) {
            return Ok(None);
        }
        while !self.ledger.is_spent() && !self.lore.stop.is_some_and(|stop| self.core.is_at(stop)) {
            if let Some(&Some(last)) = self.program.loop_ends.get(self.core.pc as usize)
                && self.pass_loop(last)?
            {
                continue;
            }
            match self.step()? {
                Next::At(next) => self.core.pc = next,
                Next::Blocked => break,
                Next::Change(change) => return Ok(Some(change)),
            }
        }
        Ok(None)
    }

    #[inline(always)]
    pub fn step(&mut self) -> Result<Next, Violation> {
        self.ledger.spend(1);
        let Some(&inst) = self.program.code.get(self.core.pc as usize) else {
            return violation("lies outside the program".into(), "end the code with `halt`");
        };
        let next = self.core.pc + 1;
        match inst {
            Inst::Set { dst, value } => self.set(dst, Word::known(value as u32)),
            Inst::Coordinate { dst, axis } => self.set(dst, Word::known(self.position()[axis as usize])),
            Inst::Scalar { op, dst, a, b } => self.set(dst, scalar(op, [self.get(a), self.value(b), self.get(dst)])),
            Inst::Load { lane, dst, base, offset } => {
                let address = self.address(lane, base, offset, false)?.filter(|_| self.blind.is_none());
                self.set(dst, address.map_or(Word::BLANK, |address| self.core.memory.read(address, lane)));
            }
            Inst::Store { lane, src, base, offset } => {
                if let Some(address) = self.address(lane, base, offset, true)? {
                    let word = if self.is_data(lane) { Word::BLANK } else { self.get(src) };
                    self.ledger.spend(self.core.memory.write_work() - 1);
                    self.core.memory.write(address, lane.bytes() as u32, word);
                }
            }
            Inst::Branch { when, a, b, target } => {
                let (a, b) = (self.get(a), self.value(b));
                if !a.is_known() || !b.is_known() {
                    return self.branch_on_data(when, [a.bits, b.bits], target).map(Next::At);
                }
                return Ok(Next::At(if when.holds(a.bits, b.bits) { target } else { next }));
            }
            Inst::Jump { target } => return Ok(Next::At(target)),
            Inst::Call { link, target } => {
                self.set(link, Word::known(next));
                self.core.calls = (self.core.calls.0.saturating_add(1), self.caller().unwrap_or(self.core.pc));
                return Ok(Next::At(target));
            }
            Inst::Return { link } => {
                self.core.calls.0 = self.core.calls.0.saturating_sub(1);
                return Ok(Next::At(self.decide(Operand::Reg(link))));
            }
            Inst::Open { desc, stream } => {
                let (kind, base) = Kind::of(stream);
                *self.core.descriptor(desc) = Descriptor::open(kind, self.value(base));
            }
            Inst::Describe { desc, field, value } => {
                let value = self.value(value);
                self.core.descriptor(desc).set(field, value);
            }
            Inst::Vector { op, dst, sources: [a, b, c], thread } => {
                return self.vector(op, [a, b, c, Some(dst)], thread);
            }
            _ => return self.use_fabric(inst),
        }
        Ok(Next::At(next))
    }

    /// In a routine, the call whose buffers are live.
    fn caller(&self) -> Option<u32> {
        (self.core.calls.0 > 0).then_some(self.core.calls.1)
    }

    fn position(&self) -> [u32; 2] {
        self.nets.places[self.pe as usize].position()
    }

    #[inline]
    fn get(&self, reg: Reg) -> Word {
        self.core.register(reg)
    }

    #[inline]
    fn set(&mut self, reg: Reg, word: Word) {
        let (Data::Unknown(guess) | Data::Sample(guess)) = self.data;
        self.core.registers[usize::from(reg.0)] = word.or_guess(guess);
    }

    #[inline]
    fn value(&self, operand: Operand) -> Word {
        match operand {
            Operand::Reg(reg) => self.get(reg),
            Operand::Imm(value) => Word::known(value as u32),
        }
    }

    /// A value on which the protocol depends.
    fn decide(&mut self, operand: Operand) -> u32 {
        let word = self.value(operand);
        if !word.is_known() {
            self.assume(Reason::DataProtocol);
        }
        word.bits
    }

    /// Whether what is written in this type is not worth remembering.
    fn is_data(&self, lane: Lane) -> bool {
        self.blind.is_some() || lane.is_float() && matches!(self.data, Data::Unknown(_))
    }

    fn assume(&mut self, reason: Reason) {
        match self.blind {
            Some(_) => self.blind = Some(loops::Sight::Needed),
            None => self.ledger.assume(reason, self.program.number, self.core.pc, self.position()),
        }
    }

    /// Checks a scalar access, if its address is known.
    fn address(&mut self, lane: Lane, base: Option<Reg>, offset: i32, written: bool) -> Result<Option<u32>, Violation> {
        let base = base.map_or(Word::known(0), |base| self.get(base));
        if !base.is_known() {
            self.assume(Reason::DataAccess);
            return Ok(None);
        }
        let element = Descriptor::element(base.bits.wrapping_add(offset as u32));
        let pattern = element.pattern(lane.bytes() as u32, self.program.region.data_bytes)?;
        self.check_sharing(&pattern, Sharing::new(written))?;
        Ok(Some(pattern.hull().start))
    }
}
