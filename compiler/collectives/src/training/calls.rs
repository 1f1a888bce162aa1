//! The time of one collective of a training run: in closed form, and simulated.

use super::routing::Routing;
use super::{Degree, Dispatch, TierBytes};
use crate::gpu::Gpu;
use crate::job::MOST_BYTES;
use crate::nccl::Pattern;
use crate::nccl::fit::Sends;
use crate::topology::{LOCAL_US, NETWORK_US, uniform};
use crate::{Algorithm, Job, Kind, Network, PlanOptions, Result, Rules};

/// A larger group keeps its closed form, as its schedules take seconds each to find.
const MOST_SIMULATED: usize = 256;
/// The latency through a switch, within a domain and between domains.
const WIRE_US: [f64; 2] = [2.0 * LOCAL_US, 2.0 * NETWORK_US];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Load {
    /// An all-gather or a reduce-scatter of so many bytes.
    Regular(Kind, u64),
    /// Each GPU sends so many bytes to the next.
    Shift(u64),
    /// A dispatch or a combine.
    Tokens(Kind, Routing),
}

impl Load {
    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Regular(_, 0) | Self::Shift(0))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    pub group: Degree,
    pub load: Load,
}

impl Call {
    /// Only a group with several GPUs in each of several domains can.
    pub fn may_leave_rail(&self) -> bool {
        (2..self.group.ways).contains(&self.group.in_domain)
    }

    /// The seconds, and the bytes of the group. NVLink and the rails work at once, each for its share.
    pub fn estimate(self, gpu: &Gpu) -> (f64, TierBytes) {
        let (Degree { ways, in_domain }, software) = (self.group, &gpu.software);
        let links = if gpu.is_switched { gpu.links as usize } else { (in_domain - 1).clamp(1, gpu.links as usize) };
        let (gbs, inner) = ([links as f64 * gpu.link_gbs, gpu.nic_gbs], in_domain as f64);
        let leaving = if in_domain < ways { 1.0 / inner } else { 0.0 };
        let wire_us = [(in_domain > 1).then_some(WIRE_US[0]), (in_domain < ways).then_some(WIRE_US[1])];
        let sends = |peers: usize, bytes: f64, busiest: [f64; 2]| {
            Sends { peers, bytes, wire_us, busy_us: [0, 1].map(|at| busiest[at] / (1e3 * gbs[at])) }
                .time_us(software, 1.0)
        };
        // The bytes that a GPU sends within its domain and out of it, and the share of the latter that changes rail.
        let (time_us, [local, network], crossing) = match self.load {
            Load::Regular(_, bytes) => {
                let sent = bytes as f64 * (1.0 - 1.0 / ways as f64);
                let time_us = Pattern::ring(ways, in_domain, bytes as f64, gbs, WIRE_US).fastest(software, 1.0).0;
                (time_us, [sent * (1.0 - leaving), sent * leaving], 1.0)
            }
            Load::Shift(bytes) => {
                let (bytes, wired) = (bytes as f64, if gpu.is_switched { 1.0 } else { links as f64 });
                (sends(1, bytes, [bytes * wired, bytes]), [bytes * (1.0 - leaving), bytes * leaving], 1.0)
            }
            Load::Tokens(_, routing) => {
                let ([local, network], hot) = (routing.sent(self.group), routing.imbalance());
                // Relays spread the busiest GPU's part over all the NICs of its domain.
                let (at_nic, crossing) = match routing.dispatch {
                    Dispatch::Nccl => (hot, 1.0 - 1.0 / inner),
                    _ => (1.0 + (hot - 1.0) / inner, 0.0),
                };
                let time_us = sends(ways - 1, (local + network) / ways as f64, [hot * local, at_nic * network]);
                (time_us, [local, network], crossing)
            }
        };
        let cross_rail = if self.may_leave_rail() { crossing * network } else { 0.0 };
        let [domain, rail, cross_rail] = [local, network - cross_rail, cross_rail].map(|bytes| bytes * ways as f64);
        (1e-6 * time_us, TierBytes { domain, rail, cross_rail })
    }

    /// The same, from the simulator. Without a spine, waferc's schedules take the place of NCCL's.
    pub fn simulate(self, gpu: &Gpu, algorithm: Algorithm, rail_only: bool) -> Result<(f64, TierBytes)> {
        let (Degree { ways, in_domain }, (estimate_s, bytes)) = (self.group, self.estimate(gpu));
        let is_huge = bytes.domain + bytes.rail + bytes.cross_rail > (MOST_BYTES / 4 * ways as u64) as f64;
        if ways > MOST_SIMULATED || is_huge {
            let on_rails = TierBytes { rail: bytes.rail + bytes.cross_rail, cross_rail: 0.0, ..bytes };
            return Ok((estimate_s, if rail_only { on_rails } else { bytes }));
        }
        let (job, algorithm) = match self.load {
            Load::Regular(kind, bytes) => {
                (Job::regular(kind, ways, vec![(0..ways).collect()], bytes.max(2 * ways as u64), 2)?, algorithm)
            }
            Load::Shift(bytes) => {
                let pairs = Vec::from_iter((0..ways).map(|from| [from, (from + 1) % ways]));
                (Job::permute(ways, &pairs, bytes, 2)?, Algorithm::Nccl)
            }
            Load::Tokens(kind, routing) if routing.dispatch == Dispatch::Multicast => {
                let (tokens, bytes) = routing.sample(ways);
                (Job::tokens(kind, ways, &tokens, bytes, 2)?, Algorithm::Own)
            }
            Load::Tokens(kind, routing) => {
                let algorithm = if routing.dispatch == Dispatch::Nccl { Algorithm::Nccl } else { Algorithm::Auto };
                (Job::traffic(ways, &routing.matrix(ways, kind == Kind::Combine), 2)?, algorithm)
            }
        };
        // A shift is forwarded to the receiver's rail, as PXN does, and is not split among the rails.
        let whole_bytes = matches!(self.load, Load::Shift(_)).then_some(u32::MAX);
        let algorithm = if rail_only { Algorithm::Own } else { algorithm };
        let topology = uniform(*gpu, ways / in_domain, in_domain);
        let network = Network::new(&topology, Rules { rail_only, line_rate: false })?;
        let run = crate::plan(&network, &job, &PlanOptions { algorithm, whole_bytes, ..PlanOptions::default() })?.run;
        let (traffic, cross_rail) = (&run.traffic, run.traffic.cross_rail);
        Ok((1e-6 * run.time_us, TierBytes { domain: traffic.local, rail: traffic.network - cross_rail, cross_rail }))
    }
}
