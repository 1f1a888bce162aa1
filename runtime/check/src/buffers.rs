//! What the host loads, and where.

use std::ops::Range;

use waferc_fabric::array::{Array, Element, row_major_strides};
use waferc_fabric::artifact::{Artifact, Region, Storage};
use waferc_fabric::isa::{Lane, LaneOp, Operation};
use waferc_fabric::layout::{Axis, Digit, Layout, Spread};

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
    /// For each dimension, its extent in a tile and its stride in the array.
    dims: Vec<(usize, usize)>,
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
            dims: tile.into_iter().zip(row_major_strides(shape)).collect(),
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
        self.bytes.len() / 2
    }

    /// All that a check can tell of it but its name.
    pub fn contents(&self) -> impl PartialEq {
        (&self.bytes, self.weight, self.element, self.layout, &self.shape, self.constant.filter(|_| self.is_table()))
    }

    /// Whether it is a constant that is known, which one of floats is not.
    pub fn is_table(&self) -> bool {
        self.constant.is_some() && !self.element.is_float()
    }

    /// For each coordinate along an axis, a key. PEs that differ only in coordinates with one key hold the same.
    pub fn roles(&self, axis: usize) -> impl Iterator<Item = Vec<usize>> {
        (0..self.region[axis]).map(move |at| {
            let role = |role @ (digit, spread): (Digit, Spread)| match self.layout.values(
                role,
                &self.shape,
                self.region[axis],
            ) {
                values if !values.contains(&digit.of(at)) => usize::MAX,
                _ => spread.blocks().map_or(0, |_| digit.of(at)),
            };
            self.layout.digits_along(Axis::BOTH[axis]).map(role).collect()
        })
    }

    /// The bits that a constant has of the aligned word at an address, on a PE that holds a tile.
    pub fn word(&self, position: [u32; 2], address: u32) -> u32 {
        let (Some(array), width) = (self.constant, self.element.bytes()) else { return 0 };
        let byte = |address: u32| {
            let local = self.bytes.contains(&address).then(|| (address - self.bytes.start) as usize)?;
            Some(array.bytes[self.element_at(position, local / width)? * width + local % width])
        };
        u32::from_le_bytes([0, 1, 2, 3].map(|at| byte(address + at).unwrap_or(0)))
    }

    /// The place in the array of an element of a PE's tile, unless that is padding.
    fn element_at(&self, position: [u32; 2], local: usize) -> Option<usize> {
        let place = self.layout.order.dims(self.shape.len()).rev().try_fold((local, 0), |(rest, offset), dim| {
            let (span, (extent, stride)) =
                (self.layout.span(dim, self.shape[dim], position.map(|at| at as usize)), self.dims[dim]);
            let at = span.start + rest % extent;
            (at < span.end).then(|| (rest / extent, offset + at * stride))
        });
        place.map(|(_, offset)| offset)
    }

    fn load_constant(&self, array: &Array, memory: &mut Memory, position: [u32; 2]) {
        let (width, innermost) = (self.element.bytes(), self.layout.order.dims(self.shape.len()).next_back());
        let (extent, stride) = innermost.map_or((1, 1), |dim| self.dims[dim]);
        let held =
            innermost.map_or(1, |dim| self.layout.span(dim, self.shape[dim], position.map(|at| at as usize)).len());
        for first in (0..self.bytes.len() / width).step_by(extent) {
            let Some(start) = self.element_at(position, first) else { continue };
            for (local, at) in (first..first + held).zip((start..).step_by(stride)) {
                for (address, bytes) in (self.bytes.start + (local * width) as u32..)
                    .step_by(4)
                    .zip(array.bytes[at * width..][..width].chunks(4))
                {
                    let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u32::from(byte));
                    memory.write(address, bytes.len() as u32, Word::known(bits));
                }
            }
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
