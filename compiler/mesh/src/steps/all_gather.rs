//! Brings the blocks that an axis splits to one PE of each line, or to all of them.

use waferc_fabric::isa::{Condition, Desc, Inst, LaneOp};
use waferc_ir::dist::Placed;
use waferc_ir::{Axis, Panels, Pattern, Spread};

use super::multicast::{REROOT, bind_output, line_channels, store_and_forward, write_line};
use super::traffic::{Lines, Traffic};
use super::{CALL, Step, Tiles, Timing, Unary};
use crate::asm::{Asm, Val, imm};
use crate::collectives::gather::{Hubs, Turns};
use crate::collectives::line::Line;
use crate::collectives::reduce::{Blocks, collect};
use crate::collectives::roles::Links;
use crate::collectives::sides::Side;
use crate::collectives::tree::Tree;
use crate::compute::copy_corner;
use crate::machine::Machine;
use crate::patterns::{backward, hop, rerootable};
use crate::tile::{Tile, keep_to_holders, keep_to_lines, rows, wavelets};
use crate::writer::{Shared, Writer};

/// The instructions that start an all-gather.
const GATHER: f64 = 40.0;
/// The instructions between a hub's last word in and its first word out, beside the rewriting of its route.
const TURN: f64 = 4.0;
/// The instructions that start a panel which travels ahead, and those with which its holder copies it.
const AHEAD: f64 = 70.0;
const HOLDING: f64 = 22.0;
/// The neighbours that may share a hub for panels. Each count takes a routine of its own.
const GROUPS: [usize; 2] = [4, 16];

/// Brings the blocks to the first PE of the line, or to the first of each `group` in it.
pub struct Collect<'a> {
    pub on: Unary<'a>,
    pub axis: Axis,
    pub group: Option<usize>,
}

fn collect_cycles(Unary { machine, from, .. }: Unary<'_>, nodes: f64) -> f64 {
    let lanes = if from.element.bytes() == 4 { 1.0 } else { 0.75 };
    5.0 * CALL
        + machine.issues(2.0)
        + (nodes - 1.0) * (lanes * from.elements()).max(machine.flight(1.0))
        + machine.copy(from)
}

impl Step for Collect<'_> {
    fn name(&self) -> &'static str {
        "collect"
    }

    fn algorithm(&self) -> String {
        format!("collect along {}", self.axis)
    }

    fn channels(&self) -> Vec<Pattern> {
        Vec::from_iter((self.on.machine.holders(self.on.from, self.axis) > 1.0).then(|| hop(backward(self.axis))))
    }

    fn cycles(&self) -> f64 {
        collect_cycles(self.on, self.on.machine.holders(self.on.from, self.axis))
    }

    fn timing(&self) -> Timing {
        Timing::Wave {
            axis: self.axis,
            root: 0,
            inward: true,
            busy: self.on.from.tile_bytes() as f64 / 4.0 + 3.0 * CALL,
        }
    }

    fn traffic(&self) -> Traffic {
        Traffic::to_first(&Lines::of(self.on.from, self.axis, self.on.machine.size))
    }

    fn write(&self, writer: &mut Writer<'_>, asm: &mut Asm, Tiles { operands, results, .. }: Tiles<'_>) {
        let (Unary { machine, from, to }, axis) = (self.on, self.axis);
        let (dim, block) = from.layout.split(axis).expect("only a split can be collected");
        let (extent, (lane, outer, inner)) = (to.extent(dim), rows(to, dim));
        let count = extent.div_ceil(block);
        if count == 1 {
            let whole = from.tile().into_iter().zip(to.tile()).map(|(own, all)| own.min(all));
            return copy_corner(asm, machine, &Vec::from_iter(whole), operands[0], results[0]);
        }
        let line = Line { nodes: count, ..Line::whole(axis, machine.size) };
        let role = writer.role(&Side { line, tree: Tree::chains(count, self.group.unwrap_or(count)), count });
        let (ends, done) = (machine.needed(hop(backward(axis))), asm.label());
        keep_to_holders(asm, from, machine.size, done);
        let routine = writer.shared(Shared::Collect(axis, lane), 7, |_, asm, params| {
            let &[role, from, to, extent, block, outer, inner] = params else { unreachable!("it has seven") };
            let blocks = Blocks { lane, from, to, extent, block, outer, inner };
            collect(asm, Links { hop: ends, bus: None }, role, asm.coordinate(axis).into(), blocks);
        });
        asm.call(
            routine,
            &[role, operands[0].address, results[0].address, imm(extent), imm(block), imm(outer), imm(inner)],
        );
        asm.place(done);
    }
}

/// Gives every PE the whole of the dimension that an axis splits: groups collect in hubs, which multicast in turn.
pub struct AllGather<'a> {
    on: Unary<'a>,
    axis: Axis,
    /// How many neighbours share a hub.
    group: usize,
}

impl<'a> AllGather<'a> {
    pub fn new(on: Unary<'a>, axis: Axis) -> Self {
        let (alone, holders) = (Self { on, axis, group: 1 }, on.machine.holders(on.from, axis));
        if holders < 4.0 || !alone.has_channel() {
            return alone;
        }
        // A further member costs its block and saves part of the turns, which balance at a square root.
        let member = collect_cycles(on, 2.0) - collect_cycles(on, 1.0);
        let hubs = (holders * member / alone.turn_cycles()).sqrt();
        let grouped = |hubs: f64| Self { group: (holders / hubs.clamp(1.0, holders) - 1e-9).ceil() as usize, ..alone };
        let choices =
            [holders, holders / (holders / hubs).floor().max(1.0), hubs.ceil(), hubs.floor(), 1.0].map(grouped);
        choices.into_iter().min_by(|a, b| a.through_hubs().total_cmp(&b.through_hubs())).expect("there are five")
    }

    fn has_channel(&self) -> bool {
        self.on.machine.size[self.axis as usize] > 1 && self.on.machine.has(rerootable(self.axis))
    }

    /// The cycles in which a hub takes over the channel.
    fn turn_cycles(&self) -> f64 {
        let machine = self.on.machine;
        TURN + machine.issues(1.0) + f64::from(machine.target.reroute_cycles) + machine.flight(0.0)
    }

    fn through_hubs(&self) -> f64 {
        let Unary { machine, from, .. } = self.on;
        let (holders, length) = (machine.holders(from, self.axis), machine.size[self.axis as usize] as f64);
        let collect = match self.group {
            1 => CALL + machine.copy(from),
            group => collect_cycles(self.on, group as f64),
        };
        // A root that has left the first PE must return there too, before the next all-gather or at the end.
        let hubs = (holders / self.group as f64).ceil();
        let turns =
            if hubs > 1.0 { hubs * self.turn_cycles() + (holders - self.group as f64) * machine.link() } else { 0.0 };
        collect + 2.0 * CALL + holders * wavelets(from) + turns + length * machine.link()
    }
}

impl Step for AllGather<'_> {
    fn name(&self) -> &'static str {
        "all-gather"
    }

    fn algorithm(&self) -> String {
        format!("all-gather along {}", self.axis)
    }

    fn code_bytes(&self) -> usize {
        140
    }

    fn channels(&self) -> Vec<Pattern> {
        let collects = (self.group > 1).then(|| hop(backward(self.axis)));
        line_channels(self.on.machine, self.axis, None).into_iter().chain(collects).collect()
    }

    fn cycles(&self) -> f64 {
        if self.has_channel() {
            self.through_hubs()
        } else {
            panel_cycles(self.on.machine, self.on.from, self.axis, None)
        }
    }

    fn timing(&self) -> Timing {
        Timing::Together(vec![self.axis])
    }

    fn traffic(&self) -> Traffic {
        Traffic::all_gather(&Lines::of(self.on.from, self.axis, self.on.machine.size))
    }

    fn write(&self, writer: &mut Writer<'_>, asm: &mut Asm, tiles: Tiles<'_>) {
        let Self { on, axis, group } = *self;
        let ((dim, block), [from, to]) =
            (on.from.layout.split(axis).expect("only a split can be gathered"), [tiles.operands[0], tiles.results[0]]);
        let Some(channel) = on.machine.channel(rerootable(axis)).filter(|_| self.has_channel()) else {
            return write_panel(writer, asm, (axis, 1), [from, to], [imm(0), imm(on.to.extent(dim))], None);
        };
        if group > 1 {
            Collect { on, axis, group: Some(group) }.write(writer, asm, tiles);
        }
        let ((lane, outer, inner), done) = (rows(on.from, dim), asm.label());
        let [extent, pitch] = [on.to.extent(dim), on.to.extent(dim) * inner].map(imm);
        keep_to_lines(asm, axis, on.from, on.machine.size, done);
        if group == 1 {
            let [outer, inner, share] = [outer, inner, block].map(imm);
            place_own(
                asm,
                asm.coordinate(axis).into(),
                from.address,
                Turns { lane, to: to.address, start: imm(0), end: extent, pitch, outer, inner, share, hub: imm(0) },
            );
        }
        let routine = writer.shared(Shared::Hubs(axis, lane), 5, |writer, asm, params| {
            let &[to, run, outer, pitch, group] = params else { unreachable!("it has five") };
            let ends = on.machine.needed(channel.pattern);
            Hubs { lane, to, run, outer, pitch, group }.write(
                asm,
                writer.rerootable(channel),
                ends,
                bind_output(channel),
            );
        });
        asm.call(routine, &[to.address, imm(group * block * inner), imm(outer), pitch, imm(group)]);
        asm.place(done);
    }
}

/// The cycles for each holder in turn to multicast its block: all at once, or in `panels`. Where those travel ahead, no
/// PE waits for a holder's work.
pub fn panel_cycles(machine: &Machine<'_>, from: Placed<'_>, axis: Axis, panels: Option<Panels>) -> f64 {
    let (dim, block) = from.layout.split(axis).expect("only a split can be gathered");
    let (whole, length) =
        (from.under(from.layout.with(axis, Spread::Replicated)).extent(dim), machine.size[axis as usize] as f64);
    let (panel, ahead) = panels.map_or((whole, false), |panels| (panels.size, panels.ahead));
    let (panels, holders) = (whole.div_ceil(panel) as f64, machine.holders(from, axis));
    let turns = if panel % block == 0 || block % panel == 0 { holders.max(panels) } else { holders + panels - 1.0 };
    let (words, reroute) =
        (wavelets(from) / block as f64 * whole as f64, f64::from(machine.target.reroute_cycles) + 10.0);
    let copied = |share: f64| machine.moving(from.elements() * share, from.element.bytes());
    let own = panels * (GATHER + copied((panel as f64 / block as f64).min(1.0)));
    if !machine.has(rerootable(axis)) {
        own + turns * store_and_forward(machine, words / turns, 0.4 * length)
    } else if ahead && turns <= panels {
        let holding = copied(1.0) + HOLDING * panels / holders;
        words
            + panels * (AHEAD + machine.issues(1.0) + machine.waits(1.0))
            + holding
            + 2.0 * reroute
            + machine.flight(length)
    } else {
        let rerouting = (holders - 1.0) * (reroute + machine.flight(1.0));
        own + words + turns * (REROOT - 10.0 + machine.issues(1.0)) + rerouting + machine.flight(length)
    }
}

/// How many neighbours should collect their blocks in one hub before they multicast `panels`, and the cycles that this saves. A hub
/// holds no more than a panel.
pub fn panel_group(machine: &Machine<'_>, from: Placed<'_>, axis: Axis, panels: Panels) -> (usize, f64) {
    let ((_, block), length) =
        (from.layout.split(axis).expect("only a split can be gathered"), machine.size[axis as usize]);
    let (holders, turn) =
        (machine.holders(from, axis), REROOT + f64::from(machine.target.reroute_cycles) + machine.flight(0.0));
    let is_sound = |&group: &usize| {
        group * block <= panels.size
            && (2 * group..=length - length % group).contains(&(holders as usize))
            && machine.periods[axis as usize].is_none_or(|period| period.is_multiple_of(group))
    };
    let saved = |group: usize| {
        let collect = collect_cycles(Unary { machine, from, to: from }, group as f64);
        (group, turn * holders * (1.0 - 1.0 / group as f64) - collect)
    };
    let groups = GROUPS.into_iter().filter(|_| machine.has(rerootable(axis))).filter(is_sound).map(saved);
    groups.chain([(1, 0.0)]).max_by(|a, b| a.1.total_cmp(&b.1)).expect("there is one")
}

/// Gives every PE, in the tile `to`, the indices from `start` to `end` of the dimension that `axis` splits among the first PEs of
/// each `group`. With a `thread`, the last holder's part may still be on its way at the end.
pub fn write_panel(
    writer: &mut Writer<'_>,
    asm: &mut Asm,
    (axis, group): (Axis, usize),
    [from, to]: [Tile<'_>; 2],
    [start, end]: [Val; 2],
    thread: Option<u8>,
) {
    let (size, done) = (writer.machine.size, asm.label());
    let (dim, block) = from.tensor.layout.split(axis).expect("only a split can be gathered");
    let (lane, outer, inner) = rows(from.tensor, dim);
    keep_to_lines(asm, axis, from.tensor, size, done);
    let routine = writer.shared(Shared::Panel { axis, group, lane, thread }, 9, |writer, asm, params| {
        let &[from, to, start, end, share, pitch, outer, inner, hub] = params else { unreachable!("it has nine") };
        let turns = Turns { lane, to, start, end, pitch, outer, inner, share, hub };
        let (holder, member) = asm.divide(asm.coordinate(axis).into(), group, size[axis as usize]);
        match group {
            1 => place_own(asm, holder, from, turns),
            _ => asm.unless(Condition::Ne, member, imm(0), |asm| place_own(asm, holder, from, turns)),
        }
        if size[axis as usize] > 1 {
            turns.write(asm, |asm, hub, stream| {
                thread.into_iter().for_each(|thread| asm.push(Inst::Wait { thread }));
                let root = asm.mul(hub, imm(group));
                write_line(writer, asm, axis, root, stream, thread);
            });
        }
    });
    let (share, pitch) = (block, imm(to.tensor.extent(dim) * inner));
    let hub = asm.quotient(start, share, from.tensor.shape[dim]);
    asm.call(routine, &[from.address, to.address, start, end, imm(share), pitch, imm(outer), imm(inner), hub]);
    asm.place(done);
}

/// A PE puts its part of its block in its place, to send it from there.
fn place_own(asm: &mut Asm, holder: Val, from: Val, turns: Turns) {
    let Turns { lane, to, start, end, pitch, outer, inner, share, .. } = turns;
    let origin = asm.mul(holder, share);
    let first = if start == imm(0) { origin } else { asm.op(LaneOp::Max, origin, start) };
    let beyond = asm.add(origin, share);
    let last = asm.op(LaneOp::Min, beyond, end);
    asm.unless(Condition::Ge, first, last, |asm| {
        let count = asm.sub(last, first);
        let (run, row) = (asm.mul(count, inner), asm.mul(share, inner));
        let [source, place] = [(0, from, origin, row), (1, to, start, pitch)].map(|(desc, base, origin, pitch)| {
            let rows = if first == origin { imm(0) } else { asm.sub(first, origin) };
            let skipped = asm.mul(rows, inner);
            let address = asm.offset(base, skipped, lane.bytes() as i64);
            asm.open_strided(Desc(desc), address, &[(run, imm(1)), (outer, pitch)])
        });
        asm.copy(lane, place, source);
    });
}
