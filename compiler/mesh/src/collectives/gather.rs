//! All-gather along a line, through hubs.
//!
//! A core moves a word a cycle, so one that both kept and forwarded each word would take twice as long as its ramp.
//! Instead, groups of neighbours [collect](super::reduce::collect) their blocks in hubs, all at once, and then each hub in
//! turn multicasts. Larger groups take longer to collect, and leave fewer turns.

use waferc_fabric::isa::{Condition, Desc, Field, Inst, Lane, LaneOp, Place};

use super::multicast::Rerootable;
use super::wiring::Ends;

use crate::asm::{Asm, Val, Var, imm};

/// Every `group`th PE has a `run` of each of `outer` rows of the whole, which lies at `to` in rows of `pitch` elements.
#[derive(Clone, Copy)]
pub struct Hubs {
    pub lane: Lane,
    pub to: Val,
    pub run: Val,
    pub outer: Val,
    pub pitch: Val,
    pub group: Val,
}

impl Hubs {
    /// The root moves one way, so a PE knows its next routes beforehand, and a turn costs little more than their rewriting.
    /// `bind` gives a shared output queue the channel's colour.
    pub fn write(self, asm: &mut Asm, channel: Rerootable, ends: Ends, bind: Option<Inst<Var>>) {
        let (Self { lane, to, run, outer, pitch, group }, position) = (self, asm.coordinate(channel.axis));
        channel.reroot(asm, imm(0));
        let memory = asm.open_strided(Desc(0), to, &[(run, imm(1)), (outer, pitch)]);
        let (bytes, length, packed) = (asm.mul(run, imm(lane.bytes())), asm.mul(run, outer), lane.bytes() == 2);
        asm.describe(Desc(0), Field::Step, bytes);
        let (input, output) =
            (asm.open(Desc(1), ends.arriving(packed), length), asm.open(Desc(2), ends.leaving(packed), length));
        let (before, left, root, done) = (channel.route(asm, imm(-1)), asm.var(pitch), asm.var(imm(0)), asm.label());
        let rooted = asm.add(before, imm(1));
        let copy = |asm: &mut Asm, sink, source| {
            asm.unless(Condition::Ge, left, run, |asm| {
                let length = asm.mul(left, outer);
                [(0, left.into()), (1, length), (2, length)]
                    .into_iter()
                    .for_each(|(desc, it)| asm.describe(Desc(desc), Field::Length(0), it));
            });
            asm.copy(lane, sink, source);
        };
        let pass = |asm: &mut Asm| {
            asm.update(left, LaneOp::Sub, run);
            asm.branch(Condition::Le, left, imm(0), done);
            asm.update(root, LaneOp::Add, group);
        };
        let reroute = |asm: &mut Asm, route| asm.push(Inst::Reroute { color: imm(channel.color), route });
        let (last, sent, behind) = (asm.label(), asm.label(), asm.label());
        asm.unless(Condition::Eq, position, imm(0), |asm| {
            let (previous, again) = (asm.sub(position, group), asm.here());
            asm.branch(Condition::Eq, root, previous, last);
            copy(asm, memory, input);
            pass(asm);
            asm.branch(Condition::Lt, root, position, again);
            asm.jump(behind);
            // The next hub does its sums while the last words come, as the whole line waits for what it does after them.
            asm.place(last);
            asm.unless(Condition::Gt, left, run, |asm| {
                copy(asm, memory, input);
                asm.jump(done);
            });
            asm.update(left, LaneOp::Sub, run);
            asm.update(root, LaneOp::Add, group);
            asm.unless(Condition::Lt, left, run, |asm| {
                asm.copy(lane, memory, input);
                reroute(asm, rooted);
                bind.into_iter().for_each(|bind| asm.push(bind));
                asm.copy(lane, output, memory);
                asm.jump(sent);
            });
            asm.copy(lane, memory, input);
            reroute(asm, rooted);
        });
        bind.into_iter().for_each(|bind| asm.push(bind));
        copy(asm, output, memory);
        asm.place(sent);
        pass(asm);
        asm.place(behind);
        reroute(asm, before);
        let again = asm.here();
        copy(asm, memory, input);
        pass(asm);
        asm.jump(again);
        asm.place(done);
        asm.store(Lane::I32, root, channel.root, 0);
    }
}

/// The indices from `start` to `end` of a dimension, which lie at `to` in `outer` runs that are `pitch` apart. An index
/// has `inner` elements.
#[derive(Clone, Copy)]
pub struct Turns {
    pub lane: Lane,
    pub to: Val,
    pub start: Val,
    pub end: Val,
    pub pitch: Val,
    pub outer: Val,
    pub inner: Val,
    /// The indices that each PE has, and the one that has `start`.
    pub share: Val,
    pub hub: Val,
}

impl Turns {
    /// Writes a loop that hands each holder's position and stream to `multicast`.
    pub fn write(self, asm: &mut Asm, mut multicast: impl FnMut(&mut Asm, Val, (Place<Var>, Val, Lane))) {
        let Self { lane, to, start, end, pitch, outer, inner, share, hub } = self;
        let [to, start, hub] = [to, start, hub].map(|param| asm.reg(param));
        let again = asm.here();
        let next = asm.add(hub, imm(1));
        let beyond = asm.mul(next, share);
        let stop = asm.op(LaneOp::Min, beyond, end);
        let count = asm.sub(stop, start);
        asm.assign(start, stop);
        let run = asm.mul(count, inner);
        let memory = asm.open_strided(Desc(0), to.into(), &[(run, imm(1)), (outer, pitch)]);
        let (stream, bytes) = ((memory, asm.mul(run, outer), lane), asm.offset(imm(0), run, lane.bytes() as i64));
        asm.update(to, LaneOp::Add, bytes);
        multicast(asm, hub.into(), stream);
        asm.update(hub, LaneOp::Add, imm(1));
        asm.branch(Condition::Lt, start, end, again);
    }
}
