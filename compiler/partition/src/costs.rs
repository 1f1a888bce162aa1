//! What the partitioner asks of a machine.

use std::sync::Arc;

use waferc_ir::dist::{Lookup, LookupSharding, Picks, Placed};
use waferc_ir::{Array, Axis, Body, Element, Kernel, Layout, Move, OpKind, Panels, Piece, Range, Ring};

/// A step that changes only a tensor's layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reshard {
    Multicast(Axis),
    Collect(Axis),
    Reblock(Axis),
    AllGather(Axis),
    AllToAll(Axis),
    Transpose,
    Narrow,
    /// From blocks to windows, by a shift.
    Halo,
    Exchange,
}

impl Reshard {
    /// Its op, on a tensor of this shape.
    pub fn op(self, shape: &[usize]) -> OpKind {
        let whole = || shape.iter().map(|&size| Range::new(size, 0, 0)).collect();
        match self {
            Self::Multicast(axis) => OpKind::Multicast(axis),
            Self::Reblock(axis) => OpKind::Reblock(axis),
            Self::Collect(axis) => OpKind::Collect(axis),
            Self::AllGather(axis) => OpKind::AllGather(axis),
            Self::AllToAll(axis) => OpKind::AllToAll(axis),
            Self::Transpose => OpKind::Transpose,
            Self::Narrow => OpKind::Narrow,
            Self::Halo => OpKind::Shift { moved: Move { fill: None, pieces: vec![whole()] }, early: false },
            Self::Exchange => OpKind::Exchange(None),
        }
    }
}

/// Arguments, constants, tables and what a loop reads from outside hold their memory about so many times as long as a temporary.
pub const RESIDENT_FACTOR: f64 = 3.0;

/// What a step takes on each PE, beside its operands and results.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cost {
    pub cycles: f64,
    /// The bytes that it needs while it runs, and those of its tables and code, which last.
    pub bytes: f64,
    pub lasting: f64,
}

impl Cost {
    pub fn of(cycles: f64) -> Self {
        Self { cycles, ..Self::default() }
    }
}

impl std::ops::Add for Cost {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            cycles: self.cycles + other.cycles,
            bytes: self.bytes + other.bytes,
            lasting: self.lasting + other.lasting,
        }
    }
}

/// Predicted cycles of each kind of step, on one region. A step that the machine cannot do takes for ever.
pub trait Costs {
    /// The region's width and height.
    fn size(&self) -> [usize; 2];
    /// The bytes that one step's tiles can hope to have on a PE.
    fn room(&self) -> usize;

    /// A kernel whose results have this layout, with the multicasts of its panels.
    fn kernel(&self, kernel: &Kernel, panels: Option<Panels>, operands: &[Placed<'_>], results: Layout) -> Cost;
    /// A gather or scatter, with the journeys of its windows.
    fn lookup(&self, lookup: Lookup<'_>, sharding: LookupSharding, element: Element) -> f64;
    /// A move whose pieces all stay on their PEs.
    fn local_move(&self, moved: &Move, result: Placed<'_>) -> f64;

    fn reshard(&self, kind: Reshard, from: Placed<'_>, to: Layout) -> Cost;
    fn reduce(&self, terms: Placed<'_>, axis: Axis, combine: &Body, to: Layout) -> Cost;
    /// A slice that its owners multicast, and the rows at some constant places, if the machine can take them so.
    fn slice(&self, _: Picks, _table: Placed<'_>, _result: Placed<'_>) -> Option<Cost> {
        None
    }

    fn take(&self, _dim: usize, _rows: &Arc<Array>, _table: Placed<'_>, _result: Placed<'_>) -> Option<Cost> {
        None
    }

    /// A shift from the first `tensors` to the last, given whether those are all one.
    fn shift(&self, moved: (&Move, bool), tensors: &[Placed<'_>]) -> Cost;
    fn rotate(&self, tensor: Placed<'_>, axis: Axis, ring: Ring) -> f64;
    /// The host's streaming of a weight into this layout.
    fn fetch(&self, tensor: Placed<'_>) -> f64;

    /// A bound on the general exchange to another layout, which spares pricing it where other steps are cheaper.
    fn least_exchange(&self, _from: Placed<'_>, _to: Layout) -> f64 {
        0.0
    }

    /// The exchange of a piece or, with none, of the whole.
    fn exchange(&self, from: Placed<'_>, to: Placed<'_>, piece: Option<&Piece>) -> Cost;
}
