//! Schedules that follow from layouts: dispatch, halos that stay in place, and steps that overlap.

use crate::support::Folder;

/// Rows go to the slots that `%places` names, some of them outside, and come back.
fn experts(element: &str, [tokens, width]: [usize; 2], combine: &str) -> String {
    let (rows, slots, one) = (
        format!("tensor<{tokens}x{width}x{element}>"),
        format!("tensor<7x16x{width}x{element}>"),
        format!("tensor<{element}>"),
    );
    let places = format!("tensor<{tokens}x2xi32>");
    format!(
        "func.func @main(%rows: {rows}, %slots: {slots}, %places: {places}) -> ({slots}, {rows}) {{
  %taken = \"stablehlo.scatter\"(%slots, %places, %rows) <{{scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1],
    inserted_window_dims = [0, 1], scatter_dims_to_operand_dims = [0, 1], index_vector_dim = 1>}}> ({{
  ^bb0(%old: {one}, %new: {one}):
    %greater = stablehlo.maximum %old, %new : {one}
    stablehlo.return %{combine} : {one}
  }}) : ({slots}, {places}, {rows}) -> {slots}
  %back = \"stablehlo.gather\"(%taken, %places) <{{dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0, 1],
    start_index_map = [0, 1], index_vector_dim = 1>, slice_sizes = array<i64: 1, 1, {width}>}}> : ({slots}, {places}) -> {rows}
  return %taken, %back : {slots}, {rows}
}}"
    )
}

#[test]
fn rows_that_fit_no_pe_together_travel_only_to_their_owners() {
    let folder = Folder::new();
    folder.write("roomy.toml", "version = 1\nname = \"roomy\"\nextends = \"wse3\"\nsram_bytes = 1048576\n");
    let pin = |(tensor, dim)| format!("[[layout]]\ntensor = \"{tensor}\"\nx = \"split 0\"\ny = \"split {dim}\"\n");
    let pins: String = [("arg0", 1), ("arg1", 2), ("out0", 2), ("out1", 1)].map(pin).concat();
    folder.write("plan.toml", format!("version = 1\n{pins}"));
    for (element, width, combine) in
        [("f32", 301, "greater"), ("f32", 301, "new"), ("bf16", 601, "new"), ("i8", 1201, "greater")]
    {
        folder.write("experts.mlir", experts(element, [101, width], combine));
        folder.succeed("run experts.mlir --target roomy.toml --region 1x1 --outputs alone.npz");
        for region in ["7x2", "11x2"] {
            let command =
                format!("run experts.mlir --region {region} --plan plan.toml --expect alone.npz --rtol 0 --atol 0");
            folder.succeed(&format!("{command} --counters counters.json"));
            let counters: serde_json::Value = serde_json::from_slice(&folder.read("counters.json")).unwrap();
            let steps = counters["regions"][0]["steps"].as_array().unwrap();
            let travels =
                |name: &str| steps.iter().any(|step| step["step"] == name && step["transfer"].as_u64() > Some(0));
            // On the shorter line, bytes are predicted to be faster with their width split along both axes.
            let is_dispatched = travels("scatter") && travels("gather");
            assert!(is_dispatched || (element, region) == ("i8", "7x2"), "{element} on {region}");
        }
    }
}

#[test]
fn a_padded_loop_state_is_never_copied() {
    let folder = Folder::new();
    for trips in [8, 9] {
        let text = "func.func @main(%u: V) -> V {
          %first = stablehlo.constant dense<0> : tensor<i32>
          %0:2 = stablehlo.while(%i = %first, %v = %u) : tensor<i32>, V
          cond {
            %end = stablehlo.constant dense<TRIPS> : tensor<i32>
            %more = stablehlo.compare LT, %i, %end, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
            stablehlo.return %more : tensor<i1>
          } do {
            %zero = stablehlo.constant dense<0.0> : tensor<f32>
            %one = stablehlo.constant dense<1> : tensor<i32>
            %west = stablehlo.pad %v, %zero, low = [1], high = [-1], interior = [0] : (V, tensor<f32>) -> V
            %east = stablehlo.pad %v, %zero, low = [-1], high = [1], interior = [0] : (V, tensor<f32>) -> V
            %sum = stablehlo.multiply %west, %east : V
            %next = stablehlo.add %i, %one : tensor<i32>
            stablehlo.return %next, %sum : tensor<i32>, V
          }
          return %0#1 : V
        }";
        folder.write("line.mlir", text.replace("TRIPS", &trips.to_string()).replace('V', "tensor<8000xf32>"));
        folder.write("plain.toml", "version = 1\nrewrites = \"none\"\n");
        folder.succeed("run line.mlir --region 5x1 --plan plain.toml --outputs plain.npz");
        let cycles =
            folder.json("run line.mlir --target wse2 --region 4x1 --expect plain.npz --rtol 0 --atol 0")["cycles"]
                .as_u64();
        // A trip multiplies 2,000 elements, and a copy of them would take 1,000 cycles more.
        assert!(cycles < Some(trips * 2200 + 2000), "{cycles:?}");
    }
}

#[test]
fn independent_reductions_travel_together() {
    let text = "func.func @main(%a: V, %b: V) -> (V, V) {
      %zero = stablehlo.constant dense<0.0> : tensor<f32>
      %0 = stablehlo.reduce(%a init: %zero) applies stablehlo.add across dimensions = [0] : (V, tensor<f32>) -> tensor<f32>
      %1 = stablehlo.broadcast_in_dim %0, dims = [] : (tensor<f32>) -> V
      %2 = stablehlo.subtract %a, %1 : V
      %3 = stablehlo.reduce(%b init: %zero) applies stablehlo.add across dimensions = [0] : (V, tensor<f32>) -> tensor<f32>
      %4 = stablehlo.broadcast_in_dim %3, dims = [] : (tensor<f32>) -> V
      %5 = stablehlo.subtract %b, %4 : V
      return %2, %5 : V, V
    }";
    let folder = Folder::new();
    let both = text.replace('V', "tensor<6400xf32>");
    folder.write("both.mlir", &both);
    folder.write("one.mlir", both.replace("return %2, %5", "return %2, %b"));
    let [both, one] =
        ["both", "one"].map(|name| folder.json(&format!("run {name}.mlir --region 200x1"))["cycles"].as_f64().unwrap());
    assert!(both < 1.7 * one, "{both} and {one}");
}

/// Runs a program on a target with too few microthreads to overlap anything, and on one with enough. The second must
/// give the same bits sooner, show `mark` in its dumps, and resume from each of them.
fn overlap_pays(text: &str, region: &str, numbers: &str, few: usize, mark: &str) {
    let folder = Folder::new();
    folder.write("model.mlir", text);
    for (name, threads) in [("few", few), ("enough", 8)] {
        let head = format!("version = 1\nname = \"{name}\"\nextends = \"wse2\"\nmicrothreads = {threads}\n");
        folder.write(&format!("{name}.toml"), head + numbers);
    }
    let mapping = |target: &str| format!("--region {region} --target {target}.toml");
    let [plain, overlapped] = [("few", "--outputs few.npz"), ("enough", "--expect few.npz --rtol 0 --atol 0")]
        .map(|(target, check)| folder.json(&format!("run model.mlir {} {check}", mapping(target)))["cycles"].as_u64());
    assert!(overlapped < plain, "{overlapped:?} and {plain:?}");

    let dumps = folder.dump("model.mlir", &mapping("enough"));
    folder.resume_each(&dumps, &mapping("enough"));
    let is_marked = dumps.iter().any(|name| String::from_utf8(folder.read(name)).unwrap().contains(mark));
    assert!(is_marked, "no dump has `{mark}`");
}

#[test]
fn panels_travel_ahead_of_their_use() {
    let text = "func.func @main(%a: V, %b: V) -> V {
      %0 = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (V, V) -> V
      return %0 : V
    }";
    overlap_pays(&text.replace('V', "tensor<256x256xf32>"), "16x16", "sram_bytes = 8192\n", 1, " ahead ");
}

#[test]
fn halos_cross_a_slow_seam_while_the_interior_is_computed() {
    let text = "func.func @main(%u: V) -> V {
      %zero = stablehlo.constant dense<0.0> : tensor<f32>
      %north = stablehlo.pad %u, %zero, low = [1, 0], high = [-1, 0], interior = [0, 0] : (V, tensor<f32>) -> V
      %south = stablehlo.pad %u, %zero, low = [-1, 0], high = [1, 0], interior = [0, 0] : (V, tensor<f32>) -> V
      %west = stablehlo.pad %u, %zero, low = [0, 1], high = [0, -1], interior = [0, 0] : (V, tensor<f32>) -> V
      %east = stablehlo.pad %u, %zero, low = [0, -1], high = [0, 1], interior = [0, 0] : (V, tensor<f32>) -> V
      %0 = stablehlo.add %north, %south : V
      %1 = stablehlo.add %west, %east : V
      %2 = stablehlo.add %0, %1 : V
      return %2 : V
    }";
    let slow_seams = "reticle = [8, 8]\nseam_cycles = 64\n";
    overlap_pays(&text.replace('V', "tensor<256x256xf32>"), "16x16", slow_seams, 2, " early ");
}
