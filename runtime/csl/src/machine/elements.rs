//! What a task does to its queues one word at a time: the elements of a `@map`, and polls of their status.
//!
//! Where it cannot go on it stalls, and tries the instruction again in each of its turns.

use waferc_fabric::isa::{Flow, Lane};
use waferc_fabric::target::MAX_QUEUES;
use waferc_sim::Mark;

use super::core::{State, Turn};
use super::stream::check_extent;
use super::tasks::bits;
use super::transfer::claim;
use crate::program::{ADVANCES, CONTROL, PACKED, Reg};

/// A core is compared with its earlier self after so many polls with one answer.
const PATIENCE: u32 = 32;

/// The polls that a task has made in a row, at one instruction and with one answer.
#[derive(Default)]
pub(super) struct Polls {
    pc: u32,
    status: u32,
    count: u32,
    /// Its registers and its memory at the last one. If they come again, it will spin until the answer changes.
    before: Option<(Vec<u32>, Vec<u8>)>,
    is_spinning: bool,
}

impl Polls {
    pub fn is_counting(&self) -> bool {
        self.count > 0
    }
}

impl Turn<'_, '_> {
    /// Gives a mask of the output queues that are empty.
    pub fn poll(&mut self, to: Reg) {
        let full = (0..MAX_QUEUES as u8).filter(|&queue| self.routers.queued(self.pe, Flow::Output, queue) > 0);
        let (full, core) = (full.fold(0_u8, |all, queue| all | 1 << queue), &mut *self.core);
        let (status, polls) = (u32::from(!full), &mut core.polls);
        let sending = core.transfers.iter().filter_map(|it| it.output()).fold(0, |all, port| all | 1 << port.queue);
        core.unflushed &= full | sending;
        core.registers[to as usize] = status;
        if (polls.pc, polls.status) != (core.pc, status) {
            *polls = Polls { pc: core.pc, status, ..Polls::default() };
        }
        polls.count += 1;
        polls.is_spinning |= polls.before.take().is_some_and(|it| it.0 == core.registers && it.1 == core.memory);
        if polls.is_spinning {
            core.state = State::Stalled(Flow::Output, bits(full.into()).next());
            bits(full.into()).for_each(|queue| self.routers.watch(self.pe, Flow::Output, queue));
        } else if polls.count % PATIENCE == 0 {
            polls.before = Some((core.registers.clone(), core.memory.clone()));
        }
    }

    /// Takes or gives the element of a number. The first is in the routers' own time, and checks the DSD.
    pub fn exchange(&mut self, flow: Flow, lane: Lane, state: usize, index: u32, value: usize) -> Result<(), String> {
        let pe = self.pe;
        let [extent, queue, color, flags, word] = std::array::from_fn(|at| self.core.registers[state + at]);
        let (queue, is_packed) = (queue as u8, lane.bytes() == 2 && flags & PACKED != 0);
        if index == 0 {
            let port = self.port(flow, [check_extent(extent)?, queue.into(), color, flags], lane.bytes())?;
            if flags & (CONTROL | ADVANCES) != 0 {
                return Err(
                    "the interpreter's `@map` sends only data; use `@mov32` with `.control` or `.advance_switch`"
                        .into(),
                );
            } else if flow == Flow::Output
                && self.routers.color(pe, flow, queue) != Some(port.color)
                && !claim(self.routers, pe, &port)
            {
                self.core.state = State::Stalled(flow, Some(queue));
                return Ok(());
            }
        }
        let (core, is_second) = (&mut *self.core, is_packed && index % 2 == 1);
        let moves_word = if flow == Flow::Input { !is_second } else { !is_packed || is_second || index + 1 == extent };
        if moves_word {
            let Some(ready) = self.routers.ready(pe, flow, queue) else {
                core.state = State::Stalled(flow, Some(queue));
                return Ok(());
            };
            core.time = core.time.max(ready);
        }
        let own = core.registers[value];
        core.registers[state + 4] = match flow {
            Flow::Input if moves_word => self.routers.take(pe, queue, core.time),
            Flow::Input => word >> 16,
            Flow::Output if is_second => word & 0xffff | own << 16,
            Flow::Output => own & u32::MAX >> (32 - 8 * lane.bytes()),
        };
        if flow == Flow::Input {
            core.registers[value] = lane.extend(core.registers[state + 4]);
        } else if moves_word {
            core.unflushed |= 1 << queue;
            self.routers.give(pe, queue, core.time + 1, core.registers[state + 4], Mark::Data);
        }
        Ok(())
    }
}
