//! Explains a launch that has not ended well, by following routes from each waiter to whom it waits for.

use waferc_fabric::isa::Flow;
use waferc_fabric::routing::Direction;
use waferc_fabric::target::MAX_QUEUES;

use super::Machine;
use super::core::State;
use super::tasks::bits;
use super::transfer::flow_of;
use crate::error::Error;

/// The most waits that a message lists.
const MAX_WAITS: usize = 6;

/// What keeps a PE from its end.
struct Wait {
    pc: u32,
    cause: String,
    /// The PE that could end the wait.
    on: Option<usize>,
}

impl Machine<'_> {
    /// Says what is wrong, if anything, now that nothing moves.
    pub(super) fn diagnose(&mut self) -> Result<(), Error> {
        let is_blocked = |core: &super::Core| {
            core.state != State::Idle || core.transfers.iter().any(|it| !it.has_ended) || core.flushing != [0; 2]
        };
        let stuck = self
            .cores
            .iter()
            .position(is_blocked)
            .or_else(|| self.cores.iter().position(|core| core.finished.is_none()));
        let Some(first) = stuck else { return self.stranded().map_or(Ok(()), |(error, _)| Err(error)) };
        let (mut next, mut passed, mut lines, mut pc) = (Some(first), Vec::new(), Vec::new(), None);
        while let Some(pe) = next.filter(|pe| !passed.contains(pe)) {
            let wait = self.wait(pe);
            lines.push(format!("\n  {}: {} {}", self.turn(pe).place(wait.pc), self.layout.name(pe), wait.cause));
            passed.push(pe);
            (next, pc) = (wait.on, pc.or(Some(wait.pc)));
        }
        if lines.len() > MAX_WAITS {
            let left_out = format!("\n  and so on, through {} more PEs, until", lines.len() - MAX_WAITS);
            lines.splice(MAX_WAITS / 2..lines.len() - MAX_WAITS / 2, [left_out]);
        }
        let site = self.layout.program(first).sites[pc.unwrap_or(0) as usize];
        let message = "deadlock; give each send a receive of its length on a whole route, and end each PE with `unblock_cmd_stream`";
        Err(site.error(&self.layout.files, format!("{message}:{}", lines.concat())))
    }

    fn wait(&mut self, pe: usize) -> Wait {
        let (core, program) = (&self.cores[pe], self.layout.program(pe));
        if let State::Stalled(flow, queue) = core.state {
            let (pc, color) = (core.pc, queue.and_then(|queue| self.routers.color(pe, flow, queue)));
            let Some(color) = color else {
                return Wait { pc, cause: "waits here for what no queue will bring".into(), on: None };
            };
            let (verb, (on, cause)) = self.holdup(pe, flow, queue.unwrap_or(0), color);
            return Wait { pc, cause: format!("waits to {verb} colour {color}, {cause}"), on };
        }
        let unended = core.transfers.iter().filter(|it| !it.has_ended);
        if let Some(transfer) = unended.min_by_key(|it| it.microthread.is_some())
            && let Err(operand) = transfer.ready(&mut self.routers, pe)
            && let Some(port) = transfer.ports[operand]
        {
            let (pc, [done, all], flow) = (transfer.pc, transfer.progress(), flow_of(operand));
            let (verb, (on, cause)) = self.holdup(pe, flow, port.queue, port.color);
            return Wait {
                pc,
                cause: format!("waits to {verb} colour {}, after {done} of {all} elements, {cause}", port.color),
                on,
            };
        }
        let (pc, blocked) =
            (core.pc, bits(core.activated & core.blocked).find_map(|id| program.tasks[usize::from(id)]));
        let cause = if let Some(queue) = bits(core.flushing[Flow::Output as usize].into()).next() {
            let (on, cause) = self.drain(pe, queue, 0);
            return Wait { pc, cause: format!("waits for output queue {queue} to empty of words {cause}"), on };
        } else if let Some(queue) = bits(core.flushing[Flow::Input as usize].into()).next() {
            format!("waits for input queue {queue} to empty, which nothing reads")
        } else if core.finished.is_some() {
            "has already called `unblock_cmd_stream`".into()
        } else if let Some((routine, _)) = blocked {
            format!("has activated the task `{}`, which nothing will unblock", program.routines[routine as usize].name)
        } else {
            "has ended its last task without calling `unblock_cmd_stream`".into()
        };
        Wait { pc, cause, on: None }
    }

    /// What a PE does with a queue, and what keeps it from that.
    fn holdup(&mut self, pe: usize, flow: Flow, queue: u8, color: u8) -> (&'static str, (Option<usize>, String)) {
        match flow {
            Flow::Input => ("receive", self.follow(pe, color, None, Some(Direction::Ramp))),
            Flow::Output => ("send", self.drain(pe, queue, color)),
        }
    }

    /// What holds up the words in an output queue or, if it is empty, those of a colour in another.
    fn drain(&mut self, pe: usize, queue: u8, color: u8) -> (Option<usize>, String) {
        let held =
            self.routers.color(pe, Flow::Output, queue).filter(|_| self.routers.queued(pe, Flow::Output, queue) > 0);
        self.follow(pe, held.unwrap_or(color), Some(Direction::Ramp), None)
    }

    /// Goes upstream while a router has no word, and downstream while it has no room. Words wait to come in by
    /// `entrance`, or are awaited at `exit`.
    fn follow(
        &mut self,
        mut pe: usize,
        color: u8,
        mut entrance: Option<Direction>,
        mut exit: Option<Direction>,
    ) -> (Option<usize>, String) {
        for _ in 0..=2 * self.cores.len() {
            let (here, routers) = (self.layout.name(pe), &mut self.routers);
            let Some(position) = routers.selected(pe, color).filter(|it| it.outputs.0 != 0) else {
                return (None, format!("for which {here} has no route"));
            };
            if let Some(port) = entrance.take().filter(|&port| port != position.input) {
                return (
                    Some(pe),
                    format!(
                        "which reaches the {port} port of {here}, whose route takes it from the {}",
                        position.input
                    ),
                );
            } else if let Some(port) = exit.take().filter(|&port| !position.outputs.contains(port)) {
                return (Some(pe), format!("which {here} does not route to its {port} port"));
            }
            let has_words = routers.waiting(pe, color, position.input) > 0;
            let full = position.outputs.iter().find(|&port| has_words && routers.is_full(pe, color, port));
            let port = full.unwrap_or(position.input);
            match (routers.neighbour(pe, port), full) {
                (Some(next), Some(_)) => (pe, entrance) = (next, Some(port.opposite())),
                (Some(before), None) => (pe, exit) = (before, Some(port.opposite())),
                _ if port != Direction::Ramp => {
                    return (None, format!("whose route leaves the rectangle to the {port} of {here}"));
                }
                (_, None) => return (Some(pe), format!("which {here} must send")),
                _ if routers.queue_of(pe, Flow::Input, color).is_none() => {
                    return (Some(pe), format!("for which {here} has no input queue"));
                }
                _ => return (Some(pe), format!("which {here} must receive")),
            }
        }
        (None, "whose routes form a loop".into())
    }

    /// The error for the first words that lie anywhere, and where those are.
    fn stranded(&mut self) -> Option<(Error, String)> {
        let (layout, routers) = (self.layout, &self.routers);
        let mut pes = 0..if routers.is_empty() { 0 } else { self.cores.len() };
        let (pe, color, port, words) = pes.find_map(|pe| {
            let queues = (0..MAX_QUEUES as u8).filter_map(|queue| {
                Some((routers.color(pe, Flow::Input, queue)?, None, routers.queued(pe, Flow::Input, queue)))
            });
            let ports = (0..layout.target.usable_colors as u8)
                .flat_map(|color| Direction::ALL.map(|port| (color, Some(port), routers.waiting(pe, color, port))));
            queues.chain(ports).find(|it| it.2 > 0).map(|(color, port, words)| (pe, color, port, words))
        })?;
        let place = format!("colour {color} at {}", layout.name(pe));
        let cause = port.map_or("unread in its input queue".into(), |port| self.follow(pe, color, Some(port), None).1);
        let configured = layout.tiles[pe].colors.get(&color).map(|config| config.site);
        let site = configured.or(layout.tiles[pe].code.map(|it| it.1)).unwrap_or_default();
        let message = format!("words are left in the fabric: {words} of {place}, {cause}; receive all that is sent");
        Some((site.error(&layout.files, message), place))
    }

    pub(super) fn circling(&mut self) -> Error {
        let (error, place) = self.stranded().expect("something is moving");
        Error {
            message: format!("words circle for ever, such as those of {place}; break the loop in their routes"),
            ..error
        }
    }

    pub(super) fn overrun(&mut self, limit: u64) -> Error {
        let pe = self.cores.iter().position(|core| core.state == State::Running).unwrap_or(0);
        let pc = self.cores[pe].pc;
        self.turn(pe)
            .fault(pc, &format!("the launch has not ended after {limit} cycles; end its loops, or raise the limit"))
    }
}
