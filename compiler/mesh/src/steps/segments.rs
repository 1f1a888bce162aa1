//! Runs a step in every segment of a region at once. The step itself sees only plain layouts, on a machine of that size.

use waferc_ir::dist::{Placed, Segment};
use waferc_ir::{Axis, Move, Pattern};

use super::traffic::Traffic;
use super::{Step, Tiles, Timing, Unary};
use crate::asm::Asm;
use crate::machine::Machine;
use crate::tile::{Tile, keep_to_holders};
use crate::writer::Writer;

/// The instructions that find whether a segment takes part, and a PE's position in it, along one axis.
const ENTER: f64 = 3.0;

/// Where a step on some tensors runs: in segments or, if their layouts are plain, on the whole region.
pub struct Scope<'a> {
    pub machine: Machine<'a>,
    region: [usize; 2],
    /// The operands, and then the results.
    wholes: &'a [Placed<'a>],
    segment: Option<Segment>,
}

impl<'a> Scope<'a> {
    pub fn new(region: &Machine<'a>, wholes: &'a [Placed<'a>]) -> Self {
        let is_plain = wholes.iter().all(|tensor| tensor.layout.is_plain());
        let segment = (!is_plain).then(|| Segment::of(wholes).expect("the step has been verified"));
        let machine = segment.as_ref().map_or(*region, |segment| region.segment(segment.periods));
        Self { machine, region: region.size, wholes, segment }
    }

    pub fn tensor(&self, at: usize) -> Placed<'_> {
        self.segment.as_ref().map_or(self.wholes[at], |segment| (&segment.tensors[at]).into())
    }

    pub fn tensors(&self) -> Vec<Placed<'_>> {
        (0..self.wholes.len()).map(|at| self.tensor(at)).collect()
    }

    /// The first tensor and the last.
    pub fn unary(&self) -> Unary<'_> {
        Unary { machine: &self.machine, from: self.tensor(0), to: self.tensor(self.wholes.len() - 1) }
    }

    pub fn moved(&self, moved: &Move) -> Move {
        let own = |segment: &Segment| segment.moved(moved, self.wholes).expect("the step has been verified");
        self.segment.as_ref().map_or_else(|| moved.clone(), own)
    }

    /// Hands `ask` a step that has been planned on this scope's machine, as the region sees it.
    pub fn ask<T>(&self, step: &dyn Step, ask: impl FnOnce(&dyn Step) -> T) -> T {
        if self.segment.is_some() { ask(&InSegments { scope: self, step }) } else { ask(step) }
    }

    /// The digits that say what each segment holds.
    fn fixed(&self) -> Option<Placed<'_>> {
        Some(self.wholes[self.wholes.len() - 1].under(self.segment.as_ref()?.fixed))
    }

    pub fn write(&self, writer: &mut Writer<'_>, asm: &mut Asm, write: impl FnOnce(&mut Writer<'_>, &mut Asm)) {
        let done = asm.label();
        self.fixed().into_iter().for_each(|fixed| keep_to_holders(asm, fixed, self.region, done));
        writer.in_segments(asm, self.machine.periods, write);
        asm.place(done);
    }

    pub fn cycles(&self) -> f64 {
        ENTER * self.machine.periods.iter().flatten().count() as f64
    }

    /// The traffic of all the segments that take part. None crosses the middle of an axis that is cut.
    pub fn traffic(&self, own: Traffic) -> Traffic {
        let Some(Placed { shape, layout, .. }) = self.fixed() else { return own };
        let share = |role @ (digit, _): (waferc_ir::Digit, _)| {
            let pes = self.region[digit.axis as usize];
            layout.values(role, shape, pes).len() as f64
                / if digit.stride == 1 { digit.length(pes) as f64 } else { 1.0 }
        };
        let segments: f64 = layout.digits().map(share).product();
        let crossing =
            [0, 1].map(|axis| if self.machine.periods[axis].is_some() { 0.0 } else { own.crossing[axis] * segments });
        Traffic { hops: own.hops.map(|hops| hops * segments), crossing, ..own }
    }
}

struct InSegments<'a> {
    scope: &'a Scope<'a>,
    step: &'a dyn Step,
}

impl Step for InSegments<'_> {
    fn name(&self) -> &'static str {
        self.step.name()
    }

    fn algorithm(&self) -> String {
        let Machine { size: [width, height], periods, .. } = self.scope.machine;
        self.step.algorithm()
            + &if periods == [None; 2] { String::new() } else { format!(", in segments of {width}x{height}") }
    }

    fn channels(&self) -> Vec<Pattern> {
        self.step.channels().into_iter().map(|pattern| self.scope.machine.in_region(pattern)).collect()
    }

    fn scratch_bytes(&self) -> usize {
        self.step.scratch_bytes()
    }

    fn code_bytes(&self) -> usize {
        self.step.code_bytes() + (4.0 * self.scope.cycles()) as usize
    }

    fn cycles(&self) -> f64 {
        self.scope.cycles() + self.step.cycles()
    }

    fn timing(&self) -> Timing {
        let is_cut = |axis: Axis| self.scope.machine.periods[axis as usize].is_some();
        match self.step.timing() {
            Timing::Wave { axis, .. } if is_cut(axis) => Timing::Together(vec![axis]),
            Timing::Edges(turns) if turns.iter().any(|turn| is_cut(turn.0)) => Timing::Local,
            timing => timing,
        }
    }

    fn traffic(&self) -> Traffic {
        self.scope.traffic(self.step.traffic())
    }

    fn write(&self, writer: &mut Writer<'_>, asm: &mut Asm, Tiles { operands, results, scratch }: Tiles<'_>) {
        let part = |(at, tile): (usize, &Tile<'_>)| Tile { tensor: self.scope.tensor(at), address: tile.address };
        let tiles = Vec::from_iter(operands.iter().chain(results).enumerate().map(part));
        let (operands, results) = tiles.split_at(operands.len());
        self.scope.write(writer, asm, |writer, asm| self.step.write(writer, asm, Tiles { operands, results, scratch }));
    }
}
