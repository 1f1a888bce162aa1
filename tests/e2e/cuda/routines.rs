//! The runtime's own kernels and NVIDIA's libraries take the groups of ops that they suit, and give the results of those ops.

use waferc::{Array, Arrays, CudaOptions, CudaProject, CudaSummary, Devices, Mapping, Model, Tolerance};

use super::programs::{convolution, program};
use crate::support::Folder;

fn compile(text: &str, change: impl FnOnce(&mut CudaOptions)) -> CudaProject {
    let mut options = CudaOptions::default();
    change(&mut options);
    Model::new(text, "model.mlir").compile_cuda(&options, &Default::default()).unwrap()
}

/// The names of the steps, without their numbers.
fn steps(summary: &CudaSummary) -> Vec<&str> {
    summary.steps.iter().map(|step| step.name.split('_').next().unwrap()).collect()
}

fn hold(project: &CudaProject, inputs: &Arrays, expected: &Arrays, limit: f64) {
    let mut tolerance = Tolerance::default();
    (tolerance.relative, tolerance.absolute) = (Some(limit), Some(limit));
    let comparisons = project.compare(&project.run(inputs, Devices::Emulated).unwrap(), expected, tolerance).unwrap();
    assert!(!comparisons.is_empty() && comparisons.iter().all(|it| it.differing == 0), "{comparisons:?}");
}

fn hold_to_a_wafer(project: &CudaProject, text: &str, limit: f64) {
    let (inputs, mut mapping) = (project.random_inputs(0).unwrap(), Mapping::default());
    mapping.region = Some([4, 4]);
    let run = Model::new(text, "model.mlir").compile(&mapping).unwrap().run(&inputs, &Default::default()).unwrap();
    hold(project, &inputs, &run.outputs, limit);
}

/// A query sees the keys from `behind` places before its own, up to its own. Other scores are `fill`.
fn attention([heads, queries, keys, depth]: [usize; 4], element: &str, behind: usize, fill: &str) -> String {
    let scores = format!("{heads}x{queries}x{keys}");
    program(
        &[
            ("q", format!("{queries}x{heads}x{depth}x{element}")),
            ("k", format!("{keys}x{heads}x{depth}x{element}")),
            ("o", format!("{heads}x{queries}x{depth}x{element}")),
            ("s", format!("{scores}xf32")),
            ("i", format!("{scores}xi32")),
            ("b", format!("{scores}xi1")),
            ("p", format!("{scores}x{element}")),
            ("r", format!("{heads}x{queries}xf32")),
        ],
        &format!(
            "func.func @main(%q: $q, %k: $k, %v: $k) -> $o {{
              %0 = stablehlo.dot_general %q, %k, batching_dims = [1] x [1], contracting_dims = [2] x [2] : ($q, $k) -> $s
              %query = stablehlo.iota dim = 1 : $i
              %key = stablehlo.iota dim = 2 : $i
              %behind = stablehlo.constant dense<{behind}> : $i
              %distance = stablehlo.subtract %query, %key : $i
              %past = stablehlo.compare GE, %query, %key, SIGNED : ($i, $i) -> $b
              %near = stablehlo.compare LE, %distance, %behind, SIGNED : ($i, $i) -> $b
              %seen = stablehlo.and %past, %near : $b
              %fill = stablehlo.constant dense<{fill}> : $s
              %1 = stablehlo.select %seen, %0, %fill : $b, $s
              %least = stablehlo.constant dense<0xFF800000> : tensor<f32>
              %2 = stablehlo.reduce(%1 init: %least) applies stablehlo.maximum across dimensions = [2] : ($s, tensor<f32>) -> $r
              %3 = stablehlo.broadcast_in_dim %2, dims = [0, 1] : ($r) -> $s
              %4 = stablehlo.subtract %1, %3 : $s
              %5 = stablehlo.exponential %4 : $s
              %zero = stablehlo.constant dense<0.0> : tensor<f32>
              %6 = stablehlo.reduce(%5 init: %zero) applies stablehlo.add across dimensions = [2] : ($s, tensor<f32>) -> $r
              %7 = stablehlo.broadcast_in_dim %6, dims = [0, 1] : ($r) -> $s
              %8 = stablehlo.divide %5, %7 : $s
              %9 = stablehlo.convert %8 : ($s) -> $p
              %10 = stablehlo.dot_general %9, %v, batching_dims = [0] x [1], contracting_dims = [2] x [0] : ($p, $k) -> $o
              return %10 : $o
            }}"
        ),
    )
}

#[test]
fn attention_stores_no_score_and_leaves_out_only_the_keys_with_no_weight() {
    let large = compile(&attention([256, 4096, 4096, 128], "bf16", 4096, "-1.0e30"), |_| ()).summary();
    assert!(steps(&large).ends_with(&["attention"]) && large.predicted_ns <= 2 * large.roofline_ns, "{large:#?}");
    assert_eq!(large.gpu_bytes >> 20, (4 * (256 * 4096 * 128 * 2)) >> 20);

    // The masked keys of the second have weight. In the third, the last queries see no key and give NaN.
    let cases = [
        ([2, 300, 330, 24], "bf16", "-1.0e30"),
        ([1, 300, 330, 40], "f16", "1.5"),
        ([1, 300, 130, 16], "f16", "0xFF800000"),
    ];
    for (sizes @ [heads, queries, keys, depth], element, fill) in cases {
        let text = attention(sizes, element, 50, fill);
        let [fused, plain] = [false, true].map(|exact| compile(&text, |options| options.exact = exact));
        let (summary, mut inputs) = (fused.summary(), fused.random_inputs(0).unwrap());
        if heads > 1 {
            // The first queries' mask hides the last value, which the model multiplies by 0.
            let values = inputs.get("arg2").unwrap();
            let bytes = [&values.bytes()[2..], &[0xff; 2]].concat();
            inputs.insert("arg2", Array::new(values.element(), values.shape(), bytes).unwrap());
        }
        assert!(steps(&summary).ends_with(&["attention"]) && plain.summary().cublas_calls == 2, "{summary:#?}");
        let unmasked =
            4 * heads * queries.next_multiple_of(128) * keys.next_multiple_of(64) * depth.next_multiple_of(16);
        assert!(2 * summary.steps.last().unwrap().flops <= unmasked as u64, "{summary:#?}");
        hold(
            &fused,
            &inputs,
            &plain.run(&inputs, Devices::Emulated).unwrap(),
            if element == "f16" { 1e-3 } else { 8e-3 },
        );
    }

    // Scores that are a result must be stored, and another quotient is no softmax.
    let text = attention([1, 128, 128, 32], "bf16", 50, "-1.0e30");
    let kept = text.replace("-> tensor<1x128x32xbf16> {", "-> (tensor<1x128x32xbf16>, tensor<1x128x128xf32>) {");
    let kept =
        kept.replace("%10 : tensor<1x128x32xbf16>\n", "%10, %8 : tensor<1x128x32xbf16>, tensor<1x128x128xf32>\n");
    for other in
        [kept, text.replace("reduce(%5 init", "reduce(%4 init"), text.replace("subtract %1, %3", "subtract %0, %3")]
    {
        assert_eq!(compile(&other, |_| ()).summary().cublas_calls, 2, "{other}");
    }
}

#[test]
fn a_convolution_of_16_bit_floats_stores_no_copy_of_its_image() {
    let large = compile(&convolution([256, 56, 64], "bf16"), |_| ()).summary();
    assert!(steps(&large) == ["tiles"] && large.predicted_ns <= 2 * large.roofline_ns, "{large:#?}");

    // No size fills its tiles. A block's warps lie in one column for the first, and in two for the second.
    for (sizes, element, limit) in [([2, 13, 24], "f16", 2e-3), ([1, 5, 72], "bf16", 1e-2)] {
        let text = convolution(sizes, element).replace("3x3x", "1x3x").replace("[[1, 1], [1, 1]]", "[[0, 0], [2, 0]]");
        for text in [text, convolution([3, 10, 16], element)] {
            let project = compile(&text, |_| ());
            assert_eq!(steps(&project.summary()), ["tiles"]);
            hold_to_a_wafer(&project, &text, limit);
        }
    }
}

#[test]
fn cublaslt_adds_a_bias_along_rows_and_rectifies_only_under_fast_math() {
    let layer = |element: &str, along: usize, last: &str| {
        program(
            &[("m", format!("67x67x{element}")), ("b", format!("67x{element}"))],
            &format!(
                "func.func @main(%x: $m, %w: $m, %b: $b) -> $m {{
                  %0 = stablehlo.dot_general %x, %w, contracting_dims = [1] x [1] : ($m, $m) -> $m
                  %1 = stablehlo.broadcast_in_dim %b, dims = [{along}] : ($b) -> $m
                  %biased = stablehlo.add %0, %1 : $m
                  %zero = stablehlo.constant dense<0.0> : $m
                  %rectified = stablehlo.maximum %biased, %zero : $m
                  return %{last} : $m
                }}"
            ),
        )
    };
    let (fused, apart) = (&["cuBLASLt"][..], &["cuBLAS", "map"][..]);
    for (text, fast_math, wanted, limit) in [
        (layer("f32", 1, "biased"), false, fused, 1e-4),
        (layer("bf16", 1, "rectified"), true, fused, 3e-2),
        (layer("f16", 1, "0"), false, fused, 2e-3),
        (layer("f32", 0, "biased"), false, apart, 1e-4),
        (layer("f32", 1, "rectified"), false, apart, 1e-4),
    ] {
        let project = compile(&text, |options| options.fast_math = fast_math);
        assert_eq!(steps(&project.summary()), wanted, "{text}");
        hold_to_a_wafer(&project, &text, limit);
    }
}

/// `%a` needs only the counter, `%b` needs `%c`, and `%d` nothing else. The loop stops at `end`.
fn chains(end: &str) -> String {
    program(
        &[("s", "i32".into()), ("x", "300xi32".into()), ("y", "3xi32".into())],
        &format!(
            "func.func @main(%w: $x, %x: $y, %y: $y, %z: $x, %given: $s) -> ($x, $y, $y, $x) {{
              %one = stablehlo.constant dense<1> : $s
              %seven = stablehlo.constant dense<7> : $s
              %0:5 = stablehlo.while(%i = %one, %a = %w, %b = %x, %c = %y, %d = %z) : $s, $x, $y, $y, $x cond {{
                %more = stablehlo.compare LT, %i, {end}, SIGNED : ($s, $s) -> tensor<i1>
                stablehlo.return %more : tensor<i1>
              }} do {{
                %next = stablehlo.add %i, %one : $s
                %wide = stablehlo.broadcast_in_dim %i, dims = [] : ($s) -> $x
                %1 = stablehlo.add %a, %wide : $x
                %table = stablehlo.constant dense<[3, 1, 4]> : $y
                %2 = stablehlo.multiply %b, %table : $y
                %3 = stablehlo.reverse %d, dims = [0] : $x
                %4 = stablehlo.add %3, %w : $x
                stablehlo.return %next, %1, %c, %2, %4 : $s, $x, $y, $y, $x
              }}
              return %0#1, %0#2, %0#3, %0#4 : $x, $y, $y, $x
            }}"
        ),
    )
}

#[test]
fn a_counted_loop_has_a_block_for_each_independent_part_of_its_state() {
    for (end, blocks) in [("%seven", 3), ("%given", 1)] {
        let (text, folder) = (chains(end), Folder::new());
        let project = compile(&text, |_| ());
        project.save(folder.path("project")).unwrap();
        let source = String::from_utf8(folder.read("project/model.cu")).unwrap();
        assert!(
            steps(&project.summary()) == ["control"] && source.matches("blockIdx.x ==").count() == blocks,
            "{source}"
        );
        hold_to_a_wafer(&project, &text, 0.0);
    }
}

#[test]
fn a_report_gives_each_step_its_time_beside_the_roofline() {
    let folder = Folder::new();
    for (topology, key) in [("", ""), ("--topology dgx-h100:1", "/kernels")] {
        let command = format!("compile models/fsdp_step/model.mlir --target cuda {topology} -o project");
        let summary = folder.json(&format!("{command} --report r.json --report r.md --trace t.json"));
        let report: serde_json::Value = serde_json::from_slice(&folder.read("r.json")).unwrap();
        let (kernels, figure) =
            (report.pointer(key).unwrap(), |of: &serde_json::Value, key: &str| of[key].as_f64().unwrap());
        for (own, other) in [("time_us", "predicted_ns"), ("roofline_us", "roofline_ns")] {
            assert_eq!((1e3 * figure(kernels, own)).round(), figure(&summary, other));
        }
        let steps = kernels["steps"].as_array().unwrap();
        let rest =
            figure(kernels, "time_us") - steps.iter().map(|it| figure(it, "runs") * figure(it, "time_us")).sum::<f64>();
        assert!((rest - 5.0).abs() < 1e-6 && steps.iter().all(|it| figure(it, "line") > 0.0), "{kernels}");
        let markdown = String::from_utf8(folder.read("r.md")).unwrap();
        assert!(markdown.contains("**Roofline: ") && markdown.contains("| NCCL |"), "{markdown}");
    }
}
