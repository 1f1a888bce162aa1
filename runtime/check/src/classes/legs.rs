//! What a region does between two uses of its wires, kept for the stages that are its twins.
//!
//! Their boards differ in the colours of their wires. That cannot matter to steps which neither name such a colour, nor
//! touch a queue that is bound to one.

use rustc_hash::FxHashSet;

use super::events::{Act, Event};
use super::field::{Field, Fields, Function};
use super::lockstep::Front;
use crate::core::Port;
use crate::ledger::Ledger;
use crate::nets::{Nets, Slot};
use crate::program::Program;
use crate::word::Word;

/// What the steps of a leg have touched.
#[derive(Default)]
pub(super) struct Footprint {
    /// Each queue, with the PEs of each event that has used or bound it.
    users: FxHashSet<(Port, Field)>,
    /// A bit for each colour that has been bound or rerouted.
    named: u32,
}

impl Footprint {
    pub fn add(&mut self, events: &[Event]) {
        for event in events {
            if let Act::Bind(_, color) | Act::Reroute { color, .. } = event.act {
                self.named |= 1 << color;
            }
            self.users.extend(event.ports().into_iter().map(|port| (port, event.mask)));
        }
    }
}

pub(super) struct Leg {
    pub fronts: [Front; 2],
    pub footprint: Footprint,
    /// The colours of its region's wires, and all that was assumed there.
    pub gate_colors: u32,
    pub assumed: Ledger,
}

impl Leg {
    /// Where a twin gets to from a front, if it would do the same.
    pub fn repeat(&self, fields: &mut Fields, nets: &Nets, program: &Program, front: &Front) -> Option<Front> {
        let ([before, after], wired) = (&self.fronts, self.gate_colors | program.gate_colors);
        if (&before.group, &before.trips) != (&front.group, &front.trips) || self.footprint.named & wired != 0 {
            return None;
        }
        let mut end = after.clone();
        for slot in Slot::all() {
            let (theirs, own) = (before.board[slot], front.board[slot]);
            match slot {
                Slot::Queue(flow, queue) => {
                    let is_wired = |binding: Word| u64::from(wired) << 1 >> binding.bits & 1 == 1;
                    let gates = fields.test(Function::Wired(wired), [theirs, own], |a, b| is_wired(a) || is_wired(b));
                    let mut users = self.footprint.users.iter().filter(|it| it.0 == (flow, queue));
                    let is_apart = !users.any(|&(_, mask)| fields.meets(gates, mask));
                    (is_apart && fields.select(gates, own, theirs) == own).then_some(())?;
                    end.board[slot] = fields.select(gates, own, end.board[slot]);
                }
                _ if own == theirs => {}
                // A filter would count towards the most that a router may have.
                Slot::Route(color) if wired >> color & 1 == 1 => {
                    let has_filter = |setting: &Word| nets.route_in(setting.bits).is_some_and(|it| it.filter.is_some());
                    (!fields.distinct(own, Field::ALL).iter().any(has_filter)).then_some(())?;
                    end.board[slot] = own;
                }
                _ => return None,
            }
        }
        Some(end)
    }
}
