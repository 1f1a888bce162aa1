//! Lets a core act out a list of uses of the fabric, in place of its code. Its `pc` then counts through that list.

use waferc_fabric::isa::{Inst, Lane, LaneOp, Operation};
use waferc_fabric::routing::Flow;

use super::transfer::{End, Transfer};
use super::{Change, Next, Port, Violation, Walker};
use crate::nets::Place;

/// The queues of a transfer, each with whether it is packed, and its microthread.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Traffic {
    pub inputs: [Option<(u8, bool)>; 2],
    pub output: Option<(u8, bool)>,
    pub thread: Option<u8>,
}

impl Traffic {
    pub fn ports(&self) -> impl Iterator<Item = Port> + use<> {
        let inputs = self.inputs.into_iter().flatten().map(|(queue, _)| (Flow::Input, queue));
        inputs.chain(self.output.map(|(queue, _)| (Flow::Output, queue)))
    }
}

pub(crate) enum Cue {
    /// Of so many elements of data.
    Transfer(Traffic, u32),
    /// Any other instruction that uses the fabric.
    Inst(Inst),
}

/// Gives a PE its first cue from a place in the list on, and that cue's place.
pub(crate) type Script<'a> = &'a dyn Fn(Place, u32) -> Option<(u32, Cue)>;

impl Walker<'_> {
    /// Goes on until the core has done all its cues or waits, or a route or a queue is to change.
    pub fn play(&mut self, script: Script) -> Result<Option<Change>, Violation> {
        if self.core.halted || !self.finish(None) {
            return Ok(None);
        }
        loop {
            let cue;
            (self.core.pc, cue) = script(self.nets.places[self.pe as usize], self.core.pc)
                .unwrap_or((self.core.pc, Cue::Inst(Inst::Halt)));
            let next = match cue {
                Cue::Inst(inst) => self.use_fabric(inst)?,
                Cue::Transfer(traffic @ Traffic { inputs: [a, b], output, thread }, elements) => {
                    traffic.ports().try_for_each(|(flow, queue)| self.check_queue(flow, queue))?;
                    let ends = [a, b, None, output]
                        .map(|it| it.map_or(End::Nothing, |(queue, packed)| End::Queue { queue, packed }));
                    let transfer = Transfer::new(self.core.pc, Operation::new(LaneOp::Move, Lane::U32), ends, elements);
                    self.start(Transfer { thread, opaque: true, ..transfer })
                }
            };
            match next {
                Next::At(next) => self.core.pc = next,
                Next::Blocked => return Ok(None),
                Next::Change(change) => return Ok(Some(change)),
            }
        }
    }
}
