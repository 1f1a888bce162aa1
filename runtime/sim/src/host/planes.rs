//! Copies between an array on the host and its tiles on the PEs.

use std::borrow::Cow;
use std::ops::Range;

use waferc_fabric::array::{Element, Port, Shards, row_major_strides};
use waferc_fabric::artifact::{Constant, Region, Resident, Storage};
use waferc_fabric::layout::{Axis, Digit, Layout, Spread};

use super::Memory;
use crate::Fault;

/// Takes some bytes for a PE, with their address.
pub trait Write: FnMut(usize, usize, &[u8]) {}

impl<F: FnMut(usize, usize, &[u8])> Write for F {}

pub fn load_constant(region: &Region, Constant { array, storage }: &Constant, write: &mut impl Write) {
    Plane::whole(*storage, array.element, &array.shape).place(region, &array.bytes, write);
}

/// The addresses of its tile.
pub fn constant_extent(Constant { array, storage }: &Constant) -> Range<usize> {
    Plane::whole(*storage, array.element, &array.shape).extent()
}

/// The shape of an argument or result as the fabric holds it, or of one `row` of it.
fn held_shape(port: &Port, row: Option<usize>) -> Vec<usize> {
    let mut shape = port.resident_shape();
    shape.iter_mut().take(row.iter().count()).for_each(|rows| *rows = 1);
    shape
}

/// Loads an argument, or one `row` of it, from the first of these bytes.
pub fn load(region: &Region, resident: &Resident, row: Option<usize>, source: &[u8], write: &mut impl Write) {
    let (port, shape) = (&resident.port, held_shape(&resident.port, row));
    let mut bytes = Cow::from(source);
    if let Some(shards) = &port.shards {
        let mut stacked = vec![0; shape.iter().product::<usize>() * port.element.bytes()];
        for_each_shard_run(port, shards, |whole, shard, length| {
            stacked[shard..][..length].copy_from_slice(&source[whole..][..length]);
        });
        bytes = stacked.into();
    }
    planes(resident, &shape, row).for_each(|plane| plane.place(region, &bytes, write));
}

/// Reads a result, or one `row` of it, into the first of these bytes.
pub fn read(
    region: &Region,
    resident: &Resident,
    row: Option<usize>,
    target: &mut [u8],
    memory: &mut dyn Memory,
) -> Result<(), Fault> {
    let (port, shape) = (&resident.port, held_shape(&resident.port, row));
    let mut stacked = port.shards.as_ref().map(|_| vec![0; shape.iter().product::<usize>() * port.element.bytes()]);
    for plane in planes(resident, &shape, row) {
        let bytes = stacked.as_deref_mut().unwrap_or(target);
        plane.for_each_run(region, |pe, local, host, length| {
            memory
                .bytes(pe, local..local + length)
                .into_iter()
                .for_each(|own| bytes[host..][..length].copy_from_slice(own));
        });
        if let Some((pes, byte)) = plane.unlike_copies(region, memory) {
            let (name, element) = (port.name.clone(), byte / port.element.bytes());
            return Err(Fault::Copies { name, element, region: resident.region, pes });
        }
    }
    if let Some((shards, stacked)) = port.shards.as_ref().zip(stacked) {
        for_each_shard_run(port, shards, |whole, shard, length| {
            target[whole..][..length].copy_from_slice(&stacked[shard..][..length]);
        });
    }
    Ok(())
}

/// Writes each PE's tile of an array into `tiles`, `pitch` bytes apart.
pub fn tiles(
    region: &Region,
    layout: Layout,
    (element, shape): (Element, &[usize]),
    bytes: &[u8],
    pitch: usize,
    tiles: &mut [u8],
) {
    Plane::whole(Storage { layout, address: 0 }, element, shape).for_each_run(region, |pe, local, host, length| {
        tiles[pe * pitch + local..][..length].copy_from_slice(&bytes[host..][..length]);
    });
}

/// The addresses of each of its planes.
pub fn extents(resident: &Resident) -> Vec<Range<usize>> {
    let shape = resident.port.resident_shape();
    planes(resident, &shape, None).map(|plane| plane.extent()).collect()
}

/// `width` bytes of each element of a host array, from byte `first` of its `pitch`.
struct Plane<'a> {
    storage: Storage,
    shape: &'a [usize],
    pitch: usize,
    width: usize,
    first: usize,
}

fn planes<'a>(resident: &'a Resident, shape: &'a [usize], row: Option<usize>) -> impl Iterator<Item = Plane<'a>> {
    let pitch = resident.port.element.bytes();
    resident.planes.iter().enumerate().map(move |(index, &storage)| {
        let mut plane = Plane { storage, shape, pitch, width: pitch.min(4), first: 4 * index };
        plane.storage.address += (row.unwrap_or(0) * plane.tile_bytes()) as u32;
        plane
    })
}

impl<'a> Plane<'a> {
    fn whole(storage: Storage, element: Element, shape: &'a [usize]) -> Self {
        Self { storage, shape, pitch: element.bytes(), width: element.bytes(), first: 0 }
    }

    fn tile_bytes(&self) -> usize {
        self.storage.layout.tile(self.shape).iter().product::<usize>() * self.width
    }

    fn extent(&self) -> Range<usize> {
        self.storage.address as usize..self.storage.address as usize + self.tile_bytes()
    }

    fn place(&self, region: &Region, bytes: &[u8], write: &mut impl Write) {
        self.for_each_run(region, |pe, local, host, length| write(pe, local, &bytes[host..][..length]));
    }

    /// The first PE whose copy is not that of the first to hold it, after that one; and where in the host's array they differ.
    fn unlike_copies(&self, region: &Region, memory: &mut dyn Memory) -> Option<([[u32; 2]; 2], usize)> {
        let is_copied =
            |(digit, spread): &(Digit, Spread)| *spread == Spread::Replicated && region.size()[digit.axis as usize] > 1;
        let copied = Vec::from_iter(self.storage.layout.digits().filter(is_copied).map(|(digit, _)| digit));
        let (width, mut found) = (region.width as usize, None);
        copied.first()?;
        self.for_each_run(region, |pe, local, host, length| {
            let own = [pe % width, pe / width];
            let mut first = own;
            copied
                .iter()
                .for_each(|digit| first[digit.axis as usize] -= digit.of(own[digit.axis as usize]) * digit.stride);
            let model = memory.bytes(first[1] * width + first[0], local..local + length).unwrap_or_default().to_vec();
            let byte = model
                .iter()
                .zip(&*memory.bytes(pe, local..local + length).unwrap_or_default())
                .position(|(a, b)| a != b);
            found = found.or(byte.map(|byte| ([first, own].map(|pe| pe.map(|it| it as u32)), host + byte)));
        });
        found
    }

    /// Visits each PE, SRAM address, offset in the host's array and length in bytes. Padding is left out.
    fn for_each_run(&self, region: &Region, mut visit: impl FnMut(usize, usize, usize, usize)) {
        let (Storage { layout, address }, size) = (self.storage, region.size());
        let (local, host) = (layout.strides(self.shape), byte_strides(self.shape, self.pitch));
        let [columns, rows] = Axis::BOTH.map(|axis| layout.holders(axis, self.shape, size[axis as usize]));
        let mut dims = Vec::new();
        let hull = rows.flat_map(|y| columns.clone().map(move |x| [x, y]));
        for position @ [x, y] in
            hull.filter(|&position| layout.segment() == [None; 2] || layout.is_on(position, self.shape, size))
        {
            let mut offset = self.first;
            dims.clear();
            for dim in layout.order.dims(self.shape.len()) {
                let span = layout.span(dim, self.shape[dim], position);
                offset += span.start * host[dim];
                dims.push((span.len(), [local[dim] * self.width, host[dim]]));
            }
            let pe = y * size[0] + x;
            for_each_run(&dims, [address as usize, offset], self.width, &mut |[a, b], length| visit(pe, a, b, length));
        }
    }
}

/// Visits each offset in the whole array, offset in the stack of shards and length, in bytes.
fn for_each_shard_run(port: &Port, shards: &Shards, mut visit: impl FnMut(usize, usize, usize)) {
    let (shape, width) = (port.resident_shape(), port.element.bytes());
    let (whole, stacked) = (byte_strides(&port.shape, width), byte_strides(&shape, width));
    let devices = row_major_strides(&shards.mesh);
    let mut dims = Vec::new();
    for (dim, axes) in shards.dims.iter().enumerate() {
        let mut span = port.shape[dim];
        for &axis in axes {
            span /= shards.mesh[axis];
            dims.push((shards.mesh[axis], [span * whole[dim], devices[axis] * stacked[0]]));
        }
        dims.push((span, [whole[dim], stacked[dim + 1]]));
    }
    for_each_run(&dims, [0, 0], width, &mut |[whole, first], length| {
        // A run that spans devices holds each one's shard whole.
        for skipped in (0..length).step_by(stacked[0]) {
            let (device, within) = ((first + skipped) / stacked[0], first % stacked[0]);
            visit(whole + skipped, shards.seat(device) * stacked[0] + within, length.min(stacked[0]));
        }
    });
}

fn byte_strides(shape: &[usize], width: usize) -> Vec<usize> {
    row_major_strides(shape).into_iter().map(|stride| stride * width).collect()
}

/// Walks a box in two arrays at once, in runs that are contiguous in both. A dimension is an extent and two strides.
fn for_each_run(
    mut dims: &[(usize, [usize; 2])],
    at: [usize; 2],
    mut run: usize,
    visit: &mut impl FnMut([usize; 2], usize),
) {
    while let Some((&(extent, strides), outer)) = dims.split_last()
        && (extent == 1 || strides == [run; 2])
    {
        (dims, run) = (outer, run * extent);
    }
    match dims.split_first() {
        _ if run == 0 => {}
        None => visit(at, run),
        Some((&(extent, [a, b]), inner)) => {
            (0..extent).for_each(|index| for_each_run(inner, [at[0] + index * a, at[1] + index * b], run, visit));
        }
    }
}
