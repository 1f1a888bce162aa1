//! Writes PE code over as many variables as it likes, folding what is known at compile time.
//!
//! Code must be structured: a variable that a loop carries from one trip to the next is first set before the loop.
//! That is what lets [`registers`] read lifetimes off the order of instructions.

mod link;
mod outline;
mod registers;
mod simplify;

use std::hash::Hash;

use waferc_fabric::isa::{Condition, Desc, Field, Inst, Lane, LaneOp, Operand, Operation, Place, Reg, Stream};
use waferc_fabric::target::MAX_SIDE;
use waferc_ir::{Axis, Digit, Step};

pub use link::{Linked, Linker, Routine};

/// The last two registers hold the PE's coordinates throughout, and the one before them takes return addresses.
pub const COORDINATES: [Reg; 2] = [Reg(14), Reg(15)];
const LINK: Reg = Reg(13);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Var(u32);

/// A variable or a number.
pub type Val = Operand<Var>;

pub fn imm(value: impl TryInto<i32>) -> Val {
    // Sizes past the range of a register belong to tiles that `allocate` has refused.
    Operand::Imm(value.try_into().unwrap_or(i32::MAX))
}

impl From<Var> for Val {
    fn from(var: Var) -> Self {
        Operand::Reg(var)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Label(u32);

#[derive(Clone, Debug)]
pub struct Asm {
    code: Vec<Inst<Var>>,
    /// The instruction that each label stands before.
    labels: Vec<usize>,
    /// For each variable, the register that it must have.
    pins: Vec<Option<Reg>>,
    /// Each call's place, and the registers that it overwrites.
    calls: Vec<(usize, u16)>,
    /// The instructions from which on the code has another name and origin.
    marks: Vec<(usize, Step)>,
}

impl Default for Asm {
    fn default() -> Self {
        let (code, labels, calls, marks) = Default::default();
        Self { code, labels, pins: COORDINATES.map(Some).to_vec(), calls, marks }
    }
}

impl Asm {
    pub fn push(&mut self, inst: Inst<Var>) {
        self.code.push(inst);
    }

    pub fn len(&self) -> usize {
        self.code.len()
    }

    /// The code with registers, on its own. `slot` gives the address of the n-th word that is spilled.
    pub fn allocated(&self, slot: &mut dyn FnMut(usize) -> u32) -> registers::Allocated {
        registers::allocate(self, slot)
    }

    /// The first and the last instruction of each loop.
    fn loops(&self) -> Vec<(usize, usize)> {
        let backward = |(at, inst): (usize, &Inst<Var>)| {
            let top = *self.labels.get(*inst.clone().target_mut()? as usize)?;
            (top <= at).then_some((top, at))
        };
        self.code.iter().enumerate().filter_map(backward).collect()
    }

    /// The instructions that a jump may lead to.
    fn joins(&self) -> std::collections::BTreeSet<usize> {
        self.labels.iter().copied().collect()
    }

    /// Lists what follows as this step. Variables live on across the mark.
    pub fn mark(&mut self, step: Step) {
        self.marks.push((self.code.len(), step));
    }

    pub fn fresh(&mut self) -> Var {
        self.pins.push(None);
        Var(self.pins.len() as u32 - 1)
    }

    fn pinned(&mut self, reg: Reg) -> Var {
        self.pins.push(Some(reg));
        Var(self.pins.len() as u32 - 1)
    }

    pub fn coordinate(&self, axis: Axis) -> Var {
        Var(axis as u32)
    }

    /// One digit of a coordinate.
    pub fn digit(&mut self, Digit { axis, stride, radix }: Digit) -> Val {
        let high = self.quotient(self.coordinate(axis).into(), stride, MAX_SIDE as usize);
        match radix {
            Some(radix) if radix.is_power_of_two() => self.op(LaneOp::And, high, imm(radix - 1)),
            Some(radix) => self.divide(high, radix, MAX_SIDE as usize).1,
            None => high,
        }
    }

    /// Replaces a coordinate with its lowest digit.
    pub fn narrow_coordinate(&mut self, digit: Digit) {
        if let Some(radix) = digit.radix.filter(|radix| radix.is_power_of_two()) {
            return self.update(self.coordinate(digit.axis), LaneOp::And, imm(radix - 1));
        }
        let value = self.digit(digit);
        self.assign(self.coordinate(digit.axis), value);
    }

    /// A variable of its own that starts as `value`.
    pub fn var(&mut self, value: impl Into<Val>) -> Var {
        let var = self.fresh();
        self.assign(var, value);
        var
    }

    pub fn assign(&mut self, dst: Var, value: impl Into<Val>) {
        self.push(match value.into() {
            Operand::Imm(value) => Inst::Set { dst, value },
            Operand::Reg(a) => Inst::Scalar { op: integer(LaneOp::Move), dst, a, b: Operand::Imm(0) },
        });
    }

    /// The value in some variable, which must not be changed.
    pub fn reg(&mut self, value: impl Into<Val>) -> Var {
        match value.into() {
            Operand::Reg(var) => var,
            value => self.var(value),
        }
    }

    /// `var = var op value`.
    pub fn update(&mut self, var: Var, op: LaneOp, value: impl Into<Val>) {
        self.push(Inst::Scalar { op: integer(op), dst: var, a: var, b: value.into() });
    }

    /// Signed 32-bit arithmetic.
    pub fn op(&mut self, op: LaneOp, a: impl Into<Val>, b: impl Into<Val>) -> Val {
        use LaneOp::{Add, Max, Min, Mul, Or, Shl, Shr, Sub, Xor};
        use Operand::Imm;
        match (op, a.into(), b.into()) {
            (Add, Imm(a), Imm(b)) => Imm(a.wrapping_add(b)),
            (Sub, Imm(a), Imm(b)) => Imm(a.wrapping_sub(b)),
            (Mul, Imm(a), Imm(b)) => Imm(a.wrapping_mul(b)),
            (Min, Imm(a), Imm(b)) => Imm(a.min(b)),
            (Max, Imm(a), Imm(b)) => Imm(a.max(b)),
            (Or, Imm(a), Imm(b)) => Imm(a | b),
            (Xor, Imm(a), Imm(b)) => Imm(a ^ b),
            (Shl, Imm(a), Imm(b)) => Imm(a << b),
            (Add | Mul | Min | Max | Or, a @ Imm(_), b) => self.op(op, b, a),
            (Add | Sub | Or | Shl | Shr, a, Imm(0)) | (Mul, a, Imm(1)) => a,
            (Mul, _, Imm(0)) => Imm(0),
            (_, a, b) => {
                let (a, dst) = (self.reg(a), self.fresh());
                self.push(Inst::Scalar { op: integer(op), dst, a, b });
                dst.into()
            }
        }
    }

    pub fn add(&mut self, a: impl Into<Val>, b: impl Into<Val>) -> Val {
        self.op(LaneOp::Add, a, b)
    }

    pub fn sub(&mut self, a: impl Into<Val>, b: impl Into<Val>) -> Val {
        self.op(LaneOp::Sub, a, b)
    }

    pub fn mul(&mut self, a: impl Into<Val>, b: impl Into<Val>) -> Val {
        self.op(LaneOp::Mul, a, b)
    }

    /// `base + count * step`.
    pub fn offset(&mut self, base: impl Into<Val>, count: impl Into<Val>, step: i64) -> Val {
        let distance = self.mul(count, Operand::Imm(step as i32));
        self.add(base, distance)
    }

    /// The quotient of a value from 0 up to `bound`. A divide takes eight cycles, so it multiplies where it can.
    pub fn quotient(&mut self, value: Val, by: usize, bound: usize) -> Val {
        if let Operand::Imm(known) = value {
            return imm(known as i64 / by as i64);
        }
        if bound <= by {
            return imm(0);
        }
        if by.is_power_of_two() {
            return self.op(LaneOp::Shr, value, imm(by.trailing_zeros()));
        }
        let (by, bound) = (by as u64, bound as u64);
        let reciprocal = |shift: u32| (1u64 << shift).div_ceil(by);
        let exact = |&shift: &u32| (reciprocal(shift) * by - (1 << shift)) * bound < 1 << shift;
        match (1..31).find(exact).filter(|&shift| reciprocal(shift) * bound < 1 << 31) {
            Some(shift) => {
                let scaled = self.mul(value, imm(reciprocal(shift)));
                self.op(LaneOp::Shr, scaled, imm(shift))
            }
            None => self.op(LaneOp::Div, value, imm(by)),
        }
    }

    /// Quotient and remainder, as [`quotient`](Self::quotient).
    pub fn divide(&mut self, value: Val, by: usize, bound: usize) -> (Val, Val) {
        let quotient = self.quotient(value, by, bound);
        if by.is_power_of_two() && matches!(quotient, Operand::Reg(_)) {
            return (quotient, if by == 1 { imm(0) } else { self.op(LaneOp::And, value, imm(by - 1)) });
        }
        (quotient, self.offset(value, quotient, -(by as i64)))
    }

    pub fn load(&mut self, lane: Lane, address: impl Into<Val>, offset: i32) -> Var {
        let (dst, (base, offset)) = (self.fresh(), split_address(address.into(), offset));
        self.push(Inst::Load { lane, dst, base, offset });
        dst
    }

    pub fn store(&mut self, lane: Lane, value: impl Into<Val>, address: impl Into<Val>, offset: i32) {
        let (src, (base, offset)) = (self.reg(value), split_address(address.into(), offset));
        self.push(Inst::Store { lane, src, base, offset });
    }

    pub fn label(&mut self) -> Label {
        self.labels.push(usize::MAX);
        Label(self.labels.len() as u32 - 1)
    }

    pub fn place(&mut self, label: Label) {
        self.labels[label.0 as usize] = self.code.len();
    }

    /// A label for the next instruction.
    pub fn here(&mut self) -> Label {
        let label = self.label();
        self.place(label);
        label
    }

    pub fn branch(&mut self, when: Condition, a: impl Into<Val>, b: impl Into<Val>, to: impl Into<Label>) {
        let a = self.reg(a);
        self.push(Inst::Branch { when, a, b: b.into(), target: to.into().0 });
    }

    pub fn jump(&mut self, to: impl Into<Label>) {
        self.push(Inst::Jump { target: to.into().0 });
    }

    /// Runs `body` unless the comparison holds.
    pub fn unless(&mut self, when: Condition, a: impl Into<Val>, b: impl Into<Val>, body: impl FnOnce(&mut Self)) {
        let past = self.label();
        self.branch(when, a, b, past);
        body(self);
        self.place(past);
    }

    /// Runs `body` `count` times, which is at least once. Each cursor starts at its value, and moves by its step.
    pub fn repeat(&mut self, count: Val, cursors: &[(Val, i64)], body: impl FnOnce(&mut Self, &[Val])) {
        let once = count == imm(1);
        let (mut values, mut moving) = (Vec::new(), Vec::new());
        for &(start, step) in cursors {
            let var = (step != 0 && !once).then(|| self.var(start));
            moving.extend(var.map(|var| (var, step)));
            values.push(var.map_or(start, Val::from));
        }
        if once {
            return body(self, &values);
        }
        // A cursor can serve as the counter, and best one whose last value is known.
        let counters = cursors.iter().zip(&values).filter(|((_, step), _)| *step != 0);
        let known = counters.min_by_key(|((start, _), _)| !matches!(start, Operand::Imm(_)));
        let (counter, end) = match known {
            Some((&(start, step), &cursor)) => (cursor, self.offset(start, count, step)),
            None => {
                moving.push((self.var(count), -1));
                (moving[moving.len() - 1].0.into(), imm(0))
            }
        };
        let top = self.here();
        body(self, &values);
        moving.into_iter().for_each(|(var, step)| self.update(var, LaneOp::Add, Operand::Imm(step as i32)));
        self.branch(Condition::Ne, counter, end, top);
    }

    pub fn call(&mut self, routine: Routine, arguments: &[Val]) {
        let mut passed = 0;
        for (at, &value) in arguments.iter().enumerate() {
            // Whatever is alive while the arguments are set must keep out of their registers too.
            passed |= 1 << at;
            self.calls.push((self.code.len(), passed));
            let var = self.pinned(Reg(at as u8));
            self.assign(var, value);
        }
        self.calls.push((self.code.len(), routine.overwrites | passed | 1 << LINK.0));
        let link = self.pinned(LINK);
        self.push(Inst::Call { link, target: Label::from(routine.entry).0 });
    }

    /// Points a descriptor at `length` elements of a stream.
    pub fn open(&mut self, desc: Desc, stream: Stream<Var>, length: impl Into<Val>) -> Place<Var> {
        self.push(Inst::Open { desc, stream });
        let length = length.into();
        if length != imm(1) {
            self.describe(desc, Field::Length(0), length);
        }
        Place::Stream(desc)
    }

    /// Points a descriptor at memory with these lengths and strides, innermost first.
    pub fn open_strided(&mut self, desc: Desc, address: Val, dims: &[(Val, Val)]) -> Place<Var> {
        self.push(Inst::Open { desc, stream: Stream::Memory(address) });
        for (at, &(length, stride)) in dims.iter().filter(|(length, _)| *length != imm(1)).enumerate() {
            self.describe(desc, Field::Length(at as u8), length);
            if stride != imm(1) {
                self.describe(desc, Field::Stride(at as u8), stride);
            }
        }
        Place::Stream(desc)
    }

    /// The same, with its dimensions [merged](Self::merged).
    pub fn open_merged(&mut self, desc: Desc, address: Val, dims: &[(Val, Val)]) -> Place<Var> {
        let merged = self.merged(dims);
        self.open_strided(desc, address, &merged)
    }

    /// Lengths and strides, with each dimension that continues the one before it merged into that.
    pub fn merged(&mut self, dims: &[(Val, Val)]) -> Vec<(Val, Val)> {
        let mut merged: Vec<(Val, Val)> = Vec::new();
        for &(length, stride) in dims.iter().filter(|(length, _)| *length != imm(1)) {
            match merged.last_mut() {
                Some((inner, step)) if matches!((*inner, *step, stride), (Operand::Imm(a), Operand::Imm(b), Operand::Imm(c)) if a.wrapping_mul(b) == c) =>
                {
                    *inner = self.mul(*inner, length);
                }
                _ => merged.push((length, stride)),
            }
        }
        merged
    }

    pub fn describe(&mut self, desc: Desc, field: Field, value: impl Into<Val>) {
        self.push(Inst::Describe { desc, field, value: value.into() });
    }

    pub fn vector(&mut self, op: Operation, dst: Place<Var>, sources: &[Place<Var>]) {
        let sources = std::array::from_fn(|at| sources.get(at).copied());
        self.push(Inst::Vector { op, dst, sources, thread: None });
    }

    pub fn copy(&mut self, lane: Lane, dst: Place<Var>, src: Place<Var>) {
        self.vector(Operation::new(LaneOp::Move, lane), dst, &[src]);
    }

    /// Starts a copy on a microthread or, with none, makes it.
    pub fn copy_on(&mut self, thread: impl Into<Option<u8>>, lane: Lane, dst: Place<Var>, src: Place<Var>) {
        let (op, sources) = (Operation::new(LaneOp::Move, lane), [Some(src), None, None]);
        self.push(Inst::Vector { op, dst, sources, thread: thread.into() });
    }
}

const fn integer(op: LaneOp) -> Operation {
    Operation::new(op, Lane::I32)
}

fn split_address(address: Val, offset: i32) -> (Option<Var>, i32) {
    match address {
        Operand::Reg(base) => (Some(base), offset),
        Operand::Imm(known) => (None, known + offset),
    }
}
