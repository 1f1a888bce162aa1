//! Holds a group's streams to the rules that a core's are held to, once for each class of its PEs.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use waferc_fabric::isa::{Lane, LaneOp, Operation, Place};
use waferc_fabric::routing::Flow;

use super::Lockstep;
use crate::classes::Unproved;
use crate::classes::field::{Field, Fields};
use crate::classes::group::{Access, Group, Stream};
use crate::core::{Kind, MAX_ELEMENTS, Pattern, RESULT, Sharing, Traffic};
use crate::program::Program;
use crate::report::Reason;
use crate::word::Word;

/// Issuing is worth so many scalar instructions.
const ISSUE_WORK: usize = 8;

/// What the PEs of a mask make of a stream of memory.
#[derive(Clone)]
struct Survey {
    hull: Range<u32>,
    /// Whether data chooses its place or its length on any.
    is_vague: bool,
}

#[derive(Default)]
pub(super) struct Surveys {
    /// By instruction, caller, mask, stream and width.
    done: FxHashMap<(u32, u32, Field, Stream, u32), Survey>,
    apart: FxHashSet<(Field, [(Stream, u32); 2])>,
    /// By weight: the PEs that hold it.
    holders: FxHashMap<usize, Field>,
}

/// The memory of a stream on one PE, unless it has none or data chooses it.
#[inline]
fn pattern(
    program: &Program,
    fields: &Fields,
    (stream, width): (&Stream, u32),
    position: [u32; 2],
) -> Result<(Option<Pattern>, bool), Unproved> {
    let own = stream.at(fields, position);
    if own.vague_length || own.elements().map_err(|_| Unproved)? == 0 || own.vague_place {
        return Ok((None, own.vague_length || own.vague_place));
    }
    Ok((Some(own.pattern(width, program.region.data_bytes).map_err(|_| Unproved)?), false))
}

impl Lockstep<'_, '_> {
    pub(super) fn vector(
        &mut self,
        group: &mut Group,
        op: Operation,
        places: [Option<Place>; 4],
        thread: Option<u8>,
    ) -> Result<(), Unproved> {
        self.ledger.spend(ISSUE_WORK);
        let (mut traffic, mut accesses) = (Traffic { thread, ..Traffic::default() }, [const { None }; 4]);
        let mut elements = None;
        for (at, place) in places.iter().enumerate() {
            let Some(Place::Stream(desc)) = *place else { continue };
            let (stream, width) = (*group.stream(desc), if at < 2 { op.lane } else { op.to }.bytes() as u32);
            if at < RESULT && places[..at].contains(place) && (at < 2 || op.lane == op.to) {
                continue;
            }
            let mut lengths = &stream.values[Stream::LENGTHS];
            match stream.kind {
                Kind::Memory => {
                    let refills = at == RESULT && op.op == LaneOp::Move && traffic.inputs[0].is_some();
                    let sharing = if refills { Sharing::Receive } else { Sharing::new(at == RESULT) };
                    accesses[at] = Some(self.access(group, &stream, width, sharing)?);
                }
                Kind::Queue { flow, queue, packed }
                    if (flow == Flow::Output) == (at == RESULT) && (!packed || width == 2) =>
                {
                    lengths = &lengths[..1];
                    let counts = self.fields.distinct(lengths[0], group.mask);
                    let is_twice = at < RESULT && traffic.inputs[0].is_some_and(|first| first.0 == queue);
                    if is_twice || counts.iter().any(|it| !it.is_known() || u64::from(it.bits) > MAX_ELEMENTS) {
                        return Err(Unproved);
                    }
                    let second = usize::from(traffic.inputs[0].is_some());
                    *if at == RESULT { &mut traffic.output } else { &mut traffic.inputs[second] } =
                        Some((queue, packed));
                }
                _ => return Err(Unproved),
            }
            let times = Operation::new(LaneOp::Mul, Lane::I32);
            let outer = lengths[1..].iter().filter(|&&length| length != Field::known(1));
            let count = outer.fold(lengths[0], |count, &length| self.compute(times, [count, length, Field::NONE]));
            let is_exact =
                matches!(stream.kind, Kind::Queue { .. }) || self.fields.known(group.mask, count) == group.mask;
            match elements {
                Some(other) if other == count => {}
                // A length that data chooses has been assumed to be right.
                Some(other) if !self.agree(group.mask, other, count) => return Err(Unproved),
                _ if is_exact || elements.is_none() => elements = Some(count),
                _ => {}
            }
        }
        for (at, place) in places.iter().enumerate() {
            if let Some(Place::Stream(desc)) = place.filter(|_| !places[..at].contains(place)) {
                let [base, step] = [Stream::BASE, Stream::STEP].map(|at| group.stream(desc).values[at]);
                group.stream(desc).values[Stream::BASE] = self.add(base, step);
            }
        }
        if let Some(result) = &accesses[RESULT] {
            group.memory.forget(self.fields, &result.hull);
        }
        let result = if let Some(Place::Reg(reg)) = places[RESULT] { Some(reg) } else { None };
        result.into_iter().filter(|_| thread.is_none()).for_each(|reg| self.blank(group, reg));
        match elements.filter(|_| traffic.inputs[0].or(traffic.output).is_some()) {
            Some(elements) => self.transfer(group, traffic, elements, accesses.into_iter().flatten().collect(), result),
            None if thread.is_some() => Err(Unproved),
            None => Ok(()),
        }
    }

    /// Whether two lengths are equal on all the PEs of a mask that know both.
    fn agree(&mut self, mask: Field, a: Field, b: Field) -> bool {
        let known = self.fields.known(mask, a);
        let known = self.fields.known(known, b);
        self.fields.equal(known, a, b) == known
    }

    /// Checks that a stream of memory keeps to live buffers, and off weights and what is in flight.
    pub(super) fn access(
        &mut self,
        group: &Group,
        stream: &Stream,
        width: u32,
        sharing: Sharing,
    ) -> Result<Access, Unproved> {
        let (Survey { hull, is_vague }, program) = (self.survey(group, stream, width)?, self.program);
        if is_vague {
            self.assume(Reason::DataAccess, group.pc, group.mask);
        }
        let (is_written, meets) =
            (sharing != Sharing::Read, |other: &Range<u32>| other.start < hull.end && hull.start < other.end);
        for flight in &group.flights {
            for other in flight.accesses.iter().filter(|other| (is_written || other.is_written) && meets(&other.hull)) {
                let both = self.fields.and(group.mask, flight.mask);
                if self.overlap(both, [(*stream, width), (other.stream, other.width)])? {
                    return Err(Unproved);
                }
            }
        }
        for &at in program.weights_near(&hull).filter(|_| is_written) {
            let weight = &program.buffers[at];
            let holders = *self.notes.streams.holders.entry(at).or_insert_with(|| {
                let grid = [0, 1].map(|axis| self.fields.partition(weight.roles(axis)));
                self.fields.tabulate(grid, |_, position| Word::known(weight.is_on(position).into()))
            });
            let (both, mut bytes) =
                (self.fields.and(group.mask, holders), Stream::open(Kind::Memory, Field::known(weight.bytes.start)));
            bytes.values[Stream::LENGTHS.start] = Field::known(weight.bytes.len() as u32);
            match self.overlap(both, [(*stream, width), (bytes, 1)])? {
                true if sharing == Sharing::Receive => self.assume(Reason::Refill, group.pc, both),
                true => return Err(Unproved),
                false => {}
            }
        }
        Ok(Access { stream: *stream, width, hull, is_written })
    }

    fn survey(&mut self, group: &Group, stream: &Stream, width: u32) -> Result<Survey, Unproved> {
        let program = self.program;
        let look = |fields: &Fields, position| {
            let (own, is_vague) = pattern(program, fields, (stream, width), position)?;
            let within = program.within[group.pc as usize];
            match own.and_then(|own| program.lifetimes.fault(program.region, group.caller(), own.hull(), within)) {
                Some(_) => Err(Unproved),
                None => Ok(Survey { hull: own.map_or(0..0, |own| own.hull()), is_vague }),
            }
        };
        if stream.values.iter().all(|value| value.word().is_some()) {
            return look(self.fields, [0, 0]);
        }
        let key = (group.pc, group.caller(), group.mask, *stream, width);
        if let Some(survey) = self.notes.streams.done.get(&key) {
            return Ok(survey.clone());
        }
        let mut all = Survey { hull: 0..0, is_vague: false };
        for position in self.fields.members(group.mask, stream.values) {
            let Survey { hull, is_vague } = look(self.fields, position)?;
            self.ledger.spend(2);
            all.is_vague |= is_vague;
            if all.hull.is_empty() {
                all.hull = hull;
            } else if !hull.is_empty() {
                all.hull = all.hull.start.min(hull.start)..all.hull.end.max(hull.end);
            }
        }
        self.ledger.spend(2 * ISSUE_WORK);
        self.notes.streams.done.insert(key, all.clone());
        Ok(all)
    }

    /// Whether two streams share a byte on any PE of a mask.
    fn overlap(&mut self, mask: Field, pair: [(Stream, u32); 2]) -> Result<bool, Unproved> {
        if mask == Field::NONE || self.notes.streams.apart.contains(&(mask, pair)) {
            return Ok(false);
        }
        for position in self.fields.members(mask, pair.iter().flat_map(|it| it.0.values)) {
            let [a, b] = [0, 1].map(|at| pattern(self.program, self.fields, (&pair[at].0, pair[at].1), position));
            self.ledger.spend(4);
            if let (Some(a), Some(b)) = (a?.0, b?.0)
                && a.may_meet(&b)
            {
                self.ledger.spend((a.elements() + b.elements()) as usize);
                if self.ledger.is_spent() || a.shared_byte(&b).is_some() {
                    return Ok(true);
                }
            }
        }
        self.notes.streams.apart.insert((mask, pair));
        Ok(false)
    }
}
