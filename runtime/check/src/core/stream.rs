//! Descriptors, and the memory that they describe. A [`Pattern`] is aligned, and lies wholly inside the data.

use std::ops::Range;

use waferc_fabric::isa::{Desc, Field, Operand, Queue, Stream};
use waferc_fabric::routing::Flow;

use super::{Core, Violation, violation};
use crate::word::Word;

/// The most in one instruction that the runtime takes.
pub(crate) const MAX_ELEMENTS: u64 = 1 << 26;

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    #[default]
    Closed,
    Memory,
    Queue {
        flow: Flow,
        queue: u8,
        packed: bool,
    },
}

impl Kind {
    /// That of a stream, and its base.
    pub fn of(stream: Stream) -> (Self, Operand) {
        let of_queue = |flow, queue: Queue, packed| (Self::Queue { flow, queue: queue.0, packed }, Operand::Imm(0));
        match stream {
            Stream::Memory(base) => (Self::Memory, base),
            Stream::Input { queue, packed } => of_queue(Flow::Input, queue, packed),
            Stream::Output { queue, packed } => of_queue(Flow::Output, queue, packed),
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Descriptor {
    pub kind: Kind,
    /// Whether its place, and its length, are only guesses.
    pub vague_place: bool,
    pub vague_length: bool,
    base: i32,
    step: i32,
    lengths: [i32; 4],
    strides: [i32; 4],
}

impl Core {
    #[inline]
    pub(crate) fn descriptor(&mut self, Desc(desc): Desc) -> &mut Descriptor {
        let at = usize::from(desc);
        if self.descriptors.len() <= at {
            self.descriptors.resize(at + 1, Descriptor::default());
        }
        &mut self.descriptors[at]
    }
}

impl Descriptor {
    pub fn element(address: u32) -> Self {
        Self { kind: Kind::Memory, base: address as i32, lengths: [1; 4], strides: [1; 4], ..Self::default() }
    }

    pub fn open(kind: Kind, base: Word) -> Self {
        Self { kind, vague_place: !base.is_known(), ..Self::element(base.bits) }
    }

    /// From its base, its step, its lengths and its strides.
    #[inline]
    pub fn from_words(kind: Kind, words: [Word; 10]) -> Self {
        let is_vague = |words: &[Word]| words.iter().any(|word| !word.is_known());
        let (vague_place, vague_length) = (is_vague(&words[..2]) || is_vague(&words[6..]), is_vague(&words[2..6]));
        let [base, step, a, b, c, d, strides @ ..] = words.map(|word| word.bits as i32);
        Self { kind, vague_place, vague_length, base, step, lengths: [a, b, c, d], strides }
    }

    pub fn words(&self) -> [Word; 10] {
        let values = [&[self.base, self.step][..], &self.lengths, &self.strides].concat();
        let is_vague = |at: usize| if (2..6).contains(&at) { self.vague_length } else { self.vague_place };
        std::array::from_fn(|at| if is_vague(at) { Word::BLANK } else { Word::known(values[at] as u32) })
    }

    pub fn set(&mut self, field: Field, value: Word) {
        *if let Field::Length(_) = field { &mut self.vague_length } else { &mut self.vague_place } |= !value.is_known();
        *match field {
            Field::Base => &mut self.base,
            Field::Step => &mut self.step,
            Field::Length(dim) => &mut self.lengths[usize::from(dim)],
            Field::Stride(dim) => &mut self.strides[usize::from(dim)],
        } = value.bits as i32;
    }

    pub fn advance(&mut self) {
        self.base = self.base.wrapping_add(self.step);
    }

    #[inline]
    pub fn elements(&self) -> Result<u32, Violation> {
        let lengths = &self.lengths[..if self.kind == Kind::Memory { 4 } else { 1 }];
        let mut elements = 1_u64;
        for &length in lengths {
            let Ok(length) = u64::try_from(length) else {
                return violation(format!("has a stream of length {length}"), "keep the length at 0 or more");
            };
            elements = elements.saturating_mul(length);
        }
        if elements > MAX_ELEMENTS {
            return violation(format!("has a stream of more than {MAX_ELEMENTS} elements"), "do it in parts");
        }
        Ok(elements as u32)
    }

    /// It has elements, each `width` bytes wide.
    #[inline]
    pub fn pattern(&self, width: u32, data_bytes: u32) -> Result<Pattern, Violation> {
        let (mut low, mut high) = (i64::from(self.base), i64::from(self.base));
        for (&length, &stride) in self.lengths.iter().zip(&self.strides) {
            let reach = i64::from(length - 1) * i64::from(stride) * i64::from(width);
            *if reach < 0 { &mut low } else { &mut high } += reach;
        }
        if low < 0 || high + i64::from(width) > data_bytes.into() {
            let address = if low < 0 { low } else { high };
            let problem = format!("accesses address {address}, outside the {data_bytes} bytes of data in its SRAM");
            return violation(problem, "correct the address, length or stride, or give the region more data");
        }
        if low as u32 & (width - 1) != 0 {
            let problem = format!("accesses address {low}, which is not aligned to its {width}-byte elements");
            return violation(problem, "put the buffer at a multiple of its elements' width");
        }
        let (base, hull) = (self.base as u32, [low as u32, high as u32 + width]);
        Ok(Pattern { base, lengths: self.lengths.map(|length| length as u32), strides: self.strides, width, hull })
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Pattern {
    base: u32,
    lengths: [u32; 4],
    strides: [i32; 4],
    pub width: u32,
    hull: [u32; 2],
}

impl Pattern {
    pub fn bytes(range: &Range<u32>) -> Self {
        let lengths = [range.end - range.start, 1, 1, 1];
        Self { base: range.start, lengths, strides: [1; 4], width: 1, hull: [range.start, range.end] }
    }

    /// From its lowest byte to its highest.
    #[inline]
    pub fn hull(&self) -> Range<u32> {
        self.hull[0]..self.hull[1]
    }

    pub fn elements(&self) -> u32 {
        self.lengths.iter().product()
    }

    #[inline]
    pub fn address(&self, mut element: u32) -> u32 {
        let mut offset = 0_u32;
        for (&length, &stride) in self.lengths.iter().zip(&self.strides) {
            if element < length {
                offset = offset.wrapping_add(element.wrapping_mul(stride as u32));
                break;
            }
            offset = offset.wrapping_add((element % length).wrapping_mul(stride as u32));
            element /= length;
        }
        self.base.wrapping_add(offset.wrapping_mul(self.width))
    }

    #[inline]
    pub fn may_meet(&self, other: &Self) -> bool {
        self.hull[0] < other.hull[1] && other.hull[0] < self.hull[1]
    }

    /// A byte that both have. Streams that interleave have none.
    pub fn shared_byte(&self, other: &Self) -> Option<u32> {
        let bytes = |pattern: Self| {
            (0..pattern.elements())
                .map(move |at| pattern.address(at))
                .flat_map(move |first| first..first + pattern.width)
        };
        let mut has = vec![false; self.hull().len()];
        bytes(*self).for_each(|byte| has[(byte - self.hull[0]) as usize] = true);
        bytes(*other).find(|byte| self.hull().contains(byte) && has[(byte - self.hull[0]) as usize])
    }
}
