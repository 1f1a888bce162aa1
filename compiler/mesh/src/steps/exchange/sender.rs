//! Walks a PE's part of a move's source, and finds the PE and address of each run of elements.
//!
//! The loops follow the source tile. They carry the element's row-major index in the whole result, from which its
//! place follows by division, whatever the result's shape and layout.

use waferc_fabric::isa::{Condition, Desc, Field, LaneOp, Stream};
use waferc_ir::dist::{self, Placed};
use waferc_ir::{Axis, Digit, Piece, Range, Spread, row_major_strides};

use super::transport::pe_number;
use crate::asm::{Asm, Label, Routine, Val, imm};
use crate::tile;
use crate::tile::{Tile, bits_lane};

/// One or more dimensions of the source, walked as one.
#[derive(Clone, Copy)]
struct Level {
    /// The source's dimension, and how many elements of this level each of its indices stands for.
    dim: usize,
    scale: usize,
    range: Range,
    /// From one step to the next: elements of the source tile, and of the whole result.
    source_stride: usize,
    result_step: usize,
}

struct Sender<'a> {
    from: Tile<'a>,
    to: Tile<'a>,
    /// The routine that takes a record, and the most elements in one. With none, all stay on their PE.
    post: Option<(Routine, usize)>,
}

pub fn write(
    asm: &mut Asm,
    size: [usize; 2],
    from: Tile<'_>,
    to: Tile<'_>,
    piece: Option<&Piece>,
    post: Option<(Routine, usize)>,
) {
    let (shape, done) = (from.tensor.shape, asm.label());
    let whole = shape.iter().map(|&size| Range::new(size, 0, 0)).collect();
    let ranges = piece.unwrap_or(&whole);
    let result_strides = row_major_strides(if piece.is_some() { to.tensor.shape } else { shape });
    let source_strides = row_major_strides(&from.tensor.tile());
    let is_split = |dim| from.tensor.layout.splits_of(dim).next().is_some();
    let (mut levels, mut skipped): (Vec<Level>, _) = (Vec::new(), 0);
    for (dim, &range) in ranges.iter().enumerate() {
        let level = Level {
            dim,
            scale: 1,
            range,
            source_stride: source_strides[dim],
            result_step: range.to_step * result_strides[dim],
        };
        let entire = !is_split(dim) && (range.count, range.from_step) == (shape[dim], 1);
        match levels.last_mut() {
            _ if range.count == 1 && !is_split(dim) => skipped += range.from * level.source_stride,
            Some(outer)
                if entire
                    && outer.range.from_step == 1
                    && outer.source_stride == range.count * level.source_stride
                    && outer.result_step == range.count * level.result_step =>
            {
                let range = Range::new(outer.range.count * range.count, outer.range.from * range.count, 0);
                *outer = Level { dim: outer.dim, scale: outer.scale * level.range.count, range, ..level };
            }
            _ => levels.push(level),
        }
    }
    tile::keep_to_holders(asm, from.tensor, size, done);
    let first: usize = ranges.iter().zip(&result_strides).map(|(range, stride)| range.to * stride).sum();
    let bytes = from.tensor.element.bytes() as i64;
    let (mut address, mut index, mut counts) = (asm.offset(from.address, imm(skipped), bytes), imm(first), Vec::new());
    for level in &levels {
        let (step, count, position) = own_steps(asm, from.tensor, level, done);
        address = asm.offset(address, position, level.source_stride as i64 * bytes);
        index = asm.offset(index, step, level.result_step as i64);
        counts.push(count);
    }
    Sender { from, to, post }.walk(asm, &levels, &counts, address, index);
    asm.place(done);
}

/// The first of a level's steps that fall in this PE's tile, how many do, and the first's position in the tile.
fn own_steps(asm: &mut Asm, source: Placed<'_>, level: &Level, none: Label) -> (Val, Val, Val) {
    let (layout, range) = (source.layout, level.range);
    let Some((_, block)) = layout.splits_of(level.dim).next() else {
        return (imm(0), imm(range.count), imm(range.from));
    };
    let (block, pace) = (block * level.scale, range.from_step.unsigned_abs() as usize);
    let origin = tile::origin(asm, layout, level.dim);
    let origin = asm.mul(origin, imm(level.scale));
    // How far the walk goes before it enters the tile.
    let ahead = match range.from_step > 0 {
        true => asm.add(origin, imm(-(range.from as i64))),
        false => asm.sub(imm(range.from as i64 + 1 - block as i64), origin),
    };
    let mut steps_within = |distance: Val, extra: usize| {
        let rounded_up = asm.add(distance, imm(extra + pace - 1));
        let reached = if pace == 1 && range.from == 0 && range.from_step > 0 {
            rounded_up
        } else {
            asm.op(LaneOp::Max, rounded_up, imm(0))
        };
        asm.quotient(reached, pace, i32::MAX as usize)
    };
    let (first, end) = (steps_within(ahead, 0), steps_within(ahead, block));
    let end = asm.op(LaneOp::Min, end, imm(range.count));
    let count = asm.sub(end, first);
    asm.branch(Condition::Le, count, imm(0), none);
    if (range.from, range.from_step) == (0, 1) {
        return (first, count, imm(0));
    }
    let entry = asm.offset(imm(range.from), first, range.from_step);
    (first, count, asm.sub(entry, origin))
}

/// Where an element of the result lies.
struct Landing {
    coordinates: [Val; 2],
    offset: Val,
    /// How many elements, from this one on, follow each other both in the result and in that tile.
    room: Val,
}

impl Sender<'_> {
    fn walk(&self, asm: &mut Asm, levels: &[Level], counts: &[Val], address: Val, index: Val) {
        let bytes = self.from.tensor.element.bytes() as i64;
        let stride = |level: &Level| level.range.from_step * level.source_stride as i64;
        match levels {
            [] => self.runs(asm, imm(1), 1, address, index),
            [last] if last.result_step == 1 => self.runs(asm, counts[0], stride(last), address, index),
            [outer, inner @ ..] => {
                let cursors = [(address, stride(outer) * bytes), (index, outer.result_step as i64)];
                asm.repeat(counts[0], &cursors, |asm, at| self.walk(asm, inner, &counts[1..], at[0], at[1]));
            }
        }
    }

    /// Sends `count` elements that are consecutive in the result, cut wherever they cross into another tile.
    fn runs(&self, asm: &mut Asm, count: Val, stride: i64, address: Val, index: Val) {
        if count == imm(1) {
            self.record(asm, count, 1, address, index);
            return;
        }
        let [left, address, index] = [count, address, index].map(|value| asm.var(value));
        let top = asm.here();
        let length = self.record(asm, left.into(), stride, address.into(), index.into());
        let distance = asm.offset(imm(0), length, stride * self.from.tensor.element.bytes() as i64);
        asm.update(address, LaneOp::Add, distance);
        asm.update(index, LaneOp::Add, length);
        asm.update(left, LaneOp::Sub, length);
        asm.branch(Condition::Gt, left, imm(0), top);
    }

    /// Sends as many of `left` elements as go to one place, and returns how many.
    fn record(&self, asm: &mut Asm, left: Val, stride: i64, address: Val, index: Val) -> Val {
        let (landing, sent) = (self.land(asm, index, left != imm(1)), asm.label());
        let most = self.post.map_or(landing.room, |(_, most)| asm.op(LaneOp::Min, landing.room, imm(most)));
        let length = asm.op(LaneOp::Min, most, left);
        // Where every PE of a line has the source, each serves itself.
        for axis in Axis::BOTH.into_iter().filter(|&axis| self.from.tensor.layout.along(axis) == Spread::Replicated) {
            if self.to.tensor.layout.along(axis) != Spread::Replicated {
                asm.branch(Condition::Ne, asm.coordinate(axis), landing.coordinates[axis as usize], sent);
            }
        }
        let lane = bits_lane(self.to.tensor.element.bytes());
        let source = asm.open(Desc(0), Stream::Memory(address), length);
        if stride != 1 {
            asm.describe(Desc(0), Field::Stride(0), imm(stride));
        }
        let target = asm.offset(self.to.address, landing.offset, lane.bytes() as i64);
        if let Some((post, _)) = self.post {
            let pe = pe_number(asm, landing.coordinates);
            asm.call(post, &[pe, target, length]);
        } else {
            let target = asm.open(Desc(1), Stream::Memory(target), length);
            asm.copy(lane, target, source);
        }
        asm.place(sent);
        length
    }

    /// Takes an index of the result apart at each dimension that is split, the innermost first.
    fn land(&self, asm: &mut Asm, mut index: Val, with_room: bool) -> Landing {
        let (shape, layout) = (self.to.tensor.shape, self.to.tensor.layout);
        let fixed =
            |axis| if let Spread::Owner(at) = layout.along(axis) { imm(at) } else { asm.coordinate(axis).into() };
        let mut landing = Landing { coordinates: Axis::BOTH.map(fixed), offset: imm(0), room: imm(i32::MAX) };
        // `index` counts units of the dimensions from `end` on; each unit takes `unit` elements of the tile.
        let (mut end, mut unit) = (shape.len(), 1);
        for dim in (0..shape.len()).rev() {
            let Some((Digit { axis, .. }, block)) = layout.splits_of(dim).next() else { continue };
            let inner: usize = shape[dim + 1..end].iter().product();
            let (row, span) = (shape[dim] * inner, block * inner);
            let (outer, along) = asm.divide(index, row, shape[..end].iter().product());
            let (holder, within) = asm.divide(along, span, row);
            landing.coordinates[axis as usize] = holder;
            if let Some((_, rows)) = layout.split(Axis::Y).filter(|_| dist::is_nested(layout)) {
                let (y, x) = asm.divide(holder, rows / block, shape[dim].div_ceil(block));
                landing.coordinates = [x, y];
            }
            if with_room && end == shape.len() {
                landing.room = asm.sub(imm(span), within);
                if row % span != 0 && shape[..dim].iter().any(|&size| size > 1) {
                    let in_row = asm.sub(imm(row), along);
                    landing.room = asm.op(LaneOp::Min, landing.room, in_row);
                }
            }
            landing.offset = asm.offset(landing.offset, within, unit as i64);
            (index, end, unit) = (outer, dim, unit * span);
        }
        Landing { offset: asm.offset(landing.offset, index, unit as i64), ..landing }
    }
}
