//! The run-time planner of all-to-allv on 32 GPUs: how long one rank takes to plan, and how near it comes to the optimum.

#[path = "../tests/network/optimum.rs"]
mod optimum;

use std::time::Instant;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use waferc_collectives::synthesis::paths::{WHOLE_BYTES, routes};
use waferc_collectives::topology::uniform;
use waferc_collectives::{Network, Rules, gpu};
use waferc_cuda_runtime::skew::{GRAIN, Planner};

const PLANS: usize = 200;
const SOLVED: usize = 3;

fn main() {
    let topology = uniform(gpu::named("h100").expect("it is known"), 4, 8);
    println!(
        "| Load | Spine | Median plan, us | Slowest in 100, us | The same, less noise | Over the optimum |\n|---|---|---|---|---|---|"
    );
    for (name, rail_only) in optimum::LOADS.into_iter().flat_map(|name| [(name, false), (name, true)]) {
        let network = Network::new(&topology, Rules { rail_only, line_rate: true }).expect("its rails join it");
        let (routes, mut rng) = (routes(&network, None, WHOLE_BYTES, |_, _| true), ChaCha8Rng::seed_from_u64(1));
        // Twins make the same plans, so the fastest of them shows what the machine's other work adds.
        let mut twins = [(); 3].map(|()| Planner::new(&routes));
        let (mut times, mut quiet, mut worst) = (Vec::new(), Vec::new(), 0.0_f64);
        for round in 0..PLANS {
            let bytes = optimum::load(name, 32, &mut rng);
            let timed @ [(first, peak_us), ..] = twins.each_mut().map(|planner| {
                let start = Instant::now();
                let peak_us = planner.plan(&bytes, GRAIN, Some(round % 32)).peak_us;
                (start.elapsed().as_micros(), peak_us)
            });
            times.push(first);
            quiet.extend(timed.iter().map(|it| it.0).min());
            worst = if round < SOLVED { worst.max(peak_us / optimum::optimum(&network, &bytes) - 1.0) } else { worst };
        }
        times.sort_unstable();
        quiet.sort_unstable();
        let (spine, [median, slow]) =
            (if rail_only { "no" } else { "yes" }, [PLANS / 2, PLANS * 99 / 100].map(|at| times[at]));
        println!("| {name} | {spine} | {median} | {slow} | {} | {:.1}% |", quiet[PLANS * 99 / 100], 100.0 * worst);
    }
}
