//! Proves an artifact legal, without its data and without time. It reads only the artifact and a defect map.
//!
//! The nets are rebuilt from the route tables. Then each core's code is followed with its coordinates and constants
//! known and its data not, and what it sends goes over those nets as counted runs of words, with the least buffering.
//!
//! PEs are followed by classes. Where that leaves anything assumed, they are also followed one by one, as far as a
//! share of the work goes: that forgets less, and tries the orders in which a change of route could race with a word.
//!
//! An artifact is refused only for a fault that is certain. Where data steers, a guess is followed and the report says
//! so; a fault that is met after a guess counts only if sample arguments, with nothing guessed, meet one too.

mod buffers;
mod bytes;
mod classes;
mod core;
mod devices;
mod host;
mod ledger;
mod lifetimes;
mod machine;
mod memory;
mod nets;
mod program;
mod replicas;
mod report;
mod trials;
mod word;

use waferc_fabric::artifact::Artifact;
use waferc_fabric::defects::DefectMap;

use self::ledger::Ledger;
use self::nets::Nets;
use self::program::Program;
pub use self::report::{Assumption, Finding, Property, Reason, Report, Site};
use self::trials::{Outcome, Trials};

/// The default limit on work.
const WORK: u64 = 450_000_000;
/// Following PEs one by one gets one part in so many of the limit, and that on top of it.
const SINGLE_SHARE: u64 = 15;
/// It gets more where it has to settle a doubt.
const CONFUSED_SHARE: u64 = 3;
/// It is otherwise not begun unless that would take each PE through its code, or through so many instructions.
const LEAST_DEPTH: u64 = 1000;
/// Some 18 wafers' worth. Beyond it the routes would take too many gigabytes.
const MAX_PES: u64 = 1 << 24;

#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Options<'a> {
    /// The wafers at hand, in order, if they are known.
    pub defects: &'a [&'a DefectMap],
    /// Replaces the limit on work. A unit is about one instruction followed.
    pub work: Option<u64>,
    /// Checks a small program as a large one is checked, by classes alone.
    pub only_classes: bool,
}

/// Returns what was proved and assumed, or the first certain fault.
pub fn check(artifact: &Artifact, options: &Options) -> Result<Report, Finding> {
    artifact.validate().map_err(|fault| Finding::new(Property::Form, fault, "`waferc compile` makes a new one"))?;
    devices::check_one_map(artifact)?;
    let pes = artifact.regions.iter().map(|region| u64::from(region.width) * u64::from(region.height)).sum();
    let mut report = Report { pes, proved: vec![Property::Form], ..Report::default() };
    if !options.defects.is_empty() {
        let unfit = |cause: String| Finding::new(Property::Wafer, cause, "bind it to this wafer with `waferc remap`");
        for number in 0..artifact.wafers() {
            let map =
                options.defects.get(number as usize).ok_or_else(|| unfit(format!("wafer {number} has no map")))?;
            map.admit_wafer(artifact, number).map_err(|fault| unfit(fault.to_string()))?;
        }
        report.proved.push(Property::Wafer);
    }
    let (regions, artifact) = (artifact.regions.len(), &*replicas::first(artifact));
    let copies = (regions / artifact.regions.len().max(1)).max(1) as u64;
    let limit = if pes / copies > MAX_PES { 0 } else { options.work.unwrap_or(WORK) };
    let (artifact, mut ledger) = (&*host::with_host(artifact), Ledger::new(limit));
    let programs = (0..artifact.regions.len() as u32).map(|number| Program::new(artifact, number, &mut ledger));
    let programs = programs.collect::<Result<Vec<_>, _>>()?;
    let nets = if ledger.is_spent() { None } else { Some(Nets::new(artifact, &mut ledger)?) };
    let Some(nets) = nets.filter(|_| !ledger.is_spent()) else {
        report.assumptions.push(Assumption { reason: Reason::WorkLimit, site: None, instructions: 0 });
        return Ok(Report { work: limit, ..report });
    };
    report.proved.extend([Property::Routes, Property::Buffers]);

    let (count, broken) = nets.survey(artifact.regions.iter().any(|region| !region.reroutes.is_empty()));
    let trials = Trials { artifact, programs: &programs, nets: &nets, limit: ledger.left, by_class: true };
    let mut outcome = trials.run(&mut ledger);
    let mut work = Ledger::new(limit).left - ledger.left;
    let is_proved = outcome.as_ref().is_ok_and(|it| it.unread.is_none() && it.doubt.is_none())
        && ledger.assumed.keys().all(|key| key.0 == Reason::Refill);
    // Classes forget a known word that crosses the fabric, so its receivers may have guessed against its sender.
    let is_confused = outcome.as_ref().is_ok_and(|it| it.doubt.is_some()) && ledger.has_assumed(Reason::DataProtocol);
    let share = if is_confused { CONFUSED_SHARE } else { SINGLE_SHARE };
    let mut single = Ledger::new(options.work.unwrap_or(WORK) / share);
    let depth = |it: &Program| nets.pes_of(it.number).len() as u64 * LEAST_DEPTH.min(it.code.len() as u64);
    let is_small = programs.iter().map(depth).sum::<u64>() <= single.left as u64;
    if is_confused || !is_proved && !options.only_classes && is_small {
        let limit = single.left;
        let own = Trials { limit, by_class: false, ..trials }.run(&mut single)?;
        work += limit - single.left;
        if is_confused || own.unread.is_none() {
            (outcome, ledger) = (Ok(own), single);
        }
    }
    let Outcome { unread, doubt } = outcome?;
    report.doubts.extend(doubt);
    for (&(reason, region, index), &pe) in &ledger.assumed {
        match report.assumptions.last_mut().filter(|last| last.reason == reason) {
            Some(last) => last.instructions += 1,
            None => {
                let site = Some(programs[region as usize].site(pe, index));
                report.assumptions.push(Assumption { reason, site, instructions: 1 });
            }
        }
    }
    if unread.is_some() {
        report.assumptions.push(Assumption { reason: Reason::WorkLimit, site: unread, instructions: 1 });
    }
    if report.assumptions.iter().any(|it| matches!(it.reason, Reason::WorkLimit | Reason::LargeStep)) {
        report.doubts.extend(broken);
    }
    let followed = [Property::Instructions, Property::Delivery, Property::Progress];
    if report.assumptions.is_empty() {
        report.proved.extend(followed);
    } else if report.doubts.is_empty() {
        report.conditional.extend(followed);
    }
    Ok(Report { nets: copies * count, work: work as u64, ..report })
}
