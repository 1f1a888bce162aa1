//! What routers and queues are configured to do, stated for periodic sets of PEs and never PE by PE.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

pub use crate::isa::Flow;
use crate::isa::Queue;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Color(pub u8);

/// A port of a router. `Ramp` leads to its core.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Direction {
    North,
    South,
    East,
    West,
    Ramp,
}

impl Direction {
    pub const ALL: [Self; 5] = [Self::North, Self::South, Self::East, Self::West, Self::Ramp];

    #[must_use]
    #[inline]
    pub fn opposite(self) -> Self {
        match self {
            Self::North => Self::South,
            Self::South => Self::North,
            Self::East => Self::West,
            Self::West => Self::East,
            Self::Ramp => Self::Ramp,
        }
    }
}

/// A set of ports: bit `d` stands for `Direction::ALL[d]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Directions(pub u8);

impl Directions {
    #[inline]
    pub fn contains(self, direction: Direction) -> bool {
        self.0 >> direction as u8 & 1 == 1
    }

    #[inline]
    pub fn iter(self) -> impl Iterator<Item = Direction> {
        Direction::ALL.into_iter().filter(move |&direction| self.contains(direction))
    }
}

impl FromIterator<Direction> for Directions {
    fn from_iter<I: IntoIterator<Item = Direction>>(directions: I) -> Self {
        Self(directions.into_iter().fold(0, |bits, direction| bits | 1 << direction as u8))
    }
}

/// One switch position: wavelets come in by `input` and leave by all of `outputs`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Position {
    pub input: Direction,
    pub outputs: Directions,
}

/// Lets the core take, of each `period` data wavelets bound for the ramp, `length` from number `start` on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Filter {
    pub period: u32,
    pub start: u32,
    pub length: u32,
}

/// What one router does with one colour.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Route {
    /// It starts at the first. With more than one, it switches.
    pub positions: Vec<Position>,
    /// Whether advancing from the last position returns to the first, rather than staying.
    pub ring: bool,
    pub filter: Option<Filter>,
}

impl Route {
    /// A route that never switches.
    pub fn fixed(input: Direction, outputs: impl IntoIterator<Item = Direction>) -> Self {
        let positions = vec![Position { input, outputs: outputs.into_iter().collect() }];
        Self { positions, ring: false, filter: None }
    }
}

impl std::fmt::Display for Route {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let position = |Position { input, outputs }: &Position| {
            format!("{input} -> {}", outputs.iter().map(|output| output.to_string()).collect::<Vec<_>>().join(" "))
        };
        f.write_str(&self.positions.iter().map(position).collect::<Vec<_>>().join(", then "))?;
        f.write_str(if self.ring { ", in a ring" } else { "" })?;
        let Some(Filter { period, start, length }) = self.filter else { return Ok(()) };
        write!(f, "; the core takes {length} of each {period}, from {start}")
    }
}

/// Coordinates from `start` up to `end`: the first `run` of each `period`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Span {
    pub start: u32,
    pub end: u32,
    pub period: u32,
    pub run: u32,
}

impl Span {
    pub fn range(range: std::ops::Range<u32>) -> Self {
        Self { start: range.start, end: range.end, period: 1, run: 1 }
    }

    pub fn contains(&self, at: u32) -> bool {
        (self.start..self.end).contains(&at) && (at - self.start) % self.period < self.run
    }

    pub fn iter(self) -> impl Iterator<Item = u32> + Clone {
        (self.start..self.end).filter(move |&at| self.contains(at))
    }
}

/// The PEs of a region whose coordinates lie in both spans.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Area {
    pub x: Span,
    pub y: Span,
}

/// The route that a colour starts with, on some PEs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RouteSpan {
    pub area: Area,
    pub color: Color,
    pub route: Route,
}

/// The colour that a queue starts bound to, on some PEs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct QueueSpan {
    pub area: Area,
    pub flow: Flow,
    pub queue: Queue,
    pub color: Color,
}
