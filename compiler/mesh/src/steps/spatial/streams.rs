//! Vector work on memory and channels.
//!
//! A buffer or a view of constant shape that a loop uses keeps a descriptor, which is set up once. Any other stream is
//! opened where it is used, on one of the first few.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use waferc_fabric::isa::{Condition, Desc, Field, Inst, Lane, LaneOp, Operand, Operation, Place, Queue};
use waferc_fabric::target::{Csl, Form, Target};
use waferc_ir::spatial::{Action, Definitions, Index, Local, Reach, Spatial, Statement};
use waferc_ir::{Axis, Diagnostic, row_major_strides};

use super::Coder;
use super::channels::Declared;
use crate::asm::{Val, Var, imm};
use crate::collectives::reduce::{Sum, reduce};
use crate::collectives::roles::Links;
use crate::collectives::sides::Side;
use crate::collectives::wiring::Ends;
use crate::compute::lanes::lane_of;

/// The descriptors that one instruction, or a reduction, may open.
pub const TRANSIENT: usize = 5;

/// Strided memory: its address, and each length and stride, innermost first.
#[derive(Clone)]
pub struct Span {
    pub address: Val,
    pub dims: Vec<(Val, Val)>,
}

/// For each microthread, the channels that its work reads, and that which it writes.
pub struct Threads(Vec<(Vec<Local>, Option<Local>)>);

impl Threads {
    fn key(known: &Definitions, operands: &[Local]) -> (Vec<Local>, Option<Local>) {
        let (target, sources) = operands.split_last().expect("it has a target");
        let is_channel = |local: &Local| known.channel(*local).is_some();
        (sources.iter().copied().filter(is_channel).collect(), Some(*target).filter(is_channel))
    }

    pub fn assign(kernel: &Spatial, most: u32) -> Result<Self, Diagnostic> {
        let (known, mut threads, mut first_over) = (kernel.definitions(), Vec::new(), None);
        kernel.body.walk(0, &mut |statement, _| {
            if let Action::Map { is_async: true, .. } = statement.action
                && let key = Self::key(&known, &statement.operands)
                && first_over.is_none()
                && !threads.contains(&key)
            {
                threads.push(key);
                first_over = (threads.len() > most as usize).then_some(&statement.location);
            }
        });
        first_over.map_or(Ok(Self(threads)), |location| {
            let cause =
                format!("each way of a channel that is used with `async` takes a microthread, and a core has {most}");
            Err(Diagnostic::new(location, cause, "leave `async` out where the other end is sure to be under way"))
        })
    }

    pub fn all(&self) -> impl Iterator<Item = u8> + use<> {
        0..self.0.len() as u8
    }

    pub fn on(&self, channels: &[Local]) -> impl Iterator<Item = u8> {
        let uses = |at: &u8| {
            self.0[usize::from(*at)].0.iter().chain(&self.0[usize::from(*at)].1).any(|it| channels.contains(it))
        };
        self.all().filter(uses)
    }
}

/// Refuses a map that the target can do on other operands, or on the main thread, but not as it is written.
pub fn suits_target(
    kernel: &Spatial,
    known: &Definitions,
    statement: &Statement,
    target: &Target,
) -> Result<(), Diagnostic> {
    let (Action::Map { is_async, .. }, Some(op)) = (&statement.action, operation(kernel, known, statement)) else {
        return Ok(());
    };
    let (Statement { operands, location, .. }, name) = (statement, &target.name);
    let mut inputs = Threads::key(known, operands).0;
    inputs.dedup();
    if inputs.len() > 1 && target.core.csl == Csl::Wse3 {
        let cause = format!("on {name} an operation reads only one channel");
        return Err(Diagnostic::new(location, cause, "copy one of them into a buffer first"));
    }
    let register = operands.iter().position(|&it| known.memory(it).is_none() && known.channel(it).is_none());
    if *is_async && !target.suits_microthread(op, Form { register, accumulates: false }) {
        let cause = format!("on {name} `{op}` is a scalar loop, which cannot be `async`");
        return Err(Diagnostic::new(location, cause, "leave `async` out, or compute into a buffer and copy that"));
    }
    Ok(())
}

/// A statement's lane operation. Memory says the types where it can, and a channel takes those of the rest.
pub fn operation(kernel: &Spatial, known: &Definitions, statement: &Statement) -> Option<Operation> {
    let (Action::Map { op, .. } | Action::Fold(op) | Action::Reduce(op)) = statement.action else { return None };
    let places = [&statement.operands[..], &statement.results].concat();
    let lane = |places: &[Local]| {
        let number = |&local: &Local| match known.of(local) {
            Some(Statement { action: Action::Splat, operands, .. }) => kernel.locals[operands[0].0],
            _ => kernel.locals[local.0],
        };
        let stored = places.iter().find_map(|&place| Some(known.memory(place)?.tensor.element));
        stored.or_else(|| places.iter().find_map(number)).map(lane_of)
    };
    let (all, (read, given)) = (lane(&places)?, places.split_at(op.arity().min(2)));
    let (from, to) = (lane(read).unwrap_or(all), lane(given).unwrap_or(all));
    let is_mixed = match op {
        LaneOp::Eq | LaneOp::Ne | LaneOp::Lt | LaneOp::Le | LaneOp::Convert => true,
        LaneOp::MulAdd => from.is_float() || to.is_float() || from.bytes() != to.bytes(),
        _ => false,
    };
    Some(if is_mixed { Operation { op, lane: from, to } } else { Operation::new(op, all) })
}

impl Coder<'_, '_> {
    /// Sets up the descriptors that last, for those first that lie deepest in loops.
    pub(super) fn hold(&mut self) {
        let mut depths = BTreeMap::new();
        self.kernel.body.walk(0, &mut |statement, loops| {
            let is_vector = matches!(statement.action, Action::Map { .. } | Action::Fold(_) | Action::Share);
            for &operand in statement.operands.iter().filter(|_| is_vector && loops > 0) {
                depths.entry(operand).and_modify(|depth| *depth = loops.max(*depth)).or_insert(loops);
            }
        });
        let mut used = Vec::from_iter(depths);
        used.sort_by_key(|&(_, depth)| Reverse(depth));
        let spans = Vec::from_iter(used.into_iter().filter_map(|(local, _)| Some((local, self.constant_span(local)?))));
        for ((local, span), desc) in spans.into_iter().zip(TRANSIENT..self.machine.descriptors()) {
            self.asm.open_merged(Desc(desc as u8), span.address, &span.dims);
            self.held.insert(local, Desc(desc as u8));
        }
    }

    /// That of a handle of memory whose shape is constant. A start that is not counts as 0.
    fn constant_span(&self, local: Local) -> Option<Span> {
        let (tensor, statement) = (&self.known.memory(local)?.tensor, self.known.of(local)?);
        let Action::View(_) = statement.action else { return Some(self.spans[&local].clone()) };
        let (Operand::Imm(address), mut dims) = (self.spans[&statement.operands[0]].address, Vec::new()) else {
            return None;
        };
        let mut offset = 0;
        for ([start, count, step], stride) in
            self.known.extent(local)?.into_iter().zip(row_major_strides(&tensor.tile()))
        {
            offset += start.unwrap_or(0) * (stride * tensor.element.bytes()) as i64;
            dims.insert(0, (imm(count?), imm(step? * stride as i64)));
        }
        Some(Span { address: imm(i64::from(address) + offset), dims })
    }

    pub(super) fn view(&mut self, view: Local, ranges: &[[Index; 3]], operands: &[Local]) {
        let (mut span, offset) = self.select(ranges, operands);
        span.address = self.asm.add(span.address, Operand::Imm(offset));
        if let Some(&desc) = self.held.get(&view)
            && self.constant_span(view).is_some_and(|opened| opened.address != span.address)
        {
            self.asm.describe(desc, Field::Base, span.address);
        }
        self.spans.insert(view, span);
    }

    fn declared(&self, channel: Local) -> &Declared<'_> {
        self.channels.iter().find(|declared| declared.handle == channel).expect("it is a channel")
    }

    pub(super) fn ends(&self, channel: Local) -> Ends {
        if self.writer.is_some() {
            return self.machine.needed(self.declared(channel).patterns[0]);
        }
        let number = self.channels.iter().position(|declared| declared.handle == channel).expect("it is a channel");
        let queue = Queue(number as u8);
        Ends { input: queue, output: queue }
    }

    fn pairs(&self, channel: Local, lane: Lane) -> bool {
        lane.bytes() == 2 && !self.unpaired.contains(&channel)
    }

    pub(super) fn length(&mut self, memory: Local) -> Val {
        self.spans[&memory].dims.iter().fold(imm(1), |all, &(length, _)| self.asm.mul(all, length))
    }

    pub(super) fn open(&mut self, memory: Local, desc: u8) -> Place<Var> {
        let Span { address, dims } = &self.spans[&memory];
        self.held
            .get(&memory)
            .map_or_else(|| self.asm.open_merged(Desc(desc), *address, dims), |&held| Place::Stream(held))
    }

    fn lane(&self, memory: Local) -> Lane {
        lane_of(self.known.memory(memory).expect("it is memory").tensor.element)
    }

    /// A map, or a fold, whose result it returns.
    pub(super) fn vector(&mut self, statement @ Statement { action, operands, .. }: &Statement) -> Option<Val> {
        let op = operation(self.kernel, &self.known, statement).expect("it has memory");
        let measured = operands.iter().copied().filter(|operand| self.spans.contains_key(operand));
        let measured = measured.min_by_key(|&memory| self.known.elements(memory).is_none()).expect("it has memory");
        let (last, mut places) = (operands.len() - 1, Vec::new());
        for (at, &operand) in operands.iter().enumerate() {
            let is_channel = self.known.channel(operand).is_some();
            let earlier =
                operands[..at].iter().position(|&other| other == operand).filter(|_| at < last || !is_channel);
            places.push(match earlier {
                Some(earlier) => places[earlier],
                None if self.spans.contains_key(&operand) => self.open(operand, at as u8),
                None if is_channel => {
                    let (ends, length) = (self.ends(operand), self.length(measured));
                    let packed = self.pairs(operand, if at == last { op.to } else { op.source_lane(at) });
                    let stream = if at == last { ends.leaving(packed) } else { ends.arriving(packed) };
                    self.asm.open(Desc(at as u8), stream, length)
                }
                None if at == last => Place::Reg(self.asm.var(self.values[operand.0])),
                None => Place::Reg(self.asm.reg(self.values[operand.0])),
            });
        }
        // A fold's last operand is a source too.
        let sources = std::array::from_fn(|at| places[..op.op.arity()].get(at).copied());
        let key = matches!(action, Action::Map { is_async: true, .. }).then(|| Threads::key(&self.known, operands));
        let thread = self.threads.0.iter().position(|own| Some(own) == key.as_ref()).map(|at| at as u8);
        self.asm.push(Inst::Vector { op, dst: places[last], sources, thread });
        if let Place::Reg(sum) = places[last] { Some(sum.into()) } else { None }
    }

    pub(super) fn share(&mut self, data: Local, channel: Local) {
        let Reach::Multicast(roots) = self.declared(channel).named.reach else { unreachable!("it is verified") };
        let travels = |axis: &Axis| self.kernel.size[*axis as usize] > 1;
        let source = |axis: Axis| Some((self.asm.coordinate(axis).into(), imm(roots[axis as usize]?)));
        let source = Vec::from_iter(Axis::BOTH.into_iter().filter(travels).filter_map(source));
        if source.is_empty() {
            return;
        }
        let (ends, memory, length, lane) = (self.ends(channel), self.open(data, 0), self.length(data), self.lane(data));
        let (packed, others, done, asm) =
            (self.pairs(channel, lane), self.asm.label(), self.asm.label(), &mut self.asm);
        source.iter().for_each(|&(position, root): &(Val, Val)| asm.branch(Condition::Ne, position, root, others));
        let output = asm.open(Desc(2), ends.leaving(packed), length);
        asm.copy_on(None, lane, output, memory);
        asm.jump(done);
        asm.place(others);
        let input = asm.open(Desc(1), ends.arriving(packed), length);
        asm.copy_on(None, lane, memory, input);
        asm.place(done);
    }

    pub(super) fn reduce(&mut self, statement: &Statement) {
        let (data, machine) = (statement.operands[0], &{ self.machine });
        let op = operation(self.kernel, &self.known, statement).expect("it has memory");
        let (terms, length) = (self.spans[&data].address, self.length(data));
        if self.writer.is_none() {
            let ends = self.ends(statement.operands[1]);
            self.asm.open(Desc(0), ends.arriving(op.lane.bytes() == 2), length);
            return self.asm.push(Inst::Advance { queue: ends.output });
        }
        let declared = self.declared(statement.operands[1]);
        let sides = declared.sides(machine);
        let links = |(side, &hop): (&Side, _)| Links {
            hop: machine.needed(hop),
            bus: side.bus().map(|_| machine.needed(declared.bus(side))),
        };
        for (side, links) in sides.iter().zip(Vec::from_iter(sides.iter().zip(&declared.patterns).map(links))) {
            let (line, elsewhere, asm) = (&side.line, self.asm.label(), &mut self.asm);
            let role = self.writer.as_mut().expect("it is no draft").role(side);
            if sides.len() > 1 {
                let beyond = if line.reversed { Condition::Gt } else { Condition::Lt };
                asm.branch(beyond, asm.coordinate(line.axis), imm(line.origin), elsewhere);
            }
            reduce(asm, links, role, Sum { op, reversed: line.reversed, terms, sums: terms, length });
            asm.place(elsewhere);
        }
    }
}
