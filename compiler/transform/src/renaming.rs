//! Copies of ops, whose values are made anew.

use rustc_hash::FxHashMap;
use waferc_ir::{Block, Graph, Op, Tensor, Value};

/// What each value of the originals is called in the copies. One that it does not know keeps its name.
#[derive(Default)]
pub struct Renaming(FxHashMap<Value, Value>);

impl Renaming {
    pub fn new(known: impl IntoIterator<Item = (Value, Value)>) -> Self {
        Self(known.into_iter().collect())
    }

    pub fn values(&self, values: &[Value]) -> Vec<Value> {
        values.iter().map(|value| *self.0.get(value).unwrap_or(value)).collect()
    }

    /// A copy of an op, in the graph that has these tensors.
    pub fn op(&mut self, op: &Op, tensors: &mut Vec<Tensor>) -> Op {
        let mut copy = op.clone();
        self.rename(&mut copy, &mut |old| {
            tensors.push(tensors[old.0 as usize].clone());
            Value(tensors.len() as u32 - 1)
        });
        copy
    }

    fn rename(&mut self, op: &mut Op, make: &mut dyn FnMut(Value) -> Value) {
        op.operands = self.values(&op.operands);
        op.blocks_mut().into_iter().for_each(|block| self.block(block, make));
        self.define(&mut op.results, make);
    }

    fn block(&mut self, block: &mut Block, make: &mut dyn FnMut(Value) -> Value) {
        self.define(&mut block.params, make);
        block.ops.iter_mut().for_each(|op| self.rename(op, make));
        block.results = self.values(&block.results);
    }

    fn define(&mut self, values: &mut [Value], make: &mut dyn FnMut(Value) -> Value) {
        values.iter_mut().for_each(|value| *value = *self.0.entry(*value).insert_entry(make(*value)).get());
    }
}

/// A graph of this body alone, whose values count up as they are defined.
pub fn extract(graph: &Graph, mut body: Block) -> Graph {
    let mut own = Graph { name: graph.name.clone(), location: graph.location.clone(), ..Graph::default() };
    Renaming::default().block(&mut body, &mut |old| own.add(graph[old].clone()));
    Graph { body, ..own }
}
