//! What the partitioner asks of a machine.

use waferc_ir::dist::{Lookup, LookupSharding, Placed};
use waferc_ir::{Axis, Body, Element, Kernel, Layout, Move, Panels, Piece, Ring, Spread};

/// A step that changes only a tensor's layout.
#[derive(Clone, Copy, Debug, PartialEq)]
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

/// What a step takes on each PE, beside its operands and results.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    pub cycles: f64,
    pub bytes: f64,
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

    fn reshard(&self, kind: Reshard, from: Placed<'_>, to: Layout) -> f64;
    fn reduce(&self, terms: Placed<'_>, axis: Axis, combine: &Body, to: Spread) -> f64;
    fn shift(&self, moved: &Move, operands: &[Placed<'_>], result: Placed<'_>) -> Cost;
    fn rotate(&self, tensor: Placed<'_>, axis: Axis, ring: Ring) -> f64;
    /// The host's streaming of a weight into this layout.
    fn fetch(&self, tensor: Placed<'_>) -> f64;

    /// The general exchange of a piece or, with none, of the whole.
    fn exchange(&self, from: Placed<'_>, to: Placed<'_>, piece: Option<&Piece>) -> f64;
}
