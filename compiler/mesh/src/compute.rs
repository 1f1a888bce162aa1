//! Code that works within one PE's memory.

pub mod expand;
pub mod kernel;
pub mod lanes;
pub mod loops;
pub mod nest;
pub mod strip;

use waferc_fabric::target::Target;
use waferc_ir::dist::Placed;
use waferc_ir::{Body, Element, Piece, row_major_strides};

use self::nest::{Dim, Nest, NestPlan};
use crate::asm::{Asm, Val, imm};
use crate::machine::Machine;
use crate::tile::Tile;

/// Plans `combine` on whole tiles: the first of its parameters, which are like `tensor`, take its results.
pub fn plan_combine(combine: &Body, tensor: Placed<'_>, target: &Target) -> NestPlan {
    let (lanes, extent) = (Vec::from_iter(combine.params().map(lanes::lane_of)), tensor.tile().iter().product());
    let dims = vec![Dim { factor: 0, extent, ragged: None, reduced: false, strides: vec![1; lanes.len()] }];
    Nest { dims, lanes, codes: vec![kernel::body_code(combine, 0)], accumulates: false }.plan(target)
}

/// Writes a plan that has no ragged dimension and reads no position.
pub fn write_plan(asm: &mut Asm, machine: &Machine<'_>, plan: &NestPlan, bases: &[Val], scratch: Val) {
    let site = loops::Site { bases, counts: &[], origins: &[], scratch, identity: None };
    loops::write(asm, plan, &site, machine.target);
}

/// A box in memory: the address of its first element, and its strides in elements.
pub struct Strided {
    pub address: Val,
    pub strides: Vec<i64>,
}

/// Copies a box. Each dimension has its greatest extent and, if the PE may have less, its count, which is at least 1.
pub fn copy_box(
    asm: &mut Asm,
    machine: &Machine<'_>,
    element: Element,
    extents: &[(usize, Option<Val>)],
    from: &Strided,
    to: &Strided,
) {
    if from.address == to.address
        && (0..extents.len()).all(|dim| extents[dim].0 == 1 || from.strides[dim] == to.strides[dim])
    {
        return;
    }
    let plan = plan_copy(
        element,
        &Vec::from_iter(extents.iter().map(|it| (it.0, it.1.is_some()))),
        [&from.strides, &to.strides],
        machine.target,
    );
    let counts: Vec<_> = extents.iter().map(|extent| extent.1.unwrap_or(imm(1))).collect();
    let site = loops::Site {
        bases: &[from.address, to.address],
        counts: &counts,
        origins: &[],
        scratch: imm(0),
        identity: None,
    };
    loops::write(asm, &plan, &site, machine.target);
}

/// Plans a copy over these extents, each of which may be ragged.
pub fn plan_copy(element: Element, extents: &[(usize, bool)], strides: [&[i64]; 2], target: &Target) -> NestPlan {
    let dim = |(factor, &(extent, ragged)): (usize, &(usize, bool))| Dim {
        factor,
        extent,
        ragged: ragged.then_some(1),
        reduced: false,
        strides: strides.iter().map(|of| of[factor]).collect(),
    };
    let codes = vec![kernel::body_code(&Body::build(&[element], |_, params| params.to_vec()), 1)];
    let (dims, lanes) = (extents.iter().enumerate().map(dim).collect(), vec![lanes::lane_of(element); 2]);
    Nest { dims, lanes, codes, accumulates: false }.plan(target)
}

/// Copies a piece of a move that stays on each PE.
pub fn copy_piece(asm: &mut Asm, machine: &Machine<'_>, piece: &Piece, from: Tile<'_>, to: Tile<'_>) {
    let (layout, tile) = (to.tensor.layout, to.tensor.tile());
    let extent = |dim: usize| (if layout.is_split(dim) { tile[dim] } else { piece[dim].count }, None);
    let source = side(asm, from, piece.iter().map(|range| (range.from, range.from_step)));
    let sink = side(asm, to, piece.iter().map(|range| (range.to, range.to_step as i64)));
    copy_box(asm, machine, to.tensor.element, &Vec::from_iter((0..piece.len()).map(extent)), &source, &sink);
}

/// Copies the first `extents` of one tile to the same indices of another.
pub fn copy_corner(asm: &mut Asm, machine: &Machine<'_>, extents: &[usize], from: Tile<'_>, to: Tile<'_>) {
    let [source, sink] = [from, to].map(|tile| side(asm, tile, extents.iter().map(|_| (0, 1))));
    copy_box(
        asm,
        machine,
        to.tensor.element,
        &Vec::from_iter(extents.iter().map(|&extent| (extent, None))),
        &source,
        &sink,
    );
}

/// The box in a tile that has this first index and step along each dimension.
fn side(asm: &mut Asm, tile: Tile<'_>, ends: impl Iterator<Item = (usize, i64)>) -> Strided {
    let dims = ends.zip(row_major_strides(&tile.tensor.tile()));
    let (firsts, strides): (Vec<_>, _) =
        dims.map(|((first, step), stride)| (first * stride, step * stride as i64)).unzip();
    Strided { address: asm.add(tile.address, imm(firsts.iter().sum::<usize>() * tile.tensor.element.bytes())), strides }
}
