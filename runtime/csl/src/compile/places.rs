//! Variables, and the expressions that name a part of one.

use std::cell::RefCell;
use std::rc::Rc;

use waferc_fabric::isa::Lane;

use super::types::Type;
use super::value::{Value, Word};
use super::{Compiler, Outcome};
use crate::program::{Function, Inst, Reg};
use crate::syntax::{Expr, Kind, Name, Storage, Variable};

/// What an expression refers to, before it is read or written.
#[derive(Clone)]
pub(super) enum Place {
    Temporary(Value),
    /// It goes into memory only if an address or an index at run time needs that.
    Constant(Name, Value),
    /// A variable of compile-time code, or one element of it.
    Comptime(Rc<RefCell<Value>>, Option<usize>),
    Registers(Type, Rc<[Reg]>),
    Memory {
        ty: Type,
        pointer: Word,
        is_const: bool,
    },
}

impl Place {
    pub fn ty(&self) -> Type {
        match self {
            Self::Temporary(value) | Self::Constant(_, value) => value.ty(),
            Self::Comptime(cell, None) => cell.borrow().ty(),
            Self::Comptime(cell, Some(_)) => cell.borrow().ty().element().clone(),
            Self::Registers(ty, _) | Self::Memory { ty, .. } => ty.clone(),
        }
    }
}

/// What the index of a place is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Access,
    /// It is checked only when the pointer is used.
    Address,
}

impl Compiler<'_> {
    pub fn place(&mut self, expr: &Expr, purpose: Purpose) -> Outcome<Place> {
        self.at(expr.line, |this| match &expr.kind {
            Kind::Name(name) => this.look_up(name),
            Kind::Field(whole, name) => {
                let whole = this.evaluate(whole)?;
                this.member(&whole, name)
            }
            Kind::Index(array, indices) => {
                let (array, indices) = (this.place(array, Purpose::Access)?, this.evaluate_all(indices)?);
                this.element(array, &indices, purpose)
            }
            Kind::Dereference(pointer) => match this.evaluate(pointer)? {
                Value::Scalar(Type::Pointer { is_many: false, is_const, to }, pointer) => {
                    Ok(Place::Memory { ty: (*to).clone(), pointer, is_const })
                }
                other => {
                    Err(format!("`.*` needs a pointer to one item, and not `{}`; index a `[*]` pointer", other.ty()))?
                }
            },
            _ => this.evaluate(expr).map(Place::Temporary),
        })
    }

    fn member(&mut self, whole: &Value, name: &Name) -> Outcome<Place> {
        let found = match whole {
            Value::Module(module) => self.global(*module, name)?,
            Value::Library(path) => Some(Place::Temporary(self.library_member(path, name)?)),
            Value::Struct(fields) => fields
                .iter()
                .find(|field| field.0.as_ref() == Some(name))
                .map(|field| Place::Temporary(field.1.clone())),
            _ => None,
        };
        Ok(found.ok_or_else(|| format!("this `{}` has no member `{name}`; check its spelling", whole.ty()))?)
    }

    pub fn element(&mut self, array: Place, indices: &[Value], purpose: Purpose) -> Outcome<Place> {
        let Type::Array(lengths, element) = array.ty() else {
            return match (self.read(array)?, indices) {
                (Value::Scalar(Type::Pointer { is_many: true, is_const, to }, pointer), [index]) => {
                    let pointer =
                        self.offset(pointer, index_word(index)?, to.stored_lane()?.bytes() * to.elements())?;
                    Ok(Place::Memory { ty: (*to).clone(), pointer, is_const })
                }
                (Value::Struct(fields), [index]) if fields.iter().all(|field| field.0.is_none()) => {
                    Ok(Place::Temporary(fields[within(index.integer()?, fields.len() as u32)? as usize].1.clone()))
                }
                (other, _) => {
                    Err(format!("a `{}` cannot be indexed so; index an array or a `[*]` pointer", other.ty()))?
                }
            };
        };
        if lengths.len() != indices.len() {
            return Err(format!("a `{}` needs {} indices; give one for each dimension", array.ty(), lengths.len()))?;
        }
        let mut flat = Word::Known(0);
        for (index, &length) in indices.iter().zip(&*lengths) {
            let word = match (index.as_integer(), index_word(index)?) {
                (Some(index), _) => Word::Known(within(index, length)?),
                (_, Word::Held(index)) if purpose == Purpose::Access => {
                    self.emit(Inst::Bound { index, length }).map(|_| Word::Held(index))?
                }
                (_, word) => word,
            };
            let lane = Lane::I32;
            flat = match self.compute(Function::Mul(lane), flat, Word::Known(length))? {
                Word::Known(0) => word,
                rows => self.compute(Function::Add(lane), rows, word)?,
            };
        }
        match (array, flat, purpose) {
            (Place::Comptime(cell, None), Word::Known(flat), _) => Ok(Place::Comptime(cell, Some(flat as usize))),
            (
                Place::Constant(_, Value::Array(_, all)) | Place::Temporary(Value::Array(_, all)),
                Word::Known(flat),
                Purpose::Access,
            ) => Ok(Place::Temporary(all[flat as usize].clone())),
            (array, ..) => {
                let array =
                    if let Place::Temporary(value) = array { Place::Constant("an array".into(), value) } else { array };
                let (pointer, is_const) = self.address(array)?;
                let pointer = self.offset(pointer, flat, element.stored_lane()?.bytes())?;
                Ok(Place::Memory { ty: (*element).clone(), pointer, is_const })
            }
        }
    }

    /// The pointer to a place, and whether it is `const`.
    pub fn address(&mut self, place: Place) -> Outcome<(Word, bool)> {
        match place {
            Place::Memory { pointer, is_const, .. } => Ok((pointer, is_const)),
            Place::Constant(_, Value::Stored(_, pointer)) => Ok((pointer, true)),
            Place::Constant(name, value) if value.is_known() => {
                let known = self.stored.iter().find(|it| it.0 == value).map(|it| it.1);
                let pointer = known.map_or_else(|| self.allocate_with(&name, &value, 1, true), Ok)?;
                self.stored.extend(known.is_none().then_some((value, pointer)));
                Ok((Word::Known(pointer), true))
            }
            _ => Err(format!("this `{}` has no address; put it into a `var` of a number or an array", place.ty()))?,
        }
    }

    pub fn read(&mut self, place: Place) -> Outcome {
        match place {
            Place::Temporary(value) | Place::Constant(_, value) => Ok(value),
            Place::Comptime(cell, index) => Ok(match (&*cell.borrow(), index) {
                (Value::Array(_, elements), Some(index)) => elements[index].clone(),
                (whole, _) => whole.clone(),
            }),
            Place::Memory { ty: ty @ Type::Array(..), pointer, .. } => Ok(Value::Stored(ty, pointer)),
            _ if self.frame.is_comptime => Err("a `var` has no value at compile time; make it `const`".into()),
            Place::Registers(ty, registers) => Ok(Value::of_words(&ty, registers.iter().map(|&reg| Word::Held(reg)))),
            Place::Memory { ty, pointer, .. } => {
                let (lane, pointer) = (ty.stored_lane()?, self.register(pointer));
                self.produce(ty, |to| Inst::Load { lane, to, pointer })
            }
        }
    }

    pub fn write(&mut self, place: &Place, value: Value) -> Outcome<()> {
        match (place, value.coerce(&place.ty())?) {
            (Place::Comptime(cell, index), value) => {
                match (&mut *cell.borrow_mut(), index) {
                    (Value::Array(_, elements), Some(index)) => Rc::make_mut(elements)[*index] = value,
                    (whole, _) => *whole = value,
                }
                Ok(())
            }
            (Place::Registers(_, registers), value) => self.copy(registers, value.words()),
            (Place::Memory { ty, pointer, is_const: false }, value) => {
                self.check_format(ty)?;
                let elements = match &value {
                    Value::Array(_, elements) => elements,
                    Value::Stored(..) => {
                        Err("the interpreter does not assign one array to another; use `@mov16` or `@mov32`")?
                    }
                    _ => std::slice::from_ref(&value),
                };
                let lane = ty.stored_lane()?;
                for (index, element) in (0..).zip(elements) {
                    let pointer = self.offset(*pointer, Word::Known(index), lane.bytes())?;
                    let (pointer, from) = (self.register(pointer), self.register(element.words()[0]));
                    self.emit(Inst::Store { lane, pointer, from })?;
                }
                Ok(())
            }
            _ => Err("this is constant, and cannot be assigned to; declare it with `var`".into()),
        }
    }

    /// The value that a declaration starts with, in its type.
    pub fn initial(&mut self, variable: &Variable, given: Option<Value>) -> Outcome {
        let ty = variable.ty.as_ref().map(|ty| self.evaluate_type(ty)).transpose()?;
        let value = match (given, &variable.value, &ty) {
            (Some(value), ..) => value,
            (_, Some(value), _) => self.evaluate_for(value, ty.as_ref())?,
            (.., Some(ty)) if variable.storage == Storage::Var => Value::zero(ty)?,
            _ => Err(format!("the param `{}` has no value; pass it one, or give it a default", variable.name))?,
        };
        Ok(if let Some(ty) = ty { value.coerce(&ty)? } else { value })
    }

    fn alignment(&mut self, variable: &Variable) -> Outcome<usize> {
        let Some(align) = &variable.align else { return Ok(1) };
        let bytes = u16::try_from(self.evaluate(align)?.integer()?).ok().filter(|bytes| bytes.is_power_of_two());
        Ok(bytes.ok_or("an alignment must be a power of two below 65536; give one such as 4")?.into())
    }

    fn needs_memory(&self, name: &Name, ty: &Type) -> bool {
        matches!(ty, Type::Array(..)) || ty.lane().is_some() && self.syntax(self.frame.module).addressed.contains(name)
    }

    /// Makes the place of a global, from its known value.
    pub fn place_global(&mut self, variable: &Variable, value: Value) -> Outcome<Place> {
        let (name, ty, align) = (&variable.name, value.ty(), self.alignment(variable)?);
        if !value.is_known() {
            return Err(value.is_no("a value"))?;
        } else if variable.storage != Storage::Var {
            if variable.align.is_some() {
                let pointer = self.allocate_with(name, &value, align, true)?;
                self.stored.insert(0, (value.clone(), pointer));
            }
            return Ok(Place::Constant(name.clone(), value));
        } else if self.needs_memory(name, &ty) {
            let pointer = Word::Known(self.allocate_with(name, &value, align, false)?);
            return Ok(Place::Memory { ty, pointer, is_const: false });
        }
        let words = self.width(&ty)?;
        self.charge(name, ty.lane().map_or(2 * words, |lane| lane.bytes()))?;
        let known = value.words().iter().map(|&word| if let Word::Known(bits) = word { bits } else { 0 });
        Ok(Place::Registers(ty, known.map(|bits| self.permanent(bits)).collect()))
    }

    pub fn declare(&mut self, variable: &Variable) -> Outcome<()> {
        let (name, value) = (&variable.name, self.initial(variable, None)?);
        let (ty, align) = (value.ty(), self.alignment(variable)?);
        let place = if variable.storage == Storage::Const {
            Place::Constant(name.clone(), self.snapshot(value)?)
        } else if self.frame.is_comptime {
            Place::Comptime(Rc::new(RefCell::new(value)), None)
        } else {
            let place = if self.needs_memory(name, &ty) {
                Place::Memory { pointer: Word::Known(self.allocate(name, &ty, align, false)?), ty, is_const: false }
            } else {
                Place::Registers(ty.clone(), self.temporaries(&ty)?.into())
            };
            if variable.value.is_some() {
                self.write(&place, value)?;
            }
            place
        };
        self.bind(name, place)
    }

    /// Adds a name to the innermost block.
    pub fn bind(&mut self, name: &Name, place: Place) -> Outcome<()> {
        if self.frame.locals.iter().any(|local| local.0 == *name) {
            return Err(format!("`{name}` is declared twice in this function; rename one"))?;
        }
        self.fresh = None;
        self.frame.locals.push((name.clone(), place));
        Ok(())
    }
}

fn within(index: i128, length: u32) -> Result<u32, String> {
    let problem = || format!("index {index} is out of bounds; keep it below {length}, and not negative");
    u32::try_from(index).ok().filter(|&index| index < length).ok_or_else(problem)
}

fn index_word(index: &Value) -> Result<Word, String> {
    match index {
        Value::Scalar(ty, word) if ty.integer().is_some() => Ok(*word),
        Value::Int(_) => index.word(&Type::I32),
        _ => Err(format!("an index must be an integer, and not `{}`; convert it with `@as`", index.ty())),
    }
}
