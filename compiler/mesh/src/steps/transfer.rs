//! Steps that pass a tensor to another region, or take one in from there or from the host.
//!
//! Tiles cross whole, in row-major order of their PEs. A sender's PE passes its own tile toward the gate and then those
//! from behind it; a receiver's PE keeps the first tile and passes the rest on. Words flow one way only.

use waferc_fabric::isa::{Condition, Desc, Field, Inst, Lane, LaneOp, Place, Queue, Stream};
use waferc_ir::dist::Placed;
use waferc_ir::{Axis, Channel, Pattern, Transfer};

use super::traffic::{Lines, Traffic};
use super::{CALL, Step, Tiles};
use crate::asm::{Asm, Val, Var, imm};
use crate::feed;
use crate::machine::Machine;
use crate::patterns::{backward, forward, hop};
use crate::tile::{self, Tile};
use crate::writer::Writer;

/// The one-hop patterns that a transfer of a tensor of `shape` takes.
fn patterns(transfer: &Transfer, shape: &[usize], sends: bool) -> Vec<Pattern> {
    let [columns, rows] = extent(transfer, shape);
    let used = [(Axis::X, columns), (Axis::Y, rows.min(transfer.pitch))].into_iter().filter(|&(_, length)| length > 1);
    used.map(|(axis, _)| way(axis, sends)).collect()
}

/// The columns and rows that hold a tile.
pub fn extent(transfer: &Transfer, shape: &[usize]) -> [usize; 2] {
    Axis::BOTH.map(|axis| transfer.layout.holders(axis, shape, usize::MAX).end)
}

/// One end of a transfer between regions.
pub struct Crossing<'a> {
    pub machine: &'a Machine<'a>,
    pub transfer: &'a Transfer,
    pub tensor: Placed<'a>,
    pub sends: bool,
}

impl Step for Crossing<'_> {
    fn name(&self) -> &'static str {
        if self.sends { "send" } else { "receive" }
    }

    fn channels(&self) -> Vec<Pattern> {
        patterns(self.transfer, self.tensor.shape, self.sends)
    }

    /// The words that the busiest wire carries. Each end is charged half, as they work at the same time.
    fn cycles(&self) -> f64 {
        let [columns, rows] = extent(self.transfer, self.tensor.shape);
        (columns * rows.min(self.transfer.pitch)) as f64 * (self.tensor.bytes() / 4.0).ceil() / 2.0
    }

    fn traffic(&self) -> Traffic {
        let it = Lines::of(self.tensor, Axis::X, self.machine.size);
        Traffic::of(&it, [1.0, it.length * (it.length - 1.0) / 2.0, it.length - it.before], it.length - 1.0)
    }

    fn write(&self, _: &mut Writer<'_>, asm: &mut Asm, Tiles { operands, results, .. }: Tiles<'_>) {
        write(asm, self.machine, self.transfer, if self.sends { operands[0] } else { results[0] }, self.sends);
    }
}

fn way(axis: Axis, sends: bool) -> Pattern {
    hop(if sends { backward(axis) } else { forward(axis) })
}

/// The descriptors of the PE's own tile, of its way to the gate, and of a way to the PEs behind it.
const OWN: Desc = Desc(0);
const AHEAD: Desc = Desc(1);
const BEHIND: Desc = Desc(2);

fn write(asm: &mut Asm, machine: &Machine<'_>, transfer: &Transfer, tile: Tile<'_>, sends: bool) {
    let ([columns, rows], done) = (extent(transfer, tile.tensor.shape), asm.label());
    tile::keep_to(asm, Axis::X, 0..columns, machine.size, done);
    tile::keep_to(asm, Axis::Y, 0..rows, machine.size, done);
    let [x, y] = Axis::BOTH.map(|axis| asm.coordinate(axis));
    let (_, position) = asm.divide(y.into(), transfer.pitch, rows);
    let used = patterns(transfer, tile.tensor.shape, sends);
    let channel = |axis| machine.channel(way(axis, sends)).filter(|channel| used.contains(&channel.pattern));

    // The way to the gate: along the row, along the first column, or out of the region.
    let found = asm.label();
    for (axis, distance) in [(Axis::X, x.into()), (Axis::Y, position)] {
        let Some(channel) = channel(axis) else { continue };
        asm.unless(Condition::Eq, distance, imm(0), |asm| {
            asm.open(AHEAD, stream(if sends { channel.output } else { channel.input }, sends), imm(1));
            asm.jump(found);
        });
    }
    asm.open(AHEAD, stream(transfer.queue, sends), imm(1));
    asm.place(found);

    let pass = |asm: &mut Asm, desc: Desc, near: Stream<Var>, words: Val| {
        asm.describe(AHEAD, Field::Length(0), words);
        let (ahead, near) = (Place::Stream(AHEAD), asm.open(desc, near, words));
        if sends { asm.copy(Lane::U32, ahead, near) } else { asm.copy(Lane::U32, near, ahead) }
    };
    let words = tile.words();
    pass(asm, OWN, Stream::Memory(tile.address), imm(words));
    let from_behind = |channel: &Channel| stream(if sends { channel.input } else { channel.output }, !sends);
    if let Some(channel) = channel(Axis::X) {
        let rest = asm.offset(imm((columns - 1) * words), x, -(words as i64));
        asm.unless(Condition::Eq, rest, imm(0), |asm| pass(asm, BEHIND, from_behind(channel), rest));
    }
    if let Some(channel) = channel(Axis::Y) {
        asm.branch(Condition::Ne, x, imm(0), done);
        let (in_group, in_all) = (asm.sub(imm(transfer.pitch - 1), position), asm.sub(imm(rows - 1), y));
        let below = asm.op(LaneOp::Min, in_group, in_all);
        let rest = asm.mul(below, imm(columns * words));
        asm.unless(Condition::Eq, rest, imm(0), |asm| pass(asm, BEHIND, from_behind(channel), rest));
    }
    asm.place(done);
}

/// Starts to take a tile from the host. Every PE takes one, whether or not it holds anything.
pub struct HostFetch<'a> {
    pub machine: &'a Machine<'a>,
    pub tensor: Placed<'a>,
}

impl Step for HostFetch<'_> {
    fn name(&self) -> &'static str {
        "fetch"
    }

    fn algorithm(&self) -> String {
        "stream from the host".into()
    }

    fn cycles(&self) -> f64 {
        let Machine { size, target, .. } = *self.machine;
        let (rows, words) = (feed::pitch(size, target), (self.tensor.bytes() / 4.0).ceil());
        CALL + (size[0] + rows) as f64 * self.machine.link()
            + words * (size[0] * rows) as f64 * f64::from(target.host_word_cycles)
    }

    fn write(&self, _: &mut Writer<'_>, asm: &mut Asm, tiles: Tiles<'_>) {
        let (target, tile) = (self.machine.target, tiles.results[0]);
        let (memory, queue) =
            (tile.open(asm, 0), asm.open(AHEAD, stream(feed::queue(target), false), imm(tile.words())));
        asm.copy_on(feed::thread(target), Lane::U32, memory, queue);
    }
}

/// Waits for the fetch that is under way.
pub struct Await;

impl Step for Await {
    fn name(&self) -> &'static str {
        "await"
    }

    fn algorithm(&self) -> String {
        "wait for the host's stream".into()
    }

    fn cycles(&self) -> f64 {
        0.0
    }

    fn write(&self, writer: &mut Writer<'_>, asm: &mut Asm, _: Tiles<'_>) {
        feed::thread(writer.machine.target).into_iter().for_each(|thread| asm.push(Inst::Wait { thread }));
    }
}

fn stream(queue: Queue, output: bool) -> Stream<Var> {
    if output { Stream::Output { queue, packed: false } } else { Stream::Input { queue, packed: false } }
}
