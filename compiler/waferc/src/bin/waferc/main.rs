//! The command line: one module for each subcommand.
//!
//! Results go to standard output, and all else to standard error. The status is 0 for success, 1 where the input or a
//! check is at fault, 2 for wrong usage, and 130 after Ctrl-C.

mod check;
mod cluster;
mod collective;
mod compile;
mod cuda;
mod defects;
mod depfile;
mod diagnostics;
mod diff;
mod export;
mod inspect;
mod mapping;
mod memory;
#[cfg(feature = "mpi")]
mod mpi;
mod opt;
mod output;
mod passes;
mod project;
mod remap;
mod report;
mod route;
mod run;
mod summary;
mod watch;

use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::diagnostics::Format;

/// A place-and-route compiler for wafer-scale meshes, with a cycle-accurate runtime
#[derive(Parser)]
#[command(name = "waferc", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// How errors, warnings and notes are written: json gives one object on each line
    #[arg(
        long,
        global = true,
        value_name = "FORMAT",
        default_value = "text",
        ignore_case = true,
        help_heading = "Project"
    )]
    diagnostics: Format,
    #[command(flatten)]
    project: project::ProjectArgs,
}

#[derive(Subcommand)]
enum Command {
    /// Compile a model to an artifact for one wafer
    Compile(compile::Args),
    /// Run a model or an artifact on the simulated fabric
    Run(run::Args),
    /// Prove an artifact legal without running it: no deadlock, lost word or bad access
    Check(check::Args),
    /// Bind an artifact to a wafer that has changed, moving as few PEs as it can
    Remap(remap::Args),
    /// Write an artifact as CSL, for Cerebras's SDK
    Export(export::Args),
    /// Show what an artifact takes, gives and uses
    Inspect(inspect::Args),
    /// Compare two builds, in all and op by op
    Diff(diff::Args),
    /// Run some of the compiler's passes, and print the module
    Opt(opt::Args),
    /// Build one collective, simulate it on seeded data and check it
    Collective(collective::Args),
    /// Give each net of a netlist a tree and a colour
    Route(route::Args),
    /// Work with defect maps
    #[command(subcommand)]
    Defects(defects::Command),
    /// Plan collectives and training for a cluster of GPUs
    #[command(subcommand)]
    Cluster(cluster::Command),
    /// Print a script that completes waferc's commands and options in a shell
    Completions { shell: clap_complete::Shell },
}

/// Why a subcommand did not succeed.
#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error(transparent)]
    Library(#[from] waferc::Error),
    /// Options that cannot go together, in a way that shows only once files are read.
    #[error("{0}")]
    Usage(String),
    /// The results are not those expected; with the op at fault, if one was found.
    #[error("{0}")]
    Mismatch(Box<waferc::Diagnostic>, Option<Box<waferc::Divergence>>),
}

fn main() -> ExitCode {
    let mut defaults = project::Defaults::default();
    let outcome = parse(&mut defaults).and_then(|command| execute(command, defaults.file.as_deref()));
    outcome.as_ref().err().into_iter().for_each(diagnostics::fail);
    if let Some(file) = defaults.file.filter(|_| !defaults.words.is_empty()) {
        let words = defaults.words.join(" ".as_ref());
        diagnostics::tell(
            "note",
            format_args!("{} adds {}; --no-project leaves that out", file.display(), words.display()),
        );
    }
    ExitCode::from(match outcome {
        Ok(()) => 0,
        Err(Failure::Usage(_) | Failure::Library(waferc::Error::Option { .. })) => 2,
        Err(Failure::Library(waferc::Error::Cancelled)) => 130,
        Err(_) => 1,
    })
}

/// Reads the command line twice: to find the project's defaults, and then with them.
fn parse(defaults: &mut project::Defaults) -> Result<Command, Failure> {
    let (mut words, mut lenient) = (Vec::from_iter(std::env::args_os()), Cli::command().ignore_errors(true));
    diagnostics::choose(Format::asked_for(&words));
    lenient.build();
    if let Ok(given) = lenient.try_get_matches_from_mut(&words) {
        *defaults = project::defaults(&lenient, &given)?;
    }
    let end = words.iter().position(|word| word == "--").unwrap_or(words.len());
    words.splice(end..end, defaults.words.clone());
    let cli = Cli::try_parse_from(words).map_err(|fault| match fault.to_string().strip_prefix("error: ") {
        Some(message) if diagnostics::is_json() || !defaults.words.is_empty() => {
            let cause = message.split("\n\n").next().unwrap_or(message);
            Failure::Usage(format!("{cause}\n  help: --help lists the options"))
        }
        _ => fault.exit(),
    })?;
    diagnostics::choose(cli.diagnostics);
    Ok(cli.command)
}

fn execute(command: Command, project: Option<&Path>) -> Result<(), Failure> {
    // If the pool were left to start on its first use, a failure would be a panic.
    rayon::ThreadPoolBuilder::new().build_global().map_err(|fault| {
        let remedy = "raise the limit on memory or on processes, or set RAYON_NUM_THREADS to fewer";
        waferc::Error::Fault(waferc::Diagnostic::new("", format!("the host cannot start threads: {fault}"), remedy))
    })?;
    match command {
        Command::Compile(args) => compile::main(&args, project),
        #[cfg(feature = "mpi")]
        Command::Run(args) if mpi::is_launched() => mpi::shared(|peers| run::main(&args, Some(peers))),
        Command::Run(args) => run::main(&args, None),
        Command::Check(args) => check::main(&args),
        Command::Remap(args) => remap::main(&args),
        Command::Export(args) => export::main(&args),
        Command::Inspect(args) => inspect::main(&args),
        Command::Diff(args) => diff::main(&args),
        Command::Opt(args) => opt::main(&args),
        Command::Collective(args) => collective::main(&args),
        Command::Route(args) => route::main(&args),
        Command::Defects(command) => defects::main(&command),
        Command::Cluster(command) => cluster::main(&command),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "waferc", &mut script);
            output::print(|out| out.write_all(&script))
        }
    }
}
