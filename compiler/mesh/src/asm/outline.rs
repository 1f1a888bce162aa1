//! Gives steps whose code differs only in its numbers one routine, which reads those numbers from a table.
//!
//! The table has a row for each call, in the order of the program. A routine takes its row in the first register and leaves
//! the next row there, so most calls are one instruction.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use waferc_fabric::isa::{Inst, Lane, LaneOp, Operand, Reg, Stream};

use super::link::{Linker, Pending};
use super::{Asm, Var, imm, integer};

/// A group of steps is tried with so many earlier groups, which bounds the work on a program of thousands of like steps.
const PARTNERS: usize = 8;
/// So many numbers that loops use are loaded once, into registers. More would push the loops' own cursors into memory.
const HOISTED: usize = 3;
/// The instructions of a routine beside its step's: it moves on to the next row, and returns.
const FRAME: usize = 2;

/// The number in an instruction that a register could stand for.
fn number(inst: &mut Inst<Var>) -> Option<&mut i32> {
    match inst {
        Inst::Set { value, .. }
        | Inst::Scalar { b: Operand::Imm(value), .. }
        | Inst::Branch { b: Operand::Imm(value), .. }
        | Inst::Describe { value: Operand::Imm(value), .. }
        | Inst::Open { stream: Stream::Memory(Operand::Imm(value)), .. }
        | Inst::Load { base: None, offset: value, .. }
        | Inst::Store { base: None, offset: value, .. } => Some(value),
        _ => None,
    }
}

/// A step's code without its numbers, and the number of each instruction.
fn abstracted(asm: &Asm) -> (Vec<Inst<Var>>, Vec<i64>) {
    let mut code = asm.code.clone();
    let numbers = code.iter_mut().map(|inst| number(inst).map_or(0, std::mem::take).into()).collect();
    (code, numbers)
}

/// Steps with the same code, and the table that tells them apart.
struct Group {
    steps: Vec<usize>,
    /// Each has an entry for each step.
    columns: Vec<Vec<i64>>,
    /// By instruction: the column that gives its number, and what is added to that.
    reads: BTreeMap<usize, (usize, i64)>,
    /// The instructions that the routine has beside a step's.
    added: usize,
    /// The bytes that the steps take, and by how many fewer that is than if each were written out.
    bytes: usize,
    saved: usize,
}

struct Outliner<'a> {
    steps: &'a [Pending],
    numbers: Vec<Vec<i64>>,
    field: Lane,
}

impl Outliner<'_> {
    /// There is none if two steps differ by more than a field holds.
    fn group(&self, steps: Vec<usize>) -> Option<Group> {
        let (asm, most) = (&self.steps[steps[0]].asm, (1_i64 << (8 * self.field.bytes()).min(31)) - 1);
        let (mut columns, mut reads, mut known) = (Vec::<Vec<i64>>::new(), BTreeMap::new(), FxHashMap::default());
        let mut added = FRAME + 3 * usize::from(!asm.calls.is_empty());
        for (at, &first) in self.numbers[steps[0]].iter().enumerate() {
            let values = steps.iter().map(|&step| self.numbers[step][at]);
            if values.clone().all(|value| value == first) {
                continue;
            }
            let (low, high) = (values.clone().min()?, values.clone().max()?);
            (high - low <= most).then_some(())?;
            // Numbers that keep their distance, as those of one tile do, share a column.
            let column = *known.entry(Vec::from_iter(values.clone().map(|value| value - first))).or_insert_with(|| {
                columns.push(values.map(|value| if low >= 0 && high <= most { value } else { value - low }).collect());
                columns.len() - 1
            });
            let offset = first - columns[column][0];
            added += match asm.code[at] {
                Inst::Set { .. } => usize::from(offset != 0),
                Inst::Load { .. } | Inst::Store { .. } => 1,
                _ => 1 + usize::from(offset != 0),
            };
            reads.insert(at, (column, offset));
        }
        // About every other call has to name its row.
        let shared = 4 * (asm.len() + added) + steps.len() * (6 + columns.len() * self.field.bytes());
        let inline = 4 * asm.len() * steps.len();
        Some(Group { steps, columns, reads, added, bytes: shared.min(inline), saved: inline.saturating_sub(shared) })
    }

    /// Starts from the steps that do the same to like tensors, and merges groups wherever that saves bytes.
    fn groups(&self, alike: Vec<usize>) -> Vec<Group> {
        let mut kinds = BTreeMap::<u64, Vec<usize>>::new();
        alike.into_iter().for_each(|step| kinds.entry(self.steps[step].kind).or_default().push(step));
        let mut kinds = Vec::from_iter(kinds.into_values());
        kinds.sort_by_key(|steps| steps[0]);
        let mut groups: Vec<Group> = Vec::new();
        for group in kinds.into_iter().filter_map(|steps| self.group(steps)) {
            let merged = |(at, other): (usize, &Group)| {
                let both = self.group([&other.steps[..], &group.steps].concat())?;
                // Two steps that are still cheaper written out may pay once a third joins them.
                let gain = (other.bytes + group.bytes).checked_sub(both.bytes)?;
                Some((gain, at, both))
            };
            match groups.iter().enumerate().rev().take(PARTNERS).filter_map(merged).max_by_key(|merged| merged.0) {
                Some((_, at, both)) => groups[at] = both,
                None => groups.push(group),
            }
        }
        groups
    }

    /// The cycles that a group's calls add to the program.
    fn overhead(&self, group: &Group) -> f64 {
        group.steps.iter().map(|&step| self.steps[step].times * (1 + group.added) as f64).sum()
    }
}

/// The code of one of a group's steps, with its numbers read from the row in the first register.
fn routine(step: &Asm, group: &Group, field: Lane) -> Asm {
    if group.columns.is_empty() {
        return step.clone();
    }
    let mut asm = Asm { pins: step.pins.clone(), ..Asm::default() };
    let parameter = asm.pinned(Reg(0));
    let row = if step.calls.is_empty() { parameter } else { asm.var(parameter) };
    let load = |asm: &mut Asm, dst: Var, (column, offset): (usize, i64)| {
        asm.push(Inst::Load { lane: field, dst, base: Some(row), offset: (column * field.bytes()) as i32 });
        if offset != 0 {
            asm.update(dst, LaneOp::Add, Operand::Imm(offset as i32));
        }
        dst
    };
    let loops = step.loops();
    let depth = |at: usize| loops.iter().filter(|&&(top, bottom)| (top..=bottom).contains(&at)).count();
    let is_operand = |at: usize| !matches!(step.code[at], Inst::Set { .. } | Inst::Load { .. } | Inst::Store { .. });
    let mut looped = Vec::from_iter(group.reads.iter().filter(|(at, _)| depth(**at) > 0 && is_operand(**at)));
    looped.sort_by_key(|(at, _)| std::cmp::Reverse(depth(**at)));
    let mut hoisted = BTreeMap::new();
    for (_, &read) in looped {
        if hoisted.len() < HOISTED && !hoisted.contains_key(&read) {
            let var = asm.fresh();
            hoisted.insert(read, load(&mut asm, var, read));
        }
    }
    let mut starts = Vec::new();
    for (at, &(mut inst)) in step.code.iter().enumerate() {
        starts.push(asm.len());
        let mut loaded = |read| {
            hoisted.get(&read).copied().unwrap_or_else(|| {
                let var = asm.fresh();
                load(&mut asm, var, read)
            })
        };
        match (&mut inst, group.reads.get(&at).copied()) {
            (&mut Inst::Set { dst, .. }, Some(read)) => {
                load(&mut asm, dst, read);
                continue;
            }
            (Inst::Load { base, offset, .. } | Inst::Store { base, offset, .. }, Some((column, by))) => {
                (*base, *offset) = (Some(loaded((column, 0))), by as i32)
            }
            (
                Inst::Scalar { b: value, .. }
                | Inst::Branch { b: value, .. }
                | Inst::Describe { value, .. }
                | Inst::Open { stream: Stream::Memory(value), .. },
                Some(read),
            ) => *value = loaded(read).into(),
            _ => {}
        }
        asm.push(inst);
    }
    starts.push(asm.len());
    asm.labels = step.labels.iter().map(|&at| starts.get(at).copied().unwrap_or(at)).collect();
    asm.calls = step.calls.iter().map(|&(at, overwritten)| (starts[at], overwritten)).collect();
    let next = if row == parameter { row } else { asm.pinned(Reg(0)) };
    asm.push(Inst::Scalar { op: integer(LaneOp::Add), dst: next, a: row, b: imm(group.columns.len() * field.bytes()) });
    asm
}

/// What outlining has added to a program.
#[derive(Default)]
pub struct Outlined {
    pub table: Vec<u64>,
    pub address: u32,
    pub cycles: f64,
}

impl Linker {
    /// Outlines the steps that save the most bytes for each cycle that they lose, up to so many `cycles` in all.
    pub fn outline(&mut self, field: Lane, cycles: f64) -> Outlined {
        let (mut alike, mut numbers, mut known) = (Vec::<Vec<usize>>::new(), Vec::new(), FxHashMap::default());
        for (at, Pending { asm, kind, .. }) in self.main.iter().enumerate() {
            let (code, own) = abstracted(asm);
            numbers.push(own);
            if *kind != Pending::UNIQUE && asm.marks.is_empty() && !code.is_empty() {
                let class = *known.entry((code, &asm.labels, &asm.pins, &asm.calls)).or_insert(alike.len());
                alike.resize(alike.len().max(class + 1), Vec::new());
                alike[class].push(at);
            }
        }
        let (outliner, mut outlined) = (Outliner { steps: &self.main, numbers, field }, Outlined::default());
        let groups = alike.into_iter().flat_map(|steps| outliner.groups(steps)).filter(|group| group.saved > 0);
        let mut groups = Vec::from_iter(groups.map(|group| (outliner.overhead(&group), group)));
        groups.sort_by(|a, b| (a.0 / a.1.saved as f64).total_cmp(&(b.0 / b.1.saved as f64)));
        let mut calls = BTreeMap::new();
        for (overhead, group) in groups {
            if outlined.cycles + overhead > cycles {
                continue;
            }
            outlined.cycles += overhead;
            let Pending { step, asm, .. } = self.main[group.steps[0]].clone();
            let routine = self.routine(&step.name, &step.location, &routine(&asm, &group, field), false);
            for (at, &step) in group.steps.iter().enumerate() {
                calls.insert(step, (routine, Vec::from_iter(group.columns.iter().map(|column| column[at] as u64))));
            }
        }
        let fields: usize = calls.values().map(|call| call.1.len()).sum();
        outlined.address = self.reserve((fields * field.bytes()).div_ceil(4) as u32);
        let (entries, mut is_at_row) = (self.entries(), false);
        for (at, Pending { asm, .. }) in self.main.iter_mut().enumerate() {
            is_at_row &= !entries.contains(&at);
            let Some((routine, row)) = calls.remove(&at) else {
                is_at_row &= asm.code.is_empty();
                continue;
            };
            let address = imm(outlined.address as usize + outlined.table.len() * field.bytes());
            *asm = Asm::default();
            asm.call(routine, (!is_at_row && !row.is_empty()).then_some(address).as_slice());
            is_at_row = !row.is_empty();
            outlined.table.extend(row);
        }
        outlined
    }
}
