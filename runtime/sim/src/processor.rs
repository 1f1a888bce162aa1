//! What a core's instructions do, apart from when.
//!
//! Results never depend on timing, so the main thread may run ahead through every instruction that needs nothing of
//! the fabric. It reports the datapath cycles that those owe, and the [`Action`] at which it stopped. Whoever keeps
//! time has the debt paid first, and then performs the action.

mod kernels;
mod program;
mod stream;
mod transfer;
mod vector;
mod violation;

use waferc_fabric::isa::{Inst, Lane, LaneOp, Operand, Operation, Reg, Stream};
use waferc_fabric::routing::Flow;
use waferc_fabric::target::{MAX_QUEUES, MAX_REGISTERS};

pub(crate) use self::program::{Gate, Program};
pub(crate) use self::stream::Descriptor;
use self::stream::{Kind, Pattern, check_access, load, store};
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
pub(crate) enum Mark {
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

/// A core's registers, and what it knows of its router.
#[derive(Clone)]
pub(crate) struct State {
    registers: [u32; MAX_REGISTERS],
    /// The instruction of the pending action.
    pub pc: u32,
    pub position: [u16; 2],
    /// The microthreads that have been started, and not waited for.
    in_flight: u8,
    colors: [[Option<u8>; MAX_QUEUES]; 2],
    /// The colours that have a filter.
    pub filtered: u32,
    /// The last instruction to use each output queue.
    pub senders: [u32; MAX_QUEUES],
}

impl State {
    pub fn new(x: u32, y: u32) -> Self {
        Self {
            registers: [0; MAX_REGISTERS],
            pc: 0,
            position: [x as u16, y as u16],
            in_flight: 0,
            colors: [[None; MAX_QUEUES]; 2],
            filtered: 0,
            senders: [u32::MAX; MAX_QUEUES],
        }
    }

    /// Goes back to the first instruction. The router stays as it is.
    pub fn restart(&mut self) {
        (self.registers, self.pc, self.in_flight) = ([0; MAX_REGISTERS], 0, 0);
    }

    #[inline(always)]
    fn get(&self, reg: Reg) -> u32 {
        self.registers[usize::from(reg.0) % MAX_REGISTERS]
    }

    #[inline(always)]
    pub fn set(&mut self, reg: Reg, value: u32) {
        self.registers[usize::from(reg.0) % MAX_REGISTERS] = value;
    }

    #[inline(always)]
    fn value(&self, operand: Operand) -> u32 {
        match operand {
            Operand::Reg(reg) => self.get(reg),
            Operand::Imm(value) => value as u32,
        }
    }

    #[inline(always)]
    pub fn color(&self, flow: Flow, queue: u8) -> Option<u8> {
        self.colors[flow as usize][usize::from(queue) % MAX_QUEUES]
    }

    pub fn queue_of(&self, flow: Flow, color: u8) -> Option<u8> {
        self.colors[flow as usize].iter().position(|&bound| bound == Some(color)).map(|queue| queue as u8)
    }

    pub fn bind(&mut self, flow: Flow, queue: u8, color: Option<u8>) {
        self.colors[flow as usize][usize::from(queue)] = color;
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
        let target = program.target;
        match action {
            Action::Unbind { flow, queue, next } => {
                return (u64::from(target.rebind_cycles) - 2, Action::Bind { flow, queue, color: next });
            }
            Action::Unroute { color, next } => {
                return (u64::from(target.reroute_cycles) - 2, Action::Route { color, reroute: next });
            }
            Action::Transfer => self.deliver(0),
            Action::Wait(thread) if self.state.in_flight >> thread & 1 == 1 => {
                self.state.in_flight &= !(1 << thread);
                self.deliver(usize::from(thread) + 1);
            }
            _ => {}
        }
        self.state.pc += 1;
        (0, Action::Resume)
    }

    #[inline(always)]
    fn deliver(&mut self, thread: usize) {
        let transfer = &self.transfers[thread];
        if let Some(reg) = transfer.accumulator {
            self.state.set(Reg(reg), transfer.register);
        }
    }

    fn interpret(&mut self, program: &Program, budget: u64, debt: &mut Debt) -> Result<Action, Violation> {
        let issue_cycles = u64::from(program.target.issue_cycles);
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
                    if when.holds(state.get(a), state.value(b)) {
                        next = target;
                    }
                }
                Inst::Jump { target } => next = target,
                Inst::Call { link, target } => {
                    state.set(link, next);
                    next = target;
                }
                Inst::Return { link } if state.get(link) as usize >= program.len() => {
                    return Err(Violation::OutsideProgram);
                }
                Inst::Return { link } => next = state.get(link),
                Inst::Open { desc, stream } => {
                    self.descriptors[usize::from(desc.0)] = match stream {
                        Stream::Memory(base) => Descriptor::open(Kind::Memory, state.value(base), 0, false),
                        Stream::Input { queue, packed } => Descriptor::open(Kind::Input, 0, queue.0, packed),
                        Stream::Output { queue, packed } => Descriptor::open(Kind::Output, 0, queue.0, packed),
                    };
                }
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
                    match (steps, thread) {
                        (None, Some(thread)) => {
                            debt.cycles += issue_cycles - 1;
                            return Ok(Action::Launch(thread));
                        }
                        (None, None) if self.transfers[0].left > 0 => {
                            debt.cycles += issue_cycles;
                            return Ok(Action::Transfer);
                        }
                        _ => {}
                    }
                    debt.vector += steps.unwrap_or(0);
                    cycles = issue_cycles + steps.unwrap_or(0);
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
                Inst::Reroute { color, route } => return self.reroute(program, color, route),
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

    fn usable(&self, program: &Program, color: Operand) -> Result<u8, Violation> {
        let color = self.state.value(color);
        if color < program.target.usable_colors { Ok(color as u8) } else { Err(Violation::NoColor(color)) }
    }

    fn rebind(&self, program: &Program, flow: Flow, queue: u8, color: Operand) -> Result<Action, Violation> {
        let color = self.usable(program, color)?;
        self.check_queue_is_free(flow, queue)?;
        match self.state.queue_of(flow, color) {
            Some(other) if other != queue => Err(Violation::ColorTaken { color, flow, queue: other }),
            _ => Ok(Action::Unbind { flow, queue, next: color }),
        }
    }

    fn reroute(&mut self, program: &Program, color: Operand, route: Operand) -> Result<Action, Violation> {
        let (color, next) = (self.usable(program, color)?, self.state.value(route));
        let route = program.region.reroutes.get(next as usize).ok_or(Violation::NoReroute(next))?;
        let filtered = self.state.filtered & !(1 << color) | u32::from(route.filter.is_some()) << color;
        if filtered.count_ones() > program.target.filters {
            return Err(Violation::Filters(program.target.filters));
        }
        self.state.filtered = filtered;
        Ok(Action::Unroute { color, next })
    }
}
