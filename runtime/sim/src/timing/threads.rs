//! The turns of all the cores in a tile.
//!
//! A thread is started on a run of like steps, with what each needs of the queues. Its core is looked at again only when
//! the run ends, or when a known word passes.

use std::collections::VecDeque;

use waferc_fabric::target::MAX_MICROTHREADS;

use super::band::Cores;
use super::bits::{Bits, Countdown};
use super::plan::Plan;
use super::tile::{CORE, RAMP, Tile, position};

/// The main thread is number 0, and microthread `t` is `t + 1`.
pub(super) const MAIN: usize = 0;
const MAX_THREADS: usize = MAX_MICROTHREADS + 1;

/// What a step needs of a colour.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Need {
    Word,
    Room,
    /// Nothing in a pipe, or on its way there.
    Empty(usize),
    /// No wavelet that the router could take.
    Drained,
}

#[derive(Clone)]
pub(super) struct Use {
    pub thread: usize,
    pub color: u8,
    pub need: Need,
    lanes: Bits,
    /// Those of them that move a word only in every second step.
    halves: Bits,
}

#[derive(Clone, Default)]
pub(super) struct Thread {
    pub running: Bits,
    /// The lanes where a lower thread had the last turn.
    is_next: Bits,
    /// Those that have done an odd number of steps; whose steps take several cycles; and that follow each step's word.
    odd: Bits,
    pub slow: Bits,
    pub watched: Bits,
    /// Those whose main thread waits for this one.
    pub awaited: Bits,
    pub left: Countdown,
}

#[derive(Clone)]
pub(super) struct Threads {
    pub all: Vec<Thread>,
    pub uses: Vec<Use>,
    /// The lanes whose main thread owes turns before its run, and how many.
    pub paying: Bits,
    pub debt: Countdown,
    /// While nothing else happens, debts are paid all at once: from this cycle on.
    coasts_from: Option<u64>,
    /// The lanes whose datapath is in a step of several cycles, and until when, in that order.
    holds: VecDeque<(u64, Bits)>,
}

impl Use {
    /// The lanes whose next step has this need.
    #[inline(always)]
    pub fn lanes(&self, thread: &Thread) -> Bits {
        self.lanes & !(self.halves & if self.need == Need::Word { thread.odd } else { !thread.odd })
    }
}

impl Threads {
    pub fn new(count: usize) -> Self {
        let (all, (uses, paying, debt, holds)) =
            (vec![Thread { is_next: !Bits::NONE, ..Thread::default() }; count], Default::default());
        Self { all, uses, paying, debt, coasts_from: None, holds }
    }

    #[inline(always)]
    pub fn need(&mut self, (thread, lane): (usize, usize), color: u8, need: Need, is_halved: bool) {
        let found = self.uses.iter().position(|it| (it.thread, it.color, it.need) == (thread, color, need));
        let at = found.unwrap_or(self.uses.len());
        self.uses.extend(found.is_none().then_some(Use { thread, color, need, lanes: Bits::NONE, halves: Bits::NONE }));
        self.uses[at].lanes.add(lane);
        self.uses[at].halves.set(lane, is_halved);
    }

    fn hold(&mut self, lane: usize, until: u64) {
        match self.holds.binary_search_by_key(&until, |hold| hold.0) {
            Ok(at) => self.holds[at].1.add(lane),
            Err(at) => self.holds.insert(at, (until, Bits::of(lane))),
        }
    }

    /// Gives each lane's turn to the next ready thread after the last that had one.
    #[inline(always)]
    fn take_turns(&mut self, ready: &mut [Bits]) {
        if let [_] = ready {
            return;
        }
        let mut has_later = Bits::NONE;
        self.all[1..].iter().zip(&ready[1..]).for_each(|(thread, &ready)| has_later |= ready & thread.is_next);
        let (mut taken, any) = (Bits::NONE, ready.iter().fold(Bits::NONE, |all, &it| all | it));
        for (at, (thread, ready)) in self.all.iter_mut().zip(ready).enumerate() {
            *ready &= !taken & if at == MAIN { !has_later } else { thread.is_next | !has_later };
            thread.is_next = thread.is_next & !any | taken;
            taken |= *ready;
        }
    }
}

impl Tile {
    /// The lanes whose threads have what their steps need.
    #[inline(always)]
    fn ready(&mut self, now: u64) -> [Bits; MAX_THREADS] {
        let (threads, mut ready) = (&mut self.threads, [Bits::NONE; MAX_THREADS]);
        for (at, thread) in threads.all.iter().enumerate() {
            ready[at] = thread.running;
            ready[MAIN] &= !(thread.awaited & thread.running);
        }
        for used in &threads.uses {
            let Some(channel) = &self.channels[usize::from(used.color)] else { continue };
            let occupied = |pipe: usize| channel.pipes[pipe].as_ref().map_or(Bits::NONE, |pipe| pipe.occupied());
            let lacking = match used.need {
                Need::Word => !channel.arrived(CORE),
                Need::Room => !channel.room(CORE),
                Need::Empty(pipe) => occupied(pipe),
                Need::Drained => (0..RAMP).fold(channel.inputs[RAMP] & occupied(RAMP), |all, port| {
                    all | channel.inputs[port] & channel.arrived(port)
                }),
            };
            ready[used.thread % MAX_THREADS] &= !(used.lanes(&threads.all[used.thread]) & lacking);
        }
        ready[MAIN] |= threads.paying;
        while threads.holds.pop_front_if(|hold| hold.0 <= now).is_some() {}
        for &(_, held) in &threads.holds {
            ready.iter_mut().for_each(|ready| *ready &= !held);
        }
        ready
    }

    /// Follows the routers' cycle `now`. Returns the next cycle in which a core may do more than pay, if no colour moves.
    #[inline(always)]
    pub fn work(&mut self, plan: &Plan, now: u64, cores: &mut Cores) -> u64 {
        if let Some(first) = self.threads.coasts_from.take().filter(|&first| first < now) {
            self.threads.debt.skip(self.threads.paying, now - first);
        }
        let (mut turns, count) = (self.ready(now), self.threads.all.len().min(MAX_THREADS));
        let paying = self.threads.paying;
        let wants_step = turns[1..count].iter().fold(turns[MAIN] & !paying, |all, &it| all | it).any();
        self.threads.take_turns(&mut turns[..count]);
        let paid = if paying.any() { self.threads.debt.tick(turns[MAIN] & paying) } else { Bits::NONE };
        if wants_step {
            turns[MAIN] &= !paying;
            self.step(plan, now, &turns[..count], cores);
        }
        if paid.any() {
            self.threads.paying &= !paid;
            if cores.tally.is_some() || cores.debtors > 0 {
                paid.lanes().for_each(|lane| cores.pay(self, lane, now));
            }
        }
        if wants_step || paid.any() || !self.threads.holds.is_empty() {
            now + 1
        } else if paying.any() && self.active == 0 {
            self.threads.coasts_from = Some(now + 1);
            now + 1 + self.threads.debt.least(paying)
        } else {
            u64::MAX
        }
    }

    /// Takes a step of each thread, on the lanes where it has the turn.
    #[inline(always)]
    fn step(&mut self, plan: &Plan, now: u64, turns: &[Bits], cores: &mut Cores) {
        let (target, mut known) = (plan.program.target, Bits::NONE);
        cores.last_turn = now;
        if cores.tally.is_some() {
            turns
                .iter()
                .enumerate()
                .for_each(|(at, it)| it.lanes().for_each(|lane| cores.count_turn(plan, self, (at, lane), now)));
        }
        for used in &self.threads.uses {
            let thread = &self.threads.all[used.thread];
            let lanes = used.lanes(thread) & turns[used.thread];
            let Some(channel) = self.channels[usize::from(used.color)].as_mut().filter(|_| lanes.any()) else {
                continue;
            };
            self.active |= 1 << used.color;
            match (used.need, &mut channel.pipes[CORE]) {
                (Need::Word, Some(pipe)) => {
                    if let Some(tagged) = pipe.front().map(|tags| tags[0] & lanes).filter(|tagged| tagged.any()) {
                        cores.received.push((used.color, tagged));
                        known |= tagged;
                    }
                    pipe.pop(lanes);
                    channel.adjust_room(RAMP, lanes, Bits::NONE);
                }
                (Need::Room, _) => {
                    let arrival = now + u64::from(target.ramp_cycles);
                    channel.adjust_room(CORE, Bits::NONE, lanes);
                    channel.push(plan, RAMP, (lanes & !thread.slow, None), arrival + 1);
                    for lane in (lanes & thread.slow).lanes() {
                        let cycles = cores.step_cycles(plan, position(self.corner, lane), used.thread);
                        channel.push(plan, RAMP, (Bits::of(lane), None), arrival + cycles);
                    }
                }
                _ => {}
            }
        }
        for (at, &lanes) in turns.iter().enumerate().filter(|it| it.1.any()) {
            self.threads.all[at].odd ^= lanes;
            let Thread { slow, watched, .. } = self.threads.all[at];
            for lane in (lanes & slow).lanes() {
                self.threads.hold(lane, now + cores.step_cycles(plan, self.position(lane), at));
            }
            (lanes & (watched | known)).lanes().for_each(|lane| cores.follow_step(plan, self, (at, lane), now));
            let thread = &mut self.threads.all[at];
            let ended = thread.left.tick(lanes);
            if !ended.any() {
                continue;
            }
            [&mut thread.running, &mut thread.odd, &mut thread.slow, &mut thread.watched]
                .into_iter()
                .for_each(|it| *it &= !ended);
            if at == MAIN {
                self.threads.all.iter_mut().for_each(|thread| thread.awaited &= !ended);
            }
            self.threads.uses.iter_mut().filter(|used| used.thread == at).for_each(|used| used.lanes &= !ended);
            cores.end_runs(plan, self, at, ended, now);
            self.threads.uses.retain(|used| used.lanes.any());
        }
        cores.received.clear();
    }
}
