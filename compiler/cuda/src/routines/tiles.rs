//! A product of 16-bit floats whose left operand cuBLAS cannot address, as in a convolution with its channels last.
//!
//! `runtime/tiles.cuh` fetches that operand through its indices, so neither an im2col matrix nor a padded copy is stored.

use waferc_ir::{Affine, Graph, Move, Op, OpKind, Value};

use super::epilogue::Epilogue;
use super::vectors::{Operand, VECTOR, in_vectors, is_in_vectors};
use super::{Caller, Flow, Routine};
use crate::product::{Product, strides};

/// The rows and columns of one warp's sums, the warps of a block, and the terms of a step, as `runtime/tiles.cuh` has them.
const WARP_TILE: [usize; 2] = [32, 64];
const WARPS: usize = 8;
const STEP: usize = 32;
/// With fewer blocks for many terms, or with other counts of columns, cuBLAS gains more than the copies cost.
/// These are estimates, and have not
/// been timed on a GPU.
const FEWEST_BLOCKS: usize = 66;
const FEW_TERMS: usize = 640;
const COLUMNS: std::ops::RangeInclusive<usize> = 16..=1024;

/// The call's operands are the left, the right, and those of the epilogue.
pub struct Tiles {
    pub factors: Vec<usize>,
    /// The factors that make the batch, m, n and k.
    pub classes: [Vec<usize>; 4],
    pub operands: [Operand; 2],
    pub epilogue: Epilogue,
}

/// The warps that lie side by side in a block, for so many columns.
fn warps_across(columns: usize) -> usize {
    if columns.div_ceil(WARP_TILE[1]).is_multiple_of(2) { 2 } else { 1 }
}

fn blocks([batches, m, n, _]: [usize; 4]) -> usize {
    let across = warps_across(n);
    batches * m.div_ceil(WARP_TILE[0] * WARPS / across) * n.div_ceil(WARP_TILE[1] * across)
}

impl Tiles {
    pub fn sizes(&self) -> [usize; 4] {
        self.classes.each_ref().map(|class| class.iter().map(|&factor| self.factors[factor]).product())
    }

    pub fn warps_across(&self) -> usize {
        warps_across(self.sizes()[2])
    }

    pub fn blocks(&self) -> usize {
        blocks(self.sizes())
    }

    /// Those of whole tiles.
    pub fn multiply_adds(&self) -> f64 {
        self.blocks() as f64 * (WARPS * WARP_TILE[0] * WARP_TILE[1] * self.sizes()[3].next_multiple_of(STEP)) as f64
    }
}

pub fn rule<'g>(caller: &mut Caller<'_>, flow: &Flow<'g>, op: &'g Op) -> Option<&'g Op> {
    let (graph, product) = (&caller.builder.graph, Product::of(op).filter(Product::is_narrow)?);
    let ([left @ (image, read), right], factors) = (product.operands, &product.kernel.factors);
    let (mut classes, (steps, _)) = (product.classes.clone(), strides(read, &graph[image].shape, factors.len()));
    classes[3].sort_by_key(|&factor| std::cmp::Reverse(steps[factor].abs()));
    let (&column, &term, sizes) = (classes[2].last()?, classes[3].last()?, product.sizes());
    let suits = product.matrix(graph, 0).is_none()
        && is_in_vectors(graph, left, factors, term)
        && factors[column].is_multiple_of(VECTOR)
        && COLUMNS.contains(&sizes[2])
        && (blocks(sizes) >= FEWEST_BLOCKS || sizes[3] <= FEW_TERMS);
    suits.then_some(())?;

    let (epilogue, others, last) = Epilogue::of(graph, flow, op);
    let unpadded = flow.maker(image).and_then(|padding| through_padding(graph, padding, read, factors, term));
    let left = unpadded.unwrap_or_else(|| in_vectors(&mut caller.builder, left, factors, term));
    let right = in_vectors(&mut caller.builder, right, factors, column);
    let tiles = Tiles { factors: factors.clone(), classes, operands: [left.1, right.1], epilogue };
    caller.call(Routine::Tiles(tiles), [vec![left.0, right.0], others].concat(), last.results.clone());
    Some(last)
}

/// The same read from what an op pads with zeros, if no vector then crosses an edge.
fn through_padding(
    graph: &Graph,
    padding: &Op,
    read: &[Affine],
    factors: &[usize],
    along: usize,
) -> Option<(Value, Operand)> {
    let OpKind::Move(Move { fill: Some(0), pieces }) = &padding.kind else { return None };
    let ([piece], source) = (&pieces[..], padding.operands[0]) else { return None };
    let mut operand = Operand { read: Vec::new(), bounds: Vec::new() };
    for ((range, index), &size) in piece.iter().zip(read).zip(&graph[padding.results[0]].shape) {
        (range.from_step == 1 && range.to_step == 1).then_some(())?;
        let inside = Affine { offset: index.offset - range.to as i64, ..index.clone() };
        operand.read.push(Affine { offset: inside.offset + range.from as i64, ..index.clone() });
        operand.bounds.extend((range.count < size).then_some((inside, range.count)));
    }
    let keeps_vectors = operand.bounds.iter().all(|(index, _)| index.coefficient(along) == 0);
    (keeps_vectors && is_in_vectors(graph, (source, &operand.read), factors, along)).then_some((source, operand))
}
