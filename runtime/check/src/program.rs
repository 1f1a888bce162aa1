//! A region's code, and what its control flow alone tells.
//!
//! Code is *quiet* if it cannot touch the fabric. What quiet code does concerns no other PE.

use std::cell::OnceCell;
use std::ops::Range;

use petgraph::algo::dominators::{Dominators, simple_fast};
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::{FxHashMap, FxHashSet};
use waferc_fabric::artifact::{Artifact, Region};
use waferc_fabric::encoding::decode;
pub(crate) use waferc_fabric::isa::Slots;
use waferc_fabric::isa::{Inst, Stream};
use waferc_fabric::target::Target;

use crate::buffers::{Buffer, buffers, check_apart};
use crate::ledger::Ledger;
use crate::lifetimes::Lifetimes;
use crate::report::{Finding, Site};

pub(crate) struct Program<'a> {
    pub number: u32,
    pub target: &'a Target,
    pub region: &'a Region,
    pub code: Vec<Inst>,
    pub buffers: Vec<Buffer<'a>>,
    pub lifetimes: Lifetimes,
    /// By instruction: addresses in the only buffers that it may access, if it has such.
    pub within: Vec<&'a [u32]>,
    /// The places of the weights among `buffers`.
    pub weights: Vec<usize>,
    /// No weight reaches this address.
    weights_end: u32,
    /// A bit for each colour that one of its wires has.
    pub gate_colors: u32,
    /// For the head of a loop with nothing but arithmetic in it, its last instruction.
    pub loop_ends: Vec<Option<u32>>,
    post_dominators: OnceCell<Dominators<NodeIndex>>,
}

/// The code from a branch up to where its two ways meet again.
#[derive(Clone, Copy, Default)]
pub(crate) struct Fork {
    /// Set if the ways meet, and all between is quiet, given that no descriptor in `reads` streams a queue.
    pub join: Option<u32>,
    /// What it may read before it has set it.
    pub reads: Slots,
    pub writes: Slots,
    pub touches_memory: bool,
    /// If the branch ends a loop, whether it is taken to leave.
    pub leaves_if: Option<bool>,
    pub size: usize,
}

pub(crate) fn changes_routers(inst: Inst) -> bool {
    use Inst::{Advance, BindInput, BindOutput, Control, Reroute};
    matches!(inst, Advance { .. } | BindInput { .. } | BindOutput { .. } | Control { .. } | Reroute { .. })
}

/// A vector instruction counts as quiet: its descriptors decide.
pub(crate) fn is_quiet(inst: Inst) -> bool {
    match inst {
        Inst::Open { stream, .. } => matches!(stream, Stream::Memory(_)),
        Inst::Vector { thread, .. } => thread.is_none(),
        Inst::Wait { .. } | Inst::Reroute { .. } | Inst::Halt => false,
        _ => inst.queue().is_none(),
    }
}

impl<'a> Program<'a> {
    /// The artifact is valid. Fails if its buffers overlap.
    pub fn new(artifact: &'a Artifact, number: u32, ledger: &mut Ledger) -> Result<Self, Finding> {
        let region = &artifact.regions[number as usize];
        let code = decode(&region.code).expect("validation has decoded it");
        let (mut loop_ends, mut plain_from) = (vec![None; code.len()], 0);
        for (index, &inst) in (0..).zip(&code) {
            match inst {
                Inst::Branch { target, .. } | Inst::Jump { target } if (plain_from..=index).contains(&target) => {
                    loop_ends[target as usize] = Some(index);
                }
                Inst::Coordinate { .. } | Inst::Call { .. } | Inst::Return { .. } => plain_from = index + 1,
                _ if !is_quiet(inst) => plain_from = index + 1,
                _ => {}
            }
        }
        let buffers = buffers(artifact, number);
        let weights = (0..buffers.len()).filter(|&at| buffers[at].weight).collect();
        let weights_end = buffers.iter().filter(|it| it.weight).map(|it| it.bytes.end).max().unwrap_or(0);
        let gate_colors = artifact.gate_settings(number as usize).fold(0, |all, (span, _)| all | 1 << span.color.0);
        let meant = |(index, inst): (u32, &Inst)| match (inst, region.origin(index)) {
            (Inst::Load { base: None, .. } | Inst::Store { base: None, .. }, _) | (_, None) => &[][..],
            (_, Some(origin)) => &origin.within,
        };
        let within = (0..).zip(&code).map(meant).collect();
        check_apart(&buffers, number, ledger)?;
        let (target, lifetimes, post_dominators) =
            (&artifact.target, Lifetimes::new(region, code.len(), ledger)?, OnceCell::new());
        Ok(Self {
            number,
            target,
            region,
            code,
            buffers,
            lifetimes,
            within,
            weights,
            weights_end,
            gate_colors,
            loop_ends,
            post_dominators,
        })
    }

    pub fn site(&self, pe: [u32; 2], index: u32) -> Site {
        waferc_fabric::site::locate(self.number, self.region, pe, index, self.code.get(index as usize).copied())
    }

    /// Within a routine: a call comes back, and a return goes to the end of the code.
    pub fn successors(&self, index: u32) -> impl Iterator<Item = u32> {
        let ways = match self.code[index as usize] {
            Inst::Branch { target, .. } => [Some(index + 1), Some(target)],
            Inst::Jump { target } => [Some(target), None],
            Inst::Return { .. } | Inst::Halt => [Some(self.code.len() as u32), None],
            _ => [Some(index + 1), None],
        };
        ways.into_iter().flatten()
    }

    /// Whether a core of the other would do all as one of this does, given the same routes and words.
    pub fn is_twin(&self, other: &Self) -> bool {
        let (a, b) = (self.region, other.region);
        let lives = |buffer: &waferc_fabric::artifact::Buffer| (buffer.address, buffer.bytes, buffer.live.clone());
        (self.size(), a.data_bytes, &a.code, &a.reroutes, &self.within)
            == (other.size(), b.data_bytes, &b.code, &b.reroutes, &other.within)
            && a.origins.iter().map(|it| it.first).eq(b.origins.iter().map(|it| it.first))
            && a.buffers.iter().map(lives).eq(b.buffers.iter().map(lives))
            && self.buffers.iter().map(Buffer::contents).eq(other.buffers.iter().map(Buffer::contents))
    }

    pub fn size(&self) -> [u32; 2] {
        [self.region.width, self.region.height]
    }

    /// The weights that have any of these addresses, on some PE.
    #[inline]
    pub fn weights_near(&self, bytes: &Range<u32>) -> impl Iterator<Item = &usize> {
        let near = if bytes.start < self.weights_end { &self.weights[..] } else { &[] };
        near.iter().filter(|&&at| bytes.start < self.buffers[at].bytes.end && self.buffers[at].bytes.start < bytes.end)
    }

    /// The instructions that can follow from `first` on, before `stop`; perhaps with those of the routines that they call.
    pub fn between(&self, first: u32, stop: Option<u32>, enters_calls: bool) -> Vec<usize> {
        let (mut seen, mut pending, mut all) = (FxHashSet::default(), vec![first], Vec::new());
        while let Some(at) = pending.pop() {
            let Some(&inst) = self.code.get(at as usize).filter(|_| Some(at) != stop && seen.insert(at)) else {
                continue;
            };
            all.push(at as usize);
            let callee = if let Inst::Call { target, .. } = inst { Some(target) } else { None };
            pending.extend(self.successors(at).chain(callee.filter(|_| enters_calls)));
        }
        all
    }

    /// Those instructions themselves, with the routines.
    pub fn code_between(&self, first: u32, stop: u32) -> Vec<Inst> {
        self.between(first, Some(stop), true).into_iter().map(|at| self.code[at]).collect()
    }

    /// The instructions that every way from one to the end passes, in their order.
    pub fn joins(&self, index: u32) -> impl Iterator<Item = u32> {
        let end = self.code.len() as u32;
        let post_dominators = self.post_dominators.get_or_init(|| {
            let edges = (0..end).flat_map(|from| self.successors(from).map(move |to| (to, from)));
            simple_fast(&DiGraph::<(), ()>::from_edges(edges.chain([(end, end)])), end.into())
        });
        let next = move |&at: &u32| post_dominators.immediate_dominator(at.into()).map(|node| node.index() as u32);
        std::iter::successors(Some(index), next).skip(1).take_while(move |&at| at < end)
    }

    /// For the branch at `index`, which goes to `target`.
    pub fn fork(&self, index: u32, target: u32) -> Fork {
        let end = self.code.len() as u32;
        let join = self.joins(index).next().unwrap_or(end);
        let mut fork = Fork { join: (join < end).then_some(join), ..Fork::default() };
        for (taken, start) in [(false, index + 1), (true, target)] {
            // For each instruction, what has been set on every way to it so far.
            let (mut seen, mut pending) = (FxHashMap::<u32, Slots>::default(), vec![(start, 0)]);
            while let Some((at, set)) = pending.pop() {
                fork.size += 1;
                if at == index {
                    fork.leaves_if = Some(!taken);
                } else if at != join && at != end && seen.get(&at).is_none_or(|before| before & !set != 0) {
                    let set = *seen.entry(at).and_modify(|before| *before &= set).or_insert(set);
                    let inst = self.code[at as usize];
                    let (reads, writes) = inst.slots();
                    (fork.reads, fork.writes) = (fork.reads | reads & !set, fork.writes | writes);
                    fork.join = fork.join.filter(|_| is_quiet(inst));
                    fork.touches_memory |= matches!(inst, Inst::Load { .. } | Inst::Store { .. } | Inst::Vector { .. });
                    // A loop within might never end, which needs an assumption just as an access does.
                    fork.touches_memory |= self.successors(at).any(|next| next <= at);
                    let callee = if let Inst::Call { target, .. } = inst { Some(target) } else { None };
                    pending.extend(self.successors(at).chain(callee).map(|next| (next, set | writes)));
                }
            }
        }
        fork
    }
}
