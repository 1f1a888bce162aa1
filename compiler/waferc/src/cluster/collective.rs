//! One collective on a topology: how it is best run, how long that takes, and the code that runs it.

use std::path::PathBuf;

use serde::Serialize;
use waferc_collectives::{Fault, Job, Network, Outcome, PlanOptions, Rules, msccl, tables};

use super::{Algorithm, Kind, Topology, in_file, in_options};
use crate::files::{self, MIB};
use crate::{CudaProject, Error};

/// Sums are of f32.
const ELEMENT_BYTES: u64 = 4;

/// How much a collective moves.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Load {
    /// The whole buffer of one rank, as nccl-tests counts it.
    Bytes(u64),
    /// For an all-to-all: a table with a row for each source, of the bytes that it sends to each rank.
    Traffic(PathBuf),
    /// For a dispatch or a combine: a table with a row for each token, of its source and destinations; and a token's bytes.
    Routing(PathBuf, u64),
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Request {
    pub kind: Kind,
    pub load: Load,
    pub algorithm: Algorithm,
    /// Into how many chunks each rank's part is cut; else the best number is searched for.
    pub chunks: Option<usize>,
    /// A message of up to so many bytes takes one path: a million, unless this is set.
    pub one_path_bytes: Option<u32>,
    /// There is no spine, so nothing may be sent to another rail.
    pub rail_only: bool,
    /// Links run at their nominal rate, and software takes no time.
    pub line_rate: bool,
    /// The search keeps to schedules that [`Collective::msccl`] can write.
    pub for_msccl: bool,
}

impl Request {
    pub fn new(kind: Kind, bytes: u64) -> Self {
        let (load, algorithm) = (Load::Bytes(bytes), Algorithm::Auto);
        Self {
            kind,
            load,
            algorithm,
            chunks: None,
            one_path_bytes: None,
            rail_only: false,
            line_rate: false,
            for_msccl: false,
        }
    }

    fn job(&self, ranks: usize) -> Result<Job, Error> {
        let (kind, has_tokens) = (self.kind, matches!(self.kind, Kind::Dispatch | Kind::Combine));
        let grain = if kind.reduces() { ELEMENT_BYTES } else { 1 };
        let job = match &self.load {
            &Load::Bytes(bytes) if !has_tokens => Job::regular(kind, ranks, vec![(0..ranks).collect()], bytes, grain),
            Load::Traffic(path) if kind == Kind::AllToAll => Job::traffic(
                ranks,
                &tables::traffic(&files::read(path, 256 * MIB)?, ranks).map_err(in_file(path))?,
                grain,
            ),
            Load::Routing(path, bytes) if has_tokens => Job::tokens(
                kind,
                ranks,
                &tables::routing(&files::read(path, 256 * MIB)?, ranks).map_err(in_file(path))?,
                *bytes,
                grain,
            ),
            _ => {
                let remedy = "give --routing and --bytes for dispatch and combine, --bytes for the others, or --traffic for all-to-all";
                Err(Fault::new(format!("this does not say how much the {kind} moves"), remedy))
            }
        };
        job.map_err(in_options)
    }
}

/// Every time is simulated.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    pub kind: String,
    pub gpus: usize,
    /// The larger buffer of the rank that has most; for tokens, the size of one.
    pub bytes: u64,
    pub algorithm: String,
    pub time_us: f64,
    /// Unless NCCL cannot do it: on isolated rails, or between GPUs that only others join.
    pub nccl_us: Option<f64>,
    /// No schedule can be faster, because of the cut that `bound` names.
    pub bound_us: f64,
    pub bound: String,
    pub bottleneck: String,
    /// Between NVLink domains, and the part of that which is sent to a GPU on another rail.
    pub network_bytes: u64,
    pub cross_rail_bytes: u64,
    /// Of a schedule, which has been proved right. NCCL's own collectives have none.
    pub rounds: Option<usize>,
    pub transfers: Option<usize>,
    pub scratch_bytes: Option<u64>,
}

/// A collective that has been planned.
#[derive(Clone, Debug)]
pub struct Collective {
    pub(super) name: String,
    pub(super) topology: waferc_collectives::Topology,
    pub(super) rules: Rules,
    pub(super) job: Job,
    pub(super) outcome: Outcome,
}

impl Topology {
    pub fn plan(&self, request: &Request) -> Result<Collective, Error> {
        let (topology, rules) = (self.graph()?, Rules { rail_only: request.rail_only, line_rate: request.line_rate });
        let options = PlanOptions {
            algorithm: request.algorithm,
            chunks: request.chunks,
            whole_bytes: request.one_path_bytes,
            for_msccl: request.for_msccl,
        };
        let job = request.job(topology.gpus)?;
        let outcome =
            Network::new(&topology, rules).and_then(|network| waferc_collectives::plan(&network, &job, &options));
        Ok(Collective { outcome: outcome.map_err(in_file(&self.name))?, name: self.name.clone(), topology, rules, job })
    }
}

impl Collective {
    pub fn summary(&self) -> Summary {
        let (Outcome { run, schedule, bound_us, .. }, outcome) = (&self.outcome, &self.outcome);
        Summary {
            kind: self.job.kind.to_string(),
            gpus: self.job.ranks,
            bytes: self.job.bytes,
            algorithm: outcome.name.clone(),
            time_us: run.time_us,
            nccl_us: outcome.nccl_us(),
            bound_us: *bound_us,
            bound: outcome.bound.clone(),
            bottleneck: outcome.bottleneck.clone(),
            network_bytes: run.traffic.network.round() as u64,
            cross_rail_bytes: run.traffic.cross_rail.round() as u64,
            rounds: schedule.as_ref().map(|it| it.rounds.iter().filter(|round| !round.transfers.is_empty()).count()),
            transfers: schedule.as_ref().map(|it| it.transfers()),
            scratch_bytes: schedule.as_ref().map(|it| it.scratch_bytes),
        }
    }

    fn unscheduled() -> Error {
        in_options(Fault::new("NCCL's own collective has no schedule to write", "use --algorithm own"))
    }

    /// CSV, with a row for each hop of each chunk: `chunk,source,destination,start_us,end_us`.
    pub fn schedule(&self) -> Result<String, Error> {
        self.outcome.csv().ok_or_else(Self::unscheduled)
    }

    /// The schedule as MSCCL's XML, or as RCCL's if the GPUs are AMD's.
    pub fn msccl(&self) -> Result<String, Error> {
        msccl::xml(&self.job, self.outcome.schedule.as_ref().ok_or_else(Self::unscheduled)?, self.topology.is_amd())
            .map_err(in_file(&self.name))
    }

    /// A project whose program is this collective, and whose library offers it through `collectives.h`.
    pub fn project(&self) -> Result<CudaProject, Error> {
        let network = Network::new(&self.topology, self.rules).map_err(in_file(&self.name))?;
        let (project, ports) = waferc_cuda::collective_project(&network, &self.job, &self.outcome);
        Ok(CudaProject {
            project,
            name: self.job.kind.to_string(),
            ports: ports.map(|port| vec![port]),
            file: self.name.clone(),
        })
    }
}
