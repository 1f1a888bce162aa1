//! A budget of cycles is never met on a guess about the data, and the summary says what was guessed.

use serde_json::Value;

use crate::support::Folder;

const VECTOR: &str = "tensor<256xf32>";

/// A loop that squares `%x`, and counts `%i` from `start` by `step` while `test` gives `%more`. `%limit` is 100.
fn counting(element: &str, [start, step]: [i64; 2], test: &str) -> String {
    format!(
        "func.func @main(%n: !T, %x: {VECTOR}) -> {VECTOR} {{
           %start = stablehlo.constant dense<{start}> : !T
           %0:2 = stablehlo.while(%i = %start, %y = %x) : !T, {VECTOR} cond {{
             %limit = stablehlo.constant dense<100> : !T
             {test}
             stablehlo.return %more : tensor<i1>
           }} do {{
             %step = stablehlo.constant dense<{step}> : !T
             %next = stablehlo.add %i, %step : !T
             %square = stablehlo.multiply %y, %y : {VECTOR}
             stablehlo.return %next, %square : !T, {VECTOR}
           }}
           return %0#1 : {VECTOR}\n}}"
    )
    .replace("!C", ": (!T, !T) -> tensor<i1>")
    .replace("!T", &format!("tensor<{element}>"))
}

fn cycles(summary: &Value, key: &str) -> f64 {
    summary[key].as_f64().unwrap_or_else(|| panic!("{key} of {summary}"))
}

#[test]
fn a_counter_of_any_width_and_direction_is_no_guess() {
    let folder = Folder::new();
    for (element, progression, comparison) in [
        ("i32", [0, 1], "LT"),
        ("i64", [0, 1], "LT"),
        ("ui64", [0, 3], "LE"),
        ("i64", [-50, 1], "NE"),
        ("i64", [(1 << 32) + 100, -(1 << 26)], "GT"),
        ("i16", [300, -2], "GE"),
        ("i32", [0, 5], "NE"),
        ("i64", [-1, 1], "LT"),
        ("i64", [1000, -7], "GT"),
    ] {
        let test = format!("%more = stablehlo.compare {comparison}, %i, %limit !C");
        folder.write("loop.mlir", counting(element, progression, &test));
        let summary = folder.json("run loop.mlir --region 1x1");
        let error = cycles(&summary, "predicted_cycles") / cycles(&summary, "cycles") - 1.0;
        assert!(summary["depends_on_data"] == false && error.abs() < 0.1, "{element} {progression:?}: {summary}");
    }
}

#[test]
fn a_loop_that_the_data_may_end_is_held_to_its_bound() {
    let folder = Folder::new();
    // The argument is never negative, so the run takes every trip.
    let test = "%a = stablehlo.compare LT, %i, %limit !C
                %minus = stablehlo.negate %limit : !T
                %b = stablehlo.compare GT, %n, %minus !C
                %more = stablehlo.and %a, %b : tensor<i1>";
    folder.write("loop.mlir", counting("i32", [0, 1], test));
    let summary = folder.json("run loop.mlir --region 1x1");
    let [guessed, worst, simulated] =
        ["predicted_cycles", "worst_case_cycles", "cycles"].map(|key| cycles(&summary, key));
    assert!(5.0 * guessed < simulated && (worst / simulated - 1.0).abs() < 0.1, "{summary}");

    let compile = "compile loop.mlir --region 1x1 -o loop.wafer --max-cycles";
    folder.refuse(&format!("{compile} {}", worst - 1.0), 1, &["in the worst case, which is 1 over"]);
    let printed = folder.succeed(&format!("{compile} {worst}"));
    assert!(printed.contains("loop.mlir:3: loop, predicted for 8 trips of at most 100"), "{printed}");
    assert_eq!(folder.json("run loop.wafer")["worst_case_cycles"], summary["worst_case_cycles"]);
    let dumps = folder.dump("loop.mlir", "--region 1x1");
    folder.resume_each(&dumps, "--region 1x1");
}

#[test]
fn a_loop_with_no_bound_meets_no_budget() {
    let folder = Folder::new();
    let either = "%a = stablehlo.compare LT, %i, %limit !C
                  %b = stablehlo.compare LT, %i, %n !C
                  %more = stablehlo.or %a, %b : tensor<i1>";
    for test in ["%more = stablehlo.compare LT, %i, %n !C", either] {
        folder.write("loop.mlir", counting("i32", [0, 1], test));
        let compile = "compile loop.mlir --region 1x1 -o loop.wafer --max-cycles 1000000000";
        folder.refuse(compile, 1, &["cannot be met on a guess", "loop.mlir:3"]);
        assert!(folder.json("run loop.mlir --region 1x1 --max-cycles 1000000")["worst_case_cycles"].is_null());
    }
    folder.refuse("compile models/spatial/bfs.mlir -o bfs.wafer --max-cycles 1000000000", 1, &["on a guess"]);
}

#[test]
fn a_loop_that_starts_with_no_copy_is_a_guess_too() {
    let folder = Folder::new();
    let text = "func.func @main(%x: tensor<f32>) -> tensor<f32> {
      %0 = stablehlo.while(%y = %x) : tensor<f32> cond {
        %limit = stablehlo.constant dense<100.0> : tensor<f32>
        %more = stablehlo.compare LT, %y, %limit : (tensor<f32>, tensor<f32>) -> tensor<i1>
        stablehlo.return %more : tensor<i1>
      } do {
        %next = stablehlo.exponential %y : tensor<f32>
        stablehlo.return %next : tensor<f32>
      }
      return %0 : tensor<f32>\n}";
    folder.write("loop.mlir", text);
    folder.refuse(
        "compile loop.mlir --region 1x1 -o loop.wafer --max-cycles 1000000",
        1,
        &["on a guess", "loop.mlir:2"],
    );
}

#[test]
fn a_branch_is_held_to_its_longest_arm() {
    let (folder, mut inputs) = (Folder::new(), waferc::Arrays::default());
    let text = format!(
        "func.func @main(%n: tensor<i32>, %x: {VECTOR}) -> {VECTOR} {{
           %0 = \"stablehlo.case\"(%n) ({{
             %slow = stablehlo.sine %x : {VECTOR}
             stablehlo.return %slow : {VECTOR}
           }}, {{
             stablehlo.return %x : {VECTOR}
           }}) : (tensor<i32>) -> {VECTOR}
           return %0 : {VECTOR}\n}}"
    );
    folder.write("case.mlir", text);
    inputs.insert("arg0", waferc::Array::new(waferc::Element::I32, &[], vec![0; 4]).unwrap());
    inputs.insert("arg1", waferc::Array::from_f32(&[256], &[0.5; 256]).unwrap());
    inputs.save(folder.path("in.npz")).unwrap();
    let summary = folder.json("run case.mlir --region 1x1 --inputs in.npz");
    let [guessed, worst, simulated] =
        ["predicted_cycles", "worst_case_cycles", "cycles"].map(|key| cycles(&summary, key));
    assert!(guessed < 0.6 * simulated && (worst / simulated - 1.0).abs() < 0.1, "{summary}");
}
