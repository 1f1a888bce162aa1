//! Joins routers and queues by buffers, at the start and whenever a switch, route or binding changes.
//!
//! A buffer is made when something first leads to it or from it, so a PE pays only for the colours that it uses.

use std::ops::Range;

use waferc_fabric::artifact::Region;
use waferc_fabric::routing::{Area, Direction, Flow, Position, Route};

use super::band::{Band, Channel, RAMP};
use super::fifo::{FifoId, RELAYED, SHARED, VOID};
use crate::Fault;

/// The PE beyond a port, if the region has one.
pub(crate) fn neighbour(region: &Region, [x, y]: [u32; 2], toward: Direction) -> Option<[u32; 2]> {
    let [x, y] = match toward {
        Direction::North => [x, y.wrapping_sub(1)],
        Direction::South => [x, y + 1],
        Direction::East => [x + 1, y],
        Direction::West => [x.wrapping_sub(1), y],
        Direction::Ramp => return None,
    };
    (x < region.width && y < region.height).then_some([x, y])
}

/// The PEs of an area that lie in some rows of a region so wide, counted from the first of those rows.
pub(crate) fn members(area: Area, width: u32, rows: &Range<u32>) -> impl Iterator<Item = usize> + use<> {
    let (top, columns) =
        (rows.start, Vec::from_iter((area.x.start..area.x.end.min(width)).filter(|&x| area.x.contains(x))));
    let rows = (top.max(area.y.start)..rows.end.min(area.y.end)).filter(move |&y| area.y.contains(y));
    rows.flat_map(move |y| columns.clone().into_iter().map(move |x| ((y - top) * width + x) as usize))
}

impl<'a> Band<'a> {
    /// Sets up the routes and queues that the region starts with.
    pub fn configure(&mut self) -> Result<(), Fault> {
        let (region, target) = (&*self.program.region, self.program.target);
        let mut problems = Vec::new();
        let (width, rows) = (self.width as u32, self.rows.clone());
        for span in &region.queues {
            for pe in members(span.area, width, &rows) {
                problems.extend(self.states[pe].start_queue(span).err().map(|problem| (pe, problem)));
                self.bind(pe, span.flow, span.queue.0, Some(span.color.0));
            }
            problems.sort();
            problems.truncate(1);
        }
        for (number, span) in (1..).zip(&region.routes) {
            for pe in members(span.area, width, &rows) {
                let old = self.route_of(pe, span.color.0);
                problems.extend(self.states[pe].start_route(target, span, old).err().map(|problem| (pe, problem)));
                self.install(pe, span.color.0, number);
            }
            problems.sort();
            problems.truncate(1);
        }
        problems.pop().map_or(Ok(()), |(pe, problem)| Err(Fault::Configuration { pe: self.position(pe), problem }))
    }

    pub fn route_of(&self, pe: usize, color: u8) -> Option<&'a Route> {
        let region = &*self.program.region;
        let index = self.settings[self.index(pe, color)].route.checked_sub(1)? as usize;
        region.routes.get(index).map(|span| &span.route).or_else(|| region.reroutes.get(index - region.routes.len()))
    }

    pub fn selected(&self, pe: usize, color: u8) -> Option<Position> {
        Some(self.route_of(pe, color)?.positions[self.settings[self.index(pe, color)].position as usize])
    }

    /// Gives a colour a route, numbered as in a `Setting`.
    pub fn install(&mut self, pe: usize, color: u8, route: u32) {
        let index = self.index(pe, color);
        let setting = &mut self.settings[index];
        (setting.route, setting.position, setting.seen) = (route, 0, 0);
        self.connect(pe, color);
    }

    pub fn advance_switch(&mut self, pe: usize, color: u8) {
        let Some(route) = self.route_of(pe, color).filter(|route| route.positions.len() > 1) else { return };
        let (index, count) = (self.index(pe, color), route.positions.len() as u32);
        let position = &mut self.settings[index].position;
        *position = if route.ring { (*position + 1) % count } else { (*position + 1).min(count - 1) };
        self.connect(pe, color);
    }

    pub fn bind(&mut self, pe: usize, flow: Flow, queue: u8, color: Option<u8>) {
        let (target, before) = (self.program.target, self.states[pe].color(flow, queue));
        self.states[pe].bind(flow, queue, color);
        if self.cores[pe].queue(flow, queue) == VOID {
            let depths = if flow == Flow::Input { &target.input_queues } else { &target.output_queues };
            let fifo = self.fifos.add(depths[usize::from(queue)] + target.ramp_cycles, target.ramp_cycles, 0);
            self.cores[pe].queues[flow as usize][usize::from(queue)] = fifo;
        }
        for color in before.into_iter().chain(color) {
            if self.route_of(pe, color).is_some() {
                self.connect(pe, color);
            }
        }
    }

    /// Points a channel at the buffers of its present position, and has it looked at if a wavelet waits there.
    fn connect(&mut self, pe: usize, color: u8) {
        let index = self.index(pe, color);
        let mut channel = Channel { rested_from: self.channels[index].rested_from, ..bytemuck::Zeroable::zeroed() };
        // Nothing is ever dropped, so a position without outputs takes nothing in.
        if let Some(Position { input, outputs }) = self.selected(pe, color).filter(|position| position.outputs.0 != 0) {
            (channel.input, channel.outputs) = (input as u8, outputs.0);
            channel.source = self.entrance(pe, color, input);
            outputs.iter().for_each(|port| channel.sinks[port as usize] = self.exit(pe, color, port));
            channel.filtered = outputs.0 >> RAMP == 1 && self.route_of(pe, color).is_some_and(|r| r.filter.is_some());
        }
        self.channels[index] = channel;
        if self.fifos.get(channel.source).len > 0 {
            self.wheel.wake(self.wheel.now + 1, pe, 1 << color);
        }
    }

    pub fn queue_for(&self, pe: usize, flow: Flow, color: u8) -> FifoId {
        self.states[pe].queue_of(flow, color).map_or(VOID, |queue| self.cores[pe].queue(flow, queue))
    }

    /// The buffer by which a colour comes in at a port.
    pub fn entrance(&mut self, pe: usize, color: u8, port: Direction) -> FifoId {
        if port == Direction::Ramp {
            return self.queue_for(pe, Flow::Output, color);
        }
        let index = self.index(pe, color);
        if self.settings[index].inputs[port as usize] == VOID {
            self.settings[index].inputs[port as usize] = self.add_link(pe, color, port);
        }
        self.settings[index].inputs[port as usize]
    }

    /// The buffer that a colour fills when it leaves by a port.
    pub fn exit(&mut self, pe: usize, color: u8, port: Direction) -> FifoId {
        if port == Direction::Ramp {
            return self.queue_for(pe, Flow::Input, color);
        }
        let (region, here) = (&*self.program.region, self.position(pe));
        match neighbour(region, here, port) {
            None if self.program.gate(here, color, port).is_none() => VOID,
            None => self.relayed_exit(pe, color, port),
            Some(_) if region.binding.relay_at(here, port).is_some() => self.relayed_exit(pe, color, port),
            Some([_, y]) if self.rows.contains(&y) => {
                self.entrance(pe.wrapping_add(self.offsets[port as usize]), color, port.opposite())
            }
            Some([x, _]) => {
                let index = (2 * usize::from(color) + port as usize) * self.width + x as usize;
                if self.exits[index] == VOID {
                    self.exits[index] = self.add_link(pe, color, port);
                }
                self.exits[index]
            }
        }
    }

    fn relayed_exit(&mut self, pe: usize, color: u8, port: Direction) -> FifoId {
        self.relayed_exits.get(&(pe, color, port)).copied().unwrap_or_else(|| {
            let exit = self.add_link(pe, color, port);
            self.relayed_exits.insert((pe, color, port), exit);
            exit
        })
    }

    /// A buffer for either direction of the link at a port. Its latency follows from where the two ends lie.
    fn add_link(&mut self, pe: usize, color: u8, port: Direction) -> FifoId {
        let (region, target, here) = (&*self.program.region, self.program.target, self.position(pe));
        let to = |far: [u32; 2]| target.link_cycles(region.binding.physical(here[0], here[1]), far);
        let (latency, flags) = match neighbour(region, here, port) {
            None if let Some(gate) = self.program.gate(here, color, port) => (gate.latency, SHARED | RELAYED),
            None => return VOID,
            Some(_) if let Some(relay) = region.binding.relay_at(here, port) => (to(relay), SHARED | RELAYED),
            Some([x, y]) => (to(region.binding.physical(x, y)), if self.rows.contains(&y) { 0 } else { SHARED }),
        };
        self.fifos.add(target.router_buffer + latency, latency, flags)
    }
}
