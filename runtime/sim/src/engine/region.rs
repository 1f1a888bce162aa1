//! One region, as bands of rows that the host's threads share.

use std::ops::Range;

use rayon::prelude::*;
use waferc_fabric::routing::Direction;

use super::band::Band;
use super::routers::Letter;
use crate::host::Memory;
use crate::processor::Program;
use crate::sram::Sram;
use crate::{Fault, Options, RegionCounters, Stepper};

/// The fewest PEs that are worth a band of their own.
const BAND_PES: usize = 2048;
/// The work in a cycle from which handing bands to other threads pays.
const PARALLEL_WORK: u64 = 2048;

pub(super) struct Engine<'a> {
    pub program: &'a Program<'a>,
    pub bands: Vec<Band<'a>>,
    /// The work of the last cycle, and the least that is shared among threads.
    burst: u64,
    parallel_work: u64,
}

/// More bands than threads, as activity sweeps across a region and leaves most of it idle.
pub(super) fn band_count(program: &Program, stepper: Stepper) -> usize {
    match (stepper, program.region.size().iter().product::<usize>() / BAND_PES) {
        (Stepper::Banded(count), _) => count.max(1),
        (_, 0 | 1) => 1,
        (_, most) => most.min(4 * rayon::current_num_threads() - 3),
    }
}

impl<'a> Engine<'a> {
    /// It has the rows that the memory has.
    pub fn new(program: &'a Program<'a>, sram: &'a mut Sram, options: &Options) -> Result<Self, Fault> {
        let (region, Range { start, end }) = (&*program.region, sram.rows.clone());
        let rows = (end - start).div_ceil(band_count(program, options.stepper) as u32).max(1);
        let banks: Vec<_> =
            (start..end).step_by(rows as usize).zip(sram.banks((rows * region.width) as usize)).collect();
        let build = |(top, bank)| {
            let mut band = Band::new(program, top..end.min(top + rows), bank, options.counters);
            band.configure().map(|()| band)
        };
        let bands: Vec<_> = match banks.len() {
            1 => banks.into_iter().map(build).collect(),
            _ => banks.into_par_iter().map(build).collect(),
        };
        let parallel_work = if options.stepper == Stepper::Fast { PARALLEL_WORK } else { 0 };
        Ok(Self { program, bands: bands.into_iter().collect::<Result<_, _>>()?, burst: u64::MAX, parallel_work })
    }

    /// The next cycle in which anything is due.
    #[inline]
    pub fn next(&self) -> Option<u64> {
        self.bands.iter().filter_map(|band| band.routers.wheel.next()).min()
    }

    /// Simulates a cycle, and returns the work that it took.
    pub fn cycle(&mut self, now: u64) -> u64 {
        if self.burst >= self.parallel_work && self.bands.len() > 1 {
            self.bands.par_iter_mut().with_max_len(1).for_each(|band| band.cycle(now));
        } else {
            self.bands.iter_mut().for_each(|band| band.cycle(now));
        }
        for below in 1..self.bands.len() {
            let [north, south] = self.bands.get_disjoint_mut([below - 1, below]).expect("they differ");
            north.routers.mail[Direction::South as usize]
                .drain(..)
                .for_each(|letter| south.routers.receive(letter.turned()));
            south.routers.mail[Direction::North as usize]
                .drain(..)
                .for_each(|letter| north.routers.receive(letter.turned()));
        }
        self.burst = self.bands.iter_mut().map(|band| std::mem::take(&mut band.work)).sum();
        self.burst
    }

    /// The band that has a row, unless another process does.
    #[inline]
    fn band_of(&mut self, row: u32) -> Option<&mut Band<'a>> {
        let rows = self.bands.first()?.routers.rows.clone();
        self.bands
            .get_mut(row.checked_sub(rows.start)? as usize / rows.len())
            .filter(|band| row < band.routers.rows.end)
    }

    /// Takes a letter, if it is for one of its rows.
    pub fn receive(&mut self, letter: Letter) {
        self.band_of(letter.pe[1]).into_iter().for_each(|band| band.routers.receive(letter));
    }

    pub fn pes(&self) -> usize {
        self.program.region.size().iter().product()
    }

    pub fn halted(&self) -> usize {
        self.bands.iter().map(|band| band.halted).sum()
    }

    /// The cycle after the last in which any core is known to be busy.
    pub fn latest(&self) -> u64 {
        let cores = self.bands.iter().flat_map(|band| &band.cores).map(|core| core.time + core.debt);
        cores.chain(self.bands.iter().map(|band| band.routers.bypassed_until)).max().unwrap_or(0)
    }

    /// The cycle of the first broken rule.
    pub fn faulted(&self) -> Option<u64> {
        self.bands.iter().filter_map(|band| Some(band.fault?.0)).min()
    }

    pub fn illegal(&mut self) -> Option<Fault> {
        let program = self.program;
        let band = self.bands.iter_mut().min_by_key(|band| band.fault.map_or(u64::MAX, |(cycle, _)| cycle))?;
        let (cycle, pe) = band.fault?;
        let site = Box::new(program.site(band.routers.position(pe), band.states[pe].pc));
        Some(Fault::Illegal { cycle, site, problem: band.processor(pe).violation(program).to_string() })
    }

    pub fn counters(&self) -> RegionCounters {
        RegionCounters::gather(&self.program.region, self.bands.iter().filter_map(|band| band.routers.tally.as_ref()))
    }
}

impl Memory for Engine<'_> {
    fn bytes(&mut self, pe: usize, range: Range<usize>) -> Option<&mut [u8]> {
        let width = self.program.region.width;
        let band = self.band_of(pe as u32 / width)?;
        Some(&mut band.bank.pe(pe - (band.routers.rows.start * width) as usize)[range])
    }

    fn is_here(&self) -> bool {
        !self.bands.is_empty()
    }
}
