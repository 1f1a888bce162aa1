//! `math` gives what Rust's own functions do, on numbers and on vectors of any shape.

use waferc::spatial::{Along, Kernel};
use waferc::{Array, Arrays, Element, Mapping, Model};

use super::{assert_close, floats, integers, words};
use crate::support::run;

const ALONE: [Along; 2] = [Along::Owner(0); 2];
/// More than two strips.
const LENGTH: usize = 150;

type Reference = fn(f64, f64, f64) -> f64;

/// Each with its sources, and the range of the first.
const FUNCTIONS: [(&str, usize, [f64; 2], Reference); 32] = [
    ("exp", 1, [-9.0, 9.0], |x, _, _| x.exp()),
    ("exp2", 1, [-9.0, 9.0], |x, _, _| x.exp2()),
    ("expm1", 1, [-2.0, 2.0], |x, _, _| x.exp_m1()),
    ("log", 1, [0.01, 90.0], |x, _, _| x.ln()),
    ("log2", 1, [0.01, 90.0], |x, _, _| x.log2()),
    ("log10", 1, [0.01, 90.0], |x, _, _| x.log10()),
    ("log1p", 1, [-0.9, 9.0], |x, _, _| x.ln_1p()),
    ("powf", 2, [0.1, 9.0], |x, y, _| x.powf(y)),
    ("sqrt", 1, [0.0, 90.0], |x, _, _| x.sqrt()),
    ("rsqrt", 1, [0.1, 90.0], |x, _, _| x.sqrt().recip()),
    ("cbrt", 1, [-90.0, 90.0], |x, _, _| x.cbrt()),
    ("sin", 1, [-900.0, 900.0], |x, _, _| x.sin()),
    ("cos", 1, [-900.0, 900.0], |x, _, _| x.cos()),
    ("tan", 1, [-1.5, 1.5], |x, _, _| x.tan()),
    ("asin", 1, [-1.0, 1.0], |x, _, _| x.asin()),
    ("acos", 1, [-1.0, 1.0], |x, _, _| x.acos()),
    ("atan", 1, [-9.0, 9.0], |x, _, _| x.atan()),
    ("atan2", 2, [-9.0, 9.0], |x, y, _| x.atan2(y)),
    ("sinh", 1, [-9.0, 9.0], |x, _, _| x.sinh()),
    ("cosh", 1, [-9.0, 9.0], |x, _, _| x.cosh()),
    ("tanh", 1, [-9.0, 9.0], |x, _, _| x.tanh()),
    ("asinh", 1, [-9.0, 9.0], |x, _, _| x.asinh()),
    ("acosh", 1, [1.0, 9.0], |x, _, _| x.acosh()),
    ("atanh", 1, [-0.9, 0.9], |x, _, _| x.atanh()),
    ("erf", 1, [-2.0, 2.0], |x, _, _| erf(x)),
    ("erfc", 1, [-2.0, 2.0], |x, _, _| 1.0 - erf(x)),
    ("absf", 1, [-9.0, 9.0], |x, _, _| x.abs()),
    ("copysign", 2, [-9.0, 9.0], |x, y, _| x.copysign(y)),
    ("fma", 3, [-9.0, 9.0], f64::mul_add),
    ("floor", 1, [-9.0, 9.0], |x, _, _| x.floor()),
    ("ceil", 1, [-9.0, 9.0], |x, _, _| x.ceil()),
    ("trunc", 1, [-9.0, 9.0], |x, _, _| x.trunc()),
];

/// By the midpoint rule.
fn erf(x: f64) -> f64 {
    let heights = (0..10_000).map(|at| (-(x * (f64::from(at) + 0.5) / 1e4).powi(2)).exp());
    heights.sum::<f64>() * x / 1e4 * std::f64::consts::FRAC_2_SQRT_PI
}

/// The results of a function on numbers and on vectors, after its sources have been rounded to `element`.
fn computed(name: &str, sources: &[Vec<f32>], element: Element) -> [Vec<f64>; 2] {
    let (mut kernel, mut inputs, shape) = (Kernel::new("test", [1, 1]), Arrays::default(), [sources[0].len()]);
    let mut vectors = Vec::new();
    for (at, source) in sources.iter().enumerate() {
        let wide = kernel.input(&format!("source{at}"), Element::F32, &shape, ALONE);
        vectors.push(kernel.buffer(&format!("narrow{at}"), element, &shape, None));
        kernel.map("convert", &[wide], vectors[at]);
        inputs.insert(format!("source{at}"), Array::from_f32(&shape, source).unwrap());
    }
    let results = ["numbers", "vectors"].map(|name| kernel.buffer(name, element, &shape, None));
    let bounds = [0, shape[0] as i32, 1].map(|bound| kernel.number(bound, Element::I32));
    kernel.repeat(bounds, &[], |kernel, at, _| {
        let numbers = Vec::from_iter(vectors.iter().map(|&vector| kernel.load(vector, &[at.into()], element)));
        let result = kernel.math(name, &numbers);
        kernel.store(result, results[0], &[at.into()]);
        Vec::new()
    });
    kernel.map(name, &vectors, results[1]);
    for (at, result) in results.into_iter().enumerate() {
        let wide = kernel.output(&format!("result{at}"), Element::F32, &shape, ALONE);
        kernel.map("convert", &[result], wide);
    }
    let artifact = kernel.model().compile(&Mapping::default()).unwrap_or_else(|fault| panic!("{fault}\n{kernel}"));
    let outputs = run(&artifact, &inputs).outputs;
    ["out0", "out1"].map(|name| floats(outputs.get(name).unwrap()))
}

#[test]
fn every_function_agrees_with_rust() {
    for (element, tolerance) in [(Element::F32, 1e-6), (Element::F16, 1e-3), (Element::BF16, 8e-3)] {
        let round = |value: f64| match element {
            Element::F16 => half::f16::from_f64(value).to_f32(),
            Element::BF16 => half::bf16::from_f64(value).to_f32(),
            _ => value as f32,
        };
        for (name, arity, range, reference) in FUNCTIONS {
            let spread = |[low, high]: [f64; 2], stride: usize| {
                let fractions = (0..LENGTH).map(|at| (at * stride % LENGTH) as f64 / (LENGTH - 1) as f64);
                Vec::from_iter(fractions.map(|fraction| round(low + (high - low) * fraction)))
            };
            let sources = [spread(range, 1), spread([-3.0, 2.5], 7), spread([-1.0, 1.0], 11)];
            for (form, found) in computed(name, &sources[..arity], element).iter().enumerate() {
                for (at, found) in found.iter().enumerate() {
                    let [x, y, z] = [0, 1, 2].map(|source| f64::from(sources[source][at]));
                    let expected = reference(x, y, z);
                    let is_close = (found - expected).abs() <= tolerance * (1.0 + expected.abs());
                    assert!(is_close, "{name}({x}, {y}, {z}) on {element}, form {form}, is {found}, not {expected}");
                }
            }
        }
    }
}

#[test]
fn ties_round_as_the_manual_says() {
    let (ties, even) = ([vec![0.5, 1.5, -2.5]], vec![0.0, 2.0, -2.0]);
    assert_eq!(computed("round", &ties, Element::F32), [vec![1.0, 2.0, -3.0], even.clone()]);
    assert_eq!(computed("roundeven", &ties, Element::F32), [even.clone(), even]);
}

/// The one result of a kernel on one PE, with this body. It may name the layout `#alone`.
pub fn result(body: &str, input: Array) -> Array {
    let text = format!(
        "#alone = #dist.layout<x = owner 0, y = owner 0>\nfabric.kernel \"test\" on [1, 1] (%x, %y) {{\n{body}\n}}"
    );
    let artifact = Model::new(text, "test.mlir").compile(&Mapping::default()).unwrap_or_else(|fault| panic!("{fault}"));
    let mut inputs = Arrays::default();
    inputs.insert("a", input);
    run(&artifact, &inputs).outputs.get("out0").unwrap().clone()
}

#[test]
fn a_function_walks_views_of_different_shapes() {
    let input = Vec::from_iter((0..600).map(|at| at as f32 / 100.0));
    // The second count of rows comes from the data: `a` holds 5 at that place.
    for rows in ["5", "%rows"] {
        let body = format!(
            r#"%a = fabric.input "a" : tensor<3x10x20xf32, #alone>
            %b = fabric.output "b" : tensor<2x105xf32, #alone>
            %five = fabric.load %a[2, 5, 0] : f32
            %rows = arith.fptosi %five : f32 to i32
            %box = fabric.view %a[:, 1 for {rows} by 2, 19 for 7 by -3]
            %backwards = fabric.view %b[0, 104 for 105 by -1]
            %second = fabric.view %b[1, :]
            fabric.map exp(%box) to %backwards
            fabric.copy %box to %second
            fabric.map powf(2, %second) to %second"#
        );
        let boxed = (0..105).map(|at| f64::from(input[at / 35 * 200 + (1 + at / 7 % 5 * 2) * 20 + 19 - at % 7 * 3]));
        let expected = Vec::from_iter(boxed.clone().rev().map(f64::exp).chain(boxed.map(f64::exp2)));
        assert_close("views", &expected, &floats(&result(&body, Array::from_f32(&[3, 10, 20], &input).unwrap())));
    }
}

#[test]
fn a_select_takes_masks_and_values_of_any_type() {
    let input = Vec::from_iter((0..LENGTH as i32).map(|at| at * 37 % 101));
    for (mask, value) in [("i32", "i32"), ("i8", "f32"), ("f32", "f16"), ("i16", "ui8"), ("bf16", "i16")] {
        let body = format!(
            r#"%a = fabric.input "a" : tensor<{LENGTH}xi32, #alone>
            %b = fabric.output "b" : tensor<{LENGTH}xi32, #alone>
            %mask = fabric.buffer "mask" : tensor<{LENGTH}x{mask}>
            %same = fabric.buffer "same" : tensor<{LENGTH}x{value}>
            %twice = fabric.buffer "twice" : tensor<{LENGTH}x{value}>
            fabric.map convert(%a) to %same
            fabric.map add(%same, %same) to %twice
            fabric.map lt(%a, 50) to %mask
            fabric.map select(%mask, %twice, %same) to %same
            fabric.map le(90, %a) to %mask
            fabric.map select(%mask, 7, %same) to %same
            fabric.map convert(%same) to %b"#
        );
        let expected = Vec::from_iter(input.iter().map(|&at| if at >= 90 { 7 } else { at * (1 + i32::from(at < 50)) }));
        assert_eq!(words(&result(&body, integers(&[LENGTH], input.clone()))), expected, "{mask} and {value}");
    }
}

#[test]
fn integers_have_their_functions() {
    let input = [0, 1, -1, 12, i32::MAX, -300];
    type Reference = fn(i32) -> i32;
    let functions: [(_, Reference); 3] =
        [("absi", i32::abs), ("ctlz", |it| it.leading_zeros() as i32), ("ctpop", |it| it.count_ones() as i32)];
    for (name, reference) in functions {
        let body = format!(
            r#"%a = fabric.input "a" : tensor<6xi32, #alone>
            %b = fabric.output "b" : tensor<7xi32, #alone>
            %most = fabric.view %b[0 for 6]
            fabric.map {name}(%a) to %most
            %last = fabric.load %a[5] : i32
            %result = math.{name} %last : i32
            fabric.store %result to %b[6] : i32"#
        );
        let expected = Vec::from_iter(input.into_iter().chain([input[5]]).map(reference));
        assert_eq!(words(&result(&body, integers(&[6], input))), expected, "{name}");
    }
}
