//! The values of small tensors that follow from constants alone, such as indices and the starts of reductions.
//!
//! They guide the choice of a lowering, and give the shapes that a program computes. Only exact or correctly rounded
//! operations are followed, so a value is what the fabric would make of it. Any other leaves its results unknown.
//!
//! A large tensor is followed if it varies along one dimension at most, as the indices of a strided update do.

use std::collections::HashMap;

use waferc_ir::{
    Address, Affine, Body, Element, Graph, Kernel, Move, Node, Op, OpKind, Piece, Range, ScalarOp, Tensor, Value,
    row_major_strides,
};

use super::scalars::{bits_of, float_of, integer_of};

/// A tensor of so many elements is always followed: a shape, or a scale for each dimension.
pub const SMALL: usize = 32;
/// The most elements of a tensor of integers that are followed.
const LARGEST: usize = 4096;
/// The longest dimension along which a large tensor is followed.
const LONGEST_LINE: usize = 1 << 16;
/// The elements that are followed in all, which bounds time and memory.
const BUDGET: usize = 1 << 22;

#[derive(Default)]
pub struct Known {
    values: HashMap<Value, Vec<u64>>,
    lines: HashMap<Value, Line>,
    /// The concatenations of large tensors.
    stacks: HashMap<Value, Op>,
    spent: usize,
}

/// The elements of a tensor along the one dimension, if any, on which they depend.
#[derive(Clone)]
pub struct Line {
    pub dim: Option<usize>,
    pub bits: Vec<u64>,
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

fn count(shape: &[usize]) -> usize {
    shape.iter().fold(1, |product, &size| product.saturating_mul(size))
}

fn is_integral(element: Element) -> bool {
    element.is_integer() || element == Element::Bool
}

/// Whether a constant of this type may be known.
pub fn is_followed(tensor: &Tensor) -> bool {
    count(&tensor.shape) <= if is_integral(tensor.element) { LARGEST } else { SMALL }
}

impl Known {
    pub fn get(&self, value: Value) -> Option<&[u64]> {
        self.values.get(&value).map(Vec::as_slice)
    }

    /// Follows the last op of the open block.
    pub fn record(&mut self, graph: &Graph) {
        let Some(op) = graph.body.ops.last() else { return };
        let &[result] = &op.results[..] else { return };
        let count = count(if let OpKind::Kernel(kernel) = &op.kind { &kernel.factors } else { &graph[result].shape });
        let followed = count <= SMALL || is_followed(&graph[result]) && count <= LARGEST && self.spent < BUDGET;
        if let Some(bits) = followed.then(|| self.evaluate(op, graph)).flatten() {
            self.spent += count;
            self.values.insert(result, bits);
        } else if let Some(line) = self.evaluate_line(op, graph) {
            self.spent += line.bits.len();
            self.lines.insert(result, line);
        } else if matches!(op.kind, OpKind::Move(_)) && graph[result].element.is_integer() {
            self.stacks.insert(result, op.clone());
        }
    }

    pub fn line(&self, value: Value, shape: &[usize]) -> Option<Line> {
        let Some(bits) = self.get(value) else { return self.lines.get(&value).cloned() };
        let strides = row_major_strides(shape);
        let along = |dim: Option<usize>| {
            let (size, stride) = dim.map_or((1, 1), |dim| (shape[dim], strides[dim]));
            let holds = bits.iter().enumerate().all(|(at, own)| *own == bits[at / stride % size * stride]);
            holds.then(|| Line { dim, bits: (0..size).map(|at| bits[at * stride]).collect() })
        };
        [None].into_iter().chain((0..shape.len()).map(Some)).find_map(along)
    }

    /// The line that a kernel reads, which may be one component of a stack.
    fn line_read(&self, value: Value, read: &[Affine], graph: &Graph) -> Option<Line> {
        let Some(Op { kind: OpKind::Move(moved), operands, .. }) = self.stacks.get(&value) else {
            return self.line(value, &graph[value].shape);
        };
        let is_read = |piece: &Piece| {
            let covers = |(dim, range): (usize, &Range)| {
                *range == Range::new(graph[value].shape[dim], 0, 0)
                    || *range == Range::new(1, 0, range.to) && read[dim] == Affine::constant(range.to as i64)
            };
            piece.iter().enumerate().all(covers)
        };
        let (at, is_apart) = (
            moved.pieces.iter().position(is_read)?,
            moved.pieces.iter().map(|it| it.iter().map(|it| it.count).product::<usize>()).sum::<usize>()
                == graph[value].elements(),
        );
        let is_whole = graph[operands[at]].shape.iter().eq(moved.pieces[at].iter().map(|range| &range.count));
        self.line(operands[at], &graph[operands[at]].shape).filter(|_| is_apart && is_whole && moved.fill.is_none())
    }

    fn evaluate_line(&self, op: &Op, graph: &Graph) -> Option<Line> {
        let Tensor { element, shape, .. } = &graph[op.results[0]];
        if op.kind == OpKind::Reshape {
            let (from, long) = (&graph[op.operands[0]].shape, |shape: &[usize]| {
                Vec::from_iter((0..shape.len()).filter(|&dim| shape[dim] > 1))
            });
            let (line, [old, new]) = (self.line(op.operands[0], from)?, [long(from), long(shape)]);
            let Some(dim) = line.dim else { return Some(line) };
            let dim = new.get(old.iter().position(|&it| it == dim)?).copied();
            return old.iter().map(|&it| from[it]).eq(new.iter().map(|&it| shape[it])).then_some(Line { dim, ..line });
        }
        let OpKind::Kernel(Kernel { reads, body, reduction: None, .. }) = &op.kind else { return None };
        let lines: Vec<_> =
            op.operands.iter().zip(reads).map(|(&it, read)| self.line_read(it, read, graph)).collect::<Option<_>>()?;
        let walked = lines
            .iter()
            .zip(reads)
            .filter_map(|(line, read)| Some(&read[line.dim?].terms))
            .flatten()
            .map(|term| term.0);
        let counted =
            body.nodes.iter().filter_map(|(node, _)| if let Node::Index(factor) = node { Some(*factor) } else { None });
        let factors = Vec::from_iter(walked.chain(counted).filter(|&factor| shape[factor] > 1));
        let dim = factors.first().copied();
        let is_short = dim.is_none_or(|dim| is_integral(*element) && shape[dim] <= LONGEST_LINE && self.spent < BUDGET);
        (is_short && factors.iter().all(|&factor| Some(factor) == dim)).then_some(())?;
        let at = |position: usize| {
            let index = Vec::from_iter((0..shape.len()).map(|factor| if Some(factor) == dim { position } else { 0 }));
            run(
                body,
                |at| lines[at].bits[lines[at].dim.map_or(0, |dim| located(&reads[at][dim], &index) as usize)],
                &index,
            )
        };
        Some(Line { dim, bits: (0..dim.map_or(1, |dim| shape[dim])).map(at).collect::<Option<_>>()? })
    }

    fn evaluate(&self, op: &Op, graph: &Graph) -> Option<Vec<u64>> {
        let operand = |&value: &Value| Some((self.get(value)?, &graph[value].shape[..]));
        let operands: Vec<_> = op.operands.iter().map(operand).collect::<Option<_>>()?;
        match &op.kind {
            OpKind::Constant(array) => Some(array.bits().collect()),
            OpKind::Reshape => Some(operands[0].0.to_vec()),
            OpKind::Move(pieces) => Some(moved(pieces, &operands, &graph[op.results[0]].shape)),
            OpKind::Kernel(kernel) => computed(kernel, &operands),
            OpKind::Gather(addresses) => Some(gathered(addresses, &operands, &graph[op.results[0]].shape)),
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

fn gathered(addresses: &[Address], operands: &[(&[u64], &[usize])], shape: &[usize]) -> Vec<u64> {
    let element = |index: Vec<usize>| {
        let mut starts = operands[1..].iter();
        let position = |Address { start, factor }: &Address| {
            let start = start.as_ref().and_then(|start| {
                let (bits, shape) = starts.next()?;
                Some(bits[offset(start.factors.iter().map(|&factor| index[factor] as i64), shape)])
            });
            start.unwrap_or(0) as i64 + factor.map_or(0, |factor| index[factor] as i64)
        };
        operands[0].0[offset(addresses.iter().map(position), operands[0].1)]
    };
    indices(shape).map(element).collect()
}

fn located(read: &Affine, index: &[usize]) -> i64 {
    read.offset + read.terms.iter().map(|&(factor, by)| index[factor] as i64 * by).sum::<i64>()
}

fn computed(kernel: &Kernel, operands: &[(&[u64], &[usize])]) -> Option<Vec<u64>> {
    let element = |index: Vec<usize>| {
        let param = |at: usize| {
            let positions = kernel.reads[at].iter().map(|read| located(read, &index));
            operands[at].0[offset(positions, operands[at].1)]
        };
        run(&kernel.body, param, &index)
    };
    let Some(reduction) = &kernel.reduction else { return indices(&kernel.factors).map(element).collect() };
    // The order of the terms must not matter.
    reduction.combine.as_monoid().filter(|_| is_integral(reduction.combine.result_elements()[0]))?;
    let terms: Vec<_> = indices(&kernel.factors).map(element).collect::<Option<_>>()?;
    let combine = |so_far, &term| run(&reduction.combine, |at| [so_far, term][at], &[]);
    let each = terms.chunks(count(&kernel.factors[kernel.rank()..]));
    each.map(|terms| terms.iter().try_fold(reduction.identities[0], combine)).collect()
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
    let (left, right) = (integer_of(args[0], from), integer_of(args[args.len() - 1], from));
    let value = match op {
        ScalarOp::Select => return Some(if args[0] == 1 { args[1] } else { args[2] }),
        ScalarOp::Convert if !is_integral(to) => {
            let exact = is_integral(from) && left.unsigned_abs() < 1 << f64::MANTISSA_DIGITS;
            return float_of(args[0], from).or(exact.then_some(left as f64)).map(|value| bits_of(value, to));
        }
        _ if !is_integral(from) => return apply_to_floats(op, args, from, to),
        ScalarOp::Convert => left,
        ScalarOp::Add => left + right,
        ScalarOp::Sub => left - right,
        ScalarOp::Mul => left.wrapping_mul(right),
        ScalarOp::Div => left.checked_div(right)?,
        ScalarOp::Rem => left.checked_rem(right)?,
        ScalarOp::Neg => -left,
        ScalarOp::Abs => left.abs(),
        ScalarOp::Sign => left.signum(),
        ScalarOp::Not if from == Element::Bool => 1 - left,
        ScalarOp::Not => !left,
        ScalarOp::Xor => left ^ right,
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

/// An f64 has over twice the digits of any float here, so rounding through it is rounding once.
fn apply_to_floats(op: ScalarOp, args: &[u64], from: Element, to: Element) -> Option<u64> {
    let number = |bits| float_of(bits, from).filter(|value| !value.is_nan());
    let (left, right) = (number(args[0])?, number(args[args.len() - 1])?);
    let value = match op {
        ScalarOp::Convert if to == Element::Bool => left,
        ScalarOp::Convert => return Some(bits_of(left, to)).filter(|&bits| integer_of(bits, to) == left as i128),
        ScalarOp::Add => left + right,
        ScalarOp::Sub => left - right,
        ScalarOp::Mul => left * right,
        ScalarOp::Div => left / right,
        ScalarOp::Sqrt => left.sqrt(),
        ScalarOp::Neg => -left,
        ScalarOp::Abs => left.abs(),
        ScalarOp::Floor => left.floor(),
        ScalarOp::Ceil => left.ceil(),
        ScalarOp::RoundEven => left.round_ties_even(),
        ScalarOp::Min => std::cmp::min_by(left, right, f64::total_cmp),
        ScalarOp::Max => std::cmp::max_by(left, right, f64::total_cmp),
        ScalarOp::Eq => (left == right).into(),
        ScalarOp::Ne => (left != right).into(),
        ScalarOp::Lt => (left < right).into(),
        ScalarOp::Le => (left <= right).into(),
        _ => return None,
    };
    (!value.is_nan()).then(|| bits_of(value, to))
}
