//! Joins bound regions with wires.
//!
//! A wire leaves its gate westward to a *landing*, the nearest PE that a link reaches, and runs from there to the other
//! gate's landing over direct links, outside every region. So it takes no port that a region has a partner for. Between
//! two wafers it runs to the nearest edge of one, and on from that of the other.

use std::collections::VecDeque;

use waferc_fabric::binding::Binding;
use waferc_fabric::defects::{DefectMap, EAST_REACH};
use waferc_fabric::routing::Color;
use waferc_fabric::target::Target;
use waferc_fabric::wire::{Gate, Wire};
use waferc_router::{Colors, Mesh, Net, Options};

use crate::Rect;

/// Wires stay within so many PEs of the rectangle round all regions.
const REACH: u32 = 12;
/// The router gives up early, as wider gutters are the better remedy. A wire runs round a region, so each PE along the
/// sides of the largest adds steps.
const STEPS_A_WIRE: u64 = 100_000;
const STEPS_A_PE: u64 = 1000;

/// A region on the wafer.
#[derive(Clone, Debug)]
pub struct Tenant {
    pub binding: Binding,
    pub width: u32,
    /// Those that it has routes for.
    pub colors: Vec<Color>,
}

impl Tenant {
    fn rows(&self) -> impl Iterator<Item = Rect> {
        self.binding.spans(self.width)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NoWay {
    #[error("no link leads west from the PE at ({}, {}), where a wire meets region {region}", at[0], at[1])]
    Landing { region: u32, at: [u32; 2] },
    #[error("wafer {wafer} has no host channel left for a wire")]
    Channel { wafer: u32 },
    #[error("the regions cannot be joined: {0}")]
    Route(#[from] waferc_router::Error),
}

/// A wire from the first to the second of each pair of gates, for so many words. There is a map for each wafer.
pub fn connect(
    tenants: &[Tenant],
    ends: &[([Gate; 2], u64)],
    maps: &[&DefectMap],
    target: &Target,
) -> Result<Vec<Wire>, NoWay> {
    let unrouted = |&([from, to], words): &([Gate; 2], u64)| Wire {
        from,
        to,
        color: Color(0),
        relays: Vec::new(),
        onward: Vec::new(),
        words,
    };
    let mut wires: Vec<Wire> = ends.iter().map(unrouted).collect();
    for (number, map) in (0..).zip(maps) {
        let is_here = |gate: Gate| tenants[gate.region as usize].binding.number == number;
        let mut own = Vec::from_iter(wires.iter_mut().filter(|wire| is_here(wire.from) || is_here(wire.to)));
        if own.is_empty() {
            continue;
        }
        let (mut mesh, here) =
            (Mesh::of_wafer(map, target)?, Vec::from_iter(tenants.iter().filter(|it| it.binding.number == number)));
        let is_closed = own.iter().all(|wire| is_here(wire.from) && is_here(wire.to));
        let fence = beyond(&here, map.size()).filter(|_| is_closed);
        here.iter().flat_map(|tenant| tenant.rows()).chain(fence).for_each(|hole| mesh.add_hole(hole));
        let mut land = |gate: Gate| {
            let at = tenants[gate.region as usize].binding.physical(0, gate.row);
            let landing = landing(at, map).ok_or(NoWay::Landing { region: gate.region, at })?;
            // A PE that is passed over carries nothing.
            mesh.add_hole([landing[0] + 1, at[1], at[0] - landing[0] - 1, 1]);
            Ok::<_, NoWay>(landing)
        };
        let mut landings = Vec::new();
        for wire in &own {
            let [source, sink] = [wire.from, wire.to].map(|gate| is_here(gate).then(|| land(gate)).transpose());
            landings.push([source?, sink?]);
        }
        let (mut nets, mut channels) = (Vec::new(), Vec::new());
        for (Wire { from, to, color, relays, onward, .. }, [source, sink]) in
            own.iter().map(|wire| &**wire).zip(landings)
        {
            let mut end = |own: Option<_>, other: Option<_>| {
                own.or_else(|| host_channel(other?, &mesh, &mut channels, target))
                    .ok_or(NoWay::Channel { wafer: number })
            };
            let name = format!("region {} to {}, row {}", from.region, to.region, from.row);
            let mut net = Net::new(name, end(source, sink)?, [end(sink, source)?]);
            let taken: Colors =
                [from, to].iter().flat_map(|gate| &tenants[gate.region as usize].colors).copied().collect();
            let is_begun = !relays.is_empty() || !onward.is_empty();
            (net.colors, net.rate) = (if is_begun { Colors::from_iter([*color]) } else { Colors(!taken.0) }, Some(1.0));
            nets.push(net);
        }
        let mut options = Options::default();
        let sides = here.iter().map(|tenant| u64::from(tenant.width) + tenant.binding.rows.len() as u64).max();
        options.steps = STEPS_A_WIRE.max(STEPS_A_PE * sides.unwrap_or(0)) * nets.len() as u64;
        for (wire, tree) in own.iter_mut().zip(waferc_router::route(&mesh, &nets, &options)?.trees) {
            wire.color = tree.color;
            *if is_here(wire.from) { &mut wire.relays } else { &mut wire.onward } = tree.routers().collect();
        }
    }
    Ok(wires)
}

/// Takes the free PE on the west or the east edge that a wire from a landing reaches first, while that edge has channels left.
fn host_channel(near: [u32; 2], mesh: &Mesh, taken: &mut Vec<[u32; 2]>, target: &Target) -> Option<[u32; 2]> {
    let [width, height] = mesh.size();
    let (mut is_seen, mut open) = (vec![false; (width * height) as usize], VecDeque::from([near]));
    while let Some(at @ [x, y]) = open.pop_front() {
        if x >= width
            || y >= height
            || !mesh.is_live(at)
            || std::mem::replace(&mut is_seen[(y * width + x) as usize], true)
        {
            continue;
        }
        let has_channel = || taken.iter().filter(|at| at[0] == x).count() < target.host_channels as usize;
        if (x == 0 || x + 1 == width) && has_channel() && !taken.contains(&at) {
            taken.push(at);
            return Some(at);
        }
        open.extend([[x.wrapping_sub(1), y], [x + 1, y], [x, y.wrapping_sub(1)], [x, y + 1]]);
    }
    None
}

/// A fence, one PE thick, round all that wires may use.
fn beyond(tenants: &[&Tenant], wafer: [u32; 2]) -> impl Iterator<Item = Rect> {
    let rows = || tenants.iter().flat_map(|tenant| tenant.rows());
    (0..2).flat_map(move |axis| {
        let first = rows().map(|row| row[axis]).min().and_then(|first| first.checked_sub(REACH + 1));
        let last = rows().map(|row| row[axis] + row[axis + 2] + REACH).max().filter(|&last| last < wafer[axis]);
        first.into_iter().chain(last).map(move |at| if axis == 0 { [at, 0, 1, wafer[1]] } else { [0, at, wafer[0], 1] })
    })
}

fn landing([x, y]: [u32; 2], map: &DefectMap) -> Option<[u32; 2]> {
    let reached = |&west: &u32| !map.is_dead([west, y]) && (west + 1 < x || !map.is_cut_east([west, y]));
    (x.saturating_sub(EAST_REACH)..x).rev().find(reached).map(|west| [west, y])
}
