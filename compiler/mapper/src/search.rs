//! The one search: single regions, replicas, strips and slices, stages, chains, pipelines and streamed weights are candidates under one ranking.
//!
//! Each candidate takes bounded work. One is passed over only where it cannot win: all but a single region, replicas and a chain add
//! steps to save memory, and so are no faster than that region would be if memory were no object.

use rayon::prelude::*;
use waferc_ir::{Diagnostic, Graph};
use waferc_partition::{Balance, Layers};

use crate::bind::{bind_alone, is_placeable};
use crate::plan::Plan;
use crate::region::Ladder;
use crate::stages::staged;
use crate::trial::{BUDGET, Trial, search};
use crate::{Objective, Options, Rewrites, capacity, chain, replicas};

/// The numbers of stages that are tried for a program whose code or data one region does not hold.
const COUNTS: [usize; 7] = [2, 3, 4, 6, 8, 12, 16];
/// Those that are tried for the sake of throughput.
const STREAMED: [usize; 2] = [2, 6];
/// The numbers that are tried cut about so many ops in all.
const STAGING_WORK: usize = 600;
/// The share of a wafer that a heavy program's arguments fill.
const HEAVY: f64 = 0.125;
/// The PEs of a large region.
const LARGE: f64 = 8192.0;
/// A trial is quick if so many fit into the budget for digits.
const QUICK: usize = 4;
const OUTRUN: f64 = 1.5;
/// The best plan is kept, and the other candidates are not tried, if memory slows it down by no more than this factor.
const GOOD_ENOUGH: f64 = 1.5;

/// The size that the program or its user has chosen for the region.
pub fn chosen_region(graph: &Graph, options: &Options) -> Option<[usize; 2]> {
    graph.kernels().first().map(|(_, kernel)| kernel.size).or(options.region).or(options.constraints.place(0).size)
}

/// The graph with its like chains of ops in one batch, if that ranks better on one region with one digit an axis.
pub fn batched(graph: &Graph, options: &Options) -> Option<Graph> {
    let is_open = capacity::can_tile(graph, options) && options.constraints.rewrites != Rewrites::None;
    let batched = is_open.then(|| waferc_transform::batch_siblings(graph))??;
    let rank = |graph: &Graph| {
        let ladder =
            search(graph, options).survey(chosen_region(graph, options), &|size| is_placeable(size, graph, options));
        ladder.ok().map(|ladder| ladder.best).filter(|best| best.fits).map(|best| best.rank())
    };
    let (new, old) = rayon::join(|| rank(&batched), || rank(graph));
    (new? < old.unwrap_or((u8::MAX, 0))).then_some(batched)
}

/// The best plan or, if none fits, the leanest trial on one region. There is none for more than a wafer holds.
pub fn best(graph: &Graph, options: &Options) -> Result<Result<Plan, Option<Box<Trial>>>, Diagnostic> {
    let (region, placeable) = (chosen_region(graph, options), |size| is_placeable(size, graph, options));
    if let Some(size) = region.filter(|&size| !placeable(size)) {
        bind_alone(size, graph, options)?;
    }
    let is_free = region.is_none() && options.regions.is_none() && options.constraints.pins.is_empty();
    let (needed, wafer) = (search(graph, options).fewest_pes(), options.pes(1) as f64);
    // Layers that fill much of a wafer may be faster as a chain, in which each has less far to send its words.
    let is_heavy = needed > HEAVY * wafer
        && (needed > LARGE || needed > wafer || Layers::find(graph).is_some_and(|it| it.trips() > 2));
    // A chosen region gets the same program on every wafer.
    let alone = if region.is_none() { search(graph, options).alone() } else { search(graph, options) };
    let single = || (region.is_some() || needed <= wafer).then(|| alone.survey(region, &placeable));
    let chain = || is_free.then(|| chain::best(graph, options)).flatten();
    // One region could at best share out the batch as replicas do, and would have spent its digits on that.
    if let Some(replicas) = is_free.then(|| replicas::best(graph, options)).flatten() {
        return Ok(Ok(replicas));
    }
    let ((single, mut best), mut seen) = (rayon::join(single, || is_heavy.then(chain).flatten()), Vec::new());
    // More digits and another shape gain a region less than a chain that is this far ahead, and take a cramped one too long.
    let is_outrun = |it: &Trial| {
        best.as_ref().is_some_and(|best| it.is_cramped() || OUTRUN * best.rank(options) < it.weighed(it.cycles as f64))
    };
    // They are the last resort of a large region that does not fit, which they take long to improve.
    let is_put_off =
        |it: &Trial| !it.fits && region.is_none() && (it.effort > BUDGET / 2 || it.is_crowded(options.target));
    let improved = |ladder: Ladder| alone.improved(ladder, &placeable);
    let ladder = single.transpose()?;
    let put_off = ladder.clone().filter(|it| is_put_off(&it.best));
    seen.extend(ladder.iter().flat_map(Ladder::figures));
    let single = ladder.map(|it| if is_outrun(&it.best) || put_off.is_some() { it.best } else { improved(it) });
    let mut better = |a: Option<Plan>, b: Option<Plan>| {
        seen.extend(a.iter().chain(&b).map(Plan::figures));
        a.into_iter().chain(b).min_by(|a, b| a.rank(options).total_cmp(&b.rank(options)))
    };
    best = better(single.clone().and_then(Plan::of), best);

    let size = single.as_ref().map(|single| single.size);
    best = better(best, size.and_then(|size| Plan::of(capacity::gathers_in_panels(graph, size, options)?)));
    // Trying every size for every stage takes too long where only a large region came near.
    let is_small =
        single.as_ref().is_some_and(|it| needed.max(it.pes() as f64) <= LARGE || it.is_hopeless(options.target));
    let fewest_stages = single.as_ref().map_or(0, |single| single.fixed / options.target.sram_bytes as usize + 1);
    let attempts = (STAGING_WORK / graph.body.ops.len().max(1)).max(2);
    let cut = |count| by_floorplan(graph, count, &[Balance::Memory, Balance::Code], options);
    // Stages work on several items of a stream at once.
    if options.objective == Objective::Throughput && is_free && !is_heavy {
        let counts = Vec::from_iter(STREAMED.into_iter().filter(|_| is_small));
        let staged =
            Vec::from_par_iter(counts.into_par_iter().map(|it| by_floorplan(graph, it, &[Balance::Time], options)));
        best = staged.into_iter().chain([(!is_small).then(chain).flatten()]).fold(best, &mut better);
    }
    let crowded = single.as_ref().filter(|it| is_free && it.is_crowded(options.target));
    let candidates: [&dyn Fn() -> Option<Plan>; 8] = [
        &|| chain::by_code(graph, crowded?.fixed, options),
        &|| Plan::of(capacity::in_slices(graph, size?, options)?),
        &|| Plan::of(capacity::in_strips(graph, size?, options)?),
        &|| {
            Plan::of(capacity::lookups_in_strips(
                graph,
                size.filter(|_| !single.as_ref().is_some_and(|it| it.fits))?,
                options,
            )?)
        },
        &|| {
            COUNTS
                .into_iter()
                .filter(|&count| is_free && is_small && count >= fewest_stages)
                .take(attempts)
                .find_map(cut)
        },
        &|| (!is_heavy).then(chain).flatten(),
        &|| Plan::of(improved(put_off.clone()?)),
        &|| Plan::of(capacity::streamed(graph, region, options)?),
    ];
    let bound = single.as_ref().map_or(f64::INFINITY, |single| single.weighed(single.unhindered));
    // On a large region each candidate takes many seconds, so the first that fits is kept.
    let is_quick = crowded.is_none()
        && !(is_heavy && needed > LARGE)
        && single.as_ref().is_some_and(|it| it.effort < BUDGET / QUICK);
    for candidate in candidates {
        let is_hindered = |best: &Plan| {
            is_quick && best.rank(options) > GOOD_ENOUGH * bound && single.as_ref().is_some_and(Trial::is_hindered)
        };
        if best.as_ref().is_none_or(is_hindered) {
            best = better(best, candidate());
        }
    }
    Ok(best.map(|best| best.among(seen)).ok_or(single.map(Box::new)))
}

fn by_floorplan(graph: &Graph, count: usize, balances: &[Balance], options: &Options) -> Option<Plan> {
    balances.iter().find_map(|&balance| staged(waferc_partition::split(graph, count, balance)?.stages(), options))
}

/// The program in as many stages as its user has asked for.
pub fn in_stages(graph: &Graph, count: usize, options: &Options) -> Option<Plan> {
    let of_layers = Layers::find(graph).and_then(|layers| layers.cut_into(count));
    let balanced = |balance| waferc_partition::split(graph, count, balance);
    let cuts = |balances: &[Balance]| {
        let cuts = of_layers.iter().filter(|cut| cut.count() == count).cloned();
        let cuts = Vec::from_iter(cuts.chain(balances.iter().copied().filter_map(balanced)));
        cuts.into_iter().filter_map(|cut| match options.constraints.micro_batches {
            Some((strips @ 2.., _)) => {
                let tilings = chain::tilings(&cut, options).into_iter();
                tilings.filter(|it| it.size.is_multiple_of(strips)).find_map(|tiling| cut.pipeline(&tiling, strips))
            }
            _ => Some(cut.stages()),
        })
    };
    let is_small = search(graph, options).fewest_pes() <= LARGE.min(options.pes(1) as f64);
    let planned = || cuts(&[Balance::Time, Balance::Memory, Balance::Code]).find_map(|stages| staged(stages, options));
    let chained = || {
        options.constraints.places.is_empty().then(|| chain::among(cuts(&[Balance::Memory, Balance::Code]), options))?
    };
    is_small.then(planned).flatten().or_else(chained)
}
