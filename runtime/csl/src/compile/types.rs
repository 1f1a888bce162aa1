//! CSL's types.

use std::fmt;
use std::rc::Rc;

use strum::{Display, EnumString};
use waferc_fabric::isa::{Flow, Lane};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub(super) enum Id {
    Color,
    InputQueue,
    OutputQueue,
    #[strum(serialize = "local_task_id")]
    LocalTask,
    #[strum(serialize = "data_task_id")]
    DataTask,
    #[strum(serialize = "ut_id")]
    Microthread,
    DsrDest,
    DsrSrc0,
    DsrSrc1,
    Direction,
}

impl Id {
    pub fn queue(flow: Flow) -> Self {
        if flow == Flow::Input { Self::InputQueue } else { Self::OutputQueue }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Display, EnumString)]
pub(super) enum Dsd {
    #[strum(serialize = "mem1d_dsd")]
    Line,
    #[strum(serialize = "mem4d_dsd")]
    Grid,
    #[strum(serialize = "fabin_dsd")]
    Input,
    #[strum(serialize = "fabout_dsd")]
    Output,
}

/// A type whose values are known at compile time, or have no words.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub(super) enum Abstract {
    Void,
    ComptimeInt,
    ComptimeFloat,
    ComptimeString,
    Type,
    ImportedModule,
    Struct,
    Range,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Type {
    Abstract(Abstract),
    Bool,
    Number(Lane),
    Id(Id),
    Dsd(Dsd),
    Pointer { is_many: bool, is_const: bool, to: Rc<Type> },
    Array(Rc<[u32]>, Rc<Type>),
    Function(Rc<[Type]>, Rc<Type>),
}

impl Type {
    pub const VOID: Self = Self::Abstract(Abstract::Void);
    pub const I16: Self = Self::Number(Lane::I16);
    pub const U16: Self = Self::Number(Lane::U16);
    pub const I32: Self = Self::Number(Lane::I32);

    pub fn named(name: &str) -> Option<Self> {
        let known = name.parse().map(Self::Number).or_else(|_| name.parse().map(Self::Id));
        let known = known.or_else(|_| name.parse().map(Self::Dsd)).or_else(|_| name.parse().map(Self::Abstract));
        known.ok().filter(|it| *it != Self::Abstract(Abstract::Range)).or((name == "bool").then_some(Self::Bool))
    }

    pub fn pointer(to: Self, is_const: bool) -> Self {
        Self::Pointer { is_many: false, is_const, to: Rc::new(to) }
    }

    /// The lane of a scalar that memory can hold.
    pub fn lane(&self) -> Option<Lane> {
        match *self {
            Self::Number(lane) => Some(lane),
            Self::Bool => Some(Lane::U8),
            Self::Id(_) => Some(Lane::U16),
            _ => None,
        }
    }

    pub fn integer(&self) -> Option<Lane> {
        if let Self::Number(lane) = *self { Some(lane).filter(|lane| !lane.is_float()) } else { None }
    }

    /// The registers that a value takes, if registers can hold one.
    pub fn words(&self) -> Option<usize> {
        match self {
            Self::Abstract(Abstract::Void) => Some(0),
            Self::Bool | Self::Number(_) | Self::Id(_) | Self::Pointer { .. } => Some(1),
            Self::Dsd(Dsd::Line) => Some(3),
            Self::Dsd(Dsd::Grid) => Some(9),
            Self::Dsd(_) => Some(4),
            _ => None,
        }
    }

    /// The type of an array's elements, or its own.
    pub fn element(&self) -> &Self {
        if let Self::Array(_, element) = self { element } else { self }
    }

    pub fn elements(&self) -> usize {
        if let Self::Array(lengths, _) = self { lengths.iter().map(|&length| length as usize).product() } else { 1 }
    }

    /// The lane of what memory holds for it.
    pub fn stored_lane(&self) -> Result<Lane, String> {
        let element = self.element();
        element
            .lane()
            .ok_or_else(|| format!("the interpreter keeps no `{element}` in memory; hold each in a plain variable"))
    }

    /// Whether a pointer of this type may stand for one of another.
    pub fn points_as(&self, wanted: &Self) -> bool {
        let (Self::Pointer { is_many, is_const, to }, Self::Pointer { is_many: many, is_const: constant, to: element }) =
            (self, wanted)
        else {
            return false;
        };
        let decays = !is_many && *many && matches!(&**to, Self::Array(_, own) if own == element);
        (*constant || !is_const) && (decays || is_many == many && to == element)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fn list(items: &[impl ToString]) -> String {
            Vec::from_iter(items.iter().map(ToString::to_string)).join(", ")
        }
        match self {
            Self::Abstract(kind) => kind.fmt(f),
            Self::Bool => f.write_str("bool"),
            Self::Number(lane) => lane.fmt(f),
            Self::Id(kind) => kind.fmt(f),
            Self::Dsd(kind) => kind.fmt(f),
            Self::Pointer { is_many, is_const, to } => {
                write!(f, "{}{}{to}", if *is_many { "[*]" } else { "*" }, if *is_const { "const " } else { "" })
            }
            Self::Array(lengths, element) => write!(f, "[{}]{element}", list(lengths)),
            Self::Function(parameters, result) => write!(f, "fn({}) {result}", list(parameters)),
        }
    }
}

pub(super) fn is_signed(lane: Lane) -> bool {
    matches!(lane, Lane::I8 | Lane::I16 | Lane::I32)
}
