//! What a plan costs, and the best place for one block in its cell.

use crate::{Placement, Problem, Rect, Shape, overlap};

/// Of the shapes that fit, so many are tried; and so many parts of a cell with holes are looked at.
const TRIED_SHAPES: usize = 4;
const MOST_CLEARINGS: usize = 96;

pub struct Costs<'a> {
    pub problem: &'a Problem<'a>,
    /// The problem's, and the pinned blocks.
    pub holes: Vec<Rect>,
    neighbours: Vec<Vec<(usize, f64)>>,
    /// The flaws north and west of each position, if there are any.
    flaws: Vec<u32>,
}

fn centre(placement: &Placement, axis: usize) -> f64 {
    f64::from(placement.at[axis]) + f64::from(placement.shape.size[axis]) / 2.0
}

impl<'a> Costs<'a> {
    pub fn new(problem: &'a Problem<'a>, holes: Vec<Rect>) -> Self {
        let mut neighbours = vec![Vec::new(); problem.blocks.len()];
        for connection in &problem.connections {
            (0..2).for_each(|end| neighbours[connection.ends[end]].push((connection.ends[1 - end], connection.weight)));
        }
        let [columns, rows] = problem.size.map(|side| side as usize + 1);
        let mut flaws = vec![0; if problem.flaws.0.is_empty() { 0 } else { columns * rows }];
        problem.flaws.0.iter().for_each(|&[x, y]| flaws[(y as usize + 1) * columns + x as usize + 1] = 1);
        for at in (columns..flaws.len()).filter(|at| at % columns > 0) {
            flaws[at] += flaws[at - 1] + flaws[at - columns] - flaws[at - columns - 1];
        }
        Self { problem, holes, neighbours, flaws }
    }

    /// What the seams between two positions are worth, in steps.
    fn seams(&self, axis: usize, from: f64, to: f64) -> f64 {
        self.problem.seams.map_or(0.0, |(pitch, steps)| {
            steps * f64::from((from as u32 / pitch[axis]).abs_diff(to as u32 / pitch[axis]))
        })
    }

    /// What a block pays for its place along one axis. It has this `share` of each connection.
    fn along(&self, axis: usize, block: usize, own: &Placement, all: &[Placement], share: f64) -> f64 {
        let (here, weights) = (centre(own, axis), &self.problem.blocks[block]);
        let apart = |there: f64| (here - there).abs() + self.seams(axis, here, there);
        let traffic: f64 =
            self.neighbours[block].iter().map(|&(other, weight)| weight * apart(centre(&all[other], axis))).sum();
        let inside = self.seams(axis, own.at[axis].into(), (own.at[axis] + own.shape.size[axis] - 1).into());
        let from_edge = if axis == 0 { here.min(f64::from(self.problem.size[0]) - here) } else { 0.0 };
        share * traffic + weights.heat * inside + weights.io * from_edge
    }

    /// The detours on an average row of a block.
    fn detours(&self, block: usize, own: &Placement) -> f64 {
        let ([x, y, width, height], columns) = (own.rect(), self.problem.size[0] as usize + 1);
        let before = |x: u32, y: u32| self.flaws.get(y as usize * columns + x as usize).copied().unwrap_or(0);
        let count = before(x + width, y + height) + before(x, y) - before(x + width, y) - before(x, y + height);
        self.problem.blocks[block].heat * self.problem.flaws.1 * f64::from(count) / f64::from(height)
    }

    pub fn total(&self, all: &[Placement]) -> f64 {
        let own = |(block, own): (usize, &Placement)| {
            (0..2).map(|axis| self.along(axis, block, own, all, 0.5)).sum::<f64>() + self.detours(block, own)
        };
        let slowest = all.iter().map(|placement| placement.shape.time).fold(0.0, f64::max);
        self.problem.time_weight * slowest + all.iter().enumerate().map(own).sum::<f64>()
    }

    /// The best shape and position in a cell, with the others where they are.
    pub fn settle(&self, block: usize, cell: Rect, shapes: &[Shape], all: &[Placement]) -> Option<Placement> {
        let mut best: Option<(f64, Placement)> = None;
        self.each_clearing(cell, &self.holes, shapes, &mut MOST_CLEARINGS.clone(), &mut |clearing, fitting| {
            let tried = fitting.len().min(TRIED_SHAPES);
            for shape in (0..tried).map(|at| fitting[at * (fitting.len() - 1) / (tried - 1).max(1)]) {
                let (mut own, mut cost) =
                    (Placement { fit: None, sheet: 0, at: [clearing[0], clearing[1]], shape }, 0.0);
                for axis in 0..2 {
                    let (first, last) = (clearing[axis], clearing[axis] + clearing[axis + 2] - shape.size[axis]);
                    let abreast = self.neighbours[block]
                        .iter()
                        .map(|&(other, _)| (centre(&all[other], axis) - f64::from(shape.size[axis]) / 2.0) as u32);
                    let at_seams = self
                        .problem
                        .seams
                        .iter()
                        .flat_map(|(pitch, _)| [first.next_multiple_of(pitch[axis]), last - last % pitch[axis]]);
                    let starts = abreast.chain([first, last]).chain(at_seams).map(|start| start.clamp(first, last));
                    let priced = starts.map(|start| {
                        own.at[axis] = start;
                        (self.along(axis, block, &own, all, 1.0), start)
                    });
                    let (least, start) = priced.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there is a first");
                    (own.at[axis], cost) = (start, cost + least);
                }
                cost += self.detours(block, &own);
                best = best.filter(|known| known.0 <= cost).or(Some((cost, own)));
            }
        });
        best.map(|(_, placement)| placement)
    }

    /// Visits parts of a cell that are free of holes, with the shapes that fit each.
    fn each_clearing(
        &self,
        cell: Rect,
        holes: &[Rect],
        shapes: &[Shape],
        budget: &mut usize,
        visit: &mut dyn FnMut(Rect, &[Shape]),
    ) {
        let narrow = &shapes[..shapes.partition_point(|shape| shape.size[0] <= cell[2])];
        let fitting = &narrow[narrow.partition_point(|shape| shape.size[1] > cell[3])..];
        if fitting.is_empty() || *budget == 0 {
            return;
        }
        *budget -= 1;
        let Some(at) = holes.iter().position(|&hole| overlap(hole, cell)) else {
            return visit(cell, fitting);
        };
        for (axis, beyond) in [(0, false), (0, true), (1, false), (1, true)] {
            let (mut part, hole, end) = (cell, holes[at], cell[axis] + cell[axis + 2]);
            part[axis] = if beyond { hole[axis] + hole[axis + 2] } else { cell[axis] };
            part[axis + 2] = if beyond { end } else { hole[axis] }.saturating_sub(part[axis]);
            self.each_clearing(part, &holes[at + 1..], fitting, budget, visit);
        }
    }
}
