//! One PE's main thread: it computes what follows from constants and coordinates, and prices each instruction.
//!
//! Memory and channels hold unknown numbers. A branch on one takes its longer way, and a loop on one makes one trip. What
//! such a branch or loop gives is unknown too.

use rustc_hash::FxHashSet;
use waferc_fabric::isa::{Field, Inst, LaneOp, Operand, Operation, Place, Queue, Reg, Stream};
use waferc_fabric::target::Form;
use waferc_fabric::target::{MAX_DESCRIPTORS, MAX_REGISTERS};

use super::draft::{Control, Draft, Origin, flops};
use crate::asm::COORDINATES;

/// A channel, and whether a word on it holds two elements.
pub type End = (u8, bool);

/// Work on channels that has been issued.
#[derive(Clone, Copy, Default)]
pub struct Transfer {
    pub inputs: [Option<End>; 2],
    pub output: Option<End>,
    pub elements: u64,
    pub done: u64,
    pub flops: u64,
    /// The cycles of a step, and whether that does two elements.
    pub step: u64,
    pub is_paired: bool,
    /// Whether it goes on without its words and its room.
    pub is_released: bool,
}

/// What an instruction asks for.
pub enum Effect {
    Cycles(u64),
    /// The cycles to issue it, and its microthread.
    Transfer(u64, Option<u8>, Transfer),
    /// A channel and its words.
    Reduce(u8, usize),
    Wait(u8),
    Halt,
}

#[derive(Clone, Copy)]
struct Descriptor {
    stream: Stream,
    lengths: [Option<u32>; 4],
    has_unit_stride: bool,
}

impl Descriptor {
    const fn new(stream: Stream) -> Self {
        Self { stream, lengths: [Some(1); 4], has_unit_stride: true }
    }

    fn elements(&self) -> Option<u64> {
        let length = |length: &Option<u32>| Some(u64::try_from(length.as_ref()?.cast_signed()).unwrap_or(0));
        self.lengths.iter().try_fold(1, |all: u64, own| Some((all * length(own)?).min(u32::MAX.into())))
    }
}

pub struct Core {
    next: usize,
    registers: [Option<u32>; MAX_REGISTERS],
    spills: Vec<Option<u32>>,
    descriptors: [Descriptor; MAX_DESCRIPTORS],
    /// The loops and branches whose way has been guessed, and the `while` loops that are on their guessed trip.
    guessed: FxHashSet<usize>,
    entered: FxHashSet<usize>,
    pub has_guessed_trips: bool,
    /// Of its `for` loops.
    pub trips: u64,
    pub flops: u64,
}

impl Core {
    pub fn new(draft: &Draft, position: [usize; 2]) -> Self {
        let mut registers = [None; MAX_REGISTERS];
        COORDINATES.iter().zip(position).for_each(|(reg, at)| registers[usize::from(reg.0)] = Some(at as u32));
        let descriptors = [Descriptor::new(Stream::Memory(Operand::Imm(0))); MAX_DESCRIPTORS];
        let (spills, (next, guessed, entered, has_guessed_trips, trips, flops)) =
            (vec![None; draft.spills], Default::default());
        Self { next, registers, spills, descriptors, guessed, entered, has_guessed_trips, trips, flops }
    }

    /// Makes the last instruction the next, as it could not be done yet.
    pub fn retry(&mut self) {
        self.next -= 1;
    }

    fn get(&self, reg: Reg) -> Option<u32> {
        self.registers[usize::from(reg.0)]
    }

    fn value(&self, operand: Operand) -> Option<u32> {
        match operand {
            Operand::Reg(reg) => self.get(reg),
            Operand::Imm(value) => Some(value.cast_unsigned()),
        }
    }

    fn set(&mut self, reg: Reg, value: Option<u32>, origin: &Origin) {
        let is_guessed = origin.control.is_some_and(|(_, number)| self.guessed.contains(&number));
        self.registers[usize::from(reg.0)] = value.filter(|_| !is_guessed);
    }

    pub fn step(&mut self, draft: &Draft) -> Effect {
        let ((inst, origin), target) = (&draft.code[self.next], draft.machine.target);
        let word = |queue: Queue| Some((queue.0, false));
        let single = Transfer { elements: 1, step: 1, ..Transfer::default() };
        let branch = |is_taken: bool| Effect::Cycles(target.core.branch_cycles[usize::from(is_taken)].into());
        self.next += 1;
        match *inst {
            Inst::Set { dst, value } => self.set(dst, Some(value.cast_unsigned()), origin),
            Inst::Scalar { op, dst, a, b } => {
                let addend = if op.op == LaneOp::MulAdd { self.get(dst) } else { Some(0) };
                let result = || Some(op.apply(self.get(a)?, self.value(b)?, addend?));
                self.set(dst, result(), origin);
                self.flops += u64::from(flops(op));
                return Effect::Cycles(target.operation_cycles(op).into());
            }
            Inst::Load { dst, base: None, offset: offset @ ..0, .. }
                if let Some(&value) = self.spills.get(!offset as usize) =>
            {
                self.registers[usize::from(dst.0)] = value
            }
            Inst::Load { dst, .. } => self.set(dst, None, origin),
            Inst::Store { src, base: None, offset: offset @ ..0, .. } if (!offset as usize) < self.spills.len() => {
                self.spills[!offset as usize] = self.get(src)
            }
            Inst::Branch { when, a, b, target } => {
                let (holds, is_backward) = (self.get(a).zip(self.value(b)), (target as usize) < self.next);
                self.trips += u64::from(is_backward && matches!(origin.control, Some((Control::For, _))));
                let is_taken = holds.map_or_else(|| self.guess(origin), |(a, b)| when.holds(a, b));
                self.next = if is_taken { target as usize } else { self.next };
                return branch(is_taken);
            }
            Inst::Jump { target } => {
                self.next = target as usize;
                return branch(true);
            }
            Inst::Open { desc, stream } => self.descriptors[usize::from(desc.0)] = Descriptor::new(stream),
            Inst::Describe { desc, field, value } => {
                let (value, descriptor) = (self.value(value), &mut self.descriptors[usize::from(desc.0)]);
                match field {
                    Field::Length(dim) if let Some(length) = descriptor.lengths.get_mut(usize::from(dim)) => {
                        *length = value
                    }
                    Field::Stride(0) => descriptor.has_unit_stride = value == Some(1),
                    _ => {}
                }
            }
            Inst::Vector { op, dst, sources, thread } => return self.vector(draft, origin, op, dst, sources, thread),
            Inst::Send { queue, .. } => return Effect::Transfer(0, None, Transfer { output: word(queue), ..single }),
            Inst::Receive { dst, queue } => {
                self.set(dst, None, origin);
                return Effect::Transfer(0, None, Transfer { inputs: [word(queue), None], ..single });
            }
            Inst::Advance { queue } => {
                let terms = &self.descriptors[0];
                let elements = terms.elements().unwrap_or(origin.elements.into());
                let is_packed = matches!(terms.stream, Stream::Input { packed: true, .. });
                self.flops += elements * u64::from(origin.reduces);
                return Effect::Reduce(queue.0, elements.div_ceil(1 + u64::from(is_packed)) as usize);
            }
            Inst::Wait { thread } => return Effect::Wait(thread),
            Inst::Halt => return Effect::Halt,
            _ => {}
        }
        Effect::Cycles(1)
    }

    /// Whether a branch on the data is taken.
    fn guess(&mut self, origin: &Origin) -> bool {
        let Some((control, number)) = origin.control else { return false };
        self.guessed.insert(number);
        self.has_guessed_trips |= !matches!(control, Control::If { hides_loop: false, .. });
        match control {
            Control::If { is_else_longer, .. } => is_else_longer,
            Control::For => false,
            Control::While => !self.entered.insert(number) && self.entered.remove(&number),
        }
    }

    fn vector(
        &mut self,
        draft: &Draft,
        origin: &Origin,
        op: Operation,
        dst: Place,
        sources: [Option<Place>; 3],
        thread: Option<u8>,
    ) -> Effect {
        let timing = draft.machine.target.vector_timing(op, Form::of(&dst, &sources));
        let (mut transfer, mut rate) = (Transfer::default(), u64::from(timing.rate));
        let (mut elements, mut row) = (None, u64::MAX);
        for place in sources.into_iter().flatten().chain([dst]) {
            let Place::Stream(desc) = place else { continue };
            let descriptor = &self.descriptors[usize::from(desc.0)];
            elements = elements.or_else(|| descriptor.elements());
            match descriptor.stream {
                Stream::Memory(_) => {
                    row = row.min(descriptor.lengths[0].map_or(u64::MAX, u64::from));
                    rate = if descriptor.has_unit_stride { rate } else { 1 };
                }
                Stream::Input { queue, packed } => {
                    let is_second = transfer.inputs[0].is_some_and(|first| first.0 != queue.0);
                    transfer.inputs[usize::from(is_second)] = Some((queue.0, packed));
                }
                Stream::Output { queue, packed } => transfer.output = Some((queue.0, packed)),
            }
        }
        if let Place::Reg(sum) = dst {
            self.set(sum, None, origin);
        }
        let (elements, issue) = (elements.unwrap_or(origin.elements.into()), u64::from(timing.issue));
        let (step, row) = (u64::from(timing.cycles), row.min(elements).max(1));
        let flops = elements * u64::from(flops(op));
        let mut ends = transfer.inputs.into_iter().chain([transfer.output]).flatten().peekable();
        if ends.peek().is_none() {
            self.flops += flops;
            return Effect::Cycles(issue + elements.div_ceil(row) * row.div_ceil(rate) * step);
        }
        let is_paired = rate > 1 && ends.all(|(_, packed)| packed) && (row % 2 == 0 || row == elements);
        Effect::Transfer(issue, thread, Transfer { elements, flops, step, is_paired, ..transfer })
    }
}
