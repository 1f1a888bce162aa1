//! Computes results without time. Reads block, so they are the same in any order and with any larger buffers.
//!
//! It goes in rounds. All cores that can go on do so as far as their words allow, on the host's threads; then what they
//! have sent passes the routers, whole messages at a time.

mod core;
mod routers;

use std::ops::Range;
use std::sync::atomic::Ordering;

use rayon::prelude::*;
use waferc_fabric::artifact::Artifact;
use waferc_fabric::routing::Direction;

use self::core::{Core, Parcel, Pause};
use self::routers::Routers;
use crate::course::Course;
use crate::host::{Host, Memory};
use crate::processor::Program;
use crate::sram::Sram;
use crate::{Fault, Options, Progress};

/// The fewest cores that are worth handing to another thread.
const SHARE: usize = 16;
/// So many cores run between two reports of progress, or one that has used its whole round.
const REPORT_WORK: usize = 1 << 14;
/// The words that the host streams into a channel at a time.
const FEED_WORDS: usize = 1 << 16;

/// All PEs, through all regions and row by row.
struct Machine<'a> {
    /// A core is taken out while it runs.
    cores: Vec<Option<Box<Core<'a>>>>,
    ready: Vec<u32>,
    /// Those that are far ahead of their readers, and go on only when no other can.
    hasty: Vec<u32>,
}

impl<'a> Machine<'a> {
    fn core(&mut self, pe: u32) -> &mut Core<'a> {
        self.cores[pe as usize].as_mut().expect("no core runs between rounds")
    }

    /// Something has come that a core may be waiting for.
    fn stir(&mut self, pe: u32) {
        self.core(pe).has_news = true;
        if !self.core(pe).has_halted() {
            self.wake(pe);
        }
    }

    fn wake(&mut self, pe: u32) {
        if !std::mem::replace(&mut self.core(pe).is_listed, true) {
            self.ready.push(pe);
        }
    }
}

struct Cores<'a, 'b>(&'b mut [Option<Box<Core<'a>>>]);

impl Memory for Cores<'_, '_> {
    fn bytes(&mut self, pe: usize, range: Range<usize>) -> Option<&mut [u8]> {
        Some(&mut self.0[pe].as_mut()?.memory[range])
    }
}

pub(crate) fn simulate(
    artifact: &Artifact,
    programs: &[Program],
    srams: &mut [Sram],
    host: &mut Host,
    options: &Options,
) -> Result<Vec<Course>, Fault> {
    let mut cores = Vec::new();
    for (program, sram) in programs.iter().zip(srams) {
        let width = program.region.width;
        cores.extend(
            (0..)
                .zip(sram.each())
                .map(|(pe, memory)| Some(Box::new(Core::new(program, [pe % width, pe / width], memory)))),
        );
    }
    let mut machine = Machine { cores, ready: Vec::new(), hasty: Vec::new() };
    let mut routers = Routers::new(artifact, programs, &mut machine)?;
    for index in 0..programs.len() {
        host.start(index, &mut Cores(&mut machine.cores[routers.pes_of(index)]))?;
    }
    (0..machine.cores.len() as u32).for_each(|pe| machine.wake(pe));
    // Forking is far cheaper from within the pool.
    rayon::scope(|_| run(programs, &mut machine, &mut routers, host, options))?;
    let (blocked, mut cores) =
        (machine.cores.iter().flatten().filter(|core| !core.has_halted()).count(), machine.cores.iter().flatten());
    if let Some(core) = cores.clone().find(|core| !core.has_halted()) {
        return Err(Fault::Stuck { blocked, site: core.site() });
    }
    cores.find_map(|core| core.leftover()).or_else(|| routers.leftover()).map_or(Ok(()), Err)?;
    let courses = |region| machine.cores[routers.pes_of(region)].iter().flatten().map(|core| core.course);
    Ok(Vec::from_iter((0..programs.len()).map(|region| courses(region).fold(Course::default(), Course::and))))
}

fn run(
    programs: &[Program],
    machine: &mut Machine,
    routers: &mut Routers,
    host: &mut Host,
    options: &Options,
) -> Result<(), Fault> {
    let (mut halted, mut round, mut unreported) = (vec![0; programs.len()], Vec::new(), 0);
    loop {
        if options.cancel.is_some_and(|flag| flag.load(Ordering::Relaxed)) {
            return Err(Fault::Cancelled);
        } else if machine.ready.is_empty() {
            std::mem::swap(&mut machine.ready, &mut machine.hasty);
        }
        if machine.ready.is_empty()
            && (halted[0] == routers.pes_of(0).len() || !feed(&programs[0], machine, routers, host)?)
        {
            return Ok(());
        }
        machine.ready.sort_unstable();
        round.extend(
            machine.ready.drain(..).filter_map(|pe| Some((pe, machine.cores[pe as usize].take()?, Pause::Blocked))),
        );
        round
            .par_iter_mut()
            .with_min_len(SHARE)
            .for_each_init(Vec::new, |scratch, (_, core, pause)| *pause = core.run(scratch));
        let pauses = Vec::from_iter(round.drain(..).map(|(pe, core, pause)| {
            machine.cores[pe as usize] = Some(core);
            (pe, pause)
        }));
        unreported += pauses.iter().map(|it| if it.1 == Pause::Yielded { REPORT_WORK } else { 1 }).sum::<usize>();
        if let Some(tell) = options.progress.filter(|_| unreported >= REPORT_WORK.max(machine.cores.len())) {
            let cycle = machine.cores.iter().flatten().map(|core| core.course.busy).max().unwrap_or(0);
            tell(Progress { cycle, halted: halted.iter().sum(), pes: machine.cores.len() });
            unreported = 0;
        }
        for (pe, pause) in pauses {
            // It stays listed until here, so that it is listed once.
            let is_hasty = routers.send(machine, pe)?;
            let goes_on = match pause {
                Pause::Blocked => machine.core(pe).has_news,
                Pause::Yielded => true,
                Pause::Changes => routers.change(machine, pe)? || machine.core(pe).has_news,
                Pause::Faulted => return Err(machine.core(pe).fault()),
                Pause::Halted => {
                    let index = machine.core(pe).program.number as usize;
                    let pes = routers.pes_of(index);
                    halted[index] += 1;
                    if halted[index] == pes.len()
                        && host.finish(index, 0, &mut Cores(&mut machine.cores[pes.clone()]))?
                    {
                        halted[index] = 0;
                        for other in pes.map(|other| other as u32) {
                            machine.core(other).restart();
                            machine.wake(other);
                        }
                    }
                    halted[index] == 0
                }
            };
            machine.core(pe).is_listed = goes_on;
            if is_hasty { &mut machine.hasty } else { &mut machine.ready }.extend(goes_on.then_some(pe));
        }
    }
}

/// Streams more words into each of the host's channels, and says whether there were any.
fn feed(program: &Program, machine: &mut Machine, routers: &mut Routers, host: &mut Host) -> Result<bool, Fault> {
    let mut has_fed = false;
    for (channel, gate) in program.gates.iter().filter(|gate| gate.other.is_none()).enumerate() {
        let words =
            std::iter::from_fn(|| host.feed(channel).transpose()).take(FEED_WORDS).collect::<Result<Vec<_>, _>>()?;
        if !words.is_empty() {
            has_fed = true;
            routers.pass(
                machine,
                (gate.row * program.region.width, Direction::West),
                gate.color,
                Parcel::of(&words),
            )?;
        }
    }
    Ok(has_fed)
}
