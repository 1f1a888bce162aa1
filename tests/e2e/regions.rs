//! Programs in several regions.

use waferc::{Mapping, Model, RunOptions};

use crate::support::{Folder, bits, run};

/// Layers of `tanh(x @ w)`, each with a weight of its own.
pub fn layers(count: usize, width: usize) -> String {
    let (x, w) = (format!("tensor<4x{width}xf32>"), format!("tensor<{width}x{width}xf32>"));
    let weights: String = (0..count).map(|layer| format!(", %w{layer}: {w}")).collect();
    let layer = |layer| {
        format!(
            "%p{layer} = stablehlo.dot_general %x{layer}, %w{layer}, contracting_dims = [1] x [0] : ({x}, {w}) -> {x}
                 %q{layer} = stablehlo.multiply %p{layer}, %scale : {x}
                 %x{} = stablehlo.tanh %q{layer} : {x}\n",
            layer + 1
        )
    };
    let body: String = (0..count).map(layer).collect();
    format!(
        "func.func @main(%x0: {x}{weights}) -> {x} {{\n%scale = stablehlo.constant dense<0.0625> : {x}\n{body}return %x{count} : {x}\n}}"
    )
}

#[test]
fn a_model_too_large_for_any_clean_rectangle_runs_across_a_dead_reticle_and_is_remapped() {
    let folder = Folder::new();
    let wafer = |width: u32, dead: &str| {
        format!(
            r#"{{"version": 1, "width": {width}, "height": 27, "dead_rects": [[9, 9, 9, 9]], "dead_pes": [{dead}]}}"#
        )
    };
    folder.write("wafer.json", wafer(27, ""));
    // Its weights alone fill 256 PEs, and no clean rectangle has more than 243.
    folder.write("deep.mlir", layers(12, 512));
    folder.succeed("run deep.mlir --region 24x24 --outputs whole.npz");
    let summary = folder.json("compile deep.mlir --defects wafer.json -o deep.wafer");
    assert!(summary["relays"].as_u64() > Some(0) && summary["pes"].as_u64() > Some(243), "{summary}");
    folder.succeed("run deep.wafer --defects wafer.json --expect whole.npz --outputs staged.npz");

    // The rows that the reticle cuts have no PE to spare.
    let [x, y] = [4, 12];
    folder.write("aged.json", wafer(27, &format!("[{x}, {y}]")));
    folder.refuse("check deep.wafer --defects aged.json", 1, &[&format!("({x}, {y})")]);
    folder.refuse(
        "remap deep.wafer --defects aged.json -o aged.wafer",
        1,
        &["does not fit round the defects", "--region 17x18"],
    );
    folder.write("wider.json", wafer(40, &format!("[{x}, {y}]")));
    folder.succeed("remap deep.wafer --defects wider.json -o moved.wafer");
    folder.succeed("run moved.wafer --defects wider.json --expect staged.npz --rtol 0 --atol 0");
}

#[test]
fn stored_models_give_jax_results_in_stages_on_a_flawed_wafer() {
    let folder = Folder::new();
    for (name, regions) in [
        ("llama_block", 4),
        ("adamw_step", 3),
        ("fsdp_step", 2),
        ("lstm_gru", 2),
        ("rfft_filter", 3),
        ("top_p_sampling", 5),
    ] {
        let arrays =
            format!("--inputs models/{name}/inputs.npz --expect models/{name}/expected.npz --rtol 1e-3 --atol 1e-3");
        let mapping = format!("--regions {regions} --defects defect-maps/wse2-clustered.json --target wse2");
        assert_eq!(
            folder.json(&format!("run models/{name}/model.mlir {mapping} {arrays} --stream 2"))["regions"],
            regions
        );
    }
}

#[test]
fn stages_overlap_on_a_stream_and_each_item_gets_its_own_results() {
    let mut mapping = Mapping::default();
    mapping.regions = Some(4);
    let artifact = Model::new(layers(4, 64), "deep.mlir").compile(&mapping).unwrap();
    let items: Vec<_> = (0..6).map(|seed| artifact.random_inputs(seed).unwrap()).collect();
    let stream = artifact.stream(&Vec::from_iter(&items), &RunOptions::default()).unwrap();
    assert_eq!(bits(&stream), bits(&run(&artifact, &items[5])));
    assert_eq!(stream.earlier_outputs[2].get("out0"), run(&artifact, &items[2]).outputs.get("out0"));
    assert!(2 * (stream.finishes[5] - stream.finishes[4]) < stream.finishes[0], "{:?}", stream.finishes);
}

#[test]
fn parallel_branches_run_side_by_side() {
    let text = "func.func @main(%a: T, %b: T) -> (T, T) {
      %0 = stablehlo.dot_general %a, %a, contracting_dims = [1] x [0] : (T, T) -> T
      %1 = stablehlo.dot_general %b, %b, contracting_dims = [1] x [0] : (T, T) -> T
      return %0, %1 : T, T
    }";
    let folder = Folder::new();
    folder.write("two.mlir", text.replace('T', "tensor<64x64xf32>"));
    folder.write(
        "plan.toml",
        "version = 1\nregions = 2\n[[region]]\nsize = [4, 4]\n[[region]]\nnumber = 1\nsize = [4, 4]\n",
    );
    let cycles = |mapping| folder.json(&format!("run two.mlir {mapping}"))["cycles"].as_f64().unwrap();
    assert!(cycles("--plan plan.toml") < 0.55 * cycles("--region 4x4"));
}

#[test]
fn a_dump_of_several_regions_resumes() {
    let folder = Folder::new();
    let dumps = folder.dump("models/llama_block/model.mlir", "--regions 3");
    folder.resume_each(&dumps, "--regions 3");
}
