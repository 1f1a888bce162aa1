//! The ways to run a gather or a scatter.

use std::collections::HashMap;
use std::sync::Arc;

use waferc_ir::dist::{self, Lookup, LookupSharding};
use waferc_ir::{Affine, Array, Axis, Graph, Layout, Op, OpKind, Order, Spread, Value};

use super::{Choice, Chooser, Strategy};
use crate::reshard::{Fit, Need};
use crate::{Cost, layouts};

/// A stack with fewer rows, such as that of a model's layers, is read in place or split as other tables are.
const LONG_STACK: usize = 128;
/// Fewer constant rows than this are looked up as data, which takes less code than their tables.
const WORTH_INSPECTING: usize = 64;

/// The constants that are the rows of some gather.
pub fn constant_rows(graph: &Graph) -> HashMap<Value, Arc<Array>> {
    let (mut constants, mut found) = (HashMap::new(), HashMap::new());
    graph.body.walk(&mut |op| match (&op.kind, &op.operands[..]) {
        (OpKind::Constant(array), _) => constants.extend([(op.results[0], array)]),
        (OpKind::Gather(_), &[_, rows]) if graph[rows].elements() >= WORTH_INSPECTING => {
            found.extend(constants.get(&rows).map(|&array| (rows, Arc::new(array.clone()))))
        }
        _ => {}
    });
    found
}

impl Chooser<'_> {
    /// A gather or scatter whose windows are all where the table is, and those whose windows travel.
    pub(super) fn lookups(&self, op: &Op, terms: Layout) -> Vec<Choice> {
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
            return Vec::from_iter(self.take(op, lookup, terms));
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
        shardings
            .into_iter()
            .map(choice)
            .chain(self.slices(op, lookup, terms))
            .chain(self.take(op, lookup, terms))
            .collect()
    }

    /// A slice that its owners multicast, along each axis on which all want it.
    fn slices(&self, op: &Op, lookup: Lookup<'_>, layout: Layout) -> Vec<Choice> {
        let is_offered = lookup.combine.is_none() && (!self.rows.are_taken_by(op) || lookup.table[0] >= LONG_STACK);
        let Some(picks) = lookup.as_slice().filter(|_| is_offered && layout.is_plain()) else { return Vec::new() };
        let along = |axis: Axis| {
            let (dim, size) = (picks.dim, lookup.table[picks.dim]);
            let block = Some(size.div_ceil(self.costs.size()[axis as usize])).filter(|&block| block < size)?;
            let table = self.placed(op.operands[0], picks.whole_rows(layout).with(axis, Spread::Split { dim, block }));
            let step = self.costs.slice(picks, table, self.placed(op.results[0], layout))?;
            let start = self.reads(lookup.at_rest(layout).space, lookup.factors, &op.operands[1..], vec![Vec::new()]);
            let needs = [vec![Need::new(table.layout, Fit::Covering)], start].concat();
            Some(self.choice(op, layout, Strategy::Slice, needs, step))
        };
        Axis::BOTH.into_iter().filter_map(along).collect()
    }

    /// A gather of constant rows, from a table whose rows are split along the same axes as the result's.
    fn take(&self, op: &Op, lookup: Lookup<'_>, layout: Layout) -> Option<Choice> {
        let (picks, size) = (lookup.as_rows().filter(|_| lookup.combine.is_none())?, self.costs.size());
        let (rows, result) = (self.constant_rows.get(&op.operands[1])?, self.placed(op.results[0], layout));
        let (dim, count) = (picks.dim, lookup.table[picks.dim]);
        (layout.is_plain() && !dist::is_partial(layout) && result.bytes() < self.costs.room() as f64).then_some(())?;
        let table = match Vec::from_iter(layout.splits_of(dim).map(|split| split.0.axis))[..] {
            [] => picks.whole_rows(layout),
            [axis] => {
                picks.whole_rows(layout).with(axis, Spread::Split { dim, block: count.div_ceil(size[axis as usize]) })
            }
            _ => layouts::over_both(dim, count, size),
        };
        let table = self.placed(op.operands[0], table.in_order(Order::ROW_MAJOR));
        (table.layout.suits(table.shape, size) && picks.can_take(table, layout)).then_some(())?;
        let needs =
            vec![Need::new(table.layout, Fit::Covering), Need::new(dist::single(Layout::REPLICATED), Fit::Unread)];
        Some(self.choice(op, layout, Strategy::Take(dim), needs, self.costs.take(dim, rows, table, result)?))
    }
}
