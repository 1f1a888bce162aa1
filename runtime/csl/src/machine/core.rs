//! A core's state, and its turn.
//!
//! A task runs ahead of the routers through all that only its own core can see. Before anything else it waits until
//! they have caught up. Sharing memory or a queue with an operation in flight is a fault, so no result depends on that.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use waferc_fabric::isa::Flow;
use waferc_fabric::routing::Route;
use waferc_fabric::target::MAX_QUEUES;
use waferc_sim::Routers;

use super::elements::Polls;
use super::transfer::Transfer;
use crate::error::Error;
use crate::layout::Layout;
use crate::program::{ColorConfig, Program};

/// What the main thread is doing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    Idle,
    Running,
    /// It waits for the end of an operation on the fabric.
    Blocked,
    /// It tries its instruction again in each turn, and waits for this queue.
    Stalled(Flow, Option<u8>),
}

pub(super) struct Core {
    pub registers: Vec<u32>,
    pub memory: Vec<u8>,
    pub state: State,
    /// The instruction that it is at, or that ended its last task.
    pub pc: u32,
    /// The main thread's clock, and the first cycle in which no operation on the fabric has the datapath.
    pub time: u64,
    pub datapath: u64,
    /// The cycle for which it last asked to be woken.
    pub alarm: u64,
    /// The operations on the fabric whose end the program cannot know of yet.
    pub transfers: Vec<Transfer>,
    /// Masks of task ids.
    pub activated: u32,
    pub blocked: u32,
    /// When it called `unblock_cmd_stream`.
    pub finished: Option<u64>,
    /// The colour of each output queue on wse3. The router is told when a word is sent.
    pub outputs: [Option<u8>; MAX_QUEUES],
    /// The output queues that have been sent to since their last flush.
    pub unflushed: u8,
    /// By flow: the queues whose handlers wait for them to empty.
    pub flushing: [u8; 2],
    /// The queue whose handler is running, until that ends its flush.
    pub flushed: Option<(Flow, u8)>,
    pub colors: BTreeMap<u8, ColorConfig>,
    pub polls: Polls,
}

impl Core {
    pub fn new(layout: &Layout, pe: usize, position: [u32; 2]) -> Self {
        let program = layout.program(pe);
        let mut registers = program.registers.clone();
        registers[..2].copy_from_slice(&position);
        Self {
            registers,
            memory: program.memory.clone(),
            state: State::Idle,
            pc: 0,
            time: 0,
            datapath: 0,
            alarm: 0,
            transfers: Vec::new(),
            activated: program.activated,
            blocked: program.blocked,
            finished: None,
            outputs: program.queues[Flow::Output as usize].map(Option::flatten),
            unflushed: 0,
            flushing: [0; 2],
            flushed: None,
            polls: Polls::default(),
            colors: layout.tiles[pe].colors.clone(),
        }
    }
}

/// A core, with all that it can reach.
pub(super) struct Turn<'t, 'a> {
    pub layout: &'a Layout,
    pub program: &'a Program,
    pub routers: &'t mut Routers<'a>,
    pub routes: &'t mut FxHashMap<Route, u32>,
    pub core: &'t mut Core,
    pub pe: usize,
}

impl Turn<'_, '_> {
    /// Does all that can be done in the routers' present cycle, and sees to it that it gets its next turn.
    pub fn take(&mut self) -> Result<(), Error> {
        let now = self.routers.now();
        if let State::Stalled(..) = self.core.state {
            (self.core.state, self.core.time) = (State::Running, self.core.time.max(now));
        }
        loop {
            self.step_transfers()?;
            match self.core.state {
                State::Blocked | State::Stalled(..) => return Ok(()),
                _ if self.core.time > now => {
                    if self.core.alarm <= now {
                        self.core.alarm = self.core.time;
                        self.routers.wake(self.core.time, self.pe);
                    }
                    return Ok(());
                }
                State::Running => self.execute().map_err(|problem| self.fault(self.core.pc, &problem))?,
                State::Idle => {
                    if !self.start_task() {
                        return Ok(());
                    }
                }
            }
        }
    }

    /// An error at an instruction.
    #[cold]
    pub fn fault(&self, pc: u32, problem: &str) -> Error {
        self.program.sites[pc as usize]
            .error(&self.layout.files, format!("on {}, {problem}", self.layout.name(self.pe)))
    }

    /// The file and the line of an instruction.
    pub fn place(&self, pc: u32) -> String {
        self.program.sites[pc as usize].describe(&self.layout.files)
    }
}
