//! Follows a step PE by PE, where classes do not serve: as when the words that a core receives steer it.
//!
//! What the step did is kept with all that it read, so in a loop it is followed only until that repeats.

use std::ops::Range;
use std::rc::Rc;

use waferc_fabric::isa::{Inst, Lane};

use super::board::{Board, write};
use super::field::{Field, Fields};
use super::group::{Group, Stream};
use super::lockstep::Notes;
use crate::core::{Core, Data, Touched, descriptors, registers};
use crate::ledger::Ledger;
use crate::machine::{CORE_WORK, Machine, Order};
use crate::nets::{Nets, Slot};
use crate::program::{Program, Slots};
use crate::report::Finding;

/// How following a step has ended.
pub(super) enum Ending {
    Done(Box<Walk>),
    /// Its cores do not all get to the stop with the fabric empty.
    Stuck,
    /// It has spent its share of the work.
    Large,
}

/// A step that has been followed.
pub(super) struct Walk {
    before: (Group, Board),
    /// The guess at data, if any was made; and all that was assumed.
    guess: Option<u32>,
    assumed: Ledger,
    /// The registers and descriptors that its code names, and the memory that it touched.
    pub reads: Slots,
    pub writes: Slots,
    pub touched: Touched,
    after: (Group, Board),
}

/// Adds a region's cores to a list, and sets its routers. It stops early if the work is spent.
pub(super) fn spread(
    (fields, program, notes): (&Fields, &Program, &Notes),
    (group, board): (Option<&Group>, &Board),
    nets: &mut Nets,
    cores: &mut Vec<Core>,
    ledger: &mut Ledger,
) {
    let pes = nets.pes_of(program.number);
    Slot::all().for_each(|slot| write(fields, (slot, board[slot]), nets, pes.clone()));
    let Some(group) = group else { return cores.extend(pes.map(|_| Core::ended())) };
    let memory = group.memory.spread(&notes.image);
    for position in pes.map(|pe| nets.places[pe as usize].position()) {
        let (memory, work) = memory(fields, position);
        ledger.spend(CORE_WORK + work);
        if ledger.is_spent() {
            return;
        }
        cores.push(group.core(fields, position, memory));
    }
}

impl Walk {
    /// Follows a group, whose PEs are those of a window, from where it stands up to `stop`, with so much work.
    pub fn follow(
        (fields, program, notes): (&mut Fields, &Program, &Notes),
        (programs, nets): (&[Program], &Nets),
        before: (&Group, &Board),
        (window, stop): (&[Range<u32>; 2], u32),
        guess: u32,
        (ledger, share): (&mut Ledger, i64),
    ) -> Result<Ending, Finding> {
        let (mut cores, mut assumed) = (Vec::new(), Ledger::new(share.max(0) as u64));
        let (mut nets, reserve) = (nets.window(&[(program.number, window.clone())]), ledger.left - assumed.left);
        spread((fields, program, notes), (Some(before.0), before.1), &mut nets, &mut cores, &mut assumed);
        if assumed.is_spent() {
            ledger.left = reserve;
            return Ok(Ending::Large);
        }
        let mut machine = Machine::new(programs, nets, Data::Unknown(guess), Order::Early, &mut assumed);
        let lore = &mut machine.lores[program.number as usize];
        (lore.stop, lore.touched) = (Some(stop), Some(Touched::new(program.region.data_bytes)));
        let settled = machine.settle(cores);
        let touched = machine.lores[program.number as usize].touched.take().expect("it was set");
        let has_ended = machine.is_quiet(|core| core.is_at(stop) && core.transfers.is_empty());
        let (Machine { mut cores, nets, .. }, needs) = (machine, notes.needs[stop as usize]);
        ledger.left = reserve + assumed.left;
        ledger.adopt(&assumed, program.number);
        if settled.map(|()| !has_ended)? {
            return Ok(if assumed.is_spent() { Ending::Large } else { Ending::Stuck });
        }
        let code = program.code_between(before.0.pc, stop);
        let (reads, writes) =
            code.iter().map(|&inst| inst.slots()).fold((0, 0), |all, it| (all.0 | it.0, all.1 | it.1));
        if descriptors(writes & needs).any(|desc| {
            let first = cores[0].descriptor(desc).kind;
            cores.iter_mut().any(|core| core.descriptor(desc).kind != first)
        }) {
            return Ok(Ending::Stuck);
        }
        let (mut after, grid) =
            (before.0.clone(), [0, 1].map(|axis| fields.singles(&window[axis], program.size()[axis])));
        let mut gather = |word: &mut dyn FnMut(&mut Core) -> _| {
            fields.tabulate(grid, |_, at| word(&mut cores[nets.pe(program.number, at).unwrap_or(0) as usize]))
        };
        after.go_to(stop);
        for reg in registers(writes) {
            let is_needed = needs >> reg.0 & 1 == 1;
            after.registers[usize::from(reg.0)] =
                if is_needed { gather(&mut |core| core.register(reg)) } else { Field::BLANK };
        }
        descriptors(writes).for_each(|desc| *after.stream(desc) = Stream::UNKNOWN);
        for desc in descriptors(writes & needs) {
            let mut kind = Default::default();
            let values = std::array::from_fn(|at| {
                gather(&mut |core| {
                    kind = core.descriptor(desc).kind;
                    core.descriptor(desc).words()[at]
                })
            });
            *after.stream(desc) = Stream { kind, values };
        }
        // The words that it may have written are kept if they were known, or if some code names their addresses.
        let named = program.code.iter().filter_map(|inst| match *inst {
            Inst::Load { base: None, offset, lane, .. } if !lane.is_float() => Some(offset as u32 & !3),
            _ => None,
        });
        let mut addresses = Vec::from_iter(named.chain(after.memory.cells.iter().map(|cell| cell.0)));
        addresses.retain(|&it| it < program.region.data_bytes && touched.written.of_word(it) != 0);
        addresses.sort_unstable();
        addresses.dedup();
        after.memory.cells =
            Vec::from_iter(addresses.into_iter().map(|it| (it, gather(&mut |core| core.memory.read(it, Lane::U32)))));
        let is_kept = |slot| {
            nets.pes()
                .all(|pe| nets.get(slot, pe) == fields.at(before.1[slot], nets.places[pe as usize].position()).bits)
        };
        let after = match before.0.mask {
            Field::ALL => (after, Board::read(fields, &nets, program.number)),
            _ if Slot::all().filter(|&slot| nets.may_use(slot)).all(is_kept) => (after, before.1.clone()),
            _ => return Ok(Ending::Stuck),
        };
        Ok(Ending::Done(Box::new(Self {
            before: (before.0.clone(), before.1.clone()),
            guess: (!assumed.certain).then_some(guess),
            assumed,
            reads,
            writes,
            touched,
            after,
        })))
    }

    /// Whether a region that stands at the same step would do the same.
    pub fn suits(&self, group: &Group, board: &Board, guess: u32) -> bool {
        let (before, seen) = (&self.before.0, &self.touched.words);
        let cells =
            |group: &Group| Vec::from_iter(group.memory.cells.iter().copied().filter(|cell| seen.of_word(cell.0) != 0));
        *board == self.before.1
            && group.mask == before.mask
            && self.guess.is_none_or(|own| own == guess)
            && registers(self.reads | self.writes)
                .map(|reg| usize::from(reg.0))
                .all(|at| group.registers[at] == before.registers[at])
            && descriptors(self.reads | self.writes)
                .all(|desc| group.streams.get(usize::from(desc.0)) == before.streams.get(usize::from(desc.0)))
            && cells(group) == cells(before)
            && seen.cannot_tell(&group.memory.spoiled, &before.memory.spoiled)
    }

    /// Takes such a region to the step's end.
    pub fn repeat(&self, group: &mut Group, board: &mut Board, (region, ledger): (u32, &mut Ledger)) {
        ledger.adopt(&self.assumed, region);
        let (after, written) = (&self.after.0, &self.touched.written);
        group.go_to(after.pc);
        registers(self.writes)
            .for_each(|reg| group.registers[usize::from(reg.0)] = after.registers[usize::from(reg.0)]);
        descriptors(self.writes).for_each(|desc| *group.stream(desc) = after.streams[usize::from(desc.0)]);
        Rc::make_mut(&mut group.memory.spoiled).unite(written);
        group.memory.cells.retain(|cell| written.of_word(cell.0) == 0);
        after.memory.cells.iter().for_each(|&(address, word)| group.memory.set_word(address, word));
        board.clone_from(&self.after.1);
    }
}
