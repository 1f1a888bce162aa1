//! The binary form of instructions, which is what counts against a PE's SRAM.
//!
//! An instruction is one word: a form in the low four bits, then its fields, upwards. A number too large for its field
//! leaves an escape there and follows in a word of its own. A vector instruction of several sources that runs on a
//! microthread has a word in front. Decoding accepts only what encoding produces.

mod read;
mod write;

use strum::FromRepr;

use crate::isa::{Inst, Lane, LaneOp, Operation};

/// An instruction that has no binary form, or a word that is no instruction.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EncodingError {
    #[error("instruction {index}, `{text}`, cannot be encoded: {reason}")]
    Instruction { index: usize, text: String, reason: &'static str },
    #[error("word {index} of the code, {word:#010x}, begins no instruction")]
    Word { index: usize, word: u32 },
}

pub fn encode(program: &[Inst]) -> Result<Vec<u32>, EncodingError> {
    let mut code = Vec::with_capacity(program.len());
    for (index, inst) in program.iter().enumerate() {
        write::instruction(inst, &mut code).map_err(|reason| EncodingError::Instruction {
            index,
            text: inst.to_string(),
            reason,
        })?;
    }
    Ok(code)
}

pub fn decode(code: &[u32]) -> Result<Vec<Inst>, EncodingError> {
    let (mut program, mut again) = (Vec::with_capacity(code.len()), Vec::new());
    let mut index = 0;
    while index < code.len() {
        again.clear();
        let inst = read::instruction(&code[index..])
            .filter(|inst| write::instruction(inst, &mut again).is_ok() && code[index..].starts_with(&again));
        program.push(inst.ok_or(EncodingError::Word { index, word: code[index] })?);
        index += again.len();
    }
    Ok(program)
}

/// No form is zero, so zeroed memory is no program.
#[derive(Clone, Copy, FromRepr)]
#[repr(u32)]
enum Form {
    Vector = 1,
    VectorMulAdd,
    Scalar,
    ScalarImmediate,
    /// On i32, which leaves room for a longer number.
    IndexImmediate,
    Set,
    /// The number is shifted up by a byte, which suits round floats.
    SetHigh,
    Load,
    Store,
    Branch,
    Open,
    Describe,
    Rare,
}

/// The second field of `Form::Rare`.
#[derive(Clone, Copy, FromRepr)]
#[repr(u32)]
enum Rare {
    Coordinate,
    Jump,
    Call,
    Return,
    OnThread,
    Wait,
    Send,
    Receive,
    Control,
    Advance,
    BindInput,
    BindOutput,
    Reroute,
    Halt,
}

const LANES: u32 = Lane::U8 as u32 + 1;
const OPS: u32 = LaneOp::Convert as u32 + 1;
/// The operations whose result may have a type of its own.
const MIXED: [LaneOp; 6] = [LaneOp::Eq, LaneOp::Ne, LaneOp::Lt, LaneOp::Le, LaneOp::Convert, LaneOp::MulAdd];

fn operation_code(Operation { op, lane, to }: Operation) -> u32 {
    match MIXED.iter().position(|&mixed| mixed == op && to != lane) {
        Some(row) => (OPS + row as u32 * LANES + to as u32) * LANES + lane as u32,
        None => op as u32 * LANES + lane as u32,
    }
}

fn operation_of(code: u32) -> Option<Operation> {
    let (row, lane) = (code / LANES, Lane::from_repr((code % LANES) as usize)?);
    Some(match row.checked_sub(OPS) {
        Some(row) => {
            Operation { op: *MIXED.get((row / LANES) as usize)?, lane, to: Lane::from_repr((row % LANES) as usize)? }
        }
        None => Operation::new(LaneOp::from_repr(row as usize)?, lane),
    })
}
