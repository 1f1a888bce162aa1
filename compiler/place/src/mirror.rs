//! A wafer with east and west exchanged. A band only moves east, so on this it finds the most easterly placement.

use waferc_fabric::defects::{DefectMap, Defects};
use waferc_fabric::routing::Direction;

use crate::band::Rows;

/// The same rows as the other wafer of this width has them.
pub fn flipped(rows: &Rows, width: u32) -> Rows {
    rows.iter().map(|row| row.iter().rev().map(|&x| (width - 1).saturating_sub(x)).collect()).collect()
}

pub fn mirrored(map: &DefectMap) -> DefectMap {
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
