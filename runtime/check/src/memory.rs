//! What is known of one PE's memory. It costs only the words that have a value, so a whole wafer fits.
//!
//! A byte is as its cell says; with no cell it is blank, if it is spoiled, and otherwise still holds its first zero.
//! Forgetting is always sound.

use std::ops::Range;

use waferc_fabric::isa::Lane;

use crate::word::{ALL_BYTES, Word};

/// Beyond these, precision is given up for speed.
const MAX_CELLS: usize = 1 << 14;
const MAX_SPOILED: usize = 256;

/// An aligned word.
#[derive(Clone, Copy)]
struct Cell {
    address: u32,
    word: Word,
}

#[derive(Clone, Default)]
pub(crate) struct Memory {
    cells: Vec<Cell>,
    /// In order, and apart.
    spoiled: Vec<Range<u32>>,
}

/// Which bytes of the word at `address` lie in a range.
pub(crate) fn bytes_in(range: &Range<u32>, address: u32) -> u8 {
    let [first, end] = [range.start, range.end].map(|edge| edge.clamp(address, address + 4) - address);
    (1 << end) - (1 << first)
}

impl Memory {
    fn cells_in(&self, bytes: &Range<u32>) -> Range<usize> {
        let first = self.cells.partition_point(|cell| cell.address + 4 <= bytes.start);
        first..first + self.cells[first..].partition_point(|cell| cell.address < bytes.end)
    }

    pub fn has_values(&self, bytes: Range<u32>) -> bool {
        self.cells[self.cells_in(&bytes)].iter().any(|cell| cell.word.has_value())
    }

    /// The work of a write, which may have to move the other cells.
    pub fn write_work(&self) -> usize {
        1 + self.cells.len() / 1024
    }

    pub fn spoiled(&self) -> &[Range<u32>] {
        &self.spoiled
    }

    /// The word at an aligned address that has no cell.
    fn background(&self, address: u32) -> Word {
        let ranges = &self.spoiled[self.spoiled.partition_point(|range| range.end <= address)..];
        let meeting = ranges.iter().take_while(|range| range.start < address + 4);
        Word { blank: meeting.fold(0, |blank, range| blank | bytes_in(range, address)), ..Word::default() }
    }

    /// The element is aligned.
    pub fn read(&self, address: u32, lane: Lane) -> Word {
        let found = self.cells.binary_search_by_key(&(address & !3), |cell| cell.address);
        found.map_or_else(|_| self.background(address & !3), |at| self.cells[at].word).element(address % 4, lane)
    }

    pub fn write(&mut self, address: u32, width: u32, element: Word) {
        let at = match self.cells.binary_search_by_key(&(address & !3), |cell| cell.address) {
            Ok(at) if element.has_value() => at,
            Err(at) if element.has_value() && self.cells.len() < MAX_CELLS => {
                self.cells.insert(at, Cell { address: address & !3, word: self.background(address & !3) });
                at
            }
            _ => return self.forget(address..address + width),
        };
        self.cells[at].word = self.cells[at].word.with(address % 4, width, element);
    }

    pub fn forget(&mut self, bytes: Range<u32>) {
        let met = self.cells_in(&bytes);
        if !met.is_empty() {
            // A cell may have blank bytes outside every spoiled range, so it goes only if all of it is spoiled now.
            let emptied = self.cells.extract_if(met, |cell| {
                cell.word.blank |= bytes_in(&bytes, cell.address);
                bytes_in(&bytes, cell.address) == ALL_BYTES
            });
            emptied.for_each(drop);
        }
        let first = self.spoiled.partition_point(|range| range.end < bytes.start);
        if self.spoiled.get(first).is_some_and(|range| range.start <= bytes.start && bytes.end <= range.end) {
            return;
        }
        let touching = first..self.spoiled.partition_point(|range| range.start <= bytes.end);
        let touching = if self.spoiled.len() < MAX_SPOILED { touching } else { 0..self.spoiled.len() };
        let join = |all: Range<u32>, range: &Range<u32>| all.start.min(range.start)..all.end.max(range.end);
        let merged = self.spoiled[touching.clone()].iter().fold(bytes, join);
        self.spoiled.splice(touching, [merged]);
    }
}
