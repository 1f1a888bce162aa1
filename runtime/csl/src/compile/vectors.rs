//! The builtins that operate on DSDs, and the forms of their operands.

use waferc_fabric::isa::{Lane, LaneOp, Operation};
use waferc_fabric::target::Form;
use waferc_sim::Kernel;

use super::arithmetic::sign_bit;
use super::fields::{fields, flag};
use super::registers::{check_files, dsr};
use super::types::{Dsd, Id, Type, is_signed};
use super::value::{Value, Word};
use super::{Compiler, Outcome};
use crate::architecture::Architecture;
use crate::program::{Inst, Operand, RESULT, Signal, Vector};

/// A form has a letter for each operand, the destination first: a DSD, a value or a pointer.
const UNARY: &[&str] = &["DD", "DV"];
const MOVE: &[&str] = &["DD", "DV", "PD"];
const TO_INTEGER: &[&str] = &["DD", "DV", "PV"];
const BINARY: &[&str] = &["DDD", "DDV", "DVD"];
const SUBTRACT: &[&str] = &["DDD", "DDV"];
const ACCUMULATE: &[&str] = &["DDD", "DDV", "DVD", "PVD"];
const MULTIPLY_ADD: &[&str] = &["DDDV"];

/// A builtin's lane operation, and its forms.
#[derive(Clone, Copy)]
pub(super) struct Builtin(Operation, &'static [&'static str]);

pub(super) fn named(name: &str, half: Lane) -> Option<Builtin> {
    use Lane::{F32, I16, U16, U32};
    use LaneOp::*;
    let float = if name.ends_with('h') { half } else { F32 };
    let (op, lane, to, forms) = match name {
        "mov16" => (Move, U16, U16, MOVE),
        "mov32" => (Move, U32, U32, MOVE),
        "fmovh" | "fmovs" => (Move, float, float, MOVE),
        "faddh" | "fadds" => (Add, float, float, ACCUMULATE),
        "fsubh" | "fsubs" => (Sub, float, float, ACCUMULATE),
        "fmulh" | "fmuls" => (Mul, float, float, ACCUMULATE),
        "fmaxh" | "fmaxs" => (Max, float, float, ACCUMULATE),
        "fabsh" | "fabss" => (Abs, float, float, UNARY),
        "fnegh" | "fnegs" => (Xor, float, float, UNARY),
        "fmach" | "fmacs" => (MulAdd, float, float, MULTIPLY_ADD),
        "fmachs" => (MulAdd, half, F32, MULTIPLY_ADD),
        "faddhs" => (MulAdd, half, F32, ACCUMULATE),
        "add16" => (Add, U16, U16, BINARY),
        "sub16" => (Sub, U16, U16, SUBTRACT),
        "and16" => (And, U16, U16, BINARY),
        "or16" => (Or, U16, U16, BINARY),
        "xor16" => (Xor, U16, U16, BINARY),
        "sll16" => (Shl, U16, U16, BINARY),
        "slr16" => (Shr, U16, U16, BINARY),
        "sar16" => (Shr, I16, I16, BINARY),
        "popcnt" => (Popcount, U16, U16, UNARY),
        "clz" => (Clz, U16, U16, UNARY),
        "fh2s" => (Convert, half, F32, UNARY),
        "fs2h" => (Convert, F32, half, UNARY),
        "fh2xp16" => (Convert, half, I16, TO_INTEGER),
        "fs2xp16" => (Convert, F32, I16, TO_INTEGER),
        "xp162fh" | "xp162fs" => (Convert, I16, float, UNARY),
        _ => return None,
    };
    Some(Builtin(Operation { op, lane, to }, forms))
}

/// The lane of this width that an operand has: an integer may be of either sign.
fn either_sign(lane: Lane, ty: &Type, is_negative: bool) -> Type {
    let is_signed = ty.integer().map_or(is_negative, is_signed);
    Type::Number(match (lane.bytes(), is_signed) {
        _ if lane.is_float() => lane,
        (2, true) => Lane::I16,
        (2, false) => Lane::U16,
        (_, true) => Lane::I32,
        (_, false) => Lane::U32,
    })
}

fn letter(operand: &Value) -> char {
    match operand {
        Value::Dsd(..) => 'D',
        _ if dsr(operand).is_some() => 'D',
        Value::Scalar(Type::Pointer { .. }, _) => 'P',
        _ => 'V',
    }
}

fn spelled(form: &str) -> String {
    let word = |letter| {
        if letter == 'D' {
            "dsd"
        } else if letter == 'P' {
            "pointer"
        } else {
            "value"
        }
    };
    format!("({})", Vec::from_iter(form.chars().map(word)).join(", "))
}

impl Compiler<'_> {
    fn operand(&mut self, value: &Value, lane: Lane) -> Outcome<Operand> {
        let registers = Vec::from_iter(value.words().iter().map(|&word| self.register(word)));
        Ok(match value {
            Value::Dsd(Dsd::Line, _) => Operand::Line(std::array::from_fn(|at| registers[at])),
            Value::Dsd(Dsd::Grid, _) => Operand::Grid(std::array::from_fn(|at| registers[at])),
            Value::Dsd(..) => Operand::Queue(std::array::from_fn(|at| registers[at])),
            Value::Scalar(Type::Pointer { to, .. }, _) => {
                Operand::Pointer(self.register(value.word(&Type::pointer(either_sign(lane, to, false), false))?))
            }
            _ => {
                let ty = either_sign(lane, &value.ty(), value.as_integer().is_some_and(|it| it < 0));
                Operand::Value(self.register(value.word(&ty)?))
            }
        })
    }

    pub fn vector(&mut self, name: &str, Builtin(mut operation, forms): Builtin, arguments: &[Value]) -> Outcome {
        let (config, given) = match arguments {
            [given @ .., config @ Value::Struct(_)] => (Some(config), given),
            _ => (None, arguments),
        };
        let form = String::from_iter(given.iter().map(letter));
        if !forms.contains(&form.as_str()) {
            let known = Vec::from_iter(forms.iter().map(|form| spelled(form))).join(" or ");
            return Err(format!("`@{name}` has no form {}; use {known}", spelled(&form)))?;
        }
        let count = |kind, operands: &[Value]| operands.iter().filter(|it| it.ty() == Type::Dsd(kind)).count();
        if count(Dsd::Input, &given[..1]) + count(Dsd::Output, &given[1..]) > 0 {
            return Err(
                "a fabric DSD goes against its queue; write to a `fabout_dsd`, and read from a `fabin_dsd`".into()
            );
        } else if count(Dsd::Input, given) > 1 && self.architecture == Architecture::Wse3 {
            return Err(
                "on wse3 an operation reads at most one fabric input; receive the other into memory first".into()
            );
        }
        check_files(given)?;
        let (mut given, Operation { lane, to, .. }) = (given.to_vec(), operation);
        let seed = if form == "PVD" { Some(self.register(given[1].word(&Type::Number(to))?)) } else { None };
        if seed.is_some() {
            given[1] = given[0].clone();
        }
        let constant = |word| Value::Scalar(Type::Number(lane), word);
        match (name, &*form) {
            ("faddhs", "DDV" | "DVD") => {
                let value = &mut given[form.find('V').expect("the form has one")];
                (*value, operation) = (
                    self.convert(&Type::Number(to), constant(value.word(&Type::Number(lane))?))?,
                    Operation::new(LaneOp::Add, to),
                );
            }
            ("faddhs", _) => given.push(constant(Word::Known(lane.round(1.0)))),
            ("fnegh" | "fnegs", "DV") => {
                (given[1], operation.op) =
                    (self.unary("-", constant(given[1].word(&Type::Number(lane))?))?, LaneOp::Move);
            }
            ("fnegh" | "fnegs", _) => given.push(constant(sign_bit(lane))),
            _ => {}
        }
        // CSL gives the addend first, and the lanes take it last.
        if operation.op == LaneOp::MulAdd {
            given[1..].rotate_left(1);
        }
        let register = given[1..].iter().position(|it| letter(it) != 'D');
        let mut vector = Vector {
            operation,
            kernel: Kernel::of(operation),
            timing: self.target.vector_timing(operation, Form { register, accumulates: seed.is_some() }),
            dsrs: Vec::new(),
            operands: [Operand::Unused; 4],
            seed,
            uses_fabric: count(Dsd::Input, &given) + count(Dsd::Output, &given) > 0,
            is_async: false,
            microthread: None,
            then: None,
        };
        for (at, value) in [RESULT, 0, 1, 2].into_iter().zip(&given) {
            vector.operands[at] = if dsr(value).is_some() {
                let registers @ [pointer, extent, stride, _] = self.dsr_registers(value)?;
                if vector.dsrs.iter().all(|it| it.0 != registers) {
                    vector.dsrs.push((registers, vector.lane(at).bytes() as u32));
                }
                Operand::Line([pointer, extent, stride])
            } else {
                self.operand(value, vector.lane(at))?
            };
        }
        config.map_or(Ok(()), |config| self.configure(&mut vector, config))?;
        self.program.vectors.push(vector);
        self.emit(Inst::Vector(self.program.vectors.len() as u32 - 1)).map(|_| Value::Void)
    }

    fn configure(&mut self, vector: &mut Vector, config: &Value) -> Outcome<()> {
        let names =
            ["async", "activate", "unblock", if self.architecture == Architecture::Wse3 { "ut_id" } else { "" }];
        let [is_async, activate, unblock, microthread] =
            fields(config, &format!("an operation on {}", self.architecture), names)?;
        vector.is_async = flag(is_async)?;
        vector.microthread = microthread.map(|id| id.known_id(Id::Microthread)).transpose()?;
        if vector.is_async && !vector.uses_fabric {
            return Err("only an operation with a fabric DSD can be asynchronous; remove `.async`".into());
        } else if vector.is_async && !vector.dsrs.is_empty() {
            return Err("the interpreter has no DSRs in asynchronous operations; use DSDs".into());
        } else if !vector.is_async && activate.or(unblock).or(microthread).is_some() {
            return Err("`.activate`, `.unblock` and `.ut_id` belong to a microthread; add `.async = true`".into());
        }
        let (signal, task) = match (activate, unblock) {
            (Some(_), Some(_)) => return Err("an operation cannot both activate and unblock; remove one".into()),
            (Some(task), _) => (Signal::Activate, task),
            (_, Some(task)) => (Signal::Unblock, task),
            _ => return Ok(()),
        };
        let id = if self.is_task(task) {
            let routine = self.routine(task)?;
            let id = self.program.tasks.iter().position(|bound| bound.is_some_and(|it| it.0 == routine));
            Word::Known(id.ok_or("this task has no id; bind it with `@bind_local_task`")? as u32)
        } else {
            self.task_id(signal, task)?
        };
        vector.then = Some((signal, self.register(id)));
        Ok(())
    }
}
