//! Defect maps: what is dead on one wafer.
//!
//! Everything that a map lists lies on its wafer, so no user of a map checks bounds again.

mod rules;

use std::collections::BTreeSet;

pub use rules::BindingFault;

pub use crate::binding::{EAST_REACH, SOUTH_REACH};
use crate::routing::Direction;
use crate::target::Target;

/// The most PEs along either side of a wafer that has a map.
pub const MAX_SIDE: u32 = 4096;

const DEAD_PE: u8 = 1;
const DEAD_EAST: u8 = 2;
const DEAD_SOUTH: u8 = 4;

/// The dead PEs, links and rectangles of a wafer, by physical position.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DefectMap {
    size: [u32; 2],
    listed: Defects,
    /// What is dead at each position, row by row; empty if nothing is.
    cells: Vec<u8>,
}

/// Defects as a file lists them, each once.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Defects {
    pub pes: BTreeSet<[u32; 2]>,
    /// The link from a position to its neighbour, which is `East` or `South`.
    pub links: BTreeSet<([u32; 2], Direction)>,
    /// x, y, width and height.
    pub rects: BTreeSet<[u32; 4]>,
}

/// Why a size and a list of defects make no map.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum MapError {
    #[error("a wafer of {}x{} PEs cannot be mapped", .0[0], .0[1])]
    Size([u32; 2]),
    #[error("{defect} does not lie on the {}x{} wafer", wafer[0], wafer[1])]
    OffWafer { defect: String, wafer: [u32; 2] },
}

impl DefectMap {
    /// The target's own wafer, with nothing dead.
    pub fn flawless(target: &Target) -> Self {
        Self::sound(target.physical)
    }

    /// A wafer of any size, with nothing dead.
    pub fn sound(size: [u32; 2]) -> Self {
        Self { size, listed: Defects::default(), cells: Vec::new() }
    }

    /// A wafer of `size` with these defects, which must lie on it.
    pub fn new(size: [u32; 2], listed: Defects) -> Result<Self, MapError> {
        let [width, height] = size;
        if size.iter().any(|side| !(1..=MAX_SIDE).contains(side)) {
            return Err(MapError::Size(size));
        }
        let off_wafer = |defect| Err(MapError::OffWafer { defect, wafer: size });
        let on_wafer = |x: u32, y: u32, across: u32, down: u32| {
            x.saturating_add(across) <= width && y.saturating_add(down) <= height
        };
        if let Some([x, y]) = listed.pes.iter().find(|&&[x, y]| !on_wafer(x, y, 1, 1)) {
            return off_wafer(format!("the dead PE ({x}, {y})"));
        }
        for &([x, y], toward) in &listed.links {
            if !(toward == Direction::East && on_wafer(x, y, 2, 1)
                || toward == Direction::South && on_wafer(x, y, 1, 2))
            {
                return off_wafer(format!("the dead link {toward} of ({x}, {y})"));
            }
        }
        if let Some(rect) = listed.rects.iter().find(|&&[x, y, across, down]| !on_wafer(x, y, across, down)) {
            return off_wafer(format!("the dead rectangle {rect:?} (x, y, width, height)"));
        }
        let cells = if listed == Defects::default() { Vec::new() } else { paint(size, &listed) };
        Ok(Self { size, listed, cells })
    }

    /// The wafer's physical width and height.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    pub fn listed(&self) -> &Defects {
        &self.listed
    }

    pub fn is_flawless(&self) -> bool {
        self.cells.is_empty()
    }

    /// The largest region that may be in use: the target's limit on a wafer of its size, and otherwise all.
    pub fn limit(&self, target: &Target) -> [u32; 2] {
        if self.size == target.physical { target.logical } else { self.size }
    }

    /// How many PEs are neither listed as dead nor in a dead rectangle.
    pub fn live_pes(&self) -> u64 {
        let dead = self.cells.iter().filter(|&&cell| cell & DEAD_PE != 0).count();
        u64::from(self.size[0]) * u64::from(self.size[1]) - dead as u64
    }

    /// Every dead PE, listed alone or in a rectangle, row by row.
    pub fn dead_pes(&self) -> impl Iterator<Item = [u32; 2]> {
        let width = self.size[0];
        (0..self.cells.len() as u32).map(move |index| [index % width, index / width]).filter(|&at| self.is_dead(at))
    }

    /// Whether the PE at a position on the wafer is dead.
    #[inline]
    pub fn is_dead(&self, at: [u32; 2]) -> bool {
        self.cell(at) & DEAD_PE != 0
    }

    /// Whether the direct link to the eastern neighbour is dead.
    #[inline]
    pub fn is_cut_east(&self, at: [u32; 2]) -> bool {
        self.cell(at) & DEAD_EAST != 0
    }

    /// Whether the direct link to the southern neighbour is dead.
    #[inline]
    pub fn is_cut_south(&self, at: [u32; 2]) -> bool {
        self.cell(at) & DEAD_SOUTH != 0
    }

    #[inline]
    fn cell(&self, [x, y]: [u32; 2]) -> u8 {
        self.cells.get(y as usize * self.size[0] as usize + x as usize).copied().unwrap_or(0)
    }
}

/// Rectangles are summed from their corners, so that many large ones cost no more than a few.
fn paint(size: [u32; 2], listed: &Defects) -> Vec<u8> {
    let [width, height] = size.map(|side| side as usize);
    let mut edges = vec![Vec::new(); height + 1];
    for rect in &listed.rects {
        let [x, y, across, down] = rect.map(|value| value as usize);
        edges[y].extend([(x, 1), (x + across, -1)]);
        edges[y + down].extend([(x, -1), (x + across, 1)]);
    }
    let mut cells = Vec::with_capacity(width * height);
    let mut steps = vec![0_i64; width + 1];
    for row in &edges[..height] {
        for &(x, step) in row {
            steps[x] += step;
        }
        let mut depth = 0;
        cells.extend(steps[..width].iter().map(|step| {
            depth += step;
            if depth > 0 { DEAD_PE } else { 0 }
        }));
    }
    for &[x, y] in &listed.pes {
        cells[y as usize * width + x as usize] |= DEAD_PE;
    }
    for &([x, y], toward) in &listed.links {
        cells[y as usize * width + x as usize] |= if toward == Direction::East { DEAD_EAST } else { DEAD_SOUTH };
    }
    cells
}
