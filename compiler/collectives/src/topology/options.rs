//! What a description does not say, or says otherwise.

use std::path::PathBuf;

use crate::software::NetworkKind;
use crate::{Fault, Result, gpu};

pub const MOST_HOSTS: usize = 1 << 20;

/// What completes a topology.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The model, such as `h100`.
    pub gpu: Option<String>,
    /// The number of hosts, for a file that describes one host.
    pub hosts: Option<usize>,
    /// The number of GPUs in each host, for a file that describes no host.
    pub gpus_per_host: Option<usize>,
    /// For a file that lists no links between GPUs: there are none, and PCIe joins them.
    pub no_nvlink: bool,
    pub nic_gbs: Option<f64>,
    /// The rate of one NVLink, or of a link of a mesh or a torus.
    pub link_gbs: Option<f64>,
    /// The latency of a link of a mesh or a torus.
    pub link_us: Option<f64>,
    /// A switch's links down, over its links up.
    pub oversubscription: Option<f64>,
    /// The kind of network between hosts, if not InfiniBand.
    pub network: Option<NetworkKind>,
    /// Files with the output of nccl-tests, to which the costs of NCCL's software are fitted.
    pub nccl_tests: Vec<PathBuf>,
    /// Which of the topologies in Slurm's `topology.yaml` to read, if not the cluster's default.
    pub slurm_topology: Option<String>,
}

/// Refuses values that are out of range.
pub fn check_ranges(options: &Options) -> Result<()> {
    options.gpu.as_deref().map(gpu::named).transpose()?;
    let count = |count: Option<usize>| count.map(|count| count as f64);
    let ranges = [
        ("--hosts", count(options.hosts), 1.0, MOST_HOSTS as f64),
        ("--gpus-per-host", count(options.gpus_per_host), 1.0, 576.0),
        ("--nic-gbs", options.nic_gbs, 1e-3, 1e6),
        ("--link-gbs", options.link_gbs, 1e-3, 1e6),
        ("--link-us", options.link_us, 0.0, 1e6),
        ("--oversubscription", options.oversubscription, 1.0, 1e3),
    ];
    ranges.into_iter().try_for_each(|(flag, value, least, most)| match value {
        Some(value) if !(least..=most).contains(&value) => {
            Err(Fault::new(format!("{flag} cannot be {value}"), format!("give a number from {least} to {most}")))
        }
        _ => Ok(()),
    })
}
