//! Rows of a table that kernels can read where they lie, as those of a loop over layers read their weights.
//!
//! Nothing writes such a table, so its row needs no copy: a reader works out the address from the index.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use waferc_ir::dist::{Lookup, is_partial};
use waferc_ir::{Axis, Graph, Op, OpKind, Spread, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Row {
    pub table: Value,
    pub index: Value,
}

/// By the result of each gather that takes one.
#[derive(Default)]
pub struct Rows(HashMap<Value, Row>);

impl Rows {
    /// Before `partition`, those that some layout would allow.
    pub fn find(graph: &Graph, size: [usize; 2]) -> Self {
        let (mut rows, mut constants) = (HashMap::new(), HashSet::<Value>::new());
        // What is read by more than kernels, and by more than gathers.
        let [mut copied, mut shared] = [(); 2].map(|()| HashSet::<_>::from_iter(graph.body.results.iter().copied()));
        graph.body.walk(&mut |op| {
            rows.extend(row(graph, op, size).map(|row| (op.results[0], row)));
            constants.extend(op.results.iter().filter(|_| matches!(op.kind, OpKind::Constant(_))));
            let handed_on = op.blocks().into_iter().flat_map(|block| &block.results);
            let used = op.operands.iter().chain(handed_on);
            copied.extend(used.clone().filter(|_| !matches!(op.kind, OpKind::Kernel(_))));
            shared.extend(used.filter(|_| !matches!(op.kind, OpKind::Gather(_))));
        });
        let is_given = |table: &Value| constants.contains(table) || graph.body.params.contains(table);
        rows.retain(|result, row| !copied.contains(result) && !shared.contains(&row.table) && is_given(&row.table));
        Self(rows)
    }

    pub fn of(&self, value: Value) -> Option<Row> {
        self.0.get(&value).copied()
    }

    /// Whether an op is the gather of one.
    pub fn are_taken_by(&self, op: &Op) -> bool {
        op.results.first().is_some_and(|result| self.0.contains_key(result))
    }
}

fn row(graph: &Graph, op: &Op, size: [usize; 2]) -> Option<Row> {
    let (OpKind::Gather(addresses), &[table, index]) = (&op.kind, &op.operands[..]) else { return None };
    let (stack, result) = (&graph[table], &graph[op.results[0]]);
    let sharding = Lookup::of(graph, op)?.sharding(&graph.placed(&op.operands), result.into());
    let is_part_of_tile = !is_partial(result.spread())
        && sharding.dispatch.is_none()
        && stack.tile().iter().product::<usize>() == stack.shape[0] * result.tile().iter().product::<usize>();
    let is_whole = crate::layers::is_row(addresses, &stack.shape, &result.shape);
    let is_known = |axis: Axis| {
        size[axis as usize] == 1 || graph[index].spread().digits_along(axis).all(|role| role.1 == Spread::Replicated)
    };
    (is_whole && is_part_of_tile && Axis::BOTH.into_iter().all(is_known)).then_some(Row { table, index })
}
