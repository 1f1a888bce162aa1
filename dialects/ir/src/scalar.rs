//! Scalar bodies: straight-line code, in which each node reads only earlier ones.

use std::collections::HashMap;

use half::{bf16, f16};
use strum::{Display, EnumIter, EnumString};

use crate::{Affine, Element};

/// An operation on scalars, with StableHLO's meaning for each type that StableHLO gives it.
///
/// Operands and result share one type, but where a variant says otherwise. Those up to `Bitcast` are the *core*:
/// all that is left after `legalize`, on types of at most 32 bits. On `Bool` the core has only the logical
/// operations, `Select` and `Convert`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Display, EnumString, EnumIter)]
#[strum(serialize_all = "snake_case")]
pub enum ScalarOp {
    Add,
    Sub,
    Mul,
    /// `a * b + c` on f32, rounded once. One operand at least is a constant: a PE reads only two streams.
    MulAdd,
    /// Integer division by zero gives all ones, and the least value divided by -1 gives itself.
    Div,
    Sqrt,
    Min,
    Max,
    /// Of a complex number, an f32.
    Abs,
    Neg,
    And,
    Or,
    Xor,
    Not,
    ShiftLeft,
    ShiftRightLogical,
    ShiftRightArithmetic,
    Popcount,
    Clz,
    Floor,
    Ceil,
    RoundEven,
    /// Comparisons give `Bool`. Complex numbers are ordered by real part, then imaginary.
    Eq,
    Ne,
    Lt,
    Le,
    /// A `Bool`, the value if it is true, and the value if not.
    Select,
    /// To the node's type. Float to integer truncates and saturates, with NaN as 0.
    Convert,
    /// To the node's type, which is as wide.
    Bitcast,

    Rem,
    Sign,
    RoundAway,
    NextAfter,
    Pow,
    Rsqrt,
    Cbrt,
    Exp,
    Expm1,
    Log,
    Log1p,
    Logistic,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Atan2,
    Sinh,
    Cosh,
    Tanh,
    Asinh,
    Acosh,
    Atanh,
    Erf,
    Erfc,
    ErfInv,
    Lgamma,
    Digamma,
    /// The order, then the argument.
    Polygamma,
    Zeta,
    BesselI1e,
    /// A complex number from two f32.
    Complex,
    /// The parts of a complex number, as f32.
    Real,
    Imag,
}

impl ScalarOp {
    pub fn arity(self) -> usize {
        use ScalarOp::*;
        match self {
            MulAdd | Select => 3,
            Add | Sub | Mul | Div | Min | Max | And | Or | Xor | Eq | Ne | Lt | Le => 2,
            ShiftLeft | ShiftRightLogical | ShiftRightArithmetic => 2,
            Rem | NextAfter | Pow | Atan2 | Polygamma | Zeta | Complex => 2,
            _ => 1,
        }
    }

    pub fn is_core(self) -> bool {
        self <= Self::Bitcast
    }

    pub fn is_comparison(self) -> bool {
        matches!(self, Self::Eq | Self::Ne | Self::Lt | Self::Le)
    }
}

/// A node of a [`Body`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Scalar(pub u32);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// The body's parameter of this number. A body opens with its parameters, in order.
    Param(usize),
    /// The position along a factor of the enclosing kernel, as an `I32`.
    Index(usize),
    /// The value's bits, zero-extended.
    Const(u64),
    Apply(ScalarOp, Vec<Scalar>),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Body {
    pub nodes: Vec<(Node, Element)>,
    pub results: Vec<Scalar>,
}

impl Body {
    /// A body with these parameters, whose results `compute` builds from them.
    pub fn build(params: &[Element], compute: impl FnOnce(&mut Self, &[Scalar]) -> Vec<Scalar>) -> Self {
        let mut body = Self::default();
        let params: Vec<_> = params.iter().enumerate().map(|(at, &ty)| body.push(Node::Param(at), ty)).collect();
        body.results = compute(&mut body, &params);
        body
    }

    /// The body that applies `op` to two parameters.
    pub fn binary(op: ScalarOp, element: Element) -> Self {
        Self::build(&[element; 2], |body, params| vec![body.apply(op, params)])
    }

    /// The operation, if this body does nothing but apply one to its two parameters.
    pub fn as_binary(&self) -> Option<ScalarOp> {
        let &[result] = self.results.as_slice() else { return None };
        let Node::Apply(op, args) = self.node(result) else { return None };
        let commutes = {
            use ScalarOp::*;
            matches!(op, Add | Mul | Min | Max | And | Or | Xor)
        };
        let plain = args[..] == [Scalar(0), Scalar(1)] || commutes && args[..] == [Scalar(1), Scalar(0)];
        (plain && self.params().count() == 2).then_some(*op)
    }

    pub fn params(&self) -> impl Iterator<Item = Element> + '_ {
        self.nodes.iter().take_while(|(node, _)| matches!(node, Node::Param(_))).map(|&(_, element)| element)
    }

    pub fn result_elements(&self) -> Vec<Element> {
        self.results.iter().map(|&result| self.element(result)).collect()
    }

    pub fn node(&self, scalar: Scalar) -> &Node {
        &self.nodes[scalar.0 as usize].0
    }

    pub fn element(&self, scalar: Scalar) -> Element {
        self.nodes[scalar.0 as usize].1
    }

    pub fn push(&mut self, node: Node, element: Element) -> Scalar {
        self.nodes.push((node, element));
        Scalar(self.nodes.len() as u32 - 1)
    }

    /// Applies an operation whose result type follows from its operands: any but `Convert` and `Bitcast`.
    pub fn apply(&mut self, op: ScalarOp, args: &[Scalar]) -> Scalar {
        let element = match (op, self.element(args[args.len() - 1])) {
            _ if op.is_comparison() => Element::Bool,
            (ScalarOp::Complex, _) => Element::C64,
            (ScalarOp::Real | ScalarOp::Imag | ScalarOp::Abs, Element::C64) => Element::F32,
            (_, element) => element,
        };
        self.push(Node::Apply(op, args.to_vec()), element)
    }

    pub fn convert(&mut self, value: Scalar, to: Element) -> Scalar {
        if self.element(value) == to { value } else { self.push(Node::Apply(ScalarOp::Convert, vec![value]), to) }
    }

    pub fn bitcast(&mut self, value: Scalar, to: Element) -> Scalar {
        if self.element(value) == to { value } else { self.push(Node::Apply(ScalarOp::Bitcast, vec![value]), to) }
    }

    pub fn index(&mut self, factor: usize) -> Scalar {
        self.push(Node::Index(factor), Element::I32)
    }

    /// The value of an affine index.
    pub fn position(&mut self, index: &Affine) -> Scalar {
        let mut sum =
            (index.offset != 0 || index.terms.is_empty()).then(|| self.number(index.offset as f64, Element::I32));
        for &(factor, coefficient) in &index.terms {
            let mut term = self.index(factor);
            if coefficient != 1 {
                let by = self.number(coefficient as f64, Element::I32);
                term = self.apply(ScalarOp::Mul, &[term, by]);
            }
            sum = Some(sum.map_or(term, |sum| self.apply(ScalarOp::Add, &[sum, term])));
        }
        sum.expect("an index has an offset or a term")
    }

    /// The constant of type `element` nearest to `value`. Integers wrap.
    pub fn number(&mut self, value: f64, element: Element) -> Scalar {
        self.push(Node::Const(bits_of(value, element)), element)
    }

    /// The operation and its identity's bits, if this body is one that may take its terms in any order.
    pub fn as_monoid(&self) -> Option<(ScalarOp, u64)> {
        let op = self.as_binary()?;
        let element = self.element(self.results[0]);
        let ones = if element == Element::Bool { 1 } else { u64::MAX >> (64 - 8 * element.bytes()) };
        let identity = match op {
            // Only -0 leaves both zeros as they are.
            ScalarOp::Add => bits_of(-0.0, element),
            ScalarOp::Mul => bits_of(1.0, element),
            ScalarOp::Min if element.is_float() => bits_of(f64::INFINITY, element),
            ScalarOp::Max if element.is_float() => bits_of(f64::NEG_INFINITY, element),
            ScalarOp::Min if element.is_signed() => ones >> 1,
            ScalarOp::Max if element.is_signed() => ones ^ ones >> 1,
            ScalarOp::Min | ScalarOp::And => ones,
            ScalarOp::Max | ScalarOp::Or | ScalarOp::Xor => 0,
            _ => return None,
        };
        Some((op, identity))
    }

    /// The bits of its identity, if it may take its terms in any order: as a monoid may, and an `or` of the bits of two floats.
    pub fn identity(&self) -> Option<u64> {
        let is_cast = |node: &Node, at: u32| *node == Node::Apply(ScalarOp::Bitcast, vec![Scalar(at)]);
        match &Vec::from_iter(self.nodes.iter().map(|node| &node.0))[..] {
            &[Node::Param(_), Node::Param(_), a, b, merged, result] if is_cast(a, 0) && is_cast(b, 1) => {
                let is_merge = *merged == Node::Apply(ScalarOp::Or, vec![Scalar(2), Scalar(3)]);
                (is_merge && is_cast(result, 4) && self.results == [Scalar(5)]).then_some(0)
            }
            _ => self.as_monoid().map(|(_, identity)| identity),
        }
    }

    /// How many operations it applies.
    pub fn operations(&self) -> usize {
        self.nodes.iter().filter(|(node, _)| matches!(node, Node::Apply(..))).count()
    }

    /// For each node, whether a result depends on it.
    pub fn live(&self) -> Vec<bool> {
        let mut live = vec![false; self.nodes.len()];
        self.results.iter().for_each(|result| live[result.0 as usize] = true);
        for (at, (node, _)) in self.nodes.iter().enumerate().rev() {
            if let (true, Node::Apply(_, args)) = (live[at], node) {
                args.iter().for_each(|arg| live[arg.0 as usize] = true);
            }
        }
        live
    }

    /// The same body without repeated or dead nodes. Parameters all stay.
    #[must_use]
    pub fn pruned(&self) -> Self {
        let mut pruned = Self::default();
        let mut known = HashMap::new();
        let mut copies = vec![Scalar(0); self.nodes.len()];
        for (at, ((node, element), live)) in self.nodes.iter().zip(self.live()).enumerate() {
            let node = match node {
                Node::Param(_) => node.clone(),
                _ if !live => continue,
                Node::Apply(op, args) => Node::Apply(*op, args.iter().map(|arg| copies[arg.0 as usize]).collect()),
                _ => node.clone(),
            };
            copies[at] = *known.entry((node.clone(), *element)).or_insert_with(|| pruned.push(node, *element));
        }
        pruned.results = self.results.iter().map(|result| copies[result.0 as usize]).collect();
        pruned
    }

    /// Copies `other` into this body with `args` for its parameters, and returns its results.
    pub fn inline(&mut self, other: &Self, args: &[Scalar]) -> Vec<Scalar> {
        self.inline_with(other, args, Self::index)
    }

    /// As [`inline`](Self::inline), with `index` standing in for each position that `other` reads.
    pub fn inline_with(
        &mut self,
        other: &Self,
        args: &[Scalar],
        mut index: impl FnMut(&mut Self, usize) -> Scalar,
    ) -> Vec<Scalar> {
        let mut copies: Vec<Scalar> = Vec::with_capacity(other.nodes.len());
        for (node, element) in &other.nodes {
            copies.push(match node {
                Node::Param(at) => args[*at],
                Node::Index(factor) => index(self, *factor),
                Node::Const(_) => self.push(node.clone(), *element),
                Node::Apply(op, args) => {
                    self.push(Node::Apply(*op, args.iter().map(|arg| copies[arg.0 as usize]).collect()), *element)
                }
            });
        }
        other.results.iter().map(|result| copies[result.0 as usize]).collect()
    }
}

fn bits_of(value: f64, element: Element) -> u64 {
    match element {
        Element::Bool => u64::from(value != 0.0),
        Element::F16 => f16::from_f64(value).to_bits().into(),
        Element::BF16 => bf16::from_f64(value).to_bits().into(),
        Element::F32 | Element::C64 => (value as f32).to_bits().into(),
        Element::F64 => value.to_bits(),
        _ => (value as i128 as u64) & (u64::MAX >> (64 - 8 * element.bytes())),
    }
}
