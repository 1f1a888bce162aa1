//! One region, as bands that the host's threads share.

use rayon::prelude::*;
use waferc_fabric::routing::Direction;

use super::band::{self, Band, Wavelet};
use super::bits::{Bits, SIDE};
use super::load::Loader;
use super::plan::Plan;
use crate::course::Course;
use crate::processor::Mark;
use crate::processor::shadow::Stop;
use crate::{Fault, RegionCounters};

/// The work in a cycle from which handing bands to other threads pays.
const PARALLEL_WORK: u64 = 1500;

/// A letter between a port of a PE and a relay. No wavelet means that one has been taken.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Post {
    pub pe: [u32; 2],
    pub port: Direction,
    pub color: u8,
    pub wavelet: Option<Wavelet>,
}

#[derive(Clone)]
pub(super) struct Region<'a> {
    pub plan: &'a Plan<'a>,
    pub bands: Vec<Band>,
    /// The cycle by which it finished each item.
    pub finishes: Vec<u64>,
    pub last_cycle: u64,
    /// A bit for each colour that a core has bound or rerouted.
    pub named: u32,
    burst: u64,
}

impl<'a> Region<'a> {
    pub fn new(plan: &'a Plan<'a>, loader: &Loader) -> Result<Self, Fault> {
        let height = plan.program.region.height;
        let bands =
            (0..height).into_par_iter().step_by(SIDE).map(|top| Band::new(plan, top..height.min(top + SIDE as u32)));
        let bands = bands.collect::<Vec<_>>().into_iter().collect::<Result<_, _>>()?;
        let mut region = Self { plan, bands, finishes: Vec::new(), last_cycle: 0, named: 0, burst: 0 };
        region.launch(loader, 0).map(|()| region)
    }

    /// Loads the next item, and starts on it in a cycle.
    fn launch(&mut self, loader: &Loader, start: u64) -> Result<(), Fault> {
        let cores = self.bands.iter_mut().flat_map(|band| &mut band.cores.all);
        loader.load(self.plan, self.finishes.len(), &mut Vec::from_iter(cores.map(|core| &mut core.shadow.memory)))?;
        self.bands.par_iter_mut().for_each(|band| band.launch(self.plan, start));
        Ok(())
    }

    pub fn next(&self) -> u64 {
        self.bands.iter().map(|band| band.next).min().unwrap_or(u64::MAX)
    }

    pub fn pes(&self) -> usize {
        self.plan.program.region.size().iter().product()
    }

    pub fn halted(&self) -> usize {
        self.bands.iter().map(|band| band.cores.halted).sum()
    }

    /// Simulates a cycle, and returns the work that it took.
    pub fn cycle(&mut self, now: u64, loader: &Loader) -> Result<u64, Fault> {
        let (plan, is_due) = (self.plan, |band: &&mut Band| band.next <= now);
        if self.burst >= PARALLEL_WORK {
            self.bands.par_iter_mut().with_max_len(1).filter(is_due).for_each(|band| band::cycle(band, plan, now));
        } else {
            self.bands.iter_mut().filter(is_due).for_each(|band| band::cycle(band, plan, now));
        }
        (self.burst, self.last_cycle) = (0, now);
        for at in 0..self.bands.len() {
            if !self.bands[at].mail.parcels.is_empty() {
                band::deliver(&mut self.bands, at, plan, now);
            }
            let cores = &mut self.bands[at].cores;
            self.burst += std::mem::take(&mut cores.work);
            self.named |= cores.named;
            let Some((cycle, pe)) = cores.fault else { continue };
            let state = &cores.all[pe].shadow.state;
            let site = Box::new(plan.program.site(state.position.map(u32::from), state.pc));
            return Err(match cores.failure(plan, pe) {
                Stop::Illegal(violation) => Fault::Illegal { cycle, site, problem: violation.to_string() },
                Stop::Steered(what) => Fault::Steered { site, what },
            });
        }
        if self.halted() == self.pes() && self.finishes.len() < loader.items() {
            self.finishes.push(now + 1);
            if self.finishes.len() < loader.items() {
                self.launch(loader, now + 1)?;
            }
        }
        Ok(self.burst)
    }

    /// The last cycle in which a core has taken a step, or never if one is still at it.
    pub fn last_turn(&self) -> u64 {
        let is_paying = self.bands.iter().flat_map(|band| &band.tiles).any(|tile| tile.threads.paying.any());
        if is_paying { u64::MAX } else { self.bands.iter().map(|band| band.cores.last_turn).max().unwrap_or(0) }
    }

    /// Takes the letters that it has written to relays.
    pub fn posts(&mut self) -> impl Iterator<Item = Post> {
        self.bands.iter_mut().flat_map(|band| band.mail.relayed.drain(..))
    }

    /// Takes a letter from a relay, after cycle `now`.
    pub fn receive(&mut self, Post { pe, port, color, wavelet }: Post, now: u64) {
        let (tile, lane) = self.bands[pe[1] as usize / SIDE].wake(pe, now + 1);
        let (channel, lanes) = (tile.stir(self.plan, color), Bits::lane(lane));
        let Some((arrival, mark, word)) = wavelet else { return channel.adjust_room(port as usize, lanes, Bits::NONE) };
        let tags = [word.has_value(), mark == Mark::Control].map(|is_set| if is_set { lanes } else { Bits::NONE });
        channel.push(self.plan, port as usize, (lanes, Some(tags)), arrival);
        if word.has_value() {
            tile.put_word(color, port as usize, lane, word);
        }
    }

    /// Why a region that has gone quiet has not ended well, if it has not.
    pub fn stall(&self) -> Option<Fault> {
        let (program, mut cores) = (self.plan.program, self.bands.iter().flat_map(|band| &band.cores.all));
        if let Some(state) = cores.find(|core| core.action.is_some()).map(|core| &core.shadow.state) {
            return Some(Fault::Stuck {
                blocked: self.pes() - self.halted(),
                site: Box::new(program.site(state.position.map(u32::from), state.pc)),
            });
        }
        let mut tiles = self.bands.iter().flat_map(|band| &band.tiles);
        tiles.find_map(|tile| {
            tile.leftover().map(|(color, lane)| Fault::Undelivered {
                region: program.number,
                pe: tile.position(lane),
                color,
            })
        })
    }

    pub fn course(&self) -> Course {
        self.bands.iter().map(|band| band.cores.course).fold(Course::default(), Course::and)
    }

    pub fn counters(&self) -> RegionCounters {
        RegionCounters::gather(
            &self.plan.program.region,
            self.bands.iter().filter_map(|band| band.cores.tally.as_ref()),
        )
    }
}
