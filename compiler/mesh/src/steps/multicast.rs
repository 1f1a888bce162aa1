//! Copies an owner's tile to all the PEs of its line, or of the region.

use waferc_fabric::isa::{Condition, Desc, Inst, Lane, Operand, Place, Stream};
use waferc_fabric::routing::Direction;
use waferc_ir::{Axis, Channel, ChannelKind, Pattern, Spread};

use super::traffic::{Lines, Traffic};
use super::{CALL, Step, Tiles, Timing, Unary};
use crate::asm::{Asm, Val, Var, imm};
use crate::collectives::multicast;
use crate::machine::Machine;
use crate::patterns::{backward, both_ways, forward, hop, rerootable};
use crate::tile::keep_to_lines;
use crate::writer::{Shared, Writer};

/// The instructions that give a rerootable channel a new root, and those that find that it has the right one.
pub const REROOT: f64 = 34.0;
const SAME_ROOT: f64 = 2.0;

pub struct Multicast<'a> {
    pub on: Unary<'a>,
    pub axis: Axis,
    /// Whether the last multicast along this axis had the same root.
    pub is_rooted: bool,
}

impl Multicast<'_> {
    fn root(&self, axis: Axis) -> usize {
        self.on.from.holders(axis, self.on.machine.size).start
    }

    fn reach(&self, axis: Axis) -> f64 {
        self.root(axis).max(self.on.machine.size[axis as usize] - 1 - self.root(axis)) as f64
    }

    /// The axes along which words travel: its own and, for a broadcast, the other.
    fn axes(&self) -> impl Iterator<Item = Axis> {
        let Unary { machine, from, to } = self.on;
        let travels =
            move |&axis: &Axis| from.layout.along(axis) != to.layout.along(axis) && machine.size[axis as usize] > 1;
        [self.axis, self.axis.other()].into_iter().filter(travels)
    }

    /// The channel that takes words along both axes at once, if they go so and the region has it.
    fn broadcast(&self) -> Option<Pattern> {
        let root = self.root(Axis::Y) * self.on.machine.size[0] + self.root(Axis::X);
        let pattern = Pattern::new(ChannelKind::Broadcast, Direction::East, root);
        (self.axes().count() == 2 && self.on.machine.periods == [None; 2] && self.on.machine.has(pattern))
            .then_some(pattern)
    }

    fn words(&self) -> f64 {
        (self.on.from.bytes() / 4.0).ceil()
    }
}

impl Step for Multicast<'_> {
    fn name(&self) -> &'static str {
        "multicast"
    }

    fn algorithm(&self) -> String {
        if self.axes().count() == 2 { "broadcast".into() } else { format!("multicast along {}", self.axis) }
    }

    fn channels(&self) -> Vec<Pattern> {
        let lines =
            || self.axes().flat_map(|axis| line_channels(self.on.machine, axis, Some(self.root(axis)))).collect();
        self.broadcast().map_or_else(lines, |pattern| vec![pattern])
    }

    fn cycles(&self) -> f64 {
        let (machine, words) = (self.on.machine, self.words());
        let direct = |reach: f64| CALL + machine.issues(1.0) + words + machine.flight(reach);
        let along = |axis: Axis| match line_channel(machine, axis, Some(self.root(axis))).map(|pattern| pattern.kind) {
            None => CALL + store_and_forward(machine, words, self.reach(axis)),
            Some(ChannelKind::Multicast) => direct(self.reach(axis)),
            Some(_) => direct(self.reach(axis)) + if self.is_rooted { SAME_ROOT } else { REROOT },
        };
        match self.broadcast() {
            Some(_) => direct(self.reach(Axis::X) + self.reach(Axis::Y)),
            None => self.axes().map(along).sum(),
        }
    }

    fn timing(&self) -> Timing {
        match self.axes().count() {
            2 => Timing::Together(Axis::BOTH.to_vec()),
            _ => Timing::Wave { axis: self.axis, root: self.root(self.axis), inward: false, busy: self.words() + CALL },
        }
    }

    fn traffic(&self) -> Traffic {
        let mut reached = self.on.from;
        let along = |axis: Axis| {
            reached.layout = reached.layout.with(axis, Spread::Replicated);
            Traffic::along(&Lines::of(reached, axis, self.on.machine.size), self.root(axis) as f64)
        };
        self.axes().map(along).sum()
    }

    fn write(&self, writer: &mut Writer<'_>, asm: &mut Asm, Tiles { operands, results, .. }: Tiles<'_>) {
        let (machine, to, mut reached) = (self.on.machine, results[0], self.on.from);
        to.copy_from(asm, operands[0]);
        if let Some(channel) = self.broadcast().and_then(|pattern| machine.channel(pattern)) {
            let source = Axis::BOTH.map(|axis| (asm.coordinate(axis).into(), imm(self.root(axis))));
            let stream = (to.open(asm, 0), imm(to.words()), Lane::U32);
            return multicast::transfer(asm, machine.needed(channel.pattern), &source, stream, None);
        }
        for axis in self.axes() {
            let (root, done) = (self.root(axis), asm.label());
            keep_to_lines(asm, axis, reached, machine.size, done);
            let routine = writer.shared(Shared::Multicast(axis, root), 2, |writer, asm, params| {
                let memory = asm.open(Desc(0), Stream::Memory(params[0]), params[1]);
                write_line(writer, asm, axis, imm(root), (memory, params[1], Lane::U32), None);
            });
            asm.call(routine, &[to.address, imm(to.words())]);
            asm.place(done);
            reached.layout = reached.layout.with(axis, Spread::Replicated);
        }
    }
}

/// The best channel that there is for multicasts along a line, from one `root` or from any.
pub fn line_channel(machine: &Machine<'_>, axis: Axis, root: Option<usize>) -> Option<Pattern> {
    let fixed = root.map(|root| Pattern::new(ChannelKind::Multicast, forward(axis), root));
    fixed.into_iter().chain([rerootable(axis)]).find(|&choice| machine.has(choice))
}

/// That channel, or else the hops.
pub fn line_channels(machine: &Machine<'_>, axis: Axis, root: Option<usize>) -> Vec<Pattern> {
    match line_channel(machine, axis, root) {
        _ if machine.size[axis as usize] == 1 => Vec::new(),
        Some(choice) => vec![choice],
        None => both_ways(ChannelKind::Hop, axis)[..if root == Some(0) { 1 } else { 2 }].to_vec(),
    }
}

/// The cycles of a multicast on the hops, which every PE stores and then forwards.
pub fn store_and_forward(machine: &Machine<'_>, words: f64, reach: f64) -> f64 {
    reach * (words + machine.flight(1.0) + 6.0 + machine.issues(1.0))
}

/// The instruction by which a root takes a channel's output queue, if that is shared.
pub fn bind_output(channel: &Channel) -> Option<Inst<Var>> {
    let span = channel.routes.first().filter(|_| channel.shares_output())?;
    Some(Inst::BindOutput { queue: channel.output, color: imm(span.color.0) })
}

/// Copies a stream of memory from the root to its whole line. With a `thread`, it may still be under way at the end.
pub fn write_line(
    writer: &mut Writer<'_>,
    asm: &mut Asm,
    axis: Axis,
    root: Val,
    (memory, length, lane): (Place<Var>, Val, Lane),
    thread: Option<u8>,
) {
    let (machine, position) = (writer.machine, asm.coordinate(axis));
    let known = if let Operand::Imm(root) = root { Some(root as usize) } else { None };
    if let Some(channel) = line_channel(&machine, axis, known).and_then(|pattern| machine.channel(pattern)) {
        if channel.pattern.kind == ChannelKind::Rerootable {
            writer.rerootable(channel).reroot(asm, root);
        }
        let ends = machine.needed(channel.pattern);
        if let Some(bind) = bind_output(channel) {
            asm.unless(Condition::Ne, position, root, |asm| asm.push(bind));
        }
        return multicast::transfer(asm, ends, &[(position.into(), root)], (memory, length, lane), thread);
    }
    let ways = [(forward(axis), Condition::Lt, machine.size[axis as usize] - 1), (backward(axis), Condition::Gt, 0)];
    for (toward, behind, last) in ways {
        let (Some(ends), past) = (machine.ends(hop(toward)), asm.label()) else { continue };
        asm.branch(behind, position, root, past);
        asm.unless(Condition::Eq, position, root, |asm| {
            let input = asm.open(Desc(1), ends.arriving(lane.bytes() == 2), length);
            asm.copy(lane, memory, input);
        });
        asm.branch(Condition::Eq, position, imm(last), past);
        let output = asm.open(Desc(2), ends.leaving(lane.bytes() == 2), length);
        asm.copy(lane, output, memory);
        asm.place(past);
    }
}
