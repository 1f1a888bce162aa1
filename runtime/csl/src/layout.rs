//! A compiled layout: a rectangle of PEs, each with a program and the configuration of its colours.

use std::collections::BTreeMap;

use waferc_fabric::target::Target;

use crate::architecture::Architecture;
use crate::error::Site;
use crate::program::{ColorConfig, Program};

/// What `cslc` would make of a layout file and the files that it names.
pub struct Layout {
    pub(crate) target: Target,
    pub(crate) architecture: Architecture,
    pub(crate) size: [u32; 2],
    /// Row by row.
    pub(crate) tiles: Vec<Tile>,
    pub(crate) programs: Vec<Program>,
    pub(crate) names: Vec<String>,
    pub(crate) files: Vec<String>,
}

#[derive(Clone, Default)]
pub(crate) struct Tile {
    /// Its program's number, and where it was given that.
    pub code: Option<(usize, Site)>,
    pub colors: BTreeMap<u8, ColorConfig>,
}

impl Layout {
    /// The width and the height, in PEs.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// What `@export_name` has declared, in order.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    pub(crate) fn program(&self, pe: usize) -> &Program {
        &self.programs[self.tiles[pe].code.expect("every PE has code").0]
    }

    /// How messages name a PE.
    pub(crate) fn name(&self, pe: usize) -> String {
        format!("PE ({}, {})", pe as u32 % self.size[0], pe as u32 / self.size[0])
    }
}
