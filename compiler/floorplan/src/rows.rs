//! Lays a line of blocks in rows that span the width, and so runs to and fro.
//!
//! The line is then as long as the rows together, so the fewest rows have the least distance. Random cuts seldom find that
//! among many blocks, so it is a start for annealing.

use crate::slicing::Slicings;

/// More rows than this gain little room.
const MOST_ROWS: usize = 24;

/// The ends of the fewest rows that fit, or else of the lowest; and by how much they are too high.
pub fn rows(slicings: &Slicings, count: usize, [width, height]: [u32; 2]) -> (Vec<usize>, u32) {
    // For each run, the least height at which its blocks fit side by side.
    let heights_from = |start: usize| {
        let mut widths = vec![0_u32; height as usize + 1];
        let add = |place: usize| {
            (0..).zip(&mut widths).for_each(|(height, sum)| *sum += slicings.extent(0, [place, place + 1], height));
            Some(widths.partition_point(|&sum| sum > width) as u32).filter(|&least| least <= height)
        };
        Vec::from_iter((start..count).map_while(add))
    };
    let heights: Vec<_> = (0..count).map(heights_from).collect();
    // For each number of blocks, the lowest way to lay them in at most so many rows.
    let mut lowest: Vec<Option<(u32, Vec<usize>)>> = (0..=count).map(|end| (end == 0).then(Default::default)).collect();
    for _ in 0..MOST_ROWS.min(count) {
        for start in (0..count).rev() {
            let Some((below, ends)) = lowest[start].clone() else { continue };
            for (end, row) in (start + 1..).zip(&heights[start]) {
                if lowest[end].as_ref().is_none_or(|known| below + row < known.0) {
                    lowest[end] = Some((below + row, [&ends[..], &[end]].concat()));
                }
            }
        }
        if lowest[count].as_ref().is_some_and(|all| all.0 <= height) {
            break;
        }
    }
    lowest.pop().flatten().map_or((Vec::new(), u32::MAX), |(total, ends)| (ends, total.saturating_sub(height)))
}
