//! One way to divide a transformer's training: what each GPU holds, computes and sends.
//!
//! This is Megatron's scheme, in 16 bits: sequence parallelism within tensor parallelism, an interleaved pipeline that
//! alternates forward and backward passes, and an optimiser whose state the data-parallel GPUs share out. No communication
//! is taken to overlap with arithmetic.

use super::{Degree, Design, Machines, TierBytes, Transformer};
use crate::Kind;
use crate::price::Price;

/// The largest group that is simulated.
pub const MOST_WAYS: usize = 1024;
/// For a parameter: its value and gradient, and the optimiser's three copies in f32.
const WEIGHT_BYTES: f64 = 4.0;
const OPTIMISER_BYTES: f64 = 12.0;
/// For each token and hidden unit of a layer: what the backward pass needs, or only the layer's input.
const KEPT_BYTES: f64 = 34.0;
const INPUT_BYTES: f64 = 2.0;

/// A collective in a group or, with no kind, a send between two GPUs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    pub kind: Option<Kind>,
    pub group: Degree,
    pub bytes: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct Split {
    tensor: Degree,
    pipeline: Degree,
    data: Degree,
    expert: Degree,
    micro_batch: usize,
    interleave: usize,
    recomputes: bool,
}

fn divisors(number: usize) -> impl Iterator<Item = usize> + Clone {
    (1..=number.min(MOST_WAYS)).filter(move |&it| number.is_multiple_of(it))
}

/// The factors of `whole` that divide each of three numbers, and whose product it is.
fn placements(whole: usize, ways: [usize; 3]) -> impl Iterator<Item = [Degree; 3]> {
    let pairs = divisors(whole).flat_map(move |a| divisors(whole / a).map(move |b| [a, b, whole / a / b]));
    let degrees = pairs.map(move |parts| [0, 1, 2].map(|at| Degree { ways: ways[at], in_domain: parts[at] }));
    degrees.filter(|degrees| degrees.iter().all(|it| it.ways.is_multiple_of(it.in_domain)))
}

impl Split {
    pub fn all(model: &Transformer, machines: &Machines) -> Vec<Self> {
        let (gpus, mut all) = (machines.gpus, Vec::new());
        let tensors = divisors(gpus).filter(|&ways| model.heads.is_multiple_of(ways));
        let ways = tensors.flat_map(|tensor| {
            divisors(gpus / tensor).map(move |pipeline| [tensor, pipeline, gpus / tensor / pipeline])
        });
        let ways = ways.filter(|&[_, pipeline, data]| {
            pipeline <= model.layers && data <= MOST_WAYS && model.batch.is_multiple_of(data)
        });
        for [tensor, pipeline, data] in ways.flat_map(|ways| placements(machines.domain, ways)) {
            let experts = divisors(data.ways).filter(|&ways| model.experts.is_multiple_of(ways));
            let in_domain =
                |ways: usize| divisors(ways).filter(|&it| data.in_domain.is_multiple_of(it)).last().unwrap_or(1);
            let interleaves = [1, 2, 4]
                .into_iter()
                .filter(|&it| it == 1 || pipeline.ways > 1 && model.layers.is_multiple_of(pipeline.ways * it));
            for (expert, interleave) in experts
                .flat_map(|ways| interleaves.clone().map(move |it| (Degree { ways, in_domain: in_domain(ways) }, it)))
            {
                for micro_batch in divisors(model.batch / data.ways).take_while(|&it| it <= 8) {
                    // An interleaved pipeline takes its micro-batches in groups, one for each GPU.
                    let is_whole =
                        interleave == 1 || (model.batch / data.ways / micro_batch).is_multiple_of(pipeline.ways);
                    let split =
                        |recomputes| Self { tensor, pipeline, data, expert, micro_batch, interleave, recomputes };
                    all.extend([false, true].map(split).into_iter().filter(|_| is_whole));
                }
            }
        }
        all
    }

    fn layers(&self, model: &Transformer) -> f64 {
        model.layers.div_ceil(self.pipeline.ways) as f64
    }

    fn micro_batches(&self, model: &Transformer) -> f64 {
        (model.batch / self.data.ways / self.micro_batch) as f64
    }

    /// The elements of a micro-batch between two layers.
    fn activations(&self, model: &Transformer) -> f64 {
        (self.micro_batch * model.sequence) as f64 * model.hidden as f64
    }

    /// On one GPU: the parameters that all data-parallel GPUs have, and the experts', each with the GPUs that have the same.
    fn parameters(&self, model: &Transformer) -> [(f64, Degree); 2] {
        let square = self.layers(model) * (model.hidden as f64).powi(2) / self.tensor.ways as f64;
        let shared = 4.0 * square + (model.vocabulary * model.hidden) as f64 / self.tensor.ways as f64;
        let experts = 8.0 * square * (model.experts / self.expert.ways) as f64;
        let ways = self.data.ways / self.expert.ways;
        let twins = Degree { ways, in_domain: self.data.in_domain / self.expert.in_domain };
        if self.expert.ways == 1 {
            [(shared + experts, self.data), (0.0, twins)]
        } else {
            [(shared, self.data), (experts, twins)]
        }
    }

    pub fn memory_gb(&self, model: &Transformer) -> f64 {
        let weights =
            self.parameters(model).map(|(count, twins)| count * (WEIGHT_BYTES + OPTIMISER_BYTES / twins.ways as f64));
        let (stages, interleave) = (self.pipeline.ways as f64, self.interleave as f64);
        let in_flight =
            stages.min(self.micro_batches(model)) + if self.interleave > 1 { (stages - 1.0) / interleave } else { 0.0 };
        let kept = if self.recomputes {
            INPUT_BYTES * in_flight * self.layers(model) + KEPT_BYTES
        } else {
            KEPT_BYTES * in_flight * self.layers(model)
        };
        1e-9 * (weights[0] + weights[1] + kept * self.activations(model) / self.tensor.ways as f64)
    }

    /// Each call that a GPU joins, and how often: for each micro-batch, and then for the iteration.
    fn calls(&self, model: &Transformer) -> [Vec<(Call, f64)>; 2] {
        let call = |kind, group, elements: f64| Call { kind, group, bytes: 2 * elements as u64 };
        let (passes, own) =
            (if self.recomputes { 3.0 } else { 2.0 }, self.activations(model) / self.tensor.ways as f64);
        let each = 2.0 * passes * self.layers(model);
        let mut batch = [Kind::AllGather, Kind::ReduceScatter]
            .map(|kind| (call(Some(kind), self.tensor, self.activations(model)), each))
            .to_vec();
        batch.push((call(Some(Kind::AllToAll), self.expert, own * model.active_experts as f64), each));
        // The pipeline goes at the pace of its slowest boundary. It winds to and fro in each domain, and so leaves by a rail.
        let pair = Degree {
            ways: self.pipeline.ways.min(2),
            in_domain: if self.pipeline.in_domain == self.pipeline.ways { 2 } else { 1 },
        };
        batch.push((call(None, pair, own), 2.0 * self.interleave as f64));
        let updates = self.parameters(model).into_iter().flat_map(|(count, twins)| {
            [Kind::ReduceScatter, Kind::AllGather].map(|kind| (call(Some(kind), twins, count), 1.0))
        });
        [batch, updates.collect()]
            .map(|calls| calls.into_iter().filter(|(call, _)| call.group.ways > 1 && call.bytes > 0).collect())
    }

    /// `time` gives a call's seconds, and the bytes of one group.
    pub fn design(
        &self,
        model: &Transformer,
        machines: &Machines,
        time: &mut dyn FnMut(Call) -> (f64, TierBytes),
    ) -> Design {
        let Self { tensor, pipeline, data, expert, micro_batch, interleave, recomputes } = *self;
        let (batches, mut bytes) = (self.micro_batches(model), TierBytes::default());
        let [per_batch, once] = self.calls(model);
        let [per_batch, once] = [(per_batch, batches), (once, 1.0)].map(|(calls, repeats)| {
            let spent = calls.into_iter().map(|(call, count)| {
                let (seconds, sent) = time(call);
                let groups =
                    repeats * count * (machines.gpus / if call.kind.is_some() { call.group.ways } else { 1 }) as f64;
                // Of a pipeline's boundaries, only one in each domain is on a rail.
                let inside = if call.kind.is_none() { 1.0 - 1.0 / pipeline.in_domain as f64 } else { 0.0 };
                bytes.domain += groups * (sent.domain + inside * sent.rail);
                bytes.rail += groups * (1.0 - inside) * sent.rail;
                bytes.cross_rail += groups * sent.cross_rail;
                count * seconds
            });
            spent.sum::<f64>()
        });
        // Forward, for each token and hidden unit: a layer's products, its attention, and a stage's share of the logits.
        let layer = (8 + 16 * model.active_experts) as f64 * model.hidden as f64 + 4.0 * model.sequence as f64;
        let forward = self.activations(model)
            * (self.layers(model) * layer + 2.0 * model.vocabulary as f64 / pipeline.ways as f64);
        let rate = 1e12 * machines.gpu.teraflops * machines.efficiency * tensor.ways as f64;
        let compute = if recomputes { 4.0 } else { 3.0 } * forward / rate;
        // An empty sum is -0.
        let (compute_s, communication_s) = (batches * compute, batches * per_batch + once + 0.0);
        let bubble_s = (pipeline.ways - 1) as f64 / interleave as f64 * (compute + per_batch);
        let (iteration_s, memory_gb) = (compute_s + communication_s + bubble_s, self.memory_gb(model));
        let (network, gpu_watts) = (Price::default(), machines.gpus as f64 * machines.gpu.watts);
        Design {
            tensor,
            pipeline,
            data,
            expert,
            micro_batch,
            interleave,
            recomputes,
            memory_gb,
            iteration_s,
            compute_s,
            communication_s,
            bubble_s,
            bytes,
            network,
            gpu_watts,
        }
    }
}
