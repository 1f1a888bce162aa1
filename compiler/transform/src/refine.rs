//! Cuts dimensions into factors, so that the reshapes and slices between them move nothing.
//!
//! An axis splits one dimension. So a vector that a product gives as `[4096]`, and attention takes as `[32, 128]`, has to
//! travel between the two. If the matrix is seen as `[4096, 32, 128]` all along, it does not. Row-major order stays as it
//! is, so no byte of an argument or a constant changes. Fewer PEs can then share the matrix, so it need not be a gain.

mod classes;

use std::cell::LazyCell;
use std::collections::HashMap;

use waferc_ir::{Address, Affine, Body, Boundary, Graph, Kernel, Move, Op, OpKind, Range, Value, row_major_strides};

use self::classes::Classes;

/// A product's matrix is so many times larger than the vector that is worth keeping still.
const VECTOR: usize = 16;

/// Whether a graph regroups a vector that a product gives or takes, and finer dimensions would spare it that.
pub fn is_worth_refining(graph: &Graph) -> bool {
    let classes = LazyCell::new(|| Classes::find(graph));
    let fine = |value: Value| classes.shape(value).into_iter().filter(|&size| size > 1);
    regrouped_vectors(graph).iter().any(|op| fine(op.operands[0]).eq(fine(op.results[0])))
}

/// The same program, fused again.
pub fn refine(graph: &Graph) -> Graph {
    let classes = Classes::find(graph);
    let mut refined = graph.clone();
    refined.body.walk_mut(&mut |op| rewrite(op, &classes));
    for (value, tensor) in (0..).map(Value).zip(&mut refined.tensors) {
        tensor.shape = classes.shape(value);
    }
    reshape_ports(&mut refined.arguments, &graph.body.params, &classes);
    reshape_ports(&mut refined.results, &graph.body.results, &classes);
    crate::rewrite(&mut refined, crate::Rounding::Exact);
    crate::fuse(&mut refined);
    refined
}

fn regrouped_vectors(graph: &Graph) -> Vec<&Op> {
    let (mut reshapes, mut matrices) = (Vec::new(), HashMap::<Value, usize>::new());
    graph.body.walk(&mut |op| match &op.kind {
        OpKind::Reshape => reshapes.push(op),
        OpKind::Kernel(kernel) if kernel.reduction.is_some() && op.operands.len() > 1 => {
            let matrix = op.operands.iter().map(|&operand| graph[operand].elements()).max().unwrap_or(0);
            for &value in op.operands.iter().chain(&op.results) {
                matrices.entry(value).and_modify(|known| *known = matrix.max(*known)).or_insert(matrix);
            }
        }
        _ => {}
    });
    let is_vector = |value: &Value| matrices.get(value).is_some_and(|&it| it / VECTOR >= graph[*value].elements());
    reshapes.retain(|op| op.operands.iter().chain(&op.results).any(is_vector));
    reshapes
}

fn reshape_ports(boundaries: &mut [Boundary], mut planes: &[Value], classes: &Classes) {
    for Boundary { port, planes: count } in boundaries {
        let own = planes.split_off(..*count).expect("the graph is verified");
        let Some(&value) = own.first().filter(|_| port.shards.is_none()) else { continue };
        let follows = classes.parts(value).into_iter().flat_map(|parts| (0..parts.len()).map(|part| part > 0));
        port.joined = follows.enumerate().filter(|(_, follows)| *follows).map(|(dim, _)| dim).collect();
        port.shape = classes.shape(value);
    }
}

/// The new factors that each old one becomes.
fn numbered(parts: &[Vec<usize>]) -> Vec<std::ops::Range<usize>> {
    let mut next = 0;
    let run = |parts: &Vec<usize>| {
        next += parts.len();
        next - parts.len()..next
    };
    parts.iter().map(run).collect()
}

fn rewrite(op: &mut Op, classes: &Classes) {
    let Op { kind, operands, results, .. } = op;
    match kind {
        OpKind::Constant(array) => array.shape = classes.shape(results[0]),
        OpKind::Kernel(kernel) => *kernel = refined_kernel(kernel, operands, results[0], classes),
        OpKind::Gather(addresses) => *addresses = refined_addresses(addresses, results[0], classes),
        OpKind::Scatter { addresses, .. } => {
            *addresses = refined_addresses(addresses, operands[results.len()], classes)
        }
        OpKind::Move(Move { pieces, .. }) => {
            let parts = classes.parts(results[0]);
            for piece in pieces {
                *piece =
                    piece.iter().zip(&parts).flat_map(|(&range, parts)| refined_range(range, &parts[1..])).collect();
            }
        }
        _ => {}
    }
}

fn refined_kernel(kernel: &Kernel, operands: &[Value], result: Value, classes: &Classes) -> Kernel {
    let mut parts = Vec::from_iter(kernel.factors.iter().map(|&size| vec![size]));
    parts.splice(..kernel.rank(), classes.parts(result));
    for (&operand, read) in operands.iter().zip(&kernel.reads) {
        for (index, own) in read.iter().zip(classes.parts(operand)).filter(|(_, own)| own.len() > 1) {
            parts[index.as_factor().expect("only what one factor walks is cut")] = own;
        }
    }
    let runs = numbered(&parts);
    let position = |(run, parts): (&std::ops::Range<usize>, &Vec<usize>)| {
        Affine::sum(run.clone().zip(row_major_strides(parts).into_iter().map(|stride| stride as i64)), 0)
    };
    let positions = Vec::from_iter(runs.iter().zip(&parts).map(position));
    let indices = |index: &Affine| match index.as_factor() {
        Some(factor) => runs[factor].clone().map(Affine::factor).collect(),
        None => vec![index.substitute(&positions)],
    };
    let body = Body::build(&Vec::from_iter(kernel.body.params()), |body, params| {
        body.inline_with(&kernel.body, params, |body, factor| body.position(&positions[factor]))
    });
    let mut reduction = kernel.reduction.clone();
    reduction.iter_mut().for_each(|reduction| reduction.factors = parts[kernel.rank()..].concat().len());
    let reads = kernel.reads.iter().map(|read| read.iter().flat_map(indices).collect()).collect();
    Kernel { factors: parts.concat(), reads, body, reduction }
}

/// The dimensions of `windows` are the factors.
fn refined_addresses(addresses: &[Address], windows: Value, classes: &Classes) -> Vec<Address> {
    let (runs, mut refined) = (numbered(&classes.parts(windows)), Vec::new());
    for Address { start, factor } in addresses {
        let mut start = start.clone();
        start.iter_mut().flat_map(|start| &mut start.factors).for_each(|factor| *factor = runs[*factor].start);
        let factors = factor.map_or(vec![None], |factor| runs[factor].clone().map(Some).collect());
        refined.extend(factors.into_iter().map(|factor| Address { start: start.clone(), factor }));
    }
    refined
}

/// A range takes whole runs of the `inner` parts.
fn refined_range(range: Range, inner: &[usize]) -> Vec<Range> {
    let run: usize = inner.iter().product();
    let outer = Range { count: range.count / run, from: range.from / run, to: range.to / run, ..range };
    [outer].into_iter().chain(inner.iter().map(|&size| Range::new(size, 0, 0))).collect()
}
