//! CSL's syntax tree. Statements and types are expressions too.

mod lexer;
mod parser;

use std::rc::Rc;

use rustc_hash::FxHashSet;

pub(crate) use self::parser::parse;

pub(crate) type Name = Rc<str>;
/// A line, and what is wrong there.
pub(crate) type Mistake = (u32, String);

/// How deep expressions, and calls at compile time, may nest.
pub(crate) const MAX_DEPTH: usize = 8192;

#[derive(Default)]
pub(crate) struct File {
    pub variables: Vec<Variable>,
    pub functions: Vec<Function>,
    pub comptime_blocks: Vec<Expr>,
    pub layout_blocks: Vec<Expr>,
    /// The names that follow a `&` anywhere.
    pub addressed: FxHashSet<Name>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Storage {
    Const,
    Var,
    Param,
}

pub(crate) struct Variable {
    pub line: u32,
    pub storage: Storage,
    pub name: Name,
    pub ty: Option<Expr>,
    pub align: Option<Expr>,
    pub value: Option<Expr>,
}

pub(crate) struct Function {
    pub line: u32,
    pub name: Name,
    pub is_task: bool,
    pub is_inline: bool,
    pub parameters: Vec<Parameter>,
    pub result: Expr,
    pub body: Expr,
}

pub(crate) struct Parameter {
    pub name: Name,
    pub is_comptime: bool,
    /// None for `anytype`.
    pub ty: Option<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Or,
    And,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    BitAnd,
    BitOr,
    BitXor,
    Shl,
    Shr,
    Add,
    Sub,
    Mul,
    Div,
    Rem,
}

/// Each operator's spelling and how tightly it binds.
const OPERATORS: [(&str, Operator, u8); 18] = {
    use Operator::*;
    [
        ("or", Or, 1),
        ("and", And, 2),
        ("==", Eq, 3),
        ("!=", Ne, 3),
        ("<", Lt, 3),
        ("<=", Le, 3),
        (">", Gt, 3),
        (">=", Ge, 3),
        ("&", BitAnd, 4),
        ("|", BitOr, 4),
        ("^", BitXor, 4),
        ("<<", Shl, 5),
        (">>", Shr, 5),
        ("+", Add, 6),
        ("-", Sub, 6),
        ("*", Mul, 7),
        ("/", Div, 7),
        ("%", Rem, 7),
    ]
};

impl Operator {
    pub fn spelling(self) -> &'static str {
        OPERATORS[self as usize].0
    }
}

pub(crate) struct Expr {
    pub line: u32,
    pub kind: Kind,
}

pub(crate) struct Loop {
    pub label: Option<Name>,
    pub head: Head,
    pub body: Expr,
}

pub(crate) enum Head {
    While { condition: Expr, step: Option<Expr> },
    For { over: Expr, item: Name, index: Option<Name> },
}

pub(crate) enum Kind {
    Int(i128),
    Float(f64),
    String(Name),
    Name(Name),
    /// `-`, `!` or `~`.
    Unary(&'static str, Box<Expr>),
    Binary(Operator, Box<[Expr; 2]>),
    AddressOf(Box<Expr>),
    Dereference(Box<Expr>),
    Field(Box<Expr>, Name),
    Index(Box<Expr>, Vec<Expr>),
    Call(Box<Expr>, Vec<Expr>),
    Builtin(Name, Vec<Expr>),
    Struct(Vec<(Option<Name>, Expr)>),
    Array(Box<Expr>, Vec<Expr>),
    ArrayType(Vec<Expr>, Box<Expr>),
    PointerType {
        is_many: bool,
        is_const: bool,
        to: Box<Expr>,
    },
    FunctionType(Vec<Expr>, Box<Expr>),
    /// `|i, j|{2, 3} -> array[i, j]`.
    TensorAccess {
        variables: Vec<Name>,
        extents: Vec<Expr>,
        array: Box<Expr>,
        indices: Vec<Expr>,
    },
    If(Box<Expr>, Box<Expr>, Option<Box<Expr>>),
    Loop(Box<Loop>),
    Block(Option<Name>, Vec<Expr>),
    /// The arm without values is `else`.
    Switch(Box<Expr>, Vec<(Vec<Expr>, Expr)>),
    Break(Option<Name>, Option<Box<Expr>>),
    Continue,
    Return(Option<Box<Expr>>),
    Assign(Option<Operator>, Box<[Expr; 2]>),
    Declare(Box<Variable>),
    Comptime(Box<Expr>),
}
