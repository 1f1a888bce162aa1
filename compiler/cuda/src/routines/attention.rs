//! A product of 16-bit floats, a softmax along one of its dimensions, and a product that sums along that.
//!
//! `runtime/attention.cuh` does all three a tile at a time with a running maximum, as FlashAttention does, and stores no score.

use std::collections::{HashMap, HashSet};

use waferc_ir::{Affine, Body, Builder, Element, Graph, Kernel, Op, OpKind, Reduction, ScalarOp, Value};

use super::epilogue::{Epilogue, Formula};
use super::terms::Terms;
use super::vectors::{Operand, VECTOR, in_vectors};
use super::{Caller, Flow, Routine, masks};
use crate::product::Product;

/// The queries of a block and the keys of a step, and the block's threads, as `runtime/attention.cuh` has them.
pub const TILE: [usize; 2] = [128, 64];
pub const THREADS: usize = 128;
/// A thread's registers hold no wider head.
const WIDEST_HEAD: usize = 128;
/// A softmax has no more kernels than this.
const MOST_KERNELS: usize = 32;
/// With fewer queries, or with many keys for few blocks, cuBLAS keeps more of the GPU busy. These are estimates, and have not
/// been timed on a GPU.
const FEWEST_QUERIES: usize = 32;
const FEWEST_BLOCKS: usize = 66;
const FEW_KEYS: usize = 512;

/// The call's operands are the queries, the keys, the values, those of the score, and those of the epilogue. If it leaves
/// tiles out, the last is a number that is NaN unless all the values are finite.
pub struct Attention {
    pub factors: Vec<usize>,
    /// The factors that make the batch, the queries, the keys, a key's elements and a value's.
    pub classes: [Vec<usize>; 5],
    pub operands: [Operand; 3],
    pub score: Formula,
    pub epilogue: Epilogue,
    /// For each tile of queries, a first tile of keys and an end. Before the one, and from the other on, all scores are equal.
    pub spans: Vec<[usize; 2]>,
}

fn sizes(factors: &[usize], classes: &[Vec<usize>; 5]) -> [usize; 5] {
    classes.each_ref().map(|class| class.iter().map(|&factor| factors[factor]).product())
}

impl Attention {
    pub fn sizes(&self) -> [usize; 5] {
        sizes(&self.factors, &self.classes)
    }

    pub fn blocks(&self) -> usize {
        self.sizes()[0] * self.spans.len()
    }

    pub fn leaves_tiles_out(&self) -> bool {
        self.spans.iter().any(|&span| span != [0, self.sizes()[2].div_ceil(TILE[1])])
    }

    /// Those of the tiles that are not masked whole.
    pub fn scores(&self) -> f64 {
        let tiles: usize = self.spans.iter().map(|[first, end]| end - first).sum();
        self.sizes()[0] as f64 * tiles as f64 * (TILE[0] * TILE[1]) as f64
    }
}

pub fn rule<'g>(caller: &mut Caller<'_>, flow: &Flow<'g>, op: &'g Op) -> Option<&'g Op> {
    let second = Product::of(op).filter(Product::is_narrow)?;
    (0..2).find_map(|side| with_weights_on(side, caller, flow, (op, &second)))
}

fn with_weights_on<'g>(
    side: usize,
    caller: &mut Caller<'_>,
    flow: &Flow<'g>,
    (op, second): (&'g Op, &Product<'_>),
) -> Option<&'g Op> {
    let (graph, (weights, read), values) = (&caller.builder.graph, second.operands[side], second.operands[1 - side]);
    let (&[key], &[width]) = (&second.classes[3][..], &second.classes[2 - side][..]) else { return None };
    let source = source_of(graph, flow, weights)?;
    let (first, inner) = (Product::of(source).filter(Product::is_narrow)?, between(flow, source, op)?);
    let &[term] = &first.classes[3][..] else { return None };
    let (depth, factors) =
        (second.kernel.factors.len(), [&second.kernel.factors[..], &[first.kernel.factors[term]]].concat());

    let (all, known) = (Vec::new(), HashMap::new());
    let mut terms = Terms { graph, flow, inner: &inner, factors: &factors, folded: key, all, known };
    let weight = terms.expand(weights, read)?;
    let (score, reads) = terms.formula(score_of(&terms, weight)?, source.results[0])?;
    let mut indices = reads[0].1.to_vec();
    indices.resize(first.kernel.factors.len(), Affine::default());
    indices[term] = Affine::factor(depth);
    let mut pair =
        first.operands.map(|(value, read)| (value, Vec::from_iter(read.iter().map(|it| it.substitute(&indices)))));
    let walks = |read: &[Affine], factor| read.iter().any(|index| index.coefficient(factor) != 0);
    pair.sort_by_key(|(_, read)| walks(read, key));
    let [queries, keys] = pair.each_ref().map(|(value, read)| (*value, &read[..]));

    let rows = second.classes[0].iter().chain(&second.classes[1 + side]);
    let (batch, rows) = rows.partition(|&&factor| walks(keys.1, factor) || walks(values.1, factor));
    let classes = [batch, rows, vec![key], vec![depth], vec![width]];
    let [batches, rows, columns, ..] = sizes(&factors, &classes);
    let suits = [depth, width].iter().all(|&it| factors[it].is_multiple_of(VECTOR) && factors[it] <= WIDEST_HEAD)
        && !walks(queries.1, key)
        && !inner.contains(&values.0)
        && graph[queries.0].element == graph[values.0].element
        && rows >= FEWEST_QUERIES
        && (columns <= FEW_KEYS || batches * rows.div_ceil(TILE[0]) >= FEWEST_BLOCKS);
    suits.then_some(())?;

    let spans =
        (0..rows).step_by(TILE[0]).map(|row| span(&score, &factors, &classes, [row, rows.min(row + TILE[0]) - 1]));
    let (spans, of_score) = (spans.collect(), Vec::from_iter(reads[1..].iter().map(|read| read.0)));
    let (epilogue, others, last) = Epilogue::of(graph, flow, op);
    let fetched = [(queries, depth), (keys, depth), (values, width)]
        .map(|(operand, along)| in_vectors(&mut caller.builder, operand, &factors, along));
    let mut all = Vec::from_iter(fetched.iter().map(|it| it.0).chain(of_score).chain(others));
    let attention = Attention { factors, classes, operands: fetched.map(|it| it.1), score, epilogue, spans };
    all.extend(attention.leaves_tiles_out().then(|| zero_if_finite(&mut caller.builder, all[2])));
    caller.call(Routine::Attention(attention), all, last.results.clone());
    Some(last)
}

/// The sum of each element less itself.
fn zero_if_finite(builder: &mut Builder, tensor: Value) -> Value {
    let factors = builder.shape(tensor);
    let body = Body::build(&[builder.element(tensor)], |body, args| {
        let wide = body.convert(args[0], Element::F32);
        vec![body.apply(ScalarOp::Sub, &[wide, wide])]
    });
    let combine = Body::binary(ScalarOp::Add, Element::F32);
    let reduction = Some(Reduction { factors: factors.len(), identities: vec![0], combine });
    builder.kernel(Kernel { reads: vec![Affine::identity(factors.len())], factors, body, reduction }, &[tensor])[0]
}

/// The nearest product from which tensors of its own size lead to this one.
fn source_of<'g>(graph: &Graph, flow: &Flow<'g>, weights: Value) -> Option<&'g Op> {
    let mut values = vec![weights];
    for at in 0..MOST_KERNELS {
        let maker = flow.maker(*values.get(at)?).filter(|op| matches!(op.kind, OpKind::Kernel(_) | OpKind::Reshape));
        if maker.is_some_and(|op| Product::of(op).is_some()) {
            return maker;
        }
        let operands = maker.into_iter().flat_map(|op| &op.operands);
        values.extend(operands.filter(|&&it| graph[it].elements() == graph[weights].elements()));
    }
    None
}

/// What is computed from the first product, if none of it goes anywhere but to the second.
fn between(flow: &Flow<'_>, first: &Op, second: &Op) -> Option<HashSet<Value>> {
    let (mut inner, mut open) = (HashSet::new(), first.results.clone());
    while let Some(value) = open.pop() {
        for &reader in flow.readers(value) {
            let reader = reader.filter(|op| matches!(op.kind, OpKind::Kernel(_) | OpKind::Reshape))?;
            let results = if std::ptr::eq(reader, second) { &[] } else { &reader.results[..] };
            open.extend(results.iter().filter(|&&result| inner.insert(result)));
        }
        (inner.len() <= MOST_KERNELS).then_some(())?;
    }
    flow.are_in_one_block([first, second]).then_some(inner)
}

/// The term of which another is the softmax.
fn score_of(terms: &Terms<'_, '_>, weight: usize) -> Option<usize> {
    let by_reciprocal = |args: &[usize]| {
        let inverted = |at: usize| terms.applied(ScalarOp::Div, args[at]).filter(|it| terms.is_number(it[0], 1.0));
        (0..2).find_map(|at| Some([args[1 - at], inverted(at)?[1]]))
    };
    let quotient = terms.applied(ScalarOp::Div, weight).map(|args| [args[0], args[1]]);
    let [power, total] = quotient.or_else(|| by_reciprocal(terms.applied(ScalarOp::Mul, weight)?))?;
    let exponent = terms.applied(ScalarOp::Exp, power).filter(|_| terms.is_fold(total, ScalarOp::Add, power))?[0];
    let lowered = terms.applied(ScalarOp::Sub, exponent).filter(|args| terms.is_fold(args[1], ScalarOp::Max, args[0]));
    Some(lowered?[0])
}

/// That of the queries from one up to and with another.
fn span(score: &Formula, factors: &[usize], classes: &[Vec<usize>; 5], mut rows: [usize; 2]) -> [usize; 2] {
    let mut positions = Vec::from_iter(factors.iter().map(|&size| [0, size - 1]));
    for &factor in classes[1].iter().rev() {
        let size = factors[factor];
        if rows[0] / size == rows[1] / size {
            positions[factor] = rows.map(|row| row % size);
        }
        rows = rows.map(|row| row / size);
    }
    let (key, keys) = (classes[2][0], factors[classes[2][0]]);
    let mut is_masked = |first: usize, last: usize| {
        positions[key] = [first, last.min(keys - 1)];
        masks::is_constant(&score.body, &positions)
    };
    let starts = Vec::from_iter((0..keys).step_by(TILE[1]));
    let first = starts.partition_point(|&start| is_masked(0, start + TILE[1] - 1));
    [first, first.max(starts.partition_point(|&start| !is_masked(start, keys)))]
}
