//! Literals, parameters, functions and loops that count down, and each way to get one wrong.

use waferc::{Array, Mapping, Model};

use super::math::result;
use super::{floats, integers, words};
use crate::support::Folder;

#[test]
fn a_literal_has_the_type_of_its_place() {
    let body = r#"%a = fabric.input "a" : tensor<2xf32, #alone>
        %b = fabric.output "b" : tensor<8xf32, #alone>
        %first = fabric.load %a[0] : f32
        %is_less = arith.cmpf olt, -1.5e+1, %first : f32
        %chosen = arith.select %is_less, 25e-2, -inf : f32
        fabric.store %chosen to %b[0] : f32
        %sum = fabric.fold add(%a) from 10 : f32
        fabric.store %sum to %b[1] : f32
        %r:2 = scf.for %i = 0 to 3 step 1 iter_args(%count = 0x10, %product = 2) -> (i32, f32) {
          %more = arith.addi %count, -1 : i32
          %next = math.fma %product, %first, 1 : f32
          scf.yield %more, %next : i32, f32
        }
        %counted = arith.sitofp %r#0 : i32 to f32
        fabric.store %counted to %b[2] : f32
        fabric.store %r#1 to %b[3] : f32
        %go, %last = scf.while (%on = true, %value = 0.5) : (i1, f32) -> (i1, f32) {
          scf.condition(%on) %on, %value : i1, f32
        } do {
        ^next(%on: i1, %value: f32):
          scf.yield false, 6 : i1, f32
        }
        fabric.store %last to %b[4] : f32
        fabric.store 0x40400000 to %b[5] : f32
        %end = fabric.view %b[6 for 2]
        fabric.map muladd(%a, -2, %a) to %end"#;
    let found = floats(&result(body, Array::from_f32(&[2], &[3.0, 4.0]).unwrap()));
    assert_eq!(found, [0.25, 17.0, 13.0, 67.0, 6.0, 3.0, -3.0, -4.0]);
}

#[test]
fn a_loop_counts_in_the_direction_of_its_step() {
    for [start, end, step] in [[9, -1, -1], [9, 0, -4], [3, 3, -1], [2, 7, -1], [-2, -9, -3], [1, 8, 3], [5, 2, 1]] {
        let counters = (0..).map(|trip| start + trip * step).take_while(|at| (end - at) * step > 0);
        let expected = counters.fold(1, |digits: i32, at| digits.wrapping_mul(31).wrapping_add(at));
        for bounds in [format!("{start} to {end} step {step}"), "%start to %end step %step".into()] {
            let body = format!(
                r#"%a = fabric.input "a" : tensor<3xi32, #alone>
                %b = fabric.output "b" : tensor<1xi32, #alone>
                %start = fabric.load %a[0] : i32
                %end = fabric.load %a[1] : i32
                %step = fabric.load %a[2] : i32
                %all = scf.for %i = {bounds} iter_args(%digits = 1) -> i32 : i32 {{
                  %shifted = arith.muli %digits, 31 : i32
                  %next = arith.addi %shifted, %i : i32
                  scf.yield %next : i32
                }}
                fabric.store %all to %b[0] : i32"#
            );
            assert_eq!(words(&result(&body, integers(&[3], [start, end, step]))), [expected], "{bounds}");
        }
    }
}

/// A kernel with `before` on its first line, and `body` on its sixth.
fn kernel(before: &str, body: &str) -> String {
    format!(
        r#"{before}
fabric.kernel "k" on [2, 1] (%x, %y) {{
  %a = fabric.input "a" : tensor<8xf32, #dist.layout<x = split 0 by 4, y = owner 0>>
  %b = fabric.output "b" : tensor<8xf32, #dist.layout<x = split 0 by 4, y = owner 0>>
  %t = fabric.buffer "t" : tensor<4xi8> %c = fabric.link "c" by [1, 0]
{body}
  fabric.copy %a to %b
}}"#
    )
}

#[test]
fn functions_pass_handles_of_any_type_and_parameters_follow_arithmetic() {
    let before = "fabric.param n = 7 // a comment
        fabric.param half = (n + 2) % 5 / 2 * -(1 - 2)
        func.func @upper(%of: !fabric.handle) -> !fabric.handle {
          %view = fabric.view %of[$half for ${4 - $half}]
          return %view : !fabric.handle
        }
        func.func @fill(%with: !fabric.handle, %whole: !fabric.handle) {
          %part = call @upper(%whole) : (!fabric.handle) -> !fabric.handle
          fabric.copy %with to %part
          return
        }";
    let body = "fabric.copy 1 to %t fabric.copy %a to %b
        func.call @fill(-$n, %t) : (!fabric.handle, !fabric.handle) -> ()
        fabric.map convert(%t) to %b
        func.call @fill(0.5, %b) : (!fabric.handle, !fabric.handle) -> ()
        %last = fabric.load %t[3] : i8
        %wide = arith.sitofp %last : i8 to f32
        fabric.store %wide to %b[0] : f32";
    let text = kernel(before, body).replace("  fabric.copy %a to %b\n}", "}");
    for (size, expected) in [(None, [-7.0, 1.0, 0.5, 0.5]), (Some(5), [-5.0, 0.5, 0.5, 0.5])] {
        let mut model = Model::new(text.clone(), "k.mlir");
        size.into_iter().for_each(|size| model.set_dim("n", size));
        let artifact = model.compile(&Mapping::default()).unwrap_or_else(|fault| panic!("{fault}"));
        let outputs = crate::support::run(&artifact, &artifact.random_inputs(0).unwrap()).outputs;
        assert_eq!(floats(outputs.get("out0").unwrap()), expected.repeat(2));
    }
}

#[test]
fn each_mistake_is_named_with_its_place_and_its_remedy() {
    let (folder, size) = (Folder::new(), "fabric.param N = 4");
    let call = |at: usize| format!("%v = call @f{at}(%u) : (f32) -> f32 %w = call @f{at}(%v) : (f32) -> f32");
    let doubling = |levels: usize| {
        let level = |at| format!("func.func @f{}(%u: f32) -> f32 {{ {} return %w : f32 }} ", at + 1, call(at));
        let first = "func.func @f0(%u: f32) -> f32 { %v = math.sin %u : f32 return %v : f32 } ";
        (0..levels).map(level).fold(first.to_owned(), |all, level| all + &level)
    };
    let uses = |level: usize| {
        format!(
            "%u = fabric.load %a[0] : f32 %v = func.call @f{level}(%u) : (f32) -> f32 fabric.store %v to %b[0] : f32"
        )
    };
    let deep = format!("fabric.param N = {}1", "(".repeat(100));
    let cases: &[(&str, &str, [&str; 3])] = &[
        ("fabric.param N", "", ["1:14", "needs a name and a default", "`fabric.param N = 16`"]),
        ("fabric.param N = 4 4", "", ["1:20", "or the end of the line", "on one line"]),
        ("fabric.param N = 2.5", "", ["1:19", "or the end of the line", "use integers"]),
        ("fabric.param N = 4 +", "", ["1:21", "expected an integer or a parameter", "use integers"]),
        ("fabric.param N = 4 / (2 - 2)", "", ["1:20", "4 / 0 divides by zero", "other sizes"]),
        ("fabric.param N = 4000000000 * 4000000000", "", ["1:29", "overflows", "other sizes"]),
        ("fabric.param N = 1\nfabric.param N = 2", "", ["2:14", "`N` is declared twice", "rename"]),
        (&deep, "", ["1:83", "nested more than 64 deep", "declare parameters"]),
        (size, "fabric.copy $M to %b", ["6:14", "no parameter `M`", "`fabric.param M = 16`"]),
        (size, "fabric.copy ${N + 1 to %b", ["6:21", "expected `}`", "use integers"]),
        (size, r#"%u = fabric.buffer "u" : tensor<$Nxf32>"#, ["6:34", "no parameter `Nxf32`", "`${N}`"]),
        // Places stay those that were written, whatever has been expanded before them.
        (size, "fabric.copy ${N * 1000} to %b fabric.copy 1 into %b", ["6:45", "expected 'to'", "docs/spatial.md"]),
        (size, "fabric.copy $N to %b fabric.store 1 to %b[$N] : f32", ["6:22", "outside dimension 0", "count from 0"]),
        ("", "%i = arith.addi %x, 0.5 : i32", ["6:21", "`0.5` is no i32", "write an integer"]),
        ("", "fabric.copy 300 to %t", ["6:13", "`300` is no i8", "from -128 to 255"]),
        ("", "fabric.copy 1e39 to %b", ["6:13", "`1e39` is no f32", "a smaller number"]),
        ("", "fabric.copy 1.2.3 to %b", ["6:13", "`1.2.3` is no f32", "such as 2"]),
        ("", "fabric.copy %a to 0", ["6:1", "a splat cannot be written", "name a buffer"]),
        ("", "scf.for %i = 3 to 0 step 0 { fabric.copy 1 to %b }", ["6:1", "the step 0", "give it another"]),
        ("", "%i = math.cttz %x : i32", ["6:6", "`math.cttz` has no place", "docs/spatial.md"]),
        ("", "%i = math.ctpop true : i1", ["6:6", "does not take i1", "widen it"]),
        ("", "fabric.map exp(%t) to %t", ["6:1", "`exp` does not take i8", "convert its sources"]),
        ("", "fabric.map exp(%c) to %b", ["6:1", "so no channel", "through a buffer"]),
        ("", "fabric.map exp(%a) to %b async", ["6:1", "cannot be `async`", "leave `async` out"]),
        ("", "fabric.map exp(%a) to %a", ["6:1", "can only be read", "copy it"]),
        ("", "fabric.map exp(%b) to %b", ["6:1", "before anything has written it", "copy a"]),
        ("", "fabric.map select(%t, %a) to %b", ["6:1", "takes 3 sources here, not 2", "correct the list"]),
        ("", "fabric.map select(%a, %a, %t) to %b", ["6:1", "mixes f32 and i8", "convert"]),
        (
            "",
            "%v = fabric.view %a[0 for 2] fabric.map sin(%v) to %b",
            ["6:30", "pairs 2 elements with 4", "one length"],
        ),
        ("", "func.call @f() : () -> ()", ["6:1", "does not reference a valid function", "docs/spatial.md"]),
        ("func.func private @f()", "func.call @f() : () -> ()", ["6:1", "`@f` has no body", "define it"]),
        (
            "func.func @f() { call @f() : () -> () return }",
            "func.call @f() : () -> ()",
            ["1:18", "calls itself", "as a loop"],
        ),
        ("%one = arith.constant 1 : i32", "", ["1:8", "nothing else but functions", "docs/spatial.md"]),
        (&doubling(40), &uses(40), ["1:", "more than 20000 ops", "in a loop"]),
        (&doubling(120), &uses(120), ["1:", "nested more than 100 deep", "flatten"]),
        (&doubling(10), &uses(10), ["1:38", "the code of the `math` ops takes more than", "in a loop"]),
    ];
    for (before, body, [place, cause, remedy]) in cases {
        folder.write("k.mlir", kernel(before, body));
        let message = folder.refuse("compile k.mlir -o k.wafer", 1, &[&format!("k.mlir:{place}"), cause]);
        assert!(message.split_once("help: ").is_some_and(|(_, help)| help.contains(remedy)), "{message}");
    }
    folder.write("k.mlir", kernel(size, ""));
    folder.refuse("compile k.mlir -o k.wafer --dim n=3", 1, &["k.mlir", "no kernel has that parameter", "one of `N`"]);
    folder.refuse(
        "compile k.mlir -o k.wafer --dim N=18446744073709551615",
        1,
        &["k.mlir:1:14", "overflows", "smaller"],
    );
    let both = "compile models/spatial/sweep.mlir -o k.wafer --region 4x4 --dim width=3";
    folder.refuse(both, 1, &["sweep.mlir:", "3x4 PEs, but the region is 4x4", "one size"]);
}
