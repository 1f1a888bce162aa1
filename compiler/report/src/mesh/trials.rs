//! Advice from other builds of the same model. Each is shown only if it wins by more than a prediction is likely to err.

use std::collections::HashMap;

use waferc_fabric::artifact::{Artifact, Origin, Outcome, Region, Trial};

use super::Build;
use super::steps::{Steps, pes};
use crate::document::{count, counted};
use crate::facts::{Advice, Place, Total};

/// The least share of the predicted cycles that a build must save.
const MARGIN: f64 = 0.1;
/// So many arguments are named in a sentence.
pub const MOST_NAMES: usize = 3;

fn origins(artifact: &Artifact) -> impl Iterator<Item = &Origin> {
    artifact.regions.iter().flat_map(|region| &region.origins)
}

fn place(origin: &Origin) -> Place {
    Place::new(&origin.file, origin.line, &origin.source, &origin.op)
}

fn critical(origin: &Origin) -> f64 {
    origin.note.as_ref().map_or(0.0, |note| note.critical as f64)
}

/// The figures of a build, beside the one that it is to beat. In a stream each item waits for the slowest region.
pub fn outcome(built: &Artifact, rival: &Artifact) -> Outcome {
    let mut gains = HashMap::<Place, f64>::new();
    for (artifact, sign) in [(rival, 1.0), (built, -1.0)] {
        origins(artifact).for_each(|it| *gains.entry(place(it)).or_default() += sign * critical(it));
    }
    let gains = origins(rival).enumerate().filter(|(_, it)| it.note.is_some()).map(|(at, it)| (at, gains[&place(it)]));
    let (cycles, own) = (built.prediction.cycles, |it: &Region| it.origins.iter().map(critical).sum::<f64>() as u64);
    let slowest = built.regions.iter().map(own).max().filter(|_| !built.wires.is_empty());
    Outcome {
        cycles,
        pace: slowest.unwrap_or(cycles).min(cycles),
        io_cycles: waferc_sim::io_cycles(built),
        pes: built.regions.iter().map(pes).sum::<f64>() as u64,
        gains_most: gains.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(at, _)| at),
    }
}

/// The predicted cycles of a stream, and those of its I/O.
fn predicted(Outcome { cycles, pace, io_cycles, .. }: Outcome, items: u64) -> [f64; 2] {
    [cycles as f64 + (items - 1) as f64 * pace as f64, io_cycles as f64 * items as f64]
}

/// The first few of some names, and a count of the others.
pub fn listed(names: &[String]) -> String {
    match names {
        [] => String::new(),
        [only] => only.clone(),
        [first @ .., last] if names.len() <= MOST_NAMES => format!("{} and {last}", first.join(", ")),
        _ => format!("{} and {} more", names[..MOST_NAMES].join(", "), names.len() - MOST_NAMES),
    }
}

/// The trials that win, the greatest saving first.
pub fn advice(build: &Build, steps: &Steps) -> Vec<Advice> {
    let Some(trials) = build.trials else { return Vec::new() };
    let [cycles, io] = predicted(outcome(build.artifact, build.artifact), build.items());
    let judge = |trial: &Trial| {
        let outcome = trial.outcome?;
        let [new_cycles, new_io] = predicted(outcome, build.items());
        let (gain, net) = (cycles - new_cycles, cycles + io - new_cycles - new_io);
        let [old, new, old_io, next_io] = [cycles, new_cycles, io, new_io].map(|it| count(it as u64));
        let (wins, saving, of, place, reason) = if trial.resident.is_empty() {
            let size = counted(outcome.pes as usize, "PE");
            let io = if new_io > io { format!(" Host I/O rises from {old_io} to {next_io}.") } else { String::new() };
            let reason = format!("Compiled so, it takes {new} predicted cycles in place of {old}, on {size}.{io}");
            // A run that is shorter than its prediction has less to gain.
            let saving = gain * (build.cycles() as f64 / cycles).min(1.0);
            let place = origins(build.artifact).nth(outcome.gains_most).map(place).unwrap_or_default();
            (gain > MARGIN * cycles && net > 0.0, saving, Total::Cycles, place, reason)
        } else {
            let names = listed(&Vec::from_iter(trial.resident.iter().map(|port| build.argument(port))));
            let reason = format!(
                "If each call has the same {names}, host I/O falls from {old_io} predicted cycles to {next_io}. The \
                 program then takes {new}, against {old}."
            );
            let place = steps.places.first().cloned().unwrap_or_default();
            (net > MARGIN * (cycles + io) && new_io < io, net.min(io - new_io), Total::IoCycles, place, reason)
        };
        let reason = format!("{reason} {}", trial.caveat).trim_end().to_owned();
        let (change, options) = (trial.change.clone(), trial.options.clone());
        wins.then(|| Advice { change, reason, place, saves_up_to: saving.round(), of, options, estimate: false })
    };
    let mut all = Vec::from_iter(trials.tried.iter().filter_map(judge));
    all.sort_by(|a, b| b.saves_up_to.total_cmp(&a.saves_up_to));
    let mut changes = std::collections::HashSet::new();
    all.retain(|advice| changes.insert(advice.change.clone()));
    all
}
