//! The wafer at hand: what is dead on it, and what that leaves.

mod picture;
mod synthetic;

use std::path::Path;

use serde::Serialize;
pub use synthetic::DefectModel;
use waferc_fabric::binding::Binding;
use waferc_fabric::defects;
use waferc_place::Rect;

use crate::error::in_file;
use crate::files::{self, MIB};
use crate::{Error, Target};

const MAX_MAP_BYTES: u64 = 64 * MIB;

/// What is dead on one wafer, or on each of several.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DefectMap {
    pub(crate) map: defects::DefectMap,
    /// Where it came from, for messages.
    pub(crate) file: String,
    /// The second wafer and those after it. With none, any further wafer is as this one.
    pub(crate) later: Vec<Self>,
}

/// What a defect map lists, and what it leaves.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Census {
    pub width: u32,
    pub height: u32,
    /// The lengths of the map's three lists.
    pub dead_pes: usize,
    pub dead_links: usize,
    pub dead_rects: usize,
    pub live_pes: u64,
    /// Of all PEs, those in rectangles included.
    pub dead_share: f64,
    /// The most dead PEs in one row. A region that spans the row gives up as many columns.
    pub worst_row: usize,
    /// Rectangles of dead PEs that no spare wire crosses, and the PEs in them.
    pub holes: usize,
    pub hole_pes: u64,
    /// The largest region that may be in use on such a wafer.
    pub limit: [u32; 2],
    /// The width and height of the largest single region found to fit.
    pub largest_region: Option<[u32; 2]>,
    /// The rows of that region that only relay, and all its relays.
    pub relay_rows: usize,
    pub relays: u64,
}

/// A wafer with its holes and its largest region found, which can be counted or drawn.
#[derive(Clone, Debug)]
pub struct Survey<'a> {
    map: &'a defects::DefectMap,
    target: &'a Target,
    holes: Vec<Rect>,
    /// The largest region's width, and where it lies.
    region: Option<(u32, Binding)>,
}

impl DefectMap {
    /// Reads a JSON map, or a table of dead PEs on the wafer of `target`.
    pub fn open(path: impl AsRef<Path>, target: &Target) -> Result<Self, Error> {
        let path = path.as_ref();
        let text = files::text(path, &files::read(path, MAX_MAP_BYTES)?, "save the defect map as JSON or CSV")?;
        let map = waferc_formats::defects::parse(&text, &target.0).map_err(in_file(path))?;
        Ok(Self { map, file: path.display().to_string(), later: Vec::new() })
    }

    /// Adds the map of the next wafer, for a program on several. One map alone stands for each of them.
    #[must_use]
    pub fn then(mut self, next: Self) -> Self {
        self.later.extend([Self { later: Vec::new(), ..next }].into_iter().chain(next.later));
        self
    }

    pub(crate) fn count(&self) -> usize {
        1 + self.later.len()
    }

    /// The maps of the first so many wafers.
    pub(crate) fn of_wafers(&self, count: usize) -> Result<Vec<&Self>, Error> {
        let map =
            |number: usize| if number == 0 || self.later.is_empty() { Some(self) } else { self.later.get(number - 1) };
        (0..count).map(map).collect::<Option<_>>().ok_or_else(|| Error::Option {
            cause: format!("there are {} defect maps for {count} wafers", self.count()),
            remedy: "give --defects once for each wafer, or once for them all".into(),
        })
    }

    /// The JSON form, with a note on where the map came from.
    pub fn to_json(&self, note: &str) -> String {
        waferc_formats::defects::to_json(&self.map, note)
    }

    /// The CSV form, unless the map has dead links or is not of the target's size: a table can say neither.
    pub fn to_csv(&self, note: &str, target: &Target) -> Option<String> {
        waferc_formats::defects::to_table(&self.map, note).filter(|_| self.map.size() == target.0.physical)
    }

    pub fn survey<'a>(&'a self, target: &'a Target) -> Survey<'a> {
        let (map, [width, height]) = (&self.map, self.map.size());
        let largest = waferc_place::largest_within(map.limit(&target.0), map, &target.0);
        let region =
            largest.and_then(|size| Some((size[0], waferc_place::place_in(size, [0, 0, width, height], map)?)));
        Survey { map, target, holes: waferc_place::holes(map), region }
    }
}

impl Survey<'_> {
    pub fn census(&self) -> Census {
        let (listed, [width, height], live_pes) = (self.map.listed(), self.map.size(), self.map.live_pes());
        let pes = u64::from(width) * u64::from(height);
        let mut in_row = vec![0; height as usize];
        self.map.dead_pes().for_each(|[_, y]| in_row[y as usize] += 1);
        Census {
            width,
            height,
            dead_pes: listed.pes.len(),
            dead_links: listed.links.len(),
            dead_rects: listed.rects.len(),
            live_pes,
            dead_share: (pes - live_pes) as f64 / pes as f64,
            worst_row: in_row.into_iter().max().unwrap_or(0),
            holes: self.holes.len(),
            hole_pes: self.holes.iter().map(|&[_, _, across, down]| u64::from(across) * u64::from(down)).sum(),
            limit: self.map.limit(&self.target.0),
            largest_region: self.region.as_ref().map(|(width, binding)| [*width, binding.height()]),
            relay_rows: self.region.as_ref().map_or(0, |(_, binding)| binding.relays.rows.len()),
            relays: self.region.as_ref().map_or(0, |(width, binding)| binding.relay_count(*width)),
        }
    }
}
