//! All that the page's map draws. Rows and routes stay in their runs and spans, so only a run's heat grows with the PEs.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;
use serde_json::{Value, json};
use waferc_fabric::artifact::{Buffer, Origin};
use waferc_fabric::encoding;
use waferc_fabric::routing::{Area, Direction, Route, Span};

use super::colors::Colors;
use super::steps::{Steps, cells};
use super::{Build, heat};
use crate::facts::Place;
use crate::html;

#[derive(Clone, Debug, Serialize)]
pub struct Atlas {
    /// Of each wafer.
    size: [u32; 2],
    reticle: [u32; 2],
    sram: u32,
    wafers: Vec<Dead>,
    regions: Vec<Region>,
    /// Each distinct one, in words and as its positions: an input, and a bit for each output.
    routes: Vec<(String, Vec<[u8; 2]>)>,
    wires: Vec<Stretch>,
    /// What each colour carries.
    carries: BTreeMap<u8, String>,
    layers: Vec<heat::Layer>,
}

/// The part of a wire that lies on one wafer.
#[derive(Clone, Debug, Serialize)]
struct Stretch {
    wafer: u32,
    colour: u8,
    corners: Vec<[u32; 2]>,
    /// The regions that the whole wire leads from and to.
    ends: [u32; 2],
    words: u64,
}

#[derive(Clone, Debug, Default, Serialize)]
struct Dead {
    /// x, y, width and height; a single PE is one too.
    rects: Vec<[u32; 4]>,
    /// x, y, and whether it leads south or east.
    links: Vec<(u32, u32, bool)>,
}

#[derive(Clone, Debug, Serialize)]
struct Region {
    wafer: u32,
    size: [u32; 2],
    top: u32,
    /// Each row's runs: a logical column, and its physical one.
    rows: Vec<Vec<[u32; 2]>>,
    /// Which of those rows only relay, and the physical positions of the relays within the others.
    relays: (Vec<u32>, Vec<[u32; 2]>),
    /// A colour, its spans along x and y, and a route's number.
    spans: Vec<(u8, [[u32; 4]; 2], usize)>,
    /// For each op that runs here, the columns and rows that take part in any of its steps.
    ops: BTreeMap<usize, [[u32; 2]; 2]>,
    /// Packed on its own, since only a click on one of its PEs needs it.
    detail: String,
}

fn spans(Area { x, y }: Area) -> [[u32; 4]; 2] {
    [x, y].map(|Span { start, end, period, run }| [start, end, period, run])
}

impl Atlas {
    pub fn new(build: &Build, steps: &Steps, colors: &Colors) -> Self {
        let (artifact, mut numbers, mut routes) = (build.artifact, HashMap::<Route, usize>::new(), Vec::new());
        let mut number = |route: &Route| {
            *numbers.entry(route.clone()).or_insert_with(|| {
                routes.push((
                    route.to_string(),
                    route.positions.iter().map(|it| [it.input as u8, it.outputs.0]).collect(),
                ));
                routes.len() - 1
            })
        };
        let mut regions = Vec::new();
        for (at, region) in artifact.regions.iter().enumerate() {
            let own = region.routes.iter().cloned().chain(artifact.gate_settings(at).map(|gate| gate.0));
            let own = own.chain(region.feed.iter().flat_map(|feed| feed.settings(region.width, region.height).0));
            let runs = region.binding.rows.iter().map(|row| row.iter().map(|run| [run.x, run.physical_x]).collect());
            regions.push(Region {
                wafer: build.wafer(at),
                size: [region.width, region.height],
                top: region.binding.top,
                rows: runs.collect(),
                relays: (region.binding.relays.rows.clone(), region.binding.relays.across.clone()),
                spans: own.map(|span| (span.color.0, spans(span.area), number(&span.route))).collect(),
                ops: footprints(build, steps, at),
                detail: html::pack(&detail(build, at, colors)),
            });
        }
        let count = regions.iter().map(|region| region.wafer as usize + 1).max().unwrap_or(1);
        Self {
            size: artifact.regions.first().map_or(artifact.target.physical, |region| region.binding.wafer),
            reticle: artifact.target.reticle,
            sram: artifact.target.sram_bytes,
            wafers: (0..count).map(|wafer| dead(build, wafer)).collect(),
            regions,
            routes,
            wires: wires(build),
            carries: colors.all(None),
            layers: heat::layers(build, steps),
        }
    }
}

fn footprints(build: &Build, steps: &Steps, number: usize) -> BTreeMap<usize, [[u32; 2]; 2]> {
    let (region, mut ops) = (&build.artifact.regions[number], BTreeMap::new());
    for (op, step) in steps.regions[number].iter().filter_map(|step| Some((step.op?, step))) {
        let own = step.note().map_or([[0, region.width], [0, region.height]], |note| cells(region, note));
        let hull = ops.entry(op).or_insert(own);
        *hull = [0, 1].map(|axis| [hull[axis][0].min(own[axis][0]), hull[axis][1].max(own[axis][1])]);
    }
    ops
}

fn dead(build: &Build, wafer: usize) -> Dead {
    let Some(listed) = build.defects.get(wafer).map(|map| map.listed()) else { return Dead::default() };
    Dead {
        rects: listed.pes.iter().map(|&[x, y]| [x, y, 1, 1]).chain(listed.rects.iter().copied()).collect(),
        links: listed.links.iter().map(|&([x, y], toward)| (x, y, toward == Direction::South)).collect(),
    }
}

fn wires(build: &Build) -> Vec<Stretch> {
    let mut wires = Vec::new();
    for wire in &build.artifact.wires {
        for (wafer, path) in wire.stretches(&build.artifact.regions) {
            let is_straight = |[a, b, c]: &[[u32; 2]; 3]| (0..2).any(|axis| a[axis] == b[axis] && b[axis] == c[axis]);
            let turns = path.array_windows().filter(|three| !is_straight(three)).map(|three| three[1]);
            let corners = [path[0]].into_iter().chain(turns).chain([path[path.len() - 1]]);
            let (ends, words) = ([wire.from.region, wire.to.region], wire.words);
            wires.push(Stretch { wafer, colour: wire.color.0, corners: corners.collect(), ends, words });
        }
    }
    wires
}

fn detail(build: &Build, number: usize, colors: &Colors) -> Value {
    let region = &build.artifact.regions[number];
    let queues = region.queues.iter().copied().chain(build.artifact.gate_settings(number).map(|gate| gate.1));
    let queues = queues.chain(region.feed.iter().map(|feed| feed.settings(region.width, region.height).1));
    let origin = |Origin { first, step, op, file, line, source, .. }: &Origin| {
        let place = Place::new(file, *line, source, op);
        (*first, format!("{step} {}, {place}", place.short_op()))
    };
    let buffer = |Buffer { name, address, bytes, live }: &Buffer| json!([name, address, bytes, live]);
    let results = build.artifact.results.iter().filter(|it| it.region as usize == number);
    json!({
        "code": Vec::from_iter(encoding::decode(&region.code).unwrap_or_default().iter().map(ToString::to_string)),
        "origins": Vec::from_iter(region.origins.iter().map(origin)),
        "buffers": Vec::from_iter(region.buffers.iter().map(buffer)),
        "tiles": heat::tiles(build, number),
        "results": Vec::from_iter(results.flat_map(|it| it.planes.iter().map(|plane| (&it.port.name, plane.address)))),
        "carries": colors.all(Some(number)),
        "queues": Vec::from_iter(queues.map(|it| (it.color.0, spans(it.area), format!("{} {}", it.flow, it.queue.0)))),
        "reroutes": Vec::from_iter(region.reroutes.iter().map(ToString::to_string)),
        "codeBytes": region.code_bytes(),
        "usedBytes": region.sram_bytes(),
    })
}
