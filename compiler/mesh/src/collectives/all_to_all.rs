//! All-to-all along a line, with no core in any block's way.
//!
//! The line is cut into as many groups of neighbours as there are colours for. Each cut takes a colour: a bus from either side
//! into the group next to it. A PE sends a bus its blocks for the whole group, and each member's filter takes its own. A PE serves the
//! nearest buses first, both ways at once, and a bus serves the nearest PEs first; so all wait only for shorter journeys.
//!
//! Routers are rewritten at the start, with a barrier before and after the blocks. So all the all-to-alls of a program can share
//! their colours.

use std::ops::Range;

use waferc_fabric::isa::{Condition, Desc, Inst, Lane, LaneOp, Place};
use waferc_fabric::routing::{Color, Direction, Filter, Position, Route};
use waferc_fabric::target::Target;

use super::barrier::Barrier;
use super::line::Line;
use super::wiring::{Ends, Wiring};
use crate::asm::{Asm, Val, Var, imm};

/// One sends and one receives, each way.
pub const THREADS: u32 = 4;
/// A member of a group filters two buses, and streamed weights may take a further filter.
pub const FILTERS: u32 = 3;
/// The buses need so many colours at least. With fewer, their words go so far past their PEs that relays are as fast.
pub const FEWEST_COLORS: usize = 4;
/// The instructions to start the blocks for a group each way, and to choose a route.
const GROUP_CYCLES: u64 = 20;
const ROUTE_CYCLES: u64 = 8;

/// The buses of a line.
pub struct Cuts {
    pub line: Line,
    /// The queues for blocks that travel backward, and forward. Code binds them as it runs.
    pub ways: [Ends; 2],
    pub colors: Range<usize>,
}

/// The PEs of a group, but for the last; and the count of groups.
fn grouped(nodes: usize, colors: usize) -> [usize; 2] {
    let members = nodes.div_ceil(colors - 1);
    [members, nodes.div_ceil(members)]
}

impl Cuts {
    /// Gives the colours sound routes, which each all-to-all replaces.
    pub fn lay(&self, wiring: &mut Wiring) {
        let (nodes, flipped) = (self.line.nodes, self.line.flipped());
        for (color, cut) in self.colors.clone().zip(0..=nodes) {
            let bounds = [0, cut.max(1) - 1, cut, (cut + 1).min(nodes), nodes];
            let routes = [flipped.turn_taker(), flipped.sink(), self.line.sink(), self.line.turn_taker()];
            let parts = bounds.windows(2).zip(routes).filter(|(ends, _)| ends[0] < ends[1]);
            wiring.lay(
                &parts.map(|(ends, route)| (self.line.cells(ends[0]..ends[1]), route)).collect(),
                Color(color as u8),
            );
        }
    }
}

/// A block for each node, as `outer` runs of `inner` elements. The blocks' first runs lie end to end, then their second.
#[derive(Clone, Copy)]
pub struct Runs {
    pub address: Val,
    pub outer: usize,
    pub inner: usize,
}

/// Each node sends every other its block, and keeps the one that comes back in that node's place.
pub struct BusAllToAll {
    pub cuts: Cuts,
    pub lane: Lane,
    pub from: Runs,
    pub to: Runs,
}

/// A PE's place on its line.
#[derive(Clone, Copy)]
struct Seat {
    position: Val,
    group: Val,
    member: Val,
}

impl BusAllToAll {
    /// For blocks of so many words, without the barriers. Links limit the long journeys; in short ones, a core sends and receives two
    /// at once.
    pub fn cycles(nodes: usize, colors: usize, words: usize, target: &Target) -> u64 {
        let [members, groups] = grouped(nodes, colors);
        let slot = |hops: usize| {
            hops.min(nodes - hops).next_multiple_of(members).max((members + 1) * ((nodes - 1) / hops).min(2))
        };
        let (blocks, reroutes) = ((1..nodes).map(slot).sum::<usize>(), groups + 1);
        (blocks * words) as u64
            + (groups as u64 + 1) * GROUP_CYCLES
            + reroutes as u64 * (u64::from(target.reroute_cycles) + ROUTE_CYCLES)
    }

    fn grouped(&self) -> [usize; 2] {
        grouped(self.cuts.line.nodes, self.cuts.colors.len())
    }

    fn words(&self) -> usize {
        self.from.outer * self.from.inner
    }

    /// For words that travel backward and then forward: the route of a PE outside a bus's group. Then both routes of each member of a
    /// group and, if that is shorter, of the last group. A member's own words come back to it, as a switch may not be able to change its
    /// outputs too.
    pub fn routes(&self) -> Vec<Route> {
        let (lines, [members, _]) = ([self.cuts.line.clone(), self.cuts.line.flipped()], self.grouped());
        let member = |count: usize, at: usize, way: usize| {
            let (toward, words) = (lines[way].inward(), self.words() as u32);
            let outputs = [Direction::Ramp].into_iter().chain((at != way * (count - 1)).then_some(toward)).collect();
            let positions = [Direction::Ramp, toward.opposite()].map(|input| Position { input, outputs }).to_vec();
            let filter = Filter { period: count as u32 * words, start: at as u32 * words, length: words };
            if members == 1 { lines[way].sink() } else { Route { positions, ring: true, filter: Some(filter) } }
        };
        let sizes = [members, self.cuts.line.nodes % members];
        let all =
            sizes.into_iter().flat_map(|count| (0..count).flat_map(move |at| [0, 1].map(|way| member(count, at, way))));
        lines.iter().map(Line::turn_taker).chain(all).collect()
    }

    /// [`Self::routes`] lie at `first_route` among the region's.
    pub fn write(&self, asm: &mut Asm, position: Val, barrier: Barrier, first_route: usize) {
        let [members, _] = self.grouped();
        let (group, member) = asm.divide(position, members, self.cuts.line.nodes);
        let seat = Seat { position, group, member };
        let [to, from] =
            [(0, self.to), (1, self.from)].map(|(desc, runs)| self.open(asm, desc, (runs, position), (imm(1), 1)));
        asm.copy(self.lane, to, from);
        self.reroute(asm, seat, first_route);
        barrier.write(asm, position);
        [1, 0].into_iter().for_each(|way| self.serve_own_group(asm, seat, way));
        self.serve_others(asm, seat);
        (2..4).for_each(|thread| asm.push(Inst::Wait { thread }));
        barrier.park(asm, position);
        barrier.write(asm, position);
        for way in (0..2).filter(|_| members > 1) {
            let color = self.color(asm, group, way);
            asm.push(Inst::Reroute { color, route: imm(first_route + way) });
        }
    }

    /// Opens `count` blocks from the one for `position` on, going by `step` positions.
    fn open(&self, asm: &mut Asm, desc: u8, (runs, position): (Runs, Val), (count, step): (Val, i64)) -> Place<Var> {
        let Runs { address, outer, inner } = runs;
        let address = asm.offset(address, position, (inner * self.lane.bytes()) as i64);
        let rows = (imm(outer), imm(self.cuts.line.nodes * inner));
        asm.open_merged(Desc(desc), address, &[(imm(inner), imm(1)), rows, (count, imm(step * inner as i64))])
    }

    /// That of the bus into a group, for words that travel backward or forward.
    fn color(&self, asm: &mut Asm, group: Val, way: usize) -> Val {
        asm.add(group, imm(self.cuts.colors.start + way))
    }

    fn reroute(&self, asm: &mut Asm, Seat { group, member, .. }: Seat, first_route: usize) {
        let ([members, groups], nodes) = (self.grouped(), self.cuts.line.nodes);
        let own = asm.offset(imm(first_route + 2), member, 2);
        let own = asm.var(own);
        if !nodes.is_multiple_of(members) {
            asm.unless(Condition::Ne, group, imm(groups - 1), |asm| asm.update(own, LaneOp::Add, imm(2 * members)));
        }
        asm.repeat(imm(groups + 1), &[(imm(0), 1)], |asm, cut| {
            let beyond = asm.sub(cut[0], group);
            let route = asm.var(imm(first_route));
            asm.unless(Condition::Lt, beyond, imm(2), |asm| asm.assign(route, imm(first_route + 1)));
            asm.unless(Condition::NotBelow, beyond, imm(2), |asm| {
                let own = asm.add(own, beyond);
                asm.assign(route, own);
            });
            let color = self.color(asm, cut[0], 0);
            asm.push(Inst::Reroute { color, route: route.into() });
        });
    }

    /// Starts the blocks for a group on their way.
    fn send(&self, asm: &mut Asm, group: Val, way: usize) {
        let ([members, _], nodes, ends) = (self.grouped(), self.cuts.line.nodes, self.cuts.ways[way]);
        let (first, color) = (asm.mul(group, imm(members)), self.color(asm, group, way));
        asm.push(Inst::BindOutput { queue: ends.output, color });
        let count = match nodes.is_multiple_of(members) {
            true => imm(members),
            false => {
                let left = asm.sub(imm(nodes), first);
                asm.op(LaneOp::Min, left, imm(members))
            }
        };
        let (blocks, length) = (self.open(asm, 0, (self.from, first), (count, 1)), asm.mul(count, imm(self.words())));
        let output = asm.open(Desc(1), ends.leaving(false), length);
        asm.copy_on(way as u8, self.lane, output, blocks);
    }

    /// Lets the PEs behind have the bus, once its own blocks have left.
    fn give_way(&self, asm: &mut Asm, way: usize) {
        asm.push(Inst::Wait { thread: way as u8 });
        asm.push(Inst::Advance { queue: self.cuts.ways[way].output });
    }

    /// Takes its turn on a bus into its own group, and then starts to receive from that.
    fn serve_own_group(&self, asm: &mut Asm, Seat { position, group, .. }: Seat, way: usize) {
        let (color, step) = (self.color(asm, group, way), 2 * way as i64 - 1);
        let listen = |asm: &mut Asm, ends: Ends| {
            asm.push(Inst::BindInput { queue: ends.input, color });
            asm.open(Desc(2), ends.arriving(false), imm(self.words()))
        };
        if self.grouped()[0] > 1 {
            // The first PE keeps its second input for the barrier.
            if way == 1 {
                asm.unless(Condition::Ne, position, imm(0), |asm| _ = listen(asm, self.cuts.ways[0]));
                asm.unless(Condition::Eq, position, imm(0), |asm| _ = listen(asm, self.cuts.ways[1]));
            } else {
                listen(asm, self.cuts.ways[0]);
            }
            self.send(asm, group, way);
            let dropped = asm.var(imm(0));
            asm.copy(Lane::U32, Place::Reg(dropped), Place::Stream(Desc(2)));
            self.give_way(asm, way);
        }
        let senders = if way == 1 { position } else { asm.sub(imm(self.cuts.line.nodes - 1), position) };
        asm.unless(Condition::Eq, senders, imm(0), |asm| {
            if self.grouped()[0] == 1 {
                asm.push(Inst::BindInput { queue: self.cuts.ways[way].input, color });
            }
            let (nearest, length) = (asm.sub(position, imm(step)), asm.mul(senders, imm(self.words())));
            let places = self.open(asm, 0, (self.to, nearest), (senders, -step));
            let input = asm.open(Desc(1), self.cuts.ways[way].arriving(false), length);
            asm.copy_on(2 + way as u8, self.lane, places, input);
        });
    }

    fn serve_others(&self, asm: &mut Asm, Seat { group, member, .. }: Seat) {
        let ([members, groups], next) = (self.grouped(), [(); 2].map(|()| asm.var(group)));
        let each = |asm: &mut Asm, order: [usize; 2], body: &dyn Fn(&mut Asm, usize)| {
            order
                .into_iter()
                .for_each(|way| asm.unless(Condition::NotBelow, next[way], imm(groups), |asm| body(asm, way)));
        };
        let again = asm.here();
        next.into_iter().zip([-1, 1]).for_each(|(next, step)| asm.update(next, LaneOp::Add, imm(step)));
        each(asm, [0, 1], &|asm, way| self.send(asm, next[way].into(), way));
        // A PE's turn comes sooner on the bus that leaves its group at the nearer end.
        let give_way = |asm: &mut Asm, order| each(asm, order, &|asm, way| self.give_way(asm, way));
        if members == 1 {
            give_way(asm, [0, 1]);
        } else {
            asm.unless(Condition::Ge, member, imm(members / 2), |asm| give_way(asm, [0, 1]));
            asm.unless(Condition::Lt, member, imm(members / 2), |asm| give_way(asm, [1, 0]));
        }
        next.into_iter().for_each(|next| asm.branch(Condition::Below, next, imm(groups), again));
    }
}
