//! Any move between any two layouts, on one-hop colours alone. A piece that stays on its lines is [relayed](super::relay),
//! unless the general exchange is faster.
//!
//! In the general exchange, each PE walks its own source elements in runs, works out where each run belongs ([`sender`]), and posts it as a
//! record. Records travel in rounds ([`transport`]): along the row to their column, then along the column.

mod cost;
mod sender;
mod transport;

use waferc_fabric::isa::Condition;
use waferc_ir::dist::{self, Placed};
use waferc_ir::{Axis, ChannelKind, Layout, Move, Pattern, Piece, Range, Spread};

use self::cost::Sample;
use self::transport::{HEADER_WORDS, Transport};
use super::relay::Relay;
use super::traffic::Traffic;
use super::{Step, Tiles, Timing, Unary};
use crate::asm::{Asm, imm};
use crate::machine::{Channels, Machine};
use crate::patterns::both_ways;
use crate::writer::Writer;
use crate::{compute, tile};

/// How much of a round a piece saves by following another. Most pieces fill little of their last.
const SHARED_ROUND: f64 = 0.7;
/// About what one piece's sender takes.
const CODE_BYTES: usize = 400;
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
    dist::is_local(piece, from.shape, to.shape, to.layout) && from.covers(to.layout)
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

/// A move or, with none, a reshape.
pub struct Exchange<'a> {
    machine: &'a Machine<'a>,
    moved: Option<&'a Move>,
    operands: &'a [Placed<'a>],
    result: Placed<'a>,
    /// For each piece, unless it takes the general exchange.
    relays: Vec<Option<Relay<'a>>>,
}

/// The relay of a piece or, with none, of a reshape, if that is the best way; and the cycles of the best way.
fn best_way<'a>(on: Unary<'a>, piece: Option<&Piece>) -> (Option<Relay<'a>>, f64) {
    let relays = Axis::BOTH.into_iter().filter_map(|axis| Relay::new(on, piece, axis, None));
    let relay = relays.min_by(|a, b| a.cycles().total_cmp(&b.cycles()));
    let (footprint, is_copied) = (
        Footprint::new([(on.from, piece)], on.to, on.machine.size),
        piece.is_some_and(|it| is_copy(on.from, on.to, it)),
    );
    let is_beaten =
        !is_copied && relay.as_ref().is_some_and(|relay| relay.cycles() < cost::least(on.machine, footprint));
    let general = if is_beaten { f64::INFINITY } else { general_cycles(on, piece, footprint, Sample::QUICK) };
    let relay = relay.filter(|relay| relay.cycles() < general);
    let cycles = relay.as_ref().map_or(general, Step::cycles);
    (relay, cycles)
}

/// The general exchange of a whole tensor takes at least so many cycles. They are quick to find.
pub fn least_cycles(Unary { machine, from, to }: Unary<'_>) -> f64 {
    cost::least(machine, Footprint::new([(from, None)], to, machine.size))
}

/// The cycles of one piece, the bytes of its scratch, and those of its table or code.
pub fn piece_cost(on: Unary<'_>, piece: Option<&Piece>) -> (f64, [usize; 2]) {
    let (relay, cycles) = best_way(on, piece);
    let general = || [Footprint::new([(on.from, piece)], on.to, on.machine.size).scratch_bytes(), CODE_BYTES];
    (cycles, relay.map_or_else(general, |relay| [0, relay.code_bytes() + relay.table_bytes()]))
}

fn general_cycles(
    on @ Unary { machine, from, to }: Unary<'_>,
    piece: Option<&Piece>,
    footprint: Footprint,
    sample: Sample,
) -> f64 {
    match piece {
        _ if !dist::can_exchange(from.layout, to.layout) => f64::INFINITY,
        Some(piece) if is_copy(from, to, piece) => machine.copy(from),
        _ => cost::cycles(on, piece, footprint, sample),
    }
}

impl<'a> Exchange<'a> {
    pub fn new(
        machine: &'a Machine<'a>,
        moved: Option<&'a Move>,
        operands: &'a [Placed<'a>],
        result: Placed<'a>,
    ) -> Self {
        let plan = |(at, &from): (usize, &Placed<'a>)| {
            best_way(Unary { machine, from, to: result }, moved.map(|moved| &moved.pieces[at])).0
        };
        Self { machine, moved, operands, result, relays: operands.iter().enumerate().map(plan).collect() }
    }

    fn source(&self, at: usize) -> (Placed<'_>, Option<&Piece>) {
        (self.operands[at], self.moved.map(|moved| &moved.pieces[at]))
    }

    /// The pieces that take the general exchange.
    fn general(&self) -> impl Iterator<Item = (Placed<'_>, Option<&Piece>)> {
        (0..self.relays.len()).filter(|&at| self.relays[at].is_none()).map(|at| self.source(at))
    }

    fn footprint(&self) -> Footprint {
        Footprint::new(self.general(), self.result, self.machine.size)
    }
}

impl Step for Exchange<'_> {
    fn name(&self) -> &'static str {
        if self.footprint().travels == [false; 2] && self.relays.iter().any(Option::is_some) {
            "reblock"
        } else {
            "exchange"
        }
    }

    fn algorithm(&self) -> String {
        self.relays
            .iter()
            .flatten()
            .next()
            .filter(|_| self.name() != "exchange")
            .map_or("general exchange".into(), Step::algorithm)
    }

    fn channels(&self) -> Vec<Pattern> {
        let axes = Axis::BOTH.into_iter().zip(self.footprint().travels).filter(|axis| axis.1);
        let general = axes.flat_map(|(axis, _)| both_ways(ChannelKind::Hop, axis));
        general.chain(self.relays.iter().flatten().flat_map(Step::channels)).collect()
    }

    fn scratch_bytes(&self) -> usize {
        self.footprint().scratch_bytes()
    }

    fn table_bytes(&self) -> usize {
        self.relays.iter().map(|relay| relay.as_ref().map_or(CODE_BYTES, Step::table_bytes)).sum()
    }

    fn cycles(&self) -> f64 {
        let (machine, footprint) = (self.machine, self.footprint());
        let sample = if matches!(machine.channels, Channels::Laid(_)) { Sample::THOROUGH } else { Sample::QUICK };
        let general = self
            .general()
            .map(|(from, piece)| general_cycles(Unary { machine, from, to: self.result }, piece, footprint, sample));
        // The last round of one piece is the first of the next.
        let shared = self
            .general()
            .filter(|&(from, piece)| piece.is_none_or(|it| !is_copy(from, self.result, it)))
            .skip(1)
            .count();
        general.chain(self.relays.iter().flatten().map(Step::cycles)).sum::<f64>()
            - shared as f64 * SHARED_ROUND * cost::round(machine, footprint)
    }

    fn timing(&self) -> Timing {
        Timing::Together(Axis::BOTH.to_vec())
    }

    fn traffic(&self) -> Traffic {
        let general = self.general().next().map(|(from, _)| Traffic::shuffle(from, self.machine.size));
        general.into_iter().chain(self.relays.iter().flatten().map(Step::traffic)).sum()
    }

    fn write(&self, writer: &mut Writer<'_>, asm: &mut Asm, tiles: Tiles<'_>) {
        self.moved.and_then(|moved| moved.fill).into_iter().for_each(|bits| tiles.results[0].fill(asm, bits));
        let mut first = 0;
        for run in self.relays.chunk_by(|a, b| a.is_none() && b.is_none()) {
            let tiles = Tiles { operands: &tiles.operands[first..][..run.len()], ..tiles };
            match &run[0] {
                Some(relay) => relay.write(writer, asm, tiles),
                None => self.write_general(writer, asm, first, tiles),
            }
            first += run.len();
        }
    }
}

impl Exchange<'_> {
    /// Exchanges the pieces from `first` on, one for each operand of `tiles`.
    fn write_general(
        &self,
        writer: &mut Writer<'_>,
        asm: &mut Asm,
        first: usize,
        Tiles { operands, results, scratch }: Tiles<'_>,
    ) {
        let (machine, moved, result, footprint, done) =
            (self.machine, self.moved, results[0], self.footprint(), asm.label());
        for axis in Axis::BOTH {
            tile::keep_to(asm, axis, 0..footprint.extent[axis as usize], machine.size, done);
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
            let piece = self.source(first + at).1;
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
