//! Issues vector instructions, under the rules for streams and for what instructions in flight may share.

use waferc_fabric::isa::{Desc, LaneOp, Operation, Place};
use waferc_fabric::routing::Flow;

use super::sharing::Sharing;
use super::stream::Kind;
use super::transfer::{End, RESULT, Transfer};
use super::{Data, Next, Violation, Walker, violation};
use crate::report::Reason;
use crate::word::Word;

/// A longer fill starts a sum, and steers nothing.
const LONGEST_FILL: u32 = 4;
/// Issuing is worth so many scalar instructions.
const ISSUE_WORK: usize = 3;

impl Walker<'_> {
    pub(super) fn vector(
        &mut self,
        op: Operation,
        places: [Option<Place>; 4],
        thread: Option<u8>,
    ) -> Result<Next, Violation> {
        self.ledger.spend(ISSUE_WORK);
        if let Some(thread) = thread.filter(|_| self.core.transfers.iter().any(|other| other.thread == thread)) {
            return violation(
                format!("starts microthread t{thread}, which has not been waited for"),
                "wait for it first",
            );
        }
        let (mut ends, mut elements, mut register) = ([End::Nothing; 4], None, Word::BLANK);
        let (mut opaque, mut reads_stream, mut uses_fabric) =
            (self.is_data(op.lane) || self.is_data(op.to), false, false);
        for (at, place) in places.iter().enumerate() {
            match *place {
                None => {}
                Some(Place::Reg(reg)) => (ends[at], register) = (End::Register(reg), self.get(reg)),
                Some(Place::Stream(desc)) => {
                    let width = if at < 2 { op.lane } else { op.to }.bytes() as u32;
                    let refills = at == RESULT && op.op == LaneOp::Move && matches!(ends[0], End::Queue { .. });
                    let access = if refills { Sharing::Receive } else { Sharing::new(at == RESULT) };
                    let (end, count) = self.open_end(desc, width, access)?;
                    opaque |= end == End::Nothing;
                    let Some(count) = count else { continue };
                    if let Some(other) = elements.replace(count).filter(|&other| other != count) {
                        let problem = format!("has streams of different lengths, {other} and {count}");
                        return violation(problem, "give all its streams one length");
                    }
                    if let End::Queue { queue, .. } = end {
                        let is_same =
                            |before: usize| matches!(ends[before], End::Queue { queue: other, .. } if other == queue);
                        if at < RESULT && (0..at).any(|before| is_same(before) && places[before] != *place) {
                            return violation(format!("reads input queue {queue} through two descriptors"), "use one");
                        }
                        uses_fabric = true;
                    } else if let (End::Memory(pattern), Data::Unknown(_), true) = (&end, self.data, at < RESULT) {
                        opaque = opaque || !self.core.memory.has_values(pattern.hull());
                    }
                    (ends[at], reads_stream) = (end, reads_stream || at < RESULT);
                }
            }
        }
        for (at, place) in places.iter().enumerate() {
            if let Some(Place::Stream(desc)) = place.filter(|_| !places[..at].contains(place)) {
                self.core.descriptor(desc).advance();
            }
        }
        // With no length that is known, one element of data stands for all.
        let elements = elements.unwrap_or(1);
        opaque |= !reads_stream && elements > LONGEST_FILL && !uses_fabric && matches!(self.data, Data::Unknown(_));
        opaque |=
            op.op != LaneOp::Move && !register.is_known() && ends.iter().any(|end| matches!(end, End::Register(_)));
        let mut transfer = Transfer { thread, register, opaque, ..Transfer::new(self.core.pc, op, ends, elements) };
        if uses_fabric {
            return Ok(self.start(transfer));
        } else if thread.is_some() {
            return violation(
                "runs on a microthread, but has no queue among its streams".into(),
                "run it on the main thread",
            );
        }
        if elements > 0 {
            transfer.advance(elements, [None; 2], &mut self.core.memory, self.ledger);
            self.deliver(&transfer);
        }
        Ok(Next::At(self.core.pc + 1))
    }

    /// Checks one stream, and returns it with its length, unless it is memory whose length data chooses.
    #[inline]
    fn open_end(&mut self, desc: Desc, width: u32, access: Sharing) -> Result<(End, Option<u32>), Violation> {
        let (stream, written) = (*self.core.descriptor(desc), access != Sharing::Read);
        match stream.kind {
            Kind::Queue { .. } if stream.vague_length || self.blind.is_some() => self.assume(Reason::DataProtocol),
            Kind::Closed | Kind::Memory if stream.vague_length || stream.vague_place => {
                self.assume(Reason::DataAccess);
                return Ok((End::Nothing, if stream.vague_length { None } else { Some(stream.elements()?) }));
            }
            _ => {}
        }
        let elements = stream.elements()?;
        let end = match stream.kind {
            Kind::Closed => return violation(format!("uses descriptor {desc}, which is not open"), "open it first"),
            Kind::Memory if elements == 0 => End::Nothing,
            Kind::Memory => {
                let pattern = stream.pattern(width, self.program.region.data_bytes)?;
                self.check_sharing(&pattern, access)?;
                End::Memory(pattern)
            }
            Kind::Queue { flow, .. } if (flow == Flow::Output) != written => {
                let problem = format!("uses descriptor {desc} against the direction of its queue");
                return violation(problem, "read input queues, and write output queues");
            }
            Kind::Queue { packed: true, .. } if width != 2 => {
                return violation(format!("packs elements that are not 16 bits wide, in {desc}"), "open it unpacked");
            }
            Kind::Queue { flow, queue, packed } => {
                if elements > 0 {
                    self.check_queue(flow, queue)?;
                }
                End::Queue { queue, packed }
            }
        };
        Ok((end, Some(elements)))
    }
}
