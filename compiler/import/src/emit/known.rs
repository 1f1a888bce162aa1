//! The values of small tensors that follow from constants alone, such as indices and the starts of reductions.
//!
//! They guide the choice of a lowering, and never replace an op. An op that is not understood leaves its results
//! unknown, which is always safe.

use std::collections::HashMap;

use waferc_ir::{Body, Element, Graph, Kernel, Move, Node, Op, OpKind, ScalarOp, Value, row_major_strides};

use super::scalars::{bits_of, float_of, integer_of};

/// The most elements of a tensor of integers that are followed. Of other types, only single elements are.
const LARGEST: usize = 4096;
/// The elements that are followed in all, which bounds time and memory.
const BUDGET: usize = 1 << 22;

#[derive(Default)]
pub struct Known {
    values: HashMap<Value, Vec<u64>>,
    spent: usize,
}

/// Each index of a shape, in row-major order.
pub fn indices(shape: &[usize]) -> impl Iterator<Item = Vec<usize>> {
    let strides = row_major_strides(shape);
    let index = move |at| strides.iter().zip(shape).map(|(stride, size)| at / stride % size).collect();
    (0..shape.iter().product::<usize>()).map(index)
}

fn offset(index: impl Iterator<Item = i64>, shape: &[usize]) -> usize {
    index.zip(shape).fold(0, |outer, (position, size)| outer * size + position as usize)
}

impl Known {
    pub fn get(&self, value: Value) -> Option<&[u64]> {
        self.values.get(&value).map(Vec::as_slice)
    }

    /// Follows the last op of the open block.
    pub fn record(&mut self, graph: &Graph) {
        let Some(op) = graph.body.ops.last() else { return };
        let &[result] = &op.results[..] else { return };
        let count = graph[result].shape.iter().fold(1usize, |product, &size| product.saturating_mul(size));
        let integral = graph[result].element.is_integer() || graph[result].element == Element::Bool;
        let followed = count == 1 || integral && count <= LARGEST && self.spent < BUDGET;
        if let Some(bits) = followed.then(|| self.evaluate(op, graph)).flatten() {
            self.spent += count;
            self.values.insert(result, bits);
        }
    }

    fn evaluate(&self, op: &Op, graph: &Graph) -> Option<Vec<u64>> {
        let operand = |&value: &Value| Some((self.get(value)?, &graph[value].shape[..]));
        let operands: Vec<_> = op.operands.iter().map(operand).collect::<Option<_>>()?;
        match &op.kind {
            OpKind::Constant(array) => Some(array.bits().collect()),
            OpKind::Reshape => Some(operands[0].0.to_vec()),
            OpKind::Move(pieces) => Some(moved(pieces, &operands, &graph[op.results[0]].shape)),
            OpKind::Kernel(kernel) if kernel.reduction.is_none() => computed(kernel, &operands),
            _ => None,
        }
    }
}

fn moved(Move { fill, pieces }: &Move, operands: &[(&[u64], &[usize])], shape: &[usize]) -> Vec<u64> {
    let mut result = vec![fill.unwrap_or(0); shape.iter().product()];
    for (piece, (bits, from_shape)) in pieces.iter().zip(operands) {
        for index in indices(&piece.iter().map(|range| range.count).collect::<Vec<_>>()) {
            let from = piece.iter().zip(&index).map(|(range, &at)| range.from as i64 + at as i64 * range.from_step);
            let to = piece.iter().zip(&index).map(|(range, &at)| (range.to + at * range.to_step) as i64);
            result[offset(to, shape)] = bits[offset(from, from_shape)];
        }
    }
    result
}

fn computed(kernel: &Kernel, operands: &[(&[u64], &[usize])]) -> Option<Vec<u64>> {
    let element = |index: Vec<usize>| {
        let param = |at: usize| {
            let positions = kernel.reads[at].iter().map(|read| {
                read.offset + read.terms.iter().map(|&(factor, by)| index[factor] as i64 * by).sum::<i64>()
            });
            operands[at].0[offset(positions, operands[at].1)]
        };
        run(&kernel.body, param, &index)
    };
    indices(&kernel.factors).map(element).collect()
}

fn run(body: &Body, param: impl Fn(usize) -> u64, index: &[usize]) -> Option<u64> {
    let mut values = Vec::with_capacity(body.nodes.len());
    for (node, element) in &body.nodes {
        values.push(match node {
            Node::Param(at) => param(*at),
            Node::Index(factor) => index[*factor] as u64,
            Node::Const(bits) => *bits,
            Node::Apply(op, args) => {
                let bits: Vec<_> = args.iter().map(|arg| values[arg.0 as usize]).collect();
                apply(*op, &bits, body.element(args[0]), *element)?
            }
        });
    }
    Some(values[body.results[0].0 as usize])
}

fn apply(op: ScalarOp, args: &[u64], from: Element, to: Element) -> Option<u64> {
    let integral = |element: Element| element.is_integer() || element == Element::Bool;
    let (left, right) = (integer_of(args[0], from), integer_of(args[args.len() - 1], from));
    let value = match op {
        ScalarOp::Select => return Some(if args[0] == 1 { args[1] } else { args[2] }),
        ScalarOp::Convert if !integral(to) => {
            let exact = integral(from) && left.unsigned_abs() < 1 << f64::MANTISSA_DIGITS;
            return float_of(args[0], from).or(exact.then_some(left as f64)).map(|value| bits_of(value, to));
        }
        _ if !integral(from) => return None,
        ScalarOp::Convert => left,
        ScalarOp::Add => left + right,
        ScalarOp::Sub => left - right,
        ScalarOp::Mul => left.wrapping_mul(right),
        ScalarOp::Neg => -left,
        ScalarOp::Min => left.min(right),
        ScalarOp::Max => left.max(right),
        ScalarOp::And => left & right,
        ScalarOp::Or => left | right,
        ScalarOp::Eq => (left == right).into(),
        ScalarOp::Ne => (left != right).into(),
        ScalarOp::Lt => (left < right).into(),
        ScalarOp::Le => (left <= right).into(),
        _ => return None,
    };
    Some(if to == Element::Bool { (value != 0).into() } else { value as u64 & u64::MAX >> (64 - 8 * to.bytes()) })
}
