//! Holds a binding against a wafer: every PE that it uses is alive, and wires join each pair of neighbours, through relays or not.
//!
//! Rows run strictly eastward and each has a physical row to itself, so no PE is used twice and no port has two
//! partners.

use super::DefectMap;
use crate::artifact::Artifact;
use crate::binding::{Binding, EAST_REACH, SOUTH_REACH};
use crate::target::Target;

/// Why a binding cannot run on a wafer. Positions are physical.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BindingFault {
    #[error("its binding to the wafer is malformed in row {row}")]
    Malformed { row: u32 },
    #[error("its region of {}x{} PEs is over the limit of {}x{}", size[0], size[1], limit[0], limit[1])]
    TooLarge { size: [u32; 2], limit: [u32; 2] },
    #[error("it uses the PE at ({}, {}), which is off the {}x{} wafer", at[0], at[1], wafer[0], wafer[1])]
    OffWafer { at: [u32; 2], wafer: [u32; 2] },
    #[error("it uses the dead PE at ({}, {}), as its logical PE {},{}", at[0], at[1], logical[0], logical[1])]
    DeadPe { at: [u32; 2], logical: [u32; 2] },
    #[error("it relays words through the dead PE at ({}, {})", at[0], at[1])]
    DeadRelay { at: [u32; 2] },
    #[error("it uses the dead link from ({}, {}) to ({}, {})", from[0], from[1], to[0], to[1])]
    DeadLink { from: [u32; 2], to: [u32; 2] },
    #[error("it needs a link from ({}, {}) to ({}, {}), and no spare wire joins them", from[0], from[1], to[0], to[1])]
    NoWire { from: [u32; 2], to: [u32; 2] },
}

impl DefectMap {
    /// Checks the regions and wires that a valid artifact has on its wafer of this number.
    pub fn admit_wafer(
        &self,
        Artifact { target, regions, wires, .. }: &Artifact,
        number: u32,
    ) -> Result<(), BindingFault> {
        let mut own = regions.iter().filter(|region| region.binding.number == number);
        own.try_for_each(|region| self.admit(&region.binding, region.width, target))?;
        let mut stretches = wires.iter().flat_map(|wire| wire.stretches(regions)).filter(|stretch| stretch.0 == number);
        stretches.try_for_each(|(_, path)| self.admit_path(&path))
    }

    /// Checks that a region `width` PEs wide can run on this wafer as `binding` places it.
    pub fn admit(&self, binding: &Binding, width: u32, target: &Target) -> Result<(), BindingFault> {
        let (height, limit) = (binding.height(), self.limit(target));
        if width > limit[0] || height > limit[1] {
            return Err(BindingFault::TooLarge { size: [width, height], limit });
        }
        for (row, runs) in (0..).zip(&binding.rows) {
            let ordered = runs.first().is_some_and(|run| run.x == 0) && runs.is_sorted_by(|a, b| a.x < b.x);
            let bounded = runs.iter().all(|run| run.x < width && run.physical_x.checked_add(width).is_some());
            if !ordered || !bounded || binding.top.checked_add(row).is_none() {
                return Err(BindingFault::Malformed { row });
            }
        }
        let (mut y, mut above) = (0, Vec::new());
        for row in 0..binding.rows.len() as u32 {
            let (own, computes) = (Vec::from_iter(binding.columns(row, width)), !binding.is_relay_row(row));
            for (x, &column) in own.iter().enumerate() {
                let at = [column, binding.top + row];
                self.holds(at)?;
                if self.is_dead(at) {
                    let logical = [x as u32, y];
                    return Err(if computes {
                        BindingFault::DeadPe { at, logical }
                    } else {
                        BindingFault::DeadRelay { at }
                    });
                }
                if let Some(&west) = own.get(x.wrapping_sub(1)) {
                    let from = [west, at[1]];
                    if west >= column {
                        return Err(BindingFault::NoWire { from, to: at });
                    } else if computes && west + 1 == column {
                        wire(from, at, true, self.is_cut_east(from))?;
                    } else if computes {
                        self.admit_path(&[&[from], binding.relays.between([west, column], at[1]), &[at]].concat())?;
                    }
                }
                if let Some(&north) = above.get(x) {
                    let from = [north, at[1] - 1];
                    wire(from, at, column.abs_diff(north) <= SOUTH_REACH, column == north && self.is_cut_south(from))?;
                }
            }
            (y, above) = (y + u32::from(computes), own);
        }
        Ok(())
    }

    /// Checks that wavelets can pass along these physical positions, in either direction.
    pub fn admit_path(&self, path: &[[u32; 2]]) -> Result<(), BindingFault> {
        for &at in path {
            self.holds(at)?;
            if self.is_dead(at) {
                return Err(BindingFault::DeadRelay { at });
            }
        }
        path.array_windows().try_for_each(|&[from, to]| {
            let first = from.min(to);
            match [0, 1].map(|axis| from[axis].abs_diff(to[axis])) {
                [aside, 0] => wire(from, to, (1..=EAST_REACH).contains(&aside), aside == 1 && self.is_cut_east(first)),
                [aside, down] => {
                    wire(from, to, down == 1 && aside <= SOUTH_REACH, aside == 0 && self.is_cut_south(first))
                }
            }
        })
    }

    fn holds(&self, at: [u32; 2]) -> Result<(), BindingFault> {
        let is_on = at[0] < self.size[0] && at[1] < self.size[1];
        is_on.then_some(()).ok_or(BindingFault::OffWafer { at, wafer: self.size })
    }
}

fn wire(from: [u32; 2], to: [u32; 2], reaches: bool, is_cut: bool) -> Result<(), BindingFault> {
    match (reaches, is_cut) {
        (false, _) => Err(BindingFault::NoWire { from, to }),
        (true, true) => Err(BindingFault::DeadLink { from, to }),
        (true, false) => Ok(()),
    }
}
