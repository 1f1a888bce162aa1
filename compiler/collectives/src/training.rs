//! Divides the training of a transformer among a cluster's GPUs.
//!
//! Closed forms rank every split into tensor, pipeline, data and expert parallelism, with every way to lay it on the NVLink
//! domains. The best few are then timed again, with each of their collectives synthesised and simulated. Groups of one kind
//! share no link, since each GPU has its own NIC, so one group stands for all.

mod split;

use rustc_hash::FxHashMap;
use serde::Serialize;

use self::split::{Call, Split};
use crate::gpu::Gpu;
use crate::price::{self, Price};
use crate::topology::uniform;
use crate::{Fault, Job, Kind, Network, PlanOptions, Result, Rules};

/// How many splits are simulated.
const FINALISTS: usize = 3;
const MOST_GPUS: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Transformer {
    pub layers: usize,
    pub hidden: usize,
    pub heads: usize,
    /// Tokens in a sequence, and sequences in an iteration.
    pub sequence: usize,
    pub batch: usize,
    pub vocabulary: usize,
    /// In each layer, and how many of them a token visits. A dense model has one.
    pub experts: usize,
    pub active_experts: usize,
}

impl Transformer {
    /// A dense one, with sequences of 2,048 tokens and a vocabulary of 51,200.
    pub fn new(layers: usize, hidden: usize, heads: usize, batch: usize) -> Self {
        Self { layers, hidden, heads, sequence: 2048, batch, vocabulary: 51200, experts: 1, active_experts: 1 }
    }

    pub fn parameters(&self) -> f64 {
        (self.layers * (4 + 8 * self.experts)) as f64 * (self.hidden as f64).powi(2)
            + (self.vocabulary * self.hidden) as f64
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Machines {
    pub gpu: Gpu,
    pub gpus: usize,
    /// The GPUs of an NVLink domain, and the ports of a switch.
    pub domain: usize,
    pub radix: usize,
    /// The share of the GPU's peak that its kernels reach.
    pub efficiency: f64,
}

/// How many ways a kind of parallelism divides the work, and how many of those share a domain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct Degree {
    pub ways: usize,
    pub in_domain: usize,
}

/// Of an iteration, over all GPUs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TierBytes {
    pub domain: f64,
    pub rail: f64,
    /// Sent to a GPU on another rail.
    pub cross_rail: f64,
}

/// The best split for one kind of network.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Design {
    pub tensor: Degree,
    pub pipeline: Degree,
    pub data: Degree,
    /// Experts are divided among some of the data-parallel GPUs.
    pub expert: Degree,
    pub micro_batch: usize,
    /// The stages of the pipeline on each GPU.
    pub interleave: usize,
    /// Whether activations are computed again, in place of being kept.
    pub recomputes: bool,
    pub memory_gb: f64,
    /// The sum of the three that follow.
    pub iteration_s: f64,
    /// Predicted from the GPU's peak.
    pub compute_s: f64,
    /// Simulated.
    pub communication_s: f64,
    /// While the pipeline fills and drains.
    pub bubble_s: f64,
    pub bytes: TierBytes,
    pub network: Price,
    pub gpu_watts: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Designs {
    pub parameters: f64,
    /// How many splits fit in memory.
    pub splits: usize,
    pub rail_optimized: Design,
    pub rail_only: Design,
}

pub fn plan(model: &Transformer, machines: &Machines) -> Result<Designs> {
    machines.check(model)?;
    let prices = price::prices(machines.gpus as u64, machines.radix as u64, machines.domain as u64)?;
    let all = Split::all(model, machines);
    let least = all.iter().map(|split| split.memory_gb(model)).min_by(f64::total_cmp).ok_or_else(|| {
        let cause = format!(
            "no split of {} heads, {} layers and {} sequences fills {} GPUs",
            model.heads, model.layers, model.batch, machines.gpus
        );
        Fault::new(
            cause,
            format!("choose a --batch that the data-parallel ways divide; those are at most {}", split::MOST_WAYS),
        )
    })?;
    let fitting = all.into_iter().filter(|split| split.memory_gb(model) <= machines.gpu.memory_gb);
    let mut ranked = Vec::from_iter(
        fitting
            .map(|split| (split.design(model, machines, &mut |call| call.estimate(&machines.gpu)).iteration_s, split)),
    );
    ranked.sort_by(|a, b| a.0.total_cmp(&b.0));

    let mut known = FxHashMap::default();
    let mut best = |rail_only: bool, network: Price| {
        let mut time = |call: Call| {
            // Only a group with several GPUs in each of several domains can leave a rail.
            let rail_only = rail_only && (2..call.group.ways).contains(&call.group.in_domain);
            known
                .entry((call, rail_only))
                .or_insert_with(|| simulated(&machines.gpu, call, rail_only))
                .clone()
                .unwrap_or((f64::INFINITY, TierBytes::default()))
        };
        let designs = ranked
            .iter()
            .take(FINALISTS)
            .map(|(_, split)| Design { network, ..split.design(model, machines, &mut time) });
        designs.filter(|design| design.iteration_s.is_finite()).min_by(|a, b| a.iteration_s.total_cmp(&b.iteration_s))
    };
    match best(false, prices.rail_optimized).zip(best(true, prices.rail_only)) {
        Some((rail_optimized, rail_only)) => {
            Ok(Designs { parameters: model.parameters(), splits: ranked.len(), rail_optimized, rail_only })
        }
        None => {
            Err(known.into_values().filter_map(Result::err).min_by(|a, b| a.cause.cmp(&b.cause)).unwrap_or_else(|| {
                let cause = format!(
                    "the leanest split needs {least:.0} GB on each GPU, and a {} has {}",
                    machines.gpu.name, machines.gpu.memory_gb
                );
                Fault::new(cause, "use more --gpus, or a --gpu with more memory")
            }))
        }
    }
}

impl Machines {
    /// Refuses values that are out of range.
    pub fn check(&self, model: &Transformer) -> Result<()> {
        if self.gpu.links == 0 {
            let cause =
                format!("training is planned for NVLink domains, and the {} GPU has no such links", self.gpu.name);
            return Err(Fault::new(cause, "give a --gpu that has them, such as h100"));
        }
        let ranges = [
            ("--layers", model.layers, 1 << 12),
            ("--hidden", model.hidden, 1 << 18),
            ("--heads", model.heads, model.hidden),
            ("--sequence", model.sequence, 1 << 24),
            ("--batch", model.batch, 1 << 24),
            ("--vocabulary", model.vocabulary, 1 << 24),
            ("--experts", model.experts, 1 << 12),
            ("--active-experts", model.active_experts, model.experts),
            ("--gpus", self.gpus, MOST_GPUS),
            ("--domain", self.domain, split::MOST_WAYS),
        ];
        if let Some((flag, value, most)) = ranges.into_iter().find(|&(_, value, most)| !(1..=most).contains(&value)) {
            return Err(Fault::new(format!("{flag} cannot be {value}"), format!("give a number from 1 to {most}")));
        }
        if !self.gpus.is_multiple_of(self.domain) {
            return Err(Fault::new(
                format!("{} GPUs do not fill domains of {}", self.gpus, self.domain),
                "give --gpus that --domain divides",
            ));
        }
        let is_share = (0.01..=1.0).contains(&self.efficiency);
        is_share.then_some(()).ok_or_else(|| {
            Fault::new(format!("--efficiency cannot be {}", self.efficiency), "give a share from 0.01 to 1")
        })
    }
}

/// The seconds of a call, and the bytes of one group.
fn simulated(gpu: &Gpu, Call { kind, group, bytes }: Call, rail_only: bool) -> Result<(f64, TierBytes)> {
    let topology = uniform(*gpu, group.ways / group.in_domain, group.in_domain);
    let job = match kind {
        Some(kind) => {
            Job::regular(kind, group.ways, vec![(0..group.ways).collect()], bytes.max(2 * group.ways as u64), 2)
        }
        None => Job::permute(2, &[[0, 1]], bytes, 2),
    };
    let outcome =
        crate::plan(&Network::new(&topology, Rules { rail_only, line_rate: false })?, &job?, &PlanOptions::default())?;
    let traffic = &outcome.run.traffic;
    Ok((
        1e-6 * outcome.run.time_us,
        TierBytes { domain: traffic.local, rail: traffic.network - traffic.cross_rail, cross_rail: traffic.cross_rail },
    ))
}

impl Call {
    /// NVLink and the rails work at once, each for its share.
    fn estimate(self, gpu: &Gpu) -> (f64, TierBytes) {
        let (ways, inner, software) = (self.group.ways as f64, self.group.in_domain as f64, &gpu.software);
        let [local, rail] = match self.kind {
            None => [inner - 1.0, 2.0 - inner],
            Some(Kind::AllToAll) => [1.0 - 1.0 / inner, 1.0 - inner / ways],
            Some(_) => [1.0 - 1.0 / inner, (ways / inner - 1.0) / ways],
        };
        let links = if gpu.is_switched { f64::from(gpu.links) } else { f64::from(gpu.links).min(inner - 1.0).max(1.0) };
        let busy = (local / (links * gpu.link_gbs * software.efficiency[2]))
            .max(rail / (gpu.nic_gbs * software.nic_efficiency()));
        let latency_us = software.calls_us(2 * self.group.ways) + software.message_us(f64::MAX, inner < ways);
        (1e-9 * busy * self.bytes as f64 + 2e-6 * latency_us, TierBytes::default())
    }
}
