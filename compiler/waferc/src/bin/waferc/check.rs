//! `waferc check`.

use std::path::PathBuf;

use waferc::{Artifact, DefectMap};

use crate::{Failure, output};

#[derive(clap::Args)]
pub struct Args {
    /// What `waferc compile` wrote
    artifact: PathBuf,
    /// Also hold it against this wafer's defect map, as JSON or CSV
    #[arg(long, value_name = "MAP")]
    defects: Option<PathBuf>,
}

pub fn main(args: &Args) -> Result<(), Failure> {
    // Nothing is opened that is damaged, malformed or beyond its target.
    let artifact = Artifact::open(&args.artifact)?;
    let target = artifact.target();
    args.defects.iter().try_for_each(|path| artifact.check(&DefectMap::open(path, &target)?))?;
    output::print(|out| {
        writeln!(out, "{} is whole, well formed and within the limits of {}", args.artifact.display(), target.name())?;
        args.defects.iter().try_for_each(|path| writeln!(out, "it uses nothing that is dead in {}", path.display()))
    })
}
