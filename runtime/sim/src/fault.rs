//! Why a run did not finish. A fault is the same on any thread count, down to its words.

use std::fmt::{self, Display, Formatter};

use waferc_fabric::artifact::ArtifactError;
pub use waferc_fabric::site::Site;
use waferc_fabric::site::pe_name;

/// One link in a chain of cores that wait for each other.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Wait {
    pub site: Site,
    pub color: u8,
    /// What it waits for, and from whom.
    pub cause: String,
}

impl Display for Wait {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{} {}", self.site, self.cause)
    }
}

/// A wavelet that will never move again.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stranded {
    pub pe: [u32; 2],
    pub color: u8,
    /// Where in the PE it lies, and why it stays.
    pub cause: String,
    /// The last instruction that sent to its route, where the routes still lead back to one.
    pub sender: Option<Site>,
}

impl Display for Stranded {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "a wavelet of colour {} at PE ({}, {}) {}", self.color, self.pe[0], self.pe[1], self.cause)?;
        self.sender.iter().try_for_each(|sender| write!(f, "\n  sent by {sender}"))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    #[error(transparent)]
    Artifact(#[from] ArtifactError),
    /// The arguments are not those that the artifact declares.
    #[error("{0}")]
    Arguments(String),
    /// The routes or queues that a router starts with break a rule.
    #[error("PE ({}, {}) is not configured legally: {problem}", pe[0], pe[1])]
    Configuration { pe: [u32; 2], problem: String },
    /// Each of `waits` waits for the next. If `circular`, the last waits for the first.
    #[error("deadlock at cycle {cycle}, with {blocked} of the cores blocked:{}", chain(waits, *circular))]
    Deadlock { cycle: u64, blocked: usize, waits: Vec<Wait>, circular: bool },
    #[error("no route: {0}")]
    NoRoute(Box<Stranded>),
    #[error("every core has halted, with {words} of the words sent left over: {first}")]
    Leftover { words: u64, first: Box<Stranded> },
    #[error("the routes form a loop, which words would go round for ever: {0}")]
    Circling(Box<Stranded>),
    /// An access outside SRAM, a hazard between instructions in flight, or another broken rule of a core.
    #[error("in cycle {cycle}, {site} {problem}")]
    Illegal { cycle: u64, site: Box<Site>, problem: String },
    /// The same, in a run that keeps no time.
    #[error("{site} {problem}")]
    Broken { site: Box<Site>, problem: String },
    /// A deadlock, where the chain of waits is not at hand. The count is that of the site's region, or of all.
    #[error("deadlock, with {blocked} of the cores blocked; the first is {site}")]
    Stuck { blocked: usize, site: Box<Site> },
    /// The same for a wavelet that has no way, or is left over.
    #[error("a wavelet of colour {color} at {} is never read", pe_name(*region, *pe))]
    Undelivered { region: u32, pe: [u32; 2], color: u8 },
    /// A run without data has met an instruction whose time depends on it.
    #[error("data steers the timing: at {site}, it decides {what}")]
    Steered { site: Box<Site>, what: &'static str },
    /// What another process of the run has met.
    #[error("{0}")]
    Remote(String),
    /// The options ask for what cannot be had together.
    #[error("{0}")]
    Unsupported(&'static str),
    /// Two PEs, and the place in the flat array, at which a replicated result is not the same.
    #[error("the result `{name}` is replicated, but element {element} of it differs between {} and {}", pe_name(*region, pes[0]), pe_name(*region, pes[1]))]
    Copies { name: String, element: usize, region: u32, pes: [[u32; 2]; 2] },
    #[error("the run had not ended after {limit} cycles")]
    TooLong { limit: u64 },
    #[error("the run needs about {} MiB of the host's memory, and {} MiB are available", needed >> 20, available >> 20)]
    HostMemory { needed: u64, available: u64 },
    #[error("the run was cancelled")]
    Cancelled,
}

/// A line for each wait; a long chain shows its two ends.
fn chain(waits: &[Wait], circular: bool) -> String {
    const END: usize = 6;
    let mut lines: Vec<_> = waits.iter().map(|wait| format!("\n  {wait}")).collect();
    if lines.len() > 2 * END + 1 {
        lines.splice(END..waits.len() - END, [format!("\n  ... and so on, through {} more", waits.len() - 2 * END)]);
    }
    lines.concat() + if circular { "\n  which closes the cycle" } else { "" }
}
