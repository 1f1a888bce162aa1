//! Programs that fill a wafer, or several: a chain of stages, which are cut by memory and sized by memory and time.
//!
//! Stages that hold like layers are twins, and are planned once. So the work follows the distinct layers. Where a batch, or the
//! tokens under a causal mask, can be taken in micro-batches, the stages overlap as a pipeline.

use rayon::prelude::*;
use waferc_ir::{Graph, Mesh, Module, Stage, System};
use waferc_mesh::links;
use waferc_mesh::predict::Progress;
use waferc_partition::{Balance, Cut, Layers, Load, Stages};
use waferc_place::Floor;
use waferc_transform::{Kept, Rounding, Tiling};

use crate::bind::bind;
use crate::digits::filling;
use crate::plan::Plan;
use crate::trial::{BUDGET, Trial, search};
use crate::{Options, capacity};

/// The share of SRAM that a stage's tensors can hope for.
const FILL: f64 = 0.9;
/// The share of SRAM that a stage is given of a program's code. It takes more, as each has its own copy of the routines.
const CODE_SHARE: f64 = 0.3;
/// The stages before and after the layers get the PEs that would be theirs if all stages filled this share of the wafers' memory.
const ENDS_FILL: f64 = 0.68;
/// The stages for each wafer that are tried, where there is no loop to cut.
const COUNTS: [usize; 6] = [1, 2, 3, 4, 8, 16];
/// Each stage costs the planner time, and a wafer gutters.
const MOST_STAGES_A_WAFER: usize = 64;
/// A stage that does not fit, where most do, is tried again with so many times its share.
const BOOST: f64 = 1.12;
/// The search ends after so many ways to cut that are no faster.
const PATIENCE: usize = 2;
/// Digits may make up for so many times the cycles of the best way to cut.
const NEAR: f64 = 1.1;

/// Digits take a stage some times the effort of its plain trial, and then its twins as much.
const QUICK: usize = 5;

/// The micro-batches for each stage that are tried. With more the pipeline fills sooner, and each has shorter vectors.
const DEPTHS: [usize; 4] = [2, 1, 4, 8];
/// A pipeline with fewer micro-batches than one for so many stages may lose to a chain of fewer stages.
const SHALLOW: usize = 4;

struct Chain {
    plan: Plan,
    /// Whether there is time to plan it again with digits.
    is_quick: bool,
    /// Whether its commonest stage has no memory to spare, and whether that slows it down by much.
    is_full: bool,
    is_cramped: bool,
    /// For each stage, the factor by which its share of the PEs had to grow.
    boosts: Vec<f64>,
}

/// The fastest chain on the fewest wafers that hold it.
pub fn best(graph: &Graph, options: &Options) -> Option<Plan> {
    let (needed, layers) = (search(graph, options).fewest_pes(), Layers::find(graph));
    let enough = (1..=options.wafers.len()).filter(|&count| FILL * options.pes(count) as f64 >= needed);
    enough.into_iter().find_map(|count| {
        let floor = Floor::new(&options.wafers[..count], options.target);
        let mut each = Vec::from_iter(layers.iter().flat_map(|layers| {
            let counts = (1..=layers.trips().min(MOST_STAGES_A_WAFER * count)).rev();
            counts
                .filter(|&stages| stages == layers.trips() || (stages / count).is_power_of_two() && stages % count == 0)
                .map(|stages| layers.trips().div_ceil(stages))
        }));
        each.dedup();
        let of_layers = || layers.iter().flat_map(|layers| each.iter().map(|&each| layers.cut(each, true)));
        let of_ops =
            COUNTS.into_iter().filter_map(|each| waferc_partition::split(graph, each * count, Balance::Memory));
        let (piped, is_deep) = of_layers().next().and_then(|cut| pipeline(&cut, &floor, options)).unzip();
        let in_turn = || {
            let of_ops = || fastest(of_ops.map(|cut| cut.stages()), &floor, options);
            fastest(of_layers().map(|cut| cut.stages()), &floor, options).or_else(of_ops)
        };
        let plans = piped.into_iter().chain((is_deep != Some(true)).then(in_turn).flatten());
        plans.min_by(|a, b| a.rank(options).total_cmp(&b.rank(options)))
    })
}

/// The fastest chain of a program whose code and tables, of so many bytes, leave one region too little room.
pub fn by_code(graph: &Graph, bytes: usize, options: &Options) -> Option<Plan> {
    // What layers keep for the way back would have to cross the links.
    let leaner = waferc_transform::recompute_layers(graph, Kept::Inputs);
    let graph = leaner.as_ref().unwrap_or(graph);
    let fewest = (bytes as f64 / CODE_SHARE / f64::from(options.target.sram_bytes)).ceil() as usize;
    let cut = |count: usize| Some(waferc_partition::split(graph, count, Balance::Code)?.stages());
    // Each further stage adds a link, and takes long to plan, so the first that fit are kept.
    let mut counts = (fewest..2 * fewest + PATIENCE).step_by(PATIENCE);
    counts.find_map(|first| among((first..first + PATIENCE).filter_map(cut), options))
}

/// The factors that a pipeline can take in micro-batches.
pub fn tilings(cut: &Cut, options: &Options) -> Vec<Tiling> {
    let can_tile = capacity::can_tile(&cut.graph, options);
    if can_tile { Tiling::of_arguments(&cut.graph, options.rounding() != Rounding::Exact) } else { Vec::new() }
}

/// The fastest pipeline of these stages, and whether it has micro-batches enough to keep them busy.
fn pipeline(cut: &Cut, floor: &Floor, options: &Options) -> Option<(Plan, bool)> {
    let tilings = tilings(cut, options).into_iter().filter(|_| options.constraints.micro_batches.is_none());
    let tiling = tilings.rev().max_by_key(|tiling| tiling.size.min(cut.count()))?;
    let mut counts = Vec::new();
    for count in DEPTHS.iter().filter_map(|depth| tiling.counts().rfind(|&count| count <= depth * cut.count())) {
        counts.extend((!counts.contains(&count)).then_some(count));
    }
    let pipelines = counts.iter().filter_map(|&count| cut.pipeline(&tiling, count));
    Some((fastest(pipelines, floor, options)?, SHALLOW * counts[0] >= cut.count()))
}

/// The fastest chain of these ways to cut.
pub fn among(cuts: impl Iterator<Item = Stages>, options: &Options) -> Option<Plan> {
    fastest(cuts, &Floor::new(options.wafers, options.target), options)
}

/// Ways to cut are ranked with one digit an axis. Of those that come near to the best, the two with the largest stages are planned again
/// with more, as those gain most from digits.
fn fastest(cuts: impl Iterator<Item = Stages>, floor: &Floor, options: &Options) -> Option<Plan> {
    let (mut plans, mut least, mut misses) = (Vec::<(Stages, Chain)>::new(), f64::INFINITY, 0);
    let rank = |chain: &Chain| chain.plan.rank(options);
    let can_bind = |chain: &Chain| bind(&chain.plan.system, options).is_ok();
    let mut cuts = cuts.filter(|stages| stages.graphs.len() > 1);
    // One stage takes most of a cut's time, so cuts are planned side by side.
    let batches = std::iter::from_fn(|| {
        let batch = Vec::from_iter(cuts.by_ref().take(PATIENCE)).into_par_iter();
        let planned: Vec<_> = batch.map(|stages| (fitted(&stages, floor, None, options), stages)).collect();
        Some(planned).filter(|planned| !planned.is_empty())
    });
    for (planned, stages) in batches.flatten() {
        let is_pipeline = stages.micro_batches > 1;
        let planned = planned.filter(|chain| rank(chain) < NEAR * least && can_bind(chain));
        misses = if planned.as_ref().is_some_and(|chain| rank(chain) < least) {
            0
        } else {
            misses + usize::from(least.is_finite())
        };
        least = planned.as_ref().map_or(least, |chain| least.min(rank(chain)));
        plans.extend(planned.map(|chain| (stages, chain)));
        // Where memory holds the best so far back, a later way may need less.
        let is_cramped = plans.iter().any(|(_, chain)| rank(chain) == least && chain.is_cramped);
        if misses == PATIENCE || misses > 0 && is_pipeline && !is_cramped {
            break;
        }
    }
    plans.retain(|(_, chain)| rank(chain) < NEAR * least);
    let best = plans.iter().position(|(_, chain)| rank(chain) == least)?;
    let mut again = Vec::from_iter(plans.len().saturating_sub(2)..plans.len());
    again.retain(|&at| plans[at].1.is_quick);
    let with_digits = |at: usize| fitted(&plans[at].0, floor, Some(&plans[at].1), options);
    let improved = Vec::from_par_iter(again.into_par_iter().filter_map(with_digits));
    let chains = [plans.swap_remove(best).1].into_iter().chain(improved.into_iter().filter(can_bind));
    chains.min_by(|a, b| rank(a).total_cmp(&rank(b))).map(|chain| chain.plan)
}

/// The chain with one digit an axis or, to improve on a `plain` one, with more.
fn fitted(stages: &Stages, floor: &Floor, plain: Option<&Chain>, options: &Options) -> Option<Chain> {
    let mut boosts = plain.map_or_else(|| vec![1.0; stages.graphs.len()], |plain| plain.boosts.clone());
    let unfit = match plan(stages.clone(), (floor, &boosts), plain, options) {
        Ok(chain) => return Some(chain),
        Err(unfit) => Some(unfit).filter(|unfit| !unfit.is_empty() && 2 * unfit.len() < boosts.len())?,
    };
    unfit.into_iter().for_each(|stage| boosts[stage] *= BOOST);
    plan(stages.clone(), (floor, &boosts), plain, options).ok()
}

fn is_twin(load: &Load, loads: &[Load]) -> bool {
    loads.iter().filter(|other| other.work == load.work).count() > 1
}

/// Each stage's share of the PEs: that of the memory which its code leaves, or of so much of the work if that is more.
fn shares(loads: &[Load], of_work: f64, floor: &Floor, options: &Options) -> Vec<f64> {
    let (has_twins, sram) = (loads.iter().any(|load| is_twin(load, loads)), f64::from(options.target.sram_bytes));
    // Among like stages the weights decide. Where each is of its own kind, one may be full of temporaries.
    let pes = |load: &Load| if has_twins { load.bytes / (sram - load.code).max(sram / 2.0) } else { load.peak / sram };
    let [all, work] = [&pes as &dyn Fn(&Load) -> f64, &|load| load.work].map(|of| loads.iter().map(of).sum::<f64>());
    // Layers gain from the memory that is to spare, and an embedding or a head does not.
    let whole = |load: &Load| match has_twins && !is_twin(load, loads) {
        true => all.max(ENDS_FILL * options.pes(floor.wafers()) as f64),
        false => all,
    };
    Vec::from_iter(loads.iter().map(|load| (pes(load) / whole(load)).max(of_work * load.work / work)))
}

/// The error lists the stages that do not fit their regions, if there are any.
fn plan(
    mut stages: Stages,
    (floor, boosts): (&Floor, &[f64]),
    plain: Option<&Chain>,
    options: &Options,
) -> Result<Chain, Vec<usize>> {
    let has_digits = plain.is_some();
    let (loads, target) = (Vec::from_iter(stages.graphs.iter().map(Load::of)), options.target);
    let (has_twins, sram) = (loads.iter().any(|load| is_twin(load, &loads)), f64::from(target.sram_bytes));
    let overfull = |sizes: &[[usize; 2]]| {
        let room = |[width, height]: [usize; 2]| FILL * (width * height) as f64 * sram;
        Vec::from_iter((0..loads.len()).filter(|&stage| loads[stage].bytes > room(sizes[stage])))
    };
    let shares = |of_work: f64| {
        Vec::from_iter(
            shares(&loads, of_work, floor, options).into_iter().zip(boosts).map(|(share, boost)| share * boost),
        )
    };
    let fill = |shares: &[f64]| match plain {
        Some(plain) => filling(floor, shares, true, plain.is_full),
        None => floor.fill(shares, true, &|it| it),
    };
    let roomy = fill(&shares(1.0)).filter(|sizes| overfull(sizes).is_empty());
    let sizes = roomy.or_else(|| fill(&shares(0.0))).ok_or_else(Vec::new)?;
    if !overfull(&sizes).is_empty() {
        return Err(overfull(&sizes));
    }

    let (mut distinct, mut kinds) = (Vec::new(), Vec::new());
    for (graph, &size) in stages.graphs.iter_mut().zip(&sizes) {
        links::shape(graph, target, |link| {
            [0, 1].map(|axis| sizes[stages.links[link].from][axis].min(sizes[stages.links[link].to][axis]))
        });
        let (plain, links) = waferc_partition::anonymous(graph);
        let known = distinct.iter().position(|(other, of)| (*of, other) == (size, &plain));
        kinds.push((known.unwrap_or(distinct.len()), links));
        distinct.extend(known.is_none().then_some((plain, size)));
    }
    // The commonest kind of stage is searched in full. Those of its size differ mostly in their links, and take its segments.
    let weight =
        |&kind: &usize| (kinds.iter().filter(|it| it.0 == kind).count(), Load::of(&distinct[kind].0).work as u64);
    let common = (0..distinct.len()).max_by_key(weight).expect("there is a stage");
    let lay_out = |(graph, size): &(Graph, [usize; 2]), model: Option<&Trial>, budget: usize| {
        let attempt = |graph: &Graph| {
            let (search, mut budget) = (search(graph, options), budget);
            let plain = search.on(*size).ok()?;
            budget = budget.min(plain.budget());
            let trial = match model.filter(|model| model.size == *size) {
                _ if !has_digits => plain,
                // Digits take long to make room, and there is a plan without them.
                None if !plain.fits => plain,
                Some(model) => search.with_segments(plain, &model.segments[model.segments.len().saturating_sub(2)..]),
                None => search.with_digits(plain, &mut budget),
            };
            Some(trial).filter(|trial| trial.fits)
        };
        let leaner = [capacity::sliced, capacity::with_short_lookups].into_iter();
        attempt(graph).or_else(|| leaner.filter_map(|leaner| leaner(graph, options)).find_map(|graph| attempt(&graph)))
    };
    let model = has_digits.then(|| lay_out(&distinct[common], None, BUDGET / 2));
    let trial = |(kind, stage)| match &model {
        Some(model) if kind == common || model.is_none() => model.clone(),
        _ => lay_out(stage, model.as_ref().and_then(Option::as_ref), BUDGET / 2 / distinct.len()),
    };
    let trials: Vec<_> = distinct.par_iter().enumerate().map(trial).collect();
    let unfit = || Vec::from_iter((0..kinds.len()).filter(|&stage| trials[kinds[stage].0].is_none()));
    let trials: Vec<_> = trials.iter().map(Option::as_ref).collect::<Option<_>>().ok_or_else(unfit)?;
    let module = |(stage, (kind, links)): (&Graph, &(usize, Vec<usize>))| Module {
        stage: Stage::Partition,
        graph: Some(waferc_partition::named_after(trials[*kind].solution.graph.clone(), stage, links)),
        mesh: Some(Mesh::new(trials[*kind].size)),
        program: None,
    };
    let regions = stages.graphs.iter().zip(&kinds).map(module).collect();
    // A wire runs round the region that it leaves.
    let wire = |[width, height]: [usize; 2]| [((width + height) * target.hop_cycles as usize) as u64, 0];
    let in_order = || kinds.iter().map(|kind| &trials[kind.0]);
    let progress = in_order().fold(Progress::default(), |before, it| before.then(wire(it.size), it.cycles, it.pace));
    let plan = Plan {
        cycles: progress.end() as f64,
        interval: in_order().map(|it| it.cycles as f64).fold(0.0, f64::max),
        pes: sizes.iter().map(|[width, height]| width * height).sum(),
        system: System { regions, arguments: stages.arguments, results: stages.results, wires: Vec::new() },
    };
    let is_cramped = trials[common].is_cramped();
    let is_quick = trials[common].effort < BUDGET / QUICK && (has_twins || !is_cramped);
    Ok(Chain {
        plan,
        is_quick,
        is_cramped,
        is_full: trials[common].bytes as f64 > FILL * sram,
        boosts: boosts.to_vec(),
    })
}
