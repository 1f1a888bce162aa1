//! Binds a placed region again after its wafer has changed, moving few of its PEs.
//!
//! A PE on a new defect must go east or west, and either choice forces a least set of other PEs to follow. Both are
//! worked out for the whole region. Where the two agree with the old binding they agree with each other, so each
//! connected patch of change may take the cheaper side by itself. For one new dead PE, no binding moves fewer.
//!
//! A new hole makes relays of the rows that it cuts. The region then gains as many at its edges, so the logical rows between the
//! hole and one edge move along.

use std::collections::VecDeque;

use waferc_fabric::binding::Binding;
use waferc_fabric::defects::DefectMap;

use crate::band::{Band, Rows, Spanning};
use crate::mirror::{flipped, mirrored};

/// How many logical PEs two bindings of one region put on different physical ones.
pub fn moved(old: &Binding, new: &Binding, width: u32) -> usize {
    let in_row = |y: u32| {
        let [before, after] = [old, new].map(|binding| binding.row_of(y));
        let pairs = old.columns(before, width).zip(new.columns(after, width));
        if old.top + before == new.top + after { pairs.filter(|(a, b)| a != b).count() } else { width as usize }
    };
    (0..old.height()).map(in_row).sum()
}

/// A binding that keeps the physical rows of `old`, if there is one.
pub fn shifted(old: &Binding, width: u32, map: &DefectMap, spanning: Spanning) -> Option<Binding> {
    let ([wafer_width, wafer_height], count) = (map.size(), old.rows.len() as u32);
    if old.top + count > wafer_height {
        return None;
    }
    let mirror = &mirrored(map);
    let flip = |rows: &Rows| flipped(rows, wafer_width);
    let relaying = VecDeque::from_iter((0..count).map(|row| old.is_relay_row(row)));
    // Starting no further east than the most easterly placement, a band cannot run off the wafer.
    let eastward = |map: &DefectMap, mirror: &DefectMap, mut rows: Rows| {
        let unplaced = (Rows::from(vec![vec![0; width as usize]; count as usize]), relaying.clone());
        if let Ok(furthest) = Band::resume(mirror, old.top, unplaced, spanning) {
            let bounds = flip(furthest.rows());
            rows.iter_mut().flatten().zip(bounds.iter().flatten()).for_each(|(x, &bound)| *x = bound.min(*x));
        }
        let band = Band::resume(map, old.top, (rows, relaying.clone()), spanning).ok()?;
        Some((band.rows().clone(), band.relaying().clone()))
    };
    let before = Rows::from_iter((0..count).map(|row| old.columns(row, width).collect()));
    let east = eastward(map, mirror, before.clone());
    let west = eastward(mirror, map, flip(&before)).map(|(rows, relaying)| (flip(&rows), relaying));
    let mixed = east.as_ref().zip(west.as_ref()).map(|(east, west)| {
        let relaying = east.1.iter().zip(&west.1).map(|(a, b)| a | b).collect();
        (cheaper_in_each_patch(&before, east.0.clone(), &west.0), relaying)
    });
    // The mixture is no worse than either side, unless it needs a row of relays that one of them does not.
    let is_alike = east.as_ref().map(|it| &it.1) == west.as_ref().map(|it| &it.1);
    let starts = mixed.into_iter().chain([east, west].into_iter().flatten().filter(|_| !is_alike));
    let bands = starts.filter_map(|start| Band::resume(map, old.top, start, spanning).ok());
    let bindings = bands.flat_map(|band| regrown(band, old, wafer_height));
    bindings.min_by_key(|new| moved(old, new, width))
}

/// The ways to make up for the rows that have become relays: all to the south, each towards its nearer edge, and all to the north.
fn regrown(band: Band, old: &Binding, wafer_height: u32) -> Vec<Binding> {
    let is_new = |&row: &usize| band.relaying()[row] && !old.is_relay_row(row as u32);
    let mut splits = [0, old.rows.len() / 2, old.rows.len()].map(|end| (0..end).filter(is_new).count() as u32).to_vec();
    splits.dedup();
    let grown = |northward: u32| {
        let (mut band, enough) = (band.clone(), band.height() + northward);
        while band.height() < old.height() {
            let is_full = band.bottom() == wafer_height;
            match band.top() > 0 && (band.height() < enough || is_full) {
                true => band.grow_north().ok()?,
                false if is_full => return None,
                false => band.grow_south().ok()?,
            }
        }
        Some(band.binding())
    };
    splits.into_iter().filter_map(grown).collect()
}

fn cheaper_in_each_patch(before: &Rows, mut east: Rows, west: &Rows) -> Rows {
    let [width, height] = [before[0].len(), before.len()];
    let changed = |x: usize, y: usize| east[y][x] != before[y][x] || west[y][x] != before[y][x];
    let mut unvisited: Vec<_> = (0..width * height).map(|index| changed(index % width, index / width)).collect();
    for start in 0..unvisited.len() {
        if !std::mem::take(&mut unvisited[start]) {
            continue;
        }
        let (mut patch, mut next) = (vec![[start % width, start / width]], 0);
        while let Some(&[x, y]) = patch.get(next) {
            next += 1;
            for [x, y] in [[x.wrapping_sub(1), y], [x + 1, y], [x, y.wrapping_sub(1)], [x, y + 1]] {
                if x < width && y < height && std::mem::take(&mut unvisited[y * width + x]) {
                    patch.push([x, y]);
                }
            }
        }
        let moves = |rows: &Rows| patch.iter().filter(|&&[x, y]| rows[y][x] != before[y][x]).count();
        if moves(west) < moves(&east) {
            patch.iter().for_each(|&[x, y]| east[y][x] = west[y][x]);
        }
    }
    east
}
