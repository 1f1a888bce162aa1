//! Runs a layout for a host, which copies words in and out and launches functions.

mod core;
mod diagnose;
mod elements;
mod execute;
mod requests;
mod stream;
mod tasks;
mod transfer;

use std::sync::atomic::{AtomicBool, Ordering};

use rustc_hash::FxHashMap;
use waferc_fabric::routing::Route;
use waferc_sim::Routers;

use self::core::{Core, Turn};
use self::stream::Pattern;
use crate::architecture::OFFSET;
use crate::error::Error;
use crate::layout::Layout;
use crate::program::{Symbol, load, store};

/// Some of a layout's PEs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rectangle {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
}

/// What a word of the host is on a PE. A 16-bit element travels in the low half of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    Bits16 = 2,
    Bits32 = 4,
}

/// What ends a launch early. The default lets it run to its end.
#[derive(Clone, Copy, Default)]
pub struct Limits<'a> {
    pub max_cycles: Option<u64>,
    /// Set this from another thread to end it.
    pub cancel: Option<&'a AtomicBool>,
}

/// A layout's PEs, whose memory, queues and routes stay from launch to launch.
pub struct Machine<'a> {
    layout: &'a Layout,
    routers: Routers<'a>,
    /// The number of each route in the routers' table.
    routes: FxHashMap<Route, u32>,
    cores: Vec<Core>,
    /// What has left it in the middle of a launch, for good.
    fault: Option<Error>,
}

impl<'a> Machine<'a> {
    pub fn new(layout: &'a Layout) -> Self {
        let routers = Routers::rectangle(&layout.target, layout.size, OFFSET);
        let cores = (0..layout.tiles.len()).map(|pe| Core::new(layout, pe, routers.position(pe))).collect();
        let mut machine = Self { layout, routers, routes: FxHashMap::default(), cores, fault: None };
        (0..layout.tiles.len()).for_each(|pe| machine.turn(pe).load());
        machine
    }

    fn turn(&mut self, pe: usize) -> Turn<'_, 'a> {
        let Self { layout, routers, routes, cores, .. } = self;
        Turn { layout, program: layout.program(pe), routers, routes, core: &mut cores[pe], pe }
    }

    fn symbol(&self, pe: usize, name: &str) -> Result<Symbol, String> {
        self.layout.program(pe).symbols.get(name).copied().ok_or_else(|| {
            if self.layout.names.iter().any(|it| it == name) {
                format!(
                    "{} does not export \"{name}\"; add an `@export_symbol` for it to that PE's program",
                    self.layout.name(pe)
                )
            } else {
                format!("the layout exports no \"{name}\"; use one of: {}", self.layout.names.join(", "))
            }
        })
    }

    /// Each PE of a rectangle, and the address of so many elements of a symbol there.
    fn locate(
        &self,
        name: &str,
        pes: Rectangle,
        width: Width,
        count: usize,
        writes: bool,
    ) -> Result<Vec<(usize, usize)>, Error> {
        let (Rectangle { x, y, .. }, [columns, rows]) = (pes, self.layout.size);
        if x.saturating_add(pes.width) > columns || y.saturating_add(pes.height) > rows {
            return Err(
                format!("the copy reaches beyond the rectangle; keep within its {columns} by {rows} PEs").into()
            );
        }
        let members = (y..y + pes.height).flat_map(|y| (x..x + pes.width).map(move |x| (y * columns + x) as usize));
        let place = |pe| {
            let Symbol::Pointer(reg) = self.symbol(pe, name)? else {
                return Err(format!("\"{name}\" is a function; launch it").into());
            };
            let pattern =
                Pattern::line(self.cores[pe].registers[reg as usize], count.min(1 << 20) as u32, 1, width as usize);
            let checked = pattern.check(self.layout.program(pe), writes);
            checked.map_err(|problem| format!("the copy of \"{name}\" on {} {problem}", self.layout.name(pe)))?;
            Ok((pe, pattern.start()))
        };
        members.filter(|_| count > 0).map(place).collect()
    }

    /// Copies words to where an exported pointer points. Each PE in turn, row by row, gets an equal share.
    pub fn write(&mut self, symbol: &str, pes: Rectangle, width: Width, words: &[u32]) -> Result<(), Error> {
        let shares = pes.width as usize * pes.height as usize;
        if !words.len().is_multiple_of(shares) {
            return Err(
                format!("{} words do not divide among {shares} PEs; give each the same number", words.len()).into()
            );
        }
        let count = words.len() / shares.max(1);
        for ((pe, start), share) in
            self.locate(symbol, pes, width, count, true)?.into_iter().zip(words.chunks(count.max(1)))
        {
            for (address, &word) in (start..).step_by(width as usize).zip(share) {
                store(&mut self.cores[pe].memory, address, width as usize, word);
            }
        }
        Ok(())
    }

    /// Copies `count` words from each PE, in the same order.
    pub fn read(&self, symbol: &str, pes: Rectangle, width: Width, count: usize) -> Result<Vec<u32>, Error> {
        let share = |(pe, start): (usize, usize)| {
            (0..count).map(move |at| load(&self.cores[pe].memory, start + at * width as usize, width as usize))
        };
        Ok(self.locate(symbol, pes, width, count, false)?.into_iter().flat_map(share).collect())
    }

    /// Calls an exported function on every PE, with the bits of its arguments, and runs until nothing moves. Returns the
    /// cycles until the last PE called `unblock_cmd_stream`.
    pub fn launch(&mut self, function: &str, arguments: &[u32], limits: &Limits) -> Result<u64, Error> {
        self.fault.clone().map_or(Ok(()), Err)?;
        let routine = |pe| match self.symbol(pe, function)? {
            Symbol::Function(routine) => match self.layout.program(pe).routines[routine as usize].numbers.len() {
                wanted if wanted == arguments.len() => Ok(routine),
                wanted => Err(format!("\"{function}\" is given {} arguments; give it {wanted}", arguments.len())),
            },
            Symbol::Pointer(_) => Err(format!("\"{function}\" is no function; copy to or from it")),
        };
        let routines = (0..self.cores.len()).map(routine).collect::<Result<Vec<_>, _>>()?;
        let start = self.cores.iter().map(|core| core.time).fold(self.routers.now(), u64::max) + 1;
        for (pe, routine) in routines.into_iter().enumerate() {
            self.turn(pe).launch(routine, arguments, start);
        }
        self.fault = self.run(start, limits).and_then(|()| self.diagnose()).err();
        self.fault.clone().map_or(Ok(()), Err)?;
        Ok(self.cores.iter().filter_map(|core| core.finished).max().unwrap_or(start) - start)
    }

    fn run(&mut self, start: u64, limits: &Limits) -> Result<(), Error> {
        // With the cores still, wavelets that go round no loop come to rest well within this.
        let (drain, mut busy) = (4096 + 1024 * self.cores.len() as u64, start);
        while let Some(now) = self.routers.due() {
            if limits.cancel.is_some_and(|flag| flag.load(Ordering::Relaxed)) {
                return Err(String::from("the run was cancelled").into());
            } else if let Some(limit) = limits.max_cycles.filter(|&limit| now - start > limit) {
                return Err(self.overrun(limit));
            } else if now > busy + drain {
                return Err(self.circling());
            }
            let (Self { layout, routers, routes, cores, .. }, mut outcome) = (&mut *self, Ok(()));
            routers.cycle(now, |routers, pe| {
                if outcome.is_ok() {
                    outcome =
                        Turn { layout, program: layout.program(pe), routers, routes, core: &mut cores[pe], pe }.take();
                    busy = busy.max(cores[pe].time).max(now);
                }
            });
            outcome?;
        }
        Ok(())
    }
}
