//! Lines of PEs, and the strands of routes that join PEs along them.

use std::ops::Range;

use waferc_fabric::routing::{Direction, Position, Route};
use waferc_ir::Axis;

use crate::patterns::{backward, forward};

/// A rectangle of PEs: their positions along x and y.
pub type Cells = [Range<usize>; 2];

/// Routes that must all have one colour.
pub type Strand = Vec<(Cells, Route)>;

/// Parallel lines of PEs that all do the same. Nodes count from `origin`.
#[derive(Clone, Debug)]
pub struct Line {
    pub axis: Axis,
    pub origin: usize,
    pub nodes: usize,
    /// Whether nodes count against the coordinates.
    pub reversed: bool,
    /// The lines' positions along the other axis.
    pub across: Range<usize>,
}

impl Line {
    /// Every row, or every column, of a rectangle.
    pub fn whole(axis: Axis, size: [usize; 2]) -> Self {
        Self { axis, origin: 0, nodes: size[axis as usize], reversed: false, across: 0..size[axis.other() as usize] }
    }

    /// The same PEs, counted from the other end.
    pub fn flipped(&self) -> Self {
        Self { origin: self.position(self.nodes - 1), reversed: !self.reversed, ..self.clone() }
    }

    pub fn position(&self, node: usize) -> usize {
        if self.reversed { self.origin - node } else { self.origin + node }
    }

    /// The direction toward node 0.
    pub fn inward(&self) -> Direction {
        if self.reversed { forward(self.axis) } else { backward(self.axis) }
    }

    pub fn cells(&self, nodes: Range<usize>) -> Cells {
        let along = match self.reversed {
            true => self.origin + 1 - nodes.end..self.origin + 1 - nodes.start,
            false => self.origin + nodes.start..self.origin + nodes.end,
        };
        if self.axis == Axis::X { [along, self.across.clone()] } else { [self.across.clone(), along] }
    }

    /// The route of a sender that shares its colour with those behind it: it sends, advances its switch, and then
    /// lets their words pass. A control wavelet from the last of them turns it back.
    pub fn turn_taker(&self) -> Route {
        let outputs = [self.inward()].into_iter().collect();
        let positions = [Direction::Ramp, self.inward().opposite()].map(|input| Position { input, outputs });
        Route { positions: positions.to_vec(), ring: true, filter: None }
    }

    pub fn sink(&self) -> Route {
        Route::fixed(self.inward().opposite(), [Direction::Ramp])
    }

    /// A bus: `senders`, which lie beyond `sink` in order, take turns on one colour, the nearest first.
    pub fn bus(&self, sink: usize, senders: &[usize]) -> Strand {
        let mut strand = vec![(self.cells(sink..sink + 1), self.sink())];
        let mut next = sink + 1;
        for (turn, &sender) in senders.iter().enumerate() {
            if next < sender {
                strand.push((self.cells(next..sender), Route::fixed(self.inward().opposite(), [self.inward()])));
            }
            let last = turn + 1 == senders.len();
            let route = if last { Route::fixed(Direction::Ramp, [self.inward()]) } else { self.turn_taker() };
            next = sender + 1;
            strand.push((self.cells(sender..next), route));
        }
        strand
    }

    /// From each node to the one before it.
    pub fn hops(&self) -> Vec<Strand> {
        (1..self.nodes).map(|node| self.bus(node - 1, &[node])).collect()
    }
}
