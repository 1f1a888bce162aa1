//! Some whole rows of a region: the unit that a host thread simulates.
//!
//! In a cycle a band touches only what it owns. A link between bands has a buffer on each side, and mail between
//! cycles keeps the two alike. That is soon enough, as neither a wavelet nor a free slot is seen in the cycle that
//! made it.

use std::collections::BTreeMap;
use std::ops::Range;

use bytemuck::{Zeroable, zeroed_vec};
use waferc_fabric::routing::Direction;

use super::core::{Core, MAIN};
use super::fifo::{FifoId, Fifos, ROUTER_WAITS, Slot};
use super::wheel::{CORE, Wheel};
use crate::counters::Tally;
use crate::cycles::Cycles;
use crate::processor::{Action, Descriptor, Processor, Program, State, Transfer};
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

/// The rest of a colour's state in a router, which a passing word does not need.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Setting {
    /// One more than an index into the region's routes and then its reroutes, or 0.
    pub route: u32,
    pub position: u32,
    /// The filter's count, within its period.
    pub seen: u32,
    /// The buffer of each link that leads in.
    pub inputs: [FifoId; 4],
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

pub(super) struct Band<'a> {
    pub program: &'a Program<'a>,
    pub rows: Range<u32>,
    pub width: usize,
    pub pes: usize,
    /// From a PE to its neighbour at each port, wrapping.
    pub offsets: [usize; 5],
    pub ramp_cycles: u64,
    pub wheel: Wheel,
    pub fifos: Fifos,
    /// By colour, then PE, so that a stream goes through memory in order and unused colours are never touched.
    pub channels: Vec<Channel>,
    pub settings: Vec<Setting>,
    /// This side's buffers of the links that lead out of the band: by north or south, colour and column.
    pub exits: Vec<FifoId>,
    /// The same for the links to relays, by PE, colour and port.
    pub relayed_exits: BTreeMap<(usize, u8, Direction), FifoId>,
    /// For the bands to the north and the south, and for the relays.
    pub mail: [Vec<Letter>; 2],
    pub relayed: Vec<Letter>,
    pub cores: Vec<Core>,
    pub states: Vec<State>,
    pub descriptors: Vec<Descriptor>,
    pub transfers: Vec<Transfer>,
    pub bank: Bank<'a>,
    pub tally: Option<Tally>,
    pub hops: u64,
    pub halted: usize,
    /// The cycle after the last in which a core stored a word that bypassed its queue.
    pub bypassed_until: u64,
    /// The earliest broken rule: its cycle and PE.
    pub fault: Option<(u64, usize)>,
    /// A measure of the host's effort so far, in looks at a PE.
    pub work: u64,
}

impl<'a> Band<'a> {
    pub fn new(program: &'a Program<'a>, rows: Range<u32>, bank: Bank<'a>, counters: bool) -> Self {
        let (width, colors) = (program.region.width as usize, program.target.usable_colors as usize);
        let (pes, first_pe) = (width * rows.len(), rows.start * width as u32);
        let mut states = Vec::with_capacity(pes);
        states.extend(rows.clone().flat_map(|y| (0..width as u32).map(move |x| State::new(x, y))));
        let mut wheel = Wheel::new(pes);
        (0..pes).for_each(|pe| wheel.wake(0, pe, CORE));
        Self {
            program,
            rows,
            width,
            pes,
            offsets: [width.wrapping_neg(), width, 1, usize::MAX, 0],
            ramp_cycles: program.target.ramp_cycles.into(),
            wheel,
            fifos: Fifos::new(),
            channels: zeroed_vec(colors * pes),
            settings: zeroed_vec(colors * pes),
            exits: vec![0; 2 * colors * width],
            relayed_exits: BTreeMap::new(),
            relayed: Vec::new(),
            mail: Default::default(),
            cores: vec![Core::default(); pes],
            states,
            descriptors: zeroed_vec(program.descriptors * pes),
            transfers: vec![Transfer::idle(); program.threads * pes],
            bank,
            tally: counters.then(|| Tally::new(program, first_pe, pes)),
            hops: 0,
            halted: 0,
            bypassed_until: 0,
            fault: None,
            work: 0,
        }
    }

    /// Simulates one cycle. In each PE the router goes first.
    pub fn cycle(&mut self, now: u64) {
        let groups = self.wheel.turn(now);
        let colors = u32::MAX >> (32 - self.program.target.usable_colors);
        for (first, group) in (0..).step_by(64).zip(groups) {
            let mut due = self.wheel.take_group(group);
            while due != 0 {
                let member = due.trailing_zeros() as usize;
                due &= due - 1;
                self.work += 1;
                let (pe, mask) = (first + member, self.wheel.take_mask(group, member));
                if (mask & colors != 0 && self.route(pe, mask & colors)) | (mask & CORE != 0) {
                    self.run_core(pe);
                }
            }
        }
    }

    /// Takes a letter from another band or from a relay, after the cycle that wrote it.
    pub fn receive(&mut self, Letter { pe: [x, y], port: from, color, wavelet }: Letter) {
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

    /// Starts the halted cores on their program again, in cycle `start`.
    pub fn relaunch(&mut self, start: u64) {
        for pe in 0..self.pes {
            let core = &mut self.cores[pe];
            if let Some(tally) = &mut self.tally {
                tally.spend(pe, MAIN, Cycles { waiting: start - core.time, ..Cycles::default() });
            }
            (core.time, core.action) = (start, Some(Action::Resume));
            self.states[pe].restart();
            self.wheel.wake(start, pe, CORE);
        }
        self.halted = 0;
    }

    #[inline(always)]
    pub fn index(&self, pe: usize, color: u8) -> usize {
        usize::from(color) * self.pes + pe
    }

    /// A PE's logical coordinates.
    pub fn position(&self, pe: usize) -> [u32; 2] {
        self.states[pe].position.map(u32::from)
    }

    #[inline(always)]
    pub fn processor(&mut self, pe: usize) -> Processor<'_> {
        let Program { descriptors, threads, .. } = *self.program;
        Processor {
            state: &mut self.states[pe],
            descriptors: &mut self.descriptors[pe * descriptors..][..descriptors],
            transfers: &mut self.transfers[pe * threads..][..threads],
            memory: self.bank.pe(pe),
        }
    }
}
