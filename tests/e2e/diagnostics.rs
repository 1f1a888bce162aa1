//! A program that cannot be compiled is told why, where, and what would do.

use crate::support::Folder;

fn number_before(message: &str, words: &str) -> u64 {
    let before = message.split_once(words).unwrap_or_else(|| panic!("no `{words}` in: {message}")).0;
    before.rsplit(' ').next().unwrap().replace(',', "").parse().unwrap()
}

#[test]
fn every_unsupported_op_is_reported_in_one_pass() {
    let folder = Folder::new();
    folder.write(
        "ops.mlir",
        r#"func.func @main(%a: tensor<4xf32>) -> tensor<4xf32> {
  %0 = stablehlo.custom_call @my_kernel(%a) : (tensor<4xf32>) -> tensor<4xf32>
  %1 = stablehlo.abs %0 : tensor<4xf32>
  %2 = "stablehlo.frobnicate"(%1) : (tensor<4xf32>) -> tensor<4xf32>
  %3 = call @helper(%2) : (tensor<4xf32>) -> tensor<4xf32>
  return %3 : tensor<4xf32>
}
func.func private @helper(%a: tensor<4xf32>) -> tensor<4xf32> {
  %0 = stablehlo.custom_call @other_kernel(%a) : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}"#,
    );
    let message = folder.refuse("compile ops.mlir -o a.wafer", 1, &[]);
    let errors: Vec<_> = message.lines().filter(|line| line.starts_with("error: ")).collect();
    let expected =
        [("ops.mlir:2:", "my_kernel"), ("ops.mlir:4:", "stablehlo.frobnicate"), ("ops.mlir:9:", "other_kernel")];
    assert_eq!(errors.len(), expected.len(), "{message}");
    for (error, (place, name)) in errors.iter().zip(expected) {
        assert!(error.contains(place) && error.contains(name), "{message}");
    }
    assert!(!folder.path("a.wafer").exists());
}

#[test]
fn a_program_that_does_not_fit_names_the_tensor_the_excess_and_a_region_that_does() {
    let folder = Folder::new();
    folder.write(
        "large.mlir",
        "func.func @main(%a: tensor<300x200xf32>, %b: tensor<3xf32>) -> (tensor<300x200xf32>, tensor<3xf32>) {
  %0 = stablehlo.multiply %a, %a : tensor<300x200xf32>
  %1 = stablehlo.abs %b : tensor<3xf32>
  return %0, %1 : tensor<300x200xf32>, tensor<3xf32>
}",
    );
    let message =
        folder.refuse("compile large.mlir --region 2x1 -o a.wafer", 1, &["large.mlir:", "f32[300,200], argument arg0"]);
    assert!(number_before(&message, " bytes over") >= 300 * 200 * 4 / 2 - 48 * 1024, "{message}");
    let region = message.split_once("--region ").unwrap().1.split_whitespace().next().unwrap();
    let summary = folder.json(&format!("run large.mlir --region {region}"));
    assert!(summary["peak_sram_bytes"].as_u64().unwrap() <= 48 * 1024);
}

#[test]
fn a_region_that_the_wafer_lacks_names_one_that_it_has() {
    let folder = Folder::new();
    let compile =
        |region: &str| format!("compile small.mlir --defects defect-maps/sample.json -o a.wafer --region {region}");
    for (region, cause) in [("24x24", "round the defects"), ("25x3", "at most 24x24")] {
        let message = folder.refuse(&compile(region), 1, &[region, cause]);
        folder.succeed(&compile(message.rsplit_once("--region ").unwrap().1));
    }
}
