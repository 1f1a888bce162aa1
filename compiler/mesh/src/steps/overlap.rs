//! Overlaps halos with arithmetic: a kernel computes the interior of its tile while the margins travel, and then the rim.

use std::collections::HashMap;
use std::ops::Range;

use waferc_fabric::target::Target;
use waferc_ir::{Axis, Graph, Kernel, Op, OpKind, Value, dist};

use super::shift::{self, Buffer, ShiftPlan, Slide};
use crate::compute::kernel::KernelCode;

/// A kernel that finishes the shifts before it.
pub struct Overlap {
    /// Those that are under way when it starts.
    pub slides: Vec<Slide>,
    /// Parts of its space on each PE: the interior, and then the sides.
    pub parts: Vec<Vec<Range<usize>>>,
}

/// The shifts of a graph that end `early`, and their kernels, each by its first result. Where no kernel with an
/// interior follows it directly, such a shift is like any other.
#[derive(Default)]
pub struct Overlaps {
    shifts: HashMap<Value, Axis>,
    kernels: HashMap<Value, Overlap>,
}

impl Overlaps {
    pub fn find(graph: &Graph, size: [usize; 2], target: &Target) -> Self {
        let (mut found, mut blocks) = (Self::default(), vec![&graph.body]);
        while let Some(block) = blocks.pop() {
            for (at, op) in block.ops.iter().enumerate() {
                blocks.extend(op.blocks());
                found.add(graph, &block.ops[..at], op, size, target);
            }
        }
        found
    }

    fn add(&mut self, graph: &Graph, before: &[Op], op: &Op, size: [usize; 2], target: &Target) {
        let OpKind::Kernel(kernel) = &op.kind else { return };
        let whole = KernelCode::whole_part(kernel, (&graph[op.results[0]]).into());
        let (mut overlap, mut busy) = (Overlap { slides: Vec::new(), parts: vec![whole] }, Vec::new());
        for shift in before.iter().rev().take_while(|op| matches!(op.kind, OpKind::Shift { early: true, .. })) {
            let moving = moving(graph, shift, size, target);
            // A later shift needs its axes' queues.
            let Some(last) = moving.last().filter(|slide| !busy.contains(&slide.axis)) else { break };
            let Some((factor, inner)) = interior(graph, (op, kernel), shift.results[0], last, target) else { break };
            overlap.peel(factor, inner);
            overlap.slides.push(*last);
            busy.extend(moving.iter().map(|slide| slide.axis));
            self.shifts.insert(shift.results[0], last.axis);
        }
        if !overlap.slides.is_empty() {
            self.kernels.insert(op.results[0], overlap);
        }
    }

    /// The axis along which a shift leaves its transfers under way.
    pub fn left_by(&self, op: &Op) -> Option<Axis> {
        self.shifts.get(op.results.first()?).copied()
    }

    pub fn ended_by(&self, op: &Op) -> Option<&Overlap> {
        self.kernels.get(op.results.first()?)
    }
}

/// The slides on which a shift sends words, if the last can go on by itself: in one round, within the result's tile.
fn moving(graph: &Graph, op: &Op, size: [usize; 2], target: &Target) -> Vec<Slide> {
    let (OpKind::Shift { moved, .. }, &[source]) = (&op.kind, &op.operands[..]) else { return Vec::new() };
    if !graph[op.results[0]].spread().is_plain() || !graph[source].spread().is_plain() {
        return Vec::new();
    }
    let plan =
        ShiftPlan::new((&moved.pieces[0]).into(), true, (&graph[source]).into(), (&graph[op.results[0]]).into(), size);
    let moving: Vec<_> = plan.slides.into_iter().filter(|slide| slide.reach() != [0; 2]).collect();
    let can_go_on = |slide: &Slide| {
        slide.reach().iter().all(|&rows| rows < slide.block) && u32::from(slide.threads().end) <= target.microthreads
    };
    if plan.buffer == Buffer::Result && moving.last().is_some_and(can_go_on) { moving } else { Vec::new() }
}

/// The factor that a slide's axis splits, and its positions at which a kernel reads no margin of `window`.
fn interior(
    graph: &Graph,
    (op, kernel): (&Op, &Kernel),
    window: Value,
    slide: &Slide,
    target: &Target,
) -> Option<(usize, Range<usize>)> {
    let space = dist::kernel_space(graph[op.results[0]].spread());
    let ((factor, _), tile) = (space.split(slide.axis)?, space.tile(&kernel.factors));
    let own = slide.margins[0] as i64..(slide.margins[0] + slide.block) as i64;
    let reads = op.operands.iter().zip(&kernel.reads).filter(|(value, _)| **value == window);
    let mut corner = tile.clone();
    corner[factor] = 1;
    let inner = reads.map(|(_, read)| {
        let (pace, [least, most]) = (read[slide.dim].coefficient(factor), shift::bounds(&read[slide.dim], &corner));
        (pace > 0)
            .then(|| [(own.start - least + pace - 1).div_euclid(pace), (own.end - most + pace - 1).div_euclid(pace)])
    });
    let [first, end] = inner.reduce(|a, b| a.zip(b).map(|(a, b)| [a[0].max(b[0]), a[1].min(b[1])]))??;
    let inner = first.max(0) as usize..(end.max(0) as usize).min(tile[factor]);
    let (operands, results) = (graph.placed(&op.operands), graph.placed(&op.results));
    let is_fixed = || !KernelCode::new(kernel, None, &operands, &results, target).is_ragged(factor);
    (!inner.is_empty() && factor < kernel.rank() && space.is_plain() && !dist::is_nested(space) && is_fixed())
        .then_some((factor, inner))
}

impl Overlap {
    /// Shrinks the interior along a factor.
    fn peel(&mut self, factor: usize, inner: Range<usize>) {
        let outer = std::mem::replace(&mut self.parts[0][factor], inner.clone());
        for side in [outer.start..inner.start, inner.end..outer.end].into_iter().filter(|side| !side.is_empty()) {
            let mut part = self.parts[0].clone();
            part[factor] = side;
            self.parts.push(part);
        }
    }
}
