//! Rewrites what a GPU would do slowly into ops that it does well.

mod rounds;
mod strips;

use std::collections::HashMap;

use waferc_ir::dist::Lookup;
use waferc_ir::{Address, Affine, Block, Body, Builder, Element, Graph, Kernel, Move, Op, OpKind, Range, Scalar};
use waferc_ir::{ScalarOp, Start, Tensor, Value, replace_ops, row_major_strides};

use waferc_transform::Trips;

use crate::product::{Product, is_in_order};
use crate::routines::{self, Routines};

/// The operations that a GPU does in the time of a launch, and the lengths of the bodies that are worth recomputing.
/// Larger values save launches and memory traffic, and repeat more arithmetic. They are estimates, and have not been
/// timed on a GPU.
const WORK_OF_A_LAUNCH: f64 = 4e6;
const SHORT_BODY: usize = 16;
const LONG_BODY: usize = 48;
/// The most pieces that one kernel assembles, because its parameters are limited to 4 KiB.
const MOST_PIECES: usize = 128;
/// Up to this many windows overwrite a table one after another. More are resolved in parallel, which takes several
/// kernels. It is an estimate, and has not been timed on a GPU.
const FEW_WINDOWS: usize = 32;

pub struct Choices {
    /// Whether each op must round as the model has it.
    pub exact: bool,
    pub fast_math: bool,
    /// A temporary with more bytes than this is computed in strips, at the cost of copying each strip in and out.
    pub largest_temporary: usize,
}

pub fn before_fusion(graph: Graph, routines: &mut Routines) -> Graph {
    let mut graph = routines.apply(graph, routines::sort::rule);
    separate_tables(&graph.tensors, &mut graph.body);
    replace_ops(graph, &mut |builder, op| match &op.kind {
        OpKind::Move(moved) => slice_as_view(builder, op, moved),
        OpKind::Scatter { .. } => last_writer_wins(builder, op),
        _ => None,
    })
}

pub fn after_fusion(mut graph: Graph, routines: &mut Routines, choices: &Choices) -> Graph {
    if !choices.exact {
        graph = routines.apply(graph, routines::attention::rule);
    }
    graph = routines.apply(graph, routines::tiles::rule);
    waferc_transform::recompute(&mut graph, &saves_a_launch);
    // The second round of strips is for the copies that the first layout makes, such as an im2col matrix.
    for _ in 0..2 {
        graph =
            replace_ops(
                strips::bound_temporaries(graph, choices.largest_temporary as f64),
                &mut |builder, op| match &op.kind {
                    _ if let Some(product) = Product::of(op) => product.laid_out(builder),
                    OpKind::Kernel(kernel) => as_reshape(builder, op, kernel),
                    OpKind::Move(moved) => in_batches(builder, op, moved),
                    _ => None,
                },
            );
    }
    // These routines hold values of the graph, so nothing after them may rename one.
    graph = routines.apply(rounds::split_reductions(graph), routines::library::rule(choices.exact, choices.fast_math));
    let (trips, mut counts) = (Trips::new(&graph), HashMap::new());
    graph.body.walk(&mut |op| counts.extend(trips.exactly(op).map(|count| (op.results[0], count))));
    routines.apply(graph, routines::loops::rule(counts))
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
    is_in_order(&kernel.reads[0], &builder.shape(source), &kernel.factors)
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

/// Gives each table its own scatter where updates only overwrite, so that `last_writer_wins` can make them parallel.
fn separate_tables(tensors: &[Tensor], block: &mut Block) {
    for mut op in std::mem::take(&mut block.ops) {
        op.blocks_mut().into_iter().for_each(|inner| separate_tables(tensors, inner));
        let tables = op.results.len();
        let overwrites = |combine: &Body| combine.results.iter().map(|it| it.0 as usize).eq(tables..2 * tables);
        match &op.kind {
            OpKind::Scatter { addresses, combine } if overwrites(combine) => {
                block.ops.extend(op.results.iter().enumerate().map(|(at, &result)| {
                    let combine = Body::build(&[tensors[result.0 as usize].element; 2], |_, params| vec![params[1]]);
                    let operands = [&[op.operands[at], op.operands[tables + at]], &op.operands[2 * tables..]].concat();
                    let kind = OpKind::Scatter { addresses: addresses.clone(), combine };
                    Op { kind, operands, results: vec![result], ..op.clone() }
                }))
            }
            _ => block.ops.push(op),
        }
    }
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
