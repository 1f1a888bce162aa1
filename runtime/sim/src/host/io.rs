//! The time that the host takes to load a call's arguments and to read its results back.
//!
//! In each direction the words pass the host channels, cross the fabric from the east or the west edge of the wafer, and
//! pass the ramp of the PE that holds them. The time is that of the slower of the channels and the busiest ramp, plus the
//! longest way. Wafers are served side by side.

use std::collections::{BTreeMap, BTreeSet};

use waferc_fabric::artifact::{Artifact, Region, Resident};
use waferc_fabric::layout::Axis;
use waferc_fabric::target::Target;

use super::bytes_of;

/// Weights are resident already, and so is what is updated in place.
pub fn io_cycles(artifact: &Artifact) -> u64 {
    let sides = artifact.wholes().into_iter().zip(super::stays(artifact)).zip([&artifact.arguments, &artifact.results]);
    let mut cycles = 0;
    for ((wholes, stays), residents) in sides {
        let moved = wholes.iter().zip(stays).filter(|(whole, stays)| !whole.port.weight && !stays);
        let holders = BTreeSet::from_iter(moved.flat_map(|(whole, _)| &whole.pieces).map(|piece| piece.holder));
        let mut wafers = BTreeMap::<u32, BTreeMap<u32, Vec<&Resident>>>::new();
        for resident in holders.into_iter().map(|at| &residents[at]).filter(|it| !it.planes.is_empty()) {
            let wafer = artifact.regions[resident.region as usize].binding.number;
            wafers.entry(wafer).or_default().entry(resident.region).or_default().push(resident);
        }
        cycles += wafers.values().map(|regions| on_wafer(artifact, regions)).max().unwrap_or(0);
    }
    cycles
}

/// The time to move some arrays, which are listed by region. Each row of those regions has a channel on each edge, as far as
/// there are channels.
fn on_wafer(Artifact { target, regions, .. }: &Artifact, moved: &BTreeMap<u32, Vec<&Resident>>) -> u64 {
    let (mut rows, mut gaps, mut ramp, mut way) = (BTreeSet::new(), [u64::MAX; 2], 0, 0);
    for (&number, residents) in moved {
        let region = &regions[number as usize];
        for y in 0..region.height {
            rows.insert(region.binding.physical(0, y)[1]);
            let [west, _] = to_edges(target, region, [0, y]);
            let [_, east] = to_edges(target, region, [region.width - 1, y]);
            gaps = [gaps[0].min(west), gaps[1].min(east)];
        }
        let tiles = tiles(region, residents);
        ramp = ramp.max(busiest_ramp(&tiles));
        way = tiles.keys().map(|&area| longest_way(target, region, area)).fold(way, u64::max);
    }
    let words: u64 = moved.values().flatten().map(|resident| bytes_of(&resident.port).div_ceil(4) as u64).sum();
    let channels = (rows.len() as u64).min(target.host_channels.into());
    let from_one_edge = words.div_ceil(channels) * u64::from(target.host_word_cycles);
    // The farther edge takes its half of what is left when its first word has arrived.
    let from_both = from_one_edge.min((from_one_edge + gaps[0].abs_diff(gaps[1])).div_ceil(2));
    from_both.max(ramp) + way + u64::from(target.ramp_cycles)
}

/// The columns and the rows of some PEs, each from one up to another.
type Area = [[u32; 2]; 2];

/// The words that each PE of an area holds, for each area that some array lies in.
fn tiles(region: &Region, residents: &[&Resident]) -> BTreeMap<Area, u64> {
    let mut tiles = BTreeMap::new();
    for Resident { port, planes, .. } in residents {
        let shape = port.resident_shape();
        for layout in planes.iter().map(|plane| plane.layout) {
            let holders = Axis::BOTH.map(|axis| layout.holders(axis, &shape, region.size()[axis as usize]));
            let elements: usize = layout.tile(&shape).iter().zip(&shape).map(|(tile, size)| tile.min(size)).product();
            *tiles.entry(holders.map(|it| [it.start as u32, it.end as u32])).or_default() +=
                (elements * port.element.bytes().min(4)).div_ceil(4) as u64;
        }
    }
    tiles
}

/// Areas overlap most at a PE whose column starts one of them, and whose row starts one.
fn busiest_ramp(tiles: &BTreeMap<Area, u64>) -> u64 {
    let [columns, rows] = [0, 1].map(|axis| BTreeSet::from_iter(tiles.keys().map(|area| area[axis][0])));
    let words = |pe: [u32; 2]| {
        let holds = |area: &Area| area.iter().zip(pe).all(|(&[start, end], at)| (start..end).contains(&at));
        tiles.iter().filter(|(area, _)| holds(area)).map(|(_, words)| words).sum()
    };
    columns.iter().flat_map(|&x| rows.iter().map(move |&y| [x, y])).map(words).max().unwrap_or(0)
}

/// No PE of the area is farther than this from the nearer edge.
fn longest_way(target: &Target, region: &Region, [[left, right], [top, bottom]]: Area) -> u64 {
    let in_row = |y| {
        let ([_, from_east], [from_west, beyond]) =
            (to_edges(target, region, [left, y]), to_edges(target, region, [right - 1, y]));
        from_east.min(from_west).min((from_west + beyond).div_ceil(2))
    };
    (top..bottom).filter(|_| left < right).map(in_row).max().unwrap_or(0)
}

/// The cycles on links between a PE and the west edge, and the east edge.
fn to_edges(target: &Target, region: &Region, [x, y]: [u32; 2]) -> [u64; 2] {
    let (column, width) = (region.binding.physical(x, y)[0], region.binding.wafer[0]);
    let from_west = |column: u32| {
        u64::from(column) * u64::from(target.hop_cycles) + u64::from(column / target.reticle[0] * target.seam_cycles)
    };
    let (own, hop) = (from_west(column), u64::from(target.hop_cycles));
    [own + hop, from_west(width.saturating_sub(1)).saturating_sub(own) + hop]
}
