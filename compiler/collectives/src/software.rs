//! What NCCL's software costs: within a host, for each model of GPU, and between hosts, for each kind of network.
//!
//! Arrays have an entry for each of the protocols LL, LL128 and Simple.

use serde::Serialize;

/// The share of a NIC's rate that is payload, unless a sweep says otherwise.
pub(crate) const NIC_EFFICIENCY: f64 = 0.92;
/// The time to launch a kernel, and the time to add one send or receive to a group. Both are assumed. Larger values
/// favour schedules with fewer rounds and messages.
const KERNEL_US: f64 = 3.0;
const CALL_US: f64 = 0.1;
/// A message of this size pays the whole handshake, and a smaller one pays in proportion. The size is assumed, and
/// `handshake_us` is fitted with it.
const LARGE_BYTES: f64 = 65536.0;

pub(crate) const SIMPLE: usize = 2;
/// How many figures can be fitted, and how many of them, the first, apply within a host.
pub const FIGURES: usize = 19;
pub const HOST_FIGURES: usize = 12;
/// The places among the figures of the latencies within a host, and of `post_us`.
pub(crate) const HOST_LATENCIES: [usize; 7] = [0, 1, 2, 3, 4, 9, 10];
pub(crate) const POST: usize = 15;

/// The kind of network between hosts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[non_exhaustive]
pub enum NetworkKind {
    #[default]
    #[strum(to_string = "infiniband", serialize = "ib")]
    InfiniBand,
    /// RDMA over Ethernet.
    Roce,
    /// AWS's Elastic Fabric Adapter.
    Efa,
}

/// The costs between hosts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Transport {
    /// What the proxy thread and the NICs add to a step between hosts.
    pub hop_us: [f64; 3],
    /// The time for a proxy thread to post one step. No step of a ring that leaves its host is faster.
    pub post_us: f64,
    /// The share of a NIC's rate that is payload.
    pub efficiency: [f64; 3],
}

impl NetworkKind {
    /// InfiniBand has the latencies of NCCL's own tuner. `examples/fit_nccl.rs` fits the others.
    pub const fn transport(self) -> Transport {
        let (hop_us, post_us, efficiency) = match self {
            Self::InfiniBand => ([5.0, 8.5, 14.0], 1.0, [0.25, 0.86, NIC_EFFICIENCY]),
            Self::Roce => ([6.151, 9.451, 20.11], 1.952, [0.002787, 0.8594, 0.9201]),
            Self::Efa => ([23.85, 37.66, 127.7], 0.9999, [0.001666, 0.8598, 0.9188]),
        };
        Transport { hop_us, post_us, efficiency }
    }
}

/// The costs within a host and, in `transport`, between hosts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Software {
    /// The time to launch a collective, and the time that the Simple protocol adds to it.
    pub launch_us: f64,
    pub simple_us: f64,
    /// The latency of a step from one GPU to the next, and the share of NVLink that is payload.
    pub step_us: [f64; 3],
    pub efficiency: [f64; 3],
    /// The share that is payload when the switch reduces (NVLS), or 0 if it cannot.
    pub in_switch: f64,
    /// The costs of sends and receives: the time to launch a group, the time that a large message adds, and the share
    /// that is payload.
    pub group_us: f64,
    pub handshake_us: f64,
    pub pairwise: f64,
    pub transport: Transport,
    /// Whether the assumed costs of kernels and calls apply.
    #[serde(skip)]
    pub is_real: bool,
}

impl Software {
    /// Links carry nothing but payload, and only wires take time.
    pub const FREE: Self = Self {
        transport: Transport { hop_us: [0.0; 3], post_us: 0.0, efficiency: [1.0; 3] },
        is_real: false,
        ..Self::on_host([0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 0.0, 0.0, 0.0, 1.0])
    };

    /// Takes the figures within a host in the order of the fields. The network is InfiniBand.
    pub(crate) const fn on_host(figures: [f64; HOST_FIGURES]) -> Self {
        let [launch_us, simple_us, a, b, c, d, e, f, in_switch, group_us, handshake_us, pairwise] = figures;
        let (step_us, efficiency, transport) = ([a, b, c], [d, e, f], NetworkKind::InfiniBand.transport());
        let is_real = true;
        Self {
            launch_us,
            simple_us,
            step_us,
            efficiency,
            in_switch,
            group_us,
            handshake_us,
            pairwise,
            transport,
            is_real,
        }
    }

    /// The inverse of [`Self::figures`].
    pub fn from_figures(figures: [f64; FIGURES]) -> Self {
        let [host @ .., a, b, c, post_us, d, e, f] = figures;
        Self { transport: Transport { hop_us: [a, b, c], post_us, efficiency: [d, e, f] }, ..Self::on_host(host) }
    }

    /// All figures, in the order of the fields.
    pub fn figures(&self) -> [f64; FIGURES] {
        let Transport { hop_us, post_us, efficiency } = self.transport;
        let (start, sends) = ([self.launch_us, self.simple_us], [self.group_us, self.handshake_us, self.pairwise]);
        let parts =
            [&start[..], &self.step_us, &self.efficiency, &[self.in_switch], &sends, &hop_us, &[post_us], &efficiency];
        parts.concat().try_into().expect("the count is that of the fields")
    }

    /// Whether a protocol with wider lines has slower steps and more payload, and no link exceeds its nominal rate.
    pub(crate) fn is_physical(&self) -> bool {
        let Transport { hop_us, efficiency, .. } = self.transport;
        let shares = [self.efficiency[SIMPLE], efficiency[SIMPLE], self.pairwise, self.in_switch];
        [self.step_us, self.efficiency, hop_us, efficiency].iter().all(|figures| figures.is_sorted())
            && shares.iter().all(|&share| share <= 1.0)
    }

    /// The share of a link that sends and receives get: of one within a domain, and of one between domains.
    pub(crate) fn send_shares(&self) -> [f64; 2] {
        [self.pairwise, self.transport.efficiency[SIMPLE]]
    }

    pub(crate) fn kernel_us(&self) -> f64 {
        if self.is_real { KERNEL_US } else { 0.0 }
    }

    pub(crate) fn calls_us(&self, calls: usize) -> f64 {
        self.group_us + if self.is_real { CALL_US * calls as f64 } else { 0.0 }
    }

    /// The latency of a send. A small one takes the LL protocol, and a large one the Simple protocol.
    pub(crate) fn message_us(&self, bytes: f64, leaves_domain: bool) -> f64 {
        let [small, _, large] = if leaves_domain { self.transport.hop_us } else { [0.0; 3] };
        small + self.handshake_us.max(large - small) * (bytes / LARGE_BYTES).min(1.0)
    }
}
