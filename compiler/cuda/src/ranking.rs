//! Sees a kernel as the ranks of a stable sort, which CUB can find.
//!
//! Such a kernel counts, for each key, the keys of its run that are less, or that are equal and stand before it.

use waferc_ir::{Affine, Builder, Element, Graph, Kernel, Node, Op, OpKind, Scalar, ScalarOp, Value};

use crate::product::is_in_order;

/// Shorter runs, or fewer comparisons in all, are counted as the kernel says. These are estimates, and have not been
/// timed on a GPU.
const SHORTEST_RUN: usize = 512;
const MOST_COUNTED: f64 = (1 << 22) as f64;

pub struct Ranking<'a> {
    kernel: &'a Kernel,
    /// The factor along which a run lies.
    pub along: usize,
    pub keys: Value,
    /// The operands that are a key itself, and the others of its run.
    operands: [usize; 2],
}

impl<'a> Ranking<'a> {
    pub fn of(op: &'a Op) -> Option<Self> {
        let OpKind::Kernel(kernel @ Kernel { body, reduction: Some(reduction), .. }) = &op.kind else { return None };
        (reduction.factors == 1 && reduction.combine.as_binary() == Some(ScalarOp::Add)).then_some(())?;
        let applied = |wanted: ScalarOp, scalar: Scalar| match body.node(scalar) {
            Node::Apply(op, args) if *op == wanted => Some(&args[..]),
            _ => None,
        };
        // `Order::precedes` of the importer writes this form: less, or stood before and not greater.
        let either = applied(ScalarOp::Or, applied(ScalarOp::Convert, body.results[0])?[0])?;
        let tie = applied(ScalarOp::And, either[1])?;
        let compared = |scalar| applied(ScalarOp::Lt, scalar).map(|args| [body.node(args[0]), body.node(args[1])]);
        let [&Node::Index(there), &Node::Index(along)] = compared(tie[0])? else { return None };
        let [&Node::Param(other), &Node::Param(own)] = compared(either[0])? else { return None };
        let breaks_ties = compared(applied(ScalarOp::Not, tie[1])?[0])? == [&Node::Param(own), &Node::Param(other)];

        let (rank, length) = (kernel.rank(), kernel.factors[along]);
        let mut renamed = Affine::identity(rank + 1);
        renamed[along] = Affine::factor(rank);
        let reads_its_run = op.operands[own] == op.operands[other]
            && kernel.reads[own].iter().all(|index| index.coefficient(rank) == 0)
            && kernel.reads[own].iter().map(|index| index.substitute(&renamed)).eq(kernel.reads[other].iter().cloned())
            && (there, kernel.factors[there]) == (rank, length)
            && along < rank;
        let count: f64 = kernel.factors[..rank].iter().map(|&size| size as f64).product();
        let is_worth = length >= SHORTEST_RUN && count * length as f64 > MOST_COUNTED && count <= i32::MAX.into();
        let is_typed = [Scalar(own as u32), body.results[0]].map(|it| body.element(it)) == [Element::I32; 2];
        let ranking = Self { kernel, along, keys: op.operands[own], operands: [own, other] };
        (breaks_ties && reads_its_run && is_worth && is_typed && reduction.identities == [0]).then_some(ranking)
    }

    fn shape(&self) -> &'a [usize] {
        &self.kernel.factors[..self.kernel.rank()]
    }

    /// The elements before a run's dimension, along it, and after it.
    pub fn runs(&self) -> [usize; 3] {
        let (shape, along) = (self.shape(), self.along);
        [shape[..along].iter().product(), shape[along], shape[along + 1..].iter().product()]
    }

    pub fn count(&self) -> usize {
        self.shape().iter().product()
    }

    /// What `runtime/sort.cuh` needs: 24 bytes for each key, and room for CUB's histograms.
    pub fn scratch_bytes(&self) -> usize {
        26 * self.count().next_multiple_of(256) + (1 << 20)
    }

    /// The same ranks from a dense copy of the keys, unless they are dense already.
    pub fn laid_out(&self, builder: &mut Builder, op: &Op) -> Option<Value> {
        (!self.is_dense(&builder.graph)).then_some(())?;
        let ([own, other], rank) = (self.operands, self.kernel.rank());
        let (mut kernel, mut operands) = (self.kernel.clone(), op.operands.clone());
        operands[own] = builder.view(self.keys, self.shape(), kernel.reads[own].clone());
        operands[other] = operands[own];
        (kernel.reads[own], kernel.reads[other]) = (Affine::identity(rank), Affine::identity(rank));
        kernel.reads[other][self.along] = Affine::factor(rank);
        Some(builder.kernel(kernel, &operands)[0])
    }

    fn is_dense(&self, graph: &Graph) -> bool {
        is_in_order(&self.kernel.reads[self.operands[0]], &graph[self.keys].shape, self.shape())
    }
}
