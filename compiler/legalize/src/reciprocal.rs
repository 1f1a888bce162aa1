//! Under `fast_math`, turns division by a broadcast into a product with its reciprocal, which is taken only once.
//!
//! A division takes eight cycles and a product one, and a softmax or a normalisation divides a whole row by one number.

use std::collections::HashMap;

use waferc_ir::{Affine, Body, Builder, Element, Graph, Kernel, Node, OpKind, Scalar, ScalarOp, Value};

use waferc_ir::replace_ops;

pub fn hoist(graph: Graph) -> Graph {
    let mut views: HashMap<Value, (Value, Vec<Affine>)> = HashMap::new();
    replace_ops(graph, &mut |builder, op| {
        let OpKind::Kernel(kernel @ Kernel { reduction: None, body, reads, .. }) = &op.kind else { return None };
        let source = |at: usize| match views.get(&op.operands[at]) {
            Some((viewed, read)) => (*viewed, read.iter().map(|index| index.substitute(&reads[at])).collect()),
            None => (op.operands[at], reads[at].clone()),
        };
        let [result] = body.results[..] else { return None };
        match body.node(result) {
            Node::Param(at) => {
                views.insert(op.results[0], source(*at));
                None
            }
            Node::Apply(ScalarOp::Div, args) if args[..] == [Scalar(0), Scalar(1)] && reads.len() == 2 => {
                let (divisor, read) = source(1);
                let repeated = 2 * builder.graph[divisor].elements() <= kernel.factors.iter().product();
                let kernel = Kernel { reads: vec![reads[0].clone(), read], ..kernel.clone() };
                (repeated && body.element(result).is_float()).then(|| divide(builder, kernel, op.operands[0], divisor))
            }
            _ => None,
        }
    })
}

/// In f32, because the reciprocal of an ordinary f16 may be out of its range.
fn divide(builder: &mut Builder, kernel: Kernel, dividend: Value, divisor: Value) -> Value {
    let reciprocal = builder.map(&builder.shape(divisor), &[divisor], |body, divisor| {
        let args = [body.number(1.0, Element::F32), body.convert(divisor[0], Element::F32)];
        vec![body.apply(ScalarOp::Div, &args)]
    });
    let element = builder.element(dividend);
    let body = Body::build(&[element, Element::F32], |body, params| {
        let args = [body.convert(params[0], Element::F32), params[1]];
        let product = body.apply(ScalarOp::Mul, &args);
        vec![body.convert(product, element)]
    });
    builder.kernel(Kernel { body, ..kernel }, &[dividend, reciprocal[0]])[0]
}
