//! Takes rows at places that are constants, such as the columns of a sparse matrix.
//!
//! They are [inspected](inspect) when compiling. Each PE gets a table of its own, which one loop for each direction follows.

mod inspect;

use std::hash::BuildHasher;
use std::sync::{Arc, Mutex};

use rustc_hash::{FxBuildHasher, FxHashMap};
use waferc_fabric::isa::{Condition, Desc, Field, Inst, Lane, LaneOp, Place, Stream};
use waferc_ir::{Array, Axis, ChannelKind, Element, Layout, Pattern, Spread};

use self::inspect::{Inspection, Leg, Role};
use super::traffic::Traffic;
use super::{KERNEL_SETUP, Step, Tiles, Timing, Unary};
use crate::asm::{Asm, Val, Var, imm};
use crate::patterns::both_ways;
use crate::tile::{keep_to, rows};
use crate::writer::Writer;

/// The instructions that copy a row of one word, and that start the copy of a longer one.
const WORD: f64 = 3.0;
const ROW: f64 = 5.0;
/// Those that go round a loop of such copies, which has up to `UNROLL` of them for the result.
const TRIP: f64 = 3.0;
const UNROLL: usize = 8;
/// Those of a round, and those that start a leg.
const ROUND: f64 = 23.0;
const LEG: f64 = 16.0;

/// What the planner needs to know of an inspection.
#[derive(Clone)]
struct Summary {
    /// The axis along which rows travel first.
    first: Axis,
    legs: Vec<(Axis, bool)>,
    cycles: f64,
    /// The most rows that a PE holds, and the most fields in its table.
    held: usize,
    fields: usize,
    /// The rows that cross a link, along each axis, and the most links that one crosses.
    hops: [f64; 2],
    reach: [f64; 2],
}

/// An inspection takes a pass over all the rows, and every stage of every trial asks for the same one.
static SUMMARIES: Mutex<Option<FxHashMap<u64, Summary>>> = Mutex::new(None);
const MOST_SUMMARIES: usize = 1 << 12;

pub struct Take<'a> {
    on: Unary<'a>,
    dim: usize,
    rows: &'a Array,
    summary: Summary,
}

impl<'a> Take<'a> {
    pub fn new(on @ Unary { machine, from, to }: Unary<'a>, dim: usize, rows: &'a Arc<Array>) -> Self {
        let costs = [machine.flight(1.0), machine.issues(1.0), machine.moving(1.0, 4)].map(f64::to_bits);
        let key = FxBuildHasher.hash_one((dim, rows, from, to, machine.size, costs));
        let summaries = || SUMMARIES.lock().expect("no thread fails while it has them");
        let known = summaries().get_or_insert_default().get(&key).cloned();
        let summary = known.unwrap_or_else(|| {
            let firsts = Axis::BOTH.into_iter().take(from.layout.splits_of(dim).count().max(1));
            let each = firsts
                .map(|first| summarise(&Inspection::new(dim, rows, [from, to], machine.size, first), on, dim, first));
            each.min_by(|a, b| a.cycles.total_cmp(&b.cycles)).expect("there is an axis")
        });
        let mut summaries = summaries();
        summaries.take_if(|all| all.len() > MOST_SUMMARIES);
        summaries.get_or_insert_default().insert(key, summary.clone());
        Self { on, dim, rows, summary }
    }

    fn row_bytes(&self) -> usize {
        let (lane, outer, inner) = rows(self.on.from, self.dim);
        lane.bytes() * outer * inner
    }

    /// The lane and the type of the tables' fields.
    fn field(&self) -> (Lane, Element) {
        if self.scratch_bytes() <= u16::MAX.into() { (Lane::U16, Element::U16) } else { (Lane::I32, Element::I32) }
    }

    /// For each leg the count of the rows to pack and their offsets, and the count of its rounds and their lanes; and then the offsets of
    /// the result's rows.
    fn table(&self, role: &Role) -> Vec<u64> {
        let (row, lanes) = (self.row_bytes() as u64, self.row_bytes() / rows(self.on.from, self.dim).0.bytes());
        let offset = |&place: &u32| u64::from(place) * row;
        let mut table = Vec::new();
        for leg in &role.legs {
            table.extend([leg.packed.len() as u64].into_iter().chain(leg.packed.iter().map(offset)));
            table.push(busy_rounds(leg).count() as u64);
            table.extend(busy_rounds(leg).flatten().map(|&count| u64::from(count) * lanes as u64));
        }
        table.extend(role.picked.iter().map(offset));
        table.resize(self.summary.fields, 0);
        table
    }
}

fn busy_rounds(leg: &Leg) -> impl Iterator<Item = &[u32; 2]> {
    leg.rounds.iter().filter(|&&round| round != [0; 2])
}

/// Follows every PE's clock through the rounds.
fn summarise(inspection: &Inspection, Unary { machine, from, .. }: Unary<'_>, dim: usize, first: Axis) -> Summary {
    let (Inspection { roles, legs, .. }, (lane, outer, inner)) = (inspection, rows(from, dim));
    let lanes = (outer * inner) as f64;
    let copy = if lanes == 1.0 { WORD } else { ROW + machine.moving(lanes, if inner > 1 { lane.bytes() } else { 1 }) };
    let (mut clocks, mut hops, mut reach) = (vec![0.0_f64; roles.len()], [0.0; 2], [0.0_f64; 2]);
    for (at, &way) in legs.iter().enumerate() {
        let rounds = roles.iter().map(|role| role.legs[at].rounds.len()).max().unwrap_or(0);
        reach[way.0 as usize] = reach[way.0 as usize].max(rounds as f64);
        for (clock, role) in clocks.iter_mut().zip(roles) {
            *clock += LEG + role.legs[at].packed.len() as f64 * (copy + TRIP);
        }
        for round in 0..rounds {
            let before = clocks.clone();
            for (pe, role) in roles.iter().enumerate() {
                let Some(counts) = role.legs[at].rounds.get(round).filter(|&&it| it != [0; 2]) else { continue };
                let ([sent, received], setup) =
                    (counts.map(|count| f64::from(count) * lanes), ROUND + machine.issues(2.0) + machine.waits(1.0));
                let sender = (received > 0.0).then(|| before[inspection.beyond(pe, (way.0, !way.1), 1)]);
                let arrived = sender.map_or(0.0, |start| start + machine.flight(1.0) / 2.0 + received);
                clocks[pe] = setup + arrived.max(before[pe] + sent + received);
                hops[way.0 as usize] += f64::from(counts[0]);
            }
        }
    }
    let picked = roles[0].picked.len();
    let fields =
        |role: &Role| role.legs.iter().map(|leg| 2 + leg.packed.len() + 2 * busy_rounds(leg).count()).sum::<usize>();
    let picking = picked as f64 * (copy + TRIP / unrolling(picked) as f64);
    Summary {
        first,
        legs: legs.clone(),
        cycles: 2.0 * KERNEL_SETUP + machine.copy(from) + clocks.into_iter().fold(0.0, f64::max) + picking,
        held: roles.iter().map(|role| role.held as usize).max().unwrap_or(0),
        fields: picked + roles.iter().map(fields).max().unwrap_or(0),
        hops,
        reach,
    }
}

fn unrolling(count: usize) -> usize {
    (1..=UNROLL).rfind(|&unroll| count.is_multiple_of(unroll)).expect("one divides it")
}

impl Step for Take<'_> {
    fn name(&self) -> &'static str {
        "gather"
    }

    fn algorithm(&self) -> String {
        "rows relayed by tables of each PE".into()
    }

    fn channels(&self) -> Vec<Pattern> {
        self.summary.legs.iter().map(|&(axis, way)| both_ways(ChannelKind::Hop, axis)[usize::from(way)]).collect()
    }

    fn scratch_bytes(&self) -> usize {
        self.summary.held.saturating_mul(self.row_bytes()).next_multiple_of(4)
    }

    fn code_bytes(&self) -> usize {
        100 + 140 * self.summary.legs.len()
    }

    fn table_bytes(&self) -> usize {
        self.summary.fields * self.field().0.bytes()
    }

    fn cycles(&self) -> f64 {
        if self.on.machine.target.microthreads == 0 { f64::INFINITY } else { self.summary.cycles }
    }

    fn timing(&self) -> Timing {
        Timing::Together(self.summary.legs.iter().map(|leg| leg.0).collect())
    }

    fn traffic(&self) -> Traffic {
        let (Unary { machine, to, .. }, words) =
            (self.on, (self.row_bytes() / rows(self.on.from, self.dim).0.bytes()) as f64);
        let others =
            Axis::BOTH.into_iter().filter(|&axis| to.layout.split(axis).is_none_or(|split| split.0 != self.dim));
        let copies: f64 = others.map(|axis| machine.holders(to, axis)).product();
        Traffic {
            hops: self.summary.hops.map(|rows| rows * words * copies),
            reach: self.summary.reach,
            ..Traffic::default()
        }
    }

    fn write(&self, writer: &mut Writer<'_>, asm: &mut Asm, Tiles { operands, results, scratch }: Tiles<'_>) {
        let (&Self { on: Unary { machine, from, to }, dim, .. }, done) = (self, asm.label());
        let (inspection, (field, element)) =
            (Inspection::new(dim, self.rows, [from, to], machine.size, self.summary.first), self.field());
        let ([width, height], (lane, outer, inner)) = (inspection.grid, rows(from, dim));
        let travels = |axis: Axis| from.layout.split(axis).is_some_and(|split| split.0 == dim);
        for axis in Axis::BOTH {
            let taking_part =
                if travels(axis) { 0..inspection.grid[axis as usize] } else { to.holders(axis, machine.size) };
            keep_to(asm, axis, taking_part, machine.size, done);
        }
        let fields = inspection.roles.iter().flat_map(|role| self.table(role));
        let tables = Array::from_bits(element, vec![height, width, self.summary.fields], fields);
        let [x, y] =
            [1, 0].map(|dim| if tables.shape[dim] > 1 { Spread::Split { dim, block: 1 } } else { Spread::Replicated });
        let table = writer.tables.constant(&mut writer.linker, tables, Layout::new(x, y));

        // In the buffer, each row lies in one piece.
        let (own, lanes) = (from.extent(dim), outer * inner);
        let by_rows =
            [(inner, 1), (outer, own * inner), (own, inner)].map(|(length, stride)| (imm(length), imm(stride)));
        let source = asm.open_merged(Desc(0), operands[0].address, &by_rows);
        let front = asm.open(Desc(1), Stream::Memory(scratch), imm(own * lanes));
        asm.copy(lane, front, source);

        let (table, end) = (asm.var(imm(table)), asm.add(scratch, imm(own * self.row_bytes())));
        let (follower, end) = (Follower { table, field, lane, lanes, buffer: scratch }, asm.var(end));
        for pattern in self.channels() {
            let (last, ends) = (asm.var(end), machine.needed(pattern));
            follower.open_rows(asm, &[(imm(lanes), imm(1))]);
            follower.each(asm, 1, |asm| {
                follower.copy_row(asm, 0, end.into(), 0);
                asm.update(end, LaneOp::Add, imm(self.row_bytes()));
            });
            let streams = [Stream::Memory(scratch), ends.leaving(false), Stream::Memory(scratch), ends.arriving(false)];
            let [sent, output, kept, input] =
                [0, 1, 2, 3].map(|desc| asm.open(Desc(desc), streams[usize::from(desc)], imm(1)));
            follower.each(asm, 2, |asm| {
                let counts = [0, 1].map(|at| follower.load(asm, at));
                for (side, base) in [last, end].into_iter().enumerate() {
                    let desc = 2 * side as u8;
                    asm.describe(Desc(desc), Field::Base, base);
                    (desc..desc + 2).for_each(|desc| asm.describe(Desc(desc), Field::Length(0), counts[side]));
                    if side == 0 { asm.copy_on(0, lane, output, sent) } else { asm.copy(lane, kept, input) }
                }
                asm.assign(last, end);
                let bytes = asm.mul(counts[1], imm(lane.bytes()));
                asm.update(end, LaneOp::Add, bytes);
                asm.push(Inst::Wait { thread: 0 });
            });
        }
        let (picked, step) = (inspection.roles[0].picked.len(), inner * lane.bytes());
        follower.open_rows(asm, &[(imm(inner), imm(1)), (imm(outer), imm(picked * inner))]);
        let unroll = unrolling(picked);
        asm.repeat(imm(picked / unroll), &[(results[0].address, (unroll * step) as i64)], |asm, place| {
            (0..unroll).for_each(|at| follower.copy_row(asm, at, place[0], at * step));
            asm.update(table, LaneOp::Add, imm(unroll * field.bytes()));
        });
        asm.place(done);
    }
}

/// Code that walks a PE's table.
struct Follower {
    table: Var,
    field: Lane,
    /// A row has so many of these.
    lane: Lane,
    lanes: usize,
    buffer: Val,
}

impl Follower {
    fn load(&self, asm: &mut Asm, field: usize) -> Var {
        asm.load(self.field, self.table, (field * self.field.bytes()) as i32)
    }

    /// Reads a count, and then runs `body` on so many entries of these fields.
    fn each(&self, asm: &mut Asm, fields: usize, body: impl FnOnce(&mut Asm)) {
        let (count, step) = (self.load(asm, 0), fields * self.field.bytes());
        asm.update(self.table, LaneOp::Add, imm(self.field.bytes()));
        asm.unless(Condition::Eq, count, imm(0), |asm| {
            let (end, top) = (asm.offset(self.table, count, step as i64), asm.here());
            body(asm);
            asm.update(self.table, LaneOp::Add, imm(step));
            asm.branch(Condition::Ne, self.table, end, top);
        });
    }

    /// Prepares to copy rows of several lanes to places that have these dimensions.
    fn open_rows(&self, asm: &mut Asm, places: &[(Val, Val)]) {
        if self.lanes > 1 {
            asm.open(Desc(0), Stream::Memory(self.buffer), imm(self.lanes));
            asm.open_merged(Desc(1), self.buffer, places);
        }
    }

    /// Copies the row that a field names to so many bytes after `place`.
    fn copy_row(&self, asm: &mut Asm, field: usize, place: Val, bytes: usize) {
        let offset = self.load(asm, field);
        if let (1, waferc_fabric::isa::Operand::Imm(buffer)) = (self.lanes, self.buffer) {
            let element = asm.load(self.lane, offset, buffer);
            return asm.store(self.lane, element, place, bytes as i32);
        }
        for (desc, base) in [asm.add(offset, self.buffer), asm.add(place, imm(bytes))].into_iter().enumerate() {
            asm.describe(Desc(desc as u8), Field::Base, base);
        }
        asm.copy(self.lane, Place::Stream(Desc(1)), Place::Stream(Desc(0)));
    }
}
