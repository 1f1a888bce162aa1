//! The routes, switches, filters and queues of a region, as fields.

use std::ops::Range;

use waferc_fabric::routing::{Direction, Flow, Route};

use super::field::{Field, Fields, Grid};
use crate::nets::{Nets, SLOTS, Slot};
use crate::word::Word;

/// Where the words of a transfer go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Way {
    /// They keep to the rows, along axis 0, or to the columns.
    Along(usize),
    Plane,
    /// They pass a gate, to or from another region.
    Wire,
    /// They come from the host.
    Feed,
}

impl Way {
    /// That of a route. One that uses no link suits any other.
    pub fn of(route: &Route, is_gate: bool) -> Option<Self> {
        let uses = |port| route.positions.iter().any(|it| it.input == port || it.outputs.contains(port));
        match [[Direction::East, Direction::West], [Direction::North, Direction::South]].map(|it| it.map(uses)) {
            [[_, true], _] if is_gate => Some(Self::Wire),
            [[false, false], [false, false]] => None,
            [_, [false, false]] => Some(Self::Along(0)),
            [[false, false], _] => Some(Self::Along(1)),
            _ => Some(Self::Plane),
        }
    }

    pub fn with(self, other: Self) -> Self {
        match (self, other) {
            _ if self == other => self,
            (Self::Wire, _) | (_, Self::Wire) => Self::Wire,
            _ => Self::Plane,
        }
    }
}

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Board([Field; SLOTS]);

impl std::ops::Index<Slot> for Board {
    type Output = Field;

    fn index(&self, slot: Slot) -> &Field {
        &self.0[slot.number()]
    }
}

impl std::ops::IndexMut<Slot> for Board {
    fn index_mut(&mut self, slot: Slot) -> &mut Field {
        &mut self.0[slot.number()]
    }
}

/// Sets a slot of some bare PEs.
pub(super) fn write(fields: &Fields, (slot, field): (Slot, Field), nets: &mut Nets, pes: Range<u32>) {
    for pe in pes.take(if field == Field::NONE { 0 } else { usize::MAX }) {
        let value = fields.at(field, nets.places[pe as usize].position()).bits;
        if value != 0 {
            nets.put(slot, pe, value);
        }
    }
}

impl Board {
    /// That of a region which the nets hold whole.
    pub fn read(fields: &mut Fields, nets: &Nets, region: u32) -> Self {
        let mut board = Self([Field::NONE; SLOTS]);
        for slot in Slot::all().filter(|&slot| nets.may_use(slot)) {
            // Most rows are like another, and need not be looked at again.
            let rows = nets.rows(slot, region);
            let grid: Grid = [fields.singles(&(0..u32::MAX), rows[0].len() as u32), fields.partition(rows.iter())];
            board[slot] = fields.tabulate(grid, |_, [x, y]| Word::known(rows[y as usize][x as usize]));
        }
        board
    }

    pub fn bind(&mut self, fields: &mut Fields, mask: Field, (flow, queue): (Flow, u8), color: u8) {
        let slot = Slot::Queue(flow, queue);
        self[slot] = fields.select(mask, Field::known(u32::from(color) + 1), self[slot]);
    }

    pub fn reroute(&mut self, fields: &mut Fields, mask: Field, color: u8, setting: Field) {
        for (slot, new) in [(Slot::Route(color), setting), (Slot::Count(color), Field::NONE)] {
            self[slot] = fields.select(mask, new, self[slot]);
        }
    }

    /// The colours that a queue has on a mask.
    pub fn colors(&self, fields: &mut Fields, mask: Field, (flow, queue): (Flow, u8)) -> Vec<Option<u8>> {
        let words = fields.distinct(self[Slot::Queue(flow, queue)], mask);
        words.iter().map(|word| (word.bits as u8).checked_sub(1)).collect()
    }
}
