//! Routes 10,000 nets on a whole wse3 with holes, and fails above 10 s or 2 GiB.
//!
//!     cargo bench -p waferc-router [-- SEED]

#[path = "../tests/router/support.rs"]
mod support;

use std::process::ExitCode;
use std::time::Instant;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use waferc_fabric::target::Target;
use waferc_formats::target::wse3;
use waferc_router::{Options, route};

const NETS: usize = 10_000;
const MAX_SECONDS: f64 = 10.0;
const MAX_GIBIBYTES: f64 = 2.0;

/// 0.1% of PEs, 40 clusters and one reticle are dead.
fn flawed_wafer(rng: &mut ChaCha8Rng) -> support::Field {
    let Target { physical: size @ [width, height], reticle, usable_colors, .. } = wse3();
    let mut holes = vec![[5 * reticle[0], 3 * reticle[1], reticle[0], reticle[1]]];
    for (count, largest) in [(width * height / 1000, 1), (40, 24)] {
        for _ in 0..count {
            let [across, down] = [(); 2].map(|()| rng.random_range(1..=largest));
            holes.push([rng.random_range(0..=width - across), rng.random_range(0..=height - down), across, down]);
        }
    }
    support::Field::new(size, usable_colors, holes)
}

/// The process's peak, where the system tells it.
fn peak_gibibytes() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.split_whitespace().next()?;
    Some(kibibytes.parse::<f64>().ok()? / f64::from(1 << 20))
}

fn main() -> ExitCode {
    let seed = std::env::args().find_map(|word| word.parse().ok()).unwrap_or(0);
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let field = flawed_wafer(&mut rng);
    // 1% of the nets reach anywhere, 9% as far as a reticle is high, and the rest as far as one is wide.
    let reach = |net: usize| match net * 100 / NETS {
        0 => field.size[1],
        1..10 => field.target.reticle[1],
        _ => field.target.reticle[0],
    };
    let planted = field.plant(&mut rng, NETS, reach);
    assert_eq!(planted.nets.len(), NETS);

    let start = Instant::now();
    let routing = route(&field.mesh(), &planted.nets, &Options::default()).unwrap_or_else(|error| panic!("{error}"));
    let (seconds, gibibytes) = (start.elapsed().as_secs_f64(), peak_gibibytes());
    field.check(&planted.nets, &routing);

    let (hops, witness) = (routing.hops(), planted.witnesses.iter().map(|&(_, hops)| hops).sum::<u64>());
    println!("{NETS} nets on {}x{} PEs with {} holes", field.size[0], field.size[1], field.holes.len());
    println!("{hops} hops: {:.3} of the planted trees", hops as f64 / witness as f64);
    println!("{} evictions, {} steps of search", routing.evictions, routing.work);
    let memory = gibibytes.map_or("unknown".to_owned(), |gibibytes| format!("{gibibytes:.2}"));
    println!("{seconds:.1} s (at most {MAX_SECONDS}), {memory} GiB (at most {MAX_GIBIBYTES})");
    ExitCode::from(u8::from(seconds > MAX_SECONDS || gibibytes.is_some_and(|gibibytes| gibibytes > MAX_GIBIBYTES)))
}
