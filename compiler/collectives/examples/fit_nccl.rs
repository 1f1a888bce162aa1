//! Fits the costs of NCCL's software to sweeps of nccl-tests, and prints the model's error on each sweep.
//!
//!     cargo run --release --example fit_nccl -- FOLDER
//!
//! Each file is CSV, named `MODEL-....csv`, with the columns `collective`, `nodes`, `ranks`, `size_bytes` and `time_us`.
//! Sweeps of 2 and of 8 ranks on one host are fitted, from the figures in use. All others are left out, to show the error.

use std::collections::BTreeMap;
use std::error::Error;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use waferc_collectives::gpu::{self, Gpu, Software};
use waferc_collectives::topology::uniform;
use waferc_collectives::{Algorithm, Job, Kind, Network, PlanOptions, Rules, plan};

const TRIALS: u32 = 3000;

#[derive(serde::Deserialize)]
struct Point {
    collective: String,
    nodes: usize,
    ranks: usize,
    size_bytes: u64,
    time_us: f64,
}

impl Point {
    fn is_fitted(&self) -> bool {
        self.nodes == 1 && [2, 8].contains(&self.ranks)
    }

    /// The model's time over the measured one.
    fn ratio(&self, gpu: Gpu) -> Option<f64> {
        let kind: Kind = self.collective.replace("alltoall", "all-to-all").replace('_', "-").parse().ok()?;
        let topology = uniform(gpu, self.nodes, self.ranks / self.nodes);
        let job = Job::regular(kind, self.ranks, vec![(0..self.ranks).collect()], self.size_bytes, 4).ok()?;
        let options = PlanOptions { algorithm: Algorithm::Nccl, ..PlanOptions::default() };
        Some(plan(&Network::new(&topology, Rules::default()).ok()?, &job, &options).ok()?.run.time_us / self.time_us)
    }
}

/// A protocol with wider lines has slower steps, and more payload.
fn is_physical(software: &Software) -> bool {
    software.step_us.is_sorted()
        && software.efficiency.is_sorted()
        && software.efficiency[2].max(software.pairwise) <= 1.0
}

/// Random steps, ever smaller and in a few figures at a time, toward the least sum of the errors' logarithms.
fn fit(gpu: Gpu, points: &[&Point]) -> [f64; 12] {
    let loss = |figures: [f64; 12]| {
        let gpu = Gpu { software: Software::fitted(figures, true), ..gpu };
        let errors = points.iter().filter_map(|point| point.ratio(gpu)).map(|ratio| ratio.ln().abs());
        if is_physical(&gpu.software) { errors.sum() } else { f64::INFINITY }
    };
    let (mut best, mut rng) = ((loss(gpu.software.figures()), gpu.software.figures()), ChaCha8Rng::seed_from_u64(0));
    for trial in 0..TRIALS {
        let reach = 0.02_f64.powf(f64::from(trial) / f64::from(TRIALS));
        let mut step =
            |figure: f64| figure * if rng.random_bool(0.2) { rng.random_range(-reach..reach).exp() } else { 1.0 };
        let figures = best.1.map(|figure| (step(figure) * 1e3).round() / 1e3);
        best = Some((loss(figures), figures)).filter(|it| it.0 < best.0 - 1e-3).unwrap_or(best);
    }
    best.1
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut files = BTreeMap::new();
    for entry in std::fs::read_dir(std::env::args().nth(1).ok_or("name the folder of the sweeps")?)? {
        let path = entry?.path();
        let points: Vec<Point> = csv::Reader::from_path(&path)?.deserialize().collect::<Result<_, _>>()?;
        files.insert(path.file_stem().unwrap_or_default().display().to_string(), points);
    }
    let mut table =
        "| Sweep | Ranks | Fitted | Points | Median error | Worst |\n|---|---|---|---|---|---|\n".to_owned();
    for (name, points) in &files {
        let gpu = gpu::named(name).map_err(|fault| fault.cause)?;
        for is_fitted in [true, false] {
            let points = Vec::from_iter(points.iter().filter(|point| point.is_fitted() == is_fitted));
            let mut errors = Vec::from_iter(
                points.iter().filter_map(|point| point.ratio(gpu)).map(|ratio| 100.0 * (ratio - 1.0).abs()),
            );
            errors.sort_by(f64::total_cmp);
            let Some(worst) = errors.last() else { continue };
            let ranks = Vec::from_iter(
                std::collections::BTreeSet::from_iter(points.iter().map(|it| it.ranks)).iter().map(usize::to_string),
            );
            let (fitted, median) = (if is_fitted { "yes" } else { "no" }, errors[errors.len() / 2]);
            table += &format!(
                "| {name} | {} | {fitted} | {} | {median:.1}% | {worst:.0}% |\n",
                ranks.join(", "),
                errors.len()
            );
            is_fitted.then(|| println!("{}: {:?}", gpu.name, fit(gpu, &points)));
        }
    }
    print!("\nWith the figures in use:\n\n{table}");
    Ok(())
}
