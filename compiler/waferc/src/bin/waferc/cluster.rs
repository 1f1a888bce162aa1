//! `waferc cluster`, and the options that describe a topology.

mod collective;
mod fit;
mod network;
mod training;

use std::path::{Path, PathBuf};

use waferc::cluster::{NetworkKind, Topology, TopologyOptions};

use crate::{Failure, output};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show what a topology says, and what it leaves out
    Show(network::ShowArgs),
    /// Plan one collective, simulate it and prove it
    Collective(collective::Args),
    /// Fit the model of NCCL to the output of nccl-tests, and show its error
    Fit(fit::Args),
    /// Price the network, with a spine and as rails alone
    Cost(network::CostArgs),
    /// Search for the best way to train a transformer, with a spine and without
    Plan(training::Args),
}

pub fn main(command: &Command) -> Result<(), Failure> {
    match command {
        Command::Show(args) => network::show(args),
        Command::Collective(args) => collective::main(args),
        Command::Fit(args) => fit::main(args),
        Command::Cost(args) => network::cost(args),
        Command::Plan(args) => training::main(args),
    }
}

/// What a topology does not say.
#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "Topology")]
struct Supplements {
    /// The model of GPU: v100, a100, h100, h200, h800, b200, gb200, mi300x, l40, l40s, or generic for any other
    #[arg(long, value_name = "NAME")]
    gpu: Option<String>,
    /// So many hosts on rails, for a file that describes one
    #[arg(long, value_name = "N")]
    hosts: Option<usize>,
    /// For Slurm's files, if not as in the GPU's usual server
    #[arg(long, value_name = "N")]
    gpus_per_host: Option<usize>,
    /// For a file that lists no links between GPUs: PCIe alone joins them
    #[arg(long)]
    no_nvlink: bool,
    /// Which topology of Slurm's topology.yaml, if not the cluster's default
    #[arg(long, value_name = "NAME")]
    slurm_topology: Option<String>,
    #[command(flatten)]
    network: NetworkArgs,
    /// The rate of one NVLink, or of a link of a mesh or torus, in GB/s each way
    #[arg(long, value_name = "GBS")]
    link_gbs: Option<f64>,
    /// The latency of a link of a mesh or torus, in microseconds
    #[arg(long, value_name = "US")]
    link_us: Option<f64>,
    /// Each switch's links down, over its links up
    #[arg(long, value_name = "RATIO")]
    oversubscription: Option<f64>,
}

/// The network between hosts.
#[derive(clap::Args, Default, PartialEq)]
struct NetworkArgs {
    /// The kind of network between hosts: infiniband, roce or efa [default: infiniband]
    #[arg(long, value_name = "KIND", value_parser = one_of::<NetworkKind>("infiniband, roce or efa"))]
    network: Option<NetworkKind>,
    /// The rate of each NIC, in GB/s each way
    #[arg(long, value_name = "GBS")]
    nic_gbs: Option<f64>,
    /// Fit the model of NCCL to this output of nccl-tests; may be repeated
    #[arg(long, value_name = "FILE")]
    nccl_tests: Vec<PathBuf>,
}

/// Parses a name, and lists the right ones if it is wrong.
fn one_of<T: std::str::FromStr>(names: &'static str) -> impl Fn(&str) -> Result<T, String> + Clone {
    move |text| text.parse().map_err(|_| format!("use {names}"))
}

impl Supplements {
    fn options(&self) -> TopologyOptions {
        let mut options = TopologyOptions::default();
        (options.gpu, options.hosts, options.gpus_per_host) = (self.gpu.clone(), self.hosts, self.gpus_per_host);
        (options.nic_gbs, options.link_gbs, options.link_us) = (self.network.nic_gbs, self.link_gbs, self.link_us);
        (options.oversubscription, options.no_nvlink) = (self.oversubscription, self.no_nvlink);
        (options.network, options.nccl_tests) = (self.network.network, self.network.nccl_tests.clone());
        options.slurm_topology = self.slurm_topology.clone();
        options
    }

    fn open(&self, name: &Path) -> Result<Topology, Failure> {
        Ok(Topology::open(name, &self.options())?)
    }

    /// Says what is assumed, before a plan rests on it.
    fn open_aloud(&self, name: &Path) -> Result<Topology, Failure> {
        let topology = self.open(name)?;
        topology.facts().notes.iter().for_each(|note| output::tell("note", format_args!("{}: {note}", name.display())));
        Ok(topology)
    }
}

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "Topology")]
pub struct ClusterArgs {
    /// A cluster of GPUs: a file, or dgx-a100:N, dgx-h100:N, dgx-b200:N, nvl72:N, mi300x:N, mesh:WxH or torus:WxH
    #[arg(long, value_name = "T")]
    pub topology: Option<PathBuf>,
    /// There is no spine: send nothing to another rail
    #[arg(long, requires = "topology")]
    pub rail_only: bool,
    #[command(flatten)]
    supplements: Supplements,
}

impl ClusterArgs {
    pub fn open(&self) -> Result<Option<Topology>, Failure> {
        if self.topology.is_none() && self.supplements != Supplements::default() {
            return Err(Failure::Usage("these options describe a topology\n  help: add --topology".into()));
        }
        self.topology.as_ref().map(|name| self.supplements.open_aloud(name)).transpose()
    }

    /// The files that are read.
    fn paths(&self) -> impl Iterator<Item = &Path> {
        self.topology.iter().chain(&self.supplements.network.nccl_tests).map(PathBuf::as_path)
    }

    pub fn refuse_for_wafers(&self) -> Result<(), Failure> {
        let refusal = || Failure::Usage("--topology and its options are for GPUs\n  help: add --target cuda".into());
        (*self == Self::default()).then_some(()).ok_or_else(refusal)
    }
}

/// With a prefix of a thousand, such as `1.07 GB`.
fn scaled(value: f64, unit: &str) -> String {
    let step = ((value.max(1.0).log10() / 3.0) as usize).min(5);
    let (shown, prefix) = (value / 1e3_f64.powi(step as i32), ["", "k", "M", "G", "T", "P"][step]);
    format!(
        "{shown:.*} {prefix}{unit}",
        if step == 0 || shown >= 100.0 {
            0
        } else if shown >= 10.0 {
            1
        } else {
            2
        }
    )
}
