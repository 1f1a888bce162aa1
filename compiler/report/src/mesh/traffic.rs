//! The regions, and the words on their links.

use std::collections::BTreeMap;

use waferc_fabric::artifact::Note;
use waferc_fabric::routing::Direction;
use waferc_fabric::wire::Wire;
use waferc_sim::{LinkCounters, RegionCounters};

use super::Build;
use super::colors::Colors;
use super::facts::{Color, Link, Region, Traffic};
use super::steps::{Step, Steps};

fn predicted(steps: &[Step], of: impl Fn(&Note) -> u64) -> u64 {
    steps.iter().filter_map(Step::note).map(of).fold(0, u64::saturating_add)
}

/// The axis of a link, and the coordinate along it of its further end.
fn far_end(link: &LinkCounters) -> Option<(usize, u32)> {
    match link.toward {
        Direction::East => Some((0, link.x + 1)),
        Direction::West => Some((0, link.x)),
        Direction::South => Some((1, link.y + 1)),
        Direction::North => Some((1, link.y)),
        Direction::Ramp => None,
    }
}

/// The words of all colours on each link out of a router, with that link.
pub fn loads(counters: &RegionCounters) -> impl Iterator<Item = (&LinkCounters, u64)> {
    let ports = counters.links.chunk_by(|a, b| (a.x, a.y, a.toward) == (b.x, b.y, b.toward));
    ports
        .filter(|port| port[0].toward != Direction::Ramp)
        .map(|it| (&it[0], it.iter().map(|it| it.traffic.words).sum()))
}

pub fn regions(build: &Build, steps: &Steps) -> Vec<Region> {
    let region = |(number, own): (usize, &Vec<Step>)| {
        let region = &build.artifact.regions[number];
        let size = [region.width, region.height];
        let words = [0, 1].map(|axis| match build.run {
            Some(run) => {
                let crosses = |link: &LinkCounters| size[axis] > 1 && far_end(link) == Some((axis, size[axis] / 2));
                loads(&run.counters.regions[number]).filter(|it| crosses(it.0)).map(|it| it.1).sum()
            }
            None => predicted(own, |note| note.crossing[axis]),
        });
        let capacity = |axis: usize| 2.0 * f64::from(size[1 - axis]) * build.cycles().max(1) as f64;
        Region {
            size,
            wafer: build.wafer(number),
            at: region.binding.physical(0, 0),
            sram_bytes: region.sram_bytes(),
            code_bytes: region.code_bytes(),
            colors: region.colors().len(),
            critical_cycles: own.iter().map(|step| step.critical).sum(),
            bisection_words: words,
            bisection_load: [0, 1].map(|axis| words[axis] as f64 / capacity(axis)),
        }
    };
    steps.regions.iter().enumerate().map(region).collect()
}

pub fn traffic(build: &Build, steps: &Steps, uses: &Colors) -> Traffic {
    let total =
        |of: &dyn Fn(&Note) -> u64| steps.regions.iter().map(|own| predicted(own, of)).fold(0, u64::saturating_add);
    let serial_hops = total(&|note| note.reach[0].saturating_add(note.reach[1]));
    let Some(run) = build.run else {
        let hops = [0, 1].map(|axis| total(&|note| note.hops[axis]));
        let links = |wire: &Wire| (wire.relays.len() + wire.onward.len()) as u64 + 1;
        let outside =
            build.artifact.wires.iter().map(|it| it.words.saturating_mul(links(it))).fold(0, u64::saturating_add);
        let wavelet_hops = hops[0].saturating_add(hops[1]).saturating_add(outside);
        return Traffic {
            wavelet_hops,
            hops,
            outside_hops: Some(outside),
            serial_hops,
            busiest_link: None,
            colors: Vec::new(),
        };
    };
    let (mut hops, mut colors, mut busiest) = ([0; 2], BTreeMap::new(), None::<Link>);
    for (region, counters) in run.counters.regions.iter().enumerate() {
        for link in &counters.links {
            let color = colors.entry(link.color).or_insert(Color { color: link.color, ..Color::default() });
            let (words, axis) = (link.traffic.words, far_end(link).map(|end| end.0));
            *(if axis.is_some() { &mut color.hops } else { &mut color.deliveries }) += words;
            axis.into_iter().for_each(|axis| hops[axis] += words);
            color.contended_cycles += link.traffic.contended;
            color.blocked_cycles += link.traffic.blocked;
        }
        for (link, words) in loads(counters) {
            if busiest.as_ref().is_none_or(|known| words > known.words) {
                busiest = Some(Link { region, pe: [link.x, link.y], toward: link.toward.to_string(), words });
            }
        }
    }
    let colors = colors.into_values().map(|it| Color { carries: uses.carries(None, it.color), ..it }).collect();
    let outside_hops = Some(run.wavelet_hops.saturating_sub(hops[0] + hops[1]));
    Traffic { wavelet_hops: run.wavelet_hops, hops, outside_hops, serial_hops, busiest_link: busiest, colors }
}
