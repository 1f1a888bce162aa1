//! Each PE's part in the transfers of a line, as a table, and the routine that follows it.
//!
//! A row has the words to pass on first, an action, and the offset of a block in bytes. Where blocks differ in size, their
//! words and lengths follow.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use waferc_fabric::isa::{Condition, Desc, Field, Lane, LaneOp, Operation, Place};
use waferc_ir::{Array, Element};

use super::blocks::{Blocks, Transfer, Way};
use crate::asm::{Asm, Val, imm};
use crate::collectives::wiring::Ends;

#[derive(Clone, Copy)]
enum Action {
    // These name a block of the source. `Pick` only remembers it, for the `Copy` that follows.
    Send,
    Pick,
    AddAndSend,
    // These name a block of the result.
    Keep,
    KeepAndSend,
    Copy,
    Add,
    /// From here on, words travel backward.
    Turn,
    End,
}

pub fn fields(varying: u8) -> usize {
    3 + if varying > 0 { 1 + varying.count_ones() as usize } else { 0 }
}

/// The table of each position of the line, and the lane of its fields.
pub fn build(blocks: &Blocks) -> (Array, Lane) {
    let (varying, mut ways) = (blocks.varying(), [(); 3].map(|()| Vec::new()));
    blocks.transfers(&mut |Transfer { way, stops, offsets, counts, words, adds }| {
        ways[way as usize].push((stops.to_vec(), Transfer { way, stops: &[], offsets, counts, words, adds }));
    });
    let (mut tables, mut passing) = (vec![Vec::new(); blocks.length], vec![0; blocks.length]);
    let mut push = |pe: usize, passed: &mut usize, action: Action, transfer: Option<&Transfer<'_>>| {
        let (table, side) = (&mut tables[pe], usize::from(action as u8 >= Action::Keep as u8));
        let end = table.len() + fields(varying);
        table.extend([std::mem::take(passed), action as usize]);
        if let Some(Transfer { offsets, counts, words, .. }) = transfer {
            table.extend([offsets[side] * blocks.lane.bytes(), *words]);
            table.extend((0..counts.len()).filter(|dim| varying >> dim & 1 == 1).map(|dim| counts[dim]));
        }
        table.resize(end, 0);
    };
    for (mut transfers, last) in ways.into_iter().zip([None, Some(Action::Turn), Some(Action::End)]) {
        order(&mut transfers);
        for (stops, transfer) in &transfers {
            let (first, last) = (stops[0], stops[stops.len() - 1]);
            if transfer.way == Way::Local {
                [Action::Pick, Action::Copy].into_iter().for_each(|action| push(first, &mut 0, action, Some(transfer)));
                continue;
            }
            #[expect(clippy::needless_range_loop, reason = "the index is a coordinate")]
            for pe in first.min(last)..=first.max(last) {
                let action = match pe {
                    _ if pe == first => Action::Send,
                    _ if pe == last => {
                        if transfer.adds {
                            Action::Add
                        } else {
                            Action::Keep
                        }
                    }
                    _ if stops.contains(&pe) => {
                        if blocks.is_sum {
                            Action::AddAndSend
                        } else {
                            Action::KeepAndSend
                        }
                    }
                    _ => {
                        passing[pe] += transfer.words;
                        continue;
                    }
                };
                push(pe, &mut passing[pe], action, Some(transfer));
            }
        }
        last.into_iter()
            .for_each(|action| passing.iter_mut().enumerate().for_each(|(pe, passed)| push(pe, passed, action, None)));
    }
    let width = tables.iter().map(Vec::len).max().unwrap_or(0);
    let is_narrow = tables.iter().flatten().all(|&field| field <= u16::MAX.into());
    let (element, lane) = if is_narrow { (Element::U16, Lane::U16) } else { (Element::I32, Lane::I32) };
    let fields = tables.iter().flat_map(|table| (0..width).map(|at| table.get(at).map_or(0, |&field| field as u64)));
    (Array::from_bits(element, vec![blocks.length, width], fields), lane)
}

/// Sorts the transfers of one way into the fewest rounds in which no two share a PE, as intervals are coloured.
fn order(transfers: &mut Vec<(Vec<usize>, Transfer<'_>)>) {
    let ends = |(stops, transfer): &(Vec<usize>, Transfer<'_>)| {
        [stops[0], stops[stops.len() - 1]].map(|stop| if transfer.way == Way::Backward { !stop } else { stop })
    };
    transfers.sort_by_key(ends);
    // The last PE that each round has reached.
    let mut rounds = BinaryHeap::<Reverse<(usize, usize)>>::new();
    let mut numbered = Vec::from_iter(transfers.drain(..).map(|transfer| {
        let ([first, last], count) = (ends(&transfer), rounds.len());
        let is_free = rounds.peek().is_some_and(|round| round.0.0 < first);
        let round = is_free.then(|| rounds.pop()).flatten().map_or(count, |round| round.0.1);
        rounds.push(Reverse((last, round)));
        (round, transfer)
    }));
    numbered.sort_by_key(|entry| entry.0);
    transfers.extend(numbered.into_iter().map(|entry| entry.1));
}

pub struct Follower {
    /// Forward and backward, unless the line has one PE.
    pub hops: Option<[Ends; 2]>,
    pub lane: Lane,
    pub op: Option<Operation>,
    pub varying: u8,
    pub field: Lane,
}

impl Follower {
    /// Its parameters are the table, the source's tile, the result's, and the words of a block. The caller has opened
    /// descriptors 0 and 1 on the largest block of each tile.
    pub fn write(&self, asm: &mut Asm, params: &[Val]) {
        let (&Self { hops, lane, op, varying, field }, &[row, from, to, words]) = (self, params) else {
            unreachable!("it has four")
        };
        let (row, bytes) = (asm.reg(row), (fields(varying) * field.bytes()) as i32);
        let [source, result, input, output, arriving, leaving] =
            [0, 1, 2, 3, 4, 5].map(|desc| Place::Stream(Desc(desc)));
        let open = |asm: &mut Asm, way: usize| {
            for (ends, (first, length)) in
                hops.iter().flat_map(|hops| [(2, words), (4, imm(1))].map(|it| (hops[way], it)))
            {
                asm.open(Desc(first), ends.arriving(false), length);
                asm.open(Desc(first + 1), ends.leaving(false), length);
            }
        };
        let load = |asm: &mut Asm, at: usize| asm.load(field, row, (at * field.bytes()) as i32 - bytes);
        let set_lengths = |asm: &mut Asm, descs: [u8; 2], words| {
            descs.into_iter().for_each(|desc| asm.describe(Desc(desc), Field::Length(0), words))
        };
        open(asm, 0);
        let (next, is_result, is_last) = (asm.here(), asm.label(), asm.label());
        asm.update(row, LaneOp::Add, imm(bytes));
        if hops.is_some() {
            let passed = load(asm, 0);
            asm.unless(Condition::Eq, passed, imm(0), |asm| {
                set_lengths(asm, [4, 5], passed);
                asm.copy(Lane::U32, leaving, arriving);
            });
        }
        let action = load(asm, 1);
        asm.branch(Condition::Ge, action, imm(Action::Turn as u8), is_last);
        let offset = load(asm, 2);
        if varying > 0 && hops.is_some() {
            let words = load(asm, 3);
            set_lengths(asm, [2, 3], words);
        }
        let aim = |asm: &mut Asm, desc: u8, tile: Val| {
            let address = asm.add(tile, offset);
            asm.describe(Desc(desc), Field::Base, address);
            for (at, dim) in (0..4).filter(|dim| varying >> dim & 1 == 1).enumerate() {
                let length = load(asm, 4 + at);
                asm.describe(Desc(desc), Field::Length(dim), length);
            }
        };
        let on = |asm: &mut Asm, wanted: Action, body: &dyn Fn(&mut Asm)| {
            asm.unless(Condition::Ne, action, imm(wanted as u8), |asm| {
                body(asm);
                asm.jump(next);
            });
        };
        asm.branch(Condition::Ge, action, imm(Action::Keep as u8), is_result);
        aim(asm, 0, from);
        asm.branch(Condition::Eq, action, imm(Action::Pick as u8), next);
        if hops.is_some() {
            op.into_iter().for_each(|op| on(asm, Action::AddAndSend, &|asm| asm.vector(op, output, &[input, source])));
            asm.copy(lane, output, source);
            asm.jump(next);
        }
        asm.place(is_result);
        aim(asm, 1, to);
        on(asm, Action::Copy, &|asm| asm.copy(lane, result, source));
        if hops.is_some() {
            op.into_iter().for_each(|op| on(asm, Action::Add, &|asm| asm.vector(op, result, &[input, result])));
            asm.copy(lane, result, input);
            if op.is_none() {
                asm.branch(Condition::Eq, action, imm(Action::Keep as u8), next);
                asm.copy(lane, output, result);
            }
            asm.jump(next);
        }
        asm.place(is_last);
        on(asm, Action::Turn, &|asm| open(asm, 1));
    }
}
