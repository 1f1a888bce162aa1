//! Cuts a program into parts that CSL can write as functions, and nests each part's branches as loops and blocks.
//!
//! CSL has no wait and no `goto`. So a part ends at each wait, is entered only at its start, and gives the place of the next.
//! A routine that is one part, and calls only such routines, is an ordinary function.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use waferc_fabric::isa::Inst;

use super::flow::Flow;
use super::threads::Threads;

pub struct Parts {
    pub starts: BTreeSet<usize>,
    /// By routine: whether it is an ordinary function.
    pub is_plain: Vec<bool>,
}

pub enum Node {
    Inst(usize),
    /// It runs from its head, and is left by falling out of its last instruction.
    Loop {
        head: usize,
        last: usize,
        body: Vec<Node>,
    },
    /// Branches from inside go to its end.
    Block {
        end: usize,
        body: Vec<Node>,
    },
}

impl Node {
    fn last(&self) -> usize {
        match *self {
            Self::Inst(last) | Self::Loop { last, .. } => last,
            Self::Block { end, .. } => end - 1,
        }
    }
}

impl Parts {
    pub fn of(flow: &Flow, threads: &Threads) -> Self {
        let reached = || (0..flow.code.len()).filter(|&at| flow.is_reached[at]);
        let mut starts = BTreeSet::from_iter(flow.routines.iter().map(|routine| routine.start));
        starts.extend(reached().filter_map(|at| match flow.code[at] {
            Inst::Wait { thread } if threads.in_flight[at] >> thread & 1 == 1 => Some(at + 1),
            Inst::Halt if threads.in_flight[at] != 0 => Some(at),
            _ => None,
        }));
        let mut parts = Self { starts, is_plain: Vec::new() };
        loop {
            let is_cut =
                |at: usize| at == 0 || parts.starts.contains(&at) && flow.routines[flow.routine_of(at)].start != at;
            let is_left = flow.gather(|at| is_cut(at) || flow.code[at] == Inst::Halt);
            let returns =
                reached().filter(|&at| flow.called(at).is_some_and(|routine| is_left[routine])).map(|at| at + 1);
            let entered = parts.all(flow).flat_map(|part| entries(flow, part));
            let new = Vec::from_iter(returns.chain(entered).filter(|at| !parts.starts.contains(at)));
            if new.is_empty() {
                return Self { is_plain: is_left.iter().map(|is_left| !is_left).collect(), ..parts };
            }
            parts.starts.extend(new);
        }
    }

    pub fn all(&self, flow: &Flow) -> impl Iterator<Item = Range<usize>> {
        let ends = self.starts.iter().skip(1).copied().chain([flow.code.len()]);
        self.starts.iter().zip(ends).map(|(&start, end)| start..end)
    }
}

/// Each branch of a part, with its target.
fn branches(flow: &Flow, part: Range<usize>) -> impl Iterator<Item = (usize, usize)> {
    part.filter(|&at| flow.is_reached[at]).filter_map(|at| Some((at, flow.target(at)?)))
}

/// The last instruction of each loop of a part, by its head. A loop holds all of each that starts inside it.
fn loops(flow: &Flow, part: Range<usize>) -> BTreeMap<usize, usize> {
    let backward = branches(flow, part.clone()).filter(|&(at, to)| (part.start..=at).contains(&to));
    let mut loops = BTreeMap::from_iter(backward.map(|(at, head)| (head, at)));
    for head in Vec::from_iter(loops.keys().rev().copied()) {
        let last = loops.range(head..=loops[&head]).map(|inner| *inner.1).max().unwrap_or(head);
        loops.insert(head, last);
    }
    loops
}

/// The targets that a part cannot reach by leaving a block or by repeating a loop.
fn entries(flow: &Flow, part: Range<usize>) -> Vec<usize> {
    let loops = loops(flow, part.clone());
    let enters_loop = |at: usize, to: usize| at < to && loops.range(at + 1..to).any(|inner| to <= *inner.1);
    branches(flow, part.clone()).filter(|&(at, to)| !part.contains(&to) || enters_loop(at, to)).map(|it| it.1).collect()
}

pub fn nest(flow: &Flow, part: Range<usize>) -> Vec<Node> {
    let mut sources = BTreeMap::<usize, Vec<usize>>::new();
    branches(flow, part.clone())
        .filter(|(at, to)| at < to)
        .for_each(|(at, to)| sources.entry(to).or_default().push(at));
    level(part.clone(), None, &loops(flow, part), &sources)
}

/// `inside` is the head of the loop whose body the range is. `sources` has the forward branches to each instruction.
fn level(
    range: Range<usize>,
    inside: Option<usize>,
    loops: &BTreeMap<usize, usize>,
    sources: &BTreeMap<usize, Vec<usize>>,
) -> Vec<Node> {
    let (mut nodes, mut at) = (Vec::<Node>::new(), range.start);
    while at < range.end {
        // A branch from a loop to just past it needs no block: it breaks the loop.
        let left = if let Some(&Node::Loop { head, .. }) = nodes.last() { head } else { at };
        let mut earlier = sources.get(&at).into_iter().flatten().filter(|source| (range.start..left).contains(source));
        if let Some(&first) = earlier.next() {
            let body = nodes.split_off(nodes.partition_point(|node| node.last() < first));
            nodes.push(Node::Block { end: at, body });
        }
        nodes.push(match loops.get(&at).filter(|_| inside != Some(at)) {
            Some(&last) => Node::Loop { head: at, last, body: level(at..last + 1, Some(at), loops, sources) },
            None => Node::Inst(at),
        });
        at = nodes[nodes.len() - 1].last() + 1;
    }
    nodes
}
