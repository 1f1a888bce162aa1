//! Paths between regions, through the routers of PEs that no region uses.

use serde::{Deserialize, Serialize};

use crate::isa::Queue;
use crate::routing::Color;

/// Where a wire meets a region: the west port of the first PE of a row, which has no partner inside the region.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Gate {
    pub region: u32,
    pub row: u32,
    /// Starts bound to the wire's colour: an output queue where the wire starts, an input queue where it ends.
    pub queue: Queue,
}

/// One colour's way from the ramp of one gate to the ramp of another. It sets that colour's route in every router on
/// the way, those of the gates too.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wire {
    pub from: Gate,
    pub to: Gate,
    pub color: Color,
    /// The physical positions between the gates, in order; at least one. A step within a row leaves by the east or
    /// the west port, and any other by the north or the south port.
    pub relays: Vec<[u32; 2]>,
}
