//! Which microthreads may be in flight where, and on which queues.

use std::collections::BTreeSet;

use waferc_fabric::isa::{Inst, Place, Queue};
use waferc_fabric::target::MAX_QUEUES;

use super::flow::Flow;
use super::streams::{Port, Streams};

pub struct Threads {
    pub count: usize,
    /// By instruction, a bit for each that may be in flight before it.
    pub in_flight: Vec<u8>,
    /// Each input queue that a microthread may only read while another writes an output queue, with that.
    pub concurrent: BTreeSet<[Queue; 2]>,
}

impl Threads {
    pub fn of(flow: &Flow, streams: &Streams) -> Self {
        let started = |at: usize| if let Inst::Vector { thread, .. } = flow.code[at] { thread } else { None };
        let count = (0..flow.code.len()).filter_map(started).max().map_or(0, |last| last + 1);
        let of_thread = |thread: u8| {
            let changes = |at: usize| started(at) == Some(thread) || flow.code[at] == Inst::Wait { thread };
            let after = |at: usize, state: u32| if changes(at) { queues(flow, streams, at) } else { state };
            Vec::from_iter(flow.forward(0, changes, after, |a, b| a | b).into_iter().map(|state| state.unwrap_or(0)))
        };
        let (states, mut concurrent) = (Vec::from_iter((0..count).map(of_thread)), BTreeSet::new());
        for (at, own) in (0..flow.code.len()).filter_map(|at| Some((at, started(at)?))) {
            let others = (0..).zip(&states).filter(|other| other.0 != own).fold(0, |all, other| all | other.1[at]);
            let both = [queues(flow, streams, at), others];
            let has = |side: usize, bit: usize| both[side] >> bit & 1 == 1;
            let pairs = (0..MAX_QUEUES).flat_map(|input| (0..MAX_QUEUES).map(move |output| [input, output]));
            let meet = |&[input, output]: &[usize; 2]| {
                (0..2).any(|side| has(side, input) && has(1 - side, MAX_QUEUES + output))
            };
            concurrent.extend(pairs.filter(meet).map(|pair| pair.map(|queue| Queue(queue as u8))));
        }
        let in_flight = |at: usize| states.iter().rev().fold(0, |all, states| all << 1 | u8::from(states[at] != 0));
        Self { count: count.into(), in_flight: (0..flow.code.len()).map(in_flight).collect(), concurrent }
    }
}

/// A bit for each queue that may give an instruction's microthread its number: inputs, then outputs.
fn queues(flow: &Flow, streams: &Streams, at: usize) -> u32 {
    let inst @ Inst::Vector { dst, .. } = flow.code[at] else { return 0 };
    let may_store =
        if let Place::Stream(desc) = dst { streams.get(at, desc).ports().contains(&Port::Memory) } else { true };
    let bit = |port| match port {
        Port::Queue { queue, is_output: true, .. } => 1 << (MAX_QUEUES + usize::from(queue.0)),
        Port::Queue { queue, .. } if may_store => 1 << queue.0,
        _ => 0,
    };
    inst.descriptors().flat_map(|desc| streams.get(at, desc).ports()).fold(0, |all, port| all | bit(port))
}
