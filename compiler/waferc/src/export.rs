//! Exports an artifact as CSL, and runs that text.

pub mod run;

use std::path::Path;

use waferc_export::{MANIFEST, Refusal};

use crate::artifact::paths;
use crate::{Artifact, Diagnostic, Error, folder};

impl Artifact {
    /// Writes the program as CSL for Cerebras's SDK into a folder, and returns the names of its files. The target must be
    /// `cs2` or `cs3`.
    pub fn export_csl(&self, folder: impl AsRef<Path>) -> Result<Vec<String>, Error> {
        let refused = |Refusal { cause, remedy, place }| {
            let (file, line) = place.map_or((self.file.clone(), None), |(file, line)| (file, Some(line as usize)));
            Error::Compile(vec![Diagnostic { line, ..Diagnostic::new(file, cause, remedy) }])
        };
        let files = waferc_export::csl(&paths::without_folders(&self.compiled)).map_err(refused)?;
        let project = folder::Project {
            kind: "an export",
            mark: MANIFEST,
            files: files.iter().map(|(name, bytes)| (name.as_str(), &bytes[..])).collect(),
            may_be_edited: &|path| ["run.py", "compile.sh"].contains(&path),
            remedy: "move or delete it, or name a new folder",
        };
        folder::save(project, folder.as_ref())?;
        Ok(files.into_iter().map(|(name, _)| name).collect())
    }
}
