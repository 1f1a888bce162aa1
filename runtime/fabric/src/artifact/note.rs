//! What the compiler says of a step, for reports and budgets. Neither the runtime nor the checker reads it.

use serde::{Deserialize, Serialize};

/// Every figure is predicted, and is the sum over all the times that the step runs. Pairs are along x and along y.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Note {
    pub algorithm: String,
    /// Its first result's type and layout.
    pub layout: String,
    /// The columns and the rows that take part, each from one up to another.
    pub cells: [[u32; 2]; 2],
    /// From its first PE's start to its last one's end, and the part of that by which it puts off the region's end.
    pub cycles: u64,
    pub critical: u64,
    pub flops: u64,
    /// The cycles of those flops, if all the region's PEs shared them at the full rate of each.
    pub arithmetic: u64,
    /// The scalar operations for one element or term.
    pub operations: u64,
    /// For a sum of products, the multiply-adds that a PE can do in a cycle; otherwise 0.
    pub rate: u64,
    /// The words that each of its PEs sends or takes.
    pub ramp: u64,
    pub hops: [u64; 2],
    /// The words that cross the middle of the region, either way.
    pub crossing: [u64; 2],
    /// The hops of the word that goes furthest.
    pub reach: [u64; 2],
    /// The cycle before which its result cannot exist, for the way that the words which it depends on must travel.
    pub earliest: u64,
    /// It is set if the figures of the step, and of those inside it, rest on a guess about the data. A file lists these
    /// after the artifact.
    #[serde(skip)]
    pub guess: Option<Guess>,
}

impl Note {
    /// In an `algorithm`, what follows these words says why the op's layers have not been made a loop.
    pub const UNROLLED: &str = "its layers stay unrolled, as ";
}

/// How far off the predicted cycles may be, where the data decides a loop's trips or a branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Guess {
    /// The program takes at most so many more predicted cycles for this step, whatever the data.
    Bounded {
        margin: u64,
    },
    Unbounded,
}

impl Guess {
    /// Files that waferc 0.1.0 wrote record a guess only in the words of a note's `algorithm`, and give it no bound.
    pub fn in_early_note(algorithm: &str) -> Option<Self> {
        ["loop, predicted for", "branch of"].iter().any(|start| algorithm.starts_with(start)).then_some(Self::Unbounded)
    }
}
