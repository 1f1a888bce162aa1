//! Exit statuses, messages and files of the command line.

use std::process::Stdio;

use waferc::{Array, Arrays};

use crate::support::{Folder, SMALL};

#[test]
fn wrong_usage_is_status_2() {
    let folder = Folder::new();
    folder.succeed("compile small.mlir --region 3x2 -o a.wafer");
    for (arguments, naming) in [
        ("", "Usage"),
        ("compile small.mlir", "--output"),
        ("compile small.mlir -o b.wafer --region 16", "16x16"),
        ("compile small.mlir -o b.wafer --region 0x4", "from 1 up"),
        ("compile small.mlir -o small.mlir", "also reads or writes"),
        ("run small.mlir --rtol 1e-3", "--expect"),
        ("run a.wafer --region 4x4", "not compiled for --region 4x4"),
        ("run a.wafer --target wse2", "but for wse3"),
        ("run a.wafer --weights arg1", "--weights arg1"),
        ("inspect a.wafer --pe 3,0", "no PE 3,0"),
        ("defects generate", "--uniform"),
        ("defects generate --uniform 5", "0.1%"),
        ("defects generate --uniform 1% --size 5000x4", "4096"),
        ("defects generate --reticles 85", "of 84"),
        ("defects generate --links 1% -o map.csv", "name it .json"),
        ("defects show defect-maps/sample.json --picture wafer.png", "name it .svg"),
    ] {
        folder.refuse(arguments, 2, &[naming]);
    }
    assert_eq!(folder.read("small.mlir"), SMALL.as_bytes());
}

#[test]
fn bad_input_is_status_1_with_its_file_and_a_remedy_and_damages_nothing() {
    let folder = Folder::new();
    folder.succeed("compile small.mlir --region 3x2 -o a.wafer");
    let earlier = folder.read("a.wafer");
    folder.write("cut.mlir", &SMALL[..200]);
    folder.write("empty.mlir", "");
    folder.write("off.csv", "x,y\n1,2\n9000,3\n");
    for (arguments, naming) in [
        ("compile absent.mlir -o a.wafer", "absent.mlir: cannot be read"),
        ("compile models -o a.wafer", "models: cannot be read"),
        ("compile empty.mlir -o a.wafer", "empty.mlir"),
        ("compile cut.mlir -o a.wafer", "cut.mlir:"),
        ("compile models/k_means/inputs.npz -o a.wafer", "zip archive"),
        ("compile a.wafer -o b.wafer", "already compiled"),
        ("compile small.mlir -o absent/a.wafer", "absent/a.wafer: cannot be written"),
        ("compile small.mlir -o a.wafer --target wse4", "wse4: there is no such target"),
        ("compile small.mlir -o a.wafer --defects off.csv", "off.csv:3: the dead PE (9000, 3)"),
        ("compile small.mlir -o a.wafer --weights arg7", "arg7"),
        ("inspect small.mlir", "small.mlir: this is not a waferc artifact"),
        ("run a.wafer --inputs small.mlir", "small.mlir: this is not an .npz"),
        ("run a.wafer --inputs models/k_means/inputs.npz", "not f32[13,10]"),
        ("run a.wafer --inputs models/k_means/expected.npz", "arg1 (f32[10,7]) is missing"),
        ("run a.wafer --max-cycles 10", "--max-cycles"),
        ("remap a.wafer --defects off.csv -o a.wafer", "off.csv:3"),
    ] {
        folder.refuse(arguments, 1, &[naming, "help: "]);
    }
    assert_eq!(folder.read("a.wafer"), earlier);
}

#[test]
fn json_has_the_keys_of_the_interface() {
    let folder = Folder::new();
    let compiled = folder.json("compile small.mlir --region 3x2 -o a.wafer");
    let ran = folder.json("run a.wafer");
    for key in ["predicted_cycles", "pes", "regions", "peak_sram_bytes", "code_bytes", "colors"] {
        assert!(compiled[key].as_u64().is_some_and(|value| value > 0) && compiled[key] == ran[key], "{key}");
    }
    for key in ["cycles", "io_cycles", "wavelet_hops"] {
        assert!(compiled.get(key).is_none() && ran[key].as_u64().is_some_and(|value| value > 0), "{key}");
    }
    assert_eq!(ran, folder.json("run small.mlir --region 3x2"));
}

#[test]
fn random_inputs_are_announced_and_follow_the_seed() {
    let folder = Folder::new();
    assert!(folder.attempt("run small.mlir --seed 5 --outputs a.npz").stderr.contains("random, from --seed 5"));
    folder.succeed("run small.mlir --seed 5 --expect a.npz --rtol 0 --atol 0");
    let other = folder.attempt("run small.mlir --seed 6 --expect a.npz");
    assert!(other.status == 1 && other.stderr.contains("out0 differs in 91 of 91"), "{other:?}");
    assert!(other.stdout.contains("0 of 1 as expected"));
}

#[test]
fn results_are_those_worked_out_by_hand() {
    let folder = Folder::new();
    let mut inputs = Arrays::default();
    let rows: Vec<_> = (0..130).map(|index| (index / 10) as f32).collect();
    inputs.insert("arg0", Array::from_f32(&[13, 10], &rows).unwrap());
    inputs.insert("arg1", Array::from_f32(&[10, 7], &[1.0; 70]).unwrap());
    inputs.save(folder.path("in.npz")).unwrap();
    folder.succeed("run small.mlir --region 3x5 --weights arg1 --inputs in.npz --outputs out.npz");
    let expected: Vec<_> = (0..91).map(|index| (10 * (index % 13) - 780) as f32).collect();
    assert_eq!(Arrays::open(folder.path("out.npz")).unwrap().get("out0").unwrap().to_f32().unwrap(), expected);
}

#[test]
fn a_model_saved_another_way_compiles_alike() {
    let folder = Folder::new();
    let clean = folder.json("run small.mlir --region 3x2 --outputs a.npz");
    let utf16 = [0xfeff].into_iter().chain(SMALL.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let windows = format!("\u{feff}{}", SMALL.replace('\n', "\r\n"));
    for bytes in [utf16, windows.into_bytes(), format!("```mlir\n{SMALL}```\n").into_bytes()] {
        folder.write("Modèle.TXT", bytes);
        assert_eq!(folder.json("run Modèle.TXT --region 3x2 --expect a.npz")["cycles"], clean["cycles"]);
    }
}

#[test]
fn inspect_lists_the_binding_and_one_pe() {
    let folder = Folder::new();
    folder.write("map.json", r#"{"version": 1, "width": 3, "height": 2, "dead_pes": [[1, 1]]}"#);
    folder.succeed("compile small.mlir --region 2x2 --defects map.json -o a.wafer");
    let binding = "region,x,y,physical_x,physical_y\n0,0,0,0,0\n0,1,0,1,0\n0,0,1,0,1\n0,1,1,2,1\n";
    assert_eq!(folder.succeed("inspect a.wafer --pes"), binding);
    let listing = folder.succeed("inspect a.wafer --pe 1,1");
    assert!(["at (2, 1)", "-> ramp", "small.mlir:2", "halt"].iter().all(|part| listing.contains(part)), "{listing}");
}

#[test]
fn a_reader_that_leaves_early_is_no_error() {
    let folder = Folder::new();
    let mut child = folder.command("defects generate --uniform 5%").stdout(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    assert!(child.wait().unwrap().success());
}
