//! A hand-written kernel: one program for all the PEs of a region, in static single assignment.
//!
//! A local is a number or a handle. Handles never pass through loops or branches, so the statement that defines one says
//! all that there is to know of it.

mod function;

use strum::{Display, EnumString};
use waferc_fabric::isa::LaneOp;

pub use self::function::Function;
use crate::{Array, Axis, Element, Location, Tensor};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Spatial {
    pub name: String,
    pub location: Location,
    /// The region's width and height, and where on the wafer it is pinned.
    pub size: [usize; 2],
    pub corner: Option<[u32; 2]>,
    /// Its parameters are the PE's coordinates.
    pub body: Scope,
    /// By [`Local`]: a number's type, and none for a handle.
    pub locals: Vec<Option<Element>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Local(pub usize);

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Scope {
    pub params: Vec<Local>,
    pub statements: Vec<Statement>,
    pub results: Vec<Local>,
}

/// Its operands, results and scopes are those of its op, in the same order.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Statement {
    pub action: Action,
    pub operands: Vec<Local>,
    pub results: Vec<Local>,
    pub scopes: Vec<Scope>,
    pub location: Location,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    Memory(Memory),
    Channel(Named),
    /// The buffer, and then an operand for each [`Index::Operand`].
    View(Vec<[Index; 3]>),
    Load(Vec<[Index; 3]>),
    /// The number comes before the buffer.
    Store(Vec<[Index; 3]>),
    Splat,
    /// The sources, and then the target.
    Map {
        op: LaneOp,
        is_async: bool,
    },
    /// A function, element by element: the sources, and then the target.
    Apply(Function),
    /// The sources, and then the number to start from, which its op has first.
    Fold(LaneOp),
    Send,
    Receive,
    Wait,
    Share,
    Reduce(LaneOp),
    Number(u64),
    Arith(Arith),
    /// A function of numbers.
    Math(Function),
    /// By the number that `arith.cmpi` or `arith.cmpf` has for its predicate.
    Compare(usize),
    For,
    If,
    While,
}

/// A start, a count or a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Index {
    Fixed(i64),
    Operand,
}

impl Index {
    /// The count of a whole dimension.
    pub const WHOLE: Self = Self::Fixed(-1);
}

/// The ops of `arith` that a core has a few instructions for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
#[rustfmt::skip]
pub enum Arith {
    AddI, SubI, MulI, DivSI, DivUI, RemSI, RemUI, MinSI, MinUI, MaxSI, MaxUI, AndI, OrI, XorI, ShLI, ShRSI, ShRUI,
    AddF, SubF, MulF, DivF, NegF, MinimumF, MaximumF,
    ExtSI, ExtUI, TruncI, ExtF, TruncF, SIToFP, UIToFP, FPToSI, FPToUI, Bitcast, Select,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Memory {
    pub name: String,
    /// The whole of it, with a layout unless every PE has it all.
    pub tensor: Tensor,
    pub role: Role,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Input,
    Output,
    /// With the address that it is pinned to.
    Buffer(Option<u32>),
    Table(Array),
}

/// A channel, with what is pinned of it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Named {
    pub name: String,
    pub reach: Reach,
    /// Those that it may take, if not all.
    pub colors: Option<Vec<u8>>,
    /// Its input and its output queue.
    pub queues: [Option<u8>; 2],
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Reach {
    Link(Rule, [i64; 2]),
    /// The root's coordinate on each axis along which words travel.
    Multicast([Option<usize>; 2]),
    Reduction(Axis, usize),
    Nets(Vec<Net>),
}

/// How a link's numbers take a PE's coordinates to its receiver's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Rule {
    /// They are added. A PE whose receiver would lie outside the region has none.
    By,
    /// They are added, modulo the region's size.
    Around,
    Xor,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Net {
    pub source: [u32; 2],
    pub sinks: Vec<[u32; 2]>,
    /// Every router after the source's. Each is fed by the latest before it that is its neighbour.
    pub path: Option<Vec<[u32; 2]>>,
    /// Routers that it passes in this order, before it branches.
    pub waypoints: Vec<[u32; 2]>,
    pub location: Location,
}

impl Scope {
    /// Visits each statement, with the number of loops around it, and then those inside it.
    pub fn walk<'a>(&'a self, loops: usize, visit: &mut impl FnMut(&'a Statement, usize)) {
        for statement in &self.statements {
            visit(statement, loops);
            let loops = loops + usize::from(statement.action != Action::If);
            statement.scopes.iter().for_each(|scope| scope.walk(loops, visit));
        }
    }
}

impl Spatial {
    pub fn memories(&self) -> impl Iterator<Item = (&Statement, &Memory)> {
        self.body
            .statements
            .iter()
            .filter_map(|it| if let Action::Memory(own) = &it.action { Some((it, own)) } else { None })
    }

    pub fn channels(&self) -> impl Iterator<Item = (&Statement, &Named)> {
        self.body
            .statements
            .iter()
            .filter_map(|it| if let Action::Channel(own) = &it.action { Some((it, own)) } else { None })
    }

    /// Its inputs or its outputs, in order.
    pub fn ports(&self, role: Role) -> impl Iterator<Item = &Memory> {
        self.memories().map(|(_, memory)| memory).filter(move |memory| memory.role == role)
    }

    pub fn definitions(&self) -> Definitions<'_> {
        let mut all = vec![None; self.locals.len()];
        self.body.walk(0, &mut |statement, _| statement.results.iter().for_each(|it| all[it.0] = Some(statement)));
        Definitions(all)
    }
}

/// The statement that gives each local. A scope's parameters have none.
pub struct Definitions<'a>(Vec<Option<&'a Statement>>);

impl<'a> Definitions<'a> {
    pub fn of(&self, local: Local) -> Option<&'a Statement> {
        self.0[local.0]
    }

    pub fn action(&self, local: Local) -> Option<&'a Action> {
        self.of(local).map(|statement| &statement.action)
    }

    /// The memory that a handle is, or is a view of.
    pub fn memory(&self, local: Local) -> Option<&'a Memory> {
        let statement = self.of(local)?;
        let whole = if let Action::View(_) = statement.action { statement.operands[0] } else { local };
        if let Action::Memory(memory) = self.action(whole)? { Some(memory) } else { None }
    }

    pub fn channel(&self, local: Local) -> Option<&'a Named> {
        if let Action::Channel(named) = self.action(local)? { Some(named) } else { None }
    }

    /// The value of a constant i32.
    pub fn number(&self, local: Local) -> Option<i64> {
        if let Action::Number(bits) = self.action(local)? { Some((*bits as i32).into()) } else { None }
    }

    /// For each dimension of a `tile`, its start, count and step, where they are constant.
    pub fn ranges(&self, ranges: &[[Index; 3]], operands: &[Local], tile: &[usize]) -> Vec<[Option<i64>; 3]> {
        let mut operands = operands.iter();
        let range = |(range, &size): (&[Index; 3], &usize)| {
            let [start, count, step] = range.map(|index| match index {
                Index::Fixed(number) => Some(number),
                Index::Operand => self.number(*operands.next()?),
            });
            [start, if range[1] == Index::WHOLE { Some(size as i64) } else { count }, step]
        };
        ranges.iter().zip(tile).map(range).collect()
    }

    /// The same for a handle of memory.
    pub fn extent(&self, local: Local) -> Option<Vec<[Option<i64>; 3]>> {
        let (tile, statement) = (self.memory(local)?.tensor.tile(), self.of(local)?);
        Some(match &statement.action {
            Action::View(ranges) => self.ranges(ranges, &statement.operands[1..], &tile),
            _ => tile.iter().map(|&size| [Some(0), Some(size as i64), Some(1)]).collect(),
        })
    }

    /// How many elements a handle of memory has, if that is constant.
    pub fn elements(&self, local: Local) -> Option<i64> {
        self.extent(local)?.iter().try_fold(1_i64, |all, range| Some(all.saturating_mul(range[1]?)))
    }
}
