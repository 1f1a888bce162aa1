//! A model of NCCL's own collectives, as the baseline.
//!
//! Like NCCL's tuner, it takes the least time over rings, trees and reduction in the switch, and over three protocols. Each
//! is a latency for every step, and then a steady stream, which lasts as long as the busiest link needs. Sends and
//! receives are not modelled here: they are simulated, as any schedule is.

mod channels;
pub mod fit;
mod hosts;
pub mod sweep;

use self::channels::channels;
use crate::software::{SIMPLE, Software};
use crate::topology::Tier;
use crate::{Job, Kind, Network, Traffic};

const PROTOCOLS: [&str; 3] = ["LL", "LL128", "Simple"];
/// How many times a proxy thread posts for one step, as in NCCL's tuner.
const POSTS: [f64; 3] = [1.0, 1.0, 3.0];

#[derive(Clone, Copy, PartialEq, strum::Display)]
enum Shape {
    #[strum(serialize = "ring")]
    Ring,
    #[strum(serialize = "tree")]
    Tree,
    #[strum(serialize = "NVLS")]
    InSwitch,
}

/// One of NCCL's algorithms on a job, whatever its software costs.
pub struct Pattern {
    shape: Shape,
    /// Within domains and between them, and the wires' latency of each kind of step.
    steps: [f64; 2],
    wire_us: [f64; 2],
    /// How long the busiest link of each of those two kinds is busy, at its nominal rate.
    busy_us: [f64; 2],
    pub traffic: Traffic,
}

impl Pattern {
    /// A ring over a switch in each domain, from the bytes of the collective and the GB/s of a GPU's NVLink and NIC. It
    /// needs no topology, and so suits groups of any size. It has no traffic.
    pub(crate) fn ring(ranks: usize, in_domain: usize, bytes: f64, gbs: [f64; 2], wire_us: [f64; 2]) -> Self {
        let (sent, domains) = (bytes * (ranks - 1) as f64 / ranks as f64, ranks / in_domain);
        let leaving = if domains > 1 { 1.0 / in_domain as f64 } else { 0.0 };
        let busy_us = [sent * (1.0 - leaving) / (1e3 * gbs[0]), sent * leaving / (1e3 * gbs[1])];
        let steps = ring_steps(ranks as f64, domains as f64);
        Self { shape: Shape::Ring, steps, wire_us, busy_us, traffic: Traffic::default() }
    }

    /// The time and the name, with the protocol that is fastest.
    pub fn time(&self, software: &Software) -> (f64, String) {
        let (time, protocol) = self.fastest(software, 1.0);
        (time, format!("NCCL's {}, {}", self.shape, PROTOCOLS[protocol]))
    }

    /// The least time and its protocol, for `scale` times the job's bytes.
    pub(crate) fn fastest(&self, software: &Software, scale: f64) -> (f64, usize) {
        let (is_in_switch, transport) = (self.shape == Shape::InSwitch, &software.transport);
        let is_paced = self.shape == Shape::Ring && self.steps[1] > 0.0;
        let time = |protocol: usize| {
            let step_us =
                software.step_us[protocol].max(if is_paced { POSTS[protocol] * transport.post_us } else { 0.0 });
            let local = if is_in_switch { software.in_switch } else { software.efficiency[protocol] };
            let start = software.launch_us + if protocol == SIMPLE { software.simple_us } else { 0.0 };
            let steps = self.steps[0] * step_us.max(self.wire_us[0])
                + self.steps[1] * (step_us + self.wire_us[1] + transport.hop_us[protocol]);
            start + steps + scale * (self.busy_us[0] / local).max(self.busy_us[1] / transport.efficiency[protocol])
        };
        let protocols = (if is_in_switch { SIMPLE } else { 0 }..=SIMPLE).rev();
        protocols.map(|it| (time(it), it)).min_by(|a, b| a.0.total_cmp(&b.0)).expect("there is one")
    }
}

/// The steps of one lap, within domains and between them, for the chunk that leaves a domain most often.
fn ring_steps(ranks: f64, domains: f64) -> [f64; 2] {
    let between = if domains > 1.0 { domains.min(ranks - 1.0) } else { 0.0 };
    [ranks - 1.0 - between, between]
}

/// How long the busiest link within a domain, and the busiest between domains, is busy at its nominal rate.
fn busiest_us(network: &Network<'_>, traffic: &Traffic) -> [f64; 2] {
    let mut busy_us = [0.0_f64; 2];
    for (link, load) in (0..).zip(&traffic.loads).map(|(link, load)| (network.topology.link(link), load)) {
        let busy = &mut busy_us[usize::from(link.tier != Tier::Local)];
        *busy = busy.max(load / (1e3 * link.gbs));
    }
    busy_us
}

/// The algorithms that NCCL has for a job with groups, other than an all-to-all.
pub fn patterns(network: &Network<'_>, job: &Job) -> Vec<Pattern> {
    let channels = Vec::from_iter(job.groups.iter().map(|group| channels(network, group)));
    let adds = network.topology.gpu.is_some_and(|gpu| gpu.software.in_switch > 0.0 && network.software.is_real);
    let is_switched = |chain: &Vec<usize>| chain.len() > 2 && !network.is_wired(chain[0], chain[1]);
    let shapes = match job.kind {
        Kind::AllReduce if adds && channels.iter().flatten().flatten().all(is_switched) => {
            &[Shape::Ring, Shape::Tree, Shape::InSwitch][..]
        }
        Kind::AllReduce => &[Shape::Ring, Shape::Tree],
        _ => &[Shape::Ring],
    };
    let pattern = |&shape: &Shape| {
        let mut pattern =
            Pattern { shape, steps: [0.0; 2], wire_us: [0.0; 2], busy_us: [0.0; 2], traffic: Traffic::new(network) };
        for group in &channels {
            group
                .iter()
                .for_each(|chains| pattern.add(network, job.kind, chains, job.bytes as f64 / group.len() as f64));
        }
        Pattern { busy_us: busiest_us(network, &pattern.traffic), ..pattern }
    };
    shapes.iter().map(pattern).collect()
}

impl Pattern {
    /// One channel, which has a chain of GPUs in each domain and carries so many of the job's bytes.
    fn add(&mut self, network: &Network<'_>, kind: Kind, chains: &[Vec<usize>], bytes: f64) {
        // Where no hop joins two GPUs, each relay between them is a further step.
        let mut relays = 0.0;
        let mut stream = |from: usize, to: usize, bytes: f64| {
            let mut start = from;
            for stop in if from == to { Vec::new() } else { network.walk(from, to) } {
                let links = network.links(start, &[stop]);
                relays += f64::from(stop != to);
                let wire_us = &mut self.wire_us[usize::from(network.domains[start] != network.domains[stop])];
                *wire_us = wire_us.max(network.latency_us(&links));
                self.traffic.add(network, [std::mem::replace(&mut start, stop), stop], &links, bytes);
            }
        };
        let (ring, domains, longest) =
            (chains.concat(), chains.len() as f64, chains.iter().map(Vec::len).max().unwrap_or(1) as f64);
        let (count, next) = (ring.len() as f64, |items: &[usize]| {
            Vec::from_iter((0..items.len()).map(|at| (items[at], items[(at + 1) % items.len()])))
        });
        let steps = if self.shape == Shape::Ring {
            let laps = if kind == Kind::AllReduce { 2.0 } else { 1.0 };
            let is_rooted = matches!(kind, Kind::Broadcast | Kind::Reduce);
            let each = if is_rooted { bytes } else { laps * bytes * (count - 1.0) / count };
            next(&ring)
                .into_iter()
                .take(ring.len() - usize::from(is_rooted))
                .for_each(|(from, to)| stream(from, to, each));
            let [within, between] =
                if is_rooted { [count - domains, domains - 1.0] } else { ring_steps(count, domains) };
            [laps * (within + relays), laps * between]
        } else {
            // Two binary trees, each with half the bytes, have each domain send what a line of domains would both ways.
            let heads = next(&Vec::from_iter(chains.iter().map(|chain| chain[0])));
            let mut both_ways = heads[..heads.len() - 1].to_vec();
            for chain in chains {
                match self.shape {
                    Shape::InSwitch => next(chain)
                        .into_iter()
                        .for_each(|(from, to)| stream(from, to, bytes * (1.0 + 1.0 / chain.len() as f64))),
                    _ => both_ways.extend(&next(chain)[..chain.len() - 1]),
                }
            }
            both_ways.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]).for_each(|(from, to)| stream(from, to, bytes));
            [2.0 * if self.shape == Shape::Tree { longest - 1.0 } else { 1.0 } + relays, 2.0 * domains.log2().ceil()]
        };
        self.steps = [0, 1].map(|at| self.steps[at].max(steps[at]));
    }
}
