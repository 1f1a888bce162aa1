//! What a core does to its queues.

use waferc_fabric::routing::Flow;
use waferc_fabric::target::MAX_QUEUES;

use super::Routers;
use crate::engine::fifo::{CORE_WAITS, FifoId, ROUTER_WAITS, Slot, VOID};
use crate::processor::Mark;

impl Routers<'_> {
    #[inline(always)]
    pub(in crate::engine) fn queue(&self, pe: usize, flow: Flow, queue: u8) -> FifoId {
        self.queues[pe].fifos[flow as usize][usize::from(queue) % MAX_QUEUES]
    }

    pub(in crate::engine) fn queue_for(&self, pe: usize, flow: Flow, color: u8) -> FifoId {
        self.queue_of(pe, flow, color).map_or(VOID, |queue| self.queue(pe, flow, queue))
    }

    /// The colour that a queue is bound to.
    #[inline(always)]
    pub fn color(&self, pe: usize, flow: Flow, queue: u8) -> Option<u8> {
        self.queues[pe].colors[flow as usize][usize::from(queue) % MAX_QUEUES]
    }

    /// The queue that is bound to a colour.
    pub fn queue_of(&self, pe: usize, flow: Flow, color: u8) -> Option<u8> {
        self.queues[pe].colors[flow as usize].iter().position(|&bound| bound == Some(color)).map(|queue| queue as u8)
    }

    /// Binds an empty queue to a colour that no other queue of its flow has, or to none.
    pub fn bind(&mut self, pe: usize, flow: Flow, queue: u8, color: Option<u8>) {
        let (target, Self { queues, fifos, .. }) = (self.target, &mut *self);
        let before = std::mem::replace(&mut queues[pe].colors[flow as usize][usize::from(queue)], color);
        let fifo = &mut queues[pe].fifos[flow as usize][usize::from(queue)];
        if *fifo == VOID {
            let depths = if flow == Flow::Input { &target.input_queues } else { &target.output_queues };
            *fifo = fifos.add(depths[usize::from(queue)] + target.ramp_cycles, target.ramp_cycles, 0);
        }
        for color in before.into_iter().chain(color) {
            if self.route_of(pe, color).is_some() {
                self.connect(pe, color);
            }
        }
    }

    /// The wavelets in a queue, and on the ramp to or from it.
    #[inline]
    pub fn queued(&self, pe: usize, flow: Flow, queue: u8) -> usize {
        self.fifos.get(self.queue(pe, flow, queue)).len.into()
    }

    /// Has the core visited when its router next uses a queue.
    #[inline]
    pub fn watch(&mut self, pe: usize, flow: Flow, queue: u8) {
        self.fifos.ring(self.queue(pe, flow, queue)).fifo.flags |= CORE_WAITS;
    }

    /// From when an input queue has a word, or an output queue has room. If that is not known yet, it is watched.
    #[inline(always)]
    pub fn ready(&mut self, pe: usize, flow: Flow, queue: u8) -> Option<u64> {
        let mut ring = self.fifos.ring(self.queue(pe, flow, queue));
        let time = if flow == Flow::Input { ring.front().map(Slot::time) } else { ring.room() };
        if time.is_none() {
            ring.fifo.flags |= CORE_WAITS;
        }
        time
    }

    /// Takes the word of an input queue in a cycle in which it is ready, and which is not past.
    #[inline(always)]
    pub fn take(&mut self, pe: usize, queue: u8, cycle: u64) -> u32 {
        let color = self.color(pe, Flow::Input, queue);
        let mut ring = self.fifos.ring(self.queue(pe, Flow::Input, queue));
        if ring.take_flag(ROUTER_WAITS) {
            self.wheel.wake(cycle + 1, pe, 1 << color.unwrap_or(0));
        }
        ring.pop(cycle + 1)
    }

    /// Gives a wavelet to an output queue that is ready. It leaves the core at the start of a coming cycle.
    #[inline(always)]
    pub fn give(&mut self, pe: usize, queue: u8, leaves: u64, word: u32, mark: Mark) {
        let (color, arrives) = (self.color(pe, Flow::Output, queue), leaves + self.ramp_cycles);
        let mut ring = self.fifos.ring(self.queue(pe, Flow::Output, queue));
        ring.push(Slot::new(arrives, word, mark));
        if ring.fifo.len == 1 {
            self.wheel.wake(arrives, pe, 1 << color.unwrap_or(0));
        }
    }
}
