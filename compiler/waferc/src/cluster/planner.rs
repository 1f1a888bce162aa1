//! Plans for a framework that sends and receives by itself, as the Python package does on PyTorch's process groups.

use waferc_collectives::rank::RankPlanner;
use waferc_collectives::{PlanOptions, Rules};

use super::{Algorithm, Kind, Steps, Topology, in_file, in_options};
use crate::Error;

/// The fields mean what they do in a [`Request`](super::Request).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PlannerOptions {
    /// For the collectives of a fixed size. An all-to-allv is always planned.
    pub algorithm: Algorithm,
    pub one_path_bytes: Option<u32>,
    pub rail_only: bool,
}

/// Gives one rank of a group its steps. Every rank must make the same calls in the same order.
pub struct Planner(RankPlanner);

impl Topology {
    /// `gpus` gives the place in this topology of each rank of the group. Only they relay.
    pub fn planner(&self, gpus: &[usize], rank: usize, options: &PlannerOptions) -> Result<Planner, Error> {
        let rules = Rules { rail_only: options.rail_only, line_rate: false };
        let options =
            PlanOptions { algorithm: options.algorithm, whole_bytes: options.one_path_bytes, ..PlanOptions::default() };
        RankPlanner::new(&self.graph()?, gpus, rank, rules, options).map(Planner).map_err(in_file(&self.name))
    }
}

impl Planner {
    /// A number that differs, almost surely, between ranks that would not make the same plans.
    pub fn fingerprint(&self) -> u64 {
        self.0.fingerprint()
    }

    /// For each rank, the one that takes this rank's tokens for it: itself, or the GPU of its domain on this rank's
    /// rail.
    pub fn relays(&self) -> &[usize] {
        self.0.relays()
    }

    /// A collective of `bytes`, as nccl-tests counts them, in elements of `grain` bytes. Returns `None` if it is best
    /// left to NCCL.
    pub fn regular(&self, kind: Kind, bytes: u64, grain: u64) -> Result<Option<Steps>, Error> {
        self.0.regular(kind, bytes, grain).map_err(in_options)
    }

    /// An all-to-allv, from the bytes that each rank sends to each, by rows. Messages lie end to end in order of rank.
    pub fn all_to_all(&mut self, bytes: &[u64]) -> Result<Steps, Error> {
        self.0.all_to_all(bytes).map_err(in_options)
    }
}
