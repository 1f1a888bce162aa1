//! Follows all the PEs of a sample together, in the order of time. A PE's threads take turns on its datapath.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;
use waferc_fabric::target::MAX_MICROTHREADS;

use super::core::{Core, Effect, Transfer};
use super::draft::Draft;
use super::network::{Network, Sample};
use crate::collectives::tree::Pace;

/// The cycles of a turn. A core changes threads every cycle, but a longer turn takes less to follow.
const TURN: u64 = 4;
/// What a turn counts for in the work, where an instruction or a word counts 1.
const TURN_WORK: u64 = 4;
const THREADS: usize = 1 + MAX_MICROTHREADS;

pub struct Outcome {
    pub cycles: f64,
    pub flops: f64,
    pub is_guess: bool,
    pub work: u64,
}

struct Pe {
    core: Core,
    /// The main thread's, and then each microthread's.
    transfers: [Option<Transfer>; THREADS],
    /// The thread that had the last turn.
    last: usize,
    /// The cycles that the main thread has yet to spend on the instructions so far.
    owed: u64,
    /// When its datapath is next free, and when it is next looked at.
    free: u64,
    due: u64,
    has_halted: bool,
}

struct Run<'a> {
    draft: &'a Draft<'a>,
    network: Network,
    pes: Vec<Pe>,
    agenda: BinaryHeap<Reverse<(u64, usize)>>,
    /// The cycles of a reduction, by its channel and its words.
    reductions: FxHashMap<(u8, usize), u64>,
    work: u64,
    most_work: u64,
}

pub fn follow(draft: &Draft, sample: &Sample, most_work: u64) -> Outcome {
    let start = |pe| {
        let core = Core::new(draft, sample.position(pe));
        Pe { core, transfers: [None; THREADS], last: 0, owed: 0, free: 0, due: 0, has_halted: false }
    };
    let (all, network) = (0..sample.pes(), Network::new(draft.kernel, sample, &draft.machine));
    let (pes, agenda) = (all.clone().map(start).collect(), all.map(|pe| Reverse((0, pe))).collect());
    let mut run = Run { draft, network, pes, agenda, reductions: FxHashMap::default(), work: 0, most_work };
    while run.work < most_work && (!run.agenda.is_empty() || run.release()) {
        let Reverse((now, pe)) = run.agenda.pop().expect("it is not empty");
        if run.pes[pe].due == now {
            run.turn(pe, now);
        }
    }
    run.outcome()
}

impl Run<'_> {
    fn outcome(&self) -> Outcome {
        let Self { pes, work, draft: Draft { bound, .. }, .. } = self;
        let cycles = pes.iter().map(|pe| pe.free).max().unwrap_or(0) as f64;
        let (is_guess, work) = (pes.iter().any(|pe| pe.core.has_guessed_trips), *work);
        if pes.iter().all(|pe| pe.has_halted) {
            return Outcome { cycles, flops: pes.iter().map(|pe| pe.core.flops as f64).sum(), is_guess, work };
        }
        // The PE that has come furthest goes on at its pace, for the trips that are left.
        let Pe { core, free, owed, .. } = pes.iter().max_by_key(|pe| pe.core.trips).expect("a region has a PE");
        let times = (bound.trips / core.trips.max(1) as f64).max(1.0);
        let cycles = if core.trips == 0 { bound.operations } else { times * (free + owed) as f64 }.max(cycles);
        let flops = times * core.flops as f64 * pes.len() as f64;
        Outcome { cycles: cycles.min(1e15), flops, is_guess: is_guess || bound.has_uncounted_loop, work }
    }

    /// Ends a deadlock, which guesses or the cut in a sample can cause. The checker finds the real ones. Returns whether
    /// there was one.
    fn release(&mut self) -> bool {
        for pe in 0..self.pes.len() {
            self.pes[pe].transfers.iter_mut().flatten().for_each(|transfer| transfer.is_released = true);
            self.wake(pe, 0);
            self.work += 1;
        }
        !self.agenda.is_empty()
    }

    fn wake(&mut self, pe: usize, when: u64) {
        let state = &mut self.pes[pe];
        let when = when.max(state.free);
        if when < state.due && !state.has_halted {
            state.due = when;
            self.agenda.push(Reverse((when, pe)));
        }
    }

    /// Gives the datapath to the next thread that is ready. If none is, the PE sleeps until a word or room comes.
    fn turn(&mut self, pe: usize, now: u64) {
        let (last, mut next) = (self.pes[pe].last, u64::MAX);
        for thread in (last + 1..THREADS).chain(0..=last) {
            let spent = match self.pes[pe].transfers[thread] {
                _ if thread == 0 && self.pes[pe].owed > 0 => self.pay(pe),
                Some(_) => self.transfer(pe, thread, now, &mut next),
                None if thread == 0 => {
                    self.execute(pe);
                    let is_issued = self.pes[pe].owed == 0 && self.pes[pe].transfers[0].is_some();
                    if is_issued { self.transfer(pe, 0, now, &mut next) } else { self.pay(pe) }
                }
                None => 0,
            };
            if spent > 0 {
                (self.pes[pe].free, self.pes[pe].last, next) = (now + spent, thread, now + spent);
                break;
            }
        }
        self.pes[pe].due = u64::MAX;
        self.wake(pe, next);
        while let Some((other, when)) = self.network.woken.pop() {
            self.wake(other, when);
        }
        self.work += TURN_WORK + std::mem::take(&mut self.network.moved);
    }

    /// Spends a turn on what the main thread owes, and returns its cycles. The turn is longer where no other thread competes.
    fn pay(&mut self, pe: usize) -> u64 {
        let state = &mut self.pes[pe];
        let spent = match state.transfers[1..].iter().any(Option::is_some) {
            true => state.owed.min(if state.last == 0 { 4 * TURN } else { TURN }),
            false => state.owed,
        };
        state.owed -= spent;
        spent
    }

    /// Runs the main thread up to its next instruction that involves a channel or a microthread. That one is done only if
    /// it is the first, as it depends on the time.
    fn execute(&mut self, pe: usize) {
        while self.work < self.most_work && !self.pes[pe].has_halted {
            let state = &mut self.pes[pe];
            self.work += 1;
            match state.core.step(self.draft) {
                Effect::Cycles(cycles) => state.owed += cycles,
                Effect::Transfer(issue, None, transfer) => {
                    (state.owed, state.transfers[0]) =
                        (state.owed + issue, Some(transfer).filter(|it| it.elements > 0));
                    return;
                }
                Effect::Reduce(channel, words) => {
                    let (step, end) = (self.reduction(pe, channel, words), Some((channel, false)));
                    let inputs = [end, None];
                    self.pes[pe].transfers[0] =
                        Some(Transfer { inputs, output: end, elements: 1, step, ..Transfer::default() });
                    return;
                }
                Effect::Transfer(issue, Some(thread), transfer) => {
                    let slot = &mut state.transfers[1 + usize::from(thread) % MAX_MICROTHREADS];
                    if state.owed > 0 || slot.is_some() {
                        return state.core.retry();
                    }
                    (state.owed, *slot) = (issue, Some(transfer).filter(|it| it.elements > 0));
                }
                Effect::Wait(thread) if state.transfers[1 + usize::from(thread) % MAX_MICROTHREADS].is_none() => {
                    state.owed += 1
                }
                Effect::Halt if state.owed == 0 => (state.has_halted, state.owed) = (true, 1),
                Effect::Wait(_) | Effect::Halt => return state.core.retry(),
            }
        }
    }

    /// The cycles from when a reduction can start on a PE. The root waits for the whole tree, and the others for their part.
    fn reduction(&mut self, pe: usize, channel: u8, words: usize) -> u64 {
        let Draft { machine, trees, .. } = self.draft;
        let pace = Pace::streamed(words, machine.target);
        if !self.network.receives(pe, channel) {
            return pace.absorb;
        }
        let cycles = || machine.tree_cycles(&trees[usize::from(channel)], pace) as u64;
        (*self.reductions.entry((channel, words)).or_insert_with(cycles)).max(1)
    }

    /// Does a turn's steps of a transfer, and returns their cycles. If it only waits for words in flight, `next` is lowered
    /// to their arrival.
    fn transfer(&mut self, pe: usize, thread: usize, now: u64, next: &mut u64) -> u64 {
        let (slot, network, mut time) = (&mut self.pes[pe].transfers[thread], &mut self.network, now);
        let transfer = slot.as_mut().expect("it has been issued");
        while transfer.done < transfer.elements {
            let is_second = transfer.done % 2 == 1;
            let is_free = is_second && transfer.is_paired;
            if time >= now + TURN && !is_free {
                break;
            }
            let moves = |&(_, packed): &(u8, bool)| !(packed && is_second);
            let (inputs, output) = (transfer.inputs.into_iter().flatten().filter(moves), transfer.output.filter(moves));
            let arrival = inputs.clone().try_fold(0, |latest, end| Some(latest.max(network.arrival(pe, end.0)?)));
            let has_room = output.is_none_or(|end| network.has_room(pe, end.0));
            let ready = arrival.filter(|_| has_room).unwrap_or(u64::MAX);
            if ready > time && !transfer.is_released {
                *next = ready.min(*next);
                break;
            }
            inputs.for_each(|end| network.take(pe, end.0, time));
            output.into_iter().filter(|_| has_room).for_each(|end| network.give(pe, end.0, time));
            (transfer.done, time) = (transfer.done + 1, time + if is_free { 0 } else { transfer.step });
        }
        if let Some(Transfer { flops, .. }) = slot.take_if(|transfer| transfer.done == transfer.elements) {
            self.pes[pe].core.flops += flops;
        }
        time - now
    }
}
