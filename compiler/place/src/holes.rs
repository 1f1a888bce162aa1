//! What spare wires cannot hide.
//!
//! An east wire passes over at most two PEs, so no row that computes spans three dead PEs side by side. Every other dead PE can be
//! passed, at the price of a column.

use std::ops::Range;

use waferc_fabric::defects::{DefectMap, EAST_REACH};

/// x, y, width and height.
pub type Rect = [u32; 4];

/// The runs of dead PEs in a row that no wire crosses.
fn gaps(map: &DefectMap, y: u32) -> Vec<Range<u32>> {
    let columns = map.size()[0];
    let (mut gaps, mut start) = (Vec::new(), 0);
    for x in (0..=columns).filter(|&x| x == columns || !map.is_dead([x, y])) {
        if x - start >= EAST_REACH {
            gaps.push(start..x);
        }
        start = x + 1;
    }
    gaps
}

/// Disjoint rectangles of dead PEs that no spare wire crosses, from north to south. Other dead PEs are repaired.
pub fn holes(map: &DefectMap) -> Vec<Rect> {
    let mut holes: Vec<Rect> = Vec::new();
    // The holes that reach the row above, from west to east.
    let mut open: Vec<usize> = Vec::new();
    for y in (0..map.size()[1]).filter(|_| !map.is_flawless()) {
        let above = std::mem::take(&mut open);
        for gap in gaps(map, y) {
            let span = [gap.start, gap.end - gap.start];
            match above.binary_search_by_key(&span, |&index| [holes[index][0], holes[index][2]]) {
                Ok(at) => {
                    holes[above[at]][3] += 1;
                    open.push(above[at]);
                }
                Err(_) => {
                    open.push(holes.len());
                    holes.push([span[0], y, span[1], 1]);
                }
            }
        }
    }
    holes
}

/// The `count` rectangles free of holes that `worth` values most, best first. None can grow in any direction.
pub fn clearings(map: &DefectMap, count: usize, worth: impl Fn([u32; 2]) -> u64) -> Vec<Rect> {
    let [columns, rows] = map.size();
    let mut best = Vec::new();
    // The clear PEs in each column, counting north from the row at hand, and a sentinel.
    let mut depths = vec![0; columns as usize + 1];
    let mut below = gaps(map, 0);
    for y in 0..rows {
        depths[..columns as usize].iter_mut().for_each(|depth| *depth += 1);
        below.iter().for_each(|gap| depths[gap.start as usize..gap.end as usize].fill(0));
        below = if y + 1 < rows { gaps(map, y + 1) } else { Vec::from([Range { start: 0, end: columns }]) };
        let mut rising: Vec<[u32; 2]> = Vec::new();
        for (x, &depth) in (0..).zip(&depths) {
            let mut start = x;
            while let Some([left, height]) = rising.pop_if(|&mut [_, height]| height > depth) {
                start = left;
                if below.get(below.partition_point(|gap| gap.end <= left)).is_some_and(|gap| gap.start < x) {
                    best.push([left, y + 1 - height, x - left, height]);
                }
            }
            if depth > rising.last().map_or(0, |&[_, height]| height) {
                rising.push([start, depth]);
            }
        }
        best.sort_by_key(|&[_, _, width, height]| std::cmp::Reverse(worth([width, height])));
        best.truncate(count);
    }
    best
}
