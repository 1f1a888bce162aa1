//! Memory may be shared with a microthread in flight, or with a weight, only to read it. It is all in live buffers.

use std::ops::Range;

use super::stream::Pattern;
use super::transfer::{End, RESULT, Transfer};
use super::{Violation, Walker, violation};
use crate::bytes::Bytes;
use crate::report::{Property, Reason};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sharing {
    Read,
    Write,
    /// A plain copy from a queue. A multicast in place may so give a weight the words that it has already.
    Receive,
}

impl Sharing {
    pub fn new(written: bool) -> Self {
        if written { Self::Write } else { Self::Read }
    }
}

/// What some cores may have accessed at addresses that are known: the whole words, and the bytes that were written.
pub(crate) struct Touched {
    pub words: Bytes,
    pub written: Bytes,
}

impl Touched {
    pub fn new(data_bytes: u32) -> Self {
        Self { words: Bytes::new(data_bytes), written: Bytes::new(data_bytes) }
    }

    fn add(&mut self, bytes: Range<u32>, is_written: bool) {
        self.words.add(&(bytes.start & !3..bytes.end.next_multiple_of(4)));
        self.written.add(&if is_written { bytes } else { 0..0 });
    }
}

impl Walker<'_> {
    #[inline]
    pub(super) fn check_sharing(&mut self, pattern: &Pattern, access: Sharing) -> Result<(), Violation> {
        let written = access != Sharing::Read;
        if let Some(touched) = &mut self.lore.touched {
            touched.add(pattern.hull(), written);
        }
        for at in 0..self.core.transfers.len() {
            for position in if written { 0 } else { RESULT }..=RESULT {
                let Transfer { ends, index, thread, .. } = &self.core.transfers[at];
                if let End::Memory(other) = &ends[position]
                    && pattern.may_meet(other)
                    && let (index, thread) = (*index, thread.unwrap_or(0))
                    && let Some(address) = self.shared_byte([*pattern, *other])
                {
                    let origin = self.program.region.origin(index).map(|it| format!(" ({}:{})", it.file, it.line));
                    let other = format!(
                        "instruction {index}, in flight on microthread t{thread}{}",
                        origin.unwrap_or_default()
                    );
                    let problem = format!("shares address {address} with {other}, and one of them writes it");
                    return violation(problem, "wait for the microthread first, or give each a buffer of its own");
                }
            }
        }
        let (Range { start, end }, program) = (pattern.hull(), self.program);
        for weight in program.weights_near(&(start..end)).filter(|_| written).map(|&at| &program.buffers[at]) {
            if weight.is_on(self.position())
                && let Some(address) = self.shared_byte([*pattern, Pattern::bytes(&weight.bytes)])
            {
                if access == Sharing::Receive {
                    self.assume(Reason::Refill);
                    continue;
                }
                let problem =
                    format!("writes address {address}, in {}, which must stay for the next call", weight.name);
                return violation(problem, "write to another buffer, or do not declare it as a weight");
            }
        }
        let within = program.within[self.core.pc as usize];
        match program.lifetimes.fault(program.region, self.caller().unwrap_or(self.core.pc), start..end, within) {
            Some(problem) => Err(Box::new((problem, "correct the index, length or stride", Property::Buffers))),
            None => Ok(()),
        }
    }

    fn shared_byte(&mut self, pair: [Pattern; 2]) -> Option<u32> {
        if self.lore.apart.contains(&pair) {
            return None;
        }
        self.ledger.spend(pair.iter().map(|pattern| pattern.elements() as usize + pattern.hull().len() / 64).sum());
        let shared = if self.ledger.is_spent() { None } else { pair[0].shared_byte(&pair[1]) };
        self.lore.apart.extend(shared.is_none().then_some(pair));
        shared
    }
}
