//! `waferc remap`.

use std::path::PathBuf;

use indicatif::HumanCount;
use serde_json::json;
use waferc::{Artifact, Remapped};

use crate::summary::counted;
use crate::{Failure, output};

#[derive(clap::Args)]
pub struct Args {
    /// What `waferc compile` wrote
    artifact: PathBuf,
    /// The defect map of the wafer as it is now, as JSON or CSV; once for all wafers, or once for each
    #[arg(long, value_name = "MAP", required = true)]
    defects: Vec<PathBuf>,
    /// The artifact to write, which may be the one that is read
    #[arg(short, long, value_name = "OUT.wafer")]
    output: PathBuf,
    /// Print the summary as one JSON object
    #[arg(long)]
    json: bool,
}

pub fn main(args: &Args) -> Result<(), Failure> {
    output::check_paths(&[Some(&args.output)], &Vec::from_iter(args.defects.iter().map(|path| Some(path.as_path()))))?;
    let old = Artifact::open(&args.artifact)?;
    let defects = crate::mapping::defects(&args.defects, &old.target())?.expect("one is required");
    let Remapped { artifact, moved_pes, .. } = old.remap(&defects)?;
    artifact.save(&args.output)?;
    let summary = artifact.summary();
    if args.json {
        return output::print_json(
            &json!({"pes": summary.pes, "moved_pes": moved_pes, "spare_links": summary.spare_links, "relays": summary.relays}),
        );
    }
    let (moved, pes) = (HumanCount(moved_pes as u64), counted(summary.pes, "PE"));
    let summaries = [old.summary(), summary];
    let [before, after] = summaries.each_ref().map(|summary| HumanCount(summary.spare_links as u64));
    let relays = match summaries.map(|summary| summary.relays) {
        [0, 0] => String::new(),
        [before, after] => format!("; relays: {} before, {} now", HumanCount(before), HumanCount(after)),
    };
    output::print(|out| {
        writeln!(out, "moved {moved} of {pes}; links on spare wires: {before} before, {after} now{relays}")
    })
}
