//! Small programs in several stages, whose sizes and places the floorplanner picks.

use rayon::prelude::*;
use waferc_fabric::binding::Binding;
use waferc_ir::{Graph, System};
use waferc_mesh::links;
use waferc_partition::{Load, Stages};
use waferc_place::{Floor, Request};

use crate::Options;
use crate::bind::{bind, request};
use crate::plan::Plan;
use crate::trial::{Trial, search};

/// A stage is tried on so many sizes at a time, until so many batches bring nothing, or there have been too many.
const BATCH: usize = 2;
const PATIENCE: usize = 1;
const MOST_BATCHES: usize = 24;
/// The trials of one stage plan about so many ops in all. A longer stage is tried only on the sizes that are nearest to
/// leaving each PE `POINTS` to compute, and to having `ROOM` times the memory that its arguments take.
const WORK: usize = 1200;
const POINTS: f64 = 3e4;
const ROOM: f64 = 4.0;

/// Each stage offers the sizes that it fits, and the floorplanner picks among them.
pub fn staged(stages: Stages, options: &Options) -> Option<Plan> {
    let shaped = |stage: usize, sizes: &dyn Fn(usize) -> [usize; 2]| {
        let mut graph = stages.graphs[stage].clone();
        links::shape(&mut graph, options.target, |link| {
            [0, 1].map(|axis| sizes(stages.links[link].from)[axis].min(sizes(stages.links[link].to)[axis]))
        });
        graph
    };
    let on = |stage: usize, sizes: &dyn Fn(usize) -> [usize; 2]| {
        search(&shaped(stage, sizes), options).on(sizes(stage)).ok()
    };
    let ask = |(stage, graph): (usize, &Graph)| {
        let offers = offers((stage, stages.graphs.len()), graph, options, &|size| on(stage, &|_| size));
        (!offers.is_empty()).then(|| Request { offers, ..request(stage, graph, options) })
    };
    let requests: Vec<_> = stages.graphs.iter().enumerate().map(ask).collect::<Option<_>>()?;
    let traffic: Vec<_> = stages.links.iter().map(|link| ([link.from, link.to], link.bytes / 4.0)).collect();
    let system = |picks: &[(usize, Binding)]| {
        let size = |stage: usize| requests[stage].offers[picks[stage].0].0.map(|side| side as usize);
        let trials: Vec<_> =
            (0..picks.len()).map(|stage| on(stage, &size).filter(|trial| trial.fits)).collect::<Option<_>>()?;
        let (cycles, pes) = (trials.iter().map(|trial| trial.cycles as f64).sum(), trials.iter().map(Trial::pes).sum());
        let interval = trials.iter().map(|trial| trial.cycles as f64).fold(0.0, f64::max);
        let (regions, arguments) = (trials.into_iter().map(Trial::module).collect(), stages.arguments.clone());
        let system = System { regions, arguments, results: stages.results.clone(), wires: Vec::new() };
        bind(&system, options).is_ok().then_some(Plan { system, cycles, interval, pes })
    };
    let found = std::cell::RefCell::new(None);
    Floor::new(&options.wafers[..1], options.target).arrange(&requests, &traffic, &|picks| {
        *found.borrow_mut() = system(picks);
        found.borrow().is_some()
    });
    found.into_inner()
}

/// The sizes at which a stage fits, up to that which is best for it alone.
fn offers(
    (stage, stages): (usize, usize),
    graph: &Graph,
    options: &Options,
    on: &(dyn Fn([usize; 2]) -> Option<Trial> + Sync),
) -> Vec<([u32; 2], f64)> {
    let sides: Vec<usize> = (0..14).flat_map(|power| [1 << power, 3 << power]).collect();
    let even = sides
        .iter()
        .flat_map(|&width| sides.iter().map(move |&height| [width, height]))
        .filter(|&[a, b]| a <= 2 * b && b <= 2 * a);
    let snug = waferc_place::snug_sizes(options.defects()).into_iter().map(|size| size.map(|side| side as usize));
    let mut sizes: Vec<_> =
        options.constraints.place(stage).size.map_or_else(|| even.chain(snug).collect(), |size| vec![size]);
    sizes.retain(|size| (size[0] * size[1]) as f64 >= search(graph, options).fewest_pes());
    sizes.sort_by_key(|&size| (size[0] * size[1], size));
    sizes.dedup();
    let is_placeable = |size: &[usize; 2]| waferc_place::fits(*size, options.defects(), options.target);
    let affordable = (WORK / graph.body.ops.len().max(1)).max(2 * BATCH);
    if affordable < BATCH * MOST_BATCHES / 2 {
        let share = options.pes(1) as f64 / (2 * stages) as f64;
        let wanted =
            (Load::of(graph).work / POINTS).min(share).max(ROOM * search(graph, options).fewest_pes()).max(1.0);
        let distance = |size: &[usize; 2]| ((size[0] * size[1]) as f64 / wanted).ln().abs();
        sizes.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        sizes = sizes.into_iter().filter(is_placeable).take(affordable).collect();
        sizes.sort_by_key(|&size| (size[0] * size[1], size));
    }
    // Squares find the scale, and the other shapes are tried only near it.
    let is_coarse =
        |size: &[usize; 2]| affordable < BATCH * MOST_BATCHES / 2 || size[0] == size[1] || sizes.len() < BATCH;
    let (coarse, fine): (Vec<_>, Vec<_>) = sizes.iter().copied().partition(is_coarse);
    let mut placeable = coarse.into_iter().filter(is_placeable);
    let (mut trials, mut misses) = (Vec::<Trial>::new(), 0);
    for _ in 0..MOST_BATCHES {
        let before = trials.iter().map(Trial::rank).min();
        trials
            .extend(Vec::from_iter(placeable.by_ref().take(BATCH)).into_par_iter().filter_map(on).collect::<Vec<_>>());
        let best = trials.iter().min_by_key(|trial| trial.rank());
        misses = if best.map(Trial::rank) == before { misses + 1 } else { 0 };
        if best.is_none_or(|best| best.is_hopeless(options.target) || best.fits && misses == PATIENCE) {
            break;
        }
    }
    let scale = trials.iter().min_by_key(|trial| trial.rank()).filter(|best| best.fits).map(Trial::pes);
    let is_near = |size: &[usize; 2]| scale.is_none_or(|pes| (pes / 2..=3 * pes / 2).contains(&(size[0] * size[1])));
    let fine = Vec::from_iter(fine.into_iter().filter(is_near).filter(is_placeable).take(affordable));
    trials.extend(Vec::from_par_iter(fine.into_par_iter().filter_map(on)));
    trials.sort_by_key(|trial| (trial.pes(), trial.size));
    let most = trials.iter().min_by_key(|trial| trial.rank()).map_or(0, |best| best.size[0] * best.size[1]);
    let worthwhile = trials.iter().filter(|trial| trial.fits && trial.size[0] * trial.size[1] <= most);
    worthwhile.map(|trial| (trial.size.map(|side| side as u32), trial.cycles as f64)).collect()
}
