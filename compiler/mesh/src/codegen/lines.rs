//! Code for collectives along the rows or columns of a region. Each consumes all that it sends, and none can deadlock
//! however small the buffers.

mod buses;
mod reblock;
mod reduce;
mod rotate;
mod spread;
mod trade;

pub(crate) use buses::Deal;
pub(crate) use reblock::Reblock;
use waferc_fabric::isa::Lane;
use waferc_ir::{Axis, Tensor};

use super::compute::bits_lane;
use super::tile;
use crate::asm::{Asm, Label};

/// A tile as `outer` runs of rows along `dim`, each of `inner` elements of the widest lane that divides a row.
pub(crate) fn rows(tensor: &Tensor, dim: usize) -> (Lane, usize, usize) {
    let tile = tensor.tile();
    let row_bytes = tile[dim + 1..].iter().product::<usize>() * tensor.element.bytes();
    let lane = bits_lane(1 << row_bytes.trailing_zeros().min(2));
    (lane, tile[..dim].iter().product(), row_bytes / lane.bytes())
}

/// Sends PEs to `skip` whose line along `axis` holds nothing of `tensor`.
fn keep_to_lines(asm: &mut Asm, axis: Axis, tensor: &Tensor, size: [usize; 2], skip: Label) {
    let across = axis.other();
    tile::keep_to(asm, across, tensor.spread().holders(across, &tensor.shape, size[across as usize]), size, skip);
}
