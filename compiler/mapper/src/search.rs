//! Chooses among one region, stages, chains and streamed weights.

use waferc_ir::{Diagnostic, Graph, System};
use waferc_partition::{Balance, Layers};

use crate::bind::{bind_alone, is_placeable};
use crate::chain::{self, Chain};
use crate::regions::staged;
use crate::trial::{Trial, search, weighed};
use crate::{Options, capacity};

/// The numbers of stages that are tried for a program that fits no single region.
const COUNTS: [usize; 7] = [2, 3, 4, 6, 8, 12, 16];
/// The share of a wafer that a heavy program's arguments fill.
const HEAVY: f64 = 0.125;
/// The PEs of a large region.
const LARGE: f64 = 8192.0;

pub fn partition(graph: &Graph, options: &Options) -> Result<System, Diagnostic> {
    let in_stages = |count, balances: &[Balance]| {
        balances.iter().find_map(|&balance| staged(waferc_partition::split(graph, count, balance)?, options))
    };
    if let Some(count @ 2..) = options.regions {
        let of_layers = Layers::find(graph).and_then(|layers| layers.cut_into(count));
        let of_layers = of_layers.filter(|stages| stages.graphs.len() == count);
        let is_small = search(graph, options).fewest_pes() <= LARGE.min(options.pes(1) as f64);
        let planned = || {
            let balances = [Balance::Time, Balance::Memory, Balance::Code];
            of_layers.clone().and_then(|stages| staged(stages, options)).or_else(|| in_stages(count, &balances))
        };
        let chained = || {
            let cuts = of_layers.clone().into_iter().chain(waferc_partition::split(graph, count, Balance::Memory));
            chain::among(cuts, options).map(|chain| chain.system).filter(|_| options.constraints.places.is_empty())
        };
        return is_small.then(planned).flatten().or_else(chained).ok_or_else(|| {
            let pins = if options.constraints.places.is_empty() && options.constraints.pins.is_empty() { "" } else { " as pinned" };
            let cause = format!("the program cannot be cut into {count} stages that fit, with their wires{pins}");
            Diagnostic::new(
                &graph.location,
                cause,
                "leave --regions out; or give more, if a stage is too large for a wafer; or fewer, since each needs an op \
                 of its own, and only a loop over layers is cut",
            )
        });
    }
    let region =
        graph.kernels().first().map(|(_, kernel)| kernel.size).or(options.region).or(options.constraints.place(0).size);
    let is_free = region.is_none() && options.regions.is_none() && options.constraints.pins.is_empty();
    let (needed, wafer) = (search(graph, options).fewest_pes(), options.pes(1) as f64);
    let chain = || is_free.then(|| chain::best(graph, options)).flatten();
    let streamed = || capacity::streamed(graph, region, options).map(|trial| System::single(trial.module()));
    if region.is_none() && needed > wafer {
        let system = chain().map(|chain| chain.system).or_else(streamed);
        return system.ok_or_else(|| capacity::refusal(graph, options));
    }

    // Layers that fill much of a wafer may be faster as a chain, in which each has less far to send its words.
    let is_heavy = needed > HEAVY * wafer && (needed > LARGE || Layers::find(graph).is_some());
    let (trial, chained) = match is_heavy && is_free {
        true => rayon::join(|| single(graph, region, options), chain),
        false => (single(graph, region, options), None),
    };
    let trial = trial?;
    let is_faster =
        |chain: &Chain| weighed(chain.cycles, chain.pes) < weighed(trial.cycles as f64, trial.size[0] * trial.size[1]);
    match chained.filter(|chain| !trial.fits || is_faster(chain)) {
        Some(chain) => return Ok(chain.system),
        None if trial.fits => return Ok(System::single(trial.module())),
        None => {}
    }
    if let Some(trial) =
        [capacity::in_slices, capacity::in_strips].iter().find_map(|way| way(graph, trial.size, options))
    {
        return Ok(System::single(trial.module()));
    }
    // Trying every size for every stage takes too long where only a large region came near.
    let is_small = needed.max((trial.size[0] * trial.size[1]) as f64) <= LARGE || trial.is_hopeless(options.target);
    let mut counts = COUNTS.into_iter().filter(|_| is_free && is_small);
    let system = counts.find_map(|count| in_stages(count, &[Balance::Memory, Balance::Code]));
    system.or_else(|| (!is_heavy).then(chain).flatten().map(|chain| chain.system)).or_else(streamed).ok_or_else(|| {
        let placeable = |size| is_placeable(size, graph, options);
        let ways_out = match trial.is_hopeless(options.target) {
            true => "every PE of a region holds all its code, so cut it with --regions, or write its repeats as a loop"
                .into(),
            false => capacity::ways_out(graph, options),
        };
        search(graph, options).refuse(trial, &placeable, region.is_some(), ways_out)
    })
}

/// The best layout in one region, whether or not it fits.
fn single(graph: &Graph, region: Option<[usize; 2]>, options: &Options) -> Result<Trial, Diagnostic> {
    let placeable = |size| is_placeable(size, graph, options);
    if let Some(size) = region.filter(|&size| !placeable(size)) {
        bind_alone(size, graph, options)?;
    }
    let trial = search(graph, options).partition(region, &placeable)?;
    let finer = search(graph, options).refined().and_then(|finer| search(&finer, options).on(trial.size).ok());
    Ok(finer.filter(|finer| finer.fits && finer.rank() < trial.rank()).unwrap_or(trial))
}
