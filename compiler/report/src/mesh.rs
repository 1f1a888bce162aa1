//! The report on an artifact: from its notes alone, or with the counters of a run.

mod advice;
mod atlas;
mod bounds;
mod colors;
mod defects;
mod facts;
mod gap;
mod grid;
mod heat;
mod pages;
mod path;
mod roles;
mod steps;
mod traffic;
mod trials;

use waferc_fabric::artifact::{Artifact, Trials};
use waferc_fabric::defects::DefectMap;
use waferc_sim::Counters;

pub(crate) use self::atlas::Atlas;
pub(crate) use self::facts::{Limit, Mesh, Op, Slice};
pub(crate) use self::pages::{document, figures};
pub use self::roles::Roles;
use self::steps::Steps;
pub use self::trials::outcome;
use crate::facts::{Advice, Basis};

/// A valid artifact, and what else is known of it.
#[derive(Clone, Copy)]
pub struct Build<'a> {
    pub artifact: &'a Artifact,
    pub share_of_peak: f64,
    pub peak_flops_per_cycle: u64,
    pub depends_on_data: bool,
    /// By wafer, as far as they are known.
    pub defects: &'a [&'a DefectMap],
    /// There are none unless the model is at hand, or the artifact keeps them.
    pub trials: Option<&'a Trials>,
    pub run: Option<Run<'a>>,
}

/// A run of that artifact.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    pub counters: &'a Counters,
    pub items: u64,
    pub cycles: u64,
    pub wavelet_hops: u64,
    /// Those of the same run, were spare wires as fast as direct ones.
    pub flawless_cycles: u64,
}

impl Build<'_> {
    fn cycles(&self) -> u64 {
        self.run.map_or(self.artifact.prediction.cycles, |run| run.cycles)
    }

    fn items(&self) -> u64 {
        self.run.map_or(1, |run| run.items)
    }

    pub(crate) fn basis(&self) -> Basis {
        if self.run.is_some() { Basis::Simulated } else { Basis::Predicted }
    }

    fn wafer(&self, region: usize) -> u32 {
        self.artifact.regions[region].binding.number
    }

    /// The regions to which one sends.
    fn consumers(&self, region: usize) -> Vec<usize> {
        let wires = self.artifact.wires.iter().filter(|wire| wire.from.region as usize == region);
        let mut consumers = Vec::from_iter(wires.map(|wire| wire.to.region as usize));
        consumers.sort_unstable();
        consumers.dedup();
        consumers
    }

    fn argument(&self, port: &str) -> String {
        self.artifact.model.argument(port)
    }

    fn pes(&self) -> f64 {
        self.artifact.regions.iter().map(steps::pes).sum()
    }

    /// The kind of arithmetic that runs at the peak rate.
    fn peak(&self) -> &'static str {
        let target = &self.artifact.target;
        let is_rate = |rate: u32| self.peak_flops_per_cycle == 2 * u64::from(rate) * self.pes() as u64;
        if is_rate(target.other_rate) {
            "f32 multiply-adds"
        } else if is_rate(target.narrow_rate) {
            "16-bit multiply-adds"
        } else {
            "this program's mix of operations"
        }
    }

    /// The regions that send to one.
    fn feeders(&self, region: usize) -> Vec<usize> {
        let wires = self.artifact.wires.iter().filter(|wire| wire.to.region as usize == region);
        let mut feeders = Vec::from_iter(wires.map(|wire| wire.from.region as usize).filter(|&from| from < region));
        feeders.sort_unstable();
        feeders.dedup();
        feeders
    }
}

pub(crate) fn survey(build: &Build) -> (Mesh, Vec<Advice>, Atlas) {
    let (Artifact { target, prediction, .. }, cycles, items) = (build.artifact, build.cycles(), build.items());
    let mut steps = Steps::list(build);
    let times = path::follow(build, &steps);
    steps.charge(build, &times.path);
    let ops = steps.ops(build);
    let (flops, (critical_path, timeline, merged)) =
        (prediction.flops.saturating_mul(items), times.slices(build, &steps));
    let io_cycles = waferc_sim::io_cycles(build.artifact).saturating_mul(items);
    let (regions, colors) = (traffic::regions(build, &steps), colors::survey(build, &steps));
    let slowest = (0..regions.len()).rev().max_by_key(|&at| regions[at].critical_cycles);
    let tried = trials::advice(build, &steps);
    let mesh = Mesh {
        target: target.name.clone(),
        clock_mhz: target.clock_mhz,
        pes: build.pes() as u64,
        items,
        cycles,
        time_us: cycles as f64 / f64::from(target.clock_mhz),
        predicted_cycles: prediction.cycles,
        io_cycles,
        flops,
        share_of_peak: build.share_of_peak,
        peak: Some(facts::Peak { flops_per_cycle: build.peak_flops_per_cycle, of: build.peak().into() }),
        depends_on_data: build.depends_on_data,
        lower_bound: Some(gap::lower_bound(build, &steps)),
        bottleneck_region: slowest.filter(|_| !build.artifact.wires.is_empty()),
        trials: build.trials.map(|it| facts::Trials { compiled: it.tried.len(), untried: it.untried.clone() }),
        bounds: bounds::bounds(build, &steps, io_cycles),
        ops,
        critical_path,
        timeline,
        merged,
        regions,
        traffic: traffic::traffic(build, &steps, &colors),
        defects: defects::defects(build, &steps),
        trade: build.artifact.trade.iter().map(|&[pes, cycles]| facts::Candidate { pes, cycles }).collect(),
    };
    let advice = advice::advise(build, &steps, &mesh, tried);
    (mesh, advice, Atlas::new(build, &steps, &colors))
}
