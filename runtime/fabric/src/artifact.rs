//! The artifact: all that the runtime reads. A logical program, bound to one wafer.

mod file;
mod note;
mod study;
pub mod validate;
mod wires;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

pub use self::file::ArtifactError;
pub use self::note::{Guess, Note};
pub use self::study::{ModelFacts, Outcome, Trial, Trials};
use crate::array::{Array, Port};
use crate::binding::Binding;
use crate::feed::Feed;
use crate::layout::Layout;
use crate::parts::{self, Whole};
use crate::routing::{Color, QueueSpan, Route, RouteSpan};
use crate::target::Target;
use crate::wire::Wire;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Artifact {
    pub name: String,
    pub target: Target,
    pub regions: Vec<Region>,
    pub wires: Vec<Wire>,
    pub arguments: Vec<Resident>,
    pub results: Vec<Resident>,
    pub prediction: Prediction,
    /// For reports: the PEs and the predicted cycles of the plans that the compiler weighed, each faster than those before it.
    /// A file lists these after the artifact.
    #[serde(skip)]
    pub trade: Vec<[u64; 2]>,
    /// These two are for reports as well, and follow those in a file.
    #[serde(skip)]
    pub model: ModelFacts,
    #[serde(skip)]
    pub trials: Option<Trials>,
}

impl Artifact {
    /// The arguments and the results of a valid artifact, as its caller sees them.
    pub fn wholes(&self) -> [Vec<Whole>; 2] {
        [&self.arguments, &self.results]
            .map(|side| parts::wholes(side.iter().map(|resident| &resident.port)).expect("the artifact is valid"))
    }

    /// The arguments that lie in a region, in order.
    pub fn arguments_of(&self, region: usize) -> impl Iterator<Item = (usize, &Resident)> {
        self.arguments.iter().enumerate().filter(move |(_, resident)| resident.region as usize == region)
    }

    pub fn wafers(&self) -> u32 {
        self.regions.iter().map(|region| region.binding.number + 1).max().unwrap_or(0)
    }
}

/// A rectangle of PEs that all run one program.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Region {
    pub width: u32,
    pub height: u32,
    pub binding: Binding,
    pub routes: Vec<RouteSpan>,
    pub queues: Vec<QueueSpan>,
    /// The weights that the host streams in, if there are any.
    pub feed: Option<Feed>,
    /// What `Reroute` instructions choose from. The table lies in SRAM, with the code.
    pub reroutes: Vec<Route>,
    /// Data lies in SRAM from address 0 up to here, and starts as zeros. Code follows, out of programs' reach.
    pub data_bytes: u32,
    /// The encoded program. Every core starts at its first instruction.
    pub code: Vec<u32>,
    pub constants: Vec<Constant>,
    /// If it lists any, every access is inside one that is live. Only the checker reads them.
    pub buffers: Vec<Buffer>,
    /// Where the code came from, in order of `first`.
    pub origins: Vec<Origin>,
}

impl Region {
    /// Width and height.
    pub fn size(&self) -> [usize; 2] {
        [self.width as usize, self.height as usize]
    }

    /// The bytes of code, and of the table of reroutes: a word for each route's positions, and three for a filter.
    pub fn code_bytes(&self) -> u64 {
        let words = |route: &Route| route.positions.len().div_ceil(4) + if route.filter.is_some() { 3 } else { 0 };
        4 * (self.code.len() + self.reroutes.iter().map(words).sum::<usize>()) as u64
    }

    /// All the SRAM that each PE needs.
    pub fn sram_bytes(&self) -> u64 {
        u64::from(self.data_bytes).next_multiple_of(4) + self.code_bytes()
    }

    /// The colours that some router starts with a route for, in order.
    pub fn colors(&self) -> Vec<Color> {
        self.routes.iter().map(|span| span.color).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// Where the instruction at this index came from.
    pub fn origin(&self, instruction: u32) -> Option<&Origin> {
        self.origins[..self.origins.partition_point(|origin| origin.first <= instruction)].last()
    }
}

/// Where the tiles of a tensor lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Storage {
    pub layout: Layout,
    pub address: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Constant {
    pub array: Array,
    pub storage: Storage,
}

/// A stretch of every PE's data, and when it is in use.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Buffer {
    pub name: String,
    pub address: u32,
    pub bytes: u32,
    /// Runs of instructions, each from one up to another, in order. A routine counts as the outermost `Call` to it.
    pub live: Vec<[u32; 2]>,
}

/// An argument or result, and where the host loads or reads it. Only weights and results are replicated, and the host
/// compares a result's copies.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Resident {
    pub port: Port,
    pub region: u32,
    /// One tensor of the port's resident shape; none if it is empty or streamed; two for 8-byte elements, which hold the first
    /// and the second four bytes of each.
    pub planes: Vec<Storage>,
}

/// The source of the instructions from index `first` up to the next origin.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    pub first: u32,
    /// The kind of step, such as `kernel`, `multicast` or `exchange`.
    pub step: String,
    /// The operation in the user's program.
    pub op: String,
    pub file: String,
    pub line: u32,
    /// If it lists addresses, then whatever these instructions access through a register or a descriptor lies in a buffer
    /// that holds one of them.
    pub within: Vec<u32>,
    /// `FILE:LINE` in the program that the model was exported from, or empty.
    pub source: String,
    pub note: Option<Note>,
}

/// What the compiler expects. No simulated figure is derived from it but the share of peak, which uses the counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Prediction {
    pub cycles: u64,
    /// The program's floating-point operations, a multiply-add as two.
    pub flops: u64,
    /// How often the general exchange is used, and its part of `cycles`.
    pub exchanges: u64,
    pub exchange_cycles: u64,
}
