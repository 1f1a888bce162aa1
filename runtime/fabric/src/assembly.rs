//! Instructions as text: `mnemonic operand, operand`. Parsing what is printed gives the same instruction.
//!
//! Operands are registers `r0`, descriptors `d0`, queues `in0` and `out0`, microthreads `t0`, instruction indices `@0`,
//! the axes `x` and `y`, and numbers. The result comes first.

use std::fmt::{self, Display, Formatter};
use std::str::FromStr;

use crate::isa::{Desc, Field, Inst, Lane, Operand, Operation, Place, Queue, Reg, Stream};

/// Text that is no instruction.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SyntaxError(String);

impl Display for Reg {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "r{}", self.0)
    }
}

impl Display for Desc {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "d{}", self.0)
    }
}

impl Display for Operand {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Reg(reg) => reg.fmt(f),
            Self::Imm(value) => value.fmt(f),
        }
    }
}

impl Display for Place {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Stream(desc) => desc.fmt(f),
            Self::Reg(reg) => reg.fmt(f),
        }
    }
}

impl Display for Operation {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}.{}", self.op, self.lane)?;
        if self.to == self.lane { Ok(()) } else { write!(f, ".{}", self.to) }
    }
}

impl Display for Inst {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let based = |base: Option<Reg>| base.map(|base| format!("{base}, ")).unwrap_or_default();
        let open = |packed| if packed { "open.packed" } else { "open" };
        match *self {
            Self::Set { dst, value } => write!(f, "set {dst}, {value}"),
            Self::Coordinate { dst, axis } => write!(f, "coordinate {dst}, {axis}"),
            Self::Scalar { op, dst, a, b: Operand::Imm(0) } if op.op.arity() == 1 => write!(f, "{op} {dst}, {a}"),
            Self::Scalar { op, dst, a, b } => write!(f, "{op} {dst}, {a}, {b}"),
            Self::Load { lane, dst, base, offset } => write!(f, "load.{lane} {dst}, {}{offset}", based(base)),
            Self::Store { lane, src, base, offset } => write!(f, "store.{lane} {src}, {}{offset}", based(base)),
            Self::Branch { when, a, b, target } => write!(f, "branch.{when} {a}, {b}, @{target}"),
            Self::Jump { target } => write!(f, "jump @{target}"),
            Self::Call { link, target } => write!(f, "call {link}, @{target}"),
            Self::Return { link } => write!(f, "return {link}"),
            Self::Open { desc, stream } => match stream {
                Stream::Memory(base) => write!(f, "open {desc}, {base}"),
                Stream::Input { queue, packed } => write!(f, "{} {desc}, in{}", open(packed), queue.0),
                Stream::Output { queue, packed } => write!(f, "{} {desc}, out{}", open(packed), queue.0),
            },
            Self::Describe { desc, field, value } => match field {
                Field::Base => write!(f, "base {desc}, {value}"),
                Field::Length(dim) => write!(f, "length{dim} {desc}, {value}"),
                Field::Stride(dim) => write!(f, "stride{dim} {desc}, {value}"),
                Field::Step => write!(f, "step {desc}, {value}"),
            },
            Self::Vector { op, dst, sources, thread } => {
                write!(f, "v{op} {dst}")?;
                sources.iter().flatten().try_for_each(|source| write!(f, ", {source}"))?;
                thread.map_or(Ok(()), |thread| write!(f, ", t{thread}"))
            }
            Self::Wait { thread } => write!(f, "wait t{thread}"),
            Self::Send { queue, src } => write!(f, "send out{}, {src}", queue.0),
            Self::Receive { dst, queue } => write!(f, "receive {dst}, in{}", queue.0),
            Self::Control { queue } => write!(f, "control out{}", queue.0),
            Self::Advance { queue } => write!(f, "advance out{}", queue.0),
            Self::BindInput { queue, color } => write!(f, "bind in{}, {color}", queue.0),
            Self::BindOutput { queue, color } => write!(f, "bind out{}, {color}", queue.0),
            Self::Reroute { color, route } => write!(f, "reroute {color}, {route}"),
            Self::Halt => write!(f, "halt"),
        }
    }
}

type Parsed<T> = Result<T, SyntaxError>;

/// The operands that are yet to be read.
struct Operands<'a>(std::iter::Peekable<std::vec::IntoIter<&'a str>>);

impl Operands<'_> {
    fn next_is(&mut self, prefix: &str) -> bool {
        self.0.peek().is_some_and(|text| text.starts_with(prefix))
    }

    fn read<T>(&mut self, expected: &str, parse: impl FnOnce(&str) -> Option<T>) -> Parsed<T> {
        let text = self.0.next().ok_or_else(|| SyntaxError(format!("too few operands: expected {expected}")))?;
        parse(text).ok_or_else(|| SyntaxError(format!("expected {expected}, but found `{text}`")))
    }

    fn numbered<T: FromStr>(&mut self, prefix: &str, expected: &str) -> Parsed<T> {
        self.read(&format!("{expected} such as {prefix}0"), |text| text.strip_prefix(prefix)?.parse().ok())
    }

    fn reg(&mut self) -> Parsed<Reg> {
        self.numbered("r", "a register").map(Reg)
    }

    fn desc(&mut self) -> Parsed<Desc> {
        self.numbered("d", "a descriptor").map(Desc)
    }

    fn input(&mut self) -> Parsed<Queue> {
        self.numbered("in", "an input queue").map(Queue)
    }

    fn output(&mut self) -> Parsed<Queue> {
        self.numbered("out", "an output queue").map(Queue)
    }

    fn thread(&mut self) -> Parsed<u8> {
        self.numbered("t", "a microthread")
    }

    fn target(&mut self) -> Parsed<u32> {
        self.numbered("@", "an instruction's index")
    }

    fn number(&mut self) -> Parsed<i32> {
        self.read("a 32-bit integer", |text| match text.strip_prefix("0x") {
            Some(digits) => u32::from_str_radix(digits, 16).ok().map(|bits| bits as i32),
            None => text.parse().ok(),
        })
    }

    fn operand(&mut self) -> Parsed<Operand> {
        if self.next_is("r") { self.reg().map(Operand::Reg) } else { self.number().map(Operand::Imm) }
    }

    fn place(&mut self) -> Parsed<Place> {
        if self.next_is("r") { self.reg().map(Place::Reg) } else { self.desc().map(Place::Stream) }
    }

    fn base(&mut self) -> Parsed<Option<Reg>> {
        self.next_is("r").then(|| self.reg()).transpose()
    }

    fn open(&mut self, packed: bool) -> Parsed<Inst> {
        let desc = self.desc()?;
        let stream = if self.next_is("in") {
            Stream::Input { queue: self.input()?, packed }
        } else if packed || self.next_is("out") {
            Stream::Output { queue: self.output()?, packed }
        } else {
            Stream::Memory(self.operand()?)
        };
        Ok(Inst::Open { desc, stream })
    }

    fn describe(&mut self, field: Field) -> Parsed<Inst> {
        Ok(Inst::Describe { desc: self.desc()?, field, value: self.operand()? })
    }

    fn compute(&mut self, op: Operation, is_vector: bool) -> Parsed<Inst> {
        if !is_vector {
            let (dst, a) = (self.reg()?, self.reg()?);
            let b = if op.op.arity() == 1 && self.0.peek().is_none() { Operand::Imm(0) } else { self.operand()? };
            return Ok(Inst::Scalar { op, dst, a, b });
        }
        let (dst, mut sources) = (self.place()?, [None; 3]);
        for source in &mut sources[..op.op.arity()] {
            *source = Some(self.place()?);
        }
        Ok(Inst::Vector { op, dst, sources, thread: self.next_is("t").then(|| self.thread()).transpose()? })
    }
}

impl FromStr for Inst {
    type Err = SyntaxError;

    fn from_str(text: &str) -> Parsed<Self> {
        let (mnemonic, rest) = text.trim().split_once(char::is_whitespace).unwrap_or((text.trim(), ""));
        let operands: Vec<_> = rest.split_terminator(',').map(str::trim).collect();
        let rest = &mut Operands(operands.into_iter().peekable());
        let unknown = || SyntaxError(format!("there is no instruction `{mnemonic}`"));
        let lane = |name: &str| name.parse::<Lane>().map_err(|_| SyntaxError(format!("there is no type `{name}`")));
        let dim = |name: &str, field: &str| name.strip_prefix(field)?.parse().ok();
        let inst = match mnemonic.split('.').collect::<Vec<_>>()[..] {
            ["set"] => Self::Set { dst: rest.reg()?, value: rest.number()? },
            ["coordinate"] => Self::Coordinate { dst: rest.reg()?, axis: rest.read("x or y", |a| a.parse().ok())? },
            ["load", name] => {
                Self::Load { lane: lane(name)?, dst: rest.reg()?, base: rest.base()?, offset: rest.number()? }
            }
            ["store", name] => {
                Self::Store { lane: lane(name)?, src: rest.reg()?, base: rest.base()?, offset: rest.number()? }
            }
            ["branch", when] => {
                let when = when.parse().map_err(|_| unknown())?;
                Self::Branch { when, a: rest.reg()?, b: rest.operand()?, target: rest.target()? }
            }
            ["jump"] => Self::Jump { target: rest.target()? },
            ["call"] => Self::Call { link: rest.reg()?, target: rest.target()? },
            ["return"] => Self::Return { link: rest.reg()? },
            ["open"] => rest.open(false)?,
            ["open", "packed"] => rest.open(true)?,
            ["base"] => rest.describe(Field::Base)?,
            ["step"] => rest.describe(Field::Step)?,
            ["wait"] => Self::Wait { thread: rest.thread()? },
            ["send"] => Self::Send { queue: rest.output()?, src: rest.reg()? },
            ["receive"] => Self::Receive { dst: rest.reg()?, queue: rest.input()? },
            ["control"] => Self::Control { queue: rest.output()? },
            ["advance"] => Self::Advance { queue: rest.output()? },
            ["bind"] if rest.next_is("in") => Self::BindInput { queue: rest.input()?, color: rest.operand()? },
            ["bind"] => Self::BindOutput { queue: rest.output()?, color: rest.operand()? },
            ["reroute"] => Self::Reroute { color: rest.operand()?, route: rest.operand()? },
            ["halt"] => Self::Halt,
            [name] => {
                let field = dim(name, "length").map(Field::Length).or(dim(name, "stride").map(Field::Stride));
                rest.describe(field.ok_or_else(unknown)?)?
            }
            [name, from @ to] | [name, from, to] => {
                let op = name.strip_prefix('v').unwrap_or(name).parse().map_err(|_| unknown())?;
                rest.compute(Operation { op, lane: lane(from)?, to: lane(to)? }, name.starts_with('v'))?
            }
            _ => return Err(unknown()),
        };
        rest.0.next().map_or(Ok(inst), |extra| Err(SyntaxError(format!("`{mnemonic}` has no use for `{extra}`"))))
    }
}

/// Reads a program: an instruction to a line, or several apart by `;`. `#` begins a comment. `name:` labels the next
/// instruction, and `@name` stands for its index.
pub fn assemble(text: &str) -> Parsed<Vec<Inst>> {
    let (mut labels, mut statements) = (std::collections::BTreeMap::new(), Vec::new());
    for (line, text) in (1..).zip(text.lines()) {
        for mut statement in text.split('#').next().unwrap_or_default().split(';') {
            while let Some((label, rest)) = statement.split_once(':') {
                if labels.insert(label.trim(), statements.len()).is_some() {
                    return Err(SyntaxError(format!("line {line}: the label `{}` is used twice", label.trim())));
                }
                statement = rest;
            }
            statements.extend(Some((line, statement.trim())).filter(|(_, statement)| !statement.is_empty()));
        }
    }
    let parse = |(line, statement): (usize, &str)| {
        let resolved =
            statement.split_once('@').and_then(|(head, label)| Some(format!("{head}@{}", labels.get(label)?)));
        resolved.as_deref().unwrap_or(statement).parse().map_err(|error| SyntaxError(format!("line {line}: {error}")))
    };
    statements.into_iter().map(parse).collect()
}
