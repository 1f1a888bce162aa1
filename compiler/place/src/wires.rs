//! Joins bound regions with wires.
//!
//! A wire leaves its gate westward to a *landing*, the nearest PE that a link reaches, and runs from there to the other
//! gate's landing over direct links, outside every region. So it takes no port that a region has a partner for.

use waferc_fabric::binding::Binding;
use waferc_fabric::defects::{DefectMap, EAST_REACH};
use waferc_fabric::routing::Color;
use waferc_fabric::target::Target;
use waferc_fabric::wire::{Gate, Wire};
use waferc_route::{Colors, Mesh, Net, Options};

use crate::Rect;

/// Wires stay within so many PEs of the rectangle round all regions.
const REACH: u32 = 12;
/// The router gives up early, as wider gutters are the better remedy.
const STEPS_A_WIRE: u64 = 100_000;

/// A region on the wafer.
#[derive(Clone, Debug)]
pub struct Tenant {
    pub binding: Binding,
    pub width: u32,
    /// Those that it has routes for.
    pub colors: Vec<Color>,
}

impl Tenant {
    /// What each row takes, from its first PE to its last.
    fn rows(&self) -> impl Iterator<Item = Rect> {
        (0..self.binding.rows.len() as u32).map(|row| {
            let ([west, y], [east, _]) = (self.binding.physical(0, row), self.binding.physical(self.width - 1, row));
            [west, y, east + 1 - west, 1]
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NoWay {
    #[error("no link leads west from the PE at ({}, {}), where a wire meets region {region}", at[0], at[1])]
    Landing { region: u32, at: [u32; 2] },
    #[error("the regions cannot be joined: {0}")]
    Route(#[from] waferc_route::Error),
}

/// A wire from the first to the second of each pair of gates.
pub fn connect(tenants: &[Tenant], ends: &[[Gate; 2]], map: &DefectMap, target: &Target) -> Result<Vec<Wire>, NoWay> {
    if ends.is_empty() {
        return Ok(Vec::new());
    }
    let mut mesh = Mesh::of_wafer(map, target)?;
    tenants.iter().flat_map(Tenant::rows).chain(beyond(tenants, map.size())).for_each(|hole| mesh.add_hole(hole));
    let mut nets = Vec::new();
    for [from, to] in ends {
        let [source, sink] = [from, to].map(|gate| {
            let at = tenants[gate.region as usize].binding.physical(0, gate.row);
            let landing = landing(at, map).ok_or(NoWay::Landing { region: gate.region, at })?;
            // A PE that is passed over carries nothing.
            mesh.add_hole([landing[0] + 1, at[1], at[0] - landing[0] - 1, 1]);
            Ok::<_, NoWay>(landing)
        });
        let name = format!("region {} to {}, row {}", from.region, to.region, from.row);
        let mut net = Net::new(name, source?, [sink?]);
        let taken: Colors = [from, to].iter().flat_map(|gate| &tenants[gate.region as usize].colors).copied().collect();
        (net.colors, net.rate) = (Colors(!taken.0), Some(1.0));
        nets.push(net);
    }
    let mut options = Options::default();
    options.steps = STEPS_A_WIRE * nets.len() as u64;
    let trees = waferc_route::route(&mesh, &nets, &options)?.trees;
    let wire = |(&[from, to], tree): (&[Gate; 2], waferc_route::Tree)| Wire {
        from,
        to,
        color: tree.color,
        relays: tree.routers().collect(),
    };
    Ok(ends.iter().zip(trees).map(wire).collect())
}

/// A fence, one PE thick, round all that wires may use.
fn beyond(tenants: &[Tenant], wafer: [u32; 2]) -> impl Iterator<Item = Rect> {
    let rows = || tenants.iter().flat_map(Tenant::rows);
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
