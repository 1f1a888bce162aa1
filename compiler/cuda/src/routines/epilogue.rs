//! The elementwise kernel that a tensor-core kernel applies to its sums before it stores them.

use waferc_ir::{Affine, Body, Element, Graph, Op, OpKind, Value};

use super::Flow;

/// A function of one f32 sum, which is its first parameter, and of elements of other operands.
pub struct Formula {
    /// Its positions, and the reads, are along the routine's factors.
    pub body: Body,
    pub reads: Vec<Vec<Affine>>,
}

pub struct Epilogue {
    pub formula: Formula,
    /// Where the results go.
    pub written: Vec<Affine>,
}

impl Epilogue {
    /// That of a product, with its other operands and the op that has its results. It may only store the sums.
    pub fn of<'g>(graph: &Graph, flow: &Flow<'g>, product: &'g Op) -> (Self, Vec<Value>, &'g Op) {
        Self::of_reader(graph, flow, product).unwrap_or_else(|| {
            let formula = Formula { body: Body::build(&[Element::F32], |_, sum| sum.to_vec()), reads: Vec::new() };
            (Self { formula, written: Affine::identity(graph[product.results[0]].shape.len()) }, Vec::new(), product)
        })
    }

    /// The only reader takes each sum once, in any order.
    fn of_reader<'g>(graph: &Graph, flow: &Flow<'g>, product: &Op) -> Option<(Self, Vec<Value>, &'g Op)> {
        let (reader, sums) = (flow.sole_reader(product)?, product.results[0]);
        let OpKind::Kernel(kernel) = &reader.kind else { return None };
        let (own, others): (Vec<_>, Vec<_>) = (0..reader.operands.len()).partition(|&at| reader.operands[at] == sums);
        let (read, shape) = (&kernel.reads[own[0]], &graph[sums].shape);
        let source = |(factor, &size): (usize, &usize)| {
            let dim = (0..shape.len()).find(|&dim| read[dim].as_factor() == Some(factor) && shape[dim] == size);
            if size == 1 { Some(Affine::default()) } else { dim.map(Affine::factor) }
        };
        let written: Vec<_> = kernel.factors.iter().enumerate().map(source).collect::<Option<_>>()?;
        let takes_each_once = kernel.reduction.is_none()
            && own.iter().all(|&at| kernel.reads[at] == *read)
            && graph[reader.results[0]].elements() == graph[sums].elements();
        takes_each_once.then_some(())?;

        let operands = Vec::from_iter(others.iter().map(|&at| reader.operands[at]));
        let elements = Vec::from_iter([sums].iter().chain(&operands).map(|&value| graph[value].element));
        let body = Body::build(&elements, |body, params| {
            let param = |at| params[others.iter().position(|&other| other == at).map_or(0, |other| 1 + other)];
            let args = Vec::from_iter((0..reader.operands.len()).map(param));
            body.inline_with(&kernel.body, &args, |body, factor| body.position(&written[factor]))
        });
        let reads = others.iter().map(|&at| kernel.reads[at].iter().map(|index| index.substitute(&written)).collect());
        let formula = Formula { body, reads: reads.collect() };
        Some((Self { formula, written }, operands, reader))
    }
}
