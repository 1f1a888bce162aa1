//! Carries a layout through a reshape. A block is a span of consecutive elements, under either shape.

use super::is_nested;
use crate::{Axis, Layout, Spread};

fn product(dims: &[usize]) -> usize {
    dims.iter().product()
}

/// The layout under which a reshape from `from` to `to` leaves every tile as it is, if there is one.
pub fn reshaped(layout: Layout, from: &[usize], to: &[usize]) -> Option<Layout> {
    let span = |dim: usize, block: usize| block * product(&from[dim + 1..]);
    let split = |twin: usize, span: usize| {
        let inner = product(&to[twin + 1..]);
        span.is_multiple_of(inner).then_some(Spread::Split { dim: twin, block: span / inner })
    };
    let carry = |spread| match spread {
        Spread::Split { dim, block } if from[dim] > 1 => {
            let twin = (0..to.len()).find(|&twin| to[twin] > 1 && product(&to[..twin]) == product(&from[..dim]))?;
            split(twin, span(dim, block))
        }
        Spread::Replicated | Spread::Owner(_) => Some(spread),
        _ => None,
    };
    let y = carry(layout.y)?;
    // x may divide y's span: within y's dimension or, where y takes one index, along the next.
    let inside = || {
        let ((dim, block), (outer, rows)) = (layout.split(Axis::X)?, layout.split(Axis::Y)?);
        let follows = outer < dim && rows == 1 && product(&from[outer + 1..dim]) == 1;
        (is_nested(layout) || follows && from[dim].is_multiple_of(block)).then_some(())?;
        let Spread::Split { dim: twin, block: twin_rows } = y else { return None };
        let next = (twin + 1..to.len()).find(|&next| to[next] > 1).filter(|_| twin_rows == 1);
        split(next.unwrap_or(twin), span(dim, block))
    };
    Some(Layout { x: carry(layout.x).or_else(inside)?, y })
}
