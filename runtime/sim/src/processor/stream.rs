//! Descriptors, and the walks through memory that they describe.
//!
//! A [`Pattern`] lies wholly inside the data and is aligned, so nothing that follows one checks again.

use std::ops::Range;

use bytemuck::Zeroable;
use waferc_fabric::isa::{Field, Stream};

use super::{State, Violation};

/// The most elements in one vector instruction. It bounds the work between two looks at the cancel flag.
const MAX_ELEMENTS: u64 = 1 << 26;

#[derive(Clone, Copy, PartialEq, Eq, Zeroable)]
#[repr(u8)]
pub(super) enum Kind {
    Closed = 0,
    Memory,
    Input,
    Output,
}

#[derive(Clone, Copy, Zeroable)]
pub(crate) struct Descriptor {
    pub(super) kind: Kind,
    pub(super) queue: u8,
    pub(super) packed: bool,
    /// Whether a dimension beyond the first has been given a length.
    pub(super) nested: bool,
    pub(super) base: i32,
    pub(super) step: i32,
    pub(super) lengths: [u32; 4],
    pub(super) strides: [i32; 4],
}

impl Descriptor {
    #[inline(always)]
    pub(super) fn of(stream: Stream, state: &State) -> Self {
        let (kind, base, queue, packed) = match stream {
            Stream::Memory(base) => (Kind::Memory, state.value(base), 0, false),
            Stream::Input { queue, packed } => (Kind::Input, 0, queue.0, packed),
            Stream::Output { queue, packed } => (Kind::Output, 0, queue.0, packed),
        };
        Self { kind, queue, packed, nested: false, base: base as i32, step: 0, lengths: [1; 4], strides: [1; 4] }
    }

    #[inline(always)]
    pub(super) fn set(&mut self, field: Field, value: u32) {
        match field {
            Field::Base => self.base = value as i32,
            Field::Step => self.step = value as i32,
            Field::Stride(dim) => self.strides[usize::from(dim & 3)] = value as i32,
            Field::Length(dim) => {
                self.lengths[usize::from(dim & 3)] = value;
                self.nested |= dim > 0;
            }
        }
    }

    /// All that tells it from another.
    pub(super) fn words(&self) -> impl Iterator<Item = u32> {
        let kind = u32::from_le_bytes([self.kind as u8, self.queue, self.packed.into(), self.nested.into()]);
        [kind, self.base as u32, self.step as u32]
            .into_iter()
            .chain(self.lengths)
            .chain(self.strides.map(|it| it as u32))
    }

    #[inline(always)]
    pub(super) fn elements(&self) -> Result<u32, Violation> {
        if !self.nested && u64::from(self.lengths[0]) <= MAX_ELEMENTS {
            Ok(self.lengths[0])
        } else {
            self.nested_elements()
        }
    }

    fn nested_elements(&self) -> Result<u32, Violation> {
        let lengths = if self.kind == Kind::Memory { &self.lengths[..] } else { &self.lengths[..1] };
        if let Some(&length) = lengths.iter().find(|&&length| (length as i32) < 0) {
            return Err(Violation::NegativeLength(length as i32));
        }
        match lengths.iter().fold(1_u64, |product, &length| product.saturating_mul(length.into())) {
            elements @ ..=MAX_ELEMENTS => Ok(elements as u32),
            _ => Err(Violation::TooManyElements(MAX_ELEMENTS)),
        }
    }

    /// From the lowest byte of its [`Self::pattern`] to the highest.
    #[inline(always)]
    pub(super) fn hull(&self, width: usize, data_bytes: usize) -> Result<Range<u32>, Violation> {
        if self.nested || self.strides[0] < 0 {
            return self.pattern(width, data_bytes).map(|pattern| pattern.low..pattern.end);
        }
        let last = i64::from(self.base) + i64::from(self.strides[0]) * width as i64 * i64::from(self.lengths[0] - 1);
        Ok(check_access(self.base.into(), width, data_bytes)? as u32
            ..(check_access(last, width, data_bytes)? + width) as u32)
    }

    /// The memory of a descriptor whose `elements` are more than none, each `width` bytes wide.
    pub(super) fn pattern(&self, width: usize, data_bytes: usize) -> Result<Pattern, Violation> {
        let (mut low, mut high) = (i64::from(self.base), i64::from(self.base));
        let mut strides = [0; 4];
        for (dim, stride) in strides.iter_mut().enumerate() {
            let bytes = i64::from(self.strides[dim]) * width as i64;
            let reach = bytes * i64::from(self.lengths[dim] - 1);
            (low, high, *stride) = (low + reach.min(0), high + reach.max(0), bytes as i32);
        }
        check_access(low, width, data_bytes)?;
        check_access(high, width, data_bytes)?;
        let (low, end) = (low as u32, high as u32 + width as u32);
        Ok(Pattern { base: self.base as u32, lengths: self.lengths, strides, width: width as u32, low, end })
    }
}

#[inline(always)]
pub(super) fn check_access(address: i64, width: usize, data_bytes: usize) -> Result<usize, Violation> {
    if address < 0 || address as usize + width > data_bytes {
        Err(Violation::OutsideSram { address, data_bytes })
    } else if address as usize & (width - 1) != 0 {
        Err(Violation::Unaligned { address, width })
    } else {
        Ok(address as usize)
    }
}

/// Strided memory, in bytes. The zero pattern touches nothing.
#[derive(Clone, Copy, PartialEq, Eq, Zeroable)]
pub(super) struct Pattern {
    pub base: u32,
    pub lengths: [u32; 4],
    pub strides: [i32; 4],
    pub width: u32,
    low: u32,
    end: u32,
}

impl Pattern {
    pub fn element(address: usize, width: usize) -> Self {
        let (base, width) = (address as u32, width as u32);
        Self { base, lengths: [1; 4], strides: [0; 4], width, low: base, end: base + width }
    }

    /// That of one of its elements.
    pub fn address(&self, element: u32) -> u32 {
        if element < self.lengths[0] {
            return self.base.wrapping_add(element.wrapping_mul(self.strides[0] as u32));
        }
        let digits =
            self.lengths.iter().scan(element, |rest, &length| Some(std::mem::replace(rest, *rest / length) % length));
        digits
            .zip(self.strides)
            .fold(self.base, |address, (digit, stride)| address.wrapping_add(digit.wrapping_mul(stride as u32)))
    }

    /// If not, no two of its elements share a byte.
    pub fn may_repeat(&self) -> bool {
        let mut dims: [_; 4] =
            std::array::from_fn(|dim| (u64::from(self.strides[dim].unsigned_abs()), u64::from(self.lengths[dim])));
        dims.sort_unstable();
        let mut long = dims.into_iter().filter(|&(_, length)| length > 1);
        long.try_fold(self.width.into(), |extent, (stride, length)| {
            (stride >= extent).then(|| extent + stride * (length - 1))
        })
        .is_none()
    }

    pub fn is_unit_stride(&self) -> bool {
        self.strides[0] == self.width as i32
    }

    #[inline(always)]
    pub fn may_meet(&self, other: &Self) -> bool {
        self.low < other.end && other.low < self.end
    }

    /// The address of an element that shares a byte with `other`. Interleaved patterns share none.
    pub fn meets(&self, other: &Self) -> Option<u32> {
        if !self.may_meet(other) {
            return None;
        }
        let (low, end) = (self.low.max(other.low), self.end.min(other.end));
        let shared =
            |address: u32, width: u32| (address.max(low)..(address + width).min(end)).map(|at| (at - low) as usize);
        let mut taken = vec![false; (end - low) as usize];
        other.addresses().flat_map(|address| shared(address, other.width)).for_each(|byte| taken[byte] = true);
        self.addresses().find(|&address| shared(address, self.width).any(|byte| taken[byte]))
    }

    fn addresses(&self) -> impl Iterator<Item = u32> {
        let mut walk = Walk::new(*self);
        (0..self.lengths.iter().product::<u32>()).map(move |_| walk.take(1))
    }
}

/// A place in a pattern.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Walk {
    pub address: u32,
    /// Elements up to the end of the innermost dimension.
    pub run: u32,
    pub pattern: Pattern,
    outer: [u32; 3],
}

impl Walk {
    pub fn new(pattern: Pattern) -> Self {
        Self { address: pattern.base, run: pattern.lengths[0], pattern, outer: [0; 3] }
    }

    /// Passes `count` elements of the current run, and returns the address of the first.
    #[inline(always)]
    pub fn take(&mut self, count: u32) -> u32 {
        let first = self.address;
        self.address = first.wrapping_add(count.wrapping_mul(self.pattern.strides[0] as u32));
        self.run -= count;
        if self.run == 0 {
            self.next_run();
        }
        first
    }

    #[inline]
    fn next_run(&mut self) {
        let Pattern { lengths, strides, .. } = &self.pattern;
        self.run = lengths[0];
        for dim in 1..4 {
            let rewind = lengths[dim - 1].wrapping_mul(strides[dim - 1] as u32);
            self.address = self.address.wrapping_sub(rewind).wrapping_add(strides[dim] as u32);
            self.outer[dim - 1] += 1;
            if self.outer[dim - 1] < lengths[dim] {
                return;
            }
            self.outer[dim - 1] = 0;
        }
    }
}

/// Reads `width` bytes, zero-extended.
#[inline(always)]
pub(super) fn load(memory: &[u8], address: usize, width: usize) -> u32 {
    match width {
        4 => u32::from_le_bytes(bytes_at(memory, address)),
        2 => u16::from_le_bytes(bytes_at(memory, address)).into(),
        _ => memory[address].into(),
    }
}

#[inline(always)]
fn bytes_at<const N: usize>(memory: &[u8], address: usize) -> [u8; N] {
    memory[address..address + N].try_into().expect("the slice has this length")
}

#[inline(always)]
pub(super) fn store(memory: &mut [u8], address: usize, width: usize, value: u32) {
    match width {
        4 => memory[address..address + 4].copy_from_slice(&value.to_le_bytes()),
        2 => memory[address..address + 2].copy_from_slice(&(value as u16).to_le_bytes()),
        _ => memory[address] = value as u8,
    }
}
