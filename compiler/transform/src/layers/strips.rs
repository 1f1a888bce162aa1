//! Takes a batch a strip at a time, so that no tensor of the whole batch exists but the arguments and the results.
//!
//! A layout splits two dimensions at most, so beyond some size more PEs do not shrink a tile. A shorter batch does.

use std::collections::BTreeMap;

use waferc_ir::{Block, Graph, Node, Op, OpKind, Range, Tensor, Value};

use super::scan::Scan;
use crate::stacks::with_rows;

/// Dimension 0 of some arguments, whose indices never meet on their way to dimension 0 of the results.
pub struct Batch<'a> {
    graph: &'a Graph,
    /// Where each value that has it, has it.
    dims: BTreeMap<Value, usize>,
    pub size: usize,
}

impl<'a> Batch<'a> {
    pub fn find(graph: &'a Graph) -> Option<Self> {
        let size = *graph[*graph.body.results.first()?].shape.first().filter(|&&size| size > 1)?;
        let is_seed =
            |&(value, port): &(Value, &waferc_ir::Port)| graph[value].shape.first() == Some(&size) && !port.weight;
        let seeds = Vec::from_iter(graph.argument_planes().filter(is_seed).map(|(value, _)| value));
        // An argument of that length may be a weight all the same.
        let alone = seeds.iter().copied().max_by_key(|&seed| graph[seed].elements());
        [seeds.clone(), Vec::from_iter(alone)].into_iter().find_map(|seeds| {
            let mut batch = Self { graph, dims: seeds.into_iter().map(|seed| (seed, 0)).collect(), size };
            batch.block(&graph.body)?;
            let ends = || graph.body.results.iter().filter_map(|result| batch.dims.get(result));
            (ends().next().is_some() && ends().all(|&dim| dim == 0)).then_some(batch)
        })
    }

    fn block(&mut self, block: &Block) -> Option<()> {
        for op in &block.ops {
            if let OpKind::While { condition, body } = &op.kind {
                for (at, operand) in op.operands.iter().enumerate() {
                    let dim = self.dims.get(operand).copied();
                    self.dims.extend(
                        dim.into_iter()
                            .flat_map(|dim| [&condition.params, &body.params, &op.results].map(|it| (it[at], dim))),
                    );
                }
                self.block(condition).and(self.block(body))?;
                let mut states = body.results.iter().zip(&op.results);
                states.all(|(end, state)| self.dims.get(end) == self.dims.get(state)).then_some(())?;
            } else if self.touches(op) {
                let dim = self.result_dim(op)?;
                self.dims.extend(op.results.iter().map(|&result| (result, dim)));
            }
        }
        Some(())
    }

    fn touches(&self, op: &Op) -> bool {
        op.uses().iter().any(|value| self.dims.contains_key(value))
    }

    /// Where an op's results have the batch, unless it mixes its indices.
    fn result_dim(&self, op: &Op) -> Option<usize> {
        let dims = Vec::from_iter(op.operands.iter().map(|operand| self.dims.get(operand).copied()));
        let (at, dim) = dims.iter().enumerate().find_map(|(at, dim)| Some((at, (*dim)?)))?;
        let to = &self.graph[*op.results.first()?].shape;
        let found = match &op.kind {
            OpKind::Kernel(kernel) => {
                let factor = kernel.reads[at][dim].as_factor().filter(|&factor| factor < kernel.rank())?;
                let in_step = |(read, own): (&Vec<waferc_ir::Affine>, &Option<usize>)| {
                    let mut indices = read.iter().enumerate();
                    indices.all(|(dim, index)| {
                        if *own == Some(dim) {
                            index.as_factor() == Some(factor)
                        } else {
                            index.coefficient(factor) == 0
                        }
                    })
                };
                let is_blind = kernel.body.nodes.iter().all(|(node, _)| *node != Node::Index(factor));
                (is_blind && kernel.reads.iter().zip(&dims).all(in_step)).then_some(factor)
            }
            OpKind::Move(moved) => {
                let keeps = moved.pieces.iter().all(|piece| piece[dim] == Range::new(self.size, 0, 0));
                (keeps && dims.iter().all(|&other| other == Some(dim))).then_some(dim)
            }
            OpKind::Reshape => {
                let outer: usize = self.graph[op.operands[0]].shape[..dim].iter().product();
                (0..to.len()).find(|&twin| to[twin] == self.size && to[..twin].iter().product::<usize>() == outer)
            }
            OpKind::Gather(addresses) if at > 0 => {
                let starts = Vec::from_iter(addresses.iter().filter_map(|address| address.start.as_ref()));
                let factor = starts[at - 1].factors[dim];
                let in_step = starts
                    .iter()
                    .zip(&dims[1..])
                    .all(|(start, own)| start.factors.iter().position(|&it| it == factor) == *own);
                (in_step && addresses.iter().all(|address| address.factor != Some(factor))).then_some(factor)
            }
            _ => None,
        };
        found.filter(|&dim| to[dim] == self.size)
    }

    /// The program as a loop over strips of so many `rows`, which divide the batch.
    pub fn in_strips(&self, rows: usize) -> Graph {
        let (mut graph, trips) = (self.graph.clone(), self.size / rows);
        let (ops, before): (Vec<_>, _) =
            std::mem::take(&mut graph.body.ops).into_iter().partition(|op| self.touches(op));
        let own =
            |values: &[Value]| Vec::from_iter(values.iter().copied().filter(|value| self.dims.contains_key(value)));
        let mut body = Block { params: own(&graph.body.params), ops, results: own(&graph.body.results) };
        body.walk_mut(&mut |op| match (op.results.first().and_then(|result| self.dims.get(result)), &mut op.kind) {
            (Some(&dim), OpKind::Kernel(kernel)) => kernel.factors[dim] = rows,
            (Some(&dim), OpKind::Move(moved)) => moved.pieces.iter_mut().for_each(|piece| piece[dim].count = rows),
            _ => {}
        });
        // The strips keep the old values, and the ports get new ones.
        let Graph { tensors, body: outer, .. } = &mut graph;
        for port in outer.params.iter_mut().chain(&mut outer.results).filter(|port| self.dims.contains_key(port)) {
            tensors.push(self.graph[*port].clone());
            *port = Value(tensors.len() as u32 - 1);
        }
        let fresh = |now: &[Value], then: &[Value]| {
            Vec::from_iter(now.iter().zip(then).filter(|(now, then)| now != then).map(|it| *it.0))
        };
        let (arguments, results) =
            (fresh(&outer.params, &self.graph.body.params), fresh(&outer.results, &self.graph.body.results));
        self.dims.iter().for_each(|(&value, &dim)| graph[value].shape[dim] = rows);
        let at = before.len();
        graph.body.ops = before;
        Scan::splice(&mut graph, at..at, |out| {
            let stacked = |shape: Vec<usize>| [vec![trips], with_rows(&shape, rows)].concat();
            let inputs = arguments.iter().map(|&whole| out.reshape(whole, &stacked(out.shape(whole)))).collect();
            let outputs = Vec::from_iter(
                results.iter().map(|&whole| out.graph.add(Tensor::new(out.element(whole), stacked(out.shape(whole))))),
            );
            let location = out.location.clone();
            Scan {
                trips,
                is_reversed: false,
                body,
                starts: Vec::new(),
                ends: Vec::new(),
                inputs,
                outputs: outputs.clone(),
                location,
            }
            .build(out);
            results.iter().zip(outputs).for_each(|(&whole, stack)| out.define(whole, stack));
        });
        crate::remove_dead(&mut graph.body);
        graph
    }
}
