//! A core's registers, and the rules for its queues and routes that need no other state.

use waferc_fabric::isa::{Operand, Reg};
use waferc_fabric::routing::{Flow, QueueSpan, Route, RouteSpan};
use waferc_fabric::target::{MAX_QUEUES, MAX_REGISTERS, Target};

use super::{Action, Program, Violation};

/// A core's registers, and what it knows of its router.
#[derive(Clone)]
pub(crate) struct State {
    registers: [u32; MAX_REGISTERS],
    /// The instruction of the pending action.
    pub pc: u32,
    pub position: [u16; 2],
    /// The microthreads that have been started, and not waited for.
    pub(super) in_flight: u8,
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
    pub(super) fn get(&self, reg: Reg) -> u32 {
        self.registers[usize::from(reg.0) % MAX_REGISTERS]
    }

    #[inline(always)]
    pub fn set(&mut self, reg: Reg, value: u32) {
        self.registers[usize::from(reg.0) % MAX_REGISTERS] = value;
    }

    #[inline(always)]
    pub(super) fn value(&self, operand: Operand) -> u32 {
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

    /// Binds a queue at the start, and says what is wrong with that, if anything.
    pub fn start_queue(&mut self, &QueueSpan { flow, queue, color, .. }: &QueueSpan) -> Result<(), String> {
        let (queue, color) = (queue.0, color.0);
        let (before, rival) =
            (self.color(flow, queue).filter(|&it| it != color), self.queue_of(flow, color).filter(|&it| it != queue));
        self.bind(flow, queue, Some(color));
        match (before, rival) {
            (Some(other), _) => Err(format!("{flow} queue {queue} is bound to colours {other} and {color}")),
            (_, Some(other)) => Err(format!("{flow} queues {other} and {queue} are both bound to colour {color}")),
            _ => Ok(()),
        }
    }

    /// The same for a route, given the one that its colour has already.
    pub fn start_route(
        &mut self,
        target: &Target,
        RouteSpan { color, route, .. }: &RouteSpan,
        old: Option<&Route>,
    ) -> Result<(), String> {
        self.filtered |= u32::from(route.filter.is_some()) << color.0;
        if old.is_some_and(|old| old != route) {
            Err(format!("colour {} has two routes", color.0))
        } else if route.filter.is_some() && self.filtered.count_ones() > target.filters {
            Err(format!("its router has more than {} filters", target.filters))
        } else {
            Ok(())
        }
    }

    pub(super) fn rebind(&self, flow: Flow, queue: u8, color: u8) -> Result<Action, Violation> {
        match self.queue_of(flow, color) {
            Some(other) if other != queue => Err(Violation::ColorTaken { color, flow, queue: other }),
            _ => Ok(Action::Unbind { flow, queue, next: color }),
        }
    }

    pub(super) fn reroute(&mut self, program: &Program, color: u8, next: u32) -> Result<Action, Violation> {
        let route = program.region.reroutes.get(next as usize).ok_or(Violation::NoReroute(next))?;
        let filtered = self.filtered & !(1 << color) | u32::from(route.filter.is_some()) << color;
        if filtered.count_ones() > program.target.filters {
            return Err(Violation::Filters(program.target.filters));
        }
        self.filtered = filtered;
        Ok(Action::Unroute { color, next })
    }

    /// The thread whose transfer an action ends, if any. The main thread is number 0.
    #[inline(always)]
    pub(super) fn ended_thread(&self, action: Action) -> Option<usize> {
        match action {
            Action::Transfer => Some(0),
            Action::Wait(thread) if self.in_flight >> thread & 1 == 1 => Some(usize::from(thread) + 1),
            _ => None,
        }
    }

    /// What follows an action, and the debt before it.
    #[inline(always)]
    pub(super) fn retire(&mut self, Program { target, .. }: &Program, action: Action) -> (u64, Action) {
        match action {
            Action::Unbind { flow, queue, next } => {
                (u64::from(target.rebind_cycles) - 2, Action::Bind { flow, queue, color: next })
            }
            Action::Unroute { color, next } => {
                (u64::from(target.reroute_cycles) - 2, Action::Route { color, reroute: next })
            }
            Action::Wait(thread) if self.in_flight >> thread & 1 == 1 => {
                (self.in_flight, self.pc) = (self.in_flight & !(1 << thread), self.pc + 1);
                (u64::from(target.core.wait_cycles) - 1, Action::Resume)
            }
            _ => {
                self.pc += 1;
                (0, Action::Resume)
            }
        }
    }
}
