//! Picks a core's next task: the one with the lowest id that is activated and not blocked.

use waferc_fabric::isa::Flow;
use waferc_fabric::target::MAX_QUEUES;

use super::core::{State, Turn};
use super::elements::Polls;
use crate::architecture::{Architecture, TEARDOWN_TASK};
use crate::program::Signal;

/// In a routine's link: it was started as a task.
pub(super) const TASK_END: u32 = u32::MAX;

/// The places of a mask's bits, from the lowest.
pub(super) fn bits(mask: u32) -> impl Iterator<Item = u8> {
    std::iter::successors(Some(mask), |mask| Some(mask & mask.wrapping_sub(1)))
        .take_while(|&mask| mask != 0)
        .map(|mask| mask.trailing_zeros() as u8)
}

impl Turn<'_, '_> {
    /// Gives the router the routes and the queues that the program starts with.
    pub fn load(&mut self) {
        let mut inputs = self.program.queues[Flow::Input as usize].map(Option::flatten);
        // On wse2 the data task of a colour that has no queue is given a free one.
        for color in bits(self.program.data_tasks).filter(|_| self.layout.architecture == Architecture::Wse2) {
            if let Some(free) =
                (2..MAX_QUEUES).rfind(|&queue| inputs[queue].is_none() && !inputs.contains(&Some(color)))
            {
                inputs[free] = Some(color);
            }
        }
        for (queue, color) in (0..).zip(inputs).filter(|it| it.1.is_some()) {
            self.routers.bind(self.pe, Flow::Input, queue, color);
        }
        self.layout.tiles[self.pe].colors.iter().for_each(|(&color, &config)| self.install(color, config));
    }

    /// Starts an exported function. The launch before it has left nothing in the fabric.
    pub fn launch(&mut self, routine: u32, arguments: &[u32], start: u64) {
        self.core.transfers.clear();
        (self.core.finished, self.core.unflushed, self.core.alarm) = (None, 0, start);
        self.enter(routine, arguments, start);
        self.routers.wake(start, self.pe);
    }

    fn enter(&mut self, routine: u32, arguments: &[u32], time: u64) {
        let (routine, core) = (&self.program.routines[routine as usize], &mut *self.core);
        for (&(reg, lane), &argument) in routine.numbers.iter().zip(arguments) {
            core.registers[reg as usize] = lane.extend(argument);
        }
        core.registers[routine.link as usize] = TASK_END;
        (core.state, core.pc, core.time) = (State::Running, routine.entry, time);
    }

    /// The input queue whose words activate a data task.
    pub fn queue_of_task(&self, id: u8) -> Option<u8> {
        if self.layout.architecture == Architecture::Wse3 {
            Some(id)
        } else {
            self.routers.queue_of(self.pe, Flow::Input, id)
        }
    }

    /// Says whether any task could be started. If none, the queues that could change that are watched.
    pub fn start_task(&mut self) -> bool {
        let (pe, now, data_tasks) = (self.pe, self.routers.now(), self.program.data_tasks);
        for id in bits((self.core.activated | data_tasks) & !self.core.blocked) {
            let Some((routine, _)) = self.program.tasks[usize::from(id)] else { continue };
            let (mut time, mut word) = (now, 0);
            if data_tasks >> id & 1 == 1 {
                let Some(queue) = self.queue_of_task(id) else { continue };
                let Some(arrival) = self.routers.ready(pe, Flow::Input, queue) else { continue };
                time = arrival.max(now);
                word = self.routers.take(pe, queue, time);
            }
            self.core.activated &= !(1 << id);
            self.start(id.into(), routine, word, time);
            return true;
        }
        for flow in [Flow::Input, Flow::Output] {
            for queue in bits(self.core.flushing[flow as usize].into()) {
                if self.routers.queued(pe, flow, queue) > 0 {
                    self.routers.watch(pe, flow, queue);
                    continue;
                }
                self.core.flushing[flow as usize] &= !(1 << queue);
                self.core.unflushed &= !(u8::from(flow == Flow::Output) << queue);
                self.core.flushed = Some((flow, queue));
                let handler = self.program.handlers[flow as usize][usize::from(queue)];
                self.start(TEARDOWN_TASK, handler.expect("only a queue with a handler is flushed"), 0, now);
                return true;
            }
        }
        false
    }

    /// The task now knows of the end of the operations that have signalled it, and of those that signal none.
    fn start(&mut self, id: u32, routine: u32, word: u32, time: u64) {
        self.core.polls = Polls::default();
        self.core.transfers.retain(|transfer| !transfer.has_ended || transfer.then.is_some_and(|(_, task)| task != id));
        self.enter(routine, &[word], time + u64::from(self.layout.target.core.wait_cycles.div_ceil(2)));
    }

    /// Refuses a signal for what is no task, or for none that could take it.
    pub fn check_signal(&self, signal: Signal, id: u32) -> Result<(), String> {
        let is_local =
            self.program.tasks.get(id as usize).is_some_and(Option::is_some) && self.program.data_tasks >> id & 1 == 0;
        if id >= TEARDOWN_TASK || signal == Signal::Activate && !is_local {
            return Err(format!("no local task has the id {id}; bind one with `@bind_local_task`"));
        }
        Ok(())
    }

    pub fn signal(&mut self, signal: Signal, id: u32) {
        match signal {
            Signal::Activate => self.core.activated |= 1 << id,
            Signal::Block => self.core.blocked |= 1 << id,
            Signal::Unblock => self.core.blocked &= !(1 << id),
        }
    }
}
