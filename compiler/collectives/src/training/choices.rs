//! What a user may fix of a training run. The search chooses the rest.

use serde::Serialize;
use strum::{Display, EnumString};

use super::{Machines, Transformer, check_ranges};
use crate::{Algorithm, Fault, Result};

/// The type of the layers' matrix products. Attention and the logits are in 16 bits with either.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[non_exhaustive]
pub enum Precision {
    #[default]
    Bf16,
    Fp8,
}

/// Which activations are computed again in the backward pass, and so are not kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, Serialize)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Recompute {
    None,
    /// The results of norms, of the experts' activation function, and of latent attention's up-projections.
    Selective,
    /// Whole layers, but only as many of each stage as memory demands.
    Block,
    Full,
}

/// What the data-parallel GPUs divide among them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, Serialize)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Sharding {
    None,
    /// The optimiser's state, as in ZeRO-1.
    #[strum(to_string = "optimizer", serialize = "optimiser")]
    Optimizer,
    /// That, the gradients and the weights, as in FSDP.
    #[strum(to_string = "weights", serialize = "fsdp")]
    Weights,
}

/// How tokens reach their experts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, Serialize)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Dispatch {
    /// NCCL's sends and receives, with a copy for each expert.
    Nccl,
    /// The same copies, on the paths that the run-time planner gives them.
    Planned,
    /// One copy for each domain, which fans out there.
    Multicast,
}

#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Choices {
    pub precision: Precision,
    pub tensor: Option<usize>,
    pub context: Option<usize>,
    pub pipeline: Option<usize>,
    pub data: Option<usize>,
    pub expert: Option<usize>,
    pub expert_tensor: Option<usize>,
    pub micro_batch: Option<usize>,
    pub interleave: Option<usize>,
    pub recompute: Option<Recompute>,
    pub sharding: Option<Sharding>,
    /// Without it, tokens are multicast if their experts lie in several domains of NVIDIA's GPUs.
    pub dispatch: Option<Dispatch>,
    /// Whose algorithm gathers and reduces. It is NCCL's by default, as in Megatron.
    pub algorithm: Algorithm,
    /// The tokens of the busiest GPU's experts, over the mean.
    pub imbalance: f64,
}

impl Default for Choices {
    fn default() -> Self {
        let [tensor, context, pipeline, data, expert, expert_tensor, micro_batch, interleave] = [None; 8];
        Self {
            precision: Precision::Bf16,
            tensor,
            context,
            pipeline,
            data,
            expert,
            expert_tensor,
            micro_batch,
            interleave,
            recompute: None,
            sharding: None,
            dispatch: None,
            algorithm: Algorithm::Nccl,
            imbalance: 1.0,
        }
    }
}

impl Precision {
    /// The bytes of a product's operand, and of a gradient as it is summed. These are as in Megatron's own recipes.
    pub(super) fn bytes(self) -> [f64; 2] {
        if self == Self::Fp8 { [1.0, 2.0] } else { [2.0, 4.0] }
    }
}

impl Choices {
    pub(super) fn pins(&self) -> [(&'static str, Option<usize>); 8] {
        [
            ("--tensor", self.tensor),
            ("--context", self.context),
            ("--pipeline", self.pipeline),
            ("--data", self.data),
            ("--expert", self.expert),
            ("--expert-tensor", self.expert_tensor),
            ("--micro-batch", self.micro_batch),
            ("--interleave", self.interleave),
        ]
    }

    pub(super) fn check(&self, model: &Transformer, machines: &Machines) -> Result<()> {
        check_ranges(self.pins().into_iter().filter_map(|(flag, value)| Some((flag, value?, 1 << 20))))?;
        let [tensor, context, pipeline, data, expert, expert_tensor, micro_batch, interleave] =
            self.pins().map(|pin| pin.1.unwrap_or(1) as u128);
        let (gpus, ways) = (machines.gpus, tensor * context * pipeline * data);
        let halves = if context > 1 { 2 * context } else { 1 };
        let divisions = [
            ("--tensor", tensor, model.heads, "heads"),
            ("twice --context", halves, model.sequence, "tokens of a sequence"),
            ("--expert", expert, model.experts, "experts"),
            ("--data times --micro-batch", data * micro_batch, model.batch, "sequences of --batch"),
            ("the product of --tensor, --context, --pipeline and --data", ways, gpus, "GPUs"),
            (
                "the product of --expert, --expert-tensor and --pipeline",
                expert * expert_tensor * pipeline,
                gpus,
                "GPUs",
            ),
        ];
        if let Some((flags, part, whole, what)) = divisions.into_iter().find(|it| !(it.2 as u128).is_multiple_of(it.1))
        {
            return Err(Fault::new(
                format!("{flags} is {part}, which does not divide the {whole} {what}"),
                "make it a divisor, or leave it out",
            ));
        }
        let (kv_heads, is_whole) = (model.shape().kv_heads as u128, self.pins()[..4].iter().all(|pin| pin.1.is_some()));
        let for_experts = self.dispatch.is_some() || self.imbalance != 1.0 || expert_tensor > 1;
        let conflicts = [
            (
                is_whole && ways != gpus as u128,
                format!("this split takes {ways} of the {gpus} GPUs"),
                "leave --data out",
            ),
            (
                !kv_heads.is_multiple_of(tensor) && !tensor.is_multiple_of(kv_heads),
                format!("--tensor {tensor} cannot share out {kv_heads} heads of keys and values"),
                "make it a divisor or a multiple of them",
            ),
            (
                pipeline * interleave > 2 * model.layers as u128 || pipeline > model.layers as u128,
                format!("{} layers are too few for so many stages", model.layers),
                "lower --pipeline or --interleave",
            ),
            (
                interleave > 1 && self.pipeline == Some(1),
                "one stage cannot be interleaved".into(),
                "leave out --interleave",
            ),
            (
                self.sharding == Some(Sharding::Weights) && pipeline * interleave > 1,
                "sharded weights do not go with a pipeline".into(),
                "use --sharding optimizer, or --pipeline 1",
            ),
            (
                self.precision == Precision::Fp8 && !machines.gpu.has_fp8,
                format!("the {} has no fp8 arithmetic", machines.gpu.name),
                "use --precision bf16, or a newer --gpu",
            ),
            (
                !(1.0..=1e3).contains(&self.imbalance),
                format!("--imbalance cannot be {}", self.imbalance),
                "give a ratio from 1 to 1000",
            ),
            (
                for_experts && model.experts == 1,
                "--dispatch, --imbalance and --expert-tensor are for a mixture of experts".into(),
                "leave them out",
            ),
        ];
        conflicts.into_iter().find(|it| it.0).map_or(Ok(()), |(_, cause, remedy)| Err(Fault::new(cause, remedy)))
    }
}
