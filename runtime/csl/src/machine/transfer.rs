//! Operations on the fabric, which move a word at a time, on the main thread or on a microthread.
//!
//! One keeps its memory, its queues and its microthread until the program can know that it has ended, and not only
//! until it happens to end. So a missing wait is found whatever the timing.

use std::cell::OnceCell;

use waferc_fabric::isa::{Flow, Operation};
use waferc_sim::{Mark, Routers};

use super::core::{State, Turn};
use super::execute::Operands;
use super::stream::{Pattern, Walk};
use super::tasks::bits;
use crate::architecture::{Architecture, PAYLOADS};
use crate::error::Error;
use crate::layout::Layout;
use crate::program::{ADVANCES, CONTROL, NO_COLOR, Operand, PACKED, Program, RESULT, Signal, Vector, load, store};

/// An operand on the fabric.
#[derive(Clone, Copy)]
pub(super) struct Port {
    pub queue: u8,
    pub color: u8,
    /// Whether a word carries two elements.
    is_packed: bool,
    /// The word that is being unpacked or packed.
    word: u32,
}

pub(super) struct Transfer {
    /// The instruction that started it.
    pub pc: u32,
    /// None on the main thread.
    pub microthread: Option<u8>,
    pub then: Option<(Signal, u32)>,
    pub has_ended: bool,
    /// By operand.
    pub ports: [Option<Port>; 4],
    operands: Operands,
    /// By operand: a bit for each 16-bit word of memory that it covers, made when another access comes near.
    covered: [OnceCell<Vec<bool>>; 4],
    operation: Operation,
    function: fn(Operation, u32, u32, u32) -> u32,
    done: u32,
    /// The flags of its output.
    flags: u32,
    /// Whether it does two elements a cycle.
    is_paired: bool,
}

pub(super) fn flow_of(operand: usize) -> Flow {
    if operand == RESULT { Flow::Output } else { Flow::Input }
}

/// Refuses an access that meets the memory of an operation in flight, if either writes.
pub(super) fn check_sharing(
    layout: &Layout,
    program: &Program,
    transfers: &[Transfer],
    pattern: &Pattern,
    writes: bool,
) -> Result<(), String> {
    let hull = pattern.hull();
    for transfer in transfers {
        for (at, walk) in transfer.operands.walks.iter().enumerate().filter(|it| writes || it.0 == RESULT) {
            let Some(Walk { pattern: other, .. }) = walk else { continue };
            let other_hull = other.hull();
            if hull.end <= other_hull.start || other_hull.end <= hull.start {
                continue;
            }
            let first = other_hull.start as usize / 2;
            let covered = transfer.covered[at].get_or_init(|| {
                let mut covered = vec![false; other_hull.end as usize / 2 - first];
                other.words().for_each(|word| covered[word - first] = true);
                covered
            });
            if pattern.words().any(|word| covered.get(word.wrapping_sub(first)) == Some(&true)) {
                let place = program.sites[transfer.pc as usize].describe(&layout.files);
                let [own, theirs] = [writes, at == RESULT].map(|writes| if writes { "writes" } else { "reads" });
                return Err(format!("this {own} memory that the operation in flight from {place} {theirs}; {WAIT}"));
            }
        }
    }
    Ok(())
}

pub(super) const WAIT: &str = "wait for the task that its end activates or unblocks";

impl Transfer {
    pub fn uses(&self, flow: Flow, queue: u8) -> bool {
        self.ports
            .iter()
            .enumerate()
            .any(|(at, port)| flow_of(at) == flow && port.is_some_and(|port| port.queue == queue))
    }

    pub fn output(&self) -> Option<Port> {
        self.ports[RESULT]
    }

    pub fn writes_memory(&self) -> bool {
        self.operands.walks[RESULT].is_some()
    }

    /// The elements that it has done, and all that it has.
    pub fn progress(&self) -> [u32; 2] {
        [self.done, self.operands.elements]
    }

    /// Whether its next step takes or gives a word through an operand's port.
    #[inline(always)]
    fn moves_word(&self, operand: usize, port: &Port) -> bool {
        let [done, all] = self.progress();
        if operand == RESULT {
            !port.is_packed || done % 2 == 1 || done + 1 >= all
        } else {
            done < all && (!port.is_packed || done % 2 == 0)
        }
    }

    /// From when its next step can be taken, or else the operand that it waits for, whose queue is then watched.
    #[inline(always)]
    pub fn ready(&self, routers: &mut Routers, pe: usize) -> Result<u64, usize> {
        let mut time = 0;
        for (at, port) in self.ports.iter().enumerate() {
            if let Some(port) = port.as_ref().filter(|port| self.moves_word(at, port)) {
                if at == RESULT
                    && routers.color(pe, Flow::Output, port.queue) != Some(port.color)
                    && !claim(routers, pe, port)
                {
                    return Err(at);
                }
                time = routers.ready(pe, flow_of(at), port.queue).ok_or(at)?.max(time);
            }
        }
        Ok(time)
    }

    /// Does one element in a cycle or, after the last, advances its switch. Returns the cycles that it takes.
    #[inline(always)]
    fn step(&mut self, routers: &mut Routers, pe: usize, memory: &mut [u8], cycle: u64) -> Result<u64, &'static str> {
        let ([done, all], mut values) = (self.progress(), [self.operands.value; 3]);
        if let Some(port) = self.ports[RESULT].filter(|_| done == all) {
            routers.give(pe, port.queue, cycle + 1, 0, Mark::Advance);
            self.has_ended = true;
            return Ok(1);
        }
        for (at, value) in values.iter_mut().enumerate() {
            if let Some(walk) = &mut self.operands.walks[at] {
                *value = load(memory, walk.step(), walk.pattern.width);
            } else if let Some(port) = &mut self.ports[at] {
                port.word =
                    if port.is_packed && done % 2 == 1 { port.word >> 16 } else { routers.take(pe, port.queue, cycle) };
                *value = port.word;
            }
        }
        let result = (self.function)(self.operation, values[0], values[1], values[2]);
        if let Some(walk) = &mut self.operands.walks[RESULT] {
            store(memory, walk.step(), walk.pattern.width, result);
        } else if let Some(mut port) = self.ports[RESULT] {
            port.word = if !port.is_packed {
                result
            } else if done % 2 == 0 {
                result & 0xffff
            } else {
                port.word | result << 16
            };
            if self.flags & CONTROL != 0 {
                let command = PAYLOADS.iter().position(|&payload| payload == port.word);
                let command =
                    command.ok_or("this control wavelet is unknown; send what `encode_single_payload` gives")?;
                routers.give(pe, port.queue, cycle + 1, [Routers::NO_COMMAND, 0][command], Mark::Control);
            } else if self.moves_word(RESULT, &port) {
                routers.give(pe, port.queue, cycle + 1, port.word, Mark::Data);
            }
            self.ports[RESULT] = Some(port);
        }
        self.done += 1;
        self.has_ended = self.done == all && self.flags & ADVANCES == 0;
        Ok((!self.is_paired || done % 2 == 1 || self.done == all).into())
    }
}

/// Has the router take an output queue's words on a colour. The words that went before, in that queue or on that colour,
/// must have left; if they have not, the queue that they are in is watched.
#[cold]
pub(super) fn claim(routers: &mut Routers, pe: usize, port: &Port) -> bool {
    let rival = routers.queue_of(pe, Flow::Output, port.color);
    if let Some(full) = rival.into_iter().chain([port.queue]).find(|&queue| routers.queued(pe, Flow::Output, queue) > 0)
    {
        routers.watch(pe, Flow::Output, full);
        return false;
    }
    rival.into_iter().for_each(|rival| routers.bind(pe, Flow::Output, rival, None));
    routers.bind(pe, Flow::Output, port.queue, Some(port.color));
    true
}

impl Turn<'_, '_> {
    /// Refuses the use of a queue that an operation in flight has.
    pub fn check_free(&self, flow: Flow, queue: u8) -> Result<(), String> {
        let Some(other) = self.core.transfers.iter().find(|it| it.uses(flow, queue)) else { return Ok(()) };
        Err(format!("{flow} queue {queue} is in use by the operation in flight from {}; {WAIT}", self.place(other.pc)))
    }

    pub fn port(&self, flow: Flow, [_, queue, named, flags]: [u32; 4], width: usize) -> Result<Port, String> {
        let architecture = self.layout.architecture;
        let queue = architecture.queue(flow, queue.into())?;
        let bound = match (flow, architecture) {
            (Flow::Input, _) => {
                self.program.queues[flow as usize][usize::from(queue)].and(self.routers.color(self.pe, flow, queue))
            }
            (Flow::Output, Architecture::Wse2) => Some(architecture.color(named.into())?),
            (Flow::Output, Architecture::Wse3) => self.core.outputs[usize::from(queue)],
        };
        let color =
            bound.ok_or_else(|| format!("{flow} queue {queue} is not initialised; call `@initialize_queue` for it"))?;
        self.check_free(flow, queue)?;
        let sends = |it: &&Transfer| flow == Flow::Output && it.ports[RESULT].is_some_and(|port| port.color == color);
        let mut data_tasks = bits(self.program.data_tasks & !self.core.blocked);
        if named != NO_COLOR && named != u32::from(color) {
            Err(format!("a DSD names colour {named}, but its {flow} queue {queue} has colour {color}; make them agree"))
        } else if let Some(other) = self.core.transfers.iter().find(sends) {
            Err(format!(
                "colour {color} is being sent by the operation in flight from {}; {WAIT}",
                self.place(other.pc)
            ))
        } else if flow == Flow::Input && data_tasks.any(|id| self.queue_of_task(id) == Some(queue)) {
            Err(format!("a data task takes the words of input queue {queue} too; `@block` it first"))
        } else if self.core.flushing[flow as usize] >> queue & 1 == 1 {
            Err(format!("{flow} queue {queue} is being flushed; wait for its handler"))
        } else {
            Ok(Port { queue, color, is_packed: width == 2 && flags & PACKED != 0, word: 0 })
        }
    }

    pub fn start_transfer(&mut self, vector: &Vector) -> Result<(), String> {
        let (operands, mut ports, mut flags) = (self.operands(vector)?, [None; 4], 0);
        for (at, operand) in vector.operands.iter().enumerate() {
            if let Operand::Queue(fields) = operand {
                let fields = fields.map(|reg| self.core.registers[reg as usize]);
                let port = self.port(flow_of(at), fields, vector.lane(at).bytes())?;
                if at != RESULT && ports.iter().flatten().any(|other: &Port| other.queue == port.queue) {
                    return Err(format!(
                        "this reads input queue {} twice; receive one operand into memory first",
                        port.queue
                    ));
                }
                (ports[at], flags) = (Some(port), fields[3]);
            }
        }
        // CSL lists a multiply-add's third source first.
        let first = [RESULT, 2, 0, 1].into_iter().find_map(|at| ports[at]).map(|port| port.queue);
        let microthread = vector.microthread.or(first).filter(|_| vector.is_async);
        if let Some((number, other)) =
            microthread.zip(self.core.transfers.iter().find(|it| it.microthread == microthread))
        {
            let remedy = match self.layout.architecture {
                Architecture::Wse2 => {
                    "on wse2 it is the number of the output queue, or else of the input, so use another queue"
                }
                Architecture::Wse3 => "give this one another `.ut_id`",
            };
            return Err(format!(
                "microthread {number} is in use by the operation in flight from {}; {remedy}",
                self.place(other.pc)
            ));
        }
        let then = vector.then.map(|(signal, reg)| (signal, self.core.registers[reg as usize]));
        then.map_or(Ok(()), |(signal, id)| self.check_signal(signal, id))?;
        let is_dense = operands.walks.iter().flatten().all(|walk| walk.pattern.is_dense());
        self.save_addresses(vector);
        let (is_paired, core) =
            (vector.timing.rate > 1 && is_dense && ports.iter().flatten().all(|port| port.is_packed), &mut *self.core);
        core.unflushed |= ports[RESULT].map_or(0, |port| 1 << port.queue);
        core.datapath = core.datapath.max(core.time + u64::from(vector.timing.issue));
        core.state = if vector.is_async { State::Running } else { State::Blocked };
        core.transfers.push(Transfer {
            pc: core.pc,
            microthread,
            then,
            has_ended: false,
            ports,
            operands,
            covered: Default::default(),
            operation: vector.operation,
            function: vector.kernel.one,
            done: 0,
            flags,
            is_paired,
        });
        Ok(())
    }

    /// Gives the operations a step each in turn, for as long as the queues say when any can take one.
    pub fn step_transfers(&mut self) -> Result<(), Error> {
        let (pe, now, mut at, mut idle) = (self.pe, self.routers.now(), 0, 0);
        while idle < self.core.transfers.len() {
            let core = &mut *self.core;
            at = if at + 1 < core.transfers.len() { at + 1 } else { 0 };
            let transfer = &mut core.transfers[at];
            let Some(ready) = (!transfer.has_ended).then(|| transfer.ready(self.routers, pe).ok()).flatten() else {
                idle += 1;
                continue;
            };
            let (cycle, pc) = (ready.max(core.datapath).max(now), transfer.pc);
            let cycles = match transfer.step(self.routers, pe, &mut core.memory, cycle) {
                Ok(cycles) => cycles,
                Err(problem) => return Err(self.fault(pc, problem)),
            };
            // A task that is under way loses the cycle.
            core.time += if core.state != State::Blocked && core.time > cycle { cycles } else { 0 };
            (core.datapath, idle) = (cycle + cycles, 0);
            if transfer.has_ended {
                core.time = core.time.max(core.datapath);
                if transfer.microthread.is_none() {
                    core.transfers.remove(at);
                    core.state = State::Running;
                } else if let Some((signal, id)) = transfer.then {
                    self.signal(signal, id);
                }
            }
        }
        Ok(())
    }
}
