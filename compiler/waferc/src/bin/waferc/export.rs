//! `waferc export`, and the summary of an export's run.

use std::path::PathBuf;

use indicatif::HumanCount;
use serde_json::json;
use waferc::{Artifact, Comparison, CslProgram, CslRun};

use crate::{Failure, output, summary};

#[derive(clap::Args)]
pub struct Args {
    /// What `waferc compile --target cs3`, or cs2, wrote
    artifact: PathBuf,
    /// The folder for the program in CSL, its host script and the command that compiles it
    #[arg(long, value_name = "DIR")]
    csl: PathBuf,
    /// Print the summary as one JSON object
    #[arg(long)]
    json: bool,
}

pub fn main(args: &Args) -> Result<(), Failure> {
    let files = Artifact::open(&args.artifact)?.export_csl(&args.csl)?;
    if args.json {
        return output::print_json(&json!({"files": files}));
    }
    output::print(|out| writeln!(out, "wrote {} to {}", files.join(", "), args.csl.display()))
}

pub fn print_run(
    program: &CslProgram,
    run: &CslRun,
    comparisons: Option<&[Comparison]>,
    json: bool,
) -> Result<(), Failure> {
    let (name, target, [width, height]) = (program.name(), program.target().name(), program.size());
    if json {
        let mut report = json!({"name": name, "target": target, "pes": width * height, "cycles": run.cycles});
        comparisons.into_iter().for_each(|all| report["matches"] = all.iter().all(|it| it.differing == 0).into());
        return output::print_json(&report);
    }
    output::print(|out| {
        writeln!(out, "{name} in CSL, on {width}x{height} PEs of {target}")?;
        writeln!(out, "  cycles    {} simulated, with a guess at the code that cslc makes", HumanCount(run.cycles))?;
        comparisons.map_or(Ok(()), |comparisons| writeln!(out, "  results   {}", summary::verdict(comparisons)))
    })
}
