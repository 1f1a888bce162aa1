//! A layout as an artifact stores it: the role of x, then that of y. Further digits and an order are further kinds of role, so
//! a layout that has neither keeps the bytes of version 1.

use serde::{Deserialize, Serialize};

use super::{Axis, Order, Spread};

#[derive(Serialize, Deserialize)]
pub struct Layout {
    x: Along,
    y: Along,
}

#[derive(Serialize, Deserialize)]
enum Along {
    Split {
        dim: usize,
        block: usize,
    },
    Replicated,
    Owner(usize),
    Partial {
        over: usize,
        block: usize,
        count: usize,
    },
    Window {
        dim: usize,
        block: usize,
        extent: usize,
    },
    /// Each digit with its radix, the lowest first. Both axes list the tile's order, which is empty if it is row-major.
    Digits {
        digits: Vec<(Option<usize>, Spread)>,
        order: Vec<usize>,
    },
}

impl From<super::Layout> for Layout {
    fn from(layout: super::Layout) -> Self {
        let [x, y] = Axis::BOTH.map(|axis| match layout.along(axis) {
            _ if !layout.is_plain() => Along::Digits {
                digits: layout.digits_along(axis).map(|(digit, spread)| (digit.radix, spread)).collect(),
                order: layout.order.listed().unwrap_or_default(),
            },
            Spread::Split { dim, block } => Along::Split { dim, block },
            Spread::Replicated => Along::Replicated,
            Spread::Owner(at) => Along::Owner(at),
            Spread::Partial { over, block, count } => Along::Partial { over, block, count },
            Spread::Window { dim, block, extent } => Along::Window { dim, block, extent },
        });
        Self { x, y }
    }
}

impl TryFrom<Layout> for super::Layout {
    type Error = &'static str;

    fn try_from(Layout { x, y }: Layout) -> Result<Self, Self::Error> {
        let read = |layout: Self, (axis, along): (Axis, Along)| {
            let spread = match along {
                Along::Split { dim, block } => Spread::Split { dim, block },
                Along::Replicated => Spread::Replicated,
                Along::Owner(at) => Spread::Owner(at),
                Along::Partial { over, block, count } => Spread::Partial { over, block, count },
                Along::Window { dim, block, extent } => Spread::Window { dim, block, extent },
                Along::Digits { digits, order } => {
                    return Some(layout.with_digits(axis, digits)?.in_order(Order::new(&order)?));
                }
            };
            Some(layout.with(axis, spread))
        };
        Axis::BOTH
            .into_iter()
            .zip([x, y])
            .try_fold(Self::REPLICATED, read)
            .ok_or("a layout has unsound digits or no order")
    }
}
