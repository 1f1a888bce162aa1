//! Which array each argument of an ONNX model takes: by name, by position, from weights, or by default.

use std::process::Command;

use waferc::{Arrays, Artifact, CudaOptions, Devices, Model};

use super::graphs::{Graph, arrays, first_result, floats, integers, results};
use crate::support::{on_region, run};

/// `x * gain` in the shape `shape`. The input with a default comes first.
fn amplifier() -> Graph {
    let graph = Graph::default().input_with_default("gain", floats(&[2.0, 3.0])).input("x", "2");
    let graph = graph.input_with_default("shape", integers(&[2, 1]));
    graph.node("Mul x,gain -> p").node("Reshape p,shape -> y").output("y")
}

/// `x - w + b`.
fn biased() -> Graph {
    let graph = Graph::default().input("x", "1").stored("w", floats(&[5.0])).stored("b", floats(&[1.0]));
    graph.node("Sub x,w -> d").node("Add d,b -> y").output("y")
}

#[test]
fn an_input_takes_its_default_only_if_it_is_not_given() {
    let (folder, x, gain) = (amplifier().folder(), floats(&[1.0, 2.0]), floats(&[10.0, 10.0]));
    folder.succeed("compile m.onnx --region 2x1 -o m.wafer");
    for program in ["m.onnx --region 2x1", "m.wafer"] {
        assert_eq!(first_result(&folder, program, &[("x", x.clone())]), [2.0, 6.0]);
        assert_eq!(first_result(&folder, program, &[("arg0", x.clone())]), [2.0, 6.0]);
        assert_eq!(first_result(&folder, program, &[("x", x.clone()), ("gain", gain.clone())]), [10.0, 20.0]);
        assert_eq!(first_result(&folder, program, &[("arg0", x.clone()), ("arg1", gain.clone())]), [10.0, 20.0]);
    }

    let reshaped = results(&folder, "m.onnx --region 2x1", &[("x", x), ("shape", integers(&[1, 2]))]);
    assert_eq!(reshaped.get("out0").unwrap().shape(), [1, 2]);
    folder.refuse("run m.wafer --inputs in.npz", 1, &["in.npz", "`shape` decides a shape"]);
    let artifact = Artifact::open(folder.path("m.wafer")).unwrap();
    assert_eq!(artifact.to_bytes(), folder.read("m.wafer"));
}

#[test]
fn defaults_serve_the_library_and_a_saved_cuda_project() {
    let (folder, x) = (amplifier().folder(), ("x", floats(&[1.0, 2.0])));
    let model = Model::open(folder.path("m.onnx")).unwrap();
    let values = |outputs: Arrays| outputs.get("out0").unwrap().to_f32().unwrap();
    let mut given = Arrays::default();
    model.add_weights(&mut given, &["gain".into()]).unwrap();
    given.insert("arg0", x.1.clone());
    given.insert("arg1", floats(&[10.0, 10.0]));
    let artifact = model.compile(&on_region([2, 1])).unwrap();
    assert_eq!(values(run(&artifact, &given).outputs), [10.0, 20.0]);
    assert_eq!(values(run(&artifact, &arrays(std::slice::from_ref(&x))).outputs), [2.0, 6.0]);

    let project = model.compile_cuda(&CudaOptions::default(), &Default::default()).unwrap();
    assert_eq!(values(project.run(&given, Devices::Emulated).unwrap()), [10.0, 20.0]);
    project.save(folder.path("project")).unwrap();
    assert!(
        Command::new("make").args(["-sj2", "emulated"]).current_dir(folder.path("project")).status().unwrap().success()
    );
    let drive = |inputs: Arrays| {
        inputs.save(folder.path("in.npz")).unwrap();
        let mut driver = Command::new(folder.path("project/build/emulated/run"));
        driver.current_dir(folder.path("")).args(["--inputs", "in.npz", "--outputs", "out.npz"]).output().unwrap()
    };
    assert!(drive(arrays(std::slice::from_ref(&x))).status.success());
    assert_eq!(values(Arrays::open(folder.path("out.npz")).unwrap()), [2.0, 6.0]);
    let refusal = drive(arrays(&[x, ("shape", integers(&[1, 2]))])).stderr;
    assert!(String::from_utf8_lossy(&refusal).contains("arg2 decides a shape"));
}

#[test]
fn a_default_gives_way_to_another_size() {
    let graph = Graph::default().input("x", "n").input("gain", "n").stored("gain", floats(&[2.0, 3.0]));
    let (folder, three) = (graph.node("Mul x,gain -> y").output("y").folder(), floats(&[1.0, 2.0, 3.0]));
    let command = "m.onnx --region 1x1";
    assert_eq!(first_result(&folder, command, &[("x", floats(&[1.0, 1.0]))]), [2.0, 3.0]);
    assert_eq!(first_result(&folder, command, &[("x", three.clone()), ("gain", three)]), [1.0, 4.0, 9.0]);
}

#[test]
fn a_small_model_takes_the_weights_that_it_is_given() {
    let (folder, x) = (biased().folder(), [("x", floats(&[100.0]))]);
    let save = |name: &str, weights: &[(&str, _)]| arrays(weights).save(folder.path(name)).unwrap();
    save("w.npz", &[("w", floats(&[50.0]))]);
    assert_eq!(first_result(&folder, "m.onnx --region 1x1 --weights-from w.npz", &x), [51.0]);
    let with_b = [x[0].clone(), ("b", floats(&[7.0]))];
    assert_eq!(first_result(&folder, "m.onnx --region 1x1 --weights-from w.npz", &with_b), [57.0]);

    arrays(&x).save(folder.path("in.npz")).unwrap();
    let refuse = |program: &str, file: &str, cause: &str| {
        folder.refuse(&format!("run {program} --inputs in.npz --weights-from {file}"), 1, &[file, cause]);
    };
    save("stray.npz", &[("model.w", floats(&[50.0])), ("b", floats(&[7.0]))]);
    refuse("m.onnx --region 1x1", "stray.npz", "no argument for model.w");
    save("long.npz", &[("w", floats(&[1.0, 2.0]))]);
    refuse("m.onnx --region 1x1", "long.npz", "`w` is f32[2], not f32[1]");
    folder.succeed("compile m.onnx --region 1x1 -o closed.wafer");
    refuse("closed.wafer", "w.npz", "no argument for w");
    folder.succeed("compile m.onnx --region 1x1 --weights b -o open.wafer");
    refuse("open.wafer", "stray.npz", "no argument for model.w");
}

#[test]
fn a_name_in_the_model_is_no_position() {
    let graph = Graph::default().input("arg1", "1").stored("arg2", floats(&[10.0])).stored("arg0", floats(&[3.0]));
    let folder = graph.node("Mul arg1,arg2 -> p").node("Add p,arg0 -> y").output("y").folder();
    for options in ["", "--weights arg0,arg2"] {
        assert_eq!(
            first_result(&folder, &format!("m.onnx --region 1x1 {options}"), &[("arg1", floats(&[2.0]))]),
            [23.0]
        );
    }
}

#[test]
fn names_that_are_positions_in_another_order_keep_their_meaning() {
    let graph = Graph::default().input("arg1", "m").input("arg0", "n").node("Sub arg0,arg1 -> out0");
    let folder = graph.node("Neg arg1 -> out1").output("out1").output("out0").folder();
    let (two, one) = (floats(&[5.0, 7.0]), floats(&[1.0]));
    let by_name = [("arg0", two.clone()), ("arg1", one.clone())];
    for (target, inputs) in [
        ("--region 1x1", &[("arr_0", one), ("arr_1", two)]),
        ("--region 1x1", &by_name),
        ("--target cuda --emulate", &by_name),
    ] {
        let found = results(&folder, &format!("m.onnx {target}"), inputs);
        assert_eq!(
            ["out0", "out1"].map(|name| found.get(name).cloned()),
            [floats(&[4.0, 6.0]), floats(&[-1.0])].map(Some)
        );
    }
    folder.succeed("run m.onnx --region 1x1 --inputs in.npz --expect out.npz");
    folder.succeed("run m.onnx --region 1x1 --dim m=1 --dim n=2");
}
