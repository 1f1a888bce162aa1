//! Fits the costs of NCCL's software to sweeps.
//!
//! The routes of a test do not depend on those costs, and its loads grow with its size. So each sweep is routed once,
//! and a trial costs only a few operations for each point. A figure that no point depends on keeps its first value.

use serde::Serialize;

use super::sweep::{Sweep, Test};
use super::{Pattern, busiest_us, patterns};
use crate::anneal::{median, minimise};
use crate::software::{FIGURES, HOST_FIGURES, HOST_LATENCIES, POST, Software};
use crate::{Fault, Job, Kind, Network, Result, Rules, Topology, Traffic};

/// The steps of the search, and the most points of a sweep that it looks at.
const TRIALS: u32 = 2500;
const MOST_POINTS: usize = 64;
/// What moving a figure by a factor of e must save in the sum of the errors' logarithms: for the figures within a host,
/// which come from many sweeps, and for those between hosts. Both were set by judgement.
const STIFFNESS: [f64; 2] = [0.3, 0.03];
/// The size for each rank at which a test is routed.
const PART_BYTES: u64 = 1 << 20;

/// Sends and receives in one group, in closed form. Pairs hold what applies within a domain, and between domains.
pub(crate) struct Sends {
    /// The peers of each rank, and the bytes for each.
    pub peers: usize,
    pub bytes: f64,
    /// The wires' latency, if some send is of that kind.
    pub wire_us: [Option<f64>; 2],
    pub busy_us: [f64; 2],
}

impl Sends {
    fn new(network: &Network<'_>, pairs: impl Iterator<Item = [usize; 2]>, peers: usize, bytes: f64) -> Self {
        let (mut traffic, mut wire_us) = (Traffic::new(network), [None; 2]);
        for [from, to] in pairs.filter(|[from, to]| from != to) {
            let links = network.links(from, &network.walk(from, to));
            let longest = &mut wire_us[usize::from(network.domains[from] != network.domains[to])];
            *longest = Some(network.latency_us(&links).max(longest.unwrap_or(0.0)));
            traffic.add(network, [from, to], &links, bytes);
        }
        Self { peers, bytes, wire_us, busy_us: busiest_us(network, &traffic) }
    }

    pub(crate) fn time_us(&self, software: &Software, scale: f64) -> f64 {
        let last = |side: usize| {
            let stream = scale * self.busy_us[side] / software.send_shares()[side];
            Some(self.wire_us[side]? + software.message_us(scale * self.bytes, side == 1) + stream)
        };
        software.calls_us(2 * self.peers) + (0..2).filter_map(last).fold(0.0, f64::max)
    }
}

enum Model {
    Patterns(Vec<Pattern>),
    Sends(Sends),
}

/// A sweep, with the model of its test.
pub struct Curve {
    pub sweep: Sweep,
    model: Model,
    leaves_domain: bool,
}

/// The median and the worst relative error of some points.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Errors {
    pub points: usize,
    pub median: f64,
    pub worst: f64,
}

/// Which sizes of each sweep count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sizes {
    All,
    /// The first size, the third and so on.
    Fitted,
    /// The second size, the fourth and so on.
    HeldOut,
}

impl Curve {
    /// `topology` has the GPUs of the sweep, and no others.
    pub fn new(sweep: Sweep, topology: &Topology) -> Result<Self> {
        let network =
            Network::new(topology, Rules::default()).map_err(|fault| Fault { line: Some(sweep.line), ..fault })?;
        let (ranks, bytes) = (sweep.ranks, PART_BYTES * sweep.ranks as u64);
        let model = match sweep.test {
            Test::SendReceive => {
                Model::Sends(Sends::new(&network, (0..ranks).map(|from| [from, (from + 1) % ranks]), 1, bytes as f64))
            }
            Test::Collective(Kind::AllToAll) => {
                let pairs = (0..ranks * ranks).map(|pair| [pair / ranks, pair % ranks]);
                Model::Sends(Sends::new(&network, pairs, ranks - 1, PART_BYTES as f64))
            }
            Test::Collective(kind) => {
                Model::Patterns(patterns(&network, &Job::regular(kind, ranks, vec![(0..ranks).collect()], bytes, 4)?))
            }
        };
        Ok(Self { sweep, model, leaves_domain: network.domains.iter().any(|&domain| domain != 0) })
    }

    pub fn time_us(&self, software: &Software, bytes: u64) -> f64 {
        let scale = bytes as f64 / (PART_BYTES * self.sweep.ranks as u64) as f64;
        match &self.model {
            Model::Patterns(all) => all.iter().map(|it| it.fastest(software, scale).0).fold(f64::INFINITY, f64::min),
            Model::Sends(sends) => sends.time_us(software, scale),
        }
    }

    /// Points of one size stay together, so that no size is both fitted and held out.
    fn points(&self, sizes: Sizes) -> Vec<(u64, f64)> {
        let alike = self.sweep.points.chunk_by(|a, b| a.0 == b.0);
        let alike = alike.skip(usize::from(sizes == Sizes::HeldOut)).step_by(if sizes == Sizes::All { 1 } else { 2 });
        alike.flatten().copied().collect()
    }
}

/// Returns `None` if there is no such point.
pub fn errors(curves: &[&Curve], software: &Software, sizes: Sizes) -> Option<Errors> {
    let of_curve = |curve: &&Curve| {
        Vec::from_iter(
            curve.points(sizes).iter().map(|&(bytes, time)| (curve.time_us(software, bytes) / time - 1.0).abs()),
        )
    };
    let mut errors = Vec::from_iter(curves.iter().flat_map(of_curve));
    Some(Errors { median: median(&mut errors)?, worst: *errors.last()?, points: errors.len() })
}

/// The figures that some curves can tell apart. Between hosts, a latency could be put down to several of them. It is
/// then left to the hop, which waferc's own schedules pay too, so that a fit does not favour them.
fn identifiable(curves: &[Curve]) -> Vec<usize> {
    let is_ring = |curve: &Curve| matches!(&curve.model, Model::Patterns(patterns) if patterns.len() == 1);
    let has_between = |rings: bool| curves.iter().any(|curve| curve.leaves_domain && is_ring(curve) == rings);
    let is_free = |at: &usize| match *at {
        POST => has_between(true) && has_between(false),
        _ => !HOST_LATENCIES.contains(at) || curves.iter().any(|curve| !curve.leaves_domain),
    };
    (0..FIGURES).filter(is_free).collect()
}

/// Fits the figures at the places `free`, which all curves then share. Each curve has its own first figures.
pub fn fit(curves: &[(&Curve, Software)], free: &[usize], sizes: Sizes) -> Software {
    let sample = |(curve, software): &(&Curve, Software)| {
        let points = curve.points(sizes);
        (software.figures(), Vec::from_iter(points.iter().copied().step_by(points.len().div_ceil(MOST_POINTS).max(1))))
    };
    let samples = Vec::from_iter(curves.iter().map(sample));
    let merged = |mut own: [f64; FIGURES], figures: &[f64; FIGURES]| {
        free.iter().for_each(|&at| own[at] = figures[at]);
        Software::from_figures(own)
    };
    let start = samples[0].0;
    let loss = |figures: &[f64; FIGURES]| {
        let moved = free.iter().copied().filter(|&at| start[at] > 0.0);
        let pull = |at: usize| STIFFNESS[usize::from(at >= HOST_FIGURES)] * (figures[at] / start[at]).ln().abs();
        let mut sum: f64 = moved.map(pull).sum();
        for ((curve, _), (own, points)) in curves.iter().zip(&samples) {
            let software = merged(*own, figures);
            if !software.is_physical() {
                return f64::INFINITY;
            }
            sum += points.iter().map(|&(bytes, time)| (curve.time_us(&software, bytes) / time).ln().abs()).sum::<f64>();
        }
        sum
    };
    merged(start, &minimise(start, TRIALS, loss))
}

/// How well the model follows one sweep.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SweepErrors {
    pub collective: String,
    pub hosts: usize,
    pub ranks: usize,
    /// On all sizes, before the fit and after it.
    pub unfitted: Errors,
    pub fitted: Errors,
    /// On every other size, after a fit to the rest alone. A sweep of one size has none.
    pub held_out: Option<Errors>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Fit {
    pub sweeps: Vec<SweepErrors>,
    /// The error on the sizes that were held out, over all sweeps.
    pub held_out: Option<Errors>,
    /// The costs that are used, from a fit to all sizes.
    pub software: Software,
}

impl Fit {
    /// There must be at least one curve.
    pub fn new(curves: &[Curve], start: Software) -> Self {
        let started = Vec::from_iter(curves.iter().map(|curve| (curve, start)));
        let [software, half] = [Sizes::All, Sizes::Fitted].map(|sizes| fit(&started, &identifiable(curves), sizes));
        let of_sweep = |curve: &Curve| {
            let [unfitted, fitted] =
                [start, software].map(|it| errors(&[curve], &it, Sizes::All).expect("it has points"));
            let (Sweep { test, hosts, ranks, .. }, held_out) = (&curve.sweep, errors(&[curve], &half, Sizes::HeldOut));
            SweepErrors { collective: test.to_string(), hosts: *hosts, ranks: *ranks, unfitted, fitted, held_out }
        };
        let held_out = errors(&Vec::from_iter(curves), &half, Sizes::HeldOut);
        Self { sweeps: curves.iter().map(of_sweep).collect(), held_out, software }
    }
}
