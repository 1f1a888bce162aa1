//! The keywords of `waferc.compile`, as the library's options.

use std::collections::BTreeMap;
use std::path::PathBuf;

use pyo3::prelude::*;
use waferc::cluster::{Topology, TopologyOptions};
use waferc::{Budget, CudaOptions, DefectMap, Devices, Error, Mapping, Plan, Target};

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Options {
    target: Option<PathBuf>,
    defects: Vec<PathBuf>,
    wafers: Option<usize>,
    region: Option<[usize; 2]>,
    regions: Option<usize>,
    objective: Option<String>,
    plan: Option<PathBuf>,
    pin: Vec<String>,
    pub weights: Vec<String>,
    pub dims: BTreeMap<String, usize>,
    fast_math: bool,
    demote_f64: bool,
    check: bool,
    max_cycles: Option<u64>,
    max_sram: Option<u64>,
    topology: Option<PathBuf>,
    gpu: Option<String>,
    hosts: Option<usize>,
    rail_only: bool,
    emulate: bool,
    /// Where the cache has, or would have, this compile's artifact.
    pub cached: Option<PathBuf>,
}

/// Each option comes with whether it was given.
fn refuse(options: &[(&str, bool)], cause: &str, remedy: &str) -> Result<(), Error> {
    let refusal =
        |(name, _): &(&str, bool)| Err(Error::Option { cause: format!("`{name}` {cause}"), remedy: remedy.into() });
    options.iter().find(|option| option.1).map_or(Ok(()), refusal)
}

impl Options {
    pub fn is_for_gpus(&self) -> bool {
        self.target.as_ref().is_some_and(|target| target.as_os_str().eq_ignore_ascii_case("cuda"))
    }

    fn of_topologies(&self) -> [(&str, bool); 3] {
        [("gpu", self.gpu.is_some()), ("hosts", self.hosts.is_some()), ("rail_only", self.rail_only)]
    }

    fn of_mappings(&self) -> [(&str, bool); 6] {
        [
            ("wafers", self.wafers.is_some()),
            ("region", self.region.is_some()),
            ("regions", self.regions.is_some()),
            ("objective", self.objective.is_some()),
            ("plan", self.plan.is_some()),
            ("pin", !self.pin.is_empty()),
        ]
    }

    fn refuse_those_of_gpus(&self) -> Result<(), Error> {
        let own = [("topology", self.topology.is_some()), ("emulate", self.emulate)];
        refuse(&[&own[..], &self.of_topologies()].concat(), "is for GPUs", "add target=\"cuda\"")
    }

    pub fn defects(&self, target: &Target) -> Result<Option<DefectMap>, Error> {
        let maps: Vec<_> = self.defects.iter().map(|path| DefectMap::open(path, target)).collect::<Result<_, _>>()?;
        Ok(maps.into_iter().reduce(DefectMap::then))
    }

    pub fn budget(&self) -> Budget {
        let mut budget = Budget::default();
        (budget.cycles, budget.sram_bytes) = (self.max_cycles, self.max_sram);
        budget
    }

    pub fn mapping(&self) -> Result<Mapping, Error> {
        self.refuse_those_of_gpus()?;
        let empty =
            [("region", self.region.is_some_and(|size| size.contains(&0))), ("regions", self.regions == Some(0))];
        refuse(&empty, "cannot be 0", "count from 1")?;
        let mut mapping = Mapping::default();
        mapping.target = self.target.as_ref().map(Target::open).transpose()?.unwrap_or_default();
        mapping.defects = self.defects(&mapping.target)?;
        mapping.wafers = self.wafers;
        let objective = self.objective.as_deref().map_or(Ok(Default::default()), str::parse);
        refuse(&[("objective", objective.is_err())], "is not known", "give \"latency\", \"throughput\" or \"pes\"")?;
        mapping.objective = objective.unwrap_or_default();
        mapping.plan = self.plan.as_ref().map(Plan::open).transpose()?.unwrap_or_default();
        self.pin.iter().try_for_each(|pin| mapping.plan.pin(pin))?;
        (mapping.region, mapping.regions, mapping.weights) = (self.region, self.regions, self.weights.clone());
        (mapping.fast_math, mapping.demote_f64, mapping.skip_check) = (self.fast_math, self.demote_f64, !self.check);
        Ok(mapping)
    }

    pub fn cuda(&self) -> Result<(CudaOptions, Devices), Error> {
        let own = [
            ("defects", !self.defects.is_empty()),
            ("max_cycles", self.max_cycles.is_some()),
            ("max_sram", self.max_sram.is_some()),
        ];
        refuse(
            &[&own[..], &self.of_mappings()].concat(),
            "is for wafers",
            "leave it out, or leave out target=\"cuda\"",
        )?;
        if self.topology.is_none() {
            refuse(&self.of_topologies(), "describes a topology", "add `topology`")?;
        }
        let (mut options, mut supplements) = (CudaOptions::default(), TopologyOptions::default());
        (supplements.gpu, supplements.hosts) = (self.gpu.clone(), self.hosts);
        options.topology = self.topology.as_ref().map(|name| Topology::open(name, &supplements)).transpose()?;
        (options.fast_math, options.demote_f64, options.rail_only) = (self.fast_math, self.demote_f64, self.rail_only);
        Ok((options, if self.emulate { Devices::Emulated } else { Devices::Gpus }))
    }

    /// An artifact can only be held against a wafer and a budget.
    pub fn refuse_for_artifacts(&self) -> Result<(), Error> {
        self.refuse_those_of_gpus()?;
        let own = [
            ("target", self.target.is_some()),
            ("weights", !self.weights.is_empty()),
            ("dims", !self.dims.is_empty()),
            ("fast_math", self.fast_math),
            ("demote_f64", self.demote_f64),
        ];
        refuse(
            &[&own[..], &self.of_mappings()].concat(),
            "cannot change an artifact",
            "leave it out, or give the model",
        )
    }
}
