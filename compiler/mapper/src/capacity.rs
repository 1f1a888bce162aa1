//! Programs that a region's SRAM does not hold: taking them in slices or strips, streaming their weights, and saying what else could be done.

use rayon::prelude::*;
use waferc_ir::{Diagnostic, Graph};

use crate::Options;
use crate::bind::bind_to_edge;
use crate::trial::{Trial, search};

/// Each length of strip that is tried is so many times shorter than the last.
const SHORTER: usize = 4;
/// The shares of SRAM that are tried for the arguments that stay in it.
const RESIDENT: [f64; 3] = [0.5, 0.2, 0.0];
/// The share that tensors usually get, beside code and working memory.
const USUAL_FILL: f64 = 0.6;

/// The program on a region, if need be with its largest temporary a slice at a time.
pub fn fitted(graph: &Graph, size: [usize; 2], options: &Options) -> Option<Trial> {
    let trial = search(graph, options).on(size).ok()?;
    if trial.fits { Some(trial) } else { in_slices(graph, size, options) }
}

/// The program on a region that it did not fit, with its largest temporary a slice at a time.
pub fn in_slices(graph: &Graph, size: [usize; 2], options: &Options) -> Option<Trial> {
    let sliced = waferc_transform::flatten_peak(graph)
        .filter(|_| graph.kernels().is_empty() && options.constraints.pins.is_empty())?;
    search(&sliced, options).on(size).ok().filter(|trial| trial.fits)
}

/// The program on a region that it did not fit, with its batch in the longest strips that do.
pub fn in_strips(graph: &Graph, size: [usize; 2], options: &Options) -> Option<Trial> {
    let batch = waferc_transform::Batch::find(graph)
        .filter(|_| graph.kernels().is_empty() && options.constraints.pins.is_empty())?;
    let shorter = |rows: usize| {
        (1..=rows / SHORTER).rev().find(|&rows| batch.size.is_multiple_of(rows)).or((rows > 1).then_some(1))
    };
    let lengths = Vec::from_iter(std::iter::successors(shorter(batch.size), |&rows| shorter(rows)));
    let trial = |&rows: &usize| search(&batch.in_strips(rows), options).on(size).ok().filter(|trial| trial.fits);
    lengths.chunks(2).find_map(|pair| pair.par_iter().map(trial).collect::<Vec<_>>().into_iter().flatten().next())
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

/// What to do about a program that no region of the wafers at hand holds.
pub fn ways_out(graph: &Graph, options: &Options) -> String {
    let wafers = (search(graph, options).fewest_pes() / USUAL_FILL / options.pes(1).max(1) as f64).ceil() as usize;
    // With twice what its tensors need, it is the code or a single op that no wafer holds.
    let more = match options.wafers.len() < 2 * wafers.max(1) {
        true => format!("give more wafers, such as --wafers {}", wafers.max(options.wafers.len() + 1)),
        false => "use a larger wafer".into(),
    };
    let streams = match graph.arguments.iter().any(|argument| argument.port.weight) {
        true => "name more --weights, each small enough to fit by itself, or read row after row by an outermost loop",
        false => "name its --weights",
    };
    format!("{more}; or {streams}, which the host then streams; or use smaller tensors or narrower types")
}

/// The refusal of a program whose arguments or results alone are more than one wafer holds.
pub fn refusal(graph: &Graph, options: &Options) -> Diagnostic {
    let (count, sram) = (options.wafers.len(), f64::from(options.target.sram_bytes));
    let [needed, held] =
        [search(graph, options).fewest_pes(), options.pes(count) as f64].map(|pes| (pes * sram).round());
    let wafers = if count == 1 { "the wafer has".into() } else { format!("{count} wafers have") };
    let rest = if needed > held {
        ""
    } else {
        ", but need room for code and working memory too, and for wires round each stage"
    };
    let cause = format!(
        "the program does not fit: its arguments or results take {needed} bytes, and {wafers} {held} bytes of SRAM{rest}"
    );
    Diagnostic::new(&graph.location, cause, ways_out(graph, options))
}
