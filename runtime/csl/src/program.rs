//! The compact form of a PE's program: instructions on numbered registers, with no names and no types.
//!
//! Tasks never preempt each other and functions do not recurse, so every constant, variable and temporary has a
//! register of its own for good. Only arrays, and scalars whose address is taken, lie in memory.

use std::collections::BTreeMap;
use std::ops::Range;

use waferc_fabric::isa::{Flow, Lane, Operation};
use waferc_fabric::routing::{Direction, Directions};
use waferc_fabric::target::{MAX_QUEUES, Timing};
use waferc_sim::{Kernel, Pop};

use crate::error::Site;

pub(crate) type Reg = u32;
/// The registers that hold the PE's x and y.
pub(crate) const COORDINATES: [Reg; 2] = [0, 1];

/// A pointer holds a byte address, below the number of the object that it was taken from. Number 0 is no object.
pub(crate) fn pointer(object: usize, address: u32) -> u32 {
    (object as u32) << 16 | address
}

/// Addresses wrap at 16 bits.
#[inline(always)]
pub(crate) fn offset(pointer: u32, index: u32, scale: u32) -> u32 {
    pointer & !0xffff | pointer.wrapping_add(index.wrapping_mul(scale)) & 0xffff
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Relation {
    Eq,
    Ne,
    Lt,
    Le,
}

impl Relation {
    #[inline(always)]
    pub fn of<T: PartialOrd>(self, a: T, b: T) -> bool {
        match self {
            Self::Eq => a == b,
            Self::Ne => a != b,
            Self::Lt => a < b,
            Self::Le => a <= b,
        }
    }

    #[inline(always)]
    pub fn holds(self, lane: Lane, a: u32, b: u32) -> bool {
        match lane {
            Lane::U32 => self.of(a, b),
            _ if lane.is_float() => self.of(lane.float(a), lane.float(b)),
            _ => self.of(a as i32, b as i32),
        }
    }
}

/// A function of two scalars in the lanes' register form. The commonest need no call.
#[derive(Clone, Copy)]
pub(crate) enum Function {
    Add(Lane),
    Sub(Lane),
    Mul(Lane),
    And,
    Or,
    Xor,
    /// The low bits of the first.
    Extend(Lane),
    /// Gives 0 or 1.
    Compare(Relation, Lane),
    /// Moves a pointer on by so many bytes for each unit of the second.
    Offset(u32),
    Lane(Operation, fn(Operation, u32, u32, u32) -> u32),
}

impl Function {
    pub fn of(operation: Operation) -> Self {
        Self::Lane(operation, Kernel::of(operation).one)
    }

    #[inline(always)]
    pub fn apply(self, a: u32, b: u32) -> u32 {
        match self {
            Self::Add(lane) => lane.extend(a.wrapping_add(b)),
            Self::Sub(lane) => lane.extend(a.wrapping_sub(b)),
            Self::Mul(lane) => lane.extend(a.wrapping_mul(b)),
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::Extend(lane) => lane.extend(a),
            Self::Compare(relation, lane) => relation.holds(lane, a, b).into(),
            Self::Offset(scale) => offset(a, b, scale),
            Self::Lane(operation, one) => one(operation, a, b, 0),
        }
    }
}

/// Targets are indices of instructions; the other numbers index the program's tables.
#[derive(Clone, Copy)]
pub(crate) enum Inst {
    Move {
        to: Reg,
        from: Reg,
    },
    Apply {
        function: Function,
        to: Reg,
        a: Reg,
        b: Reg,
    },
    /// Faults unless an array of this length has the index.
    Bound {
        index: Reg,
        length: u32,
    },
    /// Faults with the message if the register holds 0.
    Assert(Reg, &'static str),
    /// Moves a pointer to its next element. Without a stride, the twelve registers after it hold the extents and the
    /// strides of a `mem4d_dsd`, and then its indices.
    Step {
        pointer: Reg,
        stride: Option<Reg>,
        width: u32,
    },
    /// Receives or sends one element. From `state` on lie the fields of a fabric DSD, and then the present word.
    Exchange {
        flow: Flow,
        lane: Lane,
        state: Reg,
        index: Reg,
        value: Reg,
    },
    Load {
        lane: Lane,
        to: Reg,
        pointer: Reg,
    },
    Store {
        lane: Lane,
        pointer: Reg,
        from: Reg,
    },
    Jump {
        target: u32,
    },
    JumpUnless {
        relation: Relation,
        lane: Lane,
        a: Reg,
        b: Reg,
        target: u32,
    },
    /// Goes on if no case has the value.
    Switch {
        value: Reg,
        cases: u32,
    },
    Call(u32),
    Return {
        link: Reg,
    },
    Vector(u32),
    Request(Request),
}

/// What a task asks of its core's scheduler, its queues or its router.
#[derive(Clone, Copy)]
pub(crate) enum Request {
    Signal(Signal, Reg),
    /// `unblock_cmd_stream`.
    Finish,
    /// Gives a mask of the output queues that are empty.
    Poll(Reg),
    Flush(Flow, Reg),
    ExitFlush(Flow, Reg),
    BindInput {
        queue: Reg,
        color: Reg,
        is_filtered: Reg,
    },
    BindOutput {
        queue: Reg,
        color: Reg,
    },
    /// Gives a colour another plain route. Its switch stays as it is.
    Reroute(Reg, Sides),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Signal {
    Activate,
    Block,
    Unblock,
}

/// What a switch position changes of the one before it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Sides {
    pub rx: Option<Direction>,
    pub tx: Option<Directions>,
}

/// A filter that passes data while its count is at most `maximum`. After `limit` the count returns to 0.
#[derive(Clone, Copy)]
pub(crate) struct Counter {
    pub limit: u32,
    pub maximum: u32,
}

/// What a router does with a colour, in CSL's terms.
#[derive(Clone, Copy, Default)]
pub(crate) struct ColorConfig {
    pub site: Site,
    /// The first always exists.
    pub positions: [Option<Sides>; 4],
    pub is_ring: bool,
    pub pop: Pop,
    pub filter: Option<Counter>,
    /// Whether the colour's input queue has switched the filter off.
    pub is_bypassed: bool,
    /// The position and the filter's count, when it is installed.
    pub position: u8,
    pub count: u32,
}

/// An operand of a vector operation. A DSD is the registers of its fields.
#[derive(Clone, Copy)]
pub(crate) enum Operand {
    Unused,
    Value(Reg),
    /// One scalar in memory, for every element.
    Pointer(Reg),
    /// The pointer, the extent and the stride.
    Line([Reg; 3]),
    /// The pointer, four extents and four strides, the innermost first.
    Grid([Reg; 9]),
    /// The extent, the queue, the colour and the flags.
    Queue([Reg; 4]),
}

/// The colour of a fabric DSD that names none.
pub(crate) const NO_COLOR: u32 = u32::MAX;
/// The flags of a fabric DSD.
pub(crate) const PACKED: u32 = 1;
pub(crate) const CONTROL: u32 = 2;
pub(crate) const ADVANCES: u32 = 4;

/// The place of the result among a vector operation's operands.
pub(crate) const RESULT: usize = 3;

pub(crate) struct Vector {
    pub operation: Operation,
    pub kernel: Kernel,
    pub timing: Timing,
    /// The DSRs among its operands, each with the bytes of an element. The last register says whether it moves on.
    pub dsrs: Vec<([Reg; 4], u32)>,
    /// Three sources, and the result. At most one is a value.
    pub operands: [Operand; 4],
    /// The value that an accumulation was given, which must be what its pointer points at.
    pub seed: Option<Reg>,
    pub uses_fabric: bool,
    pub is_async: bool,
    pub microthread: Option<u8>,
    /// What its end does to a task.
    pub then: Option<(Signal, Reg)>,
}

impl Vector {
    pub fn lane(&self, operand: usize) -> Lane {
        if operand == RESULT { self.operation.to } else { self.operation.source_lane(operand) }
    }
}

/// A function or a task.
#[derive(Default)]
pub(crate) struct Routine {
    pub name: String,
    pub entry: u32,
    /// Holds where to return to while it runs, and otherwise 0.
    pub link: Reg,
    /// Those of its parameters that are numbers.
    pub numbers: Vec<(Reg, Lane)>,
}

#[derive(Default)]
pub(crate) struct Object {
    pub name: String,
    pub bytes: Range<u32>,
    pub is_const: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Symbol {
    Pointer(Reg),
    Function(u32),
}

#[derive(Default)]
pub(crate) struct Program {
    /// Each instruction, with its cycles.
    pub code: Vec<(Inst, u32)>,
    pub sites: Vec<Site>,
    pub vectors: Vec<Vector>,
    /// Values in order, with their targets.
    pub cases: Vec<Vec<(u32, u32)>>,
    pub routines: Vec<Routine>,
    /// What registers and memory start with.
    pub registers: Vec<u32>,
    pub memory: Vec<u8>,
    pub objects: Vec<Object>,
    /// By task id: its routine, and where it was bound.
    pub tasks: [Option<(u32, Site)>; 32],
    /// Masks of task ids: those of data tasks, and those that start activated and blocked.
    pub data_tasks: u32,
    pub activated: u32,
    pub blocked: u32,
    /// By flow and queue: whether it is initialised, and with which colour; and its handler.
    pub queues: [[Option<Option<u8>>; MAX_QUEUES]; 2],
    pub handlers: [[Option<u32>; MAX_QUEUES]; 2],
    /// From `@set_local_color_config`.
    pub colors: BTreeMap<u8, ColorConfig>,
    pub symbols: BTreeMap<String, Symbol>,
}

/// Reads an element of this many bytes.
#[inline(always)]
pub(crate) fn load(memory: &[u8], address: usize, width: usize) -> u32 {
    match width {
        4 => u32::from_le_bytes(memory[address..address + 4].try_into().expect("it has four bytes")),
        2 => u16::from_le_bytes([memory[address], memory[address + 1]]).into(),
        _ => memory[address].into(),
    }
}

#[inline(always)]
pub(crate) fn store(memory: &mut [u8], address: usize, width: usize, value: u32) {
    match width {
        4 => memory[address..address + 4].copy_from_slice(&value.to_le_bytes()),
        2 => memory[address..address + 2].copy_from_slice(&(value as u16).to_le_bytes()),
        _ => memory[address] = value as u8,
    }
}
