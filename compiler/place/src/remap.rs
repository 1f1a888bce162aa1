//! Binds a placed region again after its wafer has changed, moving few of its PEs.
//!
//! A PE on a new defect must go east or west, and either choice forces a least set of other PEs to follow. Both are
//! worked out for the whole region. Where the two agree with the old binding they agree with each other, so each
//! connected patch of change may take the cheaper side by itself. For one new dead PE, no binding moves fewer.

use waferc_fabric::binding::Binding;
use waferc_fabric::defects::{DefectMap, Defects};
use waferc_fabric::routing::Direction;

use crate::band::{Band, Rows, band_at, binding};

/// The physical column of each logical PE.
pub fn columns(binding: &Binding, width: u32) -> Rows {
    (0..binding.rows.len() as u32).map(|y| (0..width).map(|x| binding.physical(x, y)[0]).collect()).collect()
}

/// A binding in the same physical rows as `old`, if there is one.
pub fn shifted(old: &Binding, width: u32, map: &DefectMap) -> Option<Binding> {
    let ([wafer_width, wafer_height], height) = (map.size(), old.rows.len() as u32);
    if old.top + height > wafer_height {
        return None;
    }
    let mirror = mirrored(map);
    let flip = |rows: &Rows| -> Rows {
        rows.iter().map(|row| row.iter().rev().map(|&x| (wafer_width - 1).saturating_sub(x)).collect()).collect()
    };
    // Starting no further east than the most easterly placement, a band cannot run off the wafer.
    let eastward = |map: &DefectMap, mirror: &DefectMap, mut rows: Rows| {
        if let Some(furthest) = band_at(mirror, [width, height], 0..wafer_width, old.top) {
            let bounds = flip(furthest.rows());
            rows.iter_mut().flatten().zip(bounds.iter().flatten()).for_each(|(x, &bound)| *x = bound.min(*x));
        }
        Band::resume(map, old.top, rows).ok().map(Band::into_rows)
    };
    let before = columns(old, width);
    let east = eastward(map, &mirror, before.clone());
    let west = eastward(&mirror, map, flip(&before)).map(|rows| flip(&rows));
    let rows = match (east, west) {
        (Some(east), Some(west)) => cheaper_in_each_patch(&before, east, &west),
        (east, west) => east.or(west)?,
    };
    Some(binding(map, old.top, &rows))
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

/// The same wafer with east and west exchanged.
fn mirrored(map: &DefectMap) -> DefectMap {
    let (Defects { pes, links, rects }, width) = (map.listed(), map.size()[0]);
    let link =
        |&([x, y], toward): &([u32; 2], Direction)| ([width - 1 - x - u32::from(toward == Direction::East), y], toward);
    let defects = Defects {
        pes: pes.iter().map(|&[x, y]| [width - 1 - x, y]).collect(),
        links: links.iter().map(link).collect(),
        rects: rects.iter().map(|&[x, y, across, down]| [width - x - across, y, across, down]).collect(),
    };
    // Only a flawless wafer can be larger than a map may be.
    DefectMap::new(map.size(), defects).unwrap_or_else(|_| DefectMap::sound(map.size()))
}
