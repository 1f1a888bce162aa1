//! One row of tiles: the unit that a host thread simulates. What crosses to another tile is mail, which is read between cycles.

use std::ops::Range;

use bytemuck::zeroed_vec;
use multiversion::multiversion;
use waferc_fabric::routing::Direction;
use waferc_fabric::target::MAX_COLORS;

use super::bits::{Bits, SIDE};
use super::cores::Core;
use super::pipe::Tags;
use super::plan::Plan;
use super::region::Post;
use super::router::{Bid, facing};
use super::threads::MAIN;
use super::tile::Tile;
use crate::counters::Tally;
use crate::course::Course;
use crate::engine::members;
use crate::processor::shadow::{Loops, Transfer, Word};
use crate::processor::{Descriptor, Mark};
use crate::{Cycles, Fault};

#[derive(Clone)]
pub(super) enum Parcel {
    Wavelets(Bits, Option<Tags>),
    /// So many lanes have had a wavelet taken.
    Room(Bits),
    /// What a lane's wavelet holds.
    Word(usize, Word),
}

/// A wavelet with its time of arrival.
pub(super) type Wavelet = (u64, Mark, Word);

#[derive(Clone, Default)]
pub(super) struct Mail {
    /// Each with the corner of the tile that it is for, the port that it comes in at, and its colour.
    pub parcels: Vec<([u32; 2], usize, u8, Parcel)>,
    pub relayed: Vec<Post>,
    pub hops: u64,
}

impl Mail {
    #[inline(always)]
    pub fn post(&mut self, [x, y]: [u32; 2], port: usize, color: usize, parcel: Parcel) {
        let side = SIDE as u32;
        let corner = [[x, y.wrapping_sub(side)], [x, y + side], [x + side, y], [x.wrapping_sub(side), y]][port % 4];
        self.parcels.push((corner, facing(port), color as u8, parcel));
    }

    pub fn relay(&mut self, pe: [u32; 2], port: usize, color: u8, wavelet: Option<Wavelet>) {
        self.relayed.push(Post { pe, port: Direction::ALL[port], color, wavelet });
    }
}

/// The cores of a band, row by row, and what a tile's cycle works with.
#[derive(Clone)]
pub(super) struct Cores {
    width: u32,
    top: u32,
    pub all: Vec<Core>,
    pub descriptors: Vec<Descriptor>,
    pub transfers: Vec<Transfer>,
    pub loops: Loops,
    pub tally: Option<Tally>,
    pub course: Course,
    /// A bit for each colour that one has bound or rerouted.
    pub named: u32,
    pub halted: usize,
    /// The cycle after the last `halt`, and the last in which any core took a step.
    pub halted_by: u64,
    pub last_turn: u64,
    /// The earliest core that cannot go on: its cycle and PE.
    pub fault: Option<(u64, usize)>,
    /// How many owe more than their lanes count.
    pub debtors: usize,
    /// A measure of the host's effort in a cycle.
    pub work: u64,
    /// The colours and the lanes of the known words that have been taken in this cycle.
    pub received: Vec<(u8, Bits)>,
    /// Of the bids in a cycle: where one stands before another, and where any stands before each.
    pub rivals: Vec<(usize, usize, Bits)>,
    pub hindered: [Bits; MAX_COLORS],
}

impl Cores {
    #[inline(always)]
    pub fn pe(&self, [x, y]: [u32; 2]) -> usize {
        ((y - self.top) * self.width + x) as usize
    }

    pub fn count(&mut self, position: [u32; 2], count: impl FnOnce(&mut Tally, usize)) {
        let pe = self.pe(position);
        if let Some(tally) = &mut self.tally {
            count(tally, pe);
        }
    }
}

#[derive(Clone)]
pub(super) struct Band {
    pub tiles: Vec<Tile>,
    /// By tile, and the least: the next cycle in which it has anything to do.
    due: Vec<u64>,
    pub next: u64,
    pub cores: Cores,
    pub mail: Mail,
    bids: Vec<Bid>,
}

fn lane([x, y]: [u32; 2]) -> usize {
    y as usize % SIDE * SIDE + x as usize % SIDE
}

impl Band {
    pub fn new(plan: &Plan, rows: Range<u32>) -> Result<Self, Fault> {
        let (program, region, width) = (plan.program, &*plan.program.region, plan.program.region.width);
        let all = Vec::from_iter(rows.clone().flat_map(|y| (0..width).map(move |x| Core::new([x, y]))));
        let (loops, received, rivals, [halted, debtors], [halted_by, last_turn, work]) = Default::default();
        let mut cores = Cores {
            width,
            top: rows.start,
            descriptors: zeroed_vec(program.descriptors * all.len()),
            transfers: vec![Transfer::idle(); program.threads * all.len()],
            tally: plan.is_counted.then(|| Tally::new(program, rows.start * width, all.len())),
            course: Course::default(),
            named: 0,
            fault: None,
            hindered: [Bits::NONE; MAX_COLORS],
            all,
            loops,
            halted,
            halted_by,
            last_turn,
            debtors,
            work,
            received,
            rivals,
        };
        let mut tiles = Vec::from_iter((0..width).step_by(SIDE).map(|x| Tile::new(plan, [x, rows.start])));
        let places =
            |area| members(area, width, &rows).map(|pe| (pe, [pe as u32 % width, rows.start + pe as u32 / width]));
        for span in &region.queues {
            for (pe, position) in places(span.area) {
                let (state, port) = (&mut cores.all[pe].shadow.state, (span.flow, span.queue.0));
                state.start_queue(span).map_err(|problem| Fault::Configuration { pe: position, problem })?;
                tiles[position[0] as usize / SIDE].bind(plan, lane(position), port, span.color.0, true);
            }
        }
        for (number, span) in (1..).zip(&region.routes) {
            for (pe, position) in places(span.area) {
                let old = tiles[position[0] as usize / SIDE].install(plan, lane(position), span.color.0, number);
                let started = cores.all[pe].shadow.state.start_route(program.target, span, old);
                started.map_err(|problem| Fault::Configuration { pe: position, problem })?;
            }
        }
        let (due, bids) = (vec![0; tiles.len()], vec![Bid::default(); MAX_COLORS + 1]);
        Ok(Self { tiles, due, next: 0, cores, mail: Mail::default(), bids })
    }

    /// Starts all its cores on their program, in a cycle.
    pub fn launch(&mut self, plan: &Plan, start: u64) {
        for pe in 0..self.cores.all.len() {
            let core = &mut self.cores.all[pe];
            let (position, waiting) =
                (core.shadow.state.position.map(u32::from), start - std::mem::replace(&mut core.time, start));
            core.shadow.restart();
            self.cores
                .tally
                .iter_mut()
                .for_each(|tally| tally.spend(pe, MAIN, Cycles { waiting, ..Cycles::default() }));
            self.cores.resume(plan, &mut self.tiles[position[0] as usize / SIDE], lane(position), start);
        }
        self.due.iter_mut().chain([&mut self.next]).for_each(|due| *due = start.min(*due));
        self.cores.halted = 0;
    }

    /// The tile and the lane of a PE, which is to be looked at in cycle `next`.
    pub fn wake(&mut self, position: [u32; 2], next: u64) -> (&mut Tile, usize) {
        let at = position[0] as usize / SIDE;
        (self.due[at], self.next) = (next, next);
        (&mut self.tiles[at], lane(position))
    }
}

/// Simulates one cycle. In each PE the router goes first.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt+lzcnt"))]
pub(super) fn cycle(band: &mut Band, plan: &Plan, now: u64) {
    let Band { tiles, due, cores, mail, bids, .. } = band;
    for (tile, due) in tiles.iter_mut().zip(due.iter_mut()) {
        if *due <= now {
            cores.work += 4 + 4 * u64::from(tile.active.count_ones());
            tile.route(plan, now, bids, cores, mail);
            let next = tile.work(plan, now, cores);
            *due = if tile.active == 0 { next } else { now + 1 };
        }
    }
    band.next = band.due.iter().copied().min().unwrap_or(u64::MAX);
}

/// Hands over the parcels that one of some bands has posted in cycle `now`.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt+lzcnt"))]
pub(super) fn deliver(bands: &mut [Band], from: usize, plan: &Plan, now: u64) {
    let mut parcels = std::mem::take(&mut bands[from].mail.parcels);
    for (corner, port, color, parcel) in parcels.drain(..) {
        let (tile, _) = bands[corner[1] as usize / SIDE].wake(corner, now + 1);
        tile.stir(plan, color);
        match (parcel, &mut tile.channels[usize::from(color)]) {
            (Parcel::Wavelets(lanes, tags), Some(channel)) => {
                channel.enter((plan, &tile.links), port, (lanes, tags), now)
            }
            (Parcel::Room(lanes), Some(channel)) => channel.adjust_room(port, lanes, Bits::NONE),
            (Parcel::Word(lane, word), _) => tile.put_word(color, port, lane, word),
            _ => unreachable!("stirring has made the channel"),
        }
    }
    bands[from].mail.parcels = parcels;
}
