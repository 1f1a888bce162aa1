//! Code that works within one PE's memory.

mod kernel;
mod lanes;
mod lookup;
mod loops;
mod nest;
mod strip;

use waferc_fabric::target::Target;
use waferc_ir::{Body, Element, Piece, Tensor, row_major_strides};

pub use kernel::KernelCode;
pub use lanes::{bits_lane, single_operation};
pub use lookup::{LookupCode, is_walked};
pub use nest::{Plan, element_cycles};

use super::Machine;
use super::tile::Tile;
use crate::asm::{Asm, Val, imm};
use nest::{Dim, Nest};

/// Plans `body` over a box of `extents`. Its parameters and its results, from access `first` on, walk by `strides`.
fn plan_box(
    body: &Body,
    first: usize,
    elements: &[Element],
    extents: &[usize],
    strides: &[Vec<i64>],
    target: &Target,
) -> Plan {
    let dim = |(factor, &extent): (usize, &usize)| Dim {
        factor,
        extent,
        ragged: None,
        reduced: false,
        strides: strides.iter().map(|of| of[factor]).collect(),
    };
    let (dims, lanes) =
        (extents.iter().enumerate().map(dim).collect(), elements.iter().copied().map(lanes::lane_of).collect());
    Nest { dims, lanes, codes: vec![kernel::body_code(body, first)], accumulates: false }.plan(target)
}

/// Plans `combine` on whole tiles: the first of its parameters, which are like `tensors`, take its results.
pub fn plan_combine(combine: &Body, tensors: &[&Tensor], target: &Target) -> Plan {
    let elements: Vec<_> = combine.params().collect();
    plan_box(combine, 0, &elements, &[tensors[0].tile().iter().product()], &vec![vec![1]; elements.len()], target)
}

/// Writes a plan that has no ragged dimension and reads no position.
pub fn write_plan(asm: &mut Asm, machine: &Machine<'_>, plan: &Plan, bases: &[Val], scratch: Val) {
    let site = loops::Site { bases, counts: &[], origins: &[], scratch, identity: None };
    loops::write(asm, plan, &site, machine.descriptors());
}

/// Copies a piece of a move that stays on each PE.
pub fn copy_piece(asm: &mut Asm, machine: &Machine<'_>, piece: &Piece, from: Tile<'_>, to: Tile<'_>) {
    let element = to.tensor.element;
    let extents: Vec<_> = piece
        .iter()
        .zip(to.tensor.tile())
        .enumerate()
        .map(|(dim, (range, tile))| if to.tensor.spread().splits_of(dim).next().is_some() { tile } else { range.count })
        .collect();
    let mut side = |tile: Tile<'_>, ends: Vec<(usize, i64)>| {
        let steps = row_major_strides(&tile.tensor.tile());
        let first: usize = ends.iter().zip(&steps).map(|(end, step)| end.0 * step).sum();
        let strides: Vec<_> = ends.iter().zip(&steps).map(|(end, &step)| end.1 * step as i64).collect();
        (asm.add(tile.address, imm(first * element.bytes())), strides)
    };
    let source = side(from, piece.iter().map(|range| (range.from, range.from_step)).collect());
    let sink = side(to, piece.iter().map(|range| (range.to, range.to_step as i64)).collect());
    let copy = Body::build(&[element], |_, params| params.to_vec());
    let plan = plan_box(&copy, 1, &[element; 2], &extents, &[source.1, sink.1], machine.target);
    write_plan(asm, machine, &plan, &[source.0, sink.0], imm(0));
}
