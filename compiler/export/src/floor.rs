//! The one rectangle of PEs that holds all of an artifact's regions, and the wires between them.

use waferc_fabric::artifact::{Artifact, Region};
use waferc_fabric::routing::{Area, QueueSpan, Route, RouteSpan, Span};
use waferc_fabric::wire::heading;

use crate::Refusal;

const FLAWLESS: &str = "compile it again without --defects: the machine hides its own";

pub struct Floor {
    pub size: [u32; 2],
    pub regions: Vec<Plot>,
    /// The routes of the PEs between regions, in the rectangle's coordinates.
    pub relays: Vec<RouteSpan>,
}

/// A region's place, and its settings with those of its wires' ends, in its own coordinates.
pub struct Plot {
    pub corner: [u32; 2],
    pub size: [u32; 2],
    pub routes: Vec<RouteSpan>,
    pub queues: Vec<QueueSpan>,
}

fn is_unbroken(Region { binding, .. }: &Region) -> bool {
    let first = binding.rows[0][0].physical_x;
    binding.relays.is_empty() && binding.rows.iter().all(|row| matches!(row[..], [run] if run.physical_x == first))
}

impl Floor {
    pub fn of(artifact @ Artifact { regions, wires, target, .. }: &Artifact) -> Result<Self, Refusal> {
        if artifact.wafers() > 1 {
            let cause = format!("it takes {} wafers, and an export is for one", artifact.wafers());
            return Err(Refusal::new(
                cause,
                "compile it again without --wafers, or export a part of the model for each",
            ));
        } else if regions.iter().any(|region| region.feed.is_some()) {
            let remedy = "use a larger --region or none, so that the weights fit in SRAM";
            return Err(Refusal::new("it streams weights from the host, which an export cannot", remedy));
        } else if let Some(index) = regions.iter().position(|region| !is_unbroken(region)) {
            return Err(Refusal::new(format!("region {index} is bound round defects, which CSL cannot see"), FLAWLESS));
        }
        let paths = Vec::from_iter(wires.iter().map(|wire| wire.path(regions)));
        if paths
            .iter()
            .flat_map(|path| path.array_windows())
            .any(|[a, b]| a[0].abs_diff(b[0]) + a[1].abs_diff(b[1]) > 1)
        {
            return Err(Refusal::new("a link between its regions takes a spare wire, which CSL cannot see", FLAWLESS));
        }
        let ends = |it: &Region| [it.binding.physical(0, 0), it.binding.physical(it.width - 1, it.height - 1)];
        let pes = || regions.iter().flat_map(ends).chain(paths.iter().flatten().copied());
        let first = [0, 1].map(|axis| pes().map(|pe| pe[axis]).min().unwrap_or(0));
        let size @ [width, height] = [0, 1].map(|axis| pes().map(|pe| pe[axis] + 1 - first[axis]).max().unwrap_or(0));
        if width > target.logical[0] || height > target.logical[1] {
            return Err(Refusal::new(
                format!("it spans {width}x{height} PEs, more than {} has", target.name),
                FLAWLESS,
            ));
        }
        let inside = |pe: [u32; 2]| [0, 1].map(|axis| pe[axis] - first[axis]);
        let plot = |(index, region): (usize, &Region)| {
            let (routes, queues): (Vec<_>, Vec<_>) = artifact.gate_settings(index).unzip();
            Plot {
                corner: inside(region.binding.physical(0, 0)),
                size: [region.width, region.height],
                routes: [&region.routes[..], &routes].concat(),
                queues: [&region.queues[..], &queues].concat(),
            }
        };
        let mut relays = Vec::new();
        for (wire, path) in wires.iter().zip(&paths) {
            let route =
                |&[from, at, to]: &[[u32; 2]; 3]| (inside(at), Route::fixed(heading(at, from), [heading(at, to)]));
            for run in Vec::from_iter(path.array_windows().map(route)).chunk_by(|a, b| a.1 == b.1) {
                let (a, b) = (run[0].0, run[run.len() - 1].0);
                let [x, y] = [0, 1].map(|axis| Span::range(a[axis].min(b[axis])..a[axis].max(b[axis]) + 1));
                relays.push(RouteSpan { area: Area { x, y }, color: wire.color, route: run[0].1.clone() });
            }
        }
        Ok(Self { size, regions: regions.iter().enumerate().map(plot).collect(), relays })
    }

    pub fn has_idle_pes(&self) -> bool {
        self.regions.iter().map(|plot| plot.size[0] * plot.size[1]).sum::<u32>() < self.size[0] * self.size[1]
    }
}
