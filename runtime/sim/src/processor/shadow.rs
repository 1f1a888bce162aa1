//! What a core's instructions do when only some of its words are known: enough to say how long each takes.
//!
//! A word that is marked as known is the one that the machine has. Forgetting is always sound, and where a word that is
//! not known would decide the time, the core stops.

mod known;
mod loops;
mod transfer;
mod vector;

use std::ops::Range;

use waferc_fabric::artifact::Artifact;
use waferc_fabric::isa::{Field, Inst, Lane, Operand, Reg};
use waferc_fabric::routing::Flow;

pub(crate) use self::known::{Known, Word};
pub(crate) use self::loops::Loops;
pub(crate) use self::transfer::Transfer;
use super::stream::check_access;
use super::{Action, Debt, Descriptor, Mark, Program, State, Violation};

/// The instructions that a core runs before it lets the others catch up.
const STRIDE: u32 = 1 << 16;

/// Why a core cannot go on.
#[derive(Clone, Copy)]
pub(crate) enum Stop {
    Illegal(Violation),
    /// Data decides this.
    Steered(&'static str),
}

impl From<Violation> for Stop {
    fn from(violation: Violation) -> Self {
        Self::Illegal(violation)
    }
}

/// How much is followed beside tables, integer arguments and what is computed from those. More is slower.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Detail {
    Least,
    /// Long fills, in steps that have no floats.
    Fills,
    /// All constants and fills, floats too, and the zeros that memory starts with.
    All,
}

/// What is worked out once about a region's code.
pub(crate) struct Code {
    pub detail: Detail,
    /// The bytes that hold no tensor: tables and spills. No address from data leads there.
    pub private: Vec<Range<u32>>,
    /// The most cycles that a step of a vector instruction takes.
    pub longest_step: u32,
    /// For the head of a loop that leaves the fabric alone, its last instruction.
    loop_ends: Vec<Option<u32>>,
    /// By instruction: whether a long fill there is followed.
    keeps_fill: Vec<bool>,
}

impl Code {
    pub fn new(artifact: &Artifact, program: &Program, detail: Detail) -> Self {
        let residents = artifact.arguments.iter().chain(&artifact.results).filter(|it| it.region == program.number);
        let tensors = Vec::from_iter(residents.flat_map(|it| &it.planes).map(|plane| plane.address));
        let end = program.region.buffers.iter().flat_map(|it| &it.live).map(|life| life[1]).max().unwrap_or(0);
        let lasting = program.region.buffers.iter().filter(|it| it.live == [[0, end]]);
        let private =
            lasting.map(|it| it.address..it.address + it.bytes).filter(|it| !tensors.iter().any(|at| it.contains(at)));
        let steps = program.code.iter().filter(|it| matches!(it.inst, Inst::Vector { .. })).map(|it| it.step_cycles);
        let firsts = Vec::from_iter(
            program.region.origins.iter().map(|it| program.len().min(it.first as usize)).chain([program.len()]),
        );
        let mut keeps_fill = vec![detail == Detail::All; program.len()];
        for &[first, end] in firsts.array_windows() {
            let ops = program.code[first..end].iter().filter_map(|it| match it.inst {
                Inst::Scalar { op, .. } | Inst::Vector { op, .. } => Some(op),
                _ => None,
            });
            // Elements of 16 bits are mostly floats, whatever lane moves them.
            let is_integral =
                ops.into_iter().all(|op| !op.lane.is_float() && !op.to.is_float() && op.lane.bytes() != 2);
            keeps_fill[first..end].fill(detail == Detail::All || detail == Detail::Fills && is_integral);
        }
        Self {
            detail,
            keeps_fill,
            private: private.collect(),
            longest_step: steps.max().unwrap_or(1),
            loop_ends: loops::ends(program),
        }
    }
}

/// A core's registers and memory, as far as they are known.
#[derive(Clone)]
pub(crate) struct Shadow {
    pub state: State,
    /// A bit for each register. One that is not known holds zero.
    known: u16,
    /// Whether the word of a pending `send` is known.
    pub knows_sent: bool,
    /// By flow, a bit for each queue that a microthread has.
    busy: [u8; 2],
    /// A bit for each descriptor whose place comes from data, and for each whose length or first stride does.
    vague: [u64; 2],
    pub memory: Known,
}

impl Shadow {
    pub fn new([x, y]: [u32; 2]) -> Self {
        Self {
            state: State::new(x, y),
            known: u16::MAX,
            knows_sent: false,
            busy: [0; 2],
            vague: [0; 2],
            memory: Known::default(),
        }
    }

    pub fn restart(&mut self) {
        self.state.restart();
        (self.known, self.busy) = (u16::MAX, [0; 2]);
    }

    #[inline(always)]
    fn get(&self, reg: Reg) -> Option<u32> {
        (self.known >> (reg.0 % 16) & 1 == 1).then(|| self.state.get(reg))
    }

    #[inline(always)]
    pub fn set(&mut self, reg: Reg, value: Option<u32>) {
        self.state.set(reg, value.unwrap_or(0));
        self.known = self.known & !(1 << (reg.0 % 16)) | u16::from(value.is_some()) << (reg.0 % 16);
    }

    #[inline(always)]
    fn value(&self, operand: Operand) -> Option<u32> {
        match operand {
            Operand::Reg(reg) => self.get(reg),
            Operand::Imm(value) => Some(value as u32),
        }
    }
}

/// One core's part of the arrays in which all cores lie.
pub(crate) struct Processor<'a> {
    pub shadow: &'a mut Shadow,
    pub descriptors: &'a mut [Descriptor],
    /// The main thread's, then each microthread's.
    pub transfers: &'a mut [Transfer],
    pub loops: &'a mut Loops,
}

impl Processor<'_> {
    /// Runs up to the next action, or for a while; or only one instruction.
    #[inline(always)]
    pub fn run(&mut self, program: &Program, code: &Code, is_single: bool) -> (Debt, Action) {
        let mut debt = Debt::default();
        let action = self.interpret(program, code, if is_single { 1 } else { STRIDE }, &mut debt);
        self.loops.abandon();
        (debt, action.unwrap_or(Action::Fault))
    }

    /// An instruction that fails changes nothing that it reads, so it fails again.
    pub fn failure(&mut self, program: &Program, code: &Code) -> Stop {
        self.interpret(program, code, 1, &mut Debt::default()).expect_err("the pending action is a fault")
    }

    /// Ends an action that has had its turn, and returns what follows it.
    #[inline(always)]
    pub fn retire(&mut self, program: &Program, action: Action) -> (u64, Action) {
        if let Some(thread) = self.shadow.state.ended_thread(action) {
            let transfer = &self.transfers[thread];
            transfer.accumulated().into_iter().for_each(|(reg, value)| self.shadow.set(reg, value));
            self.shadow.busy =
                [0, 1].map(|flow| self.shadow.busy[flow] & !if thread > 0 { transfer.queues()[flow] } else { 0 });
        }
        self.shadow.state.retire(program, action)
    }

    fn interpret(&mut self, program: &Program, code: &Code, count: u32, debt: &mut Debt) -> Result<Action, Stop> {
        let mut left = count;
        while left > 0 {
            let pc = self.shadow.state.pc;
            let decoded = program.code.get(pc as usize).ok_or(Violation::OutsideProgram)?;
            if self.loops.is_recording() {
                self.record(pc, decoded.inst, debt);
            }
            if let Some(last) = code.loop_ends[pc as usize].filter(|_| count > 1 && !self.loops.is_recording())
                && self.pass_loop(last, decoded.inst, debt)
            {
                continue;
            }
            let (shadow, mut next, mut cycles) = (&mut *self.shadow, pc + 1, 1);
            match decoded.inst {
                Inst::Set { dst, value } => shadow.set(dst, Some(value as u32)),
                Inst::Coordinate { dst, axis } => shadow.set(dst, Some(shadow.state.position[axis as usize].into())),
                Inst::Scalar { op, dst, a, b } => {
                    let arity = op.op.arity();
                    let (b, c) = (
                        if arity > 1 { shadow.value(b) } else { Some(0) },
                        if arity > 2 { shadow.get(dst) } else { Some(0) },
                    );
                    shadow.set(dst, shadow.get(a).zip(b).zip(c).map(|((a, b), c)| (decoded.kernel.one)(op, a, b, c)));
                    cycles = decoded.step_cycles.into();
                }
                Inst::Load { lane, dst, base, offset } => {
                    let address = self.address(program, lane, base, offset)?;
                    let value =
                        address.and_then(|address| self.shadow.memory.read(address, lane.bytes()).element(lane));
                    self.shadow.set(dst, value);
                }
                Inst::Store { lane, src, base, offset } => {
                    let value =
                        shadow.get(src).filter(|_| code.detail == Detail::All || base.is_none() || !lane.is_float());
                    match self.address(program, lane, base, offset)? {
                        Some(address) => self.shadow.memory.store(address, lane.bytes(), Word::of(value)),
                        None => self.write_anywhere(code),
                    }
                    if value.is_some() {
                        self.loops.abandon();
                    }
                }
                Inst::Branch { when, a, b, target } => {
                    let (a, b) = shadow.get(a).zip(shadow.value(b)).ok_or(Stop::Steered("which way it goes"))?;
                    let is_taken = when.holds(a, b);
                    (next, cycles) = (if is_taken { target } else { next }, program.branch_cycles(is_taken));
                }
                Inst::Jump { target } => (next, cycles) = (target, program.branch_cycles(true)),
                Inst::Call { link, target } => {
                    shadow.set(link, Some(next));
                    (next, cycles) = (target, program.branch_cycles(true));
                }
                Inst::Return { link } => {
                    let place = shadow.get(link).ok_or(Stop::Steered("where it goes"))?;
                    next = Some(place)
                        .filter(|&place| (place as usize) < program.len())
                        .ok_or(Violation::OutsideProgram)?;
                    cycles = program.branch_cycles(true);
                }
                Inst::Open { desc, stream } => {
                    let is_vague =
                        matches!(stream, waferc_fabric::isa::Stream::Memory(base) if shadow.value(base).is_none());
                    self.descriptors[usize::from(desc.0)] = Descriptor::of(stream, &shadow.state);
                    let [place, length] = shadow.vague.map(|all| all & !(1 << desc.0));
                    shadow.vague = [place | u64::from(is_vague) << desc.0, length];
                }
                Inst::Describe { desc, field, value } => {
                    let (value, sets_time) =
                        (shadow.value(value), matches!(field, Field::Length(_) | Field::Stride(0)));
                    self.descriptors[usize::from(desc.0)].set(field, value.unwrap_or(0));
                    shadow.vague[usize::from(sets_time)] |= u64::from(value.is_none()) << desc.0;
                }
                Inst::Vector { op, dst, sources: [a, b, c], thread } => {
                    let steps = self.issue((program, code), decoded, op, &[a, b, c, Some(dst)], thread)?;
                    match debt.issue(decoded.issue, steps, thread, || self.transfers[0].left > 0) {
                        Some(action) => return Ok(action),
                        None => cycles = 0,
                    }
                }
                inst => return self.use_fabric(program, inst),
            }
            (self.shadow.state.pc, debt.cycles) = (next, debt.cycles + cycles);
            left -= u32::from(!self.loops.is_recording());
        }
        Ok(Action::Resume)
    }

    fn use_fabric(&mut self, program: &Program, inst: Inst) -> Result<Action, Stop> {
        let shadow = &mut *self.shadow;
        let decide = |operand| shadow.value(operand).ok_or(Stop::Steered("its colour or its route"));
        let send = |queue: u8, word, mark| {
            shadow.check_queue(self.transfers, Flow::Output, queue).map(|()| Action::Send { queue, word, mark })
        };
        Ok(match inst {
            Inst::Wait { thread } => Action::Wait(thread),
            Inst::Send { queue, src } => {
                let action = send(queue.0, shadow.state.get(src), Mark::Data)?;
                shadow.knows_sent = shadow.get(src).is_some();
                action
            }
            Inst::Control { queue } => send(queue.0, 0, Mark::Control)?,
            Inst::Advance { queue } => send(queue.0, 0, Mark::Advance)?,
            Inst::Receive { dst, queue } => {
                shadow.check_queue(self.transfers, Flow::Input, queue.0)?;
                shadow.set(dst, None);
                Action::Receive { queue: queue.0, dst }
            }
            Inst::BindInput { queue, color } | Inst::BindOutput { queue, color } => {
                let flow = if matches!(inst, Inst::BindInput { .. }) { Flow::Input } else { Flow::Output };
                let color = program.usable(decide(color)?)?;
                shadow.check_queue_is_free(self.transfers, flow, queue.0)?;
                shadow.state.rebind(flow, queue.0, color)?
            }
            Inst::Reroute { color, route } => {
                let (color, route) = (program.usable(decide(color)?)?, decide(route)?);
                shadow.state.reroute(program, color, route)?
            }
            _ => Action::Halt,
        })
    }

    /// Checks a scalar access, and returns its address if that is known.
    #[inline(always)]
    fn address(
        &mut self,
        program: &Program,
        lane: Lane,
        base: Option<Reg>,
        offset: i32,
    ) -> Result<Option<u32>, Violation> {
        let Some(base) = base.map_or(Some(0), |base| self.shadow.get(base)) else { return Ok(None) };
        let address = (base as i32).wrapping_add(offset).into();
        let address = check_access(address, lane.bytes(), program.region.data_bytes as usize)? as u32;
        self.loops.touch(&self.shadow.memory, address..address + lane.bytes() as u32);
        Ok(Some(address))
    }

    /// Something is written at an address that comes from data.
    #[cold]
    fn write_anywhere(&mut self, code: &Code) {
        self.loops.abandon();
        let mut private = code.private.clone();
        private.sort_by_key(|bytes| bytes.start);
        let starts = [0].into_iter().chain(private.iter().map(|bytes| bytes.end));
        let gaps = starts.zip(private.iter().map(|bytes| bytes.start).chain([1 << 24]));
        gaps.for_each(|(start, end)| self.shadow.memory.forget(start..end));
    }
}
