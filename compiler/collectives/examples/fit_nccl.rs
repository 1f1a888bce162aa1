//! Fits the costs of NCCL's software to sweeps of nccl-tests, and prints the model's error on each sweep.
//!
//!     cargo run --release --example fit_nccl -- FOLDER [MODEL-...=NETWORK]...
//!
//! Each file is named `MODEL-....csv`. Within a host, sweeps of 2 and of 8 ranks are fitted, from the figures in use.
//! A sweep between hosts needs its kind of network, which is fitted to every other size, from InfiniBand's figures.

use std::collections::BTreeMap;
use std::error::Error;

use waferc_collectives::gpu::{self, Gpu};
use waferc_collectives::nccl::fit::{Curve, Errors, Fit, Sizes, errors, fit};
use waferc_collectives::nccl::sweep::{self, Sweep};
use waferc_collectives::software::{FIGURES, HOST_FIGURES, NetworkKind};
use waferc_collectives::topology::uniform;

fn cell(errors: Option<Errors>) -> String {
    errors.map_or(String::new(), |it| format!("{:.1}% ({:.0}%)", 100.0 * it.median, 100.0 * it.worst))
}

fn within_host(name: &str, gpu: &Gpu, curves: &[Curve]) -> String {
    let (fitted, others): (Vec<_>, Vec<_>) = curves.iter().partition(|it| [2, 8].contains(&it.sweep.ranks));
    let started = Vec::from_iter(fitted.iter().map(|&curve| (curve, gpu.software)));
    println!(
        "{}: {:?}",
        gpu.name,
        &fit(&started, &Vec::from_iter(0..HOST_FIGURES), Sizes::All).figures()[..HOST_FIGURES]
    );
    let [fitted, others] = [fitted, others].map(|curves| cell(errors(&curves, &gpu.software, Sizes::All)));
    format!("| {name} | {fitted} | {others} |\n")
}

fn between_hosts(name: &str, gpu: &Gpu, kind: NetworkKind, curves: &[Curve]) -> String {
    let mut software = gpu.software;
    software.transport = kind.transport();
    let [plain, own] = [gpu.software, software].map(|it| cell(errors(&Vec::from_iter(curves), &it, Sizes::HeldOut)));
    format!("| {name} | {plain} | `{kind}` | {own} | {} |\n", cell(Fit::new(curves, gpu.software).held_out))
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let (folder, kinds) = arguments.split_first().ok_or("name the folder of the sweeps")?;
    let mut files = BTreeMap::new();
    for entry in std::fs::read_dir(folder)? {
        let path = entry?.path();
        let name = path.file_stem().unwrap_or_default().display().to_string();
        let gpu = gpu::named(&name)?;
        let curve = |it: Sweep| Curve::new(it.clone(), &uniform(gpu, it.hosts, it.ranks / it.hosts));
        let curves = sweep::read(&std::fs::read(&path)?, &name)?.sweeps.into_iter().map(curve);
        files.insert(name, (gpu, curves.collect::<Result<Vec<_>, _>>()?));
    }
    let mut within = "| Sweep | 2 and 8 ranks, fitted | 4 ranks, held out |\n|---|---|---|\n".to_owned();
    let mut between =
        "| Sweep | As `infiniband` | Its kind | As that kind | By `cluster fit` |\n|---|---|---|---|---|\n".to_owned();
    let mut networks = BTreeMap::<_, Vec<_>>::new();
    for (name, (gpu, curves)) in &files {
        if curves.iter().all(|curve| curve.sweep.hosts == 1) {
            within += &within_host(name, gpu, curves);
            continue;
        }
        let kind = kinds.iter().filter_map(|it| it.split_once('=')).find(|(start, _)| name.starts_with(start));
        let (_, kind) = kind.ok_or(format!("say which network {name} ran on, as in {name}=roce"))?;
        between += &between_hosts(name, gpu, kind.parse()?, curves);
        networks.entry(kind).or_default().extend(curves.iter().map(|curve| (curve, gpu.software)));
    }
    for (kind, curves) in networks {
        println!("{kind}: {:?}", fit(&curves, &Vec::from_iter(HOST_FIGURES..FIGURES), Sizes::Fitted).transport);
    }
    print!("\nWith the figures in use:\n\n{within}\n{between}");
    Ok(())
}
