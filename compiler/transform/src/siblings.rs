//! Gives independent chains of like ops a batch dimension, so that one chain does the work of all.
//!
//! Several Fourier transforms of one shape are such chains, and so are towers that share constant weights. Side by side they need
//! fewer PEs each, and so less communication.

use std::collections::{BTreeSet, HashMap};

use waferc_ir::{Affine, Block, Body, Builder, Graph, Kernel, Move, Op, OpKind, Range, Tensor, Value, spliced};

/// A chain is worth the copies at its ends if so many of its kernels weigh their operands with constants.
const FEWEST_SEEDS: usize = 3;

/// The places of like ops in a block, one for each chain.
type Class = Vec<usize>;

struct Survey<'a> {
    graph: &'a Graph,
    ops: &'a [Op],
    constants: &'a BTreeSet<Value>,
    makers: HashMap<Value, usize>,
    readers: HashMap<Value, BTreeSet<usize>>,
}

/// The graph with its chains batched, if it has any.
pub fn batch_siblings(graph: &Graph) -> Option<Graph> {
    let (mut out, mut constants) = (Builder::new(graph.clone()), BTreeSet::new());
    graph.body.walk(&mut |op| constants.extend(op.results.iter().filter(|_| matches!(op.kind, OpKind::Constant(_)))));
    let mut body = graph.body.clone();
    batch_block(&mut out, &mut body, &constants);
    let mut batched = Some(Graph { body, ..out.graph }).filter(|batched| batched.body != graph.body)?;
    crate::fuse(&mut batched);
    Some(batched)
}

fn batch_block(out: &mut Builder, block: &mut Block, constants: &BTreeSet<Value>) {
    block.ops.iter_mut().flat_map(Op::blocks_mut).for_each(|inner| batch_block(out, inner, constants));
    while let Some(classes) = Survey::new(&out.graph, &block.ops, constants).chains() {
        block.ops = write(out, &block.ops, &classes);
    }
}

impl<'a> Survey<'a> {
    fn new(graph: &'a Graph, ops: &'a [Op], constants: &'a BTreeSet<Value>) -> Self {
        let (mut makers, mut readers) = (HashMap::new(), HashMap::<_, BTreeSet<_>>::new());
        for (at, op) in ops.iter().enumerate() {
            makers.extend(op.results.iter().map(|&result| (result, at)));
            op.uses().into_iter().for_each(|value| _ = readers.entry(value).or_default().insert(at));
        }
        Self { graph, ops, constants, makers, readers }
    }

    /// Whether an op is a kernel that combines several elements of a tensor with the elements of a constant.
    fn is_seed(&self, op: &Op) -> bool {
        let OpKind::Kernel(kernel) = &op.kind else { return false };
        let (constants, data): (Vec<Value>, Vec<_>) = op.operands.iter().partition(|it| self.constants.contains(it));
        let combines = kernel.reduction.is_some() || data.len() > 1 && data.iter().all(|&it| it == data[0]);
        combines && !constants.is_empty() && !data.is_empty()
    }

    fn are_alike(&self, a: usize, b: usize) -> bool {
        let (a, b) = (&self.ops[a], &self.ops[b]);
        let is_like =
            |(x, y): (&Value, &Value)| x == y || self.graph[*x] == self.graph[*y] && !self.constants.contains(x);
        matches!(a.kind, OpKind::Kernel(_) | OpKind::Move(_) | OpKind::Reshape)
            && a.kind == b.kind
            && a.operands.iter().zip(&b.operands).chain(a.results.iter().zip(&b.results)).all(is_like)
    }

    /// The classes of the first chains that are worth it.
    fn chains(&self) -> Option<Vec<Class>> {
        // Seeds with equally many seeds behind them cannot depend on each other.
        let (mut depths, mut groups) = (Vec::<usize>::new(), Vec::<Class>::new());
        for (at, op) in self.ops.iter().enumerate() {
            let before = op.uses().iter().filter_map(|value| Some(depths[*self.makers.get(value)?])).max();
            depths.push(before.unwrap_or(0) + usize::from(self.is_seed(op)));
            if self.is_seed(op) {
                match groups.iter_mut().find(|group| depths[group[0]] == depths[at] && self.are_alike(group[0], at)) {
                    Some(group) => group.push(at),
                    None => groups.push(vec![at]),
                }
            }
        }
        let is_worth = |classes: &Vec<Class>| {
            let seeds = classes.iter().filter(|class| self.is_seed(&self.ops[class[0]])).count();
            seeds >= FEWEST_SEEDS && order(self.ops, classes).is_some()
        };
        groups.into_iter().filter(|group| group.len() > 1).map(|seeds| self.grown(seeds)).find(is_worth)
    }

    /// All the classes that tensors join to this one, in order.
    fn grown(&self, seeds: Class) -> Vec<Class> {
        let (mut taken, mut classes) = (BTreeSet::from_iter(seeds.clone()), vec![seeds]);
        for next in 0.. {
            let Some(class) = classes.get(next) else { break };
            for found in [self.makers_of(class), self.readers_of(class)].concat() {
                let is_new =
                    BTreeSet::from_iter(&found).len() == found.len() && !found.iter().any(|at| taken.contains(at));
                if is_new && found.iter().all(|&at| self.are_alike(found[0], at)) {
                    taken.extend(&found);
                    classes.push(found);
                }
            }
        }
        classes.sort();
        classes
    }

    /// The ops that make an operand for this class alone.
    fn makers_of(&self, class: &Class) -> Vec<Class> {
        let maker = |reader: usize, place: usize| {
            let operand = self.ops[reader].operands[place];
            self.makers.get(&operand).copied().filter(|_| self.readers[&operand].len() == 1)
        };
        let places = 0..self.ops[class[0]].operands.len();
        places.filter_map(|place| class.iter().map(|&reader| maker(reader, place)).collect()).collect()
    }

    /// The ops that alone read a result of this class.
    fn readers_of(&self, class: &Class) -> Vec<Class> {
        let reader = |maker: usize, place: usize| {
            self.readers.get(&self.ops[maker].results[place]).filter(|all| all.len() == 1)?.first().copied()
        };
        let places = 0..self.ops[class[0]].results.len();
        places.filter_map(|place| class.iter().map(|&maker| reader(maker, place)).collect()).collect()
    }
}

/// The other ops that can run before the chains, and those that must follow. There is no answer if a chain needs one of the latter,
/// or a result of a later class.
fn order<'a>(ops: &'a [Op], classes: &[Class]) -> Option<[Vec<&'a Op>; 2]> {
    let turns = classes.iter().enumerate().flat_map(|(turn, class)| class.iter().map(move |&at| (at, turn)));
    let (turns, mut ready, mut sides) = (HashMap::<_, _>::from_iter(turns), HashMap::new(), [Vec::new(), Vec::new()]);
    for (at, op) in ops.iter().enumerate() {
        let needed: Option<usize> = op.uses().iter().filter_map(|value| ready.get(value).copied()).max();
        let turn = match turns.get(&at) {
            Some(&own) => Some(needed.is_none_or(|needed| needed < own).then_some(own)?),
            None => {
                sides[usize::from(needed.is_some())].push(op);
                needed.and(Some(usize::MAX))
            }
        };
        ready.extend(op.results.iter().filter_map(|&result| Some((result, turn?))));
    }
    Some(sides)
}

/// The ops of a block, with one for each class. Views give the chains' own results to whatever else reads them.
fn write(out: &mut Builder, ops: &[Op], classes: &[Class]) -> Vec<Op> {
    let ([before, after], count) = (order(ops, classes).expect("they were chosen so"), classes[0].len());
    let mut batches = HashMap::<Vec<Value>, Value>::new();
    out.graph.body.ops = before.into_iter().cloned().collect();
    for class in classes {
        let first = &ops[class[0]];
        out.location = first.location.clone();
        let column = |of: &dyn Fn(&Op) -> Value| Vec::from_iter(class.iter().map(|&at| of(&ops[at])));
        let (mut operands, mut is_batched) = (Vec::new(), Vec::new());
        for values in (0..first.operands.len()).map(|place| column(&|op| op.operands[place])) {
            let is_shared = values.iter().all(|&it| it == values[0]) && matches!(first.kind, OpKind::Kernel(_));
            operands.push(match is_shared {
                true => values[0],
                false => *batches.entry(values.clone()).or_insert_with(|| stacked(out, &values)),
            });
            is_batched.push(!is_shared);
        }
        for (place, batch) in batched(out, first, count, (&operands, &is_batched)).into_iter().enumerate() {
            let values = column(&|op| op.results[place]);
            for (row, &value) in values.iter().enumerate() {
                let shape = out.shape(value);
                let view = out.view(
                    batch,
                    &shape,
                    [vec![Affine::constant(row as i64)], Affine::identity(shape.len())].concat(),
                );
                out.define(value, view);
            }
            batches.insert(values, batch);
        }
    }
    out.graph.body.ops.extend(after.into_iter().cloned());
    std::mem::take(&mut out.graph.body.ops)
}

fn spliced_in(count: usize, shape: &[usize]) -> Vec<usize> {
    [&[count], shape].concat()
}

fn stacked(out: &mut Builder, values: &[Value]) -> Value {
    let shape = out.shape(values[0]);
    let row = spliced_in(1, &shape);
    let piece = |at: usize| {
        Vec::from_iter(row.iter().enumerate().map(|(dim, &size)| Range::new(size, 0, if dim == 0 { at } else { 0 })))
    };
    let read = Vec::from_iter((1..row.len()).map(Affine::factor));
    let pieces =
        values.iter().enumerate().map(|(at, &value)| (out.view(value, &row, read.clone()), piece(at))).collect();
    out.assemble(&spliced(&row, 0, &[values.len()]), None, pieces)
}

/// Appends an op with a further leading dimension in its results, and in some of its operands.
pub(crate) fn batched(
    out: &mut Builder,
    op: &Op,
    count: usize,
    (operands, is_batched): (&[Value], &[bool]),
) -> Vec<Value> {
    let kind = match &op.kind {
        OpKind::Kernel(kernel) => {
            let shifted = Vec::from_iter((1..=kernel.factors.len()).map(Affine::factor));
            let read = |(read, &is_batched): (&Vec<Affine>, &bool)| {
                let own = read.iter().map(|index| index.substitute(&shifted));
                is_batched.then(|| Affine::factor(0)).into_iter().chain(own).collect()
            };
            let body = Body::build(&Vec::from_iter(kernel.body.params()), |body, params| {
                body.inline_with(&kernel.body, params, |body, factor| body.index(factor + 1))
            });
            let (factors, reads) =
                (spliced_in(count, &kernel.factors), kernel.reads.iter().zip(is_batched).map(read).collect());
            OpKind::Kernel(Kernel { factors, reads, body, reduction: kernel.reduction.clone() })
        }
        OpKind::Move(Move { fill, pieces }) => {
            let pieces = pieces.iter().map(|piece| [&[Range::new(count, 0, 0)], &piece[..]].concat()).collect();
            OpKind::Move(Move { fill: *fill, pieces })
        }
        other => other.clone(),
    };
    let lifted = |&result: &Value| Tensor::new(out.element(result), spliced_in(count, &out.shape(result)));
    let tensors = op.results.iter().map(lifted).collect();
    out.op(kind, operands, tensors)
}
