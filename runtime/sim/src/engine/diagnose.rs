//! Explains a fabric in which nothing can move, by following routes from each waiter to whom it waits for.

use std::collections::{BTreeMap, BTreeSet};

use waferc_fabric::routing::{Direction, Directions, Flow};

use super::band::Band;
use super::fifo::VOID;
use super::region::Engine;
use super::routers::neighbour;
use crate::bits;
use crate::processor::Action;
use crate::{Fault, Site, Stranded, Wait};

type Pe = [u32; 2];

/// Where following a colour ends: the core that could let it move, if any, and how to say so.
struct Holdup {
    core: Option<Pe>,
    cause: String,
}

/// Wavelets in one buffer: at a router's input port, or in a core's input queue.
#[derive(Clone, Copy)]
struct Heap {
    pe: Pe,
    color: u8,
    port: Option<Direction>,
    words: u64,
}

fn name([x, y]: Pe) -> String {
    format!("PE ({x}, {y})")
}

impl<'a> Engine<'a> {
    fn locate(&mut self, [x, y]: Pe) -> (&mut Band<'a>, usize) {
        let band = self.bands.iter_mut().find(|band| band.routers.rows.contains(&y)).expect("bands cover the region");
        let pe = (y - band.routers.rows.start) as usize * band.routers.width + x as usize;
        (band, pe)
    }

    /// Why a run that has gone quiet is not a success, if it is not.
    pub(super) fn diagnose(&mut self) -> Option<Fault> {
        let blocked = self.pes() - self.halted();
        if blocked == 0 && self.bands.iter().all(|band| band.routers.fifos.all_empty()) {
            return None;
        }
        let heaps = self.heaps();
        // A core that is still alive might have rerouted, had it not been blocked by something else.
        let settled = blocked == 0 || self.program.region.reroutes.is_empty();
        if let Some((heap, cause)) =
            heaps.iter().filter(|_| settled).find_map(|&heap| Some((heap, self.dead_end(heap)?)))
        {
            return Some(Fault::NoRoute(self.stranded(heap, cause)));
        }
        if blocked > 0 {
            let (waits, circular) = self.wait_chain();
            return Some(Fault::Deadlock { cycle: self.latest(), blocked, waits, circular });
        }
        let heap = *heaps.iter().find(|heap| heap.port.is_none()).unwrap_or(&heaps[0]);
        let cause = match heap.port {
            None => "lies unread in an input queue".into(),
            Some(port) => format!("waits at its {port} port, {}", self.follow(heap.pe, heap.color, Some(port)).cause),
        };
        Some(Fault::Leftover { words: heaps.iter().map(|heap| heap.words).sum(), first: self.stranded(heap, cause) })
    }

    /// The same without the cause, from the rows at hand: a core that is blocked, if any region has some, or else a wavelet.
    pub(super) fn stall(&self, blocked: usize, is_stuck: bool) -> Option<Fault> {
        let mut cores = self.bands.iter().flat_map(|band| band.cores.iter().zip(&band.states));
        let Some((_, state)) = cores.find(|(core, _)| core.action.is_some()) else {
            let Heap { pe, color, .. } = *self.heaps().first().filter(|_| !is_stuck)?;
            return Some(Fault::Undelivered { region: self.program.number, pe, color });
        };
        Some(Fault::Stuck { blocked, site: Box::new(self.program.site(state.position.map(u32::from), state.pc)) })
    }

    /// Names a router on a loop of routes, given that wavelets have moved for longer than any path lasts.
    pub(super) fn circling(&mut self) -> Fault {
        let heaps = self.heaps();
        let heap = heaps.into_iter().max_by_key(|heap| {
            let (band, pe) = self.locate(heap.pe);
            band.routers.channels[band.routers.index(pe, heap.color)].rested_from
        });
        Fault::Circling(self.stranded(heap.expect("something is moving"), "is one of them".into()))
    }

    fn heaps(&self) -> Vec<Heap> {
        let mut heaps = Vec::new();
        for (band, local) in self.bands.iter().flat_map(|band| (0..band.routers.pes).map(move |pe| (band, pe))) {
            for color in 0..self.program.target.usable_colors as u8 {
                let links = band.routers.settings[band.routers.index(local, color)].inputs;
                let queues = [Flow::Output, Flow::Input].map(|flow| band.routers.queue_for(local, flow, color));
                for (port, fifo) in links.into_iter().chain(queues).enumerate().filter(|&(_, fifo)| fifo != VOID) {
                    let (port, words) = (Direction::ALL.get(port).copied(), band.routers.fifos.get(fifo).len.into());
                    heaps.extend((words > 0).then(|| Heap { pe: band.routers.position(local), color, port, words }));
                }
            }
        }
        heaps
    }

    /// Why no switch position would ever take these wavelets on.
    fn dead_end(&mut self, Heap { pe, color, port, .. }: Heap) -> Option<String> {
        let (program, region, port) = (self.program, &*self.program.region, port?);
        let (band, local) = self.locate(pe);
        let Some(route) = band.routers.route_of(local, color) else {
            return Some(format!("waits at the {port} port of a router that has no route for that colour"));
        };
        if !route.positions.iter().any(|position| position.input == port && position.outputs.0 != 0) {
            return Some(format!("waits at the {port} port, from which its route there leads nowhere"));
        }
        let outputs = band.routers.selected(local, color).filter(|position| position.input == port)?.outputs;
        let leads_on = |way| neighbour(region, pe, way).is_some() || program.gate(pe, color, way).is_some();
        let outside = outputs.iter().find(|&way| way != Direction::Ramp && !leads_on(way))?;
        Some(format!("is routed {outside}, out of the region"))
    }

    fn stranded(&mut self, Heap { pe, color, port, .. }: Heap, cause: String) -> Box<Stranded> {
        Box::new(Stranded { pe, color, cause, sender: self.sender(pe, color, port) })
    }

    /// Goes back along the routes from an input port, or from the router's selected one.
    fn sender(&mut self, mut pe: Pe, color: u8, mut port: Option<Direction>) -> Option<Site> {
        let program = self.program;
        for _ in 0..=self.pes() {
            let (band, local) = self.locate(pe);
            match port.take().or_else(|| Some(band.routers.selected(local, color)?.input))? {
                Direction::Ramp => {
                    let state = &band.states[local];
                    let index = state.senders[usize::from(state.queue_of(Flow::Output, color)?)];
                    return (index != u32::MAX).then(|| program.site(pe, index));
                }
                input => pe = neighbour(&program.region, pe, input)?,
            }
        }
        None
    }

    /// Follows waits from the first blocked core, until they come round or end.
    fn wait_chain(&mut self) -> (Vec<Wait>, bool) {
        let alive =
            |band: &Band| band.cores.iter().position(|core| core.action.is_some()).map(|pe| band.routers.position(pe));
        let (mut next, mut waits, mut places) = (self.bands.iter().find_map(alive), Vec::new(), BTreeMap::new());
        while let Some(pe) = next {
            if let Some(first) = places.insert(pe, waits.len()) {
                return (waits.split_off(first), true);
            }
            let (wait, core) = self.wait_of(pe);
            waits.push(wait);
            next = core;
        }
        (waits, false)
    }

    fn wait_of(&mut self, pe: Pe) -> (Wait, Option<Pe>) {
        let program = self.program;
        let (band, local) = self.locate(pe);
        let (core, state) = (band.cores[local].clone(), band.states[local].clone());
        let action = core.action.expect("only blocked cores are followed");
        let awaited = match action {
            Action::Wait(thread) => Some(usize::from(thread) + 1),
            Action::Halt => bits(core.running.into()).next(),
            _ => None,
        };
        let transfer = awaited.map(|thread| band.transfers[local * program.threads + thread]);
        let needs = transfer.map(|transfer| transfer.needs()).or(band.main_needs(local, action)).unwrap_or_default();
        let empty = needs.inputs.into_iter().flatten().find(|&q| band.routers.queued(local, Flow::Input, q) == 0);
        let bound = |flow, queue| state.color(flow, queue).expect("a queue in use is bound");
        let (verb, color, holdup) = match (empty, needs.output, action) {
            (Some(queue), ..) => {
                let color = bound(Flow::Input, queue);
                ("receive", color, self.supply(pe, color))
            }
            (_, _, Action::Unbind { flow: Flow::Input, queue, .. }) => {
                let holdup = Holdup { core: None, cause: "whose words it has not read".into() };
                ("unbind", bound(Flow::Input, queue), holdup)
            }
            (_, Some(queue), _) | (_, _, Action::Unbind { queue, .. }) => {
                let color = bound(Flow::Output, queue);
                ("send", color, self.follow(pe, color, Some(Direction::Ramp)))
            }
            (_, _, Action::Unroute { color, .. }) => ("reroute", color, self.follow(pe, color, None)),
            _ => unreachable!("no other action blocks"),
        };
        let site = program.site(pe, transfer.map_or(state.pc, |transfer| transfer.index));
        (Wait { site, color, cause: format!("waits to {verb} colour {color}, {}", holdup.cause) }, holdup.core)
    }

    fn supply(&mut self, pe: Pe, color: u8) -> Holdup {
        let (band, local) = self.locate(pe);
        let delivers =
            |route: &waferc_fabric::routing::Route| route.positions.iter().any(|p| p.outputs.contains(Direction::Ramp));
        if band.routers.route_of(local, color).is_some_and(|route| !delivers(route)) {
            return Holdup { core: None, cause: "which its router does not route to the ramp".into() };
        }
        self.follow(pe, color, None)
    }

    /// Finds what holds up a router's colour: upstream while it has no wavelet, downstream while it has no room.
    /// `port` is where a wavelet waits to come in.
    fn follow(&mut self, mut pe: Pe, color: u8, mut port: Option<Direction>) -> Holdup {
        let (program, region) = (self.program, &*self.program.region);
        let (mut passed, mut aside) = (BTreeSet::new(), String::new());
        let mut wanted = None;
        let (core, cause) = loop {
            let here = name(pe);
            let (band, local) = self.locate(pe);
            let (Some(route), Some(position)) =
                (band.routers.route_of(local, color), band.routers.selected(local, color))
            else {
                break (Some(pe).filter(|_| !region.reroutes.is_empty()), format!("for which {here} has no route"));
            };
            if let Some(way) = wanted.take().filter(|&way| !route.positions.iter().any(|p| p.outputs.contains(way))) {
                break (Some(pe).filter(|_| !region.reroutes.is_empty()), format!("which {here} does not route {way}"));
            }
            if port.take().is_some_and(|port| port != position.input) && aside.is_empty() {
                aside = format!("which the router of {here} takes only from its {} port for now, and ", position.input);
            }
            if !passed.insert(pe) {
                break (None, format!("whose routes wait for each other at {here}"));
            }
            let channel = band.routers.channels[band.routers.index(local, color)];
            let Some(front) = band.routers.fifos.ring(channel.source).front() else {
                match (position.input, neighbour(region, pe, position.input)) {
                    _ if position.outputs.0 == 0 => break (Some(pe), format!("which {here} routes nowhere")),
                    (Direction::Ramp, _) => break (Some(pe), format!("which {here} must send")),
                    (input, None) if let Some(gate) = program.gate(pe, color, input) => {
                        break (None, format!("which {} must send over a wire to {here}", gate.partner()));
                    }
                    (input, None) => {
                        break (None, format!("which {here} expects from the {input}, outside the region"));
                    }
                    (input, Some(before)) => (pe, wanted) = (before, Some(input.opposite())),
                }
                continue;
            };
            let mut ways = Directions(band.routers.outputs(local, color, &channel, front)).iter();
            let full = ways.find(|&way| band.routers.fifos.ring(channel.sinks[way as usize]).room().is_none());
            match full.map(|way| (way, neighbour(region, pe, way))) {
                Some((way, Some(after))) => (pe, port) = (after, Some(way.opposite())),
                Some((Direction::Ramp, _)) if channel.sinks[Direction::Ramp as usize] == VOID => {
                    break (Some(pe), format!("for which {here} has bound no input queue"));
                }
                Some((Direction::Ramp, _)) => break (Some(pe), format!("which {here} must receive")),
                Some((way, None)) if let Some(gate) = program.gate(pe, color, way) => {
                    break (None, format!("which {} must take from the wire at {here}", gate.partner()));
                }
                _ => break (None, format!("which {here} routes out of the region")),
            }
        };
        let halted = core.filter(|&pe| {
            let (band, local) = self.locate(pe);
            band.cores[local].action.is_none()
        });
        let cause = format!("{aside}{cause}{}", if halted.is_some() { "; but that core has halted" } else { "" });
        Holdup { core: core.filter(|_| halted.is_none()), cause }
    }
}
