//! What a check says. It is the same for the same artifact, down to its words.

use std::fmt::{self, Display, Formatter};

use serde::Serialize;
pub use waferc_fabric::site::Site;
pub(crate) use waferc_fabric::site::pe_name;

/// What is known of an artifact in which no fault was found.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Report {
    pub pes: u64,
    /// The sets of routers that a colour joins, as the routes start.
    pub nets: u64,
    /// The units of work that the check took.
    pub work: u64,
    /// What holds for all arguments and any timing.
    pub proved: Vec<Property>,
    /// What held as far as it was followed, and otherwise rests on `assumptions`.
    pub conditional: Vec<Property>,
    pub assumptions: Vec<Assumption>,
    /// Faults that may be real, but that no arguments were found to cause.
    pub doubts: Vec<Finding>,
}

/// What a legal artifact keeps to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Property {
    Form,
    Wafer,
    Routes,
    Buffers,
    Instructions,
    Delivery,
    Progress,
}

impl Display for Property {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Form => "it is whole, well formed and within the target's limits",
            Self::Wafer => "it uses nothing that is dead",
            Self::Routes => "no two routes or queues claim one colour",
            Self::Buffers => "arguments, constants and buffers that are live together lie apart",
            Self::Instructions => "instructions keep to live buffers, and off weights and transfers in flight",
            Self::Delivery => "all that is sent is received",
            Self::Progress => "every core halts, with one word of buffer in each queue and none in the routers",
        })
    }
}

/// Why a part of the program could not be proved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reason {
    /// An address, or a branch around accesses to memory, depends on data.
    DataAccess,
    /// A branch around the use of the fabric, a transfer's length or a colour depends on data.
    DataProtocol,
    /// A route or an input queue changes while the program runs.
    Timing,
    /// Words are received into a weight, as a multicast in place does.
    Refill,
    WorkLimit,
    /// A step that received words steer, as the general exchange is, is too large to follow. The other steps are followed.
    LargeStep,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Assumption {
    pub reason: Reason,
    /// The first instruction that calls for it, and how many do.
    pub site: Option<Site>,
    pub instructions: usize,
}

impl Display for Assumption {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(match self.reason {
            Reason::DataAccess => {
                "accesses that data steers stay in bounds, end, and change no word that steers the fabric"
            }
            Reason::DataProtocol => {
                "where data decides a branch or a length, all data fares as the guesses did, and loops end"
            }
            Reason::Timing => "no word overtakes a reroute or a rebinding, as none did in the orders tried",
            Reason::Refill => "the words that a weight receives are those that it holds",
            Reason::WorkLimit => "all is well beyond the limit on work",
            Reason::LargeStep => {
                "a step that is too large to follow ends, keeps to its buffers and leaves no word behind"
            }
        })?;
        let Some(site) = &self.site else { return Ok(()) };
        write!(f, ": {site}")?;
        if self.instructions > 1 { write!(f, ", and {} more", self.instructions - 1) } else { Ok(()) }
    }
}

/// A fault of an artifact.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// What it breaks.
    pub property: Property,
    pub cause: String,
    pub remedy: String,
    /// The instructions that `cause` names, in its order.
    pub sites: Vec<Site>,
}

impl Finding {
    pub(crate) fn new(property: Property, cause: impl Display, remedy: &str) -> Self {
        Self { property, cause: cause.to_string(), remedy: remedy.into(), sites: Vec::new() }
    }

    pub(crate) fn at(self, sites: impl IntoIterator<Item = Site>) -> Self {
        Self { sites: sites.into_iter().collect(), ..self }
    }
}

impl Display for Finding {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}\n  help: {}", self.cause, self.remedy)
    }
}

impl std::error::Error for Finding {}
