//! Advice that has been compiled, and advice on what the host moves.

use serde_json::Value;

use super::{product, read};
use crate::support::Folder;

fn advice(folder: &Folder, command: &str) -> Vec<Value> {
    folder.succeed(&format!("{command} --report r.json"));
    read(folder, "r.json")["advice"].as_array().unwrap().clone()
}

/// The words of its options. An estimate has none.
fn options(advice: &Value) -> Vec<&str> {
    advice["options"].as_array().into_iter().flatten().map(|word| word.as_str().unwrap()).collect()
}

/// Runs a command again with each option that it advises, holds that to half its promise, and gives the options.
fn follow(folder: &Folder, command: &str) -> Vec<String> {
    let (before, mut followed) = (folder.json(command), Vec::new());
    for advice in advice(folder, command) {
        let (options, key) = (options(&advice), advice["of"].as_str().unwrap());
        assert_eq!(advice["estimate"] == true, options.is_empty(), "{advice}");
        if options.is_empty() {
            assert!(!advice["reason"].as_str().unwrap().contains("--"), "an estimate names an option: {advice}");
            continue;
        }
        let output = folder.command(command).args(&options).arg("--json").output().unwrap();
        assert!(output.status.success(), "{output:?}");
        let after: Value = serde_json::from_slice(&output.stdout).unwrap();
        let saved = before[key].as_f64().unwrap() - after[key].as_f64().unwrap();
        assert!(saved > 0.0 && saved >= advice["saves_up_to"].as_f64().unwrap() / 2.0, "{saved} by {advice}");
        followed.push(options.join(" "));
    }
    followed
}

#[test]
fn each_option_that_is_advised_wins_half_its_promise_and_none_that_loses_is_shown() {
    let folder = Folder::new();
    folder.write("gemm.mlir", product("f32", [48, 32, 40]));
    // A smaller region is tried too, and loses.
    let followed = follow(&folder, "run gemm.mlir --region 2x2");
    assert!(followed.iter().filter(|it| it.starts_with("--region")).eq(["--region 8x8"]), "{followed:?}");
    assert!(read(&folder, "r.json")["trials"]["compiled"].as_u64() > Some(2));
    folder.write("gemv.mlir", product("f32", [1, 96, 64]));
    assert!(follow(&folder, "run gemv.mlir --region 8x8").contains(&"--weights arg1".into()));

    folder.write("plan.toml", "version = 1\n[[layout]]\ntensor = \"arg0\"\nx = \"owner\"\ny = \"owner\"");
    assert!(follow(&folder, "run gemm.mlir --region 8x8 --plan plan.toml").contains(&"--pin arg0: any, any".into()));
}

#[test]
fn the_like_weights_of_all_layers_are_advised_as_one_run() {
    let (folder, [row, square]) = (Folder::new(), ["tensor<1x32xf32>", "tensor<32x32xf32>"]);
    let arguments = String::from_iter((1..=12).map(|at| format!(", %w{at}: {square}")));
    let layers = String::from_iter((1..=12).map(|at| {
        format!(
            "%x{at} = stablehlo.dot_general %x{}, %w{at}, contracting_dims = [1] x [0] : ({row}, {square}) -> {row}\n",
            at - 1
        )
    }));
    folder.write(
        "deep.mlir",
        format!("func.func @main(%x0: {row}{arguments}) -> {row} {{\n{layers}return %x12 : {row}\n}}"),
    );
    assert!(follow(&folder, "run deep.mlir --region 8x8").contains(&"--weights arg1-arg12".into()));
}

#[test]
fn trials_keep_to_their_number_and_say_what_is_left() {
    let folder = Folder::new();
    folder.write("gemm.mlir", product("f32", [48, 32, 40]));
    let trials = |command: &str| {
        let tried = advice(&folder, command).iter().filter(|it| !options(it).is_empty()).count();
        (tried, read(&folder, "r.json")["trials"].clone())
    };
    let (tried, none) = trials("compile gemm.mlir --region 2x2 -o a.wafer --trials 0");
    assert!(tried == 0 && none["compiled"] == 0 && none["untried"][0][1] == "4x4", "{none}");
    let (tried, one) = trials("compile gemm.mlir --region 2x2 -o b.wafer --trials 1");
    assert!(tried == 1 && one["compiled"] == 1 && one["untried"][0] == none["untried"][1], "{one}");
    assert!(folder.read("a.wafer") == folder.read("b.wafer"));
    assert_eq!(trials("run a.wafer"), (0, Value::Null));
}

#[test]
fn an_artifact_that_keeps_its_trials_gives_the_advice_of_its_model() {
    let folder = Folder::new();
    folder.write("gemm.mlir", product("f32", [48, 32, 40]));
    folder.succeed("compile gemm.mlir --region 2x2 -o kept.wafer --keep-trials");
    let [kept, direct] = ["run kept.wafer", "run gemm.mlir --region 2x2"].map(|command| advice(&folder, command));
    assert!(kept == direct && options(&kept[0]) == ["--region", "8x8"], "{kept:?}");
}

#[test]
fn a_program_too_large_for_the_fixed_budget_still_gets_its_likeliest_trial() {
    let (folder, vector) = (Folder::new(), "tensor<1024xf32>");
    // Each argument is an op of its own, and so a step.
    let each = |form: &dyn Fn(usize) -> String, between| Vec::from_iter((0..450).map(form)).join(between);
    let (arguments, types) = (each(&|at| format!("%x{at}: {vector}"), ", "), each(&|_| vector.into(), ", "));
    let ops = each(&|at| format!("%y{at} = stablehlo.multiply %x{at}, %x{at} : {vector}"), "\n");
    let results = each(&|at| format!("%y{at}"), ", ");
    folder.write(
        "wide.mlir",
        format!("func.func @main({arguments}) -> ({types}) {{\n{ops}\nreturn {results} : {types}\n}}"),
    );
    let advice = advice(&folder, "compile wide.mlir --region 8x8 --no-check -o a.wafer");
    let trials = &read(&folder, "r.json")["trials"];
    assert!(trials["compiled"] == 1 && trials["untried"] != serde_json::json!([]), "{trials}");
    assert_eq!(options(&advice[0]), ["--region", "16x16"]);
}

#[test]
fn a_pin_on_the_command_line_is_that_of_a_plan() {
    let folder = Folder::new();
    folder.write("gemm.mlir", product("f32", [16; 3]));
    folder.write("plan.toml", "version = 1\n[[layout]]\ntensor = \"arg0\"\nx = \"owner\"\ny = \"owner\"");
    let compile = "compile gemm.mlir --region 4x4";
    for options in ["-o plan --plan plan.toml", "-o pin --pin arg0:owner,owner", "-o free"] {
        folder.succeed(&format!("{compile} {options}"));
    }
    assert!(folder.read("plan") == folder.read("pin") && folder.read("pin") != folder.read("free"));
    folder.refuse(&format!("{compile} -o a --pin arg0"), 2, &["--pin", "arg0: split 1"]);
    folder.refuse(&format!("{compile} -o a --pin arg0:sideways,any"), 2, &["--pin", "sideways"]);
    folder.refuse(&format!("{compile} -o a --pin arg7:owner,any"), 1, &["--pin", "arg7"]);
}

#[test]
fn a_decoders_cache_is_to_be_donated_and_never_kept_as_weights() {
    let (folder, [cache, row, square]) =
        (Folder::new(), ["tensor<256x16xf32>", "tensor<1x16xf32>", "tensor<16x16xf32>"]);
    let decoder = |donation: &str| {
        format!(
            r#"#loc1 = loc("kv_cache")
            func.func @main(%w: {square} loc("w['k']"), %cache: {cache} {donation} loc(#loc1), %x: {row}, %at: tensor<i32>)
                -> ({cache}, tensor<1x256xf32>) {{
              %zero = stablehlo.constant dense<0> : tensor<i32>
              %0 = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0] : ({row}, {square}) -> {row}
              %1 = stablehlo.dynamic_update_slice %cache, %0, %at, %zero : ({cache}, {row}, tensor<i32>, tensor<i32>) -> {cache}
              %2 = stablehlo.dot_general %x, %1, contracting_dims = [1] x [1] : ({row}, {cache}) -> tensor<1x256xf32>
              return %1, %2 : {cache}, tensor<1x256xf32>
            }}"#
        )
    };
    folder.write("plain.mlir", decoder(""));
    folder.write("donated.mlir", decoder("{tf.aliasing_output = 0 : i32}"));
    let is_donation = |advice: &&Value| advice["reason"].as_str().unwrap().contains("donate_argnums");
    let all = advice(&folder, "run plain.mlir --region 8x8 --trials 9");
    let (before, donation) = (read(&folder, "r.json"), all.iter().find(is_donation).unwrap());
    assert!(donation["reason"].as_str().unwrap().contains("out0 as kv_cache (arg1)") && donation["estimate"] == true);
    assert!(all.iter().all(|it| options(it).first() != Some(&"--weights") || !options(it)[1].contains("arg1")));
    // The host's time may be the longer, and is no part of the bound on the cycles.
    assert!(before["lower_bound"]["cycles"].as_u64() < before["cycles"].as_u64());

    assert!(!advice(&folder, "run donated.mlir --region 8x8 --trials 0").iter().any(|it| is_donation(&it)));
    let saved = before["io_cycles"].as_f64().unwrap() - read(&folder, "r.json")["io_cycles"].as_f64().unwrap();
    assert!(saved >= donation["saves_up_to"].as_f64().unwrap() / 2.0, "{saved} by {donation}");
}
