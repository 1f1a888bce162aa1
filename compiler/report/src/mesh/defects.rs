//! What the regions pass over, and what that costs.

use waferc_fabric::artifact::Region;
use waferc_fabric::binding::Detours;
use waferc_fabric::defects::DefectMap;
use waferc_fabric::target::Target;

use super::Build;
use super::facts::Defects;
use super::steps::{Step, Steps};

/// A step's furthest word meets spare wires and relays as often as the worst line has them.
fn predicted_delay(detours: &Detours, region: &Region, steps: &[Step]) -> f64 {
    let each_hop = |axis: usize| detours.worst_line[axis] as f64 / (region.size()[axis] - 1).max(1) as f64;
    let delay = |step: &Step| {
        let cycles = step.note().map_or(0.0, |note| (0..2).map(|axis| note.reach[axis] as f64 * each_hop(axis)).sum());
        cycles.min(step.critical as f64)
    };
    steps.iter().map(delay).sum()
}

pub fn defects(build: &Build, steps: &Steps) -> Defects {
    let (regions, seamless) = (&build.artifact.regions, Target { seam_cycles: 0, ..build.artifact.target.clone() });
    let repairs = Vec::from_iter(regions.iter().map(|region| region.binding.detours(region.width, &seamless)));
    let delays =
        repairs.iter().zip(regions).zip(&steps.regions).map(|((it, region), own)| predicted_delay(it, region, own));
    let on_maps = |of: fn(&DefectMap) -> u64| build.defects.iter().map(|map| of(map)).reduce(|a, b| a + b);
    Defects {
        dead_pes: on_maps(|map| map.size().iter().map(|&side| u64::from(side)).product::<u64>() - map.live_pes()),
        dead_links: on_maps(|map| map.listed().links.len() as u64),
        skipped_pes: repairs.iter().map(|it| it.skipped_pes).sum(),
        spare_links: repairs.iter().map(|it| it.spare_links).sum(),
        relays: regions.iter().map(|region| region.binding.relay_count(region.width)).sum(),
        detour_cycles: [0, 1].map(|axis| repairs.iter().map(|it| it.worst_line[axis]).max().unwrap_or(0)),
        cost_cycles: match build.run {
            Some(run) => run.cycles as i64 - run.flawless_cycles as i64,
            None => delays.sum::<f64>().round() as i64,
        },
    }
}
