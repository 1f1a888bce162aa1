//! Proves that a causal mask hides the later strips of a tensor from a kernel that reads all of it.
//!
//! Call the factor in strips the *query*, and that which walks the tensor the *key*. At the points where the key is past the
//! query, the kernel's results are followed from reader to reader, as ranges of values, until they are a constant or cannot change
//! a reduction. Data is taken to be finite and smaller than [`MODERATE`], as a masked softmax itself assumes; and a sum that
//! divides to be no zero.

use std::collections::HashMap;

use waferc_interpreter::scalar::apply;
use waferc_ir::{Array, Element, Graph, Kernel, Node, Op, OpKind, ScalarOp, Value};

use super::follow::{follower, operand_dims};

const MODERATE: f64 = 1e8;
/// A mask is seldom more ops away from the scores, or from its making.
const MOST_DEPTH: usize = 12;

/// What is known of a scalar wherever the key is past the query.
#[derive(Clone, Copy, PartialEq)]
enum Known {
    Bits(u64),
    /// An integer: so many times the query, so many times the key, and a constant.
    Linear([i64; 3]),
    /// A float between two bounds.
    Between(f64, f64),
    Nothing,
}

/// The places of the query and of the key, among a tensor's dimensions or a kernel's factors.
type Places = [Option<usize>; 2];

pub struct Masks<'a> {
    graph: &'a Graph,
    makers: HashMap<Value, &'a Op>,
    readers: HashMap<Value, Vec<&'a Op>>,
}

impl<'a> Masks<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        let (mut makers, mut readers) = (HashMap::new(), HashMap::<_, Vec<_>>::new());
        for op in &graph.body.ops {
            makers.extend(op.results.iter().map(|&result| (result, op)));
            op.uses().into_iter().for_each(|value| readers.entry(value).or_default().push(op));
        }
        Self { graph, makers, readers }
    }

    /// Whether a strip of an op's results along `query` is the same whatever the later strips of one operand, along `dim`, hold.
    pub fn hide_later_strips(&self, op: &Op, query: usize, (operand, dim): (usize, usize)) -> bool {
        let OpKind::Kernel(kernel) = &op.kind else { return false };
        let (read, shape, size) =
            (&kernel.reads[operand], &self.graph[op.operands[operand]].shape, kernel.factors[query]);
        let key = read[dim].as_factor().filter(|&key| follower(read, shape, key, size) == Some(Some(dim)));
        key.is_some_and(|key| kernel.factors[key] == size && self.is_harmless(op, [query, key], MOST_DEPTH))
    }

    /// Whether nothing depends on what an op computes at the hidden points.
    fn is_harmless(&self, op: &Op, factors @ [query, key]: [usize; 2], depth: usize) -> bool {
        if let OpKind::Kernel(kernel) = &op.kind {
            let terms = self.evaluate(op, kernel, factors.map(Some), MOST_DEPTH);
            let neutral = |reduction: &waferc_ir::Reduction| match (
                reduction.combine.as_binary()?,
                bounds(terms[0], kernel.body.result_elements()[0])?,
            ) {
                (ScalarOp::Add, range) => Some(range == (0.0, 0.0)),
                (ScalarOp::Max, (_, high)) => Some(high < -MODERATE),
                _ => None,
            };
            if query >= kernel.rank() {
                return false;
            } else if key >= kernel.rank() {
                return kernel.reduction.as_ref().and_then(neutral) == Some(true);
            } else if terms.iter().all(|term| matches!(term, Known::Bits(_))) {
                return true;
            }
        }
        let passes = |result: &Value, reader: &Op| {
            let mut places = reader.operands.iter().enumerate().filter(|(_, operand)| *operand == result);
            let onward = |at: usize, dim: usize| match &reader.kind {
                OpKind::Kernel(kernel) => {
                    let (read, shape) = (&kernel.reads[at], &self.graph[*result].shape);
                    read[dim].as_factor().filter(|&it| follower(read, shape, it, kernel.factors[it]) == Some(Some(dim)))
                }
                _ => (0..self.graph[reader.results[0]].shape.len())
                    .find(|&twin| self.before_reshape(reader, twin) == Some(dim)),
            };
            matches!(reader.kind, OpKind::Kernel(_) | OpKind::Reshape)
                && places.all(|(at, _)| {
                    let factors = onward(at, query).zip(onward(at, key));
                    factors.is_some_and(|factors| self.is_harmless(reader, factors.into(), depth - 1))
                })
        };
        let is_unseen = |result: &Value| {
            let mut readers = self.readers.get(result).into_iter().flatten();
            !self.graph.body.results.contains(result) && readers.all(|reader| passes(result, reader))
        };
        depth > 0 && op.results.iter().all(is_unseen)
    }

    /// The dimension of a reshape's operand that is all of this one of its result.
    fn before_reshape(&self, op: &Op, dim: usize) -> Option<usize> {
        let twin = operand_dims(self.graph, op, dim)?[0]?;
        (self.graph[op.operands[0]].shape[twin] == self.graph[op.results[0]].shape[dim]).then_some(twin)
    }

    fn element(&self, value: Value, dims: Places, depth: usize) -> Known {
        let tensor = &self.graph[value];
        let found = self.makers.get(&value).filter(|_| depth > 0).and_then(|op| match &op.kind {
            OpKind::Kernel(kernel) if kernel.reduction.is_none() => {
                Some(self.evaluate(op, kernel, dims, depth - 1)[op.results.iter().position(|&it| it == value)?])
            }
            OpKind::Reshape => {
                Some(self.element(op.operands[0], dims.map(|dim| self.before_reshape(op, dim?)), depth - 1))
            }
            OpKind::Constant(array) => hidden_constant(array, dims),
            _ => None,
        });
        match found {
            None | Some(Known::Nothing) if tensor.element.is_float() => Known::Between(-MODERATE, MODERATE),
            found => found.unwrap_or(Known::Nothing),
        }
    }

    /// The results of a kernel's body.
    fn evaluate(&self, op: &Op, kernel: &Kernel, factors: Places, depth: usize) -> Vec<Known> {
        let last = factors.iter().flatten().next().map_or(0, |&factor| kernel.factors[factor] as i64 - 1);
        let mut values: Vec<Known> = Vec::new();
        for (node, element) in &kernel.body.nodes {
            values.push(match node {
                &Node::Param(at) => {
                    let (read, shape) = (&kernel.reads[at], &self.graph[op.operands[at]].shape);
                    let dims = factors.map(|factor| follower(read, shape, factor?, kernel.factors[factor?]).flatten());
                    self.element(op.operands[at], dims, depth)
                }
                &Node::Index(factor) if Some(factor) == factors[0] => Known::Linear([1, 0, 0]),
                &Node::Index(factor) if Some(factor) == factors[1] => Known::Linear([0, 1, 0]),
                Node::Index(_) => Known::Nothing,
                &Node::Const(bits) => Known::Bits(bits),
                Node::Apply(op, args) => {
                    let known = Vec::from_iter(args.iter().map(|arg| values[arg.0 as usize]));
                    operate(*op, &known, [kernel.body.element(args[args.len() - 1]), *element], last)
                        .unwrap_or(Known::Nothing)
                }
            });
        }
        kernel.body.results.iter().map(|result| values[result.0 as usize]).collect()
    }
}

/// The one value that a constant has at all its hidden points.
fn hidden_constant(array: &Array, dims: Places) -> Option<Known> {
    let strides = waferc_ir::row_major_strides(&array.shape);
    let is_hidden = |at: usize| match dims.map(|dim| Some(at / strides[dim?] % array.shape[dim?])) {
        [Some(query), Some(key)] => key > query,
        _ => true,
    };
    let mut hidden = array.bits().enumerate().filter(|&(at, _)| is_hidden(at)).map(|(_, bits)| bits);
    let first = hidden.next()?;
    hidden.all(|bits| bits == first).then_some(Known::Bits(first))
}

fn convert(bits: u64, from: Element, to: Element) -> Option<u64> {
    apply(ScalarOp::Convert, [bits, 0, 0], from, to)
}

fn bounds(known: Known, element: Element) -> Option<(f64, f64)> {
    match known {
        Known::Between(low, high) => Some((low, high)),
        Known::Bits(bits) if element.is_float() => {
            Some(f64::from_bits(convert(bits, element, Element::F64)?)).filter(|it| !it.is_nan()).map(|it| (it, it))
        }
        _ => None,
    }
}

/// The result of an operation from one type to another, where the query and the key run up to `last`.
fn operate(op: ScalarOp, args: &[Known], [from, to]: [Element; 2], last: i64) -> Option<Known> {
    use ScalarOp::{Add, And, Convert, Div, Le, Lt, Max, Min, Mul, Neg, Select, Sub};
    let bits =
        |at: usize| args.get(at).map_or(Some(0), |arg| if let Known::Bits(bits) = arg { Some(*bits) } else { None });
    if let (Select, Some(condition)) = (op, bits(0)) {
        return Some(args[if condition == 0 { 2 } else { 1 }]);
    } else if let (Some(a), Some(b), Some(c)) = (bits(0), bits(1), bits(2)) {
        return apply(op, [a, b, c], from, to).map(Known::Bits);
    } else if op == And {
        return args.contains(&Known::Bits(0)).then_some(Known::Bits(0));
    } else if from == Element::I32 {
        let linear = |at: usize| match *args.get(at)? {
            Known::Linear(terms) => Some(terms),
            Known::Bits(bits) => Some([0, 0, (bits as i32).into()]),
            _ => None,
        };
        let (a, b, sign) = (linear(0)?, linear(1)?, if op == Add { 1 } else { -1 });
        let sum @ [query, key, constant] = [0, 1, 2].map(|at| a[at] + sign * b[at]);
        let corners = [[0, 1], [0, last], [last - 1, last]].map(|at| query * at[0] + key * at[1] + constant);
        let holds = corners.map(|difference| difference < i64::from(op == Le));
        return match op {
            _ if corners.iter().any(|&corner| i32::try_from(corner).is_err()) => None,
            Add | Sub => Some(Known::Linear(sum)),
            Lt | Le if holds == [holds[0]; 3] => Some(Known::Bits(holds[0].into())),
            _ => None,
        };
    }
    let (a, b) = (bounds(args[0], from)?, bounds(args[args.len() - 1], from)?);
    let corners =
        |combine: fn(f64, f64) -> f64| [(a.0, b.0), (a.0, b.1), (a.1, b.0), (a.1, b.1)].map(|it| combine(it.0, it.1));
    let corners = match op {
        Add => corners(|a, b| a + b),
        Sub => corners(|a, b| a - b),
        Mul => corners(|a, b| a * b),
        Div if a == (0.0, 0.0) => [0.0; 4],
        Div if b.0 > 0.0 || b.1 < 0.0 => corners(|a, b| a / b),
        Max => corners(f64::max),
        Min => corners(f64::min),
        Neg => corners(|a, _| -a),
        Convert if to.is_float() => corners(|a, _| a),
        _ => return None,
    };
    corners.iter().all(|corner| !corner.is_nan()).then_some(())?;
    let [low, high] =
        [f64::min, f64::max].map(|pick| convert(corners.into_iter().reduce(pick)?.to_bits(), Element::F64, to));
    let (low, high) = (bounds(Known::Bits(low?), to)?.0, bounds(Known::Bits(high?), to)?.0);
    Some(if low == high { Known::Bits(convert(high.to_bits(), Element::F64, to)?) } else { Known::Between(low, high) })
}
