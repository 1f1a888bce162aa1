//! Runs for timing only, and untimed ones, are each a part of a full run.

use serde_json::Value;
use waferc::{Arrays, Mapping, Model, RunMode, RunOptions};

use crate::support::{Folder, bits, on_region, root};

/// Floats lie before the integer that says how often they are doubled.
const DOUBLING: &str = "func.func @main(%a: tensor<9x7xbf16>, %n: tensor<i32>) -> tensor<9x7xbf16> {
  %0:2 = stablehlo.while(%x = %a, %left = %n) : tensor<9x7xbf16>, tensor<i32> cond {
    %zero = stablehlo.constant dense<0> : tensor<i32>
    %more = stablehlo.compare GT, %left, %zero : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %one = stablehlo.constant dense<1> : tensor<i32>
    %twice = stablehlo.add %x, %x : tensor<9x7xbf16>
    %fewer = stablehlo.subtract %left, %one : tensor<i32>
    stablehlo.return %twice, %fewer : tensor<9x7xbf16>, tensor<i32>
  }
  return %0#0 : tensor<9x7xbf16>
}";

const HALVING: &str = "func.func @main(%a: tensor<f32>) -> tensor<f32> {
  %0 = stablehlo.while(%x = %a) : tensor<f32> cond {
    %least = stablehlo.constant dense<0.01> : tensor<f32>
    %more = stablehlo.compare GT, %x, %least : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %half = stablehlo.constant dense<0.5> : tensor<f32>
    %next = stablehlo.multiply %x, %half : tensor<f32>
    stablehlo.return %next : tensor<f32>
  }
  return %0 : tensor<f32>
}";

#[test]
fn each_mode_gives_its_part_of_a_full_run_of_the_stored_models() {
    let mut staged = Mapping::default();
    staged.regions = Some(2);
    for (name, mapping) in
        [("llama_block", on_region([18, 17])), ("llama_block", staged), ("k_means", on_region([4, 3]))]
    {
        let folder = root().join("models").join(name);
        let artifact = Model::open(folder.join("model.mlir")).unwrap().compile(&mapping).unwrap();
        let run = |mode, inputs: &Arrays| {
            let mut options = RunOptions::default();
            (options.mode, options.counters) = (mode, mode != RunMode::Untimed);
            artifact.run(inputs, &options)
        };
        let inputs = Arrays::open(folder.join("inputs.npz")).unwrap();
        let [full, untimed] = [RunMode::Full, RunMode::Untimed].map(|mode| run(mode, &inputs).unwrap());
        assert!(bits(&untimed) == bits(&full) && untimed.cycles == 0, "{name}");
        match run(RunMode::TimingOnly, &Arrays::default()) {
            Ok(timed) => {
                assert!(name != "k_means" && (timed.cycles, timed.counters) == (full.cycles, full.counters), "{name}")
            }
            Err(error) => assert!(name == "k_means" && error.to_string().contains("data steers the timing"), "{error}"),
        }
    }
}

#[test]
fn a_run_for_timing_only_draws_the_integers_that_a_full_run_does() {
    let folder = Folder::new();
    folder.write("doubling.mlir", DOUBLING);
    folder.succeed("compile doubling.mlir --region 4x4 -o a.wafer");
    let cycles = [1, 2, 3].map(|seed| {
        let [full, timed] = ["", "--timing-only"].map(|mode| {
            let summary = folder.json(&format!("run a.wafer --seed {seed} --stream 2 --counters counters.json {mode}"));
            (summary, folder.read("counters.json"))
        });
        assert!(full == timed, "{} and {}", full.0, timed.0);
        timed.0["cycles"].clone()
    });
    assert!(cycles[0] != cycles[1] || cycles[0] != cycles[2]);
    folder.succeed("run a.wafer --timing-only --report report.json");
}

#[test]
fn an_untimed_run_writes_the_same_file_and_claims_no_cycles() {
    let folder = Folder::new();
    folder.succeed("run small.mlir --region 4x3 --outputs full.npz");
    let summary = folder.json("run small.mlir --region 4x3 --untimed --outputs untimed.npz --expect full.npz");
    assert!(folder.read("full.npz") == folder.read("untimed.npz"));
    assert!(summary["cycles"] == Value::Null && summary["matches"] == true, "{summary}");
    assert!(!folder.succeed("run small.mlir --region 4x3 --untimed").contains("simulated"));
}

#[test]
fn what_a_mode_cannot_give_is_refused() {
    let folder = Folder::new();
    folder.write("halving.mlir", HALVING);
    let steered = folder.attempt("run halving.mlir --region 2x2 --timing-only");
    let words = ["data steers the timing", "halving.mlir:2", "without --timing-only"];
    assert!(steered.status == 1 && words.iter().all(|it| steered.stderr.contains(it)), "{steered:?}");
    let pairs = [
        "--timing-only --outputs a.npz",
        "--timing-only --untimed",
        "--untimed --report a.json",
        "--untimed --max-cycles 9",
    ];
    for options in pairs.into_iter().chain(["--untimed --target cuda"]) {
        assert_eq!(folder.attempt(&format!("run small.mlir {options}")).status, 2, "{options}");
    }
}
