//! Which physical PE plays each logical PE of a region.

use serde::{Deserialize, Serialize};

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

/// Logical row `y` lies in physical row `top + y`, because spare wires never skip a row.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Binding {
    /// The physical width and height of the wafer.
    pub wafer: [u32; 2],
    /// Which of the program's wafers that is, from 0.
    pub number: u32,
    pub top: u32,
    /// Each row's runs, in order; the first starts at `x = 0`.
    pub rows: Vec<Vec<Run>>,
}

impl Binding {
    /// A region of `height` rows that passes over nothing, in the north-west corner.
    pub fn unbroken(wafer: [u32; 2], height: u32) -> Self {
        Self { wafer, number: 0, top: 0, rows: vec![vec![Run { x: 0, physical_x: 0 }]; height as usize] }
    }

    pub fn physical(&self, x: u32, y: u32) -> [u32; 2] {
        let row = &self.rows[y as usize];
        let run = row[row.partition_point(|run| run.x <= x) - 1];
        [run.physical_x + x - run.x, self.top + y]
    }
}
