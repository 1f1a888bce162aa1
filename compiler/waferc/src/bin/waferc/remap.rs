//! `waferc remap`.

use std::path::PathBuf;

use indicatif::HumanCount;
use serde_json::json;
use waferc::{Artifact, DefectMap, Remapped};

use crate::summary::counted;
use crate::{Failure, output};

#[derive(clap::Args)]
pub struct Args {
    /// What `waferc compile` wrote
    artifact: PathBuf,
    /// The defect map of the wafer as it is now, as JSON or CSV
    #[arg(long, value_name = "MAP")]
    defects: PathBuf,
    /// The artifact to write, which may be the one that is read
    #[arg(short, long, value_name = "OUT.wafer")]
    output: PathBuf,
    /// Print the summary as one JSON object
    #[arg(long)]
    json: bool,
}

pub fn main(args: &Args) -> Result<(), Failure> {
    output::check_paths(&[Some(&args.output)], &[Some(&args.defects)])?;
    let old = Artifact::open(&args.artifact)?;
    let Remapped { artifact, moved_pes, .. } = old.remap(&DefectMap::open(&args.defects, &old.target())?)?;
    artifact.save(&args.output)?;
    let summary = artifact.summary();
    if args.json {
        return output::print_json(
            &json!({"pes": summary.pes, "moved_pes": moved_pes, "spare_links": summary.spare_links}),
        );
    }
    let (moved, pes) = (HumanCount(moved_pes as u64), counted(summary.pes, "PE"));
    let [before, after] = [old.summary(), summary].map(|summary| HumanCount(summary.spare_links as u64));
    output::print(|out| writeln!(out, "moved {moved} of {pes}; links on spare wires: {before} before, {after} now"))
}
