//! Plans memory once: which tensors share a buffer, where each buffer lies, and how a block hands its results on.

mod buffers;

use std::ops::Range;

pub use buffers::{Buffer, Buffers, Times};
use waferc_ir::Op;

/// What a machine's steps ask of memory.
pub trait Storage {
    /// Whether an op's result is its first operand's memory, or the part of it that the others pick.
    fn is_alias(&self, op: &Op) -> bool;

    fn scratch(&self, _: &Op) -> usize {
        0
    }

    /// How many bytes into its result an op puts its operand, if that could just as well lie there.
    fn inset(&self, _: &Op) -> Option<usize> {
        None
    }

    /// If a move can write its result over its first operand, how many of its operands may be that tensor.
    fn overwrites(&self, _: &Op) -> Option<usize> {
        None
    }

    /// For how many later steps an op may still be reading its operands.
    fn lingers(&self, _: &Op) -> usize {
        0
    }
}

/// Puts each buffer, the largest first, in the lowest gap among those that are alive with it.
pub fn pack(buffers: &[Buffer]) -> Vec<usize> {
    pack_around(buffers, &[])
}

/// The same, with some bytes kept free throughout.
pub fn pack_around(buffers: &[Buffer], reserved: &[Range<usize>]) -> Vec<usize> {
    let (count, fixed) = (buffers.len(), reserved.iter().map(|bytes| Buffer::lasting(bytes.len())));
    let mut order = Vec::from_iter(0..buffers.len());
    order.sort_by_key(|&at| std::cmp::Reverse(buffers[at].bytes));
    let buffers = Vec::from_iter(buffers.iter().copied().chain(fixed));
    let mut addresses = Vec::from_iter(std::iter::repeat_n(0, count).chain(reserved.iter().map(|bytes| bytes.start)));
    // In order of address.
    let mut placed = Vec::from_iter(count..buffers.len());
    placed.sort_by_key(|&at| addresses[at]);
    for at in order {
        let buffer = &buffers[at];
        for &other in
            placed.iter().filter(|&&other| buffers[other].born <= buffer.dies && buffer.born <= buffers[other].dies)
        {
            if addresses[at] + buffer.bytes <= addresses[other] {
                break;
            }
            addresses[at] = addresses[at].max(addresses[other] + buffers[other].bytes);
        }
        placed.insert(placed.partition_point(|&other| addresses[other] <= addresses[at]), at);
    }
    addresses.truncate(count);
    addresses
}

/// A step of an assignment: the target, and then the source.
pub enum Handover<T> {
    Copy(T, T),
    Swap(T, T),
}

/// Steps that give each target its source as if all at once: a target may be another's source.
pub fn hand_over<T: Copy, A: PartialEq>(mut moves: Vec<(T, T)>, address: impl Fn(T) -> A) -> Vec<Handover<T>> {
    let mut steps = Vec::new();
    loop {
        moves.retain(|&(to, from)| address(to) != address(from));
        let is_unread = |to: T| moves.iter().all(|&(_, from)| address(from) != address(to));
        if let Some(at) = moves.iter().position(|&(to, _)| is_unread(to)) {
            let (to, from) = moves.remove(at);
            steps.push(Handover::Copy(to, from));
            continue;
        }
        // Only cycles are left, of buffers of one size.
        let Some((to, from)) = moves.pop() else { return steps };
        steps.push(Handover::Swap(to, from));
        moves.iter_mut().filter(|(_, source)| address(*source) == address(to)).for_each(|(_, source)| *source = from);
    }
}
