//! Moves that turn a dimension as a ring, and permutations of devices that are such moves.

use crate::{Move, Range, seat};

/// Each index of a dimension passes its elements `by` places on, and the last to the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ring {
    /// Never zero, and 1 or -1 if the ring is interleaved.
    pub by: i64,
    /// Places follow one another out over the even indices and back over the odd, so none is far from the next.
    pub interleaved: bool,
}

impl Ring {
    /// The rings that pass by one place.
    const STEPS: [Self; 4] = [
        Self { by: 1, interleaved: false },
        Self { by: -1, interleaved: false },
        Self { by: 1, interleaved: true },
        Self { by: -1, interleaved: true },
    ];

    /// What it does to a dimension of `size`, which is more than it turns by. The ranges are in order of `to`.
    pub fn ranges(self, size: usize) -> Vec<Range> {
        let (rows, out) = (self.by.unsigned_abs() as usize, size.div_ceil(2));
        let alternate = |count, from, to| Range { count, from, from_step: 2, to, to_step: 2 };
        let forward = match self.interleaved {
            false => vec![Range::new(size - rows, 0, rows), Range::new(rows, size - rows, 0)],
            true => vec![
                alternate(out - 1, 0, 2),
                Range::new(1, seat(out - 1, size), seat(out, size)),
                alternate(size / 2 - 1, 3, 1),
                Range::new(1, 1, 0),
            ],
        };
        let turned = |range: Range| if self.by > 0 { range } else { Range { from: range.to, to: range.from, ..range } };
        in_order(forward.into_iter().filter(|range| range.count > 0).map(turned))
    }

    /// The dimension that a move turns, and how, if all its pieces come from one tensor of the result's `shape`.
    pub fn of(moved: &Move, shape: &[usize]) -> Option<(usize, Self)> {
        let changes = |&dim: &usize| moved.pieces.iter().any(|piece| piece[dim] != Range::new(shape[dim], 0, 0));
        let ([dim], 2..=4) = (&Vec::from_iter((0..shape.len()).filter(changes))[..], moved.pieces.len()) else {
            return None;
        };
        let (size, ranges) = (shape[*dim], in_order(moved.pieces.iter().map(|piece| piece[*dim])));
        let ahead = ranges[0].count as i64;
        let by = if 2 * ahead <= size as i64 { ahead } else { ahead - size as i64 };
        let turns = |ring: &Self| (1..size as u64).contains(&ring.by.unsigned_abs()) && ring.ranges(size) == ranges;
        [Self { by, interleaved: false }].into_iter().chain(Self::STEPS).find(turns).map(|ring| (*dim, ring))
    }

    /// The mesh along whose middle axis these pairs of source and target pass by one place, and how.
    pub fn among(pairs: &[Vec<usize>], devices: usize) -> Option<([usize; 3], Self)> {
        let mut targets = vec![0; devices];
        (pairs.len() == devices).then(|| pairs.iter().for_each(|pair| targets[pair[0]] = pair[1]))?;
        let others = std::iter::successors(Some(targets[0]), |&at| Some(targets[at])).take_while(|&at| at != 0);
        let (size, inner) = (others.clone().count() + 1, others.min()?);
        devices.is_multiple_of(size * inner).then_some(())?;
        let passes = |ring: &Self| {
            let next = ring.targets(size);
            let place = |device: usize| device / inner % size;
            (0..devices).all(|device| targets[device] + place(device) * inner == device + next[place(device)] * inner)
        };
        Self::STEPS.into_iter().find(passes).map(|ring| ([devices / (size * inner), size, inner], ring))
    }

    /// For each index of a dimension of `size`, where its elements go.
    pub fn targets(self, size: usize) -> Vec<usize> {
        let mut targets = vec![0; size];
        for Range { count, from, to, to_step, .. } in self.ranges(size) {
            (0..count).for_each(|at| targets[from + at * to_step] = to + at * to_step);
        }
        targets
    }
}

fn in_order(ranges: impl Iterator<Item = Range>) -> Vec<Range> {
    let plain = |range: Range| if range.count == 1 { Range::new(1, range.from, range.to) } else { range };
    let mut ranges = Vec::from_iter(ranges.map(plain));
    ranges.sort_by_key(|range| range.to);
    ranges
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_interleaved_ring_visits_every_seat_in_short_steps() {
        for size in 2..40 {
            let targets = Ring { by: 1, interleaved: true }.targets(size);
            assert!((0..size).all(|place| targets[seat(place, size)] == seat((place + 1) % size, size)));
            assert!(targets.iter().enumerate().all(|(from, to)| to.abs_diff(from) <= 2));
        }
    }

    #[test]
    fn rings_are_recognised_in_moves_and_among_devices() {
        for (size, ring) in (4..12).flat_map(|size| Ring::STEPS.map(|ring| (size, ring))) {
            let pieces = ring.ranges(size).into_iter().rev().map(|range| vec![Range::new(3, 0, 0), range]).collect();
            assert_eq!(Ring::of(&Move { fill: None, pieces }, &[3, size]), Some((1, ring)));

            let target = |device: usize| device - device / 3 % size * 3 + ring.targets(size)[device / 3 % size] * 3;
            let mut pairs = Vec::from_iter((0..6 * size).map(|device| vec![device, target(device)]));
            assert_eq!(Ring::among(&pairs, 6 * size), Some(([2, size, 3], ring)));
            (pairs[4][1], pairs[5][1]) = (pairs[5][1], pairs[4][1]);
            assert_eq!(Ring::among(&pairs, 6 * size), None);
        }
    }
}
