//! What a core's instructions do, apart from when.
//!
//! Results never depend on timing, so the main thread may run ahead through every instruction that needs nothing of
//! the fabric. It reports the datapath cycles that those owe, and the [`Action`] at which it stopped. Whoever keeps
//! time has the debt paid first, and then performs the action.

mod bulk;
mod kernels;
mod program;
pub(crate) mod shadow;
mod state;
mod stream;
mod transfer;
mod vector;
mod violation;

use waferc_fabric::isa::{Inst, Lane, LaneOp, Operand, Operation, Reg};
use waferc_fabric::routing::Flow;
use waferc_fabric::target::MAX_QUEUES;

pub use self::kernels::{Kernel, Row, Run};
pub(crate) use self::program::Program;
pub(crate) use self::state::State;
pub(crate) use self::stream::Descriptor;
use self::stream::{Pattern, check_access, load, store};
pub(crate) use self::transfer::{Needs, Transfer};
pub(crate) use self::violation::Violation;

/// What the main thread does next. Each takes one turn on the datapath, but for the first and `Transfer`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    /// Nothing yet: the processor must run on.
    Resume,
    /// Steps the main thread's transfer until none of it is left.
    Transfer,
    /// Starts a microthread on its transfer.
    Launch(u8),
    Wait(u8),
    Send {
        queue: u8,
        word: u32,
        mark: Mark,
    },
    Receive {
        queue: u8,
        dst: Reg,
    },
    /// Once the queue is drained, takes it from its colour. `Bind` follows.
    Unbind {
        flow: Flow,
        queue: u8,
        next: u8,
    },
    Bind {
        flow: Flow,
        queue: u8,
        color: u8,
    },
    /// Once the colour is drained, takes its route away. `Route` follows.
    Unroute {
        color: u8,
        next: u32,
    },
    Route {
        color: u8,
        reroute: u32,
    },
    Halt,
    /// The instruction breaks a rule, which [`Processor::violation`] names.
    Fault,
}

/// What takes a place in an output queue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Data,
    /// It advances each switch that it passes, and is not delivered.
    Control,
    /// It advances the switch of its own router, and goes no further.
    Advance,
}

/// Cycles that the main thread owes the datapath.
#[derive(Clone, Copy, Default)]
pub(crate) struct Debt {
    pub cycles: u64,
    /// Those of them that are steps of vector instructions.
    pub vector: u64,
}

impl Debt {
    /// Adds a vector instruction, with its `steps` if it is on memory alone. Returns the action that it needs, if any.
    #[inline(always)]
    fn issue(
        &mut self,
        issue: u32,
        steps: Option<u64>,
        thread: Option<u8>,
        has_elements: impl FnOnce() -> bool,
    ) -> Option<Action> {
        let action = match (steps, thread) {
            (None, Some(thread)) => Some(Action::Launch(thread)),
            (None, None) if has_elements() => Some(Action::Transfer),
            _ => None,
        };
        // A launch is itself the last turn of the issue.
        self.cycles += u64::from(issue) + steps.unwrap_or(0) - u64::from(thread.is_some());
        self.vector += steps.unwrap_or(0);
        action
    }
}

/// One core's part of the arrays in which all cores lie.
pub(crate) struct Processor<'a> {
    pub state: &'a mut State,
    pub descriptors: &'a mut [Descriptor],
    /// The main thread's, then each microthread's.
    pub transfers: &'a mut [Transfer],
    pub memory: &'a mut [u8],
}

impl Processor<'_> {
    /// Runs up to the next action, or until it owes `budget` cycles. A budget of 1 runs one instruction.
    #[inline(always)]
    pub fn run(&mut self, program: &Program, budget: u64) -> (Debt, Action) {
        let mut debt = Debt::default();
        let action = self.interpret(program, budget, &mut debt).unwrap_or(Action::Fault);
        (debt, action)
    }

    /// An instruction that faults changes nothing that it reads, so it faults again.
    pub fn violation(&mut self, program: &Program) -> Violation {
        self.interpret(program, 1, &mut Debt::default()).expect_err("the pending action is a fault")
    }

    /// Ends an action that has had its turn, and returns what follows it.
    #[inline(always)]
    pub fn retire(&mut self, program: &Program, action: Action) -> (u64, Action) {
        if let Some(transfer) = self.state.ended_thread(action).map(|thread| &self.transfers[thread]) {
            transfer.accumulator.into_iter().for_each(|reg| self.state.set(Reg(reg), transfer.register));
        }
        self.state.retire(program, action)
    }

    fn interpret(&mut self, program: &Program, budget: u64, debt: &mut Debt) -> Result<Action, Violation> {
        while debt.cycles < budget {
            let state = &mut *self.state;
            let decoded = program.code.get(state.pc as usize).ok_or(Violation::OutsideProgram)?;
            let (mut next, mut cycles) = (state.pc + 1, 1);
            match decoded.inst {
                Inst::Set { dst, value } => state.set(dst, value as u32),
                Inst::Coordinate { dst, axis } => state.set(dst, state.position[axis as usize].into()),
                Inst::Scalar { op, dst, a, b } => {
                    let (a, b) = (state.get(a), state.value(b));
                    let value = match op {
                        Operation { op: LaneOp::Add, lane: Lane::I32, .. } => a.wrapping_add(b),
                        _ => (decoded.kernel.one)(op, a, b, state.get(dst)),
                    };
                    state.set(dst, value);
                    cycles = decoded.step_cycles.into();
                }
                Inst::Load { lane, dst, base, offset } => {
                    let address = self.address(lane, base, offset, false)?;
                    self.state.set(dst, lane.extend(load(self.memory, address, lane.bytes())));
                }
                Inst::Store { lane, src, base, offset } => {
                    let address = self.address(lane, base, offset, true)?;
                    store(self.memory, address, lane.bytes(), self.state.get(src));
                }
                Inst::Branch { when, a, b, target } => {
                    let is_taken = when.holds(state.get(a), state.value(b));
                    (next, cycles) = (if is_taken { target } else { next }, program.branch_cycles(is_taken));
                }
                Inst::Jump { target } => (next, cycles) = (target, program.branch_cycles(true)),
                Inst::Call { link, target } => {
                    state.set(link, next);
                    (next, cycles) = (target, program.branch_cycles(true));
                }
                Inst::Return { link } if state.get(link) as usize >= program.len() => {
                    return Err(Violation::OutsideProgram);
                }
                Inst::Return { link } => (next, cycles) = (state.get(link), program.branch_cycles(true)),
                Inst::Open { desc, stream } => self.descriptors[usize::from(desc.0)] = Descriptor::of(stream, state),
                Inst::Describe { desc, field, value } => {
                    self.descriptors[usize::from(desc.0)].set(field, state.value(value));
                }
                Inst::Vector { op, dst, sources: [a, b, c], thread } => {
                    let places = [a, b, c, Some(dst)];
                    let alone = state.in_flight == 0 && thread.is_none();
                    let steps = match if alone { self.compute_flat(decoded, op, &places) } else { None } {
                        None => self.issue(decoded, op, &places, thread)?,
                        done => done,
                    };
                    match debt.issue(decoded.issue, steps, thread, || self.transfers[0].left > 0) {
                        Some(action) => return Ok(action),
                        None => cycles = 0,
                    }
                }
                Inst::Wait { thread } => return Ok(Action::Wait(thread)),
                Inst::Send { queue, src } => return self.send(queue.0, self.state.get(src), Mark::Data),
                Inst::Control { queue } => return self.send(queue.0, 0, Mark::Control),
                Inst::Advance { queue } => return self.send(queue.0, 0, Mark::Advance),
                Inst::Receive { dst, queue } => {
                    return self.check_queue(Flow::Input, queue.0).map(|()| Action::Receive { queue: queue.0, dst });
                }
                Inst::BindInput { queue, color } => return self.rebind(program, Flow::Input, queue.0, color),
                Inst::BindOutput { queue, color } => return self.rebind(program, Flow::Output, queue.0, color),
                Inst::Reroute { color, route } => {
                    return state.reroute(program, program.usable(state.value(color))?, state.value(route));
                }
                Inst::Halt => return Ok(Action::Halt),
            }
            self.state.pc = next;
            debt.cycles += cycles;
        }
        Ok(Action::Resume)
    }

    #[inline(always)]
    fn address(&self, lane: Lane, base: Option<Reg>, offset: i32, written: bool) -> Result<usize, Violation> {
        let address = base.map_or(0, |base| self.state.get(base) as i32).wrapping_add(offset);
        let address = check_access(address.into(), lane.bytes(), self.memory.len())?;
        if self.state.in_flight != 0 {
            self.check_hazards(&Pattern::element(address, lane.bytes()), written)?;
        }
        Ok(address)
    }

    #[inline(always)]
    fn send(&mut self, queue: u8, word: u32, mark: Mark) -> Result<Action, Violation> {
        self.check_queue(Flow::Output, queue)?;
        self.state.senders[usize::from(queue) % MAX_QUEUES] = self.state.pc;
        Ok(Action::Send { queue, word, mark })
    }

    fn rebind(&self, program: &Program, flow: Flow, queue: u8, color: Operand) -> Result<Action, Violation> {
        let color = program.usable(self.state.value(color))?;
        self.check_queue_is_free(flow, queue)?;
        self.state.rebind(flow, queue, color)
    }
}
