//! A graph, from its ports, its entry function and its scalar bodies. Tensors are numbered as they are defined.

use std::borrow::Cow;

use melior::ir::operation::OperationLike;
use melior::ir::{self as mlir, AffineExpr, Attribute, AttributeLike, BlockLike, BlockRef, ValueLike};
use rustc_hash::FxHashMap;
use waferc_fabric::isa::Queue;
use waferc_ir::{
    Address, Affine, Block, Body, Boundary, Collective, CollectiveKind, Extent, Fetch, Graph, Kernel, Move, Ring,
};
use waferc_ir::{Op, OpKind, Panels, Piece, Range, Reduction, Start, Tensor, Transfer, Value};

use super::item::{Item, items, list, numbers};
use super::scalar::{self, identity};
use super::{Read, Reader};
use crate::{ENTRY, sys};

struct GraphReader<'c, 'r> {
    reader: &'r mut Reader<'c>,
    graph: Graph,
    bodies: FxHashMap<Cow<'c, str>, Body>,
    values: FxHashMap<usize, Value>,
    reads: FxHashMap<Attribute<'c>, Vec<Vec<Affine>>>,
}

/// Reads those `parts` of a module that are not of the `fabric` dialect.
pub fn read<'c>(reader: &mut Reader<'c>, module: Item<'c, '_>, parts: &[Item<'c, '_>], name: &str) -> Read<Graph> {
    let (graph, bodies, values, reads) = Default::default();
    let mut this = GraphReader { reader, graph, bodies, values, reads };
    let (mut entry, mut arguments) = (None, Vec::new());
    for &item in parts {
        match item.name() {
            "prim.argument" => {
                let boundary = this.boundary(item)?;
                arguments.push((item, boundary.planes));
                this.graph.arguments.push(boundary);
            }
            "prim.result" => {
                let boundary = this.boundary(item)?;
                this.graph.results.push(boundary);
            }
            "func.func" => match item.text("sym_name")? {
                symbol if symbol == ENTRY => entry = Some(item),
                symbol => _ = this.bodies.insert(symbol, scalar::body(this.reader, item)?),
            },
            _ => return Err(item.misplaced("a module")),
        }
    }
    let entry = entry.ok_or_else(|| module.fault(format!("the module has no function @{ENTRY}")))?;
    let body = this.block(entry, entry.block()?)?;
    let mut params = body.params.iter().copied();
    for (item, planes) in arguments {
        this.address(item, params.by_ref().take(planes).collect())?;
    }
    Ok(Graph { name: name.to_owned(), location: entry.location(), body, ..this.graph })
}

impl<'c> GraphReader<'c, '_> {
    fn boundary(&mut self, item: Item<'c, '_>) -> Read<Boundary> {
        let port = self.reader.port(item)?;
        Ok(Boundary { planes: waferc_ir::planes_at(&port, self.reader.stage), port })
    }

    fn define(&mut self, item: Item, value: mlir::Value<'c, '_>) -> Read<Value> {
        let defined = self.graph.add(self.reader.tensor(item, value.r#type())?);
        self.values.insert(identity(value), defined);
        Ok(defined)
    }

    fn address(&mut self, item: Item, values: Vec<Value>) -> Read<()> {
        let Some(addresses) = item.maybe("addresses", Item::counts)? else { return Ok(()) };
        if addresses.len() != values.len() {
            return Err(item.fault(format!("expected {} addresses, but found {}", values.len(), addresses.len())));
        }
        values.into_iter().zip(addresses).for_each(|(value, address)| self.graph[value].address = Some(address));
        Ok(())
    }

    fn block(&mut self, owner: Item, source: BlockRef<'c, '_>) -> Read<Block> {
        let params = (0..source.argument_count()).flat_map(|at| source.argument(at));
        let params = params.map(|param| self.define(owner, param.into())).collect::<Read<_>>()?;
        let mut block = Block { params, ..Block::default() };
        for item in items(source) {
            item.only(&[])?;
            let operands = item.0.operands().map(|operand| self.values.get(&identity(operand)).copied());
            let operands = operands.collect::<Option<_>>().ok_or_else(|| item.fault("an operand is not defined"))?;
            match item.name() {
                "func.return" | "prim.yield" => block.results = operands,
                _ => block.ops.push(self.op(item, operands)?),
            }
        }
        Ok(block)
    }

    fn op(&mut self, item: Item<'c, '_>, operands: Vec<Value>) -> Read<Op> {
        let results: Vec<_> = item.0.results().map(|result| self.define(item, result.into())).collect::<Read<_>>()?;
        let scratch = item.maybe("scratch", Item::tuple)?.map(|[address, bytes]| Extent { address, bytes });
        let kind = self.kind(item, &results)?;
        let op = Op { kind, operands, results, location: self.reader.location(item), scratch };
        let params = op.blocks().into_iter().flat_map(|block| &block.params);
        self.address(item, op.results.iter().chain(params).copied().collect())?;
        Ok(op)
    }

    fn kind(&mut self, item: Item<'c, '_>, results: &[Value]) -> Read<OpKind> {
        let collective = |kind| Ok(OpKind::Collective(Collective { kind, groups: item.lists("groups")? }));
        Ok(match item.name() {
            "prim.constant" => OpKind::Constant(self.reader.array(item)?),
            "prim.kernel" => match item.maybe("panels", Item::tuple)? {
                Some([factor, size]) => {
                    OpKind::Summa(self.kernel(item, results)?, Panels { factor, size, ahead: item.has("ahead") })
                }
                None => OpKind::Kernel(self.kernel(item, results)?),
            },
            "fabric.call" => OpKind::Spatial(super::spatial::read(self.reader, item)?.into()),
            "prim.reshape" => OpKind::Reshape,
            "prim.shard" => OpKind::Shard(item.word("how")?, super::shards(item)?),
            "prim.move" => OpKind::Move(self.pieces(item, &self.graph[results[0]])?),
            "prim.gather" => OpKind::Gather(addressing(item)?),
            "prim.scatter" => OpKind::Scatter { addresses: addressing(item)?, combine: self.body(item, "combine")? },
            "prim.while" => {
                let [condition, body] =
                    self.blocks(item)?.try_into().map_err(|_| item.fault("a loop has two blocks"))?;
                OpKind::While { condition, body }
            }
            "prim.case" => OpKind::Case(self.blocks(item)?),
            "prim.all_reduce" => collective(CollectiveKind::AllReduce(self.reduction(item, 1, results)?))?,
            "prim.all_gather" => collective(CollectiveKind::AllGather { dim: item.count("concat")? })?,
            "prim.reduce_scatter" => {
                let (dim, reduction) = (item.count("split")?, self.reduction(item, 1, results)?);
                collective(CollectiveKind::ReduceScatter { dim, reduction })?
            }
            "prim.all_to_all" => collective(CollectiveKind::AllToAll {
                split_dim: item.count("split")?,
                concat_dim: item.count("concat")?,
            })?,
            "prim.ragged_all_to_all" => collective(CollectiveKind::Ragged)?,
            "prim.permute" => collective(CollectiveKind::Permute)?,
            "prim.broadcast" => collective(CollectiveKind::Broadcast)?,
            "dist.multicast" => OpKind::Multicast(item.word("axis")?),
            "dist.reblock" => OpKind::Reblock(item.word("axis")?),
            "dist.collect" => OpKind::Collect(item.word("axis")?),
            "dist.all_gather" => OpKind::AllGather(item.word("axis")?),
            "dist.all_to_all" => OpKind::AllToAll(item.word("axis")?),
            "dist.transpose" => OpKind::Transpose,
            "dist.shift" => {
                OpKind::Shift { moved: self.pieces(item, &self.graph[results[0]])?, early: item.has("early") }
            }
            "dist.rotate" => {
                OpKind::Rotate(item.word("axis")?, Ring { by: item.count("by")?, interleaved: item.has("interleaved") })
            }
            "dist.take" => OpKind::Take { dim: item.count("dim")?, rows: self.reader.array(item)?.into() },
            "dist.narrow" => OpKind::Narrow,
            "dist.reduce" => {
                let tree = item.maybe("tree", Item::counts)?.unwrap_or_default();
                OpKind::Reduce { axis: item.word("axis")?, combine: self.body(item, "combine")?, tree }
            }
            "dist.exchange" => OpKind::Exchange(Some(self.pieces(item, &self.graph[results[0]])?)),
            "dist.reshape" => OpKind::Exchange(None),
            "dist.copy" => OpKind::Copy,
            "dist.fetch" => {
                OpKind::Fetch(Fetch { argument: item.count("argument")?, row: item.maybe("row", Item::count)? })
            }
            "dist.await" => OpKind::Await,
            "dist.send" => OpKind::Send(transfer(item)?),
            "dist.receive" => OpKind::Receive(transfer(item)?),
            _ => return Err(item.misplaced("a function on tensors")),
        })
    }

    fn blocks(&mut self, item: Item<'c, '_>) -> Read<Vec<Block>> {
        item.blocks().map(|block| self.block(item, block?)).collect()
    }

    fn body(&self, item: Item<'c, '_>, name: &str) -> Read<Body> {
        item.get(name, "a scalar body", |symbol| self.bodies.get(&sys::symbol(symbol)?).cloned())
    }

    fn kernel(&mut self, item: Item<'c, '_>, results: &[Value]) -> Read<Kernel> {
        let factors = item.counts("factors")?;
        let reads = item.get("reads", "sums of factors, each times a constant", |reads| self.reads(reads))?;
        let reduced = factors.len().saturating_sub(results.first().map_or(0, |&result| self.graph[result].shape.len()));
        let reduction = item.maybe("combine", |item, _| self.reduction(item, reduced, results))?;
        Ok(Kernel { factors, reads, body: self.body(item, "body")?, reduction })
    }

    fn reads(&mut self, attribute: Attribute<'c>) -> Option<Vec<Vec<Affine>>> {
        if let Some(reads) = self.reads.get(&attribute) {
            return Some(reads.clone());
        }
        let read = |map| {
            let map = sys::as_affine_map(map)?;
            (0..map.result_count()).map(|dim| affine(map.result(dim).ok()?)).collect()
        };
        let reads = list(attribute)?.map(read).collect::<Option<_>>()?;
        Some(self.reads.entry(attribute).or_insert(reads).clone())
    }

    fn reduction(&self, item: Item<'c, '_>, factors: usize, results: &[Value]) -> Read<Reduction> {
        let literals = item.each("identities", "a list", Some)?;
        if literals.len() != results.len() {
            return Err(item.fault(format!("expected {} identities, but found {}", results.len(), literals.len())));
        }
        let bits = |(literal, &result): (_, &Value)| self.reader.literal(item, literal, self.graph[result].element);
        let identities = literals.into_iter().zip(results).map(bits).collect::<Read<_>>()?;
        Ok(Reduction { factors, identities, combine: self.body(item, "combine")? })
    }

    fn pieces(&self, item: Item<'c, '_>, result: &Tensor) -> Read<Move> {
        let range = |&[count, from, from_step, to, to_step]: &[i64; 5]| {
            let [count, from, to, to_step] = [count, from, to, to_step].map(|number| usize::try_from(number).ok());
            Some(Range { count: count?, from: from?, from_step, to: to?, to_step: to_step? })
        };
        let piece = |piece| numbers(piece)?.as_chunks().0.iter().map(range).collect::<Option<Piece>>();
        let fill = |item: Item<'c, '_>, name: &str| {
            self.reader.literal(item, item.get(name, "a number", Some)?, result.element)
        };
        let pieces = item.each("pieces", "ranges in which only the first step may be negative", piece)?;
        Ok(Move { fill: item.maybe("fill", fill)?, pieces })
    }
}

/// The sum that an expression stands for, unless it divides, or overflows.
fn affine(expression: AffineExpr) -> Option<Affine> {
    let (mut terms, mut offset) = (std::collections::BTreeMap::new(), 0_i64);
    let mut pending = vec![(expression, 1_i64)];
    while let Some((part, scale)) = pending.pop() {
        if part.is_dim() {
            let coefficient: &mut i64 = terms.entry(part.dim_position()).or_default();
            *coefficient = coefficient.checked_add(scale)?;
        } else if part.is_constant() {
            offset = offset.checked_add(part.constant_value().checked_mul(scale)?)?;
        } else if part.is_add() {
            pending.extend([(part.lhs(), scale), (part.rhs(), scale)]);
        } else if part.is_mul() && part.rhs().is_constant() {
            pending.push((part.lhs(), part.rhs().constant_value().checked_mul(scale)?));
        } else {
            return None;
        }
    }
    Some(Affine::sum(terms, offset))
}

fn addressing(item: Item) -> Read<Vec<Address>> {
    let start =
        |lookup: Attribute| if lookup.is_unit() { Some(None) } else { Some(Some(Start { factors: numbers(lookup)? })) };
    let starts = item.each("lookups", "the factors that read each start", start)?;
    let factors = item.counts::<i64>("walks")?.into_iter().map(|factor| usize::try_from(factor).ok());
    Ok(starts.into_iter().zip(factors).map(|(start, factor)| Address { start, factor }).collect())
}

fn transfer(item: Item) -> Read<Transfer> {
    let (link, layout, pitch) = (item.count("link")?, item.layout("layout")?, item.count("pitch")?);
    Ok(Transfer { link, layout, pitch, queue: Queue(item.count("queue")?) })
}
