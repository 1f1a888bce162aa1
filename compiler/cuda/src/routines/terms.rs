//! An element of a tensor as one expression, through all the kernels that lie between it and a product.
//!
//! Equal expressions are one term, so a comparison of two numbers finds what fusion has repeated.

use std::collections::{HashMap, HashSet};

use waferc_ir::{
    Affine, Array, Body, Element, Graph, Kernel, Node, OpKind, Scalar, ScalarOp, Value, row_major_strides,
};

use super::Flow;
use super::epilogue::Formula;
use crate::product::strides;

/// A longer expression is given up.
const MOST_TERMS: usize = 256;

/// Operands are the numbers of earlier terms, and indices are along the factors of the whole expression.
#[derive(Clone, PartialEq)]
pub enum Term {
    Read(Value, Vec<Affine>),
    Place(Affine),
    Const(u64),
    Apply(ScalarOp, Vec<usize>),
    /// Combines a term over all of the folded factor.
    Fold(ScalarOp, usize),
}

type Read<'a> = (Value, &'a [Affine]);

pub struct Terms<'a, 'g> {
    pub graph: &'a Graph,
    pub flow: &'a Flow<'g>,
    /// The values that must be expanded. So are masks, positions and constants.
    pub inner: &'a HashSet<Value>,
    pub factors: &'a [usize],
    pub folded: usize,
    pub all: Vec<(Term, Element)>,
    pub known: HashMap<(Value, Vec<Affine>), usize>,
}

impl Terms<'_, '_> {
    fn add(&mut self, term: Term, element: Element) -> Option<usize> {
        let term = (term, element);
        let at = self.all.iter().position(|known| *known == term).unwrap_or(self.all.len());
        self.all.extend((at == self.all.len()).then_some(term));
        (at < MOST_TERMS).then_some(at)
    }

    /// Without the factors that have one position.
    fn plain(&self, index: &Affine) -> Affine {
        Affine::sum(index.terms.iter().copied().filter(|&(factor, _)| self.factors[factor] > 1), index.offset)
    }

    pub fn expand(&mut self, value: Value, read: &[Affine]) -> Option<usize> {
        let key = (value, Vec::from_iter(read.iter().map(|index| self.plain(index))));
        if let Some(&known) = self.known.get(&key) {
            return Some(known);
        }
        let (read, element, is_inner) = (&key.1, self.graph[value].element, self.inner.contains(&value));
        let term = match self.flow.maker(value).map(|op| (op, &op.kind)) {
            Some((op, OpKind::Reshape)) if is_inner => {
                self.expand(op.operands[0], &self.before_reshape(op.operands[0], value, read)?)?
            }
            Some((op, OpKind::Kernel(kernel @ Kernel { reduction: None, .. })))
                if is_inner || !element.is_float() || op.operands.is_empty() && kernel.factors.is_empty() =>
            {
                self.inline(kernel, &op.operands, read)?[op.results.iter().position(|&result| result == value)?]
            }
            Some((op, OpKind::Kernel(kernel @ Kernel { reduction: Some(reduction), .. }))) if is_inner => {
                let long = Vec::from_iter(kernel.factors[kernel.rank()..].iter().copied().filter(|&size| size > 1));
                let is_along = read.iter().all(|index| index.coefficient(self.folded) == 0);
                (is_along && long == [self.factors[self.folded]]).then_some(())?;
                let index = |&size: &usize| if size > 1 { Affine::factor(self.folded) } else { Affine::default() };
                let indices =
                    Vec::from_iter(read.iter().cloned().chain(kernel.factors[read.len()..].iter().map(index)));
                let term = self.inline(kernel, &op.operands, &indices)?[0];
                self.add(Term::Fold(reduction.combine.as_monoid()?.0, term), element)?
            }
            Some((_, OpKind::Constant(array))) if let Some(index) = progression(array, read) => {
                self.add(Term::Place(index), element)?
            }
            _ => self.add(Term::Read(value, read.clone()), element)?,
        };
        self.known.insert(key, term);
        Some(term)
    }

    /// The terms of a kernel's results, given the index that stands for each of its factors.
    fn inline(&mut self, kernel: &Kernel, operands: &[Value], indices: &[Affine]) -> Option<Vec<usize>> {
        let mut terms = Vec::<usize>::new();
        for (node, element) in &kernel.body.nodes {
            let term = match node {
                &Node::Param(at) => {
                    let read = Vec::from_iter(kernel.reads[at].iter().map(|index| index.substitute(indices)));
                    terms.push(self.expand(operands[at], &read)?);
                    continue;
                }
                &Node::Index(factor) => Term::Place(indices[factor].clone()),
                &Node::Const(bits) => Term::Const(bits),
                Node::Apply(op, args) => Term::Apply(*op, args.iter().map(|arg| terms[arg.0 as usize]).collect()),
            };
            terms.push(self.add(term, *element)?);
        }
        Some(kernel.body.results.iter().map(|result| terms[result.0 as usize]).collect())
    }

    /// The read of a reshape's operand, if each factor still moves along one dimension.
    fn before_reshape(&self, operand: Value, result: Value, read: &[Affine]) -> Option<Vec<Affine>> {
        let (shape, (steps, offset)) =
            (&self.graph[operand].shape, strides(read, &self.graph[result].shape, self.factors.len()));
        let (own, mut indices) = (row_major_strides(shape), vec![Affine::default(); shape.len()]);
        for (factor, step) in steps.into_iter().enumerate().filter(|&(_, step)| step != 0) {
            let dim = own.iter().position(|&stride| step > 0 && step % stride as i64 == 0)?;
            indices[dim].terms.push((factor, step / own[dim] as i64));
        }
        let last =
            |index: &Affine| index.terms.iter().map(|&(it, by)| by as usize * (self.factors[it] - 1)).sum::<usize>();
        (offset == 0 && indices.iter().zip(shape).all(|(index, &size)| last(index) < size)).then_some(indices)
    }

    pub fn is_number(&self, term: usize, number: f64) -> bool {
        let (term, element) = &self.all[term];
        let wanted = Body::build(&[], |body, _| vec![body.number(number, *element)]);
        matches!((term, &wanted.nodes[0].0), (Term::Const(own), Node::Const(bits)) if own == bits)
    }

    /// A term without what only rounds it, or combines it with an identity.
    pub fn bare(&self, term: usize) -> usize {
        let beside = |args: &[usize], identity| (0..2).find(|&at| self.is_number(args[1 - at], identity));
        let inner = match &self.all[term] {
            (Term::Apply(ScalarOp::Convert, args), to) => {
                Some(args[0]).filter(|&from| to.is_float() && self.all[from].1.is_float())
            }
            (Term::Apply(ScalarOp::Max, args), _) => beside(args, f64::NEG_INFINITY).map(|at| args[at]),
            (Term::Apply(ScalarOp::Add, args), _) => beside(args, 0.0).map(|at| args[at]),
            _ => None,
        };
        inner.map_or(term, |inner| self.bare(inner))
    }

    /// The operands of a bare term, if it applies this operation.
    pub fn applied(&self, wanted: ScalarOp, term: usize) -> Option<&[usize]> {
        if let Term::Apply(op, args) = &self.all[self.bare(term)].0 { (*op == wanted).then_some(args) } else { None }
    }

    /// Whether a bare term combines another over the folded factor.
    pub fn is_fold(&self, fold: usize, wanted: ScalarOp, term: usize) -> bool {
        matches!(self.all[self.bare(fold)].0, Term::Fold(op, own) if op == wanted && self.bare(own) == self.bare(term))
    }

    /// A term with no fold as an f32, with its reads. The first of those is its only read of `sums`.
    pub fn formula(&self, root: usize, sums: Value) -> Option<(Formula, Vec<Read<'_>>)> {
        let (mut is_live, mut reads) = (vec![false; root + 1], Vec::new());
        is_live[root] = true;
        for at in (0..=root).rev() {
            match &self.all[at].0 {
                _ if !is_live[at] => {}
                Term::Apply(_, args) => args.iter().for_each(|&arg| is_live[arg] = true),
                Term::Read(value, read) => reads.push((at, (*value, &read[..]))),
                Term::Fold(..) => return None,
                _ => {}
            }
        }
        reads.sort_by_key(|(_, (value, _))| *value != sums);
        (reads.iter().filter(|(_, (value, _))| *value == sums).count() == 1).then_some(())?;
        let body = Body::build(&Vec::from_iter(reads.iter().map(|&(at, _)| self.all[at].1)), |body, params| {
            let mut copies = HashMap::<usize, Scalar>::from_iter(reads.iter().map(|it| it.0).zip(params.to_vec()));
            for (at, (term, element)) in self.all[..=root].iter().enumerate().filter(|&(at, _)| is_live[at]) {
                let copy = match term {
                    Term::Place(index) => body.position(index),
                    &Term::Const(bits) => body.push(Node::Const(bits), *element),
                    Term::Apply(op, args) => {
                        body.push(Node::Apply(*op, args.iter().map(|it| copies[it]).collect()), *element)
                    }
                    _ => continue,
                };
                copies.insert(at, copy);
            }
            vec![body.convert(copies[&root], Element::F32)]
        });
        let reads = Vec::from_iter(reads.into_iter().map(|(_, read)| read));
        Some((Formula { body, reads: reads[1..].iter().map(|(_, read)| read.to_vec()).collect() }, reads))
    }
}

/// The index that a read of a constant gives, if that is a row of `I32` which counts in equal steps, as `arange` does.
fn progression(array: &Array, read: &[Affine]) -> Option<Affine> {
    let dim =
        array.shape.iter().position(|&size| 4 * size == array.bytes.len()).filter(|_| array.element == Element::I32)?;
    let numbers = Vec::from_iter(array.bytes.as_chunks().0.iter().map(|&bytes| i64::from(i32::from_le_bytes(bytes))));
    let step = numbers.get(1)? - numbers[0];
    let is_even = numbers.windows(2).all(|pair| pair[1] - pair[0] == step);
    is_even.then(|| Affine::sum([(dim, step)], numbers[0]).substitute(read))
}
