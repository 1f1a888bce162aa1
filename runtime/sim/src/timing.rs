//! Keeps time without data. A buffer is then only a count, so a tile of PEs is simulated at once, with a bit for each.
//!
//! Integers that may steer are still followed, and travel beside the counts. If anything else decides a branch or a
//! length, the run is refused. So the cycles and the counters are those of any run on the same integers.

mod band;
mod bits;
mod cores;
mod kin;
mod load;
mod pipe;
mod plan;
mod region;
mod router;
mod stages;
mod threads;
mod tile;

use std::sync::atomic::Ordering;

use rayon::prelude::*;
use waferc_fabric::artifact::Artifact;

use self::kin::Kin;
use self::load::Loader;
use self::plan::Plan;
use self::region::Post;
use self::stages::Stages;
use crate::engine::{Letter, Relays, Slot};
use crate::processor::Program;
use crate::processor::shadow::{Code, Detail, Transfer, Word};
use crate::{Ended, Fault, Options, Progress, Supply, budget};

/// The work between two reports of progress.
const REPORT_WORK: u64 = 1 << 20;

/// If data seems to steer, it starts again with each of `further` in turn.
pub(crate) fn simulate(
    artifact: &Artifact,
    programs: &[Program],
    supply: &dyn Supply,
    options: &Options,
    further: &[Detail],
) -> Result<Ended, Fault> {
    let (loader, needed) =
        (Loader::new(artifact, supply), |detail| programs.iter().map(|it| footprint(it, detail, options)).sum());
    budget::check(needed(Detail::Least), options)?;
    let mut ended = attempt(artifact, programs, &loader, Detail::Least, options);
    // What steers may be no data after all, but among the zeros and the floats that were not followed.
    for &detail in further {
        if matches!(ended, Err(Fault::Steered { .. })) && budget::check(needed(detail), options).is_ok() {
            ended = attempt(artifact, programs, &loader, detail, options);
        }
    }
    ended
}

/// About how many bytes of the host's memory a region takes.
fn footprint(program: &Program, detail: Detail, options: &Options) -> u64 {
    let region = &*program.region;
    let tables =
        region.constants.iter().filter(|it| !it.array.element.is_float()).map(crate::host::planes::constant_extent);
    let known = if detail == Detail::All { 2 * region.data_bytes as usize } else { tables.map(|it| it.len()).sum() };
    let core = size_of::<cores::Core>()
        + program.descriptors * size_of::<crate::processor::Descriptor>()
        + program.threads * size_of::<Transfer>();
    let color = if options.counters { 320 } else { 32 };
    (region.size().iter().product::<usize>() * (core + known * 5 / 4 + region.colors().len() * color)) as u64
}

fn attempt(
    artifact: &Artifact,
    programs: &[Program],
    loader: &Loader,
    detail: Detail,
    options: &Options,
) -> Result<Ended, Fault> {
    let plans: Vec<_> = programs.par_iter().map(|it| Plan::new(it, Code::new(artifact, it, detail), options)).collect();
    let models = kin::models(artifact, &plans, loader)?;
    if !artifact.wires.is_empty() {
        // Forking is far cheaper from within the pool.
        let with = |kins: &[Option<Kin>]| rayon::scope(|_| run(artifact, programs, &plans, kins, loader, options));
        let kins = if options.counters { Vec::new() } else { kin::kins(artifact, &plans, &models, loader.items()) };
        return match with(&kins) {
            // A fault is to name the stage that has met it.
            Err(fault) if fault != Fault::Cancelled && kins.iter().any(Option::is_some) => with(&[]),
            ended => ended,
        };
    }
    // Regions that no wire joins are simulated apart, and once for all that are alike.
    let alone = |(own, &model): (usize, &usize)| {
        (own == model).then(|| run(artifact, programs, &plans[own..=own], &[], loader, options))
    };
    let runs: Vec<_> = models.par_iter().enumerate().with_max_len(1).map(alone).collect();
    let (finishes, counters) = (vec![0; loader.items()], options.counters.then(Vec::new));
    let mut all = Ended { finishes, hops: 0, counters, courses: Vec::new() };
    for ended in models.into_iter().flat_map(|model| runs[model].clone()) {
        let Ended { finishes, hops, counters, courses } = ended?;
        all.finishes.iter_mut().zip(finishes).for_each(|(all, own)| *all = own.max(*all));
        all.counters.iter_mut().zip(counters).for_each(|(all, own)| all.extend(own));
        all.hops += hops;
        all.courses.extend(courses);
    }
    Ok(all)
}

/// Simulates some consecutive regions on one clock.
fn run(
    artifact: &Artifact,
    programs: &[Program],
    plans: &[Plan],
    kins: &[Option<Kin>],
    loader: &Loader,
    options: &Options,
) -> Result<Ended, Fault> {
    let mut stages = Stages::new(plans, kins, loader)?;
    let (mut relays, first, limit) =
        (Relays::new(artifact, programs), plans[0].program.number as usize, options.max_cycles.unwrap_or(u64::MAX));
    let mut feeds = vec![crate::host::channel_words(artifact) * loader.items() as u64; programs[0].gates.len()];
    // A known word passes the relays as its place in this list.
    let (mut words, mut vacant) = (vec![Word::default()], Vec::new());
    let (mut unreported, pes) = (0, stages.regions().map(|it| it.0.pes()).sum::<usize>());
    // With the cores still, wavelets that go round no loop come to rest well within this.
    let longest_drain = |relays: &Relays| 4096 + 4 * relays.slots() as u64 + 256 * pes as u64;
    let mut audit = longest_drain(&relays);
    while let Some(now) = relays.next.into_iter().chain([stages.next()]).min().filter(|&now| now < u64::MAX) {
        if options.cancel.is_some_and(|flag| flag.load(Ordering::Relaxed)) {
            return Err(Fault::Cancelled);
        } else if now >= limit && stages.halted(now) < pes {
            return Err(Fault::TooLong { limit });
        } else if now >= audit {
            let last_turns = stages.regions().map(|(region, lag)| region.last_turn().saturating_add(lag).min(now));
            audit = last_turns.max().unwrap_or(0) + longest_drain(&relays);
            if now >= audit {
                break;
            }
        }
        unreported += stages.cycle(now)?;
        relays.cycle(now, &mut |channel| {
            Ok(feeds[channel].checked_sub(1).map(|left| feeds[channel] = left).map(|()| 0))
        })?;
        let posts = relays.letters.drain(..).map(|(region, Letter { pe, port, color, wavelet })| {
            vacant.extend(wavelet.map(|it| it.word).filter(|&at| at > 0));
            let wavelet = wavelet.map(|it| (it.time(), it.mark(), words[it.word as usize]));
            (region - first, Post { pe, port, color, wavelet })
        });
        stages.receive(now, posts)?;
        for (stage, Post { pe, port, color, wavelet }) in stages.outbox.drain(..) {
            let wavelet = wavelet.map(|(arrival, mark, word)| {
                let at = if word.has_value() { vacant.pop().unwrap_or(words.len() as u32) } else { 0 };
                words.resize(words.len().max(at as usize + 1), word);
                words[at as usize] = word;
                Slot::new(arrival, at, mark)
            });
            relays.receive(now, first + stage, Letter { pe, port, color, wavelet });
        }
        if let Some(tell) = options.progress.filter(|_| unreported >= REPORT_WORK) {
            tell(Progress { cycle: now, halted: stages.halted(now), pes });
            unreported = 0;
        }
    }
    let regions = || stages.regions().map(|it| it.0);
    regions().find_map(|region| region.stall()).map_or(Ok(()), Err)?;
    let finish = |item: usize| stages.regions().map(|(region, lag)| region.finishes[item] + lag).max().unwrap_or(0);
    if finish(loader.items() - 1) > limit {
        return Err(Fault::TooLong { limit });
    }
    Ok(Ended {
        finishes: (0..loader.items()).map(finish).collect(),
        hops: relays.hops + regions().flat_map(|region| &region.bands).map(|band| band.mail.hops).sum::<u64>(),
        counters: options.counters.then(|| regions().map(|region| region.counters()).collect()),
        courses: regions().map(|region| region.course()).collect(),
    })
}
