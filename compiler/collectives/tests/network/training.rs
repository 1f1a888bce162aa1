//! The price of networks, and the search for a transformer's split.

use waferc_collectives::gpu;
use waferc_collectives::price::prices;
use waferc_collectives::training::{Machines, Transformer, plan};

fn machines(gpus: usize) -> Machines {
    Machines { gpu: gpu::named("a100").unwrap(), gpus, domain: 8, radix: 64, efficiency: 0.6 }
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
    let designs = plan(&model, &machines).unwrap();
    let (spine, rails) = (&designs.rail_optimized, &designs.rail_only);
    assert_eq!(rails.tensor.ways * rails.pipeline.ways * rails.data.ways, 384);
    assert_eq!(
        [rails.tensor.in_domain, rails.tensor.in_domain * rails.pipeline.in_domain * rails.data.in_domain],
        [rails.tensor.ways, 8]
    );
    assert!(rails.memory_gb <= 80.0 && rails.bytes.cross_rail == 0.0 && rails.bytes.rail > 0.0);
    assert!(rails.iteration_s < 1.01 * spine.iteration_s && rails.network.usd < spine.network.usd);
    // Six operations for each parameter and token, and a little more for attention.
    let least = 6.0 * model.parameters() * (1536.0 * 2048.0) / (384.0 * 0.6 * 312e12);
    assert!((least..1.05 * least).contains(&rails.compute_s), "{} for {least}", rails.compute_s);
}

#[test]
fn experts_that_fit_no_gpu_together_are_divided() {
    let mut model = Transformer::new(2, 4096, 1, 64);
    (model.experts, model.active_experts) = (512, 2);
    assert!(plan(&model, &machines(64)).unwrap().rail_only.expert.ways >= 8);
    assert!(plan(&model, &machines(8)).unwrap_err().cause.contains("GB on each GPU"));
}
