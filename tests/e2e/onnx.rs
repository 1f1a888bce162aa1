//! ONNX models, through the command line.

mod arguments;
mod graphs;
mod values;

use std::{fs, os};

use waferc::{Arrays, Model, RunOptions, Tolerance};

use crate::support::{Folder, on_region, root};

const CLASSIFIER: &str = "models/onnx/classifier.onnx";

fn arrays(name: &str) -> String {
    format!("--inputs models/onnx/{name}.inputs.npz --expect models/onnx/{name}.expected.npz --atol 1e-5")
}

/// A folder with the classifier as `copy/model.onnx`, in which each first word has become the second, of the same length.
fn changed(words: &[(&str, &str)]) -> Folder {
    let folder = Folder::new();
    let mut bytes = folder.read(CLASSIFIER);
    for (from, to) in words {
        while let Some(at) = bytes.windows(from.len()).position(|window| window == from.as_bytes()) {
            bytes[at..at + from.len()].copy_from_slice(to.as_bytes());
        }
    }
    fs::create_dir(folder.path("copy")).unwrap();
    folder.write("copy/model.onnx", bytes);
    folder
}

#[test]
fn the_operators_give_onnxruntimes_results() {
    let folder = Folder::new();
    for mapping in ["--region 5x3 --defects defect-maps/sample.json", "--target cuda --emulate"] {
        let summary = folder.json(&format!("run models/onnx/operators.onnx {} {mapping}", arrays("operators")));
        assert_eq!(summary["matches"], true);
    }
}

#[test]
fn a_small_models_artifact_and_dumps_need_no_other_file() {
    let (folder, mapping) = (Folder::new(), "--region 4x4 --dim batch=5");
    let dumps = folder.dump(CLASSIFIER, mapping);
    folder.resume_each(&dumps, mapping);
    assert_eq!(folder.json(&format!("run whole.wafer {}", arrays("classifier")))["matches"], true);
}

#[test]
fn a_weight_comes_from_the_model_unless_it_is_given() {
    let folder = Folder::new();
    let run = format!("run {CLASSIFIER} --region 4x4 --weights 5.weight");
    assert_eq!(folder.json(&format!("{run} {}", arrays("classifier")))["matches"], true);

    let mut inputs = Arrays::open(folder.path("models/onnx/classifier.inputs.npz")).unwrap();
    inputs.insert("5.weight", waferc::Array::from_f32(&[10, 72], &[0.0; 720]).unwrap());
    inputs.save(folder.path("zeros.npz")).unwrap();
    folder.succeed(&format!("{run} --inputs zeros.npz --outputs out.npz"));
    let classes = Arrays::open(folder.path("out.npz")).unwrap().get("out0").unwrap().to_f32().unwrap();
    assert!(classes.chunks(10).all(|image| image == &classes[..10]), "only the bias is left: {classes:?}");
}

#[test]
fn an_artifact_takes_its_weights_from_the_model() {
    let folder = Folder::new();
    folder.succeed(&format!("compile {CLASSIFIER} --region 4x4 --dim batch=5 --weights 5.weight -o out.wafer"));
    let run = format!("run out.wafer {}", arrays("classifier"));
    folder.refuse(&run, 1, &["(f32[10,72]) is missing"]);
    assert_eq!(folder.json(&format!("{run} --weights-from {CLASSIFIER}"))["matches"], true);
}

#[test]
fn the_library_opens_files_and_bytes() {
    let file = |name: &str| root().join("models/onnx").join(name);
    let mut model = Model::open(file("classifier.onnx")).unwrap();
    let [inputs, expected] =
        ["inputs", "expected"].map(|side| Arrays::open(file(&format!("classifier.{side}.npz"))).unwrap());
    model.infer_dims(&inputs);
    assert_eq!(model.data_files(), [file("classifier.data")]);
    let artifact = model.compile(&on_region([3, 3])).unwrap();
    let run = artifact.run(&inputs, &RunOptions::default()).unwrap();
    assert_eq!(artifact.compare(&run, &expected, Tolerance::default()).unwrap()[0].differing, 0);

    let mut model = Model::from_onnx(fs::read(file("classifier.onnx")).unwrap(), "bytes").unwrap();
    model.set_dim("batch", 1);
    let fault = model.compile(&on_region([3, 3])).unwrap_err().to_string();
    assert!(fault.contains("`classifier.data`, which a model that is given as bytes cannot reach"), "{fault}");
}

#[test]
fn sizes_must_be_given_and_agree() {
    let (folder, compile) = (Folder::new(), format!("compile {CLASSIFIER} --region 4x4 -o out.wafer"));
    folder.refuse(&compile, 1, &["classifier.onnx", "--dim batch=N"]);
    folder.refuse(&format!("{compile} --dim rows=2"), 1, &["`rows`", "`batch`"]);
    folder.refuse(&format!("{compile} --dim batch=99999999999"), 1, &["`images`", "2^31"]);
    folder.refuse(&format!("{compile} --dim batch"), 2, &["batch=8"]);
    folder.refuse("compile small.mlir --dim batch=2 -o out.wafer", 1, &["only ONNX"]);
    let run = format!("run {CLASSIFIER} --region 4x4 --dim batch=2 {}", arrays("classifier"));
    folder.refuse(&run, 1, &["f32[5,10], not f32[2,10]"]);
    assert!(!folder.path("out.wafer").exists());
}

#[test]
fn every_unsupported_operator_is_named() {
    let folder = changed(&[("Softmax", "NonZero"), ("MaxPool", "Unheard")]);
    let naming = ["model.onnx:3: `Unheard` is not supported", "`NonZero` is not supported, for the shape"];
    folder.refuse("compile copy/model.onnx -o out.wafer", 1, &naming);
}

#[test]
fn external_data_must_be_whole_and_in_the_models_folder() {
    let compile = "compile copy/model.onnx --dim batch=1 --region 4x4 -o out.wafer";
    let folder = changed(&[]);
    let data = folder.read("models/onnx/classifier.data");
    folder.refuse(compile, 1, &["copy/model.onnx", "`0.weight`", "`classifier.data`, which cannot be read"]);
    folder.write("copy/classifier.data", &data[..data.len() - 1]);
    folder.refuse(compile, 1, &[&format!("has {} bytes where {} are needed", data.len() - 1, data.len())]);

    fs::remove_file(folder.path("copy/classifier.data")).unwrap();
    folder.write("outside.data", &data);
    os::unix::fs::symlink("../outside.data", folder.path("copy/classifier.data")).unwrap();
    folder.refuse(compile, 1, &["is outside the model's folder"]);
    // A cache of downloads links both files to one store.
    fs::rename(folder.path("copy/model.onnx"), folder.path("stored")).unwrap();
    os::unix::fs::symlink("../stored", folder.path("copy/model.onnx")).unwrap();
    folder.succeed(&format!("{compile} --depfile out.d"));
    assert!(String::from_utf8(folder.read("out.d")).unwrap().contains("copy/classifier.data"));

    let folder = changed(&[("classifier.data", "../outside.data")]);
    folder.write("outside.data", &data);
    folder.refuse(compile, 1, &["`../outside.data`, which is outside the model's folder"]);
}

#[test]
fn gpus_take_weights_from_a_file_and_a_project_keeps_them() {
    let (folder, weights) = (Folder::new(), vec![0.5; 1100 * 1100]);
    let stored = waferc::Array::from_f32(&[1100, 1100], &weights).unwrap();
    let model =
        graphs::Graph::default().input("x", "1100").stored("w", stored.clone()).node("MatMul x,w -> y").output("y");
    folder.write("model.onnx", model.model());
    folder.succeed("compile model.onnx --target cuda --weights-from model.onnx -o project");
    assert_eq!(Arrays::open(folder.path("project/defaults.npz")).unwrap().get("arr_1"), Some(&stored));

    let other = waferc::Array::from_f32(&[1100, 1100], &vec![0.25; weights.len()]).unwrap();
    graphs::arrays(&[("w", other)]).save(folder.path("other.npz")).unwrap();
    let run = "model.onnx --target cuda --emulate --weights-from other.npz";
    assert_eq!(graphs::first_result(&folder, run, &[("x", graphs::floats(&[1.0; 1100]))]), [275.0; 1100]);
    folder.refuse("compile model.onnx --weights-from other.npz -o out.wafer", 2, &["holds no weights"]);
}
