//! What one core does between its runs of steps.

use waferc_fabric::routing::Flow;

use super::band::Cores;
use super::bits::{Bits, Countdown};
use super::plan::Plan;
use super::threads::{MAIN, Need};
use super::tile::{CORE, RAMP, Tile};
use crate::Cycles;
use crate::processor::shadow::{Processor, Shadow, Word};
use crate::processor::{Action, Mark};

#[derive(Clone)]
pub(super) struct Core {
    pub shadow: Shadow,
    /// None once it has halted or failed.
    pub action: Option<Action>,
    /// What it owes beyond what its lane counts.
    debt: u64,
    /// For counters: the first cycle that has not been given to a thread.
    pub time: u64,
}

impl Core {
    pub fn new(position: [u32; 2]) -> Self {
        Self { shadow: Shadow::new(position), action: None, debt: 0, time: 0 }
    }
}

impl Cores {
    #[inline(always)]
    fn processor(&mut self, plan: &Plan, pe: usize) -> Processor<'_> {
        let (descriptors, threads) = (plan.program.descriptors, plan.program.threads);
        Processor {
            shadow: &mut self.all[pe].shadow,
            descriptors: &mut self.descriptors[pe * descriptors..][..descriptors],
            transfers: &mut self.transfers[pe * threads..][..threads],
            loops: &mut self.loops,
        }
    }

    /// Runs a core up to its next action, which may have its first turn in cycle `time`.
    pub fn resume(&mut self, plan: &Plan, tile: &mut Tile, lane: usize, time: u64) {
        let (pe, is_counted) = (self.pe(tile.position(lane)), self.tally.is_some());
        let pc = self.all[pe].shadow.state.pc;
        let (debt, action) = self.processor(plan, pe).run(plan.program, &plan.code, is_counted);
        if let Some(tally) = &mut self.tally {
            let cycles = Cycles { scalar: debt.cycles - debt.vector, vector: debt.vector, ..Cycles::default() };
            tally.execute(plan.program, pe, pc, time.max(self.all[pe].time), cycles);
        }
        self.work += 8;
        self.course.busy += debt.cycles;
        // The last turn of a debt stands for an action that is nothing.
        self.start(plan, tile, lane, debt.cycles - u64::from(action == Action::Resume), action);
    }

    #[inline(always)]
    fn start(&mut self, plan: &Plan, tile: &mut Tile, lane: usize, debt: u64, action: Action) {
        let pe = self.pe(tile.position(lane));
        (self.all[pe].action, self.all[pe].debt) = (Some(action), debt);
        self.charge(tile, lane, pe);
        self.debtors += usize::from(self.all[pe].debt > 0);
        if action == Action::Transfer {
            return self.start_transfer(plan, tile, (MAIN, lane), pe);
        }
        let (state, threads) = (&self.all[pe].shadow.state, &mut tile.threads);
        threads.all[MAIN].running.add(lane);
        let need = match action {
            Action::Send { queue, .. } => state.color(Flow::Output, queue).zip(Some(Need::Room)),
            Action::Receive { queue, .. } => state.color(Flow::Input, queue).zip(Some(Need::Word)),
            Action::Unbind { flow, queue, .. } => {
                state.color(flow, queue).zip(Some(Need::Empty(if flow == Flow::Input { CORE } else { RAMP })))
            }
            Action::Unroute { color, .. } => Some((color, Need::Drained)),
            Action::Wait(thread) => {
                threads.all.get_mut(usize::from(thread) + 1).into_iter().for_each(|thread| thread.awaited.add(lane));
                None
            }
            Action::Halt => {
                threads.all[1..].iter_mut().for_each(|thread| thread.awaited.add(lane));
                None
            }
            _ => None,
        };
        need.into_iter().for_each(|(color, need)| threads.need((MAIN, lane), color, need, false));
    }

    /// Lets a lane count as much of its core's debt as it can.
    #[inline(always)]
    fn charge(&mut self, tile: &mut Tile, lane: usize, pe: usize) {
        let turns = self.all[pe].debt.min(Countdown::MOST);
        if turns > 0 {
            self.all[pe].debt -= turns;
            tile.threads.paying.add(lane);
            tile.threads.debt.start(lane, turns);
        }
    }

    /// A lane has paid all that it counted.
    #[inline(never)]
    pub fn pay(&mut self, tile: &mut Tile, lane: usize, now: u64) {
        let pe = self.pe(tile.position(lane));
        let owed = self.all[pe].debt;
        self.all[pe].time = now + 1;
        self.charge(tile, lane, pe);
        self.debtors -= usize::from(owed > 0 && self.all[pe].debt == 0);
    }

    /// The cycles of each step of a thread's transfer.
    pub fn step_cycles(&self, plan: &Plan, position: [u32; 2], thread: usize) -> u64 {
        self.transfers[self.pe(position) * plan.program.threads + thread].step_cycles.into()
    }

    /// Starts a thread on the next run of its transfer.
    #[inline(always)]
    fn start_transfer(&mut self, plan: &Plan, tile: &mut Tile, at @ (thread, lane): (usize, usize), pe: usize) {
        let (transfer, state) = (&mut self.transfers[pe * plan.program.threads + thread], &self.all[pe].shadow.state);
        let (steps, own) = (transfer.next_run(Countdown::MOST as u32), &mut tile.threads.all[thread]);
        own.running.add(lane);
        own.left.start(lane, steps.into());
        own.slow.set(lane, transfer.step_cycles > 1);
        own.watched.set(lane, transfer.is_followed);
        let halves = |packed: bool| packed && !transfer.paired;
        for (queue, packed) in transfer.inputs.into_iter().flatten() {
            tile.threads.need(at, state.color(Flow::Input, queue).unwrap_or(0), Need::Word, halves(packed));
        }
        if let Some((queue, packed)) = transfer.output {
            tile.threads.need(
                at,
                state.color(Flow::Output, queue).unwrap_or(0),
                Need::Room,
                halves(packed) && steps > 1,
            );
        }
    }

    /// Computes a step that has taken a known word, or that may give one.
    #[inline(never)]
    pub fn follow_step(&mut self, plan: &Plan, tile: &mut Tile, (thread, lane): (usize, usize), now: u64) {
        let pe = self.pe(tile.position(lane));
        let Core { shadow, action, .. } = &mut self.all[pe];
        let mut take = |queue: u8| {
            let color = shadow.state.color(Flow::Input, queue).unwrap_or(0);
            let is_known = self.received.iter().any(|it| it.0 == color && it.1.has(lane));
            if is_known { tile.take_word(color, CORE, lane) } else { Word::default() }
        };
        if let (MAIN, Some(Action::Receive { queue, dst })) = (thread, *action) {
            let word = take(queue);
            return shadow.set(dst, word.whole());
        }
        let transfer = &mut self.transfers[pe * plan.program.threads + thread];
        let words = transfer.inputs.map(|input| input.map_or(Word::default(), |(queue, _)| take(queue)));
        let own = &mut tile.threads.all[thread];
        if !transfer.is_followed && !transfer.follow(own.left.get(lane) + 1) {
            return;
        }
        own.watched.add(lane);
        let word = transfer.step(&mut shadow.memory, words);
        if let Some(color) = transfer.output.and_then(|(queue, _)| shadow.state.color(Flow::Output, queue)) {
            mark(plan, tile, (color, lane), (word, Mark::Data), now + u64::from(transfer.step_cycles));
        }
    }

    /// The runs of a thread have had their last turns, on some lanes.
    #[inline(never)]
    pub fn end_runs(&mut self, plan: &Plan, tile: &mut Tile, thread: usize, lanes: Bits, now: u64) {
        for lane in lanes.lanes() {
            let pe = self.pe(tile.position(lane));
            let Some(action) = self.all[pe].action else { continue };
            if thread == MAIN && action != Action::Transfer
                || self.transfers[pe * plan.program.threads + thread].left == 0
            {
                if thread == MAIN {
                    self.act(plan, tile, lane, action, now);
                }
            } else {
                self.start_transfer(plan, tile, (thread, lane), pe);
            }
        }
    }

    #[inline(always)]
    fn act(&mut self, plan: &Plan, tile: &mut Tile, lane: usize, action: Action, now: u64) {
        let pe = self.pe(tile.position(lane));
        let Core { shadow, action: pending, .. } = &mut self.all[pe];
        match action {
            Action::Resume => return self.resume(plan, tile, lane, now + 1),
            Action::Send { queue, word, mark: kind } => {
                let (color, word) =
                    (shadow.state.color(Flow::Output, queue).unwrap_or(0), Word::of(shadow.knows_sent.then_some(word)));
                mark(plan, tile, (color, lane), (word, kind), now + 1);
            }
            Action::Launch(thread) if self.transfers[pe * plan.program.threads + usize::from(thread) + 1].left > 0 => {
                self.start_transfer(plan, tile, (usize::from(thread) + 1, lane), pe);
            }
            Action::Unbind { flow, queue, .. } => {
                shadow
                    .state
                    .color(flow, queue)
                    .into_iter()
                    .for_each(|old| tile.bind(plan, lane, (flow, queue), old, false));
                shadow.state.bind(flow, queue, None);
            }
            Action::Bind { flow, queue, color } => {
                self.named |= 1 << color;
                tile.bind(plan, lane, (flow, queue), color, true);
                shadow.state.bind(flow, queue, Some(color));
            }
            Action::Unroute { color, .. } => {
                self.named |= 1 << color;
                tile.install(plan, lane, color, 0);
                self.course.reroute(shadow.state.position, color, tile.stir(plan, color).passed.get(lane));
            }
            Action::Route { color, reroute } => {
                tile.install(plan, lane, color, 1 + plan.program.region.routes.len() as u32 + reroute);
            }
            Action::Halt => return (*pending, self.halted, self.halted_by) = (None, self.halted + 1, now + 1),
            Action::Fault => {
                return (*pending, self.fault) =
                    (None, Some(self.fault.map_or((now, pe), |first| first.min((now, pe)))));
            }
            _ => {}
        }
        match self.processor(plan, pe).retire(plan.program, action) {
            (0, Action::Resume) => self.resume(plan, tile, lane, now + 1),
            (debt, next) => {
                self.tally
                    .iter_mut()
                    .for_each(|tally| tally.spend(pe, MAIN, Cycles { scalar: debt, ..Cycles::default() }));
                self.start(plan, tile, lane, debt - u64::from(next == Action::Resume), next);
            }
        }
    }

    /// Why a core whose action is a fault cannot go on.
    pub fn failure(&mut self, plan: &Plan, pe: usize) -> crate::processor::shadow::Stop {
        self.processor(plan, pe).failure(plan.program, &plan.code)
    }

    /// Counts a turn that is no part of a debt, and the idle cycles before it.
    #[cold]
    pub fn count_turn(&mut self, plan: &Plan, tile: &Tile, (thread, lane): (usize, usize), now: u64) {
        let (pe, threads) = (self.pe(tile.position(lane)), &tile.threads);
        let (Some(action), Some(tally)) = (self.all[pe].action, &mut self.tally) else { return };
        let (time, mut cycles) = (if threads.paying.has(lane) { now } else { self.all[pe].time }, Cycles::default());
        if let Action::Transfer | Action::Send { .. } | Action::Receive { .. } = action {
            let words = threads.uses.iter().filter(|it| (it.thread, it.need) == (MAIN, Need::Word));
            let arrivals = words.filter(|it| it.lanes(&threads.all[MAIN]).has(lane)).map(|it| {
                let pipe = tile.channels[usize::from(it.color)].as_ref().and_then(|it| it.pipes[CORE].as_ref());
                pipe.filter(|pipe| pipe.held.any.has(lane)).map_or(u64::MAX, |pipe| pipe.since[lane])
            });
            cycles.starved = arrivals.max().unwrap_or(0).clamp(time, now) - time;
            cycles.blocked = now - time - cycles.starved;
        } else {
            cycles.waiting = now - time;
        }
        let mut length = 1;
        if thread == MAIN && action != Action::Transfer {
            cycles.scalar = u64::from(action != Action::Resume);
        } else {
            length = self.transfers[pe * plan.program.threads + thread].step_cycles.into();
            tally.spend(pe, thread, Cycles { transfer: length, ..Cycles::default() });
        }
        tally.spend(pe, MAIN, cycles);
        self.all[pe].time = now + length;
        if thread == MAIN && action == Action::Halt {
            tally.timeline.leave(pe, now + 1);
        }
    }
}

/// Says what a wavelet is that leaves a core at a time, unless it is plain data.
fn mark(plan: &Plan, tile: &mut Tile, (color, lane): (u8, usize), (word, mark): (Word, Mark), leaves: u64) {
    let is_known = mark == Mark::Data && word.has_value();
    if is_known {
        tile.put_word(color, RAMP, lane, word);
    } else if mark == Mark::Data {
        return;
    }
    let tags =
        [is_known || mark == Mark::Advance, !is_known].map(|is_set| if is_set { Bits::lane(lane) } else { Bits::NONE });
    let arrival = leaves + u64::from(plan.program.target.ramp_cycles);
    tile.stir(plan, color).pipes[RAMP].iter_mut().for_each(|pipe| pipe.tag(tags, arrival));
}
