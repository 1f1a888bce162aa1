//! A core that gives out its datapath one cycle at a time.

use bytemuck::zeroed_vec;
use waferc_fabric::routing::Flow;

use super::router::Router;
use crate::Fault;
use crate::processor::{Action, Descriptor, Mark, Needs, Processor, Program, State, Transfer};

const MAIN: usize = 0;

pub(super) struct Core {
    pub router: usize,
    pub state: State,
    pub memory: Vec<u8>,
    descriptors: Vec<Descriptor>,
    transfers: Vec<Transfer>,
    /// The turns that the main thread needs before its action, of which a halted core has none.
    debt: u64,
    action: Option<Action>,
    running: Vec<bool>,
    last: usize,
    free_from: u64,
}

impl Core {
    pub fn new(program: &Program, [x, y]: [u32; 2], router: usize) -> Self {
        Self {
            router,
            state: State::new(x, y),
            memory: vec![0; program.region.data_bytes as usize],
            descriptors: zeroed_vec(program.descriptors),
            transfers: vec![Transfer::idle(); program.threads],
            debt: 0,
            action: Some(Action::Resume),
            running: vec![false; program.threads],
            last: MAIN,
            free_from: 0,
        }
    }

    pub fn has_halted(&self) -> bool {
        self.action.is_none()
    }

    pub fn restart(&mut self) {
        self.state.restart();
        self.action = Some(Action::Resume);
    }

    pub fn bind(&mut self, router: &mut Router, flow: Flow, queue: u8, color: Option<u8>) {
        self.state.bind(flow, queue, color);
        router.queues[flow as usize][usize::from(queue)].0 = color;
    }

    fn processor(&mut self) -> Processor<'_> {
        let Self { state, descriptors, transfers, memory, .. } = self;
        Processor { state, descriptors, transfers, memory }
    }

    /// Follows its router's cycle `now`.
    pub fn cycle(
        &mut self,
        program: &Program,
        router: &mut Router,
        now: u64,
        last_event: &mut u64,
    ) -> Result<(), Fault> {
        if self.action == Some(Action::Resume) && self.debt == 0 {
            let (debt, action) = self.processor().run(program, 1);
            (self.debt, self.action) = (debt.cycles, Some(action));
        }
        let Some(action) = self.action.filter(|_| now >= self.free_from) else { return Ok(()) };
        let mut round = (1..=program.threads).map(|later| (self.last + later) % program.threads);
        let Some(thread) = round.find(|&thread| self.is_ready(thread, action, router, now)) else { return Ok(()) };
        (self.last, self.free_from) = (thread, now + 1);
        if thread != MAIN {
            self.running[thread] = self.step(thread, router, now, last_event);
        } else if self.debt > 0 {
            self.debt -= 1;
        } else {
            self.act(program, action, router, now, last_event)?;
        }
        *last_event = self.free_from.max(*last_event);
        Ok(())
    }

    fn is_ready(&self, thread: usize, action: Action, router: &Router, now: u64) -> bool {
        let queue = |flow: Flow, queue: u8| &router.queues[flow as usize][usize::from(queue)].1;
        let can = |Needs { inputs, output }| {
            inputs.into_iter().flatten().all(|input| queue(Flow::Input, input).front(now).is_some())
                && output.is_none_or(|output| queue(Flow::Output, output).has_room())
        };
        match action {
            _ if thread != MAIN => self.running[thread] && can(self.transfers[thread].needs()),
            _ if self.debt > 0 => true,
            Action::Transfer => can(self.transfers[MAIN].needs()),
            Action::Send { queue, .. } => can(Needs { inputs: [None; 2], output: Some(queue) }),
            Action::Receive { queue, .. } => can(Needs { inputs: [Some(queue), None], output: None }),
            Action::Wait(thread) => self.running.get(usize::from(thread) + 1) != Some(&true),
            Action::Halt => !self.running.contains(&true),
            Action::Unbind { flow, queue: number, .. } => queue(flow, number).wavelets.is_empty(),
            Action::Unroute { color, .. } => router.is_drained(color, now),
            Action::Launch(_) | Action::Bind { .. } | Action::Route { .. } | Action::Fault | Action::Resume => true,
        }
    }

    fn act(
        &mut self,
        program: &Program,
        action: Action,
        router: &mut Router,
        now: u64,
        last_event: &mut u64,
    ) -> Result<(), Fault> {
        match action {
            Action::Transfer if self.step(MAIN, router, now, last_event) => return Ok(()),
            Action::Send { queue, word, mark } => give(router, queue, word, mark, now + 1, last_event),
            Action::Receive { queue, dst } => self.state.set(dst, take(router, queue)),
            Action::Launch(thread) => {
                let thread = usize::from(thread) + 1;
                self.running[thread] = self.transfers[thread].left > 0;
            }
            Action::Unbind { flow, queue, .. } => self.bind(router, flow, queue, None),
            Action::Bind { flow, queue, color } => self.bind(router, flow, queue, Some(color)),
            Action::Unroute { color, .. } => router.install(color, None),
            Action::Route { color, reroute } => {
                router.install(color, Some(program.region.reroutes[reroute as usize].clone()));
            }
            Action::Halt => {
                self.action = None;
                return Ok(());
            }
            Action::Fault => {
                let site = Box::new(program.site(self.state.position.map(u32::from), self.state.pc));
                return Err(Fault::Illegal {
                    cycle: now,
                    site,
                    problem: self.processor().violation(program).to_string(),
                });
            }
            Action::Transfer | Action::Wait(_) | Action::Resume => {}
        }
        let (debt, next) = self.processor().retire(program, action);
        (self.debt, self.action) = (debt, Some(next));
        Ok(())
    }

    /// Takes one step of a thread's transfer, and says whether any of it is left.
    fn step(&mut self, thread: usize, router: &mut Router, now: u64, last_event: &mut u64) -> bool {
        let transfer = &mut self.transfers[thread];
        let Needs { inputs, output } = transfer.needs();
        let word = transfer.step(&mut self.memory, inputs.map(|queue| queue.map_or(0, |queue| take(router, queue))));
        self.free_from = now + u64::from(transfer.step_cycles);
        output.into_iter().for_each(|queue| give(router, queue, word, Mark::Data, self.free_from, last_event));
        transfer.left > 0
    }
}

fn take(router: &mut Router, queue: u8) -> u32 {
    router.queues[Flow::Input as usize][usize::from(queue)].1.wavelets.pop_front().expect("the thread was ready").word
}

fn give(router: &mut Router, queue: u8, word: u32, mark: Mark, leaves: u64, last_event: &mut u64) {
    router.queues[Flow::Output as usize][usize::from(queue)].1.push(word, mark, leaves, last_event);
}
