//! Routers whose buffers have no bound. A parcel goes as far as the switches let it, and waits there.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use waferc_fabric::artifact::Artifact;
use waferc_fabric::routing::{Direction, Filter, Flow, Route};
use waferc_fabric::target::MAX_COLORS;

use super::Machine;
use super::core::{Buffer, Parcel};
use crate::Fault;
use crate::engine::{members, neighbour};
use crate::processor::{Action, Mark, Program};

/// A sender is far ahead when its words reach a buffer that holds so many; and with so many, they will never be read.
const AHEAD: usize = 1 << 13;
const UNREAD: usize = 1 << 28;

/// A PE and one of its ports.
type Entrance = (u32, Direction);

#[derive(Clone, Copy, Default)]
struct Setting<'a> {
    route: Option<&'a Route>,
    /// The filter's count.
    seen: u32,
    /// The wavelets that have passed, by any route.
    passed: u32,
    position: u8,
    /// A bit for each port at which parcels wait.
    waiting: u8,
}

pub(super) struct Routers<'a> {
    programs: &'a [Program<'a>],
    /// The first PE of each region, and then their number.
    firsts: Vec<u32>,
    /// By PE: its region and its position.
    places: Vec<(u32, [u16; 2])>,
    /// By colour, then PE; empty for a colour that has not been used.
    settings: [Vec<Setting<'a>>; MAX_COLORS],
    wires: BTreeMap<(u32, u8), u32>,
    waiting: BTreeMap<(u8, Entrance), Buffer>,
    /// The parcels of one colour that are on their way, each with the links that it has crossed.
    moving: VecDeque<(Entrance, Parcel, usize)>,
    is_ahead: bool,
}

impl<'a> Routers<'a> {
    /// Binds the cores' queues too.
    pub fn new(artifact: &Artifact, programs: &'a [Program<'a>], machine: &mut Machine) -> Result<Self, Fault> {
        let places =
            Vec::from_iter(machine.cores.iter().flatten().map(|core| (core.program.number, core.state.position)));
        let firsts =
            Vec::from_iter((0..=programs.len() as u32).map(|region| places.partition_point(|it| it.0 < region) as u32));
        let pe = |gate: waferc_fabric::wire::Gate| {
            firsts[gate.region as usize] + gate.row * artifact.regions[gate.region as usize].width
        };
        let wires = artifact.wires.iter().map(|wire| ((pe(wire.from), wire.color.0), pe(wire.to))).collect();
        let (settings, waiting, moving) = Default::default();
        let mut routers = Self { programs, firsts, places, settings, wires, waiting, moving, is_ahead: false };
        for program in programs {
            let (region, first) = (&*program.region, routers.firsts[program.number as usize]);
            let pes = |area| members(area, region.width, &(0..region.height)).map(move |pe| first + pe as u32);
            for (span, pe) in region.queues.iter().flat_map(|span| pes(span.area).map(move |pe| (span, pe))) {
                let core = machine.core(pe);
                core.state
                    .start_queue(span)
                    .map_err(|problem| Fault::Configuration { pe: core.position(), problem })?;
            }
            for (span, pe) in region.routes.iter().flat_map(|span| pes(span.area).map(move |pe| (span, pe))) {
                let (core, old) = (machine.core(pe), routers.setting(pe, span.color.0).route.replace(&span.route));
                core.state
                    .start_route(program.target, span, old)
                    .map_err(|problem| Fault::Configuration { pe: core.position(), problem })?;
            }
        }
        Ok(routers)
    }

    pub fn pes_of(&self, region: usize) -> Range<usize> {
        self.firsts[region] as usize..self.firsts[region + 1] as usize
    }

    #[inline]
    fn setting(&mut self, pe: u32, color: u8) -> &mut Setting<'a> {
        let settings = &mut self.settings[usize::from(color)];
        settings.resize(self.places.len(), Setting::default());
        &mut settings[pe as usize]
    }

    /// Passes on what a core has sent, and says whether it is far ahead of a reader.
    pub fn send(&mut self, machine: &mut Machine, pe: u32) -> Result<bool, Fault> {
        let (core, mut outbox) = (machine.core(pe), Vec::new());
        std::mem::swap(&mut core.outbox, &mut outbox);
        self.is_ahead = false;
        outbox.drain(..).try_for_each(|(color, parcel)| self.pass(machine, (pe, Direction::Ramp), color, parcel))?;
        let waits = |&color: &usize| self.setting(pe, color as u8).waiting >> Direction::Ramp as u8 == 1;
        let unsent = crate::bits(machine.core(pe).unsent).filter(waits).fold(0, |all, color| all | 1 << color);
        (machine.core(pe).outbox, machine.core(pe).unsent) = (outbox, unsent);
        Ok(self.is_ahead)
    }

    /// Does a core's pending action, if its router allows that; and says whether it may go on.
    pub fn change(&mut self, machine: &mut Machine, pe: u32) -> Result<bool, Fault> {
        let core = machine.core(pe);
        let (Some(action), region) = (core.action, &*self.programs[core.program.number as usize].region) else {
            return Ok(false);
        };
        match action {
            Action::Unbind { queue, .. } => {
                return Ok(core.state.color(Flow::Output, queue).is_none_or(|it| core.unsent >> it & 1 == 0));
            }
            // What could be taken has moved on, so the colour is drained.
            Action::Unroute { color, next } => {
                let setting = self.setting(pe, color);
                *setting = Setting { route: Some(&region.reroutes[next as usize]), seen: 0, position: 0, ..*setting };
                core.course.reroute(core.state.position, color, setting.passed);
                core.retire(Action::Route { color, reroute: next });
                self.release(machine, pe, color)?;
                self.settle(machine, color)?;
            }
            _ => unreachable!("the other actions leave the router alone"),
        }
        Ok(true)
    }

    /// Takes a parcel in at a port, and on as far as it can go.
    pub fn pass(&mut self, machine: &mut Machine, entrance: Entrance, color: u8, parcel: Parcel) -> Result<(), Fault> {
        self.moving.push_back((entrance, parcel, 0));
        self.settle(machine, color)
    }

    fn settle(&mut self, machine: &mut Machine, color: u8) -> Result<(), Fault> {
        while let Some((entrance @ (pe, port), parcel, age)) = self.moving.pop_front() {
            if self.setting(pe, color).input() != Some(port) {
                self.setting(pe, color).waiting |= 1 << port as u8;
                let buffer = self.waiting.entry((color, entrance)).or_default();
                buffer.push(parcel);
                let length = buffer.length;
                self.weigh(pe, color, length)?;
            } else if self.forward(machine, pe, color, parcel, age)? {
                self.release(machine, pe, color)?;
            }
        }
        Ok(())
    }

    /// Sends on what has waited for a router's present position, and for those that follow from it.
    fn release(&mut self, machine: &mut Machine, pe: u32, color: u8) -> Result<(), Fault> {
        while let setting @ &mut Setting { waiting: waiting @ 1.., .. } = self.setting(pe, color)
            && let Some(port) = setting.input().filter(|&port| waiting >> port as u8 & 1 == 1)
        {
            let key = (color, (pe, port));
            let Some(parcel) = self.waiting.get_mut(&key).and_then(Buffer::pop) else { break };
            if self.waiting[&key].length == 0 {
                self.waiting.remove(&key);
                self.setting(pe, color).waiting &= !(1 << port as u8);
                if port == Direction::Ramp && machine.core(pe).outbox.iter().all(|sent| sent.0 != color) {
                    machine.core(pe).unsent &= !(1 << color);
                    machine.stir(pe);
                }
            }
            self.forward(machine, pe, color, parcel, 0)?;
        }
        Ok(())
    }

    /// Sends a parcel out by a router's present position, and says whether its switch has advanced.
    #[inline]
    fn forward(
        &mut self,
        machine: &mut Machine,
        pe: u32,
        color: u8,
        parcel: Parcel,
        age: usize,
    ) -> Result<bool, Fault> {
        let ((region, position), setting) = (self.places[pe as usize], self.setting(pe, color));
        let Some(route) = setting.route else { return Ok(false) };
        let (mut outputs, is_mark) =
            (route.positions[usize::from(setting.position)].outputs, matches!(parcel, Parcel::Mark(_)));
        setting.passed = setting.passed.wrapping_add(parcel.words().len().max(1) as u32);
        if let Parcel::Mark(mark) = parcel {
            let (next, count) = (setting.position + 1, route.positions.len() as u8);
            setting.position = if route.ring { next % count } else { next.min(count - 1) };
            outputs.0 *= u8::from(mark == Mark::Control);
        } else if outputs.contains(Direction::Ramp) {
            let taken = route
                .filter
                .map_or_else(|| parcel.clone(), |filter| filtered(filter, &mut setting.seen, parcel.words()));
            if !taken.words().is_empty() {
                let inbox = machine.core(pe).inbox(color);
                inbox.push(taken);
                let length = inbox.length;
                self.weigh(pe, color, length)?;
                machine.stir(pe);
            }
        }
        let (links, mut parcel, own) =
            (u32::from(outputs.0) & 15, Some(parcel), &*self.programs[region as usize].region);
        for (way, is_last) in crate::bits(links).map(|port| (Direction::ALL[port], links >> port == 1)) {
            let next = match neighbour(own, position.map(u32::from), way) {
                Some([x, y]) => Some((self.firsts[region as usize] + y * own.width + x, way.opposite())),
                None => self.wires.get(&(pe, color)).filter(|_| way == Direction::West).map(|&gate| (gate, way)),
            };
            // A way that is longer than all positions of all routers goes round for ever.
            let next = next.filter(|_| age <= 16 * self.places.len()).ok_or_else(|| self.stranded(pe, color))?;
            self.moving
                .extend(if is_last { parcel.take() } else { parcel.clone() }.map(|parcel| (next, parcel, age + 1)));
        }
        Ok(is_mark)
    }

    /// A buffer of a PE has grown to this length.
    fn weigh(&mut self, pe: u32, color: u8, length: usize) -> Result<(), Fault> {
        self.is_ahead |= length > AHEAD;
        if length > UNREAD { Err(self.stranded(pe, color)) } else { Ok(()) }
    }

    fn stranded(&self, pe: u32, color: u8) -> Fault {
        let (region, position) = self.places[pe as usize];
        Fault::Undelivered { region, pe: position.map(u32::from), color }
    }

    pub fn leftover(&self) -> Option<Fault> {
        self.waiting.keys().next().map(|&(color, (pe, _))| self.stranded(pe, color))
    }
}

impl Setting<'_> {
    /// A position with no outputs takes nothing.
    #[inline]
    fn input(&self) -> Option<Direction> {
        Some(self.route?.positions[usize::from(self.position)]).filter(|it| it.outputs.0 != 0).map(|it| it.input)
    }
}

/// The words that a filter lets through, of some that it counts.
fn filtered(Filter { period, start, length }: Filter, seen: &mut u32, words: &[u32]) -> Parcel {
    let (first, period, start) = (*seen as usize, period as usize, start as usize);
    let (end, last) = (first + words.len(), (start + length as usize).min(period));
    let window =
        |base: usize| (base + start).clamp(first, end) - first..(base + last.max(start)).clamp(first, end) - first;
    *seen = (end % period) as u32;
    Parcel::of(&Vec::from_iter((0..end).step_by(period).flat_map(|base| &words[window(base)]).copied()))
}
