//! Instructions to words. `read` takes the same fields in the same order.

use super::{Form, LANES, Rare, operation_code};
use crate::isa::{Desc, Field, Inst, Lane, LaneOp, Operand, Operation, Place, Queue, Reg, Stream};
use crate::target::{MAX_DESCRIPTORS, MAX_MICROTHREADS, MAX_QUEUES, MAX_REGISTERS};

/// A word being filled, and the numbers that must follow it.
#[derive(Default)]
struct Word {
    bits: u32,
    used: u32,
    escaped: Vec<u32>,
    refusal: Option<&'static str>,
}

impl Word {
    fn of(form: Form) -> Self {
        Self::default().field(4, form as u32)
    }

    fn rare(kind: Rare) -> Self {
        Self::of(Form::Rare).field(4, kind as u32)
    }

    fn field(self, width: u32, value: u32) -> Self {
        Self { bits: self.bits | (value & ((1 << width) - 1)) << self.used, used: self.used + width, ..self }
    }

    fn require(self, holds: bool, reason: &'static str) -> Self {
        Self { refusal: self.refusal.or((!holds).then_some(reason)), ..self }
    }

    /// All ones is the escape.
    fn unsigned(mut self, width: u32, value: u32) -> Self {
        let escape = (1 << width) - 1;
        self.escaped.extend((value >= escape).then_some(value));
        self.field(width, value.min(escape))
    }

    /// The least number is the escape.
    fn signed(mut self, width: u32, value: i32) -> Self {
        let escape = 1 << (width - 1);
        let fits = value.unsigned_abs() < escape;
        self.escaped.extend((!fits).then_some(value as u32));
        self.field(width, if fits { value as u32 } else { escape })
    }

    fn reg(self, Reg(reg): Reg) -> Self {
        self.require(usize::from(reg) < MAX_REGISTERS, "there is no such register").field(4, reg.into())
    }

    fn desc(self, Desc(desc): Desc) -> Self {
        self.require(usize::from(desc) < MAX_DESCRIPTORS, "there is no such descriptor").field(6, desc.into())
    }

    fn queue(self, Queue(queue): Queue) -> Self {
        self.require(usize::from(queue) < MAX_QUEUES, "there is no such queue").field(3, queue.into())
    }

    fn thread(self, thread: u8) -> Self {
        self.require(usize::from(thread) < MAX_MICROTHREADS, "there is no such microthread").field(3, thread.into())
    }

    /// Registers take the sixteen codes after the descriptors.
    fn place(self, place: Place) -> Self {
        match place {
            Place::Stream(desc) => self.desc(desc),
            Place::Reg(reg) => self.reg(reg).field(2, 3),
        }
    }

    fn operand(self, width: u32, operand: Operand) -> Self {
        match operand {
            Operand::Reg(reg) => self.field(1, 1).reg(reg).field(width - 4, 0),
            Operand::Imm(value) => self.field(1, 0).signed(width, value),
        }
    }

    fn access(self, lane: Lane, reg: Reg, base: Option<Reg>, offset: i32) -> Self {
        let base = base.map_or(0, |Reg(base)| u32::from(base) + 1);
        self.require(base as usize <= MAX_REGISTERS, "there is no such register")
            .field(8, base * LANES + lane as u32)
            .reg(reg)
            .unsigned(16, offset as u32)
    }

    fn emit(self, code: &mut Vec<u32>) -> Result<(), &'static str> {
        code.push(self.bits);
        code.extend(self.escaped);
        self.refusal.map_or(Ok(()), Err)
    }
}

pub(super) fn instruction(inst: &Inst, code: &mut Vec<u32>) -> Result<(), &'static str> {
    if let Inst::Scalar { op, .. } | Inst::Vector { op, .. } = inst
        && !op.exists()
    {
        return Err("the operation does not exist on these types");
    }
    match *inst {
        Inst::Set { dst, value } if value & 0xff == 0 && value != i32::MIN => {
            Word::of(Form::SetHigh).reg(dst).signed(24, value >> 8)
        }
        Inst::Set { dst, value } => Word::of(Form::Set).reg(dst).signed(24, value),
        Inst::Coordinate { dst, axis } => Word::rare(Rare::Coordinate).reg(dst).field(1, axis as u32),
        Inst::Scalar { op, dst, a, b: Operand::Reg(b) } => {
            Word::of(Form::Scalar).field(10, operation_code(op)).reg(dst).reg(a).reg(b)
        }
        Inst::Scalar { op: Operation { op, lane: Lane::I32, to: Lane::I32 }, dst, a, b: Operand::Imm(b) } => {
            Word::of(Form::IndexImmediate).field(5, op as u32).reg(dst).reg(a).signed(15, b)
        }
        Inst::Scalar { op, dst, a, b: Operand::Imm(b) } => {
            Word::of(Form::ScalarImmediate).field(10, operation_code(op)).reg(dst).reg(a).signed(10, b)
        }
        Inst::Load { lane, dst, base, offset } => Word::of(Form::Load).access(lane, dst, base, offset),
        Inst::Store { lane, src, base, offset } => Word::of(Form::Store).access(lane, src, base, offset),
        Inst::Branch { when, a, b, target } => {
            Word::of(Form::Branch).field(3, when as u32).reg(a).operand(7, b).unsigned(13, target)
        }
        Inst::Jump { target } => Word::rare(Rare::Jump).unsigned(20, target),
        Inst::Call { link, target } => Word::rare(Rare::Call).reg(link).unsigned(20, target),
        Inst::Return { link } => Word::rare(Rare::Return).reg(link),
        Inst::Open { desc, stream } => {
            let word = Word::of(Form::Open).desc(desc);
            match stream {
                Stream::Memory(base) => word.field(2, 0).operand(19, base),
                Stream::Input { queue, packed } => word.field(2, 1).queue(queue).field(1, packed.into()),
                Stream::Output { queue, packed } => word.field(2, 2).queue(queue).field(1, packed.into()),
            }
        }
        Inst::Describe { desc, field, value } => {
            let (kind, dim) = match field {
                Field::Base => (0, 0),
                Field::Step => (1, 0),
                Field::Length(dim) => (2, dim),
                Field::Stride(dim) => (3, dim),
            };
            let word = Word::of(Form::Describe).require(dim < 4, "a stream has at most four dimensions");
            word.desc(desc).field(2, kind).field(2, dim.into()).operand(17, value)
        }
        Inst::Vector { op, dst, sources, thread } => return vector(op, dst, sources, thread, code),
        Inst::Wait { thread } => Word::rare(Rare::Wait).thread(thread),
        Inst::Send { queue, src } => Word::rare(Rare::Send).queue(queue).reg(src),
        Inst::Receive { dst, queue } => Word::rare(Rare::Receive).reg(dst).queue(queue),
        Inst::Control { queue } => Word::rare(Rare::Control).queue(queue),
        Inst::Advance { queue } => Word::rare(Rare::Advance).queue(queue),
        Inst::BindInput { queue, color } => Word::rare(Rare::BindInput).queue(queue).operand(8, color),
        Inst::BindOutput { queue, color } => Word::rare(Rare::BindOutput).queue(queue).operand(8, color),
        Inst::Reroute { color, route } => Word::rare(Rare::Reroute).operand(8, color).operand(14, route),
        Inst::Halt => Word::rare(Rare::Halt),
    }
    .emit(code)
}

fn vector(
    op: Operation,
    dst: Place,
    sources: [Option<Place>; 3],
    thread: Option<u8>,
    code: &mut Vec<u32>,
) -> Result<(), &'static str> {
    check_places(dst, sources)?;
    let arity = op.op.arity();
    if let Some(thread) = thread.filter(|_| arity > 1) {
        Word::rare(Rare::OnThread).thread(thread).emit(code)?;
    }
    let plain = Word::of(Form::Vector).field(10, operation_code(op)).place(dst);
    match (sources, arity) {
        ([Some(a), None, None], 1) => plain.place(a).field(1, thread.is_some().into()).thread(thread.unwrap_or(0)),
        ([Some(a), Some(b), None], 2) => plain.place(a).place(b),
        ([Some(a), Some(b), Some(c)], 3) if op.op == LaneOp::MulAdd => {
            let types = op.lane as u32 + if op.to == op.lane { 0 } else { LANES };
            Word::of(Form::VectorMulAdd).field(4, types).place(dst).place(a).place(b).place(c)
        }
        _ => return Err("the operation takes another number of sources"),
    }
    .emit(code)
}

/// The machine's rule: at most two source streams and one register, and some stream to give the length.
fn check_places(dst: Place, sources: [Option<Place>; 3]) -> Result<(), &'static str> {
    let is_stream = |place: &Place| matches!(place, Place::Stream(_));
    let sources = || sources.into_iter().flatten();
    let mut registers = sources().chain([dst]).filter(|place| !is_stream(place));
    let first = registers.next();
    if registers.any(|other| Some(other) != first) {
        return Err("a vector instruction has at most one register");
    }
    match sources().filter(is_stream).count() {
        0 if !is_stream(&dst) => Err("a vector instruction needs a stream"),
        3 => Err("a vector instruction reads at most two streams"),
        _ => Ok(()),
    }
}
