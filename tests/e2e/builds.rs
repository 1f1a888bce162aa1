//! What build systems rely on: dependencies, budgets, diagnostics, a project's defaults, and the same bytes anywhere.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Folder, root};

const BINARY: &str = env!("CARGO_BIN_EXE_waferc");

#[track_caller]
fn execute(folder: &Path, program: &str, arguments: &[&str]) -> Vec<u8> {
    let mut command = Command::new(program);
    command.current_dir(folder).args(arguments).env("WAFERC", BINARY).env_remove("CARGO_TARGET_DIR");
    let output = command.output().unwrap_or_else(|fault| panic!("{program}: {fault}"));
    assert!(output.status.success(), "{program}: {}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

/// `build` gives the artifact. It must be made again when the defect map changes, which only the project file names.
fn follows_its_inputs(example: &str, build: impl Fn(&Path) -> Vec<u8>) {
    let folder = Folder::new();
    execute(&root(), "cp", &["-r", "examples", folder.path("my examples").to_str().unwrap()]);
    let by_hand = || {
        execute(&folder.path("my examples"), BINARY, &["compile", "layer.mlir", "-o", "../by-hand.wafer"]);
        execute(&folder.path(""), BINARY, &["inspect", "by-hand.wafer", "--pes"])
    };
    let built = || {
        folder.write("built.wafer", build(&folder.path("my examples").join(example)));
        folder.succeed("inspect built.wafer --pes").into_bytes()
    };
    let first = built();
    assert_eq!(first, by_hand());
    folder
        .write("my examples/wafer.json", r#"{"version": 1, "width": 12, "height": 12, "dead_rects": [[0, 0, 5, 5]]}"#);
    let second = built();
    assert!(second == by_hand() && second != first);
}

#[test]
fn the_example_for_make_follows_its_inputs() {
    follows_its_inputs("make", |folder| {
        execute(folder, "make", &[]);
        execute(folder, "make", &["--question"]);
        fs::read(folder.join("layer.wafer")).unwrap()
    });
}

#[test]
fn the_example_for_cmake_follows_its_inputs() {
    follows_its_inputs("cmake", |folder| {
        execute(folder, "cmake", &["-B", "build", &format!("-DWAFERC={BINARY}")]);
        execute(folder, "cmake", &["--build", "build"]);
        fs::read(folder.join("build/layer.wafer")).unwrap()
    });
}

#[test]
fn the_example_for_cargo_follows_its_inputs() {
    follows_its_inputs("cargo", |folder| execute(folder, env!("CARGO"), &["run", "--offline", "--quiet"]));
}

#[test]
fn a_path_in_a_depfile_stays_a_path() {
    let (folder, name) = (Folder::new(), "a $(b) #c:d.mlir");
    let compile = |name: &str| {
        fs::copy(folder.path("small.mlir"), folder.path(name)).unwrap();
        folder.command("compile --region 2x2 -o s.wafer --depfile s.d").arg(name).output().unwrap()
    };
    for name in [name, "a;b.mlir", "a\nb.mlir", "a=b.mlir"] {
        assert!(compile(name).status.code() == Some(2) && !folder.path("s.d").exists(), "{name}");
    }
    let name = name.replace('(', "{").replace(')', "}");
    assert!(compile(&name).status.success());
    folder.write("Makefile", "s.wafer:\n\t$(info $^)\ninclude s.d\n");
    let listed = execute(&folder.path(""), "make", &["--silent", "--always-make", "s.wafer"]);
    assert_eq!(String::from_utf8(listed).unwrap().trim_end(), name);

    folder.succeed("compile small.mlir --target cuda -o project --depfile p.d");
    assert_eq!(folder.read("p.d"), b"project/model.cu: small.mlir\nsmall.mlir:\n");
    let goal = folder.path("project/model.cu");
    fs::File::open(&goal).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    folder.succeed("compile small.mlir --target cuda -o project --depfile p.d");
    execute(&folder.path(""), "make", &["--question", "--file", "p.d", "--eval", "project/model.cu: ; false"]);
}

#[test]
fn a_budget_fails_the_build_and_leaves_no_artifact() {
    let (folder, compile) = (Folder::new(), "compile small.mlir --region 3x2");
    let summary = folder.json(&format!("{compile} -o free.wafer"));
    let [cycles, bytes] = ["predicted_cycles", "peak_sram_bytes"].map(|key| summary[key].as_u64().unwrap());
    let tight = format!("{compile} -o s.wafer --depfile s.d --max-cycles {} --max-sram {}", cycles - 1, bytes - 2);
    folder.refuse(&tight, 1, &["predicted cycles, which is 1 over", "SRAM, which is 2 over"]);
    assert!(!folder.path("s.wafer").exists() && !folder.path("s.d").exists());
    folder.succeed(&format!("{compile} -o s.wafer --max-cycles {cycles} --max-sram {bytes}"));
    folder.refuse(&format!("run s.wafer --max-sram {}", bytes - 1), 1, &["over its budget"]);
    folder.refuse("compile small.mlir --target cuda -o project --max-cycles 9", 2, &["for wafers"]);
}

#[test]
fn every_diagnostic_can_be_one_line_of_json() {
    let folder = Folder::new();
    folder.write("odd.mlir", crate::support::SMALL.replace("subtract", "subtrakt"));
    let cases = [
        ("compile odd.mlir -o s.wafer", 1, json!(["error", "compile", "odd.mlir", 6])),
        ("compile absent.mlir -o s.wafer", 1, json!(["error", "read", "absent.mlir", null])),
        ("compile small.mlir -o s.wafer --max-sram 9", 1, json!(["error", "budget", "small.mlir", null])),
        (
            "compile models/spatial/deadlock.mlir -o s.wafer",
            1,
            json!(["error", "illegal", "models/spatial/deadlock.mlir", 11]),
        ),
        (
            "run models/k_means/model.mlir --region 1x1 --inputs models/k_means/inputs.npz --max-cycles 9",
            1,
            json!(["error", "budget", "models/k_means/model.mlir", null]),
        ),
        ("compile small.mlir -o s.wafer --region 4", 2, json!(["error", "option", null, null])),
        ("compile small.mlir --nonsense", 2, json!(["error", "option", null, null])),
        ("run small.mlir --emulate", 2, json!(["error", "option", null, null])),
        ("run small.mlir --region 2x2", 0, json!(["note", null, null, null])),
    ];
    for (command, status, expected) in cases {
        let outcome = folder.attempt(&format!("{command} --diagnostics json"));
        let records =
            Vec::from_iter(outcome.stderr.lines().map(|line| serde_json::from_str::<Value>(line).expect(command)));
        let found = json!(["severity", "kind", "file", "line"].map(|key| &records[0][key]));
        assert_eq!((outcome.status, found, &records[0]["version"]), (status, expected, &json!(1)), "{command}");
        assert!(records[0]["cause"].is_string() && records[0]["remedy"].is_string() == (status != 0), "{command}");
    }
}

#[test]
fn the_command_line_goes_before_a_project_s_defaults() {
    let folder = Folder::new();
    let text = "version = 1\n[mapping]\nregion = \"3x2\"\ntarget = \"wse2\"\n[run]\nregion = \"2x2\"\n[cluster.cost]\nradix = 64\n";
    for bytes in [text.to_owned(), format!("\u{feff}{}", text.replace('\n', "\r\n").replace("region", "Region"))] {
        folder.write("waferc.toml", bytes);
        let chosen = |command: &str| {
            let summary = folder.json(command);
            json!([summary["target"], summary["region_sizes"]])
        };
        assert_eq!(chosen("compile small.mlir -o s.wafer"), json!(["wse2", [[3, 2]]]));
        assert_eq!(chosen("compile small.mlir -o s.wafer --region 1x4"), json!(["wse2", [[1, 4]]]));
        assert_eq!(chosen("run small.mlir"), json!(["wse2", [[2, 2]]]));
        assert_eq!(chosen("--no-project run small.mlir --region 1x1"), json!(["wse3", [[1, 1]]]));
    }
    for command in
        ["compile small.mlir -o s.wafer", "run small.mlir", "opt small.mlir", "cluster cost --gpus 64 --domain 8"]
    {
        let outcome = folder.attempt(command);
        assert!(outcome.status == 0 && outcome.stderr.contains("note: waferc.toml adds --"), "{command}: {outcome:?}");
    }
    assert_eq!(folder.json("compile small.mlir -o s.wafer --regions 2")["regions"], 2);
    assert!(folder.succeed("cluster cost --gpus 4096 --domain 8").contains("64 ports"));
    // An artifact has its own layout, and GPUs have none.
    assert_eq!(folder.json("run s.wafer")["regions"], 2);
    folder.succeed("compile small.mlir --target cuda -o project");
    folder.refuse("run small.mlir --max-sram 9", 1, &["budget", "waferc.toml adds --region=2x2"]);
    folder.write("waferc.toml", "version = 1\n[mapping]\nregion = \"2x2\"\ntarget = \"cuda\"\n[run]\nemulate = true\n");
    for command in ["compile small.mlir -o project", "run s.wafer", "run small.mlir --target wse2"] {
        folder.succeed(command);
    }
}

#[test]
fn a_fault_in_a_project_file_is_named_with_its_line() {
    let folder = Folder::new();
    let cases = [
        ("[mapping]\n", ":1: it has no `version`"),
        ("\nversion = 2\n", ":2: this waferc reads only version 1"),
        ("version = 1\nregion = \"2x2\"\n", ":2: `region` is no table"),
        ("version = 1\n[run]\nregoin = \"2x2\"\n", ":3: [run] has no option `regoin`"),
        ("version = 1\n[mapping]\nregion = 4\n", ":3: region: invalid value '4'"),
        ("version = 1\n[mapping]\nregion = [\"1x1\", \"2x2\"]\n", ":3: region: "),
        ("version = 1\n[mapping]\nfast-math = 1\n", ":3: fast-math: this is `true` or `false`"),
        ("version = 1\n[compile\n", ":2: "),
    ];
    for (text, words) in cases {
        folder.write("waferc.toml", text);
        folder.refuse("compile small.mlir -o s.wafer", 1, &[&format!("waferc.toml{words}")]);
    }
    folder.succeed("compile --help");
    folder.refuse("compile small.mlir -o s.wafer --project absent.toml", 1, &["absent.toml"]);
}

#[test]
fn bash_completes_commands_and_options() {
    let folder = Folder::new();
    folder.write("waferc.bash", folder.succeed("completions bash"));
    let script = "source waferc.bash; COMP_WORDS=(waferc compile --depf); COMP_CWORD=2; _waferc waferc --depf compile; echo $COMPREPLY";
    assert_eq!(execute(&folder.path(""), "bash", &["-c", script]), b"--depfile\n");
    assert!(["zsh", "fish"].iter().all(|shell| folder.succeed(&format!("completions {shell}")).contains("max-sram")));
}

#[test]
fn what_is_built_does_not_depend_on_where() {
    let traced =
        crate::support::SMALL.replace("%2 : tensor<13x7xf32>", "%2 : tensor<13x7xf32> loc(\"HERE/model.py\":3:1)");
    let [first, second] = [(); 2].map(|()| {
        let folder = Folder::new();
        let here = folder.path("").display().to_string();
        folder.write("traced.mlir", traced.replace("HERE/", &here));
        fs::copy(root().join("models/spatial/bfs.mlir"), folder.path("bfs.mlir")).unwrap();
        for rest in ["traced.mlir -o graph.wafer", "bfs.mlir -o kernel.wafer", "traced.mlir --target cuda -o project"] {
            folder.succeed(&format!("compile {here}{rest}"));
        }
        ["graph.wafer", "kernel.wafer", "project/model.cu"].map(|name| folder.read(name))
    });
    assert!(first.iter().zip(&second).all(|(a, b)| a == b));
}
