//! Words to instructions. Unused bits are not examined here: the caller encodes the result again, and compares.

use super::{Form, LANES, Rare, operation_of};
use crate::isa::{Condition, Desc, Field, Inst, Lane, LaneOp, Operand, Operation, Place, Queue, Reg, Stream};
use crate::layout::Axis;
use crate::target::MAX_DESCRIPTORS;

/// The unread fields of a word, and the words after it.
struct Fields<'a> {
    bits: u32,
    rest: std::slice::Iter<'a, u32>,
}

impl Fields<'_> {
    fn take(&mut self, width: u32) -> u32 {
        let value = self.bits & ((1 << width) - 1);
        self.bits >>= width;
        value
    }

    fn flag(&mut self) -> bool {
        self.take(1) == 1
    }

    fn unsigned(&mut self, width: u32) -> Option<u32> {
        let value = self.take(width);
        if value == (1 << width) - 1 { self.rest.next().copied() } else { Some(value) }
    }

    fn signed(&mut self, width: u32) -> Option<i32> {
        let value = (self.take(width) << (32 - width)) as i32;
        if value == i32::MIN { self.rest.next().map(|&word| word as i32) } else { Some(value >> (32 - width)) }
    }

    fn reg(&mut self) -> Reg {
        Reg(self.take(4) as u8)
    }

    fn desc(&mut self) -> Desc {
        Desc(self.take(6) as u8)
    }

    fn queue(&mut self) -> Queue {
        Queue(self.take(3) as u8)
    }

    fn thread(&mut self) -> u8 {
        self.take(3) as u8
    }

    fn place(&mut self) -> Place {
        let desc = self.desc();
        desc.0.checked_sub(MAX_DESCRIPTORS as u8).map_or(Place::Stream(desc), |reg| Place::Reg(Reg(reg)))
    }

    fn operand(&mut self, width: u32) -> Option<Operand> {
        if self.flag() { Some(Operand::Reg(Reg(self.take(width) as u8))) } else { self.signed(width).map(Operand::Imm) }
    }

    fn access(&mut self) -> Option<(Lane, Reg, Option<Reg>, i32)> {
        let code = self.take(8);
        let base = (code / LANES).checked_sub(1).map(|base| Reg(base as u8));
        Some((Lane::from_repr((code % LANES) as usize)?, self.reg(), base, self.unsigned(16)? as i32))
    }

    /// The instruction at this word, on the microthread that the word before it named.
    fn instruction(&mut self, thread: Option<u8>) -> Option<Inst> {
        self.bits = *self.rest.next()?;
        Some(match Form::from_repr(self.take(4))? {
            Form::Vector => {
                let (op, dst, a) = (operation_of(self.take(10))?, self.place(), Some(self.place()));
                if op.op.arity() == 1 {
                    Inst::Vector { op, dst, sources: [a, None, None], thread: self.flag().then(|| self.thread()) }
                } else {
                    Inst::Vector { op, dst, sources: [a, Some(self.place()), None], thread }
                }
            }
            Form::VectorMulAdd => {
                let types = self.take(4);
                let lane = Lane::from_repr((types % LANES) as usize)?;
                let op = Operation { op: LaneOp::MulAdd, lane, to: if types < LANES { lane } else { Lane::F32 } };
                Inst::Vector { op, dst: self.place(), sources: [(); 3].map(|()| Some(self.place())), thread }
            }
            Form::Scalar => {
                let op = operation_of(self.take(10))?;
                Inst::Scalar { op, dst: self.reg(), a: self.reg(), b: Operand::Reg(self.reg()) }
            }
            Form::ScalarImmediate => {
                let op = operation_of(self.take(10))?;
                Inst::Scalar { op, dst: self.reg(), a: self.reg(), b: Operand::Imm(self.signed(10)?) }
            }
            Form::IndexImmediate => {
                let op = Operation::new(LaneOp::from_repr(self.take(5) as usize)?, Lane::I32);
                Inst::Scalar { op, dst: self.reg(), a: self.reg(), b: Operand::Imm(self.signed(15)?) }
            }
            Form::Set => Inst::Set { dst: self.reg(), value: self.signed(24)? },
            Form::SetHigh => Inst::Set { dst: self.reg(), value: self.signed(24)? << 8 },
            Form::Load => self.access().map(|(lane, dst, base, offset)| Inst::Load { lane, dst, base, offset })?,
            Form::Store => self.access().map(|(lane, src, base, offset)| Inst::Store { lane, src, base, offset })?,
            Form::Branch => {
                let when = Condition::from_repr(self.take(3) as usize)?;
                Inst::Branch { when, a: self.reg(), b: self.operand(7)?, target: self.unsigned(13)? }
            }
            Form::Open => {
                let desc = self.desc();
                let stream = match self.take(2) {
                    0 => Stream::Memory(self.operand(19)?),
                    1 => Stream::Input { queue: self.queue(), packed: self.flag() },
                    _ => Stream::Output { queue: self.queue(), packed: self.flag() },
                };
                Inst::Open { desc, stream }
            }
            Form::Describe => {
                let (desc, kind, dim) = (self.desc(), self.take(2), self.take(2) as u8);
                let field = [Field::Base, Field::Step, Field::Length(dim), Field::Stride(dim)][kind as usize];
                Inst::Describe { desc, field, value: self.operand(17)? }
            }
            Form::Rare if thread.is_none() => self.rare()?,
            Form::Rare => return None,
        })
    }

    fn rare(&mut self) -> Option<Inst> {
        Some(match Rare::from_repr(self.take(4))? {
            Rare::Coordinate => Inst::Coordinate { dst: self.reg(), axis: Axis::BOTH[self.take(1) as usize] },
            Rare::Jump => Inst::Jump { target: self.unsigned(20)? },
            Rare::Call => Inst::Call { link: self.reg(), target: self.unsigned(20)? },
            Rare::Return => Inst::Return { link: self.reg() },
            Rare::OnThread => {
                let thread = self.thread();
                self.instruction(Some(thread))?
            }
            Rare::Wait => Inst::Wait { thread: self.thread() },
            Rare::Send => Inst::Send { queue: self.queue(), src: self.reg() },
            Rare::Receive => Inst::Receive { dst: self.reg(), queue: self.queue() },
            Rare::Control => Inst::Control { queue: self.queue() },
            Rare::Advance => Inst::Advance { queue: self.queue() },
            Rare::BindInput => Inst::BindInput { queue: self.queue(), color: self.operand(8)? },
            Rare::BindOutput => Inst::BindOutput { queue: self.queue(), color: self.operand(8)? },
            Rare::Reroute => Inst::Reroute { color: self.operand(8)?, route: self.operand(14)? },
            Rare::Halt => Inst::Halt,
        })
    }
}

pub(super) fn instruction(code: &[u32]) -> Option<Inst> {
    Fields { bits: 0, rest: code.iter() }.instruction(None)
}
