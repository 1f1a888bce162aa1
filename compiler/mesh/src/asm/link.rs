//! Joins steps and the routines that they share into one program.

use std::collections::BTreeSet;

use waferc_fabric::isa::{Inst, Lane, Reg};
use waferc_ir::{Axis, Location, Step};

use super::registers::allocate;
use super::{Asm, LINK, Label, Val, imm};

/// Marks a target as a symbol, and not a label of the same step.
const SYMBOL: u32 = 1 << 31;

/// The start of a step, to which other steps may jump.
#[derive(Clone, Copy, Debug)]
pub struct Symbol(u32);

impl From<Symbol> for Label {
    fn from(symbol: Symbol) -> Self {
        Self(SYMBOL | symbol.0)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Routine {
    pub(super) entry: Symbol,
    pub(super) overwrites: u16,
}

#[derive(Clone, Copy)]
enum Position {
    Main(usize),
    Routine(usize),
}

/// A step of the main program whose variables have no registers yet.
#[derive(Clone)]
pub(super) struct Pending {
    /// Its name and origin.
    pub step: Step,
    pub asm: Asm,
    /// When it runs in the program, and how often.
    time: usize,
    pub times: f64,
    /// Steps that do the same to like tensors have the same kind.
    pub kind: u64,
}

impl Pending {
    /// The kind of a step that stays where it is, such as one that jumps to another.
    pub const UNIQUE: u64 = 0;
}

#[derive(Clone)]
pub struct Linker {
    pub(super) main: Vec<Pending>,
    /// The time of the steps that are added next.
    pub now: usize,
    routines: Vec<Step>,
    symbols: Vec<Position>,
    /// The end of the data. Words that only the code knows of are added here.
    data_bytes: u32,
}

/// A program whose targets have all been resolved.
pub struct Linked {
    pub steps: Vec<Step>,
    /// The time of each step that is no routine, the final `halt` among them.
    pub moments: Vec<usize>,
    pub data_bytes: u32,
}

impl Linker {
    pub fn new(data_bytes: u32, location: &Location) -> Self {
        let mut linker = Self { main: Vec::new(), now: 0, routines: Vec::new(), symbols: Vec::new(), data_bytes };
        let mut asm = Asm::default();
        Axis::BOTH.into_iter().for_each(|axis| asm.push(Inst::Coordinate { dst: asm.coordinate(axis), axis }));
        linker.step("start", location, asm);
        linker
    }

    /// The address of some new words of memory.
    pub fn reserve(&mut self, count: u32) -> u32 {
        reserve(&mut self.data_bytes, count)
    }

    /// The same, as an operand.
    pub fn words(&mut self, count: u32) -> Val {
        imm(self.reserve(count))
    }

    pub fn symbol(&mut self) -> Symbol {
        self.symbols.push(Position::Main(usize::MAX));
        Symbol(self.symbols.len() as u32 - 1)
    }

    /// Makes a symbol stand for the next step.
    pub fn define(&mut self, symbol: Symbol) {
        self.symbols[symbol.0 as usize] = Position::Main(self.main.len());
    }

    /// The steps to which others jump.
    pub(super) fn entries(&self) -> BTreeSet<usize> {
        self.symbols.iter().filter_map(|&at| if let Position::Main(at) = at { Some(at) } else { None }).collect()
    }

    /// Adds a step that stays where it is.
    pub fn step(&mut self, name: &str, location: &Location, asm: Asm) {
        self.step_of_kind(name, location, asm, (Pending::UNIQUE, 1.0));
    }

    /// Adds a step that runs so many `times`, and may be outlined.
    pub fn step_of_kind(&mut self, name: &str, location: &Location, asm: Asm, (kind, times): (u64, f64)) {
        self.main.push(Pending { step: Step::new(name, location, Vec::new()), asm, time: self.now, times, kind });
    }

    /// The fewest bytes that the data and the code can take as they stand.
    pub fn least_bytes(&self) -> usize {
        let routines = self.routines.iter().map(|routine| routine.code.len());
        self.data_bytes as usize + 4 * self.main.iter().map(|step| step.asm.len()).chain(routines).sum::<usize>()
    }

    /// Starts a routine, and returns its parameters. They stay in their registers, so a routine that calls another
    /// copies those that it needs afterwards.
    pub fn begin(parameters: usize) -> (Asm, Vec<Val>) {
        let mut asm = Asm::default();
        let parameters = (0..parameters).map(|at| asm.pinned(Reg(at as u8)).into()).collect();
        (asm, parameters)
    }

    /// Ends a routine. If it is `preserving`, it leaves every register as it found it.
    pub fn routine(&mut self, name: &str, location: &Location, asm: &Asm, preserving: bool) -> Routine {
        let mut body = Asm { pins: asm.pins.clone(), ..Asm::default() };
        let link = body.pinned(LINK);
        let link = if asm.calls.is_empty() { link } else { body.var(link) };
        let shift = body.code.len();
        body.code.extend(&asm.code);
        body.labels.extend(asm.labels.iter().map(|at| at.saturating_add(shift)));
        body.calls.extend(asm.calls.iter().map(|&(at, mask)| (at + shift, mask)));
        body.push(Inst::Return { link });
        let mut allocated = allocate(&body, &mut |_| reserve(&mut self.data_bytes, 1));
        if preserving {
            self.preserve(&mut allocated.code, std::mem::take(&mut allocated.overwrites));
        }
        self.symbols.push(Position::Routine(self.routines.len()));
        self.routines.push(Step::new(name, location, allocated.code));
        Routine { entry: Symbol(self.symbols.len() as u32 - 1), overwrites: allocated.overwrites }
    }

    /// Saves `registers` at the start of a routine that calls no other, and restores them before its return.
    fn preserve(&mut self, code: &mut Vec<Inst>, registers: u16) {
        let saved = (0..16).filter(|reg| registers >> reg & 1 == 1);
        let saved: Vec<_> = saved.map(|reg| (Reg(reg), reserve(&mut self.data_bytes, 1) as i32)).collect();
        code.iter_mut().filter_map(Inst::target_mut).for_each(|target| *target += saved.len() as u32);
        let (lane, base, last) = (Lane::I32, None, code.len() - 1);
        code.splice(last..last, saved.iter().map(|&(dst, offset)| Inst::Load { lane, dst, base, offset }));
        code.splice(0..0, saved.iter().map(|&(src, offset)| Inst::Store { lane, src, base, offset }));
    }

    pub fn finish(mut self, location: &Location) -> Linked {
        let mut halt = Asm::default();
        halt.push(Inst::Halt);
        self.step("halt", location, halt);
        // No variable outlives its step, so all steps spill to the same words.
        let (mut steps, mut moments, mut spills) = (Vec::new(), Vec::new(), Vec::new());
        // The first instruction of each pending step and of each routine, and for each step that from which its labels count.
        let (mut firsts, mut origins, mut next) = (Vec::new(), Vec::new(), 0);
        for Pending { step, asm, time, .. } in &self.main {
            let allocated = allocate(asm, &mut |at| {
                spills.resize_with(spills.len().max(at + 1), || reserve(&mut self.data_bytes, 1));
                spills[at]
            });
            let marks = asm.marks.iter().map(|(at, step)| (allocated.starts[*at] as usize, step));
            let parts = Vec::from_iter([(0, step)].into_iter().chain(marks));
            for (at, &(start, step)) in parts.iter().enumerate() {
                let code = &allocated.code[start..parts.get(at + 1).map_or(allocated.code.len(), |next| next.0)];
                if !code.is_empty() {
                    steps.push(Step { code: code.to_vec(), ..step.clone() });
                    moments.push(*time);
                    origins.push(next);
                }
            }
            firsts.push(next);
            next += allocated.code.len() as u32;
        }
        for routine in self.routines {
            [&mut firsts, &mut origins].into_iter().for_each(|starts| starts.push(next));
            next += routine.code.len() as u32;
            steps.push(routine);
        }
        for (step, origin) in steps.iter_mut().zip(origins) {
            for target in step.code.iter_mut().filter_map(Inst::target_mut) {
                *target = match (*target & SYMBOL != 0).then(|| self.symbols[(*target ^ SYMBOL) as usize]) {
                    Some(Position::Main(at)) => firsts[at],
                    Some(Position::Routine(at)) => firsts[self.main.len() + at],
                    None => origin + *target,
                };
            }
        }
        Linked { steps, moments, data_bytes: self.data_bytes }
    }
}

fn reserve(end: &mut u32, words: u32) -> u32 {
    std::mem::replace(end, *end + 4 * words)
}
