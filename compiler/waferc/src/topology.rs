//! A cluster of GPUs, as a preset or a file describes it.

use std::path::Path;

use waferc_collectives::topology::{Facts, Options as TopologyOptions};
use waferc_collectives::{Description, Fault};

use crate::Error;
use crate::error::{in_file, in_options};
use crate::files::{self, MIB};

/// What a preset or a file says of a cluster.
#[derive(Clone, Debug)]
pub struct Topology {
    pub(crate) description: Description,
    pub(crate) name: String,
}

impl Topology {
    /// A preset, such as `dgx-h100:4` or `torus:8x8`, or a file: NCCL's or RCCL's XML, the output of `nvidia-smi topo -m`,
    /// Slurm's `topology.conf`, or the project's own.
    pub fn open(name: impl AsRef<Path>, options: &TopologyOptions) -> Result<Self, Error> {
        let (path, name) = (name.as_ref(), name.as_ref().display().to_string());
        waferc_collectives::topology::check_ranges(options).map_err(in_options)?;
        let description = match Description::preset(&name, options).filter(|_| !path.is_file()) {
            Some(preset) => preset,
            None if !path.exists() => Err(Fault::new(
                "there is no such file or preset",
                format!("name a file, or {}", Description::presets()),
            )),
            None => Description::read(&files::read(path, 16 * MIB)?, options),
        };
        Ok(Self { description: description.map_err(in_file(path))?, name })
    }

    pub fn facts(&self) -> Facts {
        self.description.facts()
    }

    /// It fails if the facts are too few to plan with.
    pub(crate) fn graph(&self) -> Result<waferc_collectives::Topology, Error> {
        self.description.topology().map_err(in_file(&self.name))
    }
}
