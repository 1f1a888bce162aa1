//! The routines that carry an exchange's records.
//!
//! A record is the number of its PE, a word with its address and length, and then a word for each element. A round
//! sweeps east, west, south and north. In a sweep a PE sends its own records on a microthread, keeps or forwards
//! those that arrive until END, and sends END. A sweep is a chain in which words flow one way, so it cannot
//! deadlock; and no PE releases more than its outbox in a round, so the buffer at the turn cannot overflow.
//!
//! END also says whether anyone behind it has more to send. After the four sweeps every PE knows that of all the
//! others, so all run the same number of rounds.

use waferc_fabric::isa::{Condition, Desc, Field, Inst, Lane, LaneOp, Operation, Place, Stream};
use waferc_ir::{Axis, Channel};

use crate::asm::{Asm, Routine, Val, Var, imm};
use crate::machine::Machine;
use crate::patterns::{backward, forward, hop};
use crate::tile::bits_lane;
use crate::writer::{Shared, Writer};

pub const HEADER_WORDS: usize = 2;
/// The low bits of a record's second word hold its length.
const LENGTH_BITS: i32 = 10;
/// A PE's number is its x, shifted by this, plus its y.
const ROW_BITS: i32 = 15;
/// END is negative, as no PE's number is. Two are merged by bitwise or.
const END_LAST: i32 = -2;
const END_MORE: i32 = -1;

/// The words of state, as offsets. Each axis has a buffer with two stacks: records that go forward grow up from its
/// start, and those that go backward grow down from its end.
mod state {
    pub const START: [i32; 2] = [0, 4];
    pub const END: [i32; 2] = [4, 8];
    pub const UP: [i32; 2] = [12, 20];
    pub const DOWN: [i32; 2] = [16, 24];
    /// The PEs along each axis that take part, or 0 where nothing travels.
    pub const LENGTH: [i32; 2] = [28, 32];
    /// The bytes that this PE may still release in this round.
    pub const ALLOWANCE: i32 = 36;
    pub const VERDICT: i32 = 40;
    pub const ELEMENT_BYTES: i32 = 44;
    pub const WORDS: u32 = 12;
}

#[derive(Clone, Copy)]
pub struct Transport {
    /// Takes the scratch, the bytes of the outbox and of the turn buffer, and the lengths along x and y.
    pub begin: Routine,
    /// Takes a PE's number, an address and a length; descriptor 0 streams the elements.
    pub post: Routine,
    round: Routine,
    state: Val,
}

impl Transport {
    /// Runs a round for a PE that has posted everything. The value is not zero if others have more.
    pub fn last_round(&self, asm: &mut Asm) -> Val {
        asm.store(Lane::I32, imm(END_LAST), self.state, state::VERDICT);
        asm.call(self.round, &[]);
        let verdict = asm.load(Lane::I32, self.state, state::VERDICT);
        asm.sub(verdict, imm(END_LAST))
    }
}

pub fn pe_number(asm: &mut Asm, [x, y]: [Val; 2]) -> Val {
    let column = asm.op(LaneOp::Shl, x, imm(ROW_BITS));
    asm.op(LaneOp::Or, column, y)
}

fn own_number(asm: &mut Asm) -> Val {
    pe_number(asm, Axis::BOTH.map(|axis| asm.coordinate(axis).into()))
}

impl Transport {
    /// The routines for elements of this many bytes.
    pub fn new(writer: &mut Writer<'_>, bytes: usize) -> Self {
        let machine = writer.machine;
        let state = *writer.exchange_state.get_or_insert_with(|| writer.linker.words(state::WORDS));
        let round = writer.shared(Shared::Round, 0, |_, asm, _| round(asm, &machine, state));
        let begin = writer.shared(Shared::Begin(bytes), 5, |_, asm, params| begin(asm, state, bytes, params));
        let post =
            writer.shared(Shared::Post(bytes), 3, |_, asm, params| post(asm, state, bits_lane(bytes), round, params));
        Self { begin, post, round, state }
    }
}

fn begin(asm: &mut Asm, state: Val, bytes: usize, params: &[Val]) {
    let &[scratch, outbox, turn, columns, rows] = params else { unreachable!("it has five parameters") };
    let middle = asm.add(scratch, outbox);
    let end = asm.add(middle, turn);
    let bounds = [(scratch, state::START[0]), (middle, state::START[1]), (end, state::END[1])];
    let rest = [(columns, state::LENGTH[0]), (rows, state::LENGTH[1]), (imm(bytes), state::ELEMENT_BYTES)];
    for (value, field) in bounds.into_iter().chain(rest) {
        asm.store(Lane::I32, value, state, field);
    }
    empty(asm, state, [scratch, middle, end]);
}

/// Empties the stacks, given the start of the outbox, of the turn buffer, and the end of that.
fn empty(asm: &mut Asm, state: Val, bounds: [Val; 3]) {
    for axis in 0..2 {
        asm.store(Lane::I32, bounds[axis], state, state::UP[axis]);
        asm.store(Lane::I32, bounds[axis + 1], state, state::DOWN[axis]);
    }
    let allowance = asm.sub(bounds[1], bounds[0]);
    asm.store(Lane::I32, allowance, state, state::ALLOWANCE);
}

fn record_bytes(asm: &mut Asm, length: Val) -> Val {
    asm.offset(imm(4 * HEADER_WORDS), length, 4)
}

/// Starts a record on the stack for its way, and returns the stream for its elements. `stacks` is the address of
/// that axis's `UP`, which its `DOWN` follows.
fn stack(asm: &mut Asm, stacks: Val, me: Val, header: [Val; 2], length: Val, desc: Desc) -> Place<Var> {
    let (bytes, placed) = (record_bytes(asm, length), asm.label());
    let record = asm.load(Lane::I32, stacks, 0);
    asm.unless(Condition::Lt, header[0], me, |asm| {
        let top = asm.add(record, bytes);
        asm.store(Lane::I32, top, stacks, 0);
        asm.jump(placed);
    });
    let bottom = asm.load(Lane::I32, stacks, 4);
    asm.push(Inst::Scalar { op: Operation::new(LaneOp::Sub, Lane::I32), dst: record, a: bottom, b: bytes });
    asm.store(Lane::I32, record, stacks, 4);
    asm.place(placed);
    asm.store(Lane::I32, header[0], record, 0);
    asm.store(Lane::I32, header[1], record, 4);
    let elements = asm.add(record, imm(4 * HEADER_WORDS));
    asm.open(desc, Stream::Memory(elements), length)
}

/// Moves elements between their own width and whole words.
fn resize(lane: Lane, to: Lane) -> Operation {
    Operation { op: if lane == to { LaneOp::Move } else { LaneOp::Convert }, lane, to }
}

fn post(asm: &mut Asm, state: Val, lane: Lane, round: Routine, params: &[Val]) {
    let &[pe, address, length] = params else { unreachable!("it has three parameters") };
    let (me, source, end) = (own_number(asm), Place::Stream(Desc(0)), asm.label());
    asm.unless(Condition::Ne, pe, me, |asm| {
        let target = asm.open(Desc(1), Stream::Memory(address), length);
        asm.copy(lane, target, source);
        asm.jump(end);
    });
    let (bytes, fits) = (record_bytes(asm, length), asm.label());
    let again = asm.here();
    let allowance = asm.load(Lane::I32, state, state::ALLOWANCE);
    asm.branch(Condition::Ge, allowance, bytes, fits);
    asm.store(Lane::I32, imm(END_MORE), state, state::VERDICT);
    asm.call(round, &[]);
    asm.jump(again);
    asm.place(fits);
    let allowance = asm.sub(allowance, bytes);
    asm.store(Lane::I32, allowance, state, state::ALLOWANCE);

    let [along_x, along_y] = state::UP.map(|field| asm.add(state, imm(field)));
    let (stacks, difference) = (asm.var(along_x), asm.op(LaneOp::Xor, pe, me));
    let columns = asm.op(LaneOp::Shr, difference, imm(ROW_BITS));
    asm.unless(Condition::Ne, columns, imm(0), |asm| asm.assign(stacks, along_y));
    let place = asm.op(LaneOp::Shl, address, imm(LENGTH_BITS));
    let place = asm.op(LaneOp::Or, place, length);
    let elements = stack(asm, stacks.into(), me, [pe, place], length, Desc(1));
    asm.vector(resize(lane, Lane::U32), elements, &[source]);
    asm.place(end);
}

/// It runs in the middle of a sender's loops, so it keeps every register and the first two descriptors.
fn round(asm: &mut Asm, machine: &Machine<'_>, state: Val) {
    let (me, verdict) = (own_number(asm), asm.load(Lane::I32, state, state::VERDICT));
    for axis in Axis::BOTH {
        let channel = |toward| machine.channel(hop(toward));
        let (Some(there), Some(back)) = (channel(forward(axis)), channel(backward(axis))) else { continue };
        let (at, idle) = (axis as usize, asm.label());
        let length = asm.load(Lane::I32, state, state::LENGTH[at]);
        asm.branch(Condition::Eq, length, imm(0), idle);
        let last = asm.sub(length, imm(1));
        let sweep = Sweep { state, me, verdict, axis };
        sweep.write(asm, there, [imm(0), last], [state::START[at], state::UP[at]]);
        sweep.write(asm, back, [last, imm(0)], [state::DOWN[at], state::END[at]]);
        asm.place(idle);
    }
    asm.store(Lane::I32, verdict, state, state::VERDICT);
    let bounds =
        [state::START[0], state::START[1], state::END[1]].map(|field| asm.load(Lane::I32, state, field).into());
    empty(asm, state, bounds);
}

struct Sweep {
    state: Val,
    me: Val,
    verdict: Var,
    axis: Axis,
}

impl Sweep {
    /// Sweeps from the PE at `first` to that at `last`. The fields in `own` bound this PE's records.
    fn write(&self, asm: &mut Asm, channel: &Channel, [first, last]: [Val; 2], own: [i32; 2]) {
        let coordinate = asm.coordinate(self.axis);
        let (input, output) = (
            Stream::Input { queue: channel.input, packed: false },
            Stream::Output { queue: channel.output, packed: false },
        );
        let [start, end] = own.map(|field| asm.load(Lane::I32, self.state, field));
        asm.unless(Condition::Eq, start, end, |asm| {
            let bytes = asm.sub(end, start);
            let words = asm.op(LaneOp::Shr, bytes, imm(2));
            let (records, out) =
                (asm.open(Desc(2), Stream::Memory(start.into()), words), asm.open(Desc(3), output, words));
            let op = Operation::new(LaneOp::Move, Lane::U32);
            asm.push(Inst::Vector { op, dst: out, sources: [Some(records), None, None], thread: Some(0) });
        });
        asm.unless(Condition::Eq, coordinate, first, |asm| {
            let (arriving, leaving) = (asm.open(Desc(4), input, imm(1)), asm.open(Desc(5), output, imm(1)));
            let (pe, place, ended) = (asm.fresh(), asm.fresh(), asm.label());
            let next = asm.here();
            asm.push(Inst::Receive { dst: pe, queue: channel.input });
            asm.branch(Condition::Lt, pe, imm(0), ended);
            asm.push(Inst::Receive { dst: place, queue: channel.input });
            let length = asm.op(LaneOp::And, place, imm((1 << LENGTH_BITS) - 1));
            asm.describe(Desc(4), Field::Length(0), length);
            let (here, position) = match self.axis {
                Axis::X => (coordinate.into(), asm.op(LaneOp::Shr, pe, imm(ROW_BITS))),
                Axis::Y => (self.me, pe.into()),
            };
            asm.unless(Condition::Eq, position, here, |asm| {
                asm.push(Inst::Wait { thread: 0 });
                [pe, place].into_iter().for_each(|src| asm.push(Inst::Send { queue: channel.output, src }));
                asm.describe(Desc(5), Field::Length(0), length);
                asm.copy(Lane::U32, leaving, arriving);
                asm.jump(next);
            });
            if self.axis == Axis::X {
                asm.unless(Condition::Eq, pe, self.me, |asm| {
                    let stacks = asm.add(self.state, imm(state::UP[1]));
                    let elements = stack(asm, stacks, self.me, [pe.into(), place.into()], length, Desc(6));
                    asm.copy(Lane::U32, elements, arriving);
                    asm.jump(next);
                });
            }
            let address = asm.fresh();
            asm.push(Inst::Scalar {
                op: Operation::new(LaneOp::Shr, Lane::U32),
                dst: address,
                a: place,
                b: imm(LENGTH_BITS),
            });
            let target = asm.open(Desc(6), Stream::Memory(address.into()), length);
            let bytes = asm.load(Lane::I32, self.state, state::ELEMENT_BYTES);
            for lane in [Lane::U32, Lane::U16, Lane::U8] {
                asm.unless(Condition::Ne, bytes, imm(lane.bytes()), |asm| {
                    asm.vector(resize(Lane::U32, lane), target, &[arriving]);
                    asm.jump(next);
                });
            }
            asm.place(ended);
            asm.update(self.verdict, LaneOp::Or, pe);
        });
        asm.push(Inst::Wait { thread: 0 });
        asm.unless(Condition::Eq, coordinate, last, |asm| {
            asm.push(Inst::Send { queue: channel.output, src: self.verdict })
        });
    }
}
