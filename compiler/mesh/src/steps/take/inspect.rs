//! The inspector: from the rows that each PE wants, it works out what each packs, passes on and keeps.
//!
//! A PE's buffer holds its own rows, and then all that it packs or receives. Rows travel along one axis to the lines of PEs that want them,
//! and then along the other. In each direction a PE packs its rows in order of how far they go. Then, in rounds, each PE passes its
//! neighbour the front of what it last had. So a row crosses a link once, however many PEs beyond it want it.

use rustc_hash::FxHashMap;
use waferc_ir::dist::Placed;
use waferc_ir::{Array, Axis};

/// What one PE does in one direction.
#[derive(Clone, Default)]
pub struct Leg {
    /// Places in its buffer.
    pub packed: Vec<u32>,
    /// The rows that it sends, and that it receives, in each round.
    pub rounds: Vec<[u32; 2]>,
}

#[derive(Clone, Default)]
pub struct Role {
    /// For each axis that rows travel along, forward and backward.
    pub legs: Vec<Leg>,
    /// The place in its buffer of each row of its tile of the result, and the rows of that buffer.
    pub picked: Vec<u32>,
    pub held: u32,
}

pub struct Inspection {
    /// The PEs along each axis among which rows travel, and their roles, row by row.
    pub grid: [usize; 2],
    pub roles: Vec<Role>,
    /// The axis of each leg, and whether it goes backward.
    pub legs: Vec<(Axis, bool)>,
}

/// Where a row that some PE wants has got to.
#[derive(Clone, Copy)]
struct Wish {
    wanted_at: [u32; 2],
    pe: [u32; 2],
    place: u32,
}

/// The PE of an index along `dim`, and the index in its tile.
fn locator(tensor: Placed<'_>, dim: usize) -> impl Fn(usize) -> ([u32; 2], usize) {
    let splits = Vec::from_iter(tensor.layout.splits_of(dim).rev());
    move |index| {
        splits.iter().fold(([0; 2], index), |(mut pe, index), (digit, block)| {
            pe[digit.axis as usize] = (index / block) as u32;
            (pe, index % block)
        })
    }
}

impl Inspection {
    pub fn new(dim: usize, rows: &Array, [table, result]: [Placed<'_>; 2], size: [usize; 2], first: Axis) -> Self {
        let grid = Axis::BOTH.map(|axis| {
            let travels = table.layout.split(axis).is_some_and(|split| split.0 == dim);
            if travels { table.holders(axis, size).end.max(result.holders(axis, size).end) } else { 1 }
        });
        let (each, [source, sink]) =
            (rows.shape[1..].iter().product::<usize>(), [table, result].map(|it| locator(it, dim)));
        let wish = |(at, row): (usize, u64)| {
            let (pe, place) = source(row as usize);
            Wish { wanted_at: sink(at / each).0, pe, place: place as u32 }
        };
        let mut wishes = Vec::from_iter(rows.bits().enumerate().map(wish));
        let role = Role { held: table.extent(dim) as u32, ..Role::default() };
        let mut this = Self { grid, roles: vec![role; grid[0] * grid[1]], legs: Vec::new() };
        for (axis, is_backward) in [first, first.other()].into_iter().flat_map(|axis| [(axis, false), (axis, true)]) {
            this.travel(&mut wishes, axis, is_backward);
        }
        // A PE's wishes are in the order of its tile. Only padding is left after them.
        for Wish { pe, place, .. } in wishes {
            let number = this.number(pe);
            this.roles[number].picked.push(place);
        }
        this.roles.iter_mut().for_each(|role| role.picked.resize(result.extent(dim) * each, 0));
        this
    }

    fn number(&self, [x, y]: [u32; 2]) -> usize {
        y as usize * self.grid[0] + x as usize
    }

    /// The PE that lies so many steps on from one.
    pub fn beyond(&self, pe: usize, (axis, is_backward): (Axis, bool), steps: usize) -> usize {
        let distance = steps * if axis == Axis::X { 1 } else { self.grid[0] };
        if is_backward { pe - distance } else { pe + distance }
    }

    fn travel(&mut self, wishes: &mut [Wish], axis: Axis, is_backward: bool) {
        let distance = |wish: &Wish| {
            let [from, to] = [wish.pe, wish.wanted_at].map(|pe| pe[axis as usize]);
            if is_backward { from.saturating_sub(to) } else { to.saturating_sub(from) }
        };
        // For each PE, how far each place of its buffer goes; and later, its rank among those that are packed.
        let mut reaches = vec![FxHashMap::<u32, u32>::default(); self.roles.len()];
        for wish in wishes.iter().filter(|wish| distance(wish) > 0) {
            let reach = reaches[self.number(wish.pe)].entry(wish.place).or_default();
            *reach = distance(wish).max(*reach);
        }
        if reaches.iter().all(FxHashMap::is_empty) {
            return;
        }
        let (mut legs, way) = (vec![Leg::default(); self.roles.len()], (axis, is_backward));
        for (pe, reaches) in reaches.iter_mut().enumerate() {
            let mut packed = Vec::from_iter(reaches.iter().map(|(&place, &reach)| (reach, place)));
            packed.sort_unstable_by_key(|&(reach, place)| (!reach, place));
            for round in 0..packed.first().map_or(0, |furthest| furthest.0 as usize) {
                let count = packed.partition_point(|row| row.0 as usize > round) as u32;
                for side in 0..2 {
                    let rounds = &mut legs[self.beyond(pe, way, round + side)].rounds;
                    rounds.resize(rounds.len().max(round + 1), [0; 2]);
                    rounds[round][side] = count;
                }
            }
            reaches.extend((0..).zip(&packed).map(|(rank, row)| (row.1, rank)));
            legs[pe].packed = packed.into_iter().map(|row| row.1).collect();
        }
        let mut arrivals = Vec::new();
        for (role, leg) in self.roles.iter_mut().zip(&legs) {
            role.held += leg.packed.len() as u32;
            let arrive = |round: &[u32; 2]| {
                role.held += round[1];
                role.held - round[1]
            };
            arrivals.push(Vec::from_iter(leg.rounds.iter().map(arrive)));
        }
        for wish in wishes.iter_mut().filter(|wish| distance(wish) > 0) {
            let (rank, round) = (reaches[self.number(wish.pe)][&wish.place], distance(wish) as usize - 1);
            wish.pe[axis as usize] = wish.wanted_at[axis as usize];
            wish.place = arrivals[self.number(wish.pe)][round] + rank;
        }
        self.roles.iter_mut().zip(legs).for_each(|(role, leg)| role.legs.push(leg));
        self.legs.push(way);
    }
}
