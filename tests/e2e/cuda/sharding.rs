//! Annotations alone give each rank its share of the arguments, and send no more than they must.

use serde_json::Value;

use crate::support::Folder;

/// The summary of a run that gives the wafer's results, and the program's source.
fn run(function: &str, tolerance: &str) -> (Value, String) {
    let folder = Folder::new();
    folder.write("sharded.mlir", format!(r#"module {{ sdy.mesh @mesh = <["a"=2, "b"=3]> {function} }}"#));
    folder.succeed("run sharded.mlir --region 2x2 --outputs wafer.npz");
    folder.succeed("compile sharded.mlir --target cuda -o project");
    let summary = folder.json(&format!("run sharded.mlir --target cuda --emulate --expect wafer.npz {tolerance}"));
    (summary, String::from_utf8(folder.read("project/model.cu")).unwrap())
}

fn bytes_sent(summary: &Value) -> u64 {
    let calls = summary["steps"].as_array().unwrap().iter().filter(|step| step["name"] == "NCCL");
    calls.map(|step| step["bytes"].as_u64().unwrap()).sum()
}

#[test]
fn a_split_spreads_back_to_the_arguments() {
    let (summary, source) = run(
        r#"func.func @main(%x: tensor<12x4x6xf32>, %w: tensor<24x9xf32>, %bias: tensor<9xf32>) -> tensor<12x9xf32> {
          %0 = stablehlo.reshape %x : (tensor<12x4x6xf32>) -> tensor<12x24xf32>
          %1 = stablehlo.dot_general %0, %w, contracting_dims = [1] x [0] : (tensor<12x24xf32>, tensor<24x9xf32>) -> tensor<12x9xf32>
          %2 = stablehlo.broadcast_in_dim %bias, dims = [1] : (tensor<9xf32>) -> tensor<12x9xf32>
          %3 = stablehlo.add %1, %2 : tensor<12x9xf32>
          %4 = sdy.sharding_constraint %3 <@mesh, [{"a"}, {"b"}]> : tensor<12x9xf32>
          return %4 : tensor<12x9xf32>
        }"#,
        "",
    );
    assert_eq!(summary["collectives"], 0);
    for part in ["kArgument0Box[] = {6, 4, 6}", "kArgument1Box[] = {24, 3}", "kArgument2Box[] = {3}"] {
        assert!(source.contains(part), "{part}\n{source}");
    }
}

#[test]
fn stencils_rolls_and_convolutions_exchange_only_halos() {
    let (summary, source) = run(
        &r#"func.func @main(%u: U {sdy.sharding = #sdy.sharding<@mesh, [{"a"}, {"b"}]>}, %f: I, %k: tensor<3x3x1x1xf32>) -> (U, U, tensor<1x12x24x1xf32>) {
          %zero = stablehlo.constant dense<0.0> : tensor<f32>
          %up = stablehlo.slice %u [0:22, 1:23] : (U) -> I
          %corner = stablehlo.slice %u [2:24, 2:24] : (U) -> I
          %0 = stablehlo.add %up, %corner : I
          %1 = stablehlo.multiply %0, %f : I
          %stencil = stablehlo.pad %1, %zero, low = [1, 1], high = [1, 1], interior = [0, 0] : (I, tensor<f32>) -> U
          %last = stablehlo.slice %u [0:24, 23:24] : (U) -> tensor<24x1xf32>
          %rest = stablehlo.slice %u [0:24, 0:23] : (U) -> tensor<24x23xf32>
          %roll = stablehlo.concatenate %last, %rest, dim = 1 : (tensor<24x1xf32>, tensor<24x23xf32>) -> U
          %image = stablehlo.reshape %u : (U) -> tensor<1x24x24x1xf32>
          %blur = stablehlo.convolution(%image, %k) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f], window = {stride = [2, 1], pad = [[0, 1], [1, 1]]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<1x24x24x1xf32>, tensor<3x3x1x1xf32>) -> tensor<1x12x24x1xf32>
          return %stencil, %roll, %blur : U, U, tensor<1x12x24x1xf32>
        }"#
        .replace('U', "tensor<24x24xf32>")
        .replace('I', "tensor<22x22xf32>"),
        "",
    );
    // Gathering would send a rank's block of 384 bytes five times.
    assert!(!source.contains("ncclAllGather") && (1..384).contains(&bytes_sent(&summary)), "{summary:#}");
}

#[test]
fn partial_sums_of_bf16_travel_as_bf16() {
    let (summary, source) = run(
        r#"func.func @main(%x: tensor<8x16xbf16> {sdy.sharding = #sdy.sharding<@mesh, [{}, {"a"}]>}, %w: tensor<16x8xbf16>) -> tensor<8x8xbf16> {
          %0 = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0] : (tensor<8x16xbf16>, tensor<16x8xbf16>) -> tensor<8x8xbf16>
          return %0 : tensor<8x8xbf16>
        }"#,
        "--atol 0.03",
    );
    assert!(source.contains("64, ncclBfloat16, ncclSum") && source.contains("kArgument1Box[] = {8, 8}"), "{source}");
    assert_eq!(bytes_sent(&summary), 128);
}
