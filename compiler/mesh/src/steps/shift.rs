//! Moves that slide: halos, slices, pads, rolls and updates along split dimensions.
//!
//! A PE puts its block in the middle of a buffer, and neighbours fill the margins, a block in each round: along x, and
//! then along y with the corners. It sends on a microthread while it receives, so no queue has to hold a block. If the
//! result's tile is that buffer, nothing more is copied. Edges, which a roll takes round the line and a padding repeats, go
//! straight from their PE to the one at the end of the line. So only the way round a ring grows with the region.

mod code;
mod plan;

use waferc_ir::dist::{self, Placed};
use waferc_ir::{Affine, Axis, ChannelKind, Graph, Move, Op, OpKind, Pattern, Range};

use self::code::Code;
use self::plan::Edge;
pub use self::plan::{Buffer, ShiftPlan, Slide};
use super::traffic::{Lines, Traffic};
use super::{Journeys, KERNEL_SETUP, Step, TRANSFER, Tiles, Timing};
use crate::asm::Asm;
use crate::machine::Machine;
use crate::writer::Writer;

/// The instructions that find whether a PE has a part in an edge, and those that find its share of a range.
const EDGE: f64 = 3.0;
const CLIP: f64 = 7.0;
/// Those that start the copy of a box with no dimension, one, and more.
const COPY: [f64; 3] = [2.0, 6.0, KERNEL_SETUP];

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
    let plan = ShiftPlan::new((&pieces[0]).into(), true, from.into(), to.into(), size);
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
    /// The first operand already lies inside the result.
    pub is_inset: bool,
    /// The axis along which it only starts its transfers, for a kernel to wait for.
    pub unfinished: Option<Axis>,
}

pub struct Shift<'a> {
    machine: &'a Machine<'a>,
    fill: Option<u64>,
    result: Placed<'a>,
    options: HaloOptions,
    plans: Vec<ShiftPlan>,
}

impl<'a> Shift<'a> {
    /// From the first `tensors`, which may be one, to the last.
    pub fn new(
        machine: &'a Machine<'a>,
        (moved, is_one_source): (&Move, bool),
        tensors: &'a [Placed<'a>],
        options: HaloOptions,
    ) -> Self {
        let parts = dist::shift_parts(moved, is_one_source, tensors).expect("the step has been verified");
        let ((&result, operands), alone) = (tensors.split_last().expect("it has a result"), parts.len() == 1);
        let plan = |(part, &from)| ShiftPlan::new(part, alone, from, result, machine.size);
        Self { machine, fill: moved.fill, result, options, plans: parts.into_iter().zip(operands).map(plan).collect() }
    }

    /// The cycles of an edge's first word on its way.
    fn flight(&self, edge: &Edge) -> f64 {
        match edge.pattern(self.machine).map(|pattern| pattern.kind) {
            Some(ChannelKind::Hop) => edge.distance() as f64 * self.machine.flight(1.0),
            Some(_) => self.machine.flight(edge.distance() as f64),
            None => 0.0,
        }
    }

    /// For each slide that has edges, those that travel, with their flights.
    fn journeys(&self) -> Vec<(Axis, Journeys)> {
        let along = |plan: &ShiftPlan, axis: Axis| {
            let far = plan.edges_along(axis).filter(|edge| edge.distance() > 0);
            (axis, Vec::from_iter(far.map(|edge| (edge.ends, self.flight(edge)))))
        };
        let all = self.plans.iter().flat_map(|plan| Axis::BOTH.map(|axis| along(plan, axis)));
        all.filter(|(_, journeys)| !journeys.is_empty()).collect()
    }

    /// Those of one part, but for the flights of its edges.
    fn part_cycles(&self, at: usize, plan: &ShiftPlan) -> f64 {
        let (&Self { machine, result: to, options, .. }, bytes) = (self, self.result.element.bytes());
        let (hull, boxes, inner) = (plan.part.hull(), plan.boxes(), to.tile().iter().rposition(|&extent| extent > 1));
        let copy = |extent: &dyn Fn(usize) -> usize, is_unit: &dyn Fn(usize) -> bool| {
            let elements = (0..hull.len()).map(|dim| extent(dim) as f64).product();
            let is_dense = inner.is_none_or(|dim| is_unit(dim) && extent(dim) > 1);
            let dims = (0..hull.len()).filter(|&dim| extent(dim) > 1).count();
            COPY[dims.min(COPY.len() - 1)] + machine.moving(elements, if is_dense { bytes } else { 1 })
        };
        let copy_in = |piece: &Vec<Range>| {
            let is_unit = |dim: usize| plan.slide_of(dim).is_some() || piece[dim].from_step == 1;
            copy(&|dim| plan.slide_of(dim).map_or(piece[dim].count, |slide| slide.block), &is_unit)
        };
        let copy_out = |piece: &Vec<Range>| {
            let is_read = |dim: usize| plan.buffer == Buffer::Source || plan.slide_of(dim).is_some();
            let is_unit = |dim: usize| piece[dim].to_step == 1 && (!is_read(dim) || plan.part.main(dim).from_step == 1);
            let extent = |dim: usize| plan.landing_of(dim).map_or(usize::MAX, |it| it.steps).min(piece[dim].count);
            let clipped = plan.landings.iter().filter(|it| hull[it.dim].count < to.shape[it.dim]).count();
            clipped as f64 * CLIP + copy(&extent, &is_unit)
        };
        let is_there = options.margins_only || options.is_inset && at == 0;
        let mut cycles = match plan.buffer {
            Buffer::Source if is_there => 0.0,
            Buffer::Source => boxes.iter().map(copy_out).sum(),
            Buffer::Result if is_there => 4.0,
            Buffer::Result => 4.0 + boxes.iter().map(copy_in).sum::<f64>(),
            Buffer::Scratch => boxes.iter().map(copy_in).sum::<f64>() + copy_out(&hull),
        };
        for slide in &plan.slides {
            let row = plan.row(slide) as f64 / if bytes == 2 { 2.0 } else { 1.0 };
            let transfer = TRANSFER + machine.issues(1.0);
            // The PEs at the two ends work side by side.
            let of_end = |end: bool| {
                let own = |edge: &Edge| match edge.ends.map(|pe| 2 * pe >= slide.nodes) {
                    ends if edge.distance() == 0 => f64::from(ends[0] == end),
                    ends => ends.iter().filter(|&&it| it == end).count() as f64,
                };
                let each =
                    |edge: &Edge| EDGE + own(edge) * (transfer + machine.waits(0.5) + row * edge.rows.count as f64);
                plan.edges_along(slide.axis).map(each).sum::<f64>()
            };
            cycles += of_end(false).max(of_end(true));
            if machine.target.microthreads < 2 && (slide.reach() != [0; 2] || !plan.edges.is_empty()) {
                return f64::INFINITY;
            } else if slide.reach() == [0; 2] {
                continue;
            }
            let rounds = slide.reach().iter().map(|rows| rows.div_ceil(slide.block)).sum::<usize>() as f64;
            let words = row * slide.reach().iter().sum::<usize>() as f64;
            // A PE's own sending covers some of the way.
            let uncovered = machine.longest_step(slide.axis) - words / rounds - transfer;
            let wait =
                if options.unfinished == Some(slide.axis) { 0.0 } else { uncovered.max(machine.flight(1.0) / 2.0) };
            cycles += 2.0 * words + rounds * (2.0 * transfer + wait);
            if options.unfinished != Some(slide.axis)
                && (slide.is_paired(machine) || !machine.sends_at_once(words / rounds))
            {
                cycles += machine.waits(rounds);
            }
            if slide.is_paired(machine) {
                cycles -= row * slide.block as f64 + transfer + wait;
            }
            // The PEs near an edge overwrite what came from beyond it, and hold up the others.
            if plan.buffer == Buffer::Result && hull[slide.dim].count < to.shape[slide.dim] {
                cycles += machine.moving(row * slide.reach()[0].max(slide.reach()[1]) as f64, 4);
            }
        }
        cycles
    }
}

impl Step for Shift<'_> {
    fn code_bytes(&self) -> usize {
        250 + 80 * self.plans.iter().map(|plan| plan.edges.len()).sum::<usize>()
    }

    fn name(&self) -> &'static str {
        "shift"
    }

    fn algorithm(&self) -> String {
        if self.options.unfinished.is_some() { "neighbour shift, overlapped" } else { "neighbour shift" }.into()
    }

    fn channels(&self) -> Vec<Pattern> {
        let slides = self.plans.iter().flat_map(|plan| &plan.slides).flat_map(|slide| slide.patterns(self.machine));
        slides
            .chain(self.plans.iter().flat_map(|plan| &plan.edges).filter_map(|edge| edge.pattern(self.machine)))
            .collect()
    }

    fn scratch_bytes(&self) -> usize {
        self.plans.iter().map(|plan| plan.scratch_bytes(self.result.element.bytes())).max().unwrap_or(0)
    }

    fn cycles(&self) -> f64 {
        let is_filled = self.fill.is_some() && self.plans[0].buffer != Buffer::Result;
        let longest = |(_, journeys): &(Axis, Vec<(_, f64)>)| journeys.iter().map(|it| it.1).fold(0.0, f64::max);
        self.plans.iter().enumerate().map(|(at, plan)| self.part_cycles(at, plan)).sum::<f64>()
            + self.journeys().iter().map(longest).sum::<f64>()
            + if is_filled { self.machine.copy(self.result) } else { 0.0 }
    }

    fn timing(&self) -> Timing {
        Some(self.journeys()).filter(|journeys| !journeys.is_empty()).map_or(Timing::Local, Timing::Edges)
    }

    fn traffic(&self) -> Traffic {
        let each = |plan: &ShiftPlan, slide: &Slide| {
            let mut lines = Lines::of(self.result, slide.axis, self.machine.size);
            let (block, extent) = self.result.layout.blocks(slide.axis).map_or((1, 1), |it| (it.1, it.2));
            if dist::is_windowed(self.result.layout) {
                lines.words *= (extent - block) as f64 / extent as f64;
                return Traffic::of(&lines, [0.5, lines.length - 1.0, lines.cut()], (extent - block).min(1) as f64);
            }
            // Each element goes as many hops as it moves blocks. Which PEs it passes is left open.
            let shares =
                plan.part.hull().into_iter().zip(self.result.shape).map(|(it, &whole)| it.count as f64 / whole as f64);
            lines.words *= shares.product::<f64>();
            let blocks = if slide.margins == [0; 2] { 0.0 } else { slide.offset.abs() as f64 / slide.block as f64 };
            Traffic::of(&lines, [0.0, blocks * lines.length, 0.0], blocks.ceil())
        };
        self.plans.iter().flat_map(|plan| plan.slides.iter().map(move |slide| each(plan, slide))).sum()
    }

    fn write(&self, _: &mut Writer<'_>, asm: &mut Asm, Tiles { operands, results, scratch }: Tiles<'_>) {
        if let Some(bits) = self.fill.filter(|_| self.plans[0].buffer != Buffer::Result) {
            results[0].fill(asm, bits);
        }
        for (plan, &source) in self.plans.iter().zip(operands) {
            let (result, options) = (results[0], self.options);
            let buffer = if plan.buffer == Buffer::Result { result.address } else { scratch };
            Code { machine: self.machine, plan, source, result, buffer, options }.write(asm, self.fill);
        }
    }
}
