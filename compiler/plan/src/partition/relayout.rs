//! The cheapest steps from one layout of a tensor to another.

use waferc_ir::{Axis, Layout, OpKind, Spread, dist};

use super::supply::Need;
use super::{Prices, lowest};
use crate::Placed;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hop {
    Multicast(Axis),
    Collect(Axis),
    Narrow,
    Exchange,
}

impl Hop {
    pub fn op(self) -> OpKind {
        match self {
            Self::Multicast(axis) => OpKind::Multicast(axis),
            Self::Collect(axis) => OpKind::Collect(axis),
            Self::Narrow => OpKind::Narrow,
            Self::Exchange => OpKind::Exchange(None),
        }
    }
}

/// Steps, each with the layout that it leaves.
pub type Path = Vec<(Hop, Layout)>;

impl Prices<'_> {
    pub fn relayout(&self, from: Placed<'_>, need: Need) -> (f64, Path) {
        if need.is_met_by(from.layout) {
            return (0.0, Vec::new());
        }
        let along_lines = [Axis::X, Axis::Y].into_iter().filter_map(|first| self.by_lines(from, need, first));
        let landing = landing(from.layout, need.layout);
        let exchanged = Walk::new(self, from, need).hop(Hop::Exchange, landing).spread_out().finish();
        lowest(along_lines.chain(exchanged)).expect("the exchange reaches any layout")
    }

    /// Makes the tensor whole along each axis on which it is wrong, starting with `first`, and keeps the part needed.
    fn by_lines(&self, from: Placed<'_>, need: Need, first: Axis) -> Option<(f64, Path)> {
        // Under a different y, the same x would stand for other elements.
        let shifted = (dist::is_nested(from.layout) || dist::is_nested(need.layout)) && from.layout.y != need.layout.y;
        let mut walk = Walk::new(self, from, need);
        for axis in [first, first.other()] {
            let (have, want) = (walk.at.layout.along(axis), need.layout.along(axis));
            if have == want && !(shifted && axis == Axis::X && matches!(have, Spread::Split { .. })) {
                continue;
            }
            if matches!(have, Spread::Split { .. }) {
                dist::can_collect(walk.at.layout, axis).then_some(())?;
                walk = walk.change(Hop::Collect(axis), axis, Spread::Owner(0));
            }
            if walk.at.layout.along(axis) == Spread::Owner(0) && want != Spread::Owner(0) {
                walk = walk.change(Hop::Multicast(axis), axis, Spread::Replicated);
            }
            // Dropping the rest early leaves less to move along the other axis.
            let part = walk.at.layout.with(axis, want);
            if axis == first && !dist::is_nested(part) && !dist::is_nested(need.layout) && part != walk.at.layout {
                walk = walk.hop(Hop::Narrow, part);
            }
        }
        walk.finish()
    }
}

/// Where an exchange from `from` should leave a tensor that is wanted in `to`: multicasts make the copies.
pub fn landing(from: Layout, to: Layout) -> Layout {
    let copied = |&axis: &Axis| to.along(axis) == Spread::Replicated && from.along(axis) != Spread::Replicated;
    Axis::BOTH.into_iter().filter(copied).fold(to, |layout, axis| layout.with(axis, Spread::Owner(0)))
}

/// A path in the making. It ignores further steps once the need is met.
struct Walk<'a> {
    prices: &'a Prices<'a>,
    at: Placed<'a>,
    need: Need,
    price: f64,
    path: Path,
}

impl<'a> Walk<'a> {
    fn new(prices: &'a Prices<'a>, at: Placed<'a>, need: Need) -> Self {
        Self { prices, at, need, price: 0.0, path: Vec::new() }
    }

    fn change(self, hop: Hop, axis: Axis, spread: Spread) -> Self {
        let layout = self.at.layout.with(axis, spread);
        self.hop(hop, layout)
    }

    fn hop(mut self, hop: Hop, layout: Layout) -> Self {
        if self.need.is_met_by(self.at.layout) {
            return self;
        }
        let (costs, next) = (self.prices.costs, self.at.under(layout));
        let memory = self.prices.memory(next.bytes());
        self.price += match hop {
            Hop::Multicast(axis) => costs.multicast(self.at, axis),
            Hop::Collect(axis) => costs.collect(self.at, axis) + memory,
            Hop::Narrow if dist::covers(self.at.layout, layout) => 0.0,
            Hop::Narrow => costs.copy(next) + memory,
            Hop::Exchange => costs.exchange(self.at, next, None) + memory,
        };
        self.path.push((hop, layout));
        Self { at: next, ..self }
    }

    fn spread_out(mut self) -> Self {
        for axis in Axis::BOTH {
            if self.at.layout.along(axis) != self.need.layout.along(axis) {
                self = self.change(Hop::Multicast(axis), axis, Spread::Replicated);
            }
        }
        self
    }

    fn finish(self) -> Option<(f64, Path)> {
        let need = self.need.layout;
        dist::contains(self.at.layout, need).then(|| self.hop(Hop::Narrow, need)).map(|walk| (walk.price, walk.path))
    }
}
