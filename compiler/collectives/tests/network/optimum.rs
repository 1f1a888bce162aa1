//! Skewed loads, and the best that any split over the planner's paths could do with them.

use good_lp::{Expression, Solution, SolverModel, microlp, variable, variables};
use rand::Rng;
use rand_chacha::ChaCha8Rng;
use waferc_collectives::Network;
use waferc_collectives::synthesis::paths::{WHOLE_BYTES, candidate_paths};

pub const LOADS: [&str; 5] = ["even", "one hot receiver", "log-normal receivers", "log-normal pairs", "a few pairs"];

pub fn load(name: &str, ranks: usize, rng: &mut ChaCha8Rng) -> Vec<u64> {
    let log_normal = |rng: &mut ChaCha8Rng| ((0..12).map(|_| rng.random::<f64>()).sum::<f64>() - 6.0).exp();
    let (columns, hot) = (Vec::from_iter((0..ranks).map(|_| log_normal(rng))), rng.random_range(0..ranks));
    let mut mebibytes = |to: usize| match name {
        "even" => 16.0,
        "one hot receiver" => {
            if to == hot {
                256.0
            } else {
                0.5
            }
        }
        "log-normal receivers" => 16.0 * columns[to],
        "log-normal pairs" => 8.0 * log_normal(rng).powi(2).min(100.0),
        _ => {
            if rng.random_bool(1.5 / ranks as f64) {
                256.0 * log_normal(rng)
            } else {
                0.0
            }
        }
    };
    (0..ranks * ranks)
        .map(|pair| (mebibytes(pair % ranks) * f64::from(1 << 20)) as u64 * u64::from(pair / ranks != pair % ranks))
        .collect()
}

/// The least time for which the busiest link can be busy, in microseconds. Small messages keep to their plain paths.
pub fn optimum(network: &Network<'_>, bytes: &[u64]) -> f64 {
    let (mut problem, ranks) = (variables!(), network.ranks());
    let (peak, mut loads, mut wholes) =
        (problem.add(variable().min(0)), vec![Expression::default(); network.topology.graph.edge_count()], Vec::new());
    for (pair, &bytes) in bytes.iter().enumerate().filter(|(_, bytes)| **bytes > 0) {
        let (mut paths, mut whole) = (candidate_paths(network, pair / ranks, pair % ranks), Expression::default());
        paths.truncate(if bytes > WHOLE_BYTES.into() { usize::MAX } else { 1 });
        for stops in &paths {
            let share = if paths.len() == 1 { Expression::from(1) } else { problem.add(variable().min(0)).into() };
            network
                .links(pair / ranks, stops)
                .into_iter()
                .for_each(|link| loads[link as usize] += share.clone() * (1e-3 * bytes as f64 / network.rate(link)));
            whole += share;
        }
        wholes.extend((paths.len() > 1).then(|| whole.eq(1)));
    }
    let limits = loads.into_iter().map(|load| load.leq(peak));
    1e3 * problem.minimise(peak).using(microlp).with_all(wholes.into_iter().chain(limits)).solve().unwrap().value(peak)
}
