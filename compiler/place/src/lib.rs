//! Binds a region to the live PEs of a wafer.
//!
//! Every binding made here passes [`DefectMap::admit`], and [`place`] succeeds exactly where [`fits`] says so.

mod band;
mod floor;
mod holes;
mod largest;
mod mirror;
mod position;
mod remap;
mod wires;

use std::fmt;

pub use floor::{Floor, Request, snug_sizes};
pub use holes::{Rect, holes};
pub use largest::largest_within;
pub use remap::moved;
use waferc_fabric::binding::Binding;
use waferc_fabric::defects::DefectMap;
use waferc_fabric::target::Target;
pub use wires::{NoWay, Tenant, connect};

use crate::band::Spanning;

/// A region that has no place on the wafer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NoRoom {
    pub size: [usize; 2],
    /// The most that the wafer would offer if nothing were dead.
    pub limit: [u32; 2],
    /// The region with the most PEs, of those found to fit that are neither wider nor higher than `size`.
    pub largest: Option<[u32; 2]>,
}

impl NoRoom {
    pub fn remedy(&self) -> String {
        match self.largest {
            Some([width, height]) => {
                format!("the largest region within that size that fits is --region {width}x{height}")
            }
            None if self.size.contains(&0) => "give a region of at least 1x1".to_owned(),
            None => "every PE of this wafer is dead: check its defect map".to_owned(),
        }
    }
}

impl fmt::Display for NoRoom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ([width, height], [columns, rows]) = (self.size, self.limit);
        write!(f, "a region of {width}x{height} PEs does not fit ")?;
        if within(self.size, self.limit).is_some() {
            write!(f, "round the defects of this wafer")
        } else {
            write!(f, "this wafer, which offers at most {columns}x{rows}")
        }
    }
}

impl std::error::Error for NoRoom {}

/// Whether a region of this width and height has a place on the wafer.
pub fn fits(size: [usize; 2], map: &DefectMap, target: &Target) -> bool {
    within(size, map.limit(target)).is_some_and(|size| map.is_flawless() || anywhere(map, size).is_some())
}

/// Binds a region of this width and height, where its links pay for the fewest extra pitches and seams. It has relays only if
/// it fits nowhere without.
pub fn place(size: [usize; 2], map: &DefectMap, target: &Target) -> Result<Binding, NoRoom> {
    let limit = map.limit(target);
    let binding = within(size, limit).and_then(|size| {
        if map.is_flawless() {
            // A reticle starts in the corner, so no position crosses fewer seams.
            return Some(Binding::unbroken(map.size(), size[1]));
        }
        anywhere(map, size).map(|first| position::cheapest(map, size, target, first.binding()))
    });
    binding.ok_or_else(|| {
        let bound = [0, 1].map(|axis| size[axis].min(limit[axis] as usize) as u32);
        NoRoom { size, limit, largest: largest_within(bound, map, target) }
    })
}

/// Binds a region as far north and west as it goes inside a rectangle of the wafer.
pub fn place_in([width, height]: [u32; 2], [x, y, across, down]: Rect, map: &DefectMap) -> Option<Binding> {
    let [right, bottom] = [x.saturating_add(across).min(map.size()[0]), y.saturating_add(down).min(map.size()[1])];
    let is_possible = width > 0 && height > 0 && x.saturating_add(width) <= right;
    is_possible.then(|| band::first_band(map, [width, height], [x..right, y..bottom]))?.map(|band| band.binding())
}

/// Binds a region `width` PEs wide again, for a wafer that has changed. PEs stay where they are if they can.
pub fn remap(old: &Binding, width: u32, map: &DefectMap, target: &Target) -> Result<Binding, NoRoom> {
    if map.admit(old, width, target).is_ok() {
        return Ok(Binding { wafer: map.size(), ..old.clone() });
    }
    let size = [width as usize, old.height() as usize];
    let with = |spanning| within(size, map.limit(target)).and_then(|_| remap::shifted(old, width, map, spanning));
    // Relays slow a region down, so it gets its first only for a hole in its way, or if it fits nowhere without.
    let spans_hole = || {
        let holes = holes(map);
        old.spans(width).any(|span| holes.iter().any(|&hole| waferc_floorplan::overlap(hole, span)))
    };
    let plain = old.relays.is_empty().then(|| with(Spanning::Never)).flatten();
    let relayed = (!old.relays.is_empty() || spans_hole()).then(|| with(Spanning::Always)).flatten();
    match plain.into_iter().chain(relayed).map(|new| (moved(old, &new, width), new)).min_by_key(|it| it.0) {
        Some((moved, shifted)) if moved < size[0] * size[1] => Ok(shifted),
        // If every PE moves anyway, it may as well be to the best place.
        shifted => match place(size, map, target) {
            Ok(new) if new.relays.is_empty() => Ok(new),
            placed => shifted.map(|it| it.1).or_else(|| with(Spanning::Always)).map_or(placed, Ok),
        },
    }
    .map(|binding| Binding { number: old.number, ..binding })
}

fn area([width, height]: [u32; 2]) -> u64 {
    u64::from(width) * u64::from(height)
}

fn anywhere(map: &DefectMap, size: [u32; 2]) -> Option<band::Band<'_>> {
    band::first_band(map, size, map.size().map(|side| 0..side))
}

fn within(size: [usize; 2], limit: [u32; 2]) -> Option<[u32; 2]> {
    let is_within = size.iter().zip(limit).all(|(side, most)| (1..=most as usize).contains(side));
    is_within.then(|| size.map(|side| side as u32))
}
