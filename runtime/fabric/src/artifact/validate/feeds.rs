//! Checks the host channels that stream weights into a region, and what they deliver.

use super::{Checked, check_color, check_queue};
use crate::artifact::Artifact;
use crate::binding::EAST_REACH;
use crate::feed::Delivery;
use crate::layout::Spread;
use crate::routing::Flow;

/// The region and the arguments are valid in themselves.
pub fn check(artifact: &Artifact, index: usize) -> Checked {
    let (target, region) = (&artifact.target, &artifact.regions[index]);
    let Some(feed) = &region.feed else { return Ok(()) };
    check_color(feed.color, target)?;
    check_queue(Flow::Input, feed.queue, target)?;
    require!((1..=region.height).contains(&feed.pitch), "its feed cannot have the pitch {}", feed.pitch);
    require!(artifact.regions.len() == 1, "only a program of one region has a feed");
    let channels = feed.gates(region.height).count();
    require!(
        channels <= target.host_channels as usize,
        "its feed takes {channels} of {} host channels",
        target.host_channels
    );
    for row in feed.gates(region.height) {
        require!(region.binding.physical(0, row)[0] < EAST_REACH, "no host channel reaches its row {row}");
    }
    for (number, delivery @ Delivery { argument, row, layout }) in feed.deliveries.iter().enumerate() {
        let port = artifact.arguments.get(*argument as usize).map(|resident| &resident.port);
        let port = port.filter(|port| port.streamed && port.shards.is_none() && port.element.bytes() <= 4);
        let port =
            port.filter(|port| row.is_none_or(|row| port.shape.first().is_some_and(|&rows| (row as usize) < rows)));
        let port = port
            .filter(|port| !port.shape.contains(&0))
            .ok_or(format!("delivery {number} is of no streamed weight"))?;
        let is_plain = !layout.has(|it| matches!(it, Spread::Window { .. } | Spread::Partial { .. }));
        let shape = delivery.shape(&port.shape);
        let bytes = || layout.tile(shape).into_iter().fold(port.element.bytes(), usize::saturating_mul);
        let fits = is_plain && layout.suits(shape, region.size()) && bytes() <= region.data_bytes as usize;
        require!(fits, "delivery {number} has a layout that does not suit its shape and region");
    }
    Ok(())
}
