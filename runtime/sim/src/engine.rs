//! The production simulator. It visits only what is due, in cycles in which anything is.

mod band;
mod core;
mod diagnose;
mod fifo;
mod footprint;
mod ranks;
mod region;
mod relays;
mod routers;
mod wheel;

use std::sync::atomic::Ordering;

use waferc_fabric::artifact::Artifact;

pub(crate) use self::fifo::Slot;
pub(crate) use self::footprint::footprint;
pub use self::ranks::Peers;
pub(crate) use self::ranks::{Team, rows};
use self::region::Engine;
pub(crate) use self::relays::Relays;
pub(crate) use self::routers::{Letter, members, neighbour};
pub use self::routers::{Pop, Routers};
use crate::host::Host;
use crate::processor::Program;
use crate::sram::Sram;
use crate::{Fault, Options, Progress, RegionCounters};

/// The work between two reports of progress.
const REPORT_WORK: u64 = 1 << 20;

/// All regions and the wires between them, on one clock.
struct Wafer<'a> {
    regions: Vec<Engine<'a>>,
    relays: Relays<'a>,
}

/// Runs until the host has all its results. Returns the wavelets' hops and, if they are asked for, the counters.
pub(crate) fn simulate(
    artifact: &Artifact,
    programs: &[Program],
    srams: &mut [Sram],
    host: &mut Host,
    options: &Options,
    team: Option<&mut Team>,
) -> Result<(u64, Option<Vec<RegionCounters>>), Fault> {
    let is_shared = team.is_some();
    let work = || {
        let regions = programs.iter().zip(srams.iter_mut()).map(|(program, sram)| Engine::new(program, sram, options));
        let mut wafer = Wafer { regions: regions.collect::<Result<_, _>>()?, relays: Relays::new(artifact, programs) };
        wafer.regions.iter_mut().enumerate().try_for_each(|(index, region)| host.start(index, region))?;
        if let Some(team) = team {
            return Ok((team.run(&mut wafer, host, options)?, None));
        }
        wafer.run(host, options)?;
        let hops =
            wafer.relays.hops + wafer.regions.iter().flat_map(|r| &r.bands).map(|band| band.routers.hops).sum::<u64>();
        Ok((hops, options.counters.then(|| wafer.regions.iter().map(Engine::counters).collect())))
    };
    let is_banded = programs.iter().any(|program| region::band_count(program, options.stepper) > 1);
    // Forking is far cheaper from within the pool. But the peers are called from the thread that has called.
    if is_banded && !is_shared { rayon::scope(|_| work()) } else { work() }
}

impl Wafer<'_> {
    fn run(&mut self, host: &mut Host, options: &Options) -> Result<(), Fault> {
        let limit = options.max_cycles.unwrap_or(u64::MAX);
        let (mut unreported, mut audit) = (0, self.longest_drain());
        while let Some(now) = self.regions.iter().filter_map(Engine::next).chain(self.relays.next).min() {
            if options.cancel.is_some_and(|flag| flag.load(Ordering::Relaxed)) {
                return Err(Fault::Cancelled);
            }
            let faulted = self.regions.iter().filter_map(Engine::faulted).any(|cycle| cycle < now);
            if faulted || now >= limit && self.progress(now).is_unfinished() {
                return Err(self.illegal(limit).unwrap_or(Fault::TooLong { limit }));
            }
            if now >= audit {
                audit = self.audit(now)?;
            }
            unreported += self.regions.iter_mut().map(|region| region.cycle(now)).sum::<u64>();
            self.pass_relays(now, host)?;
            for (index, region) in self.regions.iter_mut().enumerate() {
                for band in region.bands.iter_mut().filter(|band| !band.routers.relayed.is_empty()) {
                    band.routers.relayed.drain(..).for_each(|letter| self.relays.receive(now, index, letter));
                }
            }
            for (index, region) in self.regions.iter_mut().enumerate() {
                if region.halted() == region.pes() && !host.is_done_with(index) {
                    let end = region.latest();
                    if host.finish(index, end, region)? {
                        region.bands.iter_mut().for_each(|band| band.relaunch(end));
                    }
                }
            }
            if let Some(tell) = options.progress.filter(|_| unreported >= REPORT_WORK) {
                tell(self.progress(now));
                unreported = 0;
            }
        }
        let late = (self.latest() > limit).then_some(Fault::TooLong { limit });
        self.illegal(limit).or(late).or_else(|| self.diagnose()).map_or(Ok(()), Err)
    }

    #[inline]
    fn pass_relays(&mut self, now: u64, host: &mut Host) -> Result<(), Fault> {
        self.relays.cycle(now, &mut |channel| host.feed(channel))?;
        self.relays.letters.drain(..).for_each(|(region, letter)| self.regions[region].receive(letter));
        Ok(())
    }

    fn progress(&self, cycle: u64) -> Progress {
        let regions = || self.regions.iter();
        Progress { cycle, halted: regions().map(Engine::halted).sum(), pes: regions().map(Engine::pes).sum() }
    }

    fn latest(&self) -> u64 {
        self.regions.iter().map(Engine::latest).max().unwrap_or(0)
    }

    /// With the cores still, wavelets that go round no loop come to rest well within this: a slot stands for each
    /// wavelet, and for each cycle of a link's latency.
    fn longest_drain(&self) -> u64 {
        let slots: usize =
            self.regions.iter().flat_map(|region| &region.bands).map(|band| band.routers.fifos.slots()).sum();
        4096 + 4 * (slots + self.relays.slots()) as u64
    }

    /// Stops wavelets that circle for ever, and returns when to look again.
    fn audit(&mut self, now: u64) -> Result<u64, Fault> {
        let next = self.latest() + self.longest_drain();
        match self.regions.iter_mut().find(|region| region.next().is_some()) {
            Some(restless) if now >= next => Err(restless.circling()),
            _ => Ok(next),
        }
    }

    /// The first broken rule before cycle `limit`.
    fn illegal(&mut self, limit: u64) -> Option<Fault> {
        let broken = self.regions.iter_mut().filter(|region| region.faulted().is_some_and(|cycle| cycle < limit));
        broken.min_by_key(|region| region.faulted())?.illegal()
    }

    /// The first region's fault. A deadlock that leads out of its region goes on with those of the others.
    fn diagnose(&mut self) -> Option<Fault> {
        let mut faults = self.regions.iter_mut().filter_map(Engine::diagnose);
        let mut first = faults.next()?;
        for fault in faults {
            if let Fault::Deadlock { cycle, blocked, waits, circular: circular @ false } = &mut first {
                let Fault::Deadlock { cycle: later, blocked: more, waits: further, circular: closed } = fault else {
                    return Some(fault);
                };
                if closed {
                    waits.clear();
                }
                waits.extend(further);
                (*cycle, *blocked, *circular) = (later.max(*cycle), *blocked + more, closed);
            }
        }
        Some(first)
    }
}

impl Progress {
    fn is_unfinished(&self) -> bool {
        self.halted < self.pes
    }
}
