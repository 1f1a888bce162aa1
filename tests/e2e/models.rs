//! The stored models give JAX's results.

use std::fs;

use serde_json::Value;
use waferc::{Array, Arrays, Artifact, Model, RunOptions};

use crate::support::{Folder, on_region, root};

fn gives_jax_results(name: &str) {
    let folder = Folder::new();
    let case: Value = serde_json::from_slice(&folder.read(&format!("models/{name}/case.json"))).unwrap();
    for mapping in ["--region 7x5 --target wse2", "--defects defect-maps/sample.json"] {
        let arrays = format!("--inputs models/{name}/inputs.npz --expect models/{name}/expected.npz");
        let tolerance = format!("--rtol {} --atol {}", case["rtol"], case["atol"]);
        let summary = folder.json(&format!("run models/{name}/model.mlir {arrays} {tolerance} {mapping}"));
        assert_eq!(summary["matches"], true);
        assert!(summary["share_of_peak"].as_f64().unwrap() <= 1.0, "{summary}");
    }
}

macro_rules! stored {
    ($($name:ident)*) => {
        $(#[test] fn $name() { gives_jax_results(stringify!($name)) })*

        #[test]
        fn every_stored_model_is_tested() {
            let folders = fs::read_dir(root().join("models")).unwrap().map(|entry| entry.unwrap().path());
            for folder in folders.filter(|folder| folder.join("model.mlir").exists()) {
                assert!([$(stringify!($name)),*].iter().any(|name| folder.ends_with(name)), "{folder:?}");
            }
        }
    };
}

stored! {
    adamw_step fsdp_step k_means kv_cache_decode llama_block lstm_gru max_pool_gradient noisy_dropout quantised_matmul
    resnet_block_gradient rfft_filter ring_attention sparse_experts spmd_ingress_gate top_p_sampling transformer_block
}

/// The cycles of a run and the counters of where they went, which any branch taken another way would change.
fn profile(artifact: &Artifact, inputs: &Arrays) -> (u64, u64, String) {
    let mut options = RunOptions::default();
    options.counters = true;
    let run = artifact.run(inputs, &options).unwrap();
    (run.cycles, run.wavelet_hops, run.counters.unwrap())
}

#[test]
fn the_ingress_gate_does_the_same_work_on_clean_and_corrupted_streams() {
    let case = root().join("models/spmd_ingress_gate");
    let stored = Arrays::open(case.join("inputs.npz")).unwrap();
    let stream = stored.get("arg0").unwrap();
    let values = stream.to_f32().unwrap();
    assert!(values.iter().any(|value| !value.is_finite()), "the stored stream is corrupted");
    let changes: [fn(usize, f32) -> f32; 4] = [
        |_, value| if value.is_finite() { value } else { 0.5 },
        |_, _| f32::NAN,
        |index, value| [value, f32::INFINITY, f32::NEG_INFINITY, -0.0, 1e-42][index % 5],
        |index, _| f32::from_bits((index as u32).wrapping_mul(0x9e37_79b9)),
    ];
    for region in [[8, 4], [5, 3]] {
        let artifact = Model::open(case.join("model.mlir")).unwrap().compile(&on_region(region)).unwrap();
        let corrupted = profile(&artifact, &stored);
        for change in changes {
            let changed: Vec<_> = values.iter().enumerate().map(|(index, &value)| change(index, value)).collect();
            let mut inputs = stored.clone();
            inputs.insert("arg0", Array::from_f32(stream.shape(), &changed).unwrap());
            assert!(profile(&artifact, &inputs) == corrupted, "the work depends on the data");
        }
    }
}

#[test]
fn a_branch_on_data_shows_in_the_profile() {
    let text = r#"func.func @main(%x: tensor<f32>) -> tensor<f32> {
      %nan = stablehlo.compare NE, %x, %x, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
      %0 = "stablehlo.if"(%nan) ({
        %zero = stablehlo.constant dense<0.0> : tensor<f32>
        stablehlo.return %zero : tensor<f32>
      }, {
        %y = stablehlo.exponential %x : tensor<f32>
        stablehlo.return %y : tensor<f32>
      }) : (tensor<i1>) -> tensor<f32>
      return %0 : tensor<f32>
    }"#;
    let artifact = Model::new(text, "branch.mlir").compile(&on_region([2, 2])).unwrap();
    let [clean, corrupted] = [1.0, f32::NAN].map(|value| {
        let mut inputs = Arrays::default();
        inputs.insert("arg0", Array::from_f32(&[], &[value]).unwrap());
        profile(&artifact, &inputs)
    });
    assert!(clean.0 != corrupted.0 && clean.2 != corrupted.2);
}
