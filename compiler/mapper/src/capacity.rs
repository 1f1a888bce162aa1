//! Programs that a region's SRAM does not hold: taking them in slices or strips, or streaming their weights.

use rayon::prelude::*;
use waferc_ir::Graph;

use crate::Options;
use crate::bind::bind_to_edge;
use crate::digits::BUDGET;
use crate::trial::{Trial, search};

/// Each length of strip that is tried is so many times shorter than the last.
const SHORTER: usize = 4;
/// The shares of SRAM that are tried for the arguments that stay in it.
const RESIDENT: [f64; 3] = [0.5, 0.2, 0.0];

/// The program with its largest temporary a slice at a time.
pub fn sliced(graph: &Graph, options: &Options) -> Option<Graph> {
    waferc_transform::flatten_peak(graph).filter(|_| graph.kernels().is_empty() && options.constraints.pins.is_empty())
}

pub fn in_slices(graph: &Graph, size: [usize; 2], options: &Options) -> Option<Trial> {
    search(&sliced(graph, options)?, options).partition(Some(size), &|_| true).ok()
}

/// The program on a region, with its batch in the longest strips that fit.
pub fn in_strips(graph: &Graph, size: [usize; 2], options: &Options) -> Option<Trial> {
    let batch = waferc_transform::Batch::find(graph)
        .filter(|_| graph.kernels().is_empty() && options.constraints.pins.is_empty())?;
    let shorter = |rows: usize| {
        (1..=rows / SHORTER).rev().find(|&rows| batch.size.is_multiple_of(rows)).or((rows > 1).then_some(1))
    };
    let lengths = Vec::from_iter(std::iter::successors(shorter(batch.size), |&rows| shorter(rows)));
    let trial = |&rows: &usize| {
        let graph = batch.in_strips(rows);
        Some((search(&graph, options).on(size).ok().filter(|trial| trial.fits)?, graph))
    };
    let best_of =
        |pair: &[usize]| Vec::from_par_iter(pair.par_iter().filter_map(trial)).into_iter().min_by_key(|it| it.0.rank());
    let (plain, graph) = lengths.chunks(2).find_map(best_of)?;
    Some(search(&graph, options).with_digits(plain, &mut { BUDGET }))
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
