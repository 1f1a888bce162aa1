//! The ways to run one op: where its factors go, what that needs of its operands, and what it costs.

use std::collections::HashSet;

use waferc_ir::dist::{self, Lookup, LookupSharding, Placed};
use waferc_ir::{
    Affine, Axis, Body, Digit, Element, Graph, Kernel, Layout, Move, Op, OpKind, Order, Panels, Ring, ScalarOp, Spread,
    Value,
};
use waferc_transform::Rows;

use crate::layouts::{self, distinct};
use crate::propagate::Shardings;
use crate::reshard::{Fit, Need};
use crate::space::Space;
use crate::{Cost, Costs};

/// Panels are offered only for operands that would take more than this share of the room. They save mostly memory, so
/// for smaller operands they only add choices for the solver to weigh.
const WORTH_PANELS: f64 = 1.0 / 12.0;
/// The shares of the room that panels are offered. Wide ones spend less on each multicast's start, and narrow ones leave
/// room for other tensors; the three span that range.
const PANEL_SHARES: [f64; 3] = [0.45, 0.23, 0.06];
/// A reduce-scatter is offered for tiles of at least so many elements. It takes two chains along the line, whose latency
/// outweighs the words of a smaller tile.
const WORTH_SCATTERING: f64 = 32.0;

/// A slice that keeps less than one part in so many may be exchanged even where it could be taken locally.
const SMALL_PART: f64 = 4.0;

/// How an op runs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Strategy {
    /// The host loads it.
    Load,
    /// As the op stands. It leaves its results as `terms`, which may be partial.
    Plain {
        terms: Layout,
        panels: Option<Panels>,
    },
    Shift,
    Rotate(Axis, Ring),
    Exchange,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Choice {
    /// The layout of the node's results.
    pub layout: Layout,
    pub strategy: Strategy,
    /// The reductions that take partial results to `layout`, each with the layout that it leaves.
    pub reductions: Vec<(Axis, Layout)>,
    /// One for each input.
    pub needs: Vec<Need>,
    /// Its bytes include its results'.
    pub cost: Cost,
    /// The bytes of its results, which stay until their last reader; and all that it has on a PE at once.
    pub kept: f64,
    pub peak: f64,
}

impl Choice {
    /// A choice that runs nothing, and only wants its inputs somewhere.
    pub fn passive(layout: Layout, needs: Vec<Need>) -> Self {
        Self {
            layout,
            strategy: Strategy::Plain { terms: layout, panels: None },
            reductions: Vec::new(),
            needs,
            cost: Cost::default(),
            kept: 0.0,
            peak: 0.0,
        }
    }
}

pub struct Chooser<'a> {
    pub graph: &'a Graph,
    pub costs: &'a dyn Costs,
    pub rows: Rows,
    pub splats: HashSet<Value>,
}

impl Chooser<'_> {
    /// An op's choices with one digit an axis.
    pub fn choices(&self, op: &Op, shardings: &Shardings<'_>) -> Vec<Choice> {
        match (&op.kind, Space::of(self.graph, op)) {
            (_, Some(space)) => {
                let layouts = space.layouts(&space.shardings(|value| shardings.of(value)), self.costs.size(), true);
                let runs =
                    layouts.into_iter().flat_map(|layout| self.runs(op, &space, layout, Order::ROW_MAJOR, false));
                runs.flat_map(|run| self.with_panels(op, run)).flat_map(|run| self.finishes(op, run)).collect()
            }
            _ => shardings
                .layouts(op.results[0])
                .into_iter()
                .filter(Layout::is_plain)
                .flat_map(|layout| self.choices_in(op, layout))
                .collect(),
        }
    }

    /// An op's choices whose results have this layout, and need no reduction.
    pub fn choices_in(&self, op: &Op, layout: Layout) -> Vec<Choice> {
        let row_major = layout.in_order(Order::ROW_MAJOR);
        match (&op.kind, Space::of(self.graph, op)) {
            (OpKind::Move(moved), _) => self.moves(op, moved, row_major),
            _ if dist::is_windowed(layout) => Vec::new(),
            (_, Some(space)) if space.admits(row_major) => self.runs(op, &space, row_major, layout.order, true),
            (OpKind::Reshape, _) => self.reshapes(op, row_major),
            (OpKind::Fetch(_), _) => {
                let step = Cost::of(self.costs.fetch(self.placed(op.results[0], layout)));
                vec![self.choice(op, layout, Strategy::Plain { terms: layout, panels: None }, Vec::new(), step)]
            }
            _ => Vec::new(),
        }
    }

    fn placed(&self, value: Value, layout: Layout) -> Placed<'_> {
        Placed::new(&self.graph[value], layout)
    }

    fn choice(&self, op: &Op, layout: Layout, strategy: Strategy, needs: Vec<Need>, step: Cost) -> Choice {
        let read = distinct(op.operands.iter().zip(&needs).filter(|(_, need)| need.fit != Fit::Exchanged));
        let read: f64 = read.into_iter().map(|(&value, need)| self.placed(value, need.layout).bytes()).sum();
        let kept = op.results.iter().map(|&value| self.placed(value, layout).bytes()).sum::<f64>();
        let cost = Cost { bytes: step.bytes + kept, ..step };
        // A row that is read where it lies takes no memory.
        Choice {
            layout,
            strategy,
            reductions: Vec::new(),
            needs,
            cost,
            kept: kept.min(cost.bytes),
            peak: read + cost.bytes,
        }
    }

    /// The ways to compute in one space with no panels, with results in `order` that may yet be partial. If it `reorders`,
    /// a sum of 16-bit products may also take its tensors in other orders.
    pub fn runs(&self, op: &Op, space: &Space, layout: Layout, order: Order, reorders: bool) -> Vec<Choice> {
        let terms = space.results(layout, self.costs.size()).in_order(order);
        // Only the lowest digits keep their terms in order, and then only if there are no others.
        let commutes = || combiner(self.graph, op).is_some_and(|combine| combine.as_monoid().is_some());
        let is_higher = |(digit, spread): (Digit, Spread)| digit.stride > 1 && matches!(spread, Spread::Partial { .. });
        if terms.digits().any(is_higher) && !commutes() {
            return Vec::new();
        }
        let OpKind::Kernel(kernel) = &op.kind else { return self.lookups(op, terms) };
        let plain = (terms, self.reads(layout, &kernel.factors, &op.operands, kernel.reads.clone()));
        let is_narrow = op.operands.iter().all(|&operand| self.graph[operand].element.bytes() == 2);
        let mut runs = vec![plain.clone()];
        if reorders && kernel.reduction.is_some() && op.operands.len() == 2 && is_narrow {
            // The instruction is a dot product along the reduced factors, or scales one operand along those that the other lacks.
            runs.extend(self.reordered(op, kernel, &plain, &|factor| factor >= kernel.rank()));
            for read in kernel.reads.iter().filter(|_| order == Order::ROW_MAJOR) {
                let is_lacking =
                    |factor: usize| factor < kernel.rank() && read.iter().all(|index| index.coefficient(factor) == 0);
                runs.extend(self.reordered(op, kernel, &plain, &is_lacking));
            }
        }
        distinct(runs).into_iter().map(|(terms, needs)| self.kernel(op, kernel, terms, None, needs)).collect()
    }

    /// A kernel's terms and needs with some factors innermost in memory, as only vectors of unit stride run at the full rate.
    fn reordered(
        &self,
        op: &Op,
        kernel: &Kernel,
        (terms, needs): &(Layout, Vec<Need>),
        is_inner: &dyn Fn(usize) -> bool,
    ) -> Option<(Layout, Vec<Need>)> {
        let in_order = |tensor: Placed<'_>, read: &[Affine]| {
            let mut dims = Vec::from_iter(0..tensor.shape.len());
            dims.sort_by_key(|&dim| read[dim].terms.iter().map(|term| term.0).filter(|&factor| is_inner(factor)).max());
            let is_same =
                dims.iter().filter(|&&dim| tensor.extent(dim) > 1).is_sorted() || dist::is_windowed(tensor.layout);
            Some(if is_same { tensor.layout } else { tensor.layout.in_order(Order::new(&dims)?) })
        };
        let need = |((&value, read), need): ((&Value, &Vec<Affine>), &Need)| {
            Some(Need::new(in_order(self.placed(value, need.layout), read)?, need.fit))
        };
        let needs = op.operands.iter().zip(&kernel.reads).zip(needs).map(need).collect::<Option<_>>()?;
        Some((in_order(self.placed(op.results[0], *terms), &Affine::identity(kernel.rank()))?, needs))
    }

    fn reads(&self, space: Layout, factors: &[usize], values: &[Value], reads: Vec<Vec<Affine>>) -> Vec<Need> {
        let need = |(&value, read): (&Value, Vec<_>)| {
            Need::new(dist::read_layout(space, factors, &read, &self.graph[value].shape), Fit::Containing)
        };
        values.iter().zip(reads).map(need).collect()
    }

    /// A gather or scatter whose windows are all where the table is, and those whose windows travel.
    fn lookups(&self, op: &Op, terms: Layout) -> Vec<Choice> {
        let (lookup, tables) = (Lookup::of(self.graph, op).expect("only these have a space"), op.results.len());
        let (gathers, still) = (lookup.combine.is_none(), lookup.at_rest(terms));
        let evenly = |axis: Axis, shape: &[usize], dim: usize| {
            let block = shape[dim].div_ceil(self.costs.size()[axis as usize]);
            (block < shape[dim]).then_some(Spread::Split { dim, block })
        };
        if !lookup.can_test(still.table)
            || !still.table.suits(lookup.table, self.costs.size())
            || !still.space.suits(lookup.factors, self.costs.size())
        {
            return Vec::new();
        }
        let mut shardings = vec![still];
        for axis in Axis::BOTH {
            for dim in 0..if gathers { lookup.table.len() } else { lookup.factors.len() } {
                let (windows, table) = match evenly(axis, if gathers { lookup.table } else { lookup.factors }, dim) {
                    Some(split) if gathers => (terms, still.table.with(axis, split)),
                    Some(split) => (still.space.with(axis, split), terms),
                    None => continue,
                };
                let dispatch = lookup.dispatch(windows, table).filter(|dispatch| dispatch.axis == axis);
                shardings.extend(dispatch.map(|dispatch| still.dispatched(dispatch, table.along(axis))));
            }
        }
        let choice = |sharding: LookupSharding| {
            let (updates, starts) = op.operands[tables..].split_at(if gathers { 0 } else { tables });
            let whole = vec![Affine::identity(lookup.factors.len()); updates.len()];
            let needs = [
                vec![Need::new(sharding.table, Fit::Covering); tables],
                match sharding.dispatch {
                    Some(_) => vec![Need::new(sharding.windows(), Fit::Covering); updates.len()],
                    None => self.reads(sharding.space, lookup.factors, updates, whole),
                },
                self.reads(sharding.space, lookup.factors, starts, lookup.start_reads().collect()),
            ];
            let step = match self.rows.are_taken_by(op) && !dist::is_partial(terms) && sharding.dispatch.is_none() {
                true => Cost { bytes: -self.placed(op.results[0], terms).bytes(), ..Cost::default() },
                false => Cost::of(self.costs.lookup(lookup, sharding, self.graph[op.results[0]].element)),
            };
            self.choice(op, terms, Strategy::Plain { terms, panels: None }, needs.concat(), step)
        };
        shardings.into_iter().map(choice).collect()
    }

    fn kernel(&self, op: &Op, kernel: &Kernel, terms: Layout, panels: Option<Panels>, needs: Vec<Need>) -> Choice {
        let operands =
            Vec::from_iter(op.operands.iter().zip(&needs).map(|(&value, need)| self.placed(value, need.layout)));
        let step = self.costs.kernel(kernel, panels, &operands, terms);
        self.choice(op, terms, Strategy::Plain { terms, panels }, needs, step)
    }

    /// A run and, if it is a kernel's, the same with large operands arriving in panels.
    pub fn with_panels(&self, op: &Op, run: Choice) -> Vec<Choice> {
        let OpKind::Kernel(kernel) = &op.kind else { return vec![run] };
        let (terms, needs, mut runs) = (run.layout, run.needs.clone(), vec![run]);
        let (size, room, space) = (self.costs.size(), self.costs.room() as f64, dist::kernel_space(terms));
        let commutes = kernel.reduction.as_ref().is_none_or(|reduction| reduction.combine.as_monoid().is_some());
        for factor in (0..kernel.factors.len())
            .filter(|&f| !space.is_split(f) && kernel.factors[f] > 1 && (commutes || f < kernel.rank()))
        {
            let (whole, mut swept, mut bytes, mut widest) = (kernel.factors[factor], needs.clone(), 0.0, 1);
            for (need, (&value, read)) in swept.iter_mut().zip(op.operands.iter().zip(&kernel.reads)) {
                let operand = self.placed(value, need.layout);
                let dim = dist::swept_dim(read, operand.shape, &kernel.factors, factor)
                    .filter(|_| operand.bytes() > room * WORTH_PANELS / 4.0);
                let length = |axis: Axis| need.layout.segment()[axis as usize].unwrap_or(size[axis as usize]);
                let axis = Axis::BOTH
                    .into_iter()
                    .find(|&axis| need.layout.along(axis) == Spread::Replicated && length(axis) > 1);
                if let (Some(dim), Some(axis)) = (dim, axis) {
                    let block = whole.div_ceil(length(axis));
                    *need = Need::new(need.layout.with(axis, Spread::Split { dim, block }), Fit::Panels(axis));
                    (bytes, widest) = (bytes + operand.bytes(), widest.max(block));
                }
            }
            // Panels of whole blocks, or even parts of one, have the fewest multicasts.
            let panel = |share: f64| match (room * share / bytes * whole as f64) as usize {
                most if most >= widest => (1 << (most / widest).ilog2()) * widest,
                most => widest.div_ceil(widest.div_ceil(most.max(1))),
            };
            if bytes > room * WORTH_PANELS {
                // Only one holder's part of a panel can travel ahead, and it needs a second buffer.
                let single = PANEL_SHARES.map(|share| Panels { factor, size: panel(share), ahead: false });
                let double =
                    PANEL_SHARES.map(|share| Panels { factor, size: panel(share / 2.0).min(widest), ahead: true });
                let all = distinct(single.into_iter().chain(double)).into_iter().filter(|panels| panels.size < whole);
                runs.extend(all.map(|panels| self.kernel(op, kernel, terms, Some(panels), swept.clone())));
            }
        }
        runs
    }

    /// The ways to reduce what is partial: digit by digit, from the lowest, along x and then along y.
    pub fn finishes(&self, op: &Op, run: Choice) -> Vec<Choice> {
        let (size, shape) = (self.costs.size(), &self.graph[op.results[0]].shape);
        let partial = Vec::from_iter(run.layout.digits().filter(|role| matches!(role.1, Spread::Partial { .. })));
        let Some(combine) = partial.first().and_then(|_| combiner(self.graph, op)) else { return vec![run] };
        let (commutes, first, mut choices) = (combine.as_monoid().is_some(), run.layout, vec![run]);
        for (digit, spread) in partial {
            let Spread::Partial { count, .. } = spread else { continue };
            let finish = |choice: &Choice| {
                let terms = self.placed(op.results[0], choice.layout);
                let roots = layouts::owners(digit.length(size[digit.axis as usize]))
                    .filter(|&root| root == 0 || commutes && count > 1);
                let is_free = |&dim: &usize| {
                    commutes
                        && terms.elements() >= WORTH_SCATTERING
                        && !(terms.layout.is_plain() && terms.layout.is_split(dim) && digit.axis == Axis::Y)
                };
                let splits = (0..shape.len())
                    .filter(is_free)
                    .map(|dim| (dim, terms.extent(dim).div_ceil(count)))
                    .filter(|&(dim, block)| block < terms.extent(dim));
                let reduced = |role: Spread| {
                    let to = choice.layout.with_role(digit, role);
                    let is_sound = to.suits(shape, size)
                        && dist::reduce_agrees(digit.axis, &combine, &[], [terms, terms.under(to)], size);
                    let step = is_sound.then(|| self.costs.reduce(terms, digit.axis, &combine, to))?;
                    let reductions = [&choice.reductions[..], &[(digit.axis, to)]].concat();
                    let kept = choice.kept * terms.under(to).elements() / terms.elements();
                    Some(Choice { layout: to, reductions, cost: choice.cost + step, kept, ..choice.clone() })
                };
                Vec::from_iter(
                    roots
                        .map(Spread::Owner)
                        .chain(splits.map(|(dim, block)| Spread::Split { dim, block }))
                        .filter_map(reduced),
                )
            };
            choices = choices.iter().flat_map(finish).collect();
        }
        // Digits that have come to be alike merge, unless the last reduction then has no segment to run in.
        for choice in &mut choices {
            let ((axis, last), earlier) = choice.reductions.split_last_mut().expect("it was partial");
            let (terms, merged) = (self.placed(op.results[0], earlier.last().map_or(first, |it| it.1)), last.merged());
            if merged != *last && dist::reduce_agrees(*axis, &combine, &[], [terms, terms.under(merged)], size) {
                (*last, choice.layout) = (merged, merged);
            }
        }
        choices
    }

    pub fn moves(&self, op: &Op, moved: &Move, layout: Layout) -> Vec<Choice> {
        let (result, blocks) = (self.placed(op.results[0], layout), layouts::without_halos(layout).merged());
        let pieces = || moved.pieces.iter().zip(op.operands.iter().map(|&operand| self.placed(operand, blocks)));
        let needs = |layout, fit| vec![Need::new(layout, fit); op.operands.len()];
        if pieces().all(|(piece, from)| dist::is_local(piece, from.shape, result.shape, layout)) {
            let step = Cost::of(self.costs.local_move(moved, result));
            let local = self.choice(
                op,
                layout,
                Strategy::Plain { terms: layout, panels: None },
                needs(layout, Fit::Covering),
                step,
            );
            // A small part of a tensor can be read from its owners, and then no PE needs the dimension whole.
            let is_part = pieces().any(|(_, from)| from.elements() > SMALL_PART * result.elements());
            return [local].into_iter().chain(self.exchange(op, layout).filter(|_| is_part)).collect();
        }
        let mut choices = Vec::from_iter(self.exchange(op, layout));
        if let Some((axis, ring)) = self.ring(op, moved, layout) {
            let step = Cost::of(self.costs.rotate(result, axis, ring));
            choices.push(self.choice(op, layout, Strategy::Rotate(axis, ring), needs(layout, Fit::Covering), step));
            return choices;
        }
        let tensors = Vec::from_iter(pieces().map(|(_, from)| from).chain([result]));
        let shift = OpKind::Shift { moved: moved.clone(), early: false };
        if tensors.iter().all(|it| it.layout.suits(it.shape, self.costs.size()))
            && dist::segment_agrees(&shift, &tensors, self.costs.size())
        {
            let step = self.costs.shift(moved, &tensors);
            choices.push(self.choice(op, layout, Strategy::Shift, needs(blocks, Fit::Covering), step));
        }
        choices
    }

    /// The axis along which a move turns its one source as a ring, if it does under this layout.
    fn ring(&self, op: &Op, moved: &Move, layout: Layout) -> Option<(Axis, Ring)> {
        let (source, shape) = (op.operands[0], &self.graph[op.results[0]].shape);
        (op.operands.iter().all(|&other| other == source) && self.graph[source].shape == *shape).then_some(())?;
        let (dim, ring) = Ring::of(moved, shape)?;
        let axis = layout.splits_of(dim).next().filter(|split| split.0.stride == 1)?.0.axis;
        dist::segment_agrees(&OpKind::Rotate(axis, ring), &[self.placed(source, layout); 2], self.costs.size())
            .then_some((axis, ring))
    }

    fn reshapes(&self, op: &Op, layout: Layout) -> Vec<Choice> {
        let [from, to] = [op.operands[0], op.results[0]].map(|value| &self.graph[value].shape);
        let is_twin = |&source: &Layout| {
            source.suits(from, self.costs.size()) && dist::reshaped(source, from, to) == Some(layout)
        };
        let source = dist::reshaped(layout, to, from).filter(is_twin);
        let peak = self.placed(op.results[0], layout).bytes();
        let alias = source.map(|source| Choice {
            peak,
            kept: peak,
            ..Choice::passive(layout, vec![Need::new(source, Fit::Exact)])
        });
        // Not every layout can be reached from every other, unless the general exchange takes both.
        let is_reached = source.is_some_and(|source| dist::can_exchange(source, source));
        alias.into_iter().chain(self.exchange(op, layout).filter(|_| !is_reached)).collect()
    }

    /// An exchange. Its cost depends on where its operands lie, so the edges to them carry its price.
    fn exchange(&self, op: &Op, layout: Layout) -> Option<Choice> {
        let (needs, step) = (vec![Need::new(layout, Fit::Exchanged); op.operands.len()], Cost::default());
        // Each reader makes its own splat, and only the general exchange can take that from anywhere.
        let is_served =
            dist::can_exchange(layout, layout) || !op.operands.iter().any(|operand| self.splats.contains(operand));
        (dist::single(layout) == layout && !dist::is_windowed(layout) && is_served)
            .then(|| self.choice(op, layout, Strategy::Exchange, needs, step))
    }
}

/// What joins an op's partial results. For a gather, that merges one owner's answer with the others' zeros.
pub fn combiner(graph: &Graph, op: &Op) -> Option<Body> {
    match &op.kind {
        OpKind::Kernel(kernel) => kernel.reduction.as_ref().map(|reduction| reduction.combine.clone()),
        OpKind::Scatter { combine, .. } => Some(combine.clone()),
        OpKind::Gather(_) => Some(merge_bits(graph[op.results[0]].element)),
        _ => None,
    }
}

fn merge_bits(element: Element) -> Body {
    let bits = match element {
        Element::F32 => Element::U32,
        Element::F16 | Element::BF16 => Element::U16,
        other => other,
    };
    Body::build(&[element; 2], |body, params| {
        let args = [body.bitcast(params[0], bits), body.bitcast(params[1], bits)];
        let merged = body.apply(ScalarOp::Or, &args);
        vec![body.bitcast(merged, element)]
    })
}
