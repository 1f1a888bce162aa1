//! What the host loads, and where.

use std::ops::Range;

use waferc_fabric::array::{Array, Element, row_major_strides};
use waferc_fabric::artifact::{Artifact, Region, Storage};
use waferc_fabric::isa::{Lane, LaneOp, Operation};
use waferc_fabric::layout::{Axis, Layout};

use crate::ledger::Ledger;
use crate::memory::Memory;
use crate::report::{Finding, Property, pe_name};
use crate::word::Word;

/// A tensor that is in place when the cores start.
pub(crate) struct Buffer<'a> {
    pub name: String,
    pub bytes: Range<u32>,
    pub holders: [Range<usize>; 2],
    pub weight: bool,
    element: Element,
    layout: Layout,
    shape: Vec<usize>,
    region: [usize; 2],
    constant: Option<&'a Array>,
}

/// Those of a region of a valid artifact, by address.
pub(crate) fn buffers(artifact: &Artifact, number: u32) -> Vec<Buffer<'_>> {
    let region = &artifact.regions[number as usize];
    let mut all = Vec::new();
    for (index, constant) in region.constants.iter().enumerate() {
        let Array { element, shape, .. } = &constant.array;
        let buffer =
            Buffer::new(format!("constant {index}"), region, constant.storage, shape, (*element, element.bytes()));
        all.push(Buffer { constant: Some(&constant.array), ..buffer });
    }
    for resident in artifact.arguments.iter().filter(|resident| resident.region == number) {
        let (port, shape) = (&resident.port, resident.port.resident_shape());
        for &storage in &resident.planes {
            let (name, element) = (format!("argument `{}`", port.name), (port.element, port.element.bytes().min(4)));
            all.push(Buffer { weight: port.weight, ..Buffer::new(name, region, storage, &shape, element) });
        }
    }
    all.retain(|buffer| !buffer.bytes.is_empty());
    all.sort_by_key(|buffer| buffer.bytes.start);
    all
}

pub(crate) fn check_apart(buffers: &[Buffer], region: u32, ledger: &mut Ledger) -> Result<(), Finding> {
    for (index, one) in buffers.iter().enumerate() {
        for other in buffers[index + 1..].iter().take_while(|other| other.bytes.start < one.bytes.end) {
            ledger.spend(1);
            let first = [0, 1].map(|axis| one.holders[axis].start.max(other.holders[axis].start) as u32);
            if one.is_on(first) && other.is_on(first) {
                let (pe, address) = (pe_name(region, first), other.bytes.start);
                let cause = format!("{} and {} are both loaded at address {address} of {pe}", one.name, other.name);
                return Err(Finding::new(Property::Buffers, cause, "give each an address of its own"));
            }
        }
        if ledger.is_spent() {
            break;
        }
    }
    Ok(())
}

impl Buffer<'_> {
    fn new(
        name: String,
        region: &Region,
        storage: Storage,
        shape: &[usize],
        (element, width): (Element, usize),
    ) -> Self {
        let (Storage { layout, address }, tile) = (storage, storage.layout.tile(shape));
        let bytes = address..address + tile.iter().fold(width, |bytes, &size| bytes.saturating_mul(size)) as u32;
        let holders = Axis::BOTH.map(|axis| layout.holders(axis, shape, region.size()[axis as usize]));
        Self {
            name,
            bytes,
            holders,
            weight: false,
            element,
            layout,
            shape: shape.to_vec(),
            region: region.size(),
            constant: None,
        }
    }

    pub fn is_on(&self, position: [u32; 2]) -> bool {
        let position = position.map(|at| at as usize);
        let is_in_hull = self.holders.iter().zip(position).all(|(holders, at)| holders.contains(&at));
        is_in_hull && (self.layout.segment() == [None; 2] || self.layout.is_on(position, &self.shape, self.region))
    }

    /// Loads a PE's tile, and returns the work. With a `sample`, every element of an argument has that value. Without,
    /// arguments are data, and so are floats, which hardly ever steer.
    pub fn load(&self, memory: &mut Memory, position: [u32; 2], sample: Option<u32>) -> usize {
        match (self.constant, sample) {
            (Some(array), _) if sample.is_some() || !self.element.is_float() => {
                self.load_constant(array, memory, position)
            }
            (None, Some(value)) => self.load_sample(value, memory),
            _ => {
                memory.forget(self.bytes.clone());
                return 1;
            }
        }
        self.bytes.len()
    }

    fn load_constant(&self, array: &Array, memory: &mut Memory, position: [u32; 2]) {
        let (strides, width) = (row_major_strides(&array.shape), self.element.bytes());
        let (tile, rank, position) = (self.layout.tile(&self.shape), self.shape.len(), position.map(|at| at as usize));
        let spans = Vec::from_iter((0..rank).map(|dim| self.layout.span(dim, self.shape[dim], position)));
        for (local, address) in self.bytes.clone().step_by(width).enumerate() {
            let place = self.layout.order.dims(rank).rev().try_fold((local, 0), |(rest, offset), dim| {
                let at = spans[dim].start + rest % tile[dim];
                (at < spans[dim].end).then(|| (rest / tile[dim], offset + at * strides[dim]))
            });
            let bytes = place.map_or(&[][..], |(_, offset)| &array.bytes[offset * width..][..width]);
            (address..).zip(bytes).for_each(|(at, &byte)| memory.write(at, 1, Word::known(byte.into())));
        }
    }

    fn load_sample(&self, value: u32, memory: &mut Memory) {
        let to = match self.element {
            Element::F16 => Lane::F16,
            Element::BF16 => Lane::BF16,
            Element::F32 | Element::C64 => Lane::F32,
            _ => Lane::U32,
        };
        let bytes = Operation { op: LaneOp::Convert, lane: Lane::U32, to }.apply(value, 0, 0).to_le_bytes();
        let pattern = bytes[..self.element.bytes().min(4)].iter().cycle();
        self.bytes.clone().zip(pattern).for_each(|(at, &byte)| memory.write(at, 1, Word::known(byte.into())));
    }
}
