//! Tests of the planner, from topologies to proved schedules.

mod columns;
mod configs;
mod files;
mod msccl;
mod optimum;
mod pcie;
mod proofs;
mod published;
mod ranks;
mod simulator;
mod skew;
mod slurm_yaml;
mod sweeps;
mod synthesis;
mod training;

use waferc_collectives::topology::Options;
use waferc_collectives::{Algorithm, Description, Job, Kind, Network, Outcome, PlanOptions, Rules, Topology, plan};

const SIX: [Kind; 6] =
    [Kind::Broadcast, Kind::Reduce, Kind::AllReduce, Kind::AllGather, Kind::ReduceScatter, Kind::AllToAll];
const LINE_RATE: Rules = Rules { rail_only: false, line_rate: true };
const RAILS: Rules = Rules { rail_only: true, line_rate: true };

/// A preset, or the text of a file.
fn topology(text: &str) -> Topology {
    let options = Options::default();
    Description::preset(text, &options)
        .unwrap_or_else(|| Description::read(text.as_bytes(), &options))
        .unwrap()
        .topology()
        .unwrap()
}

fn among_all(kind: Kind, ranks: usize, bytes: u64) -> Job {
    Job::regular(kind, ranks, vec![(0..ranks).collect()], bytes, 4).unwrap()
}

/// The best schedule of our own, which `plan` has proved.
#[track_caller]
fn own(topology: &Topology, rules: Rules, job: &Job, chunks: Option<usize>) -> Outcome {
    let options = PlanOptions { algorithm: Algorithm::Own, chunks, ..PlanOptions::default() };
    plan(&Network::new(topology, rules).unwrap(), job, &options).unwrap()
}
