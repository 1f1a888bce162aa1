//! Proves that transfers on fixed routes end, by counting their words and without moving any.
//!
//! Take the transfers up to where each queue has been sent what is taken from it, and join each sender to its receivers.
//! A core that waits does so for one of those: for a sender if a queue is empty, or for a receiver if one is full. It cannot
//! be one that has finished, as the counts agree, and two cannot wait for each other over one queue. So a deadlock needs
//! a cycle of such links, and there is none if they form a forest.

use petgraph::unionfind::UnionFind;
use waferc_fabric::routing::Flow;
use waferc_fabric::target::MAX_QUEUES;

use super::events::{Act, Event};
use super::field::Fields;
use crate::core::Traffic;
use crate::ledger::Ledger;
use crate::nets::{Nets, Reach};

/// So many PEs are looked at for a unit of work.
const PES_A_UNIT: usize = 4;

/// The transfers since all counts last agreed.
struct Phase {
    /// By PE and input queue: the words that it is sent, less those that are taken; and how many are not 0.
    balances: Vec<[i32; MAX_QUEUES]>,
    unsettled: usize,
    links: UnionFind<u32>,
    /// By PE: the output queues whose links have been added.
    linked: Vec<u8>,
}

impl Phase {
    fn add(&mut self, (pe, queue): (u32, u8), words: i32) -> Option<()> {
        let balance = &mut self.balances[pe as usize][usize::from(queue)];
        self.unsettled -= usize::from(*balance != 0);
        *balance = balance.checked_add(words)?;
        self.unsettled += usize::from(*balance != 0);
        Some(())
    }
}

/// Whether the events of one region certainly end with the fabric empty. If not, they still may.
pub(super) fn ends(fields: &Fields, nets: &Nets, events: &[Event], ledger: &mut Ledger) -> bool {
    let is_plain = |event: &Event| matches!(event.act, Act::Transfer(Traffic { thread: None, .. }, _));
    events.iter().all(is_plain) && count(fields, nets, events, ledger).is_some()
}

fn count(fields: &Fields, nets: &Nets, events: &[Event], ledger: &mut Ledger) -> Option<()> {
    let (pes, mut reach) = (nets.places.len(), Reach::default());
    let mut phase =
        Phase { balances: vec![[0; MAX_QUEUES]; pes], unsettled: 0, links: UnionFind::new(pes), linked: vec![0; pes] };
    for event in events {
        let Act::Transfer(Traffic { inputs, output, .. }, elements) = event.act else { return None };
        ledger.spend(pes / PES_A_UNIT);
        for (pe, position) in nets.pes().zip(nets.places.iter().map(|place| place.position())) {
            if !fields.holds(event.mask, position) {
                continue;
            }
            let words = |is_packed: bool| fields.at(elements, position).bits.div_ceil(1 + u32::from(is_packed)) as i32;
            for (queue, is_packed) in inputs.into_iter().flatten() {
                phase.add((pe, queue), -words(is_packed))?;
            }
            let Some((queue, is_packed)) = output else { continue };
            nets.downstream(pe, nets.color(pe, Flow::Output, queue)?, &mut reach);
            ledger.spend(reach.routers);
            let is_new = phase.linked[pe as usize] >> queue & 1 == 0;
            phase.linked[pe as usize] |= 1 << queue;
            for &sink in &reach.sinks {
                phase.add(sink, words(is_packed)).filter(|()| !is_new || phase.links.union(pe, sink.0))?;
            }
            (reach.blocks.is_empty() && reach.filters.is_empty()).then_some(())?;
        }
        if ledger.is_spent() {
            return None;
        } else if phase.unsettled == 0 {
            (phase.links, phase.linked) = (UnionFind::new(pes), vec![0; pes]);
        }
    }
    (phase.unsettled == 0).then_some(())
}
