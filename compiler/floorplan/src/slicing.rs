//! The rectangles into which each run of a line of blocks can be sliced, holes aside.

use crate::{Problem, Shape};

/// More than any side, and small enough that two can be added.
const NONE: u16 = u16::MAX / 2;

/// Each block's shapes within a limit on time, from narrow to low. None is as wide and as high as another.
pub fn offers(problem: &Problem, limit: f64) -> Vec<Vec<Shape>> {
    let offer = |block: &crate::Block| {
        let mut shapes = (block.shapes)(limit);
        shapes.retain(|shape| {
            shape.time <= limit && (0..2).all(|axis| (1..=problem.size[axis]).contains(&shape.size[axis]))
        });
        shapes.sort_by(|a, b| a.size.cmp(&b.size).then(a.time.total_cmp(&b.time)));
        shapes.dedup_by(|later, kept| later.size[1] >= kept.size[1]);
        shapes
    };
    problem.blocks.iter().map(offer).collect()
}

pub struct Slicings {
    count: usize,
    /// For each axis and run: the least extent along that axis, by the extent along the other.
    least: [Vec<Vec<u16>>; 2],
}

impl Slicings {
    pub fn new(size: [u32; 2], order: &[usize], offers: &[Vec<Shape>]) -> Self {
        let count = order.len();
        let mut table = Self { count, least: [0, 1].map(|_| vec![Vec::new(); count * (count + 1)]) };
        for (start, end) in (1..=count).flat_map(|span| (0..=count - span).map(move |start| (start, start + span))) {
            let mut curves = [1, 0].map(|other: usize| vec![NONE; size[other] as usize + 1]);
            if end == start + 1 {
                for Shape { size: [width, height], .. } in &offers[order[start]] {
                    curves[0][*height as usize] = *width as u16;
                }
            }
            for (axis, curve) in curves.iter_mut().enumerate() {
                for cut in start + 1..end {
                    let parts = table.curve(axis, [start, cut]).iter().zip(table.curve(axis, [cut, end]));
                    curve.iter_mut().zip(parts).for_each(|(least, (a, b))| *least = a.wrapping_add(*b).min(*least));
                }
            }
            // What fits by one curve fits by the other, and fits in anything larger.
            for axis in [0, 1, 0] {
                let [from, to] = curves.get_disjoint_mut([axis, 1 - axis]).expect("they differ");
                for (extent, &least) in from.iter().enumerate() {
                    to.get_mut(usize::from(least)).into_iter().for_each(|known| *known = (extent as u16).min(*known));
                }
                (1..to.len()).for_each(|at| to[at] = to[at].min(to[at - 1]));
            }
            curves
                .into_iter()
                .enumerate()
                .for_each(|(axis, curve)| table.least[axis][start * (count + 1) + end] = curve);
        }
        table
    }

    fn curve(&self, axis: usize, [start, end]: [usize; 2]) -> &[u16] {
        &self.least[axis][start * (self.count + 1) + end]
    }

    /// The least extent of a run along `axis`, given that along the other.
    pub fn extent(&self, axis: usize, run: [usize; 2], other: u32) -> u32 {
        self.curve(axis, run)[other as usize].into()
    }

    /// By how much the whole line is too long for a rectangle, along the axis on which that is less.
    pub fn excess(&self, size: [u32; 2]) -> u32 {
        let along = |axis: usize| self.extent(axis, [0, self.count], size[1 - axis]).saturating_sub(size[axis]);
        if self.count == 0 { 0 } else { along(0).min(along(1)) }
    }
}
