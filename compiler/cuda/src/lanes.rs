//! How threads share the terms of a reduction, the updates of a scatter, and the steps of a loop.

use waferc_ir::dist::Lookup;
use waferc_ir::{Graph, Kernel, Op, OpKind, Value};

use crate::product::{Product, strides};

/// The threads of a block. This is the usual choice: it allows full occupancy, and leaves each thread enough registers.
pub const THREADS: usize = 256;
const WARP: usize = 32;
/// This many threads keep an H100's memory busy: about half of the 132 x 2,048 that it holds. It is an estimate, and
/// has not been timed on a GPU.
pub const ENOUGH_THREADS: usize = 1 << 17;
/// A lane takes terms that do not commute in one stretch. Up to this many of them fill one 32-byte sector.
pub const ORDERED_STEPS: usize = 8;
/// A loop runs in one thread block if no step has more points than this. That saves a launch for each step, but leaves
/// the rest of the GPU idle. It is an estimate, and has not been timed on a GPU.
const MOST_POINTS_FOR_A_BLOCK: usize = 1 << 14;

/// Some lanes share each result. They are neighbours where the terms are, and else lie in different warps, so that a
/// warp always reads a stretch of memory.
pub struct Lanes {
    pub results: usize,
    pub terms: usize,
    /// Whether neighbouring threads take neighbouring results.
    pub in_columns: bool,
    /// Whether the terms must be combined in order.
    pub is_ordered: bool,
    pub count: usize,
}

impl Lanes {
    /// There is no answer for a kernel that reduces nothing.
    pub fn of(graph: &Graph, kernel: &Kernel, operands: &[Value]) -> Option<Self> {
        let is_ordered = kernel.reduction.as_ref()?.combine.as_monoid().is_none();
        let (factors, rank) = (&kernel.factors, kernel.rank());
        let [results, terms] = [&factors[..rank], &factors[rank..]].map(|sizes| sizes.iter().product::<usize>());
        let largest = (0..operands.len()).max_by_key(|&at| graph[operands[at]].elements());
        let strides = largest.map(|at| strides(&kernel.reads[at], &graph[operands[at]].shape, factors.len()).0);
        let in_columns = results >= WARP / 2
            && strides.is_some_and(|strides| {
                let walks = |mut range: std::ops::Range<usize>| {
                    range.rfind(|&factor| factors[factor] > 1).is_some_and(|factor| strides[factor].abs() == 1)
                };
                walks(0..rank) || !walks(rank..factors.len())
            });
        let count = match in_columns {
            true if terms >= WARP && results < ENOUGH_THREADS => THREADS / WARP,
            false if terms >= 8 => {
                let wanted = (ENOUGH_THREADS / results).max(if is_ordered { terms / ORDERED_STEPS } else { 0 });
                wanted.next_power_of_two().clamp(WARP, THREADS).min(terms.next_power_of_two())
            }
            _ => 1,
        };
        Some(Self { results, terms, in_columns, is_ordered, count })
    }

    pub fn threads(&self) -> usize {
        self.results * self.count
    }

    /// The terms that each thread takes.
    pub fn steps(&self) -> usize {
        self.terms.div_ceil(self.count)
    }

    /// Whether neighbouring lanes read so far apart that a warp's loads are not coalesced.
    pub fn is_scattered(&self) -> bool {
        self.is_ordered && !self.in_columns && self.steps() > 2 * ORDERED_STEPS
    }
}

pub fn may_meet(lookup: Lookup<'_>) -> bool {
    let is_addressed = |factor| lookup.addresses.iter().any(|address| address.factor == Some(factor));
    (0..lookup.factors.len()).any(|factor| lookup.factors[factor] > 1 && !is_addressed(factor))
}

pub fn takes_turns(lookup: Lookup<'_>) -> bool {
    lookup.combine.is_some() && may_meet(lookup) && lookup.is_ordered()
}

/// Whether updates that differ along a factor can never meet.
pub fn keeps_apart(lookup: Lookup<'_>, factor: usize) -> bool {
    lookup.addresses.iter().any(|address| address.factor == Some(factor) && address.start.is_none())
}

pub fn lookup_threads(lookup: Lookup<'_>) -> usize {
    let is_parallel = |&factor: &usize| !takes_turns(lookup) || keeps_apart(lookup, factor);
    (0..lookup.factors.len()).filter(is_parallel).map(|factor| lookup.factors[factor]).product()
}

pub fn fits_a_block(graph: &Graph, op: &Op) -> bool {
    let is_small = |&value: &Value| graph[value].elements() <= MOST_POINTS_FOR_A_BLOCK;
    match &op.kind {
        OpKind::Collective(_) | OpKind::Call(_) => false,
        OpKind::Constant(_) | OpKind::Reshape => true,
        OpKind::Kernel(kernel) => {
            Product::of(op).is_none() && kernel.factors.iter().product::<usize>() <= MOST_POINTS_FOR_A_BLOCK
        }
        OpKind::Scatter { .. } => op.operands.iter().all(is_small),
        _ => {
            op.results.iter().all(is_small)
                && op.blocks().iter().flat_map(|block| &block.ops).all(|op| fits_a_block(graph, op))
        }
    }
}
