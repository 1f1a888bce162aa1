//! The run-time planner of all-to-allv.

use std::collections::BTreeSet;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use waferc_collectives::synthesis::paths::{WHOLE_BYTES, routes};
use waferc_collectives::topology::uniform;
use waferc_collectives::{Job, Kind, Network, PlanOptions, Rules, gpu, plan};
use waferc_cuda_runtime::skew::{GRAIN, Leg, Planner};

use crate::optimum::{LOADS, load, optimum};
use crate::{LINE_RATE, RAILS, own, topology};

const WIRED: &str =
    "version = 1\ngpu = \"h100\"\ngpus = 4\n[[link]]\nfrom = \"gpu[0-3]\"\nto = \"gpu[0-3]\"\ngbs = 150";

fn one_pair(bytes: u64) -> Vec<u64> {
    (0..16).map(|pair| if pair == 1 { bytes } else { 0 }).collect()
}

/// The ranks to which a message's origin sends it.
fn first_stops(legs: &[Leg]) -> BTreeSet<u32> {
    legs.iter().filter(|leg| leg.from == leg.origin).map(|leg| leg.to).collect()
}

#[test]
fn plans_are_within_a_twentieth_of_the_optimum() {
    let clusters = [(uniform(gpu::GPUS[2], 3, 4), LINE_RATE), (uniform(gpu::GPUS[1], 2, 8), RAILS)];
    let graphs = ["mi300x:1", "torus:4x3", WIRED].map(|name| (topology(name), LINE_RATE));
    for (number, (topology, rules)) in clusters.into_iter().chain(graphs).enumerate() {
        let (network, rng) = (Network::new(&topology, rules).unwrap(), &mut ChaCha8Rng::seed_from_u64(1));
        let routes = routes(&network, None, WHOLE_BYTES, |_, _| true);
        let mut planner = Planner::new(&routes);
        for name in LOADS.repeat(3) {
            let bytes = load(name, topology.gpus, rng);
            let (peak, best) = (planner.plan(&bytes, GRAIN, None).peak_us, optimum(&network, &bytes));
            assert!(0.999 * best <= peak && peak <= 1.05 * best, "{name} on topology {number}: {peak} for {best}");
        }
    }
}

#[test]
fn one_pair_of_four_wired_gpus_gets_over_twice_its_link() {
    let outcome = own(&topology(WIRED), Rules::default(), &Job::traffic(4, &one_pair(1 << 28), 1).unwrap(), None);
    assert!(
        outcome.nccl_us().unwrap() >= 2.3 * outcome.run.time_us,
        "{:?} for {}",
        outcome.nccl_us(),
        outcome.run.time_us
    );
}

#[test]
fn a_message_of_a_megabyte_takes_one_path() {
    let topology = topology(&WIRED.replace("150", "1"));
    let routes = routes(&Network::new(&topology, LINE_RATE).unwrap(), None, WHOLE_BYTES, |_, _| true);
    let stops = |bytes| first_stops(Planner::new(&routes).plan(&one_pair(bytes), GRAIN, None).legs).len();
    assert_eq!([1_000_000, 1_000_001].map(stops), [1, 3]);
}

#[test]
fn a_plan_stays_through_a_small_change_and_gives_way_to_a_large_one() {
    let (topology, rng) = (topology("dgx-h100:2"), &mut ChaCha8Rng::seed_from_u64(2));
    let routes = routes(&Network::new(&topology, RAILS).unwrap(), None, WHOLE_BYTES, |_, _| true);
    let hops =
        |legs: &[Leg]| BTreeSet::from_iter(legs.iter().map(|leg| (leg.origin, leg.destination, leg.from, leg.to)));
    let (first, other) = (load(LOADS[2], 16, rng), load(LOADS[2], 16, rng));
    let drifted = Vec::from_iter((0..).zip(&first).map(|(pair, &bytes): (u64, _)| bytes + bytes * (pair % 3) / 400));
    let mut planner = Planner::new(&routes);
    let [changed, before, after] = [&other, &first, &drifted].map(|bytes| hops(planner.plan(bytes, GRAIN, None).legs));
    assert!(before == after && after != changed);
    assert!(hops(Planner::new(&routes).plan(&drifted, GRAIN, None).legs) != before, "a fresh plan should differ");
}

#[test]
fn each_rank_finds_its_own_part_of_the_one_plan() {
    let topology = topology("dgx-a100:2");
    let routes = routes(&Network::new(&topology, RAILS).unwrap(), None, WHOLE_BYTES, |_, _| true);
    let bytes = load(LOADS[3], 16, &mut ChaCha8Rng::seed_from_u64(3));
    let all = Planner::new(&routes).plan(&bytes, GRAIN, None).legs.to_vec();
    for rank in 0..16 {
        let side =
            |leg: &Leg| (Leg { source: 0, target: 0, ..*leg }, if leg.from == rank { leg.source } else { leg.target });
        let own = all.iter().filter(|leg| leg.from == rank || leg.to == rank).map(side);
        assert!(Planner::new(&routes).plan(&bytes, GRAIN, Some(rank as usize)).legs.iter().map(side).eq(own));
    }
}

#[test]
fn an_all_to_all_on_many_rails_keeps_up_with_one_under_a_spine() {
    let (topology, job) = (topology("dgx-h100:64"), crate::among_all(Kind::AllToAll, 512, 1 << 30));
    let [spine, rails] = [false, true].map(|rail_only| {
        plan(&Network::new(&topology, Rules { rail_only, line_rate: false }).unwrap(), &job, &PlanOptions::default())
            .unwrap()
    });
    assert!(rails.run.time_us < 1.1 * spine.run.time_us, "{} for {}", rails.run.time_us, spine.run.time_us);
}
