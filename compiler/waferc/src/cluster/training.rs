//! The training of a transformer on a cluster.

use std::path::{Path, PathBuf};

use waferc_collectives::training;

use super::{Choices, Designs, NetworkKind, Topology, TopologyOptions, Transformer, in_file, in_options};
use crate::Error;
use crate::files::{self, MIB};

/// Reads a Hugging Face `config.json`, or the one in a model's folder. An iteration has `batch` sequences.
pub fn read_config(path: impl AsRef<Path>, batch: usize) -> Result<Transformer, Error> {
    let path = if path.as_ref().is_dir() { path.as_ref().join("config.json") } else { path.as_ref().to_owned() };
    training::read_config(&files::read(&path, 16 * MIB)?, batch).map_err(in_file(path))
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
    /// The share of the GPU's peak that all arithmetic reaches, in place of a prediction for each kernel.
    pub efficiency: Option<f64>,
    /// These three are as in [`TopologyOptions`].
    pub network: Option<NetworkKind>,
    pub nic_gbs: Option<f64>,
    pub nccl_tests: Vec<PathBuf>,
}

impl Machines {
    pub fn new(gpu: impl Into<String>, gpus: usize) -> Self {
        let (domain, efficiency, network, nic_gbs, nccl_tests) = Default::default();
        Self { gpu: gpu.into(), gpus, domain, radix: 64, efficiency, network, nic_gbs, nccl_tests }
    }

    /// Searches all splits in bf16, with a spine and without.
    pub fn train(&self, model: &Transformer) -> Result<Designs, Error> {
        self.train_with(model, &Choices::default())
    }

    /// Searches the splits that the choices leave open.
    pub fn train_with(&self, model: &Transformer, choices: &Choices) -> Result<Designs, Error> {
        let mut options = TopologyOptions::default();
        (options.gpu, options.nccl_tests) = (Some(self.gpu.clone()), self.nccl_tests.clone());
        (options.network, options.nic_gbs) = (self.network, self.nic_gbs);
        let server = Topology::usual(&options)?;
        let mut gpu = server.description.gpu().expect("the options name it");
        gpu.nic_gbs = self.nic_gbs.unwrap_or(gpu.nic_gbs);
        let mut machines = training::Machines::new(gpu, self.gpus);
        (machines.radix, machines.efficiency) = (self.radix, self.efficiency);
        machines.domain = self.domain.map_or(machines.domain, |domain| domain.min(self.gpus));
        machines.check(model, choices).map_err(in_options)?;
        let mut designs = training::plan(model, &machines, choices).map_err(in_file(format!("{} GPUs", self.gpus)))?;
        designs.notes.extend(server.facts().notes);
        Ok(designs)
    }
}
