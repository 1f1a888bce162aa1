//! Rewrites what a GPU would do slowly into ops that it does well.

use waferc_ir::dist::Lookup;
use waferc_ir::{Address, Affine, Body, Builder, Element, Graph, Kernel, Move, Op, OpKind, Range, Reduction, Scalar};
use waferc_ir::{ScalarOp, Start, Tensor, Value, replace_ops, row_major_strides};

use crate::product::{Product, strides};

/// The operations that a GPU does in the time of a launch, and the lengths of the bodies that are worth recomputing.
/// Larger values save launches and memory traffic, and repeat more arithmetic. They are estimates, and have not been
/// timed on a GPU.
const WORK_OF_A_LAUNCH: f64 = 4e6;
const SHORT_BODY: usize = 8;
const LONG_BODY: usize = 48;
/// The most pieces that one kernel assembles, because its parameters are limited to 4 KiB.
const MOST_PIECES: usize = 128;
/// A reduction to fewer than `FEW_RESULTS` results would leave most of a GPU idle. It is split among up to
/// `MOST_BLOCKS` blocks of at least `TERMS_A_BLOCK` terms, at the cost of a second launch. These are estimates, and
/// have not been timed on a GPU.
const FEW_RESULTS: usize = 128;
const TERMS_A_BLOCK: usize = 4096;
const MOST_BLOCKS: usize = 1024;
/// Up to this many windows overwrite a table one after another. More are resolved in parallel, which takes several
/// kernels. It is an estimate, and has not been timed on a GPU.
const FEW_WINDOWS: usize = 32;

pub fn before_fusion(graph: Graph) -> Graph {
    replace_ops(graph, &mut |builder, op| match &op.kind {
        OpKind::Move(moved) => slice_as_view(builder, op, moved),
        OpKind::Scatter { .. } => last_writer_wins(builder, op),
        _ => None,
    })
}

pub fn after_fusion(mut graph: Graph) -> Graph {
    waferc_transform::recompute(&mut graph, &saves_a_launch);
    replace_ops(graph, &mut |builder, op| match (&op.kind, Product::of(op)) {
        (_, Some(product)) => product.laid_out(builder),
        (OpKind::Kernel(kernel), _) => as_reshape(builder, op, kernel).or_else(|| in_two_rounds(builder, op, kernel)),
        (OpKind::Move(moved), _) => in_batches(builder, op, moved),
        _ => None,
    })
}

/// Arithmetic is cheap beside a launch and a trip to memory. So it is repeated if it is little in all, or if it is short
/// and its reader then loads no more than before.
fn saves_a_launch(reader: &Op, source: &Op) -> bool {
    let (OpKind::Kernel(outer), OpKind::Kernel(inner)) = (&reader.kind, &source.kind) else { return false };
    let points = |kernel: &Kernel| kernel.factors.iter().map(|&size| size as f64).product::<f64>();
    let loads =
        inner.reads.iter().filter(|read| read.iter().flat_map(|index| &index.terms).count() >= inner.factors.len());
    let (length, reads) =
        (inner.body.operations(), reader.operands.iter().filter(|it| source.results.contains(it)).count());
    let is_little = points(outer) * (reads * length.max(1)) as f64 <= WORK_OF_A_LAUNCH;
    let is_short = reads * length <= SHORT_BODY && (loads.count() <= 1 || points(inner) < points(outer));
    Product::of(reader).is_none() && length <= LONG_BODY && (is_little || is_short)
}

/// A copy that keeps the order of the elements needs no memory of its own.
fn as_reshape(builder: &mut Builder, op: &Op, kernel: &Kernel) -> Option<Value> {
    let (&[source], [Scalar(0)], None) = (&op.operands[..], &kernel.body.results[..], &kernel.reduction) else {
        return None;
    };
    let (own, (strides, _)) =
        (row_major_strides(&kernel.factors), strides(&kernel.reads[0], &builder.shape(source), kernel.factors.len()));
    let in_order = (0..own.len()).all(|factor| kernel.factors[factor] == 1 || strides[factor] == own[factor] as i64);
    (in_order && builder.graph[source].elements() == builder.graph[op.results[0]].elements())
        .then(|| builder.reshape(source, &kernel.factors))
}

/// A GPU reads anywhere, so a slice can be fused into its readers.
fn slice_as_view(builder: &mut Builder, op: &Op, moved: &Move) -> Option<Value> {
    let ([piece], shape) = (&moved.pieces[..], builder.shape(op.results[0])) else { return None };
    piece.iter().map(|range| range.count).eq(shape.iter().copied()).then_some(())?;
    let index = |(dim, range): (usize, &Range)| Affine::sum([(dim, range.from_step)], range.from as i64);
    Some(builder.view(op.operands[0], &shape, piece.iter().enumerate().map(index).collect()))
}

fn in_batches(builder: &mut Builder, op: &Op, moved: &Move) -> Option<Value> {
    (moved.pieces.len() > MOST_PIECES).then_some(())?;
    let (shape, pieces) =
        (builder.shape(op.results[0]), Vec::from_iter(op.operands.iter().copied().zip(moved.pieces.clone())));
    let all = |value: Value| (value, shape.iter().map(|&size| Range::new(size, 0, 0)).collect());
    pieces.chunks(MOST_PIECES).fold(None, |earlier, batch| {
        let pieces = earlier.map(all).into_iter().chain(batch.iter().cloned()).collect();
        Some(builder.assemble(&shape, Some(moved.fill.unwrap_or(0)), pieces))
    })
}

/// Many blocks each reduce a stretch of the first reduced factor, and a second kernel joins their totals.
fn in_two_rounds(builder: &mut Builder, op: &Op, kernel: &Kernel) -> Option<Value> {
    let (reduction, rank) = (kernel.reduction.as_ref().filter(|_| op.results.len() == 1)?, kernel.rank());
    let [results, terms] =
        [&kernel.factors[..rank], &kernel.factors[rank..]].map(|sizes| sizes.iter().product::<usize>());
    let first =
        (rank..kernel.factors.len()).find(|&factor| kernel.factors[factor] > 1).filter(|_| results < FEW_RESULTS)?;
    let count =
        (4..=MOST_BLOCKS.min(terms / TERMS_A_BLOCK)).rfind(|&count| kernel.factors[first].is_multiple_of(count))?;
    let stretch = kernel.factors[first] / count;
    let index = |factor: usize| match factor {
        _ if factor == first => Affine::sum([(rank, stretch as i64), (first + 1, 1)], 0),
        _ => Affine::factor(factor + usize::from(factor >= rank)),
    };
    let (indices, mut factors) = (Vec::from_iter((0..kernel.factors.len()).map(index)), kernel.factors.clone());
    factors[first] = stretch;
    factors.insert(rank, count);
    let joined = factors[..=rank].to_vec();
    let reads = kernel.reads.iter().map(|read| read.iter().map(|index| index.substitute(&indices)).collect()).collect();
    let body = Body::build(&Vec::from_iter(kernel.body.params()), |body, params| {
        body.inline_with(&kernel.body, params, |body, factor| body.position(&indices[factor]))
    });
    let totals = builder.kernel(Kernel { factors, reads, body, reduction: Some(reduction.clone()) }, &op.operands);
    let body = Body::build(&[builder.element(totals[0])], |_, total| total.to_vec());
    let reduction = Some(Reduction { factors: 1, ..reduction.clone() });
    Some(
        builder.kernel(Kernel { factors: joined, reads: vec![Affine::identity(rank + 1)], body, reduction }, &totals)
            [0],
    )
}

/// Where several windows overwrite an element, the last one wins. A parallel scatter finds the number of that update
/// for each element, and a gather then fetches it.
fn last_writer_wins(builder: &mut Builder, op: &Op) -> Option<Value> {
    let lookup = Lookup::of(&builder.graph, op)?;
    let (addresses, factors, shape) = (lookup.addresses.to_vec(), lookup.factors.to_vec(), lookup.table.to_vec());
    let (picking, inside): (Vec<_>, Vec<_>) = (0..factors.len()).partition(|&factor| lookup.selects(factor));
    let is_rival = |&factor: &usize| addresses.iter().all(|address| address.factor != Some(factor));
    let rivals: usize = (0..factors.len()).filter(is_rival).map(|factor| factors[factor]).product();
    let count = factors.iter().product::<usize>();
    (lookup.combine?.results == [Scalar(1)] && rivals > FEW_WINDOWS && i32::try_from(count).is_ok()).then_some(())?;

    let order = [picking, inside].concat();
    let strides = row_major_strides(&Vec::from_iter(order.iter().map(|&factor| factors[factor])));
    let number = Affine::sum(order.iter().zip(strides).map(|(&factor, stride)| (factor, stride as i64)), 0);
    let numbers = builder.map(&factors, &[], |body, _| vec![body.position(&number)])[0];
    let operands = [&[builder.splat(Element::I32, &shape, u32::MAX.into()), numbers], &op.operands[2..]].concat();
    let greatest = OpKind::Scatter { addresses, combine: Body::binary(ScalarOp::Max, Element::I32) };
    let winners = builder.op(greatest, &operands, vec![Tensor::new(Element::I32, shape.clone())])[0];
    let with_zero = |op| {
        move |body: &mut Body, winner: &[Scalar]| {
            let zero = body.number(0.0, Element::I32);
            vec![body.apply(op, &[winner[0], zero])]
        }
    };
    let [starts, untouched] = [ScalarOp::Max, ScalarOp::Lt].map(|op| builder.map(&shape, &[winners], with_zero(op))[0]);
    let updates = builder.transpose(op.operands[1], &order);
    let updates = builder.reshape(updates, &[count]);
    let address = Address { start: Some(Start { factors: (0..shape.len()).collect() }), factor: None };
    let fetched =
        builder.op(OpKind::Gather(vec![address]), &[updates, starts], vec![builder.graph[op.results[0]].clone()])[0];
    Some(
        builder.map(&shape, &[untouched, op.operands[0], fetched], |body, params| {
            vec![body.apply(ScalarOp::Select, params)]
        })[0],
    )
}
