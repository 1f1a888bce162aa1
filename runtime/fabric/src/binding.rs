//! Which physical PE plays each logical PE of a region, and which only relay its words round holes.

mod detours;

use serde::{Deserialize, Serialize};

pub use self::detours::Detours;

use crate::routing::Direction;

/// How many columns away an east port can link.
pub const EAST_REACH: u32 = 3;
/// How many columns aside a south port can link.
pub const SOUTH_REACH: u32 = 1;

/// From logical column `x` of a row on, PEs are physically consecutive, starting at `physical_x`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Run {
    pub x: u32,
    pub physical_x: u32,
}

/// Routers that compute nothing, and pass every colour straight on.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Relays {
    /// The rows of the binding that pass words north and south, in order. Each has a router for every logical column.
    pub rows: Vec<u32>,
    /// The physical positions of those that pass words east and west, between two PEs of a row that computes. They are in order
    /// of row, and then of column.
    pub across: Vec<[u32; 2]>,
}

impl Relays {
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty() && self.across.is_empty()
    }

    /// Those that lie strictly between two columns of a physical row, from west to east.
    pub fn between(&self, [west, east]: [u32; 2], y: u32) -> &[[u32; 2]] {
        let later = &self.across[self.across.partition_point(|&[x, row]| (row, x) <= (y, west))..];
        &later[..later.partition_point(|&[x, row]| (row, x) < (y, east))]
    }
}

/// A region takes consecutive physical rows, because spare wires never skip one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Binding {
    /// The physical width and height of the wafer.
    pub wafer: [u32; 2],
    /// Which of the program's wafers that is, from 0.
    pub number: u32,
    pub top: u32,
    /// The runs of each physical row from `top` on, in order; the first starts at `x = 0`.
    pub rows: Vec<Vec<Run>>,
    /// A file lists these after the artifact.
    #[serde(skip)]
    pub relays: Relays,
}

impl Binding {
    /// A region of `height` rows that passes over nothing, in the north-west corner.
    pub fn unbroken(wafer: [u32; 2], height: u32) -> Self {
        let rows = vec![vec![Run { x: 0, physical_x: 0 }]; height as usize];
        Self { wafer, number: 0, top: 0, rows, relays: Relays::default() }
    }

    /// The rows that compute.
    pub fn height(&self) -> u32 {
        self.rows.len().saturating_sub(self.relays.rows.len()) as u32
    }

    /// Which of `rows` logical row `y` is.
    pub fn row_of(&self, y: u32) -> u32 {
        // A row of relays lies above it if no more than `y` rows above that one compute.
        let (mut low, mut high) = (0, self.relays.rows.len() as u32);
        while low < high {
            let middle = low.midpoint(high);
            if self.relays.rows[middle as usize] <= y + middle { low = middle + 1 } else { high = middle }
        }
        y + low
    }

    pub fn is_relay_row(&self, row: u32) -> bool {
        self.relays.rows.binary_search(&row).is_ok()
    }

    /// Where logical column `x` meets one of `rows`.
    pub fn in_row(&self, x: u32, row: u32) -> [u32; 2] {
        let runs = &self.rows[row as usize];
        let run = runs[runs.partition_point(|run| run.x <= x) - 1];
        [run.physical_x + x - run.x, self.top + row]
    }

    pub fn physical(&self, x: u32, y: u32) -> [u32; 2] {
        self.in_row(x, self.row_of(y))
    }

    /// The physical column of each logical one, in one of `rows`.
    pub fn columns(&self, row: u32, width: u32) -> impl Iterator<Item = u32> {
        let runs = &self.rows[row as usize];
        let ends = runs.iter().skip(1).map(|run| run.x).chain([width]);
        runs.iter().zip(ends).flat_map(|(run, end)| run.physical_x..run.physical_x + end - run.x)
    }

    /// What each physical row takes from its first router to its last, as x, y, width and height.
    pub fn spans(&self, width: u32) -> impl Iterator<Item = [u32; 4]> {
        (0..self.rows.len() as u32).map(move |row| {
            let [[west, y], [east, _]] = [0, width - 1].map(|x| self.in_row(x, row));
            [west, y, east + 1 - west, 1]
        })
    }

    pub fn relay_count(&self, width: u32) -> u64 {
        self.relays.rows.len() as u64 * u64::from(width) + self.relays.across.len() as u64
    }

    /// The physical positions from a PE to its neighbour at a port: both of them, and the relays between.
    pub fn path(&self, [x, y]: [u32; 2], toward: Direction) -> Vec<[u32; 2]> {
        let reversed = |mut path: Vec<_>| {
            path.reverse();
            path
        };
        match toward {
            Direction::South => (self.row_of(y)..=self.row_of(y + 1)).map(|row| self.in_row(x, row)).collect(),
            Direction::East => {
                let [from, to] = [x, x + 1].map(|x| self.physical(x, y));
                [&[from], self.relays.between([from[0], to[0]], from[1]), &[to]].concat()
            }
            Direction::North => reversed(self.path([x, y - 1], Direction::South)),
            Direction::West => reversed(self.path([x - 1, y], Direction::East)),
            Direction::Ramp => vec![self.physical(x, y)],
        }
    }

    /// The relay that a PE's port leads to, if any lie between it and its neighbour there.
    pub fn relay_at(&self, pe: [u32; 2], port: Direction) -> Option<[u32; 2]> {
        let next = |step: u32| Some(self.row_of(pe[1]).wrapping_add(step)).filter(|&row| self.is_relay_row(row));
        match port {
            _ if self.relays.is_empty() => None,
            Direction::North => next(u32::MAX).map(|row| self.in_row(pe[0], row)),
            Direction::South => next(1).map(|row| self.in_row(pe[0], row)),
            _ => Some(self.path(pe, port)).filter(|path| path.len() > 2).map(|path| path[1]),
        }
    }
}
