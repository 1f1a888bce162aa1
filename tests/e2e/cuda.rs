//! Projects for GPUs, under emulation.

mod programs;
mod ranks;
mod routines;
mod sharding;
mod speed;

use std::process::{Command, Output};

use crate::support::Folder;

/// Two ranks swap halves, sum them, and reduce each row.
const PAIR: &str = r#"module @pair {
  sdy.mesh @mesh = <["d"=2]>
  func.func @main(%x: tensor<8x2048xf32>) -> tensor<8xf32> {
    %0 = sdy.manual_computation(%x) in_shardings=[<@mesh, [{"d"}, {}]>] out_shardings=[<@mesh, [{"d"}]>] manual_axes={"d"} (%a: tensor<4x2048xf32>) {
      %1 = "stablehlo.collective_permute"(%a) <{source_target_pairs = dense<[[0, 1], [1, 0]]> : tensor<2x2xi64>, channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>}> : (tensor<4x2048xf32>) -> tensor<4x2048xf32>
      %2 = stablehlo.add %1, %a : tensor<4x2048xf32>
      %zero = stablehlo.constant dense<0.0> : tensor<f32>
      %3 = stablehlo.reduce(%2 init: %zero) applies stablehlo.add across dimensions = [1] : (tensor<4x2048xf32>, tensor<f32>) -> tensor<4xf32>
      sdy.return %3 : tensor<4xf32>
    } : (tensor<8x2048xf32>) -> tensor<8xf32>
    return %0 : tensor<8xf32>
  }
}"#;

#[test]
fn stored_models_give_jax_results() {
    let folder = Folder::new();
    for model in std::fs::read_dir(folder.path("models")).unwrap().map(|entry| entry.unwrap().path()) {
        let Ok(case) = std::fs::read(model.join("case.json")) else { continue };
        let (case, model) = (serde_json::from_slice::<serde_json::Value>(&case).unwrap(), model.display());
        let arrays = format!(
            "--inputs {model}/inputs.npz --expect {model}/expected.npz --rtol {} --atol {}",
            case["rtol"], case["atol"]
        );
        assert_eq!(folder.json(&format!("run {model}/model.mlir --target cuda --emulate {arrays}"))["matches"], true);
    }
}

#[test]
fn annotations_alone_give_a_partitioned_program_with_its_collectives() {
    let folder = Folder::new();
    let text = r#"sdy.mesh @mesh = <["a"=2, "b"=3]>
    func.func @main(%x: tensor<128x96xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"a"}, {"b"}]>},
                    %w: tensor<96x192xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"b"}, {}]>}) -> tensor<128x192xf32> {
      %0 = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0] : (tensor<128x96xf32>, tensor<96x192xf32>) -> tensor<128x192xf32>
      %1 = sdy.sharding_constraint %0 <@mesh, [{}, {"a"}]> : tensor<128x192xf32>
      return %1 : tensor<128x192xf32>
    }"#;
    folder.write("sharded.mlir", format!("module {{ {text} }}"));
    folder.succeed("run sharded.mlir --region 4x4 --outputs wafer.npz");
    let summary = folder.json("run sharded.mlir --target cuda --emulate --expect wafer.npz");
    assert_eq!([&summary["gpus"], &summary["cublas_calls"], &summary["collectives"]], [6, 1, 2]);
    folder.succeed("compile sharded.mlir --target cuda -o project --dump-ir dumps");
    let source = String::from_utf8(folder.read("project/model.cu")).unwrap();
    assert!(
        source.contains("Math::kF32, 1, 64, 192, 32}") && source.contains("the all-to-all of sharded.mlir:5"),
        "{source}"
    );
    folder.succeed("compile dumps/00-import.mlir --target cuda -o resumed");
    assert_eq!(folder.read("resumed/model.cu"), source.as_bytes());
    folder.refuse("compile dumps/00-import.mlir -o a.wafer", 1, &["imported for GPUs"]);
}

#[test]
fn a_long_reduction_takes_two_rounds_and_tf32_is_only_for_fast_math() {
    let folder = Folder::new();
    let text = "func.func @main(%a: M, %b: M) -> (M, tensor<f32>) {
      %0 = stablehlo.dot_general %a, %b, contracting_dims = [0] x [1] : (M, M) -> M
      %zero = stablehlo.constant dense<0.0> : tensor<f32>
      %1 = stablehlo.reduce(%a init: %zero) applies stablehlo.maximum across dimensions = [0, 1] : (M, tensor<f32>) -> tensor<f32>
      return %0, %1 : M, tensor<f32>
    }";
    folder.write("wide.mlir", text.replace('M', "tensor<160x160xf32>"));
    folder.succeed("run wide.mlir --region 8x8 --outputs wafer.npz");
    assert_eq!(folder.json("run wide.mlir --target cuda --emulate --expect wafer.npz")["kernels"], 2);
    let rough = "run wide.mlir --target cuda --emulate --fast-math --expect wafer.npz";
    assert_eq!(folder.attempt(rough).status, 1);
    folder.succeed(&format!("{rough} --atol 0.05"));
}

#[test]
fn the_emulation_catches_planted_faults() {
    let folder = Folder::new();
    folder.write("pair.mlir", PAIR);
    folder.succeed("compile pair.mlir --target cuda -o .");
    folder.succeed("run pair.mlir --region 2x2 --outputs wafer.npz");
    let inputs = waferc::Model::new(PAIR, "pair.mlir")
        .compile_cuda(&Default::default(), &Default::default())
        .unwrap()
        .random_inputs(0);
    inputs.unwrap().save(folder.path("inputs.npz")).unwrap();
    let source = String::from_utf8(folder.read("model.cu")).unwrap();
    let run = |old: &str, new: &str, options: &[&str]| -> Output {
        assert!(source.contains(old), "{old}\n{source}");
        folder.write("model.cu", source.replacen(old, new, 1));
        let make = Command::new("make").current_dir(folder.path("")).args(["-sj2", "emulated"]).output().unwrap();
        assert!(make.status.success(), "{make:?}");
        let arguments = ["--inputs", "inputs.npz", "--outputs", "outputs.npz", "--timeout", "2"].iter().chain(options);
        Command::new(folder.path("build/emulated/run")).current_dir(folder.path("")).args(arguments).output().unwrap()
    };
    assert!(run("Index", "Index", &[]).status.success());
    let receive = "if (source >= 0) CHECK(ncclRecv(";
    for (old, new, naming) in [
        ("rank.await(0);", "", "race"),
        ("rank.launch(reduce", "rank.launch_sharing(200000, reduce", "invalid argument"),
        ("32768, ncclUint8, source", "32764, ncclUint8, source", "32764"),
        (receive, "if (source > 0) CHECK(ncclRecv(", "rank 0"),
        (
            receive,
            "}); rank.communicate(0, [&](cudaStream_t stream) { int source = 1 - rank.rank(); CHECK(ncclRecv(",
            "deadlock",
        ),
        ("sum = reduce<", "if (threadIdx.x < 100) sum = reduce<", "shuffle"),
        ("sum = reduce<", "if (threadIdx.x < 64) sum = reduce<", "__syncthreads"),
        (
            "rank.communicate(0",
            "if (rank.rank() == 1) for (volatile bool on = true; on;) {} rank.communicate(0",
            "the permute of pair.mlir:5",
        ),
    ] {
        let Output { status, stderr, .. } = run(old, new, &["--no-graphs"]);
        let stderr = String::from_utf8(stderr).unwrap();
        assert!(!status.success() && stderr.contains(naming), "{new}: {stderr}");
    }

    // Each of these puts the edge of a capture between a collective and the wait for it.
    let (graph, end) =
        ("rank.graph(0, [&]", "cudaGraph_t old; cudaStreamEndCapture(rank.stream(), &old); cudaGraphDestroy(old);");
    let when_captured =
        |fault: &str| format!("static thread_local int runs; if (runs++ == 0) rank.await(0); else {{ {fault} }}");
    let begin = "cudaStreamBeginCapture(rank.stream(), cudaStreamCaptureModeThreadLocal);";
    for (old, new, naming) in [
        (
            graph,
            format!("rank.communicate(0, [](cudaStream_t) {{}}); {graph} {{ rank.await(0); }}); {graph}"),
            "outside this capture",
        ),
        ("rank.await(0);", when_captured(end), "before another stream has rejoined"),
        ("rank.await(0);", when_captured(&format!("rank.await(0); {end} {begin} rank.await(0);")), "capture has ended"),
    ] {
        let stderr = String::from_utf8(run(old, &new, &[]).stderr).unwrap();
        assert!(stderr.contains(naming), "{new}: {stderr}");
    }
}

#[test]
fn a_file_name_stays_text() {
    let folder = Folder::new();
    let name = "a\"\n#error injected??\\";
    folder.write(name, PAIR);
    let output = folder.command("run --target cuda --emulate").arg(name).output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

#[test]
fn what_is_not_for_gpus_is_refused() {
    let folder = Folder::new();
    folder.refuse("compile small.mlir --target cuda --region 2x2 -o project", 2, &["--region is for wafers"]);
    folder.refuse("run small.mlir --emulate", 2, &["--target cuda"]);
    folder.write("Makefile", "mine");
    folder.refuse("compile small.mlir --target cuda -o .", 1, &["would replace"]);
    assert_eq!(folder.read("Makefile"), b"mine");
}
