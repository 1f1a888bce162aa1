//! What a report gives as the cause of the cycles, and what a build can be held to.

use serde_json::Value;

use super::{each, product, report};
use crate::support::Folder;

fn loss(report: &Value, cause: &str) -> u64 {
    let gap = report["lower_bound"]["gap"].as_array().unwrap();
    gap.iter().find(|loss| loss["cause"] == cause).unwrap()["cycles"].as_u64().unwrap()
}

#[test]
fn the_slowest_stage_has_the_critical_path_though_it_blocks_the_sends_before_it() {
    let (folder, matrix) = (Folder::new(), "tensor<32x32xf32>");
    let product = |from: &str, by: &str| {
        format!("stablehlo.dot_general {from}, {by}, contracting_dims = [1] x [0] : ({matrix}, {matrix}) -> {matrix}")
    };
    let [first, second, third] = [("%x", "%a"), ("%0", "%b"), ("%1", "%c")].map(|(from, by)| product(from, by));
    let arguments = ["x", "a", "b", "c"].map(|name| format!("%{name}: {matrix}")).join(", ");
    let body = format!("%0 = {first}\n%1 = {second}\n%2 = {third}\nreturn %2 : {matrix}");
    folder.write("three.mlir", format!("func.func @main({arguments}) -> {matrix} {{\n{body}\n}}"));
    for slowest in 0..3 {
        let side = |number| if number == slowest { 2 } else { 4 };
        let region = |number| format!("[[region]]\nnumber = {number}\nsize = [{}, 4]\n", side(number));
        folder.write("plan.toml", format!("version = 1\nregions = 3\n{}", [0, 1, 2].map(region).concat()));
        let (_, stream) = report(&folder, "run three.mlir --plan plan.toml --stream 6 --report r.md");
        let (cycles, own) =
            (stream["cycles"].as_u64().unwrap(), Vec::from_iter(each(&stream["regions"], "critical_cycles")));
        assert!(stream["bottleneck_region"] == slowest && 4 * own[slowest] > 3 * cycles, "{slowest}: {own:?}");
        assert_eq!(own.iter().sum::<u64>(), cycles);
        assert!(String::from_utf8(folder.read("r.md")).unwrap().contains(&format!("Slowest stage: region {slowest}")));
        // An op that is sent on runs in two regions, and its figures are still those of one PE.
        let ops = &stream["ops"];
        let busy = each(ops, "arithmetic_cycles").zip(each(ops, "communication_cycles")).zip(each(ops, "stall_cycles"));
        assert!(busy.into_iter().all(|((a, b), c)| a + b + c <= cycles), "{ops}");
        assert_eq!(report(&folder, "compile three.mlir --plan plan.toml").1["bottleneck_region"], slowest);
    }
    assert!(report(&folder, "compile three.mlir --region 4x4").1["bottleneck_region"].is_null());
}

#[test]
fn the_lower_bound_is_the_same_on_any_pes_and_changes_with_the_machine() {
    let folder = Folder::new();
    folder.write("gemm.mlir", product("f32", [2048; 3]));
    let bound = |model: &str, options: &str| {
        let (_, report) = report(&folder, &format!("compile {model} {options} --no-check"));
        (report["lower_bound"]["cycles"].as_u64().unwrap(), loss(&report, "unused_pes"))
    };
    let on = |pes: u64| 2048_u64.pow(3).div_ceil(pes);
    for (options, pes) in [("--region 64x64", 64 * 64), ("--region 100x90", 100 * 90)] {
        assert_eq!(bound("gemm.mlir", options), (on(762 * 1172), on(pes) - on(762 * 1172)));
    }
    assert!(bound("gemm.mlir", "--region 64x64 --target wse2").0 > on(762 * 1172));
    folder.write("small.json", r#"{"version": 1, "width": 80, "height": 70}"#);
    assert_eq!(bound("gemm.mlir", "--region 64x64 --defects small.json").0, on(80 * 70));

    // Its transcendentals and sums have other rates than its products.
    let work = |regions, region| {
        let mut mapping = waferc::Mapping::default();
        (mapping.regions, mapping.region, mapping.skip_check) = (regions, region, true);
        let model = waferc::Model::open(folder.path("models/llama_block/model.mlir")).unwrap();
        let bytes = model.compile(&mapping).unwrap().to_bytes();
        waferc_fabric::artifact::Artifact::from_bytes(&bytes).unwrap().model.work.unwrap()
    };
    assert!([work(None, Some([30, 17])), work(Some(3), None)] == [work(None, Some([4, 4])); 2]);
}

#[test]
fn the_bound_on_the_pes_in_use_is_the_same_in_any_layout_and_the_gap_says_what_a_bad_one_costs() {
    let folder = Folder::new();
    folder.write("gemm.mlir", product("f32", [32; 3]));
    let pin = |tensor: &str| format!("[[layout]]\ntensor = \"{tensor}\"\nx = \"owner\"\ny = \"owner\"\n");
    folder.write("plan.toml", format!("version = 1\n{}", ["arg0", "arg1", "out0"].map(pin).concat()));
    let [good, bad] =
        ["", "--plan plan.toml"].map(|plan| report(&folder, &format!("run gemm.mlir --region 8x8 {plan}")).1);
    for report in [&good, &bad] {
        assert!(report["lower_bound"]["cycles"] == 1 && 1 + loss(report, "unused_pes") == 32 * 32 * 32 / 64);
        assert!(report["peak"]["flops_per_cycle"] == 2 * 64 && report["peak"]["of"] == "f32 multiply-adds");
    }
    let lost = |report| ["idle_pes", "communication", "waiting"].map(|cause| loss(report, cause)).iter().sum::<u64>();
    assert!(lost(&bad) > 2 * lost(&good), "{} {}", good["lower_bound"], bad["lower_bound"]);

    // Three of the sixteen PEs have all the work.
    let vector = "tensor<3xf32>";
    folder.write(
        "few.mlir",
        format!(
            "func.func @main(%x: {vector}) -> {vector} {{\n%0 = stablehlo.tanh %x : {vector}\nreturn %0 : {vector}\n}}"
        ),
    );
    let (_, few) = report(&folder, "run few.mlir --region 4x4");
    assert!(2 * loss(&few, "idle_pes") > few["cycles"].as_u64().unwrap(), "{}", few["lower_bound"]);
}

#[test]
fn a_build_over_its_budget_can_be_compared_and_diff_fails_on_a_threshold() {
    let folder = Folder::new();
    folder.write("gemm.mlir", product("f32", [32; 3]));
    let cycles = folder.json("compile gemm.mlir --region 4x4 -o old.wafer")["predicted_cycles"].as_u64().unwrap();
    let over =
        format!("compile gemm.mlir --region 2x2 -o new.wafer --max-cycles {cycles} --report new.json --trials 0");
    folder.refuse(&over, 1, &["over its budget", "waferc diff"]);
    assert!(!folder.path("new.wafer").exists());
    let rise = folder.json("diff old.wafer new.json")["figures"][0]["after"].as_u64().unwrap() - cycles;

    let failed = folder.attempt("diff old.wafer new.json --max-increase 5% --max-increase peak_sram_bytes=0");
    assert!(failed.status == 1 && failed.stdout.contains("dot_general"), "{failed:#?}");
    assert!(
        ["new.json", "`cycles` rose", "5%", "`peak_sram_bytes` rose"].iter().all(|it| failed.stderr.contains(it)),
        "{failed:#?}"
    );
    assert_eq!(folder.attempt(&format!("diff old.wafer new.json --max-increase {}", rise - 1)).status, 1);
    folder.succeed(&format!("diff old.wafer new.json --max-increase {rise} --max-increase pes=0"));
    folder.succeed("diff new.json old.wafer --max-increase 0%");
    folder.refuse("diff old.wafer new.json --max-increase speed=1", 2, &["`speed`", "peak_sram_bytes"]);
    folder.refuse("diff old.wafer new.json --max-increase nan", 2, &["5%"]);
}

#[test]
fn a_refusal_for_memory_lists_the_buffers() {
    let folder = Folder::new();
    folder.write("gemm.mlir", product("f32", [96, 128, 64]));
    let buffers = ["49152 bytes of f32[96,128], argument arg0", "32768 bytes of f32[128,64], argument arg1"];
    let message = folder.refuse("compile gemm.mlir --region 1x1 -o a", 1, &buffers);
    assert!(
        message.contains("24576 bytes of f32[96,64], a result or operand of stablehlo.dot_general at line 2"),
        "{message}"
    );
}

#[test]
fn arguments_have_the_models_names_in_either_form_and_in_dumps_artifacts_and_refusals() {
    let (folder, [a, b, c]) = (Folder::new(), ["tensor<96x128xf32>", "tensor<128x96xf32>", "tensor<96x96xf32>"]);
    let (params, aliases) = (format!(r#"%a: {a} loc("x"), %b: {b} loc(#loc1)"#), r#"#loc1 = loc("params['w']")"#);
    let body =
        format!("%0 = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : ({a}, {b}) -> {c}\nreturn %0 : {c}");
    let head = format!(r#""func.func"() <{{function_type = ({a}, {b}) -> {c}, sym_name = "main"}}>"#);
    folder.write("pretty.mlir", format!("{aliases}\nfunc.func @main({params}) -> {c} {{\n{body}\n}}"));
    folder.write("generic.mlir", format!("{aliases}\n{head} ({{\n^bb0({params}):\n{body}\n}}) : () -> ()"));
    for model in ["pretty.mlir", "generic.mlir"] {
        let names = ["f32[96,128], argument x (arg0)", "f32[128,96], argument params['w'] (arg1)"];
        folder.refuse(&format!("compile {model} --region 1x1 -o a --dump-ir refused"), 1, &names);
        folder.refuse("compile refused/00-import.mlir --region 1x1 -o a", 1, &names);
    }
    folder.resume_each(&folder.dump("generic.mlir", "--region 4x4"), "--region 4x4");
    folder.succeed("compile generic.mlir --region 12x12 --keep-trials -o kept.wafer");
    let artifact = waferc_fabric::artifact::Artifact::from_bytes(&folder.read("kept.wafer")).unwrap();
    assert_eq!(artifact.model.names, ["x", "params['w']"]);
}
