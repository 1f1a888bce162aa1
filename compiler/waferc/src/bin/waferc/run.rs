//! `waferc run`.

use std::path::PathBuf;
use std::sync::atomic::Ordering;

use waferc::{
    Arrays, Artifact, Budget, Comparison, CslProgram, CudaOptions, Devices, Diagnostic, Divergence, Error, Mapping,
    Mismatch, Model, Peers, Program, RunMode, RunOptions, Target, Tolerance, Weights,
};

use crate::mapping::{MappingArgs, is_csl, refuse_for_cuda};
use crate::report::{ReportArgs, TrialArgs};
use crate::summary::Simulated;
use crate::{Failure, cuda, export, output, summary, watch};

#[derive(clap::Args)]
pub struct Args {
    /// StableHLO, ONNX, a hand-written kernel, a file that --dump-ir wrote, an artifact, or an export's layout.csl
    #[arg(value_name = "MODEL|ARTIFACT")]
    program: PathBuf,
    /// The arguments, as arg0, arg1...; without it they are drawn at random
    #[arg(long, value_name = "IN.npz")]
    inputs: Option<PathBuf>,
    /// More arguments, by name, from an .npz, safetensors or ONNX file, or a sharded checkpoint's index; it may be repeated
    #[arg(long, value_name = "FILE")]
    weights_from: Vec<PathBuf>,
    /// The seed of random arguments
    #[arg(long, default_value_t = 0, conflicts_with = "inputs")]
    seed: u64,
    /// Write the results, as out0, out1...
    #[arg(long, value_name = "OUT.npz")]
    outputs: Option<PathBuf>,
    /// Compare the results with these, and fail if they differ
    #[arg(long, value_name = "E.npz")]
    expect: Option<PathBuf>,
    /// Relative tolerance of --expect [default: 1e-4; 4e-3 for f16; 3e-2 for bf16]
    #[arg(long, requires = "expect", value_parser = tolerance)]
    rtol: Option<f64>,
    /// Absolute tolerance of --expect [default: that of --rtol, times the expected array's root mean square if that is under 1]
    #[arg(long, requires = "expect", value_parser = tolerance)]
    atol: Option<f64>,
    /// Run on so many copies of the arguments in a row, and report latency and throughput
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..))]
    stream: u16,
    /// Fail if the program has not ended after this many cycles
    #[arg(long, value_name = "N")]
    max_cycles: Option<u64>,
    /// Fail, before the run, if a PE needs more SRAM than this
    #[arg(long, value_name = "BYTES")]
    max_sram: Option<u64>,
    /// Write the simulator's counters of where the cycles went, as JSON
    #[arg(long, value_name = "FILE")]
    counters: Option<PathBuf>,
    /// Get the same cycles and counters far sooner, with no results and no data but integer arguments
    #[arg(long, conflicts_with_all = ["outputs", "expect"])]
    timing_only: bool,
    /// Get the same results sooner, with no cycles
    #[arg(long, conflicts_with_all = ["timing_only", "max_cycles", "counters", "stream"])]
    untimed: bool,
    /// With --target cuda: run the very same sources on the CPU, with no GPU or CUDA
    #[arg(long)]
    emulate: bool,
    #[command(flatten)]
    reports: ReportArgs,
    #[command(flatten)]
    advice: TrialArgs,
    /// Print the summary as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    mapping: MappingArgs,
}

pub fn main(args: &Args, peers: Option<&dyn Peers>) -> Result<(), Failure> {
    let mut read = vec![args.inputs.as_deref(), args.expect.as_deref(), Some(&args.program)];
    read.extend(args.mapping.files().chain(args.weights_from.iter().map(PathBuf::as_path)).map(Some));
    let written = [args.outputs.as_deref(), args.counters.as_deref()].into_iter().chain(args.reports.paths());
    output::check_paths(&Vec::from_iter(written), &read)?;
    let cuda = args.mapping.cuda()?;
    if args.emulate && cuda.is_none() {
        return Err(Failure::Usage(
            "--emulate is for GPUs\n  help: add --target cuda; a wafer is always simulated".into(),
        ));
    }
    let is_plain = cuda.is_none()
        && !is_csl(&args.program)
        && args.mode() == RunMode::Full
        && args.counters.is_none()
        && !args.reports.is_wanted();
    if !is_plain && peers.is_some_and(|peers| peers.count() > 1) {
        let cause = "only a full run on a wafer, without counters or reports, is spread over processes";
        return Err(Failure::Usage(format!("{cause}\n  help: run this in one process, without mpirun")));
    }
    if args.untimed && args.reports.is_wanted() {
        return Err(Failure::Usage(
            "an untimed run has no cycles to report\n  help: leave --untimed out, or use --timing-only".into(),
        ));
    }
    let [inputs, expected] = [&args.inputs, &args.expect].map(|path| path.as_ref().map(Arrays::open).transpose());
    let (comparisons, divergence) = match cuda {
        Some(options) => on_gpus(args, &options, inputs?, expected?)?,
        None if is_csl(&args.program) => in_csl(args, inputs?, expected?)?,
        None => on_wafer(args, inputs?, expected?, peers)?,
    };
    let differing = comparisons.iter().flatten().filter(|comparison| comparison.differing > 0);
    let lines = differing.map(Comparison::to_string).chain(divergence.as_ref().map(Divergence::to_string));
    let differences: String = lines.map(|line| format!("\n  {line}")).collect();
    let Some(path) = args.expect.as_ref().filter(|_| !differences.is_empty()) else { return Ok(()) };
    let search = if divergence.is_none() { "; run the model itself to find the first op that diverges" } else { "" };
    let remedy =
        format!("check that --inputs are those that they came from; --rtol and --atol set the tolerance{search}");
    let fault = Diagnostic::new(path, format!("the results are not those expected{differences}"), remedy);
    Err(Failure::Mismatch(fault.into(), divergence.filter(|it| it.is_at_fault).map(Box::new)))
}

impl Args {
    fn mode(&self) -> RunMode {
        match (self.timing_only, self.untimed) {
            (true, _) => RunMode::TimingOnly,
            (_, true) => RunMode::Untimed,
            _ => RunMode::Full,
        }
    }

    fn tolerance(&self) -> Tolerance {
        let mut tolerance = Tolerance::default();
        (tolerance.relative, tolerance.absolute) = (self.rtol, self.atol);
        tolerance
    }

    /// The model with the sizes, and the values of its constants, that the run gives it.
    fn suited(&self, model: Model, inputs: Option<&Arrays>, weights: &mut Weights) -> Result<Model, Error> {
        let (mut model, none) = (self.mapping.sized(model), Arrays::default());
        let inputs = inputs.unwrap_or(&none);
        model.infer_dims(inputs);
        model.set_constants(inputs, weights)?;
        Ok(model)
    }

    fn or_random(
        &self,
        inputs: Option<Arrays>,
        draw: impl FnOnce(u64) -> Result<Arrays, Error>,
    ) -> Result<Arrays, Error> {
        let announce = |drawn: &Arrays| {
            if drawn.iter().next().is_some() {
                output::tell("note", format!("no --inputs, so the arguments are random, from --seed {}", self.seed));
            }
        };
        inputs.map_or_else(|| draw(self.seed).inspect(announce), Ok)
    }
}

/// If results were expected: how each compares and, if one differs, where the run went wrong.
type Verdict = (Option<Vec<Comparison>>, Option<Divergence>);

fn on_gpus(
    args: &Args,
    options: &CudaOptions,
    inputs: Option<Arrays>,
    expected: Option<Arrays>,
) -> Result<Verdict, Failure> {
    refuse_for_cuda(&[
        ("--stream", args.stream > 1),
        ("--timing-only", args.timing_only),
        ("--untimed", args.untimed),
        ("--max-cycles", args.max_cycles.is_some()),
        ("--max-sram", args.max_sram.is_some()),
        ("--counters", args.counters.is_some()),
        ("--trials", args.advice.trials.is_some()),
    ])?;
    let mut weights = Weights::open(&args.weights_from)?;
    let model = args.suited(Model::open(&args.program)?, inputs.as_ref(), &mut weights)?;
    weights.fall_back_on(&model);
    let project = model.compile_cuda(options, &Default::default())?;
    let mut inputs = args.or_random(inputs, |seed| project.random_inputs_beside(&weights, seed))?;
    project.add_weights(&mut inputs, &weights)?;
    args.reports.write(|| project.report(options))?;
    let devices = if args.emulate { Devices::Emulated } else { Devices::Gpus };
    watch::interruptible(|stop| {
        let outputs = project.run(&inputs, devices)?;
        if stop.load(Ordering::Relaxed) {
            return Err(Error::Cancelled.into());
        }
        args.outputs.iter().try_for_each(|path| outputs.save(path))?;
        let comparisons =
            expected.map(|expected| project.compare(&outputs, &expected, args.tolerance())).transpose()?;
        cuda::print(&project, Some(args.emulate), comparisons.as_deref(), args.json)?;
        let mismatch = comparisons.as_deref().and_then(|all| Mismatch::new(&inputs, &outputs, all, args.tolerance()));
        let divergence = mismatch.and_then(|mismatch| mismatch.on_gpus(&model, options, devices));
        Ok((comparisons, divergence))
    })
}

fn in_csl(args: &Args, inputs: Option<Arrays>, expected: Option<Arrays>) -> Result<Verdict, Failure> {
    let for_artifacts = [
        ("--stream", args.stream > 1),
        ("--timing-only", args.timing_only),
        ("--untimed", args.untimed),
        ("--max-sram", args.max_sram.is_some()),
        ("--counters", args.counters.is_some()),
        ("a report", args.reports.is_wanted()),
        ("an option that maps a model", args.mapping.maps()),
    ];
    if let Some((name, _)) = for_artifacts.into_iter().find(|option| option.1) {
        return Err(Failure::Usage(format!(
            "{name} is not for a program in CSL\n  help: leave it out, or run the artifact"
        )));
    }
    let (target, weights) =
        (args.mapping.target.as_ref().map(Target::open).transpose()?, Weights::open(&args.weights_from)?);
    let program = CslProgram::open(&args.program, target.as_ref())?;
    let inputs = args.or_random(inputs, |seed| program.random_inputs_beside(&weights, seed))?;
    let run = watch::interruptible(|stop| {
        let mut options = RunOptions::default();
        (options.weights, options.max_cycles, options.cancel) = (Some(&weights), args.max_cycles, Some(stop));
        program.run(&inputs, &options)
    })?;
    args.outputs.iter().try_for_each(|path| run.outputs.save(path))?;
    let comparisons = expected.map(|expected| program.compare(&run, &expected, args.tolerance())).transpose()?;
    export::print_run(&program, &run, comparisons.as_deref(), args.json)?;
    Ok((comparisons, None))
}

fn on_wafer(
    args: &Args,
    inputs: Option<Arrays>,
    expected: Option<Arrays>,
    peers: Option<&dyn Peers>,
) -> Result<Verdict, Failure> {
    let mut weights = Weights::open(&args.weights_from)?;
    let (artifact, model, mapping) = compiled(args, inputs.as_ref(), &mut weights)?;
    let mut budget = Budget::default();
    budget.sram_bytes = args.max_sram;
    artifact.hold_to(&budget)?;
    expected.iter().try_for_each(|expected| artifact.check_expected(expected))?;
    model.iter().for_each(|model| weights.fall_back_on(model));
    let draw = if args.timing_only { Artifact::random_integers_beside } else { Artifact::random_inputs_beside };
    let inputs = args.or_random(inputs, |seed| draw(&artifact, &weights, seed))?;

    let mut options = RunOptions::default();
    (options.mode, options.peers) = (args.mode(), peers);
    options.weights = Some(&weights);
    options.max_cycles = args.max_cycles;
    options.counters = args.counters.is_some();
    let items = vec![&inputs; args.stream.into()];
    let run = if args.reports.is_wanted() {
        let study = |model| args.advice.study(args.reports.has_advice(), (model, &artifact), &mapping, args.stream > 1);
        let study = model.as_ref().map(study).transpose()?.unwrap_or_default();
        let (run, report) =
            watch::over(&artifact, items.len(), options, |it| artifact.profile_with(&items, it, &mapping, &study))?;
        args.reports.write(|| Ok(report)).map(|()| run)
    } else {
        watch::run(&artifact, &items, options)
    };
    // All processes have met the same, and the first tells of it.
    let run = if peers.is_some_and(|peers| peers.rank() > 0) { return Ok((None, None)) } else { run? };
    args.outputs.iter().try_for_each(|path| run.outputs.save(path))?;
    if let (Some(path), Some(counters)) = (&args.counters, &run.counters) {
        waferc::write_atomically(path, counters.as_bytes())?;
    }

    let comparisons = expected.map(|expected| artifact.compare(&run, &expected, args.tolerance())).transpose()?;
    summary::print(
        &artifact,
        Some(Simulated { run: &run, is_timed: !args.untimed, comparisons: comparisons.as_deref() }),
        args.json,
    )?;
    let mismatch = comparisons.as_deref().and_then(|all| Mismatch::new(&inputs, &run.outputs, all, args.tolerance()));
    options.peers = None;
    let divergence = mismatch.and_then(|it| it.on_wafer(&artifact, model.as_ref()?, &mapping, &options));
    Ok((comparisons, divergence))
}

fn compiled(
    args: &Args,
    inputs: Option<&Arrays>,
    weights: &mut Weights,
) -> Result<(Artifact, Option<Model>, Mapping), Failure> {
    match Program::open(&args.program)? {
        Program::Model(model) => {
            let (model, mapping) = (args.suited(model, inputs, weights)?, args.mapping.open()?);
            let artifact = crate::passes::compile(&model, &mapping, None, false).inspect(crate::check::tell_gaps)?;
            Ok((artifact, Some(model), mapping))
        }
        Program::Artifact(artifact) => {
            args.mapping.hold(&artifact)?;
            let mut mapping = Mapping::default();
            mapping.defects = crate::mapping::defects(&args.mapping.defects, &artifact.target())?;
            mapping.fast_math = args.mapping.fast_math;
            Ok((*artifact, None, mapping))
        }
    }
}

fn tolerance(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|value| (0.0..f64::INFINITY).contains(value))
        .ok_or("write a number from 0 up, such as 1e-4")
}
