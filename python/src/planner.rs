//! One rank's steps in a planned collective, as tuples.

use std::path::PathBuf;
use std::str::FromStr;
use std::sync::{Mutex, MutexGuard, PoisonError};

use pyo3::prelude::*;
use waferc::Error;
use waferc::cluster::{self, Move, Place, PlannerOptions, Post, Topology, TopologyOptions};

use crate::raised;

/// A buffer, counted as input, output and scratch, and an offset in it.
type RawPlace = (u8, u64);
/// A peer, a place and the bytes.
type RawPost = (usize, RawPlace, u64);
/// The moves, each a target, its sources and the bytes; the sends; and the receives.
type RawStep = (Vec<(RawPlace, Vec<RawPlace>, u64)>, Vec<RawPost>, Vec<RawPost>);
/// The steps, and the bytes of scratch.
type RawSteps = (Vec<RawStep>, u64);

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Options {
    gpu: Option<String>,
    hosts: Option<usize>,
    gpus_per_host: Option<usize>,
    nic_gbs: Option<f64>,
    network: Option<String>,
    nccl_tests: Vec<PathBuf>,
    slurm_topology: Option<String>,
    rail_only: bool,
    algorithm: String,
    one_path_bytes: Option<u32>,
}

fn named<T: FromStr>(option: &str, name: &str, names: &str) -> Result<T, Error> {
    name.parse()
        .map_err(|_| Error::Option { cause: format!("`{option}` cannot be {name:?}"), remedy: format!("use {names}") })
}

impl Options {
    fn open(self, topology: PathBuf, gpus: &[usize], rank: usize) -> Result<Planner, Error> {
        let (mut supplements, mut options) = (TopologyOptions::default(), PlannerOptions::default());
        (supplements.gpu, supplements.hosts, supplements.gpus_per_host) = (self.gpu, self.hosts, self.gpus_per_host);
        (supplements.nic_gbs, supplements.nccl_tests) = (self.nic_gbs, self.nccl_tests);
        supplements.network = self.network.map(|it| named("network", &it, "infiniband, roce or efa")).transpose()?;
        supplements.slurm_topology = self.slurm_topology;
        (options.rail_only, options.one_path_bytes) = (self.rail_only, self.one_path_bytes);
        options.algorithm = named("algorithm", &self.algorithm, "auto, nccl or own")?;
        let topology = Topology::open(topology, &supplements)?;
        Ok(Planner { inner: Mutex::new(topology.planner(gpus, rank, &options)?), notes: topology.facts().notes })
    }
}

fn raw(steps: cluster::Steps) -> RawSteps {
    let place = |it: &Place| (it.buffer as u8, it.offset);
    let moved = |it: &Move| (place(&it.target), it.sources.iter().map(place).collect(), it.bytes);
    let posts = |posts: &[Post]| posts.iter().map(|it| (it.peer, place(&it.place), it.bytes)).collect();
    let all =
        steps.steps.iter().map(|it| (it.moves.iter().map(moved).collect(), posts(&it.sends), posts(&it.receives)));
    (all.collect(), steps.scratch_bytes)
}

#[pyclass(frozen, module = "waferc._native")]
pub struct Planner {
    inner: Mutex<cluster::Planner>,
    #[pyo3(get)]
    notes: Vec<String>,
}

impl Planner {
    fn lock(&self) -> MutexGuard<'_, cluster::Planner> {
        self.inner.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[pymethods]
impl Planner {
    #[new]
    fn new(py: Python, topology: PathBuf, gpus: Vec<usize>, rank: usize, options: Options) -> PyResult<Self> {
        py.detach(|| options.open(topology, &gpus, rank)).map_err(|error| raised(py, &error))
    }

    fn fingerprint(&self) -> i64 {
        self.lock().fingerprint().cast_signed()
    }

    fn relays(&self) -> Vec<usize> {
        self.lock().relays().to_vec()
    }

    fn regular(&self, py: Python, kind: &str, size: u64, grain: u64) -> PyResult<Option<RawSteps>> {
        let steps = py.detach(|| self.lock().regular(named("kind", kind, "a collective's name")?, size, grain));
        Ok(steps.map_err(|error| raised(py, &error))?.map(raw))
    }

    fn all_to_all(&self, py: Python, sizes: Vec<u64>) -> PyResult<RawSteps> {
        py.detach(|| self.lock().all_to_all(&sizes).map(raw)).map_err(|error| raised(py, &error))
    }
}
