//! The operations on tensors: those of `prim`, then those that `dist` adds.

use std::collections::BTreeSet;
use std::sync::Arc;

use waferc_fabric::isa::Queue;

use crate::spatial::Spatial;
use crate::{Affine, Array, Axis, Block, Body, Layout, Move, Node, Ring, ScalarOp, Shards, Spread};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum OpKind {
    Constant(Array),
    Kernel(Kernel),
    /// The operand's elements, in the same row-major order, under the result's shape.
    Reshape,
    Move(Move),
    /// Operands: the table, then the starts. The result's dimensions are the factors; each element is the table's
    /// at the address, which lies inside the table.
    Gather(Vec<Address>),
    /// Operands: N tables, N updates, then the starts. The updates' dimensions are the factors. A window is all the
    /// positions that agree on the factors that starts read. Window by window, in the row-major order of those
    /// factors, the tables' elements at each address become `combine(elements, updates)`; a single add, multiply,
    /// min, max, and, or, or xor may take them in any order. A window that reaches outside is skipped whole.
    Scatter {
        addresses: Vec<Address>,
        combine: Body,
    },
    /// Both blocks take the loop's state, which the operands start. `condition` yields a rank-0 `Bool`.
    While {
        condition: Block,
        body: Block,
    },
    /// The operand, a rank-0 `I32`, picks a block; out of range it picks the last. The blocks take no parameters.
    Case(Vec<Block>),
    Collective(Collective),
    /// Says how a tensor lies on devices. Only a program that is imported for a cluster has these.
    Shard(Sharding, Shards),
    /// A hand-written kernel, from its inputs to its outputs, each in the layout that it declares.
    Spatial(Arc<Spatial>),
    /// A routine of the back end for GPUs, by its number there. No module holds one.
    Call(usize),

    /// Copies from the owner along an axis to every PE. If the axis has several digits, this and the next collectives run
    /// within each segment, on the lowest.
    Multicast(Axis),
    /// Brings the blocks that an axis splits to one owner.
    Collect(Axis),
    /// Makes any change to the digits of one axis. The PEs between relay each block to those that want it.
    Reblock(Axis),
    /// Brings the blocks that an axis splits to every PE.
    AllGather(Axis),
    /// Trades the split of one dimension along an axis for that of another.
    AllToAll(Axis),
    /// Swaps what x and y do: each tile goes to the PE across the diagonal.
    Transpose,
    /// A move that slides blocks along the axes, from neighbour to neighbour, and sends only edges further. It alone makes windows.
    Shift {
        moved: Move,
        /// It may end while its margins are on their way, if the next kernel can compute without them meanwhile.
        early: bool,
    },
    /// Turns the dimension that an axis splits, by a block at most: each PE sends to one other.
    Rotate(Axis, Ring),
    /// The operand's `rows` along one dimension, for which their own dimensions stand in the result. As they are known, each
    /// PE is sent only those that it needs.
    Take {
        dim: usize,
        rows: Arc<Array>,
    },
    /// A kernel that takes one factor a panel at a time. An operand that is split along that factor, on an axis where
    /// it is needed whole, is multicast panel by panel, so it never exists whole.
    Summa(Kernel, Panels),
    /// Keeps, of what a PE holds, the part that the result's layout gives it. Nothing travels.
    Narrow,
    /// Combines partial results along an axis, into one owner or into a split. `combine` is as in [`Reduction`].
    ///
    /// `tree` gives each PE's parent, and the owner is its own. On each side of the owner it is in pre-order: a
    /// subtree is a run of PEs. It may span more PEs than have terms. `route` chooses it; a split needs none.
    Reduce {
        axis: Axis,
        combine: Body,
        tree: Vec<usize>,
    },
    /// A move or, with `None`, a reshape, between any two layouts that hold each element once.
    Exchange(Option<Move>),
    /// A copy in storage of its own.
    Copy,
    /// Hands its one operand to another region, and has no result.
    Send(Transfer),
    /// Takes its one result from another region.
    Receive(Transfer),
    /// Starts to take a streamed weight from the host. Only the `Await` that follows it may read its result.
    Fetch(Fetch),
    /// Its operand, once all of that has come. No other fetch starts before.
    Await,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fetch {
    /// Its place among the graph's arguments.
    pub argument: usize,
    /// Just this row of it. In a loop the trip is added, up to the last row.
    pub row: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Sharding {
    /// The result is the operand, which its devices should hold in these shards.
    Advise,
    /// From a whole tensor to each device's shard, along a new dimension 0.
    Divide,
    /// The reverse. Along an axis that divides nothing, the shards are taken to be equal.
    Join,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Panels {
    pub factor: usize,
    /// The last may be shorter.
    pub size: usize,
    /// Each panel travels, into a second buffer, while the one before it is used.
    pub ahead: bool,
}

/// How a tensor crosses between two regions. Both ends state the same, but for the queue.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Transfer {
    /// Names the pair of regions. A link's tensors arrive in the order in which they are sent.
    pub link: usize,
    /// The tensor's on both sides. Each axis is split, or has its owner at 0.
    pub layout: Layout,
    /// So many rows share a wire, whose gate is the first of them.
    pub pitch: usize,
    /// The queue that this end's gates keep for the link.
    pub queue: Queue,
}

impl Transfer {
    /// From the first PE of one region to the first of the other.
    pub fn new(link: usize) -> Self {
        let layout = Layout::new(Spread::Owner(0), Spread::Owner(0));
        Self { link, layout, pitch: 1, queue: Queue(0) }
    }
}

/// For each point of the space that the factors span, reads an element of each operand and applies the body.
///
/// The leading factors are the results' dimensions. Any others are reduced.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Kernel {
    pub factors: Vec<usize>,
    /// For each operand, the index along each of its dimensions, which is always in range.
    pub reads: Vec<Vec<Affine>>,
    /// From an element of each operand to an element of each result, or to the terms of the reduction.
    pub body: Body,
    pub reduction: Option<Reduction>,
}

impl Kernel {
    /// How many factors are the results' dimensions.
    pub fn rank(&self) -> usize {
        self.factors.len() - self.reduction.as_ref().map_or(0, |reduction| reduction.factors)
    }

    /// Whether it reads several operands, ends in a multiplication, and sums those.
    pub fn is_sum_of_products(&self) -> bool {
        self.reads.len() > 1
            && self.reduction.as_ref().is_some_and(|reduction| reduction.combine.as_binary() == Some(ScalarOp::Add))
            && matches!(self.body.node(self.body.results[0]), Node::Apply(ScalarOp::Mul, _))
    }

    /// For each node of the body, the factors along which it varies.
    pub fn dependences(&self) -> Vec<BTreeSet<usize>> {
        let mut all: Vec<BTreeSet<usize>> = Vec::new();
        for (node, _) in &self.body.nodes {
            let own = match node {
                Node::Param(at) => self.reads[*at].iter().flat_map(|index| &index.terms).map(|term| term.0).collect(),
                Node::Index(factor) => vec![*factor],
                Node::Const(_) => Vec::new(),
                Node::Apply(_, args) => args.iter().flat_map(|arg| &all[arg.0 as usize]).copied().collect(),
            };
            all.push(own.into_iter().filter(|&factor| self.factors[factor] > 1).collect());
        }
        all
    }
}

/// Terms are combined in any grouping, with the identity any number of times. A single add, multiply, min, max,
/// and, or, or xor may also take them in any order; any other combination takes them in row-major order.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Reduction {
    /// How many of the kernel's last factors are reduced; at least one.
    pub factors: usize,
    /// The bits of each result's identity.
    pub identities: Vec<u64>,
    /// From N earlier and N later values to N.
    pub combine: Body,
}

/// The index along one dimension of a table: a start that is data, plus a factor's position. Either may be absent.
///
/// No two addresses name the same `factor`. If an address has both, no start is read by its `factor`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub start: Option<Start>,
    pub factor: Option<usize>,
}

/// An `I32` operand, whose dimensions are these distinct factors. Each start is the next operand, in order.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Start {
    pub factors: Vec<usize>,
}

/// Communication among devices. Dimension 0 of operands and results is the device; `dim`s count it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Collective {
    pub kind: CollectiveKind,
    /// Devices, in groups of equal size, each device once. For `Permute`, pairs of source and target instead; for
    /// `Broadcast`, devices may be left out.
    pub groups: Vec<Vec<usize>>,
}

/// As in StableHLO, and on one operand unless it says otherwise. Devices that receive nothing get zeros.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum CollectiveKind {
    /// The reduction has one result, and `factors` is 1.
    AllReduce(Reduction),
    AllGather {
        dim: usize,
    },
    ReduceScatter {
        dim: usize,
        reduction: Reduction,
    },
    AllToAll {
        split_dim: usize,
        concat_dim: usize,
    },
    /// Slices of rows, whose places and sizes are data. Its operands are the rows, the result's rows where none arrive,
    /// and an `I32` of four rows: the first row and the count of each slice that a device sends, and of each that it
    /// receives. Each member of its group in turn has as many of them. Only a program for a cluster has this.
    Ragged,
    Permute,
    /// From the first device of each group.
    Broadcast,
}
