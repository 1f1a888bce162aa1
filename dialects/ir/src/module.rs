//! A whole module, at any stage, and what the `fabric` dialect adds to it.

use strum::{Display, EnumIter, EnumString};
use waferc_fabric::artifact::{Buffer, Constant, Note, Prediction, Resident};
use waferc_fabric::binding::Binding;
use waferc_fabric::feed::Feed;
use waferc_fabric::isa::{Inst, Queue};
use waferc_fabric::routing::{Direction, Flow, QueueSpan, Route, RouteSpan};
use waferc_fabric::wire::Wire;

use crate::{Graph, Location};

/// The passes, in order. A module records the last that it has been through.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, EnumString, EnumIter)]
#[strum(serialize_all = "lowercase")]
pub enum Stage {
    Import,
    Legalize,
    /// MLIR's own canonicaliser and common-subexpression elimination.
    Simplify,
    Reroll,
    Rewrite,
    Fuse,
    Partition,
    Place,
    Route,
    Schedule,
    Allocate,
    Codegen,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Module {
    pub stage: Stage,
    /// Until `codegen`.
    pub graph: Option<Graph>,
    /// From `partition` on.
    pub mesh: Option<Mesh>,
    /// From `codegen` on.
    pub program: Option<Program>,
}

/// A program in one region or, from `partition` on, in several, each a module of its own at the same stage.
///
/// Regions send only to later ones.
#[derive(Clone, Debug, PartialEq)]
pub struct System {
    pub regions: Vec<Module>,
    /// The region of each of the program's arguments and results. A region has its own in the same order.
    pub arguments: Vec<usize>,
    pub results: Vec<usize>,
    /// Set by `route`.
    pub wires: Vec<Wire>,
}

/// The region that a program runs on.
#[derive(Clone, Debug, PartialEq)]
pub struct Mesh {
    /// Width and height.
    pub size: [usize; 2],
    /// Set by `place`.
    pub binding: Option<Binding>,
    /// Set by `route`.
    pub channels: Vec<Channel>,
    /// In the first region, the artifact's [`trade`](waferc_fabric::artifact::Artifact::trade).
    pub trade: Vec<[u64; 2]>,
}

impl Mesh {
    pub fn new(size: [usize; 2]) -> Self {
        Self { size, binding: None, channels: Vec::new(), trade: Vec::new() }
    }
}

/// Who talks to whom, on every row or every column of the region.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Pattern {
    pub kind: ChannelKind,
    /// Where its words travel. A channel that runs both ways names east or south.
    pub toward: Direction,
    /// The root or, for a ring and for cuts, the last PE that takes part. 0 for a kind that has neither.
    pub root: usize,
    /// If each line is cut into segments that do the same on their own, their length. The root counts within a segment.
    pub period: Option<usize>,
}

impl Pattern {
    pub fn new(kind: ChannelKind, toward: Direction, root: usize) -> Self {
        Self { kind, toward, root, period: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum ChannelKind {
    /// Each PE sends to its neighbour. Whatever gets no channel of its own is spilled to these.
    Hop,
    /// The root sends to all the others.
    Multicast,
    /// Any PE sends to all the others, once those between it and the last sender have rewritten their routes.
    #[strum(serialize = "roving")]
    Rerootable,
    /// The root sends to every PE of the region. `root` counts PEs row by row.
    Broadcast,
    /// Children in a reduction tree take turns to send to their parents, past the PEs between.
    Bus,
    /// Each PE sends to both its neighbours at once. The two directions share their colours and their output queue.
    Pair,
    /// Each PE sends to its neighbour, and the one at the end to the first, past the others.
    Ring,
    /// A ring that goes out over the even PEs and back over the odd; toward the west or north, the other way round.
    Interleaved,
    /// The first PE sends to the `root`, past those between; or, toward the west or north, the other way.
    Wrap,
    /// Buses into each group of PEs of a line, from either side, and a barrier. The two directions share their colours.
    Cuts,
    /// One that a hand-written kernel declares, and the buses of its reduction. `root` is its number in the program.
    Named,
    NamedBus,
}

/// A pattern with its colours and queues.
#[derive(Clone, Debug, PartialEq)]
pub struct Channel {
    pub pattern: Pattern,
    pub input: Queue,
    pub output: Queue,
    pub routes: Vec<RouteSpan>,
    pub queues: Vec<QueueSpan>,
}

impl Channel {
    /// Whether it does not start with its output queue, and so binds that before it sends.
    pub fn shares_output(&self) -> bool {
        self.queues.iter().all(|span| span.flow == Flow::Input)
    }
}

/// What every PE of the region runs, and the data that it starts and ends with.
#[derive(Clone, Debug, PartialEq)]
pub struct Program {
    pub name: String,
    pub data_bytes: u32,
    pub arguments: Vec<Resident>,
    pub results: Vec<Resident>,
    pub constants: Vec<Constant>,
    /// Here their lives count steps, and not instructions.
    pub buffers: Vec<Buffer>,
    pub reroutes: Vec<Route>,
    pub feed: Option<Feed>,
    /// The code, end to end. Targets count instructions from the start of the first step.
    pub steps: Vec<Step>,
    pub prediction: Prediction,
    pub pace: Option<Pace>,
}

/// What is predicted of the loop in which a stage of a pipeline takes its micro-batches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pace {
    pub trips: u64,
    /// Its part of the program's cycles, which charge each end of a transfer half; and the other halves.
    pub cycles: u64,
    pub transfers: u64,
}

/// The instructions that came from one operation.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// Its kind, such as `kernel`, `multicast` or `exchange`.
    pub name: String,
    pub location: Location,
    pub code: Vec<Inst>,
    /// Addresses in the only buffers that it is meant to index. With none, any that is live.
    pub within: Vec<u32>,
    /// For reports, on the first step of an op.
    pub note: Option<Note>,
}

impl Step {
    pub fn new(name: &str, location: &Location, code: Vec<Inst>) -> Self {
        Self { name: name.into(), location: location.clone(), code, within: Vec::new(), note: None }
    }
}
