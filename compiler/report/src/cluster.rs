//! The report on collectives that have been planned for a cluster: one alone, or all those of a program.

mod advice;
mod facts;
mod pages;

use std::collections::BTreeMap;

use waferc_collectives::{Job, Outcome, Rules, Run, Topology, topology};

pub(crate) use self::facts::{Call, Cluster, Plan, Sends};
use self::facts::{Link, Tier};
pub(crate) use self::pages::{document, figures};
use crate::facts::{Advice, Place};

/// Sends are kept for so many groups of GPUs, and so many groups of rounds.
const MOST_GROUPS: usize = 32;

#[derive(Clone, Copy, Default)]
pub struct Collective<'a> {
    /// Where it was written, if in a program: the model's file and line, Python's `FILE:LINE` or nothing, and the op.
    pub place: (&'a str, u32, &'a str, &'a str),
    /// How often it runs.
    pub calls: f64,
    /// None for a ragged all-to-all, whose sizes are data.
    pub planned: Option<(&'a Job, &'a Outcome)>,
}

/// `cluster` is the topology's name.
pub(crate) fn survey(
    cluster: &str,
    topology: &Topology,
    rules: Rules,
    collectives: &[Collective],
) -> (Cluster, Vec<Advice>) {
    let planned = || collectives.iter().filter_map(|it| Some((it.calls, it.planned?.1)));
    let own = Vec::from_iter(planned().map(|(calls, it)| (calls, &it.run)));
    let nccl: Option<Vec<_>> = planned().map(|(calls, it)| Some((calls, &it.nccl.as_ref()?.1))).collect();
    let time = |runs: &[(f64, &Run)]| runs.iter().fold(0.0, |sum, (calls, run)| sum + calls * run.time_us);
    let (time_us, nccl_us) = (time(&own), nccl.as_deref().map(time));
    let mut links = Vec::new();
    for (number, edge) in topology.graph.raw_edges().iter().enumerate() {
        let bytes =
            |runs: &[(f64, &Run)]| runs.iter().map(|(calls, run)| calls * run.traffic.loads[number]).sum::<f64>();
        let (own, nccl, gbs) = (bytes(&own), nccl.as_deref().map(bytes), edge.weight.gbs);
        let tier = match edge.weight.tier {
            topology::Tier::Local => Tier::Local,
            topology::Tier::Rail => Tier::Rail,
            topology::Tier::Spine => Tier::Spine,
        };
        links.push(Link {
            from: edge.source().index(),
            to: edge.target().index(),
            tier,
            gbs,
            bytes: own.round() as u64,
            load: load(own, gbs, time_us),
            nccl_bytes: nccl.map(|bytes| bytes.round() as u64),
            nccl_load: nccl.zip(nccl_us).map(|(bytes, us)| load(bytes, gbs, us)),
        });
    }
    let cluster = Cluster {
        topology: cluster.into(),
        gpus: topology.gpus,
        rail_only: rules.rail_only,
        line_rate: rules.line_rate,
        time_us,
        nccl_us,
        bound_us: planned().fold(0.0, |sum, (calls, it)| sum + calls * it.bound_us),
        ops: collectives.iter().map(|it| call(topology, it)).collect(),
        nodes: topology.graph.node_weights().cloned().collect(),
        links,
        kernels: None,
    };
    let advice = advice::advise(&cluster);
    (cluster, advice)
}

/// To four places, since there may be tens of thousands.
fn load(bytes: f64, gbs: f64, us: f64) -> f64 {
    if bytes > 0.0 && us > 0.0 { (1e4 * bytes / (1e3 * gbs * us)).round() / 1e4 } else { 0.0 }
}

fn call(topology: &Topology, &Collective { place: (file, line, source, op), calls, planned }: &Collective) -> Call {
    let plan = |name: &str, Run { time_us, traffic, .. }: &Run| Plan {
        algorithm: name.into(),
        time_us: *time_us,
        network_bytes: traffic.network.round() as u64,
        cross_rail_bytes: traffic.cross_rail.round() as u64,
        busiest_load: (0..)
            .zip(&traffic.loads)
            .map(|(at, &it)| load(it, topology.link(at).gbs, *time_us))
            .fold(0.0, f64::max),
    };
    let (job, outcome) = planned.unzip();
    Call {
        place: Place::new(file, line, source, op),
        collective: job.map_or("ragged all-to-all".into(), |job| job.kind.to_string()),
        bytes: job.map_or(0, |job| job.bytes),
        calls,
        plan: outcome.map(|it| plan(&it.name, &it.run)),
        nccl: outcome.and_then(|it| it.nccl.as_ref()).map(|(name, run)| plan(name, run)),
        bound_us: outcome.map_or(0.0, |it| it.bound_us),
        bound: outcome.map(|it| it.bound.clone()).unwrap_or_default(),
        bottleneck: outcome.map(|it| it.bottleneck.clone()).unwrap_or_default(),
        sends: outcome.map(|it| sends(topology.gpus, it)).unwrap_or_default(),
    }
}

/// A group's rounds never overlap here: each starts no sooner than the one before it has ended.
fn sends(gpus: usize, Outcome { schedule, run, .. }: &Outcome) -> Vec<Sends> {
    let rounds = schedule.as_ref().map_or(&[][..], |schedule| &schedule.rounds);
    let [width, length] = [gpus, rounds.len()].map(|count| count.div_ceil(MOST_GROUPS).max(1));
    let flows = rounds.iter().enumerate().flat_map(|(at, it)| it.pairs().map(move |pair| (pair[0].from as usize, at)));
    let mut groups = BTreeMap::new();
    for ((rank, round), &[start, end]) in flows.zip(&run.spans) {
        let span = groups.entry((rank / width * width, round / length * length)).or_insert([start, end]);
        *span = [span[0].min(start), span[1].max(end)];
    }
    let mut all = Vec::<Sends>::new();
    for ((first, round), [start, end]) in groups {
        let start_us = all.last().filter(|last| last.gpus[0] == first).map_or(start, |last| last.end_us.max(start));
        all.push(Sends { gpus: [first, gpus.min(first + width) - 1], round, start_us, end_us: end.max(start_us) });
    }
    all
}
