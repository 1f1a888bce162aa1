//! Rebuilds a graph with legal bodies, and with each tensor of 8-byte elements as two planes: its low and high halves.
//!
//! What is known of a plane is passed on to its readers, so a constant exponent, or a high half that is zero, costs
//! them nothing. Planes that nobody reads any more are left for dead-code removal.

use std::collections::HashMap;

use waferc_ir::{Array, Block, Body, Builder, Diagnostic, Element, Graph, Kernel, Move, Node, Op, OpKind, Reduction};
use waferc_ir::{Scalar, Tensor, Value};

use crate::code::Fact;
use crate::wide::{self, halves};
use crate::{Options, brain_float, routines};

pub fn split(source: &Graph, options: &Options) -> Result<Graph, Diagnostic> {
    let mut graph = Graph { name: source.name.clone(), location: source.location.clone(), ..Graph::default() };
    (graph.arguments, graph.results) = (source.arguments.clone(), source.results.clone());
    for boundary in graph.arguments.iter_mut().chain(&mut graph.results).filter(|boundary| boundary.planes == 1) {
        boundary.planes = wide::planes(boundary.port.element).len();
    }
    let planes = vec![Vec::new(); source.tensors.len()];
    let avoids_bf16 = options.has_one_half_format && brain_float::has_both_formats(source);
    let mut splitter =
        Splitter { source, options, avoids_bf16, out: Builder::new(graph), planes, facts: HashMap::new() };
    let body = splitter.block(&source.body)?;
    Ok(Graph { body, ..splitter.out.graph })
}

struct Splitter<'a> {
    source: &'a Graph,
    options: &'a Options,
    avoids_bf16: bool,
    out: Builder,
    /// By value of the source.
    planes: Vec<Vec<Value>>,
    facts: HashMap<Value, Fact>,
}

impl Splitter<'_> {
    fn block(&mut self, block: &Block) -> Result<Block, Diagnostic> {
        let outer = self.out.open(self.tensors(&block.params));
        self.define(&block.params, self.out.graph.body.params.clone());
        for op in &block.ops {
            let results = self.op(op)?;
            self.define(&op.results, results);
        }
        Ok(self.out.close(outer, self.planes(&block.results)))
    }

    fn define(&mut self, values: &[Value], planes: Vec<Value>) {
        let mut planes = planes.into_iter();
        for &value in values {
            let count = wide::planes(self.source[value].element).len();
            self.planes[value.0 as usize] = planes.by_ref().take(count).collect();
        }
    }

    fn planes(&self, values: &[Value]) -> Vec<Value> {
        values.iter().flat_map(|value| &self.planes[value.0 as usize]).copied().collect()
    }

    fn tensors(&self, values: &[Value]) -> Vec<Tensor> {
        let of = |tensor: &Tensor| {
            Vec::from_iter(wide::planes(tensor.element).into_iter().map(|half| Tensor::new(half, tensor.shape.clone())))
        };
        values.iter().flat_map(|&value| of(&self.source[value])).collect()
    }

    fn fact(&self, plane: Value) -> Fact {
        self.facts.get(&plane).copied().unwrap_or(Fact::UNKNOWN)
    }

    fn op(&mut self, op: &Op) -> Result<Vec<Value>, Diagnostic> {
        self.out.location = op.location.clone();
        let kind = match &op.kind {
            OpKind::Kernel(kernel) => return self.kernel(op, kernel),
            OpKind::Scatter { addresses, combine } => {
                let (combine, operands) = (self.combiner(op, combine)?, self.planes(&op.operands));
                let count = combine.results.len();
                let Some(parts) = separate(op, &combine) else {
                    let kind = OpKind::Scatter { addresses: addresses.clone(), combine };
                    return Ok(self.out.op(kind, &operands, self.tensors(&op.results)));
                };
                let part = |(at, combine)| {
                    let own = [&[operands[at], operands[count + at]], &operands[2 * count..]].concat();
                    let table = self.out.graph[operands[at]].clone();
                    self.out.op(OpKind::Scatter { addresses: addresses.clone(), combine }, &own, vec![table])[0]
                };
                return Ok(parts.into_iter().enumerate().map(part).collect());
            }
            OpKind::While { condition, body } => {
                OpKind::While { condition: self.block(condition)?, body: self.block(body)? }
            }
            OpKind::Case(blocks) => {
                OpKind::Case(blocks.iter().map(|block| self.block(block)).collect::<Result<_, _>>()?)
            }
            OpKind::Spatial(_) => op.kind.clone(),
            _ => return Ok(self.plane_by_plane(op)),
        };
        self.out.location = op.location.clone();
        Ok(self.out.op(kind, &self.planes(&op.operands), self.tensors(&op.results)))
    }

    /// Repeats, for each plane, an op that only moves elements.
    fn plane_by_plane(&mut self, op: &Op) -> Vec<Value> {
        let element = self.source[op.results[0]].element;
        let mut results = Vec::new();
        for (at, tensor) in self.tensors(&op.results).into_iter().enumerate() {
            let plane_of = |value: &Value| {
                let planes = &self.planes[value.0 as usize];
                planes[at.min(planes.len() - 1)]
            };
            let operands: Vec<_> = op.operands.iter().map(plane_of).collect();
            let half = |bits: u64| if element.bytes() == 8 { bits >> (32 * at) & 0xffff_ffff } else { bits };
            let (kind, fact) = match &op.kind {
                OpKind::Constant(array) => {
                    let plane = Array::from_bits(tensor.element, array.shape.clone(), array.bits().map(half));
                    let (least, most) = plane.bits().fold((u64::MAX, 0), |(a, b), bits| (a.min(bits), b.max(bits)));
                    let fact = if least == most { Fact::Bits(most) } else { Fact::AtMost(most) };
                    // An f64 lies in memory so that its readers need no code of their own.
                    (OpKind::Constant(plane), if element == Element::F64 { Fact::UNKNOWN } else { fact })
                }
                OpKind::Move(Move { fill, pieces }) => {
                    (OpKind::Move(Move { fill: fill.map(half), pieces: pieces.clone() }), Fact::UNKNOWN)
                }
                OpKind::Reshape => (OpKind::Reshape, self.fact(operands[0])),
                other => (other.clone(), Fact::UNKNOWN),
            };
            results.push(self.out.op(kind, &operands, vec![tensor])[0]);
            self.facts.insert(results[at], fact);
        }
        results
    }

    fn kernel(&mut self, op: &Op, kernel: &Kernel) -> Result<Vec<Value>, Diagnostic> {
        let facts = |&operand| Vec::from_iter(self.planes(&[operand]).into_iter().map(|plane| self.fact(plane)));
        let facts: Vec<_> = op.operands.iter().map(facts).collect();
        let (body, found) = self.body(op, &kernel.body, &facts, &kernel.factors)?;
        let operands = self.planes(&op.operands);
        let reads = kernel.reads.iter().zip(&facts).flat_map(|(read, planes)| vec![read.clone(); planes.len()]);
        let legal = Kernel { factors: kernel.factors.clone(), reads: reads.collect(), body, reduction: None };
        let Some(reduction) = &kernel.reduction else {
            let results = self.out.kernel(legal, &operands);
            self.facts.extend(results.iter().copied().zip(found));
            return Ok(results);
        };

        let combine = self.combiner(op, &reduction.combine)?;
        let identities = reduction.identities.iter().zip(kernel.body.result_elements());
        let identities: Vec<_> = identities.flat_map(|(&bits, element)| halves(bits, element)).collect();
        let reduced = |identities, combine| Some(Reduction { factors: reduction.factors, identities, combine });
        let Some(parts) = separate(op, &combine) else {
            return Ok(self.out.kernel(Kernel { reduction: reduced(identities, combine), ..legal }, &operands));
        };
        let part = |(at, combine): (usize, Body)| {
            let body = Body { nodes: legal.body.nodes.clone(), results: vec![legal.body.results[at]] }.pruned();
            let reduction = reduced(vec![identities[at]], combine);
            self.out.kernel(Kernel { body, reduction, ..legal.clone() }, &operands)[0]
        };
        Ok(parts.into_iter().enumerate().map(part).collect())
    }

    fn combiner(&self, op: &Op, combine: &Body) -> Result<Body, Diagnostic> {
        let unknown = |element| vec![Fact::UNKNOWN; wide::planes(element).len()];
        Ok(self.body(op, combine, &Vec::from_iter(combine.params().map(unknown)), &[])?.0)
    }

    /// The legal form of a body whose parameters' planes have these facts, and the facts of its results.
    fn body(
        &self,
        op: &Op,
        body: &Body,
        facts: &[Vec<Fact>],
        sizes: &[usize],
    ) -> Result<(Body, Vec<Fact>), Diagnostic> {
        let whole = |planes: &Vec<Fact>| match planes[..] {
            [only] => only,
            [Fact::Bits(low), Fact::Bits(high)] => Fact::Bits(high << 32 | low),
            [Fact::AtMost(low), Fact::Bits(0)] => Fact::AtMost(low.min(u32::MAX.into())),
            _ => Fact::UNKNOWN,
        };
        let expanded = routines::expand(body, &Vec::from_iter(facts.iter().map(whole)), sizes, self.options);
        let split = expanded.and_then(|body| wide::split(&body, &facts.concat(), sizes));
        let in_one_format =
            |(body, found)| (if self.avoids_bf16 { brain_float::avoid(&body, sizes) } else { body }, found);
        split.map(in_one_format).map_err(|(undefined, element)| {
            if element == Element::F64 {
                let remedy = "convert its operands to f32, or pass --demote-f64 to compute all f64 in f32";
                return Diagnostic::new(&op.location, format!("a PE has no routine for `{undefined}` in f64"), remedy);
            }
            let cause = format!("`{undefined}` is not defined on {element}");
            Diagnostic::new(&op.location, cause, "convert its operands to a type that it takes, such as f32")
        })
    }
}

/// A combiner for each plane of a single wide result, if each is one operation on its own plane. Such a reduction,
/// as a sum of complex numbers is, may then take its terms in any order.
fn separate(op: &Op, combine: &Body) -> Option<Vec<Body>> {
    let [first, second] = combine.results[..] else { return None };
    (op.results.len() == 1).then_some(())?;
    let part = |(plane, result): (u32, Scalar)| {
        let element = combine.element(result);
        let Node::Apply(op, args) = combine.node(result) else { return None };
        let own = [Scalar(plane), Scalar(plane + 2)];
        (args[..] == own).then(|| Body::binary(*op, element))
    };
    [(0, first), (1, second)].into_iter().map(part).collect()
}
