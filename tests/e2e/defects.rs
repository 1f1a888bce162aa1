//! Defects change where a program lies and how long it takes, and never its results.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::json;
use waferc::{Artifact, DefectMap, DefectModel, Error, Model, Target};

use crate::support::{Folder, SMALL, bits, on_region, run, small};

#[test]
fn results_have_the_same_bits_on_100_random_maps() {
    let (mut rng, target, mut mapping) = (ChaCha8Rng::seed_from_u64(1), Target::default(), on_region([7, 6]));
    let flawless = small(&mapping);
    let inputs = flawless.random_inputs(0).unwrap();
    let expected = run(&flawless, &inputs);
    let (mut placed, mut slowed) = (0, 0);
    while placed < 100 {
        let mut model = DefectModel::default();
        [model.uniform, model.clustered, model.edge, model.links] =
            [0.08, 0.03, 0.03, 0.04].map(|most| rng.random_range(0.0..most));
        (model.scratches, model.seed) = (rng.random_range(0..2), rng.random());
        let map = model.draw([rng.random_range(8..14), rng.random_range(6..10)], &target).unwrap();
        mapping.defects = Some(map.clone());
        match (Model::new(SMALL, "small.mlir").compile(&mapping), flawless.remap(&map)) {
            (Ok(compiled), Ok(remapped)) => {
                for artifact in [compiled, remapped.artifact] {
                    artifact.check(&map).unwrap();
                    let run = run(&artifact, &inputs);
                    assert_eq!(bits(&run), bits(&expected), "{model:?}");
                    slowed += usize::from(run.cycles > expected.cycles);
                }
                placed += 1;
            }
            (Err(Error::Compile(_)), Err(Error::Wafer(_)) | Ok(_)) => {}
            (compiled, remapped) => panic!("{model:?}: {:?}, {:?}", compiled.err(), remapped.err()),
        }
    }
    assert!(slowed > 100, "only {slowed} of 200 runs paid for a spare wire");
}

/// A hole near the middle of each wafer leaves no room without relays, unless the wafer happens to be wide or tall.
#[test]
fn results_have_the_same_bits_on_300_random_wafers_with_holes() {
    let (mut rng, target, mut mapping) = (ChaCha8Rng::seed_from_u64(2), Target::default(), on_region([7, 6]));
    let (folder, flawless) = (Folder::new(), small(&mapping));
    let inputs = flawless.random_inputs(0).unwrap();
    let expected = run(&flawless, &inputs);
    let (mut placed, mut relayed) = (0, 0);
    while placed < 300 {
        let [width, height] = [rng.random_range(13..17), rng.random_range(9..12)];
        let mut spot = || [rng.random_range(0..width - 1), rng.random_range(0..height - 1)];
        let (dead, links) = ([spot(), spot(), spot()], ["east", "south"].map(|way| (spot(), way)));
        let hole = [4..7, 3..6, 3..7, 1..4].map(|range| rng.random_range(range));
        let map = json!({"version": 1, "width": width, "height": height, "dead_pes": dead, "dead_rects": [hole],
            "dead_links": links.map(|([x, y], way)| json!([x, y, way]))});
        folder.write("map.json", map.to_string());
        let wafer = DefectMap::open(folder.path("map.json"), &target).unwrap();
        let Ok(remapped) = flawless.remap(&wafer) else { continue };
        mapping.defects = Some(wafer.clone());
        let compiled = (placed % 10 == 0).then(|| Model::new(SMALL, "small.mlir").compile(&mapping).ok()).flatten();
        for artifact in compiled.into_iter().chain([remapped.artifact]) {
            artifact.save(folder.path("a.wafer")).unwrap();
            let artifact = Artifact::open(folder.path("a.wafer")).unwrap();
            artifact.check(&wafer).unwrap();
            let run = run(&artifact, &inputs);
            assert_eq!(bits(&run), bits(&expected), "{map}");
            relayed += usize::from(artifact.summary().relays > 0 && run.wavelet_hops > expected.wavelet_hops);
        }
        placed += 1;
    }
    assert!(relayed > 100, "only {relayed} runs crossed relays");
}

#[test]
fn a_new_hole_makes_relays_of_its_row_and_a_dead_relay_is_refused() {
    let folder = Folder::new();
    let map = |lists: &str| format!(r#"{{"version": 1, "width": 12, "height": 8, {lists}}}"#);
    folder.write("hole.json", map(r#""dead_rects": [[4, 4, 4, 1]]"#));
    folder.write("new.json", map(r#""dead_pes": []"#));
    let flawless = folder.json("run small.mlir --region 8x6 --defects new.json --outputs a.npz");
    folder.succeed("compile small.mlir --region 8x6 --defects new.json -o a.wafer");
    let remapped = folder.json("remap a.wafer --defects hole.json -o b.wafer");
    // The row has a relay for each column, and the gap is five wide in the rows beside it, which one relay each halves.
    assert_eq!(remapped["relays"], 8 + 2);
    let run = folder.json("run b.wafer --defects hole.json --outputs b.npz --report b.json");
    assert_eq!(folder.read("a.npz"), folder.read("b.npz"));
    let report: serde_json::Value = serde_json::from_slice(&folder.read("b.json")).unwrap();
    let cost = run["cycles"].as_i64().unwrap() - flawless["cycles"].as_i64().unwrap();
    assert!(cost > 0 && report["defects"]["cost_cycles"] == cost && report["defects"]["relays"] == 10);

    let dumps = folder.dump("small.mlir", "--region 8x6 --defects hole.json");
    folder.resume_each(&dumps, "--region 8x6 --defects hole.json");
    let predicted = |map: &str| folder.json(&format!("compile small.mlir --region 8x6 --defects {map} -o c.wafer"));
    assert!(predicted("hole.json")["predicted_cycles"].as_u64() > predicted("new.json")["predicted_cycles"].as_u64());

    folder.write("aged.json", map(r#""dead_rects": [[4, 4, 4, 1]], "dead_pes": [[1, 4]]"#));
    folder.refuse("check b.wafer --defects aged.json", 1, &["relays words through the dead PE at (1, 4)"]);
}

#[test]
fn a_whole_wafer_product_takes_the_largest_region_across_a_hole() {
    let (folder, matrix) = (Folder::new(), "tensor<8192x8192xf32>");
    let text = format!(
        "func.func @main(%a: {matrix}, %b: {matrix}) -> {matrix} {{
         %0 = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : ({matrix}, {matrix}) -> {matrix}
         return %0 : {matrix}\n}}"
    );
    folder.write("product.mlir", text);
    folder.write("hole.json", r#"{"version": 1, "width": 804, "height": 1204, "dead_rects": [[400, 600, 3, 1]]}"#);
    // Its hubs do not divide the lines, so the last segment of each is cut short.
    let summary = folder.json("compile product.mlir --defects hole.json -o a.wafer");
    assert_eq!((&summary["pes"], &summary["relays"]), (&json!(762 * 1172), &json!(762)));
}

#[test]
fn a_new_fault_is_refused_by_position_and_remapped_round() {
    let folder = Folder::new();
    let map = |lists: &str| format!(r#"{{"version": 1, "width": 8, "height": 5, {lists}}}"#);
    folder.write("new.json", map(r#""dead_pes": []"#));
    folder.succeed("compile small.mlir --region 6x5 --defects new.json -o a.wafer");
    folder.succeed("run a.wafer --defects new.json --outputs a.npz");
    for (lists, naming, moved) in [
        (r#""dead_pes": [[4, 2]]"#, "dead PE at (4, 2)", 2),
        (r#""dead_links": [[4, 1, "east"]]"#, "dead link from (4, 1) to (5, 1)", 1),
        (r#""dead_links": [[3, 1, "south"]]"#, "dead link from (3, 1) to (3, 2)", 3),
    ] {
        folder.write("aged.json", map(lists));
        for command in ["run", "check"] {
            folder.refuse(&format!("{command} a.wafer --defects aged.json"), 1, &[naming, "aged.json", "waferc remap"]);
        }
        assert_eq!(folder.json("remap a.wafer --defects aged.json -o b.wafer")["moved_pes"], moved);
        folder.succeed("run b.wafer --defects aged.json --outputs b.npz");
        assert_eq!(folder.read("a.npz"), folder.read("b.npz"));
    }
    assert_eq!(folder.json("remap a.wafer --defects new.json -o b.wafer")["moved_pes"], 0);
    assert_eq!(folder.read("a.wafer"), folder.read("b.wafer"));

    folder.write("ruined.json", map(r#""dead_rects": [[2, 4, 3, 1]]"#));
    folder.refuse("remap a.wafer --defects ruined.json -o c.wafer", 1, &["6x5", "ruined.json", "--region 6x4"]);
}

#[test]
fn show_counts_and_draws_a_map() {
    let folder = Folder::new();
    let lists = r#""dead_pes": [[1, 0]], "dead_links": [[0, 1, "east"]], "dead_rects": [[1, 2, 3, 1]]"#;
    folder.write("<b>.json", format!(r#"{{"version": 1, "width": 5, "height": 3, {lists}}}"#));
    let census = folder.json("defects show <b>.json --picture map.svg");
    let counts = ["dead_pes", "dead_links", "dead_rects", "live_pes", "worst_row", "holes", "hole_pes"];
    assert_eq!(counts.map(|key| census[key].as_u64().unwrap()), [1, 1, 1, 11, 3, 1, 3]);
    assert_eq!(census["largest_region"], json!([4, 2]));
    assert!(folder.succeed("defects show <b>.json").contains("|..xx......|\n|++........|\n|  ######  |\n"));
    let picture = String::from_utf8(folder.read("map.svg")).unwrap();
    assert!(picture.contains("M1 2h3v1h-3z") && !picture.contains("<b>"));
}

#[test]
fn each_sample_map_is_what_its_note_says() {
    let folder = Folder::new();
    let maps: Vec<_> = std::fs::read_dir(folder.path("defect-maps")).unwrap().map(|entry| entry.unwrap()).collect();
    assert!(maps.len() > 1);
    for entry in maps {
        let (name, stored) = (entry.file_name().into_string().unwrap(), std::fs::read_to_string(entry.path()).unwrap());
        let command = stored.split_once("Synthetic and not measured: waferc ").unwrap().1.split(['"', '\n']).next();
        folder.succeed(&format!("{} -o {name}", command.unwrap()));
        assert!(folder.read(&name) == stored.as_bytes(), "{name}");
    }
}
