//! Gathers and scatters whose indices follow from constants, as those of a sparse matrix or a mesh do.
//!
//! Their indices are computed when compiling, so that the partitioner can inspect them. A scatter becomes a gather: each row of
//! its table takes its own updates, in a list that is padded to the longest, and combines them. That is the ELL format.

use std::collections::{BTreeSet, HashMap};

use waferc_ir::dist::{Lookup, Picks};
use waferc_ir::{
    Address, Affine, Array, Block, Body, Builder, Element, Graph, Kernel, Node, Op, OpKind, Reduction, ScalarOp, Start,
    Tensor, Value, spliced,
};

use crate::fuse::is_view;

/// Fewer indices than this are quick to look up as data.
const FEWEST: usize = 64;
/// The most points that are computed when compiling. They take some seconds.
const MOST_WORK: f64 = 1e8;
/// A scatter stays one if its table has more than so many rows for each update.
const SPARSEST: usize = 8;
/// Lists may be padded to so many times their mean length. If one is longer, they are cut into parts of `PART` times that length,
/// which a further step combines. That step costs about as much as the padding that it saves here.
const PADDING: usize = 5;
const PART: usize = 2;

pub fn inspect(graph: &mut Graph) {
    fold_constants(graph);
    let (source, mut readers) = (graph.clone(), HashMap::<Value, usize>::new());
    let mut makers = HashMap::new();
    source.body.walk(&mut |op| makers.extend(op.results.iter().map(|&result| (result, op))));
    source.body.uses().into_iter().for_each(|value| *readers.entry(value).or_default() += 1);
    let mut this = Gatherer { source: &source, makers, readers, out: Builder::new(std::mem::take(graph)) };
    let body = this.block(&source.body);
    *graph = Graph { body, ..this.out.graph };
    crate::remove_dead(&mut graph.body);
}

/// The starts of an op that has many.
fn many_starts<'a>(graph: &Graph, op: &'a Op) -> &'a [Value] {
    let count = Lookup::of(graph, op).map_or(0, |lookup| lookup.start_reads().count());
    Some(&op.operands[op.operands.len() - count..])
        .filter(|it| count == 1 && graph[it[0]].elements() >= FEWEST)
        .unwrap_or(&[])
}

/// Computes those starts that follow from constants, and the masks that test them.
fn fold_constants(graph: &mut Graph) {
    let (mut known, mut wanted) = (HashMap::<Value, &Op>::new(), BTreeSet::<Value>::new());
    graph.body.walk(&mut |op| {
        let is_pure = matches!(
            op.kind,
            OpKind::Constant(_) | OpKind::Kernel(_) | OpKind::Move(_) | OpKind::Reshape | OpKind::Gather(_)
        );
        let is_exact = |value: &Value| !graph[*value].element.is_float();
        if is_pure && op.operands.iter().all(|it| known.contains_key(it)) && op.results.iter().all(is_exact) {
            known.extend(op.results.iter().map(|&result| (result, op)));
        } else {
            wanted.extend(many_starts(graph, op).iter().filter(|it| known.contains_key(it)));
        }
    });
    let counts = BTreeSet::from_iter(wanted.iter().map(|&it| graph[it].elements()));
    let is_mask =
        |value: &&Value| graph[**value].element == Element::Bool && counts.contains(&graph[**value].elements());
    graph.body.walk(&mut |op| {
        let is_known = op.results.iter().any(|it| known.contains_key(it));
        wanted.extend(op.operands.iter().filter(|it| !is_known && known.contains_key(it)).filter(is_mask));
    });
    wanted.retain(|value| !matches!(known[value].kind, OpKind::Constant(_)));
    if wanted.is_empty() {
        return;
    }
    let mut body = Block { results: wanted.iter().copied().collect(), ..Block::default() };
    graph.body.walk(&mut |op| body.ops.extend(op.results.iter().any(|it| known.contains_key(it)).then(|| op.clone())));
    crate::remove_dead(&mut body);
    let part = Graph { tensors: graph.tensors.clone(), body, ..Graph::default() };
    let Ok(values) = waferc_interpreter::evaluate(&part, &[], MOST_WORK) else { return };
    graph.body.walk_mut(&mut |op| {
        let [result] = op.results[..] else { return };
        let Some(array) = wanted.contains(&result).then(|| values.value(result)).flatten() else { return };
        let (first, element) = (array.bits().next().unwrap_or(0), array.element);
        op.operands.clear();
        op.kind = match element == Element::Bool && array.bits().all(|bits| bits == first) {
            true => {
                let body = Body::build(&[], |body, _| vec![body.push(Node::Const(first), element)]);
                OpKind::Kernel(Kernel { factors: array.shape, reads: Vec::new(), body, reduction: None })
            }
            false => OpKind::Constant(array),
        };
    });
}

struct Gatherer<'a> {
    source: &'a Graph,
    makers: HashMap<Value, &'a Op>,
    readers: HashMap<Value, usize>,
    out: Builder,
}

impl<'a> Gatherer<'a> {
    fn block(&mut self, block: &Block) -> Block {
        let outer = self.out.open(Vec::new());
        for op in &block.ops {
            self.out.location = op.location.clone();
            if let Some(result) = self.scatter(op) {
                self.out.define(op.results[0], result);
                continue;
            }
            let mut own = op.clone();
            own.blocks_mut().into_iter().zip(op.blocks()).for_each(|(own, inner)| *own = self.block(inner));
            self.out.graph.body.ops.push(own);
        }
        Block { params: block.params.clone(), ..self.out.close(outer, block.results.clone()) }
    }

    fn constant(&self, value: Value) -> Option<&'a Array> {
        if let OpKind::Constant(array) = &self.makers.get(&value)?.kind { Some(array) } else { None }
    }

    fn is_zero(&self, value: Value) -> bool {
        let Some(OpKind::Kernel(Kernel { body, reduction: None, .. })) = self.makers.get(&value).map(|op| &op.kind)
        else {
            return false;
        };
        matches!(body.nodes[..], [(Node::Const(0), _)])
    }

    /// The result of a scatter of whole rows to constant places, if it is one.
    fn scatter(&mut self, op: &Op) -> Option<Value> {
        let (OpKind::Scatter { combine, .. }, &[table, updates, rows]) = (&op.kind, &op.operands[..]) else {
            return None;
        };
        let (Picks { dim, factors }, rows) = (Lookup::of(self.source, op)?.as_rows()?, self.constant(rows)?);
        let (shape, count) = (&self.source[table].shape, rows.bits().len());
        (count >= FEWEST && shape[dim] <= SPARSEST * count).then_some(())?;
        let (replaces, identity) = (combine.results[0].0 == 1, combine.as_monoid().map(|monoid| monoid.1));
        (replaces || identity.is_some()).then_some(())?;
        let mut lists = vec![Vec::new(); shape[dim]];
        rows.bits()
            .enumerate()
            .for_each(|(at, row)| lists.get_mut(row as usize).into_iter().for_each(|it| it.push(at)));
        let updates = if factors > 1 { self.out.reshape(updates, &spliced(shape, dim, &[count])) } else { updates };
        let Some(identity) = identity else {
            lists.iter_mut().for_each(|list| _ = list.drain(..list.len().saturating_sub(1)));
            let (last, is_set) =
                (self.padded(updates, dim, &lists, &[]), self.mask(&[lists.len()], &lists, Element::Bool));
            let reads = vec![vec![Affine::factor(dim)], Affine::identity(shape.len()), Affine::identity(shape.len())];
            let elements = [Element::Bool, self.source[table].element, self.source[table].element];
            let body = Body::build(&elements, |body, params| vec![body.apply(ScalarOp::Select, params)]);
            return Some(
                self.out
                    .kernel(Kernel { factors: shape.clone(), reads, body, reduction: None }, &[is_set, last, table])[0],
            );
        };
        // The identity of a sum of floats is minus zero, but sums that are added to zero may start from that.
        let identity = if combine.as_binary() == Some(ScalarOp::Add) && self.is_zero(table) { 0 } else { identity };
        let sums = self.combined(
            updates,
            dim,
            &lists,
            &Reduction { factors: 1, identities: vec![identity], combine: combine.clone() },
        );
        Some(self.out.map(shape, &[table, sums], |body, params| body.inline(combine, params))[0])
    }

    /// For each list, the combination of those rows.
    fn combined(&mut self, terms: Value, dim: usize, lists: &[Vec<usize>], reduction: &Reduction) -> Value {
        let longest = lists.iter().map(Vec::len).max().unwrap_or(0).max(1);
        let mean = lists.iter().map(Vec::len).sum::<usize>().div_ceil(lists.len()).max(1);
        if longest > PADDING * mean {
            let width = PART * mean;
            let (mut parts, mut numbers) = (Vec::new(), Vec::new());
            for list in lists {
                let first = parts.len();
                parts.extend(list.chunks(width).map(<[usize]>::to_vec));
                numbers.push(Vec::from_iter(first..parts.len()));
            }
            let sums = self.listed(terms, dim, &parts, width, reduction);
            return self.combined(sums, dim, &numbers, reduction);
        }
        self.listed(terms, dim, lists, longest, reduction)
    }

    /// The same for lists of at most this width.
    fn listed(&mut self, terms: Value, dim: usize, lists: &[Vec<usize>], width: usize, reduction: &Reduction) -> Value {
        let (shape, element) = (spliced(&self.out.shape(terms), dim, &[lists.len()]), self.out.element(terms));
        let terms = self.padded(terms, dim, lists, &[width]);
        let (mut read, term) = (Affine::identity(shape.len()), Affine::factor(shape.len()));
        read.insert(dim + 1, term.clone());
        // A mask of whole words needs no comparison.
        let is_wide = reduction.identities[0] == 0 && element.bytes() == 4;
        let mask = self.mask(&[lists.len(), width], lists, if is_wide { Element::U32 } else { Element::Bool });
        let body = Body::build(&[self.out.element(mask), element], |body, params| {
            if is_wide {
                let bits = body.bitcast(params[1], Element::U32);
                let kept = body.apply(ScalarOp::And, &[params[0], bits]);
                return vec![body.bitcast(kept, element)];
            }
            let nothing = body.push(Node::Const(reduction.identities[0]), element);
            vec![body.apply(ScalarOp::Select, &[params[0], params[1], nothing])]
        });
        let (factors, reads) = ([&shape[..], &[width]].concat(), vec![vec![Affine::factor(dim), term], read]);
        self.out.kernel(Kernel { factors, reads, body, reduction: Some(reduction.clone()) }, &[mask, terms])[0]
    }

    /// The rows of each list, padded to a `width` or, with none, to one. Padding repeats the row before it, which its PE has already.
    fn padded(&mut self, terms: Value, dim: usize, lists: &[Vec<usize>], width: &[usize]) -> Value {
        let places = lists.iter().flat_map(|list| (0..width.iter().product()).map(|at: usize| list.get(at)));
        let rows = places.scan(0, |last, row| {
            *last = *row.unwrap_or(last);
            Some(*last as u64)
        });
        self.taken(terms, dim, &Array::from_bits(Element::I32, [&[lists.len()], width].concat(), rows))
    }

    /// A constant whose bits are set at the places of padded lists that are no padding.
    fn mask(&mut self, shape: &[usize], lists: &[Vec<usize>], element: Element) -> Value {
        let (width, set) =
            (shape[1..].iter().product::<usize>(), if element == Element::Bool { 1 } else { u32::MAX.into() });
        let bits = lists.iter().flat_map(|list| (0..width).map(move |at| if at < list.len() { set } else { 0 }));
        self.out.constant(Array::from_bits(element, shape.to_vec(), bits))
    }

    /// Some rows of a tensor. Constants are rearranged now, and what is computed row by row is computed in the new order.
    fn taken(&mut self, value: Value, dim: usize, rows: &Array) -> Value {
        let (tensor, maker) = (self.out.graph[value].clone(), self.makers.get(&value).copied());
        let shape = spliced(&tensor.shape, dim, &rows.shape);
        if let Some(array) = self.constant(value) {
            let row = tensor.shape[dim + 1..].iter().product::<usize>() * tensor.element.bytes();
            let outer = array.bytes.chunks(row * tensor.shape[dim]);
            let bytes = outer
                .flat_map(|all| rows.bits().flat_map(move |at| &all[at as usize * row..][..row]))
                .copied()
                .collect();
            return self.out.constant(Array { element: tensor.element, shape, bytes });
        }
        let can_repeat = |op: &&Op| op.results.len() == 1 && (self.readers[&value] == 1 || is_view(op));
        if let Some(result) = maker.filter(can_repeat).and_then(|op| self.recomputed(op, dim, rows)) {
            return result;
        }
        let picks = Picks { dim, factors: rows.shape.len() };
        let address = |at: usize| match at == dim {
            true => Address { start: Some(Start { factors: Vec::from_iter(dim..dim + picks.factors) }), factor: None },
            false => Address { start: None, factor: Some(picks.factor_of(at)) },
        };
        let (addresses, rows) = ((0..tensor.shape.len()).map(address).collect(), self.out.constant(rows.clone()));
        self.out.op(OpKind::Gather(addresses), &[value, rows], vec![Tensor::new(tensor.element, shape)])[0]
    }

    /// Those rows of an op's result, from the same rows of its operands.
    fn recomputed(&mut self, op: &Op, dim: usize, rows: &Array) -> Option<Value> {
        let (needs, mut kind) = (crate::tile::operand_dims(self.source, op, dim)?, op.kind.clone());
        let (picks, own) = (Picks { dim, factors: rows.shape.len() }, dim..dim + rows.shape.len());
        match &mut kind {
            OpKind::Kernel(Kernel { factors, reads, body, reduction: None })
                if !body.nodes.iter().any(|it| it.0 == Node::Index(dim)) =>
            {
                let renamed = Vec::from_iter((0..factors.len()).map(|factor| Affine::factor(picks.factor_of(factor))));
                for (read, need) in reads.iter_mut().zip(&needs) {
                    read.iter_mut().for_each(|index| *index = index.substitute(&renamed));
                    need.iter().for_each(|&dim| _ = read.splice(dim..=dim, own.clone().map(Affine::factor)));
                }
                *factors = spliced(factors, dim, &rows.shape);
                *body = Body::build(&Vec::from_iter(body.params()), |new, params| {
                    new.inline_with(body, params, |new, factor| new.index(picks.factor_of(factor)))
                });
            }
            OpKind::Gather(addresses) if needs[0].is_none() => {
                let renamed = |&factor: &usize| {
                    if factor == dim { own.clone() } else { picks.factor_of(factor)..picks.factor_of(factor) + 1 }
                };
                for Address { start, factor } in addresses {
                    start.iter_mut().for_each(|start| start.factors = start.factors.iter().flat_map(renamed).collect());
                    *factor = factor.map(|factor| picks.factor_of(factor));
                }
            }
            _ => return None,
        }
        let operand = |(&value, need): (&Value, Option<usize>)| need.map_or(value, |dim| self.taken(value, dim, rows));
        let (operands, Tensor { element, shape, .. }) =
            (Vec::from_iter(op.operands.iter().zip(needs).map(operand)), &self.source[op.results[0]]);
        let outer = std::mem::replace(&mut self.out.location, op.location.clone());
        let result = self.out.op(kind, &operands, vec![Tensor::new(*element, spliced(shape, dim, &rows.shape))])[0];
        self.out.location = outer;
        Some(result)
    }
}
