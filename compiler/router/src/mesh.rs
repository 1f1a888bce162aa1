//! The routing graph: live routers, the wires between them, and the colours that are reserved.
//!
//! Wires are symmetric: where a port leads to a PE, that PE's opposite port leads back. No wire leaves the mesh or
//! touches a hole, so a search checks no bounds.

use waferc_fabric::defects::DefectMap;
use waferc_fabric::routing::{Color, Direction};
use waferc_fabric::target::{MAX_COLORS, MAX_SIDE, Target};

use crate::{Error, MAX_PES, Pe};

pub(crate) const COMPASS: [Direction; 4] = [Direction::North, Direction::South, Direction::East, Direction::West];

// Bits 0 to 3 of a router's flags say which of its ports have a wire.
const LIVE: u8 = 1 << 4;

/// A set of colours: bit `c` stands for colour `c`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Colors(pub u32);

impl Colors {
    pub const ALL: Self = Self(u32::MAX);

    pub fn iter(self) -> impl Iterator<Item = Color> {
        (0..MAX_COLORS as u8).filter(move |color| self.0 >> color & 1 == 1).map(Color)
    }
}

/// Colours beyond any target's are left out.
impl FromIterator<Color> for Colors {
    fn from_iter<I: IntoIterator<Item = Color>>(colors: I) -> Self {
        Self(colors.into_iter().fold(0, |bits, color| bits | 1_u32.checked_shl(color.0.into()).unwrap_or(0)))
    }
}

/// A rectangle of routers, from the north-west corner of a wafer. Whatever is marked beyond it is ignored.
#[derive(Clone, Debug)]
pub struct Mesh {
    size: [u32; 2],
    colors: u32,
    hop_cycles: u32,
    flags: Vec<u8>,
    reserved: Vec<u32>,
    /// For each axis, the cycles from coordinate 0 to each other.
    offsets: [Vec<u32>; 2],
}

impl Mesh {
    /// A flawless mesh with colours `0..colors`, and the latencies and seams of `target`.
    pub fn new(size: [u32; 2], colors: u32, target: &Target) -> Result<Self, Error> {
        let [width, height] = size;
        if size.iter().any(|side| !(1..=MAX_SIDE).contains(side)) || u64::from(width) * u64::from(height) > MAX_PES {
            return Err(Error::Size { size });
        }
        if !(1..=MAX_COLORS as u32).contains(&colors) {
            return Err(Error::ColorCount { colors });
        }
        let mut flags = Vec::with_capacity((width * height) as usize);
        for y in 0..height {
            let column = LIVE | u8::from(y > 0) | u8::from(y + 1 < height) << 1;
            flags.extend((0..width).map(|x| column | u8::from(x + 1 < width) << 2 | u8::from(x > 0) << 3));
        }
        let offsets = [0, 1].map(|axis| {
            (0..size[axis]).map(|at| at * target.hop_cycles + at / target.reticle[axis] * target.seam_cycles).collect()
        });
        let reserved = vec![0; flags.len()];
        Ok(Self { size, colors, hop_cycles: target.hop_cycles, flags, reserved, offsets })
    }

    /// The whole wafer that a map describes, with the colours that `target` leaves to programs.
    pub fn of_wafer(map: &DefectMap, target: &Target) -> Result<Self, Error> {
        let mut mesh = Self::new(map.size(), target.usable_colors, target)?;
        mesh.add_defects(map);
        Ok(mesh)
    }

    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Takes out all that is dead on a wafer, and all that lies beyond it.
    pub fn add_defects(&mut self, map: &DefectMap) {
        for at in self.within([0, 0, self.size[0], self.size[1]]) {
            if at[0] >= map.size()[0] || at[1] >= map.size()[1] || map.is_dead(at) {
                self.kill(at);
                continue;
            }
            for (is_cut, port) in [(map.is_cut_east(at), Direction::East), (map.is_cut_south(at), Direction::South)] {
                if is_cut {
                    self.cut(at, port);
                }
            }
        }
    }

    /// Keeps every route out of a rectangle: x, y, width and height.
    pub fn add_hole(&mut self, rect: [u32; 4]) {
        self.within(rect).for_each(|at| self.kill(at));
    }

    /// Reserves some colours of a rectangle's routers, so that no net takes them.
    pub fn reserve(&mut self, rect: [u32; 4], colors: Colors) {
        for at in self.within(rect) {
            let index = self.index(at);
            self.reserved[index] |= colors.0;
        }
    }

    /// Takes out the wire at one port.
    pub fn cut(&mut self, at: Pe, port: Direction) {
        let Some(partner) = self.partner(at, port) else { return };
        for (end, port) in [(at, port), (partner, port.opposite())] {
            let index = self.index(end);
            self.flags[index] &= !(1 << port as u8);
        }
    }

    /// Whether a position lies on the mesh and in no hole.
    pub fn is_live(&self, at: Pe) -> bool {
        self.contains(at) && self.flags[self.index(at)] & LIVE != 0
    }

    /// The PE that a port is wired to.
    pub fn partner(&self, at: Pe, port: Direction) -> Option<Pe> {
        if port == Direction::Ramp || !self.contains(at) {
            return None;
        }
        self.wire(at, port).map(|(partner, _)| partner)
    }

    /// The far end of the wire at a compass port of a PE on the mesh, and its latency.
    #[inline(always)]
    pub(crate) fn wire(&self, at: Pe, port: Direction) -> Option<(Pe, u32)> {
        if self.flags[self.index(at)] >> port as u8 & 1 == 0 {
            return None;
        }
        let ([x, y], [columns, rows]) = (at, &self.offsets);
        Some(match port {
            Direction::North => ([x, y - 1], rows[y as usize] - rows[y as usize - 1]),
            Direction::South => ([x, y + 1], rows[y as usize + 1] - rows[y as usize]),
            Direction::East => ([x + 1, y], columns[x as usize + 1] - columns[x as usize]),
            _ => ([x - 1, y], columns[x as usize] - columns[x as usize - 1]),
        })
    }

    /// The least latency between two PEs, if nothing were in the way.
    #[inline(always)]
    pub(crate) fn distance(&self, from: Pe, to: Pe) -> u32 {
        let [columns, rows] = &self.offsets;
        columns[from[0] as usize].abs_diff(columns[to[0] as usize])
            + rows[from[1] as usize].abs_diff(rows[to[1] as usize])
    }

    pub(crate) fn contains(&self, at: Pe) -> bool {
        at[0] < self.size[0] && at[1] < self.size[1]
    }

    #[inline(always)]
    pub(crate) fn index(&self, at: Pe) -> usize {
        at[1] as usize * self.size[0] as usize + at[0] as usize
    }

    pub(crate) fn colors(&self) -> u32 {
        self.colors
    }

    pub(crate) fn palette(&self) -> u32 {
        u32::MAX >> (u32::BITS - self.colors)
    }

    /// The reserved colours of each router, row by row.
    pub(crate) fn reserved(&self) -> &[u32] {
        &self.reserved
    }

    pub(crate) fn hop_cycles(&self) -> u32 {
        self.hop_cycles
    }

    fn within(&self, [x, y, width, height]: [u32; 4]) -> impl Iterator<Item = Pe> + use<> {
        let (right, bottom) = (x.saturating_add(width).min(self.size[0]), y.saturating_add(height).min(self.size[1]));
        (y..bottom).flat_map(move |y| (x..right).map(move |x| [x, y]))
    }

    fn kill(&mut self, at: Pe) {
        let index = self.index(at);
        if self.flags[index] != 0 {
            COMPASS.into_iter().for_each(|port| self.cut(at, port));
            self.flags[index] = 0;
        }
    }
}
