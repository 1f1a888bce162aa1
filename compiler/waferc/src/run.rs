//! Runs an artifact on the simulated fabric. The host only loads arguments and reads results back.

use std::sync::atomic::AtomicBool;

use waferc_sim::{Fault, Residence};
pub use waferc_sim::{Mode as RunMode, Peers};

use crate::arrays::{Side, Signature, Supply};
use crate::{Arrays, Artifact, Comparison, Diagnostic, Error, Tolerance, Weights};

/// How to run. The default runs to the end, in silence.
#[derive(Clone, Copy, Default)]
#[non_exhaustive]
pub struct RunOptions<'a> {
    /// Whether to get results, cycles or both.
    pub mode: RunMode,
    /// The processes that share the run. All make the same call, and only the first gets the results.
    pub peers: Option<&'a dyn Peers>,
    /// A run that has not ended by this cycle fails with [`Error::Budget`].
    pub max_cycles: Option<u64>,
    /// Where to look for the arguments that a call does not bring.
    pub weights: Option<&'a Weights>,
    /// Fills in [`Run::counters`].
    pub counters: bool,
    pub(crate) profiles: bool,
    /// Is told, now and then, the cycle that has been reached.
    pub progress: Option<&'a (dyn Fn(u64) + Sync)>,
    /// Set this from another thread to end the run with [`Error::Cancelled`].
    pub cancel: Option<&'a AtomicBool>,
}

/// What a run gave. Every figure is simulated, but those of an untimed run are zero. One for timing only has no outputs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Run {
    /// `out0`, `out1`...
    pub outputs: Arrays,
    /// In a stream, those of the items before the last.
    pub earlier_outputs: Vec<Arrays>,
    /// From the start, with arguments resident, until the last core halts.
    pub cycles: u64,
    /// The cycle by which each item was finished, without host I/O.
    pub finishes: Vec<u64>,
    /// The further time to move arguments and results through the host channels.
    pub io_cycles: u64,
    pub wavelet_hops: u64,
    /// Where the cycles went, as JSON.
    pub counters: Option<String>,
    pub(crate) profile: Option<waferc_sim::Counters>,
}

impl Run {
    /// In a stream, the mean cycles from one item's end to the next's. They include an item's host I/O, during which its
    /// regions stand still.
    pub fn interval_cycles(&self) -> Option<f64> {
        let (&[first, .., last], items) = (&self.finishes[..], self.finishes.len() as f64) else { return None };
        Some((last - first) as f64 / (items - 1.0) + self.io_cycles as f64 / items)
    }
}

impl Artifact {
    /// Arguments drawn from a seed: floats from -1 to 1, and integers from 0 to 7.
    pub fn random_inputs(&self, seed: u64) -> Result<Arrays, Error> {
        self.random_inputs_beside(&Weights::default(), seed)
    }

    /// The same, for the arguments that are not among some weights.
    pub fn random_inputs_beside(&self, weights: &Weights, seed: u64) -> Result<Arrays, Error> {
        self.signature().random_inputs(weights, seed)
    }

    /// Those of the same that a run for timing only asks for: the integers that are no weights.
    pub fn random_integers_beside(&self, weights: &Weights, seed: u64) -> Result<Arrays, Error> {
        Arrays::random(
            &self.signature().ports[Side::Arguments as usize],
            (weights, waferc_sim::steers),
            seed,
            &self.file,
        )
    }

    /// Simulates the program on `arg0`, `arg1`... of `inputs`.
    pub fn run(&self, inputs: &Arrays, options: &RunOptions) -> Result<Run, Error> {
        self.stream(&[inputs], options)
    }

    /// Simulates the program on several items in a row. Each region takes the next as soon as it is free, so the stages of
    /// a program in several regions overlap.
    pub fn stream(&self, items: &[&Arrays], options: &RunOptions) -> Result<Run, Error> {
        self.simulate(&mut Residence::default(), &Vec::from_iter(items.iter().map(|&item| vec![item])), options)
    }

    /// Each item is some sets of arrays, in which its arguments are looked for in turn.
    pub(crate) fn simulate(
        &self,
        residence: &mut Residence,
        items: &[Vec<&Arrays>],
        options: &RunOptions,
    ) -> Result<Run, Error> {
        let ([ports, result_ports], [resident, left]) = (self.signature().ports, waferc_sim::stays(&self.compiled));
        let is_spared = |(port, resident): (_, bool)| match options.mode {
            RunMode::TimingOnly => !waferc_sim::steers(port),
            _ => resident && residence.is_warm(),
        };
        let spared = Vec::from_iter(ports.iter().zip(resident).map(is_spared));
        let supply = Supply::new(&ports, items, &spared, options.weights)?;
        let report = |progress: waferc_sim::Progress| options.progress.iter().for_each(|tell| tell(progress.cycle));
        let simulation = waferc_sim::Options {
            mode: options.mode,
            peers: options.peers,
            max_cycles: options.max_cycles,
            counters: options.counters || options.profiles,
            progress: Some(&report),
            cancel: options.cancel,
            ..Default::default()
        };
        let outcome = residence.call(&self.compiled, &supply, &simulation);
        let outcome = outcome.map_err(|fault| supply.fault().unwrap_or_else(|| self.explain(fault)))?;
        let to_json = |counters: &_| serde_json::to_string(counters).expect("counters are plain data");
        let (mut results, read) =
            (outcome.outputs.into_iter(), (0..left.len()).filter(|&at| !(residence.leaves_state && left[at])));
        let mut outputs = Vec::from_iter(
            items.iter().map(|_| Arrays::labelled(Side::Results, &result_ports, read.clone().zip(results.by_ref()))),
        );
        Ok(Run {
            outputs: outputs.pop().expect("an empty stream has been refused"),
            earlier_outputs: outputs,
            finishes: outcome.finishes,
            cycles: outcome.cycles,
            io_cycles: outcome.io_cycles,
            wavelet_hops: outcome.wavelet_hops,
            counters: outcome.counters.as_ref().filter(|_| options.counters).map(to_json),
            profile: outcome.counters.filter(|_| options.profiles),
        })
    }

    /// Checks, before a run is spent, that `expected` has the type and shape of each result.
    pub fn check_expected(&self, expected: &Arrays) -> Result<(), Error> {
        self.signature().select(Side::Results, expected).map(drop)
    }

    /// Holds each result of a run against its expected value.
    pub fn compare(&self, run: &Run, expected: &Arrays, tolerance: Tolerance) -> Result<Vec<Comparison>, Error> {
        self.signature().compare(&run.outputs, expected, tolerance)
    }

    pub(crate) fn signature(&self) -> Signature<'_> {
        let ports = self.compiled.wholes().map(|side| side.into_iter().map(|whole| whole.port).collect());
        Signature { ports, file: &self.file }
    }

    pub(crate) fn explain(&self, fault: Fault) -> Error {
        let remedy = match fault {
            Fault::Cancelled => return Error::Cancelled,
            Fault::TooLong { .. } => {
                let remedy = "raise --max-cycles, or check that each loop ends on these inputs";
                return Error::Budget(vec![Diagnostic::new(&self.file, fault, remedy)]);
            }
            Fault::HostMemory { .. } => {
                "use --timing-only or a smaller --region; or `compile`, which predicts the cycles"
            }
            Fault::Steered { .. } => "run it without --timing-only, on the data that it is to have",
            Fault::Unsupported(_) => "leave one of them out",
            Fault::Remote(_) => "a run in one process says more",
            Fault::Stuck { .. } | Fault::Undelivered { .. } => {
                "`waferc check`, or a full run in one process, names the cause"
            }
            Fault::Illegal { ref site, .. } | Fault::Broken { ref site, .. }
                if site.origin.as_ref().is_some_and(|it| is_by_hand(&it.step)) =>
            {
                "the fault is in the hand-written kernel, at that line: keep an index or a length that comes from data inside \
                 its buffer"
            }
            Fault::Copies { .. } => "let every PE leave the same in it, or give it an `owner` in place of `replicated`",
            Fault::Deadlock { .. } | Fault::NoRoute(_) | Fault::Leftover { .. }
                if self.compiled.regions.iter().flat_map(|region| &region.origins).any(|it| is_by_hand(&it.step)) =>
            {
                "check that, on these inputs, the hand-written kernel receives all that it sends, and no more"
            }
            _ => "if the program is as waferc compiled it, please report this; otherwise check what was edited",
        };
        Error::Fault(Diagnostic::new(&self.file, fault, remedy))
    }
}

/// The steps of a hand-written kernel are named after its ops.
fn is_by_hand(step: &str) -> bool {
    step.starts_with("fabric.")
}
