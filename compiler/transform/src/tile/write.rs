//! Writes the ops of a group for one strip, and the loop round them.
//!
//! What the group reads from outside is computed again for each strip where its maker allows that, and otherwise sliced.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use waferc_ir::parts::Part;
use waferc_ir::{
    Address, Block, Body, Builder, Element, Graph, Kernel, Node, Op, OpKind, ScalarOp, Start, Tensor, Value,
};

use super::Tiling;
use super::follow::operand_dims;
use crate::layers::counted_loop;
use crate::stacks::with_rows;

struct Writer<'a> {
    tiling: &'a Tiling,
    source: &'a Graph,
    makers: HashMap<Value, &'a Op>,
    count: usize,
    /// The number of the strip. A replica does not know its own.
    index: Option<Value>,
    /// The strip of each tensor along each dimension so far, and where it starts for each length.
    strips: HashMap<(Value, usize), Value>,
    starts: HashMap<usize, Value>,
    /// The loop's state for each tensor that is put together from its strips, and for each argument whose strips those replace.
    wholes: HashMap<Value, Value>,
    replaced: HashMap<(Value, usize), Value>,
}

impl Tiling {
    /// The graph, or a stage of the one that this was found in, with its part of the group in a loop of `count` trips.
    pub fn in_strips(&self, graph: &Graph, count: usize) -> Graph {
        let (mut out, mut body) = (Builder::new(graph.clone()), graph.body.clone());
        out.graph.body.ops.clear();
        let block = holder(&mut body, self.anchor).expect("it was found in this graph");
        let (mut late, [mut inside, mut after]) = (self.after.clone(), [Vec::new(), Vec::new()]);
        for op in std::mem::take(&mut block.ops) {
            let is_late = op.uses().iter().chain(&op.results).any(|value| late.contains(value));
            late.extend(op.results.iter().filter(|_| is_late || self.holds(&op)));
            if self.holds(&op) {
                &mut inside
            } else if is_late {
                &mut after
            } else {
                &mut out.graph.body.ops
            }
            .push(op);
        }
        let read_whole = |op: &Op| {
            let needs = op.results.first().and_then(|result| operand_dims(graph, op, *self.dims.get(result)?));
            Vec::from_iter(
                op.operands.iter().zip(needs.unwrap_or_default()).filter(|it| it.1.is_none()).map(|it| *it.0),
            )
        };
        let wanted =
            after.iter().flat_map(Op::uses).chain(inside.iter().flat_map(read_whole)).chain(block.results.clone());
        let wanted = Vec::from_iter(BTreeSet::from_iter(wanted.filter(|value| self.dims.contains_key(value))));
        // A result that takes an argument's place does so strip by strip.
        let heirs = BTreeMap::from_iter(graph.donations().into_iter().map(|(old, at)| (graph.body.results[at], old)));
        if let Some(first) = inside.first() {
            out.location = first.location.clone();
            let blank = |out: &mut Builder, whole: Value| out.splat(graph[whole].element, &graph[whole].shape, 0);
            let starts =
                wanted.iter().map(|&it| heirs.get(&it).copied().unwrap_or_else(|| blank(&mut out, it))).collect();
            counted_loop(&mut out, count, (starts, wanted.clone()), |out, states, index| {
                let mut writer = Writer { index: Some(index), ..Writer::new(self, graph, count) };
                for (&whole, &state) in wanted.iter().zip(states) {
                    writer.wholes.insert(whole, state);
                    writer.replaced.extend(heirs.get(&whole).map(|&old| ((old, self.dims[&whole]), state)));
                }
                inside.iter().try_for_each(|op| writer.op(out, op)).expect("a loop knows its trip");
                wanted.iter().map(|whole| writer.wholes[whole]).collect()
            });
        }
        block.ops = [std::mem::take(&mut out.graph.body.ops), after].concat();
        crate::remove_dead(&mut body);
        Graph { body, ..out.graph }
    }

    /// One of `count` programs that share nothing but their weights. Each has as many rows of all other arguments, and of the results.
    pub fn replica(&self, graph: &Graph, count: usize) -> Option<Graph> {
        let (mut out, mut writer) = (Builder::new(graph.clone()), Writer::new(self, graph, count));
        let Graph { arguments, results, .. } = &mut out.graph;
        for port in arguments.iter_mut().filter(|it| !it.port.weight).chain(results).map(|it| &mut it.port) {
            let total = *port.shape.first().filter(|total| total.is_multiple_of(count) && !port.shape.contains(&0))?;
            (port.part == Part::Whole && port.shards.is_none() && port.default_value().is_none()).then_some(())?;
            (port.shape, port.part) = (with_rows(&port.shape, total / count), Part::Rows { first: 0, total });
        }
        let data = Vec::from_iter(graph.argument_planes().filter(|(_, port)| !port.weight).map(|(value, _)| value));
        for at in (0..graph.body.params.len()).filter(|&at| data.contains(&graph.body.params[at])) {
            out.graph.body.params[at] = writer.define(&mut out, graph.body.params[at], 0);
        }
        out.graph.body.ops.clear();
        (self.after.is_empty() && graph.body.results.iter().all(|it| self.dims.get(it) == Some(&0))).then_some(())?;
        graph.body.ops.iter().try_for_each(|op| writer.op(&mut out, op))?;
        out.graph.body.results = graph.body.results.iter().map(|&result| writer.strips[&(result, 0)]).collect();
        crate::remove_dead(&mut out.graph.body);
        let is_whole = |value: &Value| data.contains(value) || self.dims.contains_key(value);
        (!out.graph.body.uses().iter().any(is_whole)).then_some(out.graph)
    }
}

fn holder(block: &mut Block, anchor: Option<Value>) -> Option<&mut Block> {
    if anchor.is_none_or(|anchor| block.ops.iter().any(|op| op.results.contains(&anchor))) {
        return Some(block);
    }
    block.ops.iter_mut().flat_map(Op::blocks_mut).find_map(|inner| holder(inner, anchor))
}

/// The addresses of a window that starts where an operand says along one dimension.
fn window(rank: usize, dim: usize) -> Vec<Address> {
    let address = |at: usize| Address { start: (at == dim).then(|| Start { factors: Vec::new() }), factor: Some(at) };
    (0..rank).map(address).collect()
}

impl<'a> Writer<'a> {
    fn new(tiling: &'a Tiling, source: &'a Graph, count: usize) -> Self {
        let mut makers = HashMap::new();
        source.body.walk(&mut |op| makers.extend(op.results.iter().map(|&result| (result, op))));
        let (strips, starts, wholes, replaced) = Default::default();
        Self { tiling, source, makers, count, index: None, strips, starts, wholes, replaced }
    }

    fn part(&self, value: Value, dim: usize) -> Tensor {
        let mut tensor = self.source[value].clone();
        tensor.shape[dim] /= self.count;
        tensor
    }

    /// A new value, which stands for the strip of a tensor from now on.
    fn define(&mut self, out: &mut Builder, value: Value, dim: usize) -> Value {
        let strip = out.graph.add(self.part(value, dim));
        self.strips.insert((value, dim), strip);
        strip
    }

    /// The first index of a strip of this length.
    fn start(&mut self, out: &mut Builder, length: usize) -> Option<Value> {
        let index = self.index?;
        let scaled = || {
            out.map(&[], &[index], |body, params| {
                let length = body.number(length as f64, Element::I32);
                vec![body.apply(ScalarOp::Mul, &[params[0], length])]
            })[0]
        };
        Some(if length == 1 { index } else { *self.starts.entry(length).or_insert_with(scaled) })
    }

    fn strip(&mut self, out: &mut Builder, value: Value, dim: usize) -> Option<Value> {
        if let Some(&known) = self.strips.get(&(value, dim)) {
            return Some(known);
        }
        let is_even = |(&operand, need): (&Value, Option<usize>)| {
            need.is_none_or(|dim| self.source[operand].shape[dim].is_multiple_of(self.count))
        };
        let can_repeat = |op: &&Op| {
            let needs = operand_dims(self.source, op, dim).filter(|_| !op.is_transfer());
            needs.is_some_and(|needs| op.operands.iter().zip(needs).all(is_even))
        };
        if let Some(maker) = self.makers.get(&value).copied().filter(can_repeat) {
            self.in_strip(out, maker, dim)?;
            return Some(self.strips[&(value, dim)]);
        }
        let (part, table) = (self.part(value, dim), *self.replaced.get(&(value, dim)).unwrap_or(&value));
        let start = self.start(out, part.shape[dim])?;
        let slice = out.op(OpKind::Gather(window(part.shape.len(), dim)), &[table, start], vec![part])[0];
        Some(*self.strips.entry((value, dim)).or_insert(slice))
    }

    /// The strips of those of some values that come in strips.
    fn strips_of(&mut self, out: &mut Builder, values: &[Value], dims: &[Option<usize>]) -> Option<Vec<Value>> {
        let each = |(&value, &dim): (&Value, &Option<usize>)| match dim {
            Some(dim) => self.strip(out, value, dim),
            None => Some(*self.wholes.get(&value).unwrap_or(&value)),
        };
        values.iter().zip(dims).map(each).collect()
    }

    fn define_all(&mut self, out: &mut Builder, values: &[Value], dims: &[Option<usize>]) -> Vec<Value> {
        values.iter().zip(dims).map(|(&value, dim)| dim.map_or(value, |dim| self.define(out, value, dim))).collect()
    }

    fn op(&mut self, out: &mut Builder, op: &Op) -> Option<()> {
        let dims = |values: &[Value]| Vec::from_iter(values.iter().map(|value| self.tiling.dims.get(value).copied()));
        let (own, read) = (dims(&op.results), dims(&op.operands));
        out.location = op.location.clone();
        match &op.kind {
            _ if !self.tiling.holds(op) => out.graph.body.ops.push(op.clone()),
            OpKind::Send(_) => {
                let operands = self.strips_of(out, &op.operands, &read)?;
                out.graph.body.ops.push(Op { operands, ..op.clone() });
            }
            OpKind::While { condition, body } => {
                self.prepare(out, op)?;
                let operands = self.strips_of(out, &op.operands, &own)?;
                let [condition, body] =
                    [self.block(out, condition, &own, &[None])?, self.block(out, body, &own, &own)?];
                let (kind, results) = (OpKind::While { condition, body }, self.define_all(out, &op.results, &own));
                out.graph.body.ops.push(Op { kind, operands, results, ..op.clone() });
            }
            _ => self.in_strip(out, op, own[0]?)?,
        }
        for (&result, dim) in op.results.iter().zip(own) {
            let (Some(&whole), Some(dim)) = (self.wholes.get(&result), dim) else { continue };
            let (strip, tensor) = (self.strips[&(result, dim)], self.source[result].clone());
            let (start, addresses) =
                (self.start(out, tensor.shape[dim] / self.count)?, window(tensor.shape.len(), dim));
            let combine = Body::build(&[tensor.element; 2], |_, params| vec![params[1]]);
            self.wholes.insert(
                result,
                out.op(OpKind::Scatter { addresses, combine }, &[whole, strip, start], vec![tensor])[0],
            );
        }
        Some(())
    }

    /// Makes, before a loop, the strips that it reads from outside.
    fn prepare(&mut self, out: &mut Builder, op: &Op) -> Option<()> {
        let (mut inner, mut own) = (Vec::new(), BTreeSet::<Value>::new());
        op.blocks().into_iter().for_each(|block| block.walk(&mut |op| inner.push(op)));
        for op in inner.iter().chain([&op]) {
            own.extend(op.blocks().into_iter().flat_map(|block| &block.params).chain(&op.results));
        }
        for op in inner {
            let needs =
                op.results.first().and_then(|result| operand_dims(self.source, op, *self.tiling.dims.get(result)?));
            for (operand, dim) in op.operands.iter().zip(needs.unwrap_or_default()).filter(|it| !own.contains(it.0)) {
                self.strips_of(out, &[*operand], &[dim])?;
            }
        }
        Some(())
    }

    fn block(
        &mut self,
        out: &mut Builder,
        block: &Block,
        params: &[Option<usize>],
        results: &[Option<usize>],
    ) -> Option<Block> {
        let (known, outer) = ((self.strips.clone(), self.starts.clone()), out.open(Vec::new()));
        out.graph.body.params = self.define_all(out, &block.params, params);
        block.ops.iter().try_for_each(|op| self.op(out, op))?;
        let results = self.strips_of(out, &block.results, results)?;
        (self.strips, self.starts) = known;
        Some(out.close(outer, results))
    }

    /// Writes an op that has no blocks for a strip of its results along `dim`.
    fn in_strip(&mut self, out: &mut Builder, op: &Op, dim: usize) -> Option<()> {
        let needs = operand_dims(self.source, op, dim).expect("the factor has been followed through it");
        let (mut operands, mut kind) = (self.strips_of(out, &op.operands, &needs)?, op.kind.clone());
        let length = self.source[op.results[0]].shape[dim] / self.count;
        match &mut kind {
            OpKind::Kernel(kernel) => {
                kernel.factors[dim] = length;
                if kernel.body.nodes.iter().any(|(node, _)| *node == Node::Index(dim)) {
                    operands.push(self.start(out, length)?);
                    count_from_last_operand(kernel, dim);
                }
            }
            OpKind::Move(moved) => moved.pieces.iter_mut().for_each(|piece| piece[dim].count = length),
            _ => {}
        }
        let results = op.results.iter().map(|&result| self.define(out, result, dim)).collect();
        out.graph.body.ops.push(Op { kind, operands, results, ..op.clone() });
        Some(())
    }
}

/// Gives a kernel a further operand, from which its positions along a factor count.
fn count_from_last_operand(kernel: &mut Kernel, factor: usize) {
    kernel.reads.push(Vec::new());
    kernel.body = Body::build(&Vec::from_iter(kernel.body.params().chain([Element::I32])), |body, params| {
        body.inline_with(&kernel.body, params, |body, own| {
            let index = body.index(own);
            if own == factor { body.apply(ScalarOp::Add, &[index, params[params.len() - 1]]) } else { index }
        })
    });
}
