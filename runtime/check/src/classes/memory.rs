//! What is known of the memory of a group of PEs: spills and scalars, the constants, and the zeros that it starts with.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use waferc_fabric::isa::Lane;

use super::field::{Field, Fields, Function};
use crate::buffers::Buffer;
use crate::bytes::Bytes;
use crate::memory::{Memory, bytes_in};
use crate::program::Program;
use crate::word::{ALL_BYTES, Word};

/// A word that would have more classes than this when groups join is forgotten. It is nearly always dead.
const MAX_CLASSES: usize = 1 << 13;

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Known {
    /// Aligned words, by address.
    pub cells: Vec<(u32, Field)>,
    /// The bytes without a cell that some PE has data in. The others are as the host loaded them.
    pub spoiled: Rc<Bytes>,
}

/// What the host loads into a region, a word at a time as it is asked for.
pub(super) struct Image<'a> {
    constants: Vec<&'a Buffer<'a>>,
    words: FxHashMap<u32, Field>,
}

impl<'a> Image<'a> {
    pub fn new(program: &'a Program<'a>) -> Self {
        Self { constants: program.buffers.iter().filter(|it| it.is_table()).collect(), words: FxHashMap::default() }
    }

    fn word(&mut self, fields: &mut Fields, address: u32) -> Field {
        *self.words.entry(address).or_insert_with(|| {
            let own = Vec::from_iter(self.constants.iter().filter(|it| bytes_in(&it.bytes, address) != 0));
            let grids = Vec::from_iter(own.iter().map(|it| [0, 1].map(|axis| fields.partition(it.roles(axis)))));
            let grid = [0, 1].map(|axis| grids.iter().fold(Default::default(), |all, it| fields.refine(all, it[axis])));
            fields.work += 4 * fields.count(grid);
            fields.tabulate(grid, |_, position| {
                let here = own.iter().filter(|it| it.is_on(position));
                Word::known(here.fold(0, |bits, it| bits | it.word(position, address)))
            })
        })
    }
}

impl Known {
    pub fn new(program: &Program) -> Self {
        let mut spoiled = Bytes::new(program.region.data_bytes);
        program.buffers.iter().filter(|it| !it.is_table()).for_each(|it| spoiled.add(&it.bytes));
        Self { cells: Vec::new(), spoiled: Rc::new(spoiled) }
    }

    fn cells_in(&self, bytes: &Range<u32>) -> Range<usize> {
        let first = self.cells.partition_point(|cell| cell.0 + 4 <= bytes.start);
        first..first + self.cells[first..].partition_point(|cell| cell.0 < bytes.end)
    }

    pub fn is_data(&self, bytes: &Range<u32>) -> bool {
        self.cells_in(bytes).is_empty() && self.spoiled.covers(bytes)
    }

    /// The word at an aligned address.
    pub fn word(&self, fields: &mut Fields, image: &mut Image, address: u32) -> Field {
        match (self.cells.binary_search_by_key(&address, |cell| cell.0), self.spoiled.of_word(address)) {
            (Ok(at), _) => self.cells[at].1,
            (_, ALL_BYTES) => Field::BLANK,
            (_, spoiled) => {
                let word = image.word(fields, address);
                blanked(fields, word, spoiled)
            }
        }
    }

    pub fn set_word(&mut self, address: u32, word: Field) {
        match self.cells.binary_search_by_key(&address, |cell| cell.0) {
            Ok(at) => self.cells[at].1 = word,
            Err(at) => self.cells.insert(at, (address, word)),
        }
    }

    pub fn write(&mut self, fields: &mut Fields, image: &mut Image, address: u32, lane: Lane, element: Field) {
        let (byte, width) = (address % 4, lane.bytes() as u32);
        let old = if width == 4 { Field::NONE } else { self.word(fields, image, address - byte) };
        let with = |[old, new, _]: [Word; 3]| old.with(byte, width, new);
        self.set_word(address - byte, fields.apply(Function::With(byte, width), [old, element, Field::NONE], with));
    }

    pub fn forget(&mut self, fields: &mut Fields, bytes: &Range<u32>) {
        let met = self.cells_in(bytes);
        if !met.is_empty() {
            let emptied = self.cells.extract_if(met, |(address, word)| {
                let gone = bytes_in(bytes, *address);
                *word = if gone == ALL_BYTES { *word } else { blanked(fields, *word, gone) };
                gone == ALL_BYTES
            });
            emptied.for_each(drop);
        }
        if !self.spoiled.covers(bytes) {
            Rc::make_mut(&mut self.spoiled).add(bytes);
        }
    }

    /// Takes in the memory of other PEs than those of `mask`.
    pub fn join(&mut self, fields: &mut Fields, image: &mut Image, mask: Field, other: &Self) {
        let mut lost = Vec::new();
        if self.cells != other.cells {
            let mut addresses = Vec::from_iter(self.cells.iter().chain(&other.cells).map(|cell| cell.0));
            addresses.sort_unstable();
            addresses.dedup();
            let cells = addresses.into_iter().filter_map(|address| {
                let [own, theirs] = [&*self, other].map(|it| it.word(fields, image, address));
                let grid = fields.grid(if own == theirs { [Field::ALL; 3] } else { [mask, own, theirs] });
                let word = (fields.count(grid) <= MAX_CLASSES).then(|| fields.select(mask, own, theirs));
                lost.extend(word.is_none().then_some(address..address + 4));
                Some((address, word?))
            });
            self.cells = cells.collect();
        }
        if !Rc::ptr_eq(&self.spoiled, &other.spoiled) {
            Rc::make_mut(&mut self.spoiled).unite(&other.spoiled);
        }
        lost.iter().for_each(|bytes| self.forget(fields, bytes));
    }

    /// Returns what makes the memory of any one PE, and the work of that.
    pub fn spread<'b>(&'b self, image: &'b Image) -> impl Fn(&Fields, [u32; 2]) -> (Memory, usize) {
        let (mut spoiled, mut model) = (self.spoiled.ranges(), Memory::default());
        spoiled.iter().for_each(|bytes| model.forget(bytes.clone()));
        spoiled
            .retain(|bytes| image.constants.iter().any(|it| it.bytes.start < bytes.end && bytes.start < it.bytes.end));
        move |fields, position| {
            let mut memory = model.clone();
            let loaded = image.constants.iter().filter(|it| it.is_on(position));
            let work: usize = loaded.map(|it| it.load(&mut memory, position, None)).sum();
            spoiled.iter().for_each(|bytes| memory.forget(bytes.clone()));
            self.cells.iter().for_each(|&(address, word)| memory.write(address, 4, fields.at(word, position)));
            (memory, work + self.cells.len())
        }
    }
}

fn blanked(fields: &mut Fields, word: Field, bytes: u8) -> Field {
    if bytes == 0 {
        return word;
    }
    let blank = |[word, ..]: [Word; 3]| {
        (0..4).filter(|byte| bytes >> byte & 1 == 1).fold(word, |word, byte| word.with(byte, 1, Word::BLANK))
    };
    fields.apply(Function::Blanked(bytes), [word, Field::NONE, Field::NONE], blank)
}
