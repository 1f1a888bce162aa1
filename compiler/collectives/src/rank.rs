//! Collectives for a framework that sends and receives by itself: each rank's part of a schedule, as plain steps.
//!
//! Every rank makes the same plans from the same arguments, so the steps of all ranks pair up with no word between
//! them.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use waferc_cuda_runtime::skew::{GRAIN, Planner};

use crate::job::MOST_BYTES;
use crate::synthesis::paths;
use crate::{Fault, Job, Kind, Move, Network, Place, PlanOptions, Result, Rules, Schedule, Topology, plan};

/// The table of paths grows with the square of the ranks, and is made at the start on every one.
const MOST_RANKS: usize = 1024;

/// A send or a receive. Those between two ranks pair up in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Post {
    pub peer: usize,
    pub place: Place,
    pub bytes: u64,
}

/// A rank makes the moves, then posts the sends and receives together, and waits for them all.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Step {
    pub moves: Vec<Move>,
    pub sends: Vec<Post>,
    pub receives: Vec<Post>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Steps {
    pub steps: Vec<Step>,
    pub scratch_bytes: u64,
}

/// Plans for one rank of a group.
pub struct RankPlanner {
    topology: Topology,
    rules: Rules,
    options: PlanOptions,
    rank: usize,
    skew: Planner,
    relays: Vec<usize>,
    fingerprint: u64,
}

impl RankPlanner {
    /// `gpus` gives the place in the topology of each rank of the group. Only they relay.
    pub fn new(whole: &Topology, gpus: &[usize], rank: usize, rules: Rules, options: PlanOptions) -> Result<Self> {
        if let Some(gpu) = gpus.iter().find(|&&gpu| gpu >= whole.gpus) {
            let cause = format!("the group has rank {gpu}, and the topology only {} GPUs", whole.gpus);
            return Err(Fault::new(cause, "give the topology of the whole job, or more hosts"));
        }
        if gpus.len() > MOST_RANKS || rank >= gpus.len() || (0..gpus.len()).any(|at| gpus[..at].contains(&gpus[at])) {
            let cause = format!("rank {rank} cannot be one of these {} GPUs", gpus.len());
            return Err(Fault::new(
                cause,
                format!("give a group of up to {MOST_RANKS} different GPUs that includes it"),
            ));
        }
        let topology = whole.among(gpus);
        let network = Network::new(&topology, rules)?;
        let routes =
            paths::routes(&network, options.chunks, options.whole_bytes.unwrap_or(paths::WHOLE_BYTES), |_, _| true);
        let relay = |to: usize| match network.domains[to] == network.domains[rank] {
            true => to,
            false => network.across(rank, to).unwrap_or(network.domain(to)[rank % network.domain(to).len()]),
        };
        let figures = network.software.figures().map(f64::to_bits);
        let fingerprint = FxBuildHasher.hash_one((routes.words(), figures, options.algorithm as u8));
        let relays = (0..gpus.len()).map(relay).collect();
        Ok(Self { topology, rules, options, rank, skew: Planner::new(&routes), relays, fingerprint })
    }

    /// A number that differs, almost surely, between ranks that would not make the same plans.
    pub fn fingerprint(&self) -> u64 {
        self.fingerprint
    }

    /// For each rank, the one to which this rank hands a token that is meant for it. That is the rank itself within
    /// this domain, and otherwise the GPU of its domain on this rank's rail.
    pub fn relays(&self) -> &[usize] {
        &self.relays
    }

    /// The steps of a collective of `bytes`, as nccl-tests counts them, in elements of `grain` bytes. Returns `None` if
    /// it is best left to NCCL.
    pub fn regular(&self, kind: Kind, bytes: u64, grain: u64) -> Result<Option<Steps>> {
        if matches!(kind, Kind::Dispatch | Kind::Combine) || grain == 0 {
            return Err(Fault::new(
                format!("a {kind} of elements of {grain} bytes has no regular plan"),
                "use an all-to-all",
            ));
        }
        let ranks = self.topology.gpus;
        let job = Job::regular(kind, ranks, vec![(0..ranks).collect()], bytes, grain)?;
        let outcome = plan(&Network::new(&self.topology, self.rules)?, &job, &self.options)?;
        Ok(outcome.schedule.map(|schedule| self.own(schedule)))
    }

    /// The steps of an all-to-allv, from the bytes that each rank sends to each, by rows. Messages lie end to end in
    /// order of rank. The last call's paths are kept unless others are clearly better, so all ranks must make every
    /// call.
    pub fn all_to_all(&mut self, matrix: &[u64]) -> Result<Steps> {
        let ranks = self.topology.gpus;
        if matrix.len() != ranks * ranks || matrix.iter().any(|&bytes| bytes > MOST_BYTES) {
            let remedy = format!("give {ranks} rows of {ranks} counts, each of up to {MOST_BYTES} bytes");
            return Err(Fault::new("these are not the counts of an all-to-all in this group", remedy));
        }
        let job = Job::traffic(ranks, matrix, 1)?;
        let planned = self.skew.plan(matrix, GRAIN, Some(self.rank));
        let schedule = paths::schedule(&job, planned.legs, planned.scratch_bytes);
        Ok(self.own(schedule))
    }

    fn own(&self, schedule: Schedule) -> Steps {
        let (rank, mut steps) = (self.rank as u32, Vec::new());
        for mut round in schedule.rounds {
            round.moves.retain(|it| it.rank == rank);
            let mut step = Step { moves: round.moves, ..Step::default() };
            for it in round.transfers {
                step.sends.extend((it.from == rank).then_some(Post {
                    peer: it.to as usize,
                    place: it.source,
                    bytes: it.bytes,
                }));
                step.receives.extend((it.to == rank).then_some(Post {
                    peer: it.from as usize,
                    place: it.target,
                    bytes: it.bytes,
                }));
            }
            steps.extend(Some(step).filter(|step| *step != Step::default()));
        }
        Steps { steps, scratch_bytes: schedule.scratch_bytes }
    }
}
