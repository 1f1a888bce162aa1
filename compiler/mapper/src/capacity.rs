//! Programs that a region's SRAM does not hold: taking them in slices or strips, or streaming their weights.

use rayon::prelude::*;
use waferc_ir::Graph;
use waferc_transform::{Kept, Tiling, kept_bytes, recompute_layers};

use crate::Options;
use crate::bind::bind_to_edge;
use crate::trial::{Trial, search};

/// Each count of strips that is tried is at least so many times the last.
const SHORTER: usize = 4;
/// The windows of a strip of a gather or scatter. Their starts and their results then take 16 KiB on each PE, or 2.
const WINDOWS: [usize; 2] = [2048, 256];
/// A table of up to this share of SRAM can lie whole on each PE.
const WHOLE_TABLE: f64 = 0.7;
/// The share of SRAM that layers may keep for the way back. The code of a training step takes over half.
const KEPT_SHARE: f64 = 0.15;
/// The shares of SRAM that are tried for the arguments that stay in it.
const RESIDENT: [f64; 3] = [0.5, 0.2, 0.0];

/// The program with as much computed again as leaves what its layers keep for later a small share of the memory of so many PEs.
pub fn recomputed(graph: &Graph, pes: usize, options: &Options) -> Option<Graph> {
    let most = KEPT_SHARE * pes as f64 * f64::from(options.target.sram_bytes);
    (can_tile(graph, options) && kept_bytes(graph) > most).then_some(())?;
    let some = recompute_layers(graph, Kept::Products).filter(|graph| kept_bytes(graph) <= most);
    some.or_else(|| recompute_layers(graph, Kept::Inputs))
}

/// The program with its largest temporary a slice at a time.
pub fn sliced(graph: &Graph, options: &Options) -> Option<Graph> {
    let (tiling, count) = Tiling::of_peak(graph).filter(|_| can_tile(graph, options))?;
    Some(tiling.in_strips(graph, count))
}

/// The program with its large gathers and scatters in strips.
pub fn with_short_lookups(graph: &Graph, options: &Options) -> Option<Graph> {
    can_tile(graph, options).then(|| waferc_transform::lookups_in_strips(graph, WINDOWS[0]))?
}

/// A pin or a hand-written kernel states the layout of a whole tensor.
pub fn can_tile(graph: &Graph, options: &Options) -> bool {
    graph.kernels().is_empty() && options.constraints.pins.is_empty()
}

pub fn in_slices(graph: &Graph, size: [usize; 2], options: &Options) -> Option<Trial> {
    search(&sliced(graph, options)?, options).partition(Some(size), &|_| true).ok()
}

/// The program on a region, with the tables that no PE holds whole passing by in panels.
pub fn gathers_in_panels(graph: &Graph, size: [usize; 2], options: &Options) -> Option<Trial> {
    let whole = (WHOLE_TABLE * f64::from(options.target.sram_bytes)) as usize;
    let graph = can_tile(graph, options).then(|| waferc_transform::gathers_in_panels(graph, whole))??;
    search(&graph, options).partition(Some(size), &|_| true).ok()
}

/// The program on a region, with its large gathers and scatters in the longest strips that fit.
pub fn lookups_in_strips(graph: &Graph, size: [usize; 2], options: &Options) -> Option<Trial> {
    WINDOWS.into_iter().filter(|_| can_tile(graph, options)).find_map(|windows| {
        search(&waferc_transform::lookups_in_strips(graph, windows)?, options).on(size).ok().filter(|trial| trial.fits)
    })
}

/// The program on a region, with its batch in the longest strips that fit.
pub fn in_strips(graph: &Graph, size: [usize; 2], options: &Options) -> Option<Trial> {
    let tiling = Tiling::of_arguments(graph, false).into_iter().next().filter(|_| can_tile(graph, options))?;
    let more = |count: usize| {
        tiling
            .counts()
            .find(|&more| more >= SHORTER * count)
            .or(tiling.counts().next_back().filter(|&most| most > count))
    };
    let counts = Vec::from_iter(std::iter::successors(more(1), |&count| more(count)));
    let trial = |&count: &usize| {
        let graph = tiling.in_strips(graph, count);
        Some((search(&graph, options).on(size).ok().filter(|trial| trial.fits)?, graph))
    };
    let best_of =
        |pair: &[usize]| Vec::from_par_iter(pair.par_iter().filter_map(trial)).into_iter().min_by_key(|it| it.0.rank());
    let (plain, graph) = counts.chunks(2).find_map(best_of)?;
    let mut budget = plain.budget();
    Some(search(&graph, options).with_digits(plain, &mut budget))
}

/// The program in one region, with as few of its weights streamed as it takes.
pub fn streamed(graph: &Graph, region: Option<[usize; 2]>, options: &Options) -> Option<Trial> {
    let placeable = |size| bind_to_edge(size, options).is_some();
    let is_possible = graph.kernels().is_empty() && options.target.filters > 0 && region.is_none_or(placeable);
    let largest =
        || waferc_place::largest_within(options.defects().limit(options.target), options.defects(), options.target);
    graph.arguments.iter().any(|argument| argument.port.weight && is_possible).then_some(())?;
    let pes = region.map(|size| size[0] * size[1]).or_else(|| largest().map(|size| (size[0] * size[1]) as usize))?;
    RESIDENT.into_iter().find_map(|share| {
        let graph = waferc_transform::stream_weights(graph, share * pes as f64 * f64::from(options.target.sram_bytes))?;
        let trial = search(&graph, options).partition(region, &placeable);
        trial.ok().filter(|trial| trial.fits && placeable(trial.size))
    })
}
