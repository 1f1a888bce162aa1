//! Executes an artifact, cycle by cycle: routers with bounded buffers, and cores that run their encoded programs.
//!
//! The host only loads arguments and reads results back. Results, cycle counts, counters and faults are the same on
//! any number of threads; large regions use those of the current `rayon` pool.

mod budget;
mod counters;
mod course;
mod cycles;
mod engine;
mod fault;
mod host;
mod naive;
mod processor;
mod split;
mod sram;
mod timeline;
mod timing;
mod untimed;

use std::sync::atomic::AtomicBool;

use waferc_fabric::array::Array;
use waferc_fabric::artifact::Artifact;

pub use self::counters::{Counters, LinkCounters, RegionCounters, StepCounters, Traffic};
use self::course::Course;
pub use self::cycles::Cycles;
use self::engine::Team;
pub use self::engine::{Peers, Pop, Routers};
pub use self::fault::{Fault, Site, Stranded, Wait};
use self::host::Host;
pub use self::host::{Supply, stays, steers};
use self::processor::Program;
use self::processor::shadow::Detail;
pub use self::processor::{Kernel, Mark, Row, Run};
use self::sram::Sram;
pub use self::timeline::Visit;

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
    pub mode: Mode,
    pub stepper: Stepper,
    /// The processes that share a full run, which then keeps no counters. Only the first gets the results.
    pub peers: Option<&'a dyn Peers>,
}

/// What a run is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    /// Results and cycles.
    #[default]
    Full,
    /// The same cycles and counters, and no results. Of the arguments, it asks only for the integers that are no weights.
    TimingOnly,
    /// The same results. Every count of cycles or hops is zero.
    Untimed,
}

/// What keeps time in a full run. The choice changes no result and no count of cycles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stepper {
    /// `Split` on large regions, and events on small ones or where that fails.
    #[default]
    Fast,
    /// A run without data and a run without time. It fails if floats steer, or if words race with a `reroute`.
    Split,
    /// Events, with each region cut into so many bands for the host's threads, however small it is.
    Banded(usize),
    /// Visits every router and core in every cycle. It keeps no counters, and gives a fault no explanation.
    Naive,
}

/// How far the simulation has come.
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
    /// Those of each item in turn.
    pub outputs: Vec<Array>,
    /// From the start, with arguments resident, until the last core halts.
    pub cycles: u64,
    /// The cycle by which each item was finished.
    pub finishes: Vec<u64>,
    /// The further time to move arguments and results, through the host channels, the fabric and the ramps.
    pub io_cycles: u64,
    /// How often a wavelet crossed a link between routers.
    pub wavelet_hops: u64,
    pub counters: Option<Counters>,
}

/// What keeping time has given.
#[derive(Clone)]
struct Ended {
    finishes: Vec<u64>,
    hops: u64,
    counters: Option<Vec<RegionCounters>>,
    /// By region, of a run without data or without time.
    courses: Vec<Course>,
}

/// The places of a mask's bits, from the lowest.
#[inline(always)]
fn bits(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        bit
    })
}

/// The time to move one set of arguments and results, through the host channels, the fabric and the ramps. It takes no run to know.
pub fn io_cycles(artifact: &Artifact) -> u64 {
    host::io_cycles(artifact)
}

/// Simulates an artifact on its arguments, in order.
pub fn run(artifact: &Artifact, arguments: &[Array], options: &Options) -> Result<Outcome, Fault> {
    stream(artifact, &[arguments], options)
}

/// Simulates an artifact on several sets of arguments. Each region starts on the next as soon as it has halted.
pub fn stream(artifact: &Artifact, items: &[&[Array]], options: &Options) -> Result<Outcome, Fault> {
    artifact.validate()?;
    let wanted = artifact.wholes()[0].len();
    if let Some(given) = items.iter().map(|arguments| arguments.len()).find(|&given| given != wanted) {
        return Err(Fault::Arguments(format!("the program takes {wanted} arguments, but {given} are given")));
    }
    Residence::default().call(artifact, &items, options)
}

/// The SRAM of one artifact's regions, from call to call.
#[derive(Default)]
pub struct Residence {
    /// Empty before the first call, and after one that failed.
    srams: Vec<Sram>,
    /// Leaves the results that [`stays`] names out of each outcome, and in SRAM.
    pub leaves_state: bool,
}

impl Residence {
    pub fn is_warm(&self) -> bool {
        !self.srams.is_empty()
    }

    /// Simulates the artifact on each item of the supply.
    pub fn call(&mut self, artifact: &Artifact, supply: &dyn Supply, options: &Options) -> Result<Outcome, Fault> {
        artifact.validate()?;
        let items = supply.items();
        if items == 0 {
            return Err(Fault::Arguments("a stream needs at least one set of arguments".into()));
        }
        let programs: Vec<_> =
            (0..artifact.regions.len() as u32).map(|number| Program::new(artifact, number)).collect();
        let peers = options.peers.filter(|peers| peers.count() > 1);
        if options.mode == Mode::Untimed && (options.counters || options.max_cycles.is_some()) {
            return Err(Fault::Unsupported("an untimed run has no cycles to count or to limit"));
        } else if peers.is_some()
            && (options.counters || options.mode != Mode::Full || options.stepper == Stepper::Naive)
        {
            return Err(Fault::Unsupported("only a full run without counters or reports is spread over processes"));
        }
        let (outputs, Ended { finishes, hops, counters, .. }) = match (options.mode, peers) {
            (Mode::TimingOnly, _) => {
                (Vec::new(), timing::simulate(artifact, &programs, supply, options, &[Detail::Fills, Detail::All])?)
            }
            (_, None) => match self.split(artifact, &programs, supply, options) {
                Some(outcome) => outcome?,
                None => self.with_data(artifact, &programs, supply, options, None)?,
            },
            (_, Some(peers)) => {
                let mut team = Team::new(artifact, peers);
                let outcome = self.with_data(artifact, &programs, supply, options, Some(&mut team));
                let (outputs, ended) = team.conclude(outcome)?;
                (if peers.rank() == 0 { outputs } else { Vec::new() }, ended)
            }
        };
        Ok(Outcome {
            outputs,
            cycles: finishes[items - 1],
            finishes,
            io_cycles: if options.mode == Mode::Untimed { 0 } else { host::io_cycles(artifact) * items as u64 },
            wavelet_hops: hops,
            counters: counters.map(|regions| Counters { version: 1, regions }),
        })
    }

    fn with_data(
        &mut self,
        artifact: &Artifact,
        programs: &[Program],
        supply: &dyn Supply,
        options: &Options,
        team: Option<&mut Team>,
    ) -> Result<(Vec<Array>, Ended), Fault> {
        let (rank, count) = options.peers.map_or((0, 1), |peers| (peers.rank(), peers.count()));
        let (mut srams, rows) = (std::mem::take(&mut self.srams), engine::rows(artifact, rank, count));
        let needed =
            if srams.is_empty() { budget::with_data(artifact, programs, &rows, supply.items(), options) } else { 0 };
        budget::check(needed, options)?;
        let is_naive = options.stepper == Stepper::Naive && options.mode == Mode::Full;
        let mut host = Host::new(artifact, supply, !srams.is_empty() && !is_naive, self.leaves_state);
        let mut courses = Vec::new();
        let (hops, counters) = if is_naive {
            (naive::simulate(artifact, programs, &mut host, options)?, None)
        } else {
            for (region, rows) in artifact.regions.iter().zip(rows).skip(srams.len()) {
                srams.push(Sram::new(region, rows).map_err(|_| Fault::HostMemory { needed, available: 0 })?);
            }
            let ended = match options.mode {
                Mode::Untimed => {
                    courses = untimed::simulate(artifact, programs, &mut srams, &mut host, options)?;
                    Ok((0, None))
                }
                _ => engine::simulate(artifact, programs, &mut srams, &mut host, options, team),
            }?;
            // A process holds only a part of the state, which is of no use to a later call.
            self.srams = if count == 1 { srams } else { Vec::new() };
            ended
        };
        Ok((host.outputs.into_iter().flatten().collect(), Ended { finishes: host.finishes, hops, counters, courses }))
    }

    /// The result at this position, as the last call of this artifact left it. There is none before the first.
    pub fn read(&mut self, artifact: &Artifact, position: usize) -> Result<Option<Array>, Fault> {
        let ([_, results], mut output) = (artifact.wholes(), None);
        for (index, sram) in self.srams.iter_mut().enumerate() {
            host::read(artifact, index, &results[position], &mut output, sram)?;
        }
        Ok(output)
    }
}
