//! One iteration under one split: the memory of its fullest GPU, and its time.
//!
//! The pipeline alternates forward and backward passes, at the pace of its slowest GPU. Each kind of communication
//! overlaps with the arithmetic that Megatron runs beside it. What outlasts that arithmetic is exposed, and so is a
//! share of the rest, since both use the same GPU.

use super::calls::{Call, Load};
use super::kernels::Layer;
use super::model::Shape;
use super::routing::Routing;
use super::split::Split;
use super::stages::Stages;
use super::{Choices, Degree, Design, Machines, Precision, Sharding, TierBytes, Transformer, megatron};
use crate::Kind;
use crate::price::Price;

/// For a parameter: its value, or two copies in fp8; and Adam's three copies in f32, which a step reads and writes.
const WEIGHT_BYTES: f64 = 2.0;
const OPTIMISER_BYTES: f64 = 12.0;
/// For a logit and its gradient.
const LOGIT_BYTES: f64 = 4.0;
/// The share of overlapped communication that costs time, for context, pipeline and data parallelism. It is assumed.
const EXPOSED: f64 = 0.1;
/// The same for the experts' traffic. In Megatron-MoE-ModelZoo, overlap takes an iteration of Qwen3-235B on 256 H100s
/// from 19.7 s to 17.6 s, and that traffic lasts about 7 s.
const EXPERTS_EXPOSED: f64 = 0.7;

/// A call's seconds, and the bytes of one group.
type Timer<'t> = &'t mut dyn FnMut(Call) -> (f64, TierBytes);

pub struct Iteration<'a> {
    pub model: &'a Transformer,
    pub shape: &'a Shape,
    pub machines: &'a Machines,
    pub choices: &'a Choices,
    pub split: Split,
    pub stages: Stages,
    layer: Layer,
    micro_batches: f64,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Times {
    compute_s: f64,
    communication_s: f64,
    overlapped_s: f64,
    bubble_s: f64,
    bytes: TierBytes,
}

impl Times {
    pub fn total_s(&self) -> f64 {
        self.compute_s + self.communication_s + self.bubble_s
    }
}

/// Times calls, and counts their bytes.
struct Meter<'t> {
    time: Timer<'t>,
    gpus: f64,
    bytes: TierBytes,
}

impl Meter<'_> {
    /// The seconds of `count` calls, which each GPU makes `repeats` times in an iteration.
    fn spend(&mut self, group: Degree, load: Load, count: f64, repeats: f64) -> f64 {
        if group.ways == 1 || count == 0.0 || load.is_empty() {
            return 0.0;
        }
        let ((seconds, sent), groups) =
            ((self.time)(Call { group, load }), count * repeats * self.gpus / group.ways as f64);
        self.bytes.domain += groups * sent.domain;
        self.bytes.rail += groups * sent.rail;
        self.bytes.cross_rail += groups * sent.cross_rail;
        count * seconds
    }
}

/// The seconds of some communication, and the part of them that is exposed.
#[derive(Clone, Copy, Default)]
struct Spent {
    all: f64,
    exposed: f64,
}

impl Spent {
    /// Adds communication that runs beside `window` seconds of arithmetic.
    fn add(&mut self, seconds: f64, window: f64, share: f64) {
        self.all += seconds;
        self.exposed += seconds - (1.0 - share) * seconds.min(window);
    }
}

fn regular(kind: Kind, bytes: f64) -> Load {
    Load::Regular(kind, bytes as u64)
}

impl<'a> Iteration<'a> {
    pub fn new(
        model: &'a Transformer,
        shape: &'a Shape,
        machines: &'a Machines,
        choices: &'a Choices,
        split: Split,
    ) -> Self {
        let (layer, further) = (Layer::new(model, shape, machines, choices, &split), shape.prediction_layers as f64);
        let head = further + (1.0 + further) * layer.logits_s / layer.seconds;
        let stages = Stages::new(model.layers, split.pipeline.ways, split.interleave, head);
        let micro_batches = (model.batch / split.data.ways / split.micro_batch) as f64;
        Self { model, shape, machines, choices, split, stages, layer, micro_batches }
    }

    /// For recomputation by blocks: the same iteration with the fewest recomputed layers that fit in memory. Unless
    /// that way is pinned, returns `None` if no layer need be, or all must, since other splits stand for those.
    pub fn with_fewest_blocks(&self) -> Option<Self> {
        let layers = self.stages.largest() as f64;
        let with = |recomputed| {
            Self::new(self.model, self.shape, self.machines, self.choices, Split { recomputed, ..self.split })
        };
        let (least, room) = (self.memory_gb(), self.machines.gpu.memory_gb);
        if least > room {
            return None;
        }
        let most = with(0.0).memory_gb();
        let count = (layers * (most - room) / (most - least)).ceil();
        let is_wanted = self.choices.recompute.is_some() || most > room && count < layers;
        is_wanted.then(|| with(if most > room { count } else { 1.0 } / layers))
    }

    /// How many layers of each stage are computed again whole.
    pub fn recomputed_layers(&self) -> usize {
        (self.split.recomputed * self.stages.largest() as f64).round() as usize
    }

    /// The tokens of a micro-batch that a tensor-parallel group has.
    fn tokens(&self) -> f64 {
        (self.split.micro_batch * self.model.sequence) as f64 / self.split.context.ways as f64
    }

    /// Megatron hides the experts' traffic behind another micro-batch, but not in a plain pipeline.
    pub fn overlaps_experts(&self) -> bool {
        let Split { expert, pipeline, interleave, recomputed, sharding, .. } = self.split;
        expert.ways > 1
            && (pipeline.ways == 1 && self.micro_batches > 1.0 || interleave > 1)
            && recomputed == 0.0
            && sharding != Sharding::Weights
            && self.shape.prediction_layers <= 1
    }

    /// The layers and the tables of embeddings on the first GPU of the pipeline, and on the last.
    fn ends(&self) -> [[f64; 2]; 2] {
        let last = (self.stages.last + self.shape.prediction_layers) as f64;
        match self.split.pipeline.ways {
            1 => [[last, if self.shape.is_tied { 1.0 } else { 2.0 }]; 2],
            _ => [[self.stages.on_gpu(0) as f64, 1.0], [last, 1.0]],
        }
    }

    /// A GPU's parameters outside the experts and in them, each with the GPUs that have the same.
    fn parameters(&self, [layers, tables]: [f64; 2]) -> [(f64, Degree); 2] {
        let table = self.model.vocabulary as f64 * self.model.hidden as f64 / self.split.tensor.ways as f64;
        let [common, experts] = self.layer.weights.map(|weights| layers * weights);
        [(common + tables * table, self.split.replicas()), (experts, self.split.expert_data)]
    }

    pub fn memory_gb(&self) -> f64 {
        let (Split { pipeline, interleave, sharding, tensor, .. }, layer) = (self.split, &self.layer);
        let held = WEIGHT_BYTES + self.choices.precision.bytes()[1];
        let state = |(count, replicas): (f64, Degree)| match sharding {
            Sharding::None => count * (held + OPTIMISER_BYTES),
            Sharding::Optimizer => count * (held + OPTIMISER_BYTES / replicas.ways as f64),
            Sharding::Weights => count * (held + OPTIMISER_BYTES) / replicas.ways as f64,
        };
        // Sharded weights are gathered for the layer that runs, and for the next.
        let gathered =
            if sharding == Sharding::Weights { 2.0 * held * (layer.weights[0] + layer.weights[1]) } else { 0.0 };
        // The stages that have gone forward and not yet backward, on the first GPU and on the last.
        let (gpus, stages) = (pipeline.ways as f64, interleave as f64);
        let ahead =
            if interleave == 1 { [gpus, 1.0] } else { [(stages + 1.0) * gpus - 1.0, (stages - 1.0) * gpus + 1.0] };
        let extra = if self.overlaps_experts() && interleave > 1 { 1.0 } else { 0.0 };
        let logits = (1 + self.shape.prediction_layers) as f64 * self.tokens() * self.model.vocabulary as f64
            / tensor.ways as f64;
        let of_end = |at: usize| {
            let (end, ahead) = (self.ends()[at], (ahead[at] + extra).min(self.micro_batches * stages));
            let activations =
                ahead * end[0] / stages * layer.kept_bytes + layer.live_bytes + at as f64 * LOGIT_BYTES * logits;
            self.parameters(end).map(state).iter().sum::<f64>() + gathered + activations
        };
        1e-9 * of_end(0).max(of_end(1))
    }

    /// The communication of one layer for one micro-batch.
    fn within_layer(&self, meter: &mut Meter<'_>) -> Spent {
        let (Self { model, shape, split, layer, .. }, fitted) = (self, &self.machines.calibration);
        let repeats = self.micro_batches * (model.layers + shape.prediction_layers) as f64 / split.pipeline.ways as f64;
        let passes = 2.0 + split.recomputed;
        let (sparse, elements, mut spent) =
            (shape.sparse_share(), self.tokens() * model.hidden as f64, Spent::default());
        let (operand, tensor) = (self.choices.precision.bytes()[0], split.tensor.ways as f64);

        // Attention and each MLP gather their input and scatter their result, and gather again for the weights'
        // gradient.
        let blocks = if shape.shared_width > 0 { 2.0 } else { 2.0 - sparse };
        let gathers =
            meter.spend(split.tensor, regular(Kind::AllGather, operand * elements), blocks * (passes + 1.0), repeats);
        let scatters =
            meter.spend(split.tensor, regular(Kind::ReduceScatter, 2.0 * elements), blocks * passes, repeats);
        // Megatron overlaps them only within a domain.
        let window = if split.tensor.in_domain == split.tensor.ways { layer.products_s } else { 0.0 };
        spent.add(gathers + scatters, window, fitted.tensor_exposed);

        // Keys and values go round a ring in each pass, and their gradients with them in the backward pass.
        let keys =
            self.tokens() * (shape.key_width + shape.value_width) as f64 * (shape.kv_heads as f64 / tensor).max(1.0);
        let steps = (passes + 1.0) * (split.context.ways - 1) as f64;
        spent.add(meter.spend(split.context, Load::Shift(2 * keys as u64), steps, repeats), layer.attention_s, EXPOSED);

        let routing = Routing::new(model, shape, split, self.tokens() / tensor, layer.imbalance);
        let routed = [Kind::Dispatch, Kind::Combine]
            .map(|kind| meter.spend(split.expert, Load::Tokens(kind, routing), sparse * passes, repeats));
        spent.add(routed[0] + routed[1], if self.overlaps_experts() { layer.seconds } else { 0.0 }, EXPERTS_EXPOSED);
        let copies = 2.0 * elements / tensor * (model.active_experts * split.expert_tensor.ways) as f64;
        for kind in [Kind::AllGather, Kind::ReduceScatter] {
            spent.add(meter.spend(split.expert_tensor, regular(kind, copies), sparse * passes, repeats), 0.0, 1.0);
        }
        spent
    }

    /// The gathering of weights and the summing of gradients, beside a micro-batch that takes `batch_s`.
    fn between_replicas(&self, meter: &mut Meter<'_>, batch_s: f64) -> Spent {
        let ([operand, gradient], end, mut spent) = (self.choices.precision.bytes(), self.ends()[0], Spent::default());
        let mut time = |kind: Kind, bytes: f64, count: f64| {
            let each = self
                .parameters(end)
                .map(|(weights, replicas)| meter.spend(replicas, regular(kind, bytes * weights), count, 1.0));
            each[0] + each[1]
        };
        // The first layer's weights and the last gradients have nothing to hide behind.
        let share = |layers: f64| EXPOSED + (1.0 - EXPOSED) / layers.max(1.0);
        // An interleaved pipeline takes several micro-batches through one stage before it needs the next.
        let window = batch_s * if self.split.interleave > 1 { self.split.pipeline.ways as f64 } else { 1.0 };
        match self.split.sharding {
            Sharding::None => spent.add(
                time(Kind::ReduceScatter, gradient, 1.0) + time(Kind::AllGather, gradient, 1.0),
                window * 2.0 / 3.0,
                share(end[0]),
            ),
            Sharding::Optimizer => {
                spent.add(time(Kind::AllGather, operand, 1.0), window / 3.0, share(end[0]));
                spent.add(time(Kind::ReduceScatter, gradient, 1.0), window * 2.0 / 3.0, share(end[0]));
            }
            Sharding::Weights => {
                let (count, all_s) = (self.micro_batches, self.micro_batches * batch_s);
                spent.add(time(Kind::AllGather, operand, count), all_s / 3.0, share(end[0]));
                spent.add(
                    time(Kind::AllGather, operand, count) + time(Kind::ReduceScatter, gradient, count),
                    all_s * 2.0 / 3.0,
                    share(end[0]),
                );
            }
        }
        spent
    }

    /// The optimiser reads and writes its state, reads the gradient and writes the weight.
    fn step_s(&self) -> f64 {
        let bytes = 2.0 * OPTIMISER_BYTES + WEIGHT_BYTES + self.choices.precision.bytes()[1];
        let own = |(count, replicas): (f64, Degree)| {
            count / if self.split.sharding == Sharding::None { 1.0 } else { replicas.ways as f64 }
        };
        bytes * self.parameters(self.ends()[0]).map(own).iter().sum::<f64>() / (1e9 * self.machines.gpu.memory_gbs)
    }

    pub fn times(&self, time: Timer<'_>) -> Times {
        let (Self { split, layer, stages, micro_batches, .. }, gpus) = (self, self.machines.gpus as f64);
        let mut meter = Meter { time, gpus, bytes: TierBytes::default() };
        let within = self.within_layer(&mut meter);
        let (further, layer_s) = (self.shape.prediction_layers as f64, layer.seconds + within.exposed);
        let ends = [(stages.on_gpu(0) as f64, 0.0), (stages.last as f64 + further, (1.0 + further) * layer.logits_s)];
        let [first, last] = ends.map(|(layers, logits_s)| layers * layer_s + logits_s);
        let (layers, logits_s) = ends[usize::from(last >= first)];
        let compute_s = layers * layer.seconds + logits_s;

        let boundary = Load::Shift((2.0 * self.tokens() * self.model.hidden as f64 / split.tensor.ways as f64) as u64);
        let sends = 2.0 * split.interleave as f64;
        let (sends_s, mut batch) = (
            meter.spend(split.pipeline, boundary, sends, *micro_batches),
            Spent { all: layers * within.all, exposed: layers * within.exposed },
        );
        batch.add(sends_s, if split.interleave > 1 { compute_s } else { 0.0 }, EXPOSED);
        let once = self.between_replicas(&mut meter, compute_s + batch.exposed);
        let communication_s = micro_batches * batch.exposed + once.exposed;
        Times {
            compute_s: micro_batches * compute_s + self.step_s(),
            communication_s,
            overlapped_s: (micro_batches * batch.all + once.all - communication_s).max(0.0),
            bubble_s: (split.pipeline.ways - 1) as f64 * (stages.largest() as f64 * layer_s + 2.0 * sends_s / sends),
            bytes: meter.bytes,
        }
    }

    pub fn design(&self, times: &Times, network: Price) -> Design {
        let (Self { model, machines, .. }, Times { compute_s, communication_s, overlapped_s, bubble_s, bytes }) =
            (self, *times);
        let Split {
            tensor,
            context,
            pipeline,
            data,
            expert,
            expert_tensor,
            micro_batch,
            interleave,
            recompute,
            sharding,
            ..
        } = self.split;
        let tokens_per_second_per_gpu =
            model.batch as f64 * model.sequence as f64 / machines.gpus as f64 / times.total_s();
        let teraflops_per_gpu = 1e-12 * model.flops() * tokens_per_second_per_gpu;
        let peak = machines.gpu.teraflops * if self.choices.precision == Precision::Fp8 { 2.0 } else { 1.0 };
        Design {
            tensor,
            context,
            pipeline,
            data,
            expert,
            expert_tensor,
            micro_batch,
            interleave,
            recompute,
            recomputes: self.split.recomputed > 0.0,
            recomputed_layers: self.recomputed_layers(),
            sharding,
            dispatch: (expert.ways > 1).then_some(self.split.dispatch),
            memory_gb: self.memory_gb(),
            iteration_s: times.total_s(),
            compute_s,
            communication_s,
            bubble_s,
            overlapped_s,
            tokens_per_second_per_gpu,
            teraflops_per_gpu,
            mfu: teraflops_per_gpu / peak,
            megatron_flags: megatron::flags(self),
            bytes,
            network,
            gpu_watts: machines.gpus as f64 * machines.gpu.watts,
        }
    }
}
