//! Programs of any size, each of a kind that a GPU can be made to run very slowly.

/// The text, with each `$name` replaced by its tensor type.
pub fn program(types: &[(&str, String)], text: &str) -> String {
    types.iter().fold(text.into(), |text, (name, of)| text.replace(&format!("${name}"), &format!("tensor<{of}>")))
}

pub fn column_sum(rows: usize, columns: usize) -> String {
    program(
        &[("x", format!("{rows}x{columns}xi32")), ("y", format!("{columns}xi32"))],
        "func.func @main(%x: $x) -> $y {
          %zero = stablehlo.constant dense<0> : tensor<i32>
          %0 = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [0] : ($x, tensor<i32>) -> $y
          return %0 : $y
        }",
    )
}

/// Of equal values the earlier is kept, so the terms do not commute.
pub fn argmax(length: usize) -> String {
    program(
        &[("x", format!("{length}xi32")), ("s", "i32".into()), ("b", "i1".into())],
        "func.func @main(%x: $x) -> $s {
          %places = stablehlo.iota dim = 0 : $x
          %least = stablehlo.constant dense<-2147483648> : $s
          %zero = stablehlo.constant dense<0> : $s
          %0:2 = stablehlo.reduce(%x init: %least), (%places init: %zero) across dimensions = [0] : ($x, $x, $s, $s) -> ($s, $s)
           reducer(%a: $s, %b: $s) (%i: $s, %j: $s) {
            %stays = stablehlo.compare GE, %a, %b, SIGNED : ($s, $s) -> $b
            %value = stablehlo.select %stays, %a, %b : $b, $s
            %place = stablehlo.select %stays, %i, %j : $b, $s
            stablehlo.return %value, %place : $s, $s
          }
          return %0#1 : $s
        }",
    )
}

/// The rows of each column, from its greatest element to its least.
pub fn argsort(rows: usize, columns: usize) -> String {
    program(
        &[("x", format!("{rows}x{columns}xi32")), ("s", "i32".into())],
        r#"func.func @main(%x: $x) -> $x {
          %places = stablehlo.iota dim = 0 : $x
          %0:2 = "stablehlo.sort"(%x, %places) <{dimension = 0 : i64, is_stable = true}> ({
           ^bb0(%a: $s, %b: $s, %i: $s, %j: $s):
            %first = stablehlo.compare GT, %a, %b, SIGNED : ($s, $s) -> tensor<i1>
            stablehlo.return %first : tensor<i1>
          }) : ($x, $x) -> ($x, $x)
          return %0#1 : $x
        }"#,
    )
}

pub fn product([m, n, k]: [usize; 3], operands: &str, result: &str) -> String {
    program(
        &[
            ("a", format!("{m}x{k}x{operands}")),
            ("b", format!("{k}x{n}x{operands}")),
            ("c", format!("{m}x{n}x{result}")),
        ],
        "func.func @main(%a: $a, %b: $b) -> $c {
          %0 = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : ($a, $b) -> $c
          return %0 : $c
        }",
    )
}

pub fn convolution([batch, side, channels]: [usize; 3], element: &str) -> String {
    program(
        &[("x", format!("{batch}x{side}x{side}x{channels}x{element}")), ("w", format!("3x3x{channels}x{channels}x{element}"))],
        "func.func @main(%x: $x, %w: $w) -> $x {
          %0 = stablehlo.convolution(%x, %w) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f], window = {pad = [[1, 1], [1, 1]]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : ($x, $w) -> $x
          return %0 : $x
        }",
    )
}

pub fn attention(heads: usize, tokens: usize) -> String {
    program(
        &[
            ("x", format!("{heads}x{tokens}x64xf32")),
            ("s", format!("{heads}x{tokens}x{tokens}xf32")),
            ("r", format!("{heads}x{tokens}xf32")),
        ],
        "func.func @main(%q: $x, %k: $x, %v: $x) -> $x {
          %0 = stablehlo.dot_general %q, %k, batching_dims = [0] x [0], contracting_dims = [2] x [2] : ($x, $x) -> $s
          %1 = stablehlo.exponential %0 : $s
          %zero = stablehlo.constant dense<0.0> : tensor<f32>
          %2 = stablehlo.reduce(%1 init: %zero) applies stablehlo.add across dimensions = [2] : ($s, tensor<f32>) -> $r
          %3 = stablehlo.broadcast_in_dim %2, dims = [0, 1] : ($r) -> $s
          %4 = stablehlo.divide %1, %3 : $s
          %5 = stablehlo.dot_general %4, %v, batching_dims = [0] x [0], contracting_dims = [2] x [1] : ($s, $x) -> $x
          return %5 : $x
        }",
    )
}

/// Writes one row of a donated cache, which is `%at` or `%two`. With `keeps_old`, the old cache is a result too.
pub fn cache_update(rows: usize, at: &str, keeps_old: bool) -> String {
    let (types, results) = if keeps_old { ("$c, $c", "%0, %cache") } else { ("$c", "%0") };
    program(
        &[("c", format!("{rows}x256xi32")), ("r", "1x256xi32".into()), ("s", "i32".into())],
        &format!(
            "func.func @main(%cache: $c {{tf.aliasing_output = 0 : i32}}, %row: $r, %at: $s) -> ({types}) {{
              %zero = stablehlo.constant dense<0> : $s
              %two = stablehlo.constant dense<2> : $s
              %0 = stablehlo.dynamic_update_slice %cache, %row, {at}, %zero : ($c, $r, $s, $s) -> $c
              return {results} : {types}
            }}"
        ),
    )
}
