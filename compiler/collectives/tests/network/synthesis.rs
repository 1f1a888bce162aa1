//! Every collective has a proved schedule on every topology, and the good cases reach their bounds.

use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use waferc_collectives::topology::{Link, Tier, uniform};
use waferc_collectives::{Job, Kind, Network, Rules, Token, Topology, gpu};

use crate::{LINE_RATE, RAILS, SIX, among_all, own, topology};

/// A tree of GPUs and switches with some more links, at random rates and in random tiers.
fn random_graph(rng: &mut ChaCha8Rng) -> Topology {
    let mut topology = Topology::new(rng.random_range(1..12), rng.random_bool(0.5).then_some(gpu::GPUS[2]));
    (0..rng.random_range(0..4)).for_each(|number| _ = topology.switch(format!("switch {number}")));
    let mut nodes = Vec::from_iter(0..topology.graph.node_count());
    nodes.shuffle(rng);
    for at in (1..nodes.len()).chain((1..nodes.len()).step_by(2)) {
        let tier = [Tier::Local, Tier::Local, Tier::Rail, Tier::Spine][rng.random_range(0..4)];
        let link =
            Link { gbs: [12.5, 25.0, 50.0, 300.0][rng.random_range(0..4)], us: rng.random_range(0.0..2.0), tier };
        topology.join(nodes[at], nodes[rng.random_range(0..at)], link);
    }
    topology
}

fn random_jobs(ranks: usize, rng: &mut ChaCha8Rng) -> Vec<Job> {
    let mut order = Vec::from_iter(0..ranks);
    order.shuffle(rng);
    let groups = Vec::from_iter(order.chunks_exact(rng.random_range(1..=ranks)).map(<[usize]>::to_vec));
    let bytes = 4 * ranks as u64 * [1, 333, 1_000_003][rng.random_range(0..3)];
    let token = |_| Token {
        source: rng.random_range(0..ranks),
        destinations: (0..ranks).filter(|_| rng.random_bool(0.3)).collect(),
    };
    let tokens = Vec::from_iter((0..40).map(token));
    let traffic = Vec::from_iter((0..ranks * ranks).map(|_| [0, 0, 17, 5_000_001, 90_000_000][rng.random_range(0..5)]));
    let regular = SIX
        .into_iter()
        .flat_map(|kind| [among_all(kind, ranks, bytes), Job::regular(kind, ranks, groups.clone(), bytes, 4).unwrap()]);
    let routed = [Kind::Dispatch, Kind::Combine].map(|kind| Job::tokens(kind, ranks, &tokens, 1028, 4).unwrap());
    regular.chain(routed).chain([Job::traffic(ranks, &traffic, 1).unwrap()]).collect()
}

#[test]
fn every_job_is_proved_on_random_graphs_and_never_beats_its_bound() {
    for seed in 0..120 {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let topology = match seed % 4 {
            0 => {
                uniform(gpu::GPUS[rng.random_range(0..gpu::GPUS.len())], rng.random_range(1..5), rng.random_range(1..5))
            }
            _ => random_graph(rng),
        };
        let rail_only = rng.random_bool(0.5) && Network::new(&topology, RAILS).is_ok();
        let rules = Rules { rail_only, line_rate: rng.random_bool(0.5) };
        for job in random_jobs(topology.gpus, rng) {
            let outcome = own(&topology, rules, &job, [None, Some(1), Some(5)][rng.random_range(0..3)]);
            assert!(
                outcome.run.time_us * (1.0 + 1e-9) >= outcome.bound_us,
                "seed {seed}, {}: {}",
                job.kind,
                outcome.name
            );
            assert!(!rail_only || outcome.run.traffic.cross_rail == 0.0, "seed {seed}, {}", job.kind);
        }
    }
}

#[test]
fn an_all_gather_keeps_every_link_of_the_neediest_gpu_busy() {
    for (name, links) in [("torus:6x6", 4), ("torus:8x8", 4), ("torus:7x9", 4), ("mesh:5x8", 2), ("mesh:7x1", 1)] {
        let topology = topology(name);
        let outcome = own(&topology, LINE_RATE, &among_all(Kind::AllGather, topology.gpus, 1 << 28), Some(1));
        let rounds = outcome.schedule.unwrap().rounds.iter().filter(|round| !round.transfers.is_empty()).count();
        assert_eq!(rounds, (topology.gpus - 1).div_ceil(links), "{name}");
    }
}

#[test]
fn on_rails_large_collectives_come_near_their_bounds() {
    let topology = topology("dgx-h100:3");
    for kind in [Kind::Broadcast, Kind::Reduce, Kind::AllGather, Kind::ReduceScatter, Kind::AllToAll] {
        let outcome = own(&topology, RAILS, &among_all(kind, 24, 3 << 30), None);
        assert!(
            outcome.run.time_us < 1.2 * outcome.bound_us,
            "{kind}: {} for {}",
            outcome.run.time_us,
            outcome.bound_us
        );
    }
}

#[test]
fn a_token_crosses_to_each_other_host_once_and_its_sum_comes_back_once() {
    let tokens = [(0, vec![1, 8, 9, 15]), (3, vec![3]), (9, vec![0, 7, 16, 23]), (9, vec![])];
    let tokens = tokens.map(|(source, destinations)| Token { source, destinations });
    for kind in [Kind::Dispatch, Kind::Combine] {
        let outcome = own(&topology("dgx-a100:3"), RAILS, &Job::tokens(kind, 24, &tokens, 1 << 22, 4).unwrap(), None);
        assert_eq!(outcome.run.traffic.network, f64::from(3 << 22));
    }
}
