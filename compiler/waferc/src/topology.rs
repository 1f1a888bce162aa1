//! A cluster of GPUs, as a preset or a file describes it.

use std::path::{Path, PathBuf};

use waferc_collectives::nccl::fit::Fit;
use waferc_collectives::nccl::sweep::{self, Sweeps};
use waferc_collectives::topology::{Facts, Options as TopologyOptions};
use waferc_collectives::{Description, Fault};

use crate::Error;
use crate::error::{in_file, in_options};
use crate::files::{self, MIB};

/// A median error above this, on the sizes that a fit has not seen, gets a note.
const POOR_FIT: f64 = 0.15;

/// What a preset or a file says of a cluster.
#[derive(Clone, Debug)]
pub struct Topology {
    pub(crate) description: Description,
    pub(crate) name: String,
    fit: Option<Fit>,
    /// What the files of nccl-tests leave in doubt.
    notes: Vec<String>,
}

fn read_sweeps(paths: &[PathBuf]) -> Result<Vec<(&Path, Sweeps)>, Error> {
    let read = |path: &Path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        sweep::read(&files::read(path, 256 * MIB)?, &name).map_err(in_file(path))
    };
    paths.iter().map(|path| Ok((path.as_path(), read(path)?))).collect()
}

impl Topology {
    /// A preset, such as `dgx-h100:4` or `torus:8x8`, or a file: NCCL's or RCCL's XML, the output of `nvidia-smi topo -m`,
    /// Slurm's `topology.conf` or `topology.yaml`, or the project's own.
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
        Self::fitted(description.map_err(in_file(path))?, name, read_sweeps(&options.nccl_tests)?)
    }

    /// One of a GPU's usual servers. The GPU is that of the options, or else the one that their nccl-tests ran on.
    pub fn usual(options: &TopologyOptions) -> Result<Self, Error> {
        waferc_collectives::topology::check_ranges(options).map_err(in_options)?;
        let (files, mut options) = (read_sweeps(&options.nccl_tests)?, options.clone());
        let sweeps = files.iter().flat_map(|(_, file)| &file.sweeps);
        options.gpu = options.gpu.or_else(|| sweeps.clone().find_map(|sweep| sweep.device.clone()));
        let gpus = sweeps.map(|sweep| sweep.ranks / sweep.hosts).max().unwrap_or(1);
        let description = Description::usual(gpus, &options).map_err(in_options)?;
        Self::fitted(description, "the usual server".into(), files)
    }

    fn fitted(mut description: Description, name: String, files: Vec<(&Path, Sweeps)>) -> Result<Self, Error> {
        let (mut curves, mut notes) = (Vec::new(), Vec::new());
        for (path, file) in files {
            notes.extend(file.notes.iter().map(|note| format!("in {}, {note}", path.display())));
            for sweep in file.sweeps {
                curves.push(description.curve(sweep).map_err(in_file(path))?);
            }
        }
        let fit = description.gpu().filter(|_| !curves.is_empty()).map(|gpu| Fit::new(&curves, gpu.software));
        if let Some(fit) = &fit {
            description.set_software(fit.software);
            let error = fit.sweeps.iter().map(|it| it.held_out.unwrap_or(it.fitted).median).fold(0.0, f64::max);
            notes.extend((error > POOR_FIT).then(|| {
                format!(
                    "even fitted, the model misses one of the tests by a median of {:.0}%: check --nic-gbs and the \
                     topology, and test more sizes, as with `-b 8 -e 8G -f 2`",
                    100.0 * error
                )
            }));
        }
        Ok(Self { description, name, fit, notes })
    }

    pub fn facts(&self) -> Facts {
        let mut facts = self.description.facts();
        facts.notes.extend(self.notes.iter().cloned());
        facts
    }

    /// How well the model of NCCL follows the options' nccl-tests, if there are any.
    pub fn fit(&self) -> Option<&Fit> {
        self.fit.as_ref()
    }

    /// It fails if the facts are too few to plan with.
    pub(crate) fn graph(&self) -> Result<waferc_collectives::Topology, Error> {
        self.description.topology().map_err(in_file(&self.name))
    }
}
