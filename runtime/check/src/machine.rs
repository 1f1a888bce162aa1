//! Runs all the cores over the nets, without time.
//!
//! Reads block, and a switch moves only with its own wavelets. So each core and router does the same whatever the
//! order, and more buffer never takes a move away: if this one order ends well with the least buffering, every order
//! does with any. Only a change to a route or to an input queue can race with a word, which is why [`Order::Late`]
//! exists.

mod diagnose;
mod traffic;

use std::collections::VecDeque;

use waferc_fabric::routing::{Direction, Flow};

use self::traffic::Group;
use crate::core::{Change, Core, Data, Lore, Script, Walker, Wavelet};
use crate::ledger::Ledger;
use crate::nets::{Nets, Reach};
use crate::program::Program;
use crate::report::{Finding, Property, Reason, Site};

/// Making a core is worth so many instructions, and waking one so many.
pub(crate) const CORE_WORK: usize = 16;
const WAKE_WORK: usize = 4;
/// The cores that run before words move, those woken last first. It is enough for a line's receivers to be ready
/// together, and few enough to stay in the host's cache.
const BATCH: usize = 2048;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Order {
    /// Queues hold one word, and a core changes its router as soon as it can.
    Early,
    /// Queues are the target's, and a core changes its router only when nothing else can move.
    Late,
}

/// PEs in the order of their arrival, each at most once.
struct Agenda {
    order: VecDeque<u32>,
    listed: Vec<bool>,
}

impl Agenda {
    fn new(pes: usize) -> Self {
        Self { order: VecDeque::new(), listed: vec![false; pes] }
    }

    fn add(&mut self, pe: u32) {
        if !std::mem::replace(&mut self.listed[pe as usize], true) {
            self.order.push_back(pe);
        }
    }

    fn first(&mut self) -> Option<u32> {
        self.order.pop_front().inspect(|&pe| self.listed[pe as usize] = false)
    }

    fn last(&mut self) -> Option<u32> {
        self.order.pop_back().inspect(|&pe| self.listed[pe as usize] = false)
    }
}

pub(crate) struct Machine<'a> {
    programs: &'a [Program<'a>],
    pub lores: Vec<Lore>,
    pub nets: Nets,
    pub cores: Vec<Core>,
    /// What the cores follow, if not their code.
    pub script: Option<Script<'a>>,
    ledger: &'a mut Ledger,
    data: Data,
    order: Order,
    /// By flow, the wavelets that each queue holds.
    room: [Vec<u32>; 2],
    /// Cores that may go on; PEs whose words may move; those whose words might with a buffer; and changes put off.
    ready: Agenda,
    offers: Agenda,
    stalled: Agenda,
    postponed: Agenda,
    /// For each PE, those whose words wait for something to happen there.
    watchers: Vec<Vec<u32>>,
    reach: Reach,
    group: Group,
}

impl<'a> Machine<'a> {
    pub fn new(programs: &'a [Program<'a>], nets: Nets, data: Data, order: Order, ledger: &'a mut Ledger) -> Self {
        let (target, pes) = (programs[0].target, nets.places.len());
        let room = [&target.input_queues, &target.output_queues].map(|depths| {
            depths.iter().map(|depth| if order == Order::Early { 1 } else { depth + target.ramp_cycles }).collect()
        });
        let [ready, offers, stalled, postponed] = [pes; 4].map(Agenda::new);
        let (lores, watchers) = (programs.iter().map(|_| Lore::default()).collect(), vec![Vec::new(); pes]);
        let (cores, reach, group) = (Vec::new(), Reach::default(), Group::default());
        Self {
            programs,
            lores,
            nets,
            cores,
            script: None,
            ledger,
            data,
            order,
            room,
            ready,
            offers,
            stalled,
            postponed,
            watchers,
            reach,
            group,
        }
    }

    /// Runs from the start to the end. If the work is spent first, returns where the first core that has not halted stands.
    pub fn run(self) -> Result<Option<Site>, Finding> {
        let mut cores = Vec::with_capacity(self.nets.places.len());
        for pe in self.nets.pes() {
            let (mut core, position) = (Core::default(), self.nets.places[pe as usize].position());
            let sample = if let Data::Sample(value) = self.data { Some(value) } else { None };
            let buffers = &self.program(pe).buffers;
            let loaded = buffers.iter().filter(|buffer| buffer.is_on(position));
            let work: usize = loaded.map(|buffer| buffer.load(&mut core.memory, position, sample)).sum();
            self.ledger.spend(CORE_WORK + buffers.len() / 8 + work);
            if self.ledger.is_spent() {
                return Ok(Some(self.site(pe, 0)));
            }
            cores.push(core);
        }
        self.finish(cores)
    }

    /// The same, from wherever these cores stand.
    pub fn finish(mut self, cores: Vec<Core>) -> Result<Option<Site>, Finding> {
        self.settle(cores)?;
        if !self.ledger.is_spent() {
            return self.diagnose().map_or(Ok(None), Err);
        }
        let pe = self.nets.pes().find(|&pe| !self.cores[pe as usize].halted).unwrap_or(0);
        Ok(Some(self.site(pe, self.cores[pe as usize].pc)))
    }

    /// Whether no queue holds anything, and all cores are as wanted.
    pub fn is_quiet(&self, is_wanted: impl Fn(&Core) -> bool) -> bool {
        self.cores.iter().all(|core| core.ports().next().is_none() && is_wanted(core))
    }

    /// Runs these cores until nothing can move, or the work is spent.
    pub fn settle(&mut self, cores: Vec<Core>) -> Result<(), Finding> {
        self.cores = cores;
        self.nets.pes().rev().for_each(|pe| self.ready.add(pe));
        // Every wait is looked at once more before it is believed.
        let mut is_rechecked = false;
        while !self.ledger.is_spent() {
            if !self.offers.order.is_empty() {
                while let Some(pe) = self.offers.first().filter(|_| !self.ledger.is_spent()) {
                    self.offer(pe);
                }
            } else if !self.ready.order.is_empty() {
                is_rechecked = false;
                for _ in 0..BATCH {
                    let Some(pe) = self.ready.last() else { break };
                    self.resume(pe, self.order == Order::Early)?;
                }
            } else if !self.stalled.order.is_empty() {
                while let Some(pe) = self.stalled.first().filter(|_| !self.ledger.is_spent()) {
                    self.use_buffers(pe);
                }
            } else if let Some(pe) = self.postponed.last() {
                self.resume(pe, true)?;
            } else if !std::mem::replace(&mut is_rechecked, true) {
                let unsettled = |core: &Core| !core.halted || core.ports().next().is_some();
                self.nets.pes().filter(|&pe| unsettled(&self.cores[pe as usize])).for_each(|pe| self.offers.add(pe));
            } else {
                break;
            }
        }
        Ok(())
    }

    fn program(&self, pe: u32) -> &'a Program<'a> {
        &self.programs[self.nets.places[pe as usize].region as usize]
    }

    fn site(&self, pe: u32, index: u32) -> Site {
        self.program(pe).site(self.nets.places[pe as usize].position(), index)
    }

    /// Something has changed at a PE.
    fn stir(&mut self, pe: u32) {
        self.offers.add(pe);
        self.watchers[pe as usize].drain(..).for_each(|watcher| self.offers.add(watcher));
    }

    /// Runs a core until it waits. In a late order, `may_change` lets it make one change.
    fn resume(&mut self, pe: u32, mut may_change: bool) -> Result<(), Finding> {
        let program = self.program(pe);
        self.ledger.spend(WAKE_WORK);
        self.stir(pe);
        loop {
            let (core, lore) = (&mut self.cores[pe as usize], &mut self.lores[program.number as usize]);
            let (nets, ledger, data, room) =
                (&self.nets, &mut *self.ledger, self.data, &self.room[Flow::Output as usize]);
            let mut walker = Walker { core, pe, program, nets, lore, ledger, data, room, blind: None, probes: 0 };
            let change = if let Some(script) = self.script { walker.play(script) } else { walker.run() };
            let pc = self.cores[pe as usize].pc;
            let change = change.map_err(|broken| {
                let site = self.site(pe, pc);
                Finding::new(broken.2, format!("{site} {}", broken.0), broken.1).at([site])
            })?;
            let Some(change) = change else { return Ok(()) };
            let at_stake = match change {
                Change::Bind { port: (Flow::Output, _), .. } => None,
                Change::Bind { port: (flow, queue), .. } => {
                    self.nets.color(pe, flow, queue).map(|old| (old, Some(Direction::Ramp)))
                }
                Change::Reroute { color, .. } => Some((color, None)),
            };
            if let Some((color, port)) = at_stake {
                if !may_change {
                    self.postponed.add(pe);
                    return Ok(());
                }
                may_change = self.order == Order::Early;
                self.ledger.assume(Reason::Timing, program.number, pc, self.nets.places[pe as usize].position());
                self.check_race(pe, color, port, change)?;
            }
            match change {
                Change::Bind { port: (flow, queue), color } => self.nets.bind(pe, flow, queue, color),
                Change::Reroute { color, route } => self.nets.reroute(pe, color, route),
            }
            self.cores[pe as usize].pc += 1;
        }
    }

    /// A wavelet that could be on its way to a change finds the old setting or the new, as timing has it.
    fn check_race(&mut self, pe: u32, color: u8, to: Option<Direction>, change: Change) -> Result<(), Finding> {
        let (source, passed) = self.nets.upstream(pe, color, to);
        self.ledger.spend(passed);
        let (Ok((sender, queue)), Some(old)) = (source, self.nets.route(pe, color)) else { return Ok(()) };
        let (core, port) = (&self.cores[sender as usize], (Flow::Output, queue));
        let producer = core.user(port).map(|at| &core.transfers[at]).filter(|transfer| self.is_fed(sender, transfer));
        let is_harmless = match (core.held(port).next(), change) {
            (None, _) if producer.is_none() => true,
            (Some(Wavelet::Advance), _) | (Some(Wavelet::Control), Change::Bind { .. }) => true,
            (_, Change::Bind { .. }) => old.filter.is_some(),
            (_, Change::Reroute { route, .. }) => {
                *old == self.program(pe).region.reroutes[route as usize]
                    && old.positions.len() == 1
                    && old.filter.is_none()
            }
        };
        if is_harmless {
            return Ok(());
        }
        let sites =
            [self.site(pe, self.cores[pe as usize].pc), self.site(sender, producer.map_or(core.pc, |it| it.index))];
        let cause =
            format!("{} races with a wavelet of colour {color}, which may come first\n  from {}", sites[0], sites[1]);
        let remedy =
            "take all that is sent before the change, and let the sender wait for a word that is sent after it";
        Err(Finding::new(Property::Delivery, cause, remedy).at(sites))
    }
}
