//! A square of PEs: its routes and buffers, and how they are set up and changed.
//!
//! The writer of a buffer counts its room, and the reader what has arrived. A queue's buffer belongs to the colour that it
//! is bound to, which is sound because it is bound only when it is empty.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use waferc_fabric::routing::{Direction, Flow, Route};

use super::bits::{Bits, Counter, LANES, Meter, SIDE};
use super::pipe::{Pipe, Tags};
use super::plan::{Links, Plan};
use super::threads::Threads;
use crate::bits;
use crate::processor::shadow::Word;

/// A router's pipe and its room at the ramp.
pub(super) const RAMP: usize = Direction::Ramp as usize;
/// The core's pipe, which is its input queue, and its room in its output queue.
pub(super) const CORE: usize = RAMP + 1;

#[derive(Clone, Copy, Default)]
pub(super) struct Setting {
    /// One more than an index into the region's routes and then its reroutes, or 0.
    route: u32,
    position: u32,
    /// The filter's count.
    seen: u32,
}

/// One colour.
#[derive(Clone)]
pub(super) struct Channel {
    /// By port: the lanes that have it as their input, and as an output.
    pub inputs: [Bits; 5],
    pub outputs: [Bits; 5],
    pub switching: Bits,
    /// The lanes whose ramp has a filter, and those of them where it is shut.
    pub filtered: Bits,
    pub shut: Bits,
    pub pipes: [Option<Box<Pipe>>; 6],
    pub rooms: [Option<Box<Counter>>; 6],
    /// A bit for each pipe that has something on its way, and for each port that has been an input, or an output.
    pub expecting: u32,
    pub input_ports: u32,
    pub output_ports: u32,
    settings: Box<[Setting; LANES]>,
    /// For counters: by lane, the cycle after its last move.
    pub rested_from: Vec<u64>,
    /// By lower colour: the lanes where that has moved later than this one.
    pub precedes: Vec<Bits>,
    pub passed: Meter,
}

#[derive(Clone)]
pub(super) struct Tile {
    /// The position of lane 0.
    pub corner: [u32; 2],
    pub links: Links,
    pub channels: Vec<Option<Box<Channel>>>,
    /// A bit for each colour that has a channel, and for each that may move or has wavelets on their way.
    pub colors: u32,
    pub active: u32,
    /// By colour: the lanes where it has ever moved.
    pub moved: Vec<Bits>,
    /// The known words in each buffer, by colour, pipe and lane.
    words: FxHashMap<[u8; 3], VecDeque<Word>>,
    pub threads: Threads,
}

impl Channel {
    /// Puts wavelets on their way into a pipe.
    #[inline(always)]
    pub fn push(&mut self, plan: &Plan, pipe: usize, (lanes, tags): (Bits, Option<Tags>), arrival: u64) {
        let own = self.pipes[pipe].get_or_insert_with(|| plan.pipe(pipe));
        own.push(lanes, arrival);
        if let Some(tags) = tags.map(|[a, b]| [a & lanes, b & lanes]).filter(|tags| (tags[0] | tags[1]).any()) {
            own.tag(tags, arrival);
        }
        self.expecting |= 1 << pipe;
    }

    /// The same over the links at a port, each with its own latency.
    #[inline(always)]
    pub fn enter(
        &mut self,
        (plan, links): (&Plan, &Links),
        port: usize,
        (lanes, tags): (Bits, Option<Tags>),
        now: u64,
    ) {
        for &(latency, alike) in &links.latencies[port] {
            if (lanes & alike).any() {
                self.push(plan, port, (lanes & alike, tags), now + u64::from(latency));
            }
        }
    }

    /// The lanes that have a wavelet at the front of a pipe.
    #[inline(always)]
    pub fn arrived(&self, pipe: usize) -> Bits {
        self.pipes[pipe].as_ref().map_or(Bits::NONE, |pipe| pipe.held.any)
    }

    #[inline(always)]
    pub fn room(&self, port: usize) -> Bits {
        self.rooms[port].as_ref().map_or(Bits::NONE, |room| room.any)
    }

    #[inline(always)]
    pub fn adjust_room(&mut self, port: usize, freed: Bits, taken: Bits) {
        if let Some(room) = &mut self.rooms[port] {
            room.adjust(freed, taken);
        }
    }

    fn route<'a>(&self, plan: &Plan<'a>, lane: usize) -> Option<&'a Route> {
        let (region, index) = (&*plan.program.region, self.settings[lane].route.checked_sub(1)? as usize);
        region.routes.get(index).map(|span| &span.route).or_else(|| region.reroutes.get(index - region.routes.len()))
    }

    /// Sets a lane's planes to its present position.
    fn connect(&mut self, plan: &Plan, lane: usize) {
        let (route, setting) = (self.route(plan, lane), self.settings[lane]);
        // Nothing is ever dropped, so a position without outputs takes nothing in.
        let position = route.map(|it| it.positions[setting.position as usize]).filter(|it| it.outputs.0 != 0);
        let (input, outputs) = position.map_or((0, 0), |it| (1 << it.input as u32, it.outputs.0.into()));
        (self.input_ports, self.output_ports) = (self.input_ports | input, self.output_ports | outputs);
        bits(self.input_ports).for_each(|port| self.inputs[port].set(lane, input >> port & 1 == 1));
        bits(self.output_ports).for_each(|port| self.outputs[port].set(lane, outputs >> port & 1 == 1));
        self.filtered.set(lane, outputs >> RAMP == 1 && route.is_some_and(|route| route.filter.is_some()));
        self.shutter(route, lane);
    }

    fn shutter(&mut self, route: Option<&Route>, lane: usize) {
        let (seen, filter) = (self.settings[lane].seen, route.and_then(|route| route.filter));
        self.shut.set(lane, filter.is_some_and(|it| seen < it.start || seen - it.start >= it.length));
    }

    pub fn advance_switch(&mut self, plan: &Plan, lane: usize) {
        let Some(route) = self.route(plan, lane) else { return };
        let (position, count) = (&mut self.settings[lane].position, route.positions.len() as u32);
        *position = if route.ring { (*position + 1) % count } else { (*position + 1).min(count - 1) };
        self.connect(plan, lane);
    }

    #[inline(always)]
    pub fn count_for_filter(&mut self, plan: &Plan, lane: usize) {
        let route = self.route(plan, lane);
        let (period, seen) = (route.and_then(|it| it.filter).map_or(1, |it| it.period), &mut self.settings[lane].seen);
        *seen = if *seen + 1 == period { 0 } else { *seen + 1 };
        self.shutter(route, lane);
    }
}

impl Tile {
    pub fn new(plan: &Plan, corner: [u32; 2]) -> Self {
        let colors = plan.program.target.usable_colors as usize;
        Self {
            corner,
            links: plan.links(corner),
            channels: (0..colors).map(|_| None).collect(),
            colors: 0,
            active: 0,
            moved: vec![Bits::NONE; colors],
            words: FxHashMap::default(),
            threads: Threads::new(plan.program.threads),
        }
    }

    #[inline(always)]
    pub fn position(&self, lane: usize) -> [u32; 2] {
        position(self.corner, lane)
    }

    /// A colour's channel, which is to be looked at in the next cycle.
    #[inline(always)]
    pub fn stir(&mut self, plan: &Plan, color: u8) -> &mut Channel {
        if self.colors >> color & 1 == 0 {
            self.add_channel(plan, color);
        }
        self.active |= 1 << color;
        self.channels[usize::from(color)].as_mut().expect("it has been added")
    }

    #[cold]
    fn add_channel(&mut self, plan: &Plan, color: u8) {
        // It has never moved, so it has rested longer than any that has.
        let (precedes, settings) = (self.moved[..color.into()].to_vec(), Box::new([Setting::default(); LANES]));
        let rested_from = vec![0; LANES * usize::from(plan.is_counted)];
        let (inputs, outputs, [switching, filtered, shut], pipes, rooms, [expecting, input_ports, output_ports]) =
            Default::default();
        let channel = Channel {
            inputs,
            outputs,
            switching,
            filtered,
            shut,
            pipes,
            rooms,
            expecting,
            input_ports,
            output_ports,
            settings,
            rested_from,
            precedes,
            passed: Meter::default(),
        };
        self.channels[usize::from(color)] = Some(Box::new(channel));
        self.colors |= 1 << color;
    }

    /// Gives a colour a route, numbered as in a `Setting`. Returns the one that it had.
    pub fn install<'a>(&mut self, plan: &Plan<'a>, lane: usize, color: u8, route: u32) -> Option<&'a Route> {
        let channel = self.stir(plan, color);
        let old = channel.route(plan, lane);
        channel.settings[lane] = Setting { route, position: 0, seen: 0 };
        let positions = channel.route(plan, lane).map_or(&[][..], |route| &route.positions);
        channel.switching.set(lane, positions.len() > 1);
        channel.connect(plan, lane);
        let ports = positions.iter().fold(0, |ports, position| ports | u32::from(position.outputs.0));
        for port in bits(ports & !(1 << RAMP)) {
            if self.stir(plan, color).rooms[port].is_none() {
                let room = plan.room(self, color, port);
                self.stir(plan, color).rooms[port] = Some(room);
            }
        }
        old
    }

    /// Gives a colour the room of an empty queue, or takes that away.
    pub fn bind(&mut self, plan: &Plan, lane: usize, (flow, queue): (Flow, u8), color: u8, is_bound: bool) {
        let target = plan.program.target;
        let (depths, port) =
            if flow == Flow::Input { (&target.input_queues, RAMP) } else { (&target.output_queues, CORE) };
        let room =
            self.stir(plan, color).rooms[port].get_or_insert_with(|| Box::new(Counter::new(plan.queue_capacity)));
        room.fill(Bits::lane(lane), if is_bound { depths[usize::from(queue)] + target.ramp_cycles } else { 0 });
    }

    pub fn put_word(&mut self, color: u8, pipe: usize, lane: usize, word: Word) {
        self.words.entry([color, pipe as u8, lane as u8]).or_default().push_back(word);
    }

    pub fn take_word(&mut self, color: u8, pipe: usize, lane: usize) -> Word {
        let std::collections::hash_map::Entry::Occupied(mut words) = self.words.entry([color, pipe as u8, lane as u8])
        else {
            unreachable!("a wavelet that is tagged as known has its word");
        };
        let word = words.get_mut().pop_front().unwrap_or_default();
        if words.get().is_empty() {
            words.remove();
        }
        word
    }

    /// A colour and a lane in which a wavelet lies, if any does.
    pub fn leftover(&self) -> Option<(u8, usize)> {
        let mut channels = (0..).zip(&self.channels).filter_map(|(color, channel)| Some((color, channel.as_ref()?)));
        channels.find_map(|(color, it)| {
            Some((color, it.pipes.iter().flatten().find_map(|pipe| pipe.occupied().lanes().next())?))
        })
    }
}

/// That of a lane in the tile with this corner.
#[inline(always)]
pub(super) fn position([x, y]: [u32; 2], lane: usize) -> [u32; 2] {
    [x + (lane % SIDE) as u32, y + (lane / SIDE) as u32]
}
