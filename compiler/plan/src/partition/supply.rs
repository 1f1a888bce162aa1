//! Prices and provides a value in the layout that a reader needs.

use waferc_ir::{Axis, Layout, Op, OpKind, Port, Spread, Value, dist};

use super::relayout::{Path, landing};
use super::{Holding, Maker, Partitioner, lowest, options};
use crate::Placed;

/// Arguments and constants hold their memory from the start, and so for longer than a temporary does.
const RESIDENT_FACTOR: f64 = 3.0;
/// The cycles that one use of a relayout is expected to save, at most, if it is kept for later readers.
const WORTH_KEEPING: f64 = 2000.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Need {
    pub layout: Layout,
    fit: Fit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Fit {
    Exact,
    Covering,
    Containing,
}

impl Need {
    pub fn exactly(layout: Layout) -> Self {
        Self { layout, fit: Fit::Exact }
    }

    /// The same tiles, on these PEs at least.
    pub fn tiles(layout: Layout) -> Self {
        Self { layout, fit: Fit::Covering }
    }

    /// The same elements, in tiles of any size.
    pub fn elements(layout: Layout) -> Self {
        Self { layout, fit: Fit::Containing }
    }

    pub fn is_met_by(&self, have: Layout) -> bool {
        match self.fit {
            Fit::Exact => have == self.layout,
            Fit::Covering => dist::covers(have, self.layout),
            Fit::Containing => dist::contains(have, self.layout),
        }
    }
}

/// Where a way to a value starts.
enum Origin {
    Version(Value),
    /// Its maker yields it in this layout, with nothing moved between PEs but to supply the maker's operands.
    Made(Layout),
    /// Its maker, a move, runs as an exchange into this layout.
    Exchanged(Layout),
}

struct Way {
    origin: Origin,
    path: Path,
}

impl<'a> Partitioner<'a> {
    pub(super) fn price(&self, value: Value, need: Need) -> f64 {
        self.way(value, need).0
    }

    pub(super) fn supply(&mut self, value: Value, need: Need) -> Value {
        let (_, Way { origin, path }) = self.way(value, need);
        let mut version = match origin {
            Origin::Version(version) => version,
            Origin::Made(layout) => self.make(value, layout, false),
            Origin::Exchanged(layout) => self.make(value, layout, true),
        };
        for (hop, layout) in path {
            version = self.out.op(hop.op(), &[version], vec![self.tensor(value, layout)])[0];
            if self.prices.memory(Placed::from(&self.out.graph[version]).bytes()) <= WORTH_KEEPING {
                self.record(&[value], &[version]);
            }
        }
        version
    }

    /// The value's original, which is first given the layout that suits the value itself, if it has none.
    pub(super) fn settle(&mut self, value: Value) -> Value {
        match self.holding(value) {
            Holding { maker: Some(Maker::Argument(_)), .. } => self.make(value, self.natural_layout(value), false),
            Holding { versions, .. } if !versions.is_empty() => versions[0].0,
            _ => self.supply(value, Need::exactly(self.natural_layout(value))),
        }
    }

    pub(super) fn natural_layout(&self, value: Value) -> Layout {
        match self.holding(value) {
            holding if !holding.versions.is_empty() => self.out.graph[holding.versions[0].0].spread(),
            Holding { maker: Some(Maker::Argument(port)), .. } => {
                let tensor = &self.source[value];
                let bytes = |layout| (Placed::new(tensor, layout).bytes(), layout);
                lowest(self.plain_layouts(value, port).into_iter().map(bytes)).expect("some layout is plain").1
            }
            _ => self.cheapest(value, self.layouts_for(value)),
        }
    }

    /// The layout in which it is cheapest to have the value and to pass over it once.
    pub(super) fn cheapest(&self, value: Value, layouts: Vec<Layout>) -> Layout {
        let pass = |layout| Placed::new(&self.source[value], layout).elements();
        let priced = |layout| (self.price(value, Need::exactly(layout)) + pass(layout), layout);
        lowest(layouts.into_iter().map(priced)).expect("a tensor can always have one owner").1
    }

    pub(super) fn layouts_for(&self, value: Value) -> Vec<Layout> {
        let shape = &self.source[value].shape;
        options::layouts(shape, &Vec::from_iter(0..shape.len()), shape.len(), self.size(), &self.at_hand(value))
    }

    /// The layouts that the value has, or could have with nothing moved.
    pub(super) fn at_hand(&self, value: Value) -> Vec<Layout> {
        let Holding { versions, maker } = self.holding(value);
        let mut layouts: Vec<_> = versions.iter().map(|&(version, _)| self.out.graph[version].spread()).collect();
        match maker {
            Some(Maker::Op(op)) if !op.operands.is_empty() => {
                let (from, to) = (&self.source[op.operands[0]].shape, &self.source[value].shape);
                let carry =
                    |layout| if op.kind == OpKind::Reshape { dist::reshaped(layout, from, to) } else { Some(layout) };
                layouts.extend(self.at_hand(op.operands[0]).into_iter().filter_map(carry));
            }
            Some(Maker::Argument(port)) if port.shards.is_some() => {
                layouts.extend(options::on_devices(&self.source[value].shape, self.size(), &[Layout::REPLICATED]));
            }
            _ => {}
        }
        layouts
    }

    fn way(&self, value: Value, need: Need) -> (f64, Way) {
        let Holding { versions, maker } = self.holding(value);
        let held = versions.iter().map(|&(v, _)| (0.0, Origin::Version(v), self.out.graph[v].spread()));
        let made = match *maker {
            Some(Maker::Argument(port)) => self.loads(value, Some(port), need.layout),
            Some(Maker::Op(op)) => self.makings(op, need.layout),
            None => Vec::new(),
        };
        let onward = |(price, origin, layout): (f64, Origin, Layout)| {
            let (rest, path) = self.prices.relayout(Placed::new(&self.source[value], layout), need);
            (price + rest, Way { origin, path })
        };
        lowest(held.chain(made).map(onward)).expect("a value in scope has a version or a maker")
    }

    /// Ways for the host to load an argument or, with no port, a constant: as it is needed, or spread further to save memory.
    fn loads(&self, value: Value, port: Option<&Port>, wanted: Layout) -> Vec<(f64, Origin, Layout)> {
        let tensor = &self.source[value];
        let sharded = port.is_some_and(|port| port.shards.is_some());
        let may_copy = port.is_none_or(|port| port.weight) && !sharded;
        let mut layouts = vec![if may_copy { wanted } else { dist::single(wanted) }];
        for axis in Axis::BOTH.into_iter().filter(|&axis| wanted.split(axis).is_none()) {
            let spread = |layout: &Layout| self.spread_further(&tensor.shape, *layout, axis);
            layouts.extend(layouts.iter().filter_map(spread).collect::<Vec<_>>());
        }
        if sharded {
            layouts.push(dist::single(Layout::REPLICATED));
            layouts = options::on_devices(&tensor.shape, self.size(), &layouts);
        }
        let price = |layout| RESIDENT_FACTOR * self.prices.memory(Placed::new(tensor, layout).bytes());
        layouts.into_iter().map(|layout| (price(layout), Origin::Made(layout), layout)).collect()
    }

    /// The layout with the smallest tile that differs from `layout` only by a split along `axis`.
    fn spread_further(&self, shape: &[usize], layout: Layout, axis: Axis) -> Option<Layout> {
        let (tile, size) = (layout.tile(shape), self.size());
        let split = |dim: usize| {
            let least = tile[dim].div_ceil(size[axis as usize]);
            let further = |block| layout.with(axis, Spread::Split { dim, block });
            let inside = layout.splits_of(dim).next().is_some();
            // Inside y's blocks, x's must come out even; and y cannot divide x's.
            let block =
                (least..tile[dim].min(4 * least)).find(|block| !inside || axis == Axis::X && tile[dim] % block == 0)?;
            Some((block as f64 / tile[dim] as f64, further(block)))
        };
        lowest((0..shape.len()).filter_map(split)).map(|(_, layout)| layout)
    }

    /// Ways for a waiting op to run.
    fn makings(&self, op: &Op, wanted: Layout) -> Vec<(f64, Origin, Layout)> {
        let (value, costs) = (op.results[0], self.prices.costs);
        let placed = |layout| Placed::new(&self.source[value], layout);
        let memory = |layout| self.prices.memory(placed(layout).bytes());
        match &op.kind {
            OpKind::Constant(_) => return self.loads(value, None, wanted),
            OpKind::Kernel(_) => {
                return vec![(costs.copy(placed(wanted)) + memory(wanted), Origin::Made(wanted), wanted)];
            }
            _ => {}
        }
        let mut ways = Vec::new();
        for layout in options::distinct([wanted].into_iter().chain(self.at_hand(value))) {
            let Some(needs) = self.local_needs(op, layout) else { continue };
            let own = if op.kind == OpKind::Reshape { 0.0 } else { costs.copy(placed(layout)) + memory(layout) };
            let operands: f64 = op.operands.iter().zip(needs).map(|(&operand, need)| self.price(operand, need)).sum();
            ways.push((own + operands, Origin::Made(layout), layout));
        }
        let sources: Vec<_> =
            op.operands.iter().map(|&v| Placed::new(&self.source[v], self.exchange_source(v))).collect();
        let layout = sources.iter().fold(wanted, |layout, source| landing(source.layout, layout));
        let piece = |at: usize| if let OpKind::Move(moved) = &op.kind { Some(&moved.pieces[at]) } else { None };
        let cycles: f64 = (0..sources.len()).map(|at| costs.exchange(sources[at], placed(layout), piece(at))).sum();
        ways.push((cycles + memory(layout), Origin::Exchanged(layout), layout));
        ways
    }

    /// The layout from which an exchange reads a value that is no waiting move.
    fn exchange_source(&self, value: Value) -> Layout {
        let holding = self.holding(value);
        if let Some(&(version, _)) = holding.versions.first() {
            return self.out.graph[version].spread();
        }
        let shape = &self.source[value].shape;
        let whole = dist::single(Layout::REPLICATED);
        let further = |layout, axis| self.spread_further(shape, layout, axis).unwrap_or(layout);
        let spread = further(further(whole, Axis::Y), Axis::X);
        match holding.maker {
            Some(Maker::Argument(port)) if port.shards.is_some() => {
                let choices = [spread, further(whole, Axis::X), further(whole, Axis::Y), whole];
                options::on_devices(shape, self.size(), &choices)[0]
            }
            _ => spread,
        }
    }

    /// What a move or reshape needs of its operands to yield `layout` with nothing moved between PEs.
    fn local_needs(&self, op: &Op, layout: Layout) -> Option<Vec<Need>> {
        let to = &self.source[op.results[0]].shape;
        let from = |at: usize| &self.source[op.operands[at]].shape;
        layout.suits(to, self.size()).then_some(())?;
        match &op.kind {
            OpKind::Move(moved) => {
                let local =
                    moved.pieces.iter().enumerate().all(|(at, piece)| dist::is_local(piece, from(at), to, layout));
                local.then(|| vec![Need::tiles(layout); op.operands.len()])
            }
            _ => dist::reshaped(layout, to, from(0)).map(|layout| vec![Need::exactly(layout)]),
        }
    }

    fn make(&mut self, value: Value, layout: Layout, exchanged: bool) -> Value {
        let tensor = self.tensor(value, layout);
        let Some(Maker::Op(op)) = self.holding(value).maker else {
            let version = self.out.graph.add(tensor);
            self.holdings[value.0 as usize] = Holding { versions: vec![(version, 0)], maker: None };
            return version;
        };
        let (kind, needs) = match &op.kind {
            kind if op.operands.is_empty() => (kind.clone(), Vec::new()),
            kind if exchanged => {
                let moved = if let OpKind::Move(moved) = kind { Some(moved.clone()) } else { None };
                (OpKind::Exchange(moved), op.operands.iter().map(|&v| Need::exactly(self.exchange_source(v))).collect())
            }
            kind => (kind.clone(), self.local_needs(op, layout).expect("it was priced")),
        };
        let reader = std::mem::replace(&mut self.out.location, op.location.clone());
        let operands: Vec<_> =
            op.operands.iter().zip(needs).map(|(&operand, need)| self.supply(operand, need)).collect();
        let version = self.out.op(kind, &operands, vec![tensor])[0];
        self.out.location = reader;
        // A splat is cheaper to make again than to keep; a move is not.
        if !matches!(op.kind, OpKind::Kernel(_)) {
            self.record(&[value], &[version]);
        }
        if !op.operands.is_empty() {
            self.holdings[value.0 as usize].maker = None;
        }
        version
    }
}
