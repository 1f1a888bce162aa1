//! The cheapest steps from one layout of a tensor to another.
//!
//! Each axis is mended in turn, by one or two steps along its lines. A transpose and the general exchange mend both at once.

use std::cell::RefCell;
use std::hash::Hash;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use waferc_ir::dist::{self, Placed};
use waferc_ir::{Axis, Digit, Element, Layout, Spread};

use crate::rent::Rent;
use crate::solve::IMPOSSIBLE;
use crate::{Cost, Costs, Reshard, digits, layouts};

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
    /// The same elements in the same order, in tiles of any size.
    Containing,
    /// Covering, with blocks of any size along the lowest digit of this axis.
    Panels(Axis),
    /// The reader takes it from wherever it is, by an exchange; the layout is its result's.
    Exchanged,
    /// The reader knows its values, and does not read it.
    Unread,
}

impl Need {
    pub fn new(layout: Layout, fit: Fit) -> Self {
        Self { layout: if matches!(fit, Fit::Panels(_) | Fit::Exact) { layout } else { layout.merged() }, fit }
    }

    /// Whether the tensor lies in this layout while its reader runs.
    pub fn takes_memory(&self) -> bool {
        !matches!(self.fit, Fit::Exchanged | Fit::Unread)
    }

    pub fn is_met_by(&self, have: Placed<'_>) -> bool {
        match self.fit {
            Fit::Exact => have.layout == self.layout,
            Fit::Covering => have.covers(self.layout),
            Fit::Containing => {
                have.layout.order == self.layout.order && dist::contains(have.layout, self.layout, have.shape)
            }
            Fit::Panels(axis) => {
                let (whole, dim) =
                    (self.layout.with(axis, Spread::Replicated), self.layout.split(axis).map_or(0, |split| split.0));
                have.layout.order == whole.order && dist::swept_axis(have, whole, dim) == Some(axis)
            }
            Fit::Exchanged => !dist::is_windowed(have.layout),
            Fit::Unread => true,
        }
    }
}

/// Steps, each with the layout that it leaves, and what they cost together.
#[derive(Clone, Default)]
pub struct Path {
    pub steps: Vec<(Reshard, Layout)>,
    pub cost: Cost,
}

impl Path {
    fn then(&self, next: &Self) -> Self {
        let (a, b) = (self.cost, next.cost);
        let cost = Cost { cycles: a.cycles + b.cycles, bytes: a.bytes.max(b.bytes), lasting: a.lasting + b.lasting };
        Self { steps: [&self.steps[..], &next.steps].concat(), cost }
    }
}

/// Gives equal things one small number.
struct Numbers<T>(RefCell<FxHashMap<T, u32>>);

impl<T: Hash + Eq> Numbers<T> {
    fn of(&self, item: T) -> u32 {
        let mut known = self.0.borrow_mut();
        let next = known.len() as u32;
        *known.entry(item).or_insert(next)
    }
}

/// The costs of single steps. They hold at any price of memory.
pub struct Steps<'a> {
    pub costs: &'a dyn Costs,
    tensors: Numbers<(Element, &'a [usize])>,
    layouts: Numbers<Layout>,
    known: RefCell<FxHashMap<StepKey, Option<Cost>>>,
}

/// The numbers of a tensor and of two layouts, and the step between them.
type StepKey = ([u32; 3], Reshard);

impl<'a> Steps<'a> {
    pub fn new(costs: &'a dyn Costs) -> Self {
        Self {
            costs,
            tensors: Numbers(RefCell::default()),
            layouts: Numbers(RefCell::default()),
            known: RefCell::default(),
        }
    }
}

impl Prices<'_> {
    /// How many steps have been planned for paths, and how many paths sought.
    pub fn effort(&self) -> [usize; 2] {
        [self.steps.known.borrow().len(), self.known.borrow().len()]
    }
}

type Paths = FxHashMap<([u32; 3], Fit), Option<Rc<Path>>>;

/// The cheapest paths at one rent.
pub struct Prices<'a> {
    steps: Rc<Steps<'a>>,
    pub costs: &'a dyn Costs,
    rent: Rent,
    known: RefCell<Paths>,
}

impl<'a> Prices<'a> {
    pub fn new(steps: Rc<Steps<'a>>, byte: f64) -> Self {
        Self { costs: steps.costs, rent: Rent::flat(byte, steps.costs.room()), steps, known: RefCell::default() }
    }

    /// There is none from a window that does not serve as it is.
    pub fn reshard(&self, from: Placed<'a>, need: Need) -> Option<Cost> {
        if need.is_met_by(from) { Some(Cost::default()) } else { self.path(from, need).map(|path| path.cost) }
    }

    pub fn path(&self, from: Placed<'a>, need: Need) -> Option<Rc<Path>> {
        Finder { prices: self, tensor: from, number: self.steps.tensors.of((from.element, from.shape)) }
            .path(from.layout, need)
    }
}

/// Finds the paths of one tensor.
struct Finder<'a, 'p> {
    prices: &'p Prices<'a>,
    tensor: Placed<'a>,
    number: u32,
}

impl Finder<'_, '_> {
    fn key(&self, from: Layout, to: Layout) -> [u32; 3] {
        [self.number, self.prices.steps.layouts.of(from), self.prices.steps.layouts.of(to)]
    }

    fn suits(&self, layout: Layout) -> bool {
        layout.suits(self.tensor.shape, self.prices.costs.size())
    }

    fn path(&self, have: Layout, need: Need) -> Option<Rc<Path>> {
        let key = (self.key(have, need.layout), need.fit);
        if let Some(known) = self.prices.known.borrow().get(&key) {
            return known.clone();
        }
        // A search that comes back to where it started finds nothing there.
        self.prices.known.borrow_mut().insert(key, None);
        let found = self.search(have, need).map(Rc::new);
        self.prices.known.borrow_mut().insert(key, found.clone());
        found
    }

    /// One step, if it can be taken.
    fn step(&self, kind: Reshard, from: Layout, to: Layout) -> Option<Path> {
        let (Steps { costs, known, .. }, [old, new]) =
            (&*self.prices.steps, [from, to].map(|layout| self.tensor.under(layout)));
        let cost = || {
            let is_sound = match kind {
                _ if !self.suits(to) => false,
                Reshard::Narrow => dist::contains(from, to, old.shape),
                Reshard::Reblock(_) => true,
                Reshard::Exchange => dist::can_exchange(from, to),
                _ => dist::segment_agrees(&kind.op(old.shape), &[old, new], costs.size()),
            };
            let cost = is_sound.then(|| costs.reshard(kind, old, to)).filter(|cost| cost.cycles < IMPOSSIBLE)?;
            let is_in_place = matches!(kind, Reshard::Multicast(_)) || kind == Reshard::Narrow && old.covers(to);
            Some(Cost { bytes: cost.bytes + if is_in_place { 0.0 } else { new.bytes() }, ..cost })
        };
        let cost = (*known.borrow_mut().entry((self.key(from, to), kind)).or_insert_with(cost))?;
        Some(Path { steps: vec![(kind, to)], cost })
    }

    /// Goes on from the end of a path, until a need is met.
    fn onward(&self, path: Option<Path>, need: Need) -> Option<Path> {
        let path = path?;
        Some(path.then(&*self.path(path.steps.last()?.1, need)?))
    }

    fn via(&self, have: Layout, stop: Layout, need: Need) -> Option<Path> {
        let stop = stop.merged();
        (stop != have && stop != need.layout && self.suits(stop)).then_some(())?;
        self.onward(self.path(have, Need::new(stop, Fit::Exact)).map(Rc::unwrap_or_clone), need)
    }

    fn cheapest(&self, paths: impl IntoIterator<Item = Option<Path>>) -> Option<Path> {
        layouts::cheapest(
            paths.into_iter().flatten().map(|path| (self.prices.rent.reshard(path.cost, 1.0, 1.0).0, path)),
        )
        .map(|(_, path)| path)
    }

    fn search(&self, have: Layout, need: Need) -> Option<Path> {
        let (want, shape) = (need.layout, self.tensor.shape);
        if need.is_met_by(self.tensor.under(have)) {
            return Some(Path::default());
        } else if dist::is_windowed(have) {
            return None;
        } else if dist::is_windowed(want) {
            // A window comes from its blocks by a shift, or is part of a whole that every PE has.
            let blocks = layouts::without_halos(want).merged();
            let shifted = self
                .suits(blocks)
                .then(|| self.path(have, Need::new(blocks, Fit::Covering)))
                .flatten()
                .and_then(|path| {
                    Some(path.then(&self.step(Reshard::Halo, path.steps.last().map_or(have, |last| last.1), want)?))
                });
            let whole = (need.fit == Fit::Containing)
                .then(|| self.path(have, Need::new(layouts::whole_windows(want), Fit::Containing)));
            return self.cheapest([shifted, whole.flatten().map(Rc::unwrap_or_clone)]);
        } else if dist::contains(have, want, shape) {
            return self.step(Reshard::Narrow, have, want);
        } else if have.order != want.order {
            // The smaller of the two tiles is reordered.
            let is_early = self.tensor.under(have).elements() <= self.tensor.under(want).elements();
            return self.via(have, if is_early { have.in_order(want.order) } else { want.in_order(have.order) }, need);
        }
        let differs = |&axis: &Axis| have.with_axis_of(axis, want) != have;
        let mut paths = Vec::new();
        match Vec::from_iter(Axis::BOTH.into_iter().filter(differs))[..] {
            [axis] => self.along(have, need, axis, &mut paths),
            _ => paths.extend(Axis::BOTH.map(|first| self.via(have, have.with_axis_of(first, want), need))),
        }
        // Where both axes split one dimension, the inner may have to be gathered before the outer can change.
        if paths.iter().all(Option::is_none) || dist::is_nested(have) || dist::is_nested(want) {
            for axis in Axis::BOTH {
                let [old, new] = [have, want].map(|layout| layout.with_axis_of(axis, Layout::REPLICATED).merged());
                paths.push(if old == have { self.via(have, new, need) } else { self.via(have, old, need) });
            }
        }
        paths.push(self.transposed(have, need));
        let best = self.cheapest(paths);
        let price = best.as_ref().map_or(f64::INFINITY, |path| self.prices.rent.reshard(path.cost, 1.0, 1.0).0);
        self.cheapest([best, self.exchanged(have, need, price)])
    }

    /// The ways to mend the one axis on which a tensor is wrong.
    fn along(&self, have: Layout, need: Need, axis: Axis, paths: &mut Vec<Option<Path>>) {
        let (want, shape, size) = (need.layout, self.tensor.shape, self.prices.costs.size());
        paths.push(self.step(Reshard::Reblock(axis), have, want));
        let Some([old, new]) = dist::aligned(have, want, shape) else { return };
        let lowest = |spread| old.with(axis, spread).merged();
        let (gathered, owned, is_enough) =
            (lowest(Spread::Replicated), lowest(Spread::Owner(0)), |layout| dist::contains(layout, want, shape));
        let ending = |path: Option<Path>| self.onward(path, need);
        match (old.along(axis), new.along(axis)) {
            (Spread::Split { .. }, Spread::Owner(0)) if owned == want => {
                paths.push(self.step(Reshard::Collect(axis), have, want))
            }
            (Spread::Split { .. }, wanted) if is_enough(gathered) => {
                paths.push(wanted.split().and_then(|_| self.step(Reshard::AllToAll(axis), have, want)));
                paths.push(ending(
                    self.step(Reshard::Collect(axis), have, owned)
                        .and_then(|path| Some(path.then(&self.step(Reshard::Multicast(axis), owned, gathered)?))),
                ));
                paths.push(ending(self.step(Reshard::AllGather(axis), have, gathered)));
            }
            (Spread::Owner(_), _) if is_enough(gathered) => {
                paths.push(ending(self.step(Reshard::Multicast(axis), have, gathered)))
            }
            // Routers make the copies along the lowest digit, once the higher digits are right.
            (own, Spread::Replicated) if own != Spread::Replicated => {
                let digit = Digit { radix: want.segment()[axis as usize], ..Digit::whole(axis) };
                let spreads = have
                    .digits_along(axis)
                    .filter_map(|role| digits::divided(want, digit, role.1.split()?.0, shape, size));
                let stops = layouts::distinct(spreads.chain([new.with(axis, own)]));
                paths.extend(stops.into_iter().map(|stop| self.via(have, stop, need)));
            }
            // The lowest digit is right if it has copies, and otherwise the higher digits come first.
            (own, wanted) if own != wanted && own != Spread::Replicated => {
                paths.push(self.via(have, new.with(axis, own), need))
            }
            _ => {}
        }
    }

    fn transposed(&self, have: Layout, need: Need) -> Option<Path> {
        let [x, y] = Axis::BOTH
            .map(|axis| if have.along(axis) == Spread::Replicated { Spread::Owner(0) } else { have.along(axis) });
        let is_crossed = |spread: Spread, axis| spread.split().is_some() && spread == need.layout.along(axis);
        (is_crossed(x, Axis::Y) || is_crossed(y, Axis::X)).then_some(())?;
        let [single, swapped] = [[x, y], [y, x]].map(|[x, y]| have.with(Axis::X, x).with(Axis::Y, y).merged());
        let narrowed = if single == have { Path::default() } else { self.step(Reshard::Narrow, have, single)? };
        self.onward(Some(narrowed.then(&self.step(Reshard::Transpose, single, swapped)?)), need)
    }

    /// The general exchange leaves one copy, and multicasts make the others. It is passed over if it cannot beat a `price`.
    fn exchanged(&self, have: Layout, need: Need, price: f64) -> Option<Path> {
        (have.is_plain() && need.layout.is_plain()).then_some(())?;
        let is_copied =
            |digit: Digit, spread| spread == Spread::Replicated && have.along(digit.axis) != Spread::Replicated;
        let single =
            need.layout.map_digits(|digit, spread| if is_copied(digit, spread) { Spread::Owner(0) } else { spread });
        let may_win = single != have && self.prices.costs.least_exchange(self.tensor.under(have), single) < price;
        self.onward(may_win.then(|| self.step(Reshard::Exchange, have, single)).flatten(), need)
    }
}
