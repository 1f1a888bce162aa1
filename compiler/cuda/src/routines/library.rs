//! A product whose only reader cuBLASLt can apply as it stores the sums: a bias, a ReLU, and a rounding to 16 bits.

use waferc_ir::{Body, Element, Kernel, Node, Op, OpKind, Scalar, ScalarOp, row_major_strides};

use super::{Caller, Flow, Routine, Rule};
use crate::product::{self, is_in_order, strides};

/// cuBLASLt has no kernel for more.
const MOST_BATCHES: usize = 65_535;

/// The call's operands are the product's, and then the bias if there is one.
pub struct Product {
    /// The kernel that makes the sums.
    pub op: Op,
    pub rectifies: bool,
}

/// A bias is added before any rounding, unless that must be `exact`. cuBLASLt's ReLU may lose a NaN, so it needs `fast_math`.
pub fn rule(exact: bool, fast_math: bool) -> impl Rule {
    move |caller: &mut Caller<'_>, flow: &Flow<'_>, op| {
        let graph = &caller.builder.graph;
        let [batches, _, n, _] = product::Product::of(op).filter(|it| it.matrices(graph).is_some())?.sizes();
        let (mut maker, mut reader) = (op, flow.sole_reader(op)?);
        while reader.kind == OpKind::Reshape {
            (maker, reader) = (reader, flow.sole_reader(reader)?);
        }
        let OpKind::Kernel(kernel @ Kernel { reduction: None, body, .. }) = &reader.kind else { return None };
        let &[result] = &body.results[..] else { return None };
        let (sums, element) = (reader.operands.iter().position(|&it| it == maker.results[0])?, body.element(result));
        let (bias, rectifies) = epilogue(body, result, sums)?;

        let is_along_rows = |&at: &usize| {
            let (value, own) = (reader.operands[at], row_major_strides(&kernel.factors));
            let (steps, offset) = strides(&kernel.reads[at], &graph[value].shape, own.len());
            let follows = |(factor, &size): (usize, &usize)| match steps[factor] {
                _ if size == 1 => true,
                0 => own[factor].is_multiple_of(n),
                step => step == own[factor] as i64 && n.is_multiple_of(own[factor] * size),
            };
            let is_offered = at != sums && batches == 1 && graph[value].element == element;
            is_offered && offset == 0 && kernel.factors.iter().enumerate().all(follows)
        };
        let suits = graph[op.results[0]].element == Element::F32
            && [Element::F32, graph[op.operands[0]].element].contains(&element)
            && is_in_order(&kernel.reads[sums], &graph[maker.results[0]].shape, &kernel.factors)
            && bias.iter().all(is_along_rows)
            && (bias.is_none() || element == Element::F32 || !exact)
            && (fast_math || !rectifies)
            && batches <= MOST_BATCHES;
        suits.then_some(())?;
        let operands = op.operands.iter().copied().chain(bias.map(|at| reader.operands[at])).collect();
        caller.call(Routine::Library(Product { op: op.clone(), rectifies }), operands, reader.results.clone());
        Some(reader)
    }
}

/// The parameter that a result adds to the sums, if any, and whether it then rectifies them. It may do no more.
fn epilogue(body: &Body, result: Scalar, sums: usize) -> Option<(Option<usize>, bool)> {
    let applied = |wanted: ScalarOp, scalar: Scalar| match body.node(scalar) {
        Node::Apply(op, args) if *op == wanted && body.element(scalar) == body.element(result) => Some(&args[..]),
        _ => None,
    };
    let unrounded = |scalar| applied(ScalarOp::Convert, scalar).map_or(scalar, |args| args[0]);
    let is_sum = |scalar| *body.node(unrounded(scalar)) == Node::Param(sums);
    let rectified = applied(ScalarOp::Max, result)
        .and_then(|args| (0..2).find(|&at| *body.node(args[1 - at]) == Node::Const(0)).map(|at| args[at]));
    let linear = rectified.unwrap_or(result);
    let Some(args) = applied(ScalarOp::Add, linear) else {
        return is_sum(linear).then_some((None, rectified.is_some()));
    };
    let &Node::Param(bias) = body.node(args[(0..2).find(|&at| is_sum(args[1 - at]))?]) else { return None };
    Some((Some(bias), rectified.is_some()))
}
