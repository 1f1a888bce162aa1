//! Fits the costs of kernels to half of the published training runs, and prints the error on each run.
//!
//!     cargo run --release --example fit_training [-- --fitted-only]
//!
//! While the model is being changed, `--fitted-only` keeps the held-out runs unseen.

#[path = "../tests/network/published.rs"]
mod published;

use waferc_collectives::anneal::{median, minimise};
use waferc_collectives::training::{Calibration, Machines, estimate, plan};

/// The figures before any fit, which were set by judgement, and how hard the fit is pulled toward them.
const START: [f64; 10] = [0.7, 0.6, 0.55, 1.1, 0.9, 4.0, 1.0, 200.0, 1000.0, 0.4];
const STIFFNESS: f64 = 0.03;
const TRIALS: u32 = 2500;

fn fit(runs: &[&published::Run]) -> [f64; 10] {
    minimise(START, TRIALS, |figures| {
        let calibration = Calibration::from_figures(*figures);
        let Calibration { bf16, fp8, attention, ampere, blackwell, tensor_exposed, .. } = calibration;
        let shares = [bf16.max(fp8).max(attention) * ampere.max(blackwell).max(1.0), tensor_exposed];
        if shares.iter().any(|&share| share > 1.0) {
            return f64::INFINITY;
        }
        let time = |run: &published::Run| estimate(&run.model, &Machines { calibration, ..run.machines }, &run.choices);
        let errors = runs.iter().filter_map(|run| Some(run.ratio(time(run).ok()?).ln().abs()));
        errors.sum::<f64>()
            + STIFFNESS * figures.iter().zip(START).map(|(it, start)| (it / start).ln().abs()).sum::<f64>()
    })
}

fn main() {
    let (runs, is_blind) = (published::runs(), std::env::args().any(|it| it == "--fitted-only"));
    println!("{:?}\n\nWith the figures in use:\n", fit(&Vec::from_iter(runs.iter().filter(|run| run.is_fitted))));
    println!(
        "| Source | Model | GPUs | Sequence | Fitted | Published | Error | GB | Recomputed |\n|---|---|---|---|---|---|---|---|---|"
    );
    let mut errors = [Vec::new(), Vec::new()];
    for run in runs.iter().filter(|run| run.is_fitted || !is_blind) {
        print!("| {} | {} | {:.0} | ", run.name, if run.is_fitted { "yes" } else { "no" }, run.published);
        let design = plan(&run.model, &run.machines, &run.choices).map(|designs| designs.rail_optimized);
        // A refusal counts as a rate of 0.
        let error = design.as_ref().map_or(0.0, |design| run.ratio(design.iteration_s)) - 1.0;
        errors[usize::from(run.is_fitted)].push(100.0 * error.abs());
        match design {
            Ok(design) => println!("{:+.1}% | {:.0} | {} |", 100.0 * error, design.memory_gb, design.recompute),
            Err(fault) => println!("{fault} | | |"),
        }
    }
    for (name, errors) in ["Held out", "Fitted"].iter().zip(&mut errors) {
        let Some(median) = median(errors) else { continue };
        println!("\n{name}: {} runs, median error {median:.1}%, worst {:.0}%", errors.len(), errors[errors.len() - 1]);
    }
}
