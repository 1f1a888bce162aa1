//! The price of networks, and the search for a transformer's split.

use waferc_collectives::anneal::median;
use waferc_collectives::gpu;
use waferc_collectives::price::prices;
use waferc_collectives::training::{
    Choices, Design, Dispatch, Machines, Precision, Recompute, Sharding, Transformer, estimate, plan,
};

use crate::published::{self, model};

fn machines(gpus: usize) -> Machines {
    Machines { efficiency: Some(0.6), ..Machines::new(gpu::named("a100").unwrap(), gpus) }
}

fn h100s(gpus: usize) -> Machines {
    Machines::new(gpu::named("h100").unwrap(), gpus)
}

fn chosen(choose: impl Fn(&mut Choices)) -> Choices {
    let mut choices = Choices::default();
    choose(&mut choices);
    choices
}

/// The word after one of Megatron's flags.
fn flag<'d>(design: &'d Design, name: &str) -> Option<&'d str> {
    design.megatron_flags.iter().skip_while(|it| *it != name).nth(1).map(String::as_str)
}

#[test]
fn rails_save_a_tier_when_they_fit_one_fewer() {
    let found = prices(4096, 32, 128).unwrap();
    let (spine, rails) = (found.rail_optimized, found.rail_only);
    assert_eq!([spine.tiers, spine.switches, spine.transceivers], [3, 640, 24_576]);
    assert_eq!(
        [rails.tiers, rails.switches, rails.usd, rails.watts],
        [1, 128, 4096 * (694 + 2 * 199), 4096 * (18 + 2 * 9)]
    );
    // No two rails of 33 ports share a switch of 64; and 100 ports take four leaves and two spines.
    assert_eq!(prices(264, 64, 8).unwrap().rail_only.switches, 8);
    assert_eq!(prices(100, 64, 8).unwrap().rail_optimized.switches, 6);
    assert!(prices(8, 3, 8).is_err() && prices(8, 64, 0).is_err() && prices(0, 64, 1).is_err());
}

#[test]
fn a_large_dense_model_keeps_its_tensors_in_the_domain_and_needs_no_spine() {
    let (model, machines) = (Transformer::new(96, 12288, 96, 1536), machines(384));
    let designs = plan(&model, &machines, &Choices::default()).unwrap();
    let (spine, rails) = (&designs.rail_optimized, &designs.rail_only);
    assert_eq!(rails.tensor.ways * rails.context.ways * rails.pipeline.ways * rails.data.ways, 384);
    assert_eq!(rails.tensor.in_domain, rails.tensor.ways);
    assert!(rails.memory_gb <= 80.0 && rails.bytes.cross_rail == 0.0 && rails.bytes.rail > 0.0);
    assert!(rails.iteration_s < 1.01 * spine.iteration_s && rails.network.usd < spine.network.usd);
    // Six operations for each parameter and token, and a little more for attention.
    let least = 6.0 * model.parameters() * (1536.0 * 2048.0) / (384.0 * 0.6 * 312e12);
    assert!((least..1.05 * least).contains(&rails.compute_s), "{} for {least}", rails.compute_s);
}

#[test]
fn tensor_parallelism_between_domains_overlaps_with_nothing() {
    let overlapped_s = |gpus| {
        let designs = plan(&model("llama-3-8b", 1, 2048), &h100s(gpus), &chosen(|it| it.tensor = Some(gpus)));
        designs.unwrap().rail_optimized.overlapped_s
    };
    assert!(overlapped_s(8) > 0.0 && overlapped_s(16) == 0.0);
}

#[test]
fn experts_that_fit_no_gpu_together_are_divided() {
    let mut model = Transformer::new(2, 4096, 1, 64);
    (model.experts, model.active_experts) = (512, 2);
    assert!(plan(&model, &machines(64), &Choices::default()).unwrap().rail_only.expert.ways >= 8);
    assert!(plan(&model, &machines(8), &Choices::default()).unwrap_err().cause.contains("GB on each GPU"));
}

#[test]
fn the_published_runs_that_were_held_out_are_predicted() {
    let (mut errors, mut names) = (Vec::new(), String::new());
    for run in published::runs().iter().filter(|run| !run.is_fitted) {
        let simulated_s = plan(&run.model, &run.machines, &run.choices).unwrap().rail_optimized.iteration_s;
        // The closed forms rank the splits, so they must be near the simulator.
        let estimate_s = estimate(&run.model, &run.machines, &run.choices).unwrap();
        assert!((estimate_s / simulated_s - 1.0).abs() < 0.15, "{}: {estimate_s} for {simulated_s}", run.name);
        errors.push((run.ratio(simulated_s) - 1.0).abs());
        names += &format!("{}: {:.2}\n", run.name, run.ratio(simulated_s));
    }
    assert!(errors.len() == 24 && median(&mut errors) < Some(0.07) && errors[23] < 0.4, "{names}");
}

#[test]
fn the_search_takes_context_parallelism_sharded_weights_and_recomputation_where_memory_demands() {
    let best = |sequence, batch, gpus, choices| {
        plan(&model("llama-3-70b", batch, sequence), &h100s(gpus), &choices).unwrap().rail_optimized
    };
    assert!(best(1 << 18, 4, 256, Choices::default()).context.ways >= 8);
    let flat = best(8192, 64, 64, chosen(|it| (it.tensor, it.pipeline, it.context) = (Some(1), Some(1), Some(1))));
    assert!(
        flat.sharding == Sharding::Weights && flat.recompute == Recompute::Block && flat.memory_gb <= 80.0,
        "{flat:?}"
    );
    assert_eq!(flag(&flat, "--recompute-num-layers"), Some(&flat.recomputed_layers.to_string()[..]));
    let roomy = best(1024, 64, 64, chosen(|it| (it.recompute, it.micro_batch) = (Some(Recompute::Block), Some(1))));
    assert_eq!(roomy.recomputed_layers, 1);
    let [bf16, fp8] =
        [Precision::Bf16, Precision::Fp8].map(|type_| best(8192, 256, 64, chosen(|it| it.precision = type_)));
    assert!(
        (1.2..2.0).contains(&(bf16.iteration_s / fp8.iteration_s)) && fp8.mfu < bf16.mfu && bf16.overlapped_s > 0.0
    );
}

/// The layers of each stage, from Megatron's notation.
fn stages(layout: &str) -> Vec<usize> {
    let unrolled = layout.replace(',', "").split('(').map(String::from).reduce(|before, rest| {
        let (run, rest) = rest.split_once(")*").unwrap();
        let after = rest.trim_start_matches(char::is_numeric);
        before + &run.repeat(rest[..rest.len() - after.len()].parse().unwrap()) + after
    });
    let layers = |stage: &str| match stage.split_once('*') {
        Some((_, count)) => count.trim_end_matches(['m', 'L']).parse().unwrap(),
        None => stage.matches('t').count(),
    };
    unrolled.unwrap().split('|').map(layers).collect()
}

#[test]
fn a_pinned_split_is_kept_and_its_flags_hold_every_layer() {
    let pins = chosen(|it| {
        (it.tensor, it.context, it.pipeline, it.expert, it.interleave) = (Some(2), Some(1), Some(8), Some(16), Some(4));
        it.precision = Precision::Fp8;
    });
    let design = plan(&model("deepseek-v3", 8192, 4096), &h100s(2048), &pins).unwrap().rail_optimized;
    assert_eq!([design.tensor.ways, design.pipeline.ways, design.data.ways, design.expert.ways], [2, 8, 128, 16]);
    let stages = stages(flag(&design, "--pipeline-model-parallel-layout").unwrap());
    assert!(stages.len() == 32 && stages.iter().sum::<usize>() == 61 && stages[31] < stages[0], "{stages:?}");
    let flags =
        [("--moe-layer-freq", "[0]*3+[1]*58"), ("--qk-head-dim", "128"), ("--expert-model-parallel-size", "16")];
    flags.into_iter().for_each(|(name, value)| assert_eq!(flag(&design, name), Some(value)));
}

#[test]
fn multicast_saves_bytes_and_planned_paths_save_time_under_skew() {
    let design = |dispatch, imbalance| {
        let pins = chosen(|it| {
            (it.tensor, it.context, it.pipeline, it.expert) = (Some(1), Some(1), Some(2), Some(16));
            (it.dispatch, it.imbalance, it.recompute) = (Some(dispatch), imbalance, Some(Recompute::Selective));
        });
        plan(&model("qwen3-30b-a3b", 512, 4096), &h100s(32), &pins).unwrap()
    };
    let [plain, multicast] = [Dispatch::Nccl, Dispatch::Multicast].map(|it| design(it, 1.0));
    let between = |it: &Design| it.bytes.rail + it.bytes.cross_rail;
    assert!(between(&multicast.rail_optimized) < 0.35 * between(&plain.rail_optimized));
    assert!(plain.rail_optimized.bytes.cross_rail > 0.0 && plain.rail_only.bytes.cross_rail == 0.0);
    let [even, hot, planned] =
        [plain, design(Dispatch::Nccl, 2.0), design(Dispatch::Planned, 2.0)].map(|it| it.rail_optimized);
    assert!(hot.compute_s > even.compute_s && planned.communication_s < 0.8 * hot.communication_s);
}

#[test]
fn a_pin_that_cannot_hold_is_named() {
    let cases = [
        (chosen(|it| it.tensor = Some(3)), "does not divide the 64 heads"),
        (chosen(|it| it.expert = Some(2)), "does not divide the 1 experts"),
        (chosen(|it| it.pipeline = Some(0)), "--pipeline cannot be 0"),
        (chosen(|it| [it.tensor, it.context, it.pipeline, it.data] = [Some(2); 4]), "16 of the 64 GPUs"),
        (chosen(|it| (it.pipeline, it.sharding) = (Some(2), Some(Sharding::Weights))), "do not go with a pipeline"),
        (chosen(|it| it.precision = Precision::Fp8), "no fp8"),
        (
            chosen(|it| (it.tensor, it.pipeline, it.sharding) = (Some(1), Some(1), Some(Sharding::None))),
            "GB on each GPU",
        ),
    ];
    for (choices, words) in cases {
        let fault = plan(&model("llama-3-70b", 64, 8192), &machines(64), &choices).unwrap_err();
        assert!(fault.cause.contains(words), "{fault:?}");
    }
}
