//! DSRs: descriptor registers that a program loads itself. Here they hold only one-dimensional DSDs.

use super::fields::{exactly, fields, flag};
use super::types::{Dsd, Id, Type};
use super::value::{Value, Word};
use super::{Compiler, Outcome, Stage};
use crate::program::Reg;

/// The DSRs of each file.
const DSRS: i128 = 32;

/// The file and the number of a DSR.
pub(super) fn dsr(value: &Value) -> Option<(Id, Word)> {
    match *value {
        Value::Scalar(Type::Id(file @ (Id::DsrDest | Id::DsrSrc0 | Id::DsrSrc1)), number) => Some((file, number)),
        _ => None,
    }
}

pub(super) fn get_dsr(arguments: &[Value]) -> Result<Value, String> {
    match exactly("get_dsr", arguments)? {
        [Value::Type(Type::Id(file @ (Id::DsrDest | Id::DsrSrc0 | Id::DsrSrc1))), number] => match number.integer()? {
            number @ 0..DSRS => Ok(Value::id(*file, number as u8)),
            number => Err(format!("there is no DSR {number}; use 0 to {}", DSRS - 1)),
        },
        [other, _] => Err(other.is_no("`dsr_dest`, `dsr_src0` or `dsr_src1`")),
    }
}

/// Checks that each DSR among an operation's operands is of a file that its position can read.
pub(super) fn check_files(operands: &[Value]) -> Result<(), String> {
    let files = Vec::from_iter(operands.iter().map(|operand| dsr(operand).map(|it| it.0)));
    let sources = Vec::from_iter(files[1..].iter().flatten().copied());
    if files[0] == Some(Id::DsrSrc1)
        || !matches!(sources[..], [] | [Id::DsrSrc0 | Id::DsrSrc1] | [Id::DsrSrc0, Id::DsrSrc1])
    {
        return Err(
            "a DSR is of the wrong file for its operand; use `dsr_dest`, `dsr_src0` and `dsr_src1`, in that order"
                .into(),
        );
    }
    Ok(())
}

impl Compiler<'_> {
    /// The registers of a DSR: those of its DSD, and whether it saves its address.
    pub fn dsr_registers(&mut self, value: &Value) -> Outcome<[Reg; 4]> {
        let Some((file, Word::Known(number))) = dsr(value) else { return Err(value.is_no("a DSR"))? };
        let registers =
            self.dsrs.get(&(file, number)).copied().unwrap_or_else(|| [0, 1, 1, 0].map(|it| self.permanent(it)));
        self.dsrs.insert((file, number), registers);
        Ok(registers)
    }

    pub fn set_dsr_base_addr(&mut self, arguments: &[Value]) -> Outcome {
        let [dsr, base] = exactly("set_dsr_base_addr", arguments)?;
        let Value::Scalar(Type::Pointer { .. }, base) = base else { return Err(base.is_no("a pointer"))? };
        let registers = self.dsr_registers(dsr)?;
        self.copy(&registers[..1], &[*base]).map(|()| Value::Void)
    }

    pub fn load_to_dsr(&mut self, arguments: &[Value]) -> Outcome {
        let (dsr, dsd, saves) = match arguments {
            [dsr, dsd] => (dsr, dsd, false),
            _ => {
                let [dsr, dsd, config] = exactly("load_to_dsr", arguments)?;
                (dsr, dsd, flag(fields(config, "`@load_to_dsr`", ["save_address"])?[0])?)
            }
        };
        let Value::Dsd(Dsd::Line, words) = dsd else {
            return Err(
                "the interpreter loads only a `mem1d_dsd` to a DSR; give any other to the operation itself".into()
            );
        };
        let (registers, words) = (self.dsr_registers(dsr)?, [words[0], words[1], words[2], Word::Known(saves.into())]);
        if !(self.frame.is_comptime && self.stage == Stage::Comptime) {
            return self.copy(&registers, &words).map(|()| Value::Void);
        }
        for (reg, word) in registers.into_iter().zip(words) {
            let from = self.register(word);
            self.program.registers[reg as usize] = self.program.registers[from as usize];
        }
        Ok(Value::Void)
    }
}
