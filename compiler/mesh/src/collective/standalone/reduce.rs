//! Reductions to a root anywhere in a rectangle, broadcasts from it, and the all-reduces that are made of them.

use std::ops::Range;

use waferc_fabric::isa::Condition;
use waferc_ir::Axis;

use super::builder::{Buffer, Builder};
use super::{Algorithm, Request};
use crate::asm::{Asm, Val, imm};
use crate::collective::climb::{self, Sum};
use crate::collective::line::Line;
use crate::collective::multicast;
use crate::collective::roles::Links;
use crate::collective::tree::{Pace, Tree};
use crate::collective::wiring::Lack;

/// Words that a step works on: at `base`, and further by `words` for each position along `shared_along`.
#[derive(Clone, Copy)]
struct Vector {
    base: Val,
    words: usize,
    shared_along: Option<Axis>,
}

impl Builder<'_> {
    /// Along every row, and then along the root's column, so that terms are combined in row-major order.
    pub fn reduce(&mut self, root: [usize; 2], buffer: Buffer, levels: usize) -> Result<(), Lack> {
        let vector = Vector { base: buffer.address, words: buffer.words, shared_along: None };
        self.reduce_lines(self.line(Axis::X), root[0], vector, levels)?;
        self.reduce_lines(Line { across: root[0]..root[0] + 1, ..self.line(Axis::Y) }, root[1], vector, levels)
    }

    pub fn broadcast(&mut self, root: [usize; 2], buffer: Buffer) -> Result<(), Lack> {
        self.spread(root.map(|at| at..at + 1), Vector { base: buffer.address, words: buffer.words, shared_along: None })
    }

    /// Each PE of a line sums one share of the vector, so that a long one passes each ramp little more than twice.
    pub fn all_reduce_in_shares(&mut self, axis: Axis, base: Val, words: usize, levels: usize) -> Result<(), Lack> {
        let (share, other) = (Vector { base, words, shared_along: Some(axis) }, self.line(axis.other()));
        self.scatter_lines(axis, words, |_, _| base, None)?;
        let middle = other.nodes / 2;
        self.reduce_lines(other.clone(), middle, share, levels)?;
        self.spread(other.cells(middle..middle + 1), share)?;
        let colors = self.wiring.unused_colors().len();
        self.gather_lines(axis, words, colors, |_, _| base, None)
    }

    fn address(&self, asm: &mut Asm, vector: Vector) -> Val {
        let share = vector.shared_along.map_or(imm(0), |axis| self.position(asm, axis));
        asm.offset(vector.base, share, 4 * vector.words as i64)
    }

    /// Each side of the root has a tree. The root heads the one after it, and then takes the sum of the one before.
    fn reduce_lines(&mut self, whole: Line, root: usize, vector: Vector, levels: usize) -> Result<(), Lack> {
        let after = Line { origin: root, nodes: whole.nodes - root, ..whole.clone() };
        let before = Line { origin: root, nodes: root + 1, reversed: true, ..whole.clone() };
        let (pace, other) = (Pace::streamed(vector.words, self.target), whole.axis.other());
        let (mut asm, mut cycles) = (Asm::default(), 0);
        let (done, address) = (asm.label(), self.address(&mut asm, vector));
        if whole.across != self.line(whole.axis).across {
            let position = self.position(&mut asm, other);
            asm.branch(Condition::Ne, position, imm(whole.across.start), done);
        }
        for line in [&after, &before].into_iter().filter(|line| line.nodes > 1) {
            let distances = self.distances(line);
            let tree = match line.reversed && after.nodes > 1 {
                true => pattern(self.request, &distances[1..], pace, levels).below_root(),
                false => pattern(self.request, &distances, pace, levels),
            };
            let (links, role) = (Links::connect(&mut self.wiring, &tree, line)?, self.roles(&tree, line));
            let op = self.request.operator.operation();
            let sum = Sum { op, reversed: line.reversed, terms: address, sums: address, length: imm(vector.words) };
            climb::reduce(&mut asm, links, role, sum);
            cycles = tree.cycles(&distances, pace).max(cycles + pace.absorb);
        }
        asm.place(done);
        if whole.nodes > 1 {
            self.step("reduce", whole.axis, &asm, cycles);
        }
        Ok(())
    }

    fn spread(&mut self, sources: [Range<usize>; 2], vector: Vector) -> Result<(), Lack> {
        let segment = self.request.segment;
        let reach = |axis: Axis| sources[axis as usize].start.max(segment[axis as usize] - sources[axis as usize].end);
        let axes: Vec<_> = Axis::BOTH.into_iter().filter(|&axis| reach(axis) > 0).collect();
        if axes.is_empty() {
            return Ok(());
        }
        let ends = self.wiring.connect(&[multicast::strand(sources.clone(), segment)])?;
        let mut asm = Asm::default();
        let address = self.address(&mut asm, vector);
        let source = axes.iter().map(|&axis| (self.position(&mut asm, axis), imm(sources[axis as usize].start)));
        let source = Vec::from_iter(source);
        multicast::write(&mut asm, ends, &source, address, imm(vector.words));
        let cycles = self.flight(reach(Axis::X) + reach(Axis::Y)) + vector.words as u64;
        self.step("multicast", Axis::X, &asm, cycles);
        Ok(())
    }
}

fn pattern(request: &Request, distances: &[u64], pace: Pace, levels: usize) -> Tree {
    let nodes = distances.len();
    match request.algorithm {
        Algorithm::Auto => Tree::generate(distances, pace, levels),
        Algorithm::Star => Tree::stars(nodes, nodes),
        Algorithm::Chain => Tree::chain(nodes),
        Algorithm::Tree => Tree::binary(nodes),
        Algorithm::TwoPhase => Tree::two_phase(nodes, request.group.unwrap_or((nodes as f64).sqrt().round() as usize)),
    }
}
