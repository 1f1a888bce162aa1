//! The rules of routers, each stated once and as plainly as can be.

use std::collections::VecDeque;

use waferc_fabric::routing::{Direction, Flow, Position, Route};
use waferc_fabric::target::Target;

use crate::processor::Mark;

#[derive(Clone, Copy)]
pub(super) struct Wavelet {
    pub word: u32,
    pub mark: Mark,
    /// The cycle from which it may be taken.
    pub arrives: u64,
}

/// It holds the wavelets that are still on their way to it, too.
#[derive(Clone, Default)]
pub(super) struct Buffer {
    pub wavelets: VecDeque<Wavelet>,
    capacity: usize,
    latency: u64,
    /// The cycles from one wavelet to the next, where that is limited, and the first in which another may enter.
    pace: u64,
    ready_from: u64,
}

impl Buffer {
    fn new(depth: u32, latency: u32) -> Self {
        Self {
            wavelets: VecDeque::new(),
            capacity: (depth + latency) as usize,
            latency: latency.into(),
            ..Self::default()
        }
    }

    pub fn front(&self, now: u64) -> Option<Wavelet> {
        self.wavelets.front().copied().filter(|wavelet| wavelet.arrives <= now)
    }

    pub fn has_room(&self) -> bool {
        self.wavelets.len() < self.capacity
    }

    pub fn is_ready(&self, now: u64) -> bool {
        self.has_room() && self.ready_from <= now
    }

    pub fn push(&mut self, word: u32, mark: Mark, leaves: u64, last_event: &mut u64) {
        let arrives = leaves + self.latency;
        self.wavelets.push_back(Wavelet { word, mark, arrives });
        self.ready_from = if self.pace > 0 { leaves + self.pace } else { 0 };
        *last_event = arrives.max(self.ready_from).max(*last_event);
    }
}

#[derive(Clone, Default)]
struct Channel {
    route: Option<Route>,
    position: usize,
    filtered: u32,
    rested_from: u64,
    /// By port: the router beyond it with its port, and what has come in from there.
    neighbours: [Option<(usize, Direction)>; 4],
    inputs: [Buffer; 4],
}

pub(super) struct Router {
    channels: Vec<Channel>,
    link_depth: u32,
    /// By flow: each queue's colour, and its buffer.
    pub queues: [Vec<(Option<u8>, Buffer)>; 2],
}

/// A wavelet's leave to go from one router.
pub(super) struct Move {
    router: usize,
    color: u8,
    input: Direction,
    outputs: Vec<Direction>,
}

impl Router {
    pub fn new(target: &Target) -> Self {
        let queues =
            |depths: &[u32]| depths.iter().map(|&depth| (None, Buffer::new(depth, target.ramp_cycles))).collect();
        Self {
            channels: vec![Channel::default(); target.usable_colors as usize],
            link_depth: target.router_buffer,
            queues: [queues(&target.input_queues), queues(&target.output_queues)],
        }
    }

    /// Joins a port to another router's, both ways. `timing` is the latency and the pace of what comes in.
    pub fn link(&mut self, color: u8, port: Direction, other: (usize, Direction), timing: [u32; 2]) {
        self.lead(color, port, other);
        self.admit(color, port, timing);
    }

    /// Says where what leaves by a port arrives.
    pub fn lead(&mut self, color: u8, port: Direction, other: (usize, Direction)) {
        self.channels[usize::from(color)].neighbours[port as usize] = Some(other);
    }

    /// Makes the buffer for what comes in at a port.
    pub fn admit(&mut self, color: u8, port: Direction, [latency, pace]: [u32; 2]) {
        *self.input(color, port) = Buffer { pace: pace.into(), ..Buffer::new(self.link_depth, latency) };
    }

    /// What has come in at a port.
    pub fn input(&mut self, color: u8, port: Direction) -> &mut Buffer {
        &mut self.channels[usize::from(color)].inputs[port as usize]
    }

    pub fn install(&mut self, color: u8, route: Option<Route>) {
        let channel = &mut self.channels[usize::from(color)];
        (channel.route, channel.position, channel.filtered) = (route, 0, 0);
    }

    pub fn is_empty(&self) -> bool {
        let queues = self.queues.iter().flatten().map(|(_, buffer)| buffer);
        self.channels.iter().flat_map(|channel| &channel.inputs).chain(queues).all(|buffer| buffer.wavelets.is_empty())
    }

    /// Whether nothing waits for a colour's selected input. What is still on a link does not count.
    pub fn is_drained(&self, color: u8, now: u64) -> bool {
        let Some(Position { input, .. }) = self.selected(color) else { return true };
        self.source(color, input).is_none_or(|source| match input {
            Direction::Ramp => source.wavelets.is_empty(),
            _ => source.front(now).is_none(),
        })
    }

    fn selected(&self, color: u8) -> Option<Position> {
        let channel = &self.channels[usize::from(color)];
        Some(channel.route.as_ref()?.positions[channel.position]).filter(|position| position.outputs.0 != 0)
    }

    fn queue(&self, flow: Flow, color: u8) -> Option<usize> {
        self.queues[flow as usize].iter().position(|(bound, _)| *bound == Some(color))
    }

    fn source(&self, color: u8, input: Direction) -> Option<&Buffer> {
        match input {
            Direction::Ramp => Some(&self.queues[Flow::Output as usize][self.queue(Flow::Output, color)?].1),
            _ => Some(&self.channels[usize::from(color)].inputs[input as usize]),
        }
    }
}

fn has_room(routers: &[Router], at: usize, color: u8, port: Direction, now: u64) -> bool {
    let router = &routers[at];
    let sink = match port {
        Direction::Ramp => router.queue(Flow::Input, color).map(|queue| &router.queues[Flow::Input as usize][queue].1),
        _ => router.channels[usize::from(color)].neighbours[port as usize]
            .and_then(|(other, facing)| routers[other].source(color, facing)),
    };
    sink.is_some_and(|sink| sink.is_ready(now))
}

/// What a router moves in a cycle: the colours that have rested longest, as far as their ports are free.
pub(super) fn propose(routers: &[Router], at: usize, now: u64) -> Vec<Move> {
    let router = &routers[at];
    let mut colors: Vec<u8> =
        (0..router.channels.len() as u8).filter(|&color| router.selected(color).is_some()).collect();
    colors.sort_by_key(|&color| router.channels[usize::from(color)].rested_from);
    let mut moves: Vec<Move> = Vec::new();
    for color in colors {
        let (channel, position) = (&router.channels[usize::from(color)], router.selected(color).expect("filtered"));
        let Some(wavelet) = router.source(color, position.input).and_then(|source| source.front(now)) else { continue };
        let filter = channel.route.as_ref().and_then(|route| route.filter);
        let wanted =
            filter.is_none_or(|filter| (filter.start..filter.start + filter.length).contains(&channel.filtered));
        let leaves_by = |&port: &Direction| match wavelet.mark {
            Mark::Data => port != Direction::Ramp || wanted,
            Mark::Control => port != Direction::Ramp,
            Mark::Advance => false,
        };
        let outputs: Vec<_> = position.outputs.iter().filter(leaves_by).collect();
        let clashes = |other: &Move| {
            [other.input, position.input] == [Direction::Ramp; 2]
                || other.outputs.iter().any(|port| outputs.contains(port))
        };
        if outputs.iter().all(|&port| has_room(routers, at, color, port, now)) && !moves.iter().any(clashes) {
            moves.push(Move { router: at, color, input: position.input, outputs });
        }
    }
    moves
}

/// Returns the links crossed.
pub(super) fn commit(routers: &mut [Router], granted: Move, now: u64, last_event: &mut u64) -> u64 {
    let (Move { router: at, color, input, outputs }, lane) = (&granted, usize::from(granted.color));
    let router = &mut routers[*at];
    let delivers = router.selected(*color).is_some_and(|position| position.outputs.contains(Direction::Ramp));
    let source = match router.queue(Flow::Output, *color) {
        Some(queue) if *input == Direction::Ramp => &mut router.queues[Flow::Output as usize][queue].1,
        _ => &mut router.channels[lane].inputs[*input as usize],
    };
    let Wavelet { word, mark, .. } = source.wavelets.pop_front().expect("it was proposed");
    let channel = &mut router.channels[lane];
    let route = channel.route.as_ref().expect("it was proposed");
    if mark != Mark::Data {
        let count = route.positions.len();
        channel.position =
            if route.ring { (channel.position + 1) % count } else { (channel.position + 1).min(count - 1) };
    } else if let Some(filter) = route.filter.filter(|_| delivers) {
        channel.filtered = (channel.filtered + 1) % filter.period;
    }
    (channel.rested_from, *last_event) = (now + 1, (now + 1).max(*last_event));
    for &port in outputs {
        let sink = match routers[*at].channels[lane].neighbours.get(port as usize) {
            Some(other) => {
                let (other, facing) = other.expect("it has room");
                routers[other].input(*color, facing)
            }
            None => {
                let queue = routers[*at].queue(Flow::Input, *color).expect("it has room");
                &mut routers[*at].queues[Flow::Input as usize][queue].1
            }
        };
        sink.push(word, mark, now, last_event);
    }
    outputs.iter().filter(|&&port| port != Direction::Ramp).count() as u64
}
