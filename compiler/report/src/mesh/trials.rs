//! Advice from other builds of the same model. Each is shown only if it wins by more than a prediction is likely to err.

use std::collections::HashMap;

use waferc_fabric::artifact::{Artifact, Region};

use super::Build;
use super::steps::{Steps, pes};
use crate::document::{count, counted};
use crate::facts::{Advice, Place, Total};

/// The least share of the predicted cycles that a build must save.
const MARGIN: f64 = 0.1;
/// So many arguments are named in a sentence.
pub const MOST_NAMES: usize = 3;

#[derive(Clone, Debug, Default)]
pub struct Trials {
    pub tried: Vec<Trial>,
    /// The options of those for which the budget had no room.
    pub untried: Vec<Vec<String>>,
}

#[derive(Clone, Debug)]
pub struct Trial {
    /// Of trials with the same words, only the best is shown.
    pub change: &'static str,
    /// What the user must know before taking it, or nothing.
    pub caveat: &'static str,
    pub options: Vec<String>,
    /// The ports that it keeps resident, and which must not change from call to call. Its saving is then one of host I/O.
    pub resident: Vec<String>,
    /// There is none if the compiler refused the options.
    pub artifact: Option<Artifact>,
}

/// The predicted cycles of a stream, in which each item after the first waits for the slowest region; and those of its I/O.
fn predicted(artifact: &Artifact, items: u64) -> [f64; 2] {
    let own = |it: &Region| it.origins.iter().filter_map(|it| it.note.as_ref()).map(|it| it.critical as f64).sum();
    let first = artifact.prediction.cycles as f64;
    let pace = if artifact.wires.is_empty() { first } else { artifact.regions.iter().map(own).fold(0.0, f64::max) };
    [first + (items - 1) as f64 * pace.min(first), waferc_sim::io_cycles(artifact) as f64 * items as f64]
}

/// The op whose predicted cycles fall most from one build to the other.
fn gains_most(before: &Artifact, after: &Artifact, steps: &Steps) -> Place {
    let mut gains = HashMap::<Place, f64>::new();
    for (artifact, sign) in [(before, 1.0), (after, -1.0)] {
        for it in artifact.regions.iter().flat_map(|region| &region.origins) {
            let cycles = it.note.as_ref().map_or(0.0, |note| note.critical as f64);
            *gains.entry(Place::new(&it.file, it.line, &it.source, &it.op)).or_default() += sign * cycles;
        }
    }
    let gain = |place: &Place| gains.get(place).copied().unwrap_or(0.0);
    steps.places.iter().max_by(|a, b| gain(a).total_cmp(&gain(b))).cloned().unwrap_or_default()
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
    let [cycles, io] = predicted(build.artifact, build.items());
    let judge = |trial: &Trial| {
        let artifact = trial.artifact.as_ref()?;
        let [new_cycles, new_io] = predicted(artifact, build.items());
        let (gain, net) = (cycles - new_cycles, cycles + io - new_cycles - new_io);
        let [old, new, old_io, next_io] = [cycles, new_cycles, io, new_io].map(|it| count(it as u64));
        let (wins, saving, of, place, reason) = if trial.resident.is_empty() {
            let size = counted(artifact.regions.iter().map(pes).sum::<f64>() as usize, "PE");
            let io = if new_io > io { format!(" Host I/O rises from {old_io} to {next_io}.") } else { String::new() };
            let reason = format!("Compiled so, it takes {new} predicted cycles in place of {old}, on {size}.{io}");
            // A run that is shorter than its prediction has less to gain.
            let saving = gain * (build.cycles() as f64 / cycles).min(1.0);
            (
                gain > MARGIN * cycles && net > 0.0,
                saving,
                Total::Cycles,
                gains_most(build.artifact, artifact, steps),
                reason,
            )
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
        let (change, options) = (trial.change.into(), trial.options.clone());
        wins.then(|| Advice { change, reason, place, saves_up_to: saving.round(), of, options, estimate: false })
    };
    let mut all = Vec::from_iter(build.trials.iter().flat_map(|it| &it.tried).filter_map(judge));
    all.sort_by(|a, b| b.saves_up_to.total_cmp(&a.saves_up_to));
    let mut changes = std::collections::HashSet::new();
    all.retain(|advice| changes.insert(advice.change.clone()));
    all
}
