//! Follows a region's code for all its PEs at once, as a GPU would: groups part at branches and join again.
//!
//! Nothing here waits. What a core receives is data, so what it does cannot depend on the others, and each use of the
//! fabric is only listed as an [`Event`]. Whatever is unusual, a broken rule included, is [`Unproved`].

mod branch;
mod fabric;
mod vector;

use rustc_hash::FxHashMap;
use waferc_fabric::isa::{Inst, Lane, LaneOp, Operand, Operation, Reg};
use waferc_fabric::target::MAX_REGISTERS;

use super::Unproved;
use super::board::Board;
use super::events::Event;
use super::field::{Field, Fields, Function};
use super::group::{Group, MAX_DEPTH, Stream};
use super::invariant::Trip;
use super::memory::Image;
use super::walk::Walk;
use crate::core::{Kind, Sharing, Trips, registers, scalar};
use crate::ledger::Ledger;
use crate::nets::Nets;
use crate::program::{Fork, Program, Slots, is_quiet};
use crate::report::Reason;
use crate::word::{Trust, Word};

/// An instruction that a group follows is worth so many that one PE does.
const STEP_WORK: usize = 2;
/// A step whose fields take more work than this, and so much for each PE, has too many classes to gain by them.
const TABLE_WORK: usize = 4_000_000;
const PE_TABLE_WORK: usize = 100;

/// A lane, a guess, addresses, and the words that those lead to.
type Load = (Lane, u32, Field, Vec<(u32, Field)>);

/// What has been worked out about some code. It serves all the regions that are twins of `program`.
pub(super) struct Notes<'a> {
    program: &'a Program<'a>,
    pub needs: Vec<Slots>,
    /// By instruction: whether a step starts there.
    pub starts: Vec<bool>,
    pub image: Image<'a>,
    coordinates: [Field; 2],
    forks: FxHashMap<u32, Fork>,
    loads: FxHashMap<Load, Field>,
    streams: vector::Surveys,
    ways: fabric::Ways,
    /// By the instruction that they start at. It has an entry for each step that has been looked at, and a list for those
    /// that are followed PE by PE.
    pub walks: FxHashMap<u32, Option<Vec<Walk>>>,
    /// Those of the steps that have taken more than their share of the work.
    pub large: Vec<u32>,
}

impl<'a> Notes<'a> {
    pub fn new(fields: &mut Fields, program: &'a Program<'a>) -> Self {
        let mut starts = vec![false; program.code.len() + 1];
        let firsts = program.region.origins.iter().map(|origin| origin.first as usize);
        firsts.filter(|&first| first < program.code.len()).for_each(|first| starts[first] = true);
        let coordinates = [0, 1].map(|axis| {
            let mut grid = super::field::Grid::default();
            grid[axis] = fields.singles(&(0..u32::MAX), program.size()[axis]);
            fields.tabulate(grid, |_, position| Word::known(position[axis]))
        });
        let (forks, loads, streams, ways, walks, large) = Default::default();
        let (needs, image) = (super::needs::needs(program), Image::new(program));
        Self { program, needs, starts, image, coordinates, forks, loads, streams, ways, walks, large }
    }

    /// Whether the step that starts here branches on a word that it has just received, as the general exchange does.
    pub fn is_steered_by_words(&self, first: u32) -> bool {
        let (program, length) = (self.program, self.program.code.len());
        let own = first as usize..(first as usize + 1..length).find(|&at| self.starts[at]).unwrap_or(length);
        let called = program.code[own.clone()].iter().filter_map(|inst| match *inst {
            Inst::Call { target, .. } => Some(program.between(target, None, true)),
            _ => None,
        });
        own.chain(called.flatten()).any(|at| match (program.code[at], program.code.get(at + 1)) {
            (Inst::Receive { dst, .. }, Some(&Inst::Branch { a, .. })) => a == dst,
            _ => false,
        })
    }
}

/// How far a region has been followed.
#[derive(Clone)]
pub(super) struct Front {
    /// All its PEs, with nothing in flight; or none, once they have halted.
    pub group: Option<Group>,
    /// With the changes among `events` made.
    pub board: Board,
    /// Each PE's are in its own order.
    pub events: Vec<Event>,
    pub trips: Vec<Trips>,
}

pub(super) struct Lockstep<'a, 'b> {
    pub program: &'a Program<'a>,
    pub fields: &'b mut Fields,
    pub notes: &'b mut Notes<'a>,
    pub nets: &'b Nets,
    pub ledger: &'b mut Ledger,
    pub guess: u32,
    pub front: &'b mut Front,
    pub trip: Option<&'b mut Trip>,
    /// The groups that wait, the least rank last.
    pub parked: Vec<Group>,
}

impl Lockstep<'_, '_> {
    /// Goes on to the next step that all PEs start together with nothing in flight, or to the end.
    pub fn run(mut self) -> Result<(), Unproved> {
        self.parked.extend(self.front.group.take());
        let pes = self.program.size().iter().product::<u32>() as usize;
        let (mut has_moved, mut table_work) = (false, 0);
        while let Some(mut group) = self.next_group() {
            loop {
                let is_whole = group.mask == Field::ALL && group.depth == 0 && group.flights.is_empty();
                if std::mem::replace(&mut has_moved, true) && is_whole && self.notes.starts[group.pc as usize] {
                    // What is dead must not tell this front from another.
                    let needs = self.notes.needs[group.pc as usize];
                    registers(!needs).for_each(|reg| group.registers[usize::from(reg.0)] = Field::BLANK);
                    let dead = group.streams.iter_mut().zip(MAX_REGISTERS..).filter(|it| needs >> it.1 & 1 == 0);
                    dead.for_each(|(stream, _)| *stream = Stream::UNKNOWN);
                    self.front.group = Some(group);
                    return Ok(());
                }
                table_work += self.fields.work;
                self.ledger.spend(STEP_WORK + std::mem::take(&mut self.fields.work));
                if self.ledger.is_spent() || table_work > TABLE_WORK + PE_TABLE_WORK * pes {
                    return Err(Unproved);
                }
                if !self.step(&mut group)? {
                    break;
                }
                if self.parked.last().is_some_and(|other| other.rank <= group.rank) {
                    self.park(group);
                    break;
                }
                group.go_to(group.pc);
            }
        }
        Ok(())
    }

    /// Follows the PEs that get to `stop` with no loop, no scalar in memory and no use of the fabric. Returns them, if any do.
    pub fn bystanders(mut self, stop: u32) -> Option<Group> {
        self.parked.extend(self.front.group.take());
        let mut arrived: Option<Group> = None;
        while let Some(mut group) = self.next_group() {
            let (pc, inst) = (group.pc, *self.program.code.get(group.pc as usize)?);
            if (pc, group.depth) == (stop, 0) {
                arrived = arrived.or(Some(group));
                continue;
            }
            self.ledger.spend(STEP_WORK + std::mem::take(&mut self.fields.work));
            let is_plain = match inst {
                Inst::Branch { target, .. } | Inst::Jump { target } => target > pc,
                Inst::Load { .. } | Inst::Store { .. } => false,
                _ => is_quiet(inst),
            };
            if is_plain && self.step(&mut group).ok()? {
                self.park(group);
            }
            (self.front.events.is_empty() && !self.ledger.is_spent()).then_some(())?;
        }
        arrived
    }

    fn park(&mut self, group: Group) {
        self.ledger.spend(4 * STEP_WORK);
        self.parked.insert(self.parked.partition_point(|other| other.rank >= group.rank), group);
    }

    /// The group of the least rank, with all that can join it.
    fn next_group(&mut self) -> Option<Group> {
        let mut group = self.parked.pop()?;
        let (rank, needs) = (group.rank, self.notes.needs[group.pc as usize]);
        let peers = self.parked.partition_point(|other| other.rank > rank);
        group.go_to(group.pc);
        for mut other in self.parked.split_off(peers) {
            other.go_to(other.pc);
            self.trip.iter_mut().for_each(|trip| trip.join(&mut group, &mut other));
            if !group.join(self.fields, &mut self.notes.image, needs, &mut other) {
                self.park(other);
            }
        }
        Some(group)
    }

    /// Says whether the group goes on.
    fn step(&mut self, group: &mut Group) -> Result<bool, Unproved> {
        let (inst, next) = (*self.program.code.get(group.pc as usize).ok_or(Unproved)?, group.pc + 1);
        let needs = self.notes.needs[next as usize];
        if let Some(trip) = &mut self.trip {
            let cell = match inst {
                Inst::Load { base: None, offset, .. } | Inst::Store { base: None, offset, .. }
                    if (offset as u32) < self.program.region.data_bytes =>
                {
                    group.memory.word(self.fields, &mut self.notes.image, offset as u32 & !3)
                }
                _ => Field::BLANK,
            };
            trip.note(group, inst, cell, self.guess);
        }
        match inst {
            Inst::Set { dst, value } => group.registers[usize::from(dst.0)] = Field::known(value as u32),
            Inst::Coordinate { dst, axis } => {
                group.registers[usize::from(dst.0)] = self.notes.coordinates[axis as usize]
            }
            Inst::Scalar { dst, .. } if needs >> dst.0 & 1 == 0 => self.blank(group, dst),
            Inst::Scalar { op, dst, a, b } => {
                let operands = [Operand::Reg(a), b, Operand::Reg(dst)];
                let used = |at: usize| if at < op.op.arity() { value(group, operands[at]) } else { Field::NONE };
                group.registers[usize::from(dst.0)] = self.compute(op, [0, 1, 2].map(used));
            }
            Inst::Load { lane, dst, base, offset } => {
                let (address, hull) = self.address(group, lane, base, offset, Sharing::Read)?;
                if let Some(trip) = self.trip.as_mut().filter(|_| base.is_some()) {
                    trip.fix_where(group, 0, |cell| cell.start < hull.end && hull.start < cell.end);
                }
                match needs >> dst.0 & 1 == 1 && !group.memory.is_data(&hull) {
                    true => group.registers[usize::from(dst.0)] = self.load(group, lane, address),
                    false => self.blank(group, dst),
                }
            }
            Inst::Store { lane, src, base, offset } => {
                let (_, hull) = self.address(group, lane, base, offset, Sharing::Write)?;
                let word = value(group, Operand::Reg(src));
                match base.is_none() && !lane.is_float() && word.word().is_none_or(Word::has_value) {
                    true => group.memory.write(self.fields, &mut self.notes.image, hull.start, lane, word),
                    false => group.memory.forget(self.fields, &hull),
                }
            }
            Inst::Branch { when, a, b, target } => return self.branch(group, when, [Operand::Reg(a), b], target),
            Inst::Jump { target } => {
                group.turn_to(target);
                return Ok(true);
            }
            Inst::Call { link, target } if group.depth < MAX_DEPTH => {
                group.registers[usize::from(link.0)] = Field::known(next);
                (group.rank[group.depth], group.depth) = (2 * group.pc + 1, group.depth + 1);
                group.go_to(target);
                return Ok(true);
            }
            Inst::Return { link } if group.depth > 0 => {
                (group.rank[group.depth], group.depth) = (0, group.depth - 1);
                group.go_to(group.rank[group.depth] / 2 + 1);
                let back = self.fields.equal(group.mask, value(group, Operand::Reg(link)), Field::known(group.pc));
                return if back == group.mask { Ok(true) } else { Err(Unproved) };
            }
            Inst::Call { .. } | Inst::Return { .. } => return Err(Unproved),
            Inst::Open { desc, stream } => {
                let (kind, base) = Kind::of(stream);
                *group.stream(desc) = Stream::open(kind, value(group, base));
            }
            Inst::Describe { desc, field, value: operand } => {
                let value = value(group, operand);
                group.stream(desc).set(field, value);
            }
            Inst::Vector { op, dst, sources: [a, b, c], thread } => {
                self.vector(group, op, [a, b, c, Some(dst)], thread)?
            }
            Inst::Halt => {
                (0..u8::BITS as u8).for_each(|thread| self.wait(group, thread));
                return Ok(false);
            }
            _ => self.use_fabric(group, inst)?,
        }
        group.go_to(next);
        Ok(true)
    }

    fn blank(&self, group: &mut Group, reg: Reg) {
        group.registers[usize::from(reg.0)] = Field::of(Word::new(self.guess, Trust::Blank));
    }

    #[inline]
    fn compute(&mut self, op: Operation, operands: [Field; 3]) -> Field {
        let guess = if operands.iter().all(|&field| self.fields.is_known(field)) { 0 } else { self.guess };
        self.fields.apply(Function::Scalar(op, guess), operands, |words| scalar(op, words).or_guess(guess))
    }

    fn add(&mut self, a: Field, b: Field) -> Field {
        if b == Field::NONE { a } else { self.compute(Operation::new(LaneOp::Add, Lane::I32), [a, b, Field::NONE]) }
    }

    /// Checks a scalar access, and returns its address and all the bytes that it is known to touch.
    fn address(
        &mut self,
        group: &mut Group,
        lane: Lane,
        base: Option<Reg>,
        offset: i32,
        sharing: Sharing,
    ) -> Result<(Field, std::ops::Range<u32>), Unproved> {
        let base = base.map_or(Field::NONE, |base| value(group, Operand::Reg(base)));
        let address = self.add(base, Field::known(offset as u32));
        Ok((address, self.access(group, &Stream::open(Kind::Memory, address), lane.bytes() as u32, sharing)?.hull))
    }

    fn load(&mut self, group: &Group, lane: Lane, address: Field) -> Field {
        let guess = self.guess;
        if let Some(Word { bits: address, .. }) = address.word() {
            let word = group.memory.word(self.fields, &mut self.notes.image, address & !3);
            let element = |[word, ..]: [Word; 3]| word.element(address % 4, lane).or_guess(guess);
            return self.fields.apply(
                Function::Element(address % 4, lane, guess),
                [word, Field::NONE, Field::NONE],
                element,
            );
        }
        let mut words = Vec::new();
        for own in self.fields.distinct(address, group.mask).iter().filter(|it| it.is_known()) {
            words.push((own.bits, group.memory.word(self.fields, &mut self.notes.image, own.bits & !3)));
        }
        self.ledger.spend(words.len() / 4);
        words.retain(|word| word.1 != Field::BLANK);
        *self.notes.loads.entry((lane, guess, address, words)).or_insert_with_key(|(.., words)| {
            let grid = self.fields.grid(words.iter().map(|word| word.1).chain(words.first().map(|_| address)));
            self.fields.tabulate(grid, |fields, position| {
                let own = fields.at(address, position);
                let found = words.binary_search_by_key(&own.bits, |word| word.0).ok().filter(|_| own.is_known());
                found
                    .map_or(Word::BLANK, |at| fields.at(words[at].1, position).element(own.bits % 4, lane))
                    .or_guess(guess)
            })
        })
    }

    /// Takes something on trust, on some PEs.
    fn assume(&mut self, reason: Reason, pc: u32, mask: Field) {
        let region = self.program.number;
        let known = self.ledger.assumed.get(&(reason, region, pc)).copied();
        let position = known.unwrap_or_else(|| self.fields.members(mask, [])[0]);
        self.ledger.assume(reason, region, pc, position);
    }
}

#[inline]
fn value(group: &Group, operand: Operand) -> Field {
    match operand {
        Operand::Reg(reg) => group.registers[usize::from(reg.0)],
        Operand::Imm(value) => Field::known(value as u32),
    }
}
