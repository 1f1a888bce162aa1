//! The heat maps: a figure for each PE, from the counters of a run or from the notes.

use serde::Serialize;
use waferc_fabric::artifact::{Buffer, Region, Storage};
use waferc_fabric::layout::Axis;
use waferc_sim::{Cycles, RegionCounters};

use super::grid::Grid;
use super::steps::{Step, Steps, area, cells, predicted_work};
use super::{Build, traffic};
use crate::facts::Basis;

#[derive(Clone, Debug, Serialize)]
pub struct Layer {
    name: &'static str,
    unit: &'static str,
    basis: String,
    /// The figures that the levels 0 and 255 stand for.
    range: [f64; 2],
    /// By region.
    grids: Vec<Levels>,
}

#[derive(Clone, Debug, Serialize)]
struct Levels {
    edges: [Vec<u32>; 2],
    levels: Vec<u8>,
}

/// An argument's or a constant's tile, and the PEs that hold one.
#[derive(Serialize)]
pub struct Tile {
    name: String,
    address: u32,
    bytes: u64,
    cells: [[u32; 2]; 2],
}

pub fn tiles(build: &Build, number: usize) -> Vec<Tile> {
    let (artifact, region) = (build.artifact, &build.artifact.regions[number]);
    let tile = |name: String, Storage { layout, address }, shape: &[usize], width: usize| {
        let (tile, size) = (layout.tile(shape), region.size());
        let holders = Axis::BOTH.map(|axis| layout.holders(axis, shape, size[axis as usize]));
        let bytes = tile.iter().fold(width as u64, |bytes, &size| bytes.saturating_mul(size as u64));
        Tile {
            name: format!("{name}{tile:?}"),
            address,
            bytes,
            cells: holders.map(|it| [it.start as u32, it.end as u32]),
        }
    };
    let mut tiles = Vec::new();
    for argument in artifact.arguments.iter().filter(|argument| argument.region as usize == number) {
        let (port, shape) = (&argument.port, argument.port.resident_shape());
        let name = || format!("argument {} {}", build.argument(&port.name), port.element);
        tiles.extend(argument.planes.iter().map(|&plane| tile(name(), plane, &shape, port.element.bytes().min(4))));
    }
    for constant in &region.constants {
        let array = &constant.array;
        tiles.push(tile(format!("constant {}", array.element), constant.storage, &array.shape, array.element.bytes()));
    }
    tiles
}

pub fn layers(build: &Build, steps: &Steps) -> Vec<Layer> {
    let mut grids: [Vec<Grid>; 4] = Default::default();
    for (number, region) in build.artifact.regions.iter().enumerate() {
        let timed = match build.run {
            Some(run) => simulated(&run.counters.regions[number]),
            None => predicted(region, &steps.regions[number]),
        };
        let all = timed.into_iter().chain([memory(region, &tiles(build, number))]);
        grids.iter_mut().zip(all).for_each(|(layer, grid)| layer.push(grid));
    }
    let names = [
        ("Arithmetic", "cycles computing", build.basis()),
        ("Link load", "words on the PE's busiest link", build.basis()),
        ("Stalls", "cycles idle", build.basis()),
        ("SRAM", "bytes in use", Basis::Exact),
    ];
    let layer = |((name, unit, basis), grids): ((_, _, Basis), Vec<Grid>)| {
        let peak = grids.iter().map(Grid::greatest).fold(1.0, f64::max);
        let least = grids.iter().flat_map(|grid| &grid.values).copied().fold(peak, f64::min);
        let least = if least < peak { least } else { 0.0 };
        let level = |value: f64| (255.0 * (value - least) / (peak - least)).round() as u8;
        let levels = |Grid { edges, values }| Levels { edges, levels: values.into_iter().map(level).collect() };
        Layer {
            name,
            unit,
            basis: basis.to_string(),
            range: [least, peak],
            grids: grids.into_iter().map(levels).collect(),
        }
    };
    names.into_iter().zip(grids).map(layer).collect()
}

/// Every PE keeps the same room. That of a tile which a PE does not hold is not in use, unless another buffer has it later.
fn memory(region: &Region, tiles: &[Tile]) -> Grid {
    let size = [region.width, region.height];
    let is_kept = |tile: &&Tile| {
        let (start, end) = (u64::from(tile.address), u64::from(tile.address) + tile.bytes);
        let overlaps =
            |it: &&Buffer| u64::from(it.address) < end && start < u64::from(it.address) + u64::from(it.bytes);
        region.buffers.iter().filter(overlaps).nth(1).is_none()
    };
    let mut parts = Vec::from_iter(tiles.iter().filter(is_kept).map(|tile| (tile.cells, tile.bytes as f64)));
    parts.push((size.map(|side| [0, side]), region.sram_bytes() as f64 - parts.iter().map(|part| part.1).sum::<f64>()));
    Grid::of_sum(size, &parts)
}

fn simulated(counters: &RegionCounters) -> [Grid; 3] {
    let each = |of: fn(&Cycles) -> u64| Vec::from_iter(counters.pes.iter().map(|pe| of(pe) as f64));
    let mut links = vec![0.0_f64; counters.pes.len()];
    for (link, words) in traffic::loads(counters) {
        let busiest = &mut links[(link.y * counters.width + link.x) as usize];
        *busiest = busiest.max(words as f64);
    }
    let layers = [each(|pe| pe.scalar + pe.vector), links, each(Cycles::stalled)];
    layers.map(|values| Grid::of_pes([counters.width, counters.height], values))
}

/// A step's hops are spread evenly over its PEs, and a PE idles for whatever of its region's time it does not work.
fn predicted(region: &Region, steps: &[Step]) -> [Grid; 3] {
    let size = [region.width, region.height];
    let noted = Vec::from_iter(steps.iter().filter_map(|step| Some((step.origin, step.note()?))));
    let sum = |of: &dyn Fn(usize) -> f64| {
        Grid::of_sum(size, &Vec::from_iter(noted.iter().enumerate().map(|(at, it)| (cells(region, it.1), of(at)))))
    };
    let work = |at: usize| predicted_work(noted[at].0, noted[at].1);
    let [mut links, down] =
        [0, 1].map(|axis| sum(&|at| noted[at].1.hops[axis] as f64 / area(cells(region, noted[at].1)).max(1.0)));
    links.values.iter_mut().zip(down.values).for_each(|(words, down)| *words = words.max(down));
    let (mut stalls, cycles) =
        (sum(&|at| work(at).iter().sum()), noted.iter().map(|it| it.1.critical as f64).sum::<f64>());
    stalls.values.iter_mut().for_each(|busy| *busy = (cycles - *busy).max(0.0));
    [sum(&|at| work(at)[0]), links, stalls]
}
