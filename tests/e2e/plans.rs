//! Plan files, and the rewrites and channels that they and targets switch off.

use waferc::Artifact;

use crate::support::Folder;

fn planned(folder: &Folder, plan: &str, command: &str) -> String {
    folder.write("plan.toml", format!("version = 1\n{plan}\n"));
    folder.succeed(&format!("{command} --plan plan.toml"))
}

#[test]
fn a_pinned_layout_is_kept_and_gives_the_same_results() {
    let folder = Folder::new();
    folder.succeed("run small.mlir --region 4x3 --outputs free.npz");
    for (x, y, layout) in [
        ("split 0", "Owner", "x = split 0 by 4, y = owner 0"),
        ("split 1", "split 0", "x = split 1 by 3, y = split 0 by 5"),
    ] {
        let plan = format!("[[layout]]\ntensor = \"arg0\"\nx = \"{x}\"\ny = \"{y}\"");
        let module = planned(&folder, &plan, "opt small.mlir --region 4x3 --passes legalize,fuse,partition");
        let alias = module.split("%arg0: tensor<13x10xf32, ").nth(1).unwrap().split('>').next().unwrap();
        assert!(module.contains(&format!("{alias} = #dist.layout<{layout}>")), "{module}");
        planned(&folder, &plan, "run small.mlir --region 4x3 --expect free.npz");
    }
}

#[test]
fn a_region_goes_where_it_is_pinned_and_not_where_is_reserved() {
    let folder = Folder::new();
    let corner = |plan| {
        planned(&folder, plan, "compile small.mlir -o a.wafer");
        let pes: Vec<_> = Artifact::open(folder.path("a.wafer")).unwrap().pes().collect();
        (pes[0].physical, pes.len())
    };
    assert_eq!(corner("[[region]]\nsize = [3, 2]\nat = [70, 9]"), ([70, 9], 6));
    assert!(corner("reserve = [[0, 0, 9999, 500]]").0[1] >= 500);
    assert_eq!(corner("regions = 2\n[[region]]\nat = [400, 300]").0, [400, 300]);
}

#[test]
fn a_generated_tree_beats_a_pinned_chain() {
    let folder = Folder::new();
    folder.write("dot.mlir", "func.func @main(%a: tensor<4096xf32>) -> tensor<f32> {
      %0 = stablehlo.dot_general %a, %a, contracting_dims = [0] x [0] : (tensor<4096xf32>, tensor<4096xf32>) -> tensor<f32>
      return %0 : tensor<f32>
    }");
    let cycles = |plan| {
        serde_json::from_str::<serde_json::Value>(&planned(&folder, plan, "run dot.mlir --region 40x1 --json")).unwrap()
            ["cycles"]
            .as_u64()
    };
    assert!(cycles("") < cycles("reductions = \"chain\""));
}

#[test]
fn products_are_regrouped_and_sums_sink_only_when_asked() {
    let folder = Folder::new();
    let text = "func.func @main(%a: M, %b: M, %v: V) -> (V, V) {
      %ab = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (M, M) -> M
      %abv = stablehlo.dot_general %ab, %v, contracting_dims = [1] x [0] : (M, V) -> V
      %ba = stablehlo.dot_general %b, %a, contracting_dims = [1] x [0] : (M, M) -> M
      %zero = stablehlo.constant dense<0.0> : tensor<f32>
      %sums = stablehlo.reduce(%ba init: %zero) applies stablehlo.add across dimensions = [0] : (M, tensor<f32>) -> V
      return %abv, %sums : V, V
    }";
    folder.write("chain.mlir", text.replace('M', "tensor<48x48xf32>").replace('V', "tensor<48xf32>"));
    let flops = |plan, arrays| {
        let summary = planned(&folder, plan, &format!("run chain.mlir --region 4x4 --json {arrays}"));
        serde_json::from_str::<serde_json::Value>(&summary).unwrap()["flops"].as_u64().unwrap()
    };
    assert_eq!(flops("rewrites = \"exact\"", "--outputs exact.npz"), 4 * 48 * 48 * 48 + 3 * 48 * 48);
    assert_eq!(flops("", "--expect exact.npz"), 4 * 48 * 48 * 48 + 3 * 48 * 48);
    assert_eq!(flops("rewrites = \"all\"", "--expect exact.npz"), 7 * 48 * 48);
    assert_eq!(flops("", "--expect exact.npz --fast-math"), 7 * 48 * 48);
}

#[test]
fn eight_colours_are_enough() {
    let folder = Folder::new();
    folder.write("eight.toml", "version = 1\nname = \"eight\"\nextends = \"wse2\"\nusable_colors = 8\n");
    for name in ["transformer_block", "llama_block", "max_pool_gradient", "rfft_filter", "ring_attention"] {
        let arrays =
            format!("--inputs models/{name}/inputs.npz --expect models/{name}/expected.npz --rtol 1e-3 --atol 1e-3");
        let summary = folder.json(&format!("run models/{name}/model.mlir --target eight.toml --region 9x8 {arrays}"));
        assert!(summary["colors"].as_u64() <= Some(8));
    }
}

#[test]
fn a_bad_plan_is_refused_at_its_line() {
    let folder = Folder::new();
    for (plan, naming) in [
        ("version = 2\nnew = 1", ["plan.toml:1", "version 2"]),
        ("version = 1\nregoins = 2", ["plan.toml:2", "regoins"]),
        ("version = 1\npartition = \"best\"", ["plan.toml:2", "\"greedy\""]),
        ("version = 1\n\n[[layout]]\ntensor = \"arg7\"", ["plan.toml:3", "arg7"]),
        ("version = 1\n[[layout]]\ntensor = \"arg0\"\nx = \"split 2\"", ["plan.toml:2", "cannot have this layout"]),
        ("version = 1\n[[region]]\nat = [803, 0]", ["plan.toml:2", "do not fit at (803, 0)"]),
        ("version = 1\n[[region]]\nnumber = 1", ["plan.toml:2", "region 1"]),
    ] {
        folder.write("plan.toml", plan);
        folder.refuse("compile small.mlir --region 4x3 --plan plan.toml -o a.wafer", 1, &naming);
    }
}
