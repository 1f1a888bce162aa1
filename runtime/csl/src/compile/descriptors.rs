//! Makes and changes DSDs. One is only its fields, so that costs no instruction until it is stored or used.

use std::rc::Rc;

use waferc_fabric::isa::{Flow, Lane};

use super::fields::{choice, exactly, fields, flag, items, required};
use super::places::{Place, Purpose};
use super::types::{Dsd, Id, Type};
use super::value::{Value, Word};
use super::{Compiler, Outcome};
use crate::architecture::Architecture;
use crate::program::{ADVANCES, CONTROL, Function, NO_COLOR, PACKED};
use crate::syntax::{Expr, Name};

const ONE: Word = Word::Known(1);

impl Compiler<'_> {
    /// An integer field. A constant must fit it, and any other value must be no wider.
    fn field(&mut self, name: &str, value: &Value, lane: Lane) -> Outcome<Word> {
        if let Some(number) = value.as_integer() {
            return Ok(Value::fitted(lane, number).map_err(|problem| format!("the {name} of {problem}"))?.words()[0]);
        }
        match value.ty().integer() {
            Some(own) if own == lane => Ok(value.words()[0]),
            Some(own) if own.bytes() <= lane.bytes() => self.compute(Function::Extend(lane), value.words()[0], ONE),
            _ => Err(format!(
                "this {name} must be a `{lane}`, and not `{}`; convert it with `@as({lane}, ...)`",
                value.ty()
            ))?,
        }
    }

    pub fn descriptor(&mut self, name: &str, arguments: &[Value]) -> Outcome {
        if name == "get_dsd" {
            return match exactly(name, arguments)? {
                [Value::Type(Type::Dsd(kind @ (Dsd::Line | Dsd::Grid))), config] => self.memory_dsd(*kind, config),
                [Value::Type(Type::Dsd(kind)), config] => self.fabric_dsd(*kind, config),
                [other, _] => Err(other.is_no("the type of a DSD"))?,
            };
        }
        let Some(Value::Dsd(kind, words)) = arguments.first() else {
            return Err(format!("`@{name}` changes a DSD; give it one first"))?;
        };
        let (mut words, second) = (words.to_vec(), || exactly(name, arguments).map(|[_, second]| second));
        match (name, kind) {
            ("set_dsd_length", Dsd::Line) => words[1] = self.field("length", second()?, Lane::U16)?,
            ("set_dsd_length", Dsd::Input | Dsd::Output) => words[0] = self.field("length", second()?, Lane::U16)?,
            ("set_dsd_stride", Dsd::Line) => words[2] = self.field("stride", second()?, Lane::I8)?,
            ("set_dsd_base_addr", Dsd::Line | Dsd::Grid) => match second()? {
                Value::Scalar(Type::Pointer { is_many, to, .. }, base)
                    if *is_many || matches!(**to, Type::Array(..)) =>
                {
                    words[0] = *base
                }
                other => Err(format!(
                    "a base must be an array or point at one, unlike `{}`; cast it to a `[*]` pointer",
                    other.ty()
                ))?,
            },
            ("increment_dsd_offset", Dsd::Line | Dsd::Grid) => {
                let [_, offset, Value::Type(Type::Number(lane))] = exactly(name, arguments)? else {
                    return Err("the offset needs a unit; give the type of the elements last".into());
                };
                if lane.bytes() == 1 {
                    return Err("a DSD moves by whole 16-bit words; give a type of 16 or 32 bits".into());
                }
                let offset = self.field("offset", offset, Lane::I16)?;
                words[0] = self.offset(words[0], offset, lane.bytes())?;
            }
            _ => Err(format!("`@{name}` does not apply to a `{kind}`; make a new one with `@get_dsd`"))?,
        }
        Ok(Value::Dsd(*kind, words.into()))
    }

    fn memory_dsd(&mut self, kind: Dsd, config: &Value) -> Outcome {
        const NAMES: [&str; 4] = ["base_address", "offset", "extent", "stride"];
        let what = format!("a `{kind}`");
        let [access, given @ ..] = fields(config, &what, ["tensor_access", NAMES[0], NAMES[1], NAMES[2], NAMES[3]])?;
        let accessed = access.map_or(Ok([None; 4]), |access| fields(access, "a tensor access", NAMES))?;
        if let Some(twice) = (0..4).find(|&at| given[at].is_some() && accessed[at].is_some()) {
            return Err(format!("`.{}` is also in the tensor access; remove one", NAMES[twice]))?;
        }
        let [base, offset, extent, stride] = std::array::from_fn(|at| given[at].or(accessed[at]));
        let Value::Scalar(Type::Pointer { to, .. }, base) = required(base, NAMES[0])? else {
            return Err("`.base_address` must be a pointer; take an address with `&`".into());
        };
        let offset = offset.map_or(Ok(Word::Known(0)), |offset| self.field("offset", offset, Lane::I16))?;
        let base = self.offset(*base, offset, to.stored_lane()?.bytes())?;
        let (dimensions, stride_lane) = if kind == Dsd::Line { (1, Lane::I8) } else { (4, Lane::I16) };
        let (extent, strides) = (required(extent, NAMES[2])?, stride.map(items));
        let extents = items(extent);
        if kind == Dsd::Grid && !matches!((extent, stride), (Value::Struct(_), None | Some(Value::Struct(_)))) {
            return Err("the extents and strides of a `mem4d_dsd` are tuples; write them like `.{ 2, 3 }`".into());
        } else if !(1..=dimensions).contains(&extents.len())
            || strides.as_ref().is_some_and(|it| it.len() != extents.len())
        {
            return Err(format!("{what} has 1 to {dimensions} dimensions; give as many strides as extents"))?;
        }
        let mut words = vec![ONE; 1 + 2 * dimensions];
        words[0] = base;
        for (at, extent) in extents.into_iter().rev().enumerate() {
            words[1 + at] = self.field("extent", extent, Lane::U16)?;
        }
        for (at, stride) in strides.into_iter().flatten().enumerate() {
            words[1 + dimensions + at] = self.field("stride", stride, stride_lane)?;
        }
        Ok(Value::Dsd(kind, words.into()))
    }

    fn fabric_dsd(&mut self, kind: Dsd, config: &Value) -> Outcome {
        let (flow, [queue_name, control, advance]) = match kind {
            Dsd::Input => (Flow::Input, ["input_queue", "", ""]),
            _ => (Flow::Output, ["output_queue", "control", "advance_switch"]),
        };
        let names = ["extent", queue_name, "fabric_color", "simd_mode", control, advance];
        let [extent, queue, color, mode, control, advance] = fields(config, &format!("a `{kind}`"), names)?;
        let extent = required(extent, "extent")?;
        if !extent.is_known() {
            return Err(
                "the extent of a fabric DSD must be known at compile time; change it with `@set_dsd_length`".into()
            );
        }
        let is_wse2 = self.architecture == Architecture::Wse2;
        if is_wse2 && flow == Flow::Output {
            required(color, "fabric_color")?;
        }
        let modes = if is_wse2 { ["simd_32", "simd_16"] } else { ["simd_max", "simd_off"] };
        let is_packed =
            mode.map_or(Ok(0), |mode| choice(mode, &format!("a SIMD mode on {}", self.architecture), modes))? == 0;
        let flags = [(is_packed, PACKED), (flag(control)?, CONTROL), (flag(advance)?, ADVANCES)];
        let words = [
            self.field("extent", extent, Lane::U16)?,
            required(queue, queue_name)?.word(&Type::Id(Id::queue(flow)))?,
            color.map_or(Ok(Word::Known(NO_COLOR)), |color| color.word(&Type::Id(Id::Color)))?,
            Word::Known(flags.into_iter().map(|(is_set, bit)| u32::from(is_set) * bit).sum()),
        ];
        Ok(Value::Dsd(kind, Rc::new(words)))
    }

    /// The struct that `|i|{n} -> array[i]` stands for.
    pub fn tensor_access(&mut self, variables: &[Name], extents: &[Expr], array: &Expr, indices: &[Expr]) -> Outcome {
        let array = self.place(array, Purpose::Access)?;
        let base = if let Type::Array(..) = array.ty() { self.pointer_to(array)? } else { self.read(array)? };
        let lengths = match &base {
            Value::Scalar(Type::Pointer { to, .. }, Word::Known(_)) if let Type::Array(lengths, _) = &**to => {
                lengths.clone()
            }
            _ => Err("a tensor access needs an array that is known at compile time; use `.base_address`")?,
        };
        if variables.len() != extents.len() || indices.len() != lengths.len() {
            return Err(
                "this tensor access is incomplete; give an extent for each variable and an index for each dimension"
                    .into(),
            );
        }
        let extents = self
            .evaluate_all(extents)?
            .iter()
            .map(|it| it.known(&Type::U16).map(i128::from))
            .collect::<Result<Vec<_>, _>>()?;
        let mut element = |point: &dyn Fn(usize) -> i128| {
            let locals = self.frame.locals.len();
            let bound =
                variables.iter().enumerate().map(|(at, name)| (name.clone(), Place::Temporary(Value::Int(point(at)))));
            self.frame.locals.extend(bound);
            let indices = self.evaluate_all(indices);
            self.frame.locals.truncate(locals);
            let flatten = |flat, (index, &length): (&Value, &u32)| {
                Ok(flat * i128::from(length) + i128::from(index.known(&Type::I32)? as i32))
            };
            indices?.iter().zip(&*lengths).try_fold(0, flatten) as Outcome<i128>
        };
        let (offset, mut strides, mut reach) = (element(&|_| 0)?, Vec::new(), 0);
        for (at, extent) in extents.iter().enumerate().rev() {
            let pitch = element(&|other| (other == at).into())? - offset;
            strides.push(pitch - reach);
            reach += pitch * (extent - 1).max(0);
        }
        if element(&|at| (extents[at] - 1).max(0))? != offset + reach {
            return Err("this index is not affine; use only sums of the variables' multiples".into());
        }
        let tuple = |numbers: Vec<i128>| Value::Struct(numbers.into_iter().map(|it| (None, Value::Int(it))).collect());
        let all = [
            ("base_address", base),
            ("offset", Value::Int(offset)),
            ("extent", tuple(extents)),
            ("stride", tuple(strides)),
        ];
        Ok(Value::Struct(all.into_iter().map(|(name, value)| (Some(name.into()), value)).collect()))
    }
}
