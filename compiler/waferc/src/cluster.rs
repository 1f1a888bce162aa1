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
mod planner;
mod report;
mod training;

pub use self::collective::{Collective, Load, Request, Summary};
pub use self::planner::{Planner, PlannerOptions};
pub use self::training::{Machines, read_config};
use crate::Error;
use crate::error::{in_file, in_options};
pub use crate::topology::Topology;
pub use waferc_collectives::nccl::fit::{Errors, Fit, SweepErrors};
pub use waferc_collectives::price::{Price, Prices};
pub use waferc_collectives::rank::{Post, Step, Steps};
pub use waferc_collectives::software::{NetworkKind, Software, Transport};
pub use waferc_collectives::topology::{Facts, Options as TopologyOptions};
pub use waferc_collectives::training::{
    Choices, Degree, Design, Designs, Dispatch, Precision, Recompute, Sharding, TierBytes, Transformer,
};
pub use waferc_collectives::{Algorithm, Buffer, Kind, Move, Place};

/// The network for so many GPUs, of switches with `radix` ports: with a spine, and as rails between NVLink domains.
pub fn prices(gpus: u64, radix: u64, domain: u64) -> Result<Prices, Error> {
    waferc_collectives::price::prices(gpus, radix, domain).map_err(in_options)
}
