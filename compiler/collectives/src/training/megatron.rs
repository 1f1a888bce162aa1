//! The arguments of Megatron-LM's `pretrain_gpt.py` that give a model its size and a run its split.

use super::iteration::Iteration;
use super::model::{Activation, Latent};
use super::split::Split;
use super::{Dispatch, Precision, Recompute, Sharding};

#[derive(Default)]
struct Flags(Vec<String>);

impl Flags {
    fn add(&mut self, words: &str) {
        self.0.extend(words.split_whitespace().map(String::from));
    }

    fn add_if(&mut self, holds: bool, words: &str) {
        self.add(if holds { words } else { "" });
    }
}

/// A list of marks for each layer, as a Python expression such as `[0]*3+[1]*58`.
fn marks(layers: &[bool]) -> String {
    let runs =
        Vec::from_iter(layers.chunk_by(|a, b| a == b).map(|run| format!("[{}]*{}", u8::from(run[0]), run.len())));
    if runs.len() <= 4 {
        return runs.join("+");
    }
    format!("[{}]", Vec::from_iter(layers.iter().map(|&it| u8::from(it).to_string())).join(","))
}

fn model(&Iteration { model, shape, .. }: &Iteration<'_>, flags: &mut Flags) {
    flags.add(&format!(
        "--num-layers {} --hidden-size {} --ffn-hidden-size {}",
        model.layers, model.hidden, shape.mlp_width
    ));
    flags.add(&format!("--num-attention-heads {}", model.heads));
    if let Some(Latent { query_rank, kv_rank, rotary_width }) = shape.latent {
        flags.add("--multi-latent-attention");
        query_rank.into_iter().for_each(|rank| flags.add(&format!("--q-lora-rank {rank}")));
        flags.add(&format!("--kv-lora-rank {kv_rank} --qk-head-dim {}", shape.key_width - rotary_width));
        flags.add(&format!("--qk-pos-emb-head-dim {rotary_width} --v-head-dim {}", shape.value_width));
    } else {
        flags.add_if(
            shape.kv_heads < model.heads,
            &format!("--group-query-attention --num-query-groups {}", shape.kv_heads),
        );
        flags.add_if(shape.key_width * model.heads != model.hidden, &format!("--kv-channels {}", shape.key_width));
    }
    if shape.windowed.contains(&true) && shape.window < model.sequence {
        flags.add(&format!("--window-size {},0", shape.window - 1));
        flags.add_if(shape.windowed.contains(&false), &format!("--window-attn-skip-freq {}", marks(&shape.windowed)));
    }
    flags.add(match shape.activation {
        Activation::Plain => "",
        Activation::SquaredRelu => "--squared-relu",
        Activation::SwiGlu => "--swiglu",
        Activation::GeGlu => "--quick-geglu",
    });
    flags.add_if(shape.has_rms_norm, "--normalization RMSNorm");
    flags.add_if(shape.branches() > 1.0, "--disable-bias-linear --position-embedding-type rope");
    flags.add_if(!shape.is_tied, "--untie-embeddings-and-output-weights");
    flags.add_if(shape.prediction_layers > 0, &format!("--mtp-num-layers {}", shape.prediction_layers));
    if model.experts > 1 {
        flags.add(&format!("--num-experts {} --moe-router-topk {}", model.experts, model.active_experts));
        flags.add(&format!("--moe-ffn-hidden-size {}", shape.expert_width));
        flags.add_if(shape.shared_width > 0, &format!("--moe-shared-expert-intermediate-size {}", shape.shared_width));
        flags.add_if(shape.sparse.contains(&false), &format!("--moe-layer-freq {}", marks(&shape.sparse)));
        flags.add_if(model.active_experts == 1, "--moe-router-pre-softmax");
        let [groups, chosen] = shape.groups;
        flags.add_if(groups > 1, &format!("--moe-router-num-groups {groups} --moe-router-group-topk {chosen}"));
    }
    flags.add(&format!("--seq-length {0} --max-position-embeddings {0}", model.sequence));
}

/// Stages are parted by `|`. `E` is the embedding, `t` a layer, `m` one that predicts a further token, and `L` the
/// loss.
fn layout(sizes: &[usize], prediction_layers: usize) -> String {
    let layers = |size: usize| if size > 1 { format!("t*{size}") } else { "t".repeat(size) };
    let (last, others) = sizes.split_last().expect("there is a stage");
    let run = |run: &[usize]| match run.len() {
        1 => format!("{}|", layers(run[0])),
        count => format!("({}|)*{count},", "t".repeat(run[0])),
    };
    format!(
        "E{}{}{}L",
        String::from_iter(others.chunk_by(|a, b| a == b).map(run)),
        layers(*last),
        "m".repeat(prediction_layers)
    )
}

fn split(iteration: &Iteration<'_>, flags: &mut Flags) {
    let Split { tensor, context, pipeline, expert, expert_tensor, micro_batch, interleave, .. } = iteration.split;
    flags.add(&format!("--global-batch-size {} --micro-batch-size {micro_batch}", iteration.model.batch));
    flags.add(&format!("--tensor-model-parallel-size {}", tensor.ways));
    flags.add_if(tensor.ways > 1, "--sequence-parallel");
    flags.add_if(tensor.ways > 1 && tensor.in_domain == tensor.ways, "--tp-comm-overlap");
    flags.add(&format!("--context-parallel-size {} --pipeline-model-parallel-size {}", context.ways, pipeline.ways));
    let sizes = iteration.stages.sizes();
    if sizes.iter().any(|&size| size != sizes[0]) {
        flags.add(&format!("--pipeline-model-parallel-layout {}", layout(&sizes, iteration.shape.prediction_layers)));
    } else {
        flags.add_if(interleave > 1, &format!("--num-virtual-stages-per-pipeline-rank {interleave}"));
    }
    flags.add_if(iteration.split.is_pipeline_first, "--use-tp-pp-dp-mapping");
    if iteration.model.experts > 1 {
        flags.add(&format!(
            "--expert-model-parallel-size {} --expert-tensor-parallel-size {}",
            expert.ways, expert_tensor.ways
        ));
        flags.add("--moe-grouped-gemm --moe-permute-fusion --moe-router-fusion --moe-token-dispatcher-type");
        let multicasts = iteration.split.dispatch == Dispatch::Multicast && expert.ways > 1;
        flags.add(if multicasts {
            "flex --moe-flex-dispatcher-backend deepep --moe-router-dtype fp32"
        } else {
            "alltoall"
        });
        flags.add_if(iteration.overlaps_experts(), "--overlap-moe-expert-parallel-comm --delay-wgrad-compute");
    }
}

fn memory(iteration: &Iteration<'_>, flags: &mut Flags) {
    let (Iteration { model, shape, machines, choices, split, .. }, layers) = (iteration, iteration.recomputed_layers());
    let by_blocks = format!("--recompute-granularity full --recompute-method block --recompute-num-layers {layers}");
    flags.add_if(split.recompute == Recompute::Block, &by_blocks);
    flags.add_if(split.sharding != Sharding::None, "--use-distributed-optimizer --overlap-param-gather");
    flags.add("--overlap-grad-reduce");
    flags.add_if(
        split.sharding == Sharding::Weights,
        "--use-megatron-fsdp --data-parallel-sharding-strategy optim_grads_params --ckpt-format fsdp_dtensor",
    );
    flags.add_if(
        split.recompute == Recompute::Full,
        "--recompute-granularity full --recompute-method uniform --recompute-num-layers 1",
    );
    if split.recompute == Recompute::Selective {
        flags.add("--recompute-granularity selective --recompute-modules layernorm");
        flags.add_if(model.experts > 1, "moe_act");
        flags.add_if(shape.latent.is_some(), "mla_up_proj");
    }
    flags.add(if machines.gpu.architecture == Some("sm 70") { "--fp16" } else { "--bf16" });
    if choices.precision == Precision::Fp8 {
        flags.add("--fp8-format hybrid --fp8-recipe tensorwise --grad-reduce-in-bf16");
        flags.add_if(split.sharding != Sharding::None, "--fp8-param-gather");
    }
}

pub fn flags(iteration: &Iteration<'_>) -> Vec<String> {
    let mut flags = Flags::default();
    [model, split, memory].iter().for_each(|part| part(iteration, &mut flags));
    flags.0
}
