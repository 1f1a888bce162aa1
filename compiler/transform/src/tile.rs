//! Strip-mines one factor through a group of ops: a loop takes the group a strip at a time.
//!
//! That one transformation gives a batch in strips, attention by heads, and the micro-batches of a pipeline, whose sends and
//! receives lie inside the loop. With no loop it gives one replica of several. A tensor of the group exists whole only if
//! something after the loop needs it.

mod arguments;
mod causal;
mod follow;
mod lookups;
mod peak;
mod write;

use std::collections::{BTreeMap, BTreeSet};

use waferc_ir::{Graph, Op, OpKind, Value};

pub(crate) use self::follow::operand_dims;
pub use self::lookups::{gathers_in_panels, lookups_in_strips};

/// A factor, and the ops that can take it in strips.
#[derive(Clone, Debug, PartialEq)]
pub struct Tiling {
    /// The dimension that the factor walks, in each tensor that is made in strips.
    dims: BTreeMap<Value, usize>,
    /// What depends on the whole of one of those.
    after: BTreeSet<Value>,
    /// A result of the block that holds the group, unless that is the graph's body.
    anchor: Option<Value>,
    /// Any count of strips that divides this will do.
    pub size: usize,
}

impl Tiling {
    fn new(graph: &Graph, dims: BTreeMap<Value, usize>, after: BTreeSet<Value>, anchor: Option<Value>) -> Self {
        let mut size = 0;
        graph.body.walk(&mut |op| {
            let Some((&result, &dim)) = op.results.iter().find_map(|result| dims.get_key_value(result)) else { return };
            let read = op.operands.iter().zip(follow::operand_dims(graph, op, dim).unwrap_or_default());
            let lengths = read.filter_map(|(&operand, dim)| Some(graph[operand].shape[dim?]));
            size = lengths.chain([graph[result].shape[dim]]).fold(size, num_integer::gcd);
        });
        Self { dims, after, anchor, size }
    }

    /// The counts of strips that it allows, from the least.
    pub fn counts(&self) -> impl DoubleEndedIterator<Item = usize> + use<> {
        let size = self.size;
        (2..=size.min(MOST_STRIPS)).filter(move |&count| size.is_multiple_of(count))
    }

    fn holds(&self, op: &Op) -> bool {
        let own = if matches!(op.kind, OpKind::Send(_)) { &op.operands } else { &op.results };
        own.iter().any(|value| self.dims.contains_key(value))
    }
}

/// More strips than this would save no more memory than their loop costs in cycles.
const MOST_STRIPS: usize = 1 << 12;
