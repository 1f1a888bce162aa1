//! Carries a layout through a reshape. A block is a span of consecutive elements, under either shape.

use crate::{Digit, Layout, Order, Spread, row_major_strides};

/// The layout under which a reshape from `from` to `to` leaves every tile as it is, if there is one. A digit whose blocks
/// lie within the rows of a new dimension is cut in two.
pub fn reshaped(layout: Layout, from: &[usize], to: &[usize]) -> Option<Layout> {
    let is_sound = |spread| {
        matches!(spread, Spread::Replicated | Spread::Owner(_)) || spread.split().is_some_and(|it| from[it.0] > 1)
    };
    (layout.order == Order::ROW_MAJOR && !layout.has(|spread| !is_sound(spread))).then_some(())?;
    let ([old, new], mut carried, mut left) = ([from, to].map(row_major_strides), layout, to.to_vec());
    let mut roles: Vec<(Digit, Spread)> = Vec::new();
    for dim in 0..from.len() {
        // The elements that the next digit divides.
        let mut whole = from[dim] * old[dim];
        for (digit, block) in layout.splits_of(dim).rev() {
            let span = block * old[dim];
            // Dimensions that are not split must have the same elements before them on both sides.
            let before = |tile: &[usize], dim: usize| tile[..dim].iter().product::<usize>();
            let is_twin = |&twin: &usize| left[twin] > 1 && left[twin] * new[twin] == whole;
            let twin =
                (0..to.len()).find(is_twin).filter(|&twin| before(&left, twin) == before(&layout.tile(from), dim))?;
            if !span.is_multiple_of(new[twin]) {
                let radix = new[twin].is_multiple_of(span).then_some(new[twin] / span)?;
                return reshaped(
                    layout.cut(digit.axis, digit.stride * radix, from).filter(|&cut| cut != layout)?,
                    from,
                    to,
                );
            }
            (left[twin], whole) = (span / new[twin], span);
            roles.push((digit, Spread::Split { dim: twin, block: left[twin] }));
        }
    }
    roles.into_iter().for_each(|(digit, role)| carried = carried.with_role(digit, role));
    Some(carried.merged())
}
