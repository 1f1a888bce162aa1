//! Defects change where a program lies and how long it takes, and never its results.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use waferc::{DefectModel, Error, Model, Target};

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
    assert_eq!(census["largest_region"], serde_json::json!([4, 2]));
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
