//! Passes over a step that received words steer, where following it PE by PE takes more than its share of the work.
//!
//! Nothing is proved of such a step, and the report says so. All that it could have changed is forgotten, so that the
//! steps after it can still be followed.

use std::ops::Range;
use std::rc::Rc;

use waferc_fabric::isa::Inst;

use super::field::Field;
use super::group::{Group, Stream};
use super::invariant::Trip;
use crate::core::{descriptors, registers};
use crate::program::{Program, changes_routers};

/// Takes a group to `stop`, unless the code on the way can change a router or a queue.
pub(super) fn pass(program: &Program, group: &mut Group, stop: u32, trip: Option<&mut Trip>) -> bool {
    let (first, code) = (group.pc, program.code_between(group.pc, stop));
    if code.iter().any(|&inst| changes_routers(inst)) {
        return false;
    }
    let (reads, writes) = code.iter().map(|&inst| inst.slots()).fold((0, 0), |all, it| (all.0 | it.0, all.1 | it.1));
    // A known word is lost if the code names it, or if its buffer comes to life in the step.
    let named = code.iter().filter_map(|inst| match *inst {
        Inst::Store { base: None, offset, .. } => Some(offset as u32 & !3..(offset as u32 & !3).saturating_add(4)),
        _ => None,
    });
    let lives = program
        .region
        .buffers
        .iter()
        .flat_map(|it| it.live.iter().map(move |&life| (it.address..it.address + it.bytes, life)));
    let live = Vec::from_iter(lives.filter(|(_, [start, end])| *start < stop && first < *end));
    let named = Vec::from_iter(named);
    let lost =
        Vec::from_iter(named.iter().cloned().chain(live.iter().filter(|it| it.1[0] >= first).map(|it| it.0.clone())));
    let is_lost = |address: u32| lost.iter().any(|bytes| bytes.start < address + 4 && address < bytes.end);
    trip.into_iter().for_each(|trip| trip.fix_where(group, reads | writes, |cell| is_lost(cell.start)));
    group.memory.cells.retain(|cell| !is_lost(cell.0));
    // Any other tile may be written in place, but not the tables, nor the scalars among which the step has its own.
    let tables = program.buffers.iter().filter(|it| it.is_table()).map(|it| &it.bytes);
    let is_tile = |bytes: &&Range<u32>| !tables.clone().chain(&named).any(|other| bytes.contains(&other.start));
    for bytes in
        live.iter().map(|it| &it.0).filter(is_tile).chain(&lost).filter(|it| it.end <= program.region.data_bytes)
    {
        Rc::make_mut(&mut group.memory.spoiled).add(bytes);
    }
    registers(writes).for_each(|reg| group.registers[usize::from(reg.0)] = Field::BLANK);
    descriptors(writes).for_each(|desc| *group.stream(desc) = Stream::UNKNOWN);
    group.go_to(stop);
    true
}
