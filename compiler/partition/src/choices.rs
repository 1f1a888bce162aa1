//! The ways to run one op: where its factors go, what that needs of its operands, and what it costs.

use waferc_ir::dist::{self, Lookup, LookupSharding, Placed};
use waferc_ir::{
    Affine, Axis, Body, Element, Graph, Kernel, Layout, Move, Op, OpKind, Panels, Ring, ScalarOp, Spread, Value,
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

/// How an op runs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Strategy {
    /// The host loads it.
    Load,
    /// As the op stands. Reductions along the axes take its results from `terms` to the choice's layout.
    Plain {
        terms: Layout,
        panels: Option<Panels>,
    },
    Shift,
    Rotate(Axis, Ring),
    Exchange,
}

#[derive(Clone, Debug)]
pub struct Choice {
    /// The layout of the node's results.
    pub layout: Layout,
    pub strategy: Strategy,
    /// One for each input.
    pub needs: Vec<Need>,
    pub cycles: f64,
    /// What it adds to a PE's memory, and all that it has there at once.
    pub bytes: f64,
    pub peak: f64,
}

impl Choice {
    /// A choice that runs nothing, and only wants its inputs somewhere.
    pub fn passive(layout: Layout, needs: Vec<Need>) -> Self {
        Self {
            layout,
            strategy: Strategy::Plain { terms: layout, panels: None },
            needs,
            cycles: 0.0,
            bytes: 0.0,
            peak: 0.0,
        }
    }
}

pub struct Chooser<'a> {
    pub graph: &'a Graph,
    pub costs: &'a dyn Costs,
    pub shardings: Shardings<'a>,
    pub rows: Rows,
}

impl Chooser<'_> {
    pub fn layouts(&self, value: Value) -> Vec<Layout> {
        self.shardings.layouts(value).into_iter().filter(|&layout| !dist::is_windowed(layout)).collect()
    }

    pub fn choices(&self, op: &Op) -> Vec<Choice> {
        match (&op.kind, Space::of(self.graph, op)) {
            (_, Some(space)) => {
                let layouts =
                    space.layouts(&space.shardings(|value| self.shardings.of(value)), self.costs.size(), true);
                let runs = layouts.into_iter().flat_map(|layout| self.runs(op, &space, layout));
                let combine = combiner(self.graph, op);
                runs.flat_map(|run| self.finishes(op, run, combine.as_ref())).collect()
            }
            (OpKind::Move(moved), _) => self
                .shardings
                .layouts(op.results[0])
                .into_iter()
                .flat_map(|layout| self.moves(op, moved, layout))
                .collect(),
            (OpKind::Reshape, _) => {
                self.layouts(op.results[0]).into_iter().filter_map(|layout| self.reshape(op, layout)).collect()
            }
            (OpKind::Receive(transfer), _) => vec![Choice::passive(transfer.layout, Vec::new())],
            (OpKind::Fetch(_), _) => {
                let fetched = |layout| {
                    let step = Cost { cycles: self.costs.fetch(self.placed(op.results[0], layout)), bytes: 0.0 };
                    self.choice(op, layout, Strategy::Plain { terms: layout, panels: None }, Vec::new(), step)
                };
                self.layouts(op.results[0]).into_iter().map(fetched).collect()
            }
            (other, _) => unreachable!("the verifier admits no {other:?} between legalize and partition"),
        }
    }

    fn placed(&self, value: Value, layout: Layout) -> Placed<'_> {
        Placed::new(&self.graph[value], layout)
    }

    fn choice(&self, op: &Op, layout: Layout, strategy: Strategy, needs: Vec<Need>, step: Cost) -> Choice {
        let read = distinct(op.operands.iter().zip(&needs).filter(|(_, need)| need.fit != Fit::Exchanged));
        let read: f64 = read.into_iter().map(|(&value, need)| self.placed(value, need.layout).bytes()).sum();
        let bytes = step.bytes + op.results.iter().map(|&value| self.placed(value, layout).bytes()).sum::<f64>();
        Choice { layout, strategy, needs, cycles: step.cycles, bytes, peak: read + bytes }
    }

    /// The ways to compute in one space, with results that may yet be partial.
    fn runs(&self, op: &Op, space: &Space, layout: Layout) -> Vec<Choice> {
        let terms = space.results(layout, self.costs.size());
        match &op.kind {
            OpKind::Kernel(kernel) => {
                self.kernel(op, kernel, terms, self.reads(layout, &kernel.factors, &op.operands, kernel.reads.clone()))
            }
            _ => self.lookups(op, terms),
        }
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
            let step = match self.rows.are_taken_by(op)
                && waferc_transform::is_at_home(terms)
                && sharding.dispatch.is_none()
            {
                true => Cost { cycles: 0.0, bytes: -self.placed(op.results[0], terms).bytes() },
                false => {
                    Cost { cycles: self.costs.lookup(lookup, sharding, self.graph[op.results[0]].element), bytes: 0.0 }
                }
            };
            self.choice(op, terms, Strategy::Plain { terms, panels: None }, needs.concat(), step)
        };
        shardings.into_iter().map(choice).collect()
    }

    fn kernel(&self, op: &Op, kernel: &Kernel, terms: Layout, needs: Vec<Need>) -> Vec<Choice> {
        let (size, room, space) = (self.costs.size(), self.costs.room() as f64, dist::kernel_space(terms));
        let run = |panels, needs: Vec<Need>| {
            let operands: Vec<_> =
                op.operands.iter().zip(&needs).map(|(&value, need)| self.placed(value, need.layout)).collect();
            let step = self.costs.kernel(kernel, panels, &operands, terms);
            self.choice(op, terms, Strategy::Plain { terms, panels }, needs, step)
        };
        let mut runs = vec![run(None, needs.clone())];
        let commutes = kernel.reduction.as_ref().is_none_or(|reduction| reduction.combine.as_monoid().is_some());
        for factor in (0..kernel.factors.len())
            .filter(|&f| !space.is_split(f) && kernel.factors[f] > 1 && (commutes || f < kernel.rank()))
        {
            let (whole, mut swept, mut bytes, mut widest) = (kernel.factors[factor], needs.clone(), 0.0, 1);
            for (need, (&value, read)) in swept.iter_mut().zip(op.operands.iter().zip(&kernel.reads)) {
                let operand = self.placed(value, need.layout);
                let dim = dist::swept_dim(read, operand.shape, &kernel.factors, factor)
                    .filter(|_| operand.bytes() > room * WORTH_PANELS / 4.0);
                let axis = Axis::BOTH
                    .into_iter()
                    .find(|&axis| need.layout.along(axis) == Spread::Replicated && size[axis as usize] > 1);
                if let (Some(dim), Some(axis)) = (dim, axis) {
                    let block = whole.div_ceil(size[axis as usize]);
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
                runs.extend(all.map(|panels| run(Some(panels), swept.clone())));
            }
        }
        runs
    }

    /// The ways to reduce what is partial, along x and then along y.
    fn finishes(&self, op: &Op, run: Choice, combine: Option<&Body>) -> Vec<Choice> {
        let (mut choices, size, shape) = (vec![run], self.costs.size(), &self.graph[op.results[0]].shape);
        for axis in Axis::BOTH {
            let (Spread::Partial { count, .. }, Some(combine)) = (choices[0].layout.along(axis), combine) else {
                continue;
            };
            let commutes = combine.as_monoid().is_some();
            let finish = |choice: &Choice| {
                let terms = self.placed(op.results[0], choice.layout);
                let roots = layouts::owners(size[axis as usize]).filter(|&root| root == 0 || commutes && count > 1);
                let free = (0..shape.len())
                    .filter(|&dim| commutes && terms.elements() >= WORTH_SCATTERING && !choice.layout.is_split(dim));
                let splits =
                    free.map(|dim| (dim, shape[dim].div_ceil(count))).filter(|&(dim, block)| block < shape[dim]);
                let reduced = |to: Spread| {
                    let cycles = choice.cycles + self.costs.reduce(terms, axis, combine, to);
                    Choice { layout: choice.layout.with(axis, to), cycles, ..choice.clone() }
                };
                Vec::from_iter(
                    roots
                        .map(Spread::Owner)
                        .chain(splits.map(|(dim, block)| Spread::Split { dim, block }))
                        .map(reduced),
                )
            };
            choices = choices.iter().flat_map(finish).collect();
        }
        choices
    }

    fn moves(&self, op: &Op, moved: &Move, layout: Layout) -> Vec<Choice> {
        let (result, blocks) = (self.placed(op.results[0], layout), layouts::without_halos(layout));
        let pieces = || moved.pieces.iter().zip(op.operands.iter().map(|&operand| self.placed(operand, blocks)));
        let needs = |layout, fit| vec![Need::new(layout, fit); op.operands.len()];
        if pieces().all(|(piece, from)| dist::is_local(piece, from.shape, result.shape, layout)) {
            let step = Cost { cycles: self.costs.local_move(moved, result), bytes: 0.0 };
            return vec![self.choice(
                op,
                layout,
                Strategy::Plain { terms: layout, panels: None },
                needs(layout, Fit::Covering),
                step,
            )];
        }
        let mut choices = Vec::from_iter(self.exchange(op, layout));
        if let Some((axis, ring)) = self.ring(op, moved, layout) {
            let step = Cost { cycles: self.costs.rotate(result, axis, ring), bytes: 0.0 };
            choices.push(self.choice(op, layout, Strategy::Rotate(axis, ring), needs(layout, Fit::Covering), step));
            return choices;
        }
        if pieces()
            .all(|(piece, from)| blocks.suits(from.shape, self.costs.size()) && dist::can_shift(piece, blocks, layout))
        {
            let step = self.costs.shift(moved, &Vec::from_iter(pieces().map(|(_, from)| from)), result);
            choices.push(self.choice(op, layout, Strategy::Shift, needs(blocks, Fit::Covering), step));
        }
        choices
    }

    /// The axis along which a move turns its one source as a ring, if it does under this layout.
    fn ring(&self, op: &Op, moved: &Move, layout: Layout) -> Option<(Axis, Ring)> {
        let (source, shape) = (op.operands[0], &self.graph[op.results[0]].shape);
        (op.operands.iter().all(|&other| other == source) && self.graph[source].shape == *shape).then_some(())?;
        let (dim, ring) = Ring::of(moved, shape)?;
        let (axis, _) = layout.splits_of(dim).next()?;
        dist::can_rotate(shape, layout, axis, ring).then_some((axis, ring))
    }

    fn reshape(&self, op: &Op, layout: Layout) -> Option<Choice> {
        let [from, to] = [op.operands[0], op.results[0]].map(|value| &self.graph[value].shape);
        let is_twin = |&source: &Layout| {
            source.suits(from, self.costs.size()) && dist::reshaped(source, from, to) == Some(layout)
        };
        let Some(source) = dist::reshaped(layout, to, from).filter(is_twin) else { return self.exchange(op, layout) };
        Some(Choice {
            peak: self.placed(op.results[0], layout).bytes(),
            ..Choice::passive(layout, vec![Need::new(source, Fit::Exact)])
        })
    }

    /// The general exchange. Its cost depends on where its operands lie, so the edges to them carry its price.
    fn exchange(&self, op: &Op, layout: Layout) -> Option<Choice> {
        let (needs, step) = (vec![Need::new(layout, Fit::Exchanged); op.operands.len()], Cost::default());
        (dist::single(layout) == layout && !dist::is_windowed(layout))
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
