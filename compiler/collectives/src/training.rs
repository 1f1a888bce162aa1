//! Divides the training of a transformer among a cluster's GPUs, as Megatron does.
//!
//! Closed forms rank every split into tensor, context, pipeline, data and expert parallelism. The best few are then
//! timed again, with each of their collectives simulated. Groups of one kind share no link, since each GPU has its own
//! NIC, so one group stands for all.

mod calls;
mod choices;
mod config;
mod iteration;
mod kernels;
mod megatron;
mod model;
mod routing;
mod split;
mod stages;

use rustc_hash::FxHashMap;
use serde::Serialize;

use self::calls::Call;
pub use self::choices::{Choices, Dispatch, Precision, Recompute, Sharding};
pub use self::config::read_config;
use self::iteration::Iteration;
pub use self::kernels::Calibration;
pub use self::model::Transformer;
use self::split::Split;
use crate::gpu::Gpu;
use crate::price::{self, Price};
use crate::{Fault, Result};

/// How many splits are simulated.
const FINALISTS: usize = 3;
const MOST_GPUS: usize = 1 << 20;
const MOST_DOMAIN: usize = 1024;

#[derive(Clone, Copy, Debug)]
pub struct Machines {
    pub gpu: Gpu,
    pub gpus: usize,
    /// The GPUs of an NVLink domain, and the ports of a switch.
    pub domain: usize,
    pub radix: usize,
    /// The share of the GPU's peak that all arithmetic reaches, in place of a prediction for each kernel.
    pub efficiency: Option<f64>,
    pub calibration: Calibration,
}

/// How many ways a kind of parallelism divides the work, and how many of those share a domain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct Degree {
    pub ways: usize,
    pub in_domain: usize,
}

/// The bytes of an iteration, over all GPUs.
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
    /// The product of these four is the number of GPUs.
    pub tensor: Degree,
    pub context: Degree,
    pub pipeline: Degree,
    pub data: Degree,
    /// The GPUs of a stage divide the experts among them, and may divide each expert too.
    pub expert: Degree,
    pub expert_tensor: Degree,
    pub micro_batch: usize,
    /// The stages of the pipeline on each GPU.
    pub interleave: usize,
    pub recompute: Recompute,
    /// Whether whole layers are computed again in the backward pass, and how many of each stage.
    pub recomputes: bool,
    pub recomputed_layers: usize,
    pub sharding: Sharding,
    /// How tokens reach their experts, if those are on other GPUs.
    pub dispatch: Option<Dispatch>,
    pub memory_gb: f64,
    /// The sum of the three that follow.
    pub iteration_s: f64,
    /// Predicted, for the slowest stage and the optimiser.
    pub compute_s: f64,
    /// The part of the simulated communication that arithmetic does not hide.
    pub communication_s: f64,
    /// While the pipeline fills and drains.
    pub bubble_s: f64,
    /// The part that it hides.
    pub overlapped_s: f64,
    pub tokens_per_second_per_gpu: f64,
    /// The model's own operations, with causal attention and no recomputation; and their share of the GPU's peak in the
    /// chosen precision.
    pub teraflops_per_gpu: f64,
    pub mfu: f64,
    /// Arguments of Megatron-LM's `pretrain_gpt.py`.
    pub megatron_flags: Vec<String>,
    pub bytes: TierBytes,
    pub network: Price,
    pub gpu_watts: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Designs {
    pub parameters: f64,
    /// The parameters that one token uses.
    pub active_parameters: f64,
    /// How many splits fit in memory.
    pub splits: usize,
    pub rail_optimized: Design,
    pub rail_only: Design,
    /// What was assumed or left out.
    pub notes: Vec<String>,
}

/// The splits that fit in memory, with their times in closed form, the fastest first.
fn ranked<'a>(model: &'a Transformer, machines: &'a Machines, choices: &'a Choices) -> Result<Vec<(f64, Split)>> {
    let (shape, mut ranked, mut least) = (model.shape(), Vec::new(), f64::INFINITY);
    Split::for_each(model, &shape, machines, choices, &mut |split| {
        let iteration = Iteration::new(model, &shape, machines, choices, split);
        let iteration = match (split.recompute == Recompute::Block).then(|| iteration.with_fewest_blocks()) {
            Some(None) if choices.recompute.is_none() => return,
            fewer => fewer.flatten().unwrap_or(iteration),
        };
        let (memory_gb, split) = (iteration.memory_gb(), iteration.split);
        least = least.min(memory_gb);
        if memory_gb <= machines.gpu.memory_gb {
            ranked.push((iteration.times(&mut |call| call.estimate(&machines.gpu)).total_s(), split));
        }
    });
    ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
    let loosen = if choices.pins().iter().any(|pin| pin.1.is_some()) { "pin less of the split, " } else { "" };
    if least.is_infinite() {
        let cause = format!(
            "no split of {} heads, {} layers and {} sequences fills {} GPUs",
            model.heads, model.layers, model.batch, machines.gpus
        );
        let remedy = "choose a --batch that the data-parallel ways times the micro-batch divide; an interleaved \
                      pipeline needs a multiple of that for each of its GPUs";
        return Err(Fault::new(cause, format!("{loosen}{}{remedy}", if loosen.is_empty() { "" } else { "or " })));
    }
    if ranked.is_empty() {
        let Gpu { name, memory_gb, .. } = machines.gpu;
        let cause = format!("the leanest split needs {least:.0} GB on each GPU, and a {name} has {memory_gb}");
        return Err(Fault::new(cause, format!("{loosen}use more --gpus, or a --gpu with more memory")));
    }
    Ok(ranked)
}

/// The seconds of an iteration of the best split, from closed forms alone.
pub fn estimate(model: &Transformer, machines: &Machines, choices: &Choices) -> Result<f64> {
    machines.check(model, choices)?;
    Ok(ranked(model, machines, choices)?[0].0)
}

pub fn plan(model: &Transformer, machines: &Machines, choices: &Choices) -> Result<Designs> {
    machines.check(model, choices)?;
    let prices = price::prices(machines.gpus as u64, machines.radix as u64, machines.domain as u64)?;
    let (ranked, shape, mut known) = (ranked(model, machines, choices)?, model.shape(), FxHashMap::default());
    let mut best = |rail_only: bool, network: Price| {
        let (mut fault, mut designs) = (None, Vec::new());
        for &(_, split) in ranked.iter().take(FINALISTS) {
            let mut time = |call: Call| {
                let rail_only = rail_only && call.may_leave_rail();
                let timed = known.entry((call, rail_only));
                let timed = timed.or_insert_with(|| call.simulate(&machines.gpu, choices.algorithm, rail_only));
                timed.clone().map_err(|it| fault = Some(it)).unwrap_or((f64::INFINITY, TierBytes::default()))
            };
            let iteration = Iteration::new(model, &shape, machines, choices, split);
            designs.push(iteration.design(&iteration.times(&mut time), network));
        }
        designs.retain(|design| design.iteration_s.is_finite());
        let best = designs.into_iter().min_by(|a, b| a.iteration_s.total_cmp(&b.iteration_s));
        best.ok_or_else(|| fault.expect("only a fault makes a time infinite"))
    };
    Ok(Designs {
        parameters: model.parameters(),
        active_parameters: model.active_parameters(),
        splits: ranked.len(),
        rail_optimized: best(false, prices.rail_optimized)?,
        rail_only: best(true, prices.rail_only)?,
        notes: model.notes.clone(),
    })
}

fn check_ranges(ranges: impl IntoIterator<Item = (&'static str, usize, usize)>) -> Result<()> {
    ranges.into_iter().try_for_each(|(flag, value, most)| match (1..=most).contains(&value) {
        true => Ok(()),
        false => Err(Fault::new(format!("{flag} cannot be {value}"), format!("give a number from 1 to {most}"))),
    })
}

impl Machines {
    /// GPUs in the model's usual domains. A job takes equal parts of racks, such as 64 GPUs of each 72.
    pub fn new(gpu: Gpu, gpus: usize) -> Self {
        let part = (gpu.per_host..=gpu.domain).rfind(|&domain| gpus.is_multiple_of(domain));
        let domain = part.unwrap_or(gpu.domain).min(gpus);
        Self { gpu, gpus, domain, radix: 64, efficiency: None, calibration: Calibration::FITTED }
    }

    /// Refuses values that are out of range, or that do not go together.
    pub fn check(&self, model: &Transformer, choices: &Choices) -> Result<()> {
        if self.gpu.links == 0 {
            let cause =
                format!("training is planned for NVLink domains, and the {} GPU has no such links", self.gpu.name);
            return Err(Fault::new(cause, "give a --gpu that has them, such as h100"));
        }
        model.check()?;
        check_ranges([("--gpus", self.gpus, MOST_GPUS), ("--domain", self.domain, MOST_DOMAIN)])?;
        if !self.gpus.is_multiple_of(self.domain) {
            return Err(Fault::new(
                format!("{} GPUs do not fill domains of {}", self.gpus, self.domain),
                "give --gpus that --domain divides",
            ));
        }
        if let Some(share) = self.efficiency.filter(|share| !(0.01..=1.0).contains(share)) {
            return Err(Fault::new(format!("--efficiency cannot be {share}"), "give a share from 0.01 to 1"));
        }
        choices.check(model, self)
    }
}
