//! The arithmetic of a kernel or a program, and the fewest cycles in which one PE could do it all.

use std::collections::HashMap;

use waferc_fabric::target::Target;
use waferc_ir::spatial::Spatial;
use waferc_ir::{Element, Graph, Kernel, Node, Op, OpKind, ScalarOp, Tensor, Value};
use waferc_transform::Trips;

use crate::steps::sparse::densities;
use crate::steps::spatial::timing::estimate;

#[derive(Default)]
pub struct Arithmetic {
    pub flops: f64,
    pub cycles: f64,
    /// For one point of the kernel's space.
    pub operations: u64,
    /// Multiply-adds a cycle, if it sums products.
    pub rate: u32,
}

fn is_narrow(element: Element) -> bool {
    matches!(element, Element::F16 | Element::BF16)
}

impl Arithmetic {
    pub fn of(kernel: &Kernel, operands: &[&Tensor], target: &Target) -> Self {
        use ScalarOp::{Add, Div, Max, Min, Mul, MulAdd, Sqrt, Sub};
        let combine = kernel.reduction.iter().flat_map(|reduction| &reduction.combine.nodes);
        // What a product does to one operand alone, such as widening it, is no part of its arithmetic.
        let varying = kernel.is_sum_of_products().then(|| kernel.dependences());
        let root = kernel.body.results[0].0 as usize;
        let counts = |at: &usize| varying.as_ref().is_none_or(|factors| factors[*at] == factors[root]);
        let own = (0..kernel.body.nodes.len()).filter(counts).map(|at| &kernel.body.nodes[at]);
        let applied = Vec::from_iter(own.chain(combine).filter_map(|(node, element)| match node {
            Node::Apply(op, _) => Some((*op, *element)),
            _ => None,
        }));
        let floats = || applied.iter().filter(|it| it.1.is_float());
        let count = |ops: &[ScalarOp]| floats().filter(|it| ops.contains(&it.0)).count() as f64;
        let (products, sums) = (count(&[Mul, MulAdd]), count(&[Add, Sub, MulAdd]));
        let (slow, other) = (count(&[Div, Sqrt]), count(&[Min, Max]));

        let [product_rate, sum_rate] = if floats().all(|it| !matches!(it.0, Add | MulAdd) || is_narrow(it.1))
            && floats().any(|it| is_narrow(it.1))
        {
            [target.narrow_rate; 2]
        } else if operands.iter().any(|operand| is_narrow(operand.element)) {
            [target.wide_rate; 2]
        } else {
            [target.other_rate, target.wide_rate]
        };
        // At best each product takes a sum along.
        let each = products / f64::from(product_rate)
            + (sums - products).max(0.0) / f64::from(sum_rate)
            + (slow + other) / f64::from(target.other_rate);
        let points: f64 = kernel.factors.iter().map(|&size| size as f64).product();
        // A sum of products of integers counts as one of floats does.
        if let Some(element) = varying.map(|_| kernel.body.nodes[root].1).filter(|element| element.is_integer()) {
            let rate = if element.bytes() == 2 { target.narrow_rate } else { target.other_rate };
            let (flops, cycles) = (2.0 * points, points / f64::from(rate));
            return Self { flops, cycles, operations: applied.len() as u64, rate };
        }
        let is_product = kernel.reduction.is_some() && products == 1.0 && sums == 1.0 && operands.len() > 1;
        Self {
            flops: points * (products + sums + slow + other),
            cycles: points * each,
            operations: applied.len() as u64,
            rate: if is_product { product_rate } else { 0 },
        }
    }

    /// Of a hand-written kernel's flops, at the best rate that its buffers' types allow.
    pub fn by_hand(kernel: &Spatial, flops: f64, target: &Target) -> Self {
        let has_narrow = kernel.memories().any(|(_, memory)| is_narrow(memory.tensor.element));
        let rate = if has_narrow { 2 * target.narrow_rate } else { target.wide_rate.max(2 * target.other_rate) };
        Self { flops, cycles: flops / f64::from(rate), ..Self::default() }
    }
}

/// The cycles in which one PE would do all of a graph's arithmetic, each operation at its full rate.
pub fn work(graph: &Graph, target: &Target) -> u64 {
    let (mut cycles, densities) = (0.0, densities(graph));
    Trips::new(graph).walk(&graph.body, 1.0, &mut |op, runs| {
        cycles += runs * arithmetic(graph, op, &densities, target).cycles;
    });
    cycles as u64
}

/// Products with the zeros of a sparse constant need not be done, so they do not count.
pub fn arithmetic(graph: &Graph, op: &Op, densities: &HashMap<Value, f64>, target: &Target) -> Arithmetic {
    match &op.kind {
        OpKind::Kernel(kernel) | OpKind::Summa(kernel, _) => {
            let all = Arithmetic::of(kernel, &graph.tensors_of(&op.operands), target);
            let density = densities.get(&op.results[0]).unwrap_or(&1.0);
            Arithmetic { flops: density * all.flops, cycles: density * all.cycles, ..all }
        }
        OpKind::Spatial(kernel) => Arithmetic::by_hand(kernel, estimate(kernel, target).flops, target),
        _ => Arithmetic::default(),
    }
}
