//! Which variables are read later. A register is one, and so is each field of a descriptor that [varies](Value::Varies).

use std::ops::Range;

use waferc_fabric::isa::{Desc, Field, Inst, MAX_REGISTERS, Operand, Reg, Stream};
use waferc_fabric::target::MAX_DESCRIPTORS;

use super::flow::Flow;
use super::held::{self, Held, Motion};
use super::parts::Parts;
use super::streams::{self, FIELDS, Streams, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variable {
    Register(Reg),
    Field(Desc, Field),
    /// The number of the port that a descriptor is open on.
    Port(Desc),
}

impl Variable {
    fn bit(self) -> usize {
        let (Desc(desc), part) = match self {
            Self::Register(Reg(reg)) => return reg.into(),
            Self::Field(desc, field) => (desc, streams::index(field)),
            Self::Port(desc) => (desc, FIELDS),
        };
        MAX_REGISTERS + usize::from(desc) * (FIELDS + 1) + part
    }

    pub fn of(desc: Desc) -> impl Iterator<Item = Self> {
        streams::fields().map(move |field| Self::Field(desc, field)).chain([Self::Port(desc)])
    }

    pub fn all() -> impl Iterator<Item = Self> {
        let registers = (0..MAX_REGISTERS as u8).map(|reg| Self::Register(Reg(reg)));
        registers.chain((0..MAX_DESCRIPTORS as u8).map(Desc).flat_map(Self::of))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Set([u64; (MAX_REGISTERS + MAX_DESCRIPTORS * (FIELDS + 1)).div_ceil(64)]);

impl Set {
    pub fn has(&self, variable: Variable) -> bool {
        self.0[variable.bit() / 64] >> (variable.bit() % 64) & 1 == 1
    }

    fn zip(self, other: Self, op: impl Fn(u64, u64) -> u64) -> Self {
        Self(std::array::from_fn(|at| op(self.0[at], other.0[at])))
    }

    fn within(self, other: Self) -> Self {
        self.zip(other, |a, b| a & b)
    }

    fn without(self, other: Self) -> Self {
        self.zip(other, |a, b| a & !b)
    }
}

impl std::ops::BitOr for Set {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.zip(other, |a, b| a | b)
    }
}

impl FromIterator<Variable> for Set {
    fn from_iter<I: IntoIterator<Item = Variable>>(variables: I) -> Self {
        let mut set = Self::default();
        variables.into_iter().for_each(|variable| set.0[variable.bit() / 64] |= 1 << (variable.bit() % 64));
        set
    }
}

/// By instruction.
pub struct Liveness {
    pub before: Vec<Set>,
    pub after: Vec<Set>,
}

fn registers(slots: u64) -> Set {
    (0..MAX_REGISTERS as u8).filter(|reg| slots >> reg & 1 == 1).map(|reg| Variable::Register(Reg(reg))).collect()
}

fn written(flow: &Flow, streams: &Streams, at: usize) -> Set {
    match flow.code[at] {
        Inst::Open { desc, .. } => Variable::of(desc).collect(),
        Inst::Describe { desc, field, .. } => Set::from_iter([Variable::Field(desc, field)]),
        inst @ Inst::Vector { .. } => {
            let stepping = inst.descriptors().filter(|&desc| streams.get(at, desc).steps());
            registers(inst.slots().1) | stepping.map(|desc| Variable::Field(desc, Field::Base)).collect()
        }
        inst => registers(inst.slots().1),
    }
}

/// Those of some fields that vary at a vector instruction.
fn varying(streams: &Streams, at: usize, desc: Desc, fields: impl IntoIterator<Item = Field>) -> Set {
    let varies = |&field: &Field| streams.get(at, desc).get(field) == Value::Varies;
    fields.into_iter().filter(varies).map(|field| Variable::Field(desc, field)).collect()
}

/// What it takes to describe a vector instruction's streams.
fn described(flow: &Flow, streams: &Streams, at: usize) -> Set {
    flow.code[at].descriptors().fold(Set::default(), |all, desc| {
        let port = (streams.get(at, desc).ports().len() > 1).then_some(Variable::Port(desc));
        all | varying(streams, at, desc, streams.get(at, desc).shape()) | port.into_iter().collect()
    })
}

/// What an instruction that is no call or return reads, if these are read `after` it. Nothing reads for a result that is not.
fn read(flow: &Flow, streams: &Streams, held: &Held, at: usize, after: Set) -> Set {
    let (inst, is_wanted) = (flow.code[at], after.within(written(flow, streams, at)) != Set::default());
    match inst {
        Inst::Set { .. } | Inst::Scalar { .. } | Inst::Load { .. } | Inst::Describe { .. } if !is_wanted => {
            Set::default()
        }
        Inst::Open { desc, stream: Stream::Memory(Operand::Reg(_)) }
            if !after.has(Variable::Field(desc, Field::Base)) =>
        {
            Set::default()
        }
        Inst::Vector { .. } => {
            let is_loaded = held.registers.contains_key(&at) && !held.loads.contains_key(&at);
            let own = registers(inst.slots().0) | if is_loaded { Set::default() } else { described(flow, streams, at) };
            inst.descriptors().fold(own, |all, desc| {
                let steps = streams.get(at, desc).steps() && after.has(Variable::Field(desc, Field::Base));
                let is_set = is_loaded && held::motion(streams, at, desc, inst) == Motion::Jumps;
                let fields = [(Field::Base, steps || is_set), (Field::Step, steps), (Field::Length(0), true)];
                let fields = fields.into_iter().filter(|field| field.1).map(|field| field.0);
                all | varying(streams, at, desc, fields)
            })
        }
        _ => registers(inst.slots().0),
    }
}

impl Liveness {
    /// The values in a part that another function writes or reads, before and after each of its instructions.
    pub fn shared(&self, flow: &Flow, streams: &Streams, part: Range<usize>) -> Vec<[Set; 2]> {
        let leaves = |at: usize| {
            flow.next(at).filter(|next| !part.contains(next)).fold(Set::default(), |all, next| all | self.before[next])
        };
        let seed = |at: usize| match flow.code[at] {
            Inst::Call { .. } | Inst::Return { .. } => [self.before[at], self.after[at] | written(flow, streams, at)],
            _ => [if at == part.start { self.before[at] } else { Set::default() }, leaves(at)],
        };
        let (mut shared, mut earlier) = (Vec::from_iter(part.clone().map(seed)), Vec::new());
        while shared != std::mem::replace(&mut earlier, shared.clone()) {
            for at in part.clone().chain(part.clone().rev()) {
                let (own, mut kept) = (at - part.start, self.before[at].within(self.after[at]));
                if !matches!(flow.code[at], Inst::Vector { .. }) {
                    kept = kept.without(written(flow, streams, at));
                }
                let through = (shared[own][0] | shared[own][1]).within(kept);
                shared[own] = shared[own].map(|set| set | through);
                for next in flow.next(at).filter(|next| part.contains(next)) {
                    let along = (shared[own][1] | shared[next - part.start][0]).within(self.before[next]);
                    shared[own][1] = shared[own][1] | along;
                    shared[next - part.start][0] = shared[next - part.start][0] | along;
                }
            }
        }
        shared
    }
    pub fn of(flow: &Flow, streams: &Streams, parts: &Parts, held: &Held) -> Self {
        let writes = flow.gather(|at| written(flow, streams, at));
        let (mut before, mut after) = (vec![Set::default(); flow.code.len()], vec![Set::default(); flow.code.len()]);
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for at in (0..flow.code.len()).rev().filter(|&at| flow.is_reached[at]) {
                let loaded =
                    held.loop_loads.get(&(at + 1)).into_iter().flatten().map(|&first| described(flow, streams, first));
                after[at] = flow.next(at).map(|next| before[next]).chain(loaded).fold(Set::default(), |a, b| a | b);
                let own = flow.routine_of(at);
                let live = match (flow.code[at], flow.called(at)) {
                    (_, Some(routine)) => {
                        let passed = before[flow.routines[routine].start] | after[at].without(writes[routine]);
                        if parts.is_plain[routine] { passed } else { passed.without(written(flow, streams, at)) }
                    }
                    (inst @ Inst::Return { .. }, _) => {
                        after[at] = flow.callers[own]
                            .iter()
                            .fold(Set::default(), |all, &it| all | after[it])
                            .within(writes[own]);
                        after[at] | registers(if parts.is_plain[own] { 0 } else { inst.slots().0 })
                    }
                    _ => after[at].without(written(flow, streams, at)) | read(flow, streams, held, at, after[at]),
                };
                has_changed |= std::mem::replace(&mut before[at], live) != live;
            }
        }
        Self { before, after }
    }
}
