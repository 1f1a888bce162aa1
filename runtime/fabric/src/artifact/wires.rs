//! Where an artifact's wires run, and what they add to the regions that they join.

use super::{Artifact, Region};
use crate::routing::{Area, Direction, Flow, QueueSpan, Route, RouteSpan, Span};
use crate::wire::{Gate, Wire};

impl Wire {
    /// The physical positions from gate to gate.
    pub fn path(&self, regions: &[Region]) -> Vec<[u32; 2]> {
        let [from, to] = [self.from, self.to].map(|gate| regions[gate.region as usize].binding.physical(0, gate.row));
        [&[from], &self.relays[..], &self.onward, &[to]].concat()
    }

    /// Each wafer that it uses, with the part of its path that lies there.
    pub fn stretches(&self, regions: &[Region]) -> Vec<(u32, Vec<[u32; 2]>)> {
        let (mut first, wafer) = (self.path(regions), |gate: Gate| regions[gate.region as usize].binding.number);
        let second = self.crossing().map(|step| (wafer(self.to), first.split_off(step + 1)));
        [(wafer(self.from), first)].into_iter().chain(second).collect()
    }
}

impl Artifact {
    /// The routes and queue bindings that wires add to the gates of a region.
    pub fn gate_settings(&self, region: usize) -> impl Iterator<Item = (RouteSpan, QueueSpan)> {
        let ends = self.wires.iter().flat_map(|wire| [(wire.from, Flow::Output, wire), (wire.to, Flow::Input, wire)]);
        ends.filter(move |(gate, ..)| gate.region as usize == region).map(|(gate, flow, &Wire { color, .. })| {
            let area = Area { x: Span::range(0..1), y: Span::range(gate.row..gate.row + 1) };
            let route = match flow {
                Flow::Output => Route::fixed(Direction::Ramp, [Direction::West]),
                Flow::Input => Route::fixed(Direction::West, [Direction::Ramp]),
            };
            (RouteSpan { area, color, route }, QueueSpan { area, flow, queue: gate.queue, color })
        })
    }
}
