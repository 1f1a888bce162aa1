//! Sees a kernel as the ranks of a stable sort, which CUB can find.
//!
//! Such a kernel counts, for each key, the keys of its run that are less, or that are equal and stand before it. Its body is
//! known by its meaning: one that only compares the two keys and the two places has one result for each way that those can compare.

use waferc_ir::{Affine, Body, Element, Kernel, Node, Op, OpKind, ScalarOp, Value};

/// Shorter runs, or fewer comparisons in all, are counted as the kernel says. These are estimates, and have not been
/// timed on a GPU.
const SHORTEST_RUN: usize = 512;
const MOST_COUNTED: f64 = (1 << 22) as f64;

pub struct Ranking<'a> {
    kernel: &'a Kernel,
    /// The factor along which a run lies.
    pub along: usize,
    /// The tensor of `I32` keys, and where each lies in it.
    pub keys: Value,
    pub read: &'a [Affine],
}

impl<'a> Ranking<'a> {
    pub fn of(op: &'a Op) -> Option<Self> {
        let OpKind::Kernel(kernel @ Kernel { body, reduction: Some(reduction), .. }) = &op.kind else { return None };
        let (rank, length) = (kernel.rank(), kernel.factors[kernel.rank()]);
        let count: f64 = kernel.factors[..rank].iter().map(|&size| size as f64).product();
        let is_worth = length >= SHORTEST_RUN && count * length as f64 > MOST_COUNTED && count <= i32::MAX.into();
        let counts_keys = (reduction.factors, reduction.combine.as_binary()) == (1, Some(ScalarOp::Add))
            && reduction.identities == [0]
            && body.params().chain(body.result_elements()).eq([Element::I32; 3])
            && op.has_one_source();
        (is_worth && counts_keys).then_some(())?;

        let own = kernel.reads.iter().position(|read| read.iter().all(|index| index.coefficient(rank) == 0))?;
        let is_run = |&along: &usize| {
            let mut renamed = Affine::identity(rank + 1);
            renamed[along] = Affine::factor(rank);
            let others = Vec::from_iter(kernel.reads[own].iter().map(|index| index.substitute(&renamed)));
            kernel.factors[along] == length && others == kernel.reads[1 - own] && precedes(body, own, [rank, along])
        };
        Some(Self { kernel, along: (0..rank).find(is_run)?, keys: op.operands[own], read: &kernel.reads[own] })
    }

    pub fn shape(&self) -> &'a [usize] {
        &self.kernel.factors[..self.kernel.rank()]
    }
}

/// A key or a place stands only for its order: the key that is ranked, and its place, are 0.
#[derive(Clone, Copy, PartialEq)]
enum Symbol {
    Key(i64),
    Place(i64),
    Number(i64),
}

/// Whether a body gives 1 where the other key goes before the parameter `own`, and otherwise 0. `places` are the factors
/// of the other key and of that one.
fn precedes(body: &Body, own: usize, places: [usize; 2]) -> bool {
    let result = |key: i64, place: i64| {
        let mut all = Vec::<Symbol>::new();
        for (node, element) in &body.nodes {
            all.push(match node {
                &Node::Param(at) => Symbol::Key(if at == own { 0 } else { key }),
                Node::Index(factor) => Symbol::Place([place, 0][places.iter().position(|it| it == factor)?]),
                &Node::Const(bits @ (0 | 1)) if !element.is_float() => Symbol::Number(bits as i64),
                Node::Const(_) => return None,
                Node::Apply(op, args) => {
                    apply(*op, *element, &Vec::from_iter(args.iter().map(|it| all[it.0 as usize])))?
                }
            });
        }
        Some(all[body.results[0].0 as usize])
    };
    // A key is equal to itself.
    let mut cases = (-1..=1).flat_map(|key| [(key, -1), (key, 1)]).chain([(0, 0)]);
    cases.all(|(key, place)| result(key, place) == Some(Symbol::Number(((key, place) < (0, 0)).into())))
}

/// Every number is 0 or 1.
fn apply(op: ScalarOp, element: Element, args: &[Symbol]) -> Option<Symbol> {
    use Symbol::{Key, Number, Place};
    Some(Number(match (op, args) {
        (ScalarOp::Select, &[Number(test), yes, no]) => return Some(if test == 1 { yes } else { no }),
        (ScalarOp::Convert, &[Number(a)]) if !element.is_float() => a,
        (ScalarOp::Not, &[Number(a)]) if element == Element::Bool => 1 - a,
        (ScalarOp::And, &[Number(a), Number(b)]) => a & b,
        (ScalarOp::Or, &[Number(a), Number(b)]) => a | b,
        (ScalarOp::Xor, &[Number(a), Number(b)]) => a ^ b,
        (_, &[Key(a), Key(b)] | &[Place(a), Place(b)] | &[Number(a), Number(b)]) => i64::from(match op {
            ScalarOp::Lt => a < b,
            ScalarOp::Le => a <= b,
            ScalarOp::Eq => a == b,
            ScalarOp::Ne => a != b,
            _ => return None,
        }),
        _ => return None,
    }))
}

#[cfg(test)]
mod tests {
    use waferc_ir::ScalarOp::{And, Eq, Le, Lt, Or, Select};

    use super::*;

    #[test]
    fn a_stable_order_is_known_in_any_form_and_no_other_is() {
        let is_stable = |form: &dyn Fn(&mut Body, [waferc_ir::Scalar; 4]) -> waferc_ir::Scalar| {
            let body = Body::build(&[Element::I32; 2], |body, keys| {
                let (there, here) = (body.index(1), body.index(0));
                let goes_before = form(body, [keys[1], keys[0], there, here]);
                vec![body.convert(goes_before, Element::I32)]
            });
            precedes(&body, 0, [1, 0])
        };
        let by_selection = |tie| {
            move |body: &mut Body, [other, own, there, here]: [_; 4]| {
                let args = [(tie, [there, here]), (Le, [other, own]), (Lt, [other, own])];
                let args = args.map(|(op, args)| body.apply(op, &args));
                body.apply(Select, &args)
            }
        };
        assert!(is_stable(&by_selection(Lt)) && !is_stable(&by_selection(Le)));
        assert!(is_stable(&|body, [other, own, there, here]| {
            let [less, same, before] =
                [(Lt, [other, own]), (Eq, [own, other]), (Lt, [there, here])].map(|(op, args)| body.apply(op, &args));
            let tie = body.apply(And, &[before, same]);
            body.apply(Or, &[tie, less])
        }));
        assert!(!is_stable(&|body, [other, own, ..]| body.apply(Lt, &[other, own])));
        assert!(!is_stable(&|body, [other, _, there, _]| body.apply(Lt, &[other, there])));
    }
}
