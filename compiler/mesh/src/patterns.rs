//! The patterns of communication that steps ask for. `route` gives each a channel.

use waferc_fabric::routing::Direction;
use waferc_ir::{Axis, ChannelKind, Pattern, Ring};

/// The direction in which coordinates grow.
pub fn forward(axis: Axis) -> Direction {
    if axis == Axis::X { Direction::East } else { Direction::South }
}

pub fn backward(axis: Axis) -> Direction {
    forward(axis).opposite()
}

pub fn axis_of(direction: Direction) -> Axis {
    if matches!(direction, Direction::East | Direction::West) { Axis::X } else { Axis::Y }
}

pub fn hop(toward: Direction) -> Pattern {
    Pattern::new(ChannelKind::Hop, toward, 0)
}

pub fn both_ways(kind: ChannelKind, axis: Axis) -> [Pattern; 2] {
    [forward(axis), backward(axis)].map(|toward| Pattern::new(kind, toward, 0))
}

pub fn rerootable(axis: Axis) -> Pattern {
    Pattern::new(ChannelKind::Rerootable, forward(axis), 0)
}

/// Between the first PE of a line and that which is so far from it.
pub fn wrap(toward: Direction, distance: usize) -> Pattern {
    Pattern::new(ChannelKind::Wrap, toward, distance)
}

pub fn ring(axis: Axis, ring: Ring, nodes: usize) -> Pattern {
    let toward = if ring.by > 0 { forward(axis) } else { backward(axis) };
    Pattern::new(if ring.interleaved { ChannelKind::Interleaved } else { ChannelKind::Ring }, toward, nodes - 1)
}

/// The patterns for the blocks of an all-to-all that travel backward, and forward. The second has the routes of both.
pub fn cuts(axis: Axis, nodes: usize) -> [Pattern; 2] {
    [backward(axis), forward(axis)].map(|toward| Pattern::new(ChannelKind::Cuts, toward, nodes - 1))
}
