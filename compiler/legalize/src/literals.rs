//! Keeps the f64 literals of a program that has many in memory, where its routines read them as any other scalar.
//!
//! A routine that knows an operand is shorter, but its code is its own. Sixty coefficients would fill a PE with sixty additions.

use std::collections::HashSet;

use waferc_ir::{Array, Element, Graph, Node, Op, OpKind, replace_ops};

/// So many literals may each have routines of their own.
const MOST_FOLDED: usize = 6;

/// The bits, if the op fills a tensor with an f64. Zero, one, two and infinity spare their readers so much that they do not count.
fn literal(op: &Op) -> Option<u64> {
    let OpKind::Kernel(kernel) = &op.kind else { return None };
    let ([(Node::Const(bits), Element::F64)], [_]) = (&kernel.body.nodes[..], &op.results[..]) else { return None };
    let is_plain = [0.0, 1.0, 2.0, f64::INFINITY].contains(&f64::from_bits(*bits).abs());
    (kernel.reduction.is_none() && !is_plain).then_some(*bits)
}

pub fn to_memory(graph: Graph) -> Graph {
    let mut distinct = HashSet::new();
    graph.body.walk(&mut |op| distinct.extend(literal(op)));
    if distinct.len() <= MOST_FOLDED {
        return graph;
    }
    replace_ops(graph, &mut |builder, op| {
        let scalar = builder.constant(Array::from_bits(Element::F64, Vec::new(), [literal(op)?]));
        Some(builder.view(scalar, &builder.shape(op.results[0]), Vec::new()))
    })
}
