//! Moves that stay on the lines along one axis, whatever they do to its digits.

use super::{Placed, is_windowed, keeps, reshaped};
use crate::{Axis, Digit, Layout, Order, Piece, Spread};

/// Two tensors as one line of PEs sees them: the digits of the other axis are gone, and so is what they leave to other lines.
pub struct Lines {
    pub shapes: [Vec<usize>; 2],
    pub layouts: [Layout; 2],
    /// Digits of this axis whose blocks the other axis divides, with how many of their values hold any. Elements keep these.
    pub kept: Vec<(Digit, usize)>,
}

impl Lines {
    /// The view of a piece or, with none, of a reshape, if no element has to leave its line along `axis`.
    pub fn of(from: Placed<'_>, to: Placed<'_>, piece: Option<&Piece>, axis: Axis) -> Option<Self> {
        (!is_windowed(from.layout) && !is_windowed(to.layout)).then_some(())?;
        let fixed = [from, to].map(|tensor| fixed_digits(tensor.layout, axis));
        let across = |layout: Layout| layout.with_axis_of(axis, Layout::REPLICATED);
        if piece.is_none() && from.shape != to.shape {
            let is_apart = |at: usize| fixed[at].merged() == across(fixed[at]).merged();
            let is_row_major = from.layout.order == Order::ROW_MAJOR && to.layout.order == Order::ROW_MAJOR;
            let carried = reshaped(across(fixed[0]), from.shape, to.shape)?;
            (is_apart(0) && is_apart(1) && is_row_major && super::covers(carried, across(fixed[1]), to.shape))
                .then_some(())?;
        } else {
            let stays =
                |dim| !fixed[1].is_split(dim) || piece.is_none_or(|piece| keeps(piece, from.shape, to.shape, dim));
            let splits = |at: usize| fixed[at].digits_along(axis).filter(|role| role.1 != Spread::Replicated);
            let is_alike = splits(0).eq(splits(1)) && super::covers(across(fixed[0]), across(fixed[1]), from.shape);
            (is_alike && (0..to.shape.len()).all(stays)).then_some(())?;
        }
        let kept = fixed[1].digits_along(axis).filter(|role| role.1 != Spread::Replicated);
        let kept = Vec::from_iter(kept.map(|role| (role.0, fixed[1].values(role, to.shape, 0).end)));
        let own = |layout: Layout| {
            let free = |layout: Layout, kept: &(Digit, usize)| layout.with_role(kept.0, Spread::Owner(0));
            kept.iter().fold(layout.with_axis_of(axis.other(), Layout::REPLICATED), free)
        };
        Some(Self {
            shapes: [fixed[0].tile(from.shape), fixed[1].tile(to.shape)],
            layouts: [from.layout, to.layout].map(own),
            kept,
        })
    }
}

/// The digits of the other axis, and those of `axis` whose blocks they divide.
fn fixed_digits(layout: Layout, axis: Axis) -> Layout {
    let is_fixed = |digit: Digit, spread: Spread| {
        let inner =
            |(dim, _)| layout.splits_of(dim).take_while(|split| split.0 != digit).any(|split| split.0.axis != axis);
        digit.axis != axis || spread.split().is_some_and(inner)
    };
    layout
        .map_digits(|digit, spread| if is_fixed(digit, spread) { spread } else { Spread::Replicated })
        .in_order(Order::ROW_MAJOR)
}
