//! Runs exported XML as MSCCL would, on a number for each chunk, with thread blocks in several lopsided orders.

use std::collections::{BTreeMap, VecDeque};

use roxmltree::{Document, Node};
use waferc_collectives::{Algorithm, Job, Kind, Network, PlanOptions, Rules, msccl, plan};

use crate::{LINE_RATE, RAILS, SIX, among_all, own, topology};

fn number(node: Node<'_, '_>, name: &str) -> i64 {
    node.attribute(name).unwrap().parse().unwrap()
}

fn elements<'a, 'i>(node: Node<'a, 'i>) -> Vec<Node<'a, 'i>> {
    node.children().filter(Node::is_element).collect()
}

fn input(rank: usize, chunk: i64) -> i64 {
    (rank as i64 * 7919 + chunk + 1).pow(2)
}

/// Each thread block in turn runs for as long as it can. A connection holds one message.
fn run(xml: &str, stride: usize) -> BTreeMap<(usize, String, i64), i64> {
    let document = Document::parse(xml).unwrap();
    let gpus = Vec::from_iter(elements(document.root_element()).into_iter().map(elements));
    let (mut memory, mut wires) = (BTreeMap::new(), BTreeMap::<_, VecDeque<Vec<i64>>>::new());
    let mut done = Vec::from_iter(gpus.iter().map(|blocks| vec![0; blocks.len()]));
    let mut blocks = Vec::from_iter(
        gpus.iter().enumerate().flat_map(|(rank, own)| own.iter().enumerate().map(move |(id, &it)| (rank, id, it))),
    );
    blocks.sort_by_key(|&(rank, id, _)| (rank + id) * stride % 11);
    while !blocks.is_empty() {
        let before = done.clone();
        blocks.retain(|&(rank, id, block)| {
            for &step in &elements(block)[done[rank][id]..] {
                let [after, before, count] = ["depid", "deps", "cnt"].map(|name| number(step, name));
                if after >= 0 {
                    assert_eq!(number(elements(gpus[rank][after as usize])[before as usize], "hasdep"), 1);
                    if done[rank][after as usize] <= before as usize {
                        return true;
                    }
                }
                let place = |side: &str, at: i64| {
                    (
                        rank,
                        step.attribute(&*format!("{side}buf")).unwrap().to_owned(),
                        number(step, &format!("{side}off")) + at,
                    )
                };
                let read = |memory: &BTreeMap<_, i64>, side| {
                    Vec::from_iter(
                        (0..count)
                            .map(|at| place(side, at))
                            .map(|it| if it.1 == "i" { input(rank, it.2) } else { memory[&it] }),
                    )
                };
                let [send, receive, channel] = ["send", "recv", "chan"].map(|name| number(block, name));
                let written = match step.attribute("type").unwrap() {
                    "s" if wires.get(&(rank as i64, send, channel)).is_some_and(|wire| !wire.is_empty()) => {
                        return true;
                    }
                    "s" => {
                        (
                            wires.entry((rank as i64, send, channel)).or_default().push_back(read(&memory, "src")),
                            Vec::new(),
                        )
                            .1
                    }
                    "r" => match wires.entry((receive, rank as i64, channel)).or_default().pop_front() {
                        Some(message) => message,
                        None => return true,
                    },
                    "re" => read(&memory, "src").into_iter().zip(read(&memory, "dst")).map(|(a, b)| a + b).collect(),
                    _ => read(&memory, "src"),
                };
                assert!(count < 72 && (written.is_empty() || written.len() == count as usize));
                memory.extend((0..).zip(written).map(|(at, value)| (place("dst", at), value)));
                done[rank][id] += 1;
            }
            false
        });
        assert!(done != before, "the thread blocks wait for one another");
    }
    memory
}

#[test]
fn exported_schedules_give_the_right_chunks() {
    for (name, kind) in ["dgx-a100:2", "torus:4x2"].into_iter().flat_map(|name| SIX.map(|kind| (name, kind))) {
        let topology = topology(name);
        let job = among_all(kind, topology.gpus, 1 << 26);
        let xml = msccl::xml(&job, &own(&topology, RAILS, &job, Some(2)).schedule.unwrap(), false).unwrap();
        let chunk = job.bytes as i64 / number(Document::parse(&xml).unwrap().root_element(), "nchunksperloop");
        for memory in [1, 10, 4].map(|stride| run(&xml, stride)) {
            for (expected, at) in job
                .expected()
                .flat_map(|it| (0..it.bytes as i64 / chunk).map(move |at| ((it.places.clone(), it.terms.clone()), at)))
            {
                let sum: i64 = expected.1.iter().map(|&(rank, offset)| input(rank, offset as i64 / chunk + at)).sum();
                assert!(
                    expected
                        .0
                        .iter()
                        .all(|&(rank, offset)| memory[&(rank, "o".into(), offset as i64 / chunk + at)] == sum),
                    "{kind} on {name}"
                );
            }
        }
    }
}

#[test]
fn what_msccl_cannot_run_is_refused() {
    let topology = topology("dgx-a100:2");
    let refusal = |job: Job, chunks| {
        msccl::xml(&job, &own(&topology, RAILS, &job, Some(chunks)).schedule.unwrap(), false).unwrap_err().cause
    };
    assert!(refusal(among_all(Kind::AllReduce, 16, 4 * 1_000_003), 2).contains("equal chunks"));
    assert!(refusal(among_all(Kind::AllGather, 16, 1 << 26), 256).contains("steps"));
    assert!(refusal(Job::traffic(16, &[64; 256], 1).unwrap(), 1).contains("equal parts"));

    // In an all-to-all, a GPU has two thread blocks for each peer.
    for (name, is_amd, limit) in [("nvl72:1", false, 128), ("mi300x:5", true, 64)] {
        let topology = crate::topology(name);
        let job = among_all(Kind::AllToAll, topology.gpus, 1024 * topology.gpus as u64);
        let schedule = own(&topology, LINE_RATE, &job, Some(1)).schedule.unwrap();
        let cause = msccl::xml(&job, &schedule, is_amd).unwrap_err().cause;
        assert!(cause.ends_with(&format!("thread blocks on one GPU, and the limit is {limit}")), "{cause}");
    }
}

#[test]
fn the_runtime_allocates_only_the_scratch_of_the_planned_size() {
    let job = among_all(Kind::AllReduce, 8, 8 << 20);
    let schedule = own(&topology("dgx-h100:1"), RAILS, &job, None).schedule.unwrap();
    let xml = msccl::xml(&job, &schedule, false).unwrap();
    let document = Document::parse(&xml).unwrap();
    let root = document.root_element();
    assert_eq!([number(root, "minBytes"), number(root, "maxBytes")], [(4 << 20) + 1, (8 << 20) + 1]);
    let scratch = number(root, "maxBytes") * number(elements(root)[0], "s_chunks") / number(root, "nchunksperloop");
    assert!(scratch > 0 && scratch.abs_diff(schedule.scratch_bytes as i64) < 16, "{scratch}");
}

#[test]
fn the_search_keeps_within_the_runtime_s_limits() {
    let options = PlanOptions { algorithm: Algorithm::Own, for_msccl: true, ..PlanOptions::default() };
    for (name, bytes) in [("dgx-h100:4", 1 << 30), ("mi300x:2", 1 << 30), ("dgx-a100:3", 96_000_000)] {
        let topology = topology(name);
        let network = Network::new(&topology, Rules { rail_only: true, line_rate: false }).unwrap();
        for job in SIX.map(|kind| among_all(kind, topology.gpus, bytes)) {
            let schedule = plan(&network, &job, &options).unwrap().schedule.unwrap();
            assert_eq!(msccl::xml(&job, &schedule, topology.is_amd()).err(), None, "{} on {name}", job.kind);
        }
    }
}
