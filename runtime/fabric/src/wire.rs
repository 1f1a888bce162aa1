//! Paths between regions, through the routers of PEs that no region uses.

use serde::{Deserialize, Serialize};

use crate::isa::Queue;
use crate::routing::{Color, Direction};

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
    /// Between two wafers, `relays` end on the west or east edge of the first. A pair of host channels leads from there
    /// to an edge of the second, where these go on. Within one wafer there are none.
    pub onward: Vec<[u32; 2]>,
    /// What the compiler expects it to carry in a call.
    pub words: u64,
}

impl Wire {
    /// The step of its path that leads from one wafer to the other, if one does.
    pub fn crossing(&self) -> Option<usize> {
        (!self.onward.is_empty()).then_some(self.relays.len())
    }
}

/// The port by which a step of a path leaves.
pub fn heading([x, y]: [u32; 2], [to_x, to_y]: [u32; 2]) -> Direction {
    match to_y.cmp(&y) {
        std::cmp::Ordering::Less => Direction::North,
        std::cmp::Ordering::Greater => Direction::South,
        std::cmp::Ordering::Equal if to_x > x => Direction::East,
        std::cmp::Ordering::Equal => Direction::West,
    }
}
