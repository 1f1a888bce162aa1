//! The ways to divide a transformer's training, and where each kind of group lies on the NVLink domains.
//!
//! Ranks run as in Megatron: tensor, context, data and then pipeline, or with the last two swapped. The GPUs of a stage
//! are divided anew for its experts.

use super::model::Shape;
use super::{Choices, Degree, Dispatch, Machines, Recompute, Sharding, Transformer};

/// The search tries no larger micro-batch, no deeper interleaving and no shorter part of a sequence. A pin may.
const MOST_MICRO_BATCH: usize = 8;
const MOST_INTERLEAVE: usize = 8;
const FEWEST_TOKENS: usize = 1024;

#[derive(Clone, Copy, Debug)]
pub struct Split {
    pub tensor: Degree,
    pub context: Degree,
    pub pipeline: Degree,
    pub data: Degree,
    pub expert: Degree,
    pub expert_tensor: Degree,
    /// The GPUs that hold the same experts.
    pub expert_data: Degree,
    /// Whether the pipeline's ranks come before the data-parallel ones.
    pub is_pipeline_first: bool,
    pub micro_batch: usize,
    pub interleave: usize,
    pub recompute: Recompute,
    /// The share of the layers that are computed again whole.
    pub recomputed: f64,
    pub sharding: Sharding,
    pub dispatch: Dispatch,
}

/// The divisors of a number in order or, if one is pinned, only that.
fn divisors(number: usize, pin: Option<usize>) -> Vec<usize> {
    if let Some(pin) = pin {
        return Vec::from_iter(number.is_multiple_of(pin).then_some(pin));
    }
    let mut all =
        Vec::from_iter((1..=number.isqrt()).filter(|&it| number.is_multiple_of(it)).flat_map(|it| [it, number / it]));
    all.sort_unstable();
    all.dedup();
    all
}

/// Lays groups on a domain, the innermost first. Once one spills over, the members of the rest lie in different
/// domains.
fn place<const N: usize>(domain: usize, ways: [usize; N]) -> [Degree; N] {
    let mut room = domain;
    ways.map(|ways| {
        let in_domain =
            (1..=ways.min(room)).rfind(|&it| ways.is_multiple_of(it) && room.is_multiple_of(it)).unwrap_or(1);
        room = if in_domain == ways { room / ways } else { 1 };
        Degree { ways, in_domain }
    })
}

struct Search<'a> {
    model: &'a Transformer,
    shape: &'a Shape,
    machines: &'a Machines,
    choices: &'a Choices,
}

impl Split {
    /// The GPUs that hold the same weights outside the experts.
    pub fn replicas(&self) -> Degree {
        Degree { ways: self.context.ways * self.data.ways, in_domain: self.context.in_domain * self.data.in_domain }
    }

    /// Visits every split that the choices allow, the simpler first.
    pub fn for_each(
        model: &Transformer,
        shape: &Shape,
        machines: &Machines,
        choices: &Choices,
        visit: &mut dyn FnMut(Self),
    ) {
        let search = Search { model, shape, machines, choices };
        for ways in search.ways() {
            for split in search.layouts(ways) {
                search.schedules(split, visit);
            }
        }
    }
}

impl Search<'_> {
    /// The tensor, context, pipeline and data-parallel ways.
    fn ways(&self) -> Vec<[usize; 4]> {
        let (Self { model, choices, .. }, gpus, kv_heads) = (self, self.machines.gpus, self.shape.kv_heads);
        let suits_heads = |&ways: &usize| {
            model.heads.is_multiple_of(ways) && (kv_heads.is_multiple_of(ways) || ways.is_multiple_of(kv_heads))
        };
        // Each GPU takes a piece from both ends of a sequence, so that causal attention is balanced.
        let suits_sequence = |&ways: &usize| {
            ways == 1
                || choices.context.is_some()
                || model.sequence.is_multiple_of(2 * ways) && model.sequence / ways >= FEWEST_TOKENS
        };
        let mut all = Vec::new();
        for tensor in divisors(gpus, choices.tensor).into_iter().filter(suits_heads) {
            for context in divisors(gpus / tensor, choices.context).into_iter().filter(suits_sequence) {
                let rest = gpus / tensor / context;
                all.extend(
                    divisors(rest, choices.pipeline)
                        .into_iter()
                        .map(|pipeline| [tensor, context, pipeline, rest / pipeline]),
                );
            }
        }
        all.retain(|&[.., pipeline, data]| {
            pipeline <= model.layers && model.batch.is_multiple_of(data) && choices.data.is_none_or(|it| it == data)
        });
        all
    }

    /// The ways to divide the experts and to order the ranks, each with the simplest schedule.
    fn layouts(&self, [tensor, context, pipeline, data]: [usize; 4]) -> Vec<Split> {
        let (Self { model, choices, .. }, domain, stage) = (self, self.machines.domain, tensor * context * data);
        let inners = match choices.expert_tensor {
            _ if model.experts == 1 => vec![1],
            Some(pin) => divisors(stage, Some(pin)),
            None => [1, tensor][..tensor.min(2)].to_vec(),
        };
        let ([tensor, context, data, pipeline], mut all) =
            (place(domain, [tensor, context, data, pipeline]), Vec::new());
        for inner in inners {
            for ways in
                divisors(stage / inner, choices.expert).into_iter().filter(|&it| model.experts.is_multiple_of(it))
            {
                let [expert_tensor, expert, expert_data] = place(domain, [inner, ways, stage / inner / ways]);
                let multicasts = expert.in_domain < ways && model.active_experts > 1 && !self.machines.gpu.is_amd();
                all.push(Split {
                    tensor,
                    context,
                    pipeline,
                    data,
                    expert,
                    expert_tensor,
                    expert_data,
                    is_pipeline_first: false,
                    micro_batch: 1,
                    interleave: 1,
                    recompute: Recompute::None,
                    recomputed: 0.0,
                    sharding: Sharding::Optimizer,
                    dispatch: choices.dispatch.unwrap_or(if multicasts { Dispatch::Multicast } else { Dispatch::Nccl }),
                });
            }
        }
        let [_, swapped, data] = place(domain, [tensor.ways, pipeline.ways, data.ways]);
        if let (&[first], true) = (&all[..], model.experts == 1 && context.ways == 1 && swapped != pipeline) {
            all.push(Split { pipeline: swapped, data, is_pipeline_first: true, ..first });
        }
        all
    }

    fn schedules(&self, split: Split, visit: &mut dyn FnMut(Split)) {
        let (Self { model, choices, .. }, stages) = (self, split.pipeline.ways);
        let (sequences, layers) = (model.batch / split.data.ways, model.layers.div_ceil(stages));
        let micro_batches = choices.micro_batch.map_or(1..=MOST_MICRO_BATCH, |pin| pin..=pin);
        let interleaves = choices.interleave.map_or(1..=MOST_INTERLEAVE.min(layers), |pin| pin..=pin);
        let is_even = |interleave: usize| choices.interleave.is_some() || layers.is_multiple_of(interleave);
        let has_selective = model.experts > 1 || self.shape.latent.is_some();
        let recomputes = [Recompute::None, Recompute::Selective, Recompute::Block, Recompute::Full].into_iter();
        let recomputes = recomputes
            .filter(|&it| choices.recompute.map_or(it != Recompute::Selective || has_selective, |pin| pin == it));
        let shardings =
            [Sharding::Optimizer, Sharding::Weights, Sharding::None].into_iter().filter(|&it| match choices.sharding {
                _ if it == Sharding::Weights && stages > 1 => false,
                Some(pin) => pin == it,
                None => it == Sharding::Optimizer || it == Sharding::Weights && split.replicas().ways > 1,
            });
        for micro_batch in micro_batches.filter(|&it| sequences.is_multiple_of(it)) {
            // An interleaved pipeline takes its micro-batches in groups, one for each GPU.
            let may_interleave = stages > 1 && (sequences / micro_batch).is_multiple_of(stages);
            for interleave in interleaves.clone().filter(|&it| it == 1 || may_interleave && is_even(it)) {
                for (recompute, sharding) in
                    recomputes.clone().flat_map(|it| shardings.clone().map(move |other| (it, other)))
                {
                    let recomputed = if matches!(recompute, Recompute::Block | Recompute::Full) { 1.0 } else { 0.0 };
                    visit(Split { micro_batch, interleave, recompute, recomputed, sharding, ..split });
                }
            }
        }
    }
}
