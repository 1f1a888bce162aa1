//! A core that runs until it lacks a word. What it sends is collected, and what it receives is kept by colour.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use bytemuck::zeroed_vec;
use waferc_fabric::routing::Flow;

use crate::course::Course;
use crate::processor::{Action, Descriptor, Mark, Processor, Program, State, Transfer};
use crate::{Fault, Site, bits};

/// In a round, a core runs for so many of its cycles at most, and sends about so many words.
const STRIDE: u64 = 1 << 22;
const MOST_WORDS: usize = 1 << 14;

/// Words that travel together, which all their readers share; or one wavelet of another kind.
#[derive(Clone)]
pub(super) enum Parcel {
    Words(Arc<[u32]>, Range<usize>),
    Mark(Mark),
}

impl Parcel {
    pub fn of(words: &[u32]) -> Self {
        Self::Words(words.into(), 0..words.len())
    }

    pub fn words(&self) -> &[u32] {
        if let Self::Words(words, range) = self { &words[range.clone()] } else { &[] }
    }
}

#[derive(Default)]
pub(super) struct Buffer {
    parcels: VecDeque<Parcel>,
    /// The wavelets in all of them.
    pub length: usize,
}

impl Buffer {
    pub fn push(&mut self, parcel: Parcel) {
        self.length += parcel.words().len().max(1);
        self.parcels.push_back(parcel);
    }

    pub fn pop(&mut self) -> Option<Parcel> {
        self.parcels.pop_front().inspect(|parcel| self.length -= parcel.words().len().max(1))
    }

    fn front(&self) -> &[u32] {
        self.parcels.front().map_or(&[], Parcel::words)
    }

    /// Takes some of the words at the front.
    fn take(&mut self, count: usize) {
        let Some(Parcel::Words(_, range)) = self.parcels.front_mut() else { return };
        (range.start, self.length) = (range.start + count, self.length - count);
        if range.start == range.end {
            self.parcels.pop_front();
        }
    }
}

/// Why a core has ended its round.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pause {
    Blocked,
    Yielded,
    /// Its action needs its router.
    Changes,
    Halted,
    Faulted,
}

pub(super) struct Core<'a> {
    pub program: &'a Program<'a>,
    pub state: State,
    pub memory: &'a mut [u8],
    descriptors: Vec<Descriptor>,
    transfers: Vec<Transfer>,
    /// None once it has halted.
    pub action: Option<Action>,
    /// The microthreads that have elements left, by thread number.
    running: u32,
    /// By colour.
    inboxes: Vec<Buffer>,
    /// What it has sent in this round, with the colours; and the words of the last, while more may join them.
    pub outbox: Vec<(u8, Parcel)>,
    open: (u8, Vec<u32>),
    sent: usize,
    /// A bit for each colour with wavelets that its router has not passed on.
    pub unsent: u32,
    /// Whether it is due to run; and whether words have come since it last did.
    pub is_listed: bool,
    pub has_news: bool,
    pub course: Course,
}

impl<'a> Core<'a> {
    pub fn new(program: &'a Program<'a>, [x, y]: [u32; 2], memory: &'a mut [u8]) -> Self {
        let (descriptors, transfers) = (zeroed_vec(program.descriptors), vec![Transfer::idle(); program.threads]);
        let (inboxes, outbox, open, sent, [running, unsent], [is_listed, has_news]) = Default::default();
        let (state, action) = (State::new(x, y), Some(Action::Resume));
        Self {
            program,
            state,
            memory,
            descriptors,
            transfers,
            action,
            running,
            inboxes,
            outbox,
            open,
            sent,
            unsent,
            is_listed,
            has_news,
            course: Course::default(),
        }
    }

    pub fn has_halted(&self) -> bool {
        self.action.is_none()
    }

    pub fn restart(&mut self) {
        self.state.restart();
        self.action = Some(Action::Resume);
    }

    pub fn inbox(&mut self, color: u8) -> &mut Buffer {
        self.inboxes.resize_with(self.inboxes.len().max(usize::from(color) + 1), Buffer::default);
        &mut self.inboxes[usize::from(color)]
    }

    fn processor(&mut self) -> Processor<'_> {
        let Self { state, descriptors, transfers, memory, .. } = self;
        Processor { state, descriptors, transfers, memory }
    }

    /// Ends its pending action.
    pub fn retire(&mut self, action: Action) {
        let program = self.program;
        self.action = Some(self.processor().retire(program, action).1);
    }

    pub fn run(&mut self, scratch: &mut Vec<u32>) -> Pause {
        (self.sent, self.has_news) = (0, false);
        let pause = self.advance(scratch);
        self.close();
        if pause == Pause::Blocked && self.sent >= MOST_WORDS { Pause::Yielded } else { pause }
    }

    fn advance(&mut self, scratch: &mut Vec<u32>) -> Pause {
        let (program, mut budget) = (self.program, STRIDE);
        bits(self.running).for_each(|thread| _ = self.transfer(thread, scratch));
        while let Some(action) = self.action {
            match action {
                Action::Resume if budget == 0 => return Pause::Yielded,
                Action::Resume => {
                    let (debt, next) = self.processor().run(program, budget);
                    (self.action, budget) = (Some(next), budget.saturating_sub(debt.cycles + 64));
                    self.course.busy += debt.cycles;
                    continue;
                }
                Action::Transfer if !self.transfer(0, scratch) => return Pause::Blocked,
                Action::Launch(thread) => _ = self.transfer(usize::from(thread) + 1, scratch),
                Action::Wait(thread) if self.running >> thread & 2 != 0 => return Pause::Blocked,
                Action::Send { queue, word, mark } => {
                    let color = self.color(Flow::Output, queue);
                    if mark == Mark::Data {
                        self.words(color).push(word);
                    } else {
                        self.close();
                        self.outbox.push((color, Parcel::Mark(mark)));
                        self.unsent |= 1 << color;
                    }
                }
                Action::Receive { queue, dst } => {
                    let inbox = self.inbox(self.color(Flow::Input, queue));
                    let Some(&word) = inbox.front().first() else { return Pause::Blocked };
                    inbox.take(1);
                    self.state.set(dst, word);
                }
                Action::Unbind { flow: Flow::Output, queue, .. }
                    if self.state.color(Flow::Output, queue).is_some_and(|it| self.unsent >> it & 1 == 1) =>
                {
                    return Pause::Changes;
                }
                Action::Unbind { flow, queue, .. } => self.state.bind(flow, queue, None),
                Action::Bind { flow, queue, color } => self.state.bind(flow, queue, Some(color)),
                Action::Unroute { .. } | Action::Route { .. } => return Pause::Changes,
                Action::Halt if self.running != 0 => return Pause::Blocked,
                Action::Halt => {
                    self.action = None;
                    return Pause::Halted;
                }
                Action::Fault => return Pause::Faulted,
                Action::Transfer | Action::Wait(_) => {}
            }
            self.retire(action);
        }
        Pause::Blocked
    }

    fn color(&self, flow: Flow, queue: u8) -> u8 {
        self.state.color(flow, queue).expect("a queue in use is bound")
    }

    /// Where to add words of a colour.
    fn words(&mut self, color: u8) -> &mut Vec<u32> {
        if self.open.0 != color {
            self.close();
        }
        (self.open.0, self.unsent) = (color, self.unsent | 1 << color);
        &mut self.open.1
    }

    fn close(&mut self) {
        let words = std::mem::take(&mut self.open.1);
        self.outbox.extend((!words.is_empty()).then(|| (self.open.0, Parcel::of(&words))));
    }

    /// Does as much of a thread's transfer as there are words for, and says whether that was all.
    fn transfer(&mut self, thread: usize, scratch: &mut Vec<u32>) -> bool {
        if self.transfers[thread].left > 0 {
            let (inputs, output) = self.transfers[thread].queues();
            let colors = inputs.map(|queue| queue.map(|queue| self.color(Flow::Input, queue)));
            colors.into_iter().flatten().for_each(|color| _ = self.inbox(color));
            output.into_iter().for_each(|queue| _ = self.words(self.color(Flow::Output, queue)));
            while self.transfers[thread].left > 0 && self.sent < MOST_WORDS {
                let words = colors.map(|color| color.map_or(&[][..], |color| self.inboxes[usize::from(color)].front()));
                let before = self.open.1.len();
                let Some(taken) = self.transfers[thread].stream(self.memory, words, &mut self.open.1, scratch) else {
                    break;
                };
                self.sent += self.open.1.len() - before;
                colors.into_iter().zip(taken).for_each(|(color, count)| {
                    color.into_iter().for_each(|it| self.inboxes[usize::from(it)].take(count))
                });
            }
        }
        let is_done = self.transfers[thread].left == 0;
        self.running = self.running & !(1 << thread) | u32::from(!is_done && thread > 0) << thread;
        is_done
    }

    pub fn position(&self) -> [u32; 2] {
        self.state.position.map(u32::from)
    }

    pub fn site(&self) -> Box<Site> {
        Box::new(self.program.site(self.position(), self.state.pc))
    }

    pub fn fault(&mut self) -> Fault {
        let program = self.program;
        Fault::Broken { site: self.site(), problem: self.processor().violation(program).to_string() }
    }

    pub fn leftover(&self) -> Option<Fault> {
        let color = self.inboxes.iter().position(|inbox| inbox.length > 0)? as u8;
        Some(Fault::Undelivered { region: self.program.number, pe: self.position(), color })
    }
}
