//! Joins routers and queues by buffers, at the start and whenever a switch, route or binding changes.
//!
//! A buffer is made when something first leads to it or from it, so a PE pays only for the colours that it uses.

use std::ops::Range;

use waferc_fabric::artifact::Region;
use waferc_fabric::routing::{Area, Direction, Flow, Position, Route};

use super::{Channel, Pop, RAMP, Routers};
use crate::engine::fifo::{FifoId, RELAYED, SHARED, VOID};

/// What lies beyond a port.
#[derive(Clone, Copy)]
pub(crate) struct Link {
    pub latency: u32,
    /// Whether it leads to a relay or to the host, and not to the next PE.
    pub is_relayed: bool,
}

/// The PE beyond a port, if the region has one.
pub(crate) fn neighbour(region: &Region, pe: [u32; 2], toward: Direction) -> Option<[u32; 2]> {
    beyond([region.width, region.height], pe, toward)
}

pub(super) fn beyond([width, height]: [u32; 2], [x, y]: [u32; 2], toward: Direction) -> Option<[u32; 2]> {
    let [x, y] = match toward {
        Direction::North => [x, y.wrapping_sub(1)],
        Direction::South => [x, y + 1],
        Direction::East => [x + 1, y],
        Direction::West => [x.wrapping_sub(1), y],
        Direction::Ramp => return None,
    };
    (x < width && y < height).then_some([x, y])
}

/// The PEs of an area that lie in some rows of a region so wide, counted from the first of those rows.
pub(crate) fn members(area: Area, width: u32, rows: &Range<u32>) -> impl Iterator<Item = usize> + use<> {
    let (top, columns) =
        (rows.start, Vec::from_iter((area.x.start..area.x.end.min(width)).filter(|&x| area.x.contains(x))));
    let rows = (top.max(area.y.start)..rows.end.min(area.y.end)).filter(move |&y| area.y.contains(y));
    rows.flat_map(move |y| columns.clone().into_iter().map(move |x| ((y - top) * width + x) as usize))
}

impl Routers<'_> {
    /// Adds a route to the table, and returns its number. They count from 1, and 0 is no route.
    pub fn add_route(&mut self, route: Route) -> u32 {
        self.routes.push(route);
        self.routes.len() as u32
    }

    pub(in crate::engine) fn route_of(&self, pe: usize, color: u8) -> Option<&Route> {
        self.routes.get(self.settings[self.index(pe, color)].route.checked_sub(1)? as usize)
    }

    /// The present position of a colour's route.
    pub fn selected(&self, pe: usize, color: u8) -> Option<Position> {
        Some(self.route_of(pe, color)?.positions[usize::from(self.progress(pe, color).0)])
    }

    /// The number of a colour's present position, and the count of its filter.
    pub fn progress(&self, pe: usize, color: u8) -> (u8, u32) {
        let setting = &self.settings[self.index(pe, color)];
        (setting.position, setting.seen)
    }

    /// Gives a colour a route of the table, at one of its positions and with a count within its filter's period.
    pub fn install(&mut self, pe: usize, color: u8, route: u32, (position, count): (u8, u32), pop: Pop) {
        let index = self.index(pe, color);
        let setting = &mut self.settings[index];
        (setting.route, setting.position, setting.seen, setting.pop) = (route, position, count, pop);
        self.connect(pe, color);
    }

    /// Says whether the position has changed.
    pub(super) fn advance_switch(&mut self, pe: usize, color: u8) -> bool {
        let Some(route) = self.route_of(pe, color).filter(|route| route.positions.len() > 1) else { return false };
        let (index, count, is_ring) = (self.index(pe, color), route.positions.len() as u8, route.ring);
        let before = self.settings[index].position;
        self.settings[index].position = if is_ring { (before + 1) % count } else { (before + 1).min(count - 1) };
        self.connect(pe, color);
        self.settings[index].position != before
    }

    /// The wavelets of a colour that lie at a port of a router, or are on their way to it.
    pub fn waiting(&self, pe: usize, color: u8, port: Direction) -> usize {
        let link = self.settings[self.index(pe, color)].inputs.get(port as usize).copied();
        self.fifos.get(link.unwrap_or_else(|| self.queue_for(pe, Flow::Output, color))).len.into()
    }

    /// Whether what lies beyond a port of a router has no room for a colour.
    pub fn is_full(&mut self, pe: usize, color: u8, port: Direction) -> bool {
        let exit = self.exit(pe, color, port);
        self.fifos.ring(exit).room().is_none()
    }

    /// The PE beyond a port, if it is one of these.
    pub fn neighbour(&self, pe: usize, port: Direction) -> Option<usize> {
        let [_, y] = beyond([self.width as u32, self.rows.end], self.position(pe), port)?;
        (y >= self.rows.start).then(|| pe.wrapping_add(self.offsets[port as usize]))
    }

    /// Points a channel at the buffers of its present position, and has it looked at if a wavelet waits there.
    pub(super) fn connect(&mut self, pe: usize, color: u8) {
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

    /// The buffer by which a colour comes in at a port.
    pub(super) fn entrance(&mut self, pe: usize, color: u8, port: Direction) -> FifoId {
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
    pub(super) fn exit(&mut self, pe: usize, color: u8, port: Direction) -> FifoId {
        if port == Direction::Ramp {
            return self.queue_for(pe, Flow::Input, color);
        }
        match ((self.links)(self.position(pe), color, port), self.neighbour(pe, port)) {
            (None, _) => VOID,
            (Some(Link { is_relayed: true, .. }), _) => self.relayed_exit(pe, color, port),
            (_, Some(next)) => self.entrance(next, color, port.opposite()),
            (_, None) => {
                let index = (2 * usize::from(color) + port as usize) * self.width + pe % self.width;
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

    /// A buffer for either direction of the link at a port.
    fn add_link(&mut self, pe: usize, color: u8, port: Direction) -> FifoId {
        let Some(Link { latency, is_relayed }) = (self.links)(self.position(pe), color, port) else { return VOID };
        let flags = match self.neighbour(pe, port) {
            _ if is_relayed => SHARED | RELAYED,
            Some(_) => 0,
            None => SHARED,
        };
        self.fifos.add(self.target.router_buffer + latency, latency, flags)
    }
}
