//! Moves that only slide: halos, and slices and pads along split dimensions.
//!
//! A PE puts its block in the middle of a buffer, and neighbours fill the margins, a block in each round: along x, and
//! then along y with the corners. It sends on a microthread while it receives, so no queue has to hold a block. If the
//! result's tile is that buffer, nothing more is copied.

use waferc_fabric::isa::{Condition, Desc, Inst, Lane, LaneOp, Place};
use waferc_ir::dist::{self, Placed};
use waferc_ir::{Affine, Axis, ChannelKind, Graph, Move, Op, OpKind, Pattern, Piece, Range, row_major_strides};

use super::traffic::{Lines, Traffic};
use super::{KERNEL_SETUP, Step, TRANSFER, Tiles};
use crate::asm::{Asm, Label, Val, Var, imm};
use crate::compute::{self, Strided};
use crate::machine::Machine;
use crate::patterns::both_ways;
use crate::tile::{self, Tile, bits_lane};
use crate::writer::Writer;

/// What a piece does along one axis that splits it.
#[derive(Clone, Copy, Debug)]
pub struct Slide {
    pub axis: Axis,
    pub dim: usize,
    pub block: usize,
    /// Of the result's tile.
    extent: usize,
    /// The index in a PE's own block from which its first row comes.
    offset: i64,
    /// The rows that it lacks before its block, and after it.
    pub margins: [usize; 2],
    /// The PEs that hold the source or the result.
    nodes: usize,
}

fn slides(piece: &Piece, from: Placed<'_>, to: Placed<'_>, size: [usize; 2]) -> Vec<Slide> {
    let slide = |axis: Axis| {
        let (dim, block, extent) = to.layout.blocks(axis)?;
        let offset = piece[dim].from as i64 - piece[dim].to as i64;
        let margins = [-offset, offset + extent as i64 - block as i64].map(|rows| rows.max(0) as usize);
        let end = |tensor: Placed<'_>| tensor.layout.holders(axis, tensor.shape, size[axis as usize]).end;
        Some(Slide { axis, dim, block, extent, offset, margins, nodes: end(from).max(end(to)) })
    };
    Axis::BOTH.into_iter().filter_map(slide).collect()
}

impl Slide {
    fn span(&self) -> usize {
        self.margins[0] + self.block + self.margins[1]
    }

    /// The rows of each margin that some PE has.
    pub fn reach(&self) -> [usize; 2] {
        self.margins.map(|rows| rows.min((self.nodes - 1) * self.block))
    }

    /// The microthreads on which it can go on by itself: one to send and one to receive, each way.
    pub fn threads(&self) -> std::ops::Range<u8> {
        4 * self.axis as u8..4 * (self.axis as u8 + 1)
    }

    /// Whether one send of the whole block serves both neighbours, which takes a pair of channels.
    fn is_paired(&self, machine: &Machine<'_>) -> bool {
        self.reach().iter().all(|&rows| rows >= self.block)
            && both_ways(ChannelKind::Pair, self.axis).iter().all(|&it| machine.has(it))
    }

    fn patterns(&self, machine: &Machine<'_>) -> Vec<Pattern> {
        let (pair, done) = (both_ways(ChannelKind::Pair, self.axis), usize::from(self.is_paired(machine)) * self.block);
        let hops =
            both_ways(ChannelKind::Hop, self.axis).into_iter().zip(self.reach()).filter(|&(_, rows)| rows > done);
        hops.map(|(hop, _)| hop).chain(pair.into_iter().filter(|_| done > 0)).collect()
    }
}

/// Where a piece's margins are filled.
#[derive(Clone, Copy, PartialEq)]
pub enum Buffer {
    /// The piece has no margins, and is read from the source.
    Source,
    Result,
    Scratch,
}

/// One piece of a shift.
pub struct ShiftPlan {
    pub slides: Vec<Slide>,
    pub buffer: Buffer,
    /// The shape of the buffer.
    pub shape: Vec<usize>,
}

impl ShiftPlan {
    /// A piece that is `alone` may write anywhere in the result.
    pub fn new(piece: &Piece, alone: bool, from: Placed<'_>, to: Placed<'_>, size: [usize; 2]) -> Self {
        let slides = slides(piece, from, to, size);
        if alone
            && slides.iter().all(|slide| slide.span() == slide.extent)
            && piece.iter().all(|range| range.to_step == 1)
        {
            return Self { slides, buffer: Buffer::Result, shape: to.layout.tile(to.shape) };
        }
        let mut shape: Vec<_> = piece.iter().map(|range| range.count).collect();
        slides.iter().for_each(|slide| shape[slide.dim] = slide.span());
        let buffer = if slides.iter().all(|slide| slide.margins == [0; 2]) { Buffer::Source } else { Buffer::Scratch };
        Self { slides, buffer, shape }
    }

    pub fn scratch_bytes(&self, element_bytes: usize) -> usize {
        let elements = if self.buffer == Buffer::Scratch { self.shape.iter().product() } else { 0 };
        (elements * element_bytes).next_multiple_of(4)
    }

    /// The first index and the count, along each dimension, of the part of the buffer whose rows travel along one slide.
    pub fn slab(&self, travelling: &Slide) -> Vec<[usize; 2]> {
        let mut slab: Vec<_> = self.shape.iter().map(|&extent| [0, extent]).collect();
        for later in self.slides.iter().filter(|slide| slide.axis > travelling.axis) {
            slab[later.dim] = [later.margins[0], later.block];
        }
        slab
    }
}

/// The least and the greatest value of an index, over a tile of a space.
pub fn bounds(index: &Affine, tile: &[usize]) -> [i64; 2] {
    let spans = || index.terms.iter().map(|&(factor, by)| by * (tile[factor] as i64 - 1));
    [i64::min, i64::max].map(|extreme| index.offset + spans().map(|span| extreme(span, 0)).sum::<i64>())
}

/// Whether a shift's result is read only in its margins, as by a stencil with one cell to a PE. Then each PE sends
/// straight from the source, and copies nothing.
pub fn reads_margins_only(graph: &Graph, op: &Op, size: [usize; 2]) -> bool {
    let (OpKind::Shift { moved: Move { pieces, .. }, .. }, &[source]) = (&op.kind, &op.operands[..]) else {
        return false;
    };
    let (from, to) = (&graph[source], &graph[op.results[0]]);
    if !from.spread().is_plain() || !to.spread().is_plain() {
        return false;
    }
    let plan = ShiftPlan::new(&pieces[0], true, from.into(), to.into(), size);
    let moving: Vec<_> = plan.slides.iter().filter(|slide| slide.margins != [0; 2]).collect();
    let ([slide], Buffer::Result, true) = (&moving[..], plan.buffer, dist::is_windowed(to.spread())) else {
        return false;
    };
    let mut margins_only =
        (0..to.shape.len()).all(|dim| dim == slide.dim || dist::keeps(&pieces[0], &from.shape, &to.shape, dim));
    graph.body.walk(&mut |reader| {
        let (OpKind::Kernel(kernel) | OpKind::Summa(kernel, _)) = &reader.kind else { return };
        for (_, read) in reader.operands.iter().zip(&kernel.reads).filter(|(value, _)| **value == op.results[0]) {
            let tile = dist::kernel_space(graph[reader.results[0]].spread()).tile(&kernel.factors);
            let ([least, most], own) = (bounds(&read[slide.dim], &tile), slide.margins[0] as i64);
            margins_only &= most < own || least >= own + slide.block as i64;
        }
    });
    margins_only
}

/// The work that a shift can leave out, given how its result is read.
#[derive(Clone, Copy, Default)]
pub struct HaloOptions {
    /// See [`reads_margins_only`].
    pub margins_only: bool,
    /// The operand already lies inside the result.
    pub is_inset: bool,
    /// The axis along which it only starts its transfers, for a kernel to wait for.
    pub unfinished: Option<Axis>,
}

#[derive(Clone, Copy)]
pub struct Shift<'a> {
    pub machine: &'a Machine<'a>,
    pub moved: &'a Move,
    pub operands: &'a [Placed<'a>],
    pub result: Placed<'a>,
    pub options: HaloOptions,
}

impl Shift<'_> {
    fn plans(&self) -> impl Iterator<Item = (&Piece, ShiftPlan)> {
        let plan = |piece, &from| ShiftPlan::new(piece, self.operands.len() == 1, from, self.result, self.machine.size);
        self.moved.pieces.iter().zip(self.operands).map(move |(piece, from)| (piece, plan(piece, from)))
    }

    fn piece_cycles(&self, piece: &Piece, plan: &ShiftPlan) -> f64 {
        let (Self { machine, result: to, options, .. }, bytes) = (*self, self.result.element.bytes());
        let copy = |rows: &dyn Fn(&Slide) -> usize| {
            let extent = |dim: usize| plan.slides.iter().find(|it| it.dim == dim).map_or(piece[dim].count, rows) as f64;
            KERNEL_SETUP + machine.moving((0..piece.len()).map(extent).product(), bytes)
        };
        let is_there = options.margins_only || options.is_inset || plan.buffer == Buffer::Source;
        let mut cycles = if is_there { 0.0 } else { copy(&|slide| slide.block) };
        cycles += if plan.buffer == Buffer::Result { 4.0 } else { KERNEL_SETUP + copy(&|slide| to.extent(slide.dim)) };
        for slide in plan.slides.iter().filter(|slide| slide.reach() != [0; 2]) {
            let slab = plan.slab(slide);
            let row = slab.iter().map(|range| range[1] as f64).product::<f64>()
                / slab[slide.dim][1] as f64
                / if bytes == 2 { 2.0 } else { 1.0 };
            let rounds = slide.reach().iter().map(|rows| rows.div_ceil(slide.block)).sum::<usize>() as f64;
            let (transfer, words) = (TRANSFER + machine.issues(1.0), row * slide.reach().iter().sum::<usize>() as f64);
            // A PE's own sending covers some of the way.
            let uncovered = machine.longest_step(slide.axis) - words / rounds - transfer;
            let wait =
                if options.unfinished == Some(slide.axis) { 0.0 } else { uncovered.max(machine.flight(1.0) / 2.0) };
            cycles += 2.0 * words + rounds * (2.0 * transfer + wait);
            if slide.is_paired(machine) {
                cycles -= row * slide.block as f64 + transfer + wait;
            }
            // The PEs near an edge overwrite what came from beyond it, and hold up the others.
            if plan.buffer == Buffer::Result && piece[slide.dim].count < to.shape[slide.dim] {
                cycles += machine.moving(row * slide.reach()[0].max(slide.reach()[1]) as f64, 4);
            }
            if machine.target.microthreads < 2 {
                return f64::INFINITY;
            }
        }
        cycles
    }
}

impl Step for Shift<'_> {
    fn code_bytes(&self) -> usize {
        250
    }

    fn name(&self) -> &'static str {
        "shift"
    }

    fn algorithm(&self) -> String {
        if self.options.unfinished.is_some() { "neighbour shift, overlapped" } else { "neighbour shift" }.into()
    }

    fn channels(&self) -> Vec<Pattern> {
        self.plans().flat_map(|(_, plan)| plan.slides).flat_map(|slide| slide.patterns(self.machine)).collect()
    }

    fn scratch_bytes(&self) -> usize {
        self.plans().map(|(_, plan)| plan.scratch_bytes(self.result.element.bytes())).max().unwrap_or(0)
    }

    fn cycles(&self) -> f64 {
        self.plans().map(|(piece, plan)| self.piece_cycles(piece, &plan)).sum()
    }

    fn traffic(&self) -> Traffic {
        let each = |piece: &Piece, slide: Slide| {
            let mut lines = Lines::of(self.result, slide.axis, self.machine.size);
            if dist::is_windowed(self.result.layout) {
                lines.words *= (slide.extent - slide.block) as f64 / slide.extent as f64;
                return Traffic::of(
                    &lines,
                    [0.5, lines.length - 1.0, lines.cut()],
                    (slide.extent - slide.block).min(1) as f64,
                );
            }
            // Each element goes as many hops as it moves blocks. Which PEs it passes is left open.
            lines.words *=
                piece.iter().zip(self.result.shape).map(|(it, &whole)| it.count as f64 / whole as f64).product::<f64>();
            let blocks = slide.offset.abs() as f64 / slide.block as f64;
            Traffic::of(&lines, [0.0, blocks * lines.length, 0.0], blocks.ceil())
        };
        self.plans().flat_map(|(piece, plan)| plan.slides.into_iter().map(move |slide| each(piece, slide))).sum()
    }

    fn write(&self, _: &mut Writer<'_>, asm: &mut Asm, Tiles { operands, results, scratch }: Tiles<'_>) {
        let (Self { machine, moved, options, .. }, result) = (*self, results[0]);
        for (at, (piece, &source)) in moved.pieces.iter().zip(operands).enumerate() {
            let plan = ShiftPlan::new(piece, operands.len() == 1, source.tensor, result.tensor, machine.size);
            let done = asm.label();
            if let (Some(bits), 0, false) = (moved.fill, at, plan.buffer == Buffer::Result) {
                result.fill(asm, bits);
            }
            for axis in Axis::BOTH {
                let holders = result.tensor.layout.holders(axis, result.tensor.shape, machine.size[axis as usize]);
                // A pair's routes span the line, so all take part.
                let nodes = |slide: &Slide| {
                    if slide.is_paired(machine) { machine.size[axis as usize] } else { slide.nodes }
                };
                let slide = plan.slides.iter().find(|slide| slide.axis == axis);
                tile::keep_to(asm, axis, slide.map_or(holders, |slide| 0..nodes(slide)), machine.size, done);
            }
            let code =
                Code { machine, plan: &plan, piece, source, result, lane: bits_lane(result.tensor.element.bytes()) };
            code.write(asm, if plan.buffer == Buffer::Result { result.address } else { scratch }, options, done);
            if let (Some(bits), Buffer::Result) = (moved.fill, plan.buffer) {
                result.fill_around(asm, piece, bits);
            }
            // The neighbours have filled what they send, so nothing is left to fill after it.
            for slide in plan.slides.iter().filter(|slide| options.unfinished == Some(slide.axis)) {
                code.fill_margins(asm, slide, result.address, options);
            }
            asm.place(done);
        }
    }
}

struct Code<'a> {
    machine: &'a Machine<'a>,
    plan: &'a ShiftPlan,
    piece: &'a Piece,
    source: Tile<'a>,
    result: Tile<'a>,
    lane: Lane,
}

impl Code<'_> {
    fn slide(&self, dim: usize) -> Option<&Slide> {
        self.plan.slides.iter().find(|slide| slide.dim == dim)
    }

    /// A box in memory of this shape, from a first index and a step along each dimension.
    fn view(&self, asm: &mut Asm, base: Val, shape: &[usize], ends: impl Fn(usize, &Range) -> (Val, i64)) -> Strided {
        let (mut view, strides) = (Strided { address: base, strides: Vec::new() }, row_major_strides(shape));
        for (dim, range) in self.piece.iter().enumerate() {
            let (first, step) = ends(dim, range);
            view.address = asm.offset(view.address, first, (strides[dim] * self.lane.bytes()) as i64);
            view.strides.push(step * strides[dim] as i64);
        }
        view
    }

    fn write(&self, asm: &mut Asm, buffer: Val, options: HaloOptions, done: Label) {
        let Self { machine, plan, piece, source, result, .. } = *self;
        let (element, in_place) = (result.tensor.element, plan.buffer == Buffer::Result);
        let own = |asm: &mut Asm, first: &dyn Fn(usize) -> Val| {
            let ends =
                |dim, range: &Range| self.slide(dim).map_or((imm(range.from), range.from_step), |_| (first(dim), 1));
            self.view(asm, source.address, &source.tensor.tile(), ends)
        };
        if plan.buffer != Buffer::Source {
            if !options.margins_only {
                let first = |dim, range: &Range| {
                    self.slide(dim).map_or(usize::from(in_place) * range.to, |slide| slide.margins[0])
                };
                let middle = self.view(asm, buffer, &plan.shape, |dim, range| (imm(first(dim, range)), 1));
                let extent = |dim: usize| (self.slide(dim).map_or(piece[dim].count, |slide| slide.block), None);
                let block = own(asm, &|_| imm(0));
                compute::copy_box(
                    asm,
                    machine,
                    element,
                    &Vec::from_iter((0..piece.len()).map(extent)),
                    &block,
                    &middle,
                );
            }
            let finished = plan.slides.iter().filter(|slide| options.unfinished != Some(slide.axis));
            finished.for_each(|slide| self.fill_margins(asm, slide, buffer, options));
        }
        if in_place {
            return;
        }
        // Only the rows of the result that the piece covers are written.
        let (mut firsts, mut extents) =
            (vec![[imm(0); 2]; piece.len()], Vec::from_iter(piece.iter().map(|range| (range.count, None))));
        for slide in &plan.slides {
            let range = piece[slide.dim];
            let mut first = imm(0);
            extents[slide.dim] = (slide.extent, None);
            if range.count < result.tensor.shape[slide.dim] {
                let [start, end] = [range.to, range.to + range.count]
                    .map(|at| asm.offset(imm(at), asm.coordinate(slide.axis), -(slide.block as i64)));
                first = asm.op(LaneOp::Max, start, imm(0));
                let end = asm.op(LaneOp::Min, end, imm(slide.extent));
                let count = asm.sub(end, first);
                asm.branch(Condition::Le, count, imm(0), done);
                extents[slide.dim].1 = Some(count);
            }
            firsts[slide.dim] = [asm.add(first, imm(slide.offset + slide.margins[0] as i64)), first];
        }
        let from = match plan.buffer {
            Buffer::Source => own(asm, &|dim| firsts[dim][0]),
            _ => self.view(asm, buffer, &plan.shape, |dim, _| (firsts[dim][0], 1)),
        };
        let place = |dim: usize, range: &Range| {
            self.slide(dim).map_or((imm(range.to), range.to_step as i64), |_| (firsts[dim][1], 1))
        };
        let to = self.view(asm, result.address, &result.tensor.tile(), place);
        compute::copy_box(asm, machine, element, &extents, &from, &to);
    }

    fn fill_margins(
        &self,
        asm: &mut Asm,
        slide: &Slide,
        buffer: Val,
        HaloOptions { margins_only, unfinished, .. }: HaloOptions,
    ) {
        let Self { machine, plan, lane, .. } = *self;
        let (slab, position, packed) = (plan.slab(slide), asm.coordinate(slide.axis), lane.bytes() == 2);
        let row: usize = slab.iter().map(|range| range[1]).product::<usize>() / slab[slide.dim][1];
        let (block, middle) = (slide.block as i64, slide.margins[0] as i64);
        let paired = slide.is_paired(machine);
        let last = if paired { machine.size[slide.axis as usize] } else { slide.nodes } - 1;
        let rows = |asm: &mut Asm, desc: u8, first: Val, count: usize, is_own: bool| -> Place<Var> {
            let mut ranges: Vec<_> = slab.iter().map(|range| range.map(imm)).collect();
            ranges[slide.dim] = [if is_own && margins_only { asm.sub(first, imm(middle)) } else { first }, imm(count)];
            let (base, shape) = if is_own && margins_only {
                (self.source.address, self.source.tensor.tile())
            } else {
                (buffer, plan.shape.clone())
            };
            tile::open_box(asm, desc, base, (&shape, lane.bytes()), &ranges)
        };
        // Words that travel forward fill the margin before a block.
        let ways = [(last, 0, -block), (0, last, block)];
        if paired {
            let channels = both_ways(ChannelKind::Pair, slide.axis).map(|pattern| machine.needed(pattern));
            let (own, length) = (rows(asm, 0, imm(middle), slide.block, true), imm(row * slide.block));
            let output = asm.open(Desc(1), channels[0].leaving(packed), length);
            asm.copy_on(0, lane, output, own);
            for (way, (_, unserved, step)) in ways.into_iter().enumerate() {
                asm.unless(Condition::Eq, position, imm(unserved), |asm| {
                    let margin = rows(asm, 2, imm(middle + step), slide.block, false);
                    let input = asm.open(Desc(3), channels[way].arriving(packed), length);
                    asm.copy_on((way == 0).then_some(1), lane, margin, input);
                });
            }
            (0..2).for_each(|thread| asm.push(Inst::Wait { thread }));
        }
        for ((silent, unserved, step), (hop, reach)) in
            ways.into_iter().zip(both_ways(ChannelKind::Hop, slide.axis).into_iter().zip(slide.reach()))
        {
            let thread = (unfinished == Some(slide.axis)).then(|| slide.threads().start + 2 * u8::from(step > 0));
            let round = |asm: &mut Asm, first: Val, count: usize, is_own: bool| {
                let (ends, length) = (machine.needed(hop), imm(row * count));
                asm.unless(Condition::Eq, position, imm(silent), |asm| {
                    let (sent, output) =
                        (rows(asm, 0, first, count, is_own), asm.open(Desc(1), ends.leaving(packed), length));
                    asm.copy_on(thread.unwrap_or(0), lane, output, sent);
                });
                asm.unless(Condition::Eq, position, imm(unserved), |asm| {
                    let next = asm.add(first, imm(step));
                    let (margin, input) =
                        (rows(asm, 2, next, count, false), asm.open(Desc(3), ends.arriving(packed), length));
                    asm.copy_on(thread.map(|thread| thread + 1), lane, margin, input);
                });
                if thread.is_none() {
                    asm.push(Inst::Wait { thread: 0 });
                }
            };
            let (whole, rest, mut rounds) = (reach / slide.block, reach % slide.block, usize::from(paired));
            if rounds == 0 && whole > 0 && margins_only {
                round(asm, imm(middle), slide.block, true);
                rounds = 1;
            }
            if rounds < whole {
                let first = imm(middle + rounds as i64 * step);
                asm.repeat(imm(whole - rounds), &[(first, step)], |asm, at| round(asm, at[0], slide.block, false));
            }
            if rest > 0 {
                let skipped = if step < 0 { slide.block - rest } else { 0 };
                round(asm, imm(middle + whole as i64 * step + skipped as i64), rest, whole == 0);
            }
        }
    }
}
