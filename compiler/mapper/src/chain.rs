//! Programs that fill a wafer, or several: a chain of stages, which are cut by memory and sized by memory and time.
//!
//! Stages that hold like layers are twins, and are planned once. So the work follows the distinct layers.

use rayon::prelude::*;
use waferc_ir::{Graph, Mesh, Module, Stage, System};
use waferc_mesh::links;
use waferc_partition::{Balance, Layers, Load, Stages};
use waferc_place::Shelves;

use crate::bind::bind;
use crate::trial::search;
use crate::{Options, capacity};

/// The share of SRAM that a stage's tensors can hope for.
const FILL: f64 = 0.9;
/// The stages for each wafer that are tried, where there is no loop to cut.
const COUNTS: [usize; 6] = [1, 2, 3, 4, 8, 16];
/// Each stage costs the planner time, and a wafer gutters.
const MOST_STAGES_A_WAFER: usize = 64;
/// The search ends after so many ways to cut that are no faster.
const PATIENCE: usize = 2;

/// A partitioned program with its predicted cycles, those of its wires too.
pub struct Chain {
    pub system: System,
    pub cycles: f64,
    pub pes: usize,
}

/// The fastest chain on the fewest wafers that hold it.
pub fn best(graph: &Graph, options: &Options) -> Option<Chain> {
    let (needed, layers) = (search(graph, options).fewest_pes(), Layers::find(graph));
    let enough = (1..=options.wafers.len()).filter(|&count| FILL * options.pes(count) as f64 >= needed);
    enough.into_iter().find_map(|count| {
        let shelves = Shelves::new(&options.wafers[..count], options.target);
        let mut each = Vec::from_iter(layers.iter().flat_map(|layers| {
            let counts = (1..=layers.trips().min(MOST_STAGES_A_WAFER * count)).rev();
            counts
                .filter(|&stages| stages == layers.trips() || (stages / count).is_power_of_two() && stages % count == 0)
                .map(|stages| layers.trips().div_ceil(stages))
        }));
        each.dedup();
        let of_layers = |layers: Option<&Layers>, each: &[usize]| {
            fastest(layers.into_iter().flat_map(|it| each.iter().map(|&each| it.cut(each, true))), &shelves, options)
        };
        let Some((at, chain)) = of_layers(layers.as_ref(), &each) else {
            let of_ops =
                COUNTS.into_iter().filter_map(|each| waferc_partition::split(graph, each * count, Balance::Memory));
            return fastest(of_ops, &shelves, options).map(|(_, chain)| chain);
        };
        let finer = search(graph, options).refined();
        let finer = of_layers(finer.as_ref().and_then(Layers::find).as_ref(), &each[at.saturating_sub(1)..=at]);
        Some(finer.map(|(_, finer)| finer).filter(|finer| finer.cycles < chain.cycles).unwrap_or(chain))
    })
}

/// The fastest chain of these ways to cut.
pub fn among(cuts: impl Iterator<Item = Stages>, options: &Options) -> Option<Chain> {
    fastest(cuts, &Shelves::new(options.wafers, options.target), options).map(|(_, chain)| chain)
}

/// With the place of its way to cut.
fn fastest(cuts: impl Iterator<Item = Stages>, shelves: &Shelves, options: &Options) -> Option<(usize, Chain)> {
    let (mut best, mut misses) = (None::<(usize, Chain)>, 0);
    let can_bind = |chain: &Chain| bind(&chain.system, options).is_ok();
    let mut cuts = cuts.enumerate().filter(|(_, stages)| stages.graphs.len() > 1);
    // One stage takes most of a cut's time, so cuts are planned side by side.
    let batches = std::iter::from_fn(|| {
        let batch = Vec::from_iter(cuts.by_ref().take(PATIENCE));
        let planned: Vec<_> = batch.into_par_iter().map(|(at, stages)| (at, plan(stages, shelves, options))).collect();
        Some(planned).filter(|planned| !planned.is_empty())
    });
    for (at, planned) in batches.flatten() {
        match (planned, &best) {
            (Some(chain), _) if best.as_ref().is_none_or(|best| chain.cycles < best.1.cycles) && can_bind(&chain) => {
                (best, misses) = (Some((at, chain)), 0)
            }
            (_, Some(_)) if misses + 1 == PATIENCE => break,
            _ => misses += usize::from(best.is_some()),
        }
    }
    best
}

fn plan(mut stages: Stages, shelves: &Shelves, options: &Options) -> Option<Chain> {
    let (loads, target) = (Vec::from_iter(stages.graphs.iter().map(Load::of)), options.target);
    let [bytes, work] = [|load: &Load| load.bytes, |load: &Load| load.work].map(|of| loads.iter().map(of).sum::<f64>());
    let holds = |sizes: &Vec<[u32; 2]>| {
        let room = |&[width, height]: &[u32; 2]| FILL * f64::from(width * height) * f64::from(target.sram_bytes);
        loads.iter().zip(sizes).all(|(load, size)| load.bytes <= room(size))
    };
    // A stage gets its share of the work or of the memory, whichever is more; or, where that is too tight, of the memory.
    let shares =
        |of_work: f64| Vec::from_iter(loads.iter().map(|load| (load.bytes / bytes).max(of_work * load.work / work)));
    let sizes = [1.0, 0.0].into_iter().find_map(|of_work| shelves.fill(&shares(of_work)).filter(holds))?;
    let sizes = Vec::from_iter(sizes.into_iter().map(|size| size.map(|side| side as usize)));

    let (mut distinct, mut kinds) = (Vec::new(), Vec::new());
    for (graph, &size) in stages.graphs.iter_mut().zip(&sizes) {
        links::shape(graph, |link| {
            [0, 1].map(|axis| sizes[stages.links[link].from][axis].min(sizes[stages.links[link].to][axis]))
        });
        let (plain, links) = waferc_partition::anonymous(graph);
        let known = distinct.iter().position(|(other, of)| (*of, other) == (size, &plain));
        kinds.push((known.unwrap_or(distinct.len()), links));
        distinct.extend(known.is_none().then_some((plain, size)));
    }
    let trials = distinct.par_iter().map(|(graph, size)| capacity::fitted(graph, *size, options));
    let trials: Vec<_> = trials.collect();
    let trials: Vec<_> = trials.into_iter().collect::<Option<_>>()?;
    let module = |(stage, (kind, links)): (&Graph, &(usize, Vec<usize>))| Module {
        stage: Stage::Partition,
        graph: Some(waferc_partition::named_after(trials[*kind].graph.clone(), stage, links)),
        mesh: Some(Mesh { size: trials[*kind].size, binding: None, channels: Vec::new() }),
        program: None,
    };
    let regions = stages.graphs.iter().zip(&kinds).map(module).collect();
    // A wire runs round the region that it leaves.
    let wire = |[width, height]: [usize; 2]| ((width + height) * target.hop_cycles as usize) as f64;
    Some(Chain {
        cycles: kinds.iter().map(|kind| trials[kind.0].cycles as f64 + wire(trials[kind.0].size)).sum(),
        pes: sizes.iter().map(|[width, height]| width * height).sum(),
        system: System { regions, arguments: stages.arguments, results: stages.results, wires: Vec::new() },
    })
}
