//! What a model is compiled for: the kind of wafer, the wafer at hand, and the user's choices.

use std::path::Path;

use waferc_fabric::target;

use crate::error::in_file;
use crate::files::{self, MIB};
use crate::{DefectMap, Diagnostic, Error, Plan};

const MAX_TARGET_BYTES: u64 = MIB;

/// How to map a model onto a wafer. The default is a flawless wse3, with a region of the compiler's choice.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Mapping {
    pub target: Target,
    pub defects: Option<DefectMap>,
    /// The wafers that it may use: by default one, or as many as `defects` has maps.
    pub wafers: Option<usize>,
    /// The region's logical width and height.
    pub region: Option<[usize; 2]>,
    /// Cuts the program into so many stages, each in a region of its own.
    pub regions: Option<usize>,
    pub plan: Plan,
    /// The names of arguments that stay resident between calls, or runs of them such as `arg2-arg9`. If they do not
    /// fit, the host streams them.
    pub weights: Vec<String>,
    /// Allows 16-bit accumulators and cheaper transcendentals.
    pub fast_math: bool,
    /// Computes f64 in f32, where it would be refused.
    pub demote_f64: bool,
    /// Leaves out the proof that a model's artifact is legal.
    pub skip_check: bool,
}

/// A kind of wafer.
#[derive(Clone, Debug, PartialEq)]
pub struct Target(pub(crate) target::Target);

impl Default for Target {
    fn default() -> Self {
        Self(waferc_formats::target::wse3())
    }
}

impl Target {
    /// `wse2`, `wse3`, or the path of a target file.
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
