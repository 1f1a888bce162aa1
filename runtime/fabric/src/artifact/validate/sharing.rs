//! Checks that regions and wires share the wafer as they may: no PE has two roles, and no port two partners.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use super::{Checked, check_color, check_queue};
use crate::artifact::Artifact;
use crate::defects::{EAST_REACH, SOUTH_REACH};
use crate::routing::{Direction, Flow};
use crate::wire::{Wire, heading};

/// For each physical row, the columns that regions span.
type Spans = BTreeMap<u32, Vec<RangeInclusive<u32>>>;

pub fn check(artifact: &Artifact) -> Checked {
    let Artifact { regions, wires, target, .. } = artifact;
    require!(!regions.is_empty(), "it has no region");
    let mut spans = Spans::new();
    for (index, region) in regions.iter().enumerate() {
        require!(region.binding.wafer == regions[0].binding.wafer, "region {index} lies on another wafer");
        for row in 0..region.height {
            let ([west, y], [east, _]) = [0, region.width - 1].map(|x| region.binding.physical(x, row)).into();
            let taken = spans.entry(y).or_default();
            let apart = taken.iter().all(|span| *span.end() < west || east < *span.start());
            require!(apart, "region {index} overlaps another in physical row {y}");
            taken.push(west..=east);
        }
    }
    let pes: u64 = regions.iter().map(|region| u64::from(region.width) * u64::from(region.height)).sum();
    let limit = u64::from(target.logical[0]) * u64::from(target.logical[1]);
    require!(pes <= limit || regions[0].binding.wafer != target.physical, "it uses {pes} PEs, of at most {limit}");

    let mut yard = Yard { artifact, spans, colors: BTreeSet::new(), partners: BTreeMap::new(), passed: Vec::new() };
    for (index, wire) in wires.iter().enumerate() {
        yard.lay(wire).map_err(|problem| format!("wire {index}: {problem}"))?;
    }
    for [x, y] in yard.passed {
        let routes = yard.colors.range(([x, y], 0)..=([x, y], u8::MAX)).next().is_some();
        require!(!routes && !is_spanned(&yard.spans, [x, y]), "a wire passes over the PE at ({x}, {y}), which is used");
    }
    Ok(())
}

fn is_spanned(spans: &Spans, [x, y]: [u32; 2]) -> bool {
    spans.get(&y).is_some_and(|row| row.iter().any(|span| span.contains(&x)))
}

/// What the wires so far have taken.
struct Yard<'a> {
    artifact: &'a Artifact,
    spans: Spans,
    colors: BTreeSet<([u32; 2], u8)>,
    partners: BTreeMap<([u32; 2], Direction), [u32; 2]>,
    passed: Vec<[u32; 2]>,
}

impl Yard<'_> {
    fn lay(&mut self, wire: &Wire) -> Checked {
        let Artifact { regions, target, .. } = self.artifact;
        check_color(wire.color, target)?;
        for (gate, flow) in [(wire.from, Flow::Output), (wire.to, Flow::Input)] {
            let exists = regions.get(gate.region as usize).is_some_and(|region| gate.row < region.height);
            require!(exists, "there is no row {} of region {}", gate.row, gate.region);
            check_queue(flow, gate.queue, target)?;
        }
        require!(!wire.relays.is_empty(), "it has no relay");
        let [width, height] = regions[0].binding.wafer;
        for &[x, y] in &wire.relays {
            require!(x < width && y < height, "the relay at ({x}, {y}) is off the wafer");
            require!(!is_spanned(&self.spans, [x, y]), "the relay at ({x}, {y}) lies in a region");
        }
        let path = wire.path(regions);
        let ends = [heading(path[0], path[1]), heading(path[path.len() - 1], path[path.len() - 2])];
        require!(ends == [Direction::West; 2], "it does not meet its gates from the west");
        for &[x, y] in &path {
            require!(self.colors.insert(([x, y], wire.color.0)), "its colour is taken at ({x}, {y})");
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
