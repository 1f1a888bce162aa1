//! The dimensions that must be cut alike, and where they are cut.
//!
//! A *cut* is a stride: a dimension of 128 with the cuts 4 and 64 becomes `[2, 16, 4]`. Each divides the next, and all
//! divide the class's *grain*, which is the largest run that every op takes whole.

use std::collections::BTreeSet;

use num_integer::gcd;
use petgraph::unionfind::UnionFind;
use waferc_ir::dist::Lookup;
use waferc_ir::parts::Part;
use waferc_ir::{Boundary, Graph, Kernel, Move, Op, OpKind, Value, row_major_strides};

/// Cuts cross one reshape after another, in at most so many rounds.
const ROUNDS: usize = 8;
/// Each adds a dimension to every tensor of its class.
const MOST_CUTS: usize = 3;
/// A tensor or a kernel with more dimensions stays as it is, so that none outgrows the limit on rank.
const MOST_DIMS: usize = 8;

pub struct Classes<'a> {
    graph: &'a Graph,
    /// By value: the number of its first dimension.
    firsts: Vec<usize>,
    sets: UnionFind<usize>,
    /// By the number that stands for a class.
    grains: Vec<usize>,
    cuts: Vec<BTreeSet<usize>>,
}

impl<'a> Classes<'a> {
    pub fn find(graph: &'a Graph) -> Self {
        let (mut firsts, mut grains) = (Vec::new(), Vec::new());
        for tensor in &graph.tensors {
            firsts.push(grains.len());
            grains.extend(tensor.shape.iter().map(|&size| if tensor.shape.len() > MOST_DIMS { 1 } else { size }));
        }
        let (sets, cuts) = (UnionFind::new(grains.len()), vec![BTreeSet::new(); grains.len()]);
        let (mut classes, mut ops) = (Self { graph, firsts, sets, grains, cuts }, Vec::new());
        graph.body.walk(&mut |op| ops.push(op));
        ops.iter().for_each(|op| classes.relate(op));
        classes.relate_ports(&graph.arguments, &graph.body.params);
        classes.relate_ports(&graph.results, &graph.body.results);
        graph.donations().into_iter().for_each(|(param, at)| classes.join_all(&[param, graph.body.results[at]]));
        for _ in 0..ROUNDS {
            if ops.iter().filter(|op| classes.propose(op)).count() == 0 {
                break;
            }
        }
        classes
    }

    /// The sizes that each dimension of a value becomes, the outermost first.
    pub fn parts(&self, value: Value) -> Vec<Vec<usize>> {
        let parts = |(dim, &size): (usize, &usize)| {
            let cuts = self.cuts[self.class(value, dim)].iter().rev().copied();
            let spans = Vec::from_iter([size].into_iter().chain(cuts).chain([1]));
            spans.windows(2).map(|pair| pair[0] / pair[1]).collect()
        };
        self.graph[value].shape.iter().enumerate().map(parts).collect()
    }

    pub fn shape(&self, value: Value) -> Vec<usize> {
        self.parts(value).concat()
    }

    fn class(&self, value: Value, dim: usize) -> usize {
        self.sets.find(self.firsts[value.0 as usize] + dim)
    }

    fn limit(&mut self, value: Value, dim: usize, grain: usize) {
        let class = self.class(value, dim);
        self.grains[class] = gcd(self.grains[class], grain);
    }

    fn freeze(&mut self, values: &[Value]) {
        values.iter().for_each(|&value| (0..self.graph[value].shape.len()).for_each(|dim| self.limit(value, dim, 1)));
    }

    fn join(&mut self, (a, dim): (Value, usize), (b, twin): (Value, usize)) {
        let [one, other] = [self.class(a, dim), self.class(b, twin)];
        self.sets.union(one, other);
        self.limit(a, dim, gcd(self.grains[one], self.grains[other]));
    }

    /// Tensors of one rank, dimension by dimension.
    fn join_all(&mut self, values: &[Value]) {
        for pair in values.windows(2) {
            (0..self.graph[pair[0]].shape.len()).for_each(|dim| self.join((pair[0], dim), (pair[1], dim)));
        }
    }

    fn relate(&mut self, op: &Op) {
        let all = [&op.operands[..], &op.results].concat();
        match &op.kind {
            OpKind::Constant(_) | OpKind::Reshape => {}
            OpKind::Kernel(kernel) if kernel.factors.len() <= MOST_DIMS => self.relate_kernel(op, kernel),
            OpKind::Gather(_) | OpKind::Scatter { .. } => self.relate_lookup(op),
            OpKind::Move(Move { pieces, .. }) => {
                self.join_all(&all);
                for (dim, range) in pieces.iter().flat_map(|piece| piece.iter().enumerate()) {
                    let is_dense = (range.from_step, range.to_step) == (1, 1);
                    let grain = if is_dense { gcd(range.count, gcd(range.from, range.to)) } else { 1 };
                    self.limit(op.results[0], dim, grain);
                }
            }
            OpKind::While { condition, body } => {
                let states = [&op.operands, &op.results, &condition.params, &body.params, &body.results];
                (0..op.results.len()).for_each(|at| self.join_all(&states.map(|state| state[at])));
            }
            OpKind::Case(branches) => {
                let pairs = branches.iter().flat_map(|branch| branch.results.iter().zip(&op.results));
                pairs.for_each(|(&given, &result)| self.join_all(&[given, result]));
            }
            _ => self.freeze(&all),
        }
    }

    /// A factor is cut only if each dimension that it walks is walked whole, and by nothing else.
    fn relate_kernel(&mut self, op: &Op, kernel: &Kernel) {
        self.join_all(&op.results);
        let mut walked =
            Vec::from_iter((0..kernel.factors.len()).map(|f| (f < kernel.rank()).then(|| (op.results[0], f))));
        let mut mixed = Vec::new();
        for (&operand, read) in op.operands.iter().zip(&kernel.reads) {
            for (dim, index) in read.iter().enumerate() {
                match index.as_factor().filter(|&factor| kernel.factors[factor] == self.graph[operand].shape[dim]) {
                    Some(factor) => self.join(*walked[factor].get_or_insert((operand, dim)), (operand, dim)),
                    None => {
                        self.limit(operand, dim, 1);
                        mixed.extend(index.terms.iter().map(|term| term.0));
                    }
                }
            }
        }
        mixed.into_iter().filter_map(|factor| walked[factor]).for_each(|(value, dim)| self.limit(value, dim, 1));
    }

    /// Only what lies inside a window, whole, is cut.
    fn relate_lookup(&mut self, op: &Op) {
        let (lookup, count) = (Lookup::of(self.graph, op).expect("it is one"), op.results.len());
        let (tables, windows, starts) = match lookup.combine {
            None => (op.operands[..1].to_vec(), &op.results[..], &op.operands[1..]),
            Some(_) => (
                [&op.operands[..count], &op.results].concat(),
                &op.operands[count..2 * count],
                &op.operands[2 * count..],
            ),
        };
        self.join_all(&tables);
        self.join_all(windows);
        self.freeze(starts);
        let whole =
            Vec::from_iter((0..lookup.table.len()).map(|dim| lookup.factor_along(dim).filter(|&f| !lookup.selects(f))));
        for (dim, &factor) in whole.iter().enumerate() {
            match factor {
                Some(factor) => self.join((tables[0], dim), (windows[0], factor)),
                None => self.limit(tables[0], dim, 1),
            }
        }
        (0..lookup.factors.len()).filter(|&f| !whole.contains(&Some(f))).for_each(|f| self.limit(windows[0], f, 1));
    }

    fn relate_ports(&mut self, boundaries: &[Boundary], mut planes: &[Value]) {
        for Boundary { port, planes: count } in boundaries {
            let own = planes.split_off(..*count).expect("the graph is verified");
            self.join_all(own);
            if port.shards.is_some() || !port.joined.is_empty() {
                self.freeze(own);
            } else if port.part != Part::Whole {
                own.iter().for_each(|&value| self.limit(value, 0, 1));
            }
        }
    }

    /// Makes the cuts that would spare an op its work, and says whether any is new.
    fn propose(&mut self, op: &Op) -> bool {
        let mut wanted = Vec::new();
        match &op.kind {
            OpKind::Reshape => {
                for [from, to] in [[op.operands[0], op.results[0]], [op.results[0], op.operands[0]]] {
                    let (shape, edges) = (&self.graph[to].shape, row_major_strides(&self.shape(from)));
                    for (dim, stride) in row_major_strides(shape).into_iter().enumerate() {
                        let inside = |edge: &&usize| edge.is_multiple_of(stride) && **edge < stride * shape[dim];
                        wanted.extend(edges.iter().filter(inside).map(|edge| (self.class(to, dim), edge / stride)));
                    }
                }
            }
            OpKind::Move(_) => {
                for (dim, &size) in self.graph[op.results[0]].shape.iter().enumerate() {
                    let class = self.class(op.results[0], dim);
                    let is_parted = op.operands.iter().any(|&operand| self.graph[operand].shape[dim] != size);
                    wanted.extend(is_parted.then_some((class, self.grains[class])));
                }
            }
            _ => {}
        }
        wanted.into_iter().filter(|&(class, cut)| self.cut(class, cut)).count() > 0
    }

    fn cut(&mut self, class: usize, cut: usize) -> bool {
        let cuts = &mut self.cuts[class];
        let nests = cuts.iter().all(|&other| other.is_multiple_of(cut) || cut.is_multiple_of(other));
        cut > 1 && self.grains[class].is_multiple_of(cut) && nests && cuts.len() < MOST_CUTS && cuts.insert(cut)
    }
}
