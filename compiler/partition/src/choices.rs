//! The ways to run one op: where its factors go, what that needs of its operands, and what it costs.

mod lookups;
mod moves;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use waferc_ir::dist::{self, Placed};
use waferc_ir::{
    Affine, Array, Axis, Body, Element, Graph, Kernel, Layout, Op, OpKind, Order, Panels, Ring, ScalarOp, Spread, Value,
};
use waferc_transform::Rows;

pub use self::lookups::constant_rows;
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
    /// A gather whose owners multicast it, and one of constant rows along this dimension.
    Slice,
    Take(usize),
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
    splats: HashSet<Value>,
    /// The constants that are the rows of a gather.
    constant_rows: HashMap<Value, Arc<Array>>,
}

impl<'a> Chooser<'a> {
    pub fn new(graph: &'a Graph, costs: &'a dyn Costs) -> Self {
        let (mut splats, rows) = (HashSet::new(), Rows::find(graph, costs.size()));
        graph.body.walk(&mut |op| splats.extend(op.results.first().filter(|_| is_splat(op))));
        Self { graph, costs, rows, splats, constant_rows: constant_rows(graph) }
    }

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

    /// Whether an op's partial results are offered reductions in any order. A gather's are if it has more answers than its table has
    /// elements. Otherwise the further choices gain little, and crowd better ones out of the beam.
    fn takes_any_order(&self, op: &Op) -> bool {
        match op.kind {
            OpKind::Gather(_) if self.graph[op.results[0]].elements() > self.graph[op.operands[0]].elements() => true,
            _ => combiner(self.graph, op).is_some_and(|combine| combine.as_monoid().is_some()),
        }
    }

    fn placed(&self, value: Value, layout: Layout) -> Placed<'_> {
        Placed::new(&self.graph[value], layout)
    }

    fn choice(&self, op: &Op, layout: Layout, strategy: Strategy, needs: Vec<Need>, step: Cost) -> Choice {
        let read = distinct(op.operands.iter().zip(&needs).filter(|(_, need)| need.takes_memory()));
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
        // Terms are joined along x and then along y. That keeps their order only if lowest digits split the leading factor, x within y.
        let partial = Vec::from_iter(terms.digits().filter_map(|(digit, spread)| match spread {
            Spread::Partial { over, block, .. } => Some((digit, over, block)),
            _ => None,
        }));
        let commutes = partial.is_empty() || self.takes_any_order(op);
        let is_kernel = matches!(op.kind, OpKind::Kernel(_));
        let is_ordered = partial
            .iter()
            .all(|&(digit, over, _)| digit.stride == 1 && (!is_kernel || space.splittable().contains(&over)))
            && partial.iter().all(|x| partial.iter().all(|y| !is_kernel || x.0.axis >= y.0.axis || x.2 <= y.2));
        if !is_ordered && !commutes {
            return Vec::new();
        }
        let OpKind::Kernel(kernel) = &op.kind else { return self.lookups(op, terms) };
        let plain = (terms, self.reads(layout, &kernel.factors, &op.operands, kernel.reads.clone()));
        let is_narrow = op.operands.iter().all(|&operand| self.graph[operand].element.bytes() <= 2)
            && op.operands.iter().any(|&operand| self.graph[operand].element.bytes() == 2);
        let mut runs = vec![plain.clone()];
        if reorders && kernel.reduction.is_some() && op.operands.len() >= 2 && is_narrow {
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

    /// The ways to reduce what is partial, digit by digit: x's lowest, y's, and then the higher ones, whose words are relayed.
    pub fn finishes(&self, op: &Op, run: Choice) -> Vec<Choice> {
        let (size, shape) = (self.costs.size(), &self.graph[op.results[0]].shape);
        let mut partial = Vec::from_iter(run.layout.digits().filter(|role| matches!(role.1, Spread::Partial { .. })));
        partial.sort_by_key(|role| role.0.stride > 1);
        let Some(combine) = partial.first().and_then(|_| combiner(self.graph, op)) else { return vec![run] };
        let (commutes, first, mut choices) = (self.takes_any_order(op), run.layout, vec![run]);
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

/// Whether an op makes its one result from nothing.
pub fn is_splat(op: &Op) -> bool {
    op.operands.is_empty() && op.results.len() == 1 && waferc_transform::is_view(op)
}
