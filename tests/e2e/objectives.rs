//! Each objective makes its own figure best, and the report shows what the search weighed.

use serde_json::Value;

use crate::support::Folder;
use crate::whole::number;

const BLOCK: &str = "m.mlir";

#[test]
fn each_objective_wins_its_own_figure() {
    let folder = Folder::new();
    let (x, w) = ("tensor<32xf32>", "tensor<32x32xf32>");
    let layer = |at: usize| {
        format!(
            "%p{at} = stablehlo.dot_general %x{at}, %w{at}, contracting_dims = [0] x [0] : ({x}, {w}) -> {x}
             %x{} = stablehlo.tanh %p{at} : {x}\n",
            at + 1
        )
    };
    let (weights, body) =
        (String::from_iter((0..4).map(|at| format!("%w{at}: {w}, "))), String::from_iter((0..4).map(layer)));
    folder.write(BLOCK, format!("func.func @main({weights}%x0: {x}) -> {x} {{\n{body}return %x4 : {x}\n}}"));
    let run = |objective| folder.json(&format!("run {BLOCK} --weights arg0-arg3 --stream 6 --objective {objective}"));
    let [latency, throughput, pes] = ["latency", "Throughput", "pes"].map(run);
    for (best, key) in [(&latency, "latency_cycles"), (&throughput, "interval_cycles"), (&pes, "pes")] {
        let mut others = [&latency, &throughput, &pes].into_iter().filter(|&other| other != best);
        assert!(
            others.clone().count() == 2 && others.all(|it| best[key].as_f64().unwrap() < it[key].as_f64().unwrap()),
            "{key}: {best}"
        );
    }
    folder.refuse(&format!("run {BLOCK} --objective speed"), 2, &["latency, throughput or pes"]);
    folder.refuse(&format!("run {BLOCK} --objective pes --target cuda"), 2, &["--objective is for wafers"]);
}

#[test]
fn the_report_shows_the_trade_between_pes_and_cycles() {
    let folder = Folder::new();
    let summary = folder.json("compile small.mlir -o a.wafer");
    folder.succeed("run a.wafer --report r.json --report r.md");
    let report: Value = serde_json::from_slice(&folder.read("r.json")).unwrap();
    let trade =
        Vec::from_iter(report["trade"].as_array().unwrap().iter().map(|it| (number(it, "pes"), number(it, "cycles"))));
    assert!(trade.len() > 1 && trade.is_sorted_by(|a, b| a.0 < b.0 && a.1 > b.1), "{trade:?}");
    assert!(trade.iter().any(|plan| plan.0 == number(&summary, "pes")), "{trade:?}");
    assert!(String::from_utf8(folder.read("r.md")).unwrap().contains("this plan"));
}
