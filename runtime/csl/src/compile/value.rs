//! Values, and the coercions that CSL makes without being asked.

use std::rc::Rc;

use half::{bf16, f16};
use waferc_fabric::isa::Lane;

use super::types::{Abstract, Dsd, Id, Type, is_signed};
use crate::program::Reg;
use crate::syntax::Name;

/// Thirty-two bits, in the lanes' register form.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Word {
    Known(u32),
    Held(Reg),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Value {
    Void,
    Int(i128),
    /// The bits of a `comptime_float`.
    Float(u64),
    Scalar(Type, Word),
    /// Its fields, as in the program's `Operand`.
    Dsd(Dsd, Rc<[Word]>),
    Type(Type),
    String(Name),
    Struct(Rc<[(Option<Name>, Value)]>),
    /// Its elements, in row-major order.
    Array(Type, Rc<Vec<Value>>),
    /// An array that lies in memory, and the pointer to it.
    Stored(Type, Word),
    /// The start, the stop and the step.
    Range(Rc<(Value, Value, i128)>),
    /// A module, and the number of one of its functions.
    Function(usize, usize),
    Module(usize),
    /// A library of the SDK, or a member of one, by its path.
    Library(Name),
    /// What `memcpy` needs to know of a column. A program is the same in all of them, and gets none.
    Memcpy(Option<i128>),
}

impl Value {
    pub fn bool(value: bool) -> Self {
        Self::Scalar(Type::Bool, Word::Known(value.into()))
    }

    pub fn id(kind: Id, number: u8) -> Self {
        Self::Scalar(Type::Id(kind), Word::Known(number.into()))
    }

    /// A number of an integer type, if it fits.
    pub fn fitted(lane: Lane, value: i128) -> Result<Self, String> {
        let bits = 8 * lane.bytes();
        let range = if is_signed(lane) { -1 << (bits - 1)..=(1 << (bits - 1)) - 1 } else { 0..=(1 << bits) - 1 };
        if !range.contains(&value) {
            return Err(format!("{value} does not fit in `{lane}`; keep it from {} to {}", range.start(), range.end()));
        }
        Ok(Self::Scalar(Type::Number(lane), Word::Known(value as u32)))
    }

    /// The nearest number of a float type, unless it is too large.
    pub fn rounded(lane: Lane, value: f64) -> Result<Self, String> {
        let bits = match lane {
            Lane::F16 => f16::from_f64(value).to_bits().into(),
            Lane::BF16 => bf16::from_f64(value).to_bits().into(),
            _ => (value as f32).to_bits(),
        };
        if lane.float(bits).is_infinite() {
            return Err(format!("{value:e} does not fit in `{lane}`; for an infinity use `POSITIVE_INF` of <math>"));
        }
        Ok(Self::Scalar(Type::Number(lane), Word::Known(bits)))
    }

    /// One that registers hold, from its words.
    pub fn of_words(ty: &Type, mut words: impl Iterator<Item = Word>) -> Self {
        match ty {
            Type::Dsd(kind) => Self::Dsd(*kind, words.collect()),
            _ => words.next().map_or(Self::Void, |word| Self::Scalar(ty.clone(), word)),
        }
    }

    pub fn words(&self) -> &[Word] {
        match self {
            Self::Scalar(_, word) => std::slice::from_ref(word),
            Self::Dsd(_, words) => words,
            _ => &[],
        }
    }

    /// A function's is given without its signature.
    pub fn ty(&self) -> Type {
        Type::Abstract(match self {
            Self::Scalar(ty, _) | Self::Array(ty, _) | Self::Stored(ty, _) => return ty.clone(),
            Self::Dsd(kind, _) => return Type::Dsd(*kind),
            Self::Function(..) => return Type::Function(Rc::new([]), Rc::new(Type::VOID)),
            Self::Void => Abstract::Void,
            Self::Int(_) => Abstract::ComptimeInt,
            Self::Float(_) => Abstract::ComptimeFloat,
            Self::Type(_) => Abstract::Type,
            Self::String(_) => Abstract::ComptimeString,
            Self::Struct(_) | Self::Memcpy(_) => Abstract::Struct,
            Self::Range(_) => Abstract::Range,
            Self::Module(_) | Self::Library(_) => Abstract::ImportedModule,
        })
    }

    /// Whether it, or anything within it, is so.
    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Self::Struct(fields) => fields.iter().any(|(_, value)| value.any(test)),
                Self::Array(_, elements) => elements.iter().any(|value| value.any(test)),
                Self::Range(range) => range.0.any(test) || range.1.any(test),
                _ => false,
            }
    }

    pub fn is_known(&self) -> bool {
        !self.any(&|it| matches!(it, Self::Stored(..)) || it.words().iter().any(|word| matches!(word, Word::Held(_))))
    }

    /// An integer of any type, if it is known.
    pub fn as_integer(&self) -> Option<i128> {
        match self {
            Self::Int(value) => Some(*value),
            Self::Scalar(ty, Word::Known(bits)) => {
                Some(if is_signed(ty.integer()?) { (*bits as i32).into() } else { (*bits).into() })
            }
            _ => None,
        }
    }

    pub fn integer(&self) -> Result<i128, String> {
        self.as_integer().ok_or_else(|| self.is_no("an integer"))
    }

    /// The bits of a scalar that must be known.
    pub fn known(&self, ty: &Type) -> Result<u32, String> {
        match self.clone().coerce(ty)? {
            Self::Scalar(_, Word::Known(bits)) => Ok(bits),
            other => Err(other.is_no(&format!("a `{ty}`"))),
        }
    }

    pub fn flag(&self) -> Result<bool, String> {
        Ok(self.known(&Type::Bool)? == 1)
    }

    pub fn known_id(&self, kind: Id) -> Result<u8, String> {
        Ok(self.known(&Type::Id(kind))? as u8)
    }

    /// The word of a scalar, known or not.
    pub fn word(&self, ty: &Type) -> Result<Word, String> {
        Ok(self.clone().coerce(ty)?.words()[0])
    }

    pub fn string(&self) -> Result<Name, String> {
        if let Self::String(text) = self { Ok(text.clone()) } else { Err(self.is_no("a string")) }
    }

    pub fn as_type(&self) -> Result<Type, String> {
        if let Self::Type(ty) = self { Ok(ty.clone()) } else { Err(self.is_no("a type")) }
    }

    /// Says that it is not the constant that is wanted.
    pub fn is_no(&self, wanted: &str) -> String {
        if self.is_known() {
            format!("this must be {wanted}, and not a value of type `{}`", self.ty())
        } else {
            format!("this must be {wanted} that is known at compile time; use a constant, or branch among constants")
        }
    }

    pub fn coerce(self, wanted: &Type) -> Result<Self, String> {
        match (&self, wanted) {
            _ if self.ty() == *wanted => Ok(self),
            (_, Type::Abstract(Abstract::ComptimeInt)) if let Some(value) = self.as_integer() => Ok(Self::Int(value)),
            (_, _) if let (Some(value), Some(lane)) = (self.as_integer(), wanted.integer()) => {
                Self::fitted(lane, value)
            }
            (Self::Float(bits), Type::Number(lane)) if lane.is_float() => Self::rounded(*lane, f64::from_bits(*bits)),
            (Self::Scalar(own, word), _) if own.points_as(wanted) => Ok(Self::Scalar(wanted.clone(), *word)),
            (Self::Function(..), Type::Function(..)) => Ok(self),
            (
                Self::Int(_) | Self::Float(_) | Self::Scalar(Type::Number(_) | Type::Bool, _),
                Type::Number(_) | Type::Bool,
            ) => Err(format!("`{}` does not coerce to `{wanted}`; convert it with `@as({wanted}, ...)`", self.ty())),
            (Self::Scalar(Type::Pointer { .. }, _), Type::Pointer { .. }) => {
                Err(format!("`{}` does not coerce to `{wanted}`; convert it with `@ptrcast({wanted}, ...)`", self.ty()))
            }
            _ => Err(format!("`{}` does not coerce to `{wanted}`; give a value of that type", self.ty())),
        }
    }

    /// What a variable starts with if it is given nothing.
    pub fn zero(ty: &Type) -> Result<Self, String> {
        match (ty, ty.words()) {
            (Type::Array(_, element), _) => {
                Ok(Self::Array(ty.clone(), Rc::new(vec![Self::zero(element)?; ty.elements()])))
            }
            (_, Some(words)) => Ok(Self::of_words(ty, std::iter::repeat_n(Word::Known(0), words))),
            _ => Err(format!("a variable of type `{ty}` has no default; give it a value")),
        }
    }
}
