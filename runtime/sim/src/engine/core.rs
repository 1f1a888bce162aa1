//! A core's time.
//!
//! Each core has a clock of its own, and runs as far ahead of the routers as is certain: the slots of its queues say
//! when each word came and each place was freed. Invariant: by the end of a cycle, a core has done everything to its
//! queues and router that it does up to that cycle. It then sleeps on a queue's flag, on the wheel, or on both.

use waferc_fabric::routing::Flow;

use super::band::Band;
use super::fifo::{CORE_WAITS, FifoId, Slot};
use super::routers::RAMP;
use crate::Cycles;
use crate::bits;
use crate::processor::{Action, Mark, Needs};

/// How far the processor runs at once, and how far a core gets ahead before it lets the others catch up.
const STRIDE: u64 = 1 << 16;
const NEVER: u64 = u64::MAX;
/// The main thread is number 0, and microthread `t` is `t + 1`.
pub(super) const MAIN: usize = 0;

#[derive(Clone)]
pub(super) struct Core {
    /// The first cycle that has not been given to a thread.
    pub time: u64,
    /// The turns that the main thread needs before its action.
    pub debt: u64,
    /// None once the core has halted or faulted.
    pub action: Option<Action>,
    /// The microthreads that have elements left, by thread number.
    pub running: u16,
    /// The thread that had the last turn.
    pub last: u8,
    /// The time that it booked last on the wheel, and the furthest that it has.
    alarm: u64,
    furthest: u64,
}

impl Default for Core {
    fn default() -> Self {
        let action = Some(Action::Resume);
        Self { time: 0, debt: 0, action, running: 0, last: 0, alarm: 0, furthest: 0 }
    }
}

/// When a thread can take a turn.
#[derive(Clone, Copy)]
struct Ready {
    time: u64,
    /// If not, the time is only a bound, and the core will be run again when more is known.
    certain: bool,
}

impl Ready {
    const ALWAYS: Self = Self { time: 0, certain: true };
}

impl Band<'_> {
    #[inline(never)]
    pub fn run_core(&mut self, pe: usize) {
        while let Some(action) = self.cores[pe].action {
            let core = &mut self.cores[pe];
            if core.running == 0 && core.debt > 0 {
                (core.time, core.debt, core.last) = (core.time + core.debt, 0, MAIN as u8);
            }
            let goes_on = if action == Action::Resume && core.debt == 0 {
                self.resume(pe)
            } else if core.running == 0 {
                self.turn_alone(pe, action)
            } else {
                self.turn_shared(pe, action)
            };
            if !goes_on {
                return;
            }
        }
    }

    #[inline(always)]
    fn resume(&mut self, pe: usize) -> bool {
        let (program, time) = (self.program, self.cores[pe].time);
        if time >= self.routers.wheel.now + STRIDE {
            self.set_alarm(pe, time);
            return false;
        }
        let (pc, budget) = (self.states[pe].pc, if self.routers.tally.is_some() { 1 } else { STRIDE });
        let (debt, action) = self.processor(pe).run(program, budget);
        if let Some(tally) = &mut self.routers.tally {
            let cycles = Cycles { scalar: debt.cycles - debt.vector, vector: debt.vector, ..Cycles::default() };
            tally.execute(program, pe, pc, time, cycles);
        }
        self.work += debt.cycles / 16;
        let core = &mut self.cores[pe];
        (core.debt, core.action) = (debt.cycles, Some(action));
        true
    }

    fn set_alarm(&mut self, pe: usize, time: u64) {
        let core = &mut self.cores[pe];
        // Each word that a microthread takes delays the main thread. It is enough to wake too soon, and book again then.
        if (self.routers.wheel.now + 1..=time).contains(&core.furthest) {
            return;
        }
        core.furthest = core.furthest.max(time);
        if std::mem::replace(&mut core.alarm, time) != time {
            self.routers.wake(time, pe);
        }
    }

    /// With no microthread running, nobody competes for the datapath.
    #[inline(always)]
    fn turn_alone(&mut self, pe: usize, action: Action) -> bool {
        let ready = self.main_ready(pe, action);
        if ready.certain {
            self.take_turn(pe, MAIN, action, ready.time.max(self.cores[pe].time));
        } else if action == Action::Transfer && self.routers.tally.is_none() {
            self.bypass_queue(pe);
        }
        ready.certain
    }

    /// Lets the router store a run of words for a core that does nothing but store them.
    ///
    /// This is exact. The core has caught up, so it takes each word in the cycle of its arrival, and its queue never
    /// holds more than the ramp does. The run's last word goes the usual way, and tells the core the time.
    #[inline(always)]
    fn bypass_queue(&mut self, pe: usize) {
        let (core, transfer) = (&self.cores[pe], &mut self.transfers[pe * self.program.threads]);
        let Some(queue) =
            transfer.stores_queue().filter(|_| core.time <= self.routers.wheel.now + 1 + self.routers.ramp_cycles)
        else {
            return;
        };
        let fifo = self.routers.fifos.ring(self.routers.queue(pe, Flow::Input, queue)).fifo;
        if fifo.bypass == 0 {
            (fifo.address, fifo.bypass) = transfer.skip_run();
        }
    }

    /// Gives out the next turn, if no wavelet that is yet to move could change who gets it.
    #[inline(never)]
    fn turn_shared(&mut self, pe: usize, action: Action) -> bool {
        let Core { time, debt, running, last, .. } = self.cores[pe];
        let threads = u32::from(running) | 1;
        let after_last = threads & !1 << last;
        // The earliest certain turn and its thread, and the earliest that a microthread or a doubtful thread may ask.
        let (mut start, mut winner, mut micro, mut doubt) = (NEVER, MAIN, NEVER, NEVER);
        for thread in bits(after_last).chain(bits(threads & !after_last)) {
            let ready = match thread {
                MAIN if debt > 0 => Ready::ALWAYS,
                MAIN => self.main_ready(pe, action),
                _ => self.queues_ready(pe, self.transfers[pe * self.program.threads + thread].needs()),
            };
            let from = ready.time.max(time);
            if !ready.certain {
                // A thread that comes after the winner in the round must be ready sooner to take its turn.
                doubt = doubt.min(from.saturating_add((from == start).into()));
                continue;
            }
            if from < start {
                (start, winner) = (from, thread);
            }
            if thread != MAIN {
                micro = micro.min(from);
            }
        }
        if start == NEVER {
            return false;
        }
        let paying = winner == MAIN && debt > 0;
        if doubt <= start {
            // Paying a debt shows nowhere, so it can be caught up with later.
            self.set_alarm(pe, if paying { micro.min(start + debt) } else { start });
            return false;
        }
        if paying {
            let turns = debt.min(micro.min(doubt) - start).max(1);
            let core = &mut self.cores[pe];
            (core.time, core.debt, core.last) = (start + turns, debt - turns, MAIN as u8);
        } else {
            self.take_turn(pe, winner, action, start);
        }
        true
    }

    #[inline(always)]
    pub(super) fn main_needs(&self, pe: usize, action: Action) -> Option<Needs> {
        match action {
            Action::Transfer => Some(self.transfers[pe * self.program.threads].needs()),
            Action::Send { queue, .. } => Some(Needs { output: Some(queue), ..Needs::default() }),
            Action::Receive { queue, .. } => Some(Needs { inputs: [Some(queue), None], output: None }),
            _ => None,
        }
    }

    #[inline(always)]
    fn main_ready(&mut self, pe: usize, action: Action) -> Ready {
        if let Some(needs) = self.main_needs(pe, action) {
            return self.queues_ready(pe, needs);
        }
        let awaited = match action {
            Action::Wait(thread) => 2 << thread,
            Action::Halt => u16::MAX,
            Action::Launch(_) | Action::Fault => 0,
            _ => return self.router_ready(pe, action),
        };
        if self.cores[pe].running & awaited == 0 { Ready::ALWAYS } else { Ready { time: NEVER, certain: false } }
    }

    #[inline(always)]
    fn queues_ready(&mut self, pe: usize, needs: Needs) -> Ready {
        let (next, mut ready) = (self.routers.now() + 1, Ready::ALWAYS);
        for queue in needs.inputs.into_iter().flatten() {
            let Some(arrival) = self.routers.ready(pe, Flow::Input, queue) else {
                return Ready { time: next + self.routers.ramp_cycles, certain: false };
            };
            ready.time = ready.time.max(arrival);
        }
        if let Some(queue) = needs.output {
            let Some(room) = self.routers.ready(pe, Flow::Output, queue) else {
                return Ready { time: ready.time.max(next), certain: false };
            };
            ready.time = ready.time.max(room);
        }
        ready
    }

    /// An action that looks at the router, or changes it, happens in the routers' own time.
    #[inline(never)]
    fn router_ready(&mut self, pe: usize, action: Action) -> Ready {
        let (now, time) = (self.routers.wheel.now, self.cores[pe].time);
        if time > now {
            self.set_alarm(pe, time);
        } else if let Some(fifo) = self.undrained(pe, action) {
            self.routers.fifos.ring(fifo).fifo.flags |= CORE_WAITS;
        } else {
            return Ready { time: now, certain: true };
        }
        Ready { time: now + 1, certain: false }
    }

    /// The buffer that an action on the router waits for.
    pub(super) fn undrained(&mut self, pe: usize, action: Action) -> Option<FifoId> {
        match action {
            Action::Unbind { flow, queue, .. } => {
                Some(self.routers.queue(pe, flow, queue)).filter(|&fifo| self.routers.fifos.get(fifo).len > 0)
            }
            Action::Unroute { color, .. } => {
                let channel = self.routers.channels[self.routers.index(pe, color)];
                let front = self.routers.fifos.ring(channel.source).front()?;
                (usize::from(channel.input) == RAMP || front.time() <= self.routers.wheel.now).then_some(channel.source)
            }
            _ => None,
        }
    }

    /// Gives a thread the datapath in cycle `start`. `action` is the main thread's.
    #[inline(always)]
    fn take_turn(&mut self, pe: usize, thread: usize, action: Action, start: u64) {
        if self.routers.tally.is_some() {
            self.count_turn(pe, thread, action, start);
        }
        let core = &mut self.cores[pe];
        (core.time, core.last) = (start + 1, thread as u8);
        match if thread == MAIN { action } else { Action::Transfer } {
            Action::Transfer => {
                if self.step_transfer(pe, thread, start) > 0 {
                    return;
                } else if thread != MAIN {
                    self.cores[pe].running &= !(1 << thread);
                    return;
                }
            }
            Action::Send { queue, word, mark } => {
                self.routers.give(pe, queue, start + 1, word, mark);
            }
            Action::Receive { queue, dst } => {
                let word = self.routers.take(pe, queue, start);
                self.states[pe].set(dst, word);
            }
            Action::Launch(thread) => {
                let has_elements = self.transfers[pe * self.program.threads + usize::from(thread) + 1].left > 0;
                core.running |= u16::from(has_elements) << (thread + 1);
            }
            Action::Wait(_) => {}
            Action::Halt => {
                (core.action, self.halted) = (None, self.halted + 1);
                return;
            }
            Action::Fault => {
                (core.action, self.fault) =
                    (None, Some(self.fault.map_or((start, pe), |first| first.min((start, pe)))));
                return;
            }
            _ => self.change_router(pe, action),
        }
        let program = self.program;
        let (debt, next) = self.processor(pe).retire(program, action);
        (self.cores[pe].debt, self.cores[pe].action) = (debt, Some(next));
        if let Some(tally) = self.routers.tally.as_mut().filter(|_| debt > 0) {
            tally.spend(pe, MAIN, Cycles { scalar: debt, ..Cycles::default() });
        }
    }

    /// Returns the elements that are left.
    #[inline(always)]
    fn step_transfer(&mut self, pe: usize, thread: usize, start: u64) -> u32 {
        let index = pe * self.program.threads + thread;
        let Needs { inputs: [first, second], output } = self.transfers[index].needs();
        let first = if let Some(queue) = first { self.routers.take(pe, queue, start) } else { 0 };
        let second = if let Some(queue) = second { self.routers.take(pe, queue, start) } else { 0 };
        let transfer = &mut self.transfers[index];
        let word = transfer.step(self.bank.pe(pe), [first, second]);
        let (end, left) = (start + u64::from(transfer.step_cycles), transfer.left);
        self.cores[pe].time = end;
        if let Some(queue) = output {
            self.routers.give(pe, queue, end, word, Mark::Data);
        }
        left
    }

    #[inline(never)]
    fn change_router(&mut self, pe: usize, action: Action) {
        match action {
            Action::Unbind { flow, queue, .. } => self.bind(pe, flow, queue, None),
            Action::Bind { flow, queue, color } => self.bind(pe, flow, queue, Some(color)),
            Action::Unroute { color, .. } => self.install(pe, color, 0),
            Action::Route { color, reroute } => {
                self.install(pe, color, 1 + self.program.region.routes.len() as u32 + reroute);
            }
            _ => unreachable!("the other actions leave the router alone"),
        }
    }

    /// Counts a turn, and the idle cycles before it.
    #[cold]
    fn count_turn(&mut self, pe: usize, thread: usize, action: Action, start: u64) {
        let (time, mut cycles) = (self.cores[pe].time, Cycles::default());
        if let Some(needs) = self.main_needs(pe, action) {
            let arrivals = needs.inputs.into_iter().flatten().map(|queue| {
                self.routers.fifos.ring(self.routers.queue(pe, Flow::Input, queue)).front().map_or(NEVER, Slot::time)
            });
            cycles.starved = arrivals.max().unwrap_or(0).clamp(time, start) - time;
            cycles.blocked = start - time - cycles.starved;
        } else {
            cycles.waiting = start - time;
        }
        let tally = self.routers.tally.as_mut().expect("the caller has looked");
        if thread == MAIN && action != Action::Transfer {
            cycles.scalar = 1;
        } else {
            let transfer = &self.transfers[pe * self.program.threads + thread];
            tally.spend(pe, thread, Cycles { transfer: transfer.step_cycles.into(), ..Cycles::default() });
        }
        tally.spend(pe, MAIN, cycles);
        if thread == MAIN && action == Action::Halt {
            tally.timeline.leave(pe, start + 1);
        }
    }
}
