//! PEs that stand at one instruction. Off their mask, what their fields hold means nothing.

use std::ops::Range;

use waferc_fabric::isa::{Desc, Field as Setting, Reg};
use waferc_fabric::target::MAX_REGISTERS;

use super::board::Way;
use super::field::{Field, Fields};
use super::invariant::Counted;
use super::memory::{Image, Known};
use crate::core::{Core, Descriptor, Kind, descriptors};
use crate::memory::Memory;
use crate::program::{Program, Slots};

/// The calls that may lie within each other.
pub(super) const MAX_DEPTH: usize = 7;

/// A descriptor.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Stream {
    pub kind: Kind,
    /// The base, the step, four lengths and four strides.
    pub values: [Field; 10],
}

impl Stream {
    pub const BASE: usize = 0;
    pub const STEP: usize = 1;
    pub const LENGTHS: Range<usize> = 2..6;
    pub const UNKNOWN: Self = Self { kind: Kind::Memory, values: [Field::BLANK; 10] };

    pub fn open(kind: Kind, base: Field) -> Self {
        let mut values = [Field::known(1); 10];
        (values[Self::BASE], values[Self::STEP]) = (base, Field::known(0));
        Self { kind, values }
    }

    pub fn set(&mut self, setting: Setting, value: Field) {
        self.values[match setting {
            Setting::Base => Self::BASE,
            Setting::Step => Self::STEP,
            Setting::Length(dim) => Self::LENGTHS.start + usize::from(dim),
            Setting::Stride(dim) => Self::LENGTHS.end + usize::from(dim),
        }] = value;
    }

    #[inline]
    pub fn at(&self, fields: &Fields, position: [u32; 2]) -> Descriptor {
        Descriptor::from_words(self.kind, self.values.map(|value| fields.at(value, position)))
    }
}

/// Memory that an instruction streams.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Access {
    pub stream: Stream,
    pub width: u32,
    /// On all its PEs together.
    pub hull: Range<u32>,
    pub is_written: bool,
}

/// A transfer on a microthread that has not been waited for, on those of its group's PEs that are in its mask.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Flight {
    pub mask: Field,
    pub thread: u8,
    pub way: Way,
    /// A bit for each queue, by its slot on the board.
    pub queues: u16,
    pub accesses: Vec<Access>,
    pub result: Option<Reg>,
}

/// Orders groups so that those that have parted meet again: the calls that a group is in and then its instruction, each
/// doubled. A call is odd, and so is the end of a loop, at which a group waits for the rest of its trip.
pub(super) type Rank = [u32; MAX_DEPTH + 1];

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Group {
    pub mask: Field,
    pub pc: u32,
    pub depth: usize,
    pub rank: Rank,
    pub registers: [Field; MAX_REGISTERS],
    pub streams: Vec<Stream>,
    pub memory: Known,
    pub flights: Vec<Flight>,
    /// While a trip of a loop is recorded.
    pub counted: Counted,
}

impl Group {
    pub fn new(program: &Program) -> Self {
        let (rank, registers, streams, flights, counted) = Default::default();
        Self {
            mask: Field::ALL,
            pc: 0,
            depth: 0,
            rank,
            registers,
            streams,
            memory: Known::new(program),
            flights,
            counted,
        }
    }

    #[inline]
    pub fn go_to(&mut self, pc: u32) {
        (self.pc, self.rank[self.depth]) = (pc, 2 * pc);
    }

    /// Takes a branch or a jump.
    pub fn turn_to(&mut self, target: u32) {
        self.rank[self.depth] = if target <= self.pc { 2 * self.pc + 1 } else { 2 * target };
        self.pc = target;
    }

    /// The instruction whose buffers are live: the outermost call, or else its own.
    pub fn caller(&self) -> u32 {
        if self.depth > 0 { self.rank[0] / 2 } else { self.pc }
    }

    #[inline]
    pub fn stream(&mut self, Desc(desc): Desc) -> &mut Stream {
        if self.streams.len() <= desc.into() {
            self.streams.resize(usize::from(desc) + 1, Stream::default());
        }
        &mut self.streams[usize::from(desc)]
    }

    /// Takes in a group of the same rank, unless a descriptor that they need streams different things.
    pub fn join(&mut self, fields: &mut Fields, image: &mut Image, needs: Slots, other: &mut Self) -> bool {
        if descriptors(needs).any(|desc| self.stream(desc).kind != other.stream(desc).kind) {
            return false;
        }
        let mask = self.mask;
        for (at, (own, theirs)) in self.registers.iter_mut().zip(other.registers).enumerate() {
            if *own != theirs {
                *own = if needs >> at & 1 == 1 { fields.select(mask, *own, theirs) } else { Field::BLANK };
            }
        }
        for at in 0..self.streams.len().max(other.streams.len()) {
            let (own, theirs) = (self.stream(Desc(at as u8)), other.stream(Desc(at as u8)));
            if needs >> (MAX_REGISTERS + at) & 1 == 1 {
                own.values = std::array::from_fn(|at| fields.select(mask, own.values[at], theirs.values[at]));
            } else if own != theirs {
                *own = Stream::UNKNOWN;
            }
        }
        self.memory.join(fields, image, mask, &other.memory);
        if self.flights != other.flights {
            let both = [&mut *self, &mut *other].map(|it| (it.mask, std::mem::take(&mut it.flights)));
            for (mask, flight) in both.into_iter().flat_map(|(mask, all)| all.into_iter().map(move |it| (mask, it))) {
                let mask = fields.and(mask, flight.mask);
                match self.flights.iter_mut().find(|it| **it == Flight { mask: it.mask, ..flight.clone() }) {
                    Some(twin) => twin.mask = fields.or(twin.mask, mask),
                    None => self.flights.extend((mask != Field::NONE).then_some(Flight { mask, ..flight })),
                }
            }
        }
        self.mask = fields.or(mask, other.mask);
        true
    }

    /// One of its cores, without what it has in flight.
    pub fn core(&self, fields: &Fields, position: [u32; 2], memory: Memory) -> Core {
        let registers = self.registers.map(|field| fields.at(field, position));
        let streams = self.streams.iter().map(|stream| stream.at(fields, position)).collect();
        Core::resumed(self.pc, (self.depth as u32, self.caller()), registers, streams, memory)
    }
}
