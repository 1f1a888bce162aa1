//! Reports, traces, `waferc diff`, and the search for the first op that diverges. The page is tested in a browser, by
//! `scripts/report_checks.py`.

mod advice;
mod causes;

use serde_json::Value;
use waferc::{Array, Arrays, Element, Report};

use crate::support::{Folder, SMALL, root};

fn read(folder: &Folder, name: &str) -> Value {
    serde_json::from_slice(&folder.read(name)).unwrap()
}

/// The summary and the report of a command, with no other build tried.
fn report(folder: &Folder, command: &str) -> (Value, Value) {
    let output = if command.starts_with("compile") { "-o built" } else { "" };
    let trials = if command.starts_with("cluster") || command.contains("cuda") { "" } else { "--trials 0" };
    (folder.json(&format!("{command} {output} {trials} --report report.json")), read(folder, "report.json"))
}

fn each<'a>(list: &'a Value, key: &'a str) -> impl Iterator<Item = u64> + 'a {
    list.as_array().unwrap().iter().map(move |item| item[key].as_u64().unwrap())
}

fn bound(report: &Value, limit: &str) -> u64 {
    let bounds = report["bounds"].as_array().unwrap();
    bounds.iter().find(|bound| bound["limit"] == limit).unwrap()["cycles"].as_u64().unwrap()
}

fn product(element: &str, [m, k, n]: [usize; 3]) -> String {
    let [a, b, c] = [[m, k], [k, n], [m, n]].map(|[rows, columns]| format!("tensor<{rows}x{columns}x{element}>"));
    format!(
        "func.func @main(%a: {a}, %b: {b}) -> {c} {{
           %0 = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : ({a}, {b}) -> {c}
           return %0 : {c}
         }}"
    )
}

#[test]
fn the_critical_path_covers_each_cycle_once_and_no_bound_reaches_it() {
    let folder = Folder::new();
    let programs = [
        "small.mlir --region 5x3",
        "models/lstm_gru/model.mlir --region 4x4",
        "models/llama_block/model.mlir --regions 3",
        "models/spatial/stencil.mlir",
    ];
    let commands = programs.iter().flat_map(|program| ["compile", "run"].map(|verb| format!("{verb} {program}")));
    for command in commands.chain([format!("run {} --stream 3", programs[2])]) {
        let (summary, report) = report(&folder, &command);
        let (key, basis) =
            if command.starts_with("run") { ("cycles", "simulated") } else { ("predicted_cycles", "predicted") };
        let (cycles, path) = (summary[key].as_u64().unwrap(), &report["critical_path"]);
        assert!(report["cycles"] == cycles && report["basis"] == basis, "{command}");
        assert_eq!(each(&report["ops"], "critical_cycles").sum::<u64>(), cycles, "{command}");
        assert!(each(path, "start").chain([cycles]).eq([0].into_iter().chain(each(path, "end"))), "{command}");
        assert!(each(&report["regions"], "critical_cycles").all(|cycles| cycles > 0), "{command}");
        assert!(each(&report["ops"], "line").chain(each(&report["advice"], "line")).all(|line| line > 0), "{command}");
        // To the cost model, a hand-written kernel is one op.
        let advised = if command.starts_with("compile models/spatial") { 1..=3 } else { 3..=3 };
        assert!(advised.contains(&report["advice"].as_array().unwrap().len()), "{command}");
        let (least, traffic) = (report["lower_bound"]["cycles"].as_u64().unwrap(), &report["traffic"]);
        assert_eq!(least + each(&report["lower_bound"]["gap"], "cycles").sum::<u64>(), cycles, "{command}");
        let hops = [&traffic["hops"][0], &traffic["hops"][1], &traffic["outside_hops"]].map(|it| it.as_u64().unwrap());
        assert!(traffic["wavelet_hops"] == hops.iter().sum::<u64>(), "{command}: {traffic}");
        assert_eq!(hops[2] > 0, command.contains("--regions"), "{command}: {traffic}");
        let limits = ["arithmetic", "ramp", "bisection", "distance"].map(|limit| bound(&report, limit));
        assert!(limits.iter().all(|&bound| bound < cycles) && limits[0] > 0, "{command}: {limits:?} of {cycles}");
    }
}

#[test]
fn predicted_traffic_is_that_of_the_run_and_each_limit_can_set_the_bound() {
    let folder = Folder::new();
    folder.write("gemm.mlir", product("f32", [64; 3]));
    folder.write("dot.mlir", product("f32", [1, 64, 1]));
    let [predicted, simulated] =
        ["compile", "run"].map(|verb| report(&folder, &format!("{verb} gemm.mlir --region 8x8")).1);
    assert_eq!(predicted["traffic"]["hops"], simulated["traffic"]["hops"]);
    assert_eq!(predicted["regions"][0]["bisection_words"], simulated["regions"][0]["bisection_words"]);
    assert!(simulated["bounds"][0]["limit"] == "arithmetic" && bound(&simulated, "arithmetic") == 64 * 64 * 64 / 64);
    assert!(bound(&simulated, "ramp") > bound(&simulated, "bisection") && bound(&simulated, "bisection") > 0);

    folder.write("plan.toml", "version = 1\n[[layout]]\ntensor = \"arg0\"\nx = \"split 1\"");
    let (summary, dot) = report(&folder, "run dot.mlir --region 64x1 --plan plan.toml");
    assert!(dot["bounds"][0]["limit"] == "io" && dot["bounds"][0]["cycles"] == summary["io_cycles"]);
    assert_eq!(dot["bounds"][1]["limit"], "distance");
}

#[test]
fn following_the_advice_saves_about_what_it_says() {
    let folder = Folder::new();
    ["f32", "bf16"].into_iter().for_each(|element| folder.write(element, product(element, [128; 3])));
    let (before, advised) = report(&folder, "run f32 --region 8x8");
    let mut advice = advised["advice"].as_array().unwrap().iter();
    let advice = advice.find(|advice| advice["change"] == "Multiply in bf16 or f16").unwrap();
    let saved = before["cycles"].as_f64().unwrap() - folder.json("run bf16 --region 8x8")["cycles"].as_f64().unwrap();
    assert!(
        advice["line"] == 2 && (0.7..1.05).contains(&(saved / advice["saves_up_to"].as_f64().unwrap())),
        "{saved} {advice}"
    );
}

#[test]
fn defects_cost_what_a_flawless_wafer_would_save() {
    let folder = Folder::new();
    folder
        .write("map.json", r#"{"version": 1, "width": 9, "height": 4, "dead_pes": [[2, 0], [2, 1], [3, 2], [2, 3]]}"#);
    let (summary, report) = report(&folder, "run small.mlir --region 8x4 --defects map.json");
    let cost =
        summary["cycles"].as_i64().unwrap() - folder.json("run small.mlir --region 8x4")["cycles"].as_i64().unwrap();
    let defects = &report["defects"];
    assert!(
        cost > 0 && defects["cost_cycles"] == cost && defects["spare_links"] == summary["spare_links"],
        "{defects}"
    );
    assert!(defects["dead_pes"] == 4 && defects["skipped_pes"] == 4, "{defects}");
}

#[test]
fn python_lines_reach_the_artifact_through_calls_and_dumps_and_stay_text() {
    let folder = Folder::new();
    let model = r#"func.func @main(%x: tensor<8x8xf32>) -> tensor<8x8xf32> {
          %0 = call @inner(%x) : (tensor<8x8xf32>) -> tensor<8x8xf32> loc(#loc2)
          return %0 : tensor<8x8xf32>
        }
        func.func private @inner(%x: tensor<8x8xf32>) -> tensor<8x8xf32> {
          %0 = stablehlo.tanh %x : tensor<8x8xf32> loc("tanh")
          return %0 : tensor<8x8xf32>
        }
        #loc1 = loc("a|b<i>[c](d)*.py":12:4 to :20)
        #loc2 = loc("jit(f)/tanh"(callsite("f"(#loc1) at "main.py":3:0)))"#;
    folder.write("located.mlir", model);
    folder.resume_each(&folder.dump("located.mlir", "--region 2x2"), "--region 2x2");
    folder.succeed("run whole.wafer --report r.json --report r.md --report r.html");
    let ops = read(&folder, "r.json")["ops"].clone();
    let tanh = ops.as_array().unwrap().iter().find(|op| op["op"] == "stablehlo.tanh").unwrap();
    assert!(tanh["line"] == 6 && tanh["source"] == "a|b<i>[c](d)*.py:12", "{tanh}");
    let [markdown, html] = ["r.md", "r.html"].map(|name| String::from_utf8(folder.read(name)).unwrap());
    assert!(markdown.contains(r"| a\|b&lt;i&gt;\[c\](d)\*.py:12 (located.mlir:6) | tanh |"), "{markdown}");
    assert!(html.contains("a|b&lt;i&gt;[c](d)*.py:12") && !html.contains("b<i>"));
}

#[test]
fn every_form_is_the_same_on_any_thread_count_and_a_trace_does_not_grow_with_the_region() {
    let folder = Folder::new();
    folder.write("gemm.mlir", product("f32", [72, 8, 72]));
    folder.succeed("compile gemm.mlir --region 72x72 -o gemm.wafer");
    let files = ["1", "4"].map(|threads| {
        let mut command = folder.command("run gemm.wafer --report r.html --report r.json --report r.md --trace t.json");
        assert!(command.env("RAYON_NUM_THREADS", threads).output().unwrap().status.success());
        ["r.html", "r.json", "r.md", "t.json"].map(|name| folder.read(name))
    });
    assert!(files[0] == files[1] && files[0][3].len() < 10_000);
}

#[test]
fn a_long_loop_gives_a_small_trace_whose_slices_never_overlap_on_a_thread() {
    let folder = Folder::new();
    let model = "func.func @main(%x: tensor<8xf32>) -> tensor<8xf32> {
          %zero = stablehlo.constant dense<0> : tensor<i32>
          %0:2 = stablehlo.while(%i = %zero, %y = %x) : tensor<i32>, tensor<8xf32> cond {
            %end = stablehlo.constant dense<20000> : tensor<i32>
            %more = stablehlo.compare LT, %i, %end : (tensor<i32>, tensor<i32>) -> tensor<i1>
            stablehlo.return %more : tensor<i1>
          } do {
            %one = stablehlo.constant dense<1> : tensor<i32>
            %next = stablehlo.add %i, %one : tensor<i32>
            %z = stablehlo.reverse %y, dims = [0] : tensor<8xf32>
            %w = stablehlo.add %z, %x : tensor<8xf32>
            stablehlo.return %next, %w : tensor<i32>, tensor<8xf32>
          }
          return %0#1 : tensor<8xf32>
        }";
    folder.write("loop.mlir", model);
    let (summary, report) = report(&folder, "run loop.mlir --region 2x2 --trace trace.json");
    assert!(report["merged"] == true && summary["cycles"] == each(&report["critical_path"], "end").last().unwrap());
    let (trace, mut ends) = (read(&folder, "trace.json"), std::collections::HashMap::new());
    let slices = Vec::from_iter(trace["traceEvents"].as_array().unwrap().iter().filter(|event| event["ph"] == "X"));
    assert!((1000..=8000).contains(&slices.len()), "{}", slices.len());
    for slice in slices {
        let [start, length] = ["ts", "dur"].map(|key| slice[key].as_f64().unwrap());
        assert!(ends.insert(slice["tid"].as_u64(), start + length).is_none_or(|end| end <= start + 1e-6), "{slice}");
    }
}

#[test]
fn a_cluster_has_each_links_load_beside_nccls() {
    let folder = Folder::new();
    let (summary, all) =
        report(&folder, "cluster collective all-to-all --topology dgx-h100:2 --bytes 64M --trace t.json");
    assert!(["time_us", "nccl_us", "bound_us"].iter().all(|&key| all[key] == summary[key]), "{summary}");
    let links = all["links"].as_array().unwrap();
    let to_rails = links.iter().filter(|link| link["tier"] == "rail" && link["from"].as_u64().unwrap() < 16);
    let sent = |key: &str| to_rails.clone().map(|link| link[key].as_u64().unwrap()).sum::<u64>();
    assert!(summary["network_bytes"] == sent("bytes") && sent("nccl_bytes") == 16 * (32 << 20));
    assert!(links.iter().all(|link| link["load"].as_f64().unwrap() <= 1.0));
    assert!(read(&folder, "t.json")["traceEvents"].as_array().unwrap().len() > 2);

    let program = "compile models/fsdp_step/model.mlir --target cuda";
    let (summary, all) = report(&folder, &format!("{program} --topology dgx-h100:1"));
    assert_eq!(summary["collectives"], each(&all["ops"], "line").filter(|&line| line > 0).count());
    assert!(all["ops"].as_array().unwrap().iter().all(|op| op["plan"]["time_us"].as_f64() >= op["bound_us"].as_f64()));
}

#[test]
fn diff_finds_what_changed_wherever_lines_have_moved() {
    let folder = Folder::new();
    folder.write("moved.mlir", format!("\n\n\n{SMALL}"));
    let builds = [("small.mlir", "5x3", "a"), ("moved.mlir", "5x3", "b"), ("small.mlir", "2x2", "c")];
    let [a, _, c] =
        builds.map(|(model, size, name)| folder.json(&format!("compile {model} --region {size} -o {name}")));
    assert!(folder.succeed("diff a b").contains("no op differs"));
    let difference = folder.json("diff a c --report d.md");
    let (cycles, ops) = (&difference["figures"][0], difference["ops"].as_array().unwrap());
    assert!(cycles["before"] == a["predicted_cycles"] && cycles["after"] == c["predicted_cycles"]);
    let side = |at: usize| ops.iter().map(|op| op["critical_cycles"][at].as_i64().unwrap_or(0)).sum::<i64>();
    assert_eq!(side(1) - side(0), cycles["after"].as_i64().unwrap() - cycles["before"].as_i64().unwrap());
    assert!(String::from_utf8(folder.read("d.md")).unwrap().contains("| PEs | 15 | 4 |"));

    ["a", "c"].into_iter().for_each(|name| _ = folder.succeed(&format!("run {name} --report {name}.json")));
    assert_eq!(folder.json("diff a.json c.json")["basis"], "simulated");
    folder.write("later.json", r#"{"version": 2}"#);
    folder.refuse("diff a c.json", 1, &["c.json", "simulated and the other predicted"]);
    folder.refuse("diff a small.mlir", 1, &["small.mlir", "neither an artifact nor a report"]);
    folder.refuse("diff later.json a", 1, &["later.json", "version 2"]);
}

#[test]
fn a_report_that_cannot_be_written_is_refused_before_any_work() {
    let folder = Folder::new();
    folder.refuse("compile small.mlir -o a --report r.pdf", 2, &["r.pdf", ".html, .json or .md"]);
    folder.refuse("compile small.mlir -o a --report nowhere/r.md", 1, &["nowhere/r.md"]);
    folder.refuse("run small.mlir --report r.json --trace r.json", 2, &["r.json", "another name"]);
    assert!(!folder.path("a").exists());
}

/// In f16, a sum of ones stops growing at 2,048.
const LONG_SUM: &str = "func.func @main(%x: tensor<2x16384xf16>) -> tensor<2xf16> {
  %0 = stablehlo.multiply %x, %x : tensor<2x16384xf16>
  %1 = stablehlo.abs %0 : tensor<2x16384xf16>
  %2 = stablehlo.dot_general %1, %x, batching_dims = [0] x [0], contracting_dims = [1] x [1] : (tensor<2x16384xf16>, tensor<2x16384xf16>) -> tensor<2xf16>
  %3 = stablehlo.sqrt %2 : tensor<2xf16>
  %4 = stablehlo.negate %3 : tensor<2xf16>
  return %4 : tensor<2xf16>
}";

/// The same sum, in a loop whose terms are 0 in its first trip and 1 in its second.
const LOOPED_SUM: &str = "func.func @main(%x: tensor<2x16384xf16>) -> tensor<2xf16> {
  %first = stablehlo.constant dense<0> : tensor<i32>
  %none = stablehlo.constant dense<0.0> : tensor<2xf16>
  %0:2 = stablehlo.while(%i = %first, %root = %none) : tensor<i32>, tensor<2xf16> cond {
    %end = stablehlo.constant dense<2> : tensor<i32>
    %more = stablehlo.compare LT, %i, %end : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %scale = stablehlo.convert %i : (tensor<i32>) -> tensor<f16>
    %terms = stablehlo.broadcast_in_dim %scale, dims = [] : (tensor<f16>) -> tensor<2x16384xf16>
    %sum = stablehlo.dot_general %terms, %x, batching_dims = [0] x [0], contracting_dims = [1] x [1] : (tensor<2x16384xf16>, tensor<2x16384xf16>) -> tensor<2xf16>
    %next = stablehlo.sqrt %sum : tensor<2xf16>
    %one = stablehlo.constant dense<1> : tensor<i32>
    %j = stablehlo.add %i, %one : tensor<i32>
    stablehlo.return %j, %next : tensor<i32>, tensor<2xf16>
  }
  %1 = stablehlo.negate %0#1 : tensor<2xf16>
  return %1 : tensor<2xf16>
}";

#[test]
fn a_failed_expectation_names_the_first_op_that_diverges() {
    let folder = Folder::new();
    let save = |file: &str, name: &str, shape: &[usize], value: f32| {
        let (mut arrays, bytes) = (Arrays::default(), half::f16::from_f32(value).to_le_bytes());
        arrays.insert(name, Array::new(Element::F16, shape, bytes.repeat(shape.iter().product())).unwrap());
        arrays.save(folder.path(file)).unwrap();
    };
    folder.write("sum.mlir", LONG_SUM);
    save("in.npz", "arg0", &[2, 16384], 1.0);
    save("right.npz", "out0", &[2], -128.0);
    save("wrong.npz", "out0", &[2], 5.0);
    let fails = |arguments: &str, naming: &[&str]| {
        let outcome = folder.attempt(&format!("run {arguments} --inputs in.npz"));
        assert!(outcome.status == 1 && naming.iter().all(|words| outcome.stderr.contains(words)), "{outcome:#?}");
    };
    let mapping = "--region 2x2";
    folder.succeed(&format!("run sum.mlir {mapping} --inputs in.npz --expect right.npz"));
    let first =
        ["`stablehlo.dot_general` at sum.mlir:4", "result[0] is", "not 1.6384000e4", "all that the op reads agrees"];
    fails(&format!("sum.mlir {mapping} --fast-math --expect right.npz"), &first);
    folder.write("loop.mlir", LOOPED_SUM);
    let inside = ["`stablehlo.dot_general` at loop.mlir:11", "in trip 1 of the loop at line 4"];
    fails(&format!("loop.mlir {mapping} --fast-math --expect right.npz"), &inside);
    let last = ["`stablehlo.negate` at sum.mlir:6", "out0[0] is -1.2800000e2, not 5.0000000e0"];
    let cleared = [last[0], last[1], "the op that makes it", "no earlier op is at fault"];
    fails(&format!("sum.mlir {mapping} --expect wrong.npz"), &cleared);
    let placed = [r#""kind":"mismatch","file":"sum.mlir","line":4"#];
    fails(&format!("sum.mlir {mapping} --fast-math --expect right.npz --diagnostics json"), &placed);
    folder.succeed(&format!("compile sum.mlir {mapping} -o sum.wafer"));
    fails("sum.wafer --expect wrong.npz", &[last[1], "run the model itself"]);
}

#[test]
fn the_peak_is_that_of_the_programs_own_arithmetic() {
    let (folder, [wide, narrow]) = (Folder::new(), ["tensor<128x128xf32>", "tensor<128x128xbf16>"]);
    let sum = format!("%2 = stablehlo.add %a, %b : {wide}");
    let narrowed = format!(
        "%0 = stablehlo.convert %a : ({wide}) -> {narrow}\n%1 = stablehlo.convert %b : ({wide}) -> {narrow}
         %2 = stablehlo.dot_general %0, %1, contracting_dims = [1] x [0] : ({narrow}, {narrow}) -> {wide}"
    );
    for (body, rate) in [(sum, 4), (narrowed, 8)] {
        folder.write(
            "m.mlir",
            format!("func.func @main(%a: {wide}, %b: {wide}) -> {wide} {{ {body}\nreturn %2 : {wide} }}"),
        );
        let summary = folder.json("run m.mlir --region 4x4");
        assert_eq!(summary["peak_flops_per_cycle"], 16 * rate, "{summary}");
    }
    folder.write("whole.mlir", product("i32", [32; 3]));
    assert_eq!(bound(&report(&folder, "compile whole.mlir --region 4x4").1, "arithmetic"), 32 * 32 * 32 / 16);
}

#[test]
fn a_share_of_peak_that_rests_on_a_guess_is_predicted() {
    let (folder, vector) = (Folder::new(), "tensor<4096xf32>");
    let text = format!(
        "func.func @main(%n: tensor<i32>, %x: {vector}) -> {vector} {{
         %0:2 = stablehlo.while(%i = %n, %y = %x) : tensor<i32>, {vector} cond {{
           %more = stablehlo.compare LT, %i, %n : (tensor<i32>, tensor<i32>) -> tensor<i1>
           stablehlo.return %more : tensor<i1>
         }} do {{
           %next = stablehlo.add %i, %n : tensor<i32>
           %square = stablehlo.multiply %y, %y : {vector}
           stablehlo.return %next, %square : tensor<i32>, {vector}
         }}
         return %0#1 : {vector}\n}}"
    );
    folder.write("never.mlir", text);
    let (summary, page) = report(&folder, "run never.mlir --region 2x2");
    assert!(summary["depends_on_data"] == true && page["depends_on_data"] == true, "{summary}");
    assert!(summary["share_of_peak"].as_f64() < Some(0.6) && page["share_of_peak"] == summary["share_of_peak"]);
    assert!(folder.succeed("run never.mlir --region 2x2").contains("% predicted, for"));
    assert_eq!(folder.json("run small.mlir --region 2x2")["depends_on_data"], false);
}

#[test]
fn a_transfer_between_regions_is_put_down_to_an_op() {
    let (_, page) = report(&Folder::new(), "run models/llama_block/model.mlir --regions 2");
    let sends = |op: &&Value| op["algorithm"].as_str().unwrap().contains("send");
    let senders = Vec::from_iter(page["ops"].as_array().unwrap().iter().filter(sends));
    assert!(senders.iter().any(|op| op["op"].as_str().unwrap().starts_with("stablehlo.")), "{senders:?}");
}

#[test]
fn the_stored_schema_is_that_of_the_reports() {
    let path = root().join("compiler/report/report.schema.json");
    if std::env::var_os("BLESS").is_some() {
        std::fs::write(&path, Report::schema()).unwrap();
    }
    assert!(std::fs::read_to_string(&path).unwrap() == Report::schema(), "BLESS=1 rewrites {}", path.display());
}
