//! Finds choices with several digits an axis, by propagating layouts from the ops that do the work.
//!
//! There are thousands for each op, and the solver can weigh a few dozen. So a pass forward keeps, for each op, those that
//! are cheapest together with the best way to supply them. Ops that are rich in work try every assignment of digits to their
//! factors, and the others follow their operands. A pass backward adds what each op's readers would like. Weights, and
//! what is computed from them alone, have only those.

use rustc_hash::FxHashMap;
use waferc_ir::dist::{self, Placed};
use waferc_ir::{Layout, Op, OpKind, Order, Value};

use crate::choices::{Choice, Chooser, Strategy};
use crate::digits::{Tiling, filling, rounded};
use crate::layouts::{distinct, without_halos};
use crate::model::{Kind, Model};
use crate::rent::Rent;
use crate::reshard::{Fit, Need, Prices};
use crate::solve::IMPOSSIBLE;
use crate::space::Space;

/// Of an op's spaces, so many are weighed with their supplies, and so many with their panels and reductions too.
const SUPPLIED: usize = 48;
const FINISHED: usize = 12;
/// A space whose tiles have more than so many times the fewest points is not weighed.
const SLACK: f64 = 1.5;
/// The same for a gather or scatter, whose cycles do not grow with its part of the table.
const LOOKUP_SLACK: f64 = 16.0;
/// An op is rich in work if it has so many points for each element of its largest tensor.
const RICH: f64 = 3.0;
/// What an element of a result's tile is expected to cost the ops after it, in cycles. It keeps results spread out.
const AFTERWARDS: f64 = 4.0;

/// A choice, and by how much the best plan through it so far is dearer than the best of all.
type Ranked = Vec<(f64, Choice)>;

pub struct Beam<'m, 'a> {
    pub model: &'m Model<'a>,
    pub chooser: &'m Chooser<'a>,
    pub prices: &'m Prices<'a>,
    pub rents: &'m [Rent],
    pub tiling: Tiling,
    /// The layouts that an op hands on to the next, in each pass. Compile time grows with the square of this.
    pub width: usize,
}

struct Passes<'b, 'm, 'a> {
    beam: &'b Beam<'m, 'a>,
    /// By node: whether it takes its layouts from its readers alone, its readers with the places of their inputs, and its choices.
    is_lazy: Vec<bool>,
    readers: Vec<Vec<(usize, usize)>>,
    ranked: Vec<Ranked>,
}

impl Beam<'_, '_> {
    /// The price of meeting a need of one of a node's inputs, from this layout.
    fn edge(&self, input: (usize, usize), layout: Layout, need: Need) -> f64 {
        let cost = self.model.supply(input, layout, need, self.prices);
        self.model.supply_price(input, need.fit, cost, &self.rents[input.0])
    }
    /// The further choices of each node.
    pub fn search(&self) -> Vec<Vec<Choice>> {
        let (model, count) = (self.model, self.model.nodes.len());
        let mut passes = Passes {
            beam: self,
            is_lazy: Vec::new(),
            readers: vec![Vec::new(); count],
            ranked: vec![Vec::new(); count],
        };
        for (number, node) in model.nodes.iter().enumerate() {
            let homes = node.inputs.iter().enumerate().filter_map(|(at, input)| Some((at, model.home(input.0)?)));
            homes.for_each(|(at, home)| passes.readers[home].push((number, at)));
        }
        (0..count).for_each(|node| passes.is_lazy.push(passes.follows_readers(node)));
        for node in 0..count {
            passes.ranked[node] =
                if model.twins[node] == node { passes.forward(node) } else { passes.ranked[model.twins[node]].clone() };
        }
        let mut done = vec![None::<usize>; count];
        for node in (0..count).rev() {
            passes.ranked[node] = match done[model.twins[node]].replace(node) {
                Some(twin) => passes.ranked[twin].clone(),
                None => passes.backward(node),
            };
        }
        // What only holds a tensor may hold it wherever that can now be made.
        for node in (0..count).filter(|&node| matches!(model.nodes[node].kind, Kind::State(_) | Kind::Result(..))) {
            let layouts =
                distinct(model.nodes[node].inputs.iter().flat_map(|input| passes.offers(input.0)).map(|offer| offer.1));
            let choices = layouts.into_iter().flat_map(|layout| model.choices_in(node, layout, self.chooser));
            passes.ranked[node].extend(choices.map(|choice| (0.0, choice)));
        }
        passes.ranked.into_iter().map(|ranked| ranked.into_iter().map(|entry| entry.1).collect()).collect()
    }
}

/// The cheapest choice for each of the best few layouts, and its leanest rival; and the least of their prices.
fn best(mut ranked: Ranked, width: usize) -> (Ranked, f64) {
    ranked.retain(|entry| entry.0 < IMPOSSIBLE);
    ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
    let layouts = Vec::from_iter(distinct(ranked.iter().map(|entry| entry.1.layout)).into_iter().take(width));
    let mut kept = Vec::new();
    for layout in layouts {
        let mut own = ranked.iter().filter(|entry| entry.1.layout == layout);
        let first = own.next().expect("it is listed");
        let leaner = own.find(|other| other.1.peak < 0.6 * first.1.peak);
        kept.extend([first].into_iter().chain(leaner).map(|entry| (entry.0 - ranked[0].0, entry.1.clone())));
    }
    (kept, ranked.first().map_or(0.0, |entry| entry.0))
}

impl<'a> Passes<'_, '_, 'a> {
    fn shape(&self, value: Value) -> &'a [usize] {
        &self.beam.model.graph[value].shape
    }

    /// Whether a node takes its layouts from its readers alone, given that of the nodes before it.
    fn follows_readers(&self, node: usize) -> bool {
        let (Beam { model, chooser, .. }, own) = (self.beam, &self.beam.model.nodes[node]);
        let is_free = |&(value, _): &(Value, f64)| {
            model.graph[value].elements() == 1
                || model.home(value).is_none_or(|home| self.is_lazy.get(home) == Some(&true))
        };
        let looks_up = |&(reader, at): &(usize, usize)| {
            at == 0
                && matches!(
                    model.nodes[reader].kind,
                    Kind::Op(Op { kind: OpKind::Gather(_) | OpKind::Scatter { .. }, .. })
                )
        };
        match own.kind {
            Kind::Load(..) => true,
            // A stack that a loop carries, such as a cache, and its rows.
            Kind::State(_) => is_free(&own.inputs[0]) && self.readers[node].iter().any(looks_up),
            Kind::Op(op) if chooser.rows.are_taken_by(op) => true,
            Kind::Op(op @ Op { kind: OpKind::Gather(_), .. }) => {
                own.inputs.iter().all(is_free)
                    && op.operands[1..].iter().all(|&start| model.graph[start].elements() == 1)
            }
            Kind::Op(op) => {
                own.inputs.iter().all(is_free) && Space::of(model.graph, op).is_none_or(|space| !space.combines())
            }
            _ => false,
        }
    }

    /// The layouts that a value may come in, each with its regret.
    fn offers(&self, value: Value) -> Vec<(f64, Layout)> {
        let Some(home) = self.beam.model.home(value) else { return Vec::new() };
        let mut offers: Vec<(f64, Layout)> = Vec::new();
        for (regret, choice) in &self.ranked[home] {
            if offers.iter().all(|offer| offer.1 != choice.layout) {
                offers.push((regret / self.readers[home].len() as f64, choice.layout));
            }
        }
        offers
    }

    /// The least price of meeting a need of one input. With `is_rough`, only cycles count, as panels may yet spare the memory.
    fn supply(&self, node: usize, at: usize, need: Need, is_rough: bool) -> f64 {
        let (Beam { model, prices, rents, tiling, chooser, .. }, (value, times)) =
            (self.beam, self.beam.model.nodes[node].inputs[at]);
        let Some(home) = model.home(value) else { return 0.0 };
        let edge = |layout: Layout| match is_rough && need.fit != Fit::Exchanged {
            true => prices
                .reshard(Placed::new(&model.graph[value], layout), need)
                .map_or(IMPOSSIBLE, |cost| times * cost.cycles),
            false => self.beam.edge((node, at), layout, need),
        };
        if let Kind::Op(op @ Op { kind: OpKind::Move(moved), .. }) = model.nodes[home].kind
            && dist::is_windowed(need.layout)
            && !self.is_lazy[home]
        {
            // A move can make a window as it goes.
            let through = chooser
                .moves(op, moved, need.layout)
                .into_iter()
                .map(|choice| self.total(home, &choice, is_rough, &mut FxHashMap::default()));
            return through
                .chain(self.offers(value).into_iter().map(|(regret, layout)| regret + edge(layout)))
                .fold(IMPOSSIBLE, f64::min);
        } else if !self.is_lazy[home] {
            return self
                .offers(value)
                .into_iter()
                .map(|(regret, layout)| regret + edge(layout))
                .fold(IMPOSSIBLE, f64::min);
        } else if !need.takes_memory() {
            return 0.0;
        }
        // A row of a stack stands for all the rows.
        let (stays, copies) = match model.nodes[home].kind {
            Kind::Load(_, port) => (rents[home].lasting, port.is_none_or(|port| port.weight)),
            Kind::Op(op) if chooser.rows.are_taken_by(op) => {
                let is_weight = |home: usize| matches!(model.nodes[home].kind, Kind::Load(_, port) if port.is_none_or(|port| port.weight));
                (
                    rents[home].lasting * self.shape(op.operands[0]).first().map_or(1.0, |&rows| rows as f64),
                    model.home(op.operands[0]).is_some_and(is_weight),
                )
            }
            Kind::Op(op @ Op { kind: OpKind::Gather(_), .. }) => {
                (rents[home].lasting * model.graph[op.operands[0]].bytes() / model.graph[value].bytes(), false)
            }
            Kind::State(_) => (rents[home].lasting, false),
            _ => (rents[node].working, true),
        };
        let price = |layout: Layout| {
            let layout = if copies { layout } else { dist::single(layout) };
            stays * Placed::new(&model.graph[value], layout).bytes() + edge(layout)
        };
        tiling.sources(need.layout, self.shape(value)).into_iter().map(price).fold(IMPOSSIBLE, f64::min)
    }

    /// The price of a choice with all its supplies.
    fn total(&self, node: usize, choice: &Choice, is_rough: bool, known: &mut FxHashMap<(usize, Need), f64>) -> f64 {
        let (rent, own) = (&self.beam.rents[node], &self.beam.model.nodes[node]);
        // A loop's state is supplied by its body too, which comes later.
        let is_known =
            |&(at, _): &(usize, &Need)| self.beam.model.home(own.inputs[at].0).is_some_and(|home| home < node);
        let supply = |(at, &need): (usize, &Need)| {
            *known.entry((at, need)).or_insert_with(|| self.supply(node, at, need, is_rough))
        };
        let price = if is_rough {
            rent.price(choice.cost, own.times) + rent.overflow(choice.cost.bytes)
        } else {
            own.price(choice, rent)
        };
        price + choice.needs.iter().enumerate().filter(is_known).map(supply).sum::<f64>()
    }

    fn forward(&self, node: usize) -> Ranked {
        let (Beam { model, chooser, tiling, .. }, own) = (self.beam, &self.beam.model.nodes[node]);
        if self.is_lazy[node] {
            return Vec::new();
        }
        let offered = |value: Value| {
            self.offers(value).into_iter().map(|offer| offer.1).filter(|&layout| !dist::is_windowed(layout))
        };
        let choices = match own.kind {
            Kind::Op(op) if let Some(space) = Space::of(model.graph, op) => self.in_space(node, op, &space),
            _ => {
                let Some(result) = own.value() else { return vec![(0.0, own.choices[0].clone())] };
                let follow = |&(value, _): &(Value, f64)| {
                    offered(value).flat_map(move |layout| self.carried(layout, value, result, own.kind))
                };
                let mut layouts = distinct(own.inputs.iter().flat_map(follow));
                if let Kind::Op(op @ Op { kind: OpKind::Reshape, .. }) = own.kind {
                    layouts = distinct(layouts.into_iter().chain(self.unmoved(op)));
                }
                layouts.extend(
                    (layouts.is_empty() || matches!(own.kind, Kind::Result(..)))
                        .then(|| filling(self.shape(result), tiling.size)),
                );
                layouts.into_iter().flat_map(|layout| model.choices_in(node, layout, chooser)).collect()
            }
        };
        let mut known = FxHashMap::default();
        let mut rank = |choice: Choice| {
            let elements = own.value().map_or(0.0, |value| Placed::new(&model.graph[value], choice.layout).elements());
            (self.total(node, &choice, false, &mut known) + own.times * AFTERWARDS * elements, choice)
        };
        // The pick so far stays, so that its neighbours' new choices can lead to it and from it.
        let incumbent = rank(own.choices[0].clone());
        let (mut ranked, least) =
            best(choices.into_iter().map(rank).chain([incumbent.clone()]).collect(), self.beam.width);
        if ranked.iter().all(|entry| entry.1.layout != incumbent.1.layout) {
            ranked.push((if ranked.is_empty() { 0.0 } else { incumbent.0 - least }, incumbent.1));
        }
        ranked
    }

    /// The leanest layouts of a reshape's result that it reaches without moving anything.
    fn unmoved(&self, op: &Op) -> Vec<Layout> {
        let (tiling, [from, to]) = (self.beam.tiling, [op.operands[0], op.results[0]].map(|value| self.shape(value)));
        let through = |known: &'a [usize]| {
            let carried = move |layout| {
                let ends = [from, to]
                    .map(|shape| dist::reshaped(layout, known, shape).filter(|it| it.suits(shape, tiling.size)));
                ends[0].and(ends[1])
            };
            let all =
                tiling.lean_completions(Layout::REPLICATED, known, &Vec::from_iter(0..known.len()), f64::INFINITY);
            all.into_iter().filter_map(move |layout| carried(layout).or_else(|| carried(rounded(layout, known))))
        };
        let coarse_and_fine =
            [from, to].map(|known| distinct(through(known)).into_iter().take(self.beam.width / 2 + 1));
        coarse_and_fine.into_iter().flatten().collect()
    }

    /// The layouts of a result that suit this layout of an operand, for an op that only moves elements.
    fn carried(&self, layout: Layout, operand: Value, result: Value, kind: Kind<'_>) -> Vec<Layout> {
        let (tiling, [from, to]) = (self.beam.tiling, [operand, result].map(|value| self.shape(value)));
        let plain = layout.in_order(Order::ROW_MAJOR);
        let mut layouts = match kind {
            Kind::Op(Op { kind: OpKind::Reshape, .. }) => {
                match dist::reshaped(plain, from, to).filter(|twin| twin.suits(to, tiling.size)) {
                    Some(twin) => vec![twin],
                    // One axis may carry over, while blocks are relayed along the other.
                    None => {
                        let across = waferc_ir::Axis::BOTH
                            .map(|axis| dist::reshaped(plain.with_axis_of(axis, Layout::REPLICATED), from, to));
                        let dims = Vec::from_iter(0..to.len());
                        let completed = |kept: Layout| {
                            tiling.lean_completions(kept, to, &dims, 1.2).into_iter().take(self.beam.width / 2)
                        };
                        across
                            .into_iter()
                            .flatten()
                            .filter(|kept| kept.suits(to, tiling.size))
                            .flat_map(completed)
                            .map(dist::single)
                            .collect()
                    }
                }
            }
            Kind::Op(_) => vec![plain, dist::single(tiling.resized(plain, from, to))],
            _ => vec![layout],
        };
        layouts.retain(|layout| layout.suits(to, tiling.size));
        layouts
    }

    /// The choices of an op that computes.
    fn in_space(&self, node: usize, op: &Op, space: &Space) -> Vec<Choice> {
        let (Beam { model, chooser, tiling, rents, .. }, times) = (self.beam, self.beam.model.nodes[node].times);
        let (elements, is_active) = (
            |value: Value| model.graph[value].elements() as f64,
            |value| model.home(value).is_some_and(|home| !self.is_lazy[home]),
        );
        let largest = |of: &dyn Fn(Value) -> bool| {
            space.views.iter().map(|view| view.0).filter(|&it| of(it)).map(elements).fold(0.0, f64::max)
        };
        let (leaders, points) = (
            largest(&|value| op.operands.contains(&value) && is_active(value)),
            space.factors.iter().map(|&size| size as f64).product::<f64>(),
        );
        let leading = space.views[..op.operands.len()]
            .iter()
            .filter(|view| is_active(view.0) && 2.0 * elements(view.0) >= leaders);
        let mut spaces = distinct(
            leading
                .flat_map(|(value, read)| self.offers(*value).into_iter().map(|offer| space.inducing(offer.1, read))),
        );
        spaces.retain(|layout| layout.suits(&space.factors, tiling.size));
        let is_rich = (points >= RICH * largest(&|_| true) || space.mixes_rows()) && op.operands.len() > 1
            || !matches!(op.kind, OpKind::Kernel(_));
        if is_rich || RICH * leaders < largest(&|_| true) {
            // The windows of a gather or scatter may also stay as they are along just one axis, and leave the other to the table.
            let is_lookup = !matches!(op.kind, OpKind::Kernel(_));
            let halves = |space: &Layout| {
                waferc_ir::Axis::BOTH.map(|axis| space.with_axis_of(axis, Layout::REPLICATED).merged())
            };
            let halves = distinct(spaces.iter().filter(|_| is_lookup).flat_map(halves));
            let starts = spaces
                .iter()
                .copied()
                .chain(halves)
                .chain(Some(Layout::REPLICATED).filter(|_| is_rich || leaders == 0.0));
            let slack = if is_lookup { LOOKUP_SLACK } else { SLACK };
            spaces = starts
                .flat_map(|start| tiling.lean_completions(start, &space.factors, space.splittable(), slack))
                .collect();
            spaces.extend((leaders == 0.0).then(|| filling(&space.factors[..space.rank], tiling.size)));
            spaces.sort_unstable();
            spaces.dedup();
        }
        let runs = spaces
            .into_iter()
            .filter(|&layout| space.admits(layout))
            .flat_map(|layout| chooser.runs(op, space, layout, Order::ROW_MAJOR, true));
        // At first each operand is taken to cost the words that a PE lacks, and partial results theirs.
        let words = |value: Value, layout| Placed::new(&model.graph[value], layout).bytes() / 4.0;
        let reduction =
            |run: &Choice| if dist::is_partial(run.layout) { times * words(op.results[0], run.layout) } else { 0.0 };
        let guess = |run: &Choice| {
            let lacking = |(&value, need): (&Value, &Need)| {
                let words = words(value, need.layout);
                if is_active(value) { times * words } else { words * times.min(4.0 * rents[node].lasting) }
            };
            times * run.cost.cycles
                + rents[node].overflow(run.cost.bytes)
                + reduction(run)
                + op.operands.iter().zip(&run.needs).map(lacking).sum::<f64>()
        };
        let shortlist = |runs: Vec<Choice>, count: usize, price: &mut dyn FnMut(&Choice) -> f64| {
            let mut priced = Vec::from_iter(runs.into_iter().map(|run| (price(&run), run)));
            priced.sort_by(|a, b| a.0.total_cmp(&b.0));
            Vec::from_iter(priced.into_iter().take(count).map(|entry| entry.1))
        };
        let (runs, mut known) = (shortlist(runs.collect(), SUPPLIED, &mut |run| guess(run)), FxHashMap::default());
        let runs = shortlist(runs, FINISHED, &mut |run| self.total(node, run, true, &mut known) + reduction(run));
        runs.into_iter()
            .flat_map(|run| chooser.with_panels(op, run))
            .flat_map(|run| chooser.finishes(op, run))
            .collect()
    }

    /// For a sum of products, the choices that split its terms along the digits which a need leaves free.
    fn summed_into(&self, node: usize, need: Need) -> Option<Vec<Choice>> {
        let (Beam { model, chooser, tiling, .. }, kind) = (self.beam, self.beam.model.nodes[node].kind);
        let Kind::Op(op @ Op { kind: OpKind::Kernel(kernel), .. }) = kind else { return None };
        let space = Space::of(model.graph, op).filter(|_| kernel.reduction.is_some() && op.operands.len() > 1)?;
        let (start, reduced) =
            (without_halos(need.layout).in_order(Order::ROW_MAJOR), Vec::from_iter(space.rank..space.factors.len()));
        let is_sound = need.fit != Fit::Exchanged && start.suits(&space.factors, tiling.size) && space.admits(start);
        let spaces =
            if is_sound { tiling.lean_completions(start, &space.factors, &reduced, SLACK) } else { Vec::new() };
        let runs =
            spaces.into_iter().take(2).flat_map(|layout| chooser.runs(op, &space, layout, Order::ROW_MAJOR, true));
        let is_whole = |choice: &Choice| {
            Placed::new(&model.graph[op.results[0]], choice.layout).tile() == start.tile(self.shape(op.results[0]))
        };
        Some(runs.flat_map(|run| chooser.finishes(op, run)).filter(is_whole).collect())
    }

    /// Adds the choices that a node's readers would like best.
    fn backward(&self, node: usize) -> Ranked {
        let (Beam { model, chooser, tiling, rents, .. }, own) = (self.beam, &self.beam.model.nodes[node]);
        let mut ranked = self.ranked[node].clone();
        let Some(value) = own.value() else { return ranked };
        let wishes = |&(reader, at): &(usize, usize)| {
            let mut wishes: Vec<(f64, Need)> = Vec::new();
            for (regret, choice) in self.ranked[reader].iter().filter(|_| reader > node) {
                match wishes.iter_mut().find(|wish| wish.1 == choice.needs[at]) {
                    Some(wish) => wish.0 = wish.0.min(*regret),
                    None => wishes.push((*regret, choice.needs[at])),
                }
            }
            (reader, at, wishes)
        };
        let wishes = Vec::from_iter(self.readers[node].iter().map(wishes).filter(|wishes| !wishes.2.is_empty()));
        let sources = |reader: usize, need: Need| match (need.fit, model.nodes[reader].kind) {
            (Fit::Exchanged, Kind::Op(op)) => self.carried(need.layout, op.results[0], value, Kind::Op(op)),
            _ => Some(need.layout)
                .filter(|&it| dist::is_windowed(it))
                .into_iter()
                .chain(tiling.sources(need.layout, self.shape(value)))
                .collect(),
        };
        // Each need gets the source that suits it best, and the best of those stay.
        let (mut liked, mut known) = (Vec::new(), FxHashMap::default());
        for (reader, at, wishes) in &wishes {
            for &(regret, need) in wishes {
                let summed = self.summed_into(node, need);
                let mut price = |choice: Choice| {
                    let own = if summed.is_some() {
                        self.total(node, &choice, false, &mut known)
                    } else {
                        own.price(&choice, &rents[node])
                    };
                    (own + self.beam.edge((*reader, *at), choice.layout, need), choice)
                };
                let choices =
                    sources(*reader, need).into_iter().flat_map(|layout| model.choices_in(node, layout, chooser));
                let choices = choices.chain(summed.iter().flatten().cloned());
                let mut priced = Vec::from_iter(choices.map(&mut price).filter(|entry| entry.0 < IMPOSSIBLE));
                priced.sort_by(|a, b| a.0.total_cmp(&b.0));
                let leaner = priced
                    .iter()
                    .position(|other| 2.0 * other.1.peak < priced[0].1.peak)
                    .filter(|_| own.choices[0].strategy == Strategy::Load);
                let kept = priced.into_iter().enumerate().filter(|entry| entry.0 == 0 || Some(entry.0) == leaner);
                liked.extend(kept.map(|(_, (price, choice))| (regret, price, choice)));
            }
        }
        liked.sort_by(|a, b| (a.0 + a.1).total_cmp(&(b.0 + b.1)));
        let most = ranked.len() + self.beam.width * if self.is_lazy[node] { 4 } else { 1 };
        for (regret, _, choice) in liked {
            if ranked.len() < most
                && ranked.iter().all(|known| (known.1.layout, &known.1.needs) != (choice.layout, &choice.needs))
            {
                ranked.push((regret, choice));
            }
        }
        ranked
    }
}
