//! What a layer costs one GPU for one micro-batch: the time of its kernels, and the activations that it keeps.
//!
//! Products and attention reach a share of the GPU's peak. To that are added the passes of the other kernels over
//! memory, and a fixed time for launches. Every figure is a mean over the model's layers.

use super::model::{Shape, Weights};
use super::split::Split;
use super::{Choices, Machines, Precision, Recompute, Transformer};

/// Attention's backward pass computes the scores again, so it has five products to the forward pass's two.
const ATTENTION_PASSES: f64 = 3.5;
/// The share of the passes over activations that selective recomputation adds. It is assumed.
const SELECTIVE_PASSES: f64 = 0.15;

/// The figures that `examples/fit_training.rs` fits to half of the published runs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Calibration {
    /// The shares of an H100's peak that products reach in bf16 and in fp8, and that attention reaches.
    pub bf16: f64,
    pub fp8: f64,
    pub attention: f64,
    /// Factors on those shares for the A100's generation and for the B200's.
    pub ampere: f64,
    pub blackwell: f64,
    /// How often a layer's activations, and its weights with their gradients, cross the GPU's memory beyond what the
    /// products hide.
    pub activation_passes: f64,
    pub weight_passes: f64,
    /// The fixed time of a layer, forward and backward, and what routing to experts adds.
    pub layer_us: f64,
    pub routing_us: f64,
    /// The share of tensor parallelism's overlapped communication that still costs time.
    pub tensor_exposed: f64,
}

impl Calibration {
    pub const FITTED: Self =
        Self::from_figures([0.6898, 0.6252, 0.3276, 1.103, 0.9501, 11.59, 1.122, 200.0, 3842.0, 0.3525]);

    /// Takes the figures in the order of the fields.
    pub const fn from_figures(figures: [f64; 10]) -> Self {
        let [
            bf16,
            fp8,
            attention,
            ampere,
            blackwell,
            activation_passes,
            weight_passes,
            layer_us,
            routing_us,
            tensor_exposed,
        ] = figures;
        Self {
            bf16,
            fp8,
            attention,
            ampere,
            blackwell,
            activation_passes,
            weight_passes,
            layer_us,
            routing_us,
            tensor_exposed,
        }
    }
}

/// Seconds are of the forward and the backward pass together.
#[derive(Clone, Copy, Debug)]
pub struct Layer {
    pub seconds: f64,
    /// The parts of that in products outside the experts, and in attention.
    pub products_s: f64,
    pub attention_s: f64,
    /// The time of the logits and the loss.
    pub logits_s: f64,
    /// The bytes that are kept for the backward pass, and those that exist while it runs.
    pub kept_bytes: f64,
    pub live_bytes: f64,
    /// The weights on this GPU, outside the experts and in them.
    pub weights: [f64; 2],
    /// The tokens of the busiest GPU's experts, over the mean.
    pub imbalance: f64,
}

/// For a token: the bytes that a layer's backward pass needs, and those of them that are cheap to compute again.
/// `operand` is the size of what only a product reads.
fn activations(model: &Transformer, shape: &Shape, operand: f64, copies: f64) -> [f64; 2] {
    let [hidden, heads, kv_heads, key, value] =
        [model.hidden, model.heads, shape.kv_heads, shape.key_width, shape.value_width].map(|it| it as f64);
    let (sparse, projected) = (shape.sparse_share(), 2.0 * (heads * key + kv_heads * (key + value)));
    // Attention reads its own result, and in fp8 the next product reads a copy.
    let attended = heads * value * if operand < 2.0 { 2.0 + operand } else { 2.0 };
    let common = (1.0 - sparse) * shape.mlp_width as f64 + sparse * shape.shared_width as f64;
    let routed = sparse * copies * shape.expert_width as f64;
    let mlp = (common + routed) * (2.0 * shape.branches() + operand) + sparse * copies * operand * hidden;
    let cheap = operand * (2.0 * hidden + routed) + if shape.latent.is_some() { projected } else { 0.0 };
    [2.0 * (2.0 + operand) * hidden + projected + attended + mlp, cheap]
}

impl Layer {
    pub fn new(model: &Transformer, shape: &Shape, machines: &Machines, choices: &Choices, split: &Split) -> Self {
        let (Machines { gpu, calibration: fitted, .. }, [operand, gradient]) = (machines, choices.precision.bytes());
        let (tensor, experts) = (split.tensor.ways as f64, (model.experts / split.expert.ways) as f64);
        let tokens = (split.micro_batch * model.sequence) as f64 / split.context.ways as f64 / tensor;
        // No GPU gets more than every choice that can fall on its experts.
        let most = split.expert.ways as f64 * (experts / model.active_experts as f64).min(1.0);
        let (Weights { common, up, expert }, imbalance) = (model.weights(shape), choices.imbalance.min(most).max(1.0));
        let (copies, weights) = (
            model.active_experts as f64 * imbalance,
            [common / tensor, experts * expert / split.expert_tensor.ways as f64],
        );

        let generation = match gpu.architecture {
            Some("sm 70" | "sm 80") => fitted.ampere,
            Some("sm 100") => fitted.blackwell,
            _ => 1.0,
        };
        let rate = |share: f64| 1e12 * gpu.teraflops * machines.efficiency.unwrap_or(share * generation);
        let product_rate = if choices.precision == Precision::Fp8 { 2.0 * rate(fitted.fp8) } else { rate(fitted.bf16) };
        // A share that the user gives stands for all kernels.
        let others = if machines.efficiency.is_some() { 0.0 } else { 1.0 };
        let memory_s = |bytes: f64| others * bytes / (1e9 * gpu.memory_gbs);

        let (again, is_selective) = (split.recomputed, split.recompute == Recompute::Selective);
        let (repeated, passes) = if is_selective { (up, 1.0 + SELECTIVE_PASSES) } else { (0.0, 1.0 + again / 3.0) };
        let products_s = 2.0 * tokens * ((3.0 + again) * common + repeated) / product_rate;
        let experts_s = 2.0 * tokens * (3.0 + again) * copies * expert / product_rate;
        let attention_passes = again + if machines.efficiency.is_some() { 3.0 } else { ATTENTION_PASSES };
        let attention_s = attention_passes * tokens * model.attention_flops(shape) / rate(fitted.attention);
        let moved = fitted.activation_passes * tokens * activations(model, shape, 2.0, copies)[0]
            + fitted.weight_passes * (weights[0] + weights[1]) * 2.0 * (operand + gradient);
        let fixed_s = others * 1e-6 * (fitted.layer_us + shape.sparse_share() * fitted.routing_us);
        let logits = tokens * model.vocabulary as f64;

        let [all, cheap] = activations(model, shape, operand, copies);
        let kept = if is_selective { all - cheap } else { (1.0 - again) * all + again * 2.0 * model.hidden as f64 };
        Self {
            seconds: products_s + experts_s + attention_s + passes * (memory_s(moved) + fixed_s),
            products_s,
            attention_s,
            logits_s: 6.0 * logits * model.hidden as f64 / rate(fitted.bf16)
                + memory_s(fitted.activation_passes * 2.0 * logits),
            kept_bytes: tokens * kept,
            live_bytes: tokens * all,
            weights,
            imbalance,
        }
    }
}
