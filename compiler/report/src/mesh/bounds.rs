//! The limits of the layouts that were chosen: cycles that no schedule of these steps can beat.

use waferc_fabric::artifact::{Note, Region};

use super::Build;
use super::facts::{Bound, Limit};
use super::grid::Grid;
use super::steps::{Step, Steps, cells};

pub fn bounds(build: &Build, steps: &Steps, io_cycles: u64) -> Vec<Bound> {
    let on_wafer = [Limit::Arithmetic, Limit::Ramp, Limit::Bisection, Limit::Distance].map(|limit| {
        // Notes guess the trips of a loop on data, and the arm of a branch, and a run may do less.
        Bound { limit, cycles: (chain(build, steps, limit) as u64).min(build.cycles()) }
    });
    let mut all =
        [&on_wafer[..], &[Bound { limit: Limit::Io, cycles: io_cycles.saturating_add(streamed(build)) }]].concat();
    all.sort_by_key(|bound| std::cmp::Reverse(bound.cycles));
    all
}

/// The cycles for which the busiest of the host's channels streams weights.
fn streamed(build: &Build) -> u64 {
    let artifact = build.artifact;
    let words = |(number, region): (usize, &Region)| {
        let (feed, ports) = (region.feed.as_ref()?, Vec::from_iter(artifact.arguments_of(number).map(|it| &it.1.port)));
        let each: f64 = feed.deliveries.iter().map(|it| it.words(ports[it.argument as usize]) as f64).sum();
        Some(each * f64::from(feed.pitch) * f64::from(region.width))
    };
    let most = artifact.regions.iter().enumerate().filter_map(words).fold(0.0, f64::max);
    (most * f64::from(artifact.target.host_word_cycles) * build.items() as f64) as u64
}

/// What a region does between its last receive and its first send follows the same in those that feed it.
fn chain(build: &Build, steps: &Steps, limit: Limit) -> f64 {
    let (mut ends, mut worst) = (Vec::<f64>::new(), 0.0_f64);
    for (number, (region, own)) in build.artifact.regions.iter().zip(&steps.regions).enumerate() {
        let noted = |kind| move |step: &Step| step.kind() == kind && step.note().is_some();
        let first = own.iter().rposition(noted("receive")).map_or(0, |last| last + 1);
        let end = own.iter().position(noted("send")).unwrap_or(own.len());
        let before = build.feeders(number).into_iter().map(|it| ends[it]).fold(0.0, f64::max);
        ends.push(if first <= end { before + least(region, &own[first..end], limit) } else { 0.0 });
        worst = worst.max(ends[number]).max(least(region, own, limit) * build.items() as f64);
    }
    worst
}

fn least(region: &Region, steps: &[Step], limit: Limit) -> f64 {
    let notes = || steps.iter().filter(|step| step.op.is_some()).filter_map(Step::note);
    let sum = |of: &dyn Fn(&Note) -> u64| notes().map(|note| of(note) as f64).sum::<f64>();
    match limit {
        Limit::Arithmetic => sum(&|note| note.arithmetic),
        Limit::Ramp => {
            let words = Vec::from_iter(notes().map(|note| (cells(region, note), note.ramp as f64)));
            Grid::of_sum([region.width, region.height], &words).greatest()
        }
        Limit::Bisection => {
            let along = |axis: usize, lines: u32| sum(&|note| note.crossing[axis]) / f64::from(2 * lines);
            along(0, region.height).max(along(1, region.width))
        }
        Limit::Distance => notes().map(|note| note.earliest).max().unwrap_or(0) as f64,
        Limit::Io => 0.0,
    }
}
