//! Lays a line of blocks in rows that span the width, and so runs to and fro, over one sheet after another.
//!
//! The line is then as long as the rows together, so the fewest rows have the least distance. The work follows the number of
//! blocks, so this is the plan where there is no effort to spend on more. Otherwise it is a start for annealing, whose random
//! cuts seldom find it among many blocks.

use crate::{Ground, Placement, Rect, Shape, Sheet, Site, Taken, overlap};

/// A block that has no room where it is tried moves on by this part of its width.
const STEPS_A_BLOCK: u32 = 32;

/// The first blocks of the line, in whole rows.
#[derive(Clone, Default)]
pub struct Rows {
    /// By place in the line. Each has the size that it takes there.
    pub placements: Vec<Placement>,
    pub ends: Vec<usize>,
    /// Where the next row starts, and the load on that sheet so far.
    sheet: usize,
    top: u32,
    load: u64,
}

impl Rows {
    /// By how much they are too high for one sheet.
    pub fn excess(&self, [_, height]: [u32; 2]) -> u32 {
        self.top.saturating_sub(height)
    }
}

pub struct Line<'a> {
    /// Of the sheet, where there is no ground.
    pub size: [u32; 2],
    pub order: &'a [usize],
    pub offers: &'a [Vec<Shape>],
    /// What blocks keep off, on the first sheet. With no ground either, that sheet has no southern edge.
    pub holes: &'a [Rect],
    pub ground: Option<&'a Ground<'a>>,
}

impl Line<'_> {
    /// The fewest rows that fit, or else the lowest. With no ground, the sheet may then be too low for them.
    pub fn in_rows(&self) -> Option<Rows> {
        let mut heights = Vec::from_iter(self.order.iter().flat_map(|&it| &self.offers[it]).map(|it| it.size[1]));
        heights.sort_unstable();
        heights.dedup();
        // For each number of blocks, the lowest start of the next row so far; and the layouts that have just lowered one.
        let (mut lowest, mut front) = (vec![(usize::MAX, 0); self.order.len() + 1], vec![Rows::default()]);
        let (mut whole, mut row) = (self.order.is_empty().then(Rows::default), Vec::new());
        while !front.is_empty() && whole.as_ref().is_none_or(|it| self.ground.is_none() && it.excess(self.size) > 0) {
            let mut next = vec![None; lowest.len()];
            for (before, &height) in front.iter().flat_map(|before| heights.iter().map(move |height| (before, height)))
            {
                let Some((sheet, top, load)) = self.next_row(before, height, &mut row) else { continue };
                let end = before.placements.len() + row.len();
                if (sheet, top) < lowest[end] {
                    lowest[..=end].iter_mut().for_each(|known| *known = (sheet, top).min(*known));
                    let (placements, ends) =
                        ([&before.placements[..], &row].concat(), [&before.ends[..], &[end]].concat());
                    next[end] = Some(Rows { placements, ends, sheet, top, load });
                }
            }
            whole = next.pop().flatten().or(whole);
            let is_lowest = |it: &Rows| (it.sheet, it.top) < lowest[it.placements.len() + 1];
            front = next.into_iter().flatten().filter(is_lowest).collect();
        }
        whole
    }

    /// Fills the first row after some that holds any block, with shapes of at most this height. Returns its sheet, its bottom, and
    /// the sheet's load with it.
    fn next_row(&self, before: &Rows, height: u32, row: &mut Vec<Placement>) -> Option<(usize, u32, u64)> {
        let (mut sheet, mut top, mut load) = (before.sheet, before.top, before.load);
        let (blocks, is_westward) = (&self.order[before.placements.len()..], before.ends.len() % 2 == 1);
        let narrowest = |block: usize| {
            let shapes = &self.offers[block];
            shapes.get(shapes.partition_point(|shape| shape.size[1] > height)).copied()
        };
        let first = narrowest(blocks[0])?;
        loop {
            let endless = Sheet { size: [self.size[0], u32::MAX], capacity: u64::MAX };
            let Sheet { size, capacity } =
                self.ground.map_or(Some(endless), |ground| ground.sheets.get(sheet).copied())?;
            let (mut used, mut is_full) = (0, top + first.size[1] > size[1]);
            row.clear();
            for (block, shape) in blocks.iter().map_while(|&block| Some((block, narrowest(block)?))) {
                let even = Placement { fit: None, sheet, at: [0, top], shape };
                let site = Site { block, even, is_westward, after: row.last().copied() };
                let Some(taken) = self.slide(site, &mut used, size) else { break };
                is_full |= load + taken.load > capacity;
                if load + taken.load > capacity {
                    break;
                }
                (used, load) = (used + taken.advance, load + taken.load);
                row.push(taken.placement);
            }
            match row.iter().map(|placement| placement.shape.size[1]).max() {
                Some(tallest) => return Some((sheet, top + tallest, load)),
                None if is_full || first.size[0] > size[0] => (sheet, top, load) = (sheet + 1, 0, 0),
                None => top += first.size[1].div_ceil(STEPS_A_BLOCK / 4),
            }
            self.ground.map(|_| ()).or((sheet == 0).then_some(()))?;
        }
    }

    /// Moves a block along its row, of which so many columns are `used`, until it has room on a sheet of this size.
    fn slide(&self, mut site: Site, used: &mut u32, size: [u32; 2]) -> Option<Taken> {
        let [width, height] = site.even.shape.size;
        while *used + width <= size[0] && site.even.at[1] + height <= size[1] {
            site.even.at[0] = if site.is_westward { size[0] - *used - width } else { *used };
            let taken = self.ground.map_or(Some(site.taken_evenly()), |ground| (ground.room)(site));
            let rect = taken.map_or(site.even, |taken| taken.placement).rect();
            *used = match self.holes.iter().find(|&&hole| site.even.sheet == 0 && overlap(hole, rect)) {
                Some(hole) if site.is_westward => (size[0] - hole[0]).max(*used + 1),
                Some(hole) => (hole[0] + hole[2]).max(*used + 1),
                None if taken.is_some() => return taken,
                None => *used + width.div_ceil(STEPS_A_BLOCK),
            };
        }
        None
    }
}
