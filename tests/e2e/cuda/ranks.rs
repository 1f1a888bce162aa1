//! Ranks start, warm up and stop as real CUDA and NCCL need, and the emulation refuses a runtime that does not.

use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use waferc::{Arrays, Model};

use super::PAIR;
use crate::support::Folder;

/// Four ranks sum along one axis of their mesh, and then along the other.
fn two_communicators() -> String {
    let sum = |from: &str, groups: &str| {
        format!(
            r#""stablehlo.all_reduce"({from}) <{{channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, replica_groups = dense<{groups}> : tensor<2x2xi64>, use_global_device_ids}}> ({{
              ^bb0(%p: tensor<f32>, %q: tensor<f32>):
                %s = stablehlo.add %p, %q : tensor<f32>
                stablehlo.return %s : tensor<f32>
            }}) : (tensor<4x4xf32>) -> tensor<4x4xf32>"#
        )
    };
    format!(
        r#"module {{
          sdy.mesh @mesh = <["a"=2, "b"=2]>
          func.func @main(%x: tensor<8x8xf32>) -> tensor<4x4xf32> {{
            %0 = sdy.manual_computation(%x) in_shardings=[<@mesh, [{{"a"}}, {{"b"}}]>] out_shardings=[<@mesh, [{{}}, {{}}]>] manual_axes={{"a", "b"}} (%y: tensor<4x4xf32>) {{
              %1 = {}
              %2 = {}
              sdy.return %2 : tensor<4x4xf32>
            }} : (tensor<8x8xf32>) -> tensor<4x4xf32>
            return %0 : tensor<4x4xf32>
          }}
        }}"#,
        sum("%y", "[[0, 2], [1, 3]]"),
        sum("%1", "[[0, 1], [2, 3]]")
    )
}

/// A replacement of some text in a file of the project.
type Edit<'a> = (&'a str, &'a str, &'a str);

struct Project(Folder);

impl Project {
    fn load(&self, text: &str) {
        let project = Model::new(text, "model.mlir").compile_cuda(&Default::default(), &Default::default()).unwrap();
        project.save(self.0.path("")).unwrap();
        project.random_inputs(0).unwrap().save(self.0.path("inputs.npz")).unwrap();
    }

    fn driver(&self, options: &str) -> Command {
        let mut command = Command::new(self.0.path("build/emulated/run"));
        command.current_dir(self.0.path("")).args(["--inputs", "inputs.npz", "--outputs", "outputs.npz"]);
        command.args(options.split_whitespace()).env_remove("CUDA_VISIBLE_DEVICES").stderr(Stdio::piped());
        command
    }

    /// Builds and runs the project with these edits, which are then undone. Returns the error, if there is one.
    fn error_with(&self, edits: &[Edit<'_>], options: &str) -> Option<String> {
        let originals = Vec::from_iter(edits.iter().map(|edit| (edit.0, self.0.read(edit.0))));
        for &(path, old, new) in edits {
            let text = String::from_utf8(self.0.read(path)).unwrap();
            assert!(text.contains(old), "{path}: {old}");
            self.0.write(path, text.replacen(old, new, 1));
        }
        let make = Command::new("make").current_dir(self.0.path("")).args(["-sj2", "emulated"]).output().unwrap();
        let output = if make.status.success() { self.driver(options).output().unwrap() } else { make };
        originals.into_iter().for_each(|(path, bytes)| self.0.write(path, bytes));
        (!output.status.success()).then(|| String::from_utf8(output.stderr).unwrap())
    }

    #[track_caller]
    fn fails_with(&self, edits: &[Edit<'_>], options: &str, naming: &str) {
        let error = self.error_with(edits, options);
        assert!(error.as_ref().is_some_and(|error| error.contains(naming)), "{edits:?}: {error:?}");
    }

    fn results(&self) -> Vec<u8> {
        Arrays::open(self.0.path("outputs.npz")).unwrap().get("out0").unwrap().bytes().to_vec()
    }

    /// The errors of two processes that have MPICH's variables, and these places on their hosts.
    fn under_mpich(&self, local_ranks: [usize; 2], gpus: usize) -> [String; 2] {
        let start = |process: usize| {
            let numbers = [process, 2, local_ranks[process], gpus].map(|number| number.to_string());
            let variables =
                ["PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID", "WAFERC_EMULATED_GPUS"].into_iter().zip(numbers);
            self.driver(if gpus == 1 { "--timeout 2" } else { "" }).envs(variables).spawn().unwrap()
        };
        [0, 1].map(start).map(|child| String::from_utf8(child.wait_with_output().unwrap().stderr).unwrap())
    }
}

#[test]
fn the_runtime_keeps_the_rules_of_real_machines() {
    const RANK: &str = "runtime/rank.cu";
    let project = Project(Folder::new());
    project.load(PAIR);
    assert_eq!(project.error_with(&[], ""), None);
    let first_run = project.results();
    assert_eq!(project.error_with(&[], "--repeat 2"), None);
    assert_eq!(project.results(), first_run, "graphs give what the warm-up gave");

    std::fs::remove_file(project.0.path("outputs.npz")).unwrap();
    assert_eq!(project.under_mpich([0, 1], 2), ["", ""]);
    assert_eq!(project.results(), first_run);
    assert!(project.under_mpich([0, 1], 1)[1].contains("this host needs 2 GPUs"));
    assert!(project.under_mpich([0, 0], 2).concat().contains("duplicate GPU"));
    let unknown = project.driver("").env("PMIX_RANK", "0").output().unwrap();
    assert!(String::from_utf8(unknown.stderr).unwrap().contains("unknown launcher"));

    let cold = "cudaStreamBeginCapture(rank.stream(), cudaStreamCaptureModeThreadLocal); rank.graph(0";
    project.fails_with(&[("model.cu", "rank.graph(0", cold)], "", "first connect inside a capture");
    let greedy = "__shared__ volatile char hoard[50000]; hoard[threadIdx.x] = hoard[0]; const Index block";
    project.fails_with(&[("model.cu", "const Index block", greedy)], "", "bytes of shared memory");
    project.fails_with(&[(RANK, "cudaGraphInstantiateFlagUseNodePriority", "0")], "", "loses the priority");
    project.fails_with(&[(RANK, "comms_.data() + 1", "&comms_[1]")], "", "Assertion");
    let late = "if (rank() == 1) std::this_thread::sleep_for(std::chrono::hours(1)); cudaGraph_t captured;";
    let unordered = [(RANK, "if (!barrier_) return;", "return;"), (RANK, "cudaGraph_t captured;", late)];
    project.fails_with(&unordered, "--repeat 1", "with no barrier");

    project.load(&two_communicators());
    let stall = "if (rank.rank() >= 2) for (volatile bool on = true; on;) {} rank.communicate(0";
    let stall = ("model.cu", "rank.communicate(0", stall);
    project.fails_with(&[stall], "--timeout 2", "timed out after 2 s, at or after the all-reduce of model.mlir:5");
    let in_turn = [stall, (RANK, "REPORT(ncclGroupStart());", ""), (RANK, "REPORT(ncclGroupEnd());", "")];
    project.fails_with(&in_turn, "--timeout 2", "abort all in one group");
}

#[test]
fn an_interrupted_build_leaves_nothing_behind() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("tmp")).unwrap();
    let left = || Vec::from_iter(std::fs::read_dir(folder.path("tmp")).unwrap().map(|entry| entry.unwrap().path()));
    let mut command = folder.command("run small.mlir --target cuda --emulate");
    // With an empty cache the build takes many seconds. A terminal interrupts a whole group of processes.
    command.env("TMPDIR", folder.path("tmp")).env("XDG_CACHE_HOME", folder.path("cache")).process_group(0);
    let mut run = command.stderr(Stdio::null()).spawn().unwrap();
    while !left().iter().any(|scratch| scratch.join("build").exists()) {
        assert!(run.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    assert!(Command::new("sh").args(["-c", &format!("kill -s INT -- -{}", run.id())]).status().unwrap().success());
    assert_eq!((run.wait().unwrap().code(), left()), (Some(130), Vec::new()));
}

#[test]
fn an_edited_file_is_never_replaced() {
    let (folder, compile) = (Folder::new(), "compile small.mlir --target cuda -o project");
    folder.succeed(compile);
    folder.write("project/Makefile", "mine");
    folder.write("small.mlir", PAIR);
    folder.succeed(compile);
    assert_eq!(folder.read("project/Makefile"), b"mine");
    folder.write("project/model.cu", "mine");
    folder.refuse(compile, 1, &["model.cu", "has been edited"]);
    assert_eq!(folder.read("project/model.cu"), b"mine");

    // The first release kept no checksums.
    std::fs::remove_file(folder.path("project/.checksums")).unwrap();
    folder.succeed(compile);
    assert!(folder.read("project/Makefile.old") == b"mine" && folder.read("project/Makefile") != b"mine");
}
