//! Predicted cycles of the general exchange.

use waferc_ir::{Axis, Piece, Spread, dist};
use waferc_plan::{Costs, Placed};

use super::{CALL, MeshCosts};
use crate::codegen::exchange::{self, Footprint, HEADER_WORDS};

// Instructions to address and post a record, to forward it, to start and end a round, and to pass END on.
const POST: f64 = 55.0;
const FORWARD: f64 = 14.0;
const ROUND: f64 = 70.0;
const PASS_END: f64 = 6.0;

impl MeshCosts<'_> {
    pub(super) fn general_exchange(&self, from: Placed<'_>, to: Placed<'_>, piece: Option<&Piece>) -> f64 {
        if piece.is_some_and(|piece| exchange::is_copy(from, to, piece)) {
            return self.copy(from);
        }
        let part = |dim: usize| piece.map_or(1.0, |piece| piece[dim].count as f64 / from.shape[dim] as f64);
        let is_split = |dim: usize| from.layout.splits_of(dim).next().is_some();
        let sent_along = |dim| (from.extent(dim) as f64).min(from.shape[dim] as f64 * part(dim));
        let elements: f64 = (0..from.shape.len())
            .map(|dim| if is_split(dim) { sent_along(dim) } else { from.shape[dim] as f64 * part(dim) })
            .product();
        let footprint = Footprint::new([(from, piece)], to, self.size);
        let run = run_length(from, piece).min(run_length(to, None)).min((footprint.outbox_words - HEADER_WORDS) as f64);
        let records = (elements / run).ceil();
        let rounds = ((elements + records * HEADER_WORDS as f64) / footprint.outbox_words as f64).ceil();
        let mut cycles = 3.0 * CALL + records * POST + elements;
        for axis in Axis::BOTH.into_iter().filter(|&axis| footprint.travels[axis as usize]) {
            let length = footprint.extent[axis as usize] as f64;
            // How many PEs' records cross the busiest link, over both sweeps.
            let crossing = match (from.layout.along(axis), to.layout.along(axis), piece) {
                (Spread::Split { dim, block }, same, Some(piece))
                    if same == from.layout.along(axis)
                        && piece[dim].from_step == 1
                        && !dist::is_nested(from.layout) =>
                {
                    piece[dim].from.abs_diff(piece[dim].to) as f64 / block as f64
                }
                (_, Spread::Owner(_), _) => length,
                _ => length / 2.0,
            };
            let load = crossing.min(self.holders(from, axis)) * (records * FORWARD + elements);
            cycles += load + rounds * (ROUND + 2.0 * length * (PASS_END + self.detour() + self.link()));
        }
        cycles
    }
}

/// How many consecutive elements of the whole a tile has in a row.
fn run_length(tensor: Placed<'_>, piece: Option<&Piece>) -> f64 {
    let mut run = 1.0;
    for dim in (0..tensor.shape.len()).rev() {
        let range = piece.map(|piece| piece[dim]);
        if range.is_some_and(|range| range.to_step > 1) {
            break;
        }
        let extent = range.map_or(tensor.extent(dim), |range| range.count.min(tensor.extent(dim)));
        run *= extent as f64;
        if extent < tensor.shape[dim] {
            break;
        }
    }
    run
}
