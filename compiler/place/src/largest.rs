//! Searches for the largest region that a wafer holds.
//!
//! A wider region is never taller, so two widths bound the area of those between, and the search is by branch and bound.

use std::collections::BinaryHeap;

use waferc_fabric::defects::DefectMap;
use waferc_fabric::target::Target;

use crate::area;
use crate::band::{Spanning, scan};

/// The widths that are tried cover so many PEs of the wafer together, and are at least so many. On whole synthetic wafers, twice
/// as many widths find less than 0.5% more.
const SEARCHED_PES: u64 = 1 << 21;
const FEWEST_WIDTHS: u64 = 24;

/// The region with the most PEs found to fit, within a width and a height.
pub fn largest_within(bound: [u32; 2], map: &DefectMap, target: &Target) -> Option<[u32; 2]> {
    let [width, height] = [0, 1].map(|axis| bound[axis].min(map.limit(target)[axis]));
    if map.is_flawless() || area([width, height]) == 0 {
        return (area([width, height]) > 0).then_some([width, height]);
    }
    // It is exact from `least` on.
    let tallest = |width: u32, least: u32, most: u32| {
        Spanning::ALL.into_iter().rev().fold(0, |known: u32, spanning| {
            let scanned = || scan(map, width, [least.max(known + 1), most], map.size().map(|side| 0..side), spanning);
            if known == most { most } else { known.max(scanned().map_or_else(|height| height, |_| most)) }
        })
    };
    // Each entry: the most area that it could give, the widths still open, and the height that bounds theirs.
    let (mut open, mut best) = (BinaryHeap::from([(area([width, height]), [1, width], height)]), [0, 0]);
    for round in 0..(SEARCHED_PES / area(map.size())).max(FEWEST_WIDTHS) {
        let Some((_, [narrow, wide], most)) = open.pop().filter(|entry| entry.0 > area(best)) else { break };
        let tried = if round == 0 { wide } else { (narrow + wide).div_ceil(2) };
        let least = (area(best) / u64::from(wide)) as u32 + 1;
        let found = tallest(tried, least, most);
        if area([tried, found]) > area(best) {
            best = [tried, found];
        }
        for (widths, most) in [([narrow, tried - 1], most), ([tried + 1, wide], found.max(least - 1))] {
            if widths[0] <= widths[1] {
                open.push((area([widths[1], most]), widths, most));
            }
        }
    }
    (area(best) > 0).then_some(best)
}
