//! The host: the time of its I/O, and the end of its memory.

use std::process::Command;

use crate::support::Folder;

/// A folder with `add.mlir`, which adds two vectors of 4,000 words.
fn with_sum() -> Folder {
    let (folder, vector) = (Folder::new(), "tensor<4000xf32>");
    let body = format!("%0 = stablehlo.add %a, %b : {vector}\nreturn %0 : {vector}");
    folder.write("add.mlir", format!("func.func @main(%a: {vector}, %b: {vector}) -> {vector} {{\n{body}\n}}"));
    folder
}

fn io_cycles(folder: &Folder, plan: &str) -> u64 {
    folder.write("plan.toml", format!("version = 1\n{plan}"));
    folder.json("run add.mlir --region 4x32 --plan plan.toml")["io_cycles"].as_u64().unwrap()
}

#[test]
fn host_words_pass_a_ramp_one_a_cycle() {
    let folder = with_sum();
    let on_one_pe = |name| format!("[[layout]]\ntensor = \"{name}\"\nx = \"owner\"\ny = \"owner\"\n");
    assert!(io_cycles(&folder, "") < 2000);
    assert!(io_cycles(&folder, &on_one_pe("arg0")) >= 4000);
    assert!(io_cycles(&folder, &["arg0", "arg1", "out0"].map(on_one_pe).concat()) >= 3 * 4000);
}

#[test]
fn host_words_travel_from_the_edge() {
    let folder = with_sum();
    // On wse3 a hop takes two cycles, and the words go both in and out.
    assert!(io_cycles(&folder, "[[region]]\nat = [400, 0]\n") >= 2 * 2 * 400);
}

#[test]
fn the_rate_of_a_stream_counts_its_io() {
    let folder = with_sum();
    let [one, stream] = ["", "--stream 4"].map(|options| folder.json(&format!("run add.mlir --region 4x4 {options}")));
    let [cycles, io] = ["cycles", "io_cycles"].map(|key| one[key].as_f64().unwrap());
    let interval = stream["interval_cycles"].as_f64().unwrap();
    assert!(io > cycles && (interval - io - cycles).abs() < 0.1 * cycles, "{one} {stream}");
}

#[test]
fn a_limit_on_memory_gives_an_error_and_no_panic() {
    let folder = with_sum();
    let all_reduce = "collective all-reduce --region 700x700 --words 1";
    for (mebibytes, command) in [(700, "compile add.mlir -o add.wafer"), (400, all_reduce), (700, all_reduce)] {
        let script = format!("ulimit -v {}; exec \"$0\" {command} --diagnostics json", mebibytes << 10);
        let mut shell = Command::new("sh");
        shell.current_dir(folder.path("")).env("RAYON_NUM_THREADS", "2");
        let output = shell.args(["-c", &script, env!("CARGO_BIN_EXE_waferc")]).output().unwrap();
        let record: serde_json::Value = serde_json::from_slice(&output.stderr).unwrap_or_else(|_| panic!("{output:?}"));
        assert!(output.status.code() == Some(1) && record["remedy"].as_str().unwrap().contains("memory"), "{record}");
    }
    assert!(!folder.path("add.wafer").exists());
}
