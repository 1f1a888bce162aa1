//! Keeps quantised weights narrow: whatever widens them moves into the products that read them, and behind the gathers.
//!
//! A tensor is *widened* if kernels without a reduction, and reshapes, make it from one of bytes that no kernel computes, and from
//! smaller ones such as scales. Where a reshape lies on the way, as it does for scales by block, the product's factors are split
//! until it can read through it. So the wide tensor never exists.

use std::collections::{BTreeSet, HashMap, HashSet};

use waferc_ir::dist::{Lookup, Picks};
use waferc_ir::{Address, Affine, Array, Block, Body, Builder, Element, Graph, Kernel, Node, Op, OpKind, Reduction};
use waferc_ir::{Scalar, ScalarOp, Start, Tensor, Value};

use crate::{Rounding, fuse};

/// More operations than this are a computation on the bytes, and no decoding of them.
const MOST_OPERATIONS: usize = 40;

pub fn widen_late(graph: &mut Graph, rounding: Rounding) {
    if !graph.tensors.iter().any(is_bytes) {
        return;
    }
    fuse::read_through_views(graph);
    let body = std::mem::take(&mut graph.body);
    let out = Builder::new(std::mem::take(graph));
    let mut this = Sinker { out, makers: HashMap::new(), widened: HashMap::new(), computed: HashSet::new(), rounding };
    let body = this.block(body);
    *graph = Graph { body, ..this.out.graph };
    crate::remove_dead(&mut graph.body);
}

fn is_bytes(tensor: &Tensor) -> bool {
    matches!(tensor.element, Element::I8 | Element::U8)
}

/// The products of a shape's leading sizes. A shape refines another if it has all of that one's.
fn cuts(shape: &[usize]) -> BTreeSet<usize> {
    (0..=shape.len()).map(|dim| shape[..dim].iter().product()).collect()
}

/// The sizes into which these cuts divide each dimension, if each divides the next.
fn parts(shape: &[usize], cuts: &BTreeSet<usize>) -> Option<Vec<Vec<usize>>> {
    let of_dim = |dim: usize| {
        let first: usize = shape[..dim].iter().product();
        let own = Vec::from_iter(cuts.range(first..=first * shape[dim]));
        let sizes = own.windows(2).map(|pair| pair[1].is_multiple_of(*pair[0]).then(|| pair[1] / pair[0]));
        if shape[dim] == 1 { Some(vec![1]) } else { sizes.collect() }
    };
    (0..shape.len()).map(of_dim).collect()
}

fn kernel_of(op: &Op) -> Option<&Kernel> {
    if let OpKind::Kernel(kernel) = &op.kind { Some(kernel) } else { None }
}

fn is_plain(read: &[Affine]) -> bool {
    read.iter().all(|index| index.terms.is_empty() || index.as_factor().is_some())
}

/// A kernel with several factors, of these sizes, in place of each; and the shape that each operand then needs. A factor that is
/// replaced must be read whole and on its own.
fn refactored(kernel: &Kernel, sizes: &[Vec<usize>], operands: &[Vec<usize>]) -> Option<(Kernel, Vec<Vec<usize>>)> {
    let first = |factor: usize| sizes[..factor].iter().map(Vec::len).sum::<usize>();
    let position = |factor: usize| {
        let stride = |at: usize| sizes[factor][at + 1..].iter().product::<usize>() as i64;
        Affine::sum((0..sizes[factor].len()).map(|at| (first(factor) + at, stride(at))), 0)
    };
    let positions = Vec::from_iter((0..sizes.len()).map(position));
    let (mut reads, mut shapes) = (Vec::new(), Vec::new());
    for (read, shape) in kernel.reads.iter().zip(operands) {
        let mut dims = Vec::new();
        for (index, &size) in read.iter().zip(shape) {
            match index.terms.iter().find(|term| sizes[term.0] != [kernel.factors[term.0]]) {
                None => dims.push((index.substitute(&positions), size)),
                Some(&(factor, _)) if index.as_factor().is_some() && size == kernel.factors[factor] => {
                    dims.extend((first(factor)..).map(Affine::factor).zip(sizes[factor].iter().copied()));
                }
                Some(_) => return None,
            }
        }
        let (read, shape) = dims.into_iter().unzip();
        reads.push(read);
        shapes.push(shape);
    }
    let body = Body::build(&Vec::from_iter(kernel.body.params()), |body, params| {
        body.inline_with(&kernel.body, params, |body, factor| body.position(&positions[factor]))
    });
    let reduced = first(sizes.len()) - first(kernel.rank());
    let reduction = kernel.reduction.clone().map(|reduction| Reduction { factors: reduced, ..reduction });
    Some((Kernel { factors: sizes.concat(), reads, body, reduction }, shapes))
}

/// A kernel and its operands, without those that it does not use.
fn trimmed(kernel: Kernel, operands: &[Value]) -> (Kernel, Vec<Value>) {
    let (live, elements) = (kernel.body.live(), Vec::from_iter(kernel.body.params()));
    let used = Vec::from_iter((0..operands.len()).filter(|&at| live[at]));
    let body = Body::build(&Vec::from_iter(used.iter().map(|&at| elements[at])), |body, params| {
        let arg = |at: usize| {
            used.binary_search(&at).map_or_else(|_| body.push(Node::Const(0), elements[at]), |own| params[own])
        };
        let args = Vec::from_iter((0..operands.len()).map(arg));
        body.inline(&kernel.body, &args)
    });
    let (reads, operands) = used.iter().map(|&at| (kernel.reads[at].clone(), operands[at])).unzip();
    (Kernel { reads, body: body.pruned(), ..kernel }, operands)
}

struct Sinker {
    out: Builder,
    makers: HashMap<Value, Op>,
    /// With the operations that make each from the bytes.
    widened: HashMap<Value, usize>,
    /// What a kernel computes, and what is moved from that.
    computed: HashSet<Value>,
    rounding: Rounding,
}

impl Sinker {
    fn block(&mut self, block: Block) -> Block {
        let outer = self.out.open(Vec::new());
        for mut op in block.ops {
            op.blocks_mut().into_iter().for_each(|inner| *inner = self.block(std::mem::take(inner)));
            self.out.location = op.location.clone();
            match self.product(&op).or_else(|| self.gather(&op)) {
                Some(result) => self.push(Op { kind: OpKind::Reshape, operands: vec![result], ..op }),
                None => self.push(op),
            }
        }
        Block { params: block.params, ..self.out.close(outer, block.results) }
    }

    fn elements(&self, value: Value) -> usize {
        self.out.graph[value].elements()
    }

    fn push(&mut self, op: Op) {
        let from_operand = op.operands.first().is_some_and(|first| self.computed.contains(first));
        if kernel_of(&op).is_some() && !fuse::is_view(&op) || from_operand && op.blocks().is_empty() {
            self.computed.extend(&op.results);
        }
        if let [result] = op.results[..] {
            self.widened.extend(self.depth(&op, result).map(|depth| (result, depth)));
            self.makers.extend(op.blocks().is_empty().then(|| (result, op.clone())));
        }
        self.out.graph.body.ops.push(op);
    }

    /// The operations that make an op's result from bytes, if it is widened.
    fn depth(&self, op: &Op, result: Value) -> Option<usize> {
        let Some(kernel) = kernel_of(op) else {
            return self.widened.get(op.operands.first()?).copied().filter(|_| op.kind == OpKind::Reshape);
        };
        (kernel.reduction.is_none() && kernel.reads.iter().all(|read| is_plain(read))).then_some(())?;
        // A byte holds up to four numbers.
        let is_stored = |value: Value| is_bytes(&self.out.graph[value]) && !self.computed.contains(&value);
        let depth = |&value: &Value| match self.widened.get(&value) {
            Some(&depth) if self.elements(value) == self.elements(result) => Some(depth),
            _ => (is_stored(value) && 4 * self.elements(value) >= self.elements(result)).then_some(0),
        };
        let is_small = |value: &Value| self.elements(*value) < self.elements(result) || depth(value).is_some();
        let deepest = op.operands.iter().filter_map(depth).max().filter(|_| op.operands.iter().all(is_small))?;
        Some(deepest + kernel.body.operations()).filter(|&depth| depth <= MOST_OPERATIONS)
    }

    fn emit(&mut self, kind: OpKind, operands: Vec<Value>, element: Element, shape: &[usize]) -> Value {
        let (result, location) = (self.out.graph.add(Tensor::new(element, shape)), self.out.location.clone());
        self.push(Op { kind, operands, results: vec![result], location, scratch: None });
        result
    }

    fn kernel(&mut self, (kernel, operands): (Kernel, Vec<Value>)) -> Value {
        let (element, shape) = (kernel.body.result_elements()[0], kernel.factors[..kernel.rank()].to_vec());
        self.emit(OpKind::Kernel(kernel), operands, element, &shape)
    }

    /// What a value is a reshape of, or else itself.
    fn unshaped(&self, value: Value) -> Value {
        self.makers
            .get(&value)
            .filter(|op| op.kind == OpKind::Reshape)
            .map_or(value, |op| self.unshaped(op.operands[0]))
    }

    fn reshaped(&mut self, value: Value, shape: &[usize]) -> Value {
        let (source, element) = (self.unshaped(value), self.out.element(value));
        match self.makers.get(&source).map(|op| &op.kind) {
            _ if self.out.shape(value) == shape => value,
            _ if self.out.shape(source) == shape => source,
            Some(OpKind::Constant(array)) => self.emit(
                OpKind::Constant(Array { shape: shape.to_vec(), ..array.clone() }),
                Vec::new(),
                element,
                shape,
            ),
            _ => self.emit(OpKind::Reshape, vec![source], element, shape),
        }
    }

    fn shapes(&self, values: &[Value]) -> Vec<Vec<usize>> {
        values.iter().map(|&value| self.out.shape(value)).collect()
    }

    fn split(&mut self, op: &Op, sizes: &[Vec<usize>]) -> Option<(Kernel, Vec<Value>)> {
        let (kernel, shapes) = refactored(kernel_of(op)?, sizes, &self.shapes(&op.operands))?;
        Some((kernel, op.operands.iter().zip(shapes).map(|(&value, shape)| self.reshaped(value, &shape)).collect()))
    }

    /// Splits a product's factors, and those of the kernel behind the reshape that it reads, until it reads that kernel instead.
    fn read_through(&mut self, product: &mut Op, at: usize) -> Option<()> {
        let (value, kernel) = (product.operands[at], kernel_of(product)?);
        let (maker, shape) = (self.makers.get(&self.unshaped(value))?.clone(), self.out.shape(value));
        let inner = &kernel_of(&maker)?.factors;
        let cuts = &cuts(&shape) | &cuts(inner);
        let mut sizes = Vec::from_iter(kernel.factors.iter().map(|&size| vec![size]));
        for (index, own) in kernel.reads[at].iter().zip(parts(&shape, &cuts)?).filter(|(_, own)| own.len() > 1) {
            let factor = index.as_factor().filter(|&factor| kernel.factors[factor] == own.iter().product::<usize>())?;
            sizes[factor] = own;
        }
        let source = self.split(&maker, &parts(inner, &cuts)?)?;
        let (source, (mut kernel, mut operands)) = (self.kernel(source), self.split(product, &sizes)?);
        // The two now differ only in dimensions of 1.
        let read = kernel.reads[at].iter().zip(self.out.shape(operands[at]));
        let mut long = Vec::from_iter(read.filter(|dim| dim.1 > 1).map(|dim| dim.0.clone())).into_iter();
        let index = |size: usize| if size > 1 { long.next() } else { Some(Affine::default()) };
        (kernel.reads[at], operands[at]) =
            (self.out.shape(source).into_iter().map(index).collect::<Option<_>>()?, source);
        (product.kind, product.operands) = (OpKind::Kernel(kernel), operands);
        Some(())
    }

    /// A sum of products that widens the larger of its widened operands for itself.
    fn product(&mut self, op: &Op) -> Option<Value> {
        let kernel = kernel_of(op).filter(|kernel| kernel.is_sum_of_products())?;
        let is_offered = |&at: &usize| self.widened.contains_key(&op.operands[at]) && is_plain(&kernel.reads[at]);
        let chosen = (0..op.operands.len()).filter(is_offered).max_by_key(|&at| self.elements(op.operands[at]))?;
        let (mut product, count) = (op.clone(), self.elements(op.operands[chosen]));
        let mut pending = vec![op.operands[chosen]];
        while let Some(value) = pending.pop() {
            let Some(at) = product.operands.iter().position(|&operand| operand == value) else { continue };
            if self.makers[&value].kind == OpKind::Reshape {
                let places =
                    Vec::from_iter(pending.iter().filter_map(|it| product.operands.iter().position(|own| own == it)));
                self.read_through(&mut product, at)?;
                pending = places.into_iter().chain([at]).map(|at| product.operands[at]).collect();
                continue;
            }
            let source = &self.makers[&value];
            fuse::can_absorb(&product, source).then_some(())?;
            fuse::absorb(&self.out.graph.tensors, &mut product, source);
            pending.extend(
                source.operands.iter().filter(|&&it| self.widened.contains_key(&it) && self.elements(it) == count),
            );
        }
        let kernel = kernel_of(&product)?;
        Some(
            self.scaled_last(kernel, &product.operands)
                .unwrap_or_else(|| self.kernel((kernel.clone(), product.operands.clone()))),
        )
    }

    /// The sum without the multipliers that are the same for all its terms, and then its product with those.
    fn scaled_last(&mut self, kernel: &Kernel, operands: &[Value]) -> Option<Value> {
        let (body, rank) = (&kernel.body, kernel.rank());
        (self.rounding > Rounding::Exact && body.result_elements() == [Element::F32]).then_some(())?;
        let (mut pending, mut leaves, factors) = (body.results.clone(), Vec::new(), kernel.dependences());
        while let Some(scalar) = pending.pop() {
            match body.node(scalar) {
                Node::Apply(ScalarOp::Mul, args) if leaves.len() < MOST_OPERATIONS => pending.extend(args.iter().rev()),
                _ => leaves.push(scalar),
            }
        }
        let (scales, terms): (Vec<_>, Vec<_>) =
            leaves.into_iter().partition(|leaf| factors[leaf.0 as usize].iter().all(|&factor| factor < rank));
        (!scales.is_empty() && terms.len() >= 2).then_some(())?;
        // The weight's own multipliers go together, so that they can be applied once for all the rows.
        let multiplied = |mut scalars: Vec<Scalar>| {
            let mut own = body.clone();
            let alike = |scalar: &Scalar| {
                scalars.iter().filter(|it| factors[it.0 as usize].is_subset(&factors[scalar.0 as usize])).count()
            };
            let most = scalars.iter().copied().max_by_key(alike).expect("there are some");
            scalars.sort_by_key(|it| !factors[it.0 as usize].is_subset(&factors[most.0 as usize]));
            own.results = Vec::from_iter(scalars.into_iter().reduce(|a, b| own.apply(ScalarOp::Mul, &[a, b])));
            own
        };
        let sums = self.kernel(trimmed(Kernel { body: multiplied(terms), ..kernel.clone() }, operands));
        let (scale, operands) = trimmed(Kernel { body: multiplied(scales), ..kernel.clone() }, operands);
        let params = Vec::from_iter(scale.body.params().chain([Element::F32]));
        let body = Body::build(&params, |body, params| {
            let scale = body.inline(&scale.body, &params[..operands.len()])[0];
            vec![body.apply(ScalarOp::Mul, &[params[operands.len()], scale])]
        });
        let kept = Vec::from_iter(
            (0..kernel.factors.len()).map(|it| if it < rank { Affine::factor(it) } else { Affine::default() }),
        );
        let own = |read: &Vec<Affine>| Vec::from_iter(read.iter().map(|index| index.substitute(&kept)));
        let reads = scale.reads.iter().map(own).chain([Affine::identity(rank)]).collect();
        let last = Kernel { factors: kernel.factors[..rank].to_vec(), reads, body, reduction: None };
        Some(self.kernel((last, [operands, vec![sums]].concat())))
    }

    /// Rows of a widened table, as an embedding takes them.
    fn gather(&mut self, op: &Op) -> Option<Value> {
        let (OpKind::Gather(_), &[table, rows]) = (&op.kind, &op.operands[..]) else { return None };
        let Picks { dim, .. } = Lookup::of(&self.out.graph, op)?.as_rows()?;
        (dim == 0 && self.widened.contains_key(&table)).then(|| self.widened_rows(table, rows))?
    }

    fn widened_rows(&mut self, table: Value, rows: Value) -> Option<Value> {
        let (maker, shape, picked) = (self.makers[&table].clone(), self.out.shape(table), self.out.shape(rows));
        let Some(kernel) = kernel_of(&maker) else {
            (self.out.shape(maker.operands[0])[0] == shape[0]).then_some(())?;
            let part = self.rows(maker.operands[0], rows);
            return Some(self.reshaped(part, &[&picked[..], &shape[1..]].concat()));
        };
        let has_rows = |read: &[Affine]| read.first().and_then(Affine::as_factor) == Some(0);
        let is_elsewhere =
            kernel.reads.iter().flat_map(|read| read.iter().skip(1)).any(|index| index.coefficient(0) != 0);
        (!is_elsewhere && !kernel.body.nodes.iter().any(|node| node.0 == Node::Index(0)) && picked != shape[..1])
            .then_some(())?;
        let sizes = Vec::from_iter([picked].into_iter().chain(shape[1..].iter().map(|&size| vec![size])));
        let (own, _) = refactored(kernel, &sizes, &self.shapes(&maker.operands))?;
        let operand =
            |(&value, read): (&Value, &Vec<Affine>)| if has_rows(read) { self.rows(value, rows) } else { value };
        let operands = maker.operands.iter().zip(&kernel.reads).map(operand).collect();
        Some(self.kernel((own, operands)))
    }

    fn rows(&mut self, table: Value, rows: Value) -> Value {
        if let Some(part) = self.widened.contains_key(&table).then(|| self.widened_rows(table, rows)).flatten() {
            return part;
        }
        let (shape, picked) = (self.out.shape(table), self.out.shape(rows));
        let first = Address { start: Some(Start { factors: Vec::from_iter(0..picked.len()) }), factor: None };
        let rest = (1..shape.len()).map(|dim| Address { start: None, factor: Some(picked.len() + dim - 1) });
        let kind = OpKind::Gather([first].into_iter().chain(rest).collect());
        self.emit(kind, vec![table, rows], self.out.element(table), &[&picked[..], &shape[1..]].concat())
    }
}
