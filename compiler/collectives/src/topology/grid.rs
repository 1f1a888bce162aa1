//! Meshes and tori of GPUs, ranked row by row.

use super::{Link, Options, Tier, Topology};

const GRID_GBS: f64 = 50.0;
const GRID_US: f64 = 0.5;

/// A side of two has one link, whether or not it wraps.
pub fn grid([width, height]: [usize; 2], wraps: bool, options: &Options) -> Topology {
    let link =
        Link { gbs: options.link_gbs.unwrap_or(GRID_GBS), us: options.link_us.unwrap_or(GRID_US), tier: Tier::Local };
    let mut topology = Topology::new(width * height, None);
    for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
        let next = |at: usize, side: usize| (at + 1 < side || wraps && side > 2).then_some((at + 1) % side);
        let neighbours = [next(x, width).map(|x| y * width + x), next(y, height).map(|y| y * width + x)];
        neighbours.into_iter().flatten().for_each(|other| topology.join(y * width + x, other, link));
    }
    topology
}
