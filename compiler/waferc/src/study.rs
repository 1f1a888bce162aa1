//! What only a model can tell a report: the names of its arguments, and how it fares under other options.
//!
//! The work of a compile is reckoned from the build at hand, never from the clock, so the same trials are made everywhere.

mod candidates;

use std::sync::atomic::AtomicBool;

use waferc_fabric::artifact;
use waferc_report::mesh::{Trial, Trials};

use self::candidates::Candidate;
use crate::{Artifact, CompileOptions, Error, Mapping, Model};

/// The work of all trials together, in steps that are compiled for a small region of a given size: a few seconds.
const BUDGET: f64 = 400.0;
/// Any compile costs as much as so many steps.
const FIXED_STEPS: f64 = 8.0;
/// A search for the regions' sizes costs as much as so many compiles for one size.
const SEARCH: f64 = 6.0;
/// Each so many PEs cost as much again as a small region.
const LARGE_PES: f64 = 16_384.0;

/// The default knows nothing, and so advises no option.
#[derive(Clone, Debug, Default)]
pub struct Study {
    pub(crate) names: Vec<String>,
    pub(crate) trials: Option<Trials>,
}

#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct StudyOptions<'a> {
    /// The most builds to try. By default, as many as fit a fixed budget of work.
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
    (steps as f64 + FIXED_STEPS) * search * (1.0 + pes / LARGE_PES)
}

impl Model {
    /// Compiles the model under options that might beat `artifact`, which it was compiled to under `mapping`. Give the outcome to
    /// [`Artifact::report_with`] or [`Artifact::profile_with`].
    pub fn study(&self, artifact: &Artifact, mapping: &Mapping, options: &StudyOptions) -> Result<Study, Error> {
        let (mut trials, mut left) = (Trials::default(), BUDGET);
        let how = CompileOptions { cancel: options.cancel, ..CompileOptions::default() };
        for Candidate { mapping, trial } in candidates::list(artifact, mapping, options.is_stream) {
            let work = work(&artifact.compiled, &mapping);
            if options.trials.map_or(work > left, |most| trials.tried.len() >= most) {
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
            trials.tried.push(Trial { artifact: built.map(|built| built.compiled), ..trial });
        }
        Ok(Study { names: self.argument_names(), trials: Some(trials) })
    }
}
