//! Layouts for the ops that compute: kernels, gathers and scatters.

use std::collections::HashMap;

use waferc_ir::dist::{self, Lookup};
use waferc_ir::{Address, Affine, Axis, Body, Element, Kernel, Layout, Op, OpKind, ScalarOp, Spread, Value};

use super::supply::Need;
use super::{Partitioner, lowest, options};
use crate::Placed;

/// One way to run an op.
struct Choice {
    /// Of its results.
    layout: Layout,
    needs: Vec<Need>,
    cycles: f64,
}

impl Partitioner<'_> {
    pub(super) fn kernel(&mut self, op: &Op, kernel: &Kernel) {
        let (factors, rank, size) = (&kernel.factors, kernel.rank(), self.size());
        let mut splittable = Vec::from_iter(0..factors.len());
        if kernel.reduction.as_ref().is_some_and(|reduction| reduction.combine.as_monoid().is_none()) {
            // PEs combine their terms in order, which is row-major order only if they split the leading factor.
            let leading = (rank..factors.len()).find(|&factor| factors[factor] > 1);
            splittable.retain(|&factor| factor < rank || Some(factor) == leading);
        }
        let hints = self.hints(&op.operands, &kernel.reads);
        let choose = |space: Layout| Choice {
            layout: partial_from(rank, space, factors, size),
            needs: self.read_needs(space, factors, &op.operands, &kernel.reads),
            cycles: self.prices.costs.kernel(kernel, &space.tile(factors)),
        };
        let choices = options::layouts(factors, &splittable, rank, size, &hints).into_iter().map(choose).collect();
        self.commit(op, choices, kernel.reduction.as_ref().map(|reduction| &reduction.combine));
    }

    pub(super) fn gather(&mut self, op: &Op, addresses: &[Address]) {
        let (result, size) = (&self.source[op.results[0]], self.size());
        let lookup = Lookup { addresses, factors: &result.shape, table: &self.source[op.operands[0]].shape };
        let (rank, reads) = (lookup.factors.len(), Vec::from_iter(lookup.start_reads()));
        // The table's dimensions count as further factors, and those that starts address can be reduced over.
        let joint = [lookup.factors, lookup.table].concat();
        let addressed = (0..addresses.len()).filter(|&dim| addresses[dim].start.is_some()).map(|dim| rank + dim);
        let splittable: Vec<_> = (0..rank).chain(addressed).collect();
        let table_read = (0..addresses.len()).map(|dim| Affine::factor(lookup.factor_along(dim).unwrap_or(rank + dim)));
        let hints = self.hints(&op.operands, &[vec![table_read.collect()], reads.clone()].concat());
        let choose = |joint_layout: Layout| {
            let layout = renumber_partials(partial_from(rank, joint_layout, &joint, size), rank);
            let (space, table) = lookup.gather_layouts(layout);
            let starts = self.read_needs(space, lookup.factors, &op.operands[1..], &reads);
            let cycles = self.prices.costs.lookup(lookup, &space.tile(lookup.factors), table);
            Choice { layout, needs: [vec![Need::tiles(table)], starts].concat(), cycles }
        };
        let choices =
            options::layouts(&joint, &splittable, joint.len(), size, &hints).into_iter().map(choose).collect();
        self.commit(op, choices, Some(&merge_bits(result.element)));
    }

    pub(super) fn scatter(&mut self, op: &Op, addresses: &[Address], combine: &Body) {
        let (tables, size) = (op.results.len(), self.size());
        let table = &self.source[op.results[0]].shape;
        let lookup = Lookup { addresses, factors: &self.source[op.operands[tables]].shape, table };
        let (rank, count) = (table.len(), lookup.factors.len());
        let reads: Vec<_> = std::iter::repeat_n(Affine::identity(count), tables).chain(lookup.start_reads()).collect();
        // The factors count as further dimensions, and those that only pick windows can be reduced over.
        let joint = [table, lookup.factors].concat();
        let free =
            |&factor: &usize| combine.as_monoid().is_some() && addresses.iter().all(|a| a.factor != Some(factor));
        let splittable: Vec<_> = (0..rank).chain((0..count).filter(free).map(|factor| rank + factor)).collect();
        let joint_of =
            |factor| (0..rank).find(|&dim| lookup.factor_along(dim) == Some(factor)).unwrap_or(rank + factor);
        let update_read = (0..count).map(|factor| Affine::factor(joint_of(factor))).collect();
        let hints = self.hints(&[op.operands[0], op.operands[tables]], &[Affine::identity(rank), update_read]);
        let choose = |joint_layout: Layout| {
            let layout = renumber_partials(partial_from(rank, joint_layout, &joint, size), rank);
            let (space, table) = lookup.scatter_layouts(layout);
            let rest = self.read_needs(space, lookup.factors, &op.operands[tables..], &reads);
            let cycles = self.prices.costs.lookup(lookup, &space.tile(lookup.factors), table);
            Choice { layout, needs: [vec![Need::tiles(table); tables], rest].concat(), cycles }
        };
        let choices =
            options::layouts(&joint, &splittable, joint.len(), size, &hints).into_iter().map(choose).collect();
        self.commit(op, choices, Some(combine));
    }

    /// The spaces in which some operand could stay where it is.
    fn hints(&self, operands: &[Value], reads: &[Vec<Affine>]) -> Vec<Layout> {
        let space = |layout: Layout, read: &[Affine]| {
            layout.map(|spread| match spread {
                Spread::Split { dim, block } => {
                    read[dim].as_factor().map_or(Spread::Replicated, |dim| Spread::Split { dim, block })
                }
                other => other,
            })
        };
        let of = |(&operand, read): (&Value, &Vec<Affine>)| -> Vec<_> {
            self.at_hand(operand).into_iter().map(|layout| space(layout, read)).collect()
        };
        options::distinct(operands.iter().zip(reads).flat_map(of))
    }

    fn read_needs(&self, space: Layout, factors: &[usize], operands: &[Value], reads: &[Vec<Affine>]) -> Vec<Need> {
        let layout = |(&operand, read): (&Value, &Vec<Affine>)| {
            dist::read_layout(space, factors, read, &self.source[operand].shape)
        };
        operands.iter().zip(reads).map(layout).map(Need::elements).collect()
    }

    /// Emits the op in its cheapest choice, and the reductions that finish it.
    fn commit(&mut self, op: &Op, choices: Vec<Choice>, combine: Option<&Body>) {
        let mut known = HashMap::new();
        let mut price = |choice: &Choice| {
            let placed = |value: Value, layout| Placed::new(&self.source[value], layout);
            let operands = op.operands.iter().zip(&choice.needs);
            let mut supply =
                |(&v, &need): (&Value, &Need)| *known.entry((v, need)).or_insert_with(|| self.price(v, need));
            let supplies: f64 = operands.clone().map(&mut supply).sum();
            let read: f64 = operands.map(|(&value, need)| placed(value, need.layout).bytes()).sum();
            let written: f64 = op.results.iter().map(|&value| placed(value, choice.layout).bytes()).sum();
            let terms = placed(op.results[0], choice.layout);
            let reduce = |axis| combine.map_or(0.0, |combine| self.prices.costs.reduce(terms, axis, combine));
            let reductions: f64 = partial_axes(choice.layout).map(reduce).sum();
            choice.cycles + supplies + reductions + written * self.prices.byte + self.prices.overflow(read + written)
        };
        let (_, Choice { mut layout, needs, .. }) =
            lowest(choices.into_iter().map(|c| (price(&c), c))).expect("one owner will always do");

        let operands: Vec<_> = op.operands.iter().zip(needs).map(|(&value, need)| self.supply(value, need)).collect();
        let tensors = |this: &Self, layout| op.results.iter().map(|&value| this.tensor(value, layout)).collect();
        let mut results = self.out.op(op.kind.clone(), &operands, tensors(self, layout));
        for (axis, combine) in partial_axes(layout).zip(combine.iter().cycle()) {
            layout = layout.with(axis, Spread::Owner(0));
            let kind = OpKind::Reduce { axis, combine: (*combine).clone(), tree: Vec::new() };
            results = self.out.op(kind, &results, tensors(self, layout));
        }
        self.record(&op.results, &results);
    }
}

fn partial_axes(layout: Layout) -> impl Iterator<Item = Axis> {
    Axis::BOTH.into_iter().filter(move |&axis| matches!(layout.along(axis), Spread::Partial { .. }))
}

/// The layout of the results of a space whose dimensions from `rank` on are reduced.
fn partial_from(rank: usize, space: Layout, shape: &[usize], size: [usize; 2]) -> Layout {
    Axis::BOTH.into_iter().fold(space, |layout, axis| match space.split(axis) {
        Some((over, block)) if over >= rank => {
            let count = space.holders(axis, shape, size[axis as usize]).end;
            layout.with(axis, Spread::Partial { over, block, count })
        }
        _ => layout,
    })
}

fn renumber_partials(layout: Layout, rank: usize) -> Layout {
    layout.map(|spread| match spread {
        Spread::Partial { over, block, count } => Spread::Partial { over: over - rank, block, count },
        other => other,
    })
}

/// The bitwise or of two values, which merges one owner's answer with the others' zeros.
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
