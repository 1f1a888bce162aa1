//! A word for every PE of a region, held once for each class of PEs.
//!
//! The columns and the rows are each partitioned, and a table has a word for each pair of parts. Partitions are the
//! coarsest that serve, and tables are interned, so equal fields have equal handles and an operation is done once.

use std::hash::Hash;
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use waferc_fabric::isa::{Condition, Lane, Operation};

use crate::word::Word;

/// A packed word that all PEs have or, with the top bit, the number of a table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Field(u64);

const TABLE: u64 = 1 << 63;
/// A table of more words is cut down to a mask before it is used there.
const LARGE_TABLE: usize = 512;

impl Field {
    /// As masks, which are 1 on the PEs that they hold.
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(1);
    pub const BLANK: Self = Self::of(Word::BLANK);

    pub const fn of(word: Word) -> Self {
        Self(word.bits as u64 | (word.guessed as u64) << 32 | (word.blank as u64) << 40)
    }

    pub const fn known(bits: u32) -> Self {
        Self(bits as u64)
    }

    /// Its word, if all PEs have the same.
    #[inline]
    pub fn word(self) -> Option<Word> {
        (self.0 & TABLE == 0).then(|| unpack(self.0))
    }
}

#[inline]
fn unpack(packed: u64) -> Word {
    Word { bits: packed as u32, guessed: (packed >> 32) as u8, blank: (packed >> 40) as u8 }
}

/// The number of a partition of an axis. The default has one part, and suits an axis of any length.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Partition(u32);

/// Of the columns, and of the rows.
pub(super) type Grid = [Partition; 2];

struct Parts {
    /// By coordinate. Parts are numbered in the order of their first members.
    numbers: Rc<[u16]>,
    firsts: Rc<[u32]>,
}

#[derive(PartialEq, Eq, Hash)]
struct Table {
    grid: Grid,
    width: usize,
    words: Box<[u64]>,
    is_known: bool,
}

/// Names a function of three words, whose results are remembered.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Function {
    And,
    AndNot,
    Or,
    Select,
    Equal,
    IsKnown,
    /// These two depend on the guess at data.
    Scalar(Operation, u32),
    Element(u32, Lane, u32),
    Holds(Condition),
    /// A word with an element: the first byte, and the width.
    With(u32, u32),
    Blanked(u8),
    /// A queue's binding, or none unless it is to one of some colours.
    Among(u32),
    /// Whether either of two bindings is to one of some colours.
    Wired(u32),
}

pub(super) struct Fields {
    parts: Vec<Parts>,
    partitions: FxHashMap<Rc<[u16]>, Partition>,
    refined: FxHashMap<[Partition; 2], Partition>,
    tables: Vec<Rc<Table>>,
    fields: FxHashMap<Rc<Table>, Field>,
    results: FxHashMap<(Function, [Field; 3]), Field>,
    words: FxHashMap<[Field; 2], Rc<[Word]>>,
    /// The words and coordinates that have been visited, since this was last taken.
    pub work: usize,
}

/// Numbers some keys in the order in which they first come, and lists those places.
fn number<K: Hash + Eq + Clone>(keys: impl Iterator<Item = K>) -> (Vec<u16>, Vec<u32>) {
    let (mut seen, mut firsts) = (FxHashMap::default(), Vec::new());
    // Neighbours mostly have one key, which spares the look-up.
    let mut last = None;
    let numbers = (0..).zip(keys).map(|(at, key)| {
        let same = last.take().filter(|(other, _)| *other == key).map(|(_, number)| number);
        let number = same.unwrap_or_else(|| {
            *seen.entry(key.clone()).or_insert_with(|| {
                firsts.push(at);
                (firsts.len() - 1) as u16
            })
        });
        last.insert((key, number)).1
    });
    (numbers.collect(), firsts)
}

impl Fields {
    pub fn new() -> Self {
        let parts = vec![Parts { numbers: Rc::new([]), firsts: Rc::new([0]) }];
        let (partitions, refined, fields, results, words) = Default::default();
        Self { parts, partitions, refined, tables: Vec::new(), fields, results, words, work: 0 }
    }

    /// Puts the coordinates with one key in one part.
    pub fn partition<K: Hash + Eq + Clone>(&mut self, keys: impl Iterator<Item = K>) -> Partition {
        let (numbers, firsts) = number(keys);
        self.work += numbers.len() / 4;
        if firsts.len() <= 1 {
            return Partition::default();
        }
        *self.partitions.entry(numbers.into()).or_insert_with_key(|numbers| {
            self.parts.push(Parts { numbers: numbers.clone(), firsts: firsts.into() });
            Partition(self.parts.len() as u32 - 1)
        })
    }

    /// A part for each coordinate in a range, on an axis so long, and one for the rest.
    pub fn singles(&mut self, range: &Range<u32>, length: u32) -> Partition {
        self.partition((0..length).map(|at| range.contains(&at).then_some(at)))
    }

    pub fn firsts(&self, partition: Partition) -> Rc<[u32]> {
        self.parts[partition.0 as usize].firsts.clone()
    }

    #[inline]
    pub fn part(&self, partition: Partition, at: u32) -> usize {
        self.parts[partition.0 as usize].numbers.get(at as usize).map_or(0, |&part| part.into())
    }

    pub fn refine(&mut self, a: Partition, b: Partition) -> Partition {
        if a == b || a.0 == 0 || b.0 == 0 {
            return Partition(a.0.max(b.0));
        }
        if let Some(&known) = self.refined.get(&[a, b]) {
            return known;
        }
        let [first, second] = [a, b].map(|it| self.parts[it.0 as usize].numbers.clone());
        let both = self.partition(first.iter().zip(second.iter()).map(|(&a, &b)| u32::from(a) << 16 | u32::from(b)));
        self.refined.insert([a, b], both);
        both
    }

    /// The coarsest classes within which none of the fields varies.
    pub fn grid(&mut self, fields: impl IntoIterator<Item = Field>) -> Grid {
        let mut grid = Grid::default();
        for field in fields.into_iter().filter(|field| field.0 & TABLE != 0) {
            let own = self.tables[field.0 as u32 as usize].grid;
            grid = [0, 1].map(|axis| self.refine(grid[axis], own[axis]));
        }
        grid
    }

    pub fn count(&self, grid: Grid) -> usize {
        grid.iter().map(|it| self.parts[it.0 as usize].firsts.len()).product()
    }

    #[inline]
    pub fn at(&self, field: Field, [x, y]: [u32; 2]) -> Word {
        field.word().unwrap_or_else(|| {
            let Table { grid, width, words, .. } = &*self.tables[field.0 as u32 as usize];
            unpack(words[self.part(grid[1], y) * width + self.part(grid[0], x)])
        })
    }

    #[inline]
    pub fn holds(&self, mask: Field, position: [u32; 2]) -> bool {
        self.at(mask, position).bits != 0
    }

    /// The first PE of each class of a mask, within which none of the fields varies.
    pub fn members(&mut self, mask: Field, fields: impl IntoIterator<Item = Field>) -> Vec<[u32; 2]> {
        let grid = self.grid(fields.into_iter().chain([mask]));
        self.work += self.count(grid);
        let [columns, rows] = grid.map(|it| &self.parts[it.0 as usize].firsts);
        let all = rows.iter().flat_map(|&y| columns.iter().map(move |&x| [x, y]));
        all.filter(|&position| self.holds(mask, position)).collect()
    }

    /// The words that a field has on a mask, each once. Those that are known are in order.
    pub fn distinct(&mut self, field: Field, mask: Field) -> Rc<[Word]> {
        if let Some(known) =
            field.word().map(|word| Rc::from([word])).or_else(|| self.words.get(&[field, mask]).cloned())
        {
            return known;
        }
        let own = self.within(mask, field);
        let mut words = Vec::from_iter(self.members(mask, [own]).into_iter().map(|at| Field::of(self.at(own, at)).0));
        words.sort_unstable();
        words.dedup();
        self.words.entry([field, mask]).or_insert(words.into_iter().map(unpack).collect()).clone()
    }

    /// The words of a field's classes, row by row.
    pub fn in_order(&self, field: Field) -> impl Iterator<Item = Word> {
        let table = field.word().is_none().then(|| &self.tables[field.0 as u32 as usize].words[..]);
        field.word().into_iter().chain(table.into_iter().flatten().map(|&word| unpack(word)))
    }

    /// The least rectangle that holds a mask, in a region of this size.
    pub fn hull(&mut self, mask: Field, size: [u32; 2]) -> [Range<u32>; 2] {
        let (grid, is_used) = (self.grid([mask]), self.used_parts(mask));
        [0, 1].map(|axis| {
            let mut used = (0..size[axis]).filter(|&at| is_used[axis][self.part(grid[axis], at)]);
            used.next().map_or(0..0, |first| first..used.next_back().unwrap_or(first) + 1)
        })
    }

    /// The field of a function that does not vary within the classes of a grid.
    pub fn tabulate(&mut self, grid: Grid, mut word: impl FnMut(&Self, [u32; 2]) -> Word) -> Field {
        let [columns, rows] = grid.map(|it| self.firsts(it));
        let mut words = Vec::with_capacity(columns.len() * rows.len());
        for &y in rows.iter() {
            words.extend(columns.iter().map(|&x| Field::of(word(self, [x, y])).0));
        }
        self.intern(grid, words)
    }

    /// The field with a word for each class of a grid, row by row.
    fn intern(&mut self, mut grid: Grid, mut words: Vec<u64>) -> Field {
        self.work += 8 + words.len() / 2;
        if words.iter().all(|&word| word == words[0]) {
            return Field(words[0]);
        }
        // Equal rows are joined and the table is transposed, and then the same again.
        let mut width = self.parts[grid[0].0 as usize].firsts.len();
        for axis in [1, 0] {
            let (joined, kept) = number(words.chunks(width));
            if kept.len() < joined.len() {
                let old = self.parts[grid[axis].0 as usize].numbers.clone();
                grid[axis] = self.partition(old.iter().map(|&part| joined[usize::from(part)]));
            }
            let column = |x: usize| kept.iter().map(move |&y| y as usize * width + x);
            (words, width) = ((0..width).flat_map(column).map(|at| words[at]).collect(), kept.len());
        }
        let is_known = words.iter().all(|&word| unpack(word).is_known());
        *self.fields.entry(Rc::new(Table { grid, width, words: words.into(), is_known })).or_insert_with_key(|table| {
            self.tables.push(table.clone());
            Field(TABLE | (self.tables.len() - 1) as u64)
        })
    }

    /// Applies a function on each PE. One name must always stand for one function.
    #[inline]
    pub fn apply(&mut self, name: Function, fields: [Field; 3], function: impl Fn([Word; 3]) -> Word) -> Field {
        if (fields[0].0 | fields[1].0 | fields[2].0) & TABLE == 0 {
            return Field::of(function(fields.map(|field| unpack(field.0))));
        }
        if let Some(&known) = self.results.get(&(name, fields)) {
            return known;
        }
        let grid = self.grid(fields);
        let ([columns, rows], mut words) = (grid.map(|it| self.firsts(it)), Vec::with_capacity(self.count(grid)));
        let uniform = fields.map(|field| [field.0]);
        // For each field: its words, their width, its partition of the rows, and its column for each of the result's.
        let views: [_; 3] = std::array::from_fn(|at| {
            let table = fields[at].word().is_none().then(|| &*self.tables[fields[at].0 as u32 as usize]);
            let (words, width, own) =
                table.map_or((&uniform[at][..], 1, Grid::default()), |it| (&it.words, it.width, it.grid));
            (words, width, own[1], Vec::from_iter(columns.iter().map(|&x| self.part(own[0], x))))
        });
        for &y in rows.iter() {
            let lines = views
                .each_ref()
                .map(|(words, width, rows, columns)| (&words[self.part(*rows, y) * width..], &columns[..]));
            words.extend(
                (0..columns.len())
                    .map(|x| Field::of(function(lines.map(|(words, columns)| unpack(words[columns[x]])))).0),
            );
        }
        let result = self.intern(grid, words);
        self.results.insert((name, fields), result);
        result
    }

    /// The mask of the PEs on which a test holds.
    #[inline]
    pub fn test(&mut self, name: Function, [a, b]: [Field; 2], test: impl Fn(Word, Word) -> bool) -> Field {
        self.apply(name, [a, b, Field::NONE], |[a, b, _]| Word::known(test(a, b).into()))
    }

    pub fn and(&mut self, a: Field, b: Field) -> Field {
        match (a, b) {
            (Field::NONE, _) | (_, Field::NONE) => Field::NONE,
            (Field::ALL, other) | (other, Field::ALL) => other,
            _ if a == b => a,
            _ => self.test(Function::And, [a, b], |a, b| a.bits & b.bits != 0),
        }
    }

    pub fn and_not(&mut self, a: Field, b: Field) -> Field {
        match b {
            Field::NONE => a,
            _ if a == b || b == Field::ALL => Field::NONE,
            _ => self.test(Function::AndNot, [a, b], |a, b| a.bits > b.bits),
        }
    }

    pub fn or(&mut self, a: Field, b: Field) -> Field {
        match (a, b) {
            (Field::NONE, other) | (other, Field::NONE) => other,
            _ => self.test(Function::Or, [a, b], |a, b| a.bits | b.bits != 0),
        }
    }

    pub fn meets(&mut self, a: Field, b: Field) -> bool {
        self.and(a, b) != Field::NONE
    }

    /// The PEs of a mask on which two fields are equal.
    pub fn equal(&mut self, mask: Field, a: Field, b: Field) -> Field {
        let a = if b.word().is_some() { self.within(mask, a) } else { a };
        let equal = if a == b { Field::ALL } else { self.test(Function::Equal, [a, b], |a, b| a == b) };
        self.and(mask, equal)
    }

    /// Whether it is known on all PEs.
    #[inline]
    pub fn is_known(&self, field: Field) -> bool {
        field.word().map_or_else(|| self.tables[field.0 as u32 as usize].is_known, Word::is_known)
    }

    /// The PEs of a mask on which a field is known.
    #[inline]
    pub fn known(&mut self, mask: Field, field: Field) -> Field {
        if self.is_known(field) {
            return mask;
        }
        let known = self.test(Function::IsKnown, [field, Field::NONE], |word, _| word.is_known());
        self.and(mask, known)
    }

    /// A field that is the same on a mask. If the mask keeps to few rows or columns, it has fewer classes.
    pub fn within(&mut self, mask: Field, field: Field) -> Field {
        let (key, [outer, inner]) =
            ((Function::Select, [mask, field, Field::NONE]), [mask, field].map(|it| self.grid([it])));
        if mask.word().is_some() || self.count(inner) <= LARGE_TABLE.max(self.count(outer)) {
            return field;
        } else if let Some(&known) = self.results.get(&key) {
            return known;
        }
        let used = self.used_parts(mask);
        let grid = [0, 1].map(|axis| {
            let [outer, inner] = [outer, inner].map(|grid| self.parts[grid[axis].0 as usize].numbers.clone());
            let parts =
                (0..outer.len().max(inner.len())).map(|at| [&outer, &inner].map(|it| it.get(at).copied().unwrap_or(0)));
            self.partition(parts.map(|[outer, inner]| {
                used[axis][usize::from(outer)].then_some(u32::from(outer) << 16 | u32::from(inner))
            }))
        });
        let result =
            self.tabulate(grid, |all, at| if all.holds(mask, at) { all.at(field, at) } else { Word::known(0) });
        self.results.insert(key, result);
        result
    }

    /// By axis and part of a mask's own grid: whether the mask has any PE there.
    fn used_parts(&mut self, mask: Field) -> [Vec<bool>; 2] {
        let (grid, members) = (self.grid([mask]), self.members(mask, []));
        [0, 1].map(|axis| {
            let mut is_used = vec![false; self.firsts(grid[axis]).len()];
            members.iter().for_each(|at| is_used[self.part(grid[axis], at[axis])] = true);
            is_used
        })
    }

    /// `inside` on a mask, and `outside` elsewhere.
    pub fn select(&mut self, mask: Field, inside: Field, outside: Field) -> Field {
        if inside == outside || mask == Field::ALL {
            return inside;
        }
        self.apply(Function::Select, [mask, inside, outside], |[mask, a, b]| if mask.bits != 0 { a } else { b })
    }
}
