//! The general exchange: any move between any two layouts, on one-hop colours alone.
//!
//! Each PE walks its own source elements in runs, works out where each run belongs ([`sender`]), and posts it as a
//! record. Records travel in rounds ([`transport`]): along the row to their column, then along the column.

mod sender;
mod transport;

use waferc_fabric::isa::Condition;
use waferc_ir::{Axis, Layout, Move, Piece, Range, Spread, Tensor, dist};
use waferc_plan::Placed;

use super::tile::{self, Tile};
use super::{Writer, compute};
use crate::asm::{Asm, Val, imm};
pub use transport::HEADER_WORDS;

/// Scratch for the outbox and for the buffer where records turn the corner.
const BUFFER_WORDS: usize = 768;
const OUTBOX_WORDS: std::ops::RangeInclusive<usize> = HEADER_WORDS + 2..=256;

/// Whether no element of a piece, or with none of a reshape, has to change its coordinate along `axis`.
pub fn stays(from: Placed<'_>, to: Placed<'_>, piece: Option<&Piece>, axis: Axis) -> bool {
    // A coordinate along x means nothing alone where y splits the same dimension.
    let relevant = |layout: Layout| {
        if dist::is_nested(layout) && axis == Axis::X { layout } else { layout.with(axis.other(), Spread::Replicated) }
    };
    let (source, sink) = (relevant(from.layout), relevant(to.layout));
    source.along(axis) == Spread::Replicated
        || match piece {
            Some(piece) => source == sink && dist::is_local(piece, from.shape, to.shape, sink),
            None => dist::reshaped(source, from.shape, to.shape) == Some(sink),
        }
}

/// Whether a piece needs no exchange, but only a copy on each PE.
pub fn is_copy(from: Placed<'_>, to: Placed<'_>, piece: &Piece) -> bool {
    dist::covers(from.layout, to.layout) && dist::is_local(piece, from.shape, to.shape, to.layout)
}

/// The part of the region that an exchange occupies, and the buffers that this calls for.
#[derive(Clone, Copy, Debug)]
pub struct Footprint {
    /// The PEs up to here take part.
    pub extent: [usize; 2],
    /// Whether records travel along each axis.
    pub travels: [bool; 2],
    /// The most that a PE releases in one round.
    pub outbox_words: usize,
}

impl Footprint {
    pub fn new<'a>(
        sources: impl IntoIterator<Item = (Placed<'a>, Option<&'a Piece>)>,
        to: Placed<'_>,
        size: [usize; 2],
    ) -> Self {
        let end = |tensor: Placed<'_>, axis| tensor.layout.holders(axis, tensor.shape, size[axis as usize]).end;
        let (mut extent, mut travels, mut words) = (Axis::BOTH.map(|axis| end(to, axis)), [false; 2], 0.0);
        for (from, piece) in sources {
            for axis in Axis::BOTH.into_iter().filter(|&axis| !stays(from, to, piece, axis)) {
                extent[axis as usize] = extent[axis as usize].max(end(from, axis));
                travels[axis as usize] = true;
            }
            words += from.elements() * (1 + HEADER_WORDS) as f64;
        }
        let travels = [0, 1].map(|axis| travels[axis] && extent[axis] > 1);
        let shape = Self { extent, travels, outbox_words: 1 };
        let share = (BUFFER_WORDS / (1 + shape.turn_words())).min(words as usize);
        Self { outbox_words: share.clamp(*OUTBOX_WORDS.start(), *OUTBOX_WORDS.end()), ..shape }
    }

    /// All that a row releases in a round may turn at one PE.
    pub fn turn_words(&self) -> usize {
        match self.travels {
            [_, false] => 0,
            [false, true] => self.outbox_words,
            [true, true] => self.outbox_words * self.extent[0],
        }
    }

    pub fn scratch_bytes(&self) -> usize {
        if self.travels == [false; 2] { 0 } else { 4 * (self.outbox_words + self.turn_words()) }
    }

    /// The footprint of an `Exchange` op.
    pub fn of(moved: Option<&Move>, operands: &[&Tensor], result: &Tensor, size: [usize; 2]) -> Self {
        let sources =
            operands.iter().enumerate().map(|(at, &operand)| (operand.into(), moved.map(|moved| &moved.pieces[at])));
        Self::new(sources, result.into(), size)
    }
}

fn overlap(a: &Piece, b: &Piece) -> bool {
    let last = |range: &Range| range.to + (range.count - 1) * range.to_step;
    a.iter().zip(b).all(|(a, b)| a.to <= last(b) && b.to <= last(a))
}

impl Writer<'_> {
    pub(super) fn exchange(
        &mut self,
        asm: &mut Asm,
        moved: Option<&Move>,
        operands: &[Tile<'_>],
        result: Tile<'_>,
        scratch: Val,
    ) {
        let (machine, done) = (self.machine, asm.label());
        let footprint =
            Footprint::of(moved, &Vec::from_iter(operands.iter().map(|o| o.tensor)), result.tensor, machine.size);
        for axis in Axis::BOTH {
            tile::keep_to(asm, axis, 0..footprint.extent[axis as usize], machine.size, done);
        }
        if let Some(bits) = moved.and_then(|moved| moved.fill) {
            result.fill(asm, bits);
        }
        let travels = footprint.travels != [false; 2];
        let transport = travels.then(|| self.transport(result.tensor.element.bytes()));
        if let Some(transport) = transport {
            let lengths = [0, 1].map(|axis| imm(if footprint.travels[axis] { footprint.extent[axis] } else { 0 }));
            let sizes = [footprint.outbox_words, footprint.turn_words()].map(|words| imm(4 * words));
            asm.call(transport.begin, &[&[scratch][..], &sizes, &lengths].concat());
        }
        let deliver_all = |asm: &mut Asm| {
            let Some(transport) = transport else { return };
            let again = asm.here();
            let more = transport.last_round(asm);
            asm.branch(Condition::Ne, more, imm(0), again);
        };
        let mut in_flight: Vec<&Piece> = Vec::new();
        for (at, &operand) in operands.iter().enumerate() {
            let piece = moved.map(|moved| &moved.pieces[at]);
            // A later piece must land after those that it covers.
            if piece.is_some_and(|piece| in_flight.iter().any(|earlier| overlap(earlier, piece))) {
                deliver_all(asm);
                in_flight.clear();
            }
            match piece.filter(|piece| is_copy(operand.tensor.into(), result.tensor.into(), piece)) {
                Some(piece) => compute::copy_piece(asm, machine, piece, operand, result),
                None => {
                    let post = transport.map(|transport| (transport.post, footprint.outbox_words - HEADER_WORDS));
                    sender::write(asm, machine.size, operand, result, piece, post);
                    in_flight.extend(piece);
                }
            }
        }
        if moved.is_none() || !in_flight.is_empty() {
            deliver_all(asm);
        }
        asm.place(done);
    }
}
