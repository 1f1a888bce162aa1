//! `waferc check`, and what a compile says of its own check.

use std::io::{self, Write};
use std::path::PathBuf;

use serde::Serialize;
use waferc::check::{Finding, Options, Reason, Report};
use waferc::{Artifact, Error};

use crate::summary::counted;
use crate::{Failure, output};

#[derive(clap::Args)]
pub struct Args {
    /// What `waferc compile` wrote
    artifact: PathBuf,
    /// Also hold it against this wafer's defect map, as JSON or CSV; once for all wafers, or once for each
    #[arg(long, value_name = "MAP")]
    defects: Vec<PathBuf>,
    /// The limit on work, in millions of units; one is about an instruction followed
    #[arg(long, value_name = "MILLIONS", value_parser = clap::value_parser!(u32).range(1..))]
    work: Option<u32>,
    /// Print the findings as one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Verdict<'a> {
    fault: Option<&'a Finding>,
    #[serde(flatten)]
    report: Option<&'a Report>,
}

pub fn main(args: &Args) -> Result<(), Failure> {
    let artifact = Artifact::open(&args.artifact)?;
    let defects = crate::mapping::defects(&args.defects, &artifact.target())?;
    let mut options = Options::default();
    (options.defects, options.work) = (defects.as_ref(), args.work.map(|millions| 1_000_000 * u64::from(millions)));
    let outcome = artifact.prove(&options);
    match &outcome {
        Ok(report) if args.json => output::print_json(&Verdict { fault: None, report: Some(report) })?,
        Ok(report) => output::print(|out| write(out, args, &artifact, report))?,
        Err(Error::Illegal { finding, .. }) if args.json => {
            output::print_json(&Verdict { fault: Some(finding), report: None })?;
        }
        Err(_) => {}
    }
    Ok(outcome.map(drop)?)
}

fn write(out: &mut dyn Write, args: &Args, artifact: &Artifact, report: &Report) -> io::Result<()> {
    let (pes, nets) = (counted(report.pes, "PE"), counted(report.nets, "net"));
    writeln!(out, "{} on {}, with {pes} and {nets}", args.artifact.display(), artifact.target().name())?;
    report.proved.iter().try_for_each(|property| writeln!(out, "  proved    {property}"))?;
    report.conditional.iter().try_for_each(|property| writeln!(out, "  held      {property}"))?;
    report.assumptions.iter().try_for_each(|assumption| writeln!(out, "  assumed   {assumption}"))?;
    report.doubts.iter().try_for_each(|doubt| writeln!(out, "  doubt     {doubt}"))
}

/// Tells what a compile's check has left open, beyond what protocols answer for.
pub fn tell_gaps(artifact: &Artifact) {
    let Some(report) = artifact.proof() else { return };
    report.doubts.iter().for_each(|doubt| output::tell("warning", format!("on some data it may fail: {doubt}")));
    if report.assumptions.iter().any(|assumption| assumption.reason == Reason::WorkLimit) {
        output::tell("note", "the check ended at its limit on work; `waferc check --work` goes further");
    } else if report.assumptions.iter().any(|assumption| assumption.reason == Reason::LargeStep) {
        output::tell("note", "the check took a step on trust, as too large to follow; `waferc check` names it");
    }
}
