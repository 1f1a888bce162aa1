//! The routers of some whole rows of PEs, and the queues that join them to their cores.
//!
//! They know nothing of what a core executes, so any model of a core can drive them. It does so in
//! [`Routers::cycle`], and may run ahead of them: each place in a queue says when it was filled or freed.

mod forward;
mod queues;
mod wiring;

use std::collections::BTreeMap;
use std::ops::Range;

use bytemuck::{Zeroable, zeroed_vec};
use waferc_fabric::routing::{Direction, Route};
use waferc_fabric::target::{MAX_QUEUES, Target};

pub(crate) use self::wiring::{Link, members, neighbour};
use super::fifo::{FifoId, Fifos, ROUTER_WAITS, Slot};
use super::wheel::{CORE, Wheel};
use crate::counters::Tally;
use crate::sram::Bank;

pub(super) const RAMP: usize = Direction::Ramp as usize;

/// What a router does with one colour in its present switch position. All zeros is no route.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Channel {
    /// The cycle after its last move. Of colours that want one port, the one that has rested longest goes.
    pub rested_from: u64,
    pub source: FifoId,
    pub sinks: [FifoId; 5],
    pub input: u8,
    pub outputs: u8,
    pub filtered: bool,
}

/// When a router takes the command out of a control wavelet, so that it advances no later switch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Zeroable)]
#[repr(u8)]
pub enum Pop {
    #[default]
    Never = 0,
    Always,
    OnAdvance,
}

/// The rest of a colour's state in a router, which a passing word does not need.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Setting {
    /// One more than an index into the table of routes, or 0.
    pub route: u32,
    pub position: u8,
    pub pop: Pop,
    /// The filter's count, within its period.
    pub seen: u32,
    /// The buffer of each link that leads in.
    pub inputs: [FifoId; 4],
}

/// A core's queues, by flow and number.
#[derive(Clone, Default)]
pub(super) struct Queues {
    fifos: [[FifoId; MAX_QUEUES]; 2],
    colors: [[Option<u8>; MAX_QUEUES]; 2],
}

/// What crosses to the next band, or to a relay: a wavelet, or the news that one was taken.
#[derive(Clone, Copy)]
pub(crate) struct Letter {
    /// The PE and the port that it leaves by, or that it is for.
    pub pe: [u32; 2],
    pub port: Direction,
    pub color: u8,
    pub wavelet: Option<Slot>,
}

impl Letter {
    /// One that leaves by the north or the south, as the PE there gets it.
    pub fn turned(self) -> Self {
        let [x, y] = self.pe;
        Self { pe: [x, if self.port == Direction::North { y - 1 } else { y + 1 }], port: self.port.opposite(), ..self }
    }
}

/// What a colour finds beyond a port of the PE at a position.
type Links<'a> = Box<dyn Fn([u32; 2], u8, Direction) -> Option<Link> + Send + Sync + 'a>;

/// A mesh of routers with bounded buffers. PEs are numbered row by row.
pub struct Routers<'a> {
    target: &'a Target,
    links: Links<'a>,
    routes: Vec<Route>,
    pub(super) rows: Range<u32>,
    pub(super) width: usize,
    pub(super) pes: usize,
    /// From a PE to its neighbour at each port, wrapping.
    offsets: [usize; 5],
    pub(super) ramp_cycles: u64,
    pub(super) wheel: Wheel,
    pub(super) fifos: Fifos,
    /// By colour, then PE, so that a stream goes through memory in order and unused colours are never touched.
    pub(super) channels: Vec<Channel>,
    pub(super) settings: Vec<Setting>,
    queues: Vec<Queues>,
    /// This side's buffers of the links that lead out of the rows: by north or south, colour and column.
    exits: Vec<FifoId>,
    /// The same for the links to relays, by PE, colour and port.
    relayed_exits: BTreeMap<(usize, u8, Direction), FifoId>,
    /// For the bands to the north and the south, and for the relays.
    pub(super) mail: [Vec<Letter>; 2],
    pub(super) relayed: Vec<Letter>,
    pub(super) tally: Option<Tally>,
    pub(super) hops: u64,
    /// The cycle after the last in which a core stored a word that bypassed its queue.
    pub(super) bypassed_until: u64,
}

impl<'a> Routers<'a> {
    pub(super) fn new(target: &'a Target, width: u32, rows: Range<u32>, links: Links<'a>) -> Self {
        let (width, colors) = (width as usize, target.usable_colors as usize);
        let pes = width * rows.len();
        Self {
            target,
            links,
            routes: Vec::new(),
            rows,
            width,
            pes,
            offsets: [width.wrapping_neg(), width, 1, usize::MAX, 0],
            ramp_cycles: target.ramp_cycles.into(),
            wheel: Wheel::new(pes),
            fifos: Fifos::new(),
            channels: zeroed_vec(colors * pes),
            settings: zeroed_vec(colors * pes),
            queues: vec![Queues::default(); pes],
            exits: vec![0; 2 * colors * width],
            relayed_exits: BTreeMap::new(),
            mail: Default::default(),
            relayed: Vec::new(),
            tally: None,
            hops: 0,
            bypassed_until: 0,
        }
    }

    /// Those of a rectangle with no defect, whose first PE lies at a physical position. They start with no routes.
    pub fn rectangle(target: &'a Target, size: [u32; 2], [left, top]: [u32; 2]) -> Self {
        let link = move |here: [u32; 2], _, port| {
            let [from, to] = [here, wiring::beyond(size, here, port)?].map(|[x, y]| [left + x, top + y]);
            Some(Link { latency: target.link_cycles(from, to), is_relayed: false })
        };
        Self::new(target, size[0], 0..size[1], Box::new(link))
    }

    /// The cycle that was simulated last.
    #[inline(always)]
    pub fn now(&self) -> u64 {
        self.wheel.now
    }

    /// The next cycle in which anything is due.
    #[inline]
    pub fn due(&self) -> Option<u64> {
        self.wheel.next()
    }

    /// Has a core visited in a cycle that is yet to be simulated.
    #[inline(always)]
    pub fn wake(&mut self, time: u64, pe: usize) {
        self.wheel.wake(time, pe, CORE);
    }

    /// Simulates a cycle that is no later than [`Self::due`]. It visits, after its router, each core that is due or
    /// whose queue has changed as it waited for.
    pub fn cycle(&mut self, now: u64, mut core: impl FnMut(&mut Self, usize)) {
        let bank = &mut Bank::default();
        for (first, group) in (0..).step_by(64).zip(self.wheel.turn(now)) {
            for member in members_of(self.wheel.take_group(group)) {
                let mask = self.wheel.take_mask(group, member);
                if self.visit(first + member, mask, bank) {
                    core(self, first + member);
                }
            }
        }
    }

    /// Gives a router its turn with what was due on the wheel, and says whether its core needs one.
    #[inline(always)]
    pub(super) fn visit(&mut self, pe: usize, mask: u32, bank: &mut Bank) -> bool {
        let colors = mask & u32::MAX >> (32 - self.target.usable_colors);
        (colors != 0 && self.route(pe, colors, bank)) | (mask & CORE != 0)
    }

    /// Takes a letter from another band or from a relay, after the cycle that wrote it.
    pub(super) fn receive(&mut self, Letter { pe: [x, y], port: from, color, wavelet }: Letter) {
        let pe = (y - self.rows.start) as usize * self.width + x as usize;
        if let Some(wavelet) = wavelet {
            let fifo = self.entrance(pe, color, from);
            self.fifos.ring(fifo).push(wavelet);
            self.wheel.wake(wavelet.time(), pe, 1 << color);
        } else {
            let (next, fifo) = (self.wheel.now + 1, self.exit(pe, color, from));
            let mut ring = self.fifos.ring(fifo);
            ring.pop(next);
            if ring.take_flag(ROUTER_WAITS) {
                self.wheel.wake(next, pe, 1 << color);
            }
        }
    }

    #[inline(always)]
    pub(super) fn index(&self, pe: usize, color: u8) -> usize {
        usize::from(color) * self.pes + pe
    }

    /// A PE's logical coordinates.
    pub fn position(&self, pe: usize) -> [u32; 2] {
        [(pe % self.width) as u32, self.rows.start + (pe / self.width) as u32]
    }

    /// Whether no wavelet is anywhere.
    pub fn is_empty(&self) -> bool {
        self.fifos.all_empty()
    }
}

/// The members of a group of the wheel that are due, in order.
#[inline(always)]
pub(super) fn members_of(mut due: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let member = (due != 0).then(|| due.trailing_zeros() as usize);
        due &= due.wrapping_sub(1);
        member
    })
}
