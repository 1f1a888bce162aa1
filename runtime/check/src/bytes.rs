//! A set of addresses, with a bit for each.

use std::ops::Range;

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Bytes(Vec<u64>);

/// The words that a range touches, each with its bits.
fn spread(range: &Range<u32>) -> impl Iterator<Item = (usize, u64)> + use<> {
    let Range { start, end } = *range;
    (start / 64..if start < end { end.div_ceil(64) } else { 0 }).map(move |word| {
        let (low, high) = (start.saturating_sub(64 * word), (end - 64 * word).min(64));
        (word as usize, u64::MAX >> (64 - high) & u64::MAX << low)
    })
}

impl Bytes {
    /// An empty set, with room for the addresses below `end`, up to a whole word.
    pub fn new(end: u32) -> Self {
        Self(vec![0; end.div_ceil(64) as usize])
    }

    pub fn add(&mut self, range: &Range<u32>) {
        spread(range).for_each(|(word, bits)| self.0[word] |= bits);
    }

    pub fn unite(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(own, other)| *own |= other);
    }

    pub fn covers(&self, range: &Range<u32>) -> bool {
        spread(range).all(|(word, bits)| self.0[word] & bits == bits)
    }

    /// Whether two sets have the same members within this one.
    pub fn cannot_tell(&self, a: &Self, b: &Self) -> bool {
        self.0.iter().zip(&a.0).zip(&b.0).all(|((own, a), b)| own & (a ^ b) == 0)
    }

    /// A bit for each byte of the aligned word at an address.
    pub fn of_word(&self, address: u32) -> u8 {
        (self.0[address as usize / 64] >> (address % 64)) as u8 & 0xf
    }

    /// Its members, in the longest ranges.
    pub fn ranges(&self) -> Vec<Range<u32>> {
        let mut ranges = Vec::<Range<u32>>::new();
        for address in (0..64 * self.0.len() as u32).filter(|at| self.0[*at as usize / 64] >> (at % 64) & 1 == 1) {
            match ranges.last_mut().filter(|last| last.end == address) {
                Some(last) => last.end += 1,
                None => ranges.push(address..address + 1),
            }
        }
        ranges
    }
}
