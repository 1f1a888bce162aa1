//! The artifact is all that runs, is always the same bytes, and cannot be damaged unnoticed.

use serde_json::{Value, json};
use waferc::{Artifact, Error, RunOptions};
use waferc_fabric::artifact::{self as stored, Region};
use waferc_fabric::encoding::{decode, encode};
use waferc_fabric::isa::{Inst, LaneOp};
use waferc_fabric::routing::{Direction, Directions};

use crate::support::{Folder, bits, on_region, run, small};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Effect {
    None,
    OtherResult,
    Deadlock,
    OtherFault,
}

/// What comes of each of the edits that `edit` makes, by number, to the artifact of the small program.
fn effects(count: impl Fn(&Region) -> usize, edit: impl Fn(&mut Region, usize) -> bool) -> Vec<Effect> {
    let (folder, good) = (Folder::new(), small(&on_region([4, 3])));
    let inputs = good.random_inputs(1).unwrap();
    let expected = run(&good, &inputs);
    good.save(folder.path("good.wafer")).unwrap();
    let original = stored::Artifact::from_bytes(&folder.read("good.wafer")).unwrap();
    let mut options = RunOptions::default();
    options.max_cycles = Some(100 * expected.cycles);
    let effect = |index| {
        let mut edited = original.clone();
        edit(&mut edited.regions[0], index).then_some(())?;
        folder.write("edited.wafer", edited.to_bytes());
        Some(match Artifact::open(folder.path("edited.wafer")).ok()?.run(&inputs, &options) {
            Ok(run) if bits(&run) == bits(&expected) => Effect::None,
            Ok(_) => Effect::OtherResult,
            Err(Error::Fault(fault)) if fault.cause.contains("deadlock") => Effect::Deadlock,
            Err(_) => Effect::OtherFault,
        })
    };
    (0..count(&original.regions[0])).filter_map(effect).collect()
}

#[test]
fn changing_one_route_deadlocks() {
    let effects = effects(
        |region| region.routes.len(),
        |region, index| {
            let position = &mut region.routes[index].route.positions[0];
            let delivers = position.outputs.contains(Direction::Ramp);
            position.outputs = Directions::from_iter(position.outputs.iter().filter(|&port| port != Direction::Ramp));
            delivers
        },
    );
    // A program need not use every route that it has, but none that it uses can be lost with a wrong result.
    assert!(effects.contains(&Effect::Deadlock) && !effects.contains(&Effect::OtherResult), "{effects:?}");
}

#[test]
fn changing_one_instruction_changes_the_result() {
    let effects = effects(
        |region| decode(&region.code).unwrap().len(),
        |region, index| {
            let mut code = decode(&region.code).unwrap();
            let (Inst::Vector { op, .. } | Inst::Scalar { op, .. }) = &mut code[index] else { return false };
            let is_difference = op.op == LaneOp::Sub && op.lane == waferc_fabric::isa::Lane::F32;
            op.op = LaneOp::Add;
            is_difference && encode(&code).map(|encoded| region.code = encoded).is_ok()
        },
    );
    assert!(effects.contains(&Effect::OtherResult), "{effects:?}");
}

#[test]
fn any_changed_bit_and_any_cut_is_refused() {
    let folder = Folder::new();
    small(&on_region([2, 2])).save(folder.path("good.wafer")).unwrap();
    let good = folder.read("good.wafer");
    assert!(stored::Artifact::from_bytes(&good).is_ok());
    for bit in 0..8 * good.len() {
        let mut bad = good.clone();
        bad[bit / 8] ^= 1 << (bit % 8);
        assert!(stored::Artifact::from_bytes(&bad).is_err() && stored::Artifact::from_bytes(&good[..bit / 8]).is_err());
        if bit % (good.len() / 2) == 0 {
            folder.write("bad.wafer", bad);
            for command in ["run", "check", "inspect"] {
                folder.refuse(&format!("{command} bad.wafer"), 1, &["bad.wafer", "damaged"]);
            }
        }
    }
}

#[test]
fn any_thread_count_gives_the_same_bytes() {
    let folder = Folder::new();
    let [one, two, five] = ["1", "2", "5"].map(|threads| {
        let compile = "compile models/llama_block/model.mlir --defects defect-maps/sample.json -o a.wafer --json";
        let run = "run a.wafer --inputs models/llama_block/inputs.npz --outputs out.npz --counters c.json --json";
        let printed = [compile, run].map(|arguments| {
            let output = folder.command(arguments).env("RAYON_NUM_THREADS", threads).output().unwrap();
            assert!(output.status.success(), "{output:?}");
            output.stdout
        });
        (printed, ["a.wafer", "out.npz", "c.json"].map(|name| folder.read(name)))
    });
    assert!(one == two && one == five);
}

#[test]
fn a_compile_and_a_check_refuse_an_edit_that_cannot_run() {
    let folder = Folder::new();
    let dumps = folder.dump("small.mlir", "--region 4x3");
    let text = String::from_utf8(folder.read(dumps.last().unwrap())).unwrap();
    assert!(text.contains("coordinate r14, x"));
    folder.write("edited.mlir", text.replace("coordinate r14, x", "set r14, 0"));
    let naming = ["PE (", "colour", "small.mlir:", "help: "];
    folder.refuse("compile edited.mlir -o edited.wafer", 1, &naming);
    assert!(!folder.path("edited.wafer").exists());
    folder.succeed("compile edited.mlir -o edited.wafer --no-check");
    folder.refuse("check edited.wafer", 1, &naming);

    let outcome = folder.attempt("check edited.wafer --json");
    let verdict: Value = serde_json::from_str(&outcome.stdout).unwrap();
    assert!(outcome.status == 1 && verdict["fault"]["sites"][0]["origin"]["file"] == "small.mlir", "{outcome:?}");
    let verdict = folder.json("check whole.wafer");
    assert!(verdict["fault"].is_null() && verdict["pes"] == 12 && verdict["doubts"] == json!([]), "{verdict}");
}

#[test]
fn a_check_says_where_its_work_ended() {
    let folder = Folder::new();
    folder.succeed("collective all-reduce --region 700x700 --words 1 -o a.wafer");
    let [short, whole] = ["check a.wafer --work 1", "check a.wafer"].map(|arguments| folder.json(arguments));
    assert!(short["assumptions"][0]["reason"] == "work_limit" && whole["assumptions"] == json!([]), "{short}{whole}");
    assert!(whole["proved"].as_array().unwrap().contains(&json!("progress")));
}

#[test]
fn a_memory_map_covers_the_whole_sram() {
    let folder = Folder::new();
    folder.succeed("compile small.mlir --region 4x3 -o a.wafer");
    let listing = folder.succeed("inspect a.wafer --pe 1,1");
    let map = listing.split("\n\n").find(|part| part.starts_with("memory")).unwrap();
    let end = map.lines().skip(1).fold(0, |end, line| {
        let [address, bytes] = [0, 1].map(|at| line.split_whitespace().nth(at).unwrap().parse::<u32>().unwrap());
        assert!(address <= end, "{map}");
        end.max(address + bytes)
    });
    assert!(end == 49152 && [" f32[", "temporaries", "code"].iter().all(|name| map.contains(name)), "{map}");
    assert!(listing.contains("-> ramp") && listing.contains("halt"), "{listing}");
}
