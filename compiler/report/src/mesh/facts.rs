//! What a report says of a mesh.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::facts::Place;

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Mesh {
    pub target: String,
    pub clock_mhz: u32,
    pub pes: u64,
    /// The sets of arguments that were streamed.
    pub items: u64,
    /// From the start, with arguments resident, until the last core halts.
    pub cycles: u64,
    pub time_us: f64,
    /// Always predicted, and for one item.
    pub predicted_cycles: u64,
    /// The further time to move arguments and results. Always predicted, from the rate of the host's channels.
    pub io_cycles: u64,
    /// Counted by the compiler, a multiply-add as two.
    pub flops: u64,
    pub share_of_peak: f64,
    /// What that is a share of.
    #[serde(default)]
    pub peak: Option<Peak>,
    /// Whether a loop or a branch depends on the data. `flops` and `share_of_peak` then are predicted, from a guess.
    pub depends_on_data: bool,
    /// The cycles that no mapping onto these wafers can beat, and where the rest of `cycles` goes.
    #[serde(default)]
    pub lower_bound: Option<LowerBound>,
    /// Of stages that feed each other, the one with most of the critical path. It sets the pace of a stream.
    #[serde(default)]
    pub bottleneck_region: Option<usize>,
    /// The other builds that were compiled for `advice`. There are none unless the model was at hand, or the artifact keeps them.
    #[serde(default)]
    pub trials: Option<Trials>,
    /// The limits of the layouts that were chosen, the greatest first. Other layouts may beat them. Always predicted.
    pub bounds: Vec<Bound>,
    /// In the order of the program.
    pub ops: Vec<Op>,
    /// End to end, from cycle 0 to `cycles`. At each cycle, the oldest step that some PE has not finished.
    pub critical_path: Vec<Slice>,
    /// Each step, from when its first PE comes until its last one leaves.
    pub timeline: Vec<Slice>,
    /// Whether the run was so long that nearby visits of one step were merged, in the two lists above.
    pub merged: bool,
    pub regions: Vec<Region>,
    pub traffic: Traffic,
    pub defects: Defects,
    /// The plans that the compiler weighed, each on more PEs and faster than those before it. Always predicted.
    #[serde(default)]
    pub trade: Vec<Candidate>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Peak {
    /// Of all the PEs together.
    pub flops_per_cycle: u64,
    /// The kind of arithmetic that runs at this rate.
    pub of: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct LowerBound {
    /// All the program's arithmetic, shared evenly by every PE of its wafers at the full rate for its type. It depends on no
    /// region and no layout. Always predicted.
    pub cycles: u64,
    /// What it costs to leave PEs unused, and the other cycles of the mean PE in use. With the bound, they add up to the report's `cycles`.
    pub gap: Vec<Loss>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Loss {
    pub cause: Cause,
    pub cycles: u64,
    /// The index into `ops` of the one that loses most in this way.
    pub op: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "lowercase")]
pub enum Cause {
    #[strum(to_string = "unused PEs")]
    UnusedPes,
    #[strum(to_string = "idle PEs")]
    IdlePes,
    #[strum(to_string = "short vectors")]
    ShortVectors,
    Communication,
    Waiting,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Trials {
    pub compiled: usize,
    /// The arguments of each build for which the budget had no room.
    pub untried: Vec<Vec<String>>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Candidate {
    pub pes: u64,
    pub cycles: u64,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Bound {
    pub limit: Limit,
    pub cycles: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Limit {
    Arithmetic,
    Ramp,
    Bisection,
    Distance,
    /// It bounds `cycles` plus `io_cycles`.
    #[strum(to_string = "host I/O")]
    Io,
}

/// One op of the model, with whatever was fused into it.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Op {
    #[serde(flatten)]
    pub place: Place,
    /// Its result's type, and its spreads along x and y.
    pub layout: String,
    /// Those of its steps, in order.
    pub algorithm: String,
    /// Its part of the critical path. These add up to `cycles`.
    pub critical_cycles: u64,
    /// Of the mean PE of the regions that it runs in: computing, with its loops and addresses; sending and receiving; and idle.
    pub arithmetic_cycles: u64,
    pub communication_cycles: u64,
    pub stall_cycles: u64,
    /// Always predicted.
    pub flops: u64,
    pub predicted_hops: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Slice {
    /// Indices into `ops` and `regions`.
    pub op: usize,
    pub region: usize,
    /// The kind of step.
    pub step: String,
    pub start: u64,
    pub end: u64,
    /// The logical x and y of the last PE to leave. Only a run knows it.
    pub pe: Option<[u32; 2]>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Region {
    /// Logical width and height.
    pub size: [u32; 2],
    /// Its wafer, and the physical position of its first PE.
    pub wafer: u32,
    pub at: [u32; 2],
    /// Of each PE, code included; then its code alone.
    pub sram_bytes: u64,
    pub code_bytes: u64,
    pub colors: usize,
    pub critical_cycles: u64,
    /// The words that cross its middle along x and along y, both ways together.
    pub bisection_words: [u64; 2],
    /// Those as a share of what the links there could carry in `cycles`.
    pub bisection_load: [f64; 2],
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Traffic {
    /// How often a wavelet crosses a link. A prediction leaves out what data decides, and hand-written kernels.
    pub wavelet_hops: u64,
    /// The parts of that inside regions, along x and along y.
    pub hops: [u64; 2],
    /// The rest of `wavelet_hops`, which lies outside the regions: on wires, or on the way from the host.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outside_hops: Option<u64>,
    /// The hops of each step's furthest word, added up. Always predicted.
    pub serial_hops: u64,
    /// Only a run knows these.
    pub busiest_link: Option<Link>,
    pub colors: Vec<Color>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Link {
    pub region: usize,
    pub pe: [u32; 2],
    pub toward: String,
    pub words: u64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Color {
    pub color: u8,
    /// The kinds of step whose words it carries.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub carries: String,
    pub hops: u64,
    /// The words that it hands to cores.
    pub deliveries: u64,
    /// The cycles for which its next wavelet waits for another colour, and for room ahead, summed over all ports.
    pub contended_cycles: u64,
    pub blocked_cycles: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Defects {
    /// On the wafers, if their maps were given.
    pub dead_pes: Option<u64>,
    pub dead_links: Option<u64>,
    /// Those that the regions' rows pass over, dead or alive.
    pub skipped_pes: u64,
    pub spare_links: u64,
    /// The PEs within regions that only pass words round holes.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub relays: u64,
    /// What spare wires and relays add to the way along the worst row, and down the worst column.
    pub detour_cycles: [u64; 2],
    /// `cycles`, less those of the same program with spare wires as fast as direct ones and, on one region, no relays.
    pub cost_cycles: i64,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}
