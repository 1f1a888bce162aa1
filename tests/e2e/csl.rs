//! Programs on `cs2` and `cs3`, and their exports as CSL.

use std::fs;

use waferc::{Array, Arrays, Element, Model, Target};

use crate::support::{Folder, on_region, root, run};

const RUN: &str = "run csl/layout.csl --inputs inputs.npz --expect outputs.npz --rtol 0 --atol 0";

/// Exports a model to `csl`, and saves the artifact's results for `inputs.npz`.
fn export(folder: &Folder, model: &str, mapping: &str) {
    folder.succeed(&format!("compile {model} {mapping} -o model.wafer"));
    if !folder.path("inputs.npz").exists() {
        let artifact = waferc::Artifact::open(folder.path("model.wafer")).unwrap();
        artifact.random_inputs(1).unwrap().save(folder.path("inputs.npz")).unwrap();
    }
    folder.succeed("run model.wafer --inputs inputs.npz --outputs outputs.npz");
    folder.succeed("export model.wafer --csl csl");
}

#[test]
fn every_stored_model_is_right_and_gives_the_same_bits_through_its_csl() {
    let mut names = Vec::from_iter(fs::read_dir(root().join("models")).unwrap().map(|it| it.unwrap().file_name()));
    names.retain(|name| root().join("models").join(name).join("model.mlir").exists());
    names.sort();
    for (at, name) in names.iter().enumerate() {
        let (folder, case) = (Folder::new(), format!("models/{}", name.display()));
        folder.write("inputs.npz", folder.read(&format!("{case}/inputs.npz")));
        export(&folder, &format!("{case}/model.mlir"), &format!("--target cs{} --region 8x6", 2 + at % 2));
        folder.succeed("run csl/layout.csl --inputs inputs.npz --outputs exported.npz");
        assert!(folder.read("exported.npz") == folder.read("outputs.npz"), "{case}");
        let own: serde_json::Value = serde_json::from_slice(&folder.read(&format!("{case}/case.json"))).unwrap();
        let expected = format!("--expect {case}/expected.npz --rtol {} --atol {}", own["rtol"], own["atol"]);
        folder.succeed(&format!("run model.wafer --inputs inputs.npz {expected}"));
    }
}

#[test]
fn stages_are_exported_as_one_program_each() {
    let folder = Folder::new();
    export(&folder, "models/llama_block/model.mlir", "--target cs3 --regions 2");
    assert!(folder.path("csl/region1.csl").exists());
    assert_eq!(folder.json(RUN)["matches"], true);
}

#[test]
fn faults_planted_in_the_text_are_caught() {
    let folder = Folder::new();
    export(&folder, "small.mlir", "--target cs3 --region 4x3");
    folder.succeed(RUN);
    let plants = [
        ("region0.csl", "@fsubs(", "@fadds(", "differ"),
        ("region0.csl", "@fsubs(", "@fdivs(", "fdivs"),
        ("region0.csl", "var memory: [", "var spare: [12288]u32;\nvar memory: [", "bytes"),
        ("region0.csl", "system.unblock_cmd_stream();", "", "unblock_cmd_stream"),
        ("layout.csl", "EAST", "WEST", ".csl"),
        ("layout.csl", "@get_color(0)", "@get_color(24)", "24"),
    ];
    for (file, sound, faulty, naming) in plants {
        let path = format!("csl/{file}");
        let text = String::from_utf8(folder.read(&path)).unwrap();
        assert!(text.contains(sound), "{file} has no {sound}");
        folder.write(&path, text.replace(sound, faulty));
        let outcome = folder.attempt(RUN);
        assert!(
            outcome.status != 0 && (outcome.stdout.clone() + &outcome.stderr).contains(naming),
            "{faulty}: {outcome:#?}"
        );
        folder.write(&path, text);
    }
}

#[test]
fn what_csl_cannot_say_is_refused_and_nothing_is_written() {
    let folder = Folder::new();
    folder.write("dead.json", r#"{"version": 1, "width": 4, "height": 4, "dead_pes": [[1, 1]]}"#);
    let cases = [
        ("--region 3x3", &["wse3", "--target cs3"][..]),
        ("--target cs3 --region 3x3 --defects dead.json", &["--defects"]),
    ];
    for (mapping, naming) in cases {
        folder.succeed(&format!("compile small.mlir {mapping} -o small.wafer"));
        folder.refuse("export small.wafer --csl csl", 1, naming);
        assert!(!folder.path("csl").exists());
    }
    export(&folder, "small.mlir", "--target cs2 --region 2x2");
    folder.refuse(&format!("{RUN} --target cs3"), 1, &["layout.csl", "--target cs2"]);
}

#[test]
fn names_stay_text_in_an_export() {
    let (folder, name) = (Folder::new(), r#"x\0A@assert(false);\22$(touch made)`touch made`"#);
    let model = format!(
        r#"module @"{name}" {{ func.func @main(%a: tensor<8xf32> loc("{name}")) -> tensor<8xf32> {{
          %0 = stablehlo.add %a, %a : tensor<8xf32> loc("{name}":1:1)
          return %0 : tensor<8xf32>
        }} }}"#
    );
    folder.write("named.mlir", model);
    export(&folder, "named.mlir", "--target cs3 --region 2x1");
    folder.succeed(RUN);
    for file in ["layout.csl", "region0.csl", "compile.sh", "run.py"] {
        let text = String::from_utf8(folder.read(&format!("csl/{file}"))).unwrap();
        assert!(text.lines().all(|line| !line.contains("touch") || line.trim_start().starts_with("//")), "{text}");
    }
}

/// The results of an op on all pairs of these values, on a target.
fn table(op: &str, element: Element, values: &[u32], target: &str) -> Vec<u32> {
    let ty = format!("tensor<{}x{element}>", values.len().pow(2)).replace("xu", "xui");
    let mask = format!("tensor<{}xi1>", values.len().pow(2));
    let line = match op.split_once(' ') {
        Some(("unary", op)) => {
            format!("%0 = {op} %a : {ty}{}", if op.starts_with("chlo") { format!(" -> {ty}") } else { String::new() })
        }
        Some((_, direction)) => format!(
            "%p = stablehlo.compare {direction}, %a, %b : ({ty}, {ty}) -> {mask}\n%0 = stablehlo.select %p, %a, %b : {mask}, {ty}"
        ),
        None => format!("%0 = stablehlo.{op} %a, %b : {ty}"),
    };
    let text = format!("func.func @main(%a: {ty}, %b: {ty}) -> {ty} {{\n{line}\nreturn %0 : {ty}\n}}");
    let mut mapping = on_region([1, 1]);
    mapping.target = Target::open(target).unwrap();
    let artifact = Model::new(text, "table.mlir").compile(&mapping).unwrap();
    let mut inputs = Arrays::default();
    for (name, step) in [("arg0", values.len()), ("arg1", 1)] {
        let bytes = (0..values.len().pow(2)).flat_map(|at| values[at / step % values.len()].to_le_bytes());
        inputs.insert(name, Array::new(element, &[values.len().pow(2)], bytes.collect()).unwrap());
    }
    crate::support::bits(&run(&artifact, &inputs)).as_chunks().0.iter().map(|&it| u32::from_le_bytes(it)).collect()
}

#[test]
fn what_has_no_vector_form_keeps_its_meaning_at_nan_and_infinity() {
    let edges = [0.0, 1e-30, 0.1, 0.5, 1.0, 1.5, 2.5, 3.0, 77.7, 8_388_609.0, 1e20, f32::MAX, f32::INFINITY, f32::NAN];
    let floats = Vec::from_iter(edges.iter().flat_map(|&edge| [edge, -edge].map(f32::to_bits)));
    let exact =
        ["minimum", "maximum", "compare LT", "compare GE", "compare EQ", "compare NE"].map(|op| (op.to_owned(), 0));
    let rounded = ["floor", "ceil", "round_nearest_even", "sign", "abs"].map(|op| (format!("unary stablehlo.{op}"), 0));
    let routines =
        ["sqrt", "rsqrt", "exponential", "log", "tanh", "logistic"].map(|op| (format!("unary stablehlo.{op}"), 4));
    for (op, ulps) in exact.into_iter().chain(rounded).chain(routines).chain([("divide".into(), 1)]) {
        let [real, ideal] = ["cs3", "wse3"].map(|target| table(&op, Element::F32, &floats, target));
        for (at, (found, expected)) in real.into_iter().zip(ideal).enumerate() {
            let [a, b, value, right] =
                [floats[at / floats.len()], floats[at % floats.len()], found, expected].map(f32::from_bits);
            let allowed = if right.is_finite() && right != 0.0 { ulps } else { 0 };
            assert!(
                found.abs_diff(expected) <= allowed || value.is_nan() && right.is_nan(),
                "{op} of {a}, {b} is {value}, not {right}"
            );
        }
    }
}

#[test]
fn integers_in_halves_carry_and_compare_as_whole_ones() {
    let edges = [0, 1, 2, 15, 16, 31, 32, 0x7fff, 0x8000, 0xffff, 0x1_0000, 0x1234_abcd, 0x7fff_ffff_u32];
    let values = Vec::from_iter(edges.iter().flat_map(|&edge| [edge, !edge]));
    let ops = ["add", "subtract", "multiply", "maximum", "minimum", "xor", "shift_left", "compare LT", "compare EQ"];
    for (op, element) in ops.into_iter().flat_map(|op| [(op, Element::I32), (op, Element::U32)]) {
        assert!(table(op, element, &values, "cs2") == table(op, element, &values, "wse2"), "{op} of {element}");
    }
}
