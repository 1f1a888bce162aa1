//! Some whole rows of a region: the unit that a host thread simulates.
//!
//! In a cycle a band touches only what it owns. A link between bands has a buffer on each side, and mail between
//! cycles keeps the two alike. That is soon enough, as neither a wavelet nor a free slot is seen in the cycle that
//! made it.

use std::ops::Range;

use bytemuck::zeroed_vec;
use waferc_fabric::routing::{Direction, Flow};

use super::core::{Core, MAIN};
use super::routers::{Link, Pop, Routers, members, members_of, neighbour};
use crate::Fault;
use crate::counters::Tally;
use crate::cycles::Cycles;
use crate::processor::{Action, Descriptor, Processor, Program, State, Transfer};
use crate::sram::Bank;

pub(super) struct Band<'a> {
    pub program: &'a Program<'a>,
    /// Their table holds the region's routes, and then its reroutes.
    pub routers: Routers<'a>,
    pub cores: Vec<Core>,
    pub states: Vec<State>,
    pub descriptors: Vec<Descriptor>,
    pub transfers: Vec<Transfer>,
    pub bank: Bank<'a>,
    pub halted: usize,
    /// The earliest broken rule: its cycle and PE.
    pub fault: Option<(u64, usize)>,
    /// A measure of the host's effort so far, in looks at a PE.
    pub work: u64,
}

/// A link's latency follows from where its two ends lie.
fn link(program: &Program, here: [u32; 2], color: u8, port: Direction) -> Option<Link> {
    let (region, target) = (&*program.region, program.target);
    let to = |far: [u32; 2]| target.link_cycles(region.binding.physical(here[0], here[1]), far);
    let (latency, is_relayed) = match neighbour(region, here, port) {
        None => (program.gate(here, color, port)?.latency, true),
        Some(_) if let Some(relay) = region.binding.relay_at(here, port) => (to(relay), true),
        Some([x, y]) => (to(region.binding.physical(x, y)), false),
    };
    Some(Link { latency, is_relayed })
}

impl<'a> Band<'a> {
    pub fn new(program: &'a Program<'a>, rows: Range<u32>, bank: Bank<'a>, counters: bool) -> Self {
        let region = &*program.region;
        let (pes, first_pe) = (region.width as usize * rows.len(), rows.start * region.width);
        let mut states = Vec::with_capacity(pes);
        states.extend(rows.clone().flat_map(|y| (0..region.width).map(move |x| State::new(x, y))));
        let links = Box::new(|here, color, port| link(program, here, color, port));
        let mut routers = Routers::new(program.target, region.width, rows, links);
        routers.tally = counters.then(|| Tally::new(program, first_pe, pes));
        for route in region.routes.iter().map(|span| &span.route).chain(&region.reroutes) {
            routers.add_route(route.clone());
        }
        (0..pes).for_each(|pe| routers.wake(0, pe));
        Self {
            program,
            routers,
            cores: vec![Core::default(); pes],
            states,
            descriptors: zeroed_vec(program.descriptors * pes),
            transfers: vec![Transfer::idle(); program.threads * pes],
            bank,
            halted: 0,
            fault: None,
            work: 0,
        }
    }

    /// Sets up the routes and queues that the region starts with.
    pub fn configure(&mut self) -> Result<(), Fault> {
        let (region, target) = (&*self.program.region, self.program.target);
        let (mut problems, rows) = (Vec::new(), self.routers.rows.clone());
        for span in &region.queues {
            for pe in members(span.area, region.width, &rows) {
                problems.extend(self.states[pe].start_queue(span).err().map(|problem| (pe, problem)));
                self.bind(pe, span.flow, span.queue.0, Some(span.color.0));
            }
            problems.sort();
            problems.truncate(1);
        }
        for (number, span) in (1..).zip(&region.routes) {
            for pe in members(span.area, region.width, &rows) {
                let old = self.routers.route_of(pe, span.color.0);
                problems.extend(self.states[pe].start_route(target, span, old).err().map(|problem| (pe, problem)));
                self.install(pe, span.color.0, number);
            }
            problems.sort();
            problems.truncate(1);
        }
        let fault = |(pe, problem)| Fault::Configuration { pe: self.routers.position(pe), problem };
        problems.pop().map(fault).map_or(Ok(()), Err)
    }

    pub fn bind(&mut self, pe: usize, flow: Flow, queue: u8, color: Option<u8>) {
        self.states[pe].bind(flow, queue, color);
        self.routers.bind(pe, flow, queue, color);
    }

    /// Gives a colour a route of the table, from its start.
    pub fn install(&mut self, pe: usize, color: u8, route: u32) {
        self.routers.install(pe, color, route, (0, 0), Pop::Never);
    }

    /// Simulates one cycle. In each PE the router goes first.
    pub fn cycle(&mut self, now: u64) {
        for (first, group) in (0..).step_by(64).zip(self.routers.wheel.turn(now)) {
            for member in members_of(self.routers.wheel.take_group(group)) {
                self.work += 1;
                let mask = self.routers.wheel.take_mask(group, member);
                if self.routers.visit(first + member, mask, &mut self.bank) {
                    self.run_core(first + member);
                }
            }
        }
    }

    /// Starts the halted cores on their program again, in cycle `start`.
    pub fn relaunch(&mut self, start: u64) {
        for pe in 0..self.routers.pes {
            let core = &mut self.cores[pe];
            if let Some(tally) = &mut self.routers.tally {
                tally.spend(pe, MAIN, Cycles { waiting: start - core.time, ..Cycles::default() });
            }
            (core.time, core.action) = (start, Some(Action::Resume));
            self.states[pe].restart();
            self.routers.wake(start, pe);
        }
        self.halted = 0;
    }

    #[inline(always)]
    pub fn processor(&mut self, pe: usize) -> Processor<'_> {
        let Program { descriptors, threads, .. } = *self.program;
        Processor {
            state: &mut self.states[pe],
            descriptors: &mut self.descriptors[pe * descriptors..][..descriptors],
            transfers: &mut self.transfers[pe * threads..][..threads],
            memory: self.bank.pe(pe),
        }
    }
}
