//! What is known of each model of GPU. Rates are for one direction, and GB is 10^9 bytes.

use crate::software::Software;
use crate::{Fault, Result};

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
    /// Whether it has fp8 arithmetic, at twice that rate.
    pub has_fp8: bool,
    pub watts: f64,
    /// `examples/fit_nccl.rs` fits these to sweeps of nccl-tests on one host.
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
    has_fp8: false,
    watts: 400.0,
    software: Software::on_host([9.365, 26.607, 0.8, 1.031, 1.035, 0.052, 0.213, 0.631, 0.0, 10.525, 8.07, 0.53]),
};

const H100: Gpu = Gpu {
    name: "h100",
    architecture: Some("sm 90"),
    links: 18,
    nic_gbs: 50.0,
    pcie_gbs: 48.0,
    memory_gbs: 3350.0,
    teraflops: 989.0,
    has_fp8: true,
    watts: 700.0,
    software: Software::on_host([5.183, 20.6, 0.767, 1.676, 1.676, 0.291, 0.317, 0.704, 0.568, 5.568, 7.147, 0.619]),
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
    software: Software::on_host([8.16, 14.48, 1.256, 1.638, 1.67, 0.229, 0.23, 0.616, 0.23, 8.716, 6.866, 0.459]),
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
    has_fp8: true,
    watts: 300.0,
    ..A100
};

/// The known models. One with no sweep of its own borrows the software costs of the nearest that has one. A file that
/// gives only an architecture gets the first model of it. `generic` stands for any unlisted GPU, and has only the links
/// that a file gives it.
pub const GPUS: [Gpu; 11] = [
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
    Gpu { name: "h800", links: 8, ..H100 },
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
