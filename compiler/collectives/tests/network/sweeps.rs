//! The output of nccl-tests, and the fit of NCCL's costs to it.

use waferc_collectives::nccl::fit::Fit;
use waferc_collectives::nccl::sweep::{self, Sweep, Test};
use waferc_collectives::software::NetworkKind;
use waferc_collectives::topology::Options;
use waferc_collectives::{Algorithm, Description, Kind, Network, PlanOptions, Rules, plan};

use crate::among_all;

const LOG: &str = "# nThread 1 nGpus 1 minBytes 8 maxBytes 1073741824 step: 2(factor) warmup iters: 5 iters: 20
# Using devices
#  Rank  0 Group  0 Pid    11 on     host-a device  0 [0000:18:00] NVIDIA H100 80GB HBM3
#  Rank  1 Group  0 Pid    12 on     host-a device  1 [0000:2a:00] NVIDIA H100 80GB HBM3
#  Rank  2 Group  0 Pid    11 on     host-b device  0 [0000:18:00] NVIDIA H100 80GB HBM3
#  Rank  3 Group  0 Pid    12 on     host-b device  1 [0000:2a:00] NVIDIA H100 80GB HBM3
#       size    count   type  redop   root     time   algbw   busbw #wrong     time   algbw   busbw #wrong
           0        0  float    sum     -1     0.20    0.00    0.00      0     0.20    0.00    0.00      0
           8        2  float    sum     -1    25.00    0.00    0.00      0    24.00    0.00    0.00      0
     1048576   262144  float    sum     -1    80.00   13.11   19.66      0    79.00   13.27   19.91      0
  1073741824 268435456 float    sum     -1    20000   53.69   80.53    N/A    20001   53.68   80.53    N/A
# Out of bounds values : 0 OK
";

fn read(text: &str) -> Vec<Sweep> {
    sweep::read(text.as_bytes(), "slurm-17.out").unwrap_or_else(|it| panic!("{it} in\n{text}")).sweeps
}

#[test]
fn a_log_reads_the_same_however_it_was_printed() {
    let tagged = |tag: &str| String::from_iter(LOG.lines().map(|line| format!("{tag}{line}\r\n")));
    let logs = [
        LOG.into(),
        tagged("[1,0]<stdout>:"),
        tagged(" 0: "),
        tagged("2026-01-02T03:04:05.678Z "),
        LOG.replace(" Group  0", "").replace("     -1", "").replace("   root", ""),
        LOG.replace("-1    80.00", "-1host-a:11:11 [0] NCCL INFO comm 0x1 rank 0 nranks 4\n    80.00"),
        LOG.replace("#  Rank  1", "# ..."),
        "Ranks;time_us;collective;nodes;size_bytes\n4;25;all_reduce;2;8\n4;20000;all_reduce;2;1073741824\n4;80,0;all_reduce;2;1048576".into(),
    ];
    for text in logs {
        let [Sweep { test, hosts, ranks, points, .. }] = &read(&text)[..] else { panic!("{text}") };
        assert_eq!((*test, *hosts, *ranks), (Test::Collective(Kind::AllReduce), 2, 4), "{text}");
        assert_eq!(points, &[(8, 25.0), (1 << 20, 80.0), (1 << 30, 20000.0)], "{text}");
    }
}

#[test]
fn the_collective_is_named_or_follows_from_the_columns_and_is_never_guessed() {
    let gather = LOG.replace(" sum", "none").replace("80.53", "40.27");
    let fault = sweep::read(gather.as_bytes(), "slurm-17.out").unwrap_err();
    assert!(fault.line == Some(8) && fault.remedy.contains("all_gather_perf"), "{fault:?}");
    assert_eq!(
        sweep::read(gather.as_bytes(), "alltoall.log").unwrap().sweeps[0].test,
        Test::Collective(Kind::AllToAll)
    );
    let all = [
        format!("$ mpirun build/all_gather_perf -b 8\n{gather}# Collective test concluded: all_gather_perf\n"),
        LOG.replace("80.53", "40.27"),
        gather.replace("40.27", "53.69").replace("-1", " 0"),
        format!("# Collective test starting: hypercube_perf\n{gather}"),
    ];
    let found = sweep::read(all.concat().as_bytes(), "").unwrap();
    let tests = [Kind::AllGather, Kind::ReduceScatter, Kind::Broadcast].map(Test::Collective);
    assert!(found.sweeps.iter().map(|it| it.test).eq(tests) && found.notes[0].contains("hypercube"), "{found:?}");
    for (text, words) in
        [(LOG.replace("Rank", "x"), "no `Rank` lines"), (LOG.replacen("host-b", "host-a", 1), "equal numbers")]
    {
        assert!(sweep::read(text.as_bytes(), "").unwrap_err().cause.contains(words), "{text}");
    }
}

fn cluster(network: NetworkKind, nic_gbs: f64) -> Description {
    let mut options = Options::default();
    (options.network, options.nic_gbs) = (Some(network), Some(nic_gbs));
    Description::preset("dgx-h100:3", &options).unwrap().unwrap()
}

fn time_us(description: &Description, kind: Kind, bytes: u64, algorithm: Algorithm) -> f64 {
    let (topology, options) = (description.topology().unwrap(), PlanOptions { algorithm, ..PlanOptions::default() });
    plan(&Network::new(&topology, Rules::default()).unwrap(), &among_all(kind, 24, bytes), &options)
        .unwrap()
        .run
        .time_us
}

#[test]
fn a_fit_finds_a_slower_network_and_carries_over_to_our_own_schedules() {
    let (truth, mut guess) = (cluster(NetworkKind::Efa, 20.0), cluster(NetworkKind::InfiniBand, 50.0));
    let curve = |kind: Kind| {
        let points =
            (0..24).map(|power| 96 << power).map(|bytes| (bytes, time_us(&truth, kind, bytes, Algorithm::Nccl)));
        guess
            .curve(Sweep {
                line: 1,
                test: Test::Collective(kind),
                hosts: 3,
                ranks: 24,
                device: None,
                points: points.collect(),
            })
            .unwrap()
    };
    let fit = Fit::new(&[Kind::AllReduce, Kind::AllToAll].map(curve), guess.gpu().unwrap().software);
    assert!(fit.sweeps.iter().all(|it| it.unfitted.median > 0.4 && it.held_out.unwrap().median < 0.05), "{fit:?}");
    guess.set_software(fit.software);
    for (algorithm, bytes) in [(Algorithm::Nccl, 24 << 10), (Algorithm::Own, 24 << 10), (Algorithm::Own, 24 << 22)] {
        let [found, right] = [&guess, &truth].map(|it| time_us(it, Kind::AllGather, bytes, algorithm));
        assert!((found / right - 1.0).abs() < 0.15, "{algorithm} of {bytes}: {found} for {right}");
    }
}

#[test]
fn latency_that_one_test_cannot_place_is_charged_to_our_sends_too() {
    let (truth, guess) = (cluster(NetworkKind::Efa, 50.0), cluster(NetworkKind::InfiniBand, 50.0));
    for kind in [Kind::AllGather, Kind::AllReduce] {
        let points =
            (0..24).map(|power| 96 << power).map(|bytes| (bytes, time_us(&truth, kind, bytes, Algorithm::Nccl)));
        let sweep = Sweep {
            line: 1,
            test: Test::Collective(kind),
            hosts: 3,
            ranks: 24,
            device: None,
            points: points.collect(),
        };
        let fit = Fit::new(&[guess.curve(sweep).unwrap()], guess.gpu().unwrap().software);
        assert!(
            (fit.software.transport.hop_us[0] / NetworkKind::Efa.transport().hop_us[0] - 1.0).abs() < 0.1,
            "{fit:?}"
        );
    }
}

#[test]
fn a_test_from_another_cluster_is_refused() {
    let options = Options::default();
    let fault = Description::preset("dgx-a100:2", &options).unwrap().unwrap().curve(read(LOG).remove(0)).err().unwrap();
    assert!(fault.cause.contains("ran on the h100"), "{fault:?}");
}
