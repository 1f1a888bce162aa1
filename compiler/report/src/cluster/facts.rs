//! What a report says of a cluster.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::facts::Place;
use crate::gpus::Kernels;

/// Only communication is simulated.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Cluster {
    pub topology: String,
    pub gpus: usize,
    /// Whether the plans had to keep off the spine, as `--rail-only` asks.
    #[serde(default)]
    pub rail_only: bool,
    /// Whether links ran at their nominal rate with no protocol overhead, as `--line-rate` asks.
    #[serde(default)]
    pub line_rate: bool,
    /// All calls of all the collectives, end to end.
    pub time_us: f64,
    /// The same by NCCL alone, if it can do them all.
    pub nccl_us: Option<f64>,
    /// Always predicted.
    pub bound_us: f64,
    /// The collectives, in the order of the program.
    pub ops: Vec<Call>,
    /// The GPUs in order of rank, and then the switches.
    pub nodes: Vec<String>,
    /// One for each direction.
    pub links: Vec<Link>,
    /// Those of a program.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kernels: Option<Kernels>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Collective")]
pub struct Call {
    #[serde(flatten)]
    pub place: Place,
    pub collective: String,
    /// The larger buffer of one rank; for tokens, the size of one.
    pub bytes: u64,
    /// How often it runs. Predicted, for a loop on data or a branch.
    pub calls: f64,
    /// None if its sizes are known only as it runs.
    pub plan: Option<Plan>,
    pub nccl: Option<Plan>,
    /// Of one call. Always predicted.
    pub bound_us: f64,
    /// The cut that sets the bound, and what holds the plan up.
    pub bound: String,
    pub bottleneck: String,
    /// Only a schedule has them, and NCCL's own collectives have none.
    pub sends: Vec<Sends>,
}

/// One way to make one call.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Plan {
    pub algorithm: String,
    pub time_us: f64,
    /// Between NVLink domains, and the part of that which is sent to another rail.
    pub network_bytes: u64,
    pub cross_rail_bytes: u64,
    /// The share of its time that its busiest link needs, at the nominal rate.
    pub busiest_load: f64,
}

/// All that some GPUs send in a round. In a long schedule, or a large cluster, neighbours are merged.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Sends {
    /// The first and the last rank.
    pub gpus: [usize; 2],
    pub round: usize,
    pub start_us: f64,
    pub end_us: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "ClusterLink")]
pub struct Link {
    /// Indices into `nodes`.
    pub from: usize,
    pub to: usize,
    pub tier: Tier,
    /// Nominal, in GB/s.
    pub gbs: f64,
    pub bytes: u64,
    /// The share of `time_us` that those take at the nominal rate.
    pub load: f64,
    /// The same under NCCL, and of `nccl_us`.
    pub nccl_bytes: Option<u64>,
    pub nccl_load: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Tier {
    /// NVLink, xGMI or PCIe.
    Local,
    Rail,
    Spine,
}
