//! `tests/stored` has files of every version of every format, and each must open, whole, in every later release.
//!
//! They are never written again: a new version of a format adds files, and a line here.

use std::fs;

use serde_json::json;
use waferc::Report;

use crate::support::{Folder, root};

/// A folder with `stored`, and `product.mlir`, for which the plan and the project file were written.
fn folder() -> Folder {
    let folder = Folder::new();
    std::os::unix::fs::symlink(root().join("tests/stored"), folder.path("stored")).unwrap();
    let (matrix, vector, product) = ("tensor<5x6xf32>", "tensor<6xf32>", "tensor<5xf32>");
    let text = format!(
        "func.func @main(%a: {matrix}, %b: {vector}) -> {product} {{
         %0 = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : ({matrix}, {vector}) -> {product}
         return %0 : {product}\n}}"
    );
    folder.write("product.mlir", text);
    folder
}

fn as_expected(file: &str) -> String {
    let program = file.split(['/', '.']).nth(1).unwrap();
    format!(
        "run stored/{file} --inputs stored/arrays/{program}.inputs.npz --expect stored/arrays/{program}.expected.npz"
    )
}

#[test]
fn artifacts_run_to_the_cycle() {
    let folder = folder();
    let artifacts = [
        ("deep.1.wafers", 8655),
        ("devices.1", 16576),
        ("growth.2", 315),
        ("layers.1.joined", 4269),
        ("layers.1.stages", 5495),
        ("layers.1.streamed", 11654),
        ("layers.3.relays", 5103),
        ("layers.4.cs3", 16252),
        ("turn.1", 68),
    ];
    assert_eq!(fs::read_dir(folder.path("stored/artifact")).unwrap().count(), artifacts.len());
    for (name, cycles) in artifacts {
        assert_eq!(folder.json(&as_expected(&format!("artifact/{name}.wafer")))["cycles"], cycles, "{name}");
        folder.succeed(&format!("check stored/artifact/{name}.wafer"));
    }
    assert_eq!(folder.json(&as_expected("export/turn.1/layout.csl"))["matches"], true);
    let guesses = json!(["growth.onnx:3: loop, predicted for 8 trips of at most 20"]);
    assert_eq!(folder.json(&as_expected("artifact/growth.2.wafer"))["guesses"], guesses);
    folder.succeed("check stored/artifact/layers.1.stages.wafer --defects stored/defects/1.json");
}

#[test]
fn dumps_and_kernels_compile_on_to_the_right_results() {
    let folder = folder();
    for entry in fs::read_dir(folder.path("stored/dump")).unwrap() {
        assert_eq!(
            folder.json(&as_expected(&format!("dump/{}", entry.unwrap().file_name().display())))["matches"],
            true
        );
    }
}

#[test]
fn reports_keep_every_fact() {
    for name in ["1.mesh", "1.cluster"] {
        let path = root().join(format!("tests/stored/report/{name}.json"));
        let [stored, read] = [fs::read_to_string(&path).unwrap(), Report::open(&path).unwrap().json()]
            .map(|text| serde_json::from_str::<serde_json::Value>(&text).unwrap());
        stored.as_object().unwrap().iter().for_each(|(key, fact)| assert_eq!(read[key], *fact, "{name}"));
    }
}

/// Each file that people type, a command that reads it from `FILE`, and a key that is not to be misspelt.
const TYPED: [(&str, &str, &str); 6] = [
    ("defects/1.json", "defects show FILE --json", "dead_pes"),
    ("netlist/1.json", "route FILE", "holes"),
    ("target/1.toml", "compile product.mlir --target FILE -o out.wafer --json", "clock_mhz"),
    ("plan/1.toml", "compile product.mlir --plan FILE -o out.wafer --json", "reserve"),
    ("topology/1.toml", "cluster show FILE --json", "tier"),
    ("project/1.toml", "compile product.mlir --project FILE -o out.wafer --json", "region"),
];

#[test]
fn typed_files_mean_what_they_did() {
    let folder = folder();
    let [defects, netlist, target, plan, topology, project] =
        TYPED.map(|(file, command, _)| folder.succeed(&command.replace("FILE", &format!("stored/{file}"))));
    for (printed, facts) in [
        (defects, json!({"width": 12, "dead_pes": 1, "dead_links": 2, "live_pes": 65})),
        (target, json!({"target": "stored", "clock_mhz": 500, "sram_bytes": 49152, "usable_colors": 21})),
        (plan, json!({"region_sizes": [[3, 2]]})),
        (topology, json!({"gpu": "h100", "nics": 4, "direct_links": [[0, 1, 1], [0, 3, 1], [1, 2, 1], [2, 3, 1]]})),
        (project, json!({"target": "stored", "region_sizes": [[3, 2]]})),
    ] {
        let printed: serde_json::Value = serde_json::from_str(&printed).unwrap();
        facts.as_object().unwrap().iter().for_each(|(key, fact)| assert_eq!(printed[key], *fact, "{printed}"));
    }
    // The pinned colour, the pinned route, and the way round the dead link on a colour that is not reserved.
    assert!(["done,4,1,7,R,", "fixed,3,0,3,R,E", "weights,0,0,2,R,S"].iter().all(|row| netlist.contains(row)));
    folder.succeed("compile product.mlir --plan stored/plan/1.toml -o out.wafer");
    assert!(folder.succeed("inspect out.wafer --pes").contains("0,0,0,4,1"));
}

fn with_keys_in_capitals(text: &str) -> String {
    let key = |part: &str| match part.strip_suffix("\":").or(part.strip_suffix(" =")) {
        Some(before) => {
            let start = before.rfind(|c: char| !c.is_alphanumeric() && !"_-".contains(c)).map_or(0, |at| at + 1);
            format!("{}{}", &part[..start], part[start..].to_uppercase())
        }
        None => part.to_owned(),
    };
    text.split_inclusive([':', '=']).map(key).collect()
}

#[test]
fn typed_files_read_alike_however_they_are_saved_and_a_slip_is_refused() {
    let folder = folder();
    for (file, command, key) in TYPED {
        let text = fs::read_to_string(folder.path(&format!("stored/{file}"))).unwrap().replace("../", "stored/");
        let (command, windows) = (command.replace("FILE", "typed"), format!("\u{feff}{}", text.replace('\n', "\r\n")));
        folder.write("typed", &text);
        let clean = folder.succeed(&command);
        for saved in [
            windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            windows.clone().into_bytes(),
            format!("\n```\n{}```\n", text.replace(": ", ":\u{a0}").replace(" = ", "\u{a0}= ")).into_bytes(),
            with_keys_in_capitals(&text).into_bytes(),
        ] {
            folder.write("typed", &saved);
            assert_eq!(folder.succeed(&command), clean, "{}", String::from_utf8_lossy(&saved));
        }
        folder.write("typed", text.replacen(key, &format!("{key}z"), 1));
        folder.refuse(&command, 1, &["typed", &format!("{key}z"), "help:"]);
        folder.write("typed", text.replacen('1', "2", 1));
        folder.refuse(&command, 1, &["typed", "version", "help:"]);
    }
}
