//! Executes an artifact, cycle by cycle: routers with bounded buffers, and cores that run their encoded programs.
//!
//! The host only loads arguments and reads results back. Results, cycle counts, counters and faults are the same on
//! any number of threads; large regions use those of the current `rayon` pool.

mod budget;
mod counters;
mod engine;
mod fault;
mod host;
mod processor;
mod sram;

use std::sync::atomic::AtomicBool;

use waferc_fabric::array::Array;
use waferc_fabric::artifact::Artifact;

pub use self::counters::{Counters, Cycles, LinkCounters, RegionCounters, StepCounters, Traffic};
use self::engine::Division;
pub use self::fault::{Fault, Site, Stranded, Wait};
use self::processor::Program;
use self::sram::Sram;

/// How to run. The default runs to the end, in silence.
#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    /// A run that takes more cycles is a fault.
    pub max_cycles: Option<u64>,
    /// Fills in [`Outcome::counters`].
    pub counters: bool,
    /// Is called some tens of times a second.
    pub progress: Option<&'a (dyn Fn(Progress) + Sync)>,
    /// Set this from another thread to end the run with [`Fault::Cancelled`].
    pub cancel: Option<&'a AtomicBool>,
    /// The bytes of the host's memory that the run may take. By default, what is available.
    pub memory_limit: Option<u64>,
}

/// How far the simulation of a region has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    pub cycle: u64,
    pub halted: usize,
    pub pes: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    pub outputs: Vec<Array>,
    /// From the start, with arguments resident, until the last core halts.
    pub cycles: u64,
    /// The further time to move arguments and results, from the rate of the host channels.
    pub io_cycles: u64,
    /// How often a wavelet crossed a link between routers.
    pub wavelet_hops: u64,
    pub counters: Option<Counters>,
}

/// Simulates an artifact on its arguments, in order.
pub fn run(artifact: &Artifact, arguments: &[Array], options: &Options) -> Result<Outcome, Fault> {
    artifact.validate()?;
    host::check_arguments(artifact, arguments)?;
    let programs: Vec<_> =
        (0..).zip(&artifact.regions).map(|(number, region)| Program::new(&artifact.target, region, number)).collect();
    let needed = budget::check(artifact, &programs, options)?;
    let (mut cycles, mut wavelet_hops, mut regions) = (0, 0, Vec::new());
    let mut outputs = vec![None; artifact.results.len()];
    // No link joins two regions, so each runs alone.
    for (index, program) in programs.iter().enumerate() {
        let region = program.region;
        let mut sram = Sram::new(region).map_err(|_| Fault::HostMemory { needed, available: 0 })?;
        host::load(artifact, index, arguments, &mut sram);
        let finish = engine::simulate(program, &mut sram, Division::for_host(region.size().iter().product()), options)?;
        (cycles, wavelet_hops) = (finish.cycles.max(cycles), wavelet_hops + finish.hops);
        regions.extend(finish.counters);
        for (output, result) in outputs.iter_mut().zip(&artifact.results).filter(|(_, r)| r.region as usize == index) {
            *output = Some(host::read(region, result, &sram));
        }
    }
    Ok(Outcome {
        outputs: outputs.into_iter().flatten().collect(),
        cycles,
        io_cycles: host::io_cycles(artifact),
        wavelet_hops,
        counters: options.counters.then_some(Counters { version: 1, regions }),
    })
}
