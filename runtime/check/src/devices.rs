//! In a program that spans devices, one map gives each device its PEs in a region.
//!
//! Otherwise the host would move shards between devices, by loading them in one place and reading them from another.

use waferc_fabric::artifact::{Artifact, Resident};
use waferc_fabric::layout::Layout;

use crate::report::{Finding, Property};

pub(crate) fn check_one_map(artifact: &Artifact) -> Result<(), Finding> {
    let mut firsts: Vec<Option<(&Resident, Layout)>> = vec![None; artifact.regions.len()];
    for resident in artifact.arguments.iter().chain(&artifact.results) {
        let Some(shards) = resident.port.shards.as_ref().filter(|shards| shards.devices() > 1) else { continue };
        for storage in &resident.planes {
            let own = storage.layout.devices(shards.devices());
            let (first, map) = *firsts[resident.region as usize].get_or_insert((resident, own));
            let seats = first.port.shards.as_ref().expect("only a port with shards is kept");
            if own != map || (0..shards.devices()).any(|device| shards.seat(device) != seats.seat(device)) {
                let cause =
                    format!("`{}` and `{}` give the devices different PEs", first.port.name, resident.port.name);
                return Err(Finding::new(Property::Form, cause, "`waferc compile` makes a new one"));
            }
        }
    }
    Ok(())
}
