//! The general exchange: any move between any two layouts, on one-hop colours alone.
//!
//! Each PE walks its own source elements in runs, works out where each run belongs ([`sender`]), and posts it as a
//! record. Records travel in rounds ([`transport`]): along the row to their column, then along the column.

mod sender;
mod transport;

use waferc_fabric::isa::Condition;
use waferc_ir::dist::{self, Placed};
use waferc_ir::{Axis, ChannelKind, Layout, Move, Pattern, Piece, Range, Spread};

use self::transport::{HEADER_WORDS, Transport};
use super::traffic::Traffic;
use super::{CALL, Step, Tiles, Timing, Unary};
use crate::asm::{Asm, imm};
use crate::machine::Machine;
use crate::patterns::both_ways;
use crate::writer::Writer;
use crate::{compute, tile};

// The instructions that address and post a record, forward it, start and end a round, and pass END on.
const POST: f64 = 55.0;
const FORWARD: f64 = 14.0;
const ROUND: f64 = 70.0;
const PASS_END: f64 = 6.0;

/// Scratch for the outbox and for the buffer where records turn the corner. More would save rounds, at the cost of SRAM.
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
}

fn overlap(a: &Piece, b: &Piece) -> bool {
    let last = |range: &Range| range.to + (range.count - 1) * range.to_step;
    a.iter().zip(b).all(|(a, b)| a.to <= last(b) && b.to <= last(a))
}

/// A move or, with none, a reshape, between any two layouts that hold each element once.
pub struct Exchange<'a> {
    pub machine: &'a Machine<'a>,
    pub moved: Option<&'a Move>,
    pub operands: &'a [Placed<'a>],
    pub result: Placed<'a>,
}

/// How many consecutive elements of the whole a tile has in a row.
fn run_length(tensor: Placed<'_>, piece: Option<&Piece>) -> f64 {
    let mut run = 1.0;
    for dim in (0..tensor.shape.len()).rev() {
        let range = piece.map(|piece| piece[dim]);
        if range.is_some_and(|range| range.to_step > 1) {
            break;
        }
        let extent = range.map_or(tensor.extent(dim), |range| range.count.min(tensor.extent(dim)));
        run *= extent as f64;
        if extent < tensor.shape[dim] {
            break;
        }
    }
    run
}

/// The cycles of one piece or, with none, of a reshape.
pub fn exchange_cycles(Unary { machine, from, to }: Unary<'_>, piece: Option<&Piece>) -> f64 {
    if piece.is_some_and(|piece| is_copy(from, to, piece)) {
        return machine.copy(from);
    }
    let sent_along = |dim: usize| piece.map_or(from.extent(dim), |piece| piece[dim].count.min(from.extent(dim))) as f64;
    let (elements, footprint) =
        ((0..from.shape.len()).map(sent_along).product::<f64>(), Footprint::new([(from, piece)], to, machine.size));
    let run = run_length(from, piece).min(run_length(to, None)).min((footprint.outbox_words - HEADER_WORDS) as f64);
    let records = (elements / run).ceil();
    let rounds = ((elements + records * HEADER_WORDS as f64) / footprint.outbox_words as f64).ceil();
    let mut cycles = 3.0 * CALL + records * POST + elements;
    for axis in Axis::BOTH.into_iter().filter(|&axis| footprint.travels[axis as usize]) {
        let length = footprint.extent[axis as usize] as f64;
        // How many PEs' records cross the busiest link, over both sweeps.
        let crossing = match (from.layout.along(axis), to.layout.along(axis), piece) {
            (Spread::Split { dim, block }, same, Some(piece))
                if same == from.layout.along(axis) && piece[dim].from_step == 1 && !dist::is_nested(from.layout) =>
            {
                piece[dim].from.abs_diff(piece[dim].to) as f64 / block as f64
            }
            (_, Spread::Owner(_), _) => length,
            _ => length / 2.0,
        };
        let load = crossing.min(machine.holders(from, axis)) * (records * FORWARD + elements);
        cycles += load + rounds * (ROUND + 2.0 * length * (PASS_END + machine.flight(1.0)));
    }
    cycles
}

impl Exchange<'_> {
    fn sources(&self) -> impl Iterator<Item = (Placed<'_>, Option<&Piece>)> {
        self.operands.iter().enumerate().map(|(at, &operand)| (operand, self.moved.map(|moved| &moved.pieces[at])))
    }

    fn footprint(&self) -> Footprint {
        Footprint::new(self.sources(), self.result, self.machine.size)
    }
}

impl Step for Exchange<'_> {
    fn name(&self) -> &'static str {
        "exchange"
    }

    fn algorithm(&self) -> String {
        "general exchange".into()
    }

    fn channels(&self) -> Vec<Pattern> {
        let axes = Axis::BOTH.into_iter().zip(self.footprint().travels).filter(|axis| axis.1);
        axes.flat_map(|(axis, _)| both_ways(ChannelKind::Hop, axis)).collect()
    }

    fn scratch_bytes(&self) -> usize {
        self.footprint().scratch_bytes()
    }

    fn cycles(&self) -> f64 {
        self.sources()
            .map(|(from, piece)| exchange_cycles(Unary { machine: self.machine, from, to: self.result }, piece))
            .sum()
    }

    fn timing(&self) -> Timing {
        Timing::Together(Axis::BOTH.to_vec())
    }

    fn traffic(&self) -> Traffic {
        Traffic::shuffle(self.operands[0], self.machine.size)
    }

    fn write(&self, writer: &mut Writer<'_>, asm: &mut Asm, Tiles { operands, results, scratch }: Tiles<'_>) {
        let (machine, moved, result, footprint, done) =
            (self.machine, self.moved, results[0], self.footprint(), asm.label());
        for axis in Axis::BOTH {
            tile::keep_to(asm, axis, 0..footprint.extent[axis as usize], machine.size, done);
        }
        if let Some(bits) = moved.and_then(|moved| moved.fill) {
            result.fill(asm, bits);
        }
        let travels = footprint.travels != [false; 2];
        let transport = travels.then(|| Transport::new(writer, result.tensor.element.bytes()));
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
            match piece.filter(|piece| is_copy(operand.tensor, result.tensor, piece)) {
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
