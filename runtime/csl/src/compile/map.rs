//! `@map`: a loop that calls a function for each element of some DSDs.

use waferc_fabric::isa::{Flow, Lane};

use super::control::Construct;
use super::places::Place;
use super::types::{Dsd, Type};
use super::value::{Value, Word};
use super::{Compiler, Outcome};
use crate::program::{Function, Inst, Reg, Relation};

/// How the loop reaches an operand.
enum Cursor {
    /// An argument, or the result's scalar.
    Fixed(Place),
    /// A pointer, and its stride.
    Line(Reg, Word),
    /// The first of the registers that `Inst::Step` and `Inst::Exchange` work on.
    Grid(Reg),
    Queue(Reg),
}

impl Compiler<'_> {
    /// Copies some words, and then zeros, to so many consecutive registers.
    fn consecutive(&mut self, words: &[Word], count: usize) -> Outcome<Reg> {
        let registers = Vec::from_iter((0..count).map(|_| self.permanent(0)));
        let words = Vec::from_iter(words.iter().copied().chain(std::iter::repeat(Word::Known(0))).take(count));
        self.copy(&registers, &words).map(|()| registers[0])
    }

    /// An operand's cursor, and the number of its elements if it is a DSD.
    fn cursor(&mut self, operand: Value, ty: &Type, is_result: bool) -> Outcome<(Cursor, Option<Word>)> {
        let Value::Dsd(kind, words) = &operand else {
            let place = match is_result {
                true => Place::Memory {
                    ty: ty.clone(),
                    pointer: operand.word(&Type::pointer(ty.clone(), false))?,
                    is_const: false,
                },
                false => Place::Temporary(operand),
            };
            return Ok((Cursor::Fixed(place), None));
        };
        if !matches!(ty, Type::Number(lane) if lane.bytes() > 1) {
            return Err(format!("a DSD has no elements of `{ty}`; give the function numbers of 16 or 32 bits"))?;
        }
        let (cursor, extents) = match (kind, is_result) {
            (Dsd::Line, _) => (Cursor::Line(self.consecutive(words, 1)?, words[2]), &words[1..2]),
            (Dsd::Grid, _) => (Cursor::Grid(self.consecutive(words, 13)?), &words[1..5]),
            (Dsd::Input, false) | (Dsd::Output, true) => (Cursor::Queue(self.consecutive(words, 5)?), &words[..1]),
            _ => Err("a fabric DSD goes against its queue; write to a `fabout_dsd`, and read from a `fabin_dsd`")?,
        };
        let mut factors = extents[1..].iter().filter(|&&extent| extent != Word::Known(1));
        let elements =
            factors.try_fold(extents[0], |all, &extent| self.compute(Function::Mul(Lane::U32), all, extent))?;
        Ok((cursor, Some(elements)))
    }

    pub fn map(&mut self, arguments: &[Value]) -> Outcome {
        let (callee, operands) = arguments.split_first().ok_or("`@map` needs a function; give it one")?;
        let (parameters, result) = match (callee, self.signature(callee)?) {
            (_, Some((_, signature))) => {
                (Vec::from_iter(signature.parameters.into_iter().map(|it| it.0)), signature.result.0)
            }
            (Value::Library(path), _) if let Some(ty) = self.unary_math(path) => (vec![ty.clone()], ty),
            _ => Err("`@map` needs a function that is not inline and has plain types; give it one such as `sqrt_f32`")?,
        };
        let types = Vec::from_iter(parameters.iter().chain(Some(&result).filter(|&it| *it != Type::VOID)));
        if operands.len() != types.len() {
            return Err(format!("this `@map` is given {} operands; give it {}", operands.len(), types.len()))?;
        }
        let (mut cursors, mut length) = (Vec::new(), None);
        for (at, (operand, ty)) in operands.iter().zip(types).enumerate() {
            let operand = self.snapshot(operand.clone())?;
            let (cursor, own) = self.cursor(operand, ty, at == parameters.len())?;
            if let Some((first, own)) = length.zip(own).filter(|it| it.0 != it.1) {
                let same = self.compute(Function::Compare(Relation::Eq, Lane::U32), first, own)?;
                let same = self.register(same);
                self.emit(Inst::Assert(
                    same,
                    "the DSDs of this `@map` differ in length, so it drops elements; give them one length",
                ))?;
            }
            length = length.or(own);
            cursors.push((cursor, ty));
        }
        let (ty, length) =
            (Type::Number(Lane::U32), length.ok_or("`@map` needs a DSD among its operands; give it one")?);
        let range = (Value::Scalar(ty.clone(), Word::Known(0)), Value::Scalar(ty, length), 1);
        let trip = |this: &mut Self, index: Value| {
            let (index, (inputs, output)) = (this.register(index.words()[0]), cursors.split_at(parameters.len()));
            let inputs =
                inputs.iter().map(|(cursor, ty)| this.next(cursor, ty, index, None)).collect::<Outcome<_>>()?;
            let value = this.call(callee, inputs)?;
            output.first().map_or(Ok(Value::Void), |(cursor, ty)| this.next(cursor, ty, index, Some(value)))
        };
        self.enclose(Construct::Loop, None, None, |this, at| this.count(at, range, trip))
    }

    /// Reads a cursor's element, or writes it, and moves on.
    fn next(&mut self, cursor: &Cursor, ty: &Type, index: Reg, given: Option<Value>) -> Outcome {
        let access = |this: &mut Self, place: Place| match given.clone() {
            Some(value) => this.write(&place, value).map(|()| Value::Void),
            None => this.read(place),
        };
        let (pointer, lane) = match *cursor {
            Cursor::Fixed(ref place) => return access(self, place.clone()),
            Cursor::Line(first, _) | Cursor::Grid(first) | Cursor::Queue(first) => (first, ty.stored_lane()?),
        };
        if let Cursor::Queue(state) = *cursor {
            let Some(given) = given else {
                return self.produce(ty.clone(), |value| Inst::Exchange {
                    flow: Flow::Input,
                    lane,
                    state,
                    index,
                    value,
                });
            };
            let value = self.register(given.words()[0]);
            return self.emit(Inst::Exchange { flow: Flow::Output, lane, state, index, value }).map(|_| Value::Void);
        }
        let value = access(self, Place::Memory { ty: ty.clone(), pointer: Word::Held(pointer), is_const: false })?;
        let stride = if let Cursor::Line(_, stride) = *cursor { Some(self.register(stride)) } else { None };
        self.emit(Inst::Step { pointer, stride, width: lane.bytes() as u32 }).map(|_| value)
    }
}
