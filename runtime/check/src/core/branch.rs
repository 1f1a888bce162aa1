//! Branches that data decides.
//!
//! Where both ways are quiet, the first PE to come probes each, and all that either might set is forgotten. Otherwise
//! the guess decides. All PEs guess alike, so those that hold the same predicate or index go the same way.

use waferc_fabric::isa::{Condition, Desc, Reg};
use waferc_fabric::target::MAX_REGISTERS;

use super::stream::Kind;
use super::{Next, Violation, Walker};
use crate::program::{Fork, Slots};
use crate::report::Reason;
use crate::word::Word;

/// A loop whose test gets the same guess each time is left after so many trips. The second shows that one trip leaves
/// the fabric ready for the next.
const TRIPS: u32 = 2;
/// How far a probe goes, and how many may lie within each other.
const PROBE_STEPS: usize = 1024;
const MAX_PROBES: u32 = 16;

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Trips {
    branch: u32,
    operands: [u32; 2],
    count: u32,
}

pub(crate) fn registers(slots: Slots) -> impl Iterator<Item = Reg> {
    bits(slots % (1 << MAX_REGISTERS)).map(Reg)
}

pub(crate) fn descriptors(slots: Slots) -> impl Iterator<Item = Desc> {
    bits(slots >> MAX_REGISTERS).map(Desc)
}

fn bits(set: Slots) -> impl Iterator<Item = u8> {
    let rests = std::iter::successors(Some(set), |rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as u8)
}

/// Whether a branch is taken, on guessed operands. `loops` are those that have been entered on a guess.
pub(crate) fn guess_branch(
    loops: &mut Vec<Trips>,
    branch: u32,
    when: Condition,
    operands: [u32; 2],
    fork: Fork,
) -> bool {
    let mut taken = when.holds(operands[0], operands[1]);
    if let Some(leaves) = fork.leaves_if {
        let last = loops.extract_if(.., |trips| trips.branch == branch).next();
        let count = last.filter(|last| last.operands == operands).map_or(1, |last| last.count + 1);
        if count > TRIPS {
            taken = leaves;
        } else if taken != leaves {
            loops.push(Trips { branch, operands, count });
        }
    }
    taken
}

impl Walker<'_> {
    /// Returns the instruction to go on at.
    pub(super) fn branch_on_data(
        &mut self,
        when: Condition,
        operands: [u32; 2],
        target: u32,
    ) -> Result<u32, Violation> {
        let branch = self.core.pc;
        if self.blind.is_some() {
            self.assume(Reason::DataAccess);
            return Ok(branch);
        }
        let is_new = !self.lore.forks.contains_key(&branch);
        let fork = *self.lore.forks.entry(branch).or_insert_with(|| self.program.fork(branch, target));
        self.ledger.spend(if is_new { fork.size } else { 0 });
        let streams_queue =
            descriptors(fork.reads).any(|desc| matches!(self.core.descriptor(desc).kind, Kind::Queue { .. }));
        if let Some(join) = fork.join.filter(|_| !streams_queue) {
            if fork.touches_memory || fork.leaves_if.is_some() {
                self.assume(Reason::DataAccess);
                if is_new && self.probes < MAX_PROBES {
                    [branch + 1, target].into_iter().try_for_each(|start| self.probe(start, join))?;
                }
            }
            registers(fork.writes).for_each(|reg| self.set(reg, Word::BLANK));
            for desc in descriptors(fork.writes) {
                let stream = self.core.descriptor(desc);
                (stream.vague_place, stream.vague_length) = (true, true);
            }
            return Ok(join);
        }

        self.assume(Reason::DataProtocol);
        let taken = guess_branch(&mut self.core.trips, branch, when, operands, fork);
        self.ledger.note_guess((self.program.number, branch), when, taken);
        Ok(if taken { target } else { branch + 1 })
    }

    /// Follows one way of a quiet fork for the rules that it breaks, and undoes all that it does.
    fn probe(&mut self, start: u32, join: u32) -> Result<(), Violation> {
        let before = (self.core.pc, self.core.registers, self.core.descriptors.clone(), self.core.memory.clone());
        let calls = self.core.calls;
        (self.core.pc, self.probes) = (start, self.probes + 1);
        self.ledger.spend(PROBE_STEPS);
        for _ in 0..PROBE_STEPS {
            match (self.core.pc != join && !self.ledger.is_spent()).then(|| self.step()).transpose()? {
                Some(Next::At(next)) => self.core.pc = next,
                _ => break,
            }
        }
        (self.core.pc, self.core.registers, self.core.descriptors, self.core.memory) = before;
        (self.core.calls, self.probes) = (calls, self.probes - 1);
        Ok(())
    }
}
