//! The instruction set of a core: a scalar register machine, plus vector instructions over streams.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, EnumString, FromRepr};

use crate::layout::Axis;

/// The most that any target may have.
pub const MAX_REGISTERS: usize = 16;

/// A 32-bit scalar register. A narrower value lies in its low bits: signed integers sign-extended, others
/// zero-extended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Reg(pub u8);

/// A descriptor register, which describes a stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Desc(pub u8);

/// An input or output queue between a core and its router; the instruction says which.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Queue(pub u8);

/// Whether a queue leads into a core or out of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Flow {
    Input,
    Output,
}

/// The type on which a lane operation works.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, EnumIter, FromRepr)]
#[strum(serialize_all = "lowercase")]
pub enum Lane {
    F32,
    F16,
    BF16,
    I32,
    U32,
    I16,
    U16,
    I8,
    U8,
}

impl Lane {
    #[inline(always)]
    pub fn bytes(self) -> usize {
        match self {
            Self::F32 | Self::I32 | Self::U32 => 4,
            Self::F16 | Self::BF16 | Self::I16 | Self::U16 => 2,
            Self::I8 | Self::U8 => 1,
        }
    }
}

/// A lane operation. None faults: integers wrap, and floats follow IEEE 754, rounding to nearest even.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, EnumIter, FromRepr)]
#[strum(serialize_all = "lowercase")]
pub enum LaneOp {
    Move,
    Add,
    Sub,
    Mul,
    /// `a * b + c`, rounded once. `c` has the result's type, which may be f32 where `a` and `b` are 16-bit floats.
    MulAdd,
    /// Integers truncate; division by zero gives all ones, and the least value divided by -1 gives itself.
    Div,
    Sqrt,
    /// For floats, NaN if either is, and -0 is less than +0.
    Min,
    Max,
    Abs,
    /// Comparisons give a mask: all ones or zero, as wide as the result's type.
    Eq,
    Ne,
    Lt,
    Le,
    And,
    Or,
    Xor,
    /// Shifts read the amount as unsigned; from the lane's width on, every bit is shifted out.
    Shl,
    /// Arithmetic on a signed lane, logical on an unsigned one.
    Shr,
    Popcount,
    Clz,
    Floor,
    Ceil,
    /// To the nearest integer, ties to even.
    Round,
    /// Float to integer truncates and saturates, with NaN as 0; integer to integer extends or wraps.
    Convert,
}

impl LaneOp {
    #[inline]
    pub fn arity(self) -> usize {
        use LaneOp::*;
        match self {
            Move | Sqrt | Abs | Popcount | Clz | Floor | Ceil | Round | Convert => 1,
            MulAdd => 3,
            _ => 2,
        }
    }
}

/// A lane operation with its types. `to` differs from `lane` only for comparisons, `Convert` and `MulAdd`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Operation {
    pub op: LaneOp,
    pub lane: Lane,
    pub to: Lane,
}

impl Operation {
    pub const fn new(op: LaneOp, lane: Lane) -> Self {
        Self { op, lane, to: lane }
    }
}

/// A scalar operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand<R = Reg> {
    Reg(R),
    Imm(i32),
}

/// An operand of a vector instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place<R = Reg> {
    Stream(Desc),
    Reg(R),
}

/// What a descriptor streams.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stream<R = Reg> {
    /// Memory from this byte address, which is aligned to the elements.
    Memory(Operand<R>),
    /// With `packed`, a word carries two 16-bit elements, and an odd last one travels alone. Otherwise one.
    Input {
        queue: Queue,
        packed: bool,
    },
    Output {
        queue: Queue,
        packed: bool,
    },
}

/// A field of a descriptor. Dimension 0 is the innermost of the four.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Field {
    /// The byte address of the first element.
    Base,
    /// Elements along a dimension; 1 until set. A queue has only dimension 0.
    Length(u8),
    /// Elements from one index of a dimension to the next: any sign, or zero; 1 until set.
    Stride(u8),
    /// Bytes added to the base, once, after each instruction that uses the descriptor; 0 until set.
    Step,
}

/// A comparison of 32-bit integers: signed, but for `Below` and `NotBelow`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, EnumIter, FromRepr)]
#[strum(serialize_all = "lowercase")]
pub enum Condition {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    Below,
    NotBelow,
}

impl Condition {
    #[inline(always)]
    pub fn holds(self, a: u32, b: u32) -> bool {
        match self {
            Self::Eq => a == b,
            Self::Ne => a != b,
            Self::Lt => (a as i32) < b as i32,
            Self::Le => a as i32 <= b as i32,
            Self::Gt => a as i32 > b as i32,
            Self::Ge => a as i32 >= b as i32,
            Self::Below => a < b,
            Self::NotBelow => a >= b,
        }
    }
}

/// An instruction. A `target` is an index into the program's list of instructions.
///
/// `R` lets a compiler hold instructions over registers that it has yet to assign.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Inst<R = Reg> {
    /// Loads 32 bits into a register.
    Set {
        dst: R,
        value: i32,
    },
    /// The core's logical coordinate in its region.
    Coordinate {
        dst: R,
        axis: Axis,
    },
    /// `dst = a op b`. An operation of one operand ignores `b`; `MulAdd` adds `dst`.
    Scalar {
        op: Operation,
        dst: R,
        a: R,
        b: Operand<R>,
    },
    Load {
        lane: Lane,
        dst: R,
        base: Option<R>,
        offset: i32,
    },
    Store {
        lane: Lane,
        src: R,
        base: Option<R>,
        offset: i32,
    },
    Branch {
        when: Condition,
        a: R,
        b: Operand<R>,
        target: u32,
    },
    Jump {
        target: u32,
    },
    /// Leaves the place to return to in `link`.
    Call {
        link: R,
        target: u32,
    },
    Return {
        link: R,
    },
    /// Points a descriptor at a new stream, of one element until its fields are set.
    Open {
        desc: Desc,
        stream: Stream<R>,
    },
    Describe {
        desc: Desc,
        field: Field,
        value: Operand<R>,
    },
    /// `dst = op(sources)` for each element in turn, so an element sees what earlier ones wrote.
    ///
    /// The first `arity` sources are set: at most two streams and one register. A register as `dst` accumulates,
    /// and is that one register. All streams have the same number of elements, which may be zero.
    /// With `thread`, which needs a queue among the streams, it runs on that microthread.
    Vector {
        op: Operation,
        dst: Place<R>,
        sources: [Option<Place<R>>; 3],
        thread: Option<u8>,
    },
    /// Blocks until a microthread is idle.
    Wait {
        thread: u8,
    },
    Send {
        queue: Queue,
        src: R,
    },
    Receive {
        dst: R,
        queue: Queue,
    },
    /// Sends a control wavelet, which advances each switching router that it passes, this one included.
    /// A ramp does not deliver it to the core.
    Control {
        queue: Queue,
    },
    /// Advances this router's switch for the queue's colour, once the words sent so far have passed it.
    Advance {
        queue: Queue,
    },
    /// Binds a queue to a colour, once it is drained.
    BindInput {
        queue: Queue,
        color: Operand<R>,
    },
    BindOutput {
        queue: Queue,
        color: Operand<R>,
    },
    /// Replaces this router's route for a drained colour with an entry of the region's `reroutes`.
    Reroute {
        color: Operand<R>,
        route: Operand<R>,
    },
    Halt,
}

impl<R: Copy> Inst<R> {
    /// The instruction that this one may go to, other than the next.
    pub fn target_mut(&mut self) -> Option<&mut u32> {
        match self {
            Self::Branch { target, .. } | Self::Jump { target } | Self::Call { target, .. } => Some(target),
            _ => None,
        }
    }

    /// The same instruction over other registers.
    pub fn map_registers<S>(self, mut rename: impl FnMut(R) -> S) -> Inst<S> {
        let f = &mut rename;
        match self {
            Self::Set { dst, value } => Inst::Set { dst: f(dst), value },
            Self::Coordinate { dst, axis } => Inst::Coordinate { dst: f(dst), axis },
            Self::Scalar { op, dst, a, b } => Inst::Scalar { op, dst: f(dst), a: f(a), b: b.map(f) },
            Self::Load { lane, dst, base, offset } => Inst::Load { lane, dst: f(dst), base: base.map(f), offset },
            Self::Store { lane, src, base, offset } => Inst::Store { lane, src: f(src), base: base.map(f), offset },
            Self::Branch { when, a, b, target } => Inst::Branch { when, a: f(a), b: b.map(f), target },
            Self::Jump { target } => Inst::Jump { target },
            Self::Call { link, target } => Inst::Call { link: f(link), target },
            Self::Return { link } => Inst::Return { link: f(link) },
            Self::Open { desc, stream } => Inst::Open { desc, stream: stream.map(f) },
            Self::Describe { desc, field, value } => Inst::Describe { desc, field, value: value.map(f) },
            Self::Vector { op, dst, sources, thread } => {
                let dst = dst.map(f);
                Inst::Vector { op, dst, sources: sources.map(|source| source.map(|place| place.map(f))), thread }
            }
            Self::Wait { thread } => Inst::Wait { thread },
            Self::Send { queue, src } => Inst::Send { queue, src: f(src) },
            Self::Receive { dst, queue } => Inst::Receive { dst: f(dst), queue },
            Self::Control { queue } => Inst::Control { queue },
            Self::Advance { queue } => Inst::Advance { queue },
            Self::BindInput { queue, color } => Inst::BindInput { queue, color: color.map(f) },
            Self::BindOutput { queue, color } => Inst::BindOutput { queue, color: color.map(f) },
            Self::Reroute { color, route } => Inst::Reroute { color: color.map(f), route: route.map(f) },
            Self::Halt => Inst::Halt,
        }
    }
}

/// A set of registers, and above them of descriptors.
pub type Slots = u64;

impl Inst {
    /// The descriptors that the instruction names.
    pub fn descriptors(self) -> impl Iterator<Item = Desc> {
        let places = match self {
            Self::Open { desc, .. } | Self::Describe { desc, .. } => [Some(Place::Stream(desc)), None, None, None],
            Self::Vector { dst, sources: [a, b, c], .. } => [Some(dst), a, b, c],
            _ => [None; 4],
        };
        places.into_iter().filter_map(|place| if let Place::Stream(desc) = place? { Some(desc) } else { None })
    }

    /// What it may read, and what it may write.
    pub fn slots(self) -> (Slots, Slots) {
        let bit = |Reg(reg)| 1 << reg;
        let mut named = self.descriptors().fold(0, |all, desc| all | 1 << (MAX_REGISTERS + usize::from(desc.0)));
        let descriptors = named;
        self.map_registers(|reg| named |= bit(reg));
        match self {
            Self::Set { .. } | Self::Coordinate { .. } | Self::Receive { .. } | Self::Call { .. } => (0, named),
            Self::Scalar { op, dst, .. } if op.op == LaneOp::MulAdd => (named, bit(dst)),
            Self::Scalar { dst, a, b: Operand::Reg(b), .. } => (bit(a) | bit(b), bit(dst)),
            Self::Scalar { dst, a, .. } => (bit(a), bit(dst)),
            Self::Load { dst, base, .. } => (base.map_or(0, bit), bit(dst)),
            Self::Open { .. } => (named & !descriptors, descriptors),
            Self::Vector { dst: Place::Reg(dst), .. } => (named, descriptors | bit(dst)),
            _ => (named, descriptors),
        }
    }

    /// The queue that the instruction names.
    pub fn queue(self) -> Option<(Flow, Queue)> {
        match self {
            Self::Open { stream: Stream::Input { queue, .. }, .. }
            | Self::Receive { queue, .. }
            | Self::BindInput { queue, .. } => Some((Flow::Input, queue)),
            Self::Open { stream: Stream::Output { queue, .. }, .. }
            | Self::Send { queue, .. }
            | Self::Control { queue }
            | Self::Advance { queue }
            | Self::BindOutput { queue, .. } => Some((Flow::Output, queue)),
            _ => None,
        }
    }
}

impl<R> Operand<R> {
    fn map<S>(self, rename: &mut impl FnMut(R) -> S) -> Operand<S> {
        match self {
            Self::Reg(reg) => Operand::Reg(rename(reg)),
            Self::Imm(value) => Operand::Imm(value),
        }
    }
}

impl<R> Place<R> {
    fn map<S>(self, rename: &mut impl FnMut(R) -> S) -> Place<S> {
        match self {
            Self::Reg(reg) => Place::Reg(rename(reg)),
            Self::Stream(desc) => Place::Stream(desc),
        }
    }
}

impl<R> Stream<R> {
    fn map<S>(self, rename: &mut impl FnMut(R) -> S) -> Stream<S> {
        match self {
            Self::Memory(base) => Stream::Memory(base.map(rename)),
            Self::Input { queue, packed } => Stream::Input { queue, packed },
            Self::Output { queue, packed } => Stream::Output { queue, packed },
        }
    }
}
