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

use waferc_collectives::training;

pub use self::collective::{Collective, Load, Request, Summary};
use crate::Error;
use crate::error::{in_file, in_options};
pub use crate::topology::Topology;
pub use waferc_collectives::price::{Price, Prices};
pub use waferc_collectives::topology::{Facts, Options as TopologyOptions};
pub use waferc_collectives::training::{Degree, Design, Designs, TierBytes, Transformer};
pub use waferc_collectives::{Algorithm, Kind};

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
