//! A graph, as its ports, its entry function and its scalar bodies.

use melior::ir::attribute::{DenseI32ArrayAttribute, TypeAttribute};
use melior::ir::operation::OperationLike;
use melior::ir::r#type::FunctionType;
use melior::ir::{AffineExpr, AffineMap, Attribute, Block, BlockLike, Location, Type, Value};
use rustc_hash::FxHashMap;
use waferc_ir::{self as ir, Address, Affine, Body, Boundary, Collective, CollectiveKind, Extent, Graph, Kernel};
use waferc_ir::{Move, Op, OpKind, Panels, Range, Reduction, Start, Tensor, Transfer};

use super::Writer;
use super::draft::{Draft, list, numbers};
use super::scalar::Bodies;
use crate::{ENTRY, sys};

type TensorOp<'c> = Draft<'c, 'static>;

struct GraphWriter<'c, 'v, 'w> {
    writer: &'w mut Writer<'c, 'v>,
    graph: &'v Graph,
    bodies: Bodies<'c, 'v>,
    /// By [`ir::Value`], once defined.
    values: Vec<Option<Value<'c, 'c>>>,
    /// By the number of factors, and the reads.
    reads: FxHashMap<(usize, &'v [Vec<Affine>]), Attribute<'c>>,
}

pub fn write<'c, 'v>(writer: &mut Writer<'c, 'v>, graph: &'v Graph, module: &Block<'c>) {
    let Graph { name: _, location, tensors, body, arguments, results, unrolled: _ } = graph;
    // How many planes a port has follows from its type and the stage.
    let mut params = body.params.iter();
    for Boundary { port, planes } in arguments {
        let addresses: Vec<_> = params.by_ref().take(*planes).filter_map(|&param| graph[param].address).collect();
        addressed(writer.port("prim.argument", port), addresses).append_to(module);
    }
    for Boundary { port, planes: _ } in results {
        writer.port("prim.result", port).append_to(module);
    }

    let (bodies, values, reads) = (Bodies::new(), vec![None; tensors.len()], FxHashMap::default());
    let mut this = GraphWriter { writer, graph, bodies, values, reads };
    let signature = FunctionType::new(this.writer.mlir, &this.types(&body.params), &this.types(&body.results));
    let block = this.block(body, "func.return");
    let function = this.writer.op_at("func.func", location).text("sym_name", ENTRY);
    function.attribute("function_type", TypeAttribute::new(signature.into())).blocks([block]).append_to(module);
    this.bodies.functions.into_iter().for_each(|function| _ = module.append_operation(function));
}

fn addressed(op: TensorOp<'_>, addresses: Vec<u32>) -> TensorOp<'_> {
    if addresses.is_empty() { op } else { op.counts("addresses", addresses) }
}

fn op_name(kind: &OpKind) -> &'static str {
    match kind {
        OpKind::Constant(_) => "prim.constant",
        OpKind::Kernel(_) | OpKind::Summa(..) => "prim.kernel",
        OpKind::Reshape => "prim.reshape",
        OpKind::Shard(..) => "prim.shard",
        OpKind::Spatial(_) => "fabric.call",
        OpKind::Move(_) => "prim.move",
        OpKind::Gather(_) => "prim.gather",
        OpKind::Scatter { .. } => "prim.scatter",
        OpKind::While { .. } => "prim.while",
        OpKind::Case(_) => "prim.case",
        OpKind::Collective(collective) => match collective.kind {
            CollectiveKind::AllReduce(_) => "prim.all_reduce",
            CollectiveKind::AllGather { .. } => "prim.all_gather",
            CollectiveKind::ReduceScatter { .. } => "prim.reduce_scatter",
            CollectiveKind::AllToAll { .. } => "prim.all_to_all",
            CollectiveKind::Ragged => "prim.ragged_all_to_all",
            CollectiveKind::Permute => "prim.permute",
            CollectiveKind::Broadcast => "prim.broadcast",
        },
        OpKind::Multicast(_) => "dist.multicast",
        OpKind::Collect(_) => "dist.collect",
        OpKind::Reblock(_) => "dist.reblock",
        OpKind::AllGather(_) => "dist.all_gather",
        OpKind::AllToAll(_) => "dist.all_to_all",
        OpKind::Transpose => "dist.transpose",
        OpKind::Shift { .. } => "dist.shift",
        OpKind::Rotate(..) => "dist.rotate",
        OpKind::Take { .. } => "dist.take",
        OpKind::Narrow => "dist.narrow",
        OpKind::Reduce { .. } => "dist.reduce",
        OpKind::Exchange(Some(_)) => "dist.exchange",
        OpKind::Exchange(None) => "dist.reshape",
        OpKind::Copy => "dist.copy",
        OpKind::Fetch(_) => "dist.fetch",
        OpKind::Await => "dist.await",
        OpKind::Call(_) => unreachable!("a verified graph calls no routine"),
        OpKind::Send(_) => "dist.send",
        OpKind::Receive(_) => "dist.receive",
    }
}

impl<'c, 'v> GraphWriter<'c, 'v, '_> {
    fn types(&mut self, values: &[ir::Value]) -> Vec<Type<'c>> {
        let tensors = values.iter().map(|&value| &self.graph[value]);
        tensors
            .map(|Tensor { element, shape, layout, address: _ }| self.writer.tensor(*element, shape, *layout))
            .collect()
    }

    fn uses(&self, values: &[ir::Value]) -> Vec<Value<'c, 'c>> {
        values
            .iter()
            .map(|value| self.values[value.0 as usize].expect("a verified use follows its definition"))
            .collect()
    }

    fn block(&mut self, ir::Block { params, ops, results }: &'v ir::Block, terminator: &str) -> Block<'c> {
        let block = Block::new(&[]);
        for (param, tensor) in params.iter().zip(self.types(params)) {
            self.values[param.0 as usize] = Some(block.add_argument(tensor, Location::unknown(self.writer.mlir)));
        }
        for op in ops {
            for (result, value) in op.results.iter().zip(self.op(op).append_to(&block).results()) {
                self.values[result.0 as usize] = Some(value.into());
            }
        }
        self.writer.op(terminator).operands(&self.uses(results)).append_to(&block);
        block
    }

    fn op(&mut self, op: &'v Op) -> TensorOp<'c> {
        let Op { kind, operands, results, location, scratch } = op;
        let blocks = op.blocks();
        let defined = results.iter().chain(blocks.iter().flat_map(|block| &block.params));
        let addresses = defined.filter_map(|&value| self.graph[value].address).collect();
        let draft = addressed(self.writer.op_at(op_name(kind), location), addresses)
            .maybe(*scratch, |draft, Extent { address, bytes }| draft.counts("scratch", [address, bytes]))
            .operands(&self.uses(operands))
            .results(&self.types(results));
        match kind {
            OpKind::Constant(array) => draft.attribute("value", self.writer.array(array)),
            OpKind::Take { dim, rows } => draft.count("dim", *dim).attribute("value", self.writer.array(rows)),
            OpKind::Kernel(kernel) => self.kernel(draft, kernel),
            OpKind::Summa(kernel, Panels { factor, size, ahead }) => {
                self.kernel(draft, kernel).counts("panels", [*factor, *size]).flag("ahead", *ahead)
            }
            OpKind::Shift { moved, early } => self.pieces(draft, moved, &self.graph[results[0]]).flag("early", *early),
            OpKind::Move(pieces) | OpKind::Exchange(Some(pieces)) => {
                self.pieces(draft, pieces, &self.graph[results[0]])
            }
            OpKind::Gather(addresses) => self.addressing(draft, addresses),
            OpKind::Scatter { addresses, combine } => {
                let groups = [results.len(), results.len(), operands.len() - 2 * results.len()].map(|size| size as i32);
                self.addressing(draft, addresses)
                    .attribute("operandSegmentSizes", DenseI32ArrayAttribute::new(self.writer.mlir, &groups))
                    .attribute("combine", self.body(combine))
            }
            OpKind::While { condition: _, body: _ } | OpKind::Case(_) => {
                draft.blocks(blocks.into_iter().map(|block| self.block(block, "prim.yield")))
            }
            OpKind::Collective(collective) => self.collective(draft, collective),
            OpKind::Multicast(axis)
            | OpKind::Collect(axis)
            | OpKind::Reblock(axis)
            | OpKind::AllGather(axis)
            | OpKind::AllToAll(axis) => draft.text("axis", axis),
            OpKind::Rotate(axis, ring) => {
                draft.text("axis", axis).count("by", ring.by.cast_unsigned()).flag("interleaved", ring.interleaved)
            }
            OpKind::Reduce { axis, combine, tree } => {
                let draft = draft.text("axis", axis).attribute("combine", self.body(combine));
                if tree.is_empty() { draft } else { draft.counts("tree", tree.iter().copied()) }
            }
            OpKind::Send(transfer) | OpKind::Receive(transfer) => {
                let Transfer { link, layout, pitch, queue } = *transfer;
                let draft = draft.attribute("layout", sys::layout(self.writer.mlir, layout));
                draft.count("link", link).count("pitch", pitch).count("queue", queue.0)
            }
            OpKind::Fetch(ir::Fetch { argument, row }) => {
                draft.count("argument", *argument).maybe(*row, |draft, row| draft.count("row", row))
            }
            OpKind::Await | OpKind::Call(_) => draft,
            OpKind::Spatial(kernel) => draft.blocks([super::spatial::write(self.writer, kernel)]),
            OpKind::Shard(how, shards) => super::sharded(draft.text("how", how), shards),
            OpKind::Reshape | OpKind::Narrow | OpKind::Exchange(None) | OpKind::Copy | OpKind::Transpose => draft,
        }
    }

    fn kernel(&mut self, op: TensorOp<'c>, Kernel { factors, reads, body, reduction }: &'v Kernel) -> TensorOp<'c> {
        op.counts("factors", factors.iter().copied())
            .attribute("reads", self.reads(factors.len(), reads))
            .attribute("body", self.body(body))
            .maybe(reduction.as_ref(), |op, reduction| self.reduction(op, reduction))
    }

    fn body(&mut self, body: &'v Body) -> Attribute<'c> {
        self.bodies.symbol(self.writer, body)
    }

    /// How many factors are reduced follows from the rank of the results.
    fn reduction(
        &mut self,
        op: TensorOp<'c>,
        Reduction { factors: _, identities, combine }: &'v Reduction,
    ) -> TensorOp<'c> {
        let identities = combine.params().zip(identities).map(|(element, &bits)| self.writer.literal(element, bits));
        op.list("identities", identities).attribute("combine", self.body(combine))
    }

    fn reads(&mut self, factors: usize, reads: &'v [Vec<Affine>]) -> Attribute<'c> {
        let mlir = self.writer.mlir;
        let index = |Affine { terms, offset }: &Affine| {
            let term = |&(factor, by): &(usize, i64)| AffineExpr::dim(mlir, factor) * AffineExpr::constant(mlir, by);
            let offset = AffineExpr::constant(mlir, *offset);
            terms.iter().map(term).reduce(|sum, term| sum + term).map_or(offset, |sum| sum + offset)
        };
        let map = |read: &Vec<Affine>| AffineMap::new(mlir, factors, 0, &Vec::from_iter(read.iter().map(index)));
        *self
            .reads
            .entry((factors, reads))
            .or_insert_with(|| list(mlir, reads.iter().map(map).map(sys::affine_attribute)))
    }

    fn pieces(&self, op: TensorOp<'c>, Move { fill, pieces }: &Move, result: &Tensor) -> TensorOp<'c> {
        let range = |&Range { count, from, from_step, to, to_step }| {
            [count as i64, from as i64, from_step, to as i64, to_step as i64]
        };
        op.list("pieces", pieces.iter().map(|piece| numbers(self.writer.mlir, piece.iter().flat_map(range))))
            .maybe(*fill, |op, bits| op.attribute("fill", self.writer.literal(result.element, bits)))
    }

    fn addressing(&self, op: TensorOp<'c>, addresses: &[Address]) -> TensorOp<'c> {
        let mlir = self.writer.mlir;
        let walks = addresses.iter().map(|Address { start: _, factor }| factor.map_or(-1, |factor| factor as i64));
        let lookups = addresses.iter().map(|address| match &address.start {
            Some(Start { factors }) => numbers(mlir, factors.iter().map(|&factor| factor as i64)),
            None => Attribute::unit(mlir),
        });
        op.attribute("walks", numbers(mlir, walks)).list("lookups", lookups)
    }

    fn collective(&mut self, op: TensorOp<'c>, Collective { kind, groups }: &'v Collective) -> TensorOp<'c> {
        let op = op.lists("groups", groups.iter().map(|group| group.iter().copied()));
        match kind {
            CollectiveKind::AllReduce(reduction) => self.reduction(op, reduction),
            CollectiveKind::AllGather { dim } => op.count("concat", *dim),
            CollectiveKind::ReduceScatter { dim, reduction } => self.reduction(op.count("split", *dim), reduction),
            CollectiveKind::AllToAll { split_dim, concat_dim } => {
                op.count("split", *split_dim).count("concat", *concat_dim)
            }
            CollectiveKind::Ragged | CollectiveKind::Permute | CollectiveKind::Broadcast => op,
        }
    }
}
