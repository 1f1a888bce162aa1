//! Writes an artifact as CSL for SDK 2.10: a layout, one program for each region, and a host script.
//!
//! The text does what the artifact does, instruction for instruction. Registers and descriptors become variables, branches
//! become blocks and loops, and each wait on a microthread becomes the end of a task.

mod analysis;
mod floor;
mod layout;
pub mod manifest;
mod numbering;
mod program;
mod text;

use waferc_fabric::artifact::{Artifact, Origin};
use waferc_fabric::target::Csl;

use crate::analysis::Analysis;
use crate::floor::Floor;
use crate::manifest::Manifest;
use crate::numbering::Numbering;

pub const LAYOUT: &str = "layout.csl";
pub const MANIFEST: &str = "arrays.json";
pub const CONSTANTS: &str = "constants.bin";
/// The exported array that holds a PE's data, and the function that runs its program.
pub const MEMORY: &str = "memory";
pub const ENTRY: &str = "launch";

/// Why an artifact cannot be exported.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    pub cause: String,
    pub remedy: String,
    /// The file and the line of the op at fault, if one is.
    pub place: Option<(String, u32)>,
}

impl Refusal {
    fn new(cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { cause: cause.into(), remedy: remedy.into(), place: None }
    }

    fn at(self, origin: Option<&Origin>) -> Self {
        Self { place: origin.filter(|it| it.line > 0).map(|it| (it.file.clone(), it.line)), ..self }
    }
}

/// The files of a valid artifact's export, by name.
pub fn csl(artifact: &Artifact) -> Result<Vec<(String, Vec<u8>)>, Refusal> {
    if artifact.target.core.csl == Csl::None {
        let cause = format!("target {} has instructions that CSL lacks", artifact.target.name);
        return Err(Refusal::new(cause, "compile the model again with --target cs3, or cs2"));
    }
    let floor = Floor::of(artifact)?;
    let analyses =
        Vec::from_iter(artifact.regions.iter().map(Analysis::of)).into_iter().collect::<Result<Vec<_>, _>>()?;
    let numbering = Numbering::of(artifact, &floor, &analyses)?;
    let (manifest, constants) = Manifest::of(artifact, &floor, &analyses);
    let mut files = vec![(LAYOUT.to_owned(), layout::write(artifact, &floor, &numbering))];
    for (index, analysis) in analyses.iter().enumerate() {
        files.push((layout::program_file(index), program::write(artifact, index, analysis, &floor, &numbering)?));
    }
    files.extend(floor.has_idle_pes().then(|| (layout::IDLE.to_owned(), include_str!("../files/idle.csl").to_owned())));
    files.push(("compile.sh".into(), manifest.compile_script()));
    files.push(("run.py".into(), include_str!("../files/run.py").into()));
    files.push((MANIFEST.into(), manifest.to_json()));
    let texts = files.into_iter().map(|(name, text)| (name, text.into_bytes()));
    Ok(texts.chain([(CONSTANTS.to_owned(), constants)]).collect())
}
