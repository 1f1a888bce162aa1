//! `waferc compile`.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use waferc::{Arrays, Budget, CompileOptions, Model, Weights};

use crate::mapping::{MappingArgs, refuse_for_cuda};
use crate::report::{ReportArgs, TrialArgs};
use crate::{Failure, check, cuda, depfile, output, passes, summary};

#[derive(clap::Args)]
pub struct Args {
    /// StableHLO, ONNX, a hand-written kernel, or a file that --dump-ir wrote
    model: PathBuf,
    /// The artifact to write or, with --target cuda, the project's folder
    #[arg(short, long, value_name = "OUT.wafer")]
    output: PathBuf,
    /// With --target cuda, keep the arguments that this file has in the project, as `run` would take them; it may be repeated
    #[arg(long, value_name = "FILE")]
    weights_from: Vec<PathBuf>,
    /// Write the module after each pass to this folder, as NN-pass.mlir
    #[arg(long, value_name = "DIR")]
    dump_ir: Option<PathBuf>,
    /// Write a Makefile rule that lists every file that was read
    #[arg(long, value_name = "FILE")]
    depfile: Option<PathBuf>,
    /// Fail, and write no artifact, if more cycles than this are predicted, in the worst case
    #[arg(long, value_name = "N")]
    max_cycles: Option<u64>,
    /// Fail, and write no artifact, if a PE needs more SRAM than this
    #[arg(long, value_name = "BYTES")]
    max_sram: Option<u64>,
    /// Print the time of each pass, to standard error
    #[arg(long)]
    timings: bool,
    #[command(flatten)]
    reports: ReportArgs,
    #[command(flatten)]
    advice: TrialArgs,
    /// Try other options as for a report, and store the outcome in the artifact, so that reports on it advise them
    #[arg(long)]
    keep_trials: bool,
    /// Print the summary as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    mapping: MappingArgs,
}

pub fn main(args: &Args, project: Option<&Path>) -> Result<(), Failure> {
    let cuda = args.mapping.cuda()?;
    // The artifact may go into the folder of dumps, which is yet to be made.
    if let Some(folder) = &args.dump_ir {
        std::fs::create_dir_all(folder).map_err(|source| waferc::Error::Write { path: folder.clone(), source })?;
    }
    if cuda.is_none() && !args.weights_from.is_empty() {
        let cause = "an artifact holds no weights\n  help: give --weights-from to `run`, or add --target cuda";
        return Err(Failure::Usage(cause.into()));
    }
    let (mut model, mut weights) = (args.mapping.sized(Model::open(&args.model)?), Weights::open(&args.weights_from)?);
    let shards = weights.paths().map(Path::to_owned).filter(|path| !args.weights_from.contains(path));
    let data = [model.data_files(), args.weights_from.clone(), shards.collect()].concat();
    let read = Vec::from_iter(
        [&args.model].into_iter().chain(&data).map(PathBuf::as_path).chain(args.mapping.files()).chain(project),
    );
    let written = [cuda.is_none().then_some(args.output.as_path()), args.depfile.as_deref()];
    let written = Vec::from_iter(written.into_iter().chain(args.reports.paths()));
    output::check_paths(&written, &Vec::from_iter(read.iter().copied().map(Some)))?;
    let goal = if cuda.is_some() { args.output.join("model.cu") } else { args.output.clone() };
    let rule = args.depfile.as_ref().map(|path| depfile::text(&goal, read).map(|text| (path, text))).transpose()?;
    let write_rule = || rule.iter().try_for_each(|(path, text)| waferc::write_atomically(path, text.as_bytes()));

    if let Some(options) = cuda {
        refuse_for_cuda(&[
            ("--max-cycles", args.max_cycles.is_some()),
            ("--max-sram", args.max_sram.is_some()),
            ("--timings", args.timings),
            ("--trials", args.advice.trials.is_some()),
            ("--keep-trials", args.keep_trials),
        ])?;
        let mut how = CompileOptions::default();
        how.dumps = args.dump_ir.as_deref();
        let mut stored = Arrays::default();
        model.set_constants(&stored, &mut weights)?;
        let mut project = model.compile_cuda(&options, &how)?;
        if !args.weights_from.is_empty() {
            weights.fall_back_on(&model);
            project.add_weights(&mut stored, &weights)?;
            project.set_defaults(&stored)?;
        }
        args.reports.write(|| project.report(&options))?;
        write_rule()?;
        project.save(&args.output)?;
        if rule.is_some() {
            // It keeps its date if it has not changed, and Make would then remake it for ever.
            let touched = File::options().append(true).open(&goal).and_then(|it| it.set_modified(SystemTime::now()));
            touched.map_err(|source| waferc::Error::Write { path: goal.clone(), source })?;
        }
        return cuda::print(&project, None, None, args.json);
    }
    let mapping = args.mapping.open()?;
    let mut artifact = passes::compile(&model, &mapping, args.dump_ir.as_deref(), args.timings)?;
    check::tell_gaps(&artifact);
    // A build that is over its budget still gets its report, which says why and which `waferc diff` takes.
    let study =
        args.advice.study(args.keep_trials || args.reports.has_advice(), (&model, &artifact), &mapping, false)?;
    if args.keep_trials {
        artifact.keep(&study);
    }
    args.reports.write(|| artifact.report_with(&mapping, &study))?;
    let mut budget = Budget::default();
    (budget.cycles, budget.sram_bytes) = (args.max_cycles, args.max_sram);
    artifact.hold_to(&budget)?;
    // An artifact is never newer than the list of what it was made from.
    write_rule()?;
    artifact.save(&args.output)?;
    summary::print(&artifact, None, args.json)
}
