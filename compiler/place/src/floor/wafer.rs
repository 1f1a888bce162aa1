//! What a region takes at a place on one wafer, as it stretches round the defects there.
//!
//! Each region of a row follows the ragged edge of the one before it. So the row gives up only as many columns as one wide region
//! would, and not the sum of what each needs in its worst physical row.

use std::sync::OnceLock;

use waferc_fabric::binding::Binding;
use waferc_fabric::defects::DefectMap;
use waferc_fabric::target::Target;
use waferc_floorplan::overlap;

use crate::band::{Band, Spanning, in_row};
use crate::mirror::{flipped, mirrored};
use crate::{Rect, holes};

/// A region may stretch by so many columns and rows, and by one more for so many of its own. Where it would need more, relays
/// cost more PEs than moving on does. Rows are dearer, since the regions beside it lose them too.
const STRETCH: [(u32, u32); 2] = [(8, 5), (4, 16)];

pub struct Wafer<'a> {
    pub map: &'a DefectMap,
    pub holes: Vec<Rect>,
    pub limit: [u32; 2],
    mirror: OnceLock<(DefectMap, Vec<Rect>)>,
}

/// Where a region is tried. Columns count from the end at which its row starts.
pub struct Slot<'a> {
    pub is_westward: bool,
    pub corner: [u32; 2],
    /// The columns that it leaves free at the far end of the row.
    pub kept: u32,
    /// The edge of the region before it, from the corner's row on; and the columns that it leaves free after that.
    pub before: &'a [u32],
    pub gap: u32,
}

/// A region at a slot.
pub struct Fit {
    pub binding: Binding,
    /// The column after its last in each physical row, counted as the slot's are.
    pub edge: Vec<u32>,
}

impl<'a> Wafer<'a> {
    pub fn new(map: &'a DefectMap, target: &Target) -> Self {
        Self { map, holes: holes(map), limit: map.limit(target), mirror: OnceLock::new() }
    }

    /// Whether no hole closes so many columns to the west of a region, by which wires reach it.
    pub fn has_gutter(&self, binding: &Binding, width: u32, columns: u32) -> bool {
        let is_open = |[x, y, ..]: Rect| (x.saturating_sub(columns)..x).any(|x| !self.map.is_dead([x, y]));
        self.map.is_flawless() || binding.spans(width).all(is_open)
    }

    /// The binding at a slot that takes the least room, if there is one.
    pub fn fit(&self, size: [u32; 2], Slot { is_westward, corner: [x, y], kept, before, gap }: Slot) -> Option<Fit> {
        let [columns, rows] = self.map.size();
        (size[0] <= self.limit[0] && size[1] <= self.limit[1]).then_some(())?;
        if self.map.is_flawless() {
            let mut binding = Binding { top: y, ..Binding::unbroken([columns, rows], size[1]) };
            let west = if is_westward { columns.checked_sub(x + size[0])? } else { x };
            binding.rows.iter_mut().for_each(|runs| runs[0].physical_x = west);
            let is_inside = x + size[0] + kept <= columns && y + size[1] <= rows;
            return is_inside.then(|| Fit { binding, edge: vec![x + size[0]; size[1] as usize] });
        }
        let mirror = || {
            let (map, holes) = self.mirror.get_or_init(|| (mirrored(self.map), holes(&mirrored(self.map))));
            (map, holes)
        };
        let (map, holes) = if is_westward { mirror() } else { (self.map, &self.holes) };
        let spare = [0, 1].map(|axis| STRETCH[axis].0 + size[axis] / STRETCH[axis].1);
        let (end, bottom) = ((x + size[0] + spare[0]).min(columns - kept), rows.min(y + size[1] + spare[1]));
        // A hole in its middle is sure to be in its way, and too many need not be tried.
        let middle = [x + spare[0], y, size[0].saturating_sub(spare[0]), size[1]];
        let rows_of = |hole: &Rect| hole[1].max(y)..(hole[1] + hole[3]).min(y + size[1]);
        let mut cut =
            Vec::from_iter(holes.iter().filter(|&&it| middle[2] > 0 && overlap(it, middle)).flat_map(rows_of));
        cut.sort_unstable();
        cut.dedup();
        (cut.len() as u32 <= spare[1]).then_some(())?;
        // A column of the gap counts only where a wire can run down it.
        let beyond_gap = |row: u32| {
            let near = row.saturating_sub(1).max(y)..=(row + 1).min(rows - 1);
            let first = near.clone().map(|row| in_row(before, (row - y) as usize)).max().unwrap_or(0);
            let mut open = (first..columns).filter(|&x| near.clone().all(|row| !map.is_dead([x, row])));
            gap.checked_sub(1)
                .map_or(in_row(before, (row - y) as usize), |last| open.nth(last as usize).unwrap_or(columns) + 1)
        };
        let edge = &Vec::from_iter((y..bottom).map(beyond_gap));
        let with = |spanning| {
            let band = Band::new(map, size[0], x..end, y, spanning).beside(edge).grown(size[1], bottom)?;
            Some((Vec::from_iter(band.rows().iter().map(|row| row[row.len() - 1] + 1)), band))
        };
        let plain = cut.is_empty().then(|| with(Spanning::Never)).flatten();
        let meets_hole = holes.iter().any(|&hole| overlap(hole, [x, y, size[0] + spare[0], size[1]]));
        let relayed = (meets_hole || plain.is_none()).then(|| with(Spanning::Always)).flatten();
        let room = |edge: &[u32]| u64::from(edge.iter().max().map_or(0, |east| east - x)) * edge.len() as u64;
        let (edge, mut band) = plain.into_iter().chain(relayed).min_by_key(|it| room(&it.0))?;
        if is_westward {
            band = band.moved_to(self.map, flipped(band.rows(), columns));
        }
        Some(Fit { binding: band.binding(), edge })
    }
}
