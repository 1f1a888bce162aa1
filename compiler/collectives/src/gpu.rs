//! What is known of each model of GPU. Rates are for one direction, and GB is 10^9 bytes.

use crate::{Fault, Result};

/// What NCCL's software costs. `examples/fit_nccl.rs` fits these to sweeps of nccl-tests on one host.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Software {
    /// The time to launch a collective, and the time that the Simple protocol adds to it.
    pub launch_us: f64,
    pub simple_us: f64,
    /// For each of the protocols LL, LL128 and Simple, the latency of a step from one GPU to the next, and the share of
    /// NVLink that is payload.
    pub step_us: [f64; 3],
    pub efficiency: [f64; 3],
    /// The share that is payload when the switch reduces (NVLS), or 0 if it cannot.
    pub in_switch: f64,
    /// The costs of sends and receives: the time to launch a group, the time that a large message adds, and the share
    /// that is payload.
    pub group_us: f64,
    pub handshake_us: f64,
    pub pairwise: f64,
    /// Whether the assumed costs below apply.
    pub is_real: bool,
}

/// The share of a NIC's rate that is payload. This is assumed, because the fitted sweeps all lie within one host.
pub(crate) const NIC_EFFICIENCY: f64 = 0.92;
/// For each protocol, what the host's proxy thread adds to a step between hosts. These are NCCL's own figures for a tree.
const PROXY_US: [f64; 3] = [5.0, 8.5, 14.0];
/// The time to launch a kernel, and the time to add one send or receive to a group. Both are assumed. Larger values
/// favour schedules with fewer rounds and messages.
const KERNEL_US: f64 = 3.0;
const CALL_US: f64 = 0.1;
/// A message of this size pays the whole handshake, and a smaller one pays in proportion. The size is assumed, and
/// `handshake_us` is fitted with it.
const LARGE_BYTES: f64 = 65536.0;

impl Software {
    /// Links carry nothing but payload, and only wires take time.
    pub const FREE: Self = Self::fitted([0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 0.0, 0.0, 0.0, 1.0], false);

    /// Takes the fitted figures in the order of the fields.
    pub const fn fitted(figures: [f64; 12], is_real: bool) -> Self {
        let [launch_us, simple_us, a, b, c, d, e, f, in_switch, group_us, handshake_us, pairwise] = figures;
        let (step_us, efficiency) = ([a, b, c], [d, e, f]);
        Self { launch_us, simple_us, step_us, efficiency, in_switch, group_us, handshake_us, pairwise, is_real }
    }

    pub fn figures(&self) -> [f64; 12] {
        let Self { launch_us, simple_us, step_us: [a, b, c], efficiency: [d, e, f], in_switch, .. } = *self;
        [launch_us, simple_us, a, b, c, d, e, f, in_switch, self.group_us, self.handshake_us, self.pairwise]
    }

    fn assumed(&self, us: f64) -> f64 {
        if self.is_real { us } else { 0.0 }
    }

    pub(crate) fn nic_efficiency(&self) -> f64 {
        if self.is_real { NIC_EFFICIENCY } else { 1.0 }
    }

    pub(crate) fn proxy_us(&self, protocol: usize) -> f64 {
        self.assumed(PROXY_US[protocol])
    }

    pub(crate) fn kernel_us(&self) -> f64 {
        self.assumed(KERNEL_US)
    }

    pub(crate) fn calls_us(&self, calls: usize) -> f64 {
        self.group_us + self.assumed(CALL_US) * calls as f64
    }

    pub(crate) fn message_us(&self, bytes: f64, leaves_domain: bool) -> f64 {
        self.handshake_us * (bytes / LARGE_BYTES).min(1.0) + if leaves_domain { self.proxy_us(0) } else { 0.0 }
    }
}

/// The vendors' figures, for the usual server of each model.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gpu {
    pub name: &'static str,
    /// The architecture as NCCL's XML gives it, such as `sm 90` or `gfx942`. The generic model has none.
    pub architecture: Option<&'static str>,
    /// NVLinks or xGMI links, the rate of one, and whether they go to a switch.
    pub links: u32,
    pub link_gbs: f64,
    pub is_switched: bool,
    pub per_host: usize,
    /// The most GPUs that such links can join into one domain.
    pub domain: usize,
    pub nic_gbs: f64,
    pub pcie_gbs: f64,
    pub memory_gb: f64,
    pub memory_gbs: f64,
    /// The peak rate of dense 16-bit arithmetic.
    pub teraflops: f64,
    pub watts: f64,
    pub software: Software,
}

impl Gpu {
    pub fn is_amd(&self) -> bool {
        self.architecture.is_some_and(|it| it.starts_with("gfx"))
    }
}

const A100: Gpu = Gpu {
    name: "a100",
    architecture: Some("sm 80"),
    links: 12,
    link_gbs: 25.0,
    is_switched: true,
    per_host: 8,
    domain: 8,
    nic_gbs: 25.0,
    pcie_gbs: 24.0,
    memory_gb: 80.0,
    memory_gbs: 2039.0,
    teraflops: 312.0,
    watts: 400.0,
    software: Software::fitted([9.365, 26.607, 0.8, 1.031, 1.035, 0.052, 0.213, 0.631, 0.0, 10.525, 8.07, 0.53], true),
};

const H100: Gpu = Gpu {
    name: "h100",
    architecture: Some("sm 90"),
    links: 18,
    nic_gbs: 50.0,
    pcie_gbs: 48.0,
    memory_gbs: 3350.0,
    teraflops: 989.0,
    watts: 700.0,
    software: Software::fitted(
        [5.183, 20.6, 0.767, 1.676, 1.676, 0.291, 0.317, 0.704, 0.568, 5.568, 7.147, 0.619],
        true,
    ),
    ..A100
};

const B200: Gpu = Gpu {
    name: "b200",
    architecture: Some("sm 100"),
    link_gbs: 50.0,
    memory_gb: 180.0,
    memory_gbs: 8000.0,
    teraflops: 2250.0,
    watts: 1000.0,
    software: Software::fitted([8.16, 14.48, 1.256, 1.638, 1.67, 0.229, 0.23, 0.616, 0.23, 8.716, 6.866, 0.459], true),
    ..H100
};

/// A card with PCIe alone.
const L40: Gpu = Gpu {
    name: "l40",
    architecture: Some("sm 89"),
    links: 0,
    is_switched: false,
    memory_gb: 48.0,
    memory_gbs: 864.0,
    teraflops: 181.0,
    watts: 300.0,
    ..A100
};

/// The known models. One with no sweep of its own borrows the software costs of the nearest that has one. A file that
/// gives only an architecture gets the first model of it. `generic` stands for any unlisted GPU, and has only the links
/// that a file gives it.
pub const GPUS: [Gpu; 10] = [
    Gpu {
        name: "v100",
        architecture: Some("sm 70"),
        links: 6,
        is_switched: false,
        nic_gbs: 12.5,
        pcie_gbs: 12.0,
        memory_gb: 32.0,
        memory_gbs: 900.0,
        teraflops: 125.0,
        watts: 300.0,
        ..A100
    },
    A100,
    H100,
    Gpu { name: "h200", memory_gb: 141.0, memory_gbs: 4800.0, ..H100 },
    B200,
    Gpu { name: "gb200", per_host: 4, domain: 72, memory_gb: 186.0, teraflops: 2500.0, watts: 1200.0, ..B200 },
    Gpu {
        name: "mi300x",
        architecture: Some("gfx942"),
        links: 7,
        link_gbs: 64.0,
        is_switched: false,
        memory_gb: 192.0,
        memory_gbs: 5300.0,
        teraflops: 1307.0,
        watts: 750.0,
        software: Software { in_switch: 0.0, ..H100.software },
        ..H100
    },
    L40,
    Gpu { name: "l40s", teraflops: 362.0, watts: 350.0, ..L40 },
    Gpu { name: "generic", architecture: None, ..L40 },
];

pub fn names() -> String {
    GPUS.map(|gpu| gpu.name).join(", ")
}

/// Finds a model by a name in any letter case, such as `H100` or `NVIDIA A100-SXM4-80GB`.
pub fn named(name: &str) -> Result<Gpu> {
    let is_named =
        |gpu: &&Gpu| name.split(|c: char| !c.is_alphanumeric()).any(|word| word.eq_ignore_ascii_case(gpu.name));
    let unknown = || {
        Fault::new(
            format!("no GPU is named `{:.40}`", name.escape_debug().to_string()),
            format!("use one of {}", names()),
        )
    };
    GPUS.iter().find(is_named).copied().ok_or_else(unknown)
}
