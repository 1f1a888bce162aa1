//! Steps along long lines that the partitioner seldom picks for a small program, so they are written out or pinned.

use crate::support::Folder;

#[test]
fn new_blocks_hold_what_the_old_did() {
    let folder = Folder::new();
    for (element, [old, new]) in ["f32", "bf16", "i8"]
        .into_iter()
        .flat_map(|element| [[4, 7], [7, 4], [4, 29], [15, 5], [6, 8], [5, 6]].map(|blocks| (element, blocks)))
    {
        for (axis, other, size, shape, dim) in [("x", "y", "8, 2", "3x29", 1), ("y", "x", "2, 8", "29x4", 0)] {
            let array = format!("tensor<{shape}x{element}>");
            let [from, to] = [old, new].map(|block| {
                let mut spreads =
                    [format!("{axis} = split {dim} by {block}"), format!("{other} = split {} by 2", 1 - dim)];
                spreads.sort();
                format!("tensor<{shape}x{element}, #dist.layout<{}>>", spreads.join(", "))
            });
            let dump = format!(
                r#"module attributes {{prim.name = "main", prim.stage = "partition", prim.version = 1 : i64}} {{
                  fabric.region [{size}] {{}}
                  prim.argument "arg0" : {array}
                  prim.result "out0" : {array}
                  func.func @main(%0: {from}) -> {to} {{
                    %1 = dist.reblock %0 along {axis} : ({from}) -> {to}
                    return %1 : {to}
                  }}
                }}"#
            );
            folder.write("blocks.mlir", dump);
            folder.write("same.mlir", format!("func.func @main(%0: {array}) -> {array} {{ return %0 : {array} }}"));
            folder.succeed("run same.mlir --region 1x1 --outputs same.npz");
            folder.succeed("run blocks.mlir --expect same.npz --rtol 0 --atol 0");
        }
    }
}

/// Products along x and y by turns. Those along x have terms on fewer than half of the PEs.
#[test]
fn trees_borrow_the_output_queue_of_a_hop_and_reach_a_root_beyond_their_terms() {
    let (x, wide, w, v) = ("tensor<40xf32>", "tensor<100xf32>", "tensor<40x100xf32>", "tensor<100x40xf32>");
    let product = |to: &str, from: &str, by: &str, types: String| {
        format!("%{to} = stablehlo.dot_general %{from}, %{by}, contracting_dims = [0] x [0] : {types}\n")
    };
    let layer = |at: usize| {
        product(&format!("h{at}"), &format!("x{at}"), "w", format!("({x}, {w}) -> {wide}"))
            + &product(&format!("x{}", at + 1), &format!("h{at}"), "v", format!("({wide}, {v}) -> {x}"))
    };
    let folder = Folder::new();
    let body = String::from_iter((0..3).map(layer));
    folder.write(
        "turns.mlir",
        format!("func.func @main(%x0: {x}, %w: {w}, %v: {v}) -> {x} {{\n{body}return %x3 : {x}\n}}"),
    );
    let pin = |name, x, y| format!("[[layout]]\ntensor = \"{name}\"\nx = \"split {x}\"\ny = \"split {y}\"\n");
    folder.write("plan.toml", format!("version = 1\n{}{}", pin("arg1", 0, 1), pin("arg2", 1, 0)));
    folder.succeed("run turns.mlir --region 1x1 --outputs alone.npz");
    folder.write("few.toml", "version = 1\nextends = \"wse2\"\noutput_queues = [2, 2, 2, 2]\n");
    folder.dump("turns.mlir", "--target few.toml --region 90x100 --plan plan.toml");
    let routed = String::from_utf8(folder.read("dumps/08-route.mlir")).unwrap();
    let output = |channel: &str| routed.split(channel).nth(1)?.split("output ").nth(1)?.split(' ').next();
    for (bus, lender) in [("bus east root 45", "hop south"), ("bus north root 50", "hop east")] {
        assert!(output(bus).is_some() && output(bus) == output(lender), "{bus}");
    }
    folder.succeed("run whole.wafer --expect alone.npz --rtol 1e-3 --atol 1e-2");
}
