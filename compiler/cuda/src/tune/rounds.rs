//! Divides a long reduction to few results among many blocks, whose totals a second kernel joins.
//!
//! Each block takes a stretch of the terms, and the stretches are joined in order, so terms need not commute.

use waferc_ir::{Affine, Block, Body, Builder, Graph, Kernel, OpKind, Reduction, Value};

use crate::lanes::{ENOUGH_THREADS, Lanes, ORDERED_STEPS, THREADS};
use crate::product::Product;

/// A second launch pays if the reduction has more than `FEW_POINTS` terms in all, and each thread would take
/// `MANY_STEPS` of them. A thread keeps at least `LEAST_STEPS`. These are estimates, and have not been timed on a GPU.
const FEW_POINTS: usize = 1 << 14;
const MANY_STEPS: usize = 64;
const LEAST_STEPS: usize = 16;

pub fn split_reductions(mut graph: Graph) -> Graph {
    let mut body = std::mem::take(&mut graph.body);
    let mut builder = Builder::new(graph);
    split_in(&mut builder, &mut body);
    Graph { body, ..builder.graph }
}

fn split_in(builder: &mut Builder, block: &mut Block) {
    for mut op in std::mem::take(&mut block.ops) {
        op.blocks_mut().into_iter().for_each(|inner| split_in(builder, inner));
        builder.location = op.location.clone();
        let is_library_call = Product::of(&op).is_some_and(|product| product.matrices(&builder.graph).is_some());
        match &op.kind {
            OpKind::Kernel(kernel) if !is_library_call && stretches(&builder.graph, kernel, &op.operands).is_some() => {
                let totals = reduce(builder, kernel.clone(), &op.operands);
                op.results.iter().zip(totals).for_each(|(&result, total)| builder.define(result, total));
                block.ops.append(&mut builder.graph.body.ops);
            }
            _ => block.ops.push(op),
        }
    }
}

/// The factor to divide, and into how many stretches.
fn stretches(graph: &Graph, kernel: &Kernel, operands: &[Value]) -> Option<(usize, usize)> {
    let lanes = Lanes::of(graph, kernel, operands)?;
    let steps = lanes.steps();
    let wanted = if lanes.is_scattered() {
        lanes.terms.div_ceil(THREADS * ORDERED_STEPS)
    } else if lanes.threads() < ENOUGH_THREADS && steps >= MANY_STEPS {
        (4 * ENOUGH_THREADS).div_ceil(lanes.threads()).min(steps / LEAST_STEPS)
    } else {
        return None;
    };
    let first = (kernel.rank()..kernel.factors.len()).find(|&factor| kernel.factors[factor] > 1)?;
    let (size, wanted) = (kernel.factors[first], wanted.min(kernel.factors[first]));
    // A divisor saves the kernels that take the terms that are left over.
    let count = ((wanted * 3 / 4).max(2)..=wanted).rfind(|&count| size.is_multiple_of(count));
    let count = count.unwrap_or(size / (size / wanted));
    (count > 1 && lanes.results.saturating_mul(lanes.terms) > FEW_POINTS).then_some((first, count))
}

fn reduce(builder: &mut Builder, kernel: Kernel, operands: &[Value]) -> Vec<Value> {
    let (Some((first, count)), Some(reduction)) = (stretches(&builder.graph, &kernel, operands), &kernel.reduction)
    else {
        return builder.kernel(kernel, operands);
    };
    let (rank, size) = (kernel.rank(), kernel.factors[first]);
    let (shape, stretch) = (&kernel.factors[..rank], size / count);

    // The stretch is the first dimension of the totals, so that a warp still reads neighbouring columns.
    let mut indices = Affine::identity(kernel.factors.len() + 1).split_off(1);
    indices[first] = Affine::sum([(0, stretch as i64), (first + 1, 1)], 0);
    let mut factors = [&[count], &kernel.factors[..]].concat();
    factors[first + 1] = stretch;
    let totals = reduce(builder, reindexed(&kernel, factors, &indices), operands);

    let join = Kernel {
        factors: [shape, &[count]].concat(),
        reads: vec![[rank].into_iter().chain(0..rank).map(Affine::factor).collect(); totals.len()],
        body: Body::build(&kernel.body.result_elements(), |_, totals| totals.to_vec()),
        reduction: Some(Reduction { factors: 1, ..reduction.clone() }),
    };
    let totals = reduce(builder, join, &totals);
    if size == count * stretch {
        return totals;
    }
    let (mut factors, mut indices) = (kernel.factors.clone(), Affine::identity(kernel.factors.len()));
    (factors[first], indices[first].offset) = (size - count * stretch, (count * stretch) as i64);
    let rest = reduce(builder, reindexed(&kernel, factors, &indices), operands);
    builder.map(shape, &[totals, rest].concat(), |body, params| body.inline(&reduction.combine, params))
}

/// The kernel over other factors, given the index that stands for each of its own.
fn reindexed(kernel: &Kernel, factors: Vec<usize>, indices: &[Affine]) -> Kernel {
    let reads = kernel.reads.iter().map(|read| read.iter().map(|index| index.substitute(indices)).collect()).collect();
    let body = Body::build(&Vec::from_iter(kernel.body.params()), |body, params| {
        body.inline_with(&kernel.body, params, |body, factor| body.position(&indices[factor]))
    });
    Kernel { factors, reads, body, reduction: kernel.reduction.clone() }
}
