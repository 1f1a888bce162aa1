//! Proves that a region's events can all happen, and leave the fabric empty.
//!
//! Any one order will do. So the events along one axis are taken first, as far as they do not stand behind the others.
//! Their lines are then independent of each other, and one of each class is run.

use waferc_fabric::isa::{Inst, Operand, Queue};
use waferc_fabric::routing::Flow;

use super::board::{Board, Way};
use super::field::{Field, Fields};
use crate::core::{Cue, Port, Traffic};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Act {
    /// With its elements, of which each PE has some.
    Transfer(Traffic, Field),
    /// A `send`, a `control` or an `advance`.
    Put(Inst),
    Wait(u8),
    Bind(Port, u8),
    /// `index` is into the region's table, and `setting` is the same route as the board has it.
    Reroute {
        color: u8,
        index: Field,
        setting: Field,
    },
}

/// Something that some PEs do to the fabric. A change to their own routers or queues has no way.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Event {
    pub mask: Field,
    pub way: Option<Way>,
    pub act: Act,
}

impl Event {
    /// All that may differ between its PEs and others.
    pub fn fields(&self) -> impl Iterator<Item = Field> + use<> {
        let operand = match self.act {
            Act::Transfer(_, operand) | Act::Reroute { index: operand, .. } => Some(operand),
            _ => None,
        };
        operand.into_iter().chain([self.mask])
    }

    pub fn ports(&self) -> Vec<Port> {
        match self.act {
            Act::Transfer(traffic, _) => traffic.ports().collect(),
            Act::Put(inst) => inst.queue().map(|(flow, queue)| (flow, queue.0)).into_iter().collect(),
            Act::Bind(port, _) => vec![port],
            Act::Wait(_) | Act::Reroute { .. } => Vec::new(),
        }
    }

    /// The words that one PE moves through some of its queues, if it uses any of those.
    pub fn words(&self, fields: &Fields, position: [u32; 2], is_counted: impl Fn(Port) -> bool) -> Option<u64> {
        fields.holds(self.mask, position).then_some(())?;
        let Act::Transfer(Traffic { inputs, output, .. }, elements) = self.act else {
            return self.ports().into_iter().any(is_counted).then_some(1);
        };
        let ends = [Flow::Input, Flow::Input, Flow::Output].into_iter().zip(inputs.into_iter().chain([output]));
        let packings = ends.filter_map(|(flow, end)| end.filter(|it| is_counted((flow, it.0))).map(|it| it.1));
        packings
            .map(|is_packed| fields.at(elements, position).bits.div_ceil(1 + u32::from(is_packed)).into())
            .reduce(|a: u64, b| a + b)
    }

    /// What one PE does of it.
    #[inline]
    pub fn cue(&self, fields: &Fields, position: [u32; 2]) -> Option<Cue> {
        let number = |value: u32| Operand::Imm(value as i32);
        fields.holds(self.mask, position).then(|| match self.act {
            Act::Transfer(traffic, elements) => Cue::Transfer(traffic, fields.at(elements, position).bits),
            Act::Put(inst) => Cue::Inst(inst),
            Act::Wait(thread) => Cue::Inst(Inst::Wait { thread }),
            Act::Bind((Flow::Input, queue), color) => {
                Cue::Inst(Inst::BindInput { queue: Queue(queue), color: number(color.into()) })
            }
            Act::Bind((_, queue), color) => {
                Cue::Inst(Inst::BindOutput { queue: Queue(queue), color: number(color.into()) })
            }
            Act::Reroute { color, index, .. } => {
                Cue::Inst(Inst::Reroute { color: number(color.into()), route: number(fields.at(index, position).bits) })
            }
        })
    }

    fn launches(&self) -> Option<u8> {
        if let Act::Transfer(traffic, _) = self.act { traffic.thread } else { None }
    }

    /// Makes a change, on PEs that have finished all before it.
    pub fn change(&self, fields: &mut Fields, board: &mut Board) {
        match self.act {
            Act::Bind(port, color) => board.bind(fields, self.mask, port, color),
            Act::Reroute { color, setting, .. } => board.reroute(fields, self.mask, color, setting),
            _ => {}
        }
    }
}

/// The first events of a list, sorted by when they are to happen.
#[derive(Default)]
pub(super) struct Batch {
    /// Changes that nothing comes before.
    pub first: Vec<Event>,
    pub now: Vec<Event>,
    pub later: Vec<Event>,
    /// How many events it has taken from the list.
    pub length: usize,
}

impl Batch {
    /// Takes the events of one way, and the changes between them, until so many in a row have been left for later.
    pub fn new(fields: &mut Fields, events: impl Iterator<Item = Event>, way: Way, lookahead: usize) -> Self {
        // The PEs that wait for something that is left for later.
        let (mut batch, mut blocked, mut misses) = (Self::default(), Field::NONE, 0);
        for event in events {
            if misses == lookahead || blocked == Field::ALL {
                break;
            }
            batch.length += 1;
            let mut follows = |others: &[Event]| others.iter().rev().any(|other| fields.meets(event.mask, other.mask));
            let list = match event.way {
                None if follows(&batch.later) => None,
                None if !follows(&batch.now) => Some(&mut batch.first),
                None if way != Way::Feed => Some(&mut batch.now),
                Some(own) if own == way && !fields.meets(event.mask, blocked) => Some(&mut batch.now),
                _ => None,
            };
            misses = if list.is_some() { 0 } else { misses + 1 };
            match (list, event.act) {
                // Its transfer has ended in an earlier batch.
                (Some(now), Act::Wait(thread)) if now.iter().rev().all(|it| it.launches() != Some(thread)) => {}
                (Some(list), _) => list.push(event),
                (None, _) => {
                    if event.launches().is_none() || event.way == Some(way) {
                        blocked = fields.or(blocked, event.mask);
                    }
                    batch.later.push(event);
                }
            }
        }
        batch
    }
}
