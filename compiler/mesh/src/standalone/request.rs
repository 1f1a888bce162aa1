//! What collective to build, and why it may be refused.

use strum::{Display, EnumIter, EnumString, VariantNames};
use waferc_fabric::target::Target;
use waferc_ir::ScalarOp;

/// A collective, and what its `words` count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, EnumIter, VariantNames)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Kind {
    /// Every PE gets the root's vector.
    Broadcast,
    /// The root gets the PEs' vectors, combined.
    Reduce,
    /// Every PE gets the PEs' vectors, combined.
    AllReduce,
    /// Every PE gets each PE's block.
    AllGather,
    /// Every PE has a block for each, and gets those for itself, combined.
    ReduceScatter,
    /// Every PE has a block for each, and gets those for itself.
    AllToAll,
    /// Every vector goes one step round its row's ring, and then one round its column's. A ring runs out over the
    /// even positions and back over the odd.
    Shift,
}

/// The tree of a `Reduce` or an `AllReduce`, along the rows and then along the root's column.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, EnumIter, VariantNames)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Algorithm {
    /// Generated for the payload and the links.
    #[default]
    Auto,
    Star,
    Chain,
    /// The binary tree.
    Tree,
    /// A chain in each group, then a chain of the groups' heads.
    TwoPhase,
}

/// How a reduction combines two words.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, EnumIter, VariantNames)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Operator {
    #[default]
    Sum,
    Min,
    Max,
}

impl Operator {
    pub(super) fn operation(self) -> ScalarOp {
        match self {
            Self::Sum => ScalarOp::Add,
            Self::Min => ScalarOp::Min,
            Self::Max => ScalarOp::Max,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Request {
    pub kind: Kind,
    /// The width and height of the region, and of each of the segments that tile it.
    pub size: [usize; 2],
    pub segment: [usize; 2],
    /// The length of the vector, or of a block.
    pub words: usize,
    /// Its position in each segment.
    pub root: [usize; 2],
    pub algorithm: Algorithm,
    /// For `TwoPhase`; by default about the square root of the line.
    pub group: Option<usize>,
    pub operator: Operator,
}

/// Why there is no program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// The request contradicts itself.
    Senseless {
        cause: String,
        remedy: &'static str,
    },
    /// The target has too few colours, queues or the like.
    Lack {
        cause: String,
    },
    Memory {
        needed: u128,
    },
}

impl Request {
    pub(super) fn check(&self, target: &Target) -> Result<(), Refusal> {
        let Self { kind, size, segment: [width, height], root: [x, y], algorithm, .. } = *self;
        let senseless = |cause: String, remedy| Err(Refusal::Senseless { cause, remedy });
        let combines = matches!(kind, Kind::Reduce | Kind::AllReduce | Kind::ReduceScatter);
        if width == 0 || height == 0 || size[0] % width != 0 || size[1] % height != 0 {
            let cause = format!("segments of {width}x{height} do not tile a region of {}x{}", size[0], size[1]);
            return senseless(cause, "give a segment whose sides divide the region's");
        } else if self.words == 0 || self.group == Some(0) {
            return senseless("a vector or a group cannot be empty".into(), "give a number from 1 up");
        } else if x >= width || y >= height {
            return senseless(format!("the root {x},{y} lies outside {width}x{height} PEs"), "count x and y from 0");
        } else if [x, y] != [0, 0] && !matches!(kind, Kind::Broadcast | Kind::Reduce) {
            return senseless(format!("{kind} has no root"), "give a root only to broadcast and reduce");
        } else if algorithm != Algorithm::Auto && !matches!(kind, Kind::Reduce | Kind::AllReduce) {
            let cause = format!("{kind} has no algorithm `{algorithm}`");
            return senseless(cause, "give a fixed pattern only to reduce and all-reduce");
        } else if self.group.is_some() && algorithm != Algorithm::TwoPhase {
            return senseless(format!("algorithm `{algorithm}` has no groups"), "give a group only to two-phase");
        } else if self.operator != Operator::Sum && !combines {
            return senseless(format!("{kind} combines nothing"), "give an operator only to a reduction");
        }
        let blocks =
            if matches!(kind, Kind::AllGather | Kind::ReduceScatter | Kind::AllToAll) { width * height } else { 1 };
        let needed = 4 * blocks as u128 * self.words as u128;
        if needed > target.sram_bytes.into() { Err(Refusal::Memory { needed }) } else { Ok(()) }
    }
}
