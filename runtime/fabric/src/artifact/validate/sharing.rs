//! Checks that regions and wires share the wafer as they may: no PE has two roles, and no port two partners.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use super::{Checked, check_color, check_queue};
use crate::artifact::Artifact;
use crate::binding::{EAST_REACH, SOUTH_REACH};
use crate::routing::{Direction, Flow};
use crate::wire::{Wire, heading};

/// For each physical row, the columns that regions span.
type Spans = BTreeMap<u32, Vec<RangeInclusive<u32>>>;

pub fn check(artifact: &Artifact) -> Checked {
    let Artifact { regions, wires, target, .. } = artifact;
    require!(!regions.is_empty(), "it has no region");
    let mut yards = BTreeMap::<u32, Yard>::new();
    for (index, region) in regions.iter().enumerate() {
        let yard = yards
            .entry(region.binding.number)
            .or_insert_with(|| Yard { size: region.binding.wafer, ..Yard::default() });
        require!(region.binding.wafer == yard.size, "region {index} gives its wafer another size");
        for [west, y, across, _] in region.binding.spans(region.width) {
            let (east, taken) = (west + across - 1, yard.spans.entry(y).or_default());
            let apart = taken.iter().all(|span| *span.end() < west || east < *span.start());
            require!(apart, "region {index} overlaps another in physical row {y}");
            taken.push(west..=east);
        }
        yard.pes += u64::from(region.width) * u64::from(region.height);
    }
    for (index, wire) in wires.iter().enumerate() {
        lay(wire, artifact, &mut yards).map_err(|problem| format!("wire {index}: {problem}"))?;
    }
    let limit = u64::from(target.logical[0]) * u64::from(target.logical[1]);
    for Yard { size, pes, spans, colors, passed, channels, .. } in yards.into_values() {
        require!(pes <= limit || size != target.physical, "it uses {pes} PEs, of at most {limit}");
        for [x, y] in passed {
            let routes = colors.range(([x, y], 0)..=([x, y], u8::MAX)).next().is_some();
            require!(!routes && !is_spanned(&spans, [x, y]), "a wire passes over the PE at ({x}, {y}), which is used");
        }
        let west = channels.iter().filter(|at| at[0] == 0).count();
        let busiest = west.max(channels.len() - west);
        require!(
            busiest <= target.host_channels as usize,
            "an edge has {} host channels, not {busiest}",
            target.host_channels
        );
    }
    Ok(())
}

fn is_spanned(spans: &Spans, [x, y]: [u32; 2]) -> bool {
    spans.get(&y).is_some_and(|row| row.iter().any(|span| span.contains(&x)))
}

/// What the regions, and the wires so far, have taken of one wafer.
#[derive(Default)]
struct Yard {
    size: [u32; 2],
    pes: u64,
    spans: Spans,
    colors: BTreeSet<([u32; 2], u8)>,
    partners: BTreeMap<([u32; 2], Direction), [u32; 2]>,
    passed: Vec<[u32; 2]>,
    /// The PEs on an edge at which a wire takes a host channel.
    channels: BTreeSet<[u32; 2]>,
}

fn lay(wire: &Wire, Artifact { regions, target, .. }: &Artifact, yards: &mut BTreeMap<u32, Yard>) -> Checked {
    check_color(wire.color, target)?;
    for (gate, flow) in [(wire.from, Flow::Output), (wire.to, Flow::Input)] {
        let exists = regions.get(gate.region as usize).is_some_and(|region| gate.row < region.height);
        require!(exists, "there is no row {} of region {}", gate.row, gate.region);
        check_queue(flow, gate.queue, target)?;
    }
    require!(!wire.relays.is_empty(), "it has no relay");
    let wafers = [wire.from, wire.to].map(|gate| regions[gate.region as usize].binding.number);
    require!((wafers[0] == wafers[1]) == wire.onward.is_empty(), "it must change wafers just if its gates lie on two");
    let path = wire.path(regions);
    let ends = [heading(path[0], path[1]), heading(path[path.len() - 1], path[path.len() - 2])];
    require!(ends == [Direction::West; 2], "it does not meet its gates from the west");
    for (side, (wafer, stretch)) in wire.stretches(regions).into_iter().enumerate() {
        let yard = yards.get_mut(&wafer).expect("a region lies on it");
        let relays = [&wire.relays, &wire.onward][side];
        yard.lay(relays, &stretch, wire.color.0)?;
        if let Some(&edge @ [x, y]) = [relays.last(), relays.first()][side].filter(|_| wire.crossing().is_some()) {
            let is_free = (x == 0 || x + 1 == yard.size[0]) && yard.channels.insert(edge);
            require!(is_free, "there is no free host channel at ({x}, {y})");
        }
    }
    Ok(())
}

impl Yard {
    /// `path` is the relays with the gates that lie on this wafer.
    fn lay(&mut self, relays: &[[u32; 2]], path: &[[u32; 2]], color: u8) -> Checked {
        for &[x, y] in relays {
            require!(x < self.size[0] && y < self.size[1], "the relay at ({x}, {y}) is off the wafer");
            require!(!is_spanned(&self.spans, [x, y]), "the relay at ({x}, {y}) lies in a region");
        }
        for &[x, y] in path {
            require!(self.colors.insert(([x, y], color)), "its colour is taken at ({x}, {y})");
        }
        for &[from, to] in path.array_windows() {
            let [aside, down] = [0, 1].map(|axis| from[axis].abs_diff(to[axis]));
            let reaches = if down == 0 { aside <= EAST_REACH } else { down == 1 && aside <= SOUTH_REACH };
            require!(reaches, "no link joins ({}, {}) and ({}, {})", from[0], from[1], to[0], to[1]);
            for (here, there) in [(from, to), (to, from)] {
                let port = heading(here, there);
                let alone = *self.partners.entry((here, port)).or_insert(there) == there;
                require!(alone, "the {port} port at ({}, {}) has two partners", here[0], here[1]);
            }
            self.passed.extend((from[0].min(to[0]) + 1..from[0].max(to[0])).map(|x| [x, from[1]]));
        }
        Ok(())
    }
}
