//! The memory that an operand covers, and walks through it.

use std::ops::Range;

use waferc_sim::Run;

use crate::architecture::ENDLESS;
use crate::program::{Operand, Program, Reg};

/// Elements in up to four dimensions, of which 0 is the innermost.
#[derive(Clone, Copy)]
pub(super) struct Pattern {
    pointer: u32,
    pub width: usize,
    extents: [u32; 4],
    /// The bytes from one element to the next, along each dimension.
    pitches: [i64; 4],
}

pub(super) fn check_extent(extent: u32) -> Result<u32, String> {
    match extent {
        1..ENDLESS => Ok(extent),
        0 => Err("a DSD has a length of 0, whose effect is not documented; branch round the operation".into()),
        _ => Err(format!("a DSD has a length of {extent}, which may be taken as endless; keep it below {ENDLESS}")),
    }
}

impl Pattern {
    #[inline(always)]
    pub fn line(pointer: u32, extent: u32, stride: i32, width: usize) -> Self {
        Self { pointer, width, extents: [extent, 1, 1, 1], pitches: [i64::from(stride) * width as i64, 0, 0, 0] }
    }

    /// That of an operand in memory. A pointer has as many elements as the operation.
    #[inline(always)]
    pub fn of(operand: &Operand, registers: &[u32], width: usize, elements: u32) -> Option<Self> {
        let value = |reg: Reg| registers[reg as usize];
        match *operand {
            Operand::Pointer(pointer) => Some(Self::line(value(pointer), elements, 0, width)),
            Operand::Line([pointer, extent, stride]) => {
                Some(Self::line(value(pointer), value(extent), value(stride) as i32, width))
            }
            Operand::Grid(fields) => {
                let (extents, mut reach) = (std::array::from_fn(|dim| value(fields[1 + dim])), 0);
                // A stride counts from the last element of the dimensions within it.
                let pitches = std::array::from_fn(|dim| {
                    let pitch = i64::from(value(fields[5 + dim]) as i32) * width as i64 + reach;
                    reach += pitch * (i64::from(extents[dim]) - 1);
                    pitch
                });
                Some(Self { pointer: value(fields[0]), width, extents, pitches })
            }
            _ => None,
        }
    }

    #[inline(always)]
    pub fn start(&self) -> usize {
        (self.pointer & 0xffff) as usize
    }

    /// From its lowest byte to its highest.
    #[inline(always)]
    pub fn hull(&self) -> Range<i64> {
        let reaches = (0..4).map(|dim| self.pitches[dim] * (i64::from(self.extents[dim]) - 1));
        let start = self.start() as i64;
        reaches.fold(start..start + self.width as i64, |hull, reach| hull.start + reach.min(0)..hull.end + reach.max(0))
    }

    /// Checks that it is aligned, and lies in the variable that its pointer was taken from. The problem lacks a subject.
    #[inline(always)]
    pub fn check(&self, program: &Program, writes: bool) -> Result<(), String> {
        let (object, hull) = (&program.objects[(self.pointer >> 16) as usize], self.hull());
        let is_inside = hull.start >= object.bytes.start.into() && hull.end <= object.bytes.end.into();
        if is_inside && self.start() & (self.width - 1) == 0 && !(writes && object.is_const) {
            return Ok(());
        }
        Err(self.problem(program, is_inside))
    }

    #[cold]
    fn problem(&self, program: &Program, is_inside: bool) -> String {
        let (object, hull) = (&program.objects[(self.pointer >> 16) as usize], self.hull());
        // An address that has wrapped is shown as lying before the variable.
        let start = i64::from(object.bytes.start) + if self.start() >= 0xe000 && !is_inside { 1 << 16 } else { 0 };
        let (name, [first, last]) = (&object.name, [hull.start - start, hull.end - 1 - start]);
        if self.pointer >> 16 == 0 {
            "goes through a pointer or a DSD that was never set; give it a value first".into()
        } else if !is_inside {
            format!(
                "is out of bounds, at bytes {first} to {last} of `{name}`; keep within its {} bytes",
                object.bytes.len()
            )
        } else if !self.start().is_multiple_of(self.width) {
            let (width, at) = (self.width, self.start() - object.bytes.start as usize);
            format!(
                "is misaligned, at byte {at} of `{name}`; declare that with `align({width})`, and keep to multiples of {width}"
            )
        } else {
            format!("writes to the constant `{name}`; declare it with `var`")
        }
    }

    pub fn is_dense(&self) -> bool {
        self.pitches[0] == self.width as i64
    }

    pub fn walk(self) -> Walk {
        Walk { pattern: self, address: self.start() as i64, indices: [0; 4] }
    }

    /// The number of each 16-bit word that it covers.
    pub fn words(self) -> impl Iterator<Item = usize> {
        let mut walk = self.walk();
        (0..self.extents.iter().product::<u32>()).flat_map(move |_| {
            let address = walk.step();
            address / 2..(address + self.width).div_ceil(2)
        })
    }
}

/// A place in a pattern that has been checked.
#[derive(Clone, Copy)]
pub(super) struct Walk {
    pub pattern: Pattern,
    address: i64,
    indices: [u32; 4],
}

impl Walk {
    /// The elements from here to the end of the innermost dimension, and their number.
    #[inline(always)]
    pub fn run(&self) -> (Run, u32) {
        (
            Run { address: self.address as u32, stride: self.pattern.pitches[0] as i32 },
            self.pattern.extents[0] - self.indices[0],
        )
    }

    /// Passes some of those.
    #[inline(always)]
    pub fn skip(&mut self, mut count: u32) {
        for dim in 0..4 {
            let (extent, pitch) = (self.pattern.extents[dim], self.pattern.pitches[dim]);
            (self.indices[dim], self.address) = (self.indices[dim] + count, self.address + i64::from(count) * pitch);
            if self.indices[dim] < extent {
                return;
            }
            (self.indices[dim], self.address, count) = (0, self.address - i64::from(extent) * pitch, 1);
        }
    }

    /// Passes one element, and returns its address.
    #[inline(always)]
    pub fn step(&mut self) -> usize {
        let address = self.address as usize;
        self.skip(1);
        address
    }
}
