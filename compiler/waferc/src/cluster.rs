//! Plans for clusters of GPUs: their collectives, their networks' price, and the training of transformers.
//!
//! ```
//! use waferc::cluster::{Kind, Request, Topology, TopologyOptions};
//!
//! let topology = Topology::open("dgx-h100:2", &TopologyOptions::default())?;
//! let mut request = Request::new(Kind::AllToAll, 1 << 28);
//! request.rail_only = true;
//! let summary = topology.plan(&request)?.summary();
//! assert!(summary.cross_rail_bytes == 0 && summary.time_us >= summary.bound_us);
//! # Ok::<(), waferc::Error>(())
//! ```

mod collective;
mod emulate;
mod report;

use std::path::Path;

use waferc_collectives::{Description, Fault, training};

pub use self::collective::{Collective, Load, Request, Summary};
use crate::Error;
use crate::error::in_file;
use crate::files::{self, MIB};
pub use waferc_collectives::price::{Price, Prices};
pub use waferc_collectives::topology::{Facts, Options as TopologyOptions};
pub use waferc_collectives::training::{Degree, Design, Designs, TierBytes, Transformer};
pub use waferc_collectives::{Algorithm, Kind};

/// What a preset or a file says of a cluster.
#[derive(Clone, Debug)]
pub struct Topology {
    description: Description,
    name: String,
}

fn in_options(Fault { cause, remedy, .. }: Fault) -> Error {
    Error::Option { cause, remedy }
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

/// The network for so many GPUs, of switches with `radix` ports: with a spine, and as rails between NVLink domains.
pub fn prices(gpus: u64, radix: u64, domain: u64) -> Result<Prices, Error> {
    waferc_collectives::price::prices(gpus, radix, domain).map_err(in_options)
}

/// The cluster on which a transformer is trained.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Machines {
    /// The model, such as `h100`.
    pub gpu: String,
    pub gpus: usize,
    /// The GPUs of an NVLink domain, if not as in the model's usual server.
    pub domain: Option<usize>,
    /// The ports of a switch.
    pub radix: usize,
    /// The share of the GPU's peak that its kernels reach.
    pub efficiency: f64,
}

impl Machines {
    pub fn new(gpu: impl Into<String>, gpus: usize) -> Self {
        Self { gpu: gpu.into(), gpus, domain: None, radix: 64, efficiency: 0.6 }
    }

    /// Searches tensor, pipeline, data and expert parallelism and their placement, with a spine and without.
    pub fn train(&self, model: &Transformer) -> Result<Designs, Error> {
        let (gpu, &Self { gpus, radix, efficiency, .. }) =
            (waferc_collectives::gpu::named(&self.gpu).map_err(in_options)?, self);
        let machines =
            training::Machines { gpu, gpus, domain: self.domain.unwrap_or(gpu.domain).min(gpus), radix, efficiency };
        machines.check(model).map_err(in_options)?;
        training::plan(model, &machines).map_err(in_file(format!("{gpus} GPUs")))
    }
}
