//! Operators at the edges where runtimes have differed. The values are those of PyTorch or onnxruntime.

use waferc::Array;

use super::graphs::{Graph, first_result, floats, integers, results};

/// Each case is a node whose first input is given, its other inputs, which are stored, and its last result.
fn holds_on_both_targets(cases: &[(&str, Vec<Array>, Array)]) {
    let (mut graph, mut inputs) = (Graph::default(), Vec::new());
    for (case, (node, operands, _)) in cases.iter().enumerate() {
        let node = node.replace('$', &format!("t{case}_"));
        graph = graph.node(&node).input_like(&format!("t{case}_0"), &operands[0]).output(&format!("t{case}_y"));
        for (at, operand) in operands.iter().enumerate().skip(1) {
            graph = graph.stored(&format!("t{case}_{at}"), operand.clone());
        }
        inputs.push((format!("t{case}_0"), operands[0].clone()));
    }
    let inputs = Vec::from_iter(inputs.iter().map(|(name, array)| (name.as_str(), array.clone())));
    for target in ["--region 2x2", "--target cuda --emulate"] {
        let found = results(&graph.folder(), &format!("m.onnx {target}"), &inputs);
        for (at, (node, _, expected)) in cases.iter().enumerate() {
            assert_eq!(found.get(&format!("out{at}")).unwrap(), expected, "case {at}, {node}, {target}");
        }
    }
}

fn ramp(count: u8) -> Array {
    floats(&Vec::from_iter((0..count).map(f32::from)))
}

#[test]
fn resizing_and_transposed_convolution_take_the_right_elements() {
    let floor = "nearest_mode=floor coordinate_transformation_mode=asymmetric";
    let (by_scale, to_size) = (format!("Resize $0,,$1 -> $y {floor}"), format!("Resize $0,,,$1 -> $y {floor}"));
    let crop = "Resize $0,$1,$2 -> $y coordinate_transformation_mode=tf_crop_and_resize";
    let row = |values: &[f32]| Array::from_f32(&[1, 1, values.len()], values).unwrap();
    let spread = || vec![row(&[1.0, 2.0]), row(&[1.0])];
    holds_on_both_targets(&[
        (&by_scale, vec![ramp(12), floats(&[1.0 / 3.0])], floats(&[0.0, 3.0, 6.0, 9.0])),
        (&by_scale, vec![ramp(10), floats(&[0.7])], floats(&[0.0, 1.0, 2.0, 4.0, 5.0, 7.0, 8.0])),
        (&by_scale, vec![ramp(6), floats(&[1.2])], floats(&[0.0, 0.0, 1.0, 2.0, 3.0, 4.0, 5.0])),
        (&by_scale, vec![ramp(4), floats(&[1.2])], ramp(4)),
        (
            &to_size,
            vec![ramp(25), integers(&[55])],
            floats(&Vec::from_iter((0..55_u16).map(|at| (at * 25 / 55).into()))),
        ),
        (crop, vec![ramp(5), floats(&[0.5, 1.0]), floats(&[0.6])], floats(&[2.0, 3.0, 4.0])),
        ("ConvTranspose $0,$1 -> $y strides=3, output_shape=6,", spread(), row(&[1.0, 0.0, 0.0, 2.0, 0.0, 0.0])),
        ("ConvTranspose $0,$1 -> $y strides=3, output_shape=3,", spread(), row(&[0.0, 0.0, 2.0])),
    ]);
}

#[test]
fn selections_ignore_the_signs_of_zeros_and_nans_and_integer_powers_are_exact() {
    let nans = || floats(&[1.0, -f32::NAN, 3.0, f32::NAN, f32::NEG_INFINITY]);
    let zeros = || floats(&[-0.0, 0.0, -1.0, -0.0, 0.0]);
    let long = floats(&[[-0.0; 70], [0.0; 70]].concat());
    let power = "Pow $0,$1 -> $y";
    holds_on_both_targets(&[
        ("ArgMax $0 -> $y", vec![nans()], integers(&[1])),
        ("ArgMin $0 -> $y", vec![nans()], integers(&[1])),
        ("ArgMin $0 -> $y select_last_index=1", vec![nans()], integers(&[3])),
        ("ArgMax $0 -> $y", vec![zeros()], integers(&[0])),
        ("TopK $0,$1 -> $values,$y", vec![nans(), integers(&[3])], integers(&[1, 3, 2])),
        ("TopK $0,$1 -> $values,$y largest=0", vec![nans(), integers(&[4])], integers(&[4, 0, 2, 1])),
        ("TopK $0,$1 -> $values,$y", vec![zeros(), integers(&[3])], integers(&[0, 1, 3])),
        ("TopK $0,$1 -> $values,$y", vec![long, integers(&[2])], integers(&[0, 1])),
        (power, vec![integers(&[4097, -123_456]), floats(&[2.0])], integers(&[16_785_409, 15_241_383_936])),
        (power, vec![integers(&[3, -1, 2]), floats(&[39.0, 1e30, -1.0])], integers(&[3_i64.pow(39), 1, 0])),
        (
            power,
            vec![
                integers(&[16, 15_999_999, 1000, 81, 5, 0, 1, -3]),
                floats(&[0.5, 0.5, 2.5, 5.25, -0.5, 0.5, -0.5, 3.0]),
            ],
            integers(&[4, 3999, 31_622_776, 3_i64.pow(21), 0, 0, 1, -27]),
        ),
        (power, vec![floats(&[-1.0, -1.0]), integers(&[16_777_217, 16_777_218])], floats(&[-1.0, 1.0])),
    ]);
}

#[test]
fn a_loop_ends_by_its_condition_or_its_count_and_is_bounded_by_the_count() {
    let body = Graph::default().node("Add state,state -> next").node("Less next,most -> more");
    let graph = Graph::default().input("x", "1").stored("most", floats(&[1000.0])).stored("count", integers(&[20]));
    let graph =
        graph.node("Less x,most -> first").repeat(["count", "first", "x"], "y", body.output("more").output("next"));
    let folder = graph.output("y").folder();
    for (x, y) in [(1.0, 1024.0), (-1.0, -1_048_576.0), (2000.0, 2000.0)] {
        assert_eq!(first_result(&folder, "m.onnx --region 1x1", &[("x", floats(&[x]))]), [y]);
    }
    assert!(folder.succeed("compile m.onnx --region 1x1 -o m.wafer --max-cycles 5000").contains("of at most 20"));
}

#[test]
fn a_result_must_have_its_declared_shape() {
    let folder = |dims| Graph::default().input("x", "n,4").node("Transpose x -> y").output_of_shape("y", dims).folder();
    let compile = "compile m.onnx --dim n=3 --region 1x1 -o m.wafer";
    for dims in ["4,3", "4,n", "other,any"] {
        folder(dims).succeed(compile);
    }
    for (dims, declared) in [("4,2", "[4, 2]"), ("n,other", "[3, ?]"), ("12", "[12]")] {
        folder(dims).refuse(compile, 1, &["m.onnx", "`y` has the shape [4, 3]", declared]);
    }
}
