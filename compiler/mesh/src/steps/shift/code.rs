//! The code of one part of a shift.

use waferc_fabric::isa::{Condition, Desc, Inst, Lane, LaneOp, Place};
use waferc_ir::{Axis, ChannelKind, Range, row_major_strides};

use super::HaloOptions;
use super::plan::{Buffer, Edge, Landing, ShiftPlan, Slide};
use crate::asm::{Asm, Label, Val, Var, imm};
use crate::compute::{self, Strided};
use crate::machine::Machine;
use crate::patterns::both_ways;
use crate::tile::{self, Tile, bits_lane};

pub struct Code<'a> {
    pub machine: &'a Machine<'a>,
    pub plan: &'a ShiftPlan,
    pub source: Tile<'a>,
    pub result: Tile<'a>,
    pub buffer: Val,
    pub options: HaloOptions,
}

impl Code<'_> {
    fn lane(&self) -> Lane {
        bits_lane(self.result.tensor.element.bytes())
    }

    /// A box in memory of this shape, from a first index and a step along each dimension.
    fn view(&self, asm: &mut Asm, base: Val, shape: &[usize], ends: &[(Val, i64)]) -> Strided {
        let mut view = Strided { address: base, strides: Vec::new() };
        for (&(first, step), stride) in ends.iter().zip(row_major_strides(shape)) {
            view.address = asm.offset(view.address, first, (stride * self.lane().bytes()) as i64);
            view.strides.push(step * stride as i64);
        }
        view
    }

    fn copy(&self, asm: &mut Asm, extents: &[(usize, Option<Val>)], from: &Strided, to: &Strided) {
        compute::copy_box(asm, self.machine, self.result.tensor.element, extents, from, to);
    }

    pub fn write(&self, asm: &mut Asm, fill: Option<u64>) {
        let (&Self { machine, plan, source, result, options, .. }, done) = (self, asm.label());
        // An update in place leaves most of its tensor where it is.
        let stays = |(range, &size): (&Range, _)| *range == Range::new(size, 0, 0);
        let is_same = source.address == result.address && source.tensor.tile() == result.tensor.tile();
        if is_same && plan.part.count() == 1 && plan.part.hull().iter().zip(result.tensor.shape).all(stays) {
            return;
        }
        for axis in Axis::BOTH {
            // A pair's routes span the line, so all take part.
            let nodes =
                |slide: &Slide| if slide.is_paired(machine) { machine.size[axis as usize] } else { slide.nodes };
            let slide = plan.slides.iter().find(|slide| slide.axis == axis);
            let taking_part = slide.map_or(result.tensor.holders(axis, machine.size), |slide| 0..nodes(slide));
            tile::keep_to(asm, axis, taking_part, machine.size, done);
        }
        if plan.buffer != Buffer::Source {
            plan.boxes().iter().filter(|_| !options.margins_only).for_each(|piece| self.copy_in(asm, piece));
            for slide in plan.slides.iter().filter(|slide| options.unfinished != Some(slide.axis)) {
                self.pass_edges(asm, slide);
                self.fill_margins(asm, slide);
            }
        }
        match (plan.buffer, fill) {
            (Buffer::Result, Some(bits)) => result.fill_around(asm, &plan.part.hull(), bits),
            (Buffer::Result, None) => {}
            (Buffer::Scratch, _) => self.copy_out(asm, &plan.part.hull(), done),
            (Buffer::Source, _) => plan.boxes().iter().for_each(|piece| self.copy_out(asm, piece, done)),
        }
        // The neighbours have filled what they send, so nothing is left to fill after it.
        let unfinished = plan.slides.iter().filter(|slide| options.unfinished == Some(slide.axis));
        unfinished.for_each(|slide| self.fill_margins(asm, slide));
        asm.place(done);
    }

    /// Puts a box of the PE's own block into the middle of the buffer.
    fn copy_in(&self, asm: &mut Asm, piece: &[Range]) {
        let (plan, hull) = (self.plan, self.plan.part.hull());
        let along = |(dim, range): (usize, &Range)| match plan.slide_of(dim) {
            Some(slide) => ((slide.block, None), (imm(0), 1), (imm(slide.margins[0]), 1)),
            None => {
                let place = range.to - if plan.buffer == Buffer::Result { 0 } else { hull[dim].to };
                ((range.count, None), (imm(range.from), range.from_step), (imm(place), 1))
            }
        };
        let (extents, from, to): (Vec<_>, Vec<_>, Vec<_>) = piece.iter().enumerate().map(along).collect();
        let from = self.view(asm, self.source.address, &self.source.tensor.tile(), &from);
        let to = self.view(asm, self.buffer, &plan.shape, &to);
        self.copy(asm, &extents, &from, &to);
    }

    /// Writes the rows of the result that a box covers. A PE that has none goes to `done`.
    fn copy_out(&self, asm: &mut Asm, piece: &[Range], done: Label) {
        let (&Self { plan, source, result, .. }, is_direct) = (self, self.plan.buffer == Buffer::Source);
        let mut along = |(dim, range): (usize, &Range)| {
            let (start, step) = if is_direct { (imm(range.from), range.from_step) } else { (imm(0), 1) };
            let Some(&Landing { axis, pace, steps, skipped, first: row, .. }) = plan.landing_of(dim) else {
                return ((range.count, None), (start, step), (imm(range.to), range.to_step as i64));
            };
            let (mut first, mut count, mut before) = (imm(0), None, imm(0));
            if range.count < result.tensor.shape[dim] || plan.slide_of(dim).is_none() {
                before = asm.offset(imm(skipped), asm.coordinate(axis), -(pace as i64));
                first = asm.op(LaneOp::Max, before, imm(0));
                let end = asm.add(before, imm(range.count));
                let end = asm.op(LaneOp::Min, end, imm(steps));
                let own = asm.sub(end, first);
                asm.branch(Condition::Le, own, imm(0), done);
                count = Some(own);
            }
            let from = match plan.slide_of(dim) {
                Some(slide) => {
                    let step = plan.part.main(dim).from_step;
                    (asm.offset(imm(slide.offset + slide.margins[0] as i64), first, step), step)
                }
                None => {
                    let taken = asm.sub(first, before);
                    (asm.offset(start, taken, step), step)
                }
            };
            let to = (asm.offset(imm(row), first, range.to_step as i64), range.to_step as i64);
            ((count.map_or(steps, |_| steps.min(range.count)), count), from, to)
        };
        let (extents, from, to): (Vec<_>, Vec<_>, Vec<_>) = piece.iter().enumerate().map(&mut along).collect();
        let from = match is_direct {
            true => self.view(asm, source.address, &source.tensor.tile(), &from),
            false => self.view(asm, self.buffer, &plan.shape, &from),
        };
        let to = self.view(asm, result.address, &result.tensor.tile(), &to);
        self.copy(asm, &extents, &from, &to);
    }

    /// Opens some rows of a slide's slab.
    fn open_rows(
        &self,
        asm: &mut Asm,
        desc: u8,
        slide: &Slide,
        (first, step): (usize, i64),
        count: usize,
    ) -> Place<Var> {
        let mut slab = self.plan.slab(slide);
        slab[slide.dim] = [first, count];
        let ends = (0..slab.len()).map(|dim| (imm(slab[dim][0]), if dim == slide.dim { step } else { 1 }));
        let Strided { address, strides } = self.view(asm, self.buffer, &self.plan.shape, &Vec::from_iter(ends));
        let dims = slab.iter().zip(strides).rev().map(|(range, stride)| (imm(range[1]), imm(stride)));
        asm.open_merged(Desc(desc), address, &Vec::from_iter(dims))
    }

    /// Each turn takes one edge forward and one backward. Their senders start first, so the two flights overlap.
    fn pass_edges(&self, asm: &mut Asm, slide: &Slide) {
        let (position, lane, edges) = (asm.coordinate(slide.axis), self.lane(), || self.plan.edges_along(slide.axis));
        let (row, packed) = (self.plan.row(slide), lane.bytes() == 2);
        let sent = |asm: &mut Asm, rows: Range| self.open_rows(asm, 0, slide, (rows.from, rows.from_step), rows.count);
        let kept = |asm: &mut Asm, rows: Range| self.open_rows(asm, 2, slide, (rows.to, 1), rows.count);
        for &Edge { ends, rows, .. } in edges().filter(|edge| edge.distance() == 0) {
            asm.unless(Condition::Ne, position, imm(ends[0]), |asm| {
                let (from, to) = (sent(asm, rows), kept(asm, rows));
                asm.copy(lane, to, from);
            });
        }
        let ways = [0, 1].map(|way| Vec::from_iter(edges().filter(|edge| edge.ends[way] < edge.ends[1 - way])));
        for turn in 0..ways[0].len().max(ways[1].len()) {
            let travelling = (0..).zip(&ways).filter_map(|(thread, edges): (u8, _)| {
                let edge = edges.get(turn)?;
                Some((thread, edge, edge.pattern(self.machine)?, row * edge.rows.count))
            });
            for (thread, edge, pattern, length) in travelling.clone() {
                asm.unless(Condition::Ne, position, imm(edge.ends[0]), |asm| {
                    let output = asm.open(Desc(1), self.machine.needed(pattern).leaving(packed), imm(length));
                    let rows = sent(asm, edge.rows);
                    asm.copy_on(thread, lane, output, rows);
                });
            }
            for (_, edge, pattern, length) in travelling.clone() {
                let ends = self.machine.needed(pattern);
                asm.unless(Condition::Ne, position, imm(edge.ends[1]), |asm| {
                    let (rows, input) = (kept(asm, edge.rows), asm.open(Desc(3), ends.arriving(packed), imm(length)));
                    asm.copy(lane, rows, input);
                });
                if pattern.kind == ChannelKind::Hop && edge.distance() > 1 {
                    let beyond = asm.sub(position, imm(edge.ends[0].min(edge.ends[1]) + 1));
                    asm.unless(Condition::NotBelow, beyond, imm(edge.distance() - 1), |asm| {
                        let words = imm(if packed { length.div_ceil(2) } else { length });
                        let input = asm.open(Desc(3), ends.arriving(false), words);
                        let output = asm.open(Desc(1), ends.leaving(false), words);
                        asm.copy(Lane::U32, output, input);
                    });
                }
            }
            travelling.for_each(|(thread, ..)| asm.push(Inst::Wait { thread }));
        }
    }

    fn fill_margins(&self, asm: &mut Asm, slide: &Slide) {
        let Self { machine, plan, buffer, options: HaloOptions { margins_only, unfinished, .. }, .. } = *self;
        let lane = self.lane();
        let (slab, position, packed) = (plan.slab(slide), asm.coordinate(slide.axis), lane.bytes() == 2);
        let row = plan.row(slide);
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
                let waits =
                    thread.is_none() && !machine.sends_at_once((row * count).div_ceil(1 + usize::from(packed)) as f64);
                asm.unless(Condition::Eq, position, imm(silent), |asm| {
                    let (sent, output) =
                        (rows(asm, 0, first, count, is_own), asm.open(Desc(1), ends.leaving(packed), length));
                    asm.copy_on(thread.or(waits.then_some(0)), lane, output, sent);
                });
                asm.unless(Condition::Eq, position, imm(unserved), |asm| {
                    let next = asm.add(first, imm(step));
                    let (margin, input) =
                        (rows(asm, 2, next, count, false), asm.open(Desc(3), ends.arriving(packed), length));
                    asm.copy_on(thread.map(|thread| thread + 1), lane, margin, input);
                });
                if waits {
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
