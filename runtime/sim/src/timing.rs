//! Keeps time without data. A buffer is then only a count, so a tile of PEs is simulated at once, with a bit for each.
//!
//! Integers that may steer are still followed, and travel beside the counts. If anything else decides a branch or a
//! length, the run is refused. So the cycles and the counters are those of any run on the same integers.

mod band;
mod bits;
mod cores;
mod load;
mod pipe;
mod plan;
mod region;
mod router;
mod threads;
mod tile;

use std::sync::atomic::Ordering;

use rayon::prelude::*;
use waferc_fabric::artifact::Artifact;

use self::load::Loader;
use self::plan::Plan;
use self::region::Region;
use crate::engine::{Letter, Relays, Slot};
use crate::processor::Program;
use crate::processor::shadow::{Code, Detail, Transfer, Word};
use crate::{Ended, Fault, Options, Progress, Supply, budget};

/// The work between two reports of progress.
const REPORT_WORK: u64 = 1 << 20;

pub(crate) fn simulate(
    artifact: &Artifact,
    programs: &[Program],
    supply: &dyn Supply,
    options: &Options,
) -> Result<Ended, Fault> {
    let (loader, needed) =
        (Loader::new(artifact, supply), |detail| programs.iter().map(|it| footprint(it, detail, options)).sum());
    budget::check(needed(Detail::Least), options)?;
    let mut ended = attempt(artifact, programs, &loader, Detail::Least, options);
    // What steers may be no data after all, but among the zeros and the floats that were not followed.
    for detail in [Detail::Fills, Detail::All] {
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
    let plans: Vec<_> =
        programs.par_iter().map(|it| Plan::new(it, Code::new(artifact, it, detail), options.counters)).collect();
    if !artifact.wires.is_empty() {
        // Forking is far cheaper from within the pool.
        return rayon::scope(|_| run(artifact, programs, &plans, loader, options));
    }
    // Regions that no wire joins are simulated apart, and once for all that are alike in their code, links and integers.
    let given = (0..programs.len() as u32).map(|region| loader.given(region)).collect::<Result<Vec<_>, _>>()?;
    let bare = Vec::from_iter(artifact.regions.iter().map(|region| {
        let mut bare = region.clone();
        bare.binding.clone_from(&artifact.regions[0].binding);
        bare.origins.iter_mut().for_each(|origin| origin.note = None);
        bare
    }));
    let is_alike = |a: usize, b: usize| {
        let [first, second] = [a, b].map(|at| &artifact.regions[at]);
        [first, second].iter().all(|it| it.binding.relays.is_empty())
            && (&plans[a].links, &plans[a].code.private, &given[a])
                == (&plans[b].links, &plans[b].code.private, &given[b])
            && bare[a] == bare[b]
    };
    let models =
        Vec::from_iter((0..programs.len()).map(|own| (0..own).find(|&other| is_alike(other, own)).unwrap_or(own)));
    let alone = |(own, &model): (usize, &usize)| {
        (own == model).then(|| run(artifact, programs, &plans[own..=own], loader, options))
    };
    let runs: Vec<_> = models.par_iter().enumerate().with_max_len(1).map(alone).collect();
    let mut all = Ended { finishes: vec![0; loader.items()], hops: 0, counters: options.counters.then(Vec::new) };
    for ended in models.into_iter().flat_map(|model| runs[model].clone()) {
        let Ended { finishes, hops, counters } = ended?;
        all.finishes.iter_mut().zip(finishes).for_each(|(all, own)| *all = own.max(*all));
        all.counters.iter_mut().zip(counters).for_each(|(all, own)| all.extend(own));
        all.hops += hops;
    }
    Ok(all)
}

/// Simulates some consecutive regions on one clock.
fn run(
    artifact: &Artifact,
    programs: &[Program],
    plans: &[Plan],
    loader: &Loader,
    options: &Options,
) -> Result<Ended, Fault> {
    let mut regions = plans.iter().map(|plan| Region::new(plan, loader)).collect::<Result<Vec<_>, _>>()?;
    let (mut relays, first, limit) =
        (Relays::new(artifact, programs), plans[0].program.number as usize, options.max_cycles.unwrap_or(u64::MAX));
    let mut feeds = vec![crate::host::channel_words(artifact) * loader.items() as u64; programs[0].gates.len()];
    // A known word passes the relays as its place in this list.
    let (mut words, mut vacant) = (vec![Word::default()], Vec::new());
    let (mut unreported, pes) = (0, regions.iter().map(Region::pes).sum::<usize>());
    // With the cores still, wavelets that go round no loop come to rest well within this.
    let longest_drain = |relays: &Relays| 4096 + 4 * relays.slots() as u64 + 256 * pes as u64;
    let mut audit = longest_drain(&relays);
    while let Some(now) = regions.iter().map(Region::next).chain(relays.next).min().filter(|&now| now < u64::MAX) {
        let progress =
            |regions: &[Region]| Progress { cycle: now, halted: regions.iter().map(Region::halted).sum(), pes };
        if options.cancel.is_some_and(|flag| flag.load(Ordering::Relaxed)) {
            return Err(Fault::Cancelled);
        } else if now >= limit && progress(&regions).halted < pes {
            return Err(Fault::TooLong { limit });
        } else if now >= audit {
            let tiles = || regions.iter().flat_map(|region| &region.bands).flat_map(|band| &band.tiles);
            let last_turn = regions.iter().flat_map(|region| &region.bands).map(|band| band.cores.last_turn).max();
            let last_turn = if tiles().any(|tile| tile.threads.paying.any()) { now } else { last_turn.unwrap_or(0) };
            audit = last_turn + longest_drain(&relays);
            if now >= audit {
                break;
            }
        }
        for region in regions.iter_mut().filter(|region| region.next() <= now) {
            unreported += region.cycle(now, loader)?;
        }
        relays.cycle(now, &mut |channel| {
            Ok(feeds[channel].checked_sub(1).map(|left| feeds[channel] = left).map(|()| 0))
        })?;
        for (region, letter) in relays.letters.drain(..) {
            let wavelet = letter.wavelet.map(|it| (it.time(), it.mark(), words[it.word as usize]));
            vacant.extend(letter.wavelet.map(|it| it.word).filter(|&at| at > 0));
            regions[region - first].receive(letter, wavelet, now);
        }
        for (region, band) in
            (first..).zip(&mut regions).flat_map(|(at, it)| it.bands.iter_mut().map(move |band| (at, band)))
        {
            for (pe, port, color, wavelet) in band.mail.relayed.drain(..) {
                let wavelet = wavelet.map(|(arrival, mark, word)| {
                    let at = if word.has_value() { vacant.pop().unwrap_or(words.len() as u32) } else { 0 };
                    words.resize(words.len().max(at as usize + 1), word);
                    words[at as usize] = word;
                    Slot::new(arrival, at, mark)
                });
                relays.receive(now, region, Letter { pe, port, color, wavelet });
            }
        }
        if let Some(tell) = options.progress.filter(|_| unreported >= REPORT_WORK) {
            tell(progress(&regions));
            unreported = 0;
        }
    }
    regions.iter().find_map(Region::stall).map_or(Ok(()), Err)?;
    Ok(Ended {
        finishes: (0..loader.items())
            .map(|item| regions.iter().map(|it| it.finishes[item]).max().unwrap_or(0))
            .collect(),
        hops: relays.hops + regions.iter().flat_map(|region| &region.bands).map(|band| band.mail.hops).sum::<u64>(),
        counters: options.counters.then(|| regions.iter().map(Region::counters).collect()),
    })
}
