//! The syntax tree, which borrows from the text.

use std::collections::BTreeMap;
use std::fmt;

use waferc_ir::{Element, Location};

use crate::emit::Narrow;

#[derive(Debug, Default)]
pub struct Module<'a> {
    pub sources: super::sources::Sources<'a>,
    pub name: Option<String>,
    pub attributes: Attributes<'a>,
    pub functions: BTreeMap<String, Function<'a>>,
    pub meshes: BTreeMap<String, Mesh>,
    /// The hexadecimal data of each `dense_resource`.
    pub resources: BTreeMap<String, &'a str>,
}

#[derive(Debug)]
pub struct Function<'a> {
    pub location: Location,
    pub public: bool,
    /// A declaration has none.
    pub body: Option<Region<'a>>,
    pub results: Vec<Type>,
    /// The attributes of each parameter, and of each result, which say how it is sharded.
    pub annotations: [Vec<Attributes<'a>>; 2],
    /// For each parameter, the number of the result that it is donated to.
    pub donations: Vec<Option<usize>>,
    /// By [`ValueId`].
    pub values: Vec<Type>,
}

/// A value's number within its function.
pub type ValueId = usize;

/// One block, whose last operation returns its results.
#[derive(Debug, Default)]
pub struct Region<'a> {
    pub params: Vec<ValueId>,
    /// What follows the type of each parameter in its label, if it has one.
    pub annotations: Vec<Attribute<'a>>,
    pub operations: Vec<Operation<'a>>,
}

impl Region<'_> {
    pub fn returned(&self) -> Option<&[ValueId]> {
        self.operations.last().filter(|last| last.is_return()).map(|last| &last.operands[..])
    }
}

#[derive(Debug, Default)]
pub struct Operation<'a> {
    /// What its `loc(...)` holds.
    pub source: &'a str,
    /// Holds the operation's name too.
    pub location: Location,
    pub operands: Vec<ValueId>,
    pub results: Vec<ValueId>,
    pub attributes: Attributes<'a>,
    pub regions: Vec<Region<'a>>,
}

impl Operation<'_> {
    pub fn name(&self) -> &str {
        &self.location.op
    }

    pub fn is_return(&self) -> bool {
        matches!(self.name(), "func.return" | "stablehlo.return" | "sdy.return")
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    Tensor(TensorType),
    Tuple(Vec<Type>),
    Token,
    /// A tensor with a size or a rank that is not known, as written.
    Dynamic(String),
    /// The name of any other type, or of an element type that the fabric lacks.
    Foreign(String),
    /// The result of an operation whose syntax is not known.
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TensorType {
    pub element: Element,
    /// `complex<f64>`, whose `element` is the type that it is demoted to.
    pub double_complex: bool,
    /// A type that no machine has, whose `element` is `U8` and holds its bits.
    pub narrow: Option<Narrow>,
    pub shape: Vec<usize>,
}

impl Type {
    /// This type, or those inside it if it is a tuple.
    pub fn leaves(&self) -> Vec<&Self> {
        match self {
            Self::Tuple(parts) => parts.iter().flat_map(Self::leaves).collect(),
            _ => vec![self],
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tensor(TensorType { element, double_complex, narrow, shape }) => {
                let own = narrow.map(|narrow| narrow.name).or(double_complex.then_some("complex128"));
                let element = own.map_or_else(|| element.to_string(), str::to_owned);
                write!(f, "{element}[{}]", shape.iter().map(usize::to_string).collect::<Vec<_>>().join(","))
            }
            Self::Tuple(parts) => write!(f, "({})", parts.iter().map(Self::to_string).collect::<Vec<_>>().join(", ")),
            Self::Token => f.write_str("token"),
            Self::Dynamic(text) | Self::Foreign(text) => f.write_str(text),
            Self::Unknown => f.write_str("an unknown type"),
        }
    }
}

pub type Attributes<'a> = BTreeMap<String, Attribute<'a>>;

#[derive(Clone, Debug)]
pub enum Attribute<'a> {
    /// A flag that is present counts as `true`.
    Bool(bool),
    Integer(i64),
    Float(f64),
    /// A string, or a case of an enumeration.
    Text(String),
    Symbol(String),
    List(Vec<Attribute<'a>>),
    /// A dictionary, or the named fields of a dialect's attribute.
    Fields(Attributes<'a>),
    Dense(Dense<'a>),
    /// The results of a function type.
    Signature(Vec<Type>),
    Mesh(Mesh),
    Sharding(Sharding),
    /// Anything that no lowering reads.
    Opaque,
}

/// A tensor's elements, decoded only when they are needed.
#[derive(Clone, Debug)]
pub struct Dense<'a> {
    /// What stands between the angle brackets.
    pub literal: &'a str,
    /// The literal names a resource.
    pub resource: bool,
    pub ty: Type,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Mesh {
    pub axes: Vec<(String, usize)>,
    /// Empty when the devices are numbered in row-major order.
    pub device_ids: Vec<i64>,
}

impl Attribute<'_> {
    pub fn sharding(&self) -> Option<&Sharding> {
        if let Self::Sharding(sharding) = self { Some(sharding) } else { None }
    }
}

#[derive(Clone, Debug)]
pub enum MeshName {
    Symbol(String),
    Inline(Mesh),
}

#[derive(Clone, Debug)]
pub struct Sharding {
    pub mesh: MeshName,
    /// For each dimension, the axes that divide it, major first.
    pub dims: Vec<Vec<String>>,
    /// The axes along which devices hold partial sums.
    pub unreduced: Vec<String>,
}
