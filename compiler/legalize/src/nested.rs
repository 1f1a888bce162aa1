//! Makes a reduction of f64 over several factors a chain of reductions, over one factor each.
//!
//! On two planes a combiner is no longer known to commute, so PEs may share out only the first factor that it reduces. In a
//! chain each factor is the first, and a sum over a grid leaves the grid where it lies.

use waferc_ir::{Affine, Body, Element, Graph, Kernel, OpKind, Reduction, replace_ops};

pub fn by_factor(graph: Graph) -> Graph {
    replace_ops(graph, &mut |builder, op| {
        let OpKind::Kernel(kernel @ Kernel { reduction: Some(reduction), factors, .. }) = &op.kind else { return None };
        (reduction.combine.as_monoid().is_some() && builder.element(op.results[0]) == Element::F64).then_some(())?;
        let long = Vec::from_iter((kernel.rank()..factors.len()).filter(|&factor| factors[factor] > 1));
        let [_, .., last] = long[..] else { return None };
        // The partial sums of a convolution would be larger than its operands.
        let largest = op.operands.iter().map(|&operand| builder.graph[operand].elements()).max()?;
        (factors[..last].iter().product::<usize>() < largest).then_some(())?;

        let over = |count| Some(Reduction { factors: count, ..reduction.clone() });
        let first = builder.kernel(Kernel { reduction: over(factors.len() - last), ..kernel.clone() }, &op.operands)[0];
        let ranks = long[1..long.len() - 1].iter().rev().copied().chain([kernel.rank()]);
        Some(ranks.fold(first, |terms, rank| {
            let (factors, body) = (builder.shape(terms), Body::build(&[Element::F64], |_, term| term.to_vec()));
            let (reads, reduction) = (vec![Affine::identity(factors.len())], over(factors.len() - rank));
            builder.kernel(Kernel { factors, reads, body, reduction }, &[terms])[0]
        }))
    })
}
