//! Rules for sums of products. A product that is the operand of another merges into it, and any one or two operands can
//! be summed first over the factors that no other reads. Between them they find every order of contraction, and sink
//! every sum as far as it goes.

use egg::Id;
use waferc_ir::{Affine, Body, Element, Kernel, Node, Reduction, Scalar, ScalarOp, Tensor};

use super::window::{Form, Tree, View, Window};

const MOST_OPERANDS: usize = 4;
const MOST_FACTORS: usize = 10;

/// Whether a kernel multiplies each of its operands once, and perhaps sums the products.
pub fn is_product(kernel: &Kernel) -> bool {
    fn leaves(body: &Body, node: Scalar, found: &mut Vec<usize>) -> bool {
        match body.node(node) {
            Node::Param(at) => {
                found.push(*at);
                found.len() <= MOST_OPERANDS
            }
            Node::Apply(ScalarOp::Mul, args) => args.iter().all(|&arg| leaves(body, arg, found)),
            _ => false,
        }
    }
    let (body, mut found) = (&kernel.body, Vec::new());
    let sums = kernel.reduction.as_ref().is_none_or(|reduction| reduction.combine.as_binary() == Some(ScalarOp::Add));
    let is_wide = matches!(body.result_elements()[..], [Element::F32 | Element::I32 | Element::U32]);
    let multiplies = sums && is_wide && leaves(body, body.results[0], &mut found);
    found.sort_unstable();
    multiplies && found.into_iter().eq(0..kernel.reads.len())
}

/// The sum, over the factors from `rank` on, of the product of some reads.
fn product(factors: Vec<usize>, rank: usize, operands: Vec<(Tree, Vec<Affine>)>, like: &Reduction) -> Tree {
    let (element, (operands, reads)): (_, (Vec<_>, Vec<_>)) =
        (like.combine.element(Scalar(0)), operands.into_iter().unzip());
    let body = Body::build(&vec![element; reads.len()], |body, params| {
        Vec::from_iter(params.iter().copied().reduce(|a, b| body.apply(ScalarOp::Mul, &[a, b])))
    });
    let reduction = (factors.len() > rank).then(|| Reduction { factors: factors.len() - rank, ..like.clone() });
    let result = Tensor::new(element, &factors[..rank]);
    Tree::Op(Form::Kernel(Kernel { factors, reads, body, reduction }), result, operands)
}

pub fn rules(window: &Window, term: View) -> Vec<Tree> {
    let Form::Kernel(kernel @ Kernel { reduction: Some(sum), .. }) = term.form else { return Vec::new() };
    if !is_product(kernel) {
        return Vec::new();
    }
    let operands: Vec<_> = term.operands.iter().copied().zip(kernel.reads.iter().cloned()).collect();
    let all = 0..operands.len();
    let merged = all.clone().flat_map(|at| window.terms(operands[at].0).map(move |inner| (at, inner)));
    let merged = merged.filter_map(|(at, inner)| merge(kernel, sum, &operands, at, inner));
    let groups = all.clone().flat_map(|a| (a..operands.len()).map(move |b| if a == b { vec![a] } else { vec![a, b] }));
    merged.chain(groups.filter_map(|group| split(kernel, sum, &operands, &group))).collect()
}

fn merge(outer: &Kernel, sum: &Reduction, operands: &[(Id, Vec<Affine>)], at: usize, source: View) -> Option<Tree> {
    let Form::Kernel(inner) = source.form else { return None };
    let factors = [&outer.factors[..], &inner.factors[inner.rank()..]].concat();
    (is_product(inner) && operands.len() + inner.reads.len() <= MOST_OPERANDS + 1 && factors.len() <= MOST_FACTORS)
        .then_some(())?;
    let indices: Vec<_> =
        operands[at].1.iter().cloned().chain((outer.factors.len()..factors.len()).map(Affine::factor)).collect();
    let reads = inner.reads.iter().map(|read| read.iter().map(|index| index.substitute(&indices)).collect());
    let mut all = operands.to_vec();
    all.splice(at..=at, source.operands.iter().copied().zip(reads));
    Some(product(factors, outer.rank(), all.into_iter().map(|(class, read)| (Tree::Class(class), read)).collect(), sum))
}

/// Multiplies a group of the operands first, and sums over what only they read.
fn split(kernel: &Kernel, sum: &Reduction, operands: &[(Id, Vec<Affine>)], group: &[usize]) -> Option<Tree> {
    let rest: Vec<_> = (0..operands.len()).filter(|at| !group.contains(at)).collect();
    let reads = |members: &[usize], factor: usize| {
        members.iter().flat_map(|&at| &operands[at].1).any(|index| index.coefficient(factor) != 0)
    };
    let own = (0..kernel.factors.len()).filter(|&factor| reads(group, factor));
    let (kept, summed): (Vec<_>, Vec<_>) = own.partition(|&factor| factor < kernel.rank() || reads(&rest, factor));
    let elements = kept.iter().try_fold(1_usize, |elements, &factor| elements.checked_mul(kernel.factors[factor]))?;
    (!rest.is_empty() && (group.len() > 1 || !summed.is_empty()) && elements < 1 << 31).then_some(())?;

    // The sizes of some of the factors, and reads in terms of those alone.
    let sizes = |factors: &[usize]| Vec::from_iter(factors.iter().map(|&factor| kernel.factors[factor]));
    let renamed = |read: &[Affine], factors: &[usize]| {
        let place = |factor| factors.iter().position(|&other| other == factor).map(Affine::factor).unwrap_or_default();
        let indices: Vec<_> = (0..kernel.factors.len()).map(place).collect();
        Vec::from_iter(read.iter().map(|index| index.substitute(&indices)))
    };
    let members = |members: &[usize], factors: &[usize]| {
        Vec::from_iter(members.iter().map(|&at| (Tree::Class(operands[at].0), renamed(&operands[at].1, factors))))
    };
    let (inner, outer) =
        ([&kept[..], &summed].concat(), Vec::from_iter((0..kernel.factors.len()).filter(|it| !summed.contains(it))));
    let mut others = members(&rest, &outer);
    let read = renamed(&Vec::from_iter(kept.iter().copied().map(Affine::factor)), &outer);
    others.push((product(sizes(&inner), kept.len(), members(group, &inner), sum), read));
    Some(product(sizes(&outer), kernel.rank(), others, sum))
}
