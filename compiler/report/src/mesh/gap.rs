//! The lower bound, which only the program and the machine decide, and the cycles that lie beyond it.
//!
//! The same work on the PEs in use takes longer, by the loss to unused PEs. The rest is what the mean PE in use does beside that.

use std::collections::BTreeMap;

use super::Build;
use super::facts::{Cause, Loss, LowerBound};
use super::steps::{Step, Steps, pes};

/// The cycles that one PE would need for a step's arithmetic at the full rate.
fn work(build: &Build, step: &Step) -> f64 {
    let Some(note) = step.note() else { return 0.0 };
    let rate = if note.rate > 0 { note.rate } else { build.artifact.target.narrow_rate.into() };
    // A note's cycles are rounded down for each PE, which loses most of them on a large region.
    let rounded = note.arithmetic as f64 * pes(&build.artifact.regions[step.region]);
    rounded.max(note.flops as f64 / (2 * rate).max(1) as f64) * build.items() as f64
}

/// The cycles that PEs outside a kernel lose while the others compute it, for the mean PE of its region.
fn left_out(step: &Step) -> f64 {
    if step.share > 0.0 { step.arithmetic * (1.0 - step.share) / step.share } else { 0.0 }
}

/// Those that the target can use, on each wafer. A defect map may describe a smaller wafer.
fn machine_pes(build: &Build) -> f64 {
    let (regions, logical) = (&build.artifact.regions, build.artifact.target.logical);
    let wafers = BTreeMap::from_iter(regions.iter().map(|region| (region.binding.number, region.binding.wafer)));
    wafers.values().map(|size| f64::from(size[0].min(logical[0])) * f64::from(size[1].min(logical[1]))).sum()
}

pub fn lower_bound(build: &Build, steps: &Steps) -> LowerBound {
    let (all, cycles) = (build.pes().max(1.0), build.cycles());
    let weight = |step: &Step| pes(&build.artifact.regions[step.region]) / all;
    // Each is a sum over the steps, with the op that has most of it.
    let tally = |of: &dyn Fn(&Step) -> f64| {
        let mut ops = BTreeMap::<Option<usize>, f64>::new();
        steps.all().for_each(|step| *ops.entry(step.op).or_default() += of(step));
        let most = ops.iter().filter(|it| *it.1 > 0.0).max_by(|a, b| a.1.total_cmp(b.1)).and_then(|it| *it.0);
        (ops.values().sum::<f64>(), most)
    };
    let computing = tally(&|it| it.arithmetic * weight(it)).0;
    let total = build.artifact.model.work.map(|work| work as f64 * build.items() as f64);
    let total = total.unwrap_or_else(|| tally(&|it| work(build, it)).0);
    // The trips of a loop on data, and the arm of a branch, are guesses, and a run may do less.
    let total = if build.depends_on_data { total.min(computing * all) } else { total };
    let least = ((total / all).ceil() as u64).min(cycles);
    let bound = ((total / machine_pes(build)).ceil() as u64).min(least);

    let short = (computing - least as f64, tally(&|it| it.arithmetic * weight(it) - work(build, it) / all).1);
    let communication = tally(&|it| it.communication * weight(it));
    // A PE that a kernel leaves out stalls in a later step. That is idleness, as is a wait for another stage or item.
    let (unused, least_spread) = tally(&|it| left_out(it) * weight(it));
    let is_between = |step: &Step| step.joins_stages() || matches!(step.kind(), "start" | "halt");
    let stalls = tally(&|it| if is_between(it) { 0.0 } else { it.stalls * weight(it) });
    let waiting = ((stalls.0 - unused).max(0.0), stalls.1);
    let rest = cycles as f64 - computing - communication.0 - waiting.0;
    let idle = (rest, least_spread.filter(|_| unused > rest / 2.0));
    let parts = [
        (Cause::IdlePes, idle),
        (Cause::ShortVectors, short),
        (Cause::Communication, communication),
        (Cause::Waiting, waiting),
    ];

    // Predicted steps overlap, and all are rounded, so the parts are scaled to fill the gap exactly.
    let whole: f64 = parts.iter().map(|(_, part)| part.0.max(0.0)).sum();
    let scale = (cycles - least) as f64 / whole.max(f64::MIN_POSITIVE);
    let (mut gap, mut left) = (Vec::new(), cycles - least);
    for (cause, (part, op)) in parts {
        let cycles = ((part.max(0.0) * scale) as u64).min(left);
        left -= cycles;
        gap.push(Loss { cause, cycles, op: op.filter(|_| cycles > 0) });
    }
    gap.iter_mut().max_by_key(|loss| loss.cycles).into_iter().for_each(|loss| loss.cycles += left);
    gap.insert(0, Loss { cause: Cause::UnusedPes, cycles: least - bound, op: None });
    LowerBound { cycles: bound, gap }
}
