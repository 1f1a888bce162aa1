//! What each descriptor holds where a vector instruction uses it. A field that is the same on every way there needs no variable.

use std::collections::{BTreeSet, HashMap};

use waferc_fabric::isa::{Desc, Field, Inst, Operand, Queue, Stream};

use super::flow::Flow;

pub const DIMS: u8 = 4;
pub const FIELDS: usize = 2 + 2 * DIMS as usize;

pub fn index(field: Field) -> usize {
    match field {
        Field::Base => 0,
        Field::Step => 1,
        Field::Length(dim) => 2 + usize::from(dim),
        Field::Stride(dim) => 2 + usize::from(DIMS + dim),
    }
}

pub fn fields() -> impl Iterator<Item = Field> {
    [Field::Base, Field::Step].into_iter().chain((0..DIMS).map(Field::Length)).chain((0..DIMS).map(Field::Stride))
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Value {
    /// No stream that has this field is open.
    #[default]
    Absent,
    Known(i32),
    Varies,
}

impl Value {
    fn of(operand: Operand) -> Self {
        if let Operand::Imm(value) = operand { Self::Known(value) } else { Self::Varies }
    }

    fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::Absent, value) | (value, Self::Absent) => value,
            _ if self == other => self,
            _ => Self::Varies,
        }
    }
}

/// Where a stream's elements lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Port {
    Memory,
    Queue { queue: Queue, is_output: bool, packed: bool },
}

impl Port {
    pub fn of(stream: Stream) -> Self {
        match stream {
            Stream::Memory(_) => Self::Memory,
            Stream::Input { queue, packed } => Self::Queue { queue, is_output: false, packed },
            Stream::Output { queue, packed } => Self::Queue { queue, is_output: true, packed },
        }
    }

    pub fn number(self) -> u32 {
        let Self::Queue { queue, is_output, packed } = self else { return 0 };
        1 + 4 * u32::from(queue.0) + 2 * u32::from(is_output) + u32::from(packed)
    }

    fn numbered(number: u32) -> Self {
        let queue =
            |bits: u32| Self::Queue { queue: Queue(bits as u8 / 4), is_output: bits & 2 > 0, packed: bits & 1 > 0 };
        number.checked_sub(1).map_or(Self::Memory, queue)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Descriptor {
    /// A bit for the number of each port that it may be open on.
    ports: u64,
    fields: [Value; FIELDS],
}

impl Descriptor {
    pub fn opened(stream: Stream) -> Self {
        let value = |field| match (stream, field) {
            (Stream::Memory(base), Field::Base) => Value::of(base),
            (Stream::Memory(_), Field::Step) => Value::Known(0),
            (Stream::Memory(_), _) | (_, Field::Length(0)) => Value::Known(1),
            _ => Value::Absent,
        };
        let mut values = fields().map(value);
        Self {
            ports: 1 << Port::of(stream).number(),
            fields: std::array::from_fn(|_| values.next().unwrap_or_default()),
        }
    }

    pub fn get(&self, field: Field) -> Value {
        self.fields[index(field)]
    }

    pub fn ports(&self) -> Vec<Port> {
        (0..u64::BITS).filter(|number| self.ports >> number & 1 == 1).map(Port::numbered).collect()
    }

    /// The dimensions of a stream in memory.
    pub fn rank(&self) -> u8 {
        (1..DIMS).rfind(|&dim| !matches!(self.get(Field::Length(dim)), Value::Absent | Value::Known(1))).unwrap_or(0)
            + 1
    }

    pub fn steps(&self) -> bool {
        !matches!(self.get(Field::Step), Value::Absent | Value::Known(0))
    }

    /// The fields that say which elements it streams.
    pub fn shape(&self) -> impl Iterator<Item = Field> + use<> {
        (0..self.rank()).flat_map(|dim| [Field::Length(dim), Field::Stride(dim)]).chain([Field::Base])
    }

    fn after(mut self, inst: Inst) -> Self {
        match inst {
            Inst::Open { stream, .. } => return Self::opened(stream),
            Inst::Describe { field, value, .. } => self.fields[index(field)] = Value::of(value),
            _ if self.steps() => self.fields[index(Field::Base)] = Value::Varies,
            _ => {}
        }
        self
    }

    fn join(self, other: Self) -> Self {
        Self {
            ports: self.ports | other.ports,
            fields: std::array::from_fn(|at| self.fields[at].join(other.fields[at])),
        }
    }
}

/// By vector instruction and descriptor.
pub struct Streams(HashMap<(usize, Desc), Descriptor>);

impl Streams {
    pub fn of(flow: &Flow) -> Self {
        let mut all = HashMap::new();
        for desc in BTreeSet::from_iter(flow.code.iter().flat_map(|inst| inst.descriptors()).map(|desc| desc.0)) {
            let names = |at: usize| flow.code[at].descriptors().any(|own| own.0 == desc);
            let after = |at: usize, state: Descriptor| if names(at) { state.after(flow.code[at]) } else { state };
            let states = flow.forward(Descriptor::default(), names, after, Descriptor::join).into_iter().enumerate();
            let uses = states.filter(|&(at, _)| names(at) && matches!(flow.code[at], Inst::Vector { .. }));
            all.extend(uses.map(|(at, state)| ((at, Desc(desc)), state.unwrap_or_default())));
        }
        Self(all)
    }

    pub fn get(&self, at: usize, desc: Desc) -> &Descriptor {
        &self.0[&(at, desc)]
    }
}

/// Those of an instruction, each once.
pub fn descriptors(inst: Inst) -> Vec<Desc> {
    BTreeSet::from_iter(inst.descriptors().map(|desc| desc.0)).into_iter().map(Desc).collect()
}
