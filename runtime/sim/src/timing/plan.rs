//! What all the tiles of a region go by: its program, its links and the sizes of its buffers.

use waferc_fabric::routing::Direction;

use super::bits::{Bits, Counter, LANES, SIDE};
use super::pipe::Pipe;
use super::tile::{CORE, RAMP, Tile};
use crate::engine::neighbour;
use crate::processor::Program;
use crate::processor::shadow::Code;
use crate::{Mode, Options};

/// The links of a tile, by port.
#[derive(Clone, Default, PartialEq, Eq)]
pub(super) struct Links {
    /// Each latency, with the lanes that have it.
    pub latencies: [Vec<(u32, Bits)>; 4],
    /// The lanes that lead to a relay, or that may have a gate.
    pub relayed: [Bits; 4],
}

pub(super) struct Plan<'a> {
    pub program: &'a Program<'a>,
    pub code: Code,
    pub is_counted: bool,
    /// Whether the wavelets that pass each router are counted, to be held against those of a run with data.
    pub is_metered: bool,
    pub queue_capacity: u32,
    /// The longest that any link or gate takes.
    longest: u32,
    /// By tile, row by row.
    pub links: Vec<Links>,
}

impl<'a> Plan<'a> {
    pub fn new(program: &'a Program<'a>, code: Code, options: &Options) -> Self {
        let (region, target) = (&*program.region, program.target);
        let corners =
            (0..region.height).step_by(SIDE).flat_map(|y| (0..region.width).step_by(SIDE).map(move |x| [x, y]));
        let links = Vec::from_iter(corners.map(|corner| links(program, corner)));
        let latencies = links.iter().flat_map(|it| it.latencies.iter().flatten().map(|it| it.0));
        let longest = latencies.chain(program.gates.iter().map(|gate| gate.latency)).max().unwrap_or(1);
        let deepest = target.input_queues.iter().chain(&target.output_queues).max().copied().unwrap_or(0);
        let (is_counted, is_metered) = (options.counters, options.mode == Mode::Full && !region.reroutes.is_empty());
        Self { program, code, is_counted, is_metered, queue_capacity: deepest + target.ramp_cycles, longest, links }
    }

    pub fn links(&self, [x, y]: [u32; 2]) -> Links {
        let across = (self.program.region.width as usize).div_ceil(SIDE);
        self.links[y as usize / SIDE * across + x as usize / SIDE].clone()
    }

    #[cold]
    pub fn pipe(&self, pipe: usize) -> Box<Pipe> {
        let target = self.program.target;
        let (capacity, latency) = match pipe {
            RAMP => (self.queue_capacity, target.ramp_cycles + self.code.longest_step),
            CORE => (self.queue_capacity, target.ramp_cycles),
            _ => (target.router_buffer + self.longest, self.longest),
        };
        Pipe::new(capacity, latency, self.is_counted)
    }

    /// The room beyond the links at a port, while they are empty.
    pub fn room(&self, tile: &Tile, color: u8, port: usize) -> Box<Counter> {
        let buffer = self.program.target.router_buffer;
        let mut room = Counter::new(buffer + self.longest);
        tile.links.latencies[port].iter().for_each(|&(latency, lanes)| room.fill(lanes, buffer + latency));
        for lane in tile.links.relayed[port].lanes() {
            room.fill(Bits::lane(lane), self.latency(tile, color, port, lane).map_or(0, |latency| buffer + latency));
        }
        Box::new(room)
    }

    /// That of one link or gate, if it is there.
    pub fn latency(&self, tile: &Tile, color: u8, port: usize, lane: usize) -> Option<u32> {
        let link = tile.links.latencies[port].iter().find(|it| it.1.has(lane)).map(|it| it.0);
        link.or_else(|| Some(self.program.gate(tile.position(lane), color, Direction::ALL[port])?.latency))
    }
}

fn links(program: &Program, [left, top]: [u32; 2]) -> Links {
    let (region, mut links) = (&*program.region, Links::default());
    for lane in 0..LANES {
        let here @ [x, y] = [left + (lane % SIDE) as u32, top + (lane / SIDE) as u32];
        if x >= region.width || y >= region.height {
            continue;
        }
        let own = region.binding.physical(x, y);
        for (port, &way) in Direction::ALL[..RAMP].iter().enumerate() {
            let Some([x, y]) = neighbour(region, here, way) else {
                links.relayed[port].set(lane, way == Direction::West && !program.gates.is_empty());
                continue;
            };
            let relay = region.binding.relay_at(here, way);
            let latency = program.target.link_cycles(own, relay.unwrap_or_else(|| region.binding.physical(x, y)));
            links.relayed[port].set(lane, relay.is_some());
            match links.latencies[port].iter_mut().find(|it| it.0 == latency) {
                Some((_, lanes)) => lanes.add(lane),
                None => links.latencies[port].push((latency, Bits::lane(lane))),
            }
        }
    }
    links
}
