//! Parts a group at a branch. Where data decides, it does for a group what a core does for itself.

use waferc_fabric::isa::{Condition, Operand};

use super::{Lockstep, value};
use crate::classes::Unproved;
use crate::classes::field::{Field, Function};
use crate::classes::group::{Group, Stream};
use crate::core::{Data, Kind, Lore, Walker, descriptors, guess_branch, registers};
use crate::program::Fork;
use crate::report::Reason;

impl Lockstep<'_, '_> {
    pub(super) fn branch(
        &mut self,
        group: &mut Group,
        when: Condition,
        operands: [Operand; 2],
        target: u32,
    ) -> Result<bool, Unproved> {
        let [a, b] = operands.map(|operand| value(group, operand));
        let known = self.fields.known(group.mask, a);
        let known = self.fields.known(known, b);
        let holds = self.fields.test(Function::Holds(when), [a, b], |a, b| when.holds(a.bits, b.bits));
        if known != group.mask {
            let mut steered = Group { mask: self.fields.and_not(group.mask, known), ..group.clone() };
            self.branch_on_data(&mut steered, (when, [a, b], holds), target)?;
            self.park(steered);
            group.mask = known;
        }
        if known != Field::NONE {
            self.part(group, holds, target);
        }
        Ok(known != Field::NONE)
    }

    /// Sends the PEs of a mask to a target, and the others on.
    fn part(&mut self, group: &mut Group, holds: Field, target: u32) {
        let taken = self.fields.and(group.mask, holds);
        if taken == group.mask {
            return group.turn_to(target);
        } else if taken != Field::NONE {
            let mut others = Group { mask: taken, ..group.clone() };
            others.turn_to(target);
            self.park(others);
            group.mask = self.fields.and_not(group.mask, holds);
        }
        group.go_to(group.pc + 1);
    }

    /// `holds` is where the condition does on the guess.
    fn branch_on_data(
        &mut self,
        group: &mut Group,
        (when, operands, mut holds): (Condition, [Field; 2], Field),
        target: u32,
    ) -> Result<(), Unproved> {
        let (branch, program) = (group.pc, self.program);
        let is_new = !self.notes.forks.contains_key(&branch);
        let fork = *self.notes.forks.entry(branch).or_insert_with(|| program.fork(branch, target));
        self.ledger.spend(if is_new { fork.size } else { 0 });
        let streams_queue = descriptors(fork.reads).any(|desc| matches!(group.stream(desc).kind, Kind::Queue { .. }));
        if let Some(join) = fork.join.filter(|_| !streams_queue) {
            return self.pass_fork(group, fork, join, is_new);
        }
        let site = (program.number, branch);
        if fork.leaves_if.is_some() {
            // The trips of a loop are counted for all PEs together. After a receive, the word may be one that is known.
            let [Some(a), Some(b)] = operands.map(Field::word) else { return Err(Unproved) };
            if group.mask != Field::ALL || !self.front.events.is_empty() {
                return Err(Unproved);
            }
            holds = Field::known(guess_branch(&mut self.front.trips, branch, when, [a.bits, b.bits], fork).into());
        }
        self.assume(Reason::DataProtocol, branch, group.mask);
        let taken = self.fields.and(group.mask, holds);
        for (way, _) in [(true, Field::NONE), (false, group.mask)].into_iter().filter(|it| taken != it.1) {
            self.ledger.note_guess(site, when, way);
        }
        self.part(group, holds, target);
        Ok(())
    }

    /// Goes to where the two quiet ways of a fork meet. The first time, one PE probes both.
    fn pass_fork(&mut self, group: &mut Group, fork: Fork, join: u32, is_new: bool) -> Result<(), Unproved> {
        if fork.touches_memory || fork.leaves_if.is_some() {
            self.assume(Reason::DataAccess, group.pc, group.mask);
            if is_new {
                let (program, position) = (self.program, self.fields.members(group.mask, [])[0]);
                let (memory, _) = group.memory.spread(&self.notes.image)(self.fields, position);
                let (core, lore) = (&mut group.core(self.fields, position, memory), &mut Lore::default());
                let nets = &self.nets.window(&[(program.number, position.map(|at| at..at + 1))]);
                let (ledger, data) = (&mut *self.ledger, Data::Unknown(self.guess));
                let mut walker =
                    Walker { core, pe: 0, program, nets, lore, ledger, data, room: &[], blind: None, probes: 0 };
                walker.step().map_err(|_| Unproved)?;
            }
        }
        registers(fork.writes).for_each(|reg| self.blank(group, reg));
        descriptors(fork.writes).for_each(|desc| group.stream(desc).values = Stream::UNKNOWN.values);
        group.turn_to(join);
        Ok(())
    }
}
