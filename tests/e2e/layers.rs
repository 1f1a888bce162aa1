//! Repeated layers, as a loop: its code, its rows and its results.

use waferc::{Artifact, Model};

use crate::support::{Folder, on_region};
use crate::whole::number;

#[test]
fn layers_read_their_weights_where_they_lie() {
    let (x, w) = ("tensor<1x26xf32>", "tensor<26x26xf32>");
    let each = |text: &dyn Fn(usize) -> String| String::from_iter((0..17).map(text));
    let layer = |at: usize| {
        format!(
            "%p{at} = stablehlo.dot_general %x{at}, %w{at}, contracting_dims = [1] x [0] : ({x}, {w}) -> {x}
             %x{} = stablehlo.tanh %p{at} : {x}\n",
            at + 1
        )
    };
    let (weights, body) = (each(&|at| format!(", %w{at}: {w}")), each(&layer));
    let folder = Folder::new();
    folder.write("deep.mlir", format!("func.func @main(%x0: {x}{weights}) -> {x} {{\n{body}return %x17 : {x}\n}}"));
    folder.write("plain.toml", "version = 1\nrewrites = \"none\"\n");
    folder.succeed("run deep.mlir --region 2x2 --plan plain.toml --outputs plain.npz");
    // The weights take 45,968 bytes, which leaves no room for the copy of one.
    let dumps = folder.dump("deep.mlir", "--region 1x1");
    assert!(String::from_utf8(folder.read(&dumps[6])).unwrap().contains("prim.gather"));
    folder.succeed("run whole.wafer --expect plain.npz");
}

/// Six layers as `fori_loop` writes them, with an index beside the counter.
const INDEXED: &str = "func.func @main(%w: tensor<6xNxNxf32>, %x: tensor<Nxf32>) -> tensor<Nxf32> {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %one = stablehlo.constant dense<1> : tensor<i32>
  %six = stablehlo.constant dense<6> : tensor<i32>
  %0:3 = stablehlo.while(%trip = %zero, %at = %zero, %y = %x) : tensor<i32>, tensor<i32>, tensor<Nxf32> cond {
    %more = stablehlo.compare LT, %trip, %six : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %row = stablehlo.dynamic_slice %w, %at, %zero, %zero, sizes = [1, N, N]
      : (tensor<6xNxNxf32>, tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<1xNxNxf32>
    %m = stablehlo.reshape %row : (tensor<1xNxNxf32>) -> tensor<NxNxf32>
    %p = stablehlo.dot_general %y, %m, contracting_dims = [0] x [0] : (tensor<Nxf32>, tensor<NxNxf32>) -> tensor<Nxf32>
    %t = stablehlo.tanh %p : tensor<Nxf32>
    %a = stablehlo.add %trip, %one : tensor<i32>
    %b = stablehlo.add %at, %one : tensor<i32>
    stablehlo.return %a, %b, %t : tensor<i32>, tensor<i32>, tensor<Nxf32>
  }
  return %0#2 : tensor<Nxf32>
}";

#[test]
fn a_loop_that_indexes_its_stack_is_one_over_layers() {
    let folder = Folder::new();
    folder.write("m.mlir", INDEXED.replace('N', "56"));
    folder.succeed("run m.mlir --region 4x4 --outputs whole.npz");
    let run = |mapping: &str| folder.json(&format!("run m.mlir {mapping} --expect whole.npz --atol 1e-2"));
    assert_eq!(run("--region 1x1 --weights arg0")["streamed_bytes"], 6 * 56 * 56 * 4);
    for count in [2, 4, 5] {
        assert_eq!(run(&format!("--regions {count}"))["regions"], count);
    }
    // No row is copied, on a line either.
    for line in ["2x1", "1x2"] {
        assert!(number(&run(&format!("--region {line}")), "peak_sram_bytes") < 7 * 56 * 56 * 2, "{line}");
    }
}

#[test]
fn code_does_not_grow_with_the_layers() {
    let code = |count| {
        let artifact = Model::new(gated(count), "gated.mlir").compile(&on_region([4, 4])).unwrap();
        artifact.summary().code_bytes as f64
    };
    // Two layers share their routines, and need no loop.
    assert!(code(32) <= 1.25 * code(2) && code(80) <= 1.02 * code(32), "{} {} {}", code(2), code(32), code(80));
}

/// Layers with two weights, a gain that they share, a second carried value and a result each.
fn gated(count: usize) -> String {
    let (x, w) = ("tensor<3x7xf32>", "tensor<7x7xf32>");
    let layer = |at: usize| {
        format!(
            "%p{at} = stablehlo.dot_general %x{at}, %w{at}, contracting_dims = [1] x [0] : ({x}, {w}) -> {x}
             %q{at} = stablehlo.dot_general %m{at}, %v{at}, contracting_dims = [1] x [0] : ({x}, {w}) -> {x}
             %g{at} = stablehlo.logistic %q{at} : {x}
             %t{at} = stablehlo.tanh %p{at} : {x}
             %y{at} = stablehlo.multiply %t{at}, %g{at} : {x}
             %m{0} = stablehlo.multiply %y{at}, %gain : {x}
             %x{0} = stablehlo.subtract %m{0}, %x{at} : {x}\n",
            at + 1
        )
    };
    let each = |text: &dyn Fn(usize) -> String| String::from_iter((0..count).map(text));
    let (weights, body) = (each(&|at| format!(", %w{at}: {w}, %v{at}: {w}")), each(&layer));
    let (results, types) = (each(&|at| format!(", %y{}", count - 1 - at)), each(&|_| format!(", {x}")));
    format!(
        "func.func @main(%x0: {x}, %m0: {x}{weights}, %raw: {x}) -> ({x}{types}) {{
         %gain = stablehlo.sine %raw : {x}\n{body}return %x{count}{results} : {x}{types}\n}}"
    )
}

#[test]
fn rerolled_layers_compute_what_they_did_and_resume_from_each_dump() {
    let folder = Folder::new();
    folder.write("gated.mlir", gated(17));
    folder.write("plain.toml", "version = 1\nrewrites = \"none\"\n");
    let plain = folder.json("run gated.mlir --region 3x2 --plan plain.toml --outputs plain.npz");
    for mapping in ["--region 3x2", "--region 1x1 --weights arg2-arg35", "--regions 4"] {
        let rolled = folder.json(&format!("run gated.mlir {mapping} --expect plain.npz"));
        assert!(number(&rolled, "code_bytes") < number(&plain, "code_bytes"), "{rolled} {plain}");
    }
    let dumps = folder.dump("gated.mlir", "--regions 2 --weights arg2-arg35");
    folder.resume_each(&dumps, "--regions 2 --weights arg2-arg35");
    let names = Vec::from_iter(
        Artifact::open(folder.path("whole.wafer")).unwrap().arguments().into_iter().map(|port| port.name),
    );
    assert_eq!(names, Vec::from_iter((0..37).map(|at| format!("arg{at}"))));
}

/// Layers that each write their row of one cache, and read it back. In the `odd` one, the last product takes the layer's input.
fn cached(count: usize, odd: Option<usize>) -> String {
    let (x, w, row) = ("tensor<2x6xf32>", "tensor<6x6xf32>", "tensor<1x2x6xf32>");
    let (cache, index) = (format!("tensor<{count}x2x6xf32>"), "tensor<i32>");
    let layer = |at: usize| {
        let (next, factor) = (at + 1, if odd == Some(at) { at - 2 } else { at });
        format!(
            "%i{at} = stablehlo.constant dense<{at}> : {index}
             %old{at} = stablehlo.slice %c{at} [{at}:{next}, 0:2, 0:6] : ({cache}) -> {row}
             %k{at} = stablehlo.reshape %old{at} : ({row}) -> {x}
             %p{at} = stablehlo.dot_general %x{at}, %w{at}, contracting_dims = [1] x [0] : ({x}, {w}) -> {x}
             %s{at} = stablehlo.add %p{at}, %k{at} : {x}
             %t{at} = stablehlo.tanh %s{at} : {x}
             %new{at} = stablehlo.reshape %t{at} : ({x}) -> {row}
             %c{next} = stablehlo.dynamic_update_slice %c{at}, %new{at}, %i{at}, %zero, %zero
               : ({cache}, {row}, {index}, {index}, {index}) -> {cache}
             %x{next} = stablehlo.multiply %t{at}, %x{factor} : {x}\n"
        )
    };
    let weights = String::from_iter((0..count).map(|at| format!(", %w{at}: {w}")));
    format!(
        "func.func @main(%x0: {x}, %c0: {cache}{weights}) -> ({x}, {cache}) {{
         %zero = stablehlo.constant dense<0> : {index}\n{}return %x{count}, %c{count} : {x}, {cache}\n}}",
        String::from_iter((0..count).map(layer))
    )
}

#[test]
fn layers_that_share_a_stacked_cache_become_a_loop() {
    let folder = Folder::new();
    folder.write("plain.toml", "version = 1\nrewrites = \"none\"\n");
    for odd in [None, Some(9)] {
        folder.write("m.mlir", cached(20, odd));
        folder.succeed("run m.mlir --region 2x2 --plan plain.toml --outputs plain.npz");
        folder.dump("m.mlir", "--region 2x2");
        let is_rolled = String::from_utf8(folder.read("dumps/06-partition.mlir")).unwrap().contains("prim.while");
        assert!(is_rolled || odd.is_some());
        folder.succeed("run whole.wafer --expect plain.npz");
    }
}

/// A step of training on eight layers, each of which keeps three tensors for the way back.
fn training() -> String {
    let (x, w) = ("tensor<24x16xf32>", "tensor<16x16xf32>");
    let forward = |at: usize| {
        format!(
            "%p{at} = stablehlo.dot_general %x{at}, %w{at}, contracting_dims = [1] x [0] : ({x}, {w}) -> {x}
             %t{at} = stablehlo.tanh %p{at} : {x}
             %s{at} = stablehlo.multiply %t{at}, %t{at} : {x}
             %u{at} = stablehlo.negate %s{at} : {x}
             %e{at} = stablehlo.exponential %u{at} : {x}
             %m{at} = stablehlo.multiply %e{at}, %t{at} : {x}
             %x{} = stablehlo.add %m{at}, %s{at} : {x}\n",
            at + 1
        )
    };
    let backward = |at: usize| {
        format!(
            "%a{at} = stablehlo.multiply %g{}, %u{at} : {x}
             %b{at} = stablehlo.multiply %a{at}, %e{at} : {x}
             %d{at} = stablehlo.dot_general %x{at}, %b{at}, contracting_dims = [0] x [0] : ({x}, {x}) -> {w}
             %c{at} = stablehlo.dot_general %b{at}, %w{at}, contracting_dims = [1] x [1] : ({x}, {w}) -> {x}
             %g{at} = stablehlo.tanh %c{at} : {x}\n",
            at + 1
        )
    };
    let update = |at: usize| {
        format!(
            "%h{at} = stablehlo.abs %d{at} : {w}
             %i{at} = stablehlo.multiply %h{at}, %d{at} : {w}
             %j{at} = stablehlo.tanh %i{at} : {w}
             %n{at} = stablehlo.subtract %w{at}, %j{at} : {w}\n"
        )
    };
    let list = |text: &dyn Fn(usize) -> String| Vec::from_iter((0..8).map(text)).join(", ");
    let (weights, news, types) =
        (list(&|at| format!("%w{at}: {w}")), list(&|at| format!("%n{at}")), list(&|_| w.into()));
    let [forward, backward, update] = [
        String::from_iter((0..8).map(forward)),
        String::from_iter((0..8).rev().map(backward)),
        String::from_iter((0..8).map(update)),
    ];
    format!(
        "func.func @main(%x0: {x}, {weights}) -> ({x}, {types}) {{
           {forward} %g8 = stablehlo.sine %x8 : {x}
           {backward}{update} return %g0, {news} : {x}, {types}
         }}"
    )
}

#[test]
fn the_way_back_computes_again_what_memory_cannot_keep() {
    let folder = Folder::new();
    folder.write("m.mlir", training());
    folder.write("plain.toml", "version = 1\nrewrites = \"none\"\n");
    folder.succeed("run m.mlir --region 3x3 --plan plain.toml --outputs plain.npz");
    let stacks = |region: &str| {
        let dumps = folder.dump("m.mlir", &format!("--region {region}"));
        folder.succeed("run whole.wafer --expect plain.npz --atol 0.05");
        let partitioned = String::from_utf8(folder.read(&dumps[6])).unwrap();
        // The optimiser takes whole stacks, and has no loop.
        assert_eq!(partitioned.matches("prim.while").count(), 2, "{region}");
        partitioned.lines().filter(|line| line.contains("prim.scatter") && line.contains("8x24x16")).count()
    };
    assert_eq!([stacks("3x3"), stacks("1x1")], [4, 2]);
}
