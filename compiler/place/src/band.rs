//! Shifts a band of rows along spare wires until it avoids every defect.
//!
//! Each logical PE starts as far west as it may, and only ever moves east, when a rule leaves it no choice. The rules
//! are closed under taking the more westerly of two placements, so what remains is the least placement, and a band that
//! runs off its eastern bound has none. The one exception is a dead south link, which either end may dodge: there the
//! row with more live PEs to the east gives way.
//!
//! With relays, two PEs of a row may lie any distance apart, so long as live PEs between them lead from one to the other. A row
//! that a hole cuts in two computes nothing, and only keeps a router for each column.

use std::collections::VecDeque;
use std::ops::Range;

use waferc_fabric::binding::{Binding, Relays, Run};
use waferc_fabric::defects::{DefectMap, EAST_REACH, SOUTH_REACH};

/// The physical column of each logical PE, row by row.
pub type Rows = VecDeque<Vec<u32>>;

/// The column of a ragged edge in one of its rows. It goes straight on below its last.
pub fn in_row(edge: &[u32], row: usize) -> u32 {
    edge.get(row).or(edge.last()).copied().unwrap_or(0)
}

/// A row ran off the eastern bound.
pub struct Overflow;

/// What a row does about a hole between two of its PEs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spanning {
    /// It moves east of the hole, whole. There are no relays.
    Never,
    /// It does that if it takes no more than half of the spare columns, and otherwise relays.
    Far,
    /// It relays.
    Always,
}

impl Spanning {
    /// From the fewest relays to the most.
    pub const ALL: [Self; 3] = [Self::Never, Self::Far, Self::Always];
}

/// Consecutive physical rows that obey the rules among themselves.
#[derive(Clone)]
pub struct Band<'a> {
    map: &'a DefectMap,
    width: u32,
    /// The physical columns that it may use.
    columns: Range<u32>,
    /// Where something else reaches into those: the first free column of each physical row from one on. The last holds for the rest.
    beside: (u32, &'a [u32]),
    spanning: Spanning,
    top: u32,
    rows: Rows,
    /// Whether each row only relays, and how many compute.
    relaying: VecDeque<bool>,
    height: u32,
}

impl<'a> Band<'a> {
    /// A band of no rows, whose edge lies just north of physical row `top`.
    pub fn new(map: &'a DefectMap, width: u32, columns: Range<u32>, top: u32, spanning: Spanning) -> Self {
        let (rows, relaying) = Default::default();
        Self { map, width, columns, beside: (top, &[]), spanning, top, rows, relaying, height: 0 }
    }

    /// The same, to the east of a ragged edge: the first free column of each row from its top on.
    pub fn beside(self, edge: &'a [u32]) -> Self {
        Self { beside: (self.top, edge), ..self }
    }

    /// Grows south until so many rows compute, if that ends by this physical row.
    pub fn grown(mut self, height: u32, bottom: u32) -> Option<Self> {
        while self.height < height {
            (self.bottom() + height - self.height <= bottom && self.grow_south().is_ok()).then_some(())?;
        }
        Some(self)
    }

    /// The least placement in which no PE lies west of where `rows` has it, and the rows that are `relaying` go on doing so.
    pub fn resume(
        map: &'a DefectMap,
        top: u32,
        (rows, relaying): (Rows, VecDeque<bool>),
        spanning: Spanning,
    ) -> Result<Self, Overflow> {
        let (width, height) = (rows[0].len() as u32, relaying.iter().filter(|&&it| !it).count() as u32);
        let mut band = Self { rows, relaying, height, ..Self::new(map, width, 0..map.size()[0], top, spanning) };
        band.settle((0..band.rows.len()).collect()).map(|()| band)
    }

    /// A band with the same roles, in other columns of another wafer, where they obey the rules as they are.
    pub fn moved_to(&self, map: &'a DefectMap, rows: Rows) -> Self {
        Self { map, rows, relaying: self.relaying.clone(), columns: 0..map.size()[0], beside: (0, &[]), ..*self }
    }

    pub fn grow_south(&mut self) -> Result<(), Overflow> {
        self.rows.push_back(vec![0; self.width as usize]);
        self.relaying.push_back(false);
        self.height += 1;
        self.settle_round(self.rows.len() - 1)
    }

    pub fn grow_north(&mut self) -> Result<(), Overflow> {
        self.top -= 1;
        self.rows.push_front(vec![0; self.width as usize]);
        self.relaying.push_front(false);
        self.height += 1;
        self.settle_round(0)
    }

    /// The rows that compute.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// The physical row after its last.
    pub fn bottom(&self) -> u32 {
        self.top + self.rows.len() as u32
    }

    pub fn relaying(&self) -> &VecDeque<bool> {
        &self.relaying
    }

    pub fn top(&self) -> u32 {
        self.top
    }

    pub fn rows(&self) -> &Rows {
        &self.rows
    }

    /// Rows of relays at either end lead nowhere, and are left out. Some row computes.
    pub fn binding(&self) -> Binding {
        let computing = || (0..self.rows.len()).filter(|&index| !self.relaying[index]);
        let (first, last) = (computing().min().unwrap_or(0), computing().max().unwrap_or(0));
        let runs = |row: &Vec<u32>| {
            let starts = (0..row.len()).filter(|&x| x == 0 || row[x] != row[x - 1] + 1);
            starts.map(|x| Run { x: x as u32, physical_x: row[x] }).collect()
        };
        let mut across = Vec::new();
        for (y, row) in computing().map(|index| (self.top + index as u32, &self.rows[index])) {
            for &[west, east] in row.array_windows().filter(|[west, east]| west + EAST_REACH < *east) {
                let steps = self.steps_to(east, west, y);
                let next = |&at: &u32| steps[(at - west) as usize].filter(|&next| next < east);
                across.extend(std::iter::successors(Some(west), next).skip(1).map(|x| [x, y]));
            }
        }
        let rows = (first..last).filter(|&index| self.relaying[index]).map(|index| (index - first) as u32).collect();
        Binding {
            wafer: self.map.size(),
            number: 0,
            top: self.top + first as u32,
            rows: self.rows.range(first..=last).map(runs).collect(),
            relays: Relays { rows, across },
        }
    }

    /// For each column from `west` on, the farthest PE that its east port reaches and that leads on to `east`.
    fn steps_to(&self, east: u32, west: u32, y: u32) -> Vec<Option<u32>> {
        let mut steps = vec![None; (east - west) as usize];
        for at in (west..east).rev().filter(|&at| !self.map.is_dead([at, y])) {
            let mut reached = at + 1 + u32::from(self.map.is_cut_east([at, y]))..=east.min(at + EAST_REACH);
            steps[(at - west) as usize] = reached.rfind(|&to| to == east || steps[(to - west) as usize].is_some());
        }
        steps
    }

    /// A new row's neighbours are looked at even if it stays put: it may put a dead link under one of them.
    fn settle_round(&mut self, new: usize) -> Result<(), Overflow> {
        self.settle([new].into_iter().chain(self.neighbours(new)).collect())
    }

    /// Shifts the waiting rows, then the neighbours of every row that moved, until none moves.
    fn settle(&mut self, mut waiting: VecDeque<usize>) -> Result<(), Overflow> {
        while let Some(index) = waiting.pop_front() {
            let mut row = std::mem::take(&mut self.rows[index]);
            let mut moved = self.push_east(&mut row, index)?;
            while self.close_gaps(&mut row, index) {
                self.push_east(&mut row, index)?;
                moved = true;
            }
            self.rows[index] = row;
            for neighbour in self.neighbours(index) {
                if moved && !waiting.contains(&neighbour) {
                    waiting.push_back(neighbour);
                }
            }
        }
        Ok(())
    }

    fn neighbours(&self, index: usize) -> impl Iterator<Item = usize> {
        [index.wrapping_sub(1), index + 1].into_iter().filter(|&index| index < self.rows.len())
    }

    /// Moves each PE past its western neighbour, within reach of the rows beside it, and off what is dead.
    fn push_east(&self, row: &mut [u32], index: usize) -> Result<bool, Overflow> {
        let y = self.top + index as u32;
        let (above, below) = (self.rows.get(index.wrapping_sub(1)), self.rows.get(index + 1));
        let (mut moved, mut west, computes) = (false, None, !self.relaying[index]);
        let (first, edge) = self.beside;
        let start = in_row(edge, y.wrapping_sub(first) as usize).max(self.columns.start);
        for (x, column) in row.iter_mut().enumerate() {
            let (north, south) = (above.map(|row| row[x]), below.map(|row| row[x]));
            let beside = north.max(south).unwrap_or(0).saturating_sub(SOUTH_REACH);
            let mut at = (*column).max(beside).max(west.map_or(start, |west| west + 1));
            while at < self.columns.end
                && (self.map.is_dead([at, y])
                    || west.is_some_and(|west| at == west + 1 && computes && self.map.is_cut_east([west, y]))
                    || north == Some(at) && self.row_that_dodges([at, y - 1]) == Some(y)
                    || south == Some(at) && self.row_that_dodges([at, y]) == Some(y))
            {
                at += 1;
            }
            if at >= self.columns.end {
                return Err(Overflow);
            }
            moved |= at != *column;
            *column = at;
            west = Some(at);
        }
        Ok(moved)
    }

    /// Deals with the gaps of a row that no wire crosses, and says whether it has moved a PE.
    fn close_gaps(&mut self, row: &mut [u32], index: usize) -> bool {
        if self.spanning == Spanning::Never {
            return self.pull_east(row, index);
        }
        let gaps = row.array_windows().rev().filter(|[west, east]| west + EAST_REACH < *east && !self.relaying[index]);
        let mut beyond_holes = gaps.filter_map(|&[west, east]| {
            let steps = self.steps_to(east, west, self.top + index as u32);
            let first = steps.iter().position(Option::is_some).map_or(east, |at| west + at as u32);
            (first > west).then_some(first)
        });
        let Some(beyond) = beyond_holes.next() else { return false };
        let spare = (self.columns.len() as u32).saturating_sub(self.width);
        let moves = self.spanning == Spanning::Far && beyond - self.columns.start <= spare / 2;
        if moves {
            row[0] = beyond;
        } else {
            (self.relaying[index], self.height) = (true, self.height - 1);
        }
        moves
    }

    /// Moves each PE within reach of its eastern neighbour. One pass drags a whole row over a hole.
    fn pull_east(&self, row: &mut [u32], index: usize) -> bool {
        let y = self.top + index as u32;
        let mut moved = false;
        for x in (1..row.len()).rev() {
            if row[x - 1] + EAST_REACH < row[x] {
                let mut reach = row[x] - EAST_REACH..row[x];
                row[x - 1] = reach.find(|&at| !self.map.is_dead([at, y])).unwrap_or(row[x]);
                moved = true;
            }
        }
        moved
    }

    /// If the link south of a position is dead, the row that moves aside.
    #[inline]
    fn row_that_dodges(&self, [x, y]: [u32; 2]) -> Option<u32> {
        let live = |y: u32| (x..self.columns.end).filter(|&x| !self.map.is_dead([x, y])).count();
        self.map.is_cut_south([x, y]).then(|| if live(y) > live(y + 1) { y } else { y + 1 })
    }
}

/// The least placement from physical row `rows.start` on, within some columns and rows.
pub fn band_at(
    map: &DefectMap,
    [width, height]: [u32; 2],
    [columns, rows]: [Range<u32>; 2],
    spanning: Spanning,
) -> Option<Band<'_>> {
    Band::new(map, width, columns, rows.start, spanning).grown(height, rows.end)
}

/// The most northerly placement within some columns and rows, with relays only if there is none without.
pub fn first_band(map: &DefectMap, [width, height]: [u32; 2], within: [Range<u32>; 2]) -> Option<Band<'_>> {
    Spanning::ALL.into_iter().find_map(|spanning| scan(map, width, [height; 2], within.clone(), spanning).ok())
}

/// The most northerly placement that is `wanted` rows high. Failing that, the height of the tallest, which is exact from `least` on.
pub fn scan(
    map: &DefectMap,
    width: u32,
    [least, wanted]: [u32; 2],
    [columns, rows]: [Range<u32>; 2],
    spanning: Spanning,
) -> Result<Band<'_>, u32> {
    let (mut band, mut tallest) = (Band::new(map, width, columns.clone(), rows.start, spanning), 0);
    while band.height < wanted {
        if rows.end.saturating_sub(band.bottom()) + band.height < least.max(tallest + 1) {
            return Err(tallest);
        } else if band.grow_south().is_ok() {
            tallest = tallest.max(band.height);
            continue;
        }
        // The fewest rows up to the last that overflow on their own rule out every position that holds them all.
        let mut culprits = Band::new(map, width, columns.clone(), band.bottom(), spanning);
        let top = (band.top..band.bottom()).rev().find(|_| culprits.grow_north().is_err()).unwrap_or(band.top) + 1;
        band = Band::new(map, width, columns.clone(), top, spanning);
    }
    Ok(band)
}
