//! Compiles a model under other options, for a report's advice.
//!
//! The work of a compile is reckoned from the build at hand, never from the clock, so the same trials are made everywhere.

mod candidates;

use std::sync::atomic::AtomicBool;

use waferc_fabric::array::Part;
use waferc_fabric::artifact::{self, Trial, Trials};

use self::candidates::Candidate;
use crate::{Artifact, CompileOptions, Error, Mapping, Model};

/// The work of all trials together, in steps that are compiled for a small region of a given size: a few seconds.
const BUDGET: f64 = 400.0;
/// A large program gets so many times the work of its own compile. Its likeliest trial may take twice that, as a region with
/// sides twice as long does.
const COMPILES: f64 = 2.0;
/// Any compile costs as much as so many steps.
const FIXED_STEPS: f64 = 8.0;
/// A search for the regions' sizes costs as much as so many compiles for one size.
const SEARCH: f64 = 6.0;
/// Each so many PEs cost as much again as a small region.
const LARGE_PES: f64 = 16_384.0;

/// The default knows nothing, and so advises no option.
#[derive(Clone, Debug, Default)]
pub struct Study {
    pub(crate) trials: Option<Trials>,
}

#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct StudyOptions<'a> {
    /// The most builds to try. By default, as many as fit a budget of work: a few seconds, or two compiles of a large program.
    pub trials: Option<usize>,
    /// Whether the report is on a stream of several items.
    pub is_stream: bool,
    /// Set this from another thread to end the study with [`Error::Cancelled`].
    pub cancel: Option<&'a AtomicBool>,
}

fn work(built: &artifact::Artifact, mapping: &Mapping) -> f64 {
    let steps = built.regions.iter().flat_map(|region| &region.origins).filter(|it| it.note.is_some()).count();
    let given = mapping.region.or(mapping.plan.constraints.place(0).size).filter(|_| built.regions.len() == 1);
    let pes = |[width, height]: [usize; 2]| width as f64 * height as f64;
    let (search, pes) =
        given.map_or((SEARCH, built.regions.iter().map(|it| pes(it.size())).sum()), |it| (1.0, pes(it)));
    // A pin keeps layers from being rerolled.
    let rows = |it: &artifact::Resident| if let Part::Stack(layers) = &it.port.part { layers.len() } else { 1 };
    let layers = built.arguments.iter().map(rows).max().filter(|_| !mapping.plan.constraints.pins.is_empty());
    ((steps * layers.unwrap_or(1)) as f64 + FIXED_STEPS) * search * (1.0 + pes / LARGE_PES)
}

impl Artifact {
    /// Stores a study's trials, so that a report on this artifact gives their advice, even once it has been saved.
    pub fn keep(&mut self, study: &Study) {
        self.compiled.trials.clone_from(&study.trials);
    }
}

impl Model {
    /// Compiles the model under options that might beat `artifact`, which it was compiled to under `mapping`. Give the outcome to
    /// [`Artifact::report_with`] or [`Artifact::profile_with`].
    pub fn study(&self, artifact: &Artifact, mapping: &Mapping, options: &StudyOptions) -> Result<Study, Error> {
        let share = COMPILES * work(&artifact.compiled, mapping);
        let (mut trials, mut left) = (Trials::default(), BUDGET.max(share));
        let how = CompileOptions { cancel: options.cancel, ..CompileOptions::default() };
        for Candidate { mapping, trial } in candidates::list(artifact, mapping, options.is_stream) {
            let work = work(&artifact.compiled, &mapping);
            let room = if trials.tried.is_empty() { left.max(2.0 * share) } else { left };
            if options.trials.map_or(work > room, |most| trials.tried.len() >= most) {
                trials.untried.push(trial.options);
                continue;
            }
            left -= work;
            let built = match self.compile_with(&Mapping { skip_check: true, ..mapping }, &how) {
                Err(Error::Cancelled) => return Err(Error::Cancelled),
                built => built.ok(),
            };
            // A hand-written kernel may take its shapes from the region, and is then another program.
            let shapes =
                |it: &Artifact| Vec::from_iter(it.arguments().into_iter().chain(it.results()).map(|it| it.shape));
            let built = built.filter(|built| shapes(built) == shapes(artifact));
            let outcome = built.map(|built| waferc_report::mesh::outcome(&built.compiled, &artifact.compiled));
            trials.tried.push(Trial { outcome, ..trial });
        }
        Ok(Study { trials: Some(trials) })
    }
}
