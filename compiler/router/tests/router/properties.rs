//! Seeded random netlists, each known to be routable, held against an independent check.

use crate::support::{Field, Planted};
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use waferc_router::{Colors, Error, Net, Options, Routing, route, to_csv};

/// A small mesh with holes and slow seams, and about `fill` hops of nets for each hundred colours of routers.
fn case(seed: u64, fill: u32) -> (Field, Planted, ChaCha8Rng) {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let size = [rng.random_range(4..24), rng.random_range(4..24)];
    let mut hole = || [rng.random_range(0..size[0] - 1), rng.random_range(0..size[1] - 1), rng.random_range(1..3), 1];
    let holes = (0..size[0] * size[1] / 40).map(|_| hole()).collect();
    let mut field = Field::new(size, [3, 8, 21, 32][seed as usize % 4], holes);
    field.target.reticle = [5, 7];
    field.target.hop_cycles = rng.random_range(1..4);
    field.target.seam_cycles = rng.random_range(0..6);
    let planted = field.plant(&mut rng, (size[0] * size[1] * field.colors * fill / 800).max(1) as usize, |_| 6);
    (field, planted, rng)
}

fn routed(field: &Field, nets: &[Net], seed: u64) -> Routing {
    let routing =
        route(&field.mesh(), nets, &Options::default()).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
    field.check(nets, &routing);
    routing
}

#[test]
fn crowded_netlists_get_legal_trees_no_longer_than_the_planted() {
    let (mut hops, mut planted_hops, mut evictions) = (0, 0, 0);
    for seed in 0..40 {
        let (field, planted, _) = case(seed, 45);
        let routing = routed(&field, &planted.nets, seed);
        hops += routing.hops();
        evictions += routing.evictions;
        planted_hops += planted.witnesses.iter().map(|&(_, hops)| hops).sum::<u64>();
    }
    assert!(hops <= planted_hops, "{hops} hops against {planted_hops}");
    assert!(evictions > 100, "the netlists are too easy to test the negotiation: {evictions} evictions");
}

#[test]
fn the_order_of_nets_and_sinks_leaves_no_trace() {
    for seed in 100..116 {
        let (field, Planted { mut nets, .. }, mut rng) = case(seed, 40);
        let table = to_csv(&nets, &routed(&field, &nets, seed));
        nets.shuffle(&mut rng);
        nets.iter_mut().for_each(|net| net.sinks.shuffle(&mut rng));
        assert!(table == to_csv(&nets, &routed(&field, &nets, seed)), "seed {seed}");
    }
}

#[test]
fn pins_and_deadlines_that_some_routing_meets_are_met() {
    for seed in 200..240 {
        let (field, Planted { mut nets, .. }, mut rng) = case(seed, 30);
        let witness = routed(&field, &nets, seed);
        for (net, tree) in nets.iter_mut().zip(witness.trees) {
            // Mirrored, so that the router cannot meet the pins by repeating itself.
            let color = 1 << (field.colors - 1 - u32::from(tree.color.0));
            match rng.random_range(0..8) {
                0 => net.colors = Colors(color),
                1 => net.colors = Colors(color | rng.random::<u32>()),
                2 => net.pinned = Some(tree.stops),
                3 => (net.colors, net.pinned) = (Colors(color), Some(tree.stops)),
                4 => net.max_cycles = Some(tree.cycles),
                5 => net.rate = Some(rng.random()),
                _ => {}
            }
        }
        routed(&field, &nets, seed);
    }
}

#[test]
fn a_net_with_many_sinks_gets_one_short_tree() {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let field = Field::new([60, 50], 2, vec![[10, 10, 30, 4], [20, 30, 2, 20]]);
    let live: Vec<_> = (0..3000).map(|at| [at % 60, at / 60]).filter(|&at| field.is_live(at)).collect();
    let some: Vec<_> = live.iter().copied().filter(|_| rng.random_ratio(1, 16)).collect();
    let routing = routed(&field, &[Net::new("all", [30, 20], live.clone()), Net::new("some", [0, 0], some.clone())], 0);
    assert_eq!(routing.trees[0].stops.len(), live.len());
    // The shortest tree over n random points of an area A is about 0.75 sqrt(n A) long.
    assert!((routing.trees[1].stops.len() as f64) < 0.95 * ((some.len() * live.len()) as f64).sqrt());
}

#[test]
fn an_overfull_netlist_fails_alike_in_any_order() {
    let (field, Planted { mut nets, .. }, mut rng) = case(0, 40);
    nets.extend(
        field.plant(&mut rng, 200, |_| 20).nets.into_iter().map(|net| Net::new(net.name + "x", net.source, net.sinks)),
    );
    let error = route(&field.mesh(), &nets, &Options::default()).unwrap_err();
    assert!(matches!(&error, Error::Congested(congestion) if !congestion.routers.is_empty()), "{error}");
    nets.shuffle(&mut rng);
    assert_eq!(route(&field.mesh(), &nets, &Options::default()), Err(error));
}
