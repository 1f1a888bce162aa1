//! `waferc cluster`, and programs that are compiled for a topology.

use waferc::{Array, Arrays, Element};

use crate::support::Folder;

/// Two hosts of three GPUs.
const RAILS: &str = "--topology hosts.conf --gpu h100 --gpus-per-host 3";

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("hosts.conf", "SwitchName=leaf Nodes=host[1-2]\n");
    folder.write("traffic.csv", (0..6).map(|from| format!("0,{},9000001,0,17,0\n", from * 3)).collect::<String>());
    let token = |at: usize| format!("{},{},{},{}\n", at % 6, at * at % 6, at / 7 % 6, at * 5 % 11 % 6);
    folder.write("tokens.csv", (0..90).map(token).collect::<String>());
    folder
}

#[test]
fn every_kind_of_schedule_gives_exact_results_as_cuda() {
    let folder = folder();
    let regular = ["broadcast", "reduce", "all-reduce", "all-gather", "reduce-scatter", "all-to-all"]
        .map(|kind| format!("{kind} --bytes 1200024"));
    let routed = ["dispatch", "combine"].map(|kind| format!("{kind} --routing tokens.csv --bytes 1028"));
    for job in regular.iter().chain(&routed) {
        let summary = folder.json(&format!("cluster collective {job} {RAILS} --rail-only --chunks 3 --emulate"));
        assert!(
            summary["emulated"] == true && summary["cross_rail_bytes"] == 0 && summary["rounds"].as_u64() > Some(1),
            "{summary}"
        );
    }
    let summary = folder.json(&format!("cluster collective all-to-all --traffic traffic.csv {RAILS} --emulate"));
    assert!(summary["algorithm"] == "planned paths" && summary["emulated"] == true, "{summary}");
    for kind in ["all-reduce", "all-to-all"] {
        assert_eq!(
            folder.json(&format!("cluster collective {kind} --bytes 9M --topology mesh:3x2 --emulate"))["emulated"],
            true
        );
    }
}

#[test]
fn what_is_left_to_nccl_runs_behind_the_same_calls() {
    let folder = folder();
    for job in ["reduce --bytes 4000", "all-to-all --bytes 6000", "all-to-all --traffic traffic.csv"] {
        let summary = folder.json(&format!("cluster collective {job} {RAILS} --algorithm nccl --emulate"));
        assert!(summary["emulated"] == true && summary["time_us"] == summary["nccl_us"], "{summary}");
    }
}

#[test]
fn a_program_follows_schedules_only_where_they_win_or_must() {
    let folder = Folder::new();
    folder.write("hosts.conf", "SwitchName=leaf Nodes=host[1-4]\n");
    for name in ["fsdp_step", "ring_attention"] {
        let data = format!("--inputs models/{name}/inputs.npz --expect models/{name}/expected.npz");
        for topology in ["hosts.conf --gpu a100 --gpus-per-host 3 --rail-only", "mesh:2x5"] {
            let summary = folder
                .json(&format!("run models/{name}/model.mlir --target cuda --emulate {data} --topology {topology}"));
            assert!(
                summary["matches"] == true && summary["planned_collectives"].as_u64() > Some(0),
                "{name} on {topology}: {summary}"
            );
        }
    }
    // One switch joins every pair, so nothing beats a plain send.
    let summary =
        folder.json("compile models/ring_attention/model.mlir --target cuda --topology dgx-h100:1 -o project");
    assert!(summary["planned_collectives"] == 0 && summary["collectives"].as_u64() > Some(0), "{summary}");
}

#[test]
fn the_same_request_gives_the_same_files() {
    let folder = folder();
    let files = |number: usize| {
        let names = [
            format!("{number}.csv"),
            format!("{number}.xml"),
            format!("{number}/constants.bin"),
            format!("{number}/model.cu"),
        ];
        folder.succeed(&format!(
            "cluster collective all-reduce --bytes 6M {RAILS} --schedule {} --msccl {} -o {number}",
            names[0], names[1]
        ));
        names.map(|name| folder.read(&name))
    };
    let first = files(1);
    assert!(
        first == files(2)
            && first[0].starts_with(b"chunk,source,destination,start_us,end_us\n")
            && first[1].starts_with(b"<algo ")
    );
}

#[test]
fn a_config_is_planned_from_its_folder_with_flags_that_a_shell_can_take() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("model")).unwrap();
    folder.write("model/config.json", include_str!("../../examples/training/deepseek-v3.json"));
    let command =
        "cluster plan --config model --gpus 512 --batch 2048 --sequence 4096 --pipeline 8 --expert 16 --gpu b200";
    let designs = folder.json(command);
    let [parameters, rate, seconds] =
        ["/parameters", "/rail_optimized/tokens_per_second_per_gpu", "/rail_optimized/iteration_s"]
            .map(|path| designs.pointer(path).and_then(|it| it.as_f64()).unwrap());
    assert!(
        (parameters / 671e9 - 1.0).abs() < 0.005 && (rate * seconds * 512.0).round() == 2048.0 * 4096.0,
        "{designs}"
    );
    assert!(folder.succeed(command).contains("--moe-layer-freq '[0]*3+[1]*58'"));
    folder.refuse(&format!("{command} --tensor 3"), 2, &["--tensor", "128 heads"]);
    folder.refuse(&format!("{command} --layers 3"), 2, &["--config"]);
    folder.refuse("cluster plan --config small.mlir --gpus 8 --batch 8", 1, &["small.mlir:1", "no JSON"]);
}

#[test]
fn the_times_of_nccl_tests_reach_collectives_and_training() {
    let folder = Folder::new();
    let ranks =
        (0..16).map(|rank| format!("#  Rank {rank} Group 0 Pid 1 on host{} device 0 [0x00] NVIDIA H100\n", rank / 8));
    let row = |bytes: f64| {
        let time_us = 200.0 + bytes / 30e3;
        format!(
            "{bytes} {} float none -1 {time_us:.1} {:.2} {:.2} 0\n",
            bytes / 64.0,
            bytes / time_us / 1e3,
            bytes / time_us / 1067.0
        )
    };
    folder.write("all_gather.log", ranks.chain((10..31).map(|power| row(2_f64.powi(power)))).collect::<String>());
    let number = |command: &str, path: &str| folder.json(command).pointer(path).and_then(|it| it.as_f64()).unwrap();
    assert!(number("cluster fit all_gather.log", "/held_out/median") < 0.05);
    let gather = "cluster collective all-gather --topology dgx-h100:2 --bytes 3000000 --nccl-tests all_gather.log";
    assert!((number(gather, "/nccl_us") / 300.0 - 1.0).abs() < 0.1);
    let train = "cluster plan --layers 24 --hidden 2048 --heads 16 --batch 32 --gpus 32";
    let [usual, slow] =
        ["", "--nccl-tests all_gather.log"].map(|it| number(&format!("{train} {it}"), "/rail_optimized/iteration_s"));
    assert!(slow > 1.05 * usual, "{slow} and {usual}");
    folder.refuse("cluster fit all_gather.log --gpu a100", 1, &["all_gather.log:17", "ran on the h100"]);
    folder.refuse("cluster fit small.mlir", 1, &["small.mlir", "all_reduce_perf"]);
}

#[test]
fn refusals_say_what_to_pass() {
    let folder = folder();
    let cases: [(&str, i32, &[&str]); 12] = [
        ("cluster show dgx-h1000:2", 1, &["no such file or preset", "dgx-h100:N"]),
        ("cluster show hosts.conf --hosts 3", 1, &["--hosts has no meaning"]),
        ("cluster show mesh:9", 1, &["mesh:8x4"]),
        ("cluster show hosts.conf --gpu h1000", 2, &["h100"]),
        ("cluster collective all-gather --topology hosts.conf --bytes 1M", 1, &["hosts.conf", "--gpu"]),
        ("cluster collective dispatch --topology dgx-h100:1 --bytes 1M", 2, &["--routing"]),
        (
            "cluster collective all-to-all --topology dgx-h100:1 --traffic traffic.csv",
            1,
            &["traffic.csv", "6 rows", "8 GPUs"],
        ),
        ("cluster collective all-to-all --topology mesh:64x64 --bytes 1G", 1, &["transfers"]),
        (
            "cluster collective all-gather --topology dgx-h100:2 --bytes 1M --algorithm nccl --rail-only",
            1,
            &["cannot promise"],
        ),
        ("cluster plan --layers 96 --hidden 12288 --heads 96 --batch 8 --gpus 8", 1, &["GB on each GPU", "--gpus"]),
        ("compile models/fsdp_step/model.mlir --target cuda --topology mesh:2x2 -o project", 1, &["needs 8 GPUs"]),
        ("compile small.mlir --topology dgx-h100:1 -o small.wafer", 2, &["--target cuda"]),
    ];
    cases.into_iter().for_each(|(command, status, words)| _ = folder.refuse(command, status, words));
}

/// Eight devices in two groups, with two slices for each member, as `jax.lax.ragged_all_to_all` is exported.
const RAGGED: &str = r#"module attributes {mhlo.num_partitions = 8 : i32} {
sdy.mesh @mesh = <["d"=8]>
func.func @main(%rows: tensor<512xWIDTHxi32>, %old: tensor<1600xWIDTHxi32>, %a: ALL, %b: ALL, %c: ALL, %d: ALL) -> tensor<1600xWIDTHxi32> {
  %0 = sdy.manual_computation(%rows, %old, %a, %b, %c, %d) in_shardings=[ROWS, ROWS, LIST, LIST, LIST, LIST] out_shardings=[ROWS]
    manual_axes={"d"} (%x: tensor<64xWIDTHxi32>, %y: tensor<200xWIDTHxi32>, %e: OWN, %f: OWN, %g: OWN, %h: OWN) {
    %1 = stablehlo.custom_call @ragged_all_to_all(%x, %y, %e, %f, %g, %h) {api_version = 4 : i32, backend_config = {channel_id = 1 : i64,
      replica_groups = dense<[[0, 2, 5, 7], [6, 4, 3, 1]]> : tensor<2x4xi64>}}
      : (tensor<64xWIDTHxi32>, tensor<200xWIDTHxi32>, OWN, OWN, OWN, OWN) -> tensor<200xWIDTHxi32>
    sdy.return %1 : tensor<200xWIDTHxi32>
  } : (tensor<512xWIDTHxi32>, tensor<1600xWIDTHxi32>, ALL, ALL, ALL, ALL) -> tensor<1600xWIDTHxi32>
  return %0 : tensor<1600xWIDTHxi32>
}
}"#;

/// Writes the model, with arguments in which the first member of each group is sent most, and their result.
fn write_ragged(folder: &Folder, width: usize) {
    let words = [
        ("ALL", "tensor<64xi32>"),
        ("OWN", "tensor<8xi32>"),
        ("ROWS", r#"<@mesh, [{"d"}, {}]>"#),
        ("LIST", r#"<@mesh, [{"d"}]>"#),
    ];
    let text = words
        .iter()
        .fold(RAGGED.replace("WIDTH", &width.to_string()), |text, (word, meaning)| text.replace(word, meaning));
    folder.write("ragged.mlir", text);
    let (rows, old) = (Vec::from_iter(0..512 * width as i32), vec![-7; 1600 * width]);
    let (mut lists, mut result, mut ends) = ([[0; 64]; 4], old.clone(), [1; 8]);
    for (group, slice, member) in
        [[0, 2, 5, 7], [6, 4, 3, 1]].iter().flat_map(|group| (0..32).map(move |at| (group, at % 8, at / 8)))
    {
        let (from, to) = (group[member], group[slice / 2]);
        let (first, count) = (5 * slice + member, if slice < 2 { 20 + member } else { (from + slice) % 3 });
        let places = [
            (0, from * 8 + slice, first),
            (1, from * 8 + slice, count),
            (2, from * 8 + slice, ends[to]),
            (3, to * 8 + 2 * member + slice % 2, count),
        ];
        places.into_iter().for_each(|(list, at, number)| lists[list][at] = number as i32);
        result[(to * 200 + ends[to]) * width..][..count * width]
            .copy_from_slice(&rows[(from * 64 + first) * width..][..count * width]);
        ends[to] += count + 1;
    }
    let array = |shape: &[usize], numbers: &[i32]| {
        Array::new(Element::I32, shape, numbers.iter().flat_map(|it| it.to_le_bytes()).collect()).unwrap()
    };
    let (mut inputs, mut expected) = (Arrays::default(), Arrays::default());
    let arguments = [array(&[512, width], &rows), array(&[1600, width], &old)]
        .into_iter()
        .chain(lists.map(|list| array(&[64], &list)));
    arguments.enumerate().for_each(|(at, array)| inputs.insert(format!("arg{at}"), array));
    expected.insert("out0", array(&[1600, width], &result));
    inputs.save(folder.path("inputs.npz")).and_then(|()| expected.save(folder.path("expected.npz"))).unwrap();
}

#[test]
fn no_wait_crosses_a_capture_when_other_work_surrounds_a_ragged_all_to_all() {
    let folder = folder();
    write_ragged(&folder, 3);
    // One collective starts before the ragged one and another after it, and kernels follow. Together they add nothing.
    let swap = |value: &str| {
        let pairs = "[[0, 1], [1, 0], [2, 3], [3, 2], [4, 5], [5, 4], [6, 7], [7, 6]]";
        format!(
            "\"stablehlo.collective_permute\"({value}) <{{source_target_pairs = dense<{pairs}> : tensor<8x2xi64>, \
             channel_handle = #stablehlo.channel_handle<handle = 2, type = 1>}}> : (PART) -> PART"
        )
    };
    let before = format!("%there = {}\n%1 = stablehlo.custom_call", swap("%y"));
    let after = format!(
        "%back = {}\n%sum = stablehlo.add %1, %back : PART\n%2 = stablehlo.subtract %sum, %y : PART\nsdy.return %2",
        swap("%there")
    );
    let alone = String::from_utf8(folder.read("ragged.mlir")).unwrap();
    let text = alone.replace("%1 = stablehlo.custom_call", &before).replace("sdy.return %1", &after);
    folder.write("ragged.mlir", text.replace("PART", "tensor<200x3xi32>"));
    let summary = folder.json("run ragged.mlir --target cuda --emulate --inputs inputs.npz --expect expected.npz");
    assert_eq!(summary["matches"], true);
}

#[test]
fn a_ragged_all_to_all_is_planned_from_its_sizes_as_it_runs() {
    let (folder, run) = (folder(), "run ragged.mlir --inputs inputs.npz --expect expected.npz");
    write_ragged(&folder, 3);
    assert_eq!(folder.json(&format!("{run} --region 8x5"))["matches"], true);
    let plain = folder.json(&format!("{run} --target cuda --emulate"));
    assert!(plain["matches"] == true && plain["planned_collectives"] == 0, "{plain}");
    folder.succeed("compile ragged.mlir --target cuda --dump-ir dumps -o project");
    folder.succeed("compile dumps/00-import.mlir --target cuda -o resumed");
    assert!(folder.read("project/model.cu") == folder.read("resumed/model.cu"));
    folder.refuse("compile dumps/00-import.mlir -o ragged.wafer", 1, &["imported for GPUs"]);
    folder.refuse("run ragged.mlir --target cuda --emulate --topology dgx-h100:1", 1, &["ragged.mlir", "rank"]);

    // Its largest slices are now over a megabyte, and are split among the rails.
    write_ragged(&folder, 13_001);
    let planned = folder
        .json(&format!("{run} --target cuda --emulate --topology hosts.conf --gpu a100 --gpus-per-host 4 --rail-only"));
    assert!(planned["matches"] == true && planned["planned_collectives"].as_u64() > Some(0), "{planned}");
}
