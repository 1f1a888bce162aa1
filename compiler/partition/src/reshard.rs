//! The cheapest steps from one layout of a tensor to another.

use std::cell::RefCell;
use std::hash::Hash;

use rustc_hash::FxHashMap;
use waferc_ir::dist::{self, Placed};
use waferc_ir::{Axis, Element, Layout, Spread};

use crate::layouts::{self, cheapest};
use crate::solve::IMPOSSIBLE;
use crate::{Cost, Costs, Reshard};

/// Arguments, constants and what a loop reads from outside hold their memory for about so many times as long as a temporary.
pub const RESIDENT_FACTOR: f64 = 3.0;
/// What the code of one general exchange weighs, beside the bytes of a temporary.
pub const EXCHANGE_CODE: f64 = 400.0 * RESIDENT_FACTOR;

/// What a reader asks of a tensor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Need {
    pub layout: Layout,
    pub fit: Fit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fit {
    Exact,
    /// The same tiles, on these PEs at least.
    Covering,
    /// The same elements, in tiles of any size.
    Containing,
    /// Covering, with blocks of any size along this axis.
    Panels(Axis),
    /// The reader takes it from wherever it is, by the general exchange; the layout is its result's.
    Exchanged,
}

impl Need {
    pub fn new(layout: Layout, fit: Fit) -> Self {
        Self { layout, fit }
    }

    pub fn is_met_by(&self, have: Layout) -> bool {
        match self.fit {
            Fit::Exact => have == self.layout,
            Fit::Covering => dist::covers(have, self.layout),
            Fit::Containing => dist::contains(have, self.layout),
            Fit::Panels(axis) => {
                let dim = |layout: Layout| layout.split(axis).map(|split| split.0);
                dim(have) == dim(self.layout) && dist::covers(have.with(axis, self.layout.along(axis)), self.layout)
            }
            Fit::Exchanged => !dist::is_windowed(have),
        }
    }
}

/// Steps, each with the layout that it leaves.
pub type Path = Vec<(Reshard, Layout)>;
type Known = FxHashMap<(Layout, Need), Option<Cost>>;

pub struct Prices<'a> {
    pub costs: &'a dyn Costs,
    /// The cycles that a byte on each PE is worth.
    pub byte: f64,
    known: RefCell<FxHashMap<Element, FxHashMap<Vec<usize>, Known>>>,
}

impl<'a> Prices<'a> {
    pub fn new(costs: &'a dyn Costs, byte: f64) -> Self {
        Self { costs, byte, known: RefCell::default() }
    }

    /// What cannot fit is dear at any price of a byte.
    pub fn overflow(&self, bytes: f64) -> f64 {
        ((bytes - self.costs.room() as f64).max(0.0) * 1e3 * (1.0 + self.byte)).min(IMPOSSIBLE / 1e4)
    }

    fn once(&self, step: Cost) -> f64 {
        step.cycles + self.byte * step.bytes + self.overflow(step.bytes)
    }

    /// The price of a reshard for a reader that runs so many `times`, of a tensor that is `born` so often; and whether it
    /// is better done once for each birth, outside the reader's loop.
    pub fn placed(&self, step: Cost, times: f64, born: f64) -> (f64, bool) {
        let inside = self.once(Cost { cycles: step.cycles * times, ..step });
        let outside = self.once(Cost { cycles: step.cycles * born, bytes: step.bytes * RESIDENT_FACTOR });
        (inside.min(outside), outside < inside)
    }

    /// There is none from a window that does not serve as it is.
    pub fn reshard(&self, from: Placed<'_>, need: Need) -> Option<Cost> {
        if need.is_met_by(from.layout) {
            return Some(Cost::default());
        }
        let mut known = self.known.borrow_mut();
        let shapes = known.entry(from.element).or_default();
        if !shapes.contains_key(from.shape) {
            shapes.insert(from.shape.to_vec(), Known::default());
        }
        let known = shapes.get_mut(from.shape).expect("it is there");
        *known.entry((from.layout, need)).or_insert_with(|| self.walk(from, need, None).map(|walk| walk.step))
    }

    pub fn path(&self, from: Placed<'_>, need: Need) -> Path {
        self.walk(from, need, Some(Path::new())).and_then(|walk| walk.path).expect("it has been priced")
    }

    fn walk<'w>(&'w self, at: Placed<'w>, need: Need, path: Option<Path>) -> Option<Walk<'w>> {
        let start = Walk { prices: self, at, need, step: Cost::default(), path };
        if need.is_met_by(at.layout) || dist::is_windowed(at.layout) {
            return need.is_met_by(at.layout).then_some(start);
        }
        if !dist::is_windowed(need.layout) {
            return start.arrive();
        }
        // A window comes from its blocks by a shift, or is part of a whole that every PE has.
        let blocks = Need::new(layouts::without_halos(need.layout), Fit::Covering);
        let shifted =
            blocks.layout.suits(at.shape, self.costs.size()).then(|| Walk { need: blocks, ..start.clone() }.arrive());
        let shifted = shifted.flatten().map(|walk| Walk { need, ..walk }.then(Reshard::Halo, need.layout));
        let whole = Need::new(layouts::whole_windows(need.layout), Fit::Containing);
        let whole = (need.fit == Fit::Containing).then(|| Walk { need: whole, ..start }.arrive()).flatten();
        self.cheapest([shifted, whole])
    }

    fn cheapest<'w, const N: usize>(&self, walks: [Option<Walk<'w>>; N]) -> Option<Walk<'w>> {
        cheapest(walks.into_iter().flatten().map(|walk| (self.once(walk.step), walk))).map(|(_, walk)| walk)
    }
}

/// A path in the making. It ignores further steps once the need is met.
#[derive(Clone)]
struct Walk<'a> {
    prices: &'a Prices<'a>,
    at: Placed<'a>,
    need: Need,
    step: Cost,
    path: Option<Path>,
}

impl Walk<'_> {
    fn arrive(self) -> Option<Self> {
        let (have, want) = (self.at.layout, self.need.layout);
        let crossed = Axis::BOTH
            .into_iter()
            .any(|axis| have.split(axis).is_some() && have.along(axis) == want.along(axis.other()));
        let differ = have.x != want.x && have.y != want.y;
        self.prices.cheapest([
            self.clone().by_lines(Axis::X),
            (differ || dist::is_nested(have) || dist::is_nested(want))
                .then(|| self.clone().by_lines(Axis::Y))
                .flatten(),
            crossed.then(|| self.clone().transposed()).flatten(),
            self.exchanged(),
        ])
    }

    fn then(mut self, kind: Reshard, layout: Layout) -> Self {
        if self.need.is_met_by(self.at.layout) || layout == self.at.layout {
            return self;
        }
        let next = self.at.under(layout);
        if !(kind == Reshard::Narrow && dist::covers(self.at.layout, layout)) {
            self.step.cycles += self.prices.costs.reshard(kind, self.at, layout).min(IMPOSSIBLE / 1e3);
            self.step.bytes =
                self.step.bytes.max(if matches!(kind, Reshard::Multicast(_)) { 0.0 } else { next.bytes() });
            self.step.bytes += if kind == Reshard::Exchange { EXCHANGE_CODE } else { 0.0 };
        }
        self.path.iter_mut().for_each(|path| path.push((kind, layout)));
        Self { at: next, ..self }
    }

    fn change(self, kind: Reshard, axis: Axis, spread: Spread) -> Self {
        let layout = self.at.layout.with(axis, spread);
        self.then(kind, layout)
    }

    fn suits(&self, layout: Layout) -> bool {
        layout.suits(self.at.shape, self.prices.costs.size())
    }

    /// Mends each axis on which the tensor is wrong, starting with `first`.
    fn by_lines(mut self, first: Axis) -> Option<Self> {
        let goal = self.need.layout;
        // Under a different y, the same x would stand for other elements.
        let shifted = (dist::is_nested(self.at.layout) || dist::is_nested(goal)) && self.at.layout.y != goal.y;
        for axis in [first, first.other()] {
            let (layout, want) = (self.at.layout, goal.along(axis));
            if layout.along(axis) == want && !(shifted && axis == Axis::X && layout.split(axis).is_some()) {
                continue;
            }
            let traded = layout.with(axis, want);
            let lasts = axis == Axis::Y && !dist::is_nested(goal)
                || axis == Axis::X && (layout.y == goal.y || !dist::is_nested(traded) && !dist::is_nested(goal));
            if lasts && dist::can_all_to_all(self.at.shape, layout, traded, axis) && self.suits(traded) {
                self = self.then(Reshard::AllToAll(axis), traded);
                continue;
            }
            self = match layout.along(axis) {
                Spread::Split { .. } if !dist::can_collect(layout, axis) => return None,
                Spread::Split { .. } if want == Spread::Owner(0) => self.change(Reshard::Collect(axis), axis, want),
                Spread::Split { .. } => {
                    let collected = self.clone().change(Reshard::Collect(axis), axis, Spread::Owner(0));
                    let can_reblock = lasts && dist::can_reblock(layout, traded, axis) && self.suits(traded);
                    self.prices.cheapest([
                        Some(collected.change(Reshard::Multicast(axis), axis, Spread::Replicated)),
                        Some(self.clone().change(Reshard::AllGather(axis), axis, Spread::Replicated)),
                        can_reblock.then(|| self.clone().then(Reshard::Reblock(axis), traded)),
                    ])?
                }
                _ => self.change(Reshard::Multicast(axis), axis, Spread::Replicated),
            };
            // Dropping the rest early leaves less to move along the other axis.
            if axis == first && !dist::is_nested(traded) && !dist::is_nested(goal) {
                self = self.then(Reshard::Narrow, traded);
            }
        }
        self.finish()
    }

    fn transposed(self) -> Option<Self> {
        let single = dist::single(self.at.layout);
        let swapped = Layout { x: single.y, y: single.x };
        (dist::can_transpose(single) && self.suits(swapped)).then_some(())?;
        self.then(Reshard::Narrow, single).then(Reshard::Transpose, swapped).by_lines(Axis::X)
    }

    /// The exchange leaves one copy, and multicasts make the others.
    fn exchanged(mut self) -> Option<Self> {
        let (have, want) = (self.at.layout, self.need.layout);
        let copied = Axis::BOTH
            .into_iter()
            .filter(|&axis| want.along(axis) == Spread::Replicated && have.along(axis) != Spread::Replicated);
        self =
            self.then(Reshard::Exchange, copied.clone().fold(want, |layout, axis| layout.with(axis, Spread::Owner(0))));
        copied.fold(self, |walk, axis| walk.change(Reshard::Multicast(axis), axis, Spread::Replicated)).finish()
    }

    fn finish(self) -> Option<Self> {
        let need = self.need;
        (need.is_met_by(self.at.layout) || dist::contains(self.at.layout, need.layout))
            .then(|| self.then(Reshard::Narrow, need.layout))
    }
}
