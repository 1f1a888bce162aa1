//! Orders a block so that arithmetic runs while collectives do, and says where each must be waited for.
//!
//! A collective starts as soon as it can, and its readers go last. None is in flight across a loop, a branch or the end
//! of a block.

use std::collections::{HashMap, HashSet};

use waferc_ir::{Block, CollectiveKind, Op, OpKind};

/// An op moves ahead by at most this many places. A longer window finds more overlap, but keeps more tensors alive and
/// takes longer to search. It was set by judgement, and not tuned.
const LOOKAHEAD: usize = 64;

fn communicates(op: &Op) -> bool {
    matches!(op.kind, OpKind::Collective(_))
}

pub fn order(block: &mut Block) {
    block.ops.iter_mut().flat_map(Op::blocks_mut).for_each(order);
    let mut left = std::collections::VecDeque::from(std::mem::take(&mut block.ops));
    let mut unmade: HashSet<_> = left.iter().flat_map(|op| op.results.iter().copied()).collect();
    let mut in_flight = HashSet::new();
    while !left.is_empty() {
        let is_free = |op: &Op| {
            op.blocks().is_empty() && op.operands.iter().all(|it| !unmade.contains(it) && !in_flight.contains(it))
        };
        let near = || left.iter().take(LOOKAHEAD);
        let early = near().position(|op| communicates(op) && is_free(op));
        let filler = || near().position(is_free).filter(|_| !in_flight.is_empty());
        let op = left.remove(early.or_else(filler).unwrap_or(0)).expect("it is there");
        in_flight.retain(|value| op.blocks().is_empty() && !op.operands.contains(value));
        in_flight.extend(op.results.iter().copied().filter(|_| communicates(&op)));
        op.results.iter().for_each(|result| _ = unmade.remove(result));
        block.ops.push(op);
    }
}

/// Whether the host waits for this op's sizes before it can issue it, so that no CUDA graph can hold it.
pub fn is_ragged(op: &Op) -> bool {
    matches!(&op.kind, OpKind::Collective(collective) if collective.kind == CollectiveKind::Ragged)
}

/// For each collective of a block and of those inside it, how many ops later it is waited for.
///
/// A ragged all-to-all and the wait for it both lie between CUDA graphs. Any other collective is captured, and must be
/// waited for within its own graph. So a ragged all-to-all is never in flight together with another collective.
pub fn wait_distances(block: &Block) -> HashMap<*const Op, usize> {
    let mut wait_distances: HashMap<_, _> = block.ops.iter().flat_map(Op::blocks).flat_map(wait_distances).collect();
    for (at, op) in block.ops.iter().enumerate().filter(|(_, op)| communicates(op)) {
        let may_overlap = |later: &&Op| {
            let crosses_capture = communicates(later) && (is_ragged(op) || is_ragged(later));
            later.blocks().is_empty() && !later.operands.contains(&op.results[0]) && !crosses_capture
        };
        wait_distances.insert(std::ptr::from_ref(op), 1 + block.ops[at + 1..].iter().take_while(may_overlap).count());
    }
    wait_distances
}
