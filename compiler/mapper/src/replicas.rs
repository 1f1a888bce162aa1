//! Programs whose batch is shared out among like regions, each with its own copy of the weights. One is planned for them all.

use waferc_ir::parts::Part;
use waferc_ir::{Graph, System};
use waferc_partition::Load;
use waferc_place::Floor;
use waferc_transform::Tiling;

use crate::bind::{bind, is_placeable};
use crate::digits::filling;
use crate::plan::Plan;
use crate::trial::{BUDGET, Trial, search};
use crate::{Objective, Options, capacity};

/// Each is a module of its own in the later passes.
const MOST_A_WAFER: usize = 256;
/// A replica's arguments may fill this share of its memory.
const FILL: f64 = 0.28;
/// Replicas fill a wafer, and are tried only where that leaves each PE so many points to compute.
const BUSY: f64 = 1e5;
/// Digits within one region do as well as fewer replicas than this, or as replicas on fewer PEs.
const FEWEST: usize = 4;
const FEWEST_PES: usize = 4096;

/// The most that leave each other room, or else the next most. Smaller regions have less far to send their words, and longer vectors.
pub fn best(graph: &Graph, options: &Options) -> Option<Plan> {
    let (wafers, pes) = (options.wafers.len(), options.pes(options.wafers.len()));
    let is_open = options.constraints.replicas.is_none() && options.objective != Objective::Pes;
    (is_open && capacity::can_tile(graph, options) && Load::of(graph).work >= BUSY * pes as f64).then_some(())?;
    let (tiling, floor) = (batch(graph)?, Floor::new(options.wafers, options.target));
    let counts =
        tiling.counts().rev().filter(|count| (FEWEST..=(MOST_A_WAFER * wafers).min(pes / FEWEST_PES)).contains(count));
    let replicas = counts.filter_map(|count| Some((count, tiling.replica(graph, count)?)));
    let roomy =
        replicas.filter(|(count, replica)| search(replica, options).fewest_pes() <= FILL * (pes / count) as f64);
    roomy.take(2).find_map(|(count, replica)| {
        let size = filling(&floor, &vec![1.0; count], false, false)?[0];
        let on = |graph: &Graph| {
            let search = search(graph, options);
            Some(search.with_digits(search.on(size).ok()?, &mut { BUDGET }))
        };
        let trial = on(&replica).filter(|it| it.fits).or_else(|| on(&capacity::sliced(&replica, options)?))?;
        side_by_side(trial, count, options)
    })
}

/// As many as its user has asked for, on regions of the chosen size or else of the best.
pub fn pinned(graph: &Graph, count: usize, options: &Options) -> Option<Plan> {
    let tiling =
        batch(graph).filter(|tiling| tiling.size.is_multiple_of(count) && capacity::can_tile(graph, options))?;
    let replica = tiling.replica(graph, count)?;
    let most = Floor::new(options.wafers, options.target).fill(&vec![1.0; count], false, &|size| size)?[0];
    let placeable = |size: [usize; 2]| size[0] <= most[0] && size[1] <= most[1] && is_placeable(size, graph, options);
    side_by_side(search(&replica, options).partition(options.region, &placeable).ok()?, count, options)
}

/// The factor along which a program falls into parts that share only their weights.
pub fn batch(graph: &Graph) -> Option<Tiling> {
    let can_divide =
        |tiling: &Tiling| tiling.counts().next().is_some_and(|count| tiling.replica(graph, count).is_some());
    Tiling::of_arguments(graph, false).into_iter().find(can_divide)
}

fn side_by_side(trial: Trial, count: usize, options: &Options) -> Option<Plan> {
    let Plan { system: System { regions, arguments, results, .. }, cycles, pes, .. } = Plan::of(trial)?;
    let replica = |number: usize| {
        let mut module = regions[0].clone();
        let ports = module.graph.iter_mut().flat_map(|graph| graph.arguments.iter_mut().chain(&mut graph.results));
        for port in ports.map(|boundary| &mut boundary.port).filter(|port| !port.weight) {
            if let Part::Rows { first, .. } = &mut port.part {
                *first = number * port.shape[0];
            }
        }
        module
    };
    let [arguments, results] = [arguments, results].map(|ports| ports.iter().flat_map(|_| 0..count).collect());
    let system = System { regions: (0..count).map(replica).collect(), arguments, results, wires: Vec::new() };
    bind(&system, options).is_ok().then_some(Plan { system, cycles, interval: cycles, pes: count * pes })
}
