//! Loads what may steer a program: its tables, and those of its arguments that are integers and no weights.

use std::ops::Range;

use waferc_fabric::artifact::Artifact;
use waferc_fabric::parts::Whole;

use super::plan::Plan;
use crate::host::{planes, supplied};
use crate::processor::shadow::{Detail, Known};
use crate::{Fault, Supply, steers};

/// Some bytes for a PE at an address, with the whole tile that they are part of.
type Write<'a> = dyn FnMut(usize, usize, &[u8], &Range<usize>) + 'a;

pub(super) struct Loader<'a> {
    artifact: &'a Artifact,
    supply: &'a dyn Supply,
    arguments: Vec<Whole>,
}

impl<'a> Loader<'a> {
    pub fn new(artifact: &'a Artifact, supply: &'a dyn Supply) -> Self {
        let [arguments, _] = artifact.wholes();
        Self { artifact, supply, arguments }
    }

    pub fn items(&self) -> usize {
        self.supply.items()
    }

    fn arguments(&self, region: u32, item: usize, write: &mut Write) -> Result<(), Fault> {
        for (position, Whole { port, pieces }) in self.arguments.iter().enumerate().filter(|it| steers(&it.1.port)) {
            let Some(array) = supplied(self.supply, item, position, port)? else { continue };
            for (piece, resident) in
                pieces.iter().map(|it| (it, &self.artifact.arguments[it.holder])).filter(|it| it.1.region == region)
            {
                let tiles = planes::extents(resident);
                let mut write = |pe, address, bytes: &[u8]| {
                    tiles
                        .iter()
                        .filter(|tile| tile.contains(&address))
                        .for_each(|tile| write(pe, address, bytes, tile));
                };
                planes::load(
                    &self.artifact.regions[region as usize],
                    resident,
                    piece.row,
                    &array.bytes[piece.offset..],
                    &mut write,
                );
            }
        }
        Ok(())
    }

    /// All that a region is given, through all items.
    pub fn given(&self, region: u32) -> Result<Vec<(usize, usize, Vec<u8>)>, Fault> {
        let mut all = Vec::new();
        (0..self.items()).try_for_each(|item| {
            self.arguments(region, item, &mut |pe, at, bytes, _| all.push((pe, at, bytes.to_vec())))
        })?;
        Ok(all)
    }

    pub fn load(&self, plan: &Plan, item: usize, memories: &mut [&mut Known]) -> Result<(), Fault> {
        let (region, number, mut blank) = (&*plan.program.region, plan.program.number, Known::default());
        let whole = 0..region.data_bytes;
        let zeros = if plan.code.detail == Detail::All { std::slice::from_ref(&whole) } else { &plan.code.private };
        zeros.iter().for_each(|bytes| blank.write(bytes.start, &vec![0; bytes.len()]));
        for bytes in self.artifact.arguments.iter().filter(|it| it.region == number).flat_map(planes::extents) {
            blank.forget(bytes.start as u32..bytes.end as u32);
        }
        let is_known = |constant: &&waferc_fabric::artifact::Constant| {
            plan.code.detail == Detail::All || !constant.array.element.is_float()
        };
        for bytes in region.constants.iter().filter(|it| !is_known(it)).map(planes::constant_extent) {
            blank.forget(bytes.start as u32..bytes.end as u32);
        }
        memories.iter_mut().for_each(|memory| memory.clone_from(&blank));
        let mut write = |pe: usize, address: usize, bytes: &[u8], tile: &Range<usize>| {
            // The padding of a tile is zero.
            if !memories[pe].has_any(tile.start as u32..tile.end as u32) {
                memories[pe].write(tile.start as u32, &vec![0; tile.len()]);
            }
            memories[pe].write(address as u32, bytes);
        };
        for constant in region.constants.iter().filter(is_known) {
            let tile = planes::constant_extent(constant);
            planes::load_constant(region, constant, &mut |pe, address, bytes: &[u8]| write(pe, address, bytes, &tile));
        }
        self.arguments(number, item, &mut write)
    }
}
