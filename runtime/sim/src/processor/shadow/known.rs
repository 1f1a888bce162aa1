//! The bytes of one PE's memory that are known. It costs only the pages that have any.

use std::ops::Range;

use waferc_fabric::isa::Lane;

const PAGE: u32 = 64;

/// A word of which some bytes are known. The others are zero, and the default has none.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Word {
    bits: u32,
    /// A bit for each byte.
    known: u8,
}

impl Word {
    #[inline(always)]
    pub fn of(value: Option<u32>) -> Self {
        value.map_or(Self::default(), |bits| Self { bits, known: 0xf })
    }

    #[inline(always)]
    pub fn has_value(self) -> bool {
        self.known != 0
    }

    #[inline(always)]
    pub fn whole(self) -> Option<u32> {
        (self.known == 0xf).then_some(self.bits)
    }

    /// Its low bytes as a register holds them, if all are known.
    #[inline(always)]
    pub fn element(self, lane: Lane) -> Option<u32> {
        (self.known.trailing_ones() as usize >= lane.bytes()).then(|| lane.extend(self.bits))
    }

    pub fn high_half(self) -> Self {
        Self { bits: self.bits >> 16, known: self.known >> 2 }
    }

    /// The low halves of two words.
    pub fn pack(self, high: Self) -> Self {
        Self { bits: self.bits & 0xffff | high.bits << 16, known: self.known & 3 | (high.known & 3) << 2 }
    }
}

#[derive(Clone)]
struct Page {
    number: u32,
    /// A bit for each byte.
    known: u64,
    bytes: [u8; PAGE as usize],
}

#[derive(Clone, Default)]
pub(crate) struct Known {
    /// A bit for each KiB, modulo 64, in which a page may lie. Most accesses are to data, and need look no further.
    coarse: u64,
    /// In order.
    pages: Vec<Page>,
}

/// The bits from `first` up to `end`, of which there is at least one.
#[inline(always)]
fn ones(first: u32, end: u32) -> u64 {
    u64::MAX >> (64 - (end - first)) << first
}

/// Which bytes of a page lie in a range that meets it.
#[inline(always)]
fn within(page: u32, bytes: &Range<u32>) -> u64 {
    ones(bytes.start.saturating_sub(page * PAGE), (bytes.end - page * PAGE).min(PAGE))
}

/// The bit of the KiB that a page lies in.
fn coarse(page: u32) -> u64 {
    1 << (page * PAGE / 1024 % 64)
}

impl Known {
    /// The places of the pages that meet a range.
    #[inline(always)]
    fn near(&self, bytes: &Range<u32>) -> Range<usize> {
        let (first, last) = (bytes.start >> 10, bytes.end.saturating_sub(1) >> 10);
        if bytes.is_empty() || self.coarse.rotate_right(first) & ones(0, (last - first + 1).min(64)) == 0 {
            return 0..0;
        }
        let first = self.pages.partition_point(|page| page.number < bytes.start / PAGE);
        first..first + self.pages[first..].iter().take_while(|page| page.number * PAGE < bytes.end).count()
    }

    #[inline(always)]
    pub fn has_any(&self, bytes: Range<u32>) -> bool {
        self.pages[self.near(&bytes)].iter().any(|page| page.known & within(page.number, &bytes) != 0)
    }

    /// An aligned element, in the low bytes.
    #[inline(always)]
    pub fn read(&self, address: u32, width: usize) -> Word {
        let Some(page) = self.pages[self.near(&(address..address + 1))].first() else { return Word::default() };
        let (offset, known) = (address % PAGE, (page.known >> (address % PAGE)) as u8 & ((1 << width) - 1));
        let bytes = &page.bytes[offset as usize..][..width];
        // The product takes each bit of `known` to the lowest bit of its byte.
        let mask = ((u32::from(known) * 0x0020_4081) & 0x0101_0101) * 0xff;
        Word { bits: super::super::stream::load(bytes, 0, width) & mask, known }
    }

    /// Writes the low bytes of a word to an aligned element.
    #[inline(always)]
    pub fn store(&mut self, address: u32, width: usize, word: Word) {
        let (offset, own) = (address % PAGE, ones(0, width as u32));
        if u64::from(word.known) & own == 0 {
            return self.forget(address..address + width as u32);
        }
        let page = self.page(address / PAGE);
        super::super::stream::store(&mut page.bytes, offset as usize, width, word.bits);
        page.known = page.known & !(own << offset) | (u64::from(word.known) & own) << offset;
    }

    pub fn write(&mut self, mut address: u32, mut bytes: &[u8]) {
        while !bytes.is_empty() {
            let (page, offset) = (self.page(address / PAGE), address % PAGE);
            let (first, rest) = bytes.split_at(bytes.len().min((PAGE - offset) as usize));
            page.bytes[offset as usize..][..first.len()].copy_from_slice(first);
            page.known |= ones(offset, offset + first.len() as u32);
            (address, bytes) = (address + first.len() as u32, rest);
        }
    }

    fn page(&mut self, number: u32) -> &mut Page {
        let at = self.pages.partition_point(|page| page.number < number);
        if self.pages.get(at).is_none_or(|page| page.number != number) {
            self.pages
                .reserve_exact(usize::from(self.pages.len() == self.pages.capacity()) * (1 + self.pages.len() / 4));
            self.pages.insert(at, Page { number, known: 0, bytes: [0; PAGE as usize] });
            self.coarse |= coarse(number);
        }
        &mut self.pages[at]
    }

    #[inline(always)]
    pub fn forget(&mut self, bytes: Range<u32>) {
        let near = self.near(&bytes);
        if !near.is_empty() {
            self.forget_in(near, &bytes);
        }
    }

    fn forget_in(&mut self, near: Range<usize>, bytes: &Range<u32>) {
        let emptied = self.pages.extract_if(near, |page| {
            page.known &= !within(page.number, bytes);
            page.known == 0
        });
        if emptied.count() > 0 {
            self.coarse = self.pages.iter().fold(0, |all, page| all | coarse(page.number));
        }
    }
}
