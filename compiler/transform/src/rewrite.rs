//! Rewrites a program into a cheaper one with the same meaning.
//!
//! Each op and its nearest sources are a window. The rules fill an e-graph with its equivalents, for a fixed number of
//! rounds, and the cheapest replaces it. No rule drops an operand, so a NaN reaches the results that it would have.

mod gathers;
mod halos;
mod moves;
mod multiply_add;
mod products;
mod separable;
mod sparse;
mod window;

use std::collections::HashMap;

use waferc_ir::{Block, Graph, Op, Tensor, Value};

use crate::{fuse, tidy};

/// How far rewrites may change the rounding of floats. Integers are exact under all of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rounding {
    /// Each op rounds as the model has it.
    Exact,
    /// A product and the sum that reads it may round once. That makes no finite result infinite or zero.
    Contracted,
    /// Products may be regrouped and sums sunk, which can overflow or underflow where the model does not.
    Regrouped,
}

pub fn rewrite(graph: &mut Graph, rounding: Rounding) {
    fuse::read_through_views(graph);
    sparse::inspect(graph);
    gathers::join(graph);
    each_block(graph, &mut separable::compose);
    fuse::read_through_views(graph);
    each_block(graph, &mut |tensors, block, readers| window::improve(tensors, block, readers, rounding));
    each_block(graph, &mut halos::gather);
    if rounding > Rounding::Exact {
        fuse::read_through_views(graph);
        each_block(graph, &mut multiply_add::contract);
        each_block(graph, &mut multiply_add::add_negated);
    }
}

/// How many ops and blocks read each value.
type Readers = HashMap<Value, usize>;
type Pass<'a> = dyn FnMut(&mut Vec<Tensor>, &mut Block, &Readers) + 'a;

/// Runs a pass on every block, and removes what it leaves unread.
fn each_block(graph: &mut Graph, pass: &mut Pass<'_>) {
    fn visit(tensors: &mut Vec<Tensor>, block: &mut Block, readers: &Readers, pass: &mut Pass<'_>) {
        block.ops.iter_mut().flat_map(Op::blocks_mut).for_each(|inner| visit(tensors, inner, readers, pass));
        pass(tensors, block, readers);
    }
    let mut readers = Readers::new();
    graph.body.uses().into_iter().for_each(|value| *readers.entry(value).or_default() += 1);
    visit(&mut graph.tensors, &mut graph.body, &readers, pass);
    tidy::remove_dead(&mut graph.body);
}

fn add(tensors: &mut Vec<Tensor>, tensor: Tensor) -> Value {
    tensors.push(tensor);
    Value(tensors.len() as u32 - 1)
}
