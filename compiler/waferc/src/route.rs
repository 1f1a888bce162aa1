//! Routes a plain netlist: trees and colours for streams that the user has placed.

use std::path::Path;

use serde::Serialize;

use crate::error::in_file;
use crate::files::{self, MIB};
use crate::{DefectMap, Diagnostic, Error, Target};

const MAX_NETLIST_BYTES: u64 = 32 * MIB;

/// A mesh, and the nets to route on it.
#[derive(Clone, Debug)]
pub struct Netlist {
    netlist: waferc_router::Netlist,
    file: String,
}

/// A legal tree and colour for every net of a netlist.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Routes {
    pub nets: usize,
    /// How many colours are used.
    pub colors: usize,
    /// The links of all trees together, and how many they would be if colours were no constraint.
    pub hops: u64,
    pub unhindered_hops: u64,
    /// The most cycles that any word is predicted to spend on links, when none waits.
    pub longest_cycles: u32,
    /// The greatest sum of stated rates on one link, in words a cycle. Above 1, those nets slow each other.
    pub peak_load: f64,
    #[serde(skip)]
    table: String,
}

impl Netlist {
    /// Reads a netlist, whose mesh takes its latencies and seams from `target`.
    pub fn open(path: impl AsRef<Path>, target: &Target) -> Result<Self, Error> {
        let path = path.as_ref();
        let text = files::text(path, &files::read(path, MAX_NETLIST_BYTES)?, "save the netlist as JSON")?;
        let netlist = waferc_router::Netlist::parse(&text, &target.0).map_err(in_file(path))?;
        Ok(Self { netlist, file: path.display().to_string() })
    }

    /// Lays the mesh on the north-west corner of a wafer, and keeps routes off all that is dead there.
    pub fn avoid(&mut self, defects: &DefectMap) -> Result<(), Error> {
        let ([width, height], [columns, rows]) = (self.netlist.mesh.size(), defects.map.size());
        if width > columns || height > rows {
            let cause =
                format!("its {width}x{height} mesh does not fit the {columns}x{rows} wafer of {}", defects.file);
            return Err(Error::Wafer(Diagnostic::new(&self.file, cause, "give the map of the wafer that it is for")));
        }
        self.netlist.mesh.add_defects(&defects.map);
        Ok(())
    }

    /// Routes every net. `effort`, from 1 up, multiplies the work that may be done.
    pub fn route(&self, effort: u32) -> Result<Routes, Error> {
        let waferc_router::Netlist { mesh, nets, .. } = &self.netlist;
        let mut options = waferc_router::Options::default();
        options.effort = effort;
        let routing = waferc_router::route(mesh, nets, &options)
            .map_err(|fault| Error::Compile(vec![Diagnostic::new(&self.file, &fault, fault.remedy())]))?;
        Ok(Routes {
            nets: nets.len(),
            colors: routing.colors().iter().count(),
            hops: routing.hops(),
            unhindered_hops: routing.unhindered_hops,
            longest_cycles: routing.trees.iter().map(|tree| tree.cycles).max().unwrap_or(0),
            peak_load: routing.peak_load,
            table: waferc_router::to_csv(nets, &routing),
        })
    }
}

impl Routes {
    /// A row for each router that a net uses: `net,x,y,color,input,outputs`.
    pub fn csv(&self) -> &str {
        &self.table
    }
}
