//! Whole models: stages, weights and caches that stay, several wafers, and weights that are streamed.

use std::collections::BTreeSet;
use std::fs;

use serde_json::Value;
use waferc::{Array, Arrays, Artifact, Mapping, Model, RunOptions, Session, Tolerance, Weights};

use crate::regions::layers;
use crate::support::{Folder, bits, on_region, root, run};

const LLAMAS: [&str; 3] = ["llama_decode", "llama_decode_scanned", "llama_prefill"];

/// Runs one of the scaled-down models, and holds it to JAX's results.
pub fn as_jax(folder: &Folder, name: &str, mapping: &str) -> Value {
    let data = format!("--inputs models/whole/{name}/inputs.npz --expect models/whole/{name}/expected.npz");
    folder.json(format!("run models/whole/{name}/model.mlir {data} --rtol 1e-3 --atol 1e-3 {mapping}").trim())
}

pub fn number(summary: &Value, key: &str) -> u64 {
    summary[key].as_u64().unwrap_or_else(|| panic!("no {key} in {summary}"))
}

fn small_wafer(folder: &Folder, name: &str, [width, height]: [u32; 2], dead: &str) {
    folder.write(name, format!(r#"{{"version": 1, "width": {width}, "height": {height}, "dead_pes": [{dead}]}}"#));
}

#[test]
fn each_model_scaled_down_gives_jax_results_in_its_pinned_cycles() {
    let folder = Folder::new();
    let names = fs::read_dir(root().join("models/whole")).unwrap().map(|entry| entry.unwrap().file_name());
    let names = BTreeSet::from_iter(names.map(|name| name.into_string().unwrap()));
    assert_eq!(names.len(), 10);
    let row = |name: &String| {
        let summary = as_jax(&folder, name, "--defects defect-maps/sample.json");
        format!("{name} {} {}\n", number(&summary, "pes"), number(&summary, "predicted_cycles"))
    };
    let (path, found) = (root().join("tests/e2e/whole_cycles.txt"), String::from_iter(names.iter().map(row)));
    if std::env::var_os("BLESS").is_some() {
        fs::write(&path, &found).unwrap();
    }
    assert_eq!(
        found,
        fs::read_to_string(path).unwrap(),
        "PEs or predicted cycles changed; if that is meant, run with BLESS=1"
    );
}

#[test]
fn a_loop_over_layers_is_cut_into_stages() {
    let folder = Folder::new();
    for (name, regions) in LLAMAS.into_iter().zip([6, 3, 2]).chain([("gpt2", 3)]) {
        let summary = as_jax(&folder, name, &format!("--defects defect-maps/sample.json --regions {regions}"));
        assert_eq!(number(&summary, "regions"), regions);
    }
}

#[test]
fn heads_need_no_regrouping_and_callers_keep_their_shapes() {
    let (folder, model) = (Folder::new(), "models/whole/llama_decode/model.mlir");
    for mapping in ["--target wse2 --region 8x8 --weights arg0-arg56", "--target wse2 --region 4x4"] {
        let dumps = folder.dump(model, mapping);
        folder.resume_each(&dumps, mapping);
        assert_eq!(as_jax(&folder, "llama_decode", mapping)["exchanges"], 0);
        let inputs = Arrays::open(folder.path("models/whole/llama_decode/inputs.npz")).unwrap();
        for port in Artifact::open(folder.path("whole.wafer")).unwrap().arguments() {
            assert_eq!(port.shape, inputs.get(&port.name).unwrap().shape());
        }
    }
}

#[test]
fn a_batch_that_does_not_fit_is_taken_in_strips() {
    let (x, w, wide) = ("tensor<64x4xf32>", "tensor<4x256xf32>", "tensor<64x256xf32>");
    let text = format!(
        "func.func @main(%x: {x}, %w: {w}) -> {x} {{
         %0 = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0] : ({x}, {w}) -> {wide}
         %1 = stablehlo.tanh %0 : {wide}
         %2 = stablehlo.dot_general %1, %w, contracting_dims = [1] x [1] : ({wide}, {w}) -> {x}
         return %2 : {x}\n}}"
    );
    let folder = Folder::new();
    folder.write("wide.mlir", text);
    folder.succeed("run wide.mlir --region 4x4 --outputs whole.npz");
    // The hidden layer alone takes 65,536 bytes.
    folder.succeed("run wide.mlir --region 1x1 --expect whole.npz");
}

#[test]
fn attention_that_does_not_fit_is_taken_head_by_head() {
    let (x, scores, sums) = ("tensor<48x6x2xf32>", "tensor<6x48x48xf32>", "tensor<6x48xf32>");
    let text = format!(
        "func.func @main(%q: {x}, %k: {x}) -> (tensor<6x2x48xf32>, {sums}) {{
         %0 = stablehlo.dot_general %q, %k, batching_dims = [1] x [1], contracting_dims = [2] x [2] : ({x}, {x}) -> {scores}
         %1 = stablehlo.exponential %0 : {scores}
         %zero = stablehlo.constant dense<0.0> : tensor<f32>
         %2 = stablehlo.reduce(%1 init: %zero) applies stablehlo.add across dimensions = [2] : ({scores}, tensor<f32>) -> {sums}
         %3 = stablehlo.broadcast_in_dim %2, dims = [0, 1] : ({sums}) -> {scores}
         %4 = stablehlo.divide %1, %3 : {scores}
         %5 = stablehlo.dot_general %k, %4, batching_dims = [1] x [0], contracting_dims = [0] x [2] : ({x}, {scores}) -> tensor<6x2x48xf32>
         return %5, %2 : tensor<6x2x48xf32>, {sums}\n}}"
    );
    let folder = Folder::new();
    folder.write("heads.mlir", text);
    folder.succeed("run heads.mlir --region 4x4 --outputs whole.npz");
    // The scores alone take 55,296 bytes.
    folder.succeed("run heads.mlir --region 1x1 --expect whole.npz");
    folder.resume_each(&folder.dump("heads.mlir", "--region 1x1"), "--region 1x1");
}

fn decoder(name: &str, weights: &str, mapping: Mapping) -> (Artifact, Arrays) {
    let (case, mut mapping) = (root().join("models/whole").join(name), mapping);
    mapping.weights = vec![weights.into()];
    let artifact = Model::open(case.join("model.mlir")).unwrap().compile(&mapping).unwrap();
    (artifact, Arrays::open(case.join("inputs.npz")).unwrap())
}

#[test]
fn weights_and_caches_stay_between_calls() {
    let mut staged = Mapping::default();
    staged.regions = Some(3);
    for (name, weights, mapping) in [("llama_decode", 57, on_region([5, 4])), ("llama_decode_scanned", 12, staged)] {
        let (artifact, mut all) = decoder(name, &format!("arg0-arg{}", weights - 1), mapping);
        let (mut session, caches) = (Session::new(artifact.clone()), artifact.results().len() - 1);
        let (token, start) = (format!("arg{weights}"), format!("arg{}", weights + caches + 1));
        for step in 0..3_i32 {
            let mut fresh = Arrays::default();
            fresh.insert(&token, Array::new(waferc::Element::I32, &[1], (5 * step).to_le_bytes().into()).unwrap());
            fresh.insert(&start, Array::new(waferc::Element::I32, &[], (2 + step).to_le_bytes().into()).unwrap());
            fresh.iter().for_each(|(name, array)| all.insert(name, array.clone()));
            let (alone, kept) = (
                run(&artifact, &all),
                session.call(if step == 0 { &all } else { &fresh }, &RunOptions::default()).unwrap(),
            );
            let logits = alone.outputs.get("out0").unwrap();
            assert_eq!(Vec::from_iter(kept.outputs.iter()), [("out0", logits)], "{name}, step {step}");
            // The logits and two numbers pass through the host, and nothing else.
            assert!(kept.io_cycles < 100, "{}", kept.io_cycles);
            for cache in 1..=caches {
                let new = alone.outputs.get(&format!("out{cache}")).unwrap();
                assert_eq!(session.read(&format!("out{cache}")).unwrap().as_ref(), Some(new));
                all.insert(format!("arg{}", weights + cache), new.clone());
            }
        }
        let refusal = session.call(&Arrays::default(), &RunOptions::default()).unwrap_err().to_string();
        assert!(refusal.contains(&token) && !refusal.contains("arg0 ("), "{refusal}");
    }
}

#[test]
fn donated_arguments_end_as_their_results_however_they_are_read() {
    let t = "tensor<5x6xf32>";
    let text = format!(
        "func.func @main(%a: {t} {{tf.aliasing_output = 0 : i32}}, %b: {t} {{tf.aliasing_output = 1 : i32}},
                         %c: {t} {{tf.aliasing_output = 2 : i32}}) -> ({t}, {t}, {t}, {t}, {t}) {{
         %0 = stablehlo.negate %c : {t}
         %1 = stablehlo.add %0, %a : {t}
         return %b, %a, %1, %0, %a : {t}, {t}, {t}, {t}, {t}\n}}"
    );
    let [donating, plain] = [text.clone(), text.replace("tf.aliasing_output", "other.note")]
        .map(|text| Model::new(text, "swap.mlir").compile(&on_region([2, 3])).unwrap());
    let (mut inputs, mut session) = (plain.random_inputs(3).unwrap(), Session::new(donating));
    for step in 0..3 {
        session.call(&if step == 0 { inputs.clone() } else { Arrays::default() }, &RunOptions::default()).unwrap();
        for (at, (name, array)) in run(&plain, &inputs).outputs.iter().enumerate() {
            assert_eq!(session.read(name).unwrap().as_ref(), Some(array), "{name} in step {step}");
            inputs.insert(format!("arg{at}"), array.clone());
        }
    }
}

fn safetensors(arrays: &[(&str, &Array)]) -> Vec<u8> {
    let (mut header, mut data) = (serde_json::json!({"__metadata__": {"format": "np"}}), Vec::new());
    for (name, array) in arrays {
        let offsets = [data.len(), data.len() + array.bytes().len()];
        header[name] = serde_json::json!({"dtype": "F32", "shape": array.shape(), "data_offsets": offsets});
        data.extend_from_slice(array.bytes());
    }
    let header = format!("{header}  ");
    [&(header.len() as u64).to_le_bytes(), header.as_bytes(), &data].concat()
}

#[test]
fn weights_are_loaded_by_name_from_files_of_either_format() {
    let folder = Folder::new();
    let (artifact, all) = decoder("llama_prefill", "arg0-arg56", on_region([6, 6]));
    artifact.save(folder.path("a.wafer")).unwrap();
    let (mut zipped, mut tokens, arrays) = (Arrays::default(), Arrays::default(), Vec::from_iter(all.iter()));
    arrays[..20].iter().for_each(|&(name, array)| zipped.insert(name, array.clone()));
    tokens.insert("arg57", arrays[57].1.clone());
    zipped.save(folder.path("first.npz")).unwrap();
    tokens.save(folder.path("tokens.npz")).unwrap();
    let rest = safetensors(&arrays[20..57]);
    folder.write("rest.safetensors", &rest);
    let command = "run a.wafer --inputs tokens.npz --weights-from first.npz";
    folder.succeed(&format!(
        "{command} --weights-from rest.safetensors --stream 2 --expect models/whole/llama_prefill/expected.npz"
    ));

    let (weights, mut options) =
        (Weights::open(["first.npz", "rest.safetensors"].map(|it| folder.path(it))).unwrap(), RunOptions::default());
    options.weights = Some(&weights);
    assert_eq!(bits(&artifact.run(&tokens, &options).unwrap()), bits(&run(&artifact, &all)));
    assert_eq!(Arrays::open(folder.path("rest.safetensors")).unwrap().get("arg33"), all.get("arg33"));

    let index = |map: &str| folder.write("shards.index.json", format!("\u{feff}{{\r\n\"weight_map\": {{{map}}}}}"));
    let sharded = "run a.wafer --inputs tokens.npz --weights-from shards.index.json";
    index(r#""arg0": "first.npz", "arg20": "rest.safetensors", "arg21": "rest.safetensors""#);
    folder.succeed(&format!("{sharded} --expect models/whole/llama_prefill/expected.npz"));
    for (map, naming) in [
        (r#""arg20": "first.npz""#, "puts `arg20` in first.npz, which lacks it"),
        (r#""arg0": "../first.npz""#, "outside the index's folder"),
        (r#""arg0": "absent.npz""#, "absent.npz"),
        (r#""arg0": 1"#, "no index of shards"),
    ] {
        index(map);
        folder.refuse(sharded, 1, &[naming]);
    }

    folder.refuse(command, 1, &["arg20", "is missing"]);
    folder.refuse(&format!("{command} --weights-from first.npz"), 1, &["`arg0` is in first.npz too"]);
    folder.write("cut.safetensors", &rest[..rest.len() - 4]);
    folder.refuse(
        &format!("{command} --weights-from cut.safetensors"),
        1,
        &["cut.safetensors", "`arg56` lies outside"],
    );
    folder.write("other.safetensors", safetensors(&[&arrays[20..56], &[("arg56", arrays[0].1)]].concat()));
    folder.refuse(
        &format!("{command} --weights-from other.safetensors"),
        1,
        &["other.safetensors", "arg56 is f32[50,24]"],
    );
}

#[test]
fn a_pipeline_runs_over_several_wafers() {
    let folder = Folder::new();
    small_wafer(&folder, "a.json", [12, 7], "[5, 2]");
    small_wafer(&folder, "b.json", [12, 7], "[7, 4], [3, 1]");
    // Its weights fill 128 PEs, and a wafer has 83.
    folder.write("deep.mlir", layers(96, 128));
    folder.succeed("run deep.mlir --region 16x16 --outputs whole.npz");
    folder.refuse("compile deep.mlir --defects a.json -o a.wafer", 1, &["6293504 bytes", "it fits with --wafers 3"]);

    let maps = "--defects a.json --defects b.json --defects a.json --defects b.json";
    let summary = folder.json(&format!("run deep.mlir {maps} --expect whole.npz --stream 2"));
    assert!((3..=4).contains(&number(&summary, "wafers")), "{summary}");
    let error = number(&summary, "predicted_cycles") as f64 / number(&summary, "latency_cycles") as f64 - 1.0;
    assert!(error.abs() < 0.1, "{summary}");

    let dumps = folder.dump("deep.mlir", maps);
    folder.resume_each(&dumps[dumps.len() - 5..], maps);
    folder.refuse("check whole.wafer --defects a.json", 1, &["as wafer 1", "dead"]);
    folder.refuse("check whole.wafer --defects a.json --defects b.json", 2, &["2 defect maps for"]);
    folder.succeed("remap whole.wafer --defects a.json -o same.wafer");
    folder.succeed("run same.wafer --defects a.json --expect whole.npz");
}

#[test]
fn weights_that_do_not_fit_are_streamed_beside_the_arithmetic() {
    let folder = Folder::new();
    folder.write("deep.mlir", layers(40, 64).replace("<4x", "<16x"));
    folder.succeed("run deep.mlir --region 8x8 --outputs whole.npz");
    folder.refuse("run deep.mlir --region 2x3", 1, &["does not fit"]);
    let streamed = "run deep.mlir --region 2x3 --weights arg1-arg40 --expect whole.npz";
    let summary = folder.json(streamed);
    assert_eq!(number(&summary, "streamed_bytes"), 40 * 64 * 64 * 4);
    assert!(
        (number(&summary, "predicted_cycles") as f64 / number(&summary, "cycles") as f64 - 1.0).abs() < 0.1,
        "{summary}"
    );

    // With few microthreads, each weight must have come before the arithmetic goes on. With two channels, rows share one.
    folder.write("few.toml", "version = 1\nname = \"few\"\nextends = \"wse3\"\nmicrothreads = 4\n");
    folder.write(
        "two.toml",
        "version = 1\nname = \"two\"\nextends = \"wse3\"\nhost_channels = 2\nhost_word_cycles = 9\n",
    );
    let [in_turn, slow] =
        ["few", "two"].map(|target| folder.json(&format!("{streamed} --target {target}.toml --stream 2")));
    assert!(number(&summary, "cycles") + 39 * 2500 < number(&in_turn, "latency_cycles"), "{summary} {in_turn}");
    assert!(number(&slow, "latency_cycles") > 40 * 64 * 64 / 2 * 9, "{slow}");

    let mapping = "--region 2x3 --weights arg1-arg40";
    folder.resume_each(&folder.dump("deep.mlir", mapping), mapping);
}

#[test]
fn a_whole_model_streams_on_a_wafer_that_cannot_hold_it() {
    let folder = Folder::new();
    small_wafer(&folder, "tiny.json", [2, 1], "");
    for (name, weights) in LLAMAS[..2].iter().zip(["arg0-arg56", "arg0-arg11"]) {
        let summary = as_jax(&folder, name, &format!("--defects tiny.json --weights {weights}"));
        assert!(number(&summary, "streamed_bytes") > 40_000, "{summary}");
    }
    let (artifact, inputs) = decoder("llama_decode", "arg0-arg56", on_region([1, 1]));
    let (mut session, mut fresh) = (Session::new(artifact.clone()), Arrays::default());
    let first = session.call(&inputs, &RunOptions::default()).unwrap();
    ["arg57", "arg70"].into_iter().for_each(|name| fresh.insert(name, inputs.get(name).unwrap().clone()));
    assert_eq!(bits(&session.call(&fresh, &RunOptions::default()).unwrap()), bits(&first));
    let expected = Arrays::open(root().join("models/whole/llama_decode/expected.npz")).unwrap();
    assert!(
        artifact
            .compare(&run(&artifact, &inputs), &expected, Tolerance::default())
            .unwrap()
            .iter()
            .all(|it| it.differing == 0)
    );
}

#[test]
fn timings_name_each_pass() {
    let outcome = Folder::new().attempt("compile small.mlir -o a.wafer --timings --json");
    assert!(serde_json::from_str::<Value>(&outcome.stdout).is_ok());
    for pass in
        waferc::Pass::all().take(12).map(|pass| pass.to_string()).chain(["emit", "check", "in all"].map(Into::into))
    {
        assert!(outcome.stderr.contains(&format!("\n  {pass} ")), "{pass} in {}", outcome.stderr);
    }
}
