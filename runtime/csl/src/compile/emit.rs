//! Gives out registers and memory, and appends instructions.

use waferc_fabric::isa::{Lane, LaneOp, Operation};

use super::types::Type;
use super::value::{Value, Word};
use super::{Compiler, Outcome};
use crate::program::{Function, Inst, Object, Reg, Relation, Request, pointer, store};

impl Compiler<'_> {
    pub fn here(&self) -> u32 {
        self.program.code.len() as u32
    }

    pub fn require_run_time(&self) -> Outcome<()> {
        if self.frame.is_comptime {
            return Err("this cannot be done at compile time; move it into a function that runs on the PE".into());
        }
        Ok(())
    }

    /// Returns the instruction's index.
    pub fn emit(&mut self, inst: Inst) -> Outcome<u32> {
        self.require_run_time()?;
        let (target, [not_taken, taken]) = (self.target, self.target.core.branch_cycles);
        let cycles = match inst {
            Inst::Bound { .. } | Inst::Assert(..) | Inst::Step { .. } => 0,
            Inst::Apply { function: Function::Lane(operation, _), .. } => target.operation_cycles(operation),
            Inst::Apply { function: Function::Mul(lane), .. } => {
                target.operation_cycles(Operation::new(LaneOp::Mul, lane))
            }
            Inst::JumpUnless { .. } => not_taken,
            Inst::Jump { .. } | Inst::Switch { .. } | Inst::Call(_) | Inst::Return { .. } => taken,
            Inst::Vector(number) => self.program.vectors[number as usize].timing.issue,
            Inst::Request(Request::BindInput { .. } | Request::BindOutput { .. }) => target.rebind_cycles,
            Inst::Request(Request::Reroute(..)) => target.reroute_cycles,
            _ => target.scalar_cycles,
        };
        self.program.code.push((inst, cycles));
        self.program.sites.push(self.site);
        self.fresh = None;
        Ok(self.here() - 1)
    }

    pub fn request(&mut self, request: Request) -> Outcome {
        self.emit(Inst::Request(request)).map(|_| Value::Void)
    }

    /// A jump whose target is yet to be given.
    pub fn jump(&mut self) -> Outcome<u32> {
        self.emit(Inst::Jump { target: 0 })
    }

    /// The same, if a condition that is not known is false.
    pub fn jump_unless(&mut self, condition: Reg) -> Outcome<u32> {
        if self.fresh == Some(condition)
            && let Some((last, cycles)) = self.program.code.last_mut()
            && let Inst::Apply { function: Function::Compare(relation, lane), a, b, .. } = *last
        {
            *cycles = self.target.core.branch_cycles[0];
            (*last, self.fresh) = (Inst::JumpUnless { relation, lane, a, b, target: 0 }, None);
            return Ok(self.here() - 1);
        }
        let zero = self.register(Word::Known(0));
        self.emit(Inst::JumpUnless { relation: Relation::Ne, lane: Lane::U32, a: condition, b: zero, target: 0 })
    }

    /// The index of the next instruction, as a target of jumps.
    pub fn label(&mut self) -> u32 {
        self.fresh = None;
        self.here()
    }

    /// Has a jump lead to the next instruction.
    pub fn land(&mut self, jump: u32) {
        let here = self.label();
        if let Inst::Jump { target } | Inst::JumpUnless { target, .. } = &mut self.program.code[jump as usize].0 {
            *target = here;
        }
    }

    /// A register that nothing else will use.
    pub fn permanent(&mut self, value: u32) -> Reg {
        self.program.registers.push(value);
        self.program.registers.len() as Reg - 1
    }

    /// A register of the routine, until the statement or the block ends.
    pub fn temporary(&mut self) -> Reg {
        if self.in_use == self.pool.len() {
            let reg = self.permanent(0);
            self.pool.push(reg);
        }
        self.in_use += 1;
        self.pool[self.in_use - 1]
    }

    pub fn register(&mut self, word: Word) -> Reg {
        match word {
            Word::Held(reg) => reg,
            Word::Known(bits) if let Some(&reg) = self.constants.get(&bits) => reg,
            Word::Known(bits) => {
                let reg = self.permanent(bits);
                self.constants.insert(bits, reg);
                reg
            }
        }
    }

    /// Refuses the 16-bit float format that does not exist at run time.
    pub fn check_format(&self, ty: &Type) -> Outcome<()> {
        match *ty.element() {
            Type::Number(lane @ (Lane::F16 | Lane::BF16)) if lane != self.fp16 => Err(format!(
                "`{lane}` cannot exist at run time, as the program's 16-bit float format is {}; use `@fp16()`, or \
                 compile with --fp16-format={lane}",
                self.fp16
            ))?,
            _ => Ok(()),
        }
    }

    /// The number of registers that hold a value of a type at run time.
    pub fn width(&self, ty: &Type) -> Outcome<usize> {
        self.check_format(ty)?;
        let problem =
            || format!("a `{ty}` cannot be chosen or changed at run time; give it a run-time type, as with `@as`");
        Ok(ty.words().ok_or_else(problem)?)
    }

    pub fn temporaries(&mut self, ty: &Type) -> Outcome<Vec<Reg>> {
        Ok((0..self.width(ty)?).map(|_| self.temporary()).collect())
    }

    /// Emits an instruction that gives a scalar.
    pub fn produce(&mut self, ty: Type, inst: impl FnOnce(Reg) -> Inst) -> Outcome {
        self.check_format(&ty)?;
        let to = self.temporary();
        self.emit(inst(to))?;
        self.fresh = Some(to);
        Ok(Value::Scalar(ty, Word::Held(to)))
    }

    /// Folds a function, or emits it.
    pub fn apply(&mut self, ty: Type, function: Function, a: Word, b: Word) -> Outcome {
        if let (Word::Known(a), Word::Known(b)) = (a, b) {
            return Ok(Value::Scalar(ty, Word::Known(function.apply(a, b))));
        }
        let (a, b) = (self.register(a), self.register(b));
        self.produce(ty, |to| Inst::Apply { function, to, a, b })
    }

    /// The same, where the type does not matter.
    pub fn compute(&mut self, function: Function, a: Word, b: Word) -> Outcome<Word> {
        Ok(self.apply(Type::I32, function, a, b)?.words()[0])
    }

    pub fn offset(&mut self, pointer: Word, index: Word, scale: usize) -> Outcome<Word> {
        if index == Word::Known(0) { Ok(pointer) } else { self.compute(Function::Offset(scale as u32), pointer, index) }
    }

    pub fn copy(&mut self, registers: &[Reg], words: &[Word]) -> Outcome<()> {
        for (&to, &word) in registers.iter().zip(words) {
            let from = self.register(word);
            if self.fresh == Some(from)
                && let Some((Inst::Apply { to: last, .. } | Inst::Load { to: last, .. }, _)) =
                    self.program.code.last_mut()
            {
                (*last, self.fresh) = (to, None);
            } else if from != to {
                self.emit(Inst::Move { to, from })?;
            }
        }
        Ok(())
    }

    /// A value that no later assignment changes.
    pub fn snapshot(&mut self, value: Value) -> Outcome {
        match value {
            _ if value.is_known() => Ok(value),
            Value::Struct(fields) => {
                let fields = fields.iter().map(|(name, value)| Ok((name.clone(), self.snapshot(value.clone())?)));
                Ok(Value::Struct(fields.collect::<Outcome<_>>()?))
            }
            Value::Scalar(..) | Value::Dsd(..) => {
                let mut words = value.words().to_vec();
                for word in words.iter_mut().filter(|word| matches!(word, Word::Held(_))) {
                    let to = self.temporary();
                    self.copy(&[to], &[std::mem::replace(word, Word::Held(to))])?;
                }
                Ok(Value::of_words(&value.ty(), words.into_iter()))
            }
            _ => Err(format!(
                "the interpreter does not copy a `{}` at run time; use it in place, or by a pointer",
                value.ty()
            ))?,
        }
    }

    /// Counts a variable against the PE's SRAM.
    pub fn charge(&mut self, name: &str, bytes: usize) -> Outcome<()> {
        self.data_bytes += bytes.next_multiple_of(2) as u64;
        if self.data_bytes > self.target.sram_bytes.into() {
            return Err(format!(
                "with `{name}` the variables take {} bytes, but the SDK leaves {} of SRAM for data and code; spread \
                 the data over more PEs",
                self.data_bytes, self.target.sram_bytes
            ))?;
        }
        Ok(())
    }

    /// Places a variable in memory, and returns the pointer to it.
    pub fn allocate(&mut self, name: &str, ty: &Type, align: usize, is_const: bool) -> Outcome<u32> {
        self.check_format(ty)?;
        let width = ty.stored_lane()?.bytes();
        let (bytes, align, used) = (width * ty.elements(), align.max(width).max(2), self.program.memory.len());
        self.charge(name, bytes)?;
        // What is promised only two bytes of alignment gets no more, so that a wider access always shows.
        let start = if align == 2 { (used + 2).next_multiple_of(4) - 2 } else { used.next_multiple_of(align) };
        if start + bytes > usize::from(u16::MAX) || self.program.objects.len() > usize::from(u16::MAX) {
            return Err(format!(
                "with their alignment, the variables up to `{name}` do not fit in SRAM; align them less"
            ))?;
        }
        self.program.memory.resize(start + bytes, 0);
        self.program.objects.push(Object { name: name.into(), bytes: start as u32..(start + bytes) as u32, is_const });
        Ok(pointer(self.program.objects.len() - 1, start as u32))
    }

    /// The same, for one that starts with a known value.
    pub fn allocate_with(&mut self, name: &str, value: &Value, align: usize, is_const: bool) -> Outcome<u32> {
        let ty = value.ty();
        let (pointer, width) = (self.allocate(name, &ty, align, is_const)?, ty.stored_lane()?.bytes());
        let elements = if let Value::Array(_, elements) = value { elements } else { std::slice::from_ref(value) };
        for (address, element) in (pointer as u16 as usize..).step_by(width).zip(elements) {
            store(&mut self.program.memory, address, width, element.known(ty.element())?);
        }
        Ok(pointer)
    }
}
