//! The kind of wafer that a model is compiled for.

use std::path::Path;

use waferc_fabric::target;

use crate::error::in_file;
use crate::files::{self, MIB};
use crate::{Diagnostic, Error};

const MAX_TARGET_BYTES: u64 = MIB;

/// A kind of wafer.
#[derive(Clone, Debug, PartialEq)]
pub struct Target(pub(crate) target::Target);

impl Default for Target {
    fn default() -> Self {
        Self(waferc_formats::target::wse3())
    }
}

impl Target {
    /// `wse2`, `wse3`, `cs2`, `cs3`, or the path of a target file.
    pub fn open(name: impl AsRef<Path>) -> Result<Self, Error> {
        const REMEDY: &str = waferc_formats::target::FORMS;
        let path = name.as_ref();
        if let Some(target) = path.to_str().and_then(waferc_formats::target::built_in) {
            return Ok(Self(target));
        }
        if path == Path::new("cuda") && !path.exists() {
            return Err(Error::Format(Diagnostic::new(
                path,
                "this is no wafer",
                "only `compile` and `run` take --target cuda",
            )));
        } else if !path.exists() {
            return Err(Error::Format(Diagnostic::new(path, "there is no such target or file", REMEDY)));
        }
        let text = files::text(path, &files::read(path, MAX_TARGET_BYTES)?, REMEDY)?;
        waferc_formats::target::parse(&text, &path.display().to_string()).map(Self).map_err(in_file(path))
    }

    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The width and height of its wafer, spare PEs included.
    pub fn physical_size(&self) -> [u32; 2] {
        self.0.physical
    }
}
