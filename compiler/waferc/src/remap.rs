//! Holds an artifact against a wafer, and binds it to another. Only the binding changes, so results keep their bits.

use waferc_fabric::artifact::{self, Region};
use waferc_fabric::defects;
use waferc_fabric::wire::Wire;

use crate::{Artifact, DefectMap, Diagnostic, Error};

/// An artifact on its new wafer.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Remapped {
    pub artifact: Artifact,
    /// How many logical PEs now lie on another physical one.
    pub moved_pes: usize,
}

impl Artifact {
    /// Holds it against the wafer at hand: it must use nothing that is dead there.
    pub fn check(&self, defects: &DefectMap) -> Result<(), Error> {
        let artifact::Artifact { target, regions, wires, .. } = &self.compiled;
        let admit = |region: &Region| defects.map.admit(&region.binding, region.width, target);
        let admit_wire = |wire: &Wire| defects.map.admit_path(&wire.path(regions));
        regions.iter().try_for_each(admit).and_then(|()| wires.iter().try_for_each(admit_wire)).map_err(|fault| {
            let cause = format!("the program cannot run on the wafer of {}: {fault}", defects.file);
            let remedy =
                format!("bind it to that wafer with `waferc remap`, or compile with --defects {}", defects.file);
            Error::Wafer(Diagnostic::new(&self.file, cause, remedy))
        })
    }

    /// The same logical program on the wafer of `defects`, with as few PEs moved as can be found.
    pub fn remap(&self, defects: &DefectMap) -> Result<Remapped, Error> {
        let (mut artifact, mut moved_pes) = (self.clone(), 0);
        let regions = &mut artifact.compiled.regions;
        for index in 0..regions.len() {
            let Region { binding: old, width, .. } = &regions[index];
            let others = regions.iter().enumerate().filter(|&(other, _)| other != index).map(|(_, region)| region);
            let free = without(&defects.map, others);
            let new = waferc_place::remap(old, *width, &free, &self.compiled.target).map_err(|fault| {
                let cause = format!("the program cannot be bound to the wafer of {}: {fault}", defects.file);
                let remedy = match fault.largest {
                    Some(_) => format!("compile the model again: {}", fault.remedy()),
                    None => fault.remedy(),
                };
                Error::Wafer(Diagnostic::new(&self.file, cause, remedy))
            })?;
            moved_pes += waferc_place::moved(old, &new, *width);
            regions[index].binding = new;
        }
        artifact.check(defects)?;
        Ok(Remapped { artifact, moved_pes })
    }
}

/// The wafer with all that some regions span taken as dead.
fn without<'a>(map: &defects::DefectMap, regions: impl Iterator<Item = &'a Region>) -> defects::DefectMap {
    let (mut listed, [width, height]) = (map.listed().clone(), map.size());
    for region in regions {
        for row in 0..region.height {
            let ([west, y], [east, _]) =
                (region.binding.physical(0, row), region.binding.physical(region.width - 1, row));
            if west < width && y < height {
                listed.rects.insert([west, y, (east + 1).min(width) - west, 1]);
            }
        }
    }
    defects::DefectMap::new(map.size(), listed).expect("the rows are cut to the wafer")
}
