//! The production simulator of one region. It visits only what is due, in cycles in which anything is.

mod band;
mod core;
mod diagnose;
mod fifo;
mod router;
mod wheel;
mod wiring;

use std::sync::atomic::Ordering;

use rayon::prelude::*;
use waferc_fabric::routing::Direction;

use self::band::Band;
use crate::processor::Program;
use crate::sram::Sram;
use crate::{Fault, Options, Progress, RegionCounters};

/// The fewest PEs that are worth a band of their own.
const BAND_PES: usize = 2048;
/// The work in a cycle from which handing bands to other threads pays.
const PARALLEL_WORK: u64 = 2048;
/// The work between two reports of progress.
const REPORT_WORK: u64 = 1 << 20;

/// What simulating a region gives, beside the contents of its SRAM.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Finish {
    pub cycles: u64,
    pub hops: u64,
    pub counters: Option<RegionCounters>,
}

/// How the host's work is divided. It changes no result.
#[derive(Clone, Copy)]
pub(crate) struct Division {
    pub bands: usize,
    pub parallel_work: u64,
}

impl Division {
    /// More bands than threads, as activity sweeps across a region and leaves most of it idle.
    pub fn for_host(pes: usize) -> Self {
        let bands = match pes / BAND_PES {
            0 | 1 => 1,
            most => most.min(4 * rayon::current_num_threads() - 3),
        };
        Self { bands, parallel_work: PARALLEL_WORK }
    }
}

struct Engine<'a> {
    program: &'a Program<'a>,
    bands: Vec<Band<'a>>,
}

pub(crate) fn simulate(
    program: &Program,
    sram: &mut Sram,
    division: Division,
    options: &Options,
) -> Result<Finish, Fault> {
    let region = program.region;
    let rows = region.height.div_ceil(division.bands as u32);
    let banks: Vec<_> = (0..).step_by(rows as usize).zip(sram.banks((rows * region.width) as usize)).collect();
    let build = |(top, bank)| {
        let mut band = Band::new(program, top..region.height.min(top + rows), bank, options.counters);
        band.configure().map(|()| band)
    };
    let finish = |bands: Vec<Result<_, _>>| {
        Engine { program, bands: bands.into_iter().collect::<Result<_, _>>()? }.run(division, options)
    };
    if banks.len() == 1 {
        finish(banks.into_iter().map(build).collect())
    } else {
        // Forking is far cheaper from within the pool.
        rayon::scope(|_| finish(banks.into_par_iter().map(build).collect()))
    }
}

impl Engine<'_> {
    fn run(&mut self, division: Division, options: &Options) -> Result<Finish, Fault> {
        let limit = options.max_cycles.unwrap_or(u64::MAX);
        let (mut work, mut burst, mut report, mut audit) = (0, u64::MAX, REPORT_WORK, self.longest_drain());
        while let Some(now) = self.bands.iter().filter_map(|band| band.wheel.next()).min() {
            if options.cancel.is_some_and(|flag| flag.load(Ordering::Relaxed)) {
                return Err(Fault::Cancelled);
            }
            let faulted = self.bands.iter().any(|band| band.fault.is_some_and(|(cycle, _)| cycle < now));
            if faulted || now >= limit && self.halted() < self.pes() {
                return Err(self.illegal(limit).unwrap_or(Fault::TooLong { limit }));
            }
            if now >= audit {
                audit = self.audit(now)?;
            }
            self.cycle(now, burst >= division.parallel_work);
            let total = self.bands.iter().map(|band| band.work).sum();
            (burst, work) = (total - work, total);
            if let Some(tell) = options.progress.filter(|_| work >= report) {
                tell(Progress { cycle: now, halted: self.halted(), pes: self.pes() });
                report = work + REPORT_WORK;
            }
        }
        let cycles = self.latest();
        let late = (cycles > limit).then_some(Fault::TooLong { limit });
        if let Some(fault) = self.illegal(limit).or(late).or_else(|| self.diagnose()) {
            return Err(fault);
        }
        let tallies = self.bands.iter().filter_map(|band| band.tally.as_ref());
        let counters = options.counters.then(|| RegionCounters::gather(self.program.region, tallies));
        Ok(Finish { cycles, hops: self.bands.iter().map(|band| band.hops).sum(), counters })
    }

    fn cycle(&mut self, now: u64, parallel: bool) {
        if parallel && self.bands.len() > 1 {
            self.bands.par_iter_mut().with_max_len(1).for_each(|band| band.cycle(now));
        } else {
            self.bands.iter_mut().for_each(|band| band.cycle(now));
        }
        for below in 1..self.bands.len() {
            let [north, south] = self.bands.get_disjoint_mut([below - 1, below]).expect("they differ");
            north.mail[Direction::South as usize].drain(..).for_each(|letter| south.receive(Direction::North, letter));
            south.mail[Direction::North as usize].drain(..).for_each(|letter| north.receive(Direction::South, letter));
        }
    }

    fn pes(&self) -> usize {
        self.bands.iter().map(|band| band.pes).sum()
    }

    fn halted(&self) -> usize {
        self.bands.iter().map(|band| band.halted).sum()
    }

    /// The cycle after the last in which any core is known to be busy.
    fn latest(&self) -> u64 {
        self.bands.iter().flat_map(|band| &band.cores).map(|core| core.time + core.debt).max().unwrap_or(0)
    }

    /// With the cores still, wavelets that go round no loop come to rest well within this: a slot stands for each
    /// wavelet, and for each cycle of a link's latency.
    fn longest_drain(&self) -> u64 {
        4096 + 4 * self.bands.iter().map(|band| band.fifos.slots() as u64).sum::<u64>()
    }

    /// Stops wavelets that circle for ever, and returns when to look again.
    fn audit(&mut self, now: u64) -> Result<u64, Fault> {
        let next = self.latest() + self.longest_drain();
        if now < next { Ok(next) } else { Err(self.circling()) }
    }

    /// The first broken rule before cycle `limit`.
    fn illegal(&mut self, limit: u64) -> Option<Fault> {
        let program = self.program;
        let band = self.bands.iter_mut().min_by_key(|band| band.fault.map_or(u64::MAX, |(cycle, _)| cycle))?;
        let (cycle, pe) = band.fault.filter(|&(cycle, _)| cycle < limit)?;
        let site = Box::new(program.site(band.position(pe), band.states[pe].pc));
        Some(Fault::Illegal { cycle, site, problem: band.processor(pe).violation(program).to_string() })
    }
}

/// About how many bytes of the host's memory the engine takes for a region, beside SRAM.
pub(crate) fn footprint(program: &Program, counters: bool) -> u64 {
    use waferc_fabric::routing::Area;

    use self::band::{Channel, Setting};
    use crate::processor::{Descriptor, State, Transfer};

    let (region, target) = (program.region, program.target);
    let pes = region.size().iter().product::<usize>();
    let members = |Area { x, y }: Area| {
        (0..region.width).filter(|&at| x.contains(at)).count() * (0..region.height).filter(|&at| y.contains(at)).count()
    };
    let fifo = |slots: u32| size_of::<fifo::Fifo>() + slots as usize * size_of::<fifo::Slot>();
    let deepest = target.input_queues.iter().chain(&target.output_queues).max().copied().unwrap_or(0);
    let counted = |bytes: usize| if counters { 2 * bytes } else { 0 };
    let core = size_of::<(self::core::Core, State, [u32; wheel::SPAN as usize])>()
        + program.descriptors * size_of::<Descriptor>()
        + program.threads * size_of::<Transfer>()
        + counted(size_of::<crate::Cycles>());
    let route = fifo(target.router_buffer + target.hop_cycles) + counted(size_of::<crate::counters::Usage>());
    let routed: usize = region.routes.iter().map(|span| members(span.area)).sum();
    let bound: usize = region.queues.iter().map(|span| members(span.area)).sum();
    let colors = region.colors().len() * size_of::<(Channel, Setting)>();
    (pes * (core + colors) + routed * route + bound * fifo(deepest + target.ramp_cycles)) as u64
}
